"""Records the known pages that a refresh did not get. Each keeps its old copy until the removal check decides."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from rrspider.crawl.frontier.base import TURNED_AWAY
from rrspider.crawl.refresh.known_pages import KnownPages, StandIn
from rrspider.crawl.refresh.notices import Notice
from rrspider.extraction.template import OTHER
from rrspider.parsing.urls import site_of
from rrspider.state.pages import PageRow, Verdict


class Absence(NamedTuple):
    row: PageRow
    instead: StandIn
    target: str | None  # of a redirect; of another page, a digest of its words
    lasting: bool  # an earlier refresh found the same


def without_query(url: str) -> str:
    """Return a redirect's target without its query, in which a wall names the page that was asked for."""
    return url.partition("?")[0]


class Absences:
    """The pages that gave something else than themselves, and the new URLs that may have done the same."""

    def __init__(self, known: KnownPages, run: int) -> None:
        self._known = known
        self._db = known.state.db
        self._run = run

    def note(self, row: PageRow, instead: StandIn, target: str | None = None) -> None:
        self._db.execute(
            "INSERT INTO absences VALUES (:page, :instead, :target, :run, 1) ON CONFLICT DO UPDATE SET open = 1,"
            " first_run = IIF(instead = :instead AND first_run > :stored, first_run, :run),"
            " instead = :instead, target = :target",
            {"page": row.id, "instead": instead, "target": target, "run": self._run, "stored": row.run},
        )

    def forget(self, page: int) -> None:
        self._db.execute("DELETE FROM absences WHERE page = ?", (page,))

    def has(self, page: int) -> bool:
        return self._db.execute("SELECT 1 FROM absences WHERE page = ?", (page,)).fetchone() is not None

    def close(self, page: int) -> bool:
        """Note that the page has been checked. Return whether it is still absent."""
        return self._db.execute("UPDATE absences SET open = 0 WHERE page = ?", (page,)).rowcount > 0

    def close_all(self) -> None:
        self._db.execute("UPDATE absences SET open = 0 WHERE open")

    def open_sites(self) -> list[str]:
        query = "SELECT DISTINCT site FROM absences JOIN pages ON id = page WHERE open"
        return [site for (site,) in self._db.execute(query)]

    def open_on(self, site: str) -> dict[str, list[Absence]]:
        """Return the absences that are yet to be checked, by template."""
        query = "SELECT key, instead, target, first_run FROM absences JOIN pages ON id = page WHERE open AND site = ?"
        found: dict[str, list[Absence]] = {}
        for key, instead, target, first_run in self._db.execute(query, (site,)).fetchall():
            row = self._known.state.pages.get(key)
            assert row is not None
            absence = Absence(row, StandIn(instead), target, first_run < self._run)
            found.setdefault(str(row.template), []).append(absence)
        return found

    def control(self, site: str, template: str) -> PageRow | None:
        """Return the page that was seen last of those that are not absent: the template's, or else the site's."""
        row = self._db.execute(
            "SELECT key FROM pages WHERE site = ? AND verdict = ? AND run >= ?"
            " AND id NOT IN (SELECT page FROM absences) ORDER BY template = ? DESC,"
            " MAX(fetched_at, IFNULL((SELECT MAX(at) FROM visits WHERE page = id), 0)) DESC LIMIT 1",
            (site, Verdict.KEPT, self._known.since, template),
        ).fetchone()
        return self._known.state.pages.get(row[0]) if row else None

    def note_new_url(self, key: str, site: str) -> None:
        query = "INSERT INTO new_urls VALUES (?, ?, 1, 1) ON CONFLICT DO UPDATE SET tries = tries + 1 - open, open = 1"
        self._db.execute(query, (key, site))

    def sites_with_new_urls(self) -> list[str]:
        return [site for (site,) in self._db.execute("SELECT DISTINCT site FROM new_urls WHERE open")]

    def review_new_urls(self, site: str, reject: Callable[[PageRow], None]) -> int:
        """Leave the doubtful answers to new URLs for the next refresh, and return how many pages were rejected.

        A page is doubtful if it says what an absent page said, or if several of those redirect to it. One of a kind
        that the site did not have is also doubtful if the site is in trouble, or if a known page redirects to it.
        A URL that gave no page is asked for once more, and for as long as the trouble lasts.
        """
        db, pages, in_trouble = self._db, self._known.state.pages, self._is_in_trouble(site)
        query = "SELECT key, new_urls.tries, hops FROM new_urls JOIN urls USING (key) WHERE new_urls.site = ? AND open"
        asked = [(key, tries, hops, pages.get(key)) for key, tries, hops in db.execute(query, (site,)).fetchall()]
        found = Counter(row.template for *_, row in asked if row and row.verdict == Verdict.KEPT)
        unfamiliar = {one for one, count in found.items() if count >= self._known.count(site, one)}
        unfamiliar |= found.keys() & {f"{site}/{OTHER}"}
        query = "SELECT target FROM absences JOIN pages ON id = page WHERE site = ? AND instead IN (?, ?)"
        targets = db.execute(query, (site, StandIn.REDIRECT, StandIn.PAGE))
        stand_ins = Counter(without_query(target) for (target,) in targets if target)

        def is_doubtful(row: PageRow, hops: int) -> bool:
            if row.template in unfamiliar and (self._stands_in(row.key) if hops else in_trouble):
                return True
            if not stand_ins or row.verdict != Verdict.KEPT:
                return False
            return stand_ins[without_query(row.url)] > 1 or Notice.of(self._known.document(row)).digest in stand_ins

        rejected = [row for _, _, hops, row in asked if row and is_doubtful(row, hops)]
        for row in rejected:
            reject(row)
        for key, tries, hops, _ in asked:
            target = pages.find(key)
            if not hops and (target is None or target.verdict != Verdict.KEPT) and (in_trouble or tries == 1):
                db.execute(f"UPDATE urls SET flags = flags | {TURNED_AWAY} WHERE key = ?", (key,))
                db.execute("UPDATE new_urls SET open = 0 WHERE key = ?", (key,))
        db.execute("DELETE FROM new_urls WHERE site = ? AND open", (site,))
        return len(rejected)

    def _stands_in(self, key: str) -> bool:
        """Return whether a page that we keep redirects here, or a new URL does while its site is in trouble."""
        pages = self._known.state.pages
        sources = ((source, pages.get(source)) for source in pages.sources_of(key))
        return any(row.verdict == Verdict.KEPT if row else self._is_in_trouble(site_of(one)) for one, row in sources)

    def _is_in_trouble(self, site: str) -> bool:
        """Return whether the site has pages that went absent in this run, or most of its pages are absent."""
        absent, latest = self._db.execute(
            "SELECT COUNT(*), MAX(first_run) FROM absences JOIN pages ON id = page WHERE site = ? AND verdict = ?",
            (site, Verdict.KEPT),
        ).fetchone()
        return bool(absent and (latest == self._run or 2 * absent > self._known.count(site)))
