"""All the rows of a template's tables, to page through, search and sort. They are read a slice of time at a time."""

from __future__ import annotations

import json
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any, NamedTuple

from rrspider.extraction.data_paths import Data, texts_of
from rrspider.extraction.fixes import Fixes
from rrspider.extraction.items import id_of
from rrspider.extraction.things.pages import PageData, PageIndex, PageSource
from rrspider.extraction.things.plan import plan_for
from rrspider.extraction.things.rows import Rows
from rrspider.extraction.things.spool import Spool
from rrspider.review.samples import TemplateSample
from rrspider.state import Verdict

PATIENCE = 5
PAGE_SIZE = 100  # rows


class IndexedRow(NamedTuple):
    page: int
    url: str
    record: int  # its place among the page's records of this list
    data: Mapping[str, object]


@dataclass(frozen=True)
class RowQuery:
    """Which rows of a table to show. The columns are given by their names."""

    search: str = ""
    empty: str = ""  # only the rows that lack this column
    sort: str = ""
    is_descending: bool = False
    start: int = 0


class RowIndex:
    """Once all pages are read, it leaves out what the export does: copies of a page, and records seen before."""

    def __init__(self, sample: TemplateSample, fixes: Fixes) -> None:
        self.pages = 0  # that have been read
        self.is_complete = False
        self.counts: Counter[str] = Counter()  # rows, by the path of their list
        self.filled: Counter[str] = Counter()  # cells, by the path of their column
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.execute("CREATE TABLE rows (list TEXT, page INTEGER, url TEXT, record INTEGER, json TEXT, words TEXT)")
        self._db.execute("CREATE INDEX rows_by_page ON rows (page, list, record)")
        self._work = self._build(sample, fixes)

    def advance(self, seconds: float, pages: int = 0) -> None:
        """Read on for about so long, or some times longer until so many pages are read."""
        start = time.monotonic()
        for _ in self._work:
            if time.monotonic() - start > (seconds if self.pages > pages else PATIENCE * seconds):
                return
        self.is_complete = True

    def select(
        self, path: str, query: RowQuery, typed: Callable[[str], float | str | None]
    ) -> tuple[list[IndexedRow], int]:
        """Return a page of the rows of a list, and how many match. `typed` gives the value that a text sorts by."""
        self._db.create_function("cell", 2, lambda stored, name: next(texts_of(json.loads(stored).get(name)), None))
        self._db.create_function("typed", 1, lambda text: text and typed(text))
        conditions = ["list = :list"]
        conditions += ["instr(words, :search)"] if query.search else []
        conditions += ["cell(json, :empty) IS NULL"] if query.empty else []
        order = f"typed(cell(json, :sort)) {'DESC' if query.is_descending else ''} NULLS LAST, " if query.sort else ""
        values = vars(query) | {"list": path, "search": query.search.casefold()}
        matching = f"FROM rows WHERE {' AND '.join(conditions)}"
        found = self._db.execute(
            f"SELECT page, url, record, json {matching} ORDER BY {order}rowid LIMIT {PAGE_SIZE} OFFSET :start", values
        )
        rows = [IndexedRow(page, url, record, json.loads(stored)) for page, url, record, stored in found]
        if len(conditions) == 1:
            return rows, self.counts[path]
        return rows, self._db.execute(f"SELECT COUNT(*) {matching}", values).fetchone()[0]

    def _build(self, sample: TemplateSample, fixes: Fixes) -> Iterator[None]:
        template = sample.template
        with closing(Spool()) as spool:
            pages, numbers = PageIndex(spool), {}
            for row in sample.surveyor.state.pages.rows(Verdict.KEPT, template=template.name):
                if fixed := sample.read(row, fixes):
                    self._add(row.id, row.url, "", fixed.data, Counter())
                    if template.role and not template.keeps_tables:
                        numbers[page_id := id_of(row.key)] = row.id
                        source = PageSource(
                            page_id, row.url, "", template.name, "", template.role, (), fixed.is_unindexed
                        )
                        pages.add(source, fixed.data)
                self.pages += 1
                yield

            def remove(page: PageData, path: str, record: int) -> None:
                self._remove(numbers[page.source.id], path, record)

            for _ in Rows(pages, plan_for(pages, lambda _: None), spool, on_repeat=remove):
                yield

    def _add(self, page: int, url: str, path: str, data: Data, places: Counter[str]) -> None:
        filled = {name: value for name, value in data.items() if value}
        words = "\n".join([url, *texts_of(filled)]).casefold().encode("utf-8", "replace").decode()
        self._db.execute(
            "INSERT INTO rows VALUES (?,?,?,?,?,?)", (path, page, url, places[path], json.dumps(filled), words)
        )
        places[path] += 1
        self.counts[path] += 1
        for name, value in filled.items():
            self.filled[inner := f"{path}.{name}".lstrip(".")] += 1
            for record in value if isinstance(value, list) else ():
                if isinstance(record, dict):
                    self._add(page, url, inner, record, places)

    def _remove(self, page: int, path: str, record: int) -> None:
        query = "DELETE FROM rows WHERE page = ? AND list = ? AND record = ? RETURNING json"
        for (stored,) in self._db.execute(query, (page, path, record)).fetchall():
            data: dict[str, Any] = json.loads(stored)
            self.counts[path] -= 1
            self.filled.subtract(f"{path}.{name}".lstrip(".") for name in data)
