"""Passes what is known of a site from one worker to the next: its pace, its examples and its templates."""

from __future__ import annotations

import json
import sqlite3
import time
from collections.abc import Callable
from typing import Any

from rrspider.crawl.cluster.session import Noted, WorkerSession
from rrspider.crawl.dispatcher import Dispatcher
from rrspider.crawl.frontier.session_tokens import Tokens
from rrspider.parsing.urls import site_of
from rrspider.state import State
from rrspider.state.site_stats import SiteStats
from rrspider.state.stores import Likeness, Likenesses, TemplateStore

NOTICEABLE = 0.01  # seconds

SEARCH = ""  # in place of a page's key


class HostState:
    def __init__(self, session: WorkerSession, dispatcher: Dispatcher, site_stats: SiteStats, tokens: Tokens) -> None:
        self._session = session
        self._dispatcher = dispatcher
        self._site_stats = site_stats
        self._tokens = tokens
        self._written: dict[str, int] = {}  # by site, hashed

    def write(self, site: str) -> None:
        """Share the site's pace. Only what is news: a steady pace costs one write for each site."""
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


class SharedLikenesses(Likenesses):
    def __init__(self, db: sqlite3.Connection, session: WorkerSession) -> None:
        super().__init__(db)
        self._session = session

    def note(self, key: str, likeness: Likeness) -> None:
        if likeness or self.of(key):
            self._publish(site_of(key), key, str(likeness.value))
        super().note(key, likeness)

    def save_search(self, site: str, search: dict[str, Any]) -> None:
        super().save_search(site, search)
        self._publish(site, SEARCH, json.dumps(search))

    def adopt(self, site: str) -> None:
        """Take over what the site's earlier workers have found."""
        for key, value in self._session.link.table(self._key(site)).items() if self.has_examples() else ():
            if key.decode() == SEARCH:
                super().save_search(site, json.loads(value))
            else:
                super().note(key.decode(), Likeness(int(value)))

    def _publish(self, site: str, name: str, value: str) -> None:
        if self._session.holds():
            self._session.link.call("HSET", self._key(site), name, value)

    def _key(self, site: str) -> str:
        return f"{self._session.prefix}{self._session.round}:like:{site}"


class SharedTemplateStore(TemplateStore):
    """For the worker's own sites Redis has the templates, and the state folder a copy for `export` and `report`."""

    def __init__(self, state: State, session: WorkerSession, owns: Callable[[str], bool], run: int) -> None:
        super().__init__(state.db)
        self._session = session
        self._owns = owns
        self._ahead = session.number - run  # a template's "run" counts rounds in Redis, and runs in a folder

    def offer(self) -> None:
        """Offer the stored templates to Redis, so that their names last whichever worker gets the site now."""
        for site in self.sites():
            self._session.ask("offer", site, [(name, self._shared(one)) for name, one in super().load(site).items()])

    def load(self, site: str) -> dict[str, Any]:
        if not self._owns(site):
            return super().load(site)
        table = self._session.link.table(f"{self._session.prefix}templates:{site}")
        rows = sorted(((name.decode(), json.loads(text)) for name, text in table.items()), key=lambda row: row[1][0])
        templates = {name: one | {"run": one["run"] - self._ahead} for name, (_, one) in rows}
        for name, template in templates.items():
            super().save(site, name, template)
        return templates

    def save(self, site: str, name: str, template: Any) -> None:
        """Publish and store a template. What Redis does not accept is not kept at all."""
        if self._owns(site):
            self._session.send("publish", site, name, self._shared(template))
            if not self._session.flush():
                return
        super().save(site, name, template)

    def _shared(self, template: dict[str, Any]) -> str:
        return json.dumps(template | {"run": template["run"] + self._ahead}, separators=(",", ":"))
