"""A template's tables as spreadsheets, with all their rows to page through, search and sort."""

from __future__ import annotations

import json
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from rrspider.export.report.templates import EMPTY, NEARLY_EMPTY, FieldView, doubt_about_gaps, field_views
from rrspider.extraction.data_paths import Data, texts_of
from rrspider.extraction.fixes import Fixes
from rrspider.extraction.fixes.editing import Editor
from rrspider.extraction.fixes.rule import Rule
from rrspider.extraction.items import id_of
from rrspider.extraction.postprocessing import ENOUGH_SAMPLES, Fixed
from rrspider.extraction.templates import Role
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


@dataclass
class Sheet:
    sample: TemplateSample
    path: str  # of the list; empty for the table of pages
    columns: list[FieldView]
    lists: list[str]  # the paths of all the template's lists of records
    index: RowIndex
    query: RowQuery
    rows: list[IndexedRow] = field(default_factory=list)  # one page of those that match the query
    matching: int = 0
    asked: dict[str, str | None] = field(default_factory=dict)  # the path of the column for each asked name

    @property
    def prefix(self) -> str:
        return f"{self.path}." if self.path else ""


def sheet_of(sample: TemplateSample, index: RowIndex, path: str | None, query: RowQuery) -> Sheet:
    """Return the table of this list. Without a path it is the main list, unless each page shows one thing.

    The columns' types are those of the sample, and their figures those of all rows.
    """
    surveyor, template = sample.surveyor, sample.template
    fixes = surveyor.stored_crawl.postprocessor.fixes
    fixed = [page.fixed(fixes) for page in sample.pages.values()]
    language = next((page.document.lang for page in sample.pages.values() if page.document.lang), "")
    views = field_views(surveyor.stored_crawl, template, fixed, language)
    lists = [view.path for view in views if view.type == "table"]
    main_list = None if template.loose else fixes.path(template.name, template.model.main_list or "")
    path = main_list if path is None and template.role is not Role.THING else path
    path = path if path is not None and path in lists else ""
    columns = {view.name: _counted(view, index, path) for view in views if view.path.rpartition(".")[0] == path}
    sort, empty = (name if name in columns else "" for name in (query.sort, query.empty))
    query = replace(query, sort=sort, empty=empty)
    sheet = Sheet(sample, path, list(columns.values()), lists, index, query)
    sheet.rows, sheet.matching = index.select(path, query, partial(_sort_value, columns.get(query.sort)))
    if surveyor.asked and not template.loose and path in ("", main_list):
        sheet.asked = _asked(sheet, fixed)
        order = list(sheet.asked.values())
        sheet.columns.sort(key=lambda column: order.index(column.path) if column.path in order else len(order))
    return sheet


def _counted(view: FieldView, index: RowIndex, path: str) -> FieldView:
    view = replace(view, filled=index.filled[view.path], of=index.counts[path])
    if view.doubt in (EMPTY, NEARLY_EMPTY, ""):
        view.doubt = doubt_about_gaps(view.filled, view.of, view.origin) if index.is_complete else ""
    return view


def _sort_value(column: FieldView | None, text: str) -> float | str | None:
    value = column.typing.cells(text, "")[0] if column and column.typing else text
    return float(value) if isinstance(value, int | Decimal) else None if value is None else str(value).casefold()


def left_out_of(sample: TemplateSample) -> list[FieldView]:
    """Return the fields that can be taken in, under the names that they would have."""
    surveyor, template = sample.surveyor, sample.template
    absent = Editor(surveyor.stored_crawl.postprocessor.fixes, template).absent
    if not absent:
        return []
    everything = Fixes({template.name: {field.name: Rule(keep=True) for field in template.left_out}})
    pages = [page.fixed(everything) for page in islice(sample.pages.values(), ENOUGH_SAMPLES)]
    views = {view.path: view for view in field_views(surveyor.stored_crawl.under(everything), template, pages, "")}
    return [replace(views[path], path=name) for name, path in absent.items() if path in views]


def _asked(sheet: Sheet, pages: Sequence[Fixed]) -> dict[str, str | None]:
    postprocessor, template = sheet.sample.surveyor.asking.postprocessor, sheet.sample.template
    postprocessor.choose_on(template, pages[:ENOUGH_SAMPLES])
    choices = postprocessor.choices(template)
    choice = choices.records if sheet.path else choices.page
    return {name: sheet.prefix + pick["paths"][0] if pick else None for name, pick in choice.items()}
