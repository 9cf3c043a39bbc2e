"""One table of a template as a spreadsheet: the sample's pages, or the records of one of their lists."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

from rrspider.export.report.templates import FieldView, field_views
from rrspider.extraction.data_paths import Data
from rrspider.extraction.fixes import Fixes
from rrspider.extraction.fixes.editing import Editor
from rrspider.extraction.fixes.rule import Rule
from rrspider.extraction.postprocessing import ENOUGH_SAMPLES, Fixed
from rrspider.extraction.templates import Role
from rrspider.review.samples import Sample

MAX_ROWS = 300  # that are shown; the figures count all the sample's rows


class Row(NamedTuple):
    page: int
    url: str
    record: int  # its place among the page's records of this list
    data: Mapping[str, object]


@dataclass
class Sheet:
    sample: Sample
    path: str  # of the list; empty for the table of pages
    columns: list[FieldView]
    rows: list[Row]
    lists: dict[str, int]  # all the template's lists of records, with their rows in the sample
    asked: dict[str, str | None] = field(default_factory=dict)  # the path of the column for each asked name

    @property
    def prefix(self) -> str:
        return f"{self.path}." if self.path else ""

    @property
    def shown(self) -> list[Row]:
        return self.rows[:MAX_ROWS]


def sheet_of(sample: Sample, path: str | None) -> Sheet:
    """Return the table of this list. Without a path it is the main list, unless each page shows one thing."""
    surveyor, template = sample.surveyor, sample.template
    fixes = surveyor.stored_crawl.postprocessor.fixes
    fixed = {number: page.fixed(fixes) for number, page in sample.pages.items()}
    language = next((page.document.lang for page in sample.pages.values() if page.document.lang), "")
    views = field_views(surveyor.stored_crawl, template, list(fixed.values()), language)
    lists = {
        view.path: sum(len(records_at(page.data, view.path)) for page in fixed.values())
        for view in views
        if view.type == "table"
    }
    main_list = None if template.loose else fixes.path(template.name, template.model.main_list or "")
    path = main_list if path is None and template.role is not Role.THING else path
    path = path if path is not None and path in lists else ""
    rows = [
        Row(number, page.url, place, record)
        for number, page in fixed.items()
        for place, record in enumerate(records_at(page.data, path))
    ]
    sheet = Sheet(sample, path, [view for view in views if view.path.rpartition(".")[0] == path], rows, lists)
    if surveyor.asked and not template.loose and path in ("", main_list):
        sheet.asked = _asked(sheet, list(fixed.values()))
    return sheet


def left_out_of(sample: Sample) -> list[FieldView]:
    """Return the fields that can be taken in, under the names that they would have."""
    surveyor, template = sample.surveyor, sample.template
    absent = Editor(surveyor.stored_crawl.postprocessor.fixes, template).absent
    if not absent:
        return []
    everything = Fixes({template.name: {field.name: Rule(keep=True) for field in template.left_out}})
    pages = [page.fixed(everything) for page in islice(sample.pages.values(), ENOUGH_SAMPLES)]
    views = {view.path: view for view in field_views(surveyor.stored_crawl.under(everything), template, pages, "")}
    return [replace(views[path], path=name) for name, path in absent.items() if path in views]


def records_at(data: Data, path: str) -> list[Data]:
    """Return the records under a dotted path, or the data itself for an empty one.

    >>> records_at({"a": [{"b": [{"c": "1"}]}, {"b": [{"c": "2"}]}]}, "a.b")
    [{'c': '1'}, {'c': '2'}]
    """
    holders = [data]
    for step in filter(None, path.split(".")):
        holders = [one for holder in holders for one in holder.get(step) or () if isinstance(one, dict)]
    return holders


def _asked(sheet: Sheet, pages: Sequence[Fixed]) -> dict[str, str | None]:
    postprocessor, template = sheet.sample.surveyor.asking.postprocessor, sheet.sample.template
    postprocessor.choose_on(template, pages[:ENOUGH_SAMPLES])
    choices = postprocessor.choices(template)
    choice = choices.records if sheet.path else choices.page
    return {name: sheet.prefix + pick["paths"][0] if pick else None for name, pick in choice.items()}
