"""Which URLs enter the frontier: seeds, links, redirects and what sitemaps list."""

from __future__ import annotations

from collections.abc import Iterable

from rrspider.crawl.options import CrawlOptions
from rrspider.crawl.seeds import Seed
from rrspider.crawl.trouble import MEDIA
from rrspider.documents import Document, links_of
from rrspider.frontier.contract import BARE, DOUBTFUL, PRIVATE, SEED, SITEMAP, End, Entry, Frontier, Lead
from rrspider.state.ledger import Ledger
from rrspider.urls import key_of, origin_of, resolve, site_of
from rrspider.urls.scope import Scope, names_media

MAX_REMEMBERED = 20_000  # URLs whose verdict is kept: most links of a page are those of every other page
FIRST = 1e9  # the priority of a seed


class Follower:
    def __init__(
        self,
        frontier: Frontier,
        ledger: Ledger,
        options: CrawlOptions,
        seeds: list[Seed],
        *,
        max_url: int,
        max_hops: int,
    ) -> None:
        self._frontier = frontier
        self._ledger = ledger
        self._options = options
        self._seeds = seeds
        self._max_url = max_url
        self._max_hops = max_hops
        self.scope = Scope(options.scope, {site_of(seed.url) for seed in seeds}, options.allow, options.deny)
        self._leads: dict[tuple[str, int], Lead | None] = {}

    def sow(self) -> None:
        leads = [_lead(seed.url, SEED | PRIVATE | (BARE if seed.bare else 0)) for seed in self._seeds]
        for lead in leads:
            self._ledger[lead.site].seed = True
        self._frontier.add(leads, priorities={lead.key: FIRST for lead in leads})

    def try_plain_http(self, entry: Entry) -> None:
        url = resolve("", "http" + entry.lead.url.removeprefix("https"))
        assert url is not None
        self._ledger[site_of(url)].seed = True
        self.scope.include(site_of(url))
        self._frontier.add([_lead(url, entry.lead.flags & ~BARE, hops=1)], entry)

    def veto(self, entry: Entry) -> str | None:
        """Why an entry that was just taken is not worth fetching after all."""
        return None

    def ended(self, entry: Entry, end: End) -> None:
        """Hears of every entry that is acknowledged."""

    def follow(self, entry: Entry, document: Document, *, private: bool, junk: bool, copy: bool) -> None:
        """Queue a page's links. A junk page's go last, unless it is a seed, and junk behind junk leads nowhere."""
        flags = entry.lead.flags
        if self._options.max_depth == 0 or (junk and flags & DOUBTFUL):
            return
        self.scope.include(entry.lead.site)
        inherited = (PRIVATE if private else 0) | (DOUBTFUL if junk and not flags & SEED else 0)
        urls = dict.fromkeys(link.url for link in links_of(document) if not link.nofollow)
        self._frontier.add(self._admitted(urls, inherited, entry.lead.site), entry)

    def redirect(self, entry: Entry, location: str, *, private: bool) -> str | None:
        """Queue where the entry redirects to, or say why not."""
        source = entry.lead
        url = resolve(source.url, location)
        if url is None:
            return "redirect to an address that is not HTTP(S)"
        if source.hops >= self._max_hops:
            return "too many redirects (REDIRECT_MAX_TIMES)"
        if self._max_url and len(url) > self._max_url:
            return "URL too long (URLLENGTH_LIMIT)"
        lead = _lead(url, source.flags & ~(BARE | PRIVATE) | (PRIVATE if private else 0), source.hops + 1)
        self.scope.include(source.site)
        if source.flags & SEED and lead.site != source.site:
            self.scope.include(lead.site)
            self._leads.clear()
            self._ledger[source.site].moved_to = lead.site
            self._ledger[lead.site].seed = True
        elif not self.scope.has(lead.site) or (not source.flags & SEED and self.scope.denies(url)):
            return "redirect out of scope"
        self._frontier.add([lead], entry)
        return None

    def offer_sitemaps(self, entry: Entry, listed: list[str]) -> None:
        """Queue the sitemaps of a robots.txt. For a seed's site that names none, try the usual place."""
        if self._options.max_depth != 0:
            self.scope.include(entry.lead.site)
            usual = ["/sitemap.xml"] if entry.lead.flags & SEED else []
            self._add_sitemaps(f"{origin_of(entry.lead.url)}/", listed or usual, entry.lead.flags & PRIVATE)

    def follow_sitemap(
        self, entry: Entry, pages: Iterable[tuple[str, float | None]], sitemaps: list[str], *, private: bool
    ) -> None:
        base, flags = entry.lead.url, PRIVATE if private else 0
        self.scope.include(entry.lead.site)
        self._add_sitemaps(base, sitemaps, flags)
        leads = []
        for href, lastmod in pages:
            if (url := resolve(base, href)) and (lead := self._admit(url, flags, entry.lead.site)):
                leads.append(lead._replace(lastmod=lastmod))
        self._frontier.add(leads, entry)

    def _add_sitemaps(self, base: str, hrefs: list[str], flags: int) -> None:
        leads = [_lead(url, flags | SITEMAP) for href in hrefs if (url := resolve(base, href))]
        self._frontier.add([lead for lead in leads if self.scope.has(lead.site)])

    def _admitted(self, urls: Iterable[str], flags: int, source: str) -> list[Lead]:
        if len(self._leads) > MAX_REMEMBERED:
            self._leads.clear()
        known, leads = self._leads, {}
        for url in urls:
            if (url, flags) not in known:
                known[url, flags] = self._admit(url, flags, source)
            if (lead := known[url, flags]) and lead.key not in leads:
                leads[lead.key] = lead
        return list(leads.values())

    def _admit(self, url: str, flags: int, source: str) -> Lead | None:
        lead = _lead(url, flags)
        if not self.scope.has(lead.site) or not self.scope.allows(url):
            return None
        if self._max_url and len(url) > self._max_url:
            self._ledger[source].skip("URL too long (URLLENGTH_LIMIT)", url)
        elif names_media(url):
            self._ledger[source].skip(MEDIA, url)
        else:
            return lead
        return None


def _lead(url: str, flags: int, hops: int = 0) -> Lead:
    return Lead(url, key_of(url), site_of(url), flags, hops)
