"""Keeps a crawl from acting in the user's name."""

from __future__ import annotations

from collections.abc import Iterable

from rrspider.crawl.frontier.base import SEED, SITEMAP, Lead
from rrspider.crawl.seeds import Seed
from rrspider.parsing.controls.actions import link_acts, url_acts, url_agrees
from rrspider.parsing.documents import Link
from rrspider.parsing.urls import key_of, site_of
from rrspider.parsing.urls.scope import domain_of
from rrspider.state.site_stats import SiteStats

ACTS = "a link that may act, such as log out or delete"
AGREES = "a link that agrees to cookies or terms"


class ActionFilter:
    """Refuses the links that act on the sites where the user is logged in, and those that agree on any site."""

    def __init__(self, site_stats: SiteStats, seeds: Iterable[Seed]) -> None:
        self._site_stats = site_stats
        self._domains = {domain_of(site_of(seed.url)) for seed in seeds if seed.login or seed.credentials}
        self.everywhere = False  # whether every request carries a login, in a header that the user has set
        self._acting: set[int] = set()  # the hashes of keys: another link to one may have a harmless label

    def is_logged_in(self, url: str) -> bool:
        return self.everywhere or (bool(self._domains) and domain_of(site_of(url)) in self._domains)

    def harmless(self, links: list[Link], page: str) -> list[Link]:
        """Return a page's links without those that act, which are counted as skipped."""
        if not self._domains and not self.everywhere:
            return links
        own = [(link, hash(key_of(link.url))) for link in links if self.is_logged_in(link.url)]
        for link, key in own:
            if key not in self._acting and link_acts(link):
                self._acting.add(key)
                self._site_stats[site_of(page)].skip(ACTS, link.url.partition("?")[0])  # a query may hold a token
        refused = {link.url for link, key in own if key in self._acting}
        return [link for link in links if link.url not in refused]

    def refusal(self, lead: Lead) -> str | None:
        """Return why a queued URL must not be fetched: it may have come from a sitemap or a redirect."""
        if lead.flags & SITEMAP or (lead.flags & SEED and not lead.hops):
            return None
        return ACTS if self.acts(lead.url) else AGREES if url_agrees(lead.url) else None

    def acts(self, url: str) -> bool:
        return self.is_logged_in(url) and (hash(key_of(url)) in self._acting or url_acts(url))
