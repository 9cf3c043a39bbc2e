"""Fields from the state that a JavaScript application leaves in its page, such as Next.js's `__NEXT_DATA__`."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import unquote, urlsplit

from rrspider.parsing.documents import Document, Node
from rrspider.parsing.documents.empty_pages import is_blank
from rrspider.parsing.documents.next_stream import MARK, NextStream
from rrspider.parsing.embedded.jsonld import Data, Entity, absolute, first, scalar, snake
from rrspider.parsing.embedded.lenient import is_nuxt_table, nuxt_state, string_at, values_in
from rrspider.parsing.embedded.subject import MIN_LISTED, Headline

MAX_OBJECTS = 20_000  # searched for the subject, nearest to the root first
MAX_FIELDS = 25  # an application's objects go on with flags and settings
MAX_RECORDS = 200
MAX_RECORD_FIELDS = 10
MIN_FIELDS = 3  # a title and a link are a menu entry
ASSIGNMENT_REACH = 200  # characters of a script in which its state is assigned

_TITLE_KEYS = ("title", "name", "headline", "productName", "product_name", "displayName", "display_name")
_URL_KEYS = ("slug", "handle", "id", "sku")
_NOT_THE_PAGES = re.compile(r"(?:^|_)(?:user|viewer|me|auth|account|customer|site|shop|store|tenant|app|cart)$")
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
    """Return the object with the page's title; else the page's only object; else its longest list of titled objects."""
    roots = list(_roots(document))
    if not roots:
        return {}
    titled, lists = _search(roots)
    named = [one for one in titled if headline.names(first(one, *_TITLE_KEYS))] or _page_props(roots)
    if subject := _fullest(named, document):
        return subject
    records = _longest([members[:MAX_RECORDS] for members in lists], document)
    return {"items": records} if records else {}


def payload_data(document: Document, headline: Headline) -> Data:
    """Return the subject in Next.js's stream or Nuxt's payload, or a list there that the page does not show.

    These also hold what belongs to the site or the user, so only an empty page takes an object without its title.
    """
    roots = [state for script in document.scripts if (state := nuxt_state(script))]
    roots += NextStream.of(document).props if MARK in document.html else []
    if not roots:
        return {}
    titled, lists = _search(roots)
    subject = _fullest([one for one in titled if headline.names(first(one, *_TITLE_KEYS))], document)
    if not is_blank(document):
        records = [] if subject else _longest(lists, document)
        shown = document.body.text() if records else ""
        is_hidden = 2 * sum(str(one["title"]) in shown for one in records[:MAX_RECORDS]) < len(records[:MAX_RECORDS])
        return {"items": records} if is_hidden else subject
    step = unquote(urlsplit(document.url).path.rstrip("/").rpartition("/")[2])
    subject = subject or _fullest([one for one in titled if step and step in map(one.get, _URL_KEYS)], document)
    records = _longest([members for members in lists if not _has_member(members, subject)], document)
    if records and len(records[0]) >= len(subject):  # a category says less than its products
        return subject | {"items": records}
    return subject or _only_object(roots, document)


def script_data(document: Document) -> Data:
    """Return what the page's scripts hold, in any of the forms."""
    if "script_data" not in document.memo:
        headline = Headline(document)
        document.memo["script_data"] = state_data(document, headline) or payload_data(document, headline)
    data: Data = document.memo["script_data"]
    return data


def script_links(document: Document) -> list[str]:
    """Return the addresses of the records that the page's scripts list."""
    records = [one for one in script_data(document).get("items") or () if isinstance(one, dict)]
    urls = (one.get(name) for one in records for name in ("url", "href", "link"))
    return [url for url in urls if isinstance(url, str) and url.startswith("http")]


def _fullest(entities: list[Entity], document: Document) -> Data:
    best = max((_fields(one, document.base, True) for one in entities[: MIN_LISTED * 3]), key=len, default={})
    return best if len(best) >= MIN_FIELDS else {}


def _longest(lists: list[list[Entity]], document: Document) -> list[Data]:
    full = (members for members in lists if len(_fields(members[0], document.base, False)) >= MIN_FIELDS)
    return [_fields(one, document.base, False) for one in max(full, key=len, default=[])]


def _has_member(members: list[Entity], subject: Data) -> bool:
    return bool(subject) and any(first(one, *_TITLE_KEYS) == subject["title"] for one in members)


def _only_object(roots: list[Any], document: Document) -> Data:
    """Return the one titled object that is no part of another, nor the site's or the user's."""
    titled, _ = _search(roots, lambda parent, key: _has_title(parent) or bool(_NOT_THE_PAGES.search(snake(key))))
    found = {str(data["title"]): data for one in titled[:MAX_RECORDS] if (data := _fullest([one], document))}
    return found.popitem()[1] if len(found) == 1 else {}


def _roots(document: Document) -> Iterator[Any]:
    for attrs, text in document.scripts:
        if is_nuxt_table(attrs):
            continue
        if attrs.get("type") == "application/json":
            yield from values_in(text)
        elif found := _ASSIGNMENT.search(text, 0, ASSIGNMENT_REACH):
            rest = text[found.end() :]
            yield from values_in(string_at(rest) if found[1] else rest)[:1]
    for node in document.body.children:  # Inertia keeps it in an attribute
        if isinstance(node, Node) and "data-page" in node.attrs:
            yield from values_in(node.attrs["data-page"])


def _search(
    roots: list[Any], skips: Callable[[Entity, str], bool] = lambda *_: False
) -> tuple[list[Entity], list[list[Entity]]]:
    """Return the objects with a title, and the lists of them. `skips` tells which keys of an object to pass over."""
    titled: list[Entity] = []
    lists: list[list[Entity]] = []
    queue, seen = deque(one for one in roots if isinstance(one, dict | list)), set[int]()
    for _ in range(MAX_OBJECTS):
        if not queue:
            break
        value = queue.popleft()
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, dict):
            titled += [value] if _has_title(value) else []
            inner = ((key, one) for key, one in value.items() if isinstance(one, dict | list))
            queue += [one for key, one in inner if not _is_machinery(key) and not skips(value, key)]
        else:
            lists += [value] if len(value) >= MIN_LISTED and all(map(_has_title, value)) else []
            queue += [one for one in value if isinstance(one, dict | list)]
    return titled, lists


def _page_props(roots: list[Any]) -> list[Entity]:
    """Return what Next.js hands to the page's own component, even if the HTML is an empty shell without a title."""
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
