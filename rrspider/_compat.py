"""Every private name of Scrapy and Twisted that we use. tests/test_compat.py pins each."""

from __future__ import annotations

import signal
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pydispatch import dispatcher
from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter, FeedSlot
from twisted.internet.defer import fail

if TYPE_CHECKING:
    from scrapy.commands import BaseRunSpiderCommand
    from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
    from scrapy.downloadermiddlewares.cookies import CookiesMiddleware


def send_signal(crawler: Crawler, which: object, **arguments: Any) -> None:
    """Send a signal, and let a receiver's exception through. Scrapy's own ways log it and go on."""
    dispatcher.send(which, crawler.signals.sender, **arguments)


def create_crawler(command: BaseRunSpiderCommand, spider: str) -> Crawler:
    return command._create_crawler(spider)


def is_told_to_stop() -> bool:
    """Whether Ctrl-C was pressed. A blocked reactor can't say so, but Scrapy's handler replaces itself at once."""
    return getattr(signal.getsignal(signal.SIGINT), "__name__", "") == "_signal_kill"


def cookies_middleware(crawler: Crawler, split_domain: Any) -> CookiesMiddleware:
    """Return Scrapy's cookies middleware, with a public suffix list that needs no download."""
    from scrapy.downloadermiddlewares import cookies

    cookies._split_domain = split_domain
    return cookies.CookiesMiddleware.from_crawler(crawler)


def on_new_connection(handler: HTTP11DownloadHandler, check: Callable[[Any, tuple[Any, ...]], Any]) -> None:
    """Pass each new connection's protocol and pool key through `check`, before anything is sent."""
    connect: Callable[..., Any] = handler._pool._newConnection
    handler._pool._newConnection = lambda key, endpoint: connect(key, endpoint).addCallback(check, key)  # type: ignore[method-assign]


def on_new_tls_context(handler: HTTP11DownloadHandler, prepare: Callable[[Any], None]) -> None:
    """Pass the OpenSSL context of each verified connection to `prepare`, unless the user has a context factory."""
    from scrapy.core.downloader.contextfactory import _get_creator_context, _ScrapyClientContextFactory

    factory: Any = handler._contextFactory
    if type(factory) is _ScrapyClientContextFactory and factory._verify_certificates:
        create = factory.creatorForNetloc

        def prepared(hostname: bytes, port: int) -> Any:
            creator = create(hostname, port)
            prepare(_get_creator_context(creator))
            return creator

        vars(factory)["creatorForNetloc"] = prepared


def refuse_connections(handler: HTTP11DownloadHandler, refusal: Callable[[], Exception | None]) -> None:
    """Fail each request for a connection, new or kept, for which `refusal` returns an exception."""
    get = handler._pool.getConnection
    handler._pool.getConnection = lambda *to: fail(problem) if (problem := refusal()) else get(*to)  # type: ignore[method-assign]


class SlotClosingFeedExporter(FeedExporter):
    """Scrapy's feed exporter, with public methods to override for the opening and closing of each file."""

    def new_slot(self, batch_id: int, uri: str, options: dict[str, Any], spider: Spider, template: str) -> FeedSlot:
        return super()._start_new_batch(batch_id, uri, options, spider, template)

    def _start_new_batch(
        self, batch_id: int, uri: str, feed_options: dict[str, Any], spider: Spider, uri_template: str
    ) -> FeedSlot:
        return self.new_slot(batch_id, uri, feed_options, spider, uri_template)

    async def close_slot(self, slot: FeedSlot, spider: Spider) -> None:
        await super()._close_slot(slot, spider)

    async def _close_slot(self, slot: FeedSlot, spider: Spider) -> None:
        await self.close_slot(slot, spider)


def wake_engine(crawler: Crawler) -> None:
    """Make the engine look again. By itself it looks only every five seconds."""
    slot = crawler.engine._slot
    if slot is not None and slot.closing is None:
        slot.nextcall.schedule()


def is_closing(crawler: Crawler) -> bool:
    slot = crawler.engine._slot
    return slot is None or slot.closing is not None


def is_downloading(crawler: Crawler) -> bool:
    return bool(crawler.engine.downloader.active)


def resume_closing(crawler: Crawler) -> None:
    """Let a close go on that began while an item from `start()` was in the pipelines: it would wait for ever."""
    scraper = crawler.engine.scraper
    if scraper.slot is not None and scraper.slot.closing is not None and not scraper.slot.closing.called:
        scraper._check_if_closing()


class CloseBlocker:
    """Keeps a closing engine's downloader open while it is set, as a response that is being scraped does."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._token: Request | None = None

    def set(self) -> None:
        slot = self._crawler.engine._slot
        if self._token is None and slot is not None and not (slot.closing is not None and slot.closing.called):
            self._token = Request("data:,")
            slot.add_request(self._token)

    def release(self) -> None:
        token, self._token = self._token, None
        if token is not None and (slot := self._crawler.engine._slot) is not None:
            slot.remove_request(token)
