"""The order of a refresh, and how fresh it leaves each site."""

from __future__ import annotations

import json
import math
import sqlite3
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence

from rrspider.crawl.frontier.base import (
    DOUBTFUL,
    LEFT,
    PRIVATE,
    PROBE,
    SEED,
    SITEMAP,
    TURNED_AWAY,
    End,
    Entry,
    Lead,
    Policy,
)
from rrspider.crawl.frontier.sqlite import QUEUED, GlobalBestFirstFrontier
from rrspider.crawl.frontier.strategies import Guide, Priorities
from rrspider.crawl.refresh.visits import DAY, Known, Planner, Visits
from rrspider.parsing.urls import key_of, site_of
from rrspider.parsing.urls.keys import hostname_of, is_loopback
from rrspider.state import State, Verdict

GRACE = 60 * DAY  # for so long a page that is gone is still asked for, since nothing need tell us that it is back
BELOW_NEW = -100.0  # added to the logarithm of the age that a visit saves: a new link's priority is 0
AFTER_NEW = 1  # the rank of a URL that a crawl has left
LEAST_URGENCY = 1e-300


class RefreshFrontier(GlobalBestFirstFrontier):
    def __init__(self, db: sqlite3.Connection, policy: Policy) -> None:
        super().__init__(db, policy, window=math.inf)
        self._reading: Counter[str] = Counter()  # sitemaps under way, by site
        self._probes: dict[str, list[Entry]] = {}  # those that wait, by site
        self._allowance = 0.0  # how many more of the URLs that a crawl has left may be taken
        self._booked: Counter[str] = Counter()  # of each site's limit
        self.probe_ended: Callable[[Entry], None] = lambda entry: None

    def refill(self, pages: Iterable[tuple[str, float]], forgotten: Iterable[str], *, keep_queued: bool) -> None:
        """Queue these pages with their priorities, below 0, and before them the sitemaps and what is still owed.

        Owed are the seeds, the URLs that failed or were refused, and with `keep_queued` those that the last run
        did not get to. The `forgotten` count as links never seen.
        """
        run = self._db.execute
        self._db.executemany(  # the row stays, since the table of links may name it
            "UPDATE urls SET key = '#' || id, flags = 0, tries = 0, status = ? WHERE key = ? AND status > 0",
            ((End.SKIPPED, key) for key in forgotten),
        )
        left = QUEUED if keep_queued else End.SKIPPED
        run("UPDATE urls SET status = ?, rank = 0 WHERE status IN (0, -1)", (left,))
        run(f"UPDATE urls SET status = 0, rank = {AFTER_NEW} + depth / 1e3 WHERE flags & {LEFT}")
        run("UPDATE urls SET status = ? WHERE status = ?", (End.SKIPPED, End.FETCHED))
        run("UPDATE urls SET status = 0, rank = 0 WHERE status = ? AND tries > 0", (End.SKIPPED,))
        run(f"UPDATE urls SET status = 0, rank = 0, flags = flags - {TURNED_AWAY} WHERE flags & {TURNED_AWAY}")
        run("UPDATE urls SET tries = 0, returns = 0 WHERE tries OR returns")
        run(f"UPDATE urls SET status = 0, rank = -1 - (flags & {SITEMAP}) WHERE flags & {SEED | SITEMAP}")
        self._db.executemany(
            f"UPDATE urls SET status = 0, flags = flags & ~{DOUBTFUL | LEFT}, rank = -? WHERE key = ?",
            ((priority, key) for key, priority in pages),
        )

    def recall_copies(self, original: str, run: int, *, gone: bool) -> None:
        """Queue again the URLs that a page stood for, now that it is gone or has changed.

        After a change only those that this run has taken for copies, since it went by the page's outdated bytes.
        """
        copies = self._db.execute(
            "SELECT key, site FROM moves JOIN urls USING (key) WHERE target = ? AND status > 0 AND (? OR status = ?)"
            " AND key != target AND NOT EXISTS (SELECT 1 FROM pages WHERE pages.key = moves.key AND run = ?)",
            (original, gone, End.FETCHED, run),
        ).fetchall()
        for key, site in copies:
            self._db.execute("UPDATE urls SET status = 0, rank = 0 WHERE key = ?", (key,))
            self._db.execute("DELETE FROM moves WHERE key = ?", (key,))
            self._wake(site)

    def owes(self, site: str) -> bool:
        """Return whether the site has URLs that were never fetched and still may be."""
        query = (
            f"SELECT 1 FROM urls WHERE site = ? AND NOT flags & {SITEMAP}"
            " AND (status IN (0, -1) OR status = ? AND tries) AND key NOT IN (SELECT key FROM pages) LIMIT 1"
        )
        return self._db.execute(query, (site, End.SKIPPED)).fetchone() is not None

    def send_probe(self, url: str) -> Entry:
        """Have the URL fetched next, whatever is known of it and whatever is left of the budget."""
        key, site = key_of(url), site_of(url)
        row = self._db.execute("SELECT flags, depth FROM urls WHERE key = ?", (key,)).fetchone()
        flags, depth = row or (0, 0)
        entry = Entry(Lead(url, key, site, PROBE | flags & PRIVATE), depth)
        self.put_back(entry)
        return entry

    def spent(self) -> bool:
        return not self._probes and super().spent()

    def take(self, site: str) -> Entry | None:
        """Take the site's next entry. A budget is not spent before the site's sitemaps have said where."""
        if probes := self._probes.get(site):
            return (probes if len(probes) > 1 else self._probes.pop(site)).pop()
        if self._reading[site] and self._policy.max_pages is not None:
            self._starved.add(site)
            return None
        entry = super().take(site)
        while entry is not None and entry.lead.flags & LEFT and not self._may_take(entry):
            entry = super().take(site)
        if entry is not None and entry.lead.flags & SITEMAP:
            self._reading[site] += 1
        return entry

    def allow(self, count: float) -> None:
        """Let so many of the URLs that a crawl has left be taken, as far as the known pages leave a site room."""
        query = f"SELECT site, COUNT(*) FROM urls WHERE status = 0 AND NOT flags & {LEFT | SITEMAP} GROUP BY site"
        self._allowance, self._booked = count, Counter(dict(self._db.execute(query).fetchall()))

    def _may_take(self, entry: Entry) -> bool:
        """Charge a URL that was left to the allowance, or else leave it for the next refresh."""
        if self._allowance <= 0 or self._booked[entry.lead.site] >= (self._policy.max_pages_per_site or math.inf):
            super().acknowledge(entry, End.SKIPPED)
            return False
        self._allowance -= 1
        self._booked[entry.lead.site] += 1
        self._db.execute(f"UPDATE urls SET flags = flags & ~{LEFT} WHERE key = ?", (entry.lead.key,))
        return True

    def add(self, leads: Sequence[Lead], parent: Entry | None = None, priorities: Mapping[str, float] = {}) -> None:
        if parent and parent.lead.flags & LEFT:
            leads = [lead if lead.hops else lead._replace(flags=lead.flags | LEFT) for lead in leads]
        super().add(leads, parent, priorities)
        for lead in (lead for lead in leads if lead.hops):
            self._ask_again(lead)

    def _ask_again(self, lead: Lead) -> None:
        """Queue the target of a redirect that gave no page in an earlier run, perhaps in an outage."""
        asked = "SELECT 1 FROM pages WHERE key = :key UNION SELECT 1 FROM new_urls WHERE key = :key AND open"
        query = f"UPDATE urls SET status = 0, rank = 0 WHERE key = :key AND status = :ended AND NOT EXISTS ({asked})"
        if self._db.execute(query, {"key": lead.key, "ended": End.SKIPPED}).rowcount:
            self._wake(lead.site)

    def put_back(self, entry: Entry) -> None:
        if entry.lead.flags & PROBE:
            self._probes.setdefault(entry.lead.site, []).append(entry)
            self._woken[entry.lead.site] = None
        else:
            self._have_read(entry)
            super().put_back(entry)

    def acknowledge(self, entry: Entry, end: End) -> None:
        if entry.lead.flags & PROBE:
            self.probe_ended(entry)
        else:
            self._have_read(entry)
            super().acknowledge(entry, end)

    def _have_read(self, entry: Entry) -> None:
        if entry.lead.flags & SITEMAP:
            self._reading[entry.lead.site] -= 1
            self._good_for = 0


class SomeSitesFrontier(RefreshFrontier):
    """The frontier of a worker, which may fetch only the sites that it has taken."""

    _allowed: frozenset[str] = frozenset()

    def restrict(self, sites: Iterable[str], since: int) -> None:
        """Go on with these sites, whose rows have been replaced. A page whose depth is not known has the greatest."""
        self._allowed = frozenset(sites)
        self._known.clear()
        for site in self._allowed:
            query = "SELECT url, key FROM pages WHERE site = ? AND run >= ? AND key NOT IN (SELECT key FROM urls)"
            for url, key in self._db.execute(query, (site, since)).fetchall():
                flags = PRIVATE if is_loopback(hostname_of(site)) else 0
                self.remember(Entry(Lead(url, key, site, flags), self._policy.max_depth or 0))
        self.reclaim()

    def reclaim(self) -> None:
        query = "UPDATE urls SET status = ? WHERE status IN (0, -1) AND site NOT IN (SELECT value FROM json_each(?))"
        self._db.execute(query, (End.SKIPPED, json.dumps([*self._allowed])))
        super().reclaim()

    def take(self, site: str) -> Entry | None:
        return super().take(site) if site in self._allowed or site in self._probes else None


class RevisitGuide(Guide):
    def __init__(self, state: State, visits: Visits, frontier: RefreshFrontier) -> None:
        self._state = state
        self._visits = visits
        self._frontier = frontier
        self._planner = Planner(page for _, page in visits.known())
        self._most_rows = 1  # of a list page
        self._now = time.time()

    def plan(self, *, keep_queued: bool) -> None:
        self._planner = Planner(page for _, page in self._visits.known())
        gone = {key: self._now - page.seen_at < GRACE for key, page in self._visits.known(Verdict.GONE)}
        rows = self._visits.rows_of_lists()  # a visit to a list brings each of its rows up to date
        self._most_rows = max(rows.values(), default=1)
        pages = [(key, self._priority(page) + math.log(rows.get(key, 1))) for key, page in self._visits.known()]
        pages += [(key, _priority(0)) for key, lately in gone.items() if lately]
        self._frontier.refill(pages, (key for key, lately in gone.items() if not lately), keep_queued=keep_queued)

    def note_outlook(self, when: str, only: Container[str] | None = None) -> None:
        """Put the estimated freshness and mean age of each site, or `only` of these, into the site stats."""
        sites: dict[str, list[Known]] = defaultdict(list)
        for key, page in self._visits.known():
            if only is None or site_of(key) in only:
                sites[site_of(key)].append(page)
        for site, pages in sites.items():
            self._state.site_stats[site].outlook[when] = list(Planner(pages).outlook(pages, time.time()))

    def listed(self, leads: Sequence[Lead]) -> Priorities:
        hinted = ((lead, self._visits.get(lead.key)) for lead in leads if lead.lastmod)
        return {lead.key: self._priority(page, lead.lastmod) for lead, page in hinted if page}

    def insists_on(self, key: str) -> bool:
        return self._visits.get(key) is not None

    def _priority(self, page: Known, lastmod: float | None = None) -> float:
        weight = self._most_rows if lastmod and lastmod > page.seen_at else 1  # no list outweighs a sitemap's word
        return _priority(self._planner.urgency(page, self._now, lastmod)) + math.log(weight)


def _priority(urgency: float) -> float:
    return BELOW_NEW + math.log(max(urgency, LEAST_URGENCY))
