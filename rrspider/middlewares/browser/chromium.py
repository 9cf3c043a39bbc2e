"""The one Chromium of a crawl, started for the first page that needs it."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from typing import Any

from playwright.async_api import Browser, BrowserContext, Error, Page, Playwright, async_playwright


class Chromium:
    def __init__(self, launch_options: dict[str, Any]) -> None:
        self._launch_options = launch_options
        self._lock = asyncio.Lock()
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._contexts: dict[str, BrowserContext] = {}

    async def new_tab(self, context: str, options: dict[str, Any]) -> Page:
        """Open a tab in the browser context of this name. A browser that has crashed is started again."""
        async with self._lock:
            if self._playwright is None:
                self._playwright = await async_playwright().start()
            if self._browser is None or not self._browser.is_connected():
                self._contexts.clear()
                self._browser = await self._playwright.chromium.launch(**self._launch_options)
            if context not in self._contexts:
                self._contexts[context] = await self._browser.new_context(**options)
        return await self._contexts[context].new_page()

    async def close(self) -> None:
        if self._browser is not None:
            with suppress(Error):
                await self._browser.close()
        if self._playwright is not None:
            await self._playwright.stop()
