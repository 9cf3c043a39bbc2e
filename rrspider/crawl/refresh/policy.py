"""From visit histories to rates of change, and from rates to the order of the revisits."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from rrspider.crawl.refresh.poisson import age, age_saved, freshness

DAY = 86_400  # seconds
FIRST_GUESS = 1 / 30  # changes a day, before any page of a template has been revisited
MIN_DAYS = 1e-6  # between two visits, whatever the clock did
HINT = 4  # a sitemap's lastmod multiplies or divides a rate by this: it is often wrong, so it never decides alone


@dataclass(slots=True)
class History:
    """The revisits of a page, or those of all the pages of a template."""

    visits: int = 0
    changes: int = 0  # visits that found one
    days: float = 0  # from the visit before, summed

    def add(self, other: History) -> None:
        self.visits += other.visits
        self.changes += other.changes
        self.days += other.days

    def rate(self, usual: float | None = None) -> float:
        """Changes a day: -ln((n - X + ½) / (n + 1)) / I, which allows for several changes between two visits.

        The halves stand for one more visit that found a change by even chance. With the `usual` rate of such pages,
        it finds one by the chance that this rate gives, so a page with little history borrows its template's rate.

        >>> round(History(visits=9, changes=5, days=63).rate(), 3)
        0.114
        """
        if not self.visits:
            return FIRST_GUESS if usual is None else usual
        interval = max(self.days / self.visits, MIN_DAYS)
        unchanged = 0.5 if usual is None else max(freshness(usual, interval), 0.5 / (self.visits + 1))
        return -math.log((self.visits - self.changes + unchanged) / (self.visits + 1)) / interval


class Known(NamedTuple):
    """A page of which there is a copy."""

    template: str
    history: History
    seen_at: float  # when the copy was last known to be current, in seconds since the epoch


class Outlook(NamedTuple):
    freshness: float  # the share of copies that are current
    age: float  # mean days out of date


class Planner:
    def __init__(self, pages: Iterable[Known]) -> None:
        pooled: dict[str, History] = defaultdict(History)
        for page in pages:
            pooled[page.template].add(page.history)
        self._usual = {template: _tempered(history) for template, history in pooled.items()}

    def rate(self, page: Known) -> float:
        return page.history.rate(self._usual.get(page.template))

    def urgency(self, page: Known, now: float, lastmod: float | None = None) -> float:
        """Revisit the greatest first."""
        hint = 1 if lastmod is None else HINT if lastmod > page.seen_at else 1 / HINT
        return age_saved(self.rate(page) * hint, _days(page, now))

    def outlook(self, pages: Iterable[Known], now: float) -> Outlook:
        count, fresh, aged = 0, 0.0, 0.0
        for page in pages:
            rate, days = self.rate(page), _days(page, now)
            count, fresh, aged = count + 1, fresh + freshness(rate, days), aged + age(rate, days)
        return Outlook(fresh / count, aged / count) if count else Outlook(1.0, 0.0)


def _tempered(history: History) -> float:
    """The first guess weighs as one change in its time, so a trial refresh a minute after the crawl proves little."""
    return (history.rate() * history.days + 1) / (history.days + 1 / FIRST_GUESS)


def _days(page: Known, now: float) -> float:
    return max(now - page.seen_at, 0) / DAY
