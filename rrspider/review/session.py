"""What one run of `rrspider review` knows: the crawl's sites, their grades and samples, and the user's fixes."""

from __future__ import annotations

import time
from collections.abc import Sequence
from concurrent.futures import Future, wait
from functools import lru_cache
from pathlib import Path
from threading import Thread

from rrspider.errors import ArgumentError
from rrspider.export.report.collect import Survey, Surveyor, latest_run
from rrspider.export.report.sites import SiteView
from rrspider.extraction import StoredCrawl, Template
from rrspider.extraction.fixes.rule import Example
from rrspider.extraction.templates import Role
from rrspider.parsing.documents import Limits, Reader
from rrspider.review.downloads import Download, SiteCounts, counts_in
from rrspider.review.draft import Draft
from rrspider.review.samples import TemplateSample
from rrspider.review.sheets import RowIndex
from rrspider.state import State

CACHED_SAMPLES = 8  # each holds the trees of up to 100 pages


class ReviewSession:
    """Only reads the state folders, in short transactions, so a crawl may run beside it. Not for several threads."""

    def __init__(self, states: Sequence[State], fixes: Path, limits: Limits) -> None:
        """Open a review of these state folders. Raises `UserError`."""
        self.states = states
        self.limits = limits
        self.draft = Draft(fixes)
        self.asked: tuple[str, ...] = ()
        self.sample = lru_cache(CACHED_SAMPLES)(self._sample)
        self.load()

    def load(self) -> None:
        """Take in what the state folders hold now."""
        self._versions = self._data_versions()
        self.surveyors = [Surveyor(state, StoredCrawl(state, reader=Reader(self.limits))) for state in self.states]
        self.asked = self.asked or tuple(dict.fromkeys(name for one in self.surveyors for name in one.asked))
        homes = [(one.pages[site].total(), site, one) for one in self.surveyors for site in one.sites]
        self._homes = {site: one for _, site, one in sorted(homes, key=lambda home: home[0])}  # the fuller one counts
        self.sites = sorted(self._homes)  # in the order of the last survey, so that a fix moves no site meanwhile
        self._graded: dict[str, tuple[object, SiteView]] = {}
        self._indexes: dict[str, tuple[object, RowIndex]] = {}
        self._counting: tuple[Download, Future[dict[str, SiteCounts]]] | None = None
        self.clicks: dict[tuple[str, Example], int] = {}  # by field and example: the place of the clicked element
        self.sample.cache_clear()
        self.apply()

    @property
    def is_stale(self) -> bool:
        """Whether a crawl has stored more since `load`."""
        return self._versions != self._data_versions()

    def apply(self) -> None:
        """Show everything under the draft's fixes and the asked fields from now on."""
        for surveyor in self.surveyors:
            surveyor.use(self.draft.fixes, self.asked)

    def index(self, template: str) -> RowIndex:
        """Return the template's rows under the draft's fixes, as far as they are read. Raises `ArgumentError`."""
        rules = self.draft.fixes.rules(template)
        stamp, index = self._indexes.pop(template, (None, None))
        if index is None or stamp != rules:
            index = RowIndex(self.sample(template), self.draft.fixes)
        self._indexes = dict(list(self._indexes.items())[1 - CACHED_SAMPLES :]) | {template: (rules, index)}
        return index

    def download(self, site: str | None = None, *, is_asked: bool = False) -> Download:
        folders = [state.folder for state in self.states]
        return Download(folders, self.draft.text, self.limits, site, self.asked if is_asked else ())

    def schema_counts(self, seconds: float) -> dict[str, SiteCounts] | None:
        """Return what the download of the one schema has, or None if that takes longer to tell."""
        download = self.download(is_asked=True)
        if self._counting is None or (self._counting[0] != download and self._counting[1].done()):
            self._counting = download, Future()
            Thread(target=_count, args=self._counting, daemon=True).start()  # so that Ctrl-C does not wait for it
        counted, result = self._counting
        return result.result() if wait([result], seconds).done and counted == download else None

    def survey(self, seconds: float) -> Survey:
        """Return the sites that are graded, after grading more of them for about so long."""
        deadline = time.monotonic() + seconds
        found = Survey(time.time(), latest_run(self.states))
        for site in self.sites:
            if view := self.graded(site) or (self.grade(site) if time.monotonic() < deadline else None):
                found.sites.append(view)
        found.sort()
        self.sites = list(dict.fromkeys([*(view.name for view in found.sites), *self.sites]))
        return found

    def graded(self, site: str) -> SiteView | None:
        """Return the site's findings, if they are known for today's fixes."""
        stamp, view = self._graded.get(site, (None, None))
        return view if stamp == self._stamp(site) else None

    def grade(self, site: str) -> SiteView:
        """Return the site's findings. Raises `ArgumentError`."""
        view = self.graded(site) or self.surveyor(site).site(site, snapshots=False)
        self._graded[site] = self._stamp(site), view
        return view

    def surveyor(self, site: str) -> Surveyor:
        """Return the site's surveyor. Raises `ArgumentError`."""
        if site not in self._homes:
            raise ArgumentError(f"The crawl has no site {site}.")
        return self._homes[site]

    def templates(self, site: str) -> dict[str, Template]:
        """Return the site's templates that have pages, the most important first and the dropped ones last."""
        surveyor, fixes = self.surveyor(site), self.draft.fixes
        templates = [surveyor.stored_crawl.template(name) for name, _ in surveyor.pages[site].most_common()]
        templates.sort(
            key=lambda one: (fixes.drops(one.name), one.role is Role.UTILITY, one.loose, one.role is Role.LIST)
        )
        return {one.name: one for one in templates}

    def _sample(self, template: str) -> TemplateSample:
        site = template.rpartition("/")[0]
        if template not in self.templates(site):
            raise ArgumentError(f"The crawl has no template {template}.")
        return TemplateSample(self.surveyor(site), self.templates(site)[template])

    def _stamp(self, site: str) -> object:
        fixes = self.draft.fixes
        return self.asked, [(fixes.drops(name), fixes.rules(name)) for name in self.surveyor(site).pages[site]]

    def _data_versions(self) -> list[int]:
        return [state.db.execute("PRAGMA data_version").fetchone()[0] for state in self.states]


def _count(download: Download, result: Future[dict[str, SiteCounts]]) -> None:
    try:
        result.set_result(counts_in(download))
    except Exception as problem:
        result.set_exception(problem)
