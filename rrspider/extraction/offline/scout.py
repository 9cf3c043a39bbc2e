"""The work that other processes take over: parsing pages, and reading those that a saved wrapper is sure of."""

from __future__ import annotations

import gc
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rrspider.documents import Limits, Reader, Unreadable
from rrspider.extraction.finishing import Finisher, Fixed
from rrspider.extraction.holding import Page
from rrspider.extraction.options import Options
from rrspider.extraction.router import Read, route
from rrspider.extraction.sites import Sites
from rrspider.extraction.stored import StoredPage
from rrspider.extraction.template import DOCUMENT
from rrspider.state import State
from rrspider.urls import key_of

GC_THRESHOLD = 20_000  # a page's tree is thousands of objects without cycles, which need no sweeping


class Errand(NamedTuple):
    page: StoredPage
    site: str
    template: str | None = None  # and layout: known of a page that was read before, byte for byte
    layout: int | None = None
    exhausted: Sequence[str] = ()  # the site's templates that won't be relearnt


Report = Fixed | Unreadable | None  # None: the page needs learning


class Scout:
    def __init__(self, state: State, options: Options, limits: Limits) -> None:
        self._state = state
        self._reader = Reader(limits)
        self._finisher = Finisher(state, options)
        self._sites = Sites(state)
        self._generation = 0

    def run(self, errands: Sequence[Errand], generation: int = 0) -> list[Report]:
        """A new `generation` says that the saved templates have changed."""
        if generation != self._generation:
            self._sites, self._generation = Sites(self._state), generation
        reports = [self._report(errand) for errand in errands]
        self._sites.trim()
        return reports

    def _report(self, errand: Errand) -> Report:
        site = self._sites[errand.site]
        if not site.templates:
            return None
        try:
            document = errand.page.document(self._reader)
        except Unreadable as problem:
            return problem
        name = errand.template or (f"{site.name}/{DOCUMENT}" if document.kind != "html" else "")
        if name in site.templates:
            return self._finisher.read(document, site.templates[name], errand.layout)
        for template in site.templates.values():
            template.layouts[-1].lessons = sys.maxsize if template.name in errand.exhausted else 0
        try:
            found = route(Page(document, None, site.name, key_of(document.url), None, None), site)
        except Exception:  # the extractor knows what to do with such a page
            return None
        return self._finisher.fix(document, *found) if isinstance(found, Read) else None


_scout: Scout | None = None


def start_worker(folder: Path, options: Options, limits: Limits) -> None:
    global _scout
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends the pool
    gc.set_threshold(GC_THRESHOLD)
    _scout = Scout(State(folder, write=False), options, limits)


def work(errands: Sequence[Errand], generation: int) -> list[Report]:
    assert _scout
    return _scout.run(errands, generation)
