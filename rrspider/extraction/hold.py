"""Holds the pages that wait: for their turn in the order of the requests, and then in batches for a wrapper.

The bounds are in pages and bytes of one site, so they do not depend on the speed of the machine or on other sites.
"""

from __future__ import annotations

import time
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from rrspider.extraction.batches import Batch, HeldPage
from rrspider.extraction.items import Options
from rrspider.extraction.registry import Site

MAX_OVERTAKERS = 64  # requests: once so many have followed a slow one, their pages no longer wait for it
MAX_OPEN_BATCHES = 32  # of a site: each is compared with every page
MAX_WAIT = 300  # further pages of its site, after which a batch is learnt from however small it is
ALL_SITES = 3  # times `hold_bytes`: what the open batches of all sites may take together
BACKLOG = 0.25  # of `hold_bytes`: when more waits for the learner, more pages would only wait too
MAX_TICK = 1.0  # seconds: a longer gap between two polls means that this process was not running


@dataclass(slots=True)
class _Turn:
    """The place of a request in its site's queue."""

    url: str
    is_coming: Callable[[], bool] | None = None
    page: HeldPage | None = None


class Hold:
    """Says what is next for each site: to place a page, to learn from a batch, or to wait."""

    def __init__(self, options: Options, clock: Callable[[], float] = time.monotonic) -> None:
        self.pages = 0
        self.active: dict[str, None] = {}  # the sites that may have something to do
        self.idle: set[str] = set()  # those whose pages wait for no further ones
        self._options = options
        self._queues: dict[str, deque[_Turn]] = {}
        self._open: dict[Batch, Site] = {}
        self._queued_bytes = self._open_bytes = self._learning_bytes = 0
        self._clock = clock
        self._last_tick, self._seconds = clock(), 0.0  # in which the crawl was running
        self._last_page: OrderedDict[str, float] = OrderedDict()  # of the sites that are not idle yet

    @property
    def congested(self) -> bool:
        """Whether too much waits for the learner."""
        waiting = self._learning_bytes + self._queued_bytes
        return self._learning_bytes > 0 and waiting > BACKLOG * self._options.hold_bytes

    def expect(self, site: str, url: str, is_coming: Callable[[], bool]) -> None:
        """Keep a place for the page of a request, for as long as `is_coming` returns true."""
        queue = self._queues.setdefault(site, deque())
        for turn in queue:
            if turn.url == url:  # a retry
                turn.is_coming = None
        _drop_missing(queue, wait=True)
        queue.append(_Turn(url, is_coming))

    def add(self, page: HeldPage) -> None:
        """Queue a page: in the place that was kept for it, or else last."""
        self.pages += 1
        self._queued_bytes += page.weight
        queue, url = self._queues.setdefault(page.site, deque()), page.document.url
        if turn := next((one for one in reversed(queue) if one.url == url and not one.page), None):
            turn.page = page
        else:
            queue.append(_Turn(url, page=page))
        self._last_page.pop(page.site, None)
        self.tick()
        self._last_page[page.site] = self._seconds
        self.idle.discard(page.site)
        self.active[page.site] = None

    def tick(self) -> None:
        """Hurry the sites that have sent no page for some seconds. Time stands still while no pages can come."""
        moment = self._clock()
        if not self.congested:
            self._seconds += min(moment - self._last_tick, MAX_TICK)
        self._last_tick = moment
        while self._last_page and self._seconds - next(iter(self._last_page.values())) >= self._options.hold_seconds:
            self.hurry(self._last_page.popitem(last=False)[0])

    def hurry(self, site: str | None = None) -> None:
        """Let the pages of one site, or of all, wait for no further ones."""
        for name in [*self.active, *self._last_page] if site is None else [site]:
            self.idle.add(name)
            self.active[name] = None

    def next_of(self, site: Site) -> HeldPage | Batch | None:
        """Return a batch that can wait no longer, or else the page whose turn it is."""
        is_idle, limit = site.name in self.idle, self._options.hold_bytes
        if sum(batch.weight for batch in site.batches) > limit:
            return _largest(site.batches)
        if site.batches and site.placed - site.batches[0].begun >= MAX_WAIT:
            return site.batches[0]
        if page := self._take(site.name, wait=not is_idle and self._queued_bytes <= limit):
            site.placed += 1
            return page
        return _largest(site.batches) if is_idle else None

    def rest(self, site: str) -> None:
        """Note that the site has nothing to do until a page comes, or an earlier request fails."""
        self.idle.discard(site)
        if not any(turn.page for turn in self._queues.get(site, ())):
            del self.active[site]

    def put(self, page: HeldPage, batch: Batch, site: Site) -> Batch | None:
        """Add a page to a batch, which may be new. Return a batch that can wait no longer because of that."""
        self.pages += 1
        batch.weight += page.weight
        if batch.learning:
            batch.late.append(page)
            self._learning_bytes += page.weight
            return None
        if not batch.pages:
            site.batches.append(batch)
            self._open[batch], batch.begun = site, site.placed
        batch.pages.append(page)
        self._open_bytes += page.weight
        if len(batch.pages) >= self._options.samples:
            return batch
        waiting = [other for other in site.batches if not other.learning]
        return min(waiting, key=lambda other: len(other.pages)) if len(waiting) > MAX_OPEN_BATCHES else None

    def excess(self) -> Batch | None:
        """Return the batch to learn from now, if all sites together hold too much."""
        if self._open_bytes <= ALL_SITES * self._options.hold_bytes:
            return None
        return _largest(batch for batch, site in self._open.items() if not site.is_learning)

    def seal(self, batch: Batch) -> None:
        """Note that learning from the batch has begun."""
        del self._open[batch]
        batch.learning = True
        self._open_bytes -= batch.weight
        self._learning_bytes += batch.weight

    def drop(self, batch: Batch, site: Site) -> None:
        """Forget a batch, whose pages go elsewhere."""
        if not batch.learning:
            self.seal(batch)
        site.batches.remove(batch)
        self._learning_bytes -= batch.weight
        self.pages -= len(batch.pages) + len(batch.late)

    def _take(self, site: str, *, wait: bool) -> HeldPage | None:
        """Return the site's next page. With `wait`, return None while an earlier one is still being downloaded."""
        queue = self._queues.get(site, deque())
        _drop_missing(queue, wait=wait)
        if page := queue[0].page if queue else None:
            queue.popleft()
            self.pages -= 1
            self._queued_bytes -= page.weight
        if not queue:
            self._queues.pop(site, None)
        return page


def _largest(batches: Iterable[Batch]) -> Batch | None:
    return max(batches, key=lambda batch: len(batch.pages), default=None)


def _drop_missing(queue: deque[_Turn], *, wait: bool) -> None:
    """Give up the first places whose pages will not come, or are not worth waiting for."""
    while queue and not (first := queue[0]).page:
        if wait and len(queue) <= MAX_OVERTAKERS and first.is_coming and first.is_coming():
            return
        queue.popleft()
