"""The way out of the extractor: a page is finished as the user asked, and what it gave is noted."""

from __future__ import annotations

import logging
from collections import Counter
from functools import cached_property

from rrspider.extraction.batches import MOVED, HeldPage, Readings
from rrspider.extraction.data_paths import Data, filled_paths
from rrspider.extraction.history import FieldTally, Past, ReadingHistory
from rrspider.extraction.items import Extracted, Options, items_of
from rrspider.extraction.planning import size_of
from rrspider.extraction.postprocessing import Fixed, Postprocessor
from rrspider.extraction.reading_cache import ReadingCache
from rrspider.extraction.record_keys import choose_key
from rrspider.extraction.registry import Sites
from rrspider.extraction.router import Read
from rrspider.extraction.template import OTHER, Choices, Layout, Template
from rrspider.parsing.totals import Total
from rrspider.parsing.urls.modifiers import first_page
from rrspider.state import PageRow, State
from rrspider.state.pages import LOADS

logger = logging.getLogger(__name__)


class Emitter:
    def __init__(self, state: State, sites: Sites, options: Options) -> None:
        self.postprocessor = Postprocessor(state, options)
        self.history = ReadingHistory(state)
        self.cache = ReadingCache(state.folder, self.postprocessor.fixes)
        self._state = state
        self._sites = sites
        self._options = options
        self._ready: list[Extracted] = []
        self._tallies: dict[str, FieldTally] = {}

    @cached_property
    def run(self) -> int:
        return int(self._state.notes.get("run", 0))

    def take(self) -> list[Extracted]:
        ready, self._ready = self._ready, []
        return ready

    def emit(self, page: HeldPage, read: Read) -> None:
        try:
            self._describe(page, read.template, read.layout)
            fixed = self.postprocessor.fix(page.document, *read)
        except Exception:
            logger.debug("the fixes could not be applied to %s", page.document.url, exc_info=True)
            self.emit_alone(page, OTHER)
        else:
            self.deliver(read.template, fixed, page.ticket, page.row, page.past)

    def emit_together(self, readings: Readings, template: Template, layout: Layout, *, describe: bool) -> None:
        """Give out the pages that a wrapper was just learnt on. A template's key and columns are chosen on them.

        `describe`: they are not yet part of the layout's profile.
        """
        done = []
        for page, reading in readings.items():
            try:
                done.append((page, self.postprocessor.fix(page.document, template, layout, reading)))
            except Exception:
                logger.debug("the fixes could not be applied to %s", page.document.url, exc_info=True)
                self.emit_alone(page, OTHER)
        self._choose_key(template, [fixed.reading.records for _, fixed in done])
        if self._options.fields and done:
            self.postprocessor.choose_on(template, [fixed for _, fixed in done])
        for page, fixed in done:
            if describe:
                self._describe(page, template, layout)
            self.deliver(template, fixed, page.ticket, page.row, page.past)

    def emit_alone(self, page: HeldPage, kind: str) -> None:
        template = self._sites[page.site].loose(kind, self.run)
        self.deliver(template, self.postprocessor.read(page.document, template, 0), page.ticket, page.row, page.past)

    def deliver(self, template: Template, fixed: Fixed, ticket: object, row: PageRow | None, past: Past | None) -> None:
        template.layout(fixed.layout).pages += 1
        if fixed.own_fields is not None and template.admit_loosely(fixed.own_fields):
            self._sites.changed(template)
        self._choose_key(template, [fixed.reading.records])
        extracted = self.postprocessor.present(template, fixed, ticket, self.run)
        if ticket is MOVED and row:
            self._move(row, extracted)
        else:
            self._ready.append(extracted)
        self._keep_choices(template)
        if row:
            is_item = extracted.data is fixed.reading.data and not extracted.identities
            self.history.remember(row, fixed.reading, past, is_item=is_item)
            self._note_total(row, fixed)
            self.cache.put(row, template, fixed)
        self._count(template, fixed, past)

    def judge_losses(self) -> dict[str, list[str]]:
        losses = {}
        for name, tally in self._tallies.items():
            template = self._sites.template(name)
            assert template
            size = size_of(name, self._state)
            lost = tally.lost(template, size, self.history.unchanged(name))
            dead = tally.dead(self._selectors(template), size)
            if (lost, dead) != (template.lost, template.dead):
                template.lost, template.dead = lost, dead
                self._sites.changed(template)
            if shown := self.postprocessor.lost(template):
                losses[name] = shown
            self._sites.trim()
        return losses

    def forget(self, site: str) -> None:
        self._tallies = {name: tally for name, tally in self._tallies.items() if not name.startswith(f"{site}/")}
        self.postprocessor.forget(site)

    def _move(self, row: PageRow, extracted: Extracted) -> None:
        """Store a page's items under its new template, and remove a dissolved one that has lost its last page."""
        items = items_of(extracted, row.fetched_at, records=self._options.records)
        self._state.pages.settle(row.id, extracted.template, extracted.layout, items)
        counts, name = self._state.site_stats[row.site].templates, str(row.template)
        if row.run == self.run and counts[name]:
            counts[extracted.template] += 1
            counts -= Counter([name])
        former = self._sites.template(name)
        if former and former.is_dissolved and not size_of(name, self._state):
            self._tallies.pop(name, None)
            self._sites.remove(former)

    def _note_total(self, row: PageRow, fixed: Fixed) -> None:
        """Note the total that a page states. A page that had records before may have none now."""
        if fixed.reading.records or row.template:
            (rows, pages, _), loads = Total(*fixed.total), int(row.headers.get(LOADS, 1))
            self._state.pages.note_total(row.id, first_page(row.key), len(fixed.reading.records), loads, rows, pages)

    def _describe(self, page: HeldPage, template: Template, layout: Layout) -> None:
        if not page.past and layout.profile.add(page.sketch):
            self._sites.changed(template)

    def _choose_key(self, template: Template, records: list[list[Data]]) -> None:
        if template.key is None and not template.loose and any(records):
            template.key = choose_key(records)
            self._sites.changed(template)

    def _keep_choices(self, template: Template) -> None:
        """Store the choices beside those for names that were asked for in other runs."""
        if self._options.fields and not template.loose:
            kept = Choices(*map(dict.__or__, template.choices, self.postprocessor.choices(template)))
            if kept != template.choices:
                template.choices = kept
                self._sites.changed(template)

    def _count(self, template: Template, fixed: Fixed, past: Past | None) -> None:
        if past and past.template != template.name:
            former = self._sites.template(past.template)
            if former and not former.loose:
                self._tally(former).count(former, past, {})
        elif not template.loose and (past or template.run < self.run):
            tally = self._tally(template)
            tally.count(template, past, fixed.reading.data)
            if selectors := self._selectors(template):
                filled = filled_paths(fixed.data)
                tally.selected.update(p for p in selectors if self.postprocessor.fixes.path(template.name, p) in filled)

    def _selectors(self, template: Template) -> dict[str, str]:
        rules = self.postprocessor.fixes.rules(template.name)
        return {path: str(rule.query) for path, rule in rules.items() if rule.selects and not rule.drop}

    def _tally(self, template: Template) -> FieldTally:
        if template.name not in self._tallies:
            self._tallies[template.name] = FieldTally(template.lost, template.dead)
        return self._tallies[template.name]
