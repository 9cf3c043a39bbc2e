"""The order of a refresh, and how fresh it leaves each site."""

from __future__ import annotations

import math
import time
from collections import defaultdict
from collections.abc import Sequence

from rrspider.crawl.guides import Guide, Priorities
from rrspider.freshness.policy import DAY, Known, Planner
from rrspider.frontier.contract import Lead
from rrspider.state import State, Verdict
from rrspider.state.revisits import RefreshFrontier
from rrspider.state.visits import Visits
from rrspider.urls import site_of

GRACE = 60 * DAY  # for so long a page that is gone is still asked for, since nothing need tell us that it is back
BELOW_NEW = -100.0  # added to the logarithm of the age that a visit saves: a new link's priority is 0
LEAST_URGENCY = 1e-300


class RevisitGuide(Guide):
    def __init__(self, state: State, visits: Visits, frontier: RefreshFrontier) -> None:
        self._state = state
        self._visits = visits
        self._frontier = frontier
        self._planner = Planner(page for _, page in visits.known())
        self._now = time.time()

    def plan(self, *, keep_queued: bool) -> None:
        gone = {key: self._now - page.seen_at < GRACE for key, page in self._visits.known(Verdict.GONE)}
        pages = [(key, self._priority(page)) for key, page in self._visits.known()]
        pages += [(key, _priority(0)) for key, lately in gone.items() if lately]
        self._frontier.refill(pages, (key for key, lately in gone.items() if not lately), keep_queued=keep_queued)

    def note_outlook(self, when: str) -> None:
        """Put each site's estimated freshness and mean age into the ledger."""
        sites: dict[str, list[Known]] = defaultdict(list)
        for key, page in self._visits.known():
            sites[site_of(key)].append(page)
        for site, pages in sites.items():
            self._state.ledger[site].outlook[when] = list(Planner(pages).outlook(pages, time.time()))

    def listed(self, leads: Sequence[Lead]) -> Priorities:
        hinted = ((lead, self._visits.get(lead.key)) for lead in leads if lead.lastmod)
        return {lead.key: self._priority(page, lead.lastmod) for lead, page in hinted if page}

    def insists_on(self, key: str) -> bool:
        return self._visits.get(key) is not None

    def _priority(self, page: Known, lastmod: float | None = None) -> float:
        return _priority(self._planner.urgency(page, self._now, lastmod))


def _priority(urgency: float) -> float:
    return BELOW_NEW + math.log(max(urgency, LEAST_URGENCY))
