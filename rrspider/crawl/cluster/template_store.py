"""A site's templates pass with it from one worker to the next."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from rrspider.crawl.cluster.session import WorkerSession
from rrspider.state import State
from rrspider.state.templates import TemplateStore


class SharedTemplateStore(TemplateStore):
    """For the worker's own sites Redis has the templates, and the state folder a copy for `export` and `report`."""

    def __init__(self, state: State, session: WorkerSession, owns: Callable[[str], bool], run: int) -> None:
        super().__init__(state.db)
        self._session = session
        self._owns = owns
        self._ahead = session.number - run  # a template's "run" counts rounds in Redis, and runs in a folder

    def offer(self) -> None:
        """So that the names of earlier crawls last, whichever worker gets the site now."""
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
        """What Redis does not accept is not kept at all."""
        if self._owns(site):
            self._session.send("publish", site, name, self._shared(template))
            if not self._session.flush():
                return
        super().save(site, name, template)

    def _shared(self, template: dict[str, Any]) -> str:
        return json.dumps(template | {"run": template["run"] + self._ahead}, separators=(",", ":"))
