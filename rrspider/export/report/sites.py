"""How each site went, and why."""

from __future__ import annotations

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from statistics import fmean
from typing import NamedTuple

from rrspider.crawl.completeness import Remark
from rrspider.crawl.frontier.families import TRAP
from rrspider.crawl.refresh.visits import DAY, Known, Planner, Visits
from rrspider.crawl.summary import problem_of
from rrspider.export.report.templates import TemplateView
from rrspider.extraction.readiness import READY
from rrspider.extraction.templates import Role
from rrspider.parsing.urls import site_of
from rrspider.state import PageRow, State
from rrspider.state.site_stats import SiteRecord

AGES = {"under a day": DAY, "under a week": 7 * DAY, "under a month": 30 * DAY, "older": float("inf")}

MUCH_JUNK = 0.3  # of a site's pages; the filter's false alarms are far below this
MANY_ERRORS = 0.2  # of a site's requests; a few dead links are normal
MANY_MISFITS = 0.2  # of a template's sample
SOME_ROWS = 0.1  # of a template's sample
RARE = 0.5  # an asked field that most rows lack may be the wrong column
MANY_PAGES = 10  # among which some should share a template

_FAILURE = re.compile(r"\(HTTP \d+\)|time|connect|failed|no such host|certificate")  # among the reasons for a skip


@dataclass
class Freshness:
    ages: list[int] = field(default_factory=lambda: [0] * len(AGES))  # pages in each of `AGES`
    revisits: int = 0
    changes: int = 0  # revisits that found one
    current: float | None = None  # the expected share; without a revisit it would be a mere guess
    periods: dict[str, float] = field(default_factory=dict)  # days between changes, of templates seen to change


def freshness_by_site(state: State, now: float) -> dict[str, Freshness]:
    sites: dict[str, list[Known]] = defaultdict(list)
    for key, page in Visits(state.db, since=0).known():
        sites[site_of(key)].append(page)
    return {site: _freshness(pages, now) for site, pages in sites.items()}


def _freshness(pages: Sequence[Known], now: float) -> Freshness:
    found, planner, bounds = Freshness(), Planner(pages), list(AGES.values())
    for page in pages:
        found.ages[bisect(bounds, now - page.seen_at)] += 1
        found.revisits += page.history.visits
        found.changes += page.history.changes
    if found.revisits:
        found.current = planner.outlook(pages, now).freshness
    for template in sorted({page.template for page in pages if page.history.changes}):
        found.periods[template] = 1 / fmean(planner.rate(page) for page in pages if page.template == template)
    return found


class Grade(IntEnum):
    FAILED = 0
    LOST = 1
    CHECK = 2
    GOOD = 3

    @property
    def label(self) -> str:
        return ("Failed", "Field lost", "Check", "Good")[self]


class Finding(NamedTuple):
    grade: Grade
    text: str


@dataclass
class SiteView:
    record: SiteRecord  # of the latest run; the rest is of all stored pages
    kept: int = 0
    junk: int = 0
    gone: int = 0
    freshness: Freshness = field(default_factory=Freshness)
    dropped: list[PageRow] = field(default_factory=list)  # the junk that is least certain
    templates: list[TemplateView] = field(default_factory=list)
    completeness: list[Remark] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)  # the worst first

    @property
    def name(self) -> str:
        return self.record.site

    @property
    def main(self) -> TemplateView | None:
        """The template that answers the most asked fields, and of several such the largest."""
        return max(self.templates, key=_answering, default=None)

    @property
    def asked(self) -> dict[str, float]:
        return self.main.asked if self.main else {}

    @property
    def chief(self) -> TemplateView | None:
        """The template whose table the site is likeliest crawled for: the largest of things, or else of rows."""
        tables = (one for one in self.templates if not one.loose and one.role is not Role.UTILITY)
        return max(
            tables,
            key=lambda one: (one.role is Role.THING and one.pages > 2, max(one.pages, one.records)),
            default=None,
        )

    @property
    def readiness(self) -> float:
        return self.chief.readiness if self.chief else 1.0

    @property
    def grade(self) -> Grade:
        return self.findings[0].grade if self.findings else Grade.GOOD

    @property
    def skipped(self) -> list[tuple[str, int]]:
        """The reasons but junk, which is counted from the stored pages."""
        return [(why, count) for why, count in self.record.skipped.most_common() if not why.startswith("junk")]

    @property
    def traps(self) -> list[tuple[str, int, str]]:
        """What was cut, how many URLs, and one of them."""
        examples = self.record.examples
        return [(why.removeprefix(TRAP), n, examples.get(why, "")) for why, n in self.skipped if why.startswith(TRAP)]

    @property
    def changes(self) -> int:
        return self.record.changes.total()

    @property
    def skipped_count(self) -> int:
        return sum(count for _, count in self.skipped)


def _answering(view: TemplateView) -> tuple[bool, int, bool, int]:
    found = sum(map(bool, view.asked.values()))
    return found > 0 and not view.loose, found, not view.of_records, view.pages


def findings_of(site: SiteView, *, is_finished: bool = True) -> list[Finding]:
    """Return what is wrong with a site, the worst first. Until its run `is_finished`, more may come of it."""
    findings = []
    if not is_finished and not site.record.templates and not site.record.stopped:
        findings.append(Finding(Grade.CHECK, "the latest run has not finished, and has no item of it yet"))
    elif problem := problem_of(site.record):
        findings.append(Finding(Grade.CHECK if site.kept and site.record.templates else Grade.FAILED, problem))
    elif not site.kept and not site.record.moved_to:
        findings.append(
            Finding(Grade.FAILED, "every page was dropped as junk" if site.junk else "no page gave an item")
        )
    for template in site.templates:
        own = template.name.rpartition("/")[2]
        if template.lost:
            findings.append(Finding(Grade.LOST, f"{own} no longer gives {', '.join(template.lost)}"))
        if len(template.poor_fits) > MANY_MISFITS * template.sampled:
            share = len(template.poor_fits) / template.sampled
            findings.append(Finding(Grade.CHECK, f"{share:.0%} of the {own} pages fit their wrapper badly"))
        for pages, what in ((template.empty, "gave no value"), (template.repeated, "repeat another page's row")):
            if pages > SOME_ROWS * template.sampled:
                findings.append(Finding(Grade.CHECK, f"{pages / template.sampled:.0%} of the {own} pages {what}"))
    if site.kept:
        findings += [Finding(Grade.CHECK, text) for text in _doubts(site)]
    return sorted(findings, key=lambda finding: finding.grade)


def _doubts(site: SiteView) -> list[str]:
    doubts, absent = [], site.main.absent if site.main else ()
    if site.chief and site.readiness < READY:
        doubts.append(f"{site.chief.name.rpartition('/')[2]}: {site.chief.doubt}")
    if missing := [name for name, share in site.asked.items() if not share and name not in absent]:
        doubts.append(f"not found: {', '.join(missing)}")
    doubts += [f"{name} is on only {share:.0%} of the rows" for name, share in site.asked.items() if 0 < share < RARE]
    if site.junk > MUCH_JUNK * (site.kept + site.junk):
        doubts.append(f"{site.junk:,} of {site.kept + site.junk:,} pages were dropped as junk")
    errors = sum(count for why, count in site.skipped if _FAILURE.search(why) and not why.startswith("sitemap"))
    if errors > MANY_ERRORS * (errors + site.record.pages):
        doubts.append(f"{errors:,} of {errors + site.record.pages:,} requests failed")
    doubts += [text for text, is_gap in site.completeness if is_gap]
    if not any(template.fields for template in site.templates):
        doubts.append("its pages gave no fields")
    elif site.kept >= MANY_PAGES and all(template.name.endswith("/other") for template in site.templates):
        doubts.append("no two of its pages share a template")
    return doubts
