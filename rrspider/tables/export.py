"""`rrspider export`: the stored pages, through the latest wrappers, to tables."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

from rrspider.documents import Limits, Reader, Unreadable
from rrspider.errors import UserError
from rrspider.extraction import Extracted, Library, Options, items_of
from rrspider.extraction.items import id_of
from rrspider.schema import Choice, choose, project
from rrspider.state import PageRow, State, Verdict
from rrspider.tables.assembly import Assembly, Data
from rrspider.tables.draft import Target
from rrspider.tables.model import Source, Table
from rrspider.tables.stock import Stock
from rrspider.urls import key_of


def stored_bodies(stock: Stock) -> Iterator[tuple[PageRow, bytes]]:
    """For an archive: junk too, which is a judgement that its reader may not share."""
    for state in stock.states:
        for row in stock.pages(state, Verdict.KEPT, Verdict.JUNK, Verdict.PENDING):
            yield row, state.pages.body(row.id)


@dataclass
class Export:
    stock: Stock
    options: Options = field(default_factory=Options)
    limits: Limits = field(default_factory=Limits)
    raw: bool = False
    tick: Callable[[], object] = lambda: None  # called for each page
    unreadable: int = 0  # pages that are over today's limits, and have a row without values
    lost: dict[str, list[str]] = field(default_factory=dict)  # fields, by template
    found: set[str] = field(default_factory=set)  # the asked fields that some page has

    def run(self, write: Callable[[Sequence[Table]], None]) -> list[Table]:
        """The tables that were written. Their rows can be read only inside `write`."""
        with closing(Assembly(self._target)) as assembly:
            for state in self.stock.states:
                self._gather(state, assembly)
            tables = assembly.tables(raw=self.raw)
            if not tables:
                asked = " or ".join(self.options.fields)
                raise UserError(f"nothing to export: no stored page has {asked or 'given an item'}")
            write(tables)
            return tables

    def _gather(self, state: State, assembly: Assembly) -> None:
        library = Library(state, self.options, Reader(self.limits))
        whole = Library(state, replace(self.options, fields=())) if self.options.fields else library
        self.lost |= {each.name: lost for each in library.templates() if (lost := library.lost(each))}
        last_seen = _LastSeen(library, self.options.fields)
        for row in self.stock.pages(state, Verdict.KEPT):
            assert row.template
            self.tick()
            try:
                document = library.document(row)
            except Unreadable:
                self.unreadable += 1
                assembly.add(_source(row, ""), {})
                continue
            page, extracted = _source(row, document.lang), library.read(document, row.template, row.layout)
            data = {**extracted.data, **last_seen.of(row, extracted.data)}
            if not self.options.fields:
                assembly.add(page, data)
            elif records_say_more(extracted):
                originals = whole.read(document, row.template, row.layout).records  # they still have their links
                for position, (record, original) in enumerate(zip(extracted.records, originals, strict=True), 1):
                    row_id = f"{page.id}-{position}" if position > 1 else page.id  # a link to the page finds a row
                    self._add_asked(assembly, page, record, row_id, assembly.links(original, page))
            else:
                self._add_asked(assembly, page, data, page.id, {})

    def _add_asked(
        self, assembly: Assembly, page: Source, data: Data, row_id: str, links: Mapping[str, Target]
    ) -> None:
        self.found.update(name for name, value in data.items() if value)
        assembly.add(page, data, row_id, links)
        assembly.share(page, data, row_id, links)

    def _target(self, url: str) -> Target | None:
        row = self.stock.kept(url)
        return Target(id_of(key_of(row.url)), row.template) if row and row.template else None


def _source(row: PageRow, language: str) -> Source:
    (item,) = items_of(Extracted(None, row.url, row.template or "", 0, {}, [], 0), row.fetched_at, records=False)
    return Source(item["id"], row.url, item["fetched_at"], item["template"], language)


def records_say_more(extracted: Extracted) -> bool:
    """Whether the asked fields are those of the page's records rather than of the page."""
    of_page = sum(isinstance(value, str) for value in extracted.data.values())
    return any(sum(map(bool, record.values())) > of_page for record in extracted.records)


class _LastSeen:
    """A lost field stays null. What it held before gets a column of its own, lest it be taken for today's."""

    def __init__(self, library: Library, asked: Sequence[str]) -> None:
        self._library = library
        self._asked = asked
        self._choices: dict[tuple[str, ...], Choice] = {}

    def of(self, row: PageRow, today: Data) -> Data:
        old = self._library.last_good(row)
        if old and row.template and self._asked:
            answers = project(old, self._choice(row.template, old), row.url)
            old = {name: value for name, value in answers.items() if value and value != today.get(name)}
        return {f"{name}_last_seen": value for name, value in old.items()}

    def _choice(self, template: str, old: Data) -> Choice:
        """A name that is first asked for after the loss has no column yet, and is looked for among the lost ones."""
        key = (template, *old)
        if key not in self._choices:
            known = self._library.finisher.choices(self._library.template(template)).page
            fields = [one for one in self._library.fields(template) if one.name in old]
            self._choices[key] = {
                name: known.get(name) or pick for name, pick in choose(self._asked, fields, [old]).items()
            }
        return self._choices[key]
