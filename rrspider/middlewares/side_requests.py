"""Sends the requests that a page needs besides its own, such as a login or a pager's form, at the site's pace."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.asyncio import call_later
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.defer import Deferred

from rrspider.context import Context, crawl_settings
from rrspider.context.responses import REDIRECTS
from rrspider.crawl.dispatcher import Dispatcher
from rrspider.crawl.failures import DownloadFailure
from rrspider.crawl.follower import Follower
from rrspider.crawl.frontier.base import Frontier
from rrspider.crawl.options import CrawlOptions
from rrspider.crawl.seeds import Seed
from rrspider.middlewares.downloads import Failed, of_exception
from rrspider.middlewares.guard import VOUCHED
from rrspider.parsing.documents import Document, Unreadable
from rrspider.parsing.redaction import Redactor
from rrspider.parsing.urls import origin_of, resolve, site_of

if TYPE_CHECKING:
    from rrspider.parsing.controls.forms import Submission

MAX_HOPS = 10
KEEP_METHOD = (307, 308)


class CrawlingSpider(Protocol):
    """What the downloader middlewares need of our spiders."""

    name: str
    crawler: Crawler
    context: Context
    options: CrawlOptions
    seeds: list[Seed]
    frontier: Frontier
    follower: Follower
    dispatcher: Dispatcher
    redactor: Redactor

    def is_private(self, url: str) -> bool: ...


async def send(
    spider: CrawlingSpider,
    page: Request,
    form: Submission,
    may_follow: Callable[[Submission], bool],
    meta: dict[str, Any],
) -> Response:
    """Return the answer after all redirects, or the redirect that `may_follow` refuses. Raises `Failed`."""
    for _ in range(MAX_HOPS):
        response = await _download(spider, page, form, meta)
        target = redirect_target(response)
        if target is None:
            return response
        meta = meta | {VOUCHED: spider.is_private(form.url)}
        form = form._replace(url=target) if response.status in KEEP_METHOD else type(form)(target)
        if not may_follow(form):
            return response
    raise Failed(DownloadFailure("too many redirects"))


def redirect_target(response: Response) -> str | None:
    location = response.headers.get("Location") if response.status in REDIRECTS else None
    return resolve(response.url, crawl_settings.location_of(location)) if location else None


def html_of(spider: CrawlingSpider, response: Response) -> Document | None:
    """Return the response's document, if it is an HTML page."""
    try:
        document = spider.context.responses.document(response)
    except Unreadable:
        return None
    return document if document.kind == "html" else None


async def take_turn(spider: CrawlingSpider, site: str) -> None:
    """Wait until the site may be asked again, and count a request to it."""
    pace = spider.dispatcher.pace(site)
    while (seconds := pace.due - time.monotonic()) > 0:
        rested: Deferred[None] = Deferred()
        call_later(seconds, rested.callback, None)
        await maybe_deferred_to_future(rested)
    pace.count(time.monotonic())


async def _download(spider: CrawlingSpider, page: Request, form: Submission, meta: dict[str, Any]) -> Response:
    headers: dict[str, Any] = {"User-Agent": page.headers.get("User-Agent")}
    if origin_of(form.url) == origin_of(page.url) and (authorization := page.headers.get("Authorization")):
        headers["Authorization"] = authorization
    if form.method == "POST":  # defences against forgery check where a form comes from
        headers |= {"Content-Type": form.content_type, "Origin": origin_of(form.page)}
        headers["Referer"] = form.page
    meta = {"download_slot": site_of(form.url), "dont_cache": True, **meta}
    await take_turn(spider, site_of(page.url))
    try:
        request = Request(form.url, method=form.method, headers=headers, body=form.body, meta=meta)
        return await spider.crawler.engine.download_async(request)
    except Exception as problem:
        raise Failed(of_exception(problem)) from None
