"""Pages that are copies of one that is already kept: byte for byte, or by rel=canonical."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from rrspider.parsing.boilerplate import BOILERPLATE_TAGS
from rrspider.parsing.documents import Document, Node
from rrspider.parsing.urls import key_of, resolve, site_of
from rrspider.state import PageRow, Verdict
from rrspider.state.pages import Pages

MAX_FALSE_CLAIMS = 3  # different pages that name one canonical URL, after which it is not believed any more
MAX_CONTROL = 16  # characters of a link such as "Print this page"; a longer one may be a record
MAX_REMEMBERED = 20_000
_AROUND = BOILERPLATE_TAGS | {"header", "button"}

Read = Callable[[PageRow], Document]


class Copies:
    def __init__(self, pages: Pages, read: Read, since: int) -> None:
        """Compare with the kept pages of run `since` or later."""
        self._pages = pages
        self._read = read
        self._since = since
        self._claimants: dict[str, list[str]] = {}  # a canonical key -> the different pages that name it

    def is_copy(self, key: str, body: bytes, document: Document) -> bool:
        """Return whether the page is a copy. One is noted like a redirect, so a link to it finds the original."""
        original = self._original(key, body, document)
        if original is not None:
            self._pages.moved(key, original.key)
        return original is not None

    def _original(self, key: str, body: bytes, document: Document) -> PageRow | None:
        site = site_of(document.url)
        for twin in self._pages.same_as(body, site):
            if twin.key != key and self._is_kept(twin):
                return twin
        claim = key_of(canonical_url(document) or key)
        claimants = self._claimants.get(claim, [])
        if len(claimants) >= MAX_FALSE_CLAIMS or (claim == key and not claimants):
            return None
        for other in dict.fromkeys([claim, *claimants]):
            row = self._pages.get(other) if other != key else None
            if row and self._is_kept(row) and says_the_same(document, self._read(row)):
                return row
        if len(self._claimants) > MAX_REMEMBERED:
            self._claimants.clear()
        self._claimants.setdefault(claim, []).append(key)
        return None

    def _is_kept(self, row: PageRow) -> bool:
        return row.run >= self._since and row.verdict in (Verdict.PENDING, Verdict.KEPT)


def says_the_same(copy: Document, original: Document) -> bool:
    """Return whether the original has each of the copy's texts. Only links, menus and buttons may differ."""
    return not _texts(copy.body) - _texts(original.body)


def canonical_url(document: Document) -> str | None:
    """Return the address that a page gives as its own, if that is on its site."""
    for node in document.head.children:
        if isinstance(node, Node) and node.tag == "link" and node.attrs.get("rel", "").lower() == "canonical":
            url = resolve(document.base, node.attrs.get("href", ""))
            return url if url and site_of(url) == site_of(document.url) else None
    return None


def _texts(node: Node) -> Counter[str]:
    """Return the texts outside the page's frame, the links that may be records, and what its forms have selected."""
    texts: Counter[str] = Counter()
    for child in node.children:
        if isinstance(child, str):
            texts.update(filter(None, [" ".join(child.split())]))
        elif child.tag == "option":
            texts.update([child.text()] if "selected" in child.attrs else [])
        elif child.tag == "a":
            texts.update([child.attrs.get("href", "")] if len(child.text()) > MAX_CONTROL else [])
        elif child.tag not in _AROUND or child.find("h1"):
            texts += _texts(child)
    return texts
