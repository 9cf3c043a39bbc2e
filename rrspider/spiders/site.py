"""The `site` spider."""

from __future__ import annotations

import re
import time
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

from scrapy import signals
from scrapy.exceptions import DontCloseSpider
from scrapy.http import Response
from w3lib.html import get_meta_refresh

from rrspider import defaults
from rrspider._compat import wake_engine
from rrspider.context.checkpoints import before_last_commit
from rrspider.context.owner import Item
from rrspider.context.responses import Junk, header
from rrspider.crawl.dispatcher import Fetch
from rrspider.crawl.duplicates import Copies
from rrspider.crawl.endpoint_pager import UNREACHED, EndpointPager
from rrspider.crawl.failures import GONE
from rrspider.crawl.frontier.base import SEED, End
from rrspider.crawl.frontier.examples import Examples
from rrspider.crawl.frontier.families import TRAP
from rrspider.crawl.frontier.sqlite import GlobalBestFirstFrontier, SqliteFrontier
from rrspider.crawl.logins.arguments import with_logins
from rrspider.crawl.options import CrawlOptions, as_text
from rrspider.crawl.runs import (
    Crawl,
    Run,
    crawl_in,
    crawl_number,
    join_or_replace,
    last_crawl,
    purpose_of,
    remember_crawl,
    remember_credentials,
)
from rrspider.crawl.seeds import NO_SEEDS, Seed, read_seeds, with_examples
from rrspider.crawl.summary import joined_with, left_over
from rrspider.errors import ArgumentError
from rrspider.extraction import Extracted
from rrspider.items import Page, Stored
from rrspider.parsing.controls.gates import Gate, gate_of
from rrspider.parsing.documents import Document, Unreadable
from rrspider.parsing.documents.empty_pages import SHELL_HTML, is_login, is_shell
from rrspider.parsing.documents.json_documents import error_in, json_page
from rrspider.parsing.documents.tree import robots_rules
from rrspider.parsing.embedded.appstate import script_data, script_links
from rrspider.parsing.urls import key_of, resolve, site_of
from rrspider.spiders.base import FrontierSpider
from rrspider.state import PageRow, Verdict
from rrspider.state.stores import Likeness

WITH_EXAMPLES = {"strategy": "best", "items": "records"}  # in place of the usual defaults
MOVED_FOR_GOOD = (301, 308)
META_REFRESH_WITHIN = 4096  # characters from the start, as in Scrapy
READ_FROM_SCRIPTS = (
    "Some pages were empty, and were read from their scripts' data. If that lacks anything, try -a render=auto."
)
SEED_NOFOLLOW = "A seed forbids following its links (nofollow): try another, or -s RRSPIDER_OBEY_NOFOLLOW=0."
_FOR_ANOTHER_AGENT = re.compile(r"\s*(?!rrspider|max-|unavailable_after)[\w-]+\s*:", re.IGNORECASE)


class SiteSpider(FrontierSpider):
    """Crawls from the seeds and gives an item for each page, or for each record of its main list."""

    name = "site"
    worker = "rrspider.spiders.worker.WorkerSpider"
    _leave_queued: Callable[[], None] = staticmethod(lambda: None)

    def prepare(self, arguments: dict[str, Any]) -> None:
        given = arguments.pop("seeds", None) or self.settings["RRSPIDER_SEEDS"]
        login, cookies, like = (as_text(arguments.pop(name, None)) for name in ("login", "cookies", "like"))
        options = CrawlOptions.parse(arguments)
        seeds = with_examples(read_seeds(as_text(given)) if given else [], like)
        seeds = with_logins(seeds or self._earlier_seeds(), login, cookies, partial(defaults.secret, self.settings))
        if any(seed.is_example for seed in seeds):
            options = CrawlOptions.parse(WITH_EXAMPLES | {name: one for name, one in arguments.items() if as_text(one)})
        self.begin(seeds, options, purpose_of(seeds, options))
        self.connect_signals()

    def begin(self, seeds: list[Seed], options: CrawlOptions, purpose: dict[str, Any]) -> None:
        self.open_context()
        state = self.context.state
        before, last = state.notes.get("latest", {}), crawl_in(state)
        run = Run.begin(state, self.name, purpose)
        # A crawl that gets no page, through a mistyped seed or a dead network, must not replace the last one.
        self.context.checkpoints.provisional = not run.resumed and bool(state.pages.kept_before(run.number))
        joined = last.joined if last and run.resumed else join_or_replace(state, before, seeds, options)
        self._crawl = Crawl(seeds, options, joined)
        if not self.context.checkpoints.provisional:
            remember_credentials(state, self._crawl.all_seeds)
        remember_crawl(state, self._crawl)
        frontier = (GlobalBestFirstFrontier if options.strategy == "best" else SqliteFrontier)(state.db, options.policy)
        is_repeated = last is not None and purpose_of(last.seeds, last.options) == purpose
        self._unlinked = frontier.known_pages() if is_repeated and not run.resumed else []
        self._leave_queued = frontier.leave_queued
        if not run.resumed:
            frontier.clear()
            Examples.begin(state, seeds)
        frontier.reclaim()
        self.set_out(run, frontier, options, seeds)
        if not run.resumed:
            self.follower.sow()
        self.crawler.signals.connect(self._ask_for_unlinked, signals.spider_idle)

    def _ask_for_unlinked(self) -> None:
        """Ask for the pages that only the same crawl before this one has reached, to learn whether they are gone."""
        leads, self._unlinked = self._unlinked, []
        if leads and not self.frontier.queued():
            sites = {record.site for record in self.context.state.site_stats if record.templates}
            with self.context.checkpoints.writing():
                self.follower.recall([lead for lead in leads if lead.site in sites])
            if self.frontier.queued():
                wake_engine(self.crawler)
                raise DontCloseSpider

    def connect_signals(self) -> None:
        self.crawler.signals.connect(self._end_run, before_last_commit)
        self.close_reason: str | None = None
        self.crawler.signals.connect(self._closed, signals.spider_closed)

    async def start(self) -> AsyncIterator[Any]:
        """Yield the pages that an interruption left stored, but without their items."""
        for row in self.context.state.pages.rows(Verdict.PENDING):
            if self.is_owed(row) and row.fetched_at < self.run.opened_at:
                try:
                    yield Page._from_stored(Stored(self.context.responses.stored_document(row), row.id, row.fetched_at))
                except Unreadable as problem:  # under limits that were lowered since
                    self.context.state.site_stats[row.site].skip(str(problem), row.url)

    def is_owed(self, row: PageRow) -> bool:
        """Return whether this run is to give the items of a pending page."""
        return row.run == self.run.number

    def answer(self, fetch: Fetch, response: Response) -> Iterable[Any]:
        """Handle a response. A page of an earlier crawl that is no more leaves the tables."""
        row = self._left_by_earlier_crawl(fetch) if response.status in (*GONE, *MOVED_FOR_GOOD) else None
        if row and (response.status in GONE or has_moved_for_good(row, response)):
            self.context.state.pages.judge(row.id, Verdict.GONE)
        return super().answer(fetch, response)

    def page_arrived(self, fetch: Fetch, response: Response) -> Iterable[Any]:
        try:
            document = self.context.responses.document(response)
        except Unreadable as problem:
            self.skip(fetch, str(problem))
            return ()
        if self.skips_error(fetch, response):
            return ()
        if target := self.meta_refresh(document):
            self.moved(fetch, target)
            return ()
        entry, junk = fetch.entry, self.context.responses.junk(response)
        gate = gate_of(document)
        is_end = (listed := json_page(document)) is not None and listed.records == []  # a refresh must ask for it
        copy = (
            junk is None
            and gate is None
            and not is_end
            and not (self.options.render != "never" and is_shell(document))  # two may just not be drawn yet
            and self.copies.is_copy(entry.lead.key, response.body, document)
        )
        self._count(document)
        nofollow = gate == Gate.CONSENT or (self.follower.obeys_nofollow and forbids_following(response, document))
        if nofollow and gate is None and entry.lead.flags & SEED:
            self.context.state.site_stats[entry.lead.site].remark(SEED_NOFOLLOW)
        copy |= self.follow(fetch, document, link_header(response), junk=junk is not None, nofollow=nofollow)
        if gate is not None:
            self.skip(fetch, str(gate), End.FETCHED)
        elif junk is not None:
            self.drop(fetch, response, junk)
        elif self.follower.traps.side_pages.latest == entry.lead.key:
            self.skip(fetch, f"{TRAP}a side page that is closed to robots", End.FETCHED)
        elif copy:
            self.skip(fetch, "a copy of another page", End.FETCHED)
        else:
            page = self.context.responses.store(response, entry.lead.key)
            self.dispatcher.done(fetch, End.FETCHED, response.meta.get("download_latency", 0.0))
            return [Page._from_stored(Stored(document, page, time.time()), response)]
        return ()

    def skips_error(self, fetch: Fetch, response: Response) -> bool:
        """Skip a JSON answer that has an error in place of its records, and return whether it is one."""
        with suppress(Unreadable):
            if (page := json_page(self.context.responses.document(response))) and error_in(page):
                self.skip(fetch, "the rest of a JSON list (it answered with an error)")
                return True
        return False

    def follow(self, fetch: Fetch, document: Document, links: str, *, junk: bool, nofollow: bool) -> bool:
        """Queue what the page and its Link header lead to. Return whether that shows it to be another's copy."""
        private = self.is_private(fetch.url)
        copy = self.follower.follow(fetch.entry, document, private=private, junk=junk, nofollow=nofollow)
        copy |= not junk and self._page_on(fetch, links, document)
        if not nofollow and is_shell(document):
            for url in script_links(document):
                self.follower.follow_url(fetch.entry, url, private=private)
        return copy

    def outgoing(self, extracted: Extracted, page: int, items: list[Item]) -> list[Item]:
        record = self.context.state.site_stats[site_of(extracted.url)]
        self.follower.guide.harvested(key_of(extracted.url), [item["data"] for item in items])
        if self.context.state.likeness.of(key_of(extracted.url)) is not Likeness.UNLIKE:
            record.gave(extracted.template, items)
        return items

    def postscript(self) -> list[str]:
        """Return lines to follow the summary."""
        state = self.context.state
        if self.close_reason != "finished":
            return []
        seeded = {site_of(seed.url) for seed in self._crawl.all_seeds} | {record.site for record in state.site_stats}
        joined = [site_of(seed.url) for seed in self._crawl.joined]
        return [*joined_with(joined), *left_over(state.pages.kept_before(crawl_number(state)), seeded)]

    @cached_property
    def copies(self) -> Copies:
        return Copies(self.context.state.pages, self.context.responses.stored_document, since=self.run.number)

    def _page_on(self, fetch: Fetch, links: str, document: Document) -> bool:
        """Queue the next page of a JSON list. Return whether this one only repeats another's records."""
        if (page := json_page(document)) is None:
            return False
        onward = self._endpoint_pager.onward(fetch.url, page, links)
        if onward.url:
            self.follower.follow_url(fetch.entry, onward.url, private=self.is_private(fetch.url))
        if onward.unreached:
            self.context.state.site_stats[fetch.entry.lead.site].skip(UNREACHED, fetch.url)
        return onward.is_copy

    @cached_property
    def _endpoint_pager(self) -> EndpointPager:
        return EndpointPager()

    def _earlier_seeds(self) -> list[Seed]:
        earlier = last_crawl(self.settings["RRSPIDER_STATE"])
        if earlier is None:
            raise ArgumentError(NO_SEEDS)
        return earlier.seeds

    def _left_by_earlier_crawl(self, fetch: Fetch) -> PageRow | None:
        state = self.context.state
        row = None if fetch.robots else state.pages.get(fetch.entry.lead.key)
        return row if row and row.verdict == Verdict.KEPT and row.run < crawl_number(state) else None

    def _replace_last_crawl(self) -> None:
        if self.context.checkpoints.provisional:
            self.context.checkpoints.provisional = False
            remember_credentials(self.context.state, self._crawl.all_seeds)

    def _count(self, document: Document) -> None:
        self._replace_last_crawl()
        record = self.context.state.site_stats[site_of(document.url)]
        record.pages += 1
        if document.kind == "html" and self.options.render == "never" and is_shell(document) and not is_login(document):
            if SHELL_HTML in document.memo or script_data(document):
                record.remark(READ_FROM_SCRIPTS)
            else:
                record.shells += 1

    def drop(self, fetch: Fetch, response: Response, junk: Junk) -> None:
        lead = fetch.entry.lead
        if junk.kind != "blocked" or not self._left_by_earlier_crawl(fetch):  # a challenge replaces no good copy
            self.context.state.pages.judge(self.context.responses.store(response, lead.key), Verdict.JUNK, junk.score)
        if lead.flags & SEED:
            followed = "" if self.options.max_depth == 0 else ", but its links were followed"
            self.context.state.site_stats[lead.site].remark(f"A seed was dropped as junk{followed}.")
        self.skip_junk(fetch, junk)

    def skip_junk(self, fetch: Fetch, junk: Junk) -> None:
        self.skip(fetch, f"junk: {junk.kind}", End.FETCHED, blocked_by(junk))

    def meta_refresh(self, document: Document) -> str | None:
        start, settings = document.html[:META_REFRESH_WITHIN], self.settings
        if "refresh" not in start.lower() or not settings.getbool("METAREFRESH_ENABLED"):
            return None
        try:
            delay, href = get_meta_refresh(
                start, document.base, ignore_tags=["script", *settings.getlist("METAREFRESH_IGNORE_TAGS")]
            )
        except ValueError:
            return None
        target = resolve(document.base, href) if href and delay is not None else None
        if target is None or key_of(target) == key_of(document.url):
            return None
        return target if (delay or 0) < settings.getint("METAREFRESH_MAXDELAY") else None

    def _closed(self, reason: str) -> None:
        self.close_reason = reason

    def _end_run(self) -> None:
        if self.close_reason == "finished":
            self.run.finish()
            self._leave_queued()
        else:
            self._replace_last_crawl()


def blocked_by(junk: Junk | None) -> str | None:
    return "blocked by challenge pages" if junk and junk.kind == "blocked" else None


def has_moved_for_good(row: PageRow, response: Response) -> bool:
    """Return whether a page has moved for good.

    A passing redirect may lead to a login or a cookie check, so it leaves the page as it was.
    """
    target = resolve(response.url, header(response, "Location") or "")
    return response.status in MOVED_FOR_GOOD and target is not None and key_of(target) != row.key


def link_header(response: Response) -> str:
    return b", ".join(response.headers.getlist("Link")).decode("latin-1")


def forbids_following(response: Response, document: Document) -> bool:
    headers = (value.decode("latin-1") for value in response.headers.getlist("X-Robots-Tag"))
    ours = (value.rpartition("rrspider:")[2] for value in headers if not _FOR_ANOTHER_AGENT.match(value))
    return "nofollow" in document.robots | robots_rules(ours)
