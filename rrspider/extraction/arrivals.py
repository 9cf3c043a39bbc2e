"""Queues each site's pages in the order in which they were requested, whichever download ends first."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from rrspider.extraction.batches import HeldPage

MAX_OVERTAKERS = 64  # requests: once so many have followed a slow one, their pages no longer wait for it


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
