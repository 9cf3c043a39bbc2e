"""What a frontier does, whether it lives in SQLite or in Redis: add, take, acknowledge, reclaim."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, Protocol

# A lead's flags, as plain numbers: they are stored, and tested for every link.
SEED = 1  # a seed, or where a seed redirects to
BARE = 2  # a seed that was given without a scheme: HTTP is tried if the host speaks no TLS
PRIVATE = 4  # named by the user or by a page on a private network, so it may be on one too
DOUBTFUL = 8  # it goes last: so far only junk links to it, or it filters a list that has further pages
SITEMAP = 16  # not a page: it has no depth and costs no budget
TURNED_AWAY = 32  # it was refused: worth asking for in a refresh, but not worth waiting for, as some URLs always are
PROBE = 64  # a question that a refresh asks on the side: it is in no queue and costs no budget
UNVOUCHED = 128  # an earlier release queued it under a login, and no link to it is known to only read
LEFT = 256  # a crawl ended at its page limit before it, or before the page that links to it

MAX_RETURNS = 2  # a cookie check sends a client back where it came from once or twice; a loop does so for ever
LAST = 1e12  # added to the rank of a doubtful lead: more than any priority, depth or count of pages


class Lead(NamedTuple):
    """A URL that is worth a visit."""

    url: str
    key: str
    site: str
    flags: int = 0
    hops: int = 0  # the redirects that led here
    lastmod: float | None = None  # from a sitemap


@dataclass(slots=True)
class Entry:
    """A lead that was taken from the frontier."""

    lead: Lead
    depth: int
    tries: int = 0  # that failed so far


class End(IntEnum):
    FETCHED = 1  # a page: it counts against the budget
    MOVED = 2
    SKIPPED = 3  # refused, given up, or a sitemap


@dataclass(frozen=True)
class Policy:
    strategy: str = "bfs"  # or "dfs", "best"
    max_depth: int | None = None
    max_pages: int | None = None
    max_pages_per_site: int | None = None


class Frontier(Protocol):
    """A queue for each site, and the set of all keys that were ever added."""

    def add(self, leads: Sequence[Lead], parent: Entry | None = None, priorities: Mapping[str, float] = {}) -> None:
        """Queue what is new, in this order, one link deeper than `parent` (no deeper after a redirect).

        A known key moves up to the shorter path, with all that was found below it, and stops being doubtful. While it
        is queued, it takes its new priority (best-first) or goes to the top (depth-first). A redirect takes its
        parent's place in the queue, and may lead back to a URL that itself redirected, MAX_RETURNS times.
        """

    def rerank(self, priorities: Mapping[str, float]) -> None:
        """Give queued keys new priorities.

        Best-first: the highest goes first, and among equals the oldest. Keys that are not queued are ignored.
        """

    def woken(self) -> Iterable[str]:
        """Return the sites that may have something to take and had nothing when they were last asked."""

    def take(self, site: str) -> Entry | None:
        """Return the site's next entry, which reserves a page of the budget.

        None if it has none or no budget is left.
        """

    def put_back(self, entry: Entry) -> None:
        """Return a taken entry to its place, with its `tries`."""

    def acknowledge(self, entry: Entry, end: End) -> None:
        """Mark the entry as done with."""

    def reclaim(self) -> None:
        """Queue again what was taken and never acknowledged, and wake every site that has work."""

    def has_room(self, site: str) -> bool:
        """Return whether the budget covers one more page of the site."""

    def charge(self, site: str) -> None:
        """Count a page that has no URL of its own, such as a click on "more", against the budget."""

    def spent(self) -> bool:
        """Return whether `max_pages` pages were fetched."""

    def expecting(self) -> bool:
        """Return whether work may still arrive from elsewhere, so that the crawl must not end."""

    def queued(self) -> int:
        """Count the queued entries, for the progress display and the summary."""
