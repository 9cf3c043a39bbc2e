"""One table of a template as a spreadsheet: its pages, or the records of one of their lists."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import partial
from itertools import islice

from rrspider.export.report.doubts import EMPTY, NEARLY_EMPTY, doubt_about_gaps
from rrspider.export.report.templates import FieldView, field_views
from rrspider.extraction.fixes import Fixes
from rrspider.extraction.fixes.editing import Editor
from rrspider.extraction.fixes.rule import Rule
from rrspider.extraction.postprocessing import ENOUGH_SAMPLES, Fixed
from rrspider.extraction.templates import Role
from rrspider.review.row_index import IndexedRow, RowIndex, RowQuery
from rrspider.review.samples import TemplateSample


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
