"""The `site` spider as one worker of a shared crawl. Only RRSPIDER_REDIS_URL loads this module."""

from __future__ import annotations

import logging
import secrets
import signal
from collections.abc import AsyncIterator, Callable, Iterable
from typing import Any

from scrapy import Request, signals
from scrapy.exceptions import DontCloseSpider
from scrapy.http import Response
from twisted.python.failure import Failure

from rrspider.cluster.heartbeat import Heartbeat
from rrspider.cluster.link import Link
from rrspider.cluster.memos import Memos
from rrspider.cluster.session import Noted, Session, Standing, crawl_id, name_of
from rrspider.cluster.share import Share
from rrspider.cluster.shelf import SharedShelf
from rrspider.crawl.dispatch import Fetch
from rrspider.crawl.options import CrawlOptions
from rrspider.crawl.runs import Crawl, Run, remember_crawl, remember_credentials
from rrspider.crawl.seeds import Seed
from rrspider.engine import wake_engine
from rrspider.errors import ArgumentError
from rrspider.extensions.feeds import is_written_as_it_goes
from rrspider.frontier.contract import SEED
from rrspider.spiders.base import FETCH
from rrspider.spiders.site import SiteSpider
from rrspider.state.frontier import SqliteFrontier
from rrspider.state.ledger import SiteRecord
from rrspider.state.shelved import Shelved
from rrspider.terminal import counted
from rrspider.workspace import CHECKPOINT_SECONDS

logger = logging.getLogger(__name__)

MIN_LEASE = 2 * CHECKPOINT_SECONDS
NOTE = "worker"  # its id when it last joined


class WorkerSpider(SiteSpider):
    shares = True
    session: Session
    share: Share

    def begin(self, seeds: list[Seed], options: CrawlOptions, purpose: dict[str, Any]) -> None:
        self.session = session = self._session(options, purpose)
        self.open_workspace()
        state = self.workspace.state
        self.workspace.outlast_power_cuts()
        former = state.notes.get(NOTE, "")
        session.join(name_of(former) or secrets.token_hex(4), former, _unfinished_round(state.notes.get("latest")))
        self._came_late = session.standing == Standing.FINISHED
        logger.info("Joined the shared crawl %s at %s as %s", session.crawl, session.link.address, session.worker)
        run = Run.begin(state, self.name, purpose | {"round": session.round})
        remember_crawl(state, Crawl(seeds, options))
        remember_credentials(state, seeds)
        SqliteFrontier(state.db, options.policy).clear()
        Shelved(state.db).clear()
        state.notes.set(NOTE, session.worker)
        self._heartbeat = Heartbeat(session)
        self.share = Share(session, self)
        state.templates = shelf = SharedShelf(state, session, lambda site: self.share.tenancy.owns(site), run.number)
        self.set_out(run, self.share, options, seeds)
        self._memos = Memos(session, self.dispatcher, state.ledger, self.follower.traps.tokens)
        shelf.offer()
        if not session.totals.sown:
            self.follower.sow()
            session.ask("sown")
        self._attend_cluster()

    async def start(self) -> AsyncIterator[Any]:
        """Pages that an interruption left without items are queued in Redis again, and may be another's by now."""
        self.workspace.checkpoint()
        return
        yield

    def request_for(self, fetch: Fetch) -> Request:
        lead = fetch.entry.lead
        if lead.flags & SEED:
            self.workspace.state.ledger[lead.site].seed = True
        self._memos.write(lead.site)
        self.session.flush()
        return super().request_for(fetch)

    def page_arrived(self, fetch: Fetch, response: Response) -> Iterable[Any]:
        pages = list(super().page_arrived(fetch, response))
        for page in pages:
            self.share.receipts.hold(fetch.entry, page._stored.id)
        return pages

    def receive(self, site: str, noted: Noted | None) -> None:
        self.workspace.extractor.forget(site)
        self._memos.adopt(site, noted)

    def hurry(self, site: str) -> None:
        self.workspace.extractor.hurry(site)

    def fetched_nothing(self, records: list[SiteRecord]) -> bool:
        return not self.session.totals.fetched and any(record.skipped or record.stopped for record in records)

    def postscript(self) -> list[str]:
        whole = f"{counted(self.session.totals.fetched, 'page')} in the shared crawl {self.session.crawl}"
        lines = [f"That is this worker's part of {whole}. Export with --also DIR for each other worker's folder."]
        return lines + ["The others had finished it already. The same command now starts it anew."] * self._came_late

    def _session(self, options: CrawlOptions, purpose: dict[str, Any]) -> Session:
        settings = self.settings
        lease = settings.getfloat("RRSPIDER_REDIS_LEASE")
        if not MIN_LEASE <= lease <= 86400:
            raise ArgumentError(f"RRSPIDER_REDIS_LEASE must be from {MIN_LEASE:g} to 86400 seconds, not {lease:g}")
        link = Link(str(settings["RRSPIDER_REDIS_URL"]), settings.getfloat("RRSPIDER_REDIS_PATIENCE"), _is_told_to_stop)
        return Session(link, crawl_id(purpose), options.policy, lease)

    def _attend_cluster(self) -> None:
        workspace = self.workspace
        workspace.may_request = self._may_request
        workspace.may_emit = self._may_emit
        workspace.page_done = lambda page: self.share.receipts.sent(page)
        workspace.after_commit.append(self._committed)
        workspace.at_end.append(self._leave)
        self.crawler.signals.connect(self._idle, signals.spider_idle)
        self.crawler.signals.connect(self._disown_seeds, signals.spider_closed)
        feeds = self.settings.getdict("FEEDS").values()
        if feeds and not any(map(is_written_as_it_goes, feeds)):
            logger.warning("If this worker dies, only its state folder can complete its output: prefer JSON Lines")

    def _answered(self, response: Response) -> Iterable[Any]:
        return self._if_still_ours(response.meta[FETCH], super()._answered, response)

    def _failed(self, failure: Failure) -> Iterable[Any]:
        return self._if_still_ours(failure.request.meta[FETCH], super()._failed, failure)  # type: ignore[attr-defined]

    def _if_still_ours(self, fetch: Fetch, handle: Callable[[Any], Iterable[Any]], outcome: object) -> Iterable[Any]:
        with self.workspace.writing():
            if self.share.has(fetch.entry):
                output = handle(outcome)
                self._memos.write(fetch.entry.lead.site)
                self._tell_ranker()
                self.session.flush()
                return output
        return ()

    def _tell_ranker(self) -> None:
        done = self.share.done_elsewhere
        priorities = {key: priority for one in done for key, priority in self.follower.guide.taken(one).items()}
        done.clear()
        self.share.rerank(priorities)

    def _may_request(self) -> bool:
        with self.workspace.writing():
            return self.session.holds()
        return False

    def _may_emit(self, page: int) -> bool:
        """No item bears a name that the site's next worker would not know."""
        self.workspace.extractor.save()
        return self.session.holds() and self.share.receipts.send(page)

    def _committed(self) -> None:
        self._heartbeat.pulse()
        self.share.committed()
        if self.close_reason is None:
            self.share.review()
        if self.session.standing != Standing.MEMBER:
            self._stand_down()
        if self.session.woken:
            wake_engine(self.crawler)

    def _stand_down(self) -> None:
        if self.share.tenancy.owned:
            if self.session.standing == Standing.EVICTED or self.share.receipts:
                logger.warning("This worker was away too long (RRSPIDER_REDIS_LEASE): its hosts have passed to others")
                self.workspace.drop_extractor()
            self.share.forfeit()
            self.dispatcher.reset()
        # A request that still waits in the downloader would be let through once the worker is a member again.
        must_wait = self.close_reason or self.crawler.engine.downloader.active
        if self.session.standing == Standing.EVICTED and not must_wait:
            self.share.forfeit()
            self.session.rejoin()
            self.workspace.state.notes.set(NOTE, self.session.worker)

    def _idle(self) -> None:
        """All workers end when the crawl does, and not before: another may die and leave its hosts."""
        if not self.workspace.extractor.held:
            self.share.receipts.give_up_held()
        self.workspace.checkpoint()
        if self.session.standing != Standing.FINISHED:
            raise DontCloseSpider

    def _disown_seeds(self) -> None:
        """A seed that fell to another worker is not one that this worker failed to fetch."""
        with self.workspace.writing():
            ledger = self.workspace.state.ledger
            for record in ledger:
                if record.seed and not (record.pages or record.skipped or record.moved_to):
                    ledger[record.site].seed = False

    def _leave(self) -> None:
        self._heartbeat.stop()
        self.workspace.after_commit.remove(self._committed)
        self.session.leave()
        self.share.forfeit()


def worker_for(spider: type) -> type[WorkerSpider]:
    if spider is not SiteSpider:
        raise ArgumentError("only `crawl site` can be shared (RRSPIDER_REDIS_URL): run it again for fresh items")
    return WorkerSpider


def _unfinished_round(latest: dict[str, Any] | None) -> str:
    return str(latest["purpose"].get("round", "")) if latest and latest["finished_at"] is None else ""


def _is_told_to_stop() -> bool:
    """The reactor can't say so while we wait for Redis, but Scrapy's handler of signals replaces itself at once."""
    return getattr(signal.getsignal(signal.SIGINT), "__name__", "") == "_signal_kill"
