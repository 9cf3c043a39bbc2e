"""What to fetch next. A URL stays in the frontier until its site is due, so the choice is made late."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass

from rrspider.crawl.failures import BLOCKED, DownloadFailure
from rrspider.crawl.follower import Follower
from rrspider.crawl.frontier.base import BARE, PROBE, SEED, SITEMAP, TURNED_AWAY, End, Entry, Frontier
from rrspider.crawl.politeness import MAX_REDIRECTS, HostQueue, Pace, PolitenessSettings, Rules
from rrspider.parsing.urls import origin_of
from rrspider.state.site_stats import SiteStats

MAX_FAILURES = 10  # URLs in a row, each with its retries, before a site is given up
MAX_RULES = 5000  # origins whose robots.txt is kept in memory
MAX_REFUSALS = 2000  # in one call, so that a million forbidden URLs don't hold up the downloads


@dataclass(frozen=True)
class Patience:
    retries: int = 2
    max_pause: float = 600.0
    agent: str | None = "rrspider"  # None: robots.txt is not obeyed


@dataclass(slots=True)
class Fetch:
    """A request that is under way: for the entry, or for the robots.txt that it waits on."""

    url: str
    entry: Entry
    robots: bool = False
    tries: int = 0  # of the robots.txt
    hops: int = 0
    ended: bool = False

    @property
    def is_probe(self) -> bool:
        return not self.robots and bool(self.entry.lead.flags & PROBE)


class Dispatcher:
    """Every fetch that `next` gives out must come back through `done`, `failed` or one of the `robots_` methods.

    An entry that ends for a passing reason ends with `tries` above zero, by which a refresh knows to ask for it again.
    """

    def __init__(
        self,
        frontier: Frontier,
        follower: Follower,
        site_stats: SiteStats,
        politeness: PolitenessSettings,
        patience: Patience,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._frontier = frontier
        self._follower = follower
        self._site_stats = site_stats
        self._patience = patience
        self._clock = clock
        self._politeness = politeness
        self._host_queue = HostQueue(politeness)
        self._rules: dict[str, Rules] = {}
        self._asking: dict[str, Fetch | None] = {}  # by site: the next request for its robots.txt; None if under way
        self._stopped: dict[str, str] = {}  # the sites that were given up, and why

    def pending(self) -> bool:
        self._wake_sites()
        if self._frontier.spent():
            return self._host_queue.active > 0
        return bool(self._host_queue) or self._frontier.expecting()

    def wait(self) -> float | None:
        return self._host_queue.wait(self._clock())

    def pace(self, site: str) -> Pace:
        return self._host_queue.pace(site)

    def reset(self) -> None:
        """Forget the sites' turns and the fetches that are under way, none of which may come back."""
        self._host_queue = HostQueue(self._politeness)
        self._asking.clear()

    def next(self) -> Fetch | None:
        for _ in range(MAX_REFUSALS):
            self._wake_sites()
            now = self._clock()
            site = self._host_queue.turn(now)
            if site is None:
                break
            if fetch := self._fetch_from(site, now):
                self._host_queue.start(site, now)
                return fetch
        return None

    def refusal(self, url: str) -> str | None:
        """Return why robots.txt, as far as it is known, forbids the URL."""
        rules = self._rules.get(origin_of(url))
        return rules.refusal(url) if rules else None

    def done(self, fetch: Fetch, end: End, latency: float = 0.0, blocked: str | None = None) -> None:
        """Record the site's answer. With `blocked`, it sent a challenge in place of the page."""
        site = fetch.entry.lead.site
        pace = self._host_queue.pace(site)
        if blocked:
            fetch.entry.tries += 1
            pace.struggled(self._clock())
            self._count_failure(site, blocked)
        else:
            pace.answered(latency, self._clock())
            pace.failures = 0
            if self._patience.agent is None and fetch.entry.lead.flags & SEED:  # no robots.txt leads to the sitemap
                self._follower.offer_sitemaps(fetch.entry, [])
        self._release(fetch)
        self._end(fetch.entry, end)

    def again(self, fetch: Fetch) -> None:
        """Put back an entry that was answered and needs one more request."""
        self._host_queue.pace(fetch.entry.lead.site).answered(0.0, self._clock())
        self._release(fetch)
        self._frontier.put_back(fetch.entry)

    def failed(self, fetch: Fetch, trouble: DownloadFailure) -> bool:
        """Try again later, or give the URL up. Returns whether it was given up."""
        entry, site = fetch.entry, fetch.entry.lead.site
        self.spare(site, trouble)
        self._release(fetch)
        if fetch.robots:
            self._robots_failed(fetch, trouble)
        elif trouble.no_tls and entry.lead.flags & BARE:
            self._refuse(entry, trouble)
        elif trouble.retry and entry.tries < self._patience.retries and site not in self._stopped:
            entry.tries += 1
            self._frontier.put_back(entry)
        else:
            if trouble.outage:
                self._count_failure(site, trouble.reason)
            if trouble.retry or trouble.strain or trouble.outage:
                entry.tries += 1
            elif trouble.reason.startswith(BLOCKED):
                entry.lead = entry.lead._replace(flags=entry.lead.flags | TURNED_AWAY)
            self._refuse(entry, trouble)
            return True
        return False

    def robots_moved(self, fetch: Fetch, url: str | None) -> None:
        if url is None or fetch.hops >= MAX_REDIRECTS:
            self.robots_read(fetch, 404, b"")
        else:
            self._release(fetch)
            self._ask_again(Fetch(url, fetch.entry, True, fetch.tries, fetch.hops + 1))

    def robots_read(self, fetch: Fetch, status: int, body: bytes) -> None:
        self._host_queue.pace(fetch.entry.lead.site).answered(0.0, self._clock())
        self._release(fetch)
        self._adopt(fetch.entry, Rules.read(status, body, self._patience.agent or "", self._clock()))

    def _release(self, fetch: Fetch) -> None:
        fetch.ended = True
        self._host_queue.finish(fetch.entry.lead.site)

    def _wake_sites(self) -> None:
        for site in self._frontier.woken():
            self._host_queue.wake(site)

    def _fetch_from(self, site: str, now: float) -> Fetch | None:
        if site in self._asking:
            fetch, self._asking[site] = self._asking[site], None
            if fetch is None:
                self._host_queue.rest(site)
            return fetch
        entry = self._frontier.take(site)
        if entry is None:
            self._host_queue.rest(site)
            return None
        url = entry.lead.url
        reason = self._stopped.get(site) or self._follower.veto(entry)
        if reason is None and self._patience.agent is not None:
            origin = origin_of(url)
            if origin not in self._rules or self._rules[origin].expires <= now:
                self._asking[site] = None
                return Fetch(f"{origin}/robots.txt", entry, robots=True)
            reason = self._rules[origin].refusal(url)
        if reason is None:
            return Fetch(url, entry)
        rules = self._rules.get(origin_of(url))
        if site in self._stopped or (rules and rules.closed):
            entry.tries += 1
        self._refuse(entry, DownloadFailure(reason))
        self._host_queue.wake(site)
        return None

    def _ask_again(self, fetch: Fetch) -> None:
        self._asking[fetch.entry.lead.site] = fetch
        self._host_queue.wake(fetch.entry.lead.site)

    def _robots_failed(self, fetch: Fetch, trouble: DownloadFailure) -> None:
        entry, now = fetch.entry, self._clock()
        if trouble.no_tls and entry.lead.flags & BARE and not fetch.hops:
            del self._asking[entry.lead.site]
            self._refuse(entry, trouble)
            self._host_queue.wake(entry.lead.site)
        elif trouble.retry and fetch.tries < self._patience.retries and entry.lead.site not in self._stopped:
            self._ask_again(Fetch(fetch.url, entry, True, fetch.tries + 1, fetch.hops))
        elif (earlier := self._rules.get(origin_of(entry.lead.url))) and not earlier.closed:
            earlier.expires = Rules.unreachable("", now).expires  # RFC 9309, section 2.4: the stale copy may serve
            self._adopt(entry, earlier)
        elif trouble.status:
            self._adopt(entry, Rules.read(trouble.status, b"", "", now))
        else:
            self._adopt(entry, Rules.unreachable(trouble.reason, now))

    def _adopt(self, entry: Entry, rules: Rules) -> None:
        site = entry.lead.site
        if len(self._rules) >= MAX_RULES:
            del self._rules[next(iter(self._rules))]
        self._rules[origin_of(entry.lead.url)] = rules
        del self._asking[site]
        if rules.delay > self._patience.max_pause:
            self.stop(site, f"robots.txt asks for {rules.delay:.0f} s between requests (RRSPIDER_MAX_PAUSE)")
        else:
            self._host_queue.pace(site).slow_to(rules.delay)
        self._frontier.put_back(entry)
        self._host_queue.wake(site)
        if not rules.closed:
            self._follower.offer_sitemaps(entry, rules.sitemaps)

    def spare(self, site: str, trouble: DownloadFailure) -> None:
        """Slow the site down or give it up, as the failure calls for."""
        pace = self._host_queue.pace(site)
        if trouble.pause is not None and trouble.pause > self._patience.max_pause:
            self.stop(site, f"{trouble.reason}, for longer than RRSPIDER_MAX_PAUSE")
        elif trouble.strain:
            pace.struggled(self._clock(), trouble.pause)
        else:
            pace.answered(0.0, self._clock())

    def _count_failure(self, site: str, reason: str) -> None:
        pace = self._host_queue.pace(site)
        pace.failures += 1
        if pace.failures >= MAX_FAILURES:
            self.stop(site, f"{reason} {MAX_FAILURES} times in a row")

    def stop(self, site: str, why: str) -> None:
        self._stopped[site] = "the site was given up"
        self._site_stats[site].stopped = why
        self._host_queue.pace(site).due = 0.0  # nothing more is asked of it, so its queue can be emptied at once

    def _refuse(self, entry: Entry, trouble: DownloadFailure) -> None:
        lead = entry.lead
        if trouble.no_tls and lead.flags & BARE:
            self._follower.try_plain_http(entry)
        elif not lead.flags & SITEMAP or trouble.status is None or trouble.strain:  # most sites have no sitemap
            self._site_stats[lead.site].skip(
                f"sitemap: {trouble.reason}" if lead.flags & SITEMAP else trouble.reason, lead.url
            )
        self._end(entry, End.SKIPPED)

    def _end(self, entry: Entry, end: End) -> None:
        self._follower.ended(entry, end)
        self._frontier.acknowledge(entry, end)
