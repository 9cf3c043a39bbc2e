"""One page in one tab, from its HTML to the moment when its scripts have done."""

from __future__ import annotations

import asyncio
import time
from base64 import b64decode
from contextlib import suppress

from playwright.async_api import Error, Page, Route
from scrapy import Request

from rrspider.middlewares.browser.request_proxy import Answer, ProxiedRequest, Refused, RequestProxy
from rrspider.parsing.documents.empty_pages import MAX_SHELL_TEXT

LOOK_SECONDS = 0.1
QUIET_SECONDS = 0.4  # without a request or a change, a page that shows something has done
QUIET_SECONDS_EMPTY = 3.0  # one that shows nothing may be waiting for a timer
VOLATILE_SECONDS = 2.0  # without a request, what still changes is a clock or a carousel
MAX_PROXIED = 300
FETCHED = frozenset({"script", "xhr", "fetch"})
READING = frozenset({"GET", "HEAD", "POST"})  # many sites are queried by POST

# These draw nothing into the HTML, but scripts wait for them, or react if they fail.
_PIXEL = b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")
_ANYONE = {"access-control-allow-origin": "*"}
STAND_INS = {
    "stylesheet": Answer(200, {"content-type": "text/css", **_ANYONE}, b""),
    "image": Answer(200, {"content-type": "image/gif", **_ANYONE}, _PIXEL),
}
STAY = Answer(204, {}, b"")  # to a navigation: the page remains as it is

_MEASURE = """() => {
    const own = (node) => node.nodeType === Node.TEXT_NODE ? node.data.trim().length
        : /^(nav|header|footer|noscript|select|script|style)$/i.test(node.nodeName) ? 0
        : [...node.childNodes].reduce((sum, child) => sum + own(child), 0);
    return [document.body ? own(document.body) : 0, document.getElementsByTagName("*").length];
}"""


class Visit:
    def __init__(self, request: Request, document: Answer, request_proxy: RequestProxy, seconds: float) -> None:
        self.tab: Page | None = None
        self.moved_to: str | None = None  # where a script has sent the page
        self.refusals: dict[str, str] = {}  # a URL for each reason
        self._request = request
        self._document: Answer | None = document
        self._request_proxy = request_proxy
        self._seconds = seconds
        self._deadline = 0.0
        self._proxied_requests = self._open_probes = 0
        self._last_probe = 0.0

    async def prepare(self, tab: Page, request: Request) -> None:
        """The route that is added last is asked first, so scrapy-playwright's never lets a request out."""
        self.tab, self._last_probe = tab, time.monotonic()
        self._deadline = self._last_probe + self._seconds
        tab.on("popup", _close)
        await tab.route("**", self._answer)

    async def html(self) -> str | None:
        """What the page has come to by the time it is quiet, or by the deadline. None if it has left."""
        assert self.tab is not None
        shape, since = None, time.monotonic()
        while self.moved_to is None and (now := time.monotonic()) < self._deadline:
            text, _ = latest = await self.tab.evaluate(_MEASURE)
            if latest != shape:
                shape, since = latest, now
            if not self._open_probes and has_settled(now - self._last_probe, now - since, text):
                break
            await asyncio.sleep(LOOK_SECONDS)
        return await self.tab.content() if self.moved_to is None and self.tab.url.startswith("http") else None

    async def close(self) -> None:
        if self.tab is not None:
            await _close(self.tab)

    async def _answer(self, route: Route) -> None:
        with suppress(Error):  # the tab was closed meanwhile
            asked = route.request
            answer = self._navigation(route) if asked.is_navigation_request() else STAND_INS.get(asked.resource_type)
            if answer is None and asked.resource_type in FETCHED and asked.method in READING:
                answer = await self._fetch(route)
            if answer is None:
                await route.abort()
            else:
                await route.fulfill(status=answer.status, headers=answer.headers, body=answer.body)

    def _navigation(self, route: Route) -> Answer:
        """The first gets the HTML that Scrapy has fetched. No other takes place."""
        document, self._document = self._document, None
        if document is not None:
            return document
        asked = route.request
        if asked.frame.parent_frame is None and asked.method == "GET" and asked.url != self._request.url:
            self.moved_to = self.moved_to or asked.url
        return STAY

    async def _fetch(self, route: Route) -> Answer | None:
        asked = route.request
        self._proxied_requests += 1
        self._open_probes += 1
        try:
            if self._proxied_requests > MAX_PROXIED:
                raise Refused(f"more than {MAX_PROXIED} for one page")
            headers, body = await asked.all_headers(), asked.post_data_buffer or b""
            proxied = ProxiedRequest(asked.url, asked.method, headers, body, asked.resource_type == "script")
            seconds = max(self._deadline - time.monotonic(), LOOK_SECONDS)
            return await self._request_proxy.fetch(proxied, self._request, seconds)
        except Refused as refusal:
            self.refusals.setdefault(str(refusal), asked.url)
            return None
        finally:
            self._open_probes -= 1
            self._last_probe = time.monotonic()


def has_settled(since_request: float, since_change: float, text: int) -> bool:
    """By the seconds since the last request and the last change, and the length of the page's own text.

    >>> has_settled(0.5, 0.5, 900), has_settled(0.5, 0.5, 10), has_settled(0.5, 0, 900), has_settled(2, 0, 900)
    (True, False, False, True)
    """
    if text <= MAX_SHELL_TEXT:
        return since_request >= QUIET_SECONDS_EMPTY
    polling = since_change >= QUIET_SECONDS_EMPTY  # it keeps asking, and nothing comes of it
    return polling or min(since_request, since_change) >= QUIET_SECONDS or since_request >= VOLATILE_SECONDS


async def _close(tab: Page) -> None:
    with suppress(Error):
        await tab.close()
