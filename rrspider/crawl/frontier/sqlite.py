"""The frontier in SQLite."""

from __future__ import annotations

import json
import math
import sqlite3
from array import array
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from rrspider.crawl.frontier.base import (
    DOUBTFUL,
    LAST,
    LEFT,
    MAX_RETURNS,
    PRIVATE,
    SITEMAP,
    TURNED_AWAY,
    End,
    Entry,
    Lead,
    Policy,
)
from rrspider.state import Verdict

QUEUED, TAKEN, TOO_DEEP = 0, -1, -2  # a status above zero is an `End`
MAX_REMEMBERED = 20_000  # keys kept in memory: most links of a page are those of every other page

WINDOW = 200  # wide enough to keep several sites busy at a polite pace

_OPEN = "FROM urls WHERE status = 0 AND site NOT IN (SELECT value FROM json_each(?))"


class SqliteFrontier:
    """See `Frontier`. The lowest rank goes first, and among equals the lowest `place`."""

    def __init__(self, db: sqlite3.Connection, policy: Policy) -> None:
        self._db = db
        self._policy = policy
        self._known: dict[str, tuple[int, int]] = {}  # key -> id and depth
        self._woken: dict[str, None] = {}
        self._starved: set[str] = set()  # sites that wait for a reserved page of the budget to come back
        self._reserved: Counter[str] = Counter()  # pages that are taken or fetched, by site
        self._total = self._fetched = self._queued = self._last_id = self._pushes = 0

    def clear(self) -> None:
        self._db.execute("DELETE FROM urls")
        self._db.execute("DELETE FROM links")
        self._known.clear()

    def leave_queued(self) -> None:
        """Mark what is still queued at the end of a crawl, for the refreshes to go on with."""
        self._db.execute(f"UPDATE urls SET flags = flags | {LEFT} WHERE status IN (0, -1) AND NOT flags & {SITEMAP}")

    def known_pages(self) -> list[Lead]:
        """Return the leads of the stored pages that gave items."""
        query = "SELECT IFNULL(urls.url, key), key, urls.site, flags FROM urls JOIN pages USING (key) WHERE verdict = ?"
        return [
            Lead(url, key, site, flags & PRIVATE) for url, key, site, flags in self._db.execute(query, (Verdict.KEPT,))
        ]

    def reclaim(self) -> None:
        db = self._db
        db.execute("UPDATE urls SET status = ? WHERE status = ?", (QUEUED, TAKEN))
        fetched = db.execute("SELECT site, COUNT(*) FROM urls WHERE status = ? GROUP BY site", (End.FETCHED,))
        self._reserved = Counter(dict(fetched))
        self._total = self._fetched = self._reserved.total()
        queued = dict(db.execute("SELECT site, COUNT(*) FROM urls WHERE status = 0 GROUP BY site ORDER BY MIN(id)"))
        self._woken = dict.fromkeys(queued)
        self._queued = sum(queued.values())
        last_id, top = db.execute("SELECT MAX(id), MIN(rank) FROM urls").fetchone()
        self._last_id, self._pushes = last_id or 0, max(int(-(top or 0)), 0)

    def add(self, leads: Sequence[Lead], parent: Entry | None = None, priorities: Mapping[str, float] = {}) -> None:
        limited, strategy = self._policy.max_depth is not None, self._policy.strategy
        parent_id, depth = None, 0
        if parent is not None:
            parent_id, depth = self._row(parent.lead.key, "id, depth") if limited else (None, parent.depth)
        self._pushes += 1
        if len(self._known) > MAX_REMEMBERED:
            self._known.clear()
        below = array("q")
        for place, lead in enumerate(leads):
            step = 0 if parent is None or lead.hops or lead.flags & SITEMAP else 1
            known = self._known.get(lead.key)
            if known is None or known[1] > depth + step or lead.hops or lead.lastmod or strategy == "dfs":
                known = self._add(lead, depth + step, place, parent, priorities.get(lead.key, 0.0))
            if limited:
                below.append(known[0] if step else -known[0])
        if parent_id is not None and below:
            self._db.execute("REPLACE INTO links VALUES (?, ?)", (parent_id, below.tobytes()))
        self.rerank(priorities)

    def remember(self, entry: Entry) -> None:
        """Record a page that was fetched through another frontier."""
        lead = entry.lead
        self._db.execute(
            "INSERT OR IGNORE INTO urls (key, url, site, flags, hops, depth, status, rank, place)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, 0, 0)",
            (lead.key, lead.url, lead.site, lead.flags, lead.hops, entry.depth, End.FETCHED),
        )

    def rerank(self, priorities: Mapping[str, float]) -> None:
        if priorities and self._policy.strategy == "best":
            self._db.executemany(
                f"UPDATE urls SET rank = (flags & {DOUBTFUL} > 0) * {LAST} - ? WHERE key = ? AND status <= 0",
                ((priority, key) for key, priority in priorities.items()),
            )

    def woken(self) -> Iterable[str]:
        woken, self._woken = self._woken, {}
        return woken

    def take(self, site: str) -> Entry | None:
        if not self._covers(site):
            self._starved.add(site)
            return None
        row = self._db.execute(
            "SELECT id, url, key, flags, hops, lastmod, depth, tries FROM urls"
            " WHERE site = ? AND status = 0 ORDER BY rank, place LIMIT 1",
            (site,),
        ).fetchone()
        if row is None:
            return None
        number, url, key, flags, hops, lastmod, depth, tries = row
        self._db.execute("UPDATE urls SET status = ? WHERE id = ?", (TAKEN, number))
        self._reserved[site] += 1
        self._total += 1
        self._queued -= 1
        return Entry(Lead(url or key, key, site, flags, hops, lastmod), depth, tries)

    def put_back(self, entry: Entry) -> None:
        self._db.execute("UPDATE urls SET status = 0, tries = ? WHERE key = ?", (entry.tries, entry.lead.key))
        self._refund(entry.lead.site)
        self._wake(entry.lead.site)

    def acknowledge(self, entry: Entry, end: End) -> None:
        # A redirect to its own key has queued it again already.
        self._db.execute(
            "UPDATE urls SET status = ?, tries = ?, flags = flags | ? WHERE key = ? AND status = ?",
            (end, entry.tries, entry.lead.flags & TURNED_AWAY, entry.lead.key, TAKEN),
        )
        if end == End.FETCHED:
            self._fetched += 1
        else:
            self._refund(entry.lead.site)

    def has_room(self, site: str) -> bool:
        """Return whether the budget covers one more page of the site.

        A sitemap that is being fetched holds a page of the budget, which it will give back.
        """
        sitemaps = "SELECT site FROM urls WHERE status = ? AND flags & ?"
        return self._covers(site) or self._covers(
            site, [one for (one,) in self._db.execute(sitemaps, (TAKEN, SITEMAP))]
        )

    def charge(self, site: str) -> None:
        """Charge a request to the budget.

        Under a budget it gets a row, with a key that is no URL, so that a resumed crawl counts it.
        """
        if self._policy.max_pages is not None or self._policy.max_pages_per_site is not None:
            lead = Lead("", f"#{self._last_id + 1}", site)
            self._change(self._insert(lead, 0, 0, None, 0.0), "status = ?", End.FETCHED)
            self._queued -= 1
            self._reserved[site] += 1
            self._total += 1
            self._fetched += 1

    def spent(self) -> bool:
        return self._policy.max_pages is not None and self._fetched >= self._policy.max_pages

    def expecting(self) -> bool:
        return False

    def queued(self) -> int:
        return self._queued

    def _covers(self, site: str, refunds: Sequence[str] = ()) -> bool:
        """Return whether the budget covers one more page of the site, after a refund to each of these sites."""
        overall, each = self._policy.max_pages, self._policy.max_pages_per_site
        has_room = overall is None or self._total - len(refunds) < overall
        return has_room and (each is None or self._reserved[site] - refunds.count(site) < each)

    def _add(self, lead: Lead, depth: int, place: int, parent: Entry | None, priority: float) -> tuple[int, int]:
        row = self._db.execute("SELECT id, depth, status, flags FROM urls WHERE key = ?", (lead.key,)).fetchone()
        if row is None:
            number, doubtful = self._insert(lead, depth, place, parent, priority), lead.flags & DOUBTFUL
        else:
            number, known_depth, status, flags = row
            doubtful = flags & lead.flags & DOUBTFUL
            if flags & DOUBTFUL and not doubtful:
                self._change(number, f"flags = flags - {DOUBTFUL}, rank = rank - {LAST}")
            if depth < known_depth:
                self._raise(number, depth)
            self._meet_again(number, status, lead, place, parent)
            depth = min(depth, known_depth)
        if not doubtful:
            self._known[lead.key] = number, depth
        return number, depth

    def _insert(self, lead: Lead, depth: int, place: int, parent: Entry | None, priority: float) -> int:
        self._last_id += 1
        rank: float
        if lead.hops and parent is not None:
            rank, place = self._row(parent.lead.key, "rank, place")
        else:
            rank, place = self._position(lead, depth, place, parent, priority)
        status = TOO_DEEP if self._policy.max_depth is not None and depth > self._policy.max_depth else QUEUED
        url = lead.url if lead.url != lead.key else None
        self._db.execute(
            "INSERT INTO urls (id, key, url, site, flags, hops, lastmod, depth, status, rank, place)"
            " VALUES (?,?,?,?,?,?,?,?,?,?,?)",
            (self._last_id, lead.key, url, lead.site, lead.flags, lead.hops, lead.lastmod, depth, status, rank, place),
        )
        if status == QUEUED:
            self._wake(lead.site)
        return self._last_id

    def _position(self, lead: Lead, depth: int, place: int, parent: Entry | None, priority: float) -> tuple[float, int]:
        band = LAST if lead.flags & DOUBTFUL else 0.0
        if self._policy.strategy == "bfs":
            return band + depth, self._last_id
        if self._policy.strategy == "best":
            return band - priority, self._last_id
        return (band - self._pushes, place) if _is_link(parent) else (band, self._last_id)

    def _meet_again(self, number: int, status: int, lead: Lead, place: int, parent: Entry | None) -> None:
        if lead.lastmod:
            self._change(number, "lastmod = ?", lead.lastmod)
        if lead.hops and parent is not None:
            if status == End.MOVED or (status == TAKEN and lead.key == parent.lead.key):
                self._return_to(number, lead)
            elif status == QUEUED:
                self._change(number, "flags = flags | ?", lead.flags & ~DOUBTFUL)
        elif self._policy.strategy == "dfs" and status <= 0 and _is_link(parent) and not lead.flags & DOUBTFUL:
            self._change(number, "rank = ?, place = ?", -self._pushes, place)

    def _return_to(self, number: int, lead: Lead) -> None:
        changed = self._db.execute(
            "UPDATE urls SET status = 0, url = ?, hops = ?, returns = returns + 1 WHERE id = ? AND returns < ?",
            (lead.url, lead.hops, number, MAX_RETURNS),
        )
        if changed.rowcount:
            self._wake(lead.site)

    def _raise(self, number: int, depth: int) -> None:
        """Move a URL up to a shorter path, and with a depth limit all that is known below it."""
        stack = [(number, depth)]
        while stack:
            number, depth = stack.pop()
            key, site, known_depth, status = self._db.execute(
                "SELECT key, site, depth, status FROM urls WHERE id = ?", (number,)
            ).fetchone()
            if depth >= known_depth:
                continue
            self._known.pop(key, None)
            gain = known_depth - depth if self._policy.strategy == "bfs" else 0
            self._change(number, "depth = ?, rank = rank - ?", depth, gain)
            if status == TOO_DEEP and self._policy.max_depth is not None and depth <= self._policy.max_depth:
                self._change(number, "status = 0")
                self._wake(site)
            for (packed,) in self._db.execute("SELECT targets FROM links WHERE url = ?", (number,)):
                stack += [(abs(target), depth + 1 if target > 0 else depth) for target in array("q", packed)]

    def _row(self, key: str, columns: str) -> tuple[int, int]:
        return self._db.execute(f"SELECT {columns} FROM urls WHERE key = ?", (key,)).fetchone()  # type: ignore[no-any-return]

    def _change(self, number: int, assignments: str, *values: object) -> None:
        self._db.execute(f"UPDATE urls SET {assignments} WHERE id = ?", (*values, number))

    def _wake(self, site: str) -> None:
        self._queued += 1
        self._woken[site] = None

    def _refund(self, site: str) -> None:
        self._reserved[site] -= 1
        self._total -= 1
        self._woken |= dict.fromkeys(self._starved)
        self._starved.clear()


def _is_link(parent: Entry | None) -> bool:
    """Return whether the leads are a page's links.

    Depth-first, only a page's links go on top. Seeds, and what a sitemap lists, wait below.
    """
    return parent is not None and not parent.lead.flags & SITEMAP


class GlobalBestFirstFrontier(SqliteFrontier):
    """Under `max_pages`, a site waits while its best URL is not among the best of all that the budget still covers."""

    def __init__(self, db: sqlite3.Connection, policy: Policy, window: float = WINDOW) -> None:
        super().__init__(db, policy)
        self._window = window
        self._bar = math.inf  # the worst rank that may be taken
        self._good_for = 0  # takes, before the bar is set again: that reads the whole queue
        self._waiting: set[str] = set()
        self._sites: set[str] = set()  # the first two: one site alone never waits
        self._is_current = False  # it was set with nothing under way, and nothing has been taken since

    def woken(self) -> Iterable[str]:
        idle = self._total == self._fetched
        if self._waiting and (self._good_for <= 0 or (idle and not self._is_current)):
            self._set_bar()
        woken = super().woken()
        if len(self._sites) < 2:
            self._sites.update(woken)
        return woken

    def take(self, site: str) -> Entry | None:
        if self._policy.max_pages is not None and self._total < self._policy.max_pages and len(self._sites) > 1:
            if self._good_for <= 0:
                self._set_bar()
            (rank,) = self._db.execute("SELECT MIN(rank) FROM urls WHERE site = ? AND status = 0", (site,)).fetchone()
            if rank is not None and rank > self._bar:
                self._waiting.add(site)
                return None
        entry = super().take(site)
        if entry is not None:
            self._good_for -= 1
            self._is_current = False
        return entry

    def _set_bar(self) -> None:
        assert self._policy.max_pages is not None
        count = int(max(min(self._window, self._policy.max_pages - self._total), 1))
        each = self._policy.max_pages_per_site
        full = json.dumps([site for site, pages in self._reserved.items() if pages >= each] if each else [])
        row = self._db.execute(f"SELECT rank {_OPEN} ORDER BY rank LIMIT 1 OFFSET ?", (full, count - 1)).fetchone()
        self._bar, self._good_for = row[0] if row else math.inf, (count + 1) // 2
        self._is_current = self._total == self._fetched
        good = [site for (site,) in self._db.execute(f"SELECT DISTINCT site {_OPEN} AND rank <= ?", (full, self._bar))]
        self._woken |= dict.fromkeys(site for site in good if site in self._waiting)
        self._waiting.difference_update(good)


class ArchivedUrls:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def clear(self) -> None:
        self._db.execute("DELETE FROM shelved")

    def take_frontier(self, since: int, *, owes_queued: bool) -> None:
        """Archive the frontier's URLs.

        The frontier is that of the crawl which was run `since`. A URL that is owed ends with a failed try.
        """
        self._db.execute(
            "REPLACE INTO shelved SELECT key, url, site, flags, hops, depth, IIF(queued, :skipped, status),"
            " tries + (queued AND :owes), key IN (SELECT key FROM pages WHERE run >= :since)"
            f" FROM (SELECT *, status IN ({QUEUED}, {TAKEN}) AS queued FROM urls) WHERE key NOT LIKE '#%'",
            {"skipped": End.SKIPPED, "owes": owes_queued, "since": since},
        )

    def restore(self, crawl: int) -> None:
        """Return the URLs to the frontier, and count their pages as stored by this crawl."""
        self._db.execute(
            "INSERT OR IGNORE INTO urls (key, url, site, flags, hops, depth, status, tries, rank, place)"
            " SELECT key, url, site, flags, hops, depth, status, tries, 0, 0 FROM shelved"
        )
        self._db.execute(
            "UPDATE pages SET run = MAX(run, ?) WHERE key IN (SELECT key FROM shelved WHERE current)", (crawl,)
        )
        self.clear()
