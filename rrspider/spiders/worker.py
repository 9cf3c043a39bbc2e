"""The `site` spider as one worker of a shared crawl. Only RRSPIDER_REDIS_URL loads this module."""

from __future__ import annotations

import logging
import secrets
from collections.abc import AsyncIterator, Callable, Iterable
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider
from scrapy.http import Response
from scrapy.utils.asyncio import call_later
from twisted.python.failure import Failure

from rrspider._compat import wake_engine
from rrspider.context.checkpoints import CHECKPOINT_SECONDS, after_commit, before_last_commit, page_done
from rrspider.context.responses import FETCH
from rrspider.crawl.cluster.connection import Interrupts, RedisLink
from rrspider.crawl.cluster.handover import HostState, SharedLikenesses, SharedTemplateStore
from rrspider.crawl.cluster.session import Heartbeat, MemberStatus, Noted, WorkerSession, crawl_id, name_of
from rrspider.crawl.cluster.site_queue import note_holder
from rrspider.crawl.cluster.worker_frontier import WorkerFrontier
from rrspider.crawl.dispatcher import Fetch
from rrspider.crawl.frontier.base import SEED, Policy
from rrspider.crawl.frontier.examples import Examples
from rrspider.crawl.frontier.sqlite import ArchivedUrls, SqliteFrontier
from rrspider.crawl.options import CrawlOptions
from rrspider.crawl.runs import Crawl, Run, remember_crawl, remember_credentials
from rrspider.crawl.seeds import Seed
from rrspider.errors import ArgumentError, counted
from rrspider.spiders.site import SiteSpider
from rrspider.state.site_stats import SiteRecord

logger = logging.getLogger(__name__)

MIN_LEASE = 2 * CHECKPOINT_SECONDS
NOTE = "worker"  # its id when it last joined


class WorkerSpider(SiteSpider):
    shares = True
    moves_pages = False  # some are with other workers
    session: WorkerSession
    share: WorkerFrontier

    def begin(self, seeds: list[Seed], options: CrawlOptions, purpose: dict[str, Any]) -> None:
        self.session = session = session_for(self.crawler, crawl_id(purpose), options.policy)
        self.open_context()
        state = self.context.state
        self.context.checkpoints.sync_to_disk()
        former = state.notes.get(NOTE, "")
        session.join(name_of(former) or secrets.token_hex(4), former, unfinished_round(state.notes.get("latest")))
        self._came_late = session.standing == MemberStatus.FINISHED
        logger.info("Joined the shared crawl %s at %s as %s", session.crawl, session.link.address, session.worker)
        run = Run.begin(state, self.name, purpose | {"round": session.round})
        remember_crawl(state, Crawl(seeds, options))
        remember_credentials(state, seeds)
        self._fetched = SqliteFrontier(state.db, options.policy)  # for a refresh
        self._sites_with_pages: set[str] = set()
        self._unanswered = 0  # requests
        if not run.resumed:
            self._fetched.clear()
            Examples.begin(state, seeds)
        state.likeness = self._likenesses = SharedLikenesses(state.db, session)
        ArchivedUrls(state.db).clear()
        state.notes.set(NOTE, session.worker)
        self._heartbeat = Heartbeat(session)
        self.share = WorkerFrontier(session, self)
        state.templates = template_store = SharedTemplateStore(
            state, session, lambda site: self.share.leases.owns(site), run.number
        )
        self.set_out(run, self.share, options, seeds)
        self._host_state = HostState(session, self.dispatcher, state.site_stats, self.follower.traps.tokens)
        template_store.offer()
        if not session.totals.sown:
            self.follower.sow()
            session.ask("sown")
        self._connect_cluster()

    async def start(self) -> AsyncIterator[Any]:
        """Commit, and yield nothing.

        Pages that an interruption left without items are queued in Redis again, and may be another's by now.
        """
        self.context.checkpoints.commit()
        return
        yield

    def request_for(self, fetch: Fetch) -> Request:
        lead = fetch.entry.lead
        if lead.flags & SEED:
            self.context.state.site_stats[lead.site].seed = True
        self._host_state.write(lead.site)
        self.session.flush()
        request = super().request_for(fetch)
        self._unanswered += 1
        return request

    def page_arrived(self, fetch: Fetch, response: Response) -> Iterable[Any]:
        pages = list(super().page_arrived(fetch, response))
        for page in pages:
            self.share.inflight.hold(fetch.entry, page._stored.id)
            self._fetched.remember(fetch.entry)
            if (site := fetch.entry.lead.site) not in self._sites_with_pages:
                self._sites_with_pages.add(site)
                note_holder(self.session, site)
        return pages

    def receive(self, site: str, noted: Noted | None) -> None:
        self.context.extractor.forget(site)
        self._host_state.adopt(site, noted)
        self._likenesses.adopt(site)
        self.follower.examples.forget(site)

    def hurry(self, site: str) -> None:
        self.context.extractor.hurry(site)

    def fetched_nothing(self, records: list[SiteRecord]) -> bool:
        return not self.session.totals.fetched and any(record.skipped or record.stopped for record in records)

    def postscript(self) -> list[str]:
        whole = f"{counted(self.session.totals.fetched, 'page')} in the shared crawl {self.session.crawl}"
        lines = [f"That is this worker's part of {whole}. Export with --also DIR for each other worker's folder."]
        if self._came_late:
            lines.append("The others had finished it already. The same command now starts it anew.")
        return lines

    def _connect_cluster(self) -> None:
        self.crawler.signals.connect(self._page_done, page_done)
        self.crawler.signals.connect(self._committed, after_commit)
        self.crawler.signals.connect(self._leave, before_last_commit)
        self.crawler.signals.connect(self._idle, signals.spider_idle)
        self.crawler.signals.connect(self._disown_seeds, signals.spider_closed)
        if self.feeds and not any(feed.is_written_as_it_goes for feed in self.feeds):
            logger.warning("If this worker dies, only its state folder can complete its output: prefer JSON Lines")

    def _answered(self, response: Response) -> Iterable[Any]:
        return self._if_still_ours(response.meta[FETCH], super()._answered, response)

    def _failed(self, failure: Failure) -> Iterable[Any]:
        return self._if_still_ours(failure.request.meta[FETCH], super()._failed, failure)  # type: ignore[attr-defined]

    def _if_still_ours(self, fetch: Fetch, handle: Callable[[Any], Iterable[Any]], outcome: object) -> Iterable[Any]:
        self._unanswered -= 1
        with self.context.checkpoints.writing():
            if self.share.has(fetch.entry):
                output = handle(outcome)
                self._host_state.write(fetch.entry.lead.site)
                self._tell_ranker()
                self.session.flush()
                return output
        return ()

    def _tell_ranker(self) -> None:
        done = self.share.done_elsewhere
        priorities = {key: priority for one in done for key, priority in self.follower.guide.taken(one).items()}
        done.clear()
        self.share.rerank(priorities)

    def may_request(self) -> bool:
        with self.context.checkpoints.writing():
            return self.session.holds()
        return False

    def may_emit(self, page: int) -> bool:
        """Return whether the page's items may be sent.

        No item bears a name that the site's next worker would not know.
        """
        self.context.extractor.save()
        return self.session.holds() and self.share.inflight.send(page)

    def _committed(self) -> None:
        self._heartbeat.pulse()
        self.share.committed()
        if self.close_reason is None:
            self.share.review()
        if self.session.standing != MemberStatus.MEMBER:
            self._stand_down()
        if self.session.woken:
            wake_engine(self.crawler)

    def _stand_down(self) -> None:
        if self.share.leases.owned:
            if self.session.standing == MemberStatus.EVICTED or self.share.inflight:
                logger.warning("This worker was away too long (RRSPIDER_REDIS_LEASE): its hosts have passed to others")
                self.context.drop_extractor()
            self.share.forfeit()
            self.dispatcher.reset()
        # A request that still waits in the downloader would be let through once the worker is a member again.
        must_wait = self.close_reason or self._unanswered
        if self.session.standing == MemberStatus.EVICTED and not must_wait:
            self.share.forfeit()
            self.session.rejoin()
            self.context.state.notes.set(NOTE, self.session.worker)

    def _idle(self) -> None:
        """Keep an idle worker open.

        All workers end when the crawl does, and not before: another may die and leave its hosts.
        """
        if not self.context.extractor.held:
            self.share.inflight.give_up_held()
        self.context.checkpoints.commit()
        if self.session.standing != MemberStatus.FINISHED:
            raise DontCloseSpider

    def _disown_seeds(self) -> None:
        """Drop the records of seeds that this worker never had.

        A seed that fell to another worker is not one that this worker failed to fetch.
        """
        with self.context.checkpoints.writing():
            site_stats = self.context.state.site_stats
            for record in site_stats:
                if record.seed and not (record.pages or record.skipped or record.moved_to):
                    site_stats[record.site].seed = False

    def _page_done(self, page: int) -> None:
        self.share.inflight.sent(page)

    def _leave(self) -> None:
        self._heartbeat.stop()
        self.crawler.signals.disconnect(self._committed, after_commit)
        self.session.leave()
        self.share.forfeit()


def session_for(crawler: Crawler, crawl: str, policy: Policy) -> WorkerSession:
    """Return a session that has yet to join. Raises `UserError`."""
    settings, interrupts = crawler.settings, Interrupts()
    lease = settings.getfloat("RRSPIDER_REDIS_LEASE")
    if not MIN_LEASE <= lease <= 86400:
        raise ArgumentError(f"RRSPIDER_REDIS_LEASE must be from {MIN_LEASE:g} to 86400 seconds, not {lease:g}")
    link = RedisLink(
        str(settings["RRSPIDER_REDIS_URL"]), settings.getfloat("RRSPIDER_REDIS_PATIENCE"), interrupts.has_come
    )
    call_later(0, interrupts.watch)  # by then Scrapy has installed its handlers
    link.warn_of_eviction()
    return WorkerSession(link, crawl, policy, lease)


def unfinished_round(latest: dict[str, Any] | None) -> str:
    return str(latest["purpose"].get("round", "")) if latest and latest["finished_at"] is None else ""
