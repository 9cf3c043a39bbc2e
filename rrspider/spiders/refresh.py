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

from rrspider.crawl.changes import Changes
from rrspider.crawl.copies import Copies
from rrspider.crawl.dispatch import Fetch
from rrspider.crawl.errands import Errands
from rrspider.crawl.inquest import Answer, Inquest
from rrspider.crawl.inquiry import Inquiry
from rrspider.crawl.options import CrawlOptions
from rrspider.crawl.restless import Restless
from rrspider.crawl.revisits import RevisitGuide
from rrspider.crawl.runs import Crawl, Run, crawl_number, last_crawl
from rrspider.crawl.trouble import GONE, LOGIN, Trouble
from rrspider.documents import Document, Unreadable
from rrspider.documents.symptoms import is_login, is_shell
from rrspider.engine import wake_engine
from rrspider.errors import ArgumentError
from rrspider.extensions.feeds import check_feeds
from rrspider.extraction import Extracted
from rrspider.freshness.diff import Comparison
from rrspider.freshness.notices import Notice
from rrspider.frontier.contract import End
from rrspider.pipelines.processor import processor_of
from rrspider.spam import Kind
from rrspider.spiders import conduct
from rrspider.spiders.base import REDIRECTS
from rrspider.spiders.site import SiteSpider, blocked_by, has_moved_for_good
from rrspider.state import PageRow, Verdict
from rrspider.state.absences import Absences, Instead
from rrspider.state.folder import no_crawl_in
from rrspider.state.ledger import SiteRecord
from rrspider.state.pages import digest_of
from rrspider.state.revisits import RefreshFrontier
from rrspider.state.shelved import Shelved
from rrspider.state.visits import Visits
from rrspider.urls import key_of, resolve, site_of
from rrspider.urls.kinship import keeps_name
from rrspider.workspace import KEPT_HEADERS, NOT_A_PAGE, Item, Junk, header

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
        self.open_workspace()
        state = self.workspace.state
        before = state.notes.get("latest")
        if "round" in before["purpose"]:
            raise ArgumentError(
                f"{folder} has one worker's part of a shared crawl, which cannot be refreshed: crawl again"
            )
        run = Run.begin(state, self.name, options.to_json())
        self._since = crawl_number(state)
        Shelved(state.db).restore(self._since)
        self._visits = Visits(state.db, self._since)
        self.set_out(run, RefreshFrontier(state.db, options.policy), options, seeds)
        self._take_stock(after_crawl=before["spider"] == "site", finished=before["finished_at"] is not None)
        self.frontier.reclaim()
        self.workspace.before_commit += [self._changes.earlier.drop_compared, self._inquiry.save]
        self.workspace.at_end.append(lambda: self._guide.note_outlook("after"))
        self.attend(self.workspace)
        self.crawler.signals.connect(self._idle, signals.spider_idle)

    def guide(self) -> RevisitGuide:
        self._guide = RevisitGuide(self.workspace.state, self._visits, self.frontier)
        return self._guide

    def is_owed(self, row: PageRow) -> bool:
        return row.run >= self._since

    def request_for(self, fetch: Fetch) -> Request:
        request = super().request_for(fetch)
        if NOT_A_PAGE not in request.meta and not fetch.is_errand and (row := self._known(fetch)):
            request.method, conditions = self._inquiry.question(row, first_try=not fetch.entry.tries)
            request.headers.update(conditions)
            if request.method == "HEAD":
                request.meta[NOT_A_PAGE] = True
        return request

    def answer(self, fetch: Fetch, response: Response) -> Iterable[Any]:
        if fetch.is_errand and response.status < 500 and response.status != 429 and not self._heard(fetch, response):
            return ()
        row = None if fetch.robots else self._known(fetch)
        if row is None:
            return super().answer(fetch, response)
        headers = {name: value for name in KEPT_HEADERS if (value := header(response, name))}
        status, is_head = response.status, response.request is not None and response.request.method == "HEAD"
        if status == 304 or (is_head and status == 200):
            if self._inquiry.is_unchanged(row, status, headers):
                self._unchanged(fetch, row, response)
            else:
                self.dispatcher.again(fetch)
        elif is_head and status not in (429, 503):
            self._inquiry.head_failed(row, refused=status not in (*GONE, *REDIRECTS))
            self.dispatcher.again(fetch)
        elif status == 200 and digest_of(response.body) == row.digest:
            self._inquiry.downloaded(row, headers, same=True)
            self.workspace.state.pages.revalidate(row.id, headers)
            self._unchanged(fetch, row, response)
        else:
            if status == 200:
                self._inquiry.downloaded(row, headers, same=False)
            elif status in REDIRECTS:
                self._redirected(row, response)
            return super().answer(fetch, response)
        return ()

    def page_arrived(self, fetch: Fetch, response: Response) -> Iterable[Any]:
        row = self._known(fetch)
        if self.workspace.junk(response) is None:
            try:
                document = self.workspace.document(response)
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
                if not fetch.is_errand and self._wants_second_look(row, document):
                    self.dispatcher.again(fetch)
                    return ()
                self._changes.earlier.keep(row)
        pages = super().page_arrived(fetch, response)
        if row is not None and pages:
            self.frontier.recall_copies(row.key, self.run.number, gone=False)
        return pages

    def page_failed(self, fetch: Fetch, why: Trouble) -> Iterable[Any]:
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
        return Copies(self.workspace.state.pages, self.workspace.stored_document, since=self._since)

    def _take_stock(self, *, after_crawl: bool, finished: bool) -> None:
        workspace, run, notes = self.workspace, self.run, self.workspace.state.notes
        # Under a budget no page is downloaded twice, so what the last refresh without one learnt must serve.
        keep = run.resumed or self.options.max_pages is not None
        self._restless = Restless(notes.get("restless", {}) if keep else {})
        workspace.before_commit.append(lambda: notes.set("restless", self._restless.fields))
        self._first_looks: dict[str, tuple[set[str], list[Item]]] = {}
        self._inquiry = Inquiry(notes, run.number)
        self._sending, self._sent = False, False
        self._changes = Changes(
            workspace.state,
            self._visits,
            workspace.reader,
            lambda: workspace.extractor,
            self._restless.fields,
            records=self.options.items == "records",
            run=run.number,
            started_at=notes.get("latest")["started_at"],
        )
        self._absences = Absences(workspace.state.db, self._since, run.number)
        self._heard_sites: set[str] = set()
        self._errands = Errands(self.frontier)
        self._inquest = Inquest(
            workspace.state,
            self._absences,
            workspace.stored_document,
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
        row = self.workspace.state.pages.get(fetch.entry.lead.key)
        return row if row and row.verdict == verdict and row.run >= self._since else None

    def _heard(self, fetch: Fetch, response: Response) -> bool:
        """Hand an errand's answer to the inquest. Returns whether it is a page that is to be compared after all."""
        junk, location = self.workspace.junk(response), response.headers.get("Location")
        answer = Answer(fetch.url, response.status, junk=junk.kind if junk else None)
        if response.status in REDIRECTS and location:
            answer.location = resolve(fetch.url, conduct.location_of(location))
        elif 200 <= response.status < 300:
            with suppress(Unreadable):
                document = self.workspace.document(response)
                answer.location = self.meta_refresh(document)
                answer.document = None if answer.location else document
        self._errands.answer(fetch.entry, answer)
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
        record = self.workspace.state.ledger[row.site]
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
        if fetch.is_errand:
            return None
        for symptom, reason in ((is_login, LOGIN), (is_shell, "an empty shell that needs JavaScript")):
            if document.kind == "html" and symptom(document) and not symptom(self.workspace.stored_document(row)):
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
        if first is None and (self.options.max_pages is not None or not self._restless.is_open(template)):
            return False
        items = self.workspace.items(self.workspace.extractor.read(document, template, row.layout), 0)
        if first is not None:
            if found := self._restless.learn(template, *first, items):
                remark = f"Not compared, since they differ on every load of {template}: {', '.join(found)}."
                self.workspace.state.ledger[row.site].remark(remark)
            return False
        stored = self.workspace.state.pages.items(row.id)
        if doubts := self._restless.doubts(template, stored, items, Comparison(row.fetched_at, time.time())):
            self._first_looks[row.key] = doubts, items
        return bool(doubts)

    def _tally(self, change: Item) -> None:
        self.workspace.state.ledger[site_of(change["url"])].tell(change)
        self.crawler.stats.inc_value(f"rrspider/changes/{change['change']}")

    def _idle(self) -> None:
        """What is gone is told last, when every record that moved has turned up."""
        if self._sent or self.workspace.failure is not None:
            return
        if not self._sending and not self.workspace.extractor.held and not self._open_inquests():
            self._sending = True
            deferred_from_coro(self._send_gone())
        raise DontCloseSpider

    def _open_inquests(self) -> bool:
        with self.workspace.writing():
            sites = [site for site in self._absences.open_sites() if site not in self._heard_sites]
            self._heard_sites.update(sites)
            for site in sites:
                self._errands.start(self._inquest.hearing(site))
                wake_engine(self.crawler)
            return bool(sites)
        return True

    async def _send_gone(self) -> None:
        try:
            with self.workspace.writing():
                for item in self._changes.gone(self.frontier.owes):
                    await processor_of(self.crawler).send(item)
                    if self.close_reason is not None:
                        return
                    self._tally(item)
                for site, count in self._changes.whereabouts.missing().items():
                    remark = f"Records that left their page but may be on a list that was not reached: {count:,}."
                    self.workspace.state.ledger[site].remark(remark)
        finally:
            self._sent = True
            wake_engine(self.crawler)
