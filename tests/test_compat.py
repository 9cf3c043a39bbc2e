"""The names of Scrapy and Twisted that we use and they don't document. After an upgrade, a failure here says which."""

import asyncio
import inspect
import signal
from types import SimpleNamespace

import pytest
from scrapy import Request, Spider
from scrapy.commands import crawl
from scrapy.core import engine, scraper
from scrapy.core.downloader import Downloader, contextfactory
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler, CrawlerProcessBase
from scrapy.downloadermiddlewares import cookies
from scrapy.extensions.feedexport import FeedExporter, FeedSlot, FileFeedStorage
from scrapy.pipelines import ItemPipelineManager
from scrapy.utils.misc import load_object
from scrapy.utils.reactor import CallLaterOnce
from twisted.internet.defer import Deferred, succeed
from twisted.web.client import HTTPConnectionPool

from rrspider._compat import CloseBlocker, is_closing, is_told_to_stop, resume_closing, send_signal, wake_engine

ATTRIBUTES = {
    engine.ExecutionEngine: "_slot downloader scraper spider running",
    scraper.Scraper: "slot itemproc",
    Downloader: "active",
    HTTP11DownloadHandler: "_pool _contextFactory",
    contextfactory._ScrapyClientContextFactory: "_verify_certificates",
    FeedExporter: "slots crawler",
    FeedSlot: "file exporter storage uri uri_template format feed_options filter itemcount batch_id",
    FileFeedStorage: "path write_mode",
}
PARAMETERS = {
    FeedExporter._close_slot: "self slot spider",
    FeedExporter._start_new_batch: "self batch_id uri feed_options spider uri_template",
    FeedSlot.start_exporting: "self",
    FeedSlot.finish_exporting: "self",
    HTTPConnectionPool._newConnection: "self key endpoint",
    HTTPConnectionPool.getConnection: "self key endpoint",
    scraper.Scraper._check_if_closing: "self",
}
HELPERS = [
    "core.downloader.contextfactory._get_creator_context",
    "core.downloader.handlers.http11.TunnelError",
    "utils.conf.closest_scrapy_cfg",
    "utils.conf.feed_complete_default_values_from_settings",
    "utils.conf.feed_process_params_from_cli",
    "utils.log.logformatter_adapter",
    "utils.sitemap.Sitemap",
    "utils.spider.DefaultSpider",
]


def names_in(function):
    return set(inspect.unwrap(function).__code__.co_names)


@pytest.mark.parametrize("kind", ATTRIBUTES)
def test_a_constructor_sets_the_attributes_that_we_read(kind):
    assert set(ATTRIBUTES[kind].split()) <= names_in(kind.__init__)


@pytest.mark.parametrize("method", PARAMETERS)
def test_a_method_that_we_call_or_replace_keeps_its_parameters(method):
    assert list(inspect.signature(method).parameters) == PARAMETERS[method].split()


@pytest.mark.parametrize("path", HELPERS)
def test_a_helper_is_still_there(path):
    assert callable(load_object(f"scrapy.{path}"))


def test_what_we_replace_is_still_used():
    assert inspect.iscoroutinefunction(FeedExporter._close_slot)
    assert "self._close_slot(" in inspect.getsource(FeedExporter).replace("def _close_slot", "")
    assert "_start_new_batch" in names_in(FeedExporter.open_spider) & names_in(FeedExporter.item_scraped)
    assert "_split_domain" in names_in(cookies._is_public_domain)
    assert "_create_crawler" in names_in(crawl.Command.run)


def test_ctrl_c_is_seen_by_the_name_of_scrapys_second_handler(monkeypatch):
    assert not is_told_to_stop() and "_signal_kill" in names_in(CrawlerProcessBase._signal_shutdown)
    monkeypatch.setattr(signal, "getsignal", lambda number: CrawlerProcessBase._signal_kill)
    assert is_told_to_stop()


def test_a_signal_reaches_scrapys_receivers_in_order_and_their_exception_reaches_us():
    crawler, which, heard = Crawler(Spider), object(), []
    receivers = [lambda page: heard.append(page), lambda: 1 / 0, lambda: heard.append("late")]
    for receiver in receivers:
        crawler.signals.connect(receiver, which)
    with pytest.raises(ZeroDivisionError):
        send_signal(crawler, which, page=7)
    assert heard == [7]


def test_each_new_connection_passes_the_method_that_the_guard_wraps():
    pool = HTTPConnectionPool(None)
    pool._newConnection = lambda key, endpoint: succeed(key)
    assert pool.getConnection("key", None).result == "key"


def test_a_pipeline_manager_can_be_made_of_given_pipelines():
    doubling = type("Doubling", (), {"process_item": lambda self, item: item * 2})()
    manager = ItemPipelineManager(doubling, doubling, crawler=Crawler(Spider))
    assert manager.middlewares == (doubling, doubling) and asyncio.run(manager.process_item_async(1)) == 4


def test_the_engines_slot_can_be_woken_and_kept_from_closing():
    async def run():
        looks = []
        slot = engine._Slot(True, CallLaterOnce(lambda: looks.append(1)), None)
        crawler = SimpleNamespace(engine=SimpleNamespace(_slot=slot))
        wake_engine(crawler)
        await slot.nextcall.wait()
        assert looks == [1] and not is_closing(crawler)

        close_blocker, last = CloseBlocker(crawler), Request("data:,")
        slot.add_request(last)
        close_blocker.set()
        closing = asyncio.create_task(slot.close())
        await asyncio.sleep(0)
        slot.remove_request(last)
        assert is_closing(crawler) and not slot.closing.called
        close_blocker.release()
        await closing
        close_blocker.set()  # too late, and harmless
        assert not slot.inprogress

    asyncio.run(run())


def test_the_scrapers_close_can_be_resumed_once_it_is_idle():
    busy = scraper.Scraper.__new__(scraper.Scraper)
    busy.slot, busy.crawler = scraper.Slot(), SimpleNamespace(spider=object(), engine=SimpleNamespace(scraper=busy))
    busy.slot.closing, busy.slot.itemproc_size = Deferred(), 1
    resume_closing(busy.crawler)
    assert not busy.slot.closing.called
    busy.slot.itemproc_size = 0
    resume_closing(busy.crawler)
    resume_closing(busy.crawler)
    assert busy.slot.closing.called
