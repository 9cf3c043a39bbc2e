"""Gathers what the report says from the state folders."""

from __future__ import annotations

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from heapq import nsmallest
from pathlib import Path
from typing import Any

from rrspider.crawl.completeness import completeness
from rrspider.export.report.sites import SiteView, findings_of, freshness_by_site
from rrspider.export.report.templates import TemplateView, view_of
from rrspider.extraction import Options, StoredCrawl
from rrspider.extraction.fixes import Fixes
from rrspider.parsing.documents import Limits, Reader
from rrspider.state import State, Verdict
from rrspider.state.site_stats import SiteRecord

DROPPED = 25  # listed for each site
SNAPSHOT_SIZES = (20_000, 150_000)  # characters for one stored page
ALL_SNAPSHOTS = 10_000_000  # so that the report on hundreds of templates can still be mailed


@dataclass
class Survey:
    made_at: float
    latest: dict[str, Any] = field(default_factory=dict)  # the latest run: spider, started_at, finished_at
    sites: list[SiteView] = field(default_factory=list)  # the worst first

    @property
    def asked(self) -> list[str]:
        return list(dict.fromkeys(name for site in self.sites for name in site.asked))

    def sort(self) -> None:
        """Put the worst sites first."""
        self.sites.sort(key=lambda site: (site.grade, sum(site.asked.values()), site.readiness, site.name))


def survey(states: Sequence[State], fixes: Path | None = None, limits: Limits | None = None) -> Survey:
    """Return all that the report says of these state folders."""
    for state in states:
        state.db.execute("BEGIN")  # one view throughout, while a crawl goes on
    crawls = [StoredCrawl(state, Options(fixes=fixes), Reader(limits)) for state in states]
    return survey_of([Surveyor(*pair) for pair in zip(states, crawls, strict=True)])


def survey_of(surveyors: Sequence[Surveyor]) -> Survey:
    """Return the whole survey, with stored pages to show and with each site's freshness."""
    found = Survey(time.time(), latest_run([surveyor.state for surveyor in surveyors]))
    for surveyor in surveyors:
        freshness = freshness_by_site(surveyor.state, found.made_at)
        for name in surveyor.sites:
            found.sites.append(site := surveyor.site(name, snapshots=True))
            site.freshness = freshness.get(name, site.freshness)
    found.sort()
    return found


def latest_run(states: Sequence[State]) -> dict[str, Any]:
    runs = [run for state in states if (run := state.notes.get("latest"))]
    return max(runs, key=lambda run: run["started_at"], default={})


class Surveyor:
    """Surveys the sites of one state folder, one at a time."""

    def __init__(self, state: State, stored_crawl: StoredCrawl) -> None:
        self.state = state
        self.stored_crawl = stored_crawl
        self.asked: tuple[str, ...] = tuple(state.notes.get("crawl", {}).get("options", {}).get("fields") or ())
        self.asking = stored_crawl.under(stored_crawl.postprocessor.fixes, self.asked)
        self.pages: dict[str, Counter[str]] = defaultdict(Counter)  # the kept ones, by site and template
        self._verdicts: dict[str, Counter[str]] = defaultdict(Counter)
        self._records = {record.site: record for record in state.site_stats}
        self._views: dict[tuple[str, str], tuple[object, TemplateView]] = {}
        known = {template.name for template in stored_crawl.templates()}
        for site, template, verdict, count in state.pages.counts():
            self._verdicts[site][verdict] += count
            if verdict == Verdict.KEPT and template in known:
                self.pages[site][template] += count
        self._snapshot_size = max(SNAPSHOT_SIZES[0], min(SNAPSHOT_SIZES[1], ALL_SNAPSHOTS // (len(known) or 1)))
        self.sites = [name for name in dict.fromkeys([*self._records, *self._verdicts]) if self._matters(name)]

    def use(self, fixes: Fixes, asked: Sequence[str]) -> None:
        """Survey with these fixes and asked fields from now on."""
        self.asked = tuple(asked)
        self.asking = self.stored_crawl.under(fixes, asked)
        self.stored_crawl = self.stored_crawl.under(fixes)

    def site(self, name: str, *, snapshots: bool) -> SiteView:
        """Return the site with its findings. This reads a sample of each template's pages."""
        verdicts, fixes = self._verdicts[name], self.stored_crawl.postprocessor.fixes
        site = SiteView(self._records.get(name) or SiteRecord(name), kept=self.pages[name].total())
        site.junk, site.gone = verdicts[Verdict.JUNK], verdicts[Verdict.GONE]
        site.completeness = list(completeness(self.state, name))
        site.templates = [self._view(name, one, snapshots) for one in self.pages[name] if not fixes.drops(one)]
        site.templates.sort(key=lambda view: (not view.lost, view.loose, -view.pages))
        if site.junk and snapshots:  # a false alarm is likeliest among the lowest scores
            junk = self.state.pages.rows(Verdict.JUNK, site=name)
            site.dropped = nsmallest(DROPPED, junk, key=lambda row: row.junk_score or 0)
        site.findings = findings_of(
            site, is_finished=self.state.notes.get("latest", {}).get("finished_at", 0) is not None
        )
        return site

    def _view(self, site: str, name: str, snapshot: bool) -> TemplateView:
        """Return the template's view. Its pages are read again only if its fixes or the asked fields have changed."""
        stamp = self.asked, self.stored_crawl.postprocessor.fixes.rules(name)
        known, view = self._views.get((site, name), (None, None))
        if view is None or known != stamp or (snapshot and not view.snapshot):
            rows = self.state.pages.rows(Verdict.KEPT, template=name, site=site)
            asking, size = self.asking if self.asked else None, self._snapshot_size if snapshot else 0
            template = self.stored_crawl.template(name)
            view = view_of(self.stored_crawl, asking, template, rows, self.pages[site][name], size)
            self._views[site, name] = stamp, view
        return view

    def _matters(self, name: str) -> bool:
        record = self._records.get(name) or SiteRecord(name)
        return bool(record.seed or record.skipped or self.pages[name] or self._verdicts[name][Verdict.JUNK])
