"""What we use of Scrapy and Twisted and they don't document. After an upgrade, a failure here says which part.

tests/spiders/test_feeds.py and test_hooks.py try the feeds' and the connections' parts in whole crawls.
"""

import asyncio
import logging
from types import SimpleNamespace

import pytest
from scrapy import Request, Spider
from scrapy.core import engine, scraper
from scrapy.core.downloader.handlers.http11 import TunnelError
from scrapy.crawler import Crawler
from scrapy.exceptions import UsageError
from scrapy.logformatter import LogFormatter
from scrapy.settings import Settings
from scrapy.utils.reactor import CallLaterOnce
from scrapy.utils.spider import DefaultSpider
from twisted.internet.defer import Deferred

from rrspider import _compat
from rrspider._compat import CloseBlocker, Pipelines, is_closing, resume_closing, send_signal, wake_engine


def test_a_project_is_found_from_a_folder_inside_it(tmp_path, monkeypatch):
    (tmp_path / "inner").mkdir()
    monkeypatch.chdir(tmp_path / "inner")
    assert not _compat.is_in_project()
    (tmp_path / "scrapy.cfg").touch()
    assert _compat.is_in_project()


def test_only_scrapys_own_spider_is_a_placeholder():
    assert _compat.is_placeholder(DefaultSpider()) and not _compat.is_placeholder(Spider("default"))


def test_outputs_are_named_as_on_scrapys_command_line():
    feeds = _compat.feeds_named(Settings({"FEED_EXPORT_FIELDS": "url"}), ["a.csv", "-:jsonl"])
    assert {uri: (feed["format"], feed["fields"]) for uri, feed in feeds.items()} == {
        "a.csv": ("csv", ["url"]),
        "stdout:": ("jsonl", ["url"]),
    }
    with pytest.raises(UsageError):
        _compat.feeds_named(Settings(), ["a.docx"])


def test_a_component_that_is_never_imported_leaves_this_crawls_list_alone():
    settings, path = Settings(), "scrapy.downloadermiddlewares.cookies.CookiesMiddleware"
    _compat.never_import(settings, "DOWNLOADER_MIDDLEWARES", path)
    assert path not in settings.getwithbase("DOWNLOADER_MIDDLEWARES")
    assert path in Settings().getwithbase("DOWNLOADER_MIDDLEWARES")


def test_a_log_formatters_answer_can_be_logged(caplog):
    with caplog.at_level(logging.DEBUG):
        logging.getLogger().log(*_compat.log_arguments(LogFormatter().scraped({"a": 1}, None, Spider("s"))))
    assert "{'a': 1}" in caplog.text


def test_a_refused_tunnel_is_told_from_other_errors():
    assert _compat.is_refused_tunnel(TunnelError()) and not _compat.is_refused_tunnel(OSError())


def test_a_signal_reaches_scrapys_receivers_in_order_and_their_exception_reaches_us():
    crawler, which, heard = Crawler(Spider), object(), []
    receivers = [lambda page: heard.append(page), lambda: 1 / 0, lambda: heard.append("late")]
    for receiver in receivers:
        crawler.signals.connect(receiver, which)
    with pytest.raises(ZeroDivisionError):
        send_signal(crawler, which, page=7)
    assert heard == [7]


def test_a_chain_of_pipelines_can_be_split():
    doubling = type("Doubling", (), {"process_item": lambda self, item: item * 2})()
    before, after = Pipelines(*[doubling] * 4, crawler=Crawler(Spider)).split_at(2)
    assert before.middlewares == (doubling, doubling)
    assert [asyncio.run(half.process_item_async(1)) for half in (before, after)] == [4, 2]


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
    slot = scraper._Slot(None) if hasattr(scraper, "_Slot") else scraper.Slot()
    busy.slot, busy.crawler = slot, SimpleNamespace(spider=object(), engine=SimpleNamespace(scraper=busy))
    busy.slot.closing, busy.slot.itemproc_size = Deferred(), 1
    resume_closing(busy.crawler)
    assert not busy.slot.closing.called
    busy.slot.itemproc_size = 0
    resume_closing(busy.crawler)
    resume_closing(busy.crawler)
    assert busy.slot.closing.called
