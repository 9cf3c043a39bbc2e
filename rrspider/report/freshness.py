"""How old each site's copies are, and how many of them are likely to be current."""

from __future__ import annotations

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from rrspider.freshness.policy import DAY, Known, Planner
from rrspider.state import State
from rrspider.state.visits import Visits
from rrspider.urls import site_of

AGES = {"under a day": DAY, "under a week": 7 * DAY, "under a month": 30 * DAY, "older": float("inf")}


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
