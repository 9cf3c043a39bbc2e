"""The `refresh` spider."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from scrapy import Request, signals
from scrapy.exceptions import DontCloseSpider
from scrapy.http import Response

from rrspider._compat import wake_engine
from rrspider.context import crawl_settings
from rrspider.context.checkpoints import before_commit, before_last_commit, before_pipelines_close
from rrspider.context.owner import Item
from rrspider.context.responses import EXTENDED, FETCH, NOT_A_PAGE, REDIRECTS, Junk, header, kept_headers
from rrspider.crawl.completeness import note_urls_left
from rrspider.crawl.dispatcher import Fetch
from rrspider.crawl.duplicates import Copies, canonical_url
from rrspider.crawl.failures import GONE, LOGIN, DownloadFailure
from rrspider.crawl.frontier.base import End
from rrspider.crawl.frontier.sqlite import ArchivedUrls
from rrspider.crawl.options import ARGUMENTS as CRAWL_ARGUMENTS
from rrspider.crawl.options import CrawlOptions, advice, check_names
from rrspider.crawl.refresh.absences import Absences
from rrspider.crawl.refresh.baselines import Baselines
from rrspider.crawl.refresh.catch_up import CatchUp, Outdated
from rrspider.crawl.refresh.changes import SiteChanges
from rrspider.crawl.refresh.conditional_requests import ConditionalRequests
from rrspider.crawl.refresh.known_pages import KnownPages, StandIn
from rrspider.crawl.refresh.notices import Notice
from rrspider.crawl.refresh.removal_check import ProbeAnswer, RemovalCheck
from rrspider.crawl.refresh.revisits import RefreshFrontier, RevisitGuide
from rrspider.crawl.refresh.tracker import Tracker
from rrspider.crawl.refresh.visits import Visits
from rrspider.crawl.refresh.volatile_fields import VolatileFields
from rrspider.crawl.runs import Crawl, Run, crawl_number, last_crawl
from rrspider.crawl.seeds import Seed
from rrspider.errors import ArgumentError, counted
from rrspider.extraction import Extracted
from rrspider.extraction.fixes import Fixes
from rrspider.junk import JunkKind
from rrspider.parsing.documents import Document, Unreadable, links_of
from rrspider.parsing.documents.empty_pages import is_login, is_shell
from rrspider.parsing.urls import key_of, resolve, site_of
from rrspider.parsing.urls.modifiers import has_cursor
from rrspider.parsing.urls.shapes import keeps_name
from rrspider.pipelines.processor import processor_of
from rrspider.spiders.change_feed import ChangeFeed
from rrspider.spiders.site import SiteSpider, blocked_by, forbids_following, has_moved_for_good, link_header
from rrspider.state import PageRow, Verdict
from rrspider.state.folder import no_crawl_in
from rrspider.state.pages import digest_of
from rrspider.state.site_stats import SiteRecord

ARGUMENTS = ("changes", "max_pages", "max_pages_per_host")
CHANGES = ("all", "things")
REFUSED = (400, 422)  # what an endpoint answers to a cursor that has expired
DISPLACED = "another page in its place"


class RefreshSpider(SiteSpider):
    """Revisits the last crawl's pages, follows the links that are new, and gives only what has changed."""

    name = "refresh"
    worker = "rrspider.spiders.refresh_worker.RefreshWorker"
    moves_pages = False  # the user has their items, and gets only what changes on the site
    frontier: RefreshFrontier

    def prepare(self, arguments: dict[str, Any]) -> None:
        self._things = _wants_things(arguments.pop("changes", None))
        check_names(arguments, {*ARGUMENTS, *CRAWL_ARGUMENTS})
        if unknown := [name for name in arguments if name not in ARGUMENTS]:
            raise ArgumentError(f"refresh keeps the crawl's {unknown[0]}: it takes only {', '.join(ARGUMENTS)}")
        given = CrawlOptions.parse(arguments)
        folder = self.settings["RRSPIDER_STATE"]
        if (crawl := last_crawl(folder)) is None:
            raise no_crawl_in(folder)
        self._crawl, self._last_seeds = Crawl(crawl.all_seeds, crawl.options), crawl.seeds
        each = given.max_pages_per_host or crawl.options.max_pages_per_host
        options = replace(crawl.options, strategy="best", max_pages=given.max_pages, max_pages_per_host=each)
        self.open_context()
        self.begin(crawl.all_seeds, options, options.to_json())
        self.crawler.signals.connect(self._save, before_commit)
        self.crawler.signals.connect(self._stopped_early, before_pipelines_close)
        self.crawler.signals.connect(self._note_outlook, before_last_commit)
        self.connect_signals()
        self.crawler.signals.connect(self._idle, signals.spider_idle)

    def begin(self, seeds: list[Seed], options: CrawlOptions, purpose: dict[str, Any]) -> None:
        state = self.context.state
        before = state.notes.get("latest")
        if "round" in before["purpose"]:
            raise ArgumentError(f"{state.folder} has one worker's part of a shared crawl: set RRSPIDER_REDIS_URL")
        self.open_run(seeds, options, purpose, RefreshFrontier(state.db, options.policy))
        if not self.run.resumed:
            self.revisit_guide.plan(keep_queued=before["spider"] != "site" or before["finished_at"] is None)
            self.revisit_guide.note_outlook("before")
            note_urls_left(state)
        self.frontier.allow(self._allowance(options))
        self.frontier.reclaim()

    def _allowance(self, options: CrawlOptions) -> float:
        """Return how many URLs that the crawl left may be fetched: half of the budget, or as many as the crawl took."""
        if options.max_pages is not None:
            return options.max_pages // 2
        return self._crawl.options.max_pages or math.inf

    def open_run(
        self, seeds: list[Seed], options: CrawlOptions, purpose: dict[str, Any], frontier: RefreshFrontier
    ) -> None:
        state = self.context.state
        after_crawl = state.notes.get("latest")["spider"] == "site"
        run = Run.begin(state, self.name, purpose)
        self.since = crawl_number(state)
        ArchivedUrls(state.db).restore(self.since)
        self._visits = Visits(state.db, self.since)
        self.set_out(run, frontier, options, seeds)
        self._assemble()
        if not run.resumed:
            self.absences.close_all()
        if after_crawl:
            self.tracker.index()
            for site in {site_of(seed.url) for seed in self._last_seeds}:
                self._conclude(site, complete=False)  # what an interrupted refresh has found stays owed
                Baselines(state.db).drop_closed(site)

    def guide(self) -> RevisitGuide:
        self.revisit_guide = RevisitGuide(self.context.state, self._visits, self.frontier)
        return self.revisit_guide

    def is_owed(self, row: PageRow) -> bool:
        return row.run >= self.since

    def request_for(self, fetch: Fetch) -> Request:
        request = super().request_for(fetch)
        request.meta["dont_cache"] = True
        if NOT_A_PAGE in request.meta or fetch.is_probe:
            return request
        if (row := self.known.get(fetch.entry.lead.key, *Verdict)) is None:
            self.absences.note_new_url(fetch.entry.lead.key, fetch.entry.lead.site)
        elif row.verdict == Verdict.KEPT:
            request.method, conditions = self._conditional_requests.question(row, first_try=not fetch.entry.tries)
            request.headers.update(conditions)
            if request.method == "HEAD":
                request.meta[NOT_A_PAGE] = True
        return request

    def answer(self, fetch: Fetch, response: Response) -> Iterable[Any]:
        is_backlog = not fetch.robots and self._catch_up.is_backlog(fetch.entry.lead.key)
        with self._catch_up.adding_to_backlog() if is_backlog else nullcontext():
            return self._compared(fetch, response)

    def _compared(self, fetch: Fetch, response: Response) -> Iterable[Any]:
        if fetch.is_probe and response.status < 500 and response.status != 429 and not self._heard(fetch, response):
            return ()
        row = None if fetch.robots else self._kept(fetch)
        if row is None:
            return super().answer(fetch, response)
        headers = kept_headers(response)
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
        row, is_extended = self._kept(fetch), False
        if self.skips_error(fetch, response):
            return ()
        if self.context.responses.junk(response) is None:
            try:
                document = self.context.responses.document(response)
                if target := self.meta_refresh(document):
                    if row is not None:
                        self.absences.note(row, StandIn.REDIRECT, target)
                    self.moved(fetch, target)
                    return ()
                if not fetch.is_probe and (target := self._new_name(fetch, document)):
                    if row is not None:
                        self._gone(row)
                    self.moved(fetch, target)
                    return ()
                if reason := self._in_place_of_page(fetch, document):
                    self.skip(fetch, reason)
                    return ()
            except Unreadable:
                return super().page_arrived(fetch, response)
            if row is not None:
                if not fetch.is_probe and self._volatile_fields.wants_second_look(row, document):
                    self.dispatcher.again(fetch)
                    return ()
                is_extended = self._follow_outdated(fetch, row, response, document)
                self.tracker.keep_copy(row)
        with self._catch_up.adding_to_backlog() if is_extended else nullcontext():
            pages = super().page_arrived(fetch, response)
        if row is not None and pages:
            self.frontier.recall_copies(row.key, self.run.number, gone=False)
        return pages

    def page_failed(self, fetch: Fetch, why: DownloadFailure) -> Iterable[Any]:
        has_expired = why.status in REFUSED and has_cursor(fetch.url)
        if (why.status in GONE or has_expired) and (row := self._kept(fetch)):
            self.absences.note(row, StandIn.MISSING)
        return ()

    def drop(self, fetch: Fetch, response: Response, junk: Junk) -> None:
        """Keep the old copy: a challenge or an error page says nothing about the page that it stands in for."""
        row = self._kept(fetch)
        if row is None and self.known.get(fetch.entry.lead.key, Verdict.GONE) is None:
            super().drop(fetch, response, junk)
            return
        if row and junk.kind != JunkKind.BLOCKED:
            self.absences.note(row, StandIn.JUNK)
        self.skip_junk(fetch, junk)

    def has_kept(self, response: Response) -> bool:
        fetch: Fetch | None = response.meta.get(FETCH)
        row = self._kept(fetch) if fetch and not fetch.is_probe and response.status == 200 else None
        return row is not None and digest_of(response.body) == row.digest

    def outgoing(self, extracted: Extracted, page: int, items: list[Item]) -> list[Item]:
        self.tracker.page_read(extracted, super().outgoing(extracted, page, items))
        self._has_news = True
        return []

    def postscript(self) -> list[str]:
        return [*self.feed.remarks(), *super().postscript()]

    def fetched_nothing(self, records: list[SiteRecord]) -> bool:
        return not any(record.pages or record.changes for record in records)

    @cached_property
    def copies(self) -> Copies:
        return Copies(self.context.state.pages, self.context.responses.stored_document, since=self.since)

    def _save(self) -> None:
        self._volatile_fields.save()
        self._conditional_requests.save()

    def _note_outlook(self) -> None:
        self.revisit_guide.note_outlook("after")

    def _assemble(self) -> None:
        context, state, run = self.context, self.context.state, self.run
        self.known = known = KnownPages(
            state, self.since, context.responses.reader, lambda: context.extractor, context.options.records
        )
        self._fixes = Fixes.load(context.options.fixes)
        self._volatile_fields = VolatileFields(
            known, resumed=run.resumed, has_budget=self.options.max_pages is not None
        )
        self._conditional_requests = ConditionalRequests(state.notes, run.number)
        self.tracker = Tracker(known, self._visits, self._volatile_fields)
        self.absences = Absences(known, run.number)
        self._catch_up = CatchUp(state.db)
        self.checked_sites: set[str] = set()
        self._removal_check = RemovalCheck(known, self.absences, self.frontier.send_probe, self._in_scope, self._gone)
        self.frontier.probe_ended = self._removal_check.answer
        self.feed = ChangeFeed(self.crawler, context, self.feeds, things=self._things)
        self._has_news = True  # whether there may be changes that were not sent

    def _in_scope(self, url: str) -> bool:
        return self.follower.scope.has(site_of(url)) and not self.follower.scope.denies(url)

    def _kept(self, fetch: Fetch) -> PageRow | None:
        return self.known.get(fetch.entry.lead.key, Verdict.KEPT)

    def _heard(self, fetch: Fetch, response: Response) -> bool:
        """Hand a probe's answer to the removal check. Returns whether it is a page to be compared after all."""
        junk, location = self.context.responses.junk(response), response.headers.get("Location")
        answer = ProbeAnswer(fetch.url, response.status, junk=junk.kind if junk else None)
        if response.status in REDIRECTS and location:
            answer.location = resolve(fetch.url, crawl_settings.location_of(location))
        elif 200 <= response.status < 300:
            with suppress(Unreadable):
                document = self.context.responses.document(response)
                answer.location = self.meta_refresh(document)
                answer.document = None if answer.location else document
        self._removal_check.answer(fetch.entry, answer)
        if not answer.accepted:
            self.dispatcher.done(fetch, End.SKIPPED, response.meta.get("download_latency", 0.0), blocked_by(junk))
        return answer.accepted

    def _redirected(self, row: PageRow, response: Response) -> None:
        """Note a redirect. A page that moves for good and keeps its name has left; any other target may be a login."""
        target = resolve(response.url, header(response, "Location") or "") or ""
        for_good = has_moved_for_good(row, response)
        if for_good and keeps_name(row.url, target):
            if self._in_scope(target):
                self._gone(row)
            else:
                self.absences.note(row, StandIn.MISSING)
        elif target and key_of(target) != row.key:
            self.absences.note(row, StandIn.MOVE if for_good else StandIn.REDIRECT, target)

    def _new_name(self, fetch: Fetch, document: Document) -> str | None:
        """Return where a renamed page is now. A wiki shows it at its old address too, with a canonical link."""
        pages, target = self.context.state.pages, canonical_url(document)
        row = self.known.get(fetch.entry.lead.key, Verdict.KEPT, Verdict.GONE)
        if row is None or target is None or key_of(target) == row.key or not self._in_scope(target):
            return None
        if row.key in pages.sources_of(key_of(target)):
            return target if row.verdict == Verdict.GONE else None
        other, old = pages.get(key_of(target)), self.known.document(row)
        if (other and other.run != self.run.number) or key_of(canonical_url(old) or row.key) != row.key:
            return None
        is_renamed = old.title != document.title and not self.known.stand_in(row, document)
        return target if is_renamed else None

    def _gone(self, row: PageRow) -> None:
        self.absences.forget(row.id)
        self.tracker.page_gone(row)
        self.frontier.recall_copies(row.key, self.run.number, gone=True)

    def _unchanged(self, fetch: Fetch, row: PageRow, response: Response) -> None:
        record = self.context.state.site_stats[row.site]
        self._follow_outdated(fetch, row, response)
        self.context.state.pages.mark_current(row.id)
        self.absences.forget(row.id)
        record.pages += 1
        record.templates[str(row.template)] += 1
        self._visits.add(row.id, row.fetched_at, time.time(), changed=False)
        self.dispatcher.done(fetch, End.FETCHED, response.meta.get("download_latency", 0.0))

    def _follow_outdated(self, fetch: Fetch, row: PageRow, response: Response, new: Document | None = None) -> bool:
        """Follow a copy that an earlier release has stored. Return whether the `new` one has loads that it lacked."""
        if (outdated := self._catch_up.outdated(row.id)) is None:
            return False
        try:
            old = self.known.document(row)
        except Unreadable:
            return False
        links = "" if outdated == Outdated.LINKS else link_header(response)
        with self._catch_up.adding_to_backlog():
            self.follow(fetch, old, links, junk=False, nofollow=forbids_following(response, old))
        if outdated != Outdated.LINKS and response.meta.get(EXTENDED):
            self._catch_up.note_extended(row.id)
            return True
        if new is not None:
            self._catch_up.announce({link.url for link in links_of(new)} - {link.url for link in links_of(old)})
        return False

    def _in_place_of_page(self, fetch: Fetch, document: Document) -> str | None:
        """Return what the document is, if it is not the page that was asked for."""
        row = self.known.get(fetch.entry.lead.key, Verdict.KEPT, Verdict.GONE)
        if row is None:
            stands_in = fetch.entry.lead.hops and (is_login(document) or Notice.of(document).is_headed_missing)
            return DISPLACED if stands_in else None
        if fetch.is_probe:
            return None
        for symptom, reason in ((is_login, LOGIN), (is_shell, "an empty shell that needs JavaScript")):
            if document.kind == "html" and symptom(document) and not symptom(self.known.document(row)):
                if symptom is is_shell and row.verdict == Verdict.KEPT:  # a short "not found" looks like one
                    self.absences.note(row, StandIn.JUNK)
                return reason
        if instead := self.known.stand_in(row, document):
            self.absences.note(row, instead, Notice.of(document).digest)
            return DISPLACED
        self.absences.forget(row.id)
        return None

    def _idle(self) -> None:
        """Check the absent pages, and then tell the changes: by now every record that moved has turned up."""
        if self.context.checkpoints.failure is not None or self.feed.is_sending:
            return
        with self.context.checkpoints.writing():
            if not self.context.extractor.held and not self._start_removal_checks():
                if not self._has_news:
                    return
                self.tell(complete=True)
        raise DontCloseSpider

    def _start_removal_checks(self) -> bool:
        sites = [site for site in self.absences.open_sites() if site not in self.checked_sites]
        self.checked_sites.update(sites)
        for site in sites:
            self._has_news = True
            self._removal_check.start(site)
            wake_engine(self.crawler)
        return bool(sites)

    def open_sites(self) -> list[str]:
        """Return the sites that have items to compare."""
        return sorted({*Baselines(self.context.state.db).open_sites(), *self.absences.sites_with_new_urls()})

    def tell(self, *, complete: bool) -> None:
        """Compare the items that may have changed with their baselines, and send the changes."""
        self._has_news = False
        self.context.extractor.save()
        for site in self.open_sites():
            self._conclude(site, complete=complete)
        self.feed.send()

    def _conclude(self, site: str, *, complete: bool) -> None:
        """Put a site's changes into the outbox. It is `complete` once all its pages were asked for and checked."""
        record = self.context.state.site_stats[site]
        if complete and (rejected := self.absences.review_new_urls(site, self.tracker.page_rejected)):
            record.remark(f"Not stored: {counted(rejected, 'new page')} that may only stand in for others.")
        seen_at = 0.0 if self.known.records and self.frontier.owes(site) else self._visits.oldest_list(site)
        changes = SiteChanges(site, self.known, self._volatile_fields, self._fixes, asked=bool(self.options.fields))
        for change in changes.changes(seen_at, complete=complete):
            is_backlog = change["change"] == "new" and self._catch_up.is_backlog(key_of(change["url"]))
            if not is_backlog and not self._fixes.drops(change["template"]):
                self.feed.outbox.add(change)
        if complete:
            self._catch_up.close(site)
        for remark in changes.remarks():
            record.remark(remark)

    def _stopped_early(self) -> None:
        """Tell what is certain so far, unless that needs the other changes, or a pipeline that may have to download."""
        can_tell = not self._things and not processor_of(self.crawler).has_other_pipelines
        if self._has_news and can_tell and self.context.checkpoints.failure is None:
            with self.context.checkpoints.writing():
                self.tell(complete=False)


def _wants_things(given: object) -> bool:
    text = str(given or "all").strip()
    if text.lower() not in CHANGES:
        raise ArgumentError(f"unknown changes {text!r}: {advice(text, CHANGES)}")
    return text.lower() == "things"
