"""The `refresh` spider."""

from __future__ import annotations

import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from scrapy import Request, signals
from scrapy.exceptions import DontCloseSpider
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro

from rrspider._compat import wake_engine
from rrspider.context import crawl_settings
from rrspider.context.owner import Item
from rrspider.context.responses import KEPT_HEADERS, NOT_A_PAGE, REDIRECTS, Junk, header
from rrspider.context.signals import before_commit, before_last_commit
from rrspider.crawl.dispatcher import Fetch
from rrspider.crawl.duplicates import Copies
from rrspider.crawl.failures import GONE, LOGIN, DownloadFailure
from rrspider.crawl.frontier.archive import ArchivedUrls
from rrspider.crawl.frontier.base import End
from rrspider.crawl.options import CrawlOptions
from rrspider.crawl.refresh.changes import Changes
from rrspider.crawl.refresh.conditional_requests import ConditionalRequests
from rrspider.crawl.refresh.diff import Comparison
from rrspider.crawl.refresh.notices import Notice
from rrspider.crawl.refresh.probe_requests import ProbeRequests
from rrspider.crawl.refresh.removal_check import Absences, Answer, Instead, RemovalCheck
from rrspider.crawl.refresh.revisits import RefreshFrontier, RevisitGuide
from rrspider.crawl.refresh.visits import Visits
from rrspider.crawl.refresh.volatile_fields import VolatileFields
from rrspider.crawl.runs import Crawl, Run, crawl_number, last_crawl
from rrspider.errors import ArgumentError
from rrspider.extraction import Extracted
from rrspider.junk import Kind
from rrspider.parsing.documents import Document, Unreadable
from rrspider.parsing.documents.empty_pages import is_login, is_shell
from rrspider.parsing.urls import key_of, resolve, site_of
from rrspider.parsing.urls.redirects import keeps_name
from rrspider.pipelines.processor import processor_of
from rrspider.spiders.extensions.feeds import check_feeds
from rrspider.spiders.site import SiteSpider, blocked_by, has_moved_for_good
from rrspider.state import PageRow, Verdict
from rrspider.state.folder import no_crawl_in
from rrspider.state.pages import digest_of
from rrspider.state.site_stats import SiteRecord

ARGUMENTS = ("max_pages", "max_pages_per_host")
DISPLACED = "another page in its place"


class RefreshSpider(SiteSpider):
    """Revisits the last crawl's pages, follows the links that are new, and gives only what has changed."""

    name = "refresh"
    frontier: RefreshFrontier

    def prepare(self, arguments: dict[str, Any]) -> None:
        given = CrawlOptions.parse({name: value for name, value in arguments.items() if name != "seeds"})
        if unknown := [name for name in arguments if name not in ARGUMENTS]:
            raise ArgumentError(f"refresh keeps the crawl's {unknown[0]}: it takes only {' and '.join(ARGUMENTS)}")
        check_feeds(self.settings)
        folder = self.settings["RRSPIDER_STATE"]
        if (crawl := last_crawl(folder)) is None:
            raise no_crawl_in(folder)
        seeds, options = crawl.all_seeds, crawl.options
        self._crawl = Crawl(seeds, options)
        each = given.max_pages_per_host or options.max_pages_per_host
        options = replace(options, strategy="best", max_pages=given.max_pages, max_pages_per_host=each)
        self.open_context()
        state = self.context.state
        before = state.notes.get("latest")
        if "round" in before["purpose"]:
            raise ArgumentError(
                f"{folder} has one worker's part of a shared crawl, which cannot be refreshed: crawl again"
            )
        run = Run.begin(state, self.name, options.to_json())
        self._since = crawl_number(state)
        ArchivedUrls(state.db).restore(self._since)
        self._visits = Visits(state.db, self._since)
        self.set_out(run, RefreshFrontier(state.db, options.policy), options, seeds)
        self.follower.is_kept = lambda key: (row := state.pages.get(key)) is not None and row.verdict == Verdict.KEPT
        self._take_stock(after_crawl=before["spider"] == "site", finished=before["finished_at"] is not None)
        self.frontier.reclaim()
        self.crawler.signals.connect(self._save, before_commit)
        self.crawler.signals.connect(self._note_outlook, before_last_commit)
        self.connect_signals()
        self.crawler.signals.connect(self._idle, signals.spider_idle)

    def guide(self) -> RevisitGuide:
        self._guide = RevisitGuide(self.context.state, self._visits, self.frontier)
        return self._guide

    def is_owed(self, row: PageRow) -> bool:
        return row.run >= self._since

    def request_for(self, fetch: Fetch) -> Request:
        request = super().request_for(fetch)
        if NOT_A_PAGE not in request.meta and not fetch.is_probe and (row := self._known(fetch)):
            request.method, conditions = self._conditional_requests.question(row, first_try=not fetch.entry.tries)
            request.headers.update(conditions)
            if request.method == "HEAD":
                request.meta[NOT_A_PAGE] = True
        return request

    def answer(self, fetch: Fetch, response: Response) -> Iterable[Any]:
        if fetch.is_probe and response.status < 500 and response.status != 429 and not self._heard(fetch, response):
            return ()
        row = None if fetch.robots else self._known(fetch)
        if row is None:
            return super().answer(fetch, response)
        headers = {name: value for name in KEPT_HEADERS if (value := header(response, name))}
        status, is_head = response.status, response.request is not None and response.request.method == "HEAD"
        if status == 304 or (is_head and status == 200):
            if self._conditional_requests.is_unchanged(row, status, headers):
                self._unchanged(fetch, row, response)
            else:
                self.dispatcher.again(fetch)
        elif is_head and status not in (429, 503):
            self._conditional_requests.head_failed(row, refused=status not in (*GONE, *REDIRECTS))
            self.dispatcher.again(fetch)
        elif status == 200 and digest_of(response.body) == row.digest:
            self._conditional_requests.downloaded(row, headers, same=True)
            self.context.state.pages.revalidate(row.id, headers)
            self._unchanged(fetch, row, response)
        else:
            if status == 200:
                self._conditional_requests.downloaded(row, headers, same=False)
            elif status in REDIRECTS:
                self._redirected(row, response)
            return super().answer(fetch, response)
        return ()

    def page_arrived(self, fetch: Fetch, response: Response) -> Iterable[Any]:
        row = self._known(fetch)
        if self.context.responses.junk(response) is None:
            try:
                document = self.context.responses.document(response)
                if target := self.meta_refresh(document):
                    if row is not None:
                        self._absences.note(row.id, Instead.REDIRECT, target)
                    self.moved(fetch, target)
                    return ()
                if reason := self._in_place_of_page(fetch, document):
                    self.skip(fetch, reason)
                    return ()
            except Unreadable:
                return super().page_arrived(fetch, response)
            if row is not None:
                if not fetch.is_probe and self._wants_second_look(row, document):
                    self.dispatcher.again(fetch)
                    return ()
                self._changes.earlier.keep(row)
        pages = super().page_arrived(fetch, response)
        if row is not None and pages:
            self.frontier.recall_copies(row.key, self.run.number, gone=False)
        return pages

    def page_failed(self, fetch: Fetch, why: DownloadFailure) -> Iterable[Any]:
        if why.status in GONE and (row := self._known(fetch)):
            self._gone(row)
        return ()

    def drop(self, fetch: Fetch, response: Response, junk: Junk) -> None:
        """A challenge or an error page says nothing about the page that it stands in for, so the old copy stays."""
        row = self._known(fetch)
        if row is None and self._known(fetch, Verdict.GONE) is None:
            super().drop(fetch, response, junk)
            return
        if row and junk.kind != Kind.BLOCKED:
            self._absences.note(row.id, Instead.JUNK)
        self.skip_junk(fetch, junk)

    def outgoing(self, extracted: Extracted, page: int, items: list[Item]) -> list[Item]:
        changes = self._changes.of_page(extracted, super().outgoing(extracted, page, items))
        for change in changes:
            self._tally(change)
        return changes

    def fetched_nothing(self, records: list[SiteRecord]) -> bool:
        return not any(record.pages or record.changes for record in records)

    @cached_property
    def copies(self) -> Copies:
        return Copies(self.context.state.pages, self.context.responses.stored_document, since=self._since)

    def _save(self) -> None:
        self.context.state.notes.set("restless", self._volatile_fields.fields)
        self._changes.earlier.drop_compared()
        self._conditional_requests.save()

    def _note_outlook(self) -> None:
        self._guide.note_outlook("after")

    def _take_stock(self, *, after_crawl: bool, finished: bool) -> None:
        context, run, notes = self.context, self.run, self.context.state.notes
        # Under a budget no page is downloaded twice, so what the last refresh without one learnt must serve.
        keep = run.resumed or self.options.max_pages is not None
        self._volatile_fields = VolatileFields(notes.get("restless", {}) if keep else {})
        self._first_looks: dict[str, tuple[set[str], list[Item]]] = {}
        self._conditional_requests = ConditionalRequests(notes, run.number)
        self._sending, self._sent = False, False
        self._changes = Changes(
            context.state,
            self._visits,
            context.responses.reader,
            lambda: context.extractor,
            self._volatile_fields.fields,
            records=self.options.items == "records",
            run=run.number,
            started_at=notes.get("latest")["started_at"],
        )
        self._absences = Absences(context.state.db, self._since, run.number)
        self._heard_sites: set[str] = set()
        self._probes = ProbeRequests(self.frontier)
        self._removal_check = RemovalCheck(
            context.state,
            self._absences,
            context.responses.stored_document,
            self._changes.is_displaced,
            in_scope=lambda url: self.follower.scope.has(site_of(url)) and not self.follower.scope.denies(url),
            bury=self._gone,
        )
        if after_crawl:
            self._absences.clear()
            self._changes.index(self._since)
        if not run.resumed:
            self._guide.plan(keep_queued=not (after_crawl and finished))
            self._guide.note_outlook("before")

    def _known(self, fetch: Fetch, verdict: Verdict = Verdict.KEPT) -> PageRow | None:
        row = self.context.state.pages.get(fetch.entry.lead.key)
        return row if row and row.verdict == verdict and row.run >= self._since else None

    def _heard(self, fetch: Fetch, response: Response) -> bool:
        """Hand a probe's answer to the removal check. Returns whether it is a page to be compared after all."""
        junk, location = self.context.responses.junk(response), response.headers.get("Location")
        answer = Answer(fetch.url, response.status, junk=junk.kind if junk else None)
        if response.status in REDIRECTS and location:
            answer.location = resolve(fetch.url, crawl_settings.location_of(location))
        elif 200 <= response.status < 300:
            with suppress(Unreadable):
                document = self.context.responses.document(response)
                answer.location = self.meta_refresh(document)
                answer.document = None if answer.location else document
        self._probes.answer(fetch.entry, answer)
        if not answer.stands:
            self.dispatcher.done(fetch, End.SKIPPED, response.meta.get("download_latency", 0.0), blocked_by(junk))
        return answer.stands

    def _redirected(self, row: PageRow, response: Response) -> None:
        """A page that moves for good and takes its name along has left. Any other target may be a login."""
        target = resolve(response.url, header(response, "Location") or "") or ""
        for_good = has_moved_for_good(row, response)
        if for_good and keeps_name(row.url, target):
            self._gone(row)
        elif target and key_of(target) != row.key:
            self._absences.note(row.id, Instead.MOVE if for_good else Instead.REDIRECT, target)

    def _gone(self, row: PageRow) -> None:
        self._absences.forget(row.id)
        self._changes.page_gone(row)
        self.frontier.recall_copies(row.key, self.run.number, gone=True)

    def _unchanged(self, fetch: Fetch, row: PageRow, response: Response) -> None:
        record = self.context.state.site_stats[row.site]
        self._absences.forget(row.id)
        record.pages += 1
        record.templates[str(row.template)] += 1
        self._visits.add(row.id, row.fetched_at, time.time(), changed=False)
        self.dispatcher.done(fetch, End.FETCHED, response.meta.get("download_latency", 0.0))

    def _in_place_of_page(self, fetch: Fetch, document: Document) -> str | None:
        """What the document is, if it is not the page that was asked for."""
        row = self._known(fetch) or self._known(fetch, Verdict.GONE)
        if row is None:
            stands_in = fetch.entry.lead.hops and (is_login(document) or Notice.of(document).is_headed_missing)
            return DISPLACED if stands_in else None
        if fetch.is_probe:
            return None
        for symptom, reason in ((is_login, LOGIN), (is_shell, "an empty shell that needs JavaScript")):
            if (
                document.kind == "html"
                and symptom(document)
                and not symptom(self.context.responses.stored_document(row))
            ):
                if symptom is is_shell and row.verdict == Verdict.KEPT:  # a short "not found" looks like one
                    self._absences.note(row.id, Instead.JUNK)
                return reason
        if self._changes.is_displaced(row, document):
            self._absences.note(row.id, Instead.PAGE)
            return DISPLACED
        self._absences.forget(row.id)
        return None

    def _wants_second_look(self, row: PageRow, document: Document) -> bool:
        """Whether to download the page again at once, to see if what has changed changes on every load."""
        template, first = str(row.template), self._first_looks.pop(row.key, None)
        if first is None and (self.options.max_pages is not None or not self._volatile_fields.is_open(template)):
            return False
        items = self.context.items(self.context.extractor.read(document, template, row.layout), 0)
        if first is not None:
            if found := self._volatile_fields.learn(template, *first, items):
                remark = f"Not compared, since they differ on every load of {template}: {', '.join(found)}."
                self.context.state.site_stats[row.site].remark(remark)
            return False
        stored = self.context.state.pages.items(row.id)
        if doubts := self._volatile_fields.doubts(template, stored, items, Comparison(row.fetched_at, time.time())):
            self._first_looks[row.key] = doubts, items
        return bool(doubts)

    def _tally(self, change: Item) -> None:
        self.context.state.site_stats[site_of(change["url"])].tell(change)
        self.crawler.stats.inc_value(f"rrspider/changes/{change['change']}")

    def _idle(self) -> None:
        """What is gone is told last, when every record that moved has turned up."""
        if self._sent or self.context.checkpoints.failure is not None:
            return
        if not self._sending and not self.context.extractor.held and not self._open_inquests():
            self._sending = True
            deferred_from_coro(self._send_gone())
        raise DontCloseSpider

    def _open_inquests(self) -> bool:
        with self.context.checkpoints.writing():
            sites = [site for site in self._absences.open_sites() if site not in self._heard_sites]
            self._heard_sites.update(sites)
            for site in sites:
                self._probes.start(self._removal_check.hearing(site))
                wake_engine(self.crawler)
            return bool(sites)
        return True

    async def _send_gone(self) -> None:
        try:
            with self.context.checkpoints.writing():
                for item in self._changes.gone(self.frontier.owes):
                    await processor_of(self.crawler).send(item)
                    if self.close_reason is not None:
                        return
                    self._tally(item)
                for site, count in self._changes.whereabouts.missing().items():
                    remark = f"Records that left their page but may be on a list that was not reached: {count:,}."
                    self.context.state.site_stats[site].remark(remark)
        finally:
            self._sent = True
            wake_engine(self.crawler)
