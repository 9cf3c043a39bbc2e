"""One page in one tab, from its HTML to the moment when its scripts have done, and the questions of data/page.js."""

from __future__ import annotations

import asyncio
import secrets
import time
from base64 import b64decode
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.resources import files
from typing import Any

from playwright.async_api import Error, Frame, Page, Route
from scrapy import Request

from rrspider.middlewares.browser.request_proxy import ProxiedAnswer, ProxiedRequest, Refused, RequestProxy
from rrspider.parsing.documents.empty_pages import MAX_SHELL_TEXT
from rrspider.parsing.urls import site_of
from rrspider.parsing.urls.scope import domain_of

LOOK_SECONDS = 0.1
QUIET_SECONDS = 0.4  # without a request or a change, a page that shows something has done
QUIET_SECONDS_EMPTY = 3.0  # one that shows nothing may be waiting for a timer
VOLATILE_SECONDS = 2.0  # without a request, what still changes is a clock or a carousel
GRACE_SECONDS = 5.0  # past its deadline, for a tab to hand over its HTML: its scripts may be in an endless loop
SCROLL_SECONDS = 5.0  # of one step
MAX_PROXIED = 300
MAX_ANSWERS = 20  # of JSON, that are kept for a look at their data
NEXT_TO_NO_TEXT = 20  # characters
FETCHED = frozenset({"script", "xhr", "fetch"})
READING = frozenset({"GET", "HEAD", "POST"})  # many sites are queried by POST

# These draw nothing into the HTML, but scripts wait for them, or react if they fail.
_PIXEL = b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")
_ANYONE = {"access-control-allow-origin": "*"}
STAND_INS = {
    "stylesheet": ProxiedAnswer(200, {"content-type": "text/css", **_ANYONE}, b""),
    "image": ProxiedAnswer(200, {"content-type": "image/gif", **_ANYONE}, _PIXEL),
}
STAY = ProxiedAnswer(204, {}, b"")  # to a navigation: the page remains as it is


async def ask(frame: Frame, question: str, *arguments: object) -> Any:
    return await frame.evaluate(f"(given) => {_script()}.{question}(...given)", list(arguments))


def frames_of(frame: Frame) -> list[Frame]:
    """Return the frame, and all frames of its site below it."""
    return [frame, *(inner for child in _children(frame) for inner in frames_of(child))]


async def flat_html(frame: Frame) -> str:
    """Return the HTML as it is shown: with the content of open shadow roots and of the site's frames in place."""
    elements, bodies, marker = [], [], secrets.token_hex(8)
    for child in _children(frame):
        with suppress(Error):  # it was removed meanwhile
            element, body = await child.frame_element(), await flat_html(child)
            elements.append(element)
            bodies.append(body)
    html: str | None = await ask(frame, "html", elements, marker, frame.parent_frame is not None)
    if html is None:
        return await frame.content()
    for number, body in enumerate(bodies):
        html = html.replace(f"{marker}{number};", body)
    return html


def _children(frame: Frame) -> list[Frame]:
    children = (one for one in frame.child_frames if not one.is_detached() and one.url.startswith("http"))
    return [one for one in children if site_of(one.url) == site_of(frame.url)]


@cache
def _script() -> str:
    return "\n" + files("rrspider.data").joinpath("page.js").read_text("utf-8")


class Visit:
    def __init__(self, request: Request, document: ProxiedAnswer, request_proxy: RequestProxy, seconds: float) -> None:
        self.tab: Page | None = None
        self.moved_to: str | None = None  # where a script has sent the page
        self.posted: ProxiedRequest | None = None  # a form that it has submitted, which was not sent
        self.refusals: dict[str, str] = {}  # a URL for each reason
        self.requests = 0  # of the current load
        self.failure: str | None = None  # of one of those to the page's own domain
        self.has_frames = False  # whether one was loaded
        self.is_unfinished = False  # it showed little but a spinner when its time was up
        # JSON from its own domain
        self.answers: deque[tuple[ProxiedRequest, ProxiedAnswer]] = deque(maxlen=MAX_ANSWERS)
        self.limit: asyncio.Timeout | None = None  # ends a tab that no longer answers
        self._request = request
        self._document: ProxiedAnswer | None = document
        self._request_proxy = request_proxy
        self._seconds = seconds
        self._deadline = self._last_request = 0.0
        self._open_requests = 0
        self._is_sealed = False
        self._shape: list[list[int]] = []

    async def prepare(self, tab: Page) -> None:
        """Take over the tab's requests. The route that is added last is asked first, so no other lets one out."""
        self.tab = tab
        self.begin_load()
        tab.on("popup", _close)
        await tab.route("**", self._answer)

    def begin_load(self) -> None:
        """Give the page a new allowance of time and requests."""
        self._last_request = time.monotonic()
        self._deadline = self._last_request + self._seconds
        self.requests, self.failure = 0, None
        if self.limit is not None:
            self.limit.reschedule(asyncio.get_running_loop().time() + self._seconds + GRACE_SECONDS)

    async def html(self) -> str | None:
        """Return what the page has come to by the time it is quiet, or by the deadline. None if it has left."""
        assert self.tab is not None
        since = time.monotonic()
        while self.moved_to is None and (now := time.monotonic()) < self._deadline:
            if await self._has_changed():
                since = now
            text, is_busy = sum(length for length, *_ in self._shape), any(busy for *_, busy in self._shape)
            is_waiting = is_busy or (self._open_requests > 0 and text <= NEXT_TO_NO_TEXT)
            self.is_unfinished = is_waiting and text <= MAX_SHELL_TEXT
            may_be_done = not self._open_requests and (not self.is_unfinished or self.failure is not None)
            if may_be_done and has_settled(now - self._last_request, now - since, 0 if is_busy else text):
                break
            await asyncio.sleep(LOOK_SECONDS)
        if self.moved_to is not None or not self.tab.url.startswith("http"):
            return None
        return await flat_html(self.tab.main_frame)

    @contextmanager
    def sealed(self) -> Iterator[None]:
        """Give the page only scripts and the answers that it has had during the block, so that a click can't act."""
        self._is_sealed = True
        try:
            yield
        finally:
            self._is_sealed = False

    async def wait_for_change(self, patience: float) -> bool:
        """Return True once the page has changed and is quiet; False if it is idle for `patience` seconds."""
        changed_at, start = None, time.monotonic()
        if not self._open_requests and start - self._last_request >= SCROLL_SECONDS + patience + VOLATILE_SECONDS:
            return False  # what still changes is a clock
        while self.moved_to is None and self.posted is None and (now := time.monotonic()) < self._deadline:
            if await self._has_changed():
                changed_at = now
            idle = 0.0 if self._open_requests else now - max(self._last_request, start)
            if changed_at is None and idle >= patience:
                return False
            quiet = QUIET_SECONDS if self.requests else LOOK_SECONDS
            if changed_at is not None and (min(idle, now - changed_at) >= quiet or idle >= VOLATILE_SECONDS):
                return True
            await asyncio.sleep(LOOK_SECONDS)
        if self._open_requests and changed_at is None:
            self.failure = "not done in RRSPIDER_RENDER_SECONDS"
        return changed_at is not None and self.moved_to is None

    async def close(self) -> None:
        if self.tab is not None:
            await _close(self.tab)

    async def _has_changed(self) -> bool:
        assert self.tab is not None
        main, *frames = frames_of(self.tab.main_frame)
        before, self._shape = self._shape, [await ask(main, "measure")]
        for frame in frames:
            with suppress(Error):  # it is still loading
                self._shape.append(await ask(frame, "measure"))
        return self._shape != before

    async def _answer(self, route: Route) -> None:
        with suppress(Error):  # the tab was closed meanwhile
            asked = route.request
            answer = (
                await self._navigation(route) if asked.is_navigation_request() else STAND_INS.get(asked.resource_type)
            )
            if answer is None and asked.resource_type in FETCHED and asked.method in READING:
                answer = await self._fetch(route)
            if answer is None:
                await route.abort()
            else:
                await route.fulfill(status=answer.status, headers=answer.headers, body=answer.body)

    async def _navigation(self, route: Route) -> ProxiedAnswer:
        """Answer a navigation.

        The first gets the HTML that Scrapy has fetched. After that, only a frame of the page's site is loaded.
        """
        document, self._document = self._document, None
        if document is not None:
            return document
        asked = route.request
        if asked.frame.parent_frame is not None:
            is_read = asked.method == "GET" and site_of(asked.url) == site_of(self._request.url)
            self.has_frames |= is_read
            return (await self._fetch(route) if is_read else None) or STAY
        if asked.method != "GET":
            self.posted = ProxiedRequest(asked.url, asked.method, asked.headers, asked.post_data_buffer or b"")
        elif asked.url != self._request.url:
            self.moved_to = self.moved_to or asked.url
        return STAY

    async def _fetch(self, route: Route) -> ProxiedAnswer | None:
        asked = route.request
        if self._is_sealed and asked.resource_type != "script":
            wanted = asked.url, asked.post_data_buffer or b""
            return next((answer for one, answer in self.answers if (one.url, one.body) == wanted), None)
        self._last_request = time.monotonic()
        headers, body = await asked.all_headers(), asked.post_data_buffer or b""
        proxied = ProxiedRequest(asked.url, asked.method, headers, body, asked.resource_type)
        answer = await self.fetch(proxied)
        if answer and "json" in answer.headers.get("content-type", "") and self._is_own(asked.url):
            self.answers.append((proxied, answer))
        return answer

    def _is_own(self, url: str) -> bool:
        return domain_of(site_of(url)) == domain_of(site_of(self._request.url))

    async def fetch(self, proxied: ProxiedRequest) -> ProxiedAnswer | None:
        """Make a request in the page's name. Return None if it is refused or fails."""
        answer = None
        self.requests += 1
        self._open_requests += 1
        try:
            if self.requests > MAX_PROXIED:
                raise Refused(f"more than {MAX_PROXIED} for one page")
            seconds = max(self._deadline - time.monotonic(), LOOK_SECONDS)
            answer = await self._request_proxy.fetch(proxied, self._request, seconds)
            failure = f"HTTP {answer.status}" if answer.status in (401, 403, 429) or answer.status >= 500 else None
        except Refused as refusal:
            self.refusals.setdefault(failure := str(refusal), proxied.url)
        finally:
            self._open_requests -= 1
            self._last_request = time.monotonic()
        if failure and self._is_own(proxied.url):
            self.failure = failure
        return answer


def has_settled(since_request: float, since_change: float, text: int) -> bool:
    """Return whether a page is done, by the seconds since its last request and change, and its text's length.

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
