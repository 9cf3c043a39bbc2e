"""Estimates from the visit history how often each page changes, and so how urgent a visit is.

A page is taken to change at random moments, `rate` times a day on average; `days` have passed since its last visit.
"""

from __future__ import annotations

import math
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from rrspider.state.pages import Verdict

SMALL = 1e-3  # expected changes; below it the formulas lose their digits, and their series take over

DAY = 86_400  # seconds
FIRST_GUESS = 1 / 30  # changes a day, before any page of a template has been revisited
MIN_DAYS = 1e-6  # between two visits, whatever the clock did
HINT = 4  # a sitemap's lastmod multiplies or divides a rate by this: it is often wrong, so it never decides alone

KEPT_VISITS = 100  # of a page: two years of weekly refreshes, so a page that changes its habits is followed

_KNOWN = (
    "SELECT key, template, MAX(fetched_at, IFNULL(MAX(at), 0)), COUNT(at), TOTAL(changed), TOTAL(days)"
    " FROM pages LEFT JOIN visits ON page = id WHERE verdict = ? AND run >= ? {} GROUP BY id"
)


def freshness(rate: float, days: float) -> float:
    """Return the chance that the copy is still current."""
    return math.exp(-rate * days)


def age(rate: float, days: float) -> float:
    """Return for how many days the copy is expected to have been out of date: t - (1 - e^(-λt)) / λ.

    >>> round(age(1 / 7, 7), 3)
    2.575
    """
    changes = rate * days
    return days * (changes / 2 if changes < SMALL else 1 + math.expm1(-changes) / changes)


def age_saved(rate: float, days: float) -> float:
    """Return what a visit now is worth: t²/2 - (1 - e^(-λt) - λt·e^(-λt)) / λ².

    Mean age is least when every page is visited as this reaches one and the same value.
    """
    changes = rate * days
    if changes < SMALL:
        return days * days * changes / 3
    return days * days * (0.5 - (1 - math.exp(-changes) * (1 + changes)) / (changes * changes))


@dataclass(slots=True)
class VisitHistory:
    """The revisits of a page, or those of all the pages of a template."""

    visits: int = 0
    changes: int = 0  # visits that found one
    days: float = 0  # from the visit before, summed

    def add(self, other: VisitHistory) -> None:
        self.visits += other.visits
        self.changes += other.changes
        self.days += other.days

    def rate(self, usual: float | None = None) -> float:
        """Estimate the changes a day: -ln((n - X + ½) / (n + 1)) / I, which allows for several between two visits.

        The halves stand for one more visit that found a change by even chance. With the `usual` rate of such pages,
        it finds one by the chance that this rate gives, so a page with little history borrows its template's rate.

        >>> round(VisitHistory(visits=9, changes=5, days=63).rate(), 3)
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
    history: VisitHistory
    seen_at: float  # when the copy was last known to be current, in seconds since the epoch


class Outlook(NamedTuple):
    freshness: float  # the share of copies that are current
    age: float  # mean days out of date


class Planner:
    def __init__(self, pages: Iterable[Known]) -> None:
        pooled: dict[str, VisitHistory] = defaultdict(VisitHistory)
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


def _tempered(history: VisitHistory) -> float:
    """Return a change rate drawn towards the first guess.

    The first guess weighs as one change in its time, so a trial refresh a minute after the crawl proves little.
    """
    return (history.rate() * history.days + 1) / (history.days + 1 / FIRST_GUESS)


def _days(page: Known, now: float) -> float:
    return max(now - page.seen_at, 0) / DAY


class Visits:
    def __init__(self, db: sqlite3.Connection, since: int) -> None:
        """Open the history of visits. Only the pages of run `since` and later are known."""
        self._db = db
        self._since = since

    def add(self, page: int, copied_at: float, at: float, *, changed: bool) -> None:
        """Record that a visit at `at` compared the page with its copy of `copied_at`."""
        (last,) = self._db.execute("SELECT MAX(at) FROM visits WHERE page = ?", (page,)).fetchone()
        days = max(at - max(last or 0, copied_at), 0) / DAY
        self._db.execute("INSERT OR IGNORE INTO visits VALUES (?, ?, ?, ?)", (page, at, days, changed))
        self._db.execute(
            "DELETE FROM visits WHERE page = :page"
            " AND at <= (SELECT at FROM visits WHERE page = :page ORDER BY at DESC LIMIT 1 OFFSET :kept)",
            {"page": page, "kept": KEPT_VISITS},
        )

    def known(self, verdict: Verdict = Verdict.KEPT) -> Iterator[tuple[str, Known]]:
        """Yield the known pages by key. A page that is gone was last seen when that was found."""
        return map(_known, self._db.execute(_KNOWN.format(""), (verdict, self._since)))

    def get(self, key: str) -> Known | None:
        row = self._db.execute(_KNOWN.format("AND key = ?"), (Verdict.KEPT, self._since, key)).fetchone()
        return _known(row)[1] if row else None

    def rows_of_lists(self) -> dict[str, int]:
        """Return, by key, how many records each list page has."""
        return dict(self._db.execute("SELECT key, records FROM totals JOIN pages ON id = page WHERE records > 0"))

    def oldest_list(self, site: str) -> float:
        """Return when the least recently seen of the site's list pages was seen."""
        (moment,) = self._db.execute(
            "SELECT MIN(MAX(fetched_at, IFNULL((SELECT MAX(at) FROM visits WHERE page = pages.id), 0))) FROM pages"
            " WHERE site = ? AND verdict = ? AND id IN (SELECT page FROM sightings WHERE listed)",
            (site, Verdict.KEPT),
        ).fetchone()
        return math.inf if moment is None else float(moment)


def _known(row: tuple[str, str, float, int, float, float]) -> tuple[str, Known]:
    key, template, seen_at, visits, changes, days = row
    return key, Known(template, VisitHistory(visits, int(changes), days), seen_at)
