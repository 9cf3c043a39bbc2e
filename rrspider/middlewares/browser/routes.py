"""Finds the pages that a list's rows open by a script, as a router's do."""

from __future__ import annotations

import asyncio

from playwright.async_api import Frame

from rrspider.middlewares.browser.page_script import ask
from rrspider.middlewares.browser.tab import LOOK_SECONDS, Visit


class RowOpener:
    """Clicks each row and notes where it would lead, as its `data-href`. Meanwhile the page can ask nothing new."""

    def __init__(self, visit: Visit, frame: Frame) -> None:
        self.has_found = False
        self.can_go_on = True  # a router that leaves the list at a click comes back to its first page
        self._visit = visit
        self._frame = frame

    async def mark(self) -> None:
        if not self.can_go_on or not await ask(self._frame, "hasUnlinkedRows"):
            return
        with self._visit.sealed():
            targets, has_left = await ask(self._frame, "openRows")
            await asyncio.sleep(LOOK_SECONDS)
        self.has_found |= bool(targets)
        self.can_go_on = bool(targets) and not has_left
        await ask(self._frame, "markRows", targets)
