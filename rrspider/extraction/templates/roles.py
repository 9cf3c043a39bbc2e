"""What a page is for: it shows one thing, it lists things, or it is a utility such as a login or a form."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from rrspider.extraction.data_paths import Data, texts_of
from rrspider.parsing.boilerplate import BOILERPLATE_TAGS
from rrspider.parsing.documents import Document, Node
from rrspider.parsing.urls import key_of
from rrspider.parsing.urls.modifiers import ACTIONS, action_in, ancestors
from rrspider.parsing.urls.shapes import split_url
from rrspider.parsing.words import split_words
from rrspider.wrapper import Reading

ROLE_SAMPLES = 5  # pages that are read to tell a template's role
MIN_INPUTS = 3  # fewer are a search box, a newsletter's or "add to basket"
MAX_FORM_TEXT = 300  # characters beside a form that is all that its page is for
MIN_RECORDS = 3
MENU_ENTRY = 25  # characters: a row of links that are shorter, and have nothing beside them, is a menu
MOST = 0.5
DISTINCT = 0.8  # of a list's links: a record's own link is not shared with its neighbours
OWN_TEXT = 0.25  # of a page's values: with more outside its main list, it shows a thing of its own

_NOT_CONTENT = BOILERPLATE_TAGS | {"select", "noscript"}
_NOT_TYPED = frozenset({"hidden", "submit", "button", "image", "reset", "checkbox", "radio"})
_PAGE_LINK = re.compile(r"(?:https?://|\.{0,2}/)\S*|\S+\.(?:html?|php)(?:[?#]\S*)?")
_NOT_A_RECORDS_PAGE = re.compile(
    r"\.(?:jpe?g|png|gif|webp|avif|svg)(?:$|\?)|/(?:u|users?|members?|profiles?|authors?)[/.]", re.IGNORECASE
)


class Role(StrEnum):
    """The values are stored with a template."""

    THING = "thing"
    LIST = "list"
    UTILITY = "utility"


def utility_of(document: Document) -> str | None:
    """Return "login", "basket", "search" or "form" for a utility page, else None. Its URL and content must agree."""
    word = action_in(document.url)
    if word is None:
        return "login" if _is_titled_login(document) and _asks_password(document) else None
    kind, (_, segments, pairs) = ACTIONS[word], split_url(document.url)
    if is_listing(document):
        return None
    if kind in ("basket", "search"):  # with a query, `/search` may show results and `?cart=1` any page
        return None if pairs or segments[-1].isdecimal() else kind
    if not any(_takes_entries(form) or kind == "login" for form in _forms(document.body)):
        return None
    # `/wiki/Password` and `/report/7` may be things, with a form for comments or for searching.
    is_doubtful = kind == "login" or (not pairs and segments[-1].isdecimal())
    is_bare = _text_length(document.body, skip="form") <= MAX_FORM_TEXT
    return kind if is_bare or not is_doubtful or _asks_password(document) else None


def is_listing(document: Document) -> bool:
    """Return whether most of the page's text is in like elements that each have a link of their own."""
    text = _measure(document.body)
    return text.in_records > MOST * text.total


def role_of(documents: Sequence[Document], readings: Sequence[Reading]) -> Role:
    """Return the role of the template that has these sample pages."""
    if sum(utility_of(document) is not None for document in documents) > MOST * len(documents):
        return Role.UTILITY
    pairs = zip(documents, readings, strict=True)
    votes = [_lists_things(document, reading) for document, reading in pairs]
    return Role.LIST if sum(votes) >= MOST * len(votes) else Role.THING


def is_about_its_records(document: Document, reading: Reading) -> bool:
    """Return whether a page is a list, with links or without. A thread is one thing."""
    if not reading.records or {"author", "text"} <= reading.records[0].keys():
        return _lists_things(document, reading) and "title" in reading.records[0]
    listed = sum(map(_wording, reading.records))
    return _lists_things(document, reading) or listed >= (1 - OWN_TEXT) * _wording(reading.data)


def _lists_things(document: Document, reading: Reading) -> bool:
    """Return whether the main list is nearly all that a page says, and leads to other pages, as sections do not."""
    records = reading.records
    if not records:
        return False
    own = {key_of(document.url), *ancestors(key_of(document.url))}
    links = [set(_links(record)) - own for record in records]
    if sum(map(bool, links)) <= MOST * len(records) or len(set().union(*links)) < DISTINCT * sum(map(bool, links)):
        return False
    listed = sum(map(_wording, records))
    return listed >= (1 - OWN_TEXT) * _wording(reading.data) or is_listing(document)


def _links(record: Data) -> Iterator[str]:
    for value in record.values():
        if isinstance(value, str) and _PAGE_LINK.fullmatch(value) and not _NOT_A_RECORDS_PAGE.search(value):
            yield key_of(value.partition("#")[0])


def _wording(data: Data) -> int:
    return sum(len(text) for text in texts_of(data) if not _PAGE_LINK.fullmatch(text))


def _content(node: Node) -> Iterator[Node]:
    return (child for child in node.children if isinstance(child, Node) and child.tag not in _NOT_CONTENT)


def _forms(node: Node) -> Iterator[Node]:
    for child in _content(node):
        if child.tag == "form":
            yield child
        elif child.tag != "header":
            yield from _forms(child)


def _inputs(form: Node) -> list[str]:
    fields = (node for node in form.elements() if node.tag in ("input", "textarea"))
    kinds = (node.attrs.get("type", "text").lower() if node.tag == "input" else node.tag for node in fields)
    return [kind for kind in kinds if kind not in _NOT_TYPED]


def _takes_entries(form: Node) -> bool:
    inputs = _inputs(form)
    return len(inputs) >= MIN_INPUTS or "textarea" in inputs or "password" in inputs


def _asks_password(document: Document) -> bool:
    return any("password" in _inputs(form) for form in _forms(document.body))


def _is_titled_login(document: Document) -> bool:
    """Return whether the page is a login form by its title.

    A protected page may show the login form at its own address.
    """
    words = split_words(document.title)
    return any(ACTIONS.get(word) == "login" for word in [*words, *map("".join, pairwise(words))])


def _text_length(node: Node, skip: str) -> int:
    """Return the characters outside links and `skip` elements."""
    own = sum(len(child.strip()) for child in node.children if isinstance(child, str))
    return own + sum(_text_length(child, skip) for child in _content(node) if child.tag not in (skip, "a", "header"))


class _Text(NamedTuple):
    """The characters of an element outside its menus."""

    total: int
    in_links: int
    in_records: int
    first_link: str | None


def _measure(node: Node) -> _Text:
    total = sum(len(child.strip()) for child in node.children if isinstance(child, str))
    in_links, in_records, first = 0, 0, node.attrs.get("href") if node.tag == "a" else None
    siblings: dict[str, list[_Text]] = defaultdict(list)
    for child in _content(node):
        siblings[child.tag].append(text := _measure(child))
        first = first or text.first_link
    for tag, group in siblings.items():
        links = {text.first_link for text in group if text.first_link and not text.first_link.startswith("#")}
        lengths, linked = sorted(text.total for text in group), sum(text.in_links for text in group)
        median = lengths[len(lengths) // 2]
        is_even = tag != "p" and lengths[-1] <= 4 * median  # unlike a page's header, body and footer
        are_alike = is_even and len(links) >= max(MIN_RECORDS, DISTINCT * len(group))
        if not (are_alike and linked == sum(lengths) and median <= MENU_ENTRY):
            total, in_links = total + sum(lengths), in_links + linked
            in_records += sum(lengths) if are_alike else sum(text.in_records for text in group)
    return _Text(total, total if node.tag == "a" else in_links, in_records, first)
