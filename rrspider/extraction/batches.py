"""Holds the pages that wait: for their turn in the order of the requests, and in batches for a wrapper."""

from __future__ import annotations

import time
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from rrspider.extraction.history import Past
from rrspider.extraction.items import Options
from rrspider.extraction.template import Layout, Template
from rrspider.extraction.templates import Profile, Sketch, sketch_of
from rrspider.parsing.documents import Document
from rrspider.state import PageRow

BYTES_PER_CHARACTER = 3  # the source, and its texts and scripts once more in the tree
BYTES_PER_TAG = 200
MAX_WAIT = 300  # further pages of its site, after which a batch is learnt from however small it is
ALL_SITES = 3  # times `hold_bytes`: what the open batches of all sites may take together
MAX_TICK = 1.0  # seconds: a longer gap between two polls means that this process was not running
MOVED = object()  # the ticket of a stored page that changes its template. Its items have gone out already.

MAX_OVERTAKERS = 64  # requests: once so many have followed a slow one, their pages no longer wait for it


def weight_of(html: str | bytes) -> int:
    """The bytes of memory that a page takes once it is parsed."""
    tags = html.count("<") if isinstance(html, str) else html.count(b"<")
    return BYTES_PER_CHARACTER * len(html) + BYTES_PER_TAG * tags


@dataclass(eq=False)
class HeldPage:
    document: Document
    ticket: object
    site: str
    key: str
    row: PageRow | None
    past: Past | None
    redesigned: bool = False  # it looks unlike the layout that read it before, or its values have moved
    misread: bool = False  # its values have moved
    garbled: bool = False  # many of them

    @cached_property
    def sketch(self) -> Sketch:
        return sketch_of(self.document)

    @cached_property
    def weight(self) -> int:
        return weight_of(self.document.html)


@dataclass(eq=False)
class Batch:
    """Pages to learn from together: those of a new template, or those that a known layout is unsure of."""

    site: str
    template: Template | None = None
    layout: Layout | None = None
    profile: Profile = field(default_factory=Profile)  # of the pages that would make a new layout
    pages: list[HeldPage] = field(default_factory=list)
    late: list[HeldPage] = field(default_factory=list)  # came while it was being learnt, and will be placed again
    learning: bool = False
    weight: int = 0
    is_split_off: bool = False  # from a group that it looks like, and that it must not go back to
    is_remainder: bool = False  # of a template that was split: its wrapper takes the place of the template's


@dataclass(slots=True)
class _SiteBatches:
    open: dict[Batch, int] = field(default_factory=dict)  # each with the value of `placed` when it began, oldest first
    weight: int = 0  # of the open batches
    placed: int = 0  # pages
    learning: int = 0  # batches


class Hold:
    """Keeps count of all batches, and says which must stop waiting.

    The bounds are in pages and bytes of one site, so they do not depend on the speed of the machine or on other sites.
    """

    def __init__(self, options: Options) -> None:
        self.pages = 0
        self.learning_weight = 0
        self._options = options
        self._sites: dict[str, _SiteBatches] = {}  # those that have a batch
        self._open_weight = 0

    def put(self, batch: Batch, page: HeldPage) -> None:
        self.pages += 1
        batch.weight += page.weight
        if batch.learning:
            batch.late.append(page)
            self.learning_weight += page.weight
        else:
            batch.pages.append(page)
            site = self._sites.setdefault(batch.site, _SiteBatches())
            site.open.setdefault(batch, site.placed)
            site.weight += page.weight
            self._open_weight += page.weight

    def count_page(self, site: str) -> None:
        """Note that another page of the site has been placed, which makes its open batches older."""
        if site in self._sites:
            self._sites[site].placed += 1

    def sites(self) -> list[str]:
        """Return the sites that have a batch."""
        return list(self._sites)

    def is_learning(self, site: str) -> bool:
        return site in self._sites and self._sites[site].learning > 0

    def is_full(self, batch: Batch) -> bool:
        return not batch.learning and len(batch.pages) >= self._options.samples

    def overdue(self, name: str) -> Batch | None:
        """Return a batch of the site that has waited for too many pages, or whose memory is needed."""
        site = self._sites.get(name)
        if site is None or not site.open:
            return None
        if site.weight > self._options.hold_bytes:
            return self.largest(name)
        oldest, since = next(iter(site.open.items()))
        return oldest if site.placed - since >= MAX_WAIT else None

    def largest(self, site: str) -> Batch | None:
        """Return the site's open batch with the most pages."""
        return _largest(self._sites[site].open) if site in self._sites else None

    def excess(self) -> Batch | None:
        """Return the batch to learn from now, if all sites together hold too much."""
        if self._open_weight <= ALL_SITES * self._options.hold_bytes:
            return None
        return _largest(batch for site in self._sites.values() if not site.learning for batch in site.open)

    def seal(self, batch: Batch) -> None:
        """Note that learning from the batch has begun."""
        site = self._sites[batch.site]
        del site.open[batch]
        batch.learning = True
        site.learning += 1
        site.weight -= batch.weight
        self._open_weight -= batch.weight
        self.learning_weight += batch.weight

    def drop(self, batch: Batch) -> None:
        if not batch.learning:
            self.seal(batch)
        self.learning_weight -= batch.weight
        self.pages -= len(batch.pages) + len(batch.late)
        site = self._sites[batch.site]
        site.learning -= 1
        if not site.learning and not site.open:
            del self._sites[batch.site]


def _largest(batches: Iterable[Batch]) -> Batch | None:
    return max(batches, key=lambda batch: len(batch.pages), default=None)


class IdleTimer:
    """Finds the sites that have sent no page for some seconds. More samples are not to be expected from them."""

    def __init__(self, seconds: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._seconds = seconds
        self._clock = clock
        self._last_tick = clock()
        self._now = 0.0
        self._last_page: OrderedDict[str, float] = OrderedDict()

    def restart(self, site: str) -> None:
        self._last_page[site] = self._now
        self._last_page.move_to_end(site)

    def tick(self, *, paused: bool) -> None:
        """Advance the time. It stands still while the crawl is paused or starved of CPU: no pages can come then."""
        moment = self._clock()
        if not paused:
            self._now += min(moment - self._last_tick, MAX_TICK)
        self._last_tick = moment

    def running(self) -> list[str]:
        """Return the sites that have not become idle yet."""
        return list(self._last_page)

    def expired(self) -> Iterator[str]:
        """Yield each site that has become idle since the last call."""
        while self._last_page and self._now - next(iter(self._last_page.values())) >= self._seconds:
            yield self._last_page.popitem(last=False)[0]


@dataclass(slots=True)
class _Place:
    url: str
    is_coming: Callable[[], bool] | None = None
    page: HeldPage | None = None


class Arrivals:
    """A page that was not announced with `expect` goes to the end of its site's queue."""

    def __init__(self) -> None:
        self.pages = 0
        self.weight = 0
        self._queues: dict[str, deque[_Place]] = {}

    def expect(self, site: str, url: str, is_coming: Callable[[], bool]) -> None:
        """Keep a place for the page of a request, for as long as `is_coming` returns true."""
        queue = self._queues.setdefault(site, deque())
        for place in queue:
            if place.url == url:  # a retry
                place.is_coming = None
        _drop_missing(queue, wait=True)
        queue.append(_Place(url, is_coming))

    def put(self, page: HeldPage) -> None:
        self.pages += 1
        self.weight += page.weight
        queue, url = self._queues.setdefault(page.site, deque()), page.document.url
        if place := next((one for one in reversed(queue) if one.url == url and not one.page), None):
            place.page = page
        else:
            queue.append(_Place(url, page=page))

    def take(self, site: str, *, wait: bool) -> HeldPage | None:
        """Return the site's next page. With `wait`, return None while an earlier one is still being downloaded."""
        queue = self._queues.get(site)
        if queue is None:
            return None
        _drop_missing(queue, wait=wait)
        if page := queue[0].page if queue else None:
            queue.popleft()
            self.pages -= 1
            self.weight -= page.weight
        if not queue:
            del self._queues[site]
        return page

    def holds(self, site: str) -> bool:
        return any(place.page for place in self._queues.get(site, ()))


def _drop_missing(queue: deque[_Place], *, wait: bool) -> None:
    """Give up the first places whose pages will not come, or are not worth waiting for."""
    while queue and not (first := queue[0]).page:
        if wait and len(queue) <= MAX_OVERTAKERS and first.is_coming and first.is_coming():
            return
        queue.popleft()
