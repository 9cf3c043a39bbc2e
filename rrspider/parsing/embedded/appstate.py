"""Fields from the state that a JavaScript application leaves in its page, such as Next.js's `__NEXT_DATA__`."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from typing import Any

from rrspider.parsing.documents import Document, Node
from rrspider.parsing.embedded.lenient import string_at, values_in
from rrspider.parsing.embedded.subject import MIN_LISTED, Headline
from rrspider.parsing.embedded.values import Data, Entity, absolute, first, scalar, snake

MAX_OBJECTS = 20_000  # searched for the subject, nearest to the root first
MAX_FIELDS = 25  # an application's objects go on with flags and settings
MAX_RECORDS = 200
MAX_RECORD_FIELDS = 10
MIN_FIELDS = 3  # a title and a link are a menu entry
ASSIGNMENT_REACH = 200  # characters of a script in which its state is assigned

_TITLE_KEYS = ("title", "name", "headline", "productName", "product_name", "displayName", "display_name")
_ASSIGNMENT = re.compile(
    r"""(?:__[A-Z][A-Z_]+__|(?i:initial|preloaded)_?(?i:state|data))["'\]]{0,2}\s*=\s*(JSON\.parse\()?"""
)
_MACHINERY = re.compile(
    r"(?:^|_)(?:typename|uuid|guid|hash|token|key|slug|seo|meta|metadata|tracking|analytics|ads?|config|settings|flags?"
    r"|layout|theme|template|locale|i18n|nav|navigation|menus?|footer|header|breadcrumbs?|related|recommendations"
    r"|recommended|similar|css|class|style|ids|cursor|session|csrf|nonce|experiments?|timestamp)(?:_|$)|._id$|^(?:is|has|show)_"
)
_LINK_NAME = re.compile(r"(?:^|_)(?:url|href|link|src|images?|img|photos?|thumbnail|picture)$")
_OPAQUE = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}|[0-9a-f]{24,}")
_STANDS_FOR = ("name", "title", "label", "text", "url", "src")  # an object with one of these is that value
_AMOUNTS = ("formatted", "amount", "value", "current")


def state_data(document: Document, headline: Headline) -> Data:
    """The object that bears the page's title; else the page's only object; else its longest list of titled objects."""
    roots = list(_roots(document))
    if not roots:
        return {}
    titled, lists = _search(roots)
    named = [one for one in titled if headline.names(first(one, *_TITLE_KEYS))] or _page_props(roots)
    best = max((_fields(one, document.base, True) for one in named[: MIN_LISTED * 3]), key=len, default={})
    if len(best) >= MIN_FIELDS:
        return best
    tables = [[_fields(one, document.base, False) for one in members[:MAX_RECORDS]] for members in lists]
    records = max((table for table in tables if len(table[0]) >= MIN_FIELDS), key=len, default=[])
    return {"items": records} if records else {}


def _roots(document: Document) -> Iterator[Any]:
    for attrs, text in document.scripts:
        if attrs.get("type") == "application/json":
            yield from values_in(text)
        elif found := _ASSIGNMENT.search(text, 0, ASSIGNMENT_REACH):
            rest = text[found.end() :]
            yield from values_in(string_at(rest) if found[1] else rest)[:1]
    for node in document.body.children:  # Inertia keeps it in an attribute
        if isinstance(node, Node) and "data-page" in node.attrs:
            yield from values_in(node.attrs["data-page"])


def _search(roots: list[Any]) -> tuple[list[Entity], list[list[Entity]]]:
    """The objects with a title, and the lists of them."""
    titled: list[Entity] = []
    lists: list[list[Entity]] = []
    queue = deque(roots)
    for _ in range(MAX_OBJECTS):
        if not queue:
            break
        value = queue.popleft()
        if isinstance(value, dict):
            titled += [value] if _has_title(value) else []
            queue += [one for key, one in value.items() if isinstance(one, dict | list) and not _is_machinery(key)]
        else:
            lists += [value] if len(value) >= MIN_LISTED and all(map(_has_title, value)) else []
            queue += [one for one in value if isinstance(one, dict | list)]
    return titled, lists


def _page_props(roots: list[Any]) -> list[Entity]:
    """What Next.js hands to the page's own component. It counts even if the HTML is an empty shell without a title."""
    for value in roots:
        for key in ("props", "pageProps"):
            value = value.get(key) if isinstance(value, dict) else None
        if isinstance(value, dict):
            found = [one for key, one in value.items() if _has_title(one) and not _is_machinery(key)]
            return found if len(found) == 1 else []
    return []


def _has_title(value: Any) -> bool:
    return isinstance(value, dict) and any(isinstance(value.get(key), str) for key in _TITLE_KEYS)


def _is_machinery(key: str) -> bool:
    return bool(_MACHINERY.search(snake(key)))


def _fields(entity: Entity, base: str, with_lists: bool) -> Data:
    title_key = next(key for key in _TITLE_KEYS if isinstance(entity.get(key), str))
    data: Data = {"title": scalar(entity[title_key])}
    for key, value in entity.items():
        name = snake(key)
        if name and key != title_key and not _is_machinery(key) and (with_lists or not isinstance(value, list)):
            for column, text in _columns(name, value, base):
                if text:
                    data.setdefault(column, text)
    return dict(list(data.items())[: MAX_FIELDS if with_lists else MAX_RECORD_FIELDS])


def _columns(name: str, value: Any, base: str) -> Iterator[tuple[str, str | list[str]]]:
    if isinstance(value, list):
        yield name, [text for one in value[:MAX_RECORDS] if (text := _text(name, one, base))]
    elif isinstance(value, dict) and not first(value, *_STANDS_FOR):
        for key, inner in value.items():
            if isinstance(inner, str) and snake(key) and not _is_machinery(key):
                column = name if key in _AMOUNTS else f"{name}_{snake(key)}"
                yield column, _text(column, inner, base)
    else:
        yield name, _text(name, value, base)


def _text(name: str, value: Any, base: str) -> str:
    is_link = _LINK_NAME.search(name)
    if isinstance(value, dict):
        value = first(value, "url", "src") if is_link else first(value, *_STANDS_FOR)
    text = scalar(value)
    if _OPAQUE.fullmatch(text):
        return ""
    return absolute(base, text) if is_link and text.startswith(("/", "http")) else text
