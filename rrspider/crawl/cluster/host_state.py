"""What a site's next worker must know before its first request: the pace, any Retry-After, and session tokens."""

from __future__ import annotations

import json
import time
from typing import Any

from rrspider.crawl.cluster.session import Noted, WorkerSession
from rrspider.crawl.dispatcher import Dispatcher
from rrspider.crawl.frontier.session_tokens import Tokens
from rrspider.state.site_stats import SiteStats

NOTICEABLE = 0.01  # seconds


class HostState:
    def __init__(self, session: WorkerSession, dispatcher: Dispatcher, site_stats: SiteStats, tokens: Tokens) -> None:
        self._session = session
        self._dispatcher = dispatcher
        self._site_stats = site_stats
        self._tokens = tokens
        self._written: dict[str, int] = {}  # by site, hashed

    def write(self, site: str) -> None:
        """Only what is news: a steady pace costs one write for each site."""
        pace = self._dispatcher.pace(site)
        memo = {
            "delay": pace.delay,
            "penalty": pace.penalty,
            "failures": pace.failures,
            "stopped": self._site_stats[site].stopped,
            "tokens": self._tokens.meaningless.get(site),
        }
        text, pause = json.dumps(memo, separators=(",", ":")), max(pace.due - time.monotonic(), 0.0)
        if hash(text) != self._written.get(site) or pause > pace.delay + NOTICEABLE:
            self._written[site] = hash(text)
            self._session.send("note", site, round(pause * 1000), text)

    def adopt(self, site: str, noted: Noted | None) -> None:
        self._written.pop(site, None)
        if noted is not None:
            self._resume(site, *noted)

    def _resume(self, site: str, due: float, memo: dict[str, Any]) -> None:
        pace = self._dispatcher.pace(site)
        pace.delay, pace.penalty, pace.failures = max(pace.delay, memo["delay"]), memo["penalty"], memo["failures"]
        # For all we know, the worker before us sent its last request just now.
        pace.due = max(pace.due, due, time.monotonic() + max(pace.delay, pace.penalty))
        if memo["tokens"]:
            self._tokens.meaningless[site] = memo["tokens"]
        if memo["stopped"]:
            self._dispatcher.stop(site, memo["stopped"])
