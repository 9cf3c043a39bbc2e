"""Gathers what the report says from the state folders."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from heapq import nsmallest
from pathlib import Path
from typing import Any

from rrspider.export.report.sites import SiteView, findings_of, freshness_by_site
from rrspider.export.report.templates import view_of
from rrspider.extraction import Options, StoredCrawl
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


def survey(states: Sequence[State], fixes: Path | None = None, limits: Limits | None = None) -> Survey:
    found = Survey(time.time())
    for state in states:
        state.db.execute("BEGIN")  # one view throughout, while a crawl goes on
        found.sites += _sites(state, fixes, Reader(limits), found.made_at)
    runs = [run for state in states if (run := state.notes.get("latest"))]
    found.latest = max(runs, key=lambda run: run["started_at"], default={})
    found.sites.sort(key=lambda site: (site.grade, sum(site.asked.values()), -len(site.findings), site.name))
    return found


def _sites(state: State, fixes: Path | None, reader: Reader, now: float) -> Iterator[SiteView]:
    asked = tuple(state.notes.get("crawl", {}).get("options", {}).get("fields") or ())
    stored_crawl = StoredCrawl(state, Options(fixes=fixes), reader)
    asking = StoredCrawl(state, Options(fields=asked, fixes=fixes), reader) if asked else None
    sites = {record.site: SiteView(record) for record in state.site_stats}
    templates = {template.name: template for template in stored_crawl.templates()}
    size = max(SNAPSHOT_SIZES[0], min(SNAPSHOT_SIZES[1], ALL_SNAPSHOTS // (len(templates) or 1)))
    for name, template, verdict, count in state.pages.counts():
        site = sites.setdefault(name, SiteView(SiteRecord(name)))
        site.junk += count * (verdict == Verdict.JUNK)
        site.gone += count * (verdict == Verdict.GONE)
        if verdict == Verdict.KEPT and template in templates:
            site.kept += count
            rows = state.pages.rows(Verdict.KEPT, template=template, site=name)
            site.templates.append(view_of(stored_crawl, asking, templates[template], rows, count, size))
    freshness = freshness_by_site(state, now)
    for site in sites.values():
        site.templates.sort(key=lambda view: (not view.lost, view.loose, -view.pages))
        site.freshness = freshness.get(site.name, site.freshness)
        if site.junk:  # a false alarm is likeliest among the lowest scores
            junk = state.pages.rows(Verdict.JUNK, site=site.name)
            site.dropped = nsmallest(DROPPED, junk, key=lambda row: row.junk_score or 0)
        if site.record.seed or site.record.skipped or site.kept or site.junk:
            site.findings = findings_of(site)
            yield site
