"""Tells a known page from something that a site serves in its place."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rrspider.crawl.refresh.absences import Instead
from rrspider.extraction import Extractor
from rrspider.extraction.data_paths import filled_paths, texts_of
from rrspider.extraction.learning import GOOD_FIT
from rrspider.extraction.template import OTHER
from rrspider.parsing.documents import Document, Unreadable
from rrspider.parsing.documents.json_documents import json_page
from rrspider.state import PageRow
from rrspider.state.pages import Pages

RUN = 5  # words: a long value counts piece by piece, so that an edit leaves most of it
MAX_VALUES = 50
MAX_WORDS = 200  # of each


@dataclass
class StandIns:
    pages: Pages
    copy_of: Callable[[PageRow], Document]
    extractor: Callable[[], Extractor]

    def kind_of(self, row: PageRow, document: Document) -> Instead | None:
        """Return what the document is, if it lacks most of the page's values and is no full page of its template."""
        values = list(texts_of([item["data"] for item in self.pages.items(row.id)]))
        values = [value for value in values if not value.startswith("http")]
        if values and (listed := json_page(document)) and listed.records == []:
            return Instead.EMPTIED
        if document.kind not in ("html", "text") or not have_vanished(values, text := document.body.text()):
            return None
        try:
            copy = self.copy_of(row)
            old, new = (self.extractor().read(one, str(row.template), row.layout) for one in (copy, document))
        except (Unreadable, KeyError):
            return None
        shown = copy.body.text()
        values = [value for value in values if not have_vanished([value], shown)]  # the others were embedded data
        if not have_vanished(values, text):
            return None
        shrunk = 2 * sum(map(len, texts_of([new.data, *new.records]))) < sum(map(len, values))
        if _headline(copy) == _headline(document):
            return Instead.EMPTIED if shrunk else Instead.PAGE if new.fit < GOOD_FIT else None
        sparse = 2 * len(filled_paths(new.data)) <= len(filled_paths(old.data))
        return Instead.PAGE if shrunk or sparse or new.fit < GOOD_FIT or new.template.endswith(f"/{OTHER}") else None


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
        left, found, whole = left + (2 * kept > length), found + kept, whole + length
    return 2 * left < min(len(values), MAX_VALUES) and 2 * found < whole


def _headline(document: Document) -> tuple[str, str]:
    heading = document.body.find("h1")
    return document.title, heading.text() if heading else ""
