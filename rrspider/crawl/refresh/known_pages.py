"""The stored pages that a refresh revisits, and how their copies are read again."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from rrspider.extraction import Extracted, Extractor, items_of
from rrspider.extraction.data_paths import filled_paths, texts_of
from rrspider.extraction.template import GOOD_FIT, OTHER
from rrspider.parsing.documents import Document, Reader, Unreadable
from rrspider.parsing.documents.json_documents import json_page
from rrspider.state import PageRow, State, Verdict

RUN = 5  # words: a long value counts piece by piece, so that an edit leaves most of it
MAX_VALUES = 50
MAX_WORDS = 200  # of each

Item = dict[str, Any]
Items = dict[str, Item]  # by id


class StandIn(IntEnum):
    """What came in place of a page. The values are stored."""

    JUNK = 1  # or an empty shell
    REDIRECT = 2
    MOVE = 3  # a redirect for good
    PAGE = 4  # another page, which has little of what this one had
    MISSING = 5  # status 404 or 410
    EMPTIED = 6  # the page under its old title, but with little of what it had


@dataclass
class KnownPages:
    """The pages that the last crawl, or a refresh after it, has stored."""

    state: State
    since: int  # the number of that crawl
    reader: Reader
    extractor: Callable[[], Extractor]
    records: bool  # items are records, and not whole pages

    def get(self, key: str, *verdicts: Verdict) -> PageRow | None:
        """Return the page, if it has one of these verdicts."""
        row = self.state.pages.get(key)
        return row if row and row.run >= self.since and row.verdict in verdicts else None

    def count(self, site: str, template: str | None = None) -> int:
        query = "SELECT COUNT(*) FROM pages WHERE site = ? AND template = IFNULL(?, template) AND verdict = ?"
        values = (site, template, Verdict.KEPT, self.since)
        return int(self.state.db.execute(f"{query} AND run >= ?", values).fetchone()[0])

    def document(self, row: PageRow) -> Document:
        """Return the page's stored copy. Raises `Unreadable`."""
        return self.state.pages.document(row, self.reader)

    def read(self, document: Document, row: PageRow) -> Extracted:
        """Read a copy of the page with today's wrapper. Raises `KeyError` if its template is no more."""
        return self.extractor().read(document, str(row.template), row.layout)

    def items(self, extracted: Extracted, fetched_at: float = 0) -> Items:
        return by_id(items_of(extracted, fetched_at, records=self.records))

    def stored_items(self, row: PageRow | None) -> Items:
        return by_id(self.state.pages.items(row.id) if row else [])

    def stand_in(self, row: PageRow, document: Document) -> StandIn | None:
        """Return what the document is, if it lacks most of the page's values and is no full page of its template."""
        values = list(texts_of([item["data"] for item in self.state.pages.items(row.id)]))
        values = [value for value in values if not value.startswith("http")]
        if values and (listed := json_page(document)) and listed.records == []:
            return StandIn.EMPTIED
        if document.kind not in ("html", "text") or not have_vanished(values, text := document.body.text()):
            return None
        try:
            copy = self.document(row)
            old, new = self.read(copy, row), self.read(document, row)
        except (Unreadable, KeyError):
            return None
        shown = copy.body.text()
        values = [value for value in values if not have_vanished([value], shown)]  # the others were embedded data
        if not have_vanished(values, text):
            return None
        shrunk = 2 * sum(map(len, texts_of([new.data, *new.records]))) < sum(map(len, values))
        if headline(copy) == headline(document):
            return StandIn.EMPTIED if shrunk else StandIn.PAGE if new.fit < GOOD_FIT else None
        sparse = 2 * len(filled_paths(new.data)) <= len(filled_paths(old.data))
        return StandIn.PAGE if shrunk or sparse or new.fit < GOOD_FIT or new.template.endswith(f"/{OTHER}") else None


def by_id(items: list[Item]) -> Items:
    return {item["id"]: item for item in items}


def have_vanished(values: Sequence[str], text: str) -> bool:
    """Return whether most of the values are not in the text, by their number and by their length.

    >>> values = ["Copper kettle", "£51.70", "It is made by hand, and holds two litres."]
    >>> have_vanished(values, "Copper kettle is no longer sold"), have_vanished(values, "Copper kettle £51.70")
    (True, False)
    """
    left = found = whole = 0
    for value in values[:MAX_VALUES]:
        words = value.split()[:MAX_WORDS]
        pieces = [" ".join(words[start : start + RUN]) for start in range(0, len(words), RUN)]
        length, kept = sum(map(len, pieces)), sum(len(piece) for piece in pieces if piece in text)
        found, whole = found + kept, whole + length
        if 2 * kept > length:
            left += 1
    return 2 * left < min(len(values), MAX_VALUES) and 2 * found < whole


def headline(document: Document) -> tuple[str, str]:
    """Return a page's title and its first heading."""
    heading = document.body.find("h1")
    return document.title, heading.text() if heading else ""
