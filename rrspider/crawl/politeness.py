"""Decides what may be asked of a site and how often: its robots.txt (RFC 9309), its pace, and whose turn it is."""

from __future__ import annotations

import heapq
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC
from email.utils import parsedate_to_datetime
from itertools import count
from typing import Any

from protego import Protego

from rrspider.parsing.urls.keys import hostname_of, is_loopback

LIFETIME = 24 * 3600  # section 2.4
MAX_REDIRECTS = 5  # section 2.3.1.2
MAX_BYTES = 512 * 1024  # section 2.5 asks for at least 500 KiB

FORBIDDEN = "forbidden by robots.txt"

DEFAULT_DELAY = 1.0
FIRST_PENALTY = 0.1  # on top of twice the delay, which may be zero
MAX_PENALTY = 60.0
MAX_LOOPBACK_PENALTY = 1.0
REST_PER_LATENCY = 0.5  # a site that took 4 s to answer is left alone for 2 s more


@dataclass
class Rules:
    """What one origin allows one user agent."""

    expires: float
    agent: str = ""
    parsed: Protego | None = None
    closed: str | None = None  # why everything is forbidden

    @classmethod
    def read(cls, status: int, body: bytes, agent: str, now: float) -> Rules:
        """Return the rules that an answer for robots.txt gives.

        >>> Rules.read(404, b"User-agent: *\\nDisallow: /", "rrspider", 0).refusal("http://a.example/") is None
        True
        >>> Rules.read(503, b"", "rrspider", 0).refusal("http://a.example/")
        'robots.txt answers HTTP 503, which forbids the site'
        """
        if status >= 500 or status == 429:  # section 2.3.1.4; 429 says "not now" and not "there is none"
            return cls.unreachable(f"robots.txt answers HTTP {status}, which forbids the site", now)
        if not 200 <= status < 300:  # section 2.3.1.3
            return cls(now + LIFETIME)
        if len(body) > MAX_BYTES:
            body = body[:MAX_BYTES].rpartition(b"\n")[0]
        encoding = "utf-16" if body[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        return cls(now + LIFETIME, agent, Protego.parse(body.decode(encoding, "replace")))

    @classmethod
    def unreachable(cls, reason: str, now: float) -> Rules:
        return cls(now + LIFETIME, closed=reason)

    def refusal(self, url: str) -> str | None:
        if self.parsed is not None and not self.parsed.can_fetch(url, self.agent):
            return FORBIDDEN
        return self.closed

    @property
    def delay(self) -> float:
        delay = self.parsed.crawl_delay(self.agent) if self.parsed else None
        return delay if delay and math.isfinite(delay) and delay > 0 else 0.0

    @property
    def sitemaps(self) -> list[str]:
        return list(self.parsed.sitemaps) if self.parsed else []


@dataclass(frozen=True)
class PolitenessSettings:
    """The user's settings. None means that the user left it to us."""

    total: int = 16  # requests at a time
    delay: float | None = None
    concurrency: int | None = None
    unpaced_concurrency: int = 8  # for loopback, and with a delay of 0
    by_host: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # Scrapy's DOWNLOAD_SLOTS

    def pace(self, site: str) -> Pace:
        name, loopback = hostname_of(site), is_loopback(site)
        own = self.by_host.get(site) or self.by_host.get(name) or self.by_host.get(f"www.{name}") or {}
        delay = own.get("delay", self.delay)
        concurrency = own.get("concurrency", self.concurrency)
        if delay is None:
            delay = 0.0 if loopback else DEFAULT_DELAY
        if concurrency is None:
            concurrency = self.unpaced_concurrency if loopback or not delay else 1
        adaptive = not loopback and concurrency == 1 and delay >= DEFAULT_DELAY  # unless less care was asked for
        return Pace(delay, concurrency or self.total, adaptive, MAX_LOOPBACK_PENALTY if loopback else MAX_PENALTY)


@dataclass(slots=True)
class Pace:
    delay: float
    concurrency: int
    adaptive: bool = False  # whether it slows down with the site
    max_penalty: float = MAX_PENALTY
    penalty: float = 0.0  # the delay after trouble: doubled by each failure, halved by each success
    active: int = 0
    due: float = 0.0
    started: float = -math.inf
    failures: int = 0  # URLs in a row that were given up

    @property
    def room(self) -> int:
        """The requests that may be under way."""
        return 1 if self.penalty else self.concurrency

    def start(self, now: float) -> None:
        self.active += 1
        self.count(now)

    def count(self, now: float) -> None:
        """Note that a request is sent now."""
        self.started = now
        self.due = now + max(self.delay, self.penalty)

    def slow_to(self, delay: float) -> None:
        self.delay = max(self.delay, delay)
        self.due = max(self.due, self.started + self.delay)

    def answered(self, latency: float, now: float) -> None:
        self.penalty = self.penalty / 2 if self.penalty > self.delay + FIRST_PENALTY else 0.0
        if self.adaptive:
            self.due = max(self.due, now + REST_PER_LATENCY * latency)

    def struggled(self, now: float, pause: float | None = None) -> None:
        """Slow down after a timeout, a 429, a 5xx or a challenge. `pause` is the site's Retry-After."""
        self.penalty = min(2 * max(self.penalty, self.delay) + FIRST_PENALTY, max(self.max_penalty, self.delay))
        self.due = max(self.due, now + max(self.penalty, pause or 0.0))


def retry_after(value: str | None, now: float) -> float | None:
    """Return the seconds that a Retry-After header asks for (RFC 9110, section 10.2.3). `now` is the wall clock.

    >>> retry_after("120", 0), retry_after("Thu, 01 Jan 1970 00:01:00 GMT", 15), retry_after("soon", 0)
    (120.0, 45.0, None)
    """
    if not value:
        return None
    try:
        seconds = float(value)
    except ValueError:
        try:
            moment = parsedate_to_datetime(value)
            seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - now  # asctime is UTC (section 5.6.7)
        except (ValueError, OverflowError):
            return None
    return None if math.isnan(seconds) else max(seconds, 0.0)


class HostQueue:
    def __init__(self, politeness: PolitenessSettings) -> None:
        self._politeness = politeness
        self._paces: dict[str, Pace] = {}
        self._willing: set[str] = set()  # sites that may have work
        self._line: list[tuple[float, int, str]] = []  # a heap: due, ticket, site
        self._in_line: set[str] = set()
        self._tickets = count()
        self.active = 0

    def __bool__(self) -> bool:
        """Return whether any site has work or a request under way."""
        return bool(self._willing or self.active)

    def pace(self, site: str) -> Pace:
        if site not in self._paces:
            self._paces[site] = self._politeness.pace(site)
        return self._paces[site]

    def wake(self, site: str) -> None:
        self._willing.add(site)
        self._line_up(site)

    def rest(self, site: str) -> None:
        """Leave the site out of turns until it is woken."""
        self._willing.discard(site)

    def turn(self, now: float) -> str | None:
        """Return the site that has waited longest among those that are due. Answer with `start`, `rest` or `wake`."""
        while self._line and self._line[0][0] <= now and self.active < self._politeness.total:
            site = heapq.heappop(self._line)[2]
            self._in_line.discard(site)
            pace = self._paces[site]
            if site not in self._willing or pace.active >= min(pace.room, self._share()):
                continue  # it lines up again when a request of its own ends
            if pace.due <= now:
                return site
            self._line_up(site)
        return None

    def wait(self, now: float) -> float | None:
        """Return the seconds until a site is due, if that is what holds the crawl up."""
        return max(self._line[0][0] - now, 0.0) if self._line and self.active < self._politeness.total else None

    def start(self, site: str, now: float) -> None:
        self.active += 1
        self.pace(site).start(now)
        self._line_up(site)

    def finish(self, site: str) -> None:
        self.active -= 1
        self.pace(site).active -= 1
        if site in self._willing:
            self._line_up(site)

    def _share(self) -> int:
        return max(self._politeness.total // len(self._willing), 1)

    def _line_up(self, site: str) -> None:
        if site not in self._in_line:
            self._in_line.add(site)
            heapq.heappush(self._line, (self.pace(site).due, next(self._tickets), site))
