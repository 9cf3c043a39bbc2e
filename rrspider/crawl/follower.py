"""Which URLs enter the frontier: seeds, links, redirects and what sitemaps list."""

from __future__ import annotations

from collections.abc import Container, Iterable

from rrspider.crawl.failures import MEDIA
from rrspider.crawl.frontier.base import BARE, DOUBTFUL, LEFT, PRIVATE, PROBE, SEED, SITEMAP, End, Entry, Frontier, Lead
from rrspider.crawl.frontier.examples import ASIDE, Examples
from rrspider.crawl.frontier.strategies import Guide, Priorities
from rrspider.crawl.frontier.traps import Traps
from rrspider.crawl.logins.action_filter import ActionFilter
from rrspider.crawl.options import CrawlOptions
from rrspider.crawl.seeds import Seed
from rrspider.parsing.documents import Document
from rrspider.parsing.documents.links import other_formats
from rrspider.parsing.urls import key_of, origin_of, resolve, site_of
from rrspider.parsing.urls.scope import Scope, names_media
from rrspider.state.site_stats import SiteStats

MAX_REMEMBERED = 20_000  # URLs whose verdict is kept: most links of a page are those of every other page
FIRST = 1e9  # the priority of a seed, and of a sitemap
TOO_LONG = "URL too long (URLLENGTH_LIMIT)"
OTHER_FORMAT = "the same page as JSON or CSV"
OVERRIDE = "To fetch what was cut as a trap, match it with -s RRSPIDER_TRAP_EXEMPT=REGEX."


class Follower:
    def __init__(
        self,
        frontier: Frontier,
        site_stats: SiteStats,
        options: CrawlOptions,
        seeds: list[Seed],
        *,
        guide: Guide,
        traps: Traps,
        examples: Examples,
        max_url: int,
        max_hops: int,
    ) -> None:
        self._frontier = frontier
        self._site_stats = site_stats
        self._options = options
        self._seeds = seeds
        self._seed_keys = {key_of(seed.url) for seed in seeds}
        self.guide = guide
        self.traps = traps
        self.examples = examples
        self.obeys_nofollow = True
        self._max_url = max_url
        self._max_hops = max_hops
        self.scope = Scope(options.scope, {site_of(seed.url) for seed in seeds}, options.allow, options.deny)
        self.actions = ActionFilter(site_stats, seeds, self.scope)
        self._leads: dict[tuple[str, int], Lead | None] = {}

    def sow(self, sites: Container[str] | None = None) -> None:
        """Queue the seeds, or those on these sites."""
        seeds = [seed for seed in self._seeds if sites is None or site_of(seed.url) in sites]
        leads = [_lead(seed.url, SEED | PRIVATE | (BARE if seed.bare else 0)) for seed in seeds]
        for lead in leads:
            self._site_stats[lead.site].seed = True
        self._frontier.add(leads, priorities={lead.key: FIRST for lead in leads})

    def recall(self, leads: list[Lead]) -> None:
        """Queue pages of an earlier crawl, if they are new to this one."""
        for lead in leads:
            self.actions.vouch_for(lead.key)
        self._frontier.add(leads)

    def try_plain_http(self, entry: Entry) -> None:
        url = resolve("", "http" + entry.lead.url.removeprefix("https"))
        assert url is not None
        self._site_stats[site_of(url)].seed = True
        self.scope.include(site_of(url))
        self.examples.leads_on(entry.lead.key, key_of(url), is_redirect=True)
        self._frontier.add([_lead(url, entry.lead.flags & ~BARE, hops=1)], entry)

    def veto(self, entry: Entry) -> str | None:
        """Return why an entry that was just taken is not worth fetching after all."""
        lead = entry.lead
        if reason := self.actions.refusal(lead):
            return reason
        if lead.flags & (SITEMAP | PROBE):
            return None
        self._rerank(self.guide.taken(lead.key))
        reason = None if lead.flags & SEED else self.traps.cut(lead.key)
        if reason is None or self.guide.insists_on(lead.key):
            return None
        if reason != ASIDE:
            self._site_stats[lead.site].remark(OVERRIDE)
        return reason

    def ended(self, entry: Entry, end: End) -> None:
        """Handle an entry that was acknowledged."""
        if end == End.SKIPPED and not entry.lead.flags & SITEMAP:
            self.examples.failed(entry.lead.key)
            self._rerank(self.guide.failed(entry.lead.key))

    def follow(self, entry: Entry, document: Document, *, private: bool, junk: bool, nofollow: bool) -> bool:
        """Queue a page's links. A junk page's go last, unless it is a seed, and junk behind junk leads nowhere.

        Returns whether the page is a copy of an earlier one under a session token.
        """
        source = entry.lead
        if self._options.max_depth == 0:
            self.examples.learn(source.key, document, (), [])
            return False
        self.scope.include(source.site)
        doubtful = junk and not source.flags & SEED
        flags = (PRIVATE if private else 0) | (DOUBTFUL if doubtful else 0)
        dead_end = nofollow or (junk and source.flags & DOUBTFUL)
        links = [] if dead_end else self.actions.harmless(document)
        links = [link for link in links if not (link.nofollow and self.obeys_nofollow)]
        if twins := other_formats(document):
            for url in {link.url for link in links if link.url.partition("?")[0] in twins}:
                self._site_stats[source.site].skip(OTHER_FORMAT, url)
            links = [link for link in links if link.url.partition("?")[0] not in twins]
        leads = self._admitted(dict.fromkeys(link.url for link in links), flags, source.site)
        for key in self.traps.variants.refinements(source.key, document, leads):
            leads[key] = leads[key]._replace(flags=leads[key].flags | DOUBTFUL)
        is_copy = self.traps.learn(source.key, document, leads)
        if doubtful:
            priorities = self.guide.junk(entry, list(leads))
        else:
            keyed = ((lead.key, link) for link in links if (lead := self._leads[link.url, flags]))
            priorities = self.guide.page(entry, document, keyed)
        self._frontier.add(list(leads.values()), entry, self._sparing_seeds(priorities))
        return is_copy

    def follow_url(self, entry: Entry, url: str, *, private: bool) -> None:
        """Queue a URL that the page names in its data, such as the next page of a JSON list."""
        if self._options.max_depth != 0 and (lead := self._admit(url, PRIVATE if private else 0, entry.lead.site)):
            self.actions.vouch_for(lead.key)
            self.examples.leads_on(entry.lead.key, lead.key, is_redirect=False)
            self._frontier.add([lead], entry)

    def redirect(self, entry: Entry, location: str, *, private: bool) -> str | None:
        """Queue where the entry redirects to, or say why not."""
        source = entry.lead
        url = resolve(source.url, location)
        if url is None:
            return "redirect to an address that is not HTTP(S)"
        if source.hops >= self._max_hops:
            return "too many redirects (REDIRECT_MAX_TIMES)"
        if self._max_url and len(url) > self._max_url:
            return TOO_LONG
        lead = _lead(url, source.flags & ~(BARE | PRIVATE | LEFT) | (PRIVATE if private else 0), source.hops + 1)
        self.scope.include(source.site)
        self.traps.variants.redirected(source.key, lead.key)
        if source.flags & SEED and lead.site != source.site:
            self.scope.include(lead.site)
            self._leads.clear()
            self._site_stats[source.site].moved_to = lead.site
            self._site_stats[lead.site].seed = True
        elif not self.scope.has(lead.site) or (not source.flags & SEED and self.scope.denies(url)):
            return "redirect out of scope"
        self._frontier.add([lead], entry)
        if not source.flags & SITEMAP:
            self.examples.leads_on(source.key, lead.key, is_redirect=True)
            self._rerank(self.guide.moved(source.key, lead.key))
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
        for lead in leads:
            self.actions.vouch_for(lead.key)
        self.traps.trust([lead.key for lead in leads])
        self._frontier.add(leads, entry, self._sparing_seeds(self.guide.listed(leads)))

    def _add_sitemaps(self, base: str, hrefs: list[str], flags: int) -> None:
        leads = [_lead(url, flags | SITEMAP) for href in hrefs if (url := resolve(base, href))]
        leads = [lead for lead in leads if self.scope.has(lead.site)]
        self._frontier.add(leads, priorities={lead.key: FIRST for lead in leads})

    def _rerank(self, priorities: Priorities) -> None:
        if priorities:
            self._frontier.rerank(self._sparing_seeds(priorities))

    def _sparing_seeds(self, priorities: Priorities) -> Priorities:
        return {key: priority for key, priority in priorities.items() if key not in self._seed_keys}

    def _admitted(self, urls: Iterable[str], flags: int, source: str) -> dict[str, Lead]:
        if len(self._leads) > MAX_REMEMBERED:
            self._leads.clear()
        known, leads = self._leads, {}
        for url in urls:
            if (url, flags) not in known:
                known[url, flags] = self._admit(url, flags, source)
            if (lead := known[url, flags]) and lead.key not in leads:
                leads[lead.key] = lead
        return leads

    def _admit(self, url: str, flags: int, source: str) -> Lead | None:
        lead = _lead(self.traps.tidied(url), flags)
        if not self.scope.has(lead.site) or not self.scope.allows(url):
            return None
        if self._max_url and len(url) > self._max_url:
            self._site_stats[source].skip(TOO_LONG, url)
        elif names_media(url):
            self._site_stats[source].skip(MEDIA, url)
        else:
            return lead
        return None


def _lead(url: str, flags: int, hops: int = 0) -> Lead:
    return Lead(url, key_of(url), site_of(url), flags, hops)
