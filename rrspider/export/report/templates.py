"""Finds what a sample of one template's pages shows, and which of its columns deserve a look."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil
from statistics import fmean
from typing import Any

from rrspider.export.column_stats import ColumnStats
from rrspider.export.column_types import ColumnReader, Typing, habit_of
from rrspider.export.exporter import records_say_more
from rrspider.export.report.snapshot import hue_of, places_by_text, snapshot
from rrspider.extraction import StoredCrawl, Template
from rrspider.extraction.data_paths import paths_of
from rrspider.extraction.postprocessing import ENOUGH_SAMPLES, Fixed
from rrspider.extraction.readiness import readiness
from rrspider.extraction.templates import Role
from rrspider.parsing.documents import Document, Unreadable
from rrspider.state import PageRow
from rrspider.wrapper import Field

SAMPLE = 100  # pages read for fill rates: within ten points, and a report on 30 sites stays quick
SAMPLE_HTML = 2_000_000  # characters; of heavy pages fewer are read, down to
MIN_SAMPLE = 10
LOOSE_SAMPLE = 5  # pages that share no template each need a wrapper learnt
ROWS = 5
POOR_FIT = 0.5

Data = Mapping[str, Any]

ENOUGH_ROWS = 5  # fewer show no pattern
SPARSE = 0.1
EMPTY, NEARLY_EMPTY = "empty in every row", "empty in nearly all rows"

Values = Sequence[object]  # one for each row


@dataclass
class FieldView:
    path: str
    hue: int
    origin: str = ""
    type: str = "text"
    filled: int = 0
    of: int = 0  # pages, or the records of its list
    example: str = ""
    example_url: str = ""
    lost: bool = False
    doubt: str = ""  # why it deserves a look
    typing: Typing | None = None

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def fill(self) -> float:
        return self.filled / self.of if self.of else 0


@dataclass
class TemplateView:
    name: str
    pages: int
    sampled: int
    loose: bool
    poor_fits: list[str] = field(default_factory=list)  # URLs
    empty: int = 0  # sampled pages without a value
    repeated: int = 0  # sampled pages of things with just the values of another
    records: int = 0  # in all its pages' main lists, estimated from the sample
    fields: list[FieldView] = field(default_factory=list)
    left_out: Sequence[Field] = ()
    rows: Sequence[tuple[str, Data]] = ()  # with the URL of their page
    asked: dict[str, float] = field(default_factory=dict)  # the share of its rows that have each asked field
    answers: dict[str, object] = field(default_factory=dict)  # a value of each
    answered_by: str = ""  # the path of the list whose records give them, if the pages don't
    of_records: bool = False  # the rows are a list's
    absent: Sequence[str] = ()  # the fields that the user has said it has not
    role: Role | None = None
    readiness: float = 1.0  # the chance that its main table is ready to use
    doubt: str = ""  # the weightiest reason why it may not be
    designs: int = 1
    wrapper: str = ""
    shown_url: str = ""
    snapshot: str = ""

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for _, row in self.rows for name, value in row.items() if value))

    @property
    def lost(self) -> list[str]:
        return [one.path for one in self.fields if one.lost]


def view_of(
    stored_crawl: StoredCrawl,
    asking: StoredCrawl | None,
    template: Template,
    rows: Iterable[PageRow],
    pages: int,
    snapshot_size: int,
) -> TemplateView:
    """Return what a sample shows. `rows` are all the template's kept pages, and `asking` knows the asked fields."""
    sample: list[tuple[PageRow, Fixed]] = []
    language = ""
    for row, document in sample_of(stored_crawl, template, rows, pages):
        language = language or document.lang
        sample.append((row, stored_crawl.postprocessor.read(document, template, row.layout)))

    view = TemplateView(template.name, pages, len(sample), template.loose, designs=len(template.layouts))
    view.fields = field_views(stored_crawl, template, [fixed for _, fixed in sample], language)
    filled = [repr(fixed.data) for _, fixed in sample if any(fixed.data.values())]
    view.empty = len(sample) - len(filled)
    view.repeated = len(filled) - len(set(filled)) if template.role is Role.THING else 0
    view.records = sum(len(fixed.records) for _, fixed in sample) * pages // max(len(sample), 1)
    if asking and sample:
        _answer(view, asking, asking.template(template.name), [fixed for _, fixed in sample])
    records = [(row.url, record) for row, fixed in sample[:ROWS] for record in fixed.records]
    view.of_records = bool(records) and not template.loose
    view.rows = (records if view.of_records else [(row.url, fixed.data) for row, fixed in sample])[:ROWS]
    rules = stored_crawl.postprocessor.fixes.rules(template.name)
    view.role, view.absent = template.role, [path.rpartition(".")[2] for path, rule in rules.items() if rule.absent]
    if not template.loose:
        read = [
            one for _, fixed in sample for one in (fixed.reading.records if view.of_records else [fixed.reading.data])
        ]
        seen = {name for path, rule in rules.items() for name in (path.rpartition(".")[2], rule.rename)}
        view.readiness, view.doubt = readiness(template.model, read, seen)
        view.wrapper, view.left_out = str(template.model), stored_crawl.left_out(template)
        view.poor_fits = [row.url for row, fixed in sample if fixed.reading.fit < POOR_FIT]
    if sample and snapshot_size:
        row, shown = max(sample, key=lambda pair: (pair[1].layout, sum(map(bool, pair[1].data.values()))))
        document = stored_crawl.document(row)
        hues = {one.path: one.hue for one in view.fields if not one.type.startswith("table")}
        view.shown_url = row.url
        places = places_by_text(document, shown.data) | stored_crawl.locate(document, template, row.layout)
        view.snapshot = snapshot(document, places, hues, snapshot_size)
    return view


def sample_of(
    stored_crawl: StoredCrawl, template: Template, rows: Iterable[PageRow], pages: int
) -> Iterator[tuple[PageRow, Document]]:
    """Yield pages at even steps through the template's rows: the heavier they are, the fewer."""
    due, most = 0, LOOSE_SAMPLE if template.loose else SAMPLE
    for number, row in enumerate(rows):
        if number < due:
            continue
        try:
            document = stored_crawl.document(row)
        except Unreadable:
            continue
        wanted = min(most, max(MIN_SAMPLE, SAMPLE_HTML // (len(document.html) or 1)))
        due = number + ceil(pages / wanted)
        yield row, document


def _answer(view: TemplateView, asking: StoredCrawl, template: Template, sample: Sequence[Fixed]) -> None:
    """Note in the view how well the sample answers the asked fields."""
    if not template.loose:
        asking.postprocessor.choose_on(template, sample[:ENOUGH_SAMPLES])  # or it would read its samples again
    answers = [asking.postprocessor.present(template, fixed) for fixed in sample]
    rows = [row for answer in answers for row in (answer.records if records_say_more(answer) else [answer.data])]
    view.asked = {name: fmean(bool(row.get(name)) for row in rows) for name in rows[0]}
    view.answers = {name: next(filter(None, (row.get(name) for row in rows)), None) for name in rows[0]}
    if any(map(records_say_more, answers)):
        view.answered_by = asking.postprocessor.fixes.path(template.name, template.model.main_list or "") or ""


def field_views(
    stored_crawl: StoredCrawl, template: Template, sample: Sequence[Fixed], language: str
) -> list[FieldView]:
    """Return each field with its type, its fill rate and any doubt about it."""
    known = dict(paths_of(stored_crawl.fields(template)))
    views = {} if template.loose else {path: FieldView(path, 0) for path in known}
    evidence: dict[str, ColumnStats] = {}
    holders: dict[str, list[Data]] = defaultdict(list)  # pages, and the records of each list
    lists: set[str] = set()
    for fixed in sample:
        for prefix, record in _records(fixed.data):
            holders[prefix].append(record)
            for name, value in record.items():
                view = views.setdefault(prefix + name, FieldView(prefix + name, 0))
                if value:
                    view.filled += 1
                if isinstance(value, list):
                    lists.add(view.path)
                for text in value if isinstance(value, list) else [value]:
                    if isinstance(text, str) and text:
                        if view.path not in evidence:
                            evidence[view.path] = ColumnStats(name, language)
                            view.example, view.example_url = text, fixed.url
                        evidence[view.path].add(text)

    habit = habit_of(evidence.values(), language)
    lost = stored_crawl.lost(template)
    for position, (path, view) in enumerate(views.items()):
        view.hue, view.lost = hue_of(position), path in lost
        view.of = len(holders[path.removesuffix(view.name)])
        view.origin = known[path].origin if path in known else ""
        if holders[f"{path}."]:
            view.type = "table"
        elif path in evidence:
            view.typing = Typing.of({"": ColumnReader(evidence[path], habit)})
            view.type = f"list of {view.typing.family}" if path in lists else view.typing.family
    for prefix, records in holders.items():
        own = [view for path, view in views.items() if path == prefix + view.name]
        columns = {view.path: [record.get(view.name) for record in records] for view in own}
        for view in own:
            view.doubt = "no longer found" if view.lost else doubt_about(view.path, view.origin, columns)
    return list(views.values())


def _records(data: Data, prefix: str = "") -> Iterator[tuple[str, Data]]:
    """Yield the data and every record nested in it, each with the start of its fields' paths."""
    yield prefix, data
    for name, value in data.items():
        for element in value if isinstance(value, list) else ():
            if isinstance(element, Mapping):
                yield from _records(element, f"{prefix}{name}.")


def doubt_about(path: str, origin: str, columns: Mapping[str, Values]) -> str:
    """Return the reason to doubt one of a table's columns, or nothing. The user's own fixes are not doubted.

    >>> columns = {"a": list("vwxyz"), "b": list("vwxyz"), "c": list("xxxxx")}
    >>> [doubt_about(path, "label", columns) for path in columns]
    ['', 'repeats a', 'the same in every row']
    """
    values = columns[path]
    filled = [value for value in values if value]
    if not filled or origin == "fix":
        return doubt_about_gaps(len(filled), len(values), origin)
    if len(filled) >= ENOUGH_ROWS:
        if all(value == filled[0] for value in values):
            return "the same in every row"
        if (first := next(name for name, others in columns.items() if others == values)) != path:
            return f"repeats {first.rpartition('.')[2]}"
    if origin == "position":
        return "its name is a guess"
    return doubt_about_gaps(len(filled), len(values), origin)


def doubt_about_gaps(filled: int, rows: int, origin: str) -> str:
    if rows and not filled:
        return EMPTY
    return NEARLY_EMPTY if filled < SPARSE * rows and origin != "fix" else ""
