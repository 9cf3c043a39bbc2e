"""Finds the links of a page that are known to only read: its pager, the site's navigation, each record's own link."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from rrspider.parsing.boilerplate import FRAME_WORDS, MENU_WORDS
from rrspider.parsing.controls.paging_labels import fold, is_next, label_of, names_pager, phrases, says_more
from rrspider.parsing.documents import Document, Link, Node, links_of
from rrspider.parsing.documents.json_documents import json_page
from rrspider.parsing.documents.tree import HEADING_TAGS
from rrspider.parsing.urls import key_of, resolve
from rrspider.parsing.urls.modifiers import ancestors, first_page
from rrspider.parsing.urls.shapes import is_document, split_url

NEAR = 4  # a link's ancestors that may name it a pager, a title or a row of buttons
DISTINCT = 0.8  # of a column's links must have a label and a URL of their own
MANY_RECORDS = 5  # so many actions never have a label each
LONG_INDEX = 8  # bare links of one shape: no row of buttons has as many

_TITLES = frozenset({"title", "name", "headline", "subject"})
_SITE_WORDS = MENU_WORDS | {"breadcrumb", "breadcrumbs", "categories", "toc", "sitemap", "menubar"}
_TOOLBAR_WORDS = frozenset({"action", "actions", "toolbar", "buttons", "controls", "operations"})
_OWN_KEY = re.compile(
    r"(?:(?:html|web|detail|details|canonical|self|api|resource|page) )?(?:url|uri|link|href)|self|permalink|id"
)
_NUMBER = re.compile(r"\d+")


@dataclass
class ReadingLinks:
    others: set[str] = field(default_factory=set)  # URLs
    records: set[str] = field(default_factory=set)  # those that are a record's own


def reading_links(document: Document, links: Sequence[Link]) -> ReadingLinks:
    """Return those of the page's links that are known to only read. Whether one is worded as an action is not asked."""
    if page := json_page(document):
        own = (url for record in page.records or () for url in _own_urls(record))
        return ReadingLinks(records={url for href in own if (url := resolve(document.url, href))})
    placed = list(_placed(document.body, (), {id(link.node): link for link in links}))
    found = ReadingLinks({link.url for link in links if link.node.tag in ("link", "frame", "iframe")})
    above = {key_of(url) for url in (split_url(document.url)[0] + "/", document.url, *ancestors(document.url))}
    for one in placed:
        is_plain = key_of(one.link.url) in above or is_document(one.link.url) or fold(one.label) in phrases("view")
        if is_plain or _is_pager(one, document.url) or _is_navigation(one, document.url):
            found.others.add(one.link.url)
        elif one.is_heading and not one.is_button:
            found.records.add(one.link.url)
    found.records.update(_records_own(placed, document.url))
    return found


def pager_links(document: Document) -> list[str]:
    """Return the links to other pages of the page's list."""
    links = list(links_of(document))
    in_head = [link.url for link in links if link.node.tag == "link" and link.node.attrs.get("rel") == "next"]
    placed = _placed(document.body, (), {id(link.node): link for link in links})
    return [*in_head, *(one.link.url for one in placed if _is_pager(one, document.url))]


def numbered_shape(url: str) -> str | None:
    """Return what a URL shares with those of other records, if a number tells them apart.

    >>> numbered_shape("http://a.example/p/kettle_7/?tab=2"), numbered_shape("http://a.example/p/kettle")
    ('http://a.example/p/#?tab=#', None)
    """
    origin, steps, pairs = split_url(key_of(url))
    path = "/".join("#" if _NUMBER.search(step) else step for step in steps)
    query = "&".join(_NUMBER.sub("#", pair) for pair in pairs)
    return f"{origin}/{path}?{query}".removesuffix("?") if "#" in path + query else None


@dataclass(eq=False)
class _Placed:
    """A link with its ancestors, the outermost first."""

    link: Link
    above: tuple[Node, ...]

    def __post_init__(self) -> None:
        node = self.link.node
        self.label = label_of(node)
        self.near = [node, *reversed(self.above[-NEAR:])]
        headings = [one for one in (*self.near[1:3], *node.elements()) if one.tag in HEADING_TAGS]
        self.is_heading = any(2 * len(node.text()) > len(one.text()) > 0 for one in headings)
        in_toolbar = any(_words(one) & _TOOLBAR_WORDS for one in self.near[:3])
        self.is_button = in_toolbar or bool(_words(node) & {"btn", "button"})


def _placed(node: Node, above: tuple[Node, ...], links: dict[int, Link]) -> Iterator[_Placed]:
    inside = (*above, node)
    for child in node.children:
        if isinstance(child, Node):
            if id(child) in links:
                yield _Placed(links[id(child)], inside)
            yield from _placed(child, inside, links)


def _words(node: Node) -> set[str]:
    """Return an element's tag, and the words of its role, id and classes."""
    return {node.tag, *fold(" ".join(node.attrs.get(name, "") for name in ("role", "id", "class"))).split()}


def _own_urls(record: dict[str, Any]) -> Iterator[str]:
    """Yield a JSON record's own addresses: `url`, `html_url`, `links.self`, `_links.self.href` and the like."""
    for key, value in record.items():
        if isinstance(value, str) and _OWN_KEY.fullmatch(fold(key)) and value.startswith("http"):
            yield value
        elif isinstance(value, dict) and fold(key) in ("links", "self", "node", "attributes", "fields", "source"):
            yield from _own_urls(value)
        elif isinstance(value, list) and fold(key) == "links":
            selves = (one for one in value if isinstance(one, dict) and one.get("rel") == "self")
            yield from (url for one in selves for url in _own_urls(one))


def _is_pager(one: _Placed, page: str) -> bool:
    url, relations = one.link.url, one.link.node.attrs.get("rel", "").lower().split()
    if key_of(first_page(url)) == key_of(first_page(page)) or {"next", "prev"} & set(relations):
        return True
    if is_next(one.label) or says_more(one.label):
        return True
    names = " ".join(node.attrs.get(name, "") for node in one.near for name in ("id", "class", "aria-label"))
    return one.label.isdigit() and names_pager(names)


def _is_navigation(one: _Placed, page: str) -> bool:
    """Return whether the link is in a menu of the site. A menu of the page's own thing, or of a record, may act."""
    words = [_words(node) for node in one.above[1:]]  # a body's classes describe the whole page
    in_content = [at for at, some in enumerate(words) if some & {"main", "article"}]
    marks = _SITE_WORDS if in_content else _SITE_WORDS | FRAME_WORDS
    menu = next((at for at, some in enumerate(words, 1) if some & marks), None)
    if menu is None or one.is_button or _shares_id(one.link.url, page):
        return False
    if any(node.tag in ("li", "tr", "article") and _has_twins(node, parent) for parent, node in _steps(one, menu)):
        return False
    return not (in_content and _is_step_below(one.link.url, page))


def _steps(one: _Placed, depth: int) -> Iterator[tuple[Node, Node]]:
    return zip(one.above[:depth], one.above[1:depth], strict=False)


def _has_twins(node: Node, parent: Node) -> bool:
    """Return whether the element is a record: the next or an earlier one has its classes and its parts."""
    return any(
        one is not node and _kind(one) == _kind(node) and _parts(one) == _parts(node) for one in parent.child_elements
    )


def _parts(node: Node) -> list[tuple[str, str]]:
    return [_kind(child) for child in node.child_elements]


def _kind(node: Node) -> tuple[str, str]:
    first_class = next(iter(node.attrs.get("class", "").split()), "")
    return node.tag, "" if node.tag in ("tr", "li") else _NUMBER.sub("", first_class)


def _shares_id(url: str, page: str) -> bool:
    """Return whether the URL has the page's own number, and no other: it is then about the page's thing."""
    own, numbers = _ids(first_page(page)), _ids(url)
    return bool(numbers) and numbers <= own


def _ids(url: str) -> set[str]:
    _, steps, pairs = split_url(url)
    return {part for part in (*steps, *(pair.partition("=")[2] for pair in pairs)) if _NUMBER.search(part)}


def _is_step_below(url: str, page: str) -> bool:
    """Return whether the URL is that of an inner page with a word added, as `/groups/chess/leave`."""
    own, steps = split_url(page)[1], split_url(url)[1]
    return len(own) > 1 and steps[: len(own)] == own and not _ids(url) - _ids(page)


def _records_own(placed: Sequence[_Placed], page: str) -> Iterator[str]:
    """Yield one link of each record: that of the first column whose labels are the records' names."""
    # By the list, the kind of its records and the way from a record to the link.
    columns: dict[tuple[int, Any], dict[Any, dict[Node, _Placed]]] = defaultdict(lambda: defaultdict(dict))
    for one in placed:
        path = (*one.above, one.link.node)
        kinds = [_kind(node) for node in path]
        for depth in range(max(1, len(path) - 2 * NEAR), len(path)):
            column = columns[id(path[depth - 1]), kinds[depth]][tuple(kinds[depth + 1 :])]
            column.setdefault(path[depth], one)
    for of_list in columns.values():
        named = [column for column in of_list.values() if len(column) > 1 and _names_records(column, page)]
        own: dict[Node, str] = {}
        for column in sorted(named, key=lambda some: not any(one.is_heading for one in some.values())):
            own = {record: one.link.url for record, one in column.items()} | own
        yield from own.values()


def _names_records(column: dict[Node, _Placed], page: str) -> bool:
    """Return whether these links, one in each record, lead to the records' own pages."""
    links, size = list(column.values()), len(column)
    urls = {one.link.url for one in links}
    if len(urls) < DISTINCT * size or all(one.is_button for one in links):
        return False
    if all(_shares_id(url, page) for url in urls):
        return False
    if not any(map(str.isalnum, "".join(one.link.node.text() for one in links))):  # pictures, or icons
        return _are_pictures(links)
    if len({one.label for one in links}) < DISTINCT * size or _repeat_names(column):
        return False
    is_bare = all(record.text() == one.label for record, one in column.items())  # an index, or a row of buttons
    if all(one.label.lstrip("#").isdigit() for one in links):
        return not is_bare and all(one.label.lstrip("#") in one.link.url for one in links)
    if is_bare:
        shapes = set(map(numbered_shape, urls))
        return size >= LONG_INDEX or (len(shapes) == 1 and None not in shapes)
    wordings = {_NUMBER.sub("", one.label) for one in links}
    if size >= MANY_RECORDS and len(wordings) >= DISTINCT * size:
        return True
    return all(_is_title(record, one) for record, one in column.items())


def _are_pictures(links: Sequence[_Placed]) -> bool:
    """Return whether each link shows a picture of its own, which an icon is not."""
    pictures = [one.link.node.find("img") for one in links]
    sources = {picture.attrs.get("data-src") or picture.attrs.get("src") for picture in pictures if picture}
    return len(links) > 2 and len(sources) >= DISTINCT * len(links)


def _repeat_names(column: dict[Node, _Placed]) -> bool:
    """Return whether the labels are one word with the records' names, as "Leave Chess" beside "Chess"."""
    labels = [one.label.split() for one in column.values()]
    common = set.intersection(*map(set, labels))
    rests = (" ".join(word for word in label if word not in common) for label in labels)
    pairs = zip(column.items(), rests, strict=True)
    return bool(common) and all(
        any(map(str.isalpha, rest)) and rest in record.text().replace(one.label, "") for (record, one), rest in pairs
    )


def _is_title(record: Node, one: _Placed) -> bool:
    """Return whether the link is marked as the record's title, or has its first words or most of its text."""
    text = record.text()
    is_first = not any(map(str.isalpha, text[: max(text.find(one.label), 0)]))
    is_marked = one.is_heading or any(_words(node) & _TITLES for node in one.near[:2])
    return is_marked or is_first or 2 * len(one.label) > len(text)
