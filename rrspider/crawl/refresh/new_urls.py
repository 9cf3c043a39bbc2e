"""Keeps a site in trouble from answering for the URLs that a refresh asks for the first time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from rrspider.crawl.frontier.base import TURNED_AWAY
from rrspider.crawl.refresh.absences import Absences, without_query
from rrspider.crawl.refresh.notices import Notice
from rrspider.extraction.template import OTHER
from rrspider.parsing.documents import Document
from rrspider.parsing.urls import site_of
from rrspider.state import PageRow, State, Verdict


@dataclass
class NewUrls:
    state: State
    absences: Absences
    copy_of: Callable[[PageRow], Document]
    reject: Callable[[PageRow], None]

    def note(self, key: str, site: str) -> None:
        query = "INSERT INTO new_urls VALUES (?, ?, 1, 1) ON CONFLICT DO UPDATE SET tries = tries + 1 - open, open = 1"
        self.state.db.execute(query, (key, site))

    def open_sites(self) -> list[str]:
        return [site for (site,) in self.state.db.execute("SELECT DISTINCT site FROM new_urls WHERE open")]

    def review(self, site: str) -> int:
        """Leave the doubtful answers for the next refresh, and return how many pages were taken back.

        A page is doubtful if it says what an absent page said, or if several of those redirect to it. One of a kind
        that the site did not have is also doubtful if the site is in trouble, or if a known page redirects to it.
        A URL that gave no page is asked for once more, and for as long as the trouble lasts.
        """
        db, pages, in_trouble = self.state.db, self.state.pages, self.absences.is_in_trouble(site)
        query = "SELECT key, new_urls.tries, hops FROM new_urls JOIN urls USING (key) WHERE new_urls.site = ? AND open"
        asked = [(key, tries, hops, pages.get(key)) for key, tries, hops in db.execute(query, (site,)).fetchall()]
        found = Counter(row.template for *_, row in asked if row and row.verdict == Verdict.KEPT)
        unfamiliar = {
            template
            for template, count in found.items()
            if count >= self.absences.pages_of(site, template) or str(template).endswith(f"/{OTHER}")
        }
        stand_ins = self.absences.stand_ins_on(site)

        def is_doubtful(row: PageRow, hops: int) -> bool:
            if row.template in unfamiliar and (self._stands_in(row.key) if hops else in_trouble):
                return True
            if not stand_ins or row.verdict != Verdict.KEPT:
                return False
            return stand_ins[without_query(row.url)] > 1 or Notice.of(self.copy_of(row)).digest in stand_ins

        rejected = [row for _, _, hops, row in asked if row and is_doubtful(row, hops)]
        for row in rejected:
            self.reject(row)
        for key, tries, hops, _ in asked:
            target = pages.find(key)
            if not hops and (target is None or target.verdict != Verdict.KEPT) and (in_trouble or tries == 1):
                db.execute(f"UPDATE urls SET flags = flags | {TURNED_AWAY} WHERE key = ?", (key,))
                db.execute("UPDATE new_urls SET open = 0 WHERE key = ?", (key,))
        db.execute("DELETE FROM new_urls WHERE site = ? AND open", (site,))
        return len(rejected)

    def _stands_in(self, key: str) -> bool:
        """Return whether a page that we keep redirects here, or a new URL does while its site is in trouble."""
        pages = self.state.pages
        for source in pages.sources_of(key):
            row = pages.get(source)
            if row.verdict == Verdict.KEPT if row else self.absences.is_in_trouble(site_of(source)):
                return True
        return False
