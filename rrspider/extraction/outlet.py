"""The way out of the extractor: a page is finished as the user asked, and what it gave is noted."""

from __future__ import annotations

import logging
from collections.abc import Sequence

from rrspider.extraction.finishing import Finisher
from rrspider.extraction.history import History
from rrspider.extraction.holding import Page
from rrspider.extraction.identity import choose_key
from rrspider.extraction.items import Extracted
from rrspider.extraction.loose import read_alone
from rrspider.extraction.losses import Tally
from rrspider.extraction.options import Options
from rrspider.extraction.planning import size_of
from rrspider.extraction.router import Read
from rrspider.extraction.sites import Sites
from rrspider.extraction.template import OTHER, Layout, Template
from rrspider.extraction.values import Data
from rrspider.state import State

logger = logging.getLogger(__name__)


class Outlet:
    def __init__(self, state: State, sites: Sites, options: Options) -> None:
        self.finisher = Finisher(options)
        self.history = History(state)
        self._state = state
        self._sites = sites
        self._options = options
        self._ready: list[Extracted] = []
        self._tallies: dict[str, Tally] = {}
        self._run: int | None = None

    @property
    def run(self) -> int:
        if self._run is None:
            self._run = int(self._state.notes.get("run", 0))
        return self._run

    def take(self) -> list[Extracted]:
        ready, self._ready = self._ready, []
        return ready

    def emit_together(self, pages: Sequence[Page], template: Template, layout: Layout, *, describe: bool) -> None:
        """The pages that a wrapper was just learnt on. What must be chosen once for a template is chosen on them."""
        reads = []
        for page in pages:
            try:
                reads.append((page, Read(template, layout, layout.model.read(page.document))))
            except Exception:
                logger.debug("its wrapper could not read %s", page.document.url, exc_info=True)
                self.emit_alone(page, OTHER)
        self._choose_key(template, [read.reading.records for _, read in reads])
        for page, read in reads:
            self.emit(page, read, describe=describe)

    def emit_alone(self, page: Page, kind: str) -> None:
        site = self._sites[page.site]
        count = len(site.templates)
        template = site.loose(kind, self.run)
        fields = len(template.fields)
        reading = read_alone(page.document, template)
        if len(site.templates) > count or len(template.fields) > fields:
            self._sites.changed(template)
        self.emit(page, Read(template, template.layouts[0], reading), describe=False)

    def emit(self, page: Page, read: Read, *, describe: bool) -> None:
        """`describe`: the page is not yet part of its layout's profile."""
        template, layout, reading = read
        layout.pages += 1
        if describe and not page.past and layout.profile.add(page.sketch):
            self._sites.changed(template)
        if reading.records:
            self._choose_key(template, [reading.records])
        extracted = self.finisher.finish(page.document, template, layout, reading)
        extracted.ticket = page.ticket
        self._ready.append(extracted)
        if page.row:
            is_item = extracted.data is reading.data and not extracted.identities
            self.history.remember(page.row, reading.data, page.past, is_item=is_item)
        self._count(page, template, reading.data)

    def judge_losses(self) -> dict[str, list[str]]:
        losses = {}
        for name, tally in self._tallies.items():
            template = self._sites.template(name)
            assert template
            lost = tally.lost(template, size_of(name, self._state))
            if lost != template.lost:
                template.lost = lost
                self._sites.changed(template)
            if lost:
                losses[name] = lost
            self._sites.trim()
        return losses

    def _choose_key(self, template: Template, records: list[list[Data]]) -> None:
        if template.key is None and not template.loose and any(records):
            template.key = choose_key(records)
            self._sites.changed(template)

    def _count(self, page: Page, template: Template, data: Data) -> None:
        if page.past and page.past.template != template.name:
            former = self._sites.template(page.past.template)
            if former and not former.loose:
                self._tally(former).count(former, page.past, {})
        elif not template.loose and (page.past or template.run < self.run):
            self._tally(template).count(template, page.past, data)

    def _tally(self, template: Template) -> Tally:
        if template.name not in self._tallies:
            self._tallies[template.name] = Tally(template.lost)
        return self._tallies[template.name]
