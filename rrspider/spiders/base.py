"""What `site` and `refresh` share: requests for the frontier's entries, and every answer that is not a page."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, Self, cast

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from scrapy.utils.misc import load_object
from twisted.python.failure import Failure

from rrspider import defaults
from rrspider.context import Context, crawl_settings
from rrspider.context.checkpoints import before_commit, before_last_commit
from rrspider.context.owner import CrawlOwner
from rrspider.context.responses import FETCH, NOT_A_PAGE, REDIRECTS
from rrspider.crawl.dispatcher import Dispatcher, Fetch
from rrspider.crawl.failures import DownloadFailure
from rrspider.crawl.follower import Follower
from rrspider.crawl.frontier.base import PRIVATE, SITEMAP, End, Frontier
from rrspider.crawl.frontier.examples import Examples
from rrspider.crawl.frontier.strategies import Guide, guide_for
from rrspider.crawl.frontier.traps import Traps
from rrspider.crawl.logins.action_filter import ActionFilter, check_stored_links
from rrspider.crawl.options import CrawlOptions
from rrspider.crawl.runs import Run, authorizations, crawl_number
from rrspider.crawl.seeds import Seed
from rrspider.middlewares.browser.launch import enable_rendering
from rrspider.middlewares.downloads import WATCHED, of_exception, of_response
from rrspider.middlewares.guard import VOUCHED, AddressGuard
from rrspider.middlewares.logins import enable_logins
from rrspider.middlewares.secrets import secrets_in_headers, text_pairs
from rrspider.parsing.controls.gates import gate_at
from rrspider.parsing.documents import Unreadable
from rrspider.parsing.urls import key_of, origin_of, resolve
from rrspider.spiders.components import add_components
from rrspider.spiders.feeds.feed import Feed, feeds_in
from rrspider.spiders.feeds.storage import FeedSupervisor
from rrspider.spiders.sitemaps import read_sitemap
from rrspider.state.secrets import redactor_of
from rrspider.state.site_stats import SiteStats

logger = logging.getLogger(__name__)

MAX_SITEMAP = 50 * 2**20  # bytes, as sitemaps.org allows; a limit of the user's own comes first


class FrontierSpider(Spider, CrawlOwner):
    """Redirects and retries go through the frontier like links, so scope, robots.txt and pace hold for each step."""

    moves_pages = True  # see `extraction.Options`

    worker: str  # the class that takes its place when RRSPIDER_REDIS_URL is set
    context: Context
    options: CrawlOptions
    seeds: list[Seed]
    run: Run
    frontier: Frontier
    follower: Follower
    dispatcher: Dispatcher
    feeds: list[Feed]

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **arguments: Any) -> Self:
        """Create the spider. Raises `UserError` for all that is wrong before the first request."""
        defaults.completed(crawler.settings)
        crawl_settings.check(crawler.settings)
        if crawler.settings["RRSPIDER_REDIS_URL"] and not cls.shares:
            return cast("type[Self]", load_object(cls.worker)).from_crawler(crawler, **arguments)
        spider = super().from_crawler(crawler)
        spider.feeds = feeds_in(crawler.settings)
        spider.prepare(arguments)
        add_components(crawler.settings)
        return spider

    def prepare(self, arguments: dict[str, Any]) -> None:
        """Check the arguments, then call `open_context` and `set_out`."""
        raise NotImplementedError

    def open_context(self) -> None:
        self.context = Context(self.crawler, self)

    def set_out(self, run: Run, frontier: Frontier, options: CrawlOptions, seeds: list[Seed]) -> None:
        settings, site_stats = self.settings, self.context.state.site_stats
        self.run, self.frontier, self.options, self.seeds = run, frontier, options, seeds
        if self.feeds:
            self._supervisor = FeedSupervisor(self.crawler, self.context, self.feeds, resumed=run.resumed)
        if any(seed.login for seed in seeds):
            enable_logins(self.crawler.settings)
        if options.render != "never":
            enable_rendering(self.crawler.settings)
        extraction = defaults.extraction(settings, records=options.items == "records", fields=options.fields)
        self.context.options = replace(extraction, moves_pages=self.moves_pages)
        hops = settings.getint("REDIRECT_MAX_TIMES")
        examples = Examples(self.context.state)
        guide, traps = self.guide(), self._traps(examples)
        self.crawler.signals.connect(guide.save, before_commit)
        self.crawler.signals.connect(self._save_guide, before_last_commit)
        self.crawler.signals.connect(examples.save, before_commit)
        self.follower = Follower(
            frontier,
            site_stats,
            options,
            seeds,
            guide=guide,
            traps=traps,
            examples=examples,
            max_url=settings.getint("URLLENGTH_LIMIT"),
            max_hops=hops,
        )
        self.follower.obeys_nofollow = settings.getbool("RRSPIDER_OBEY_NOFOLLOW")
        headers = Headers(settings.getdict("DEFAULT_REQUEST_HEADERS"))
        has_key = any(secrets_in_headers(text_pairs(headers))) or bool(settings["HTTPAUTH_PASS"])
        self.follower.actions.everywhere = has_key or "Cookie" in headers
        self.redactor = redactor_of([self.context.state])
        if not self.shares:
            uncounted = ActionFilter(SiteStats(self.context.state.db), seeds, self.follower.scope)
            uncounted.everywhere = self.follower.actions.everywhere
            check_stored_links(self.context.state, uncounted, self.context.responses.stored_document)
        politeness, patience = crawl_settings.politeness(settings), crawl_settings.patience(settings)
        if examples:  # each answer decides what is worth fetching next
            politeness = replace(politeness, unpaced_concurrency=1)
        self.dispatcher = Dispatcher(frontier, self.follower, site_stats, politeness, patience)
        self._authorizations = authorizations(seeds)
        limit = settings.getint("DOWNLOAD_MAXSIZE")
        self._max_sitemap = MAX_SITEMAP if limit == defaults.MAX_DOWNLOAD else limit
        self._user_agent = crawl_settings.user_agent(settings)

    def guide(self) -> Guide:
        return guide_for(self.options, self.context.state, resumed=self.run.resumed)

    def _traps(self, examples: Examples) -> Traps:
        """Set up trap detection.

        Session tokens last from crawl to crawl, so that a page keeps its id. Dropped variants last for one crawl.
        """
        state, settings, since = self.context.state, self.settings, crawl_number(self.context.state)
        goes_on = self.run.resumed or self.run.number != since
        saved, dropped = state.notes.get("tokens"), state.notes.get("variants", []) if goes_on else []
        patience, exempt = settings.getint("RRSPIDER_TRAP_PATIENCE"), settings["RRSPIDER_TRAP_EXEMPT"] or ""
        traps = Traps(patience, exempt, saved, dropped, examples)
        for row in state.pages.rows() if goes_on else ():
            if row.run >= since:
                traps.recall(row.key)
        self.crawler.signals.connect(self._save_traps, before_commit)
        return traps

    def _save_traps(self) -> None:
        self.context.state.notes.set("tokens", self.follower.traps.tokens.meaningless)
        self.context.state.notes.set("variants", sorted(self.follower.traps.families.ended))

    def _save_guide(self) -> None:
        self.follower.guide.save(final=True)

    def request_for(self, fetch: Fetch) -> Request:
        lead = fetch.entry.lead
        meta = {FETCH: fetch, "download_slot": lead.site, VOUCHED: bool(lead.flags & PRIVATE) and not fetch.hops}
        if lead.flags & SITEMAP and not fetch.robots:
            meta["download_maxsize"] = self._max_sitemap
        meta[NOT_A_PAGE if fetch.robots or lead.flags & SITEMAP else WATCHED] = True
        headers: dict[str, str | bytes] = {"User-Agent": self._user_agent}
        if self._authorizations and (authorization := self._authorizations.get(origin_of(fetch.url))):
            headers["Authorization"] = authorization
        return Request(fetch.url, self._answered, headers=headers, meta=meta, errback=self._failed, dont_filter=True)

    def page_arrived(self, fetch: Fetch, response: Response) -> Iterable[Any]:
        """Handle a page that answered 2xx or 304.

        End the fetch with the dispatcher; return the `Page` if it gives items.
        """
        raise NotImplementedError

    def page_failed(self, fetch: Fetch, why: DownloadFailure) -> Iterable[Any]:
        """Handle a page whose download was given up."""
        return ()

    def moved(self, fetch: Fetch, location: str) -> None:
        refusal = self.follower.redirect(fetch.entry, location, private=self.is_private(fetch.url))
        if refusal:
            self.skip(fetch, str(gate_at(resolve(fetch.url, location) or fetch.url) or refusal))
        else:
            self.context.state.pages.moved(fetch.entry.lead.key, key_of(resolve(fetch.url, location) or fetch.url))
            self.dispatcher.done(fetch, End.MOVED)

    def skip(self, fetch: Fetch, reason: str, end: End = End.SKIPPED, blocked: str | None = None) -> None:
        self.context.state.site_stats[fetch.entry.lead.site].skip(reason, fetch.url)
        self.dispatcher.done(fetch, end, blocked=blocked)

    def is_private(self, url: str) -> bool:
        return self._guard is not None and self._guard.is_private(url)

    @cached_property
    def _guard(self) -> AddressGuard | None:
        return self.crawler.get_downloader_middleware(AddressGuard)

    def _answered(self, response: Response) -> Iterable[Any]:
        fetch: Fetch = response.meta[FETCH]
        with self.context.checkpoints.writing():
            try:
                return self.answer(fetch, response)
            except Exception as problem:
                if self.context.checkpoints.ends_the_crawl(problem):
                    raise
                logger.exception("Cannot handle %s", fetch.url)
                if not fetch.ended:
                    self.dispatcher.failed(fetch, DownloadFailure("a fault in rrspider: see the log"))
        return ()

    def answer(self, fetch: Fetch, response: Response) -> Iterable[Any]:
        status, location = response.status, response.headers.get("Location")
        if status in REDIRECTS and location and (fetch.robots or self.settings.getbool("REDIRECT_ENABLED")):
            target = crawl_settings.location_of(location)
            if fetch.robots:
                self.dispatcher.robots_moved(fetch, resolve(fetch.url, target))
            else:
                self.moved(fetch, target)
        elif fetch.robots and status < 500 and status != 429:
            self.dispatcher.robots_read(fetch, status, response.body)
        elif not (200 <= status < 300 or status == 304):
            return self._trouble(fetch, of_response(response, self.settings))
        elif fetch.entry.lead.flags & SITEMAP:
            self._sitemap_arrived(fetch, response)
        else:
            return self.page_arrived(fetch, response)
        return ()

    def _failed(self, failure: Failure) -> Iterable[Any]:
        fetch: Fetch = failure.request.meta[FETCH]  # type: ignore[attr-defined]
        assert failure.value is not None
        logger.debug("%s failed: %r", fetch.url, failure.value)
        with self.context.checkpoints.writing():
            return () if fetch.ended else self._trouble(fetch, of_exception(failure.value))
        return ()

    def _trouble(self, fetch: Fetch, why: DownloadFailure) -> Iterable[Any]:
        given_up = self.dispatcher.failed(fetch, why)
        return self.page_failed(fetch, why) if given_up and not fetch.entry.lead.flags & SITEMAP else ()

    def _sitemap_arrived(self, fetch: Fetch, response: Response) -> None:
        try:
            listing = read_sitemap(response.body, self._max_sitemap)
        except Unreadable as problem:
            self.skip(fetch, f"sitemap: {problem}")
        else:
            self.follower.follow_sitemap(fetch.entry, *listing, private=self.is_private(fetch.url))
            self.dispatcher.done(fetch, End.SKIPPED)
