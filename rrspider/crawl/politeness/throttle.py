"""How hard one site may be pressed."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Any

from rrspider.parsing.urls.addresses import hostname_of, is_loopback

DEFAULT_DELAY = 1.0
FIRST_PENALTY = 0.1  # on top of twice the delay, which may be zero
MAX_PENALTY = 60.0
MAX_LOOPBACK_PENALTY = 1.0
REST_PER_LATENCY = 0.5  # a site that took 4 s to answer is left alone for 2 s more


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
        """It timed out, or answered 429, 5xx or with a challenge. `pause` is its Retry-After."""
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
