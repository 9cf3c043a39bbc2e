"""Everything that we use of Scrapy and Twisted and that they don't document. tests/test_compat.py tries each."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from pydispatch import dispatcher
from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.pipelines import ItemPipelineManager
from scrapy.settings import BaseSettings
from scrapy.utils import conf
from scrapy.utils.defer import ensure_awaitable
from scrapy.utils.log import logformatter_adapter
from scrapy.utils.spider import DefaultSpider

if TYPE_CHECKING:
    from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler

# Commands and settings


def is_in_project() -> bool:
    """Return whether the working directory belongs to a Scrapy project."""
    return bool(conf.closest_scrapy_cfg(Path.cwd()))


def is_placeholder(spider: Spider) -> bool:
    """Return whether this is the spider that `scrapy shell` and `scrapy fetch` make up."""
    return type(spider) is DefaultSpider


def feeds_named(settings: BaseSettings, outputs: list[str]) -> dict[str, dict[str, Any]]:
    """Return the feeds for these values of `-o`, with every option filled in. Raises `UsageError`."""
    feeds = conf.feed_process_params_from_cli(settings, outputs)
    return {uri: conf.feed_complete_default_values_from_settings(feed, settings) for uri, feed in feeds.items()}


def never_import(settings: BaseSettings, name: str, component: str) -> None:
    """Take one of Scrapy's components off its list. Set to None, it would be imported all the same."""
    settings[f"{name}_BASE"].pop(component, None)


# Signals and pipelines


def send_signal(crawler: Crawler, which: object, **arguments: Any) -> None:
    """Send a signal, and let a receiver's exception through. Scrapy's own ways log it and go on."""
    dispatcher.send(which, crawler.signals.sender, **arguments)


def log_arguments(message: Any) -> tuple[Any, ...]:
    """Return the arguments of `Logger.log` for what a `LogFormatter` has returned."""
    return logformatter_adapter(message)


class Pipelines(ItemPipelineManager):
    """Scrapy's chain of pipelines. `middlewares` has them in order."""

    def split_at(self, index: int) -> tuple[Pipelines, Pipelines]:
        """Return the chains before and after one pipeline."""
        before, after = self.middlewares[:index], self.middlewares[index + 1 :]
        return Pipelines(*before, crawler=self.crawler), Pipelines(*after, crawler=self.crawler)


# Feeds


class ClosedFile(NamedTuple):
    options: Mapping[str, Any]  # of its feed
    batch: int  # counted from 1 in each process
    items: int


def closed_file(slot: Any) -> ClosedFile:
    """Describe the argument of the signal `feed_slot_closed`."""
    return ClosedFile(slot.feed_options, slot.batch_id, slot.itemcount)


async def send_to_feeds(crawler: Crawler, item: Any) -> None:
    """Give an item to the feeds alone. The signal `item_scraped` would also count it, and reach the user's code."""
    from scrapy.extensions.feedexport import FeedExporter

    exporter: Any = crawler.get_extension(FeedExporter)
    await ensure_awaitable(exporter.item_scraped(item=item, spider=crawler.spider))


# Connections


class Destination(NamedTuple):
    scheme: str
    name: str
    port: int


def is_refused_tunnel(error: BaseException) -> bool:
    from scrapy.core.downloader.handlers.http11 import TunnelError

    return isinstance(error, TunnelError)


def wrap_endpoints(handler: HTTP11DownloadHandler, wrap: Callable[[Destination | None, Any], Any]) -> None:
    """Let `wrap` replace the endpoint of each request, also of one that gets a kept connection. It may raise.

    It gets no destination if the endpoint leads to a proxy. Raises `AttributeError` if Scrapy has changed.
    """
    pool: Any = handler._pool
    get_connection = pool.getConnection
    pool.getConnection = lambda key, endpoint: get_connection(key, wrap(_destination(key), endpoint))


def _destination(key: tuple[Any, ...]) -> Destination | None:
    """Read a pool's key, which is scheme, name, port and bind address. That of a proxy differs or has more."""
    scheme = key[0].decode()
    return Destination(scheme, key[1].decode(), key[2]) if scheme in ("http", "https") and len(key) <= 4 else None


def on_new_tls_context(handler: HTTP11DownloadHandler, prepare: Callable[[Any], None]) -> None:
    """Pass each request's OpenSSL context to `prepare`. Raises `AttributeError` or `ImportError` if Scrapy differs."""
    from scrapy.core.downloader.contextfactory import _get_creator_context

    factory: Any = handler._contextFactory
    create = factory.creatorForNetloc

    def prepared(hostname: bytes, port: int) -> Any:
        creator = create(hostname, port)
        prepare(_get_creator_context(creator))
        return creator

    factory.creatorForNetloc = prepared


# The engine


def has_open_spider(crawler: Crawler) -> bool:
    return crawler.engine.spider is not None


def wake_engine(crawler: Crawler) -> None:
    """Make the engine look again. By itself it looks only every five seconds."""
    slot = crawler.engine._slot
    if slot is not None and slot.closing is None:
        slot.nextcall.schedule()


def is_closing(crawler: Crawler) -> bool:
    slot = crawler.engine._slot
    return slot is None or slot.closing is not None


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
