"""What is known of a site's examples passes with it from one worker to the next."""

from __future__ import annotations

import json
import sqlite3
from typing import Any

from rrspider.crawl.cluster.session import WorkerSession
from rrspider.parsing.urls import site_of
from rrspider.state.likeness import Likeness, Likenesses

SEARCH = ""  # in place of a page's key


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
