"""`rrspider export`: the stored pages, through the latest wrappers, to tables."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

from rrspider.errors import UserError
from rrspider.export.assembly import Assembly, Data
from rrspider.export.table import TypedTable
from rrspider.export.table_builder import Target
from rrspider.export.table_cache import TableCache
from rrspider.extraction import Extracted, Options, StoredCrawl
from rrspider.extraction.fixes import Fixes
from rrspider.extraction.items import id_of, time_of
from rrspider.extraction.offline.pool import Rereader
from rrspider.extraction.postprocessing import Fixed
from rrspider.extraction.templates import Role
from rrspider.extraction.things.pages import PageSource
from rrspider.fields.asked import Choice, choose, project
from rrspider.parsing.documents import Limits
from rrspider.parsing.redaction import Redactor
from rrspider.parsing.urls import key_of, resolve
from rrspider.parsing.urls.scope import names_media
from rrspider.state import PageRow, State, Verdict
from rrspider.state.cache import code_stamp, content_stamp, stamp_of
from rrspider.state.secrets import redactor_of
from rrspider.state.stores import Likeness


class StoredPages:
    """Where two folders hold a page, the later visit counts, also if it found the page gone."""

    def __init__(self, states: Sequence[State]) -> None:
        self.states = states
        self._filters: list[Callable[[PageRow], bool]] = []
        for state in states:
            state.db.execute("BEGIN")  # one view throughout, so that keys hold while a crawl goes on

    def restrict(self, wanted: Callable[[PageRow], bool]) -> None:
        """Pass over the pages that are not wanted from now on."""
        self._filters.append(wanted)

    def pages(self, state: State, *verdicts: Verdict) -> Iterator[PageRow]:
        for row in filter(self._wanted, state.pages.rows()):
            if _verdict(row) in verdicts and (len(self.states) == 1 or self._latest(row.key) == (state, row)):
                yield row

    def kept(self, url: str) -> PageRow | None:
        """Return the kept page that a link leads to, through any redirects."""
        row = self._find(url.partition("#")[0])
        if row is None and not names_media(url):  # embedded data may spell an address in any way
            row = self._find(resolve(url, url) or url)
        if row and len(self.states) > 1:
            _, row = self._latest(row.key)
        return row if row and _verdict(row) == Verdict.KEPT and self._wanted(row) else None

    def likeness(self, row: PageRow) -> Likeness | None:
        state = self.states[0] if len(self.states) == 1 else self._latest(row.key)[0]
        return state.likeness.of(row.key)

    def _find(self, url: str) -> PageRow | None:
        return next((row for state in self.states if (row := state.pages.find(key_of(url)))), None)

    def _wanted(self, row: PageRow) -> bool:
        return all(wanted(row) for wanted in self._filters)

    def _latest(self, key: str) -> tuple[State, PageRow]:
        copies = [(state, row) for state in self.states if (row := state.pages.get(key))]
        return max(copies, key=lambda copy: (_verdict(copy[1]) != Verdict.PENDING, copy[0].pages.last_seen(copy[1])))


def _verdict(row: PageRow) -> str:
    """Return a page's verdict.

    A page that an interrupted run fetched again still has its template from the run before.
    """
    return Verdict.KEPT if row.verdict == Verdict.PENDING and row.template else row.verdict


def stored_bodies(stock: StoredPages) -> Iterator[tuple[PageRow, bytes]]:
    """Yield the stored bodies for an archive: junk too, which is a judgement that its reader may not share."""
    redactor = redactor_of(stock.states)
    for state in stock.states:
        for row in stock.pages(state, Verdict.KEPT, Verdict.JUNK, Verdict.PENDING):
            yield replace(row, url=redactor.text(row.url)), redactor.body(state.pages.body(row.id))


@dataclass
class Export:
    stock: StoredPages
    options: Options = field(default_factory=Options)
    limits: Limits = field(default_factory=Limits)
    raw: bool = False
    tick: Callable[[], object] = lambda: None  # called for each page
    workers: int = 1  # processes that read pages
    site: str | None = None  # the only one to export
    unreadable: int = 0  # pages that are over today's limits, and have a row without values
    lost: dict[str, list[str]] = field(default_factory=dict)  # fields, by template
    found: set[str] = field(default_factory=set)  # the asked fields that some page has
    merged: Mapping[str, int] = field(default_factory=dict)  # by template: pages whose values are in others' rows
    doubled: Mapping[str, int] = field(default_factory=dict)  # see `Assembly.doubled`

    def run(self, write: Callable[[Sequence[TypedTable]], None]) -> list[TypedTable]:
        """Return the tables that were written. Their rows can be read only inside `write`."""
        fixes = Fixes.load(self.options.fixes)
        with (
            closing(TableCache(self.stock.states[0].folder, self._stamp())) as cache,
            closing(Assembly(self._target, fixes)) as assembly,
        ):
            if cached := cache.load():
                tables, (self.unreadable, self.lost, found, self.merged, self.doubled) = cached
                self.found = set(found)
            else:
                self.stock.restrict(lambda row: self.site in (None, row.site))
                self.stock.restrict(lambda row: not fixes.drops(row.template or ""))
                self.stock.restrict(lambda row: self.stock.likeness(row) is not Likeness.UNLIKE)
                tables = self._assemble(assembly)
                cache.save(
                    tables, (self.unreadable, self.lost, sorted(self.found), dict(self.merged), dict(self.doubled))
                )
                tables = cached[0] if (cached := cache.load()) else tables  # whose cells are typed already
            write(tables)
            return tables

    def _stamp(self) -> bytes:
        """Return a stamp of all that the tables depend on."""
        path = self.options.fixes
        fixes = path.read_bytes() if path and path.is_file() else b""
        states = [content_stamp(state.db) for state in self.stock.states]
        return stamp_of(code_stamp(), states, fixes, self.options.fields, self.limits, self.raw, self.site)

    def _assemble(self, assembly: Assembly) -> list[TypedTable]:
        for state in self.stock.states:
            self._gather(state, assembly)
        tables = assembly.tables(raw=self.raw)
        if redactor := redactor_of(self.stock.states):
            tables = [_redacted(table, redactor) for table in tables]
        self.merged, self.doubled = assembly.merged, assembly.doubled
        if not tables:
            asked = " or ".join(self.options.fields)
            raise UserError(f"nothing to export: no stored page has {asked or 'given an item'}")
        return tables

    def _gather(self, state: State, assembly: Assembly) -> None:
        rereader = Rereader(state, self.options, self.limits, self.workers)
        stored_crawl = rereader.stored_crawl
        self.lost |= {each.name: lost for each in stored_crawl.templates() if (lost := stored_crawl.lost(each))}
        last_seen = _LastSeen(stored_crawl, self.options.fields)
        for row, fixed in rereader.read(self.stock.pages(state, Verdict.KEPT)):
            self.tick()
            template = stored_crawl.template(row.template or "")
            role = None if template.keeps_tables else template.role
            if not isinstance(fixed, Fixed):
                self.unreadable += 1
                assembly.add(_source(row, role), {})
                continue
            extracted = stored_crawl.present(fixed)
            page = _source(row, role, fixed.language, fixed.stated, fixed.is_unindexed)
            data = {**extracted.data, **last_seen.of(row, extracted.data)}
            if self.stock.likeness(row) is Likeness.LIST and fixed.main_list:
                self._add_records(assembly, page._replace(role=Role.LIST), extracted, fixed)
            elif not self.options.fields:
                assembly.add(page, data)
            elif not (records_say_more(extracted) and self._add_records(assembly, page, extracted, fixed)):
                self.found.update(name for name, value in data.items() if value)
                assembly.add(page, data)
                assembly.share(page, data)

    def _add_records(self, assembly: Assembly, page: PageSource, extracted: Extracted, fixed: Fixed) -> bool:
        """Add a row for each record and return true, unless they are only other things that a thing recommends."""
        links = [assembly.links(record, page) for record in fixed.records]  # the asked fields may have no link
        peers = sum(any(target.template == page.template for target in one.values()) for one in links)
        if page.role == Role.THING and 2 * peers > len(links):
            return False
        for position, (record, leads_to) in enumerate(zip(extracted.records, links, strict=True), 1):
            row_id = f"{page.id}-{position}" if position > 1 else page.id  # a link to the page finds a row
            self.found.update(name for name, value in record.items() if value)
            assembly.add_record(page, record, row_id, leads_to, owns_url=not self.options.fields)
            if self.options.fields:
                assembly.share(page, record, row_id, leads_to)
        return True

    def _target(self, url: str) -> Target | None:
        row = self.stock.kept(url)
        return Target(id_of(key_of(row.url)), row.template, row.url) if row and row.template else None


def _redacted(table: TypedTable, redactor: Redactor) -> TypedTable:
    return replace(table, rows=lambda: (redactor.data(list(row)) for row in table.rows()))


def _source(
    row: PageRow, role: Role | None, language: str = "", stated: Sequence[str] = (), is_unindexed: bool = False
) -> PageSource:
    identity = id_of(key_of(row.url)), row.url, time_of(row.fetched_at), row.template or ""
    return PageSource(*identity, language, role and role.value, stated, is_unindexed)


def records_say_more(extracted: Extracted) -> bool:
    """Return whether the asked fields are those of the page's records rather than of the page."""
    of_page = sum(isinstance(value, str) for value in extracted.data.values())
    return any(sum(map(bool, record.values())) > of_page for record in extracted.records)


class _LastSeen:
    """A lost field stays null. What it held before gets a column of its own, lest it be taken for today's."""

    def __init__(self, stored_crawl: StoredCrawl, asked: Sequence[str]) -> None:
        self._stored_crawl = stored_crawl
        self._asked = asked
        self._choices: dict[tuple[str, ...], Choice] = {}

    def of(self, row: PageRow, today: Data) -> Data:
        old = self._stored_crawl.last_good(row)
        if old and row.template and self._asked:
            answers = project(old, self._choice(row.template, old), row.url)
            old = {name: value for name, value in answers.items() if value and value != today.get(name)}
        return {f"{name}_last_seen": value for name, value in old.items()}

    def _choice(self, template: str, old: Data) -> Choice:
        """Return the columns chosen for the asked names.

        A name that is first asked for after the loss has no column yet, and is looked for among the lost ones.
        """
        key = (template, *old)
        if key not in self._choices:
            known = self._stored_crawl.postprocessor.choices(self._stored_crawl.template(template)).page
            fields = [one for one in self._stored_crawl.fields(template) if one.name in old]
            self._choices[key] = {
                name: known.get(name) or pick for name, pick in choose(self._asked, fields, [old]).items()
            }
        return self._choices[key]
