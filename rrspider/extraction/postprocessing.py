"""From what a wrapper read to what the user asked for: first the fixes, then the asked names."""

from __future__ import annotations

import logging
import re
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from rrspider.extraction.data_paths import Data, padded, paths_of, texts_of
from rrspider.extraction.fixes import Fixes
from rrspider.extraction.items import Extracted, Options
from rrspider.extraction.record_keys import Namesakes, choose_key, identities, json_key
from rrspider.extraction.template import Choices, Layout, Template
from rrspider.extraction.ungrouped import model_of, read_alone, read_safely
from rrspider.fields.asked import choose, project
from rrspider.fields.field import Origin, Value
from rrspider.parsing.documents import Document, Reader, Unreadable
from rrspider.parsing.totals import stated_total
from rrspider.parsing.urls import key_of
from rrspider.state import State
from rrspider.state.stores import Likeness
from rrspider.wrapper import Field, Reading

logger = logging.getLogger(__name__)

MAX_PEERS = 60  # the templates whose choices a new one is compared with
ENOUGH_SAMPLES = 15  # to choose columns on
MAX_RECORDS = 100  # of one such sample

_THREE_DECIMALS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


@dataclass
class Fixed:
    """A page after all the steps that need its document."""

    url: str
    template: str
    layout: int
    reading: Reading  # under the wrapper's names
    data: Data
    records: list[Data]
    main_list: str | None
    own_fields: list[Field] | None = None  # those of a page that was read alone
    language: str = ""
    stated: list[str] = field(default_factory=list)  # numbers for machines, which a reader could take otherwise
    total: list[int] = field(default_factory=list)  # the `Total` that a list page states
    is_unindexed: bool = False  # it asks search engines to pass it over


class Postprocessor:
    def __init__(self, state: State, options: Options, reader: Reader | None = None) -> None:
        """Set up what follows extraction. Raises `ArgumentError` for a faulty file of fixes."""
        self.fixes = Fixes.load(options.fixes)
        self.peers: deque[Choices] = deque(maxlen=MAX_PEERS)
        self._state = state
        self._options = options
        self._reader = reader or Reader()
        self._chosen: dict[str, Choices] = {}

    def read(self, document: Document, template: Template, layout: int | None) -> Fixed:
        """Read a page with one of the template's wrappers, and apply the fixes. It never raises."""
        if not template.loose:
            chosen = template.layout(layout)
            return self.fix(document, template, chosen, read_safely(document, chosen.model))
        reading, fields, main_list = read_alone(document, template)
        return replace(self._fix(document, template, 0, reading, main_list), own_fields=fields)

    def fix(self, document: Document, template: Template, layout: Layout, reading: Reading) -> Fixed:
        main_list = layout.model.main_list
        if len(template.layouts) > 1:
            reading = _padded(reading, template.fields, main_list)
        return self._fix(document, template, layout.number, reading, main_list)

    def present(self, template: Template, fixed: Fixed, ticket: object = None, run: int | None = None) -> Extracted:
        """Return the page as the user asked for it. With `run`, its records' ids are noted as given out."""
        data, records, raw = fixed.data, fixed.records, fixed.reading.records
        if self._options.fields:
            choices = self._choose(template, [fixed]) if template.loose else self.choices(template)
            data = project(data, choices.page, fixed.url)
            records = [project(record, choices.records) for record in records]
        extracted = Extracted(ticket, fixed.url, template.name, fixed.layout, data, records, fixed.reading.fit)
        is_unlike = self._state.likeness.of(key_of(fixed.url)) is Likeness.UNLIKE
        extracted.role, extracted.dropped = template.role, is_unlike or self.fixes.drops(template.name)
        extracted.is_empty = template.is_endpoint and not fixed.reading.data
        if records and self._options.records and template.is_endpoint:  # two endpoints may have the same ids
            extracted.identities = identities(raw, json_key(raw), template.name, fixed.url)
        elif records and self._options.records:
            keys = identities(raw, template.key or choose_key([raw]), template.site, fixed.url)
            extracted.identities = Namesakes(self._state.db).told_apart(
                keys, raw, template.name, key_of(fixed.url), run
            )
        return extracted

    def choices(self, template: Template) -> Choices:
        """Return where each asked name is. It is worked out once in a process, and again when the wrapper changes."""
        if template.name not in self._chosen:
            self.choose_on(template, [])
        return self._chosen[template.name]

    def choose_on(self, template: Template, fresh: Sequence[Fixed]) -> None:
        """Choose the asked columns on these pages, and on stored samples if they are few."""
        stored = self._stored_samples(template, but={key_of(one.url) for one in fresh})
        samples = [*islice(stored, max(0, ENOUGH_SAMPLES - len(fresh))), *fresh]
        self._chosen[template.name] = chosen = self._choose(template, samples)
        self.peers.append(chosen)

    def forget(self, site: str) -> None:
        self._chosen = {name: chosen for name, chosen in self._chosen.items() if not name.startswith(f"{site}/")}

    def lost(self, template: Template) -> list[str]:
        """Return the lost fields as the user knows them.

        One that a fix drops, or supplies in another way, is not lost.
        """
        if self.fixes.drops(template.name):
            return []
        rules = self.fixes.rules(template.name)
        paths = [path for path in template.lost if path not in rules or not rules[path].supplies]
        paths += [path for path, query in template.dead.items() if path in rules and str(rules[path].query) == query]
        shown = [name for path in paths if (name := self.fixes.path(template.name, path))]
        if not self._options.fields or not shown:
            return shown
        choices = self.choices(template)
        inside = {path for path, _ in paths_of(self.fields(template)) if path.startswith(tuple(f"{n}." for n in shown))}
        sources = {name: pick["paths"][0] for name, pick in choices.page.items() if pick}
        if self._options.records and (main := self.fixes.path(template.name, template.model.main_list or "")):
            sources = {name: f"{main}.{pick['paths'][0]}" for name, pick in choices.records.items() if pick}
        return [name for name, path in sources.items() if path in shown or path in inside]

    def fields(self, template: Template) -> list[Field]:
        return fields_under(self.fixes, template)

    def _fix(self, document: Document, template: Template, layout: int, read: Reading, main_list: str | None) -> Fixed:
        page = Fixed(document.url, template.name, layout, read, read.data, read.records, main_list, None, document.lang)
        page.total = [*stated_total(document, len(read.records))] if read.records else []
        page = page_under(self.fixes, template, document, page)
        page.stated, page.is_unindexed = _stated_numbers(document, template, page), "noindex" in document.robots
        return page

    def _choose(self, template: Template, samples: Sequence[Fixed]) -> Choices:
        try:
            return self._columns_for(template, samples)
        except Exception:
            logger.warning("the asked fields could not be looked for in %s", template.name)
            logger.debug("the cause", exc_info=True)
            return Choices(*({name: kept.get(name) for name in self._options.fields} for kept in template.choices))

    def _columns_for(self, template: Template, samples: Sequence[Fixed]) -> Choices:
        names, last = self._options.fields, samples[-1] if samples else None
        own = last and last.own_fields
        fields = self.fixes.fields(template.name, own) if own else self.fields(template)
        main_list = last.main_list if last else template.model.main_list
        main_list = main_list and self.fixes.path(template.name, main_list)
        earlier = self._chosen.get(template.name, template.choices)
        others = [peer for peer in self.peers if peer is not earlier and peer is not template.choices]
        peers = [choice for peer in others for choice in peer]
        data, urls = [one.data for one in samples], [one.url for one in samples]
        page = choose(names, fields, data, peers=peers, earlier=earlier.page, main_list=main_list, urls=urls)
        if records := [record for one in samples for record in one.records[:MAX_RECORDS]][: 4 * MAX_RECORDS]:
            children = _children(fields, main_list)
            return Choices(page, choose(names, children, records, peers=peers, earlier=earlier.records))
        return Choices(page, {name: earlier.records.get(name) for name in names})

    def _stored_samples(self, template: Template, but: set[str]) -> Iterator[Fixed]:
        layout = template.layouts[-1]
        for row in filter(None, (self._state.pages.get(key) for key in layout.samples if key not in but)):
            try:
                yield self.read(self._state.pages.document(row, self._reader), template, layout.number)
            except Unreadable:
                continue


def fields_under(fixes: Fixes, template: Template) -> list[Field]:
    """Return a template's fields as the user sees them."""
    return fixes.fields(template.name, template.fields_with(fixes.kept(template.name)))


def page_under(fixes: Fixes, template: Template, document: Document, page: Fixed) -> Fixed:
    """Return what a page gives under these fixes, in place of those that it was read with."""
    if not fixes.rules(template.name) and page.data is page.reading.data:
        return page
    reading = reading_with(fixes.kept(template.name), template, document, page)
    data = fixes.apply(template.name, document, reading.data)
    records = fixes.apply_records(template.name, document, reading.records, page.main_list)
    return replace(page, data=data, records=records)


def reading_with(keep: Collection[str], template: Template, document: Document, page: Fixed) -> Reading:
    """Return a page's reading with those columns that were left out and have these paths."""
    if not keep or template.loose:
        return page.reading
    model = template.layout(page.layout).model
    reading = page.reading if (wider := model.keeping(keep)) is model else read_safely(document, wider)
    return _padded(reading, template.fields_with(keep), page.main_list)


def _stated_numbers(document: Document, template: Template, page: Fixed) -> list[str]:
    """Return a page's numbers such as 1.659 that are from its embedded data, or that are its JSON."""
    texts = texts_of(page.data if page.data is page.reading.data else [page.data, page.reading.data])
    doubtful = [text for text in texts if text[-4:-3] == "." and _THREE_DECIMALS.fullmatch(text)]
    if not doubtful or document.kind == "json":
        return doubtful
    model = model_of(document) if template.loose else template.layout(page.layout).model
    values = texts_of(model.trace(document)) if model else ()
    return [str(one) for one in values if one in doubtful and isinstance(one, Value) and one.origin is Origin.STATED]


def _padded(reading: Reading, fields: Sequence[Field], main_list: str | None) -> Reading:
    records = [padded(record, _children(fields, main_list)) for record in reading.records]
    return replace(reading, data=padded(reading.data, fields), records=records)


def _children(fields: Sequence[Field], path: str | None) -> list[Field]:
    return next((field.children for one, field in paths_of(fields) if one == path), [])
