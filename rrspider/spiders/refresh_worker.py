"""The `refresh` spider as one worker of a shared refresh. Only RRSPIDER_REDIS_URL loads this module."""

from __future__ import annotations

import secrets
import time
from collections.abc import AsyncIterator
from typing import Any

from scrapy.exceptions import DontCloseSpider

from rrspider._compat import wake_engine
from rrspider.context.checkpoints import after_commit, before_last_commit
from rrspider.crawl.cluster.session import Heartbeat, MemberStatus, crawl_id, name_of
from rrspider.crawl.cluster.site_queue import REFRESH, SiteQueue
from rrspider.crawl.frontier.base import Policy
from rrspider.crawl.options import CrawlOptions
from rrspider.crawl.refresh.baselines import Baselines
from rrspider.crawl.refresh.revisits import SomeSitesFrontier
from rrspider.crawl.runs import crawl_number, purpose_of
from rrspider.crawl.seeds import Seed
from rrspider.errors import ArgumentError, counted
from rrspider.parsing.urls import site_of
from rrspider.spiders.refresh import RefreshSpider
from rrspider.spiders.worker import NOTE, session_for, unfinished_round
from rrspider.state.site_stats import SiteRecord
from rrspider.state.snapshots import restore, snapshot_of

OFFERED = "offered"  # a note: the run of the crawl whose pages this folder has given to Redis


class RefreshWorker(RefreshSpider):
    """Takes some sites with their pages from Redis, refreshes them as one machine would, and puts them back."""

    shares = True
    frontier: SomeSitesFrontier

    def begin(self, seeds: list[Seed], options: CrawlOptions, purpose: dict[str, Any]) -> None:
        state, latest = self.context.state, self.context.state.notes.get("latest")
        if options.max_pages is not None:
            raise ArgumentError("a shared refresh has no max_pages: use max_pages_per_host")
        if latest["spider"] == self.name and latest["finished_at"] is None and "round" not in latest["purpose"]:
            raise ArgumentError(f"{state.folder} has an unfinished refresh: finish it without RRSPIDER_REDIS_URL")
        crawl = crawl_id(purpose_of(seeds, self._crawl.options)) + REFRESH
        self.session = session = session_for(self.crawler, crawl, Policy())
        self.context.checkpoints.sync_to_disk()
        former = state.notes.get(NOTE, "")
        unfinished = unfinished_round(latest) if latest["spider"] == self.name else ""
        session.join(name_of(former) or secrets.token_hex(4), former, unfinished)
        self._heartbeat, self._queue = Heartbeat(session), SiteQueue(session)
        self._refreshed: list[str] = []
        self._waiting: set[str] = set()
        self._wait_until = time.monotonic() + self.settings.getfloat("RRSPIDER_REDIS_PATIENCE")
        state.notes.set(NOTE, session.worker)
        self._offer_pages()
        Baselines(state.db).drop_open()  # whoever gets their sites will find these changes again
        if not unfinished:  # an absence must seem to be from a run between the crawl and this one
            state.notes.set("run", state.notes.get("run") + 1)
        self.open_run(seeds, options, purpose | {"round": session.round}, SomeSitesFrontier(state.db, options.policy))
        self.absences.close_all()
        self.crawler.signals.connect(self._committed, after_commit)
        self.crawler.signals.connect(self._leave, before_last_commit)

    async def start(self) -> AsyncIterator[Any]:
        """Yield nothing: the sites that an interruption left unfinished are queued in Redis again."""
        self.context.checkpoints.commit()
        return
        yield

    def may_request(self) -> bool:
        with self.context.checkpoints.writing():
            return self.session.holds()
        return False

    def tell(self, *, complete: bool) -> None:
        if complete and (self.session.holds() or not self._queue.taken):
            super().tell(complete=True)

    def open_sites(self) -> list[str]:
        return [site for site in super().open_sites() if site in self._queue.taken]

    def fetched_nothing(self, records: list[SiteRecord]) -> bool:
        return bool(self._refreshed) and super().fetched_nothing(records)

    def postscript(self) -> list[str]:
        whole = counted(self.session.totals.fetched, "site")
        lines = [f"That is this worker's part of {whole} in the shared refresh. The others' feeds have the rest."]
        if self._waiting:
            why = "as a worker of the crawl has not brought its pages: run the refresh on its folder too"
            lines.append(f"! Not refreshed, {why}: {', '.join(sorted(self._waiting))}")
        return [*self.feed.remarks(), *lines]

    def _offer_pages(self) -> None:
        state, since = self.context.state, crawl_number(self.context.state)
        if state.notes.get(OFFERED) != since:
            sites = {site for site, *_ in state.pages.counts()}
            if not all(self._queue.offer(site, snapshot_of(state.db, site, since)) for site in sorted(sites)):
                return
            state.notes.set(OFFERED, since)
        self._queue.offered_all()

    def _committed(self) -> None:
        self._heartbeat.pulse()
        if self.close_reason is not None:
            return
        if not self.session.totals.sown and self.session.standing == MemberStatus.MEMBER:
            self._waiting = self._queue.sow(site_of(seed.url) for seed in self.seeds)
            if not self._waiting or time.monotonic() > self._wait_until:
                self.session.ask("sown")
        self._queue.review()
        if self.session.standing == MemberStatus.EVICTED or (self._queue.taken and not self.session.holds()):
            self.context.checkpoints.fail("this worker was away too long (RRSPIDER_REDIS_LEASE)")
        wake_engine(self.crawler)

    def _idle(self) -> None:
        """Put back the sites whose changes have been told, and take further ones. All workers end together."""
        super()._idle()
        checkpoints, db = self.context.checkpoints, self.context.state.db
        if self._queue.taken and not self.feed.is_sending:
            checkpoints.commit()
        if checkpoints.failure is None and not self.feed.is_sending:
            with checkpoints.writing():
                for site in list(self._queue.taken):
                    self._queue.finish(site, snapshot_of(db, site, self.since))
                if sites := self._queue.take():
                    self._receive(sites)
        if checkpoints.failure is None and self.session.standing != MemberStatus.FINISHED:
            raise DontCloseSpider

    def _receive(self, sites: list[str]) -> None:
        state = self.context.state
        for site in sites:
            restore(state.db, site, self._queue.snapshots(site), self.since, self.run.number - 1)
            self.context.extractor.forget(site)
            self.follower.examples.forget(site)
            self.tracker.index(site)
        self._refreshed += sites
        self.frontier.restrict(sites, self.since)
        self.follower.sow(sites)
        self.revisit_guide.plan(keep_queued=False)
        self.revisit_guide.note_outlook("before", sites)
        self.frontier.reclaim()
        wake_engine(self.crawler)

    def _note_outlook(self) -> None:
        self.revisit_guide.note_outlook("after", self._refreshed)

    def _leave(self) -> None:
        self._heartbeat.stop()
        self.crawler.signals.disconnect(self._committed, after_commit)
        self.session.leave()
