"""`crawl`: Scrapy's command, with one-line errors and an exit status that means something."""

from __future__ import annotations

import argparse
import asyncio
import gc
import logging
import sys
from typing import Any

from scrapy.commands import crawl
from scrapy.crawler import Crawler

from rrspider.commands.base import OneLineCommand, refuse
from rrspider.errors import FAILED, ArgumentError

OPEN_FILES = 10_240  # the most that macOS allows


class Command(OneLineCommand, crawl.Command):
    def syntax(self) -> str:
        return "site|refresh [-a NAME=VALUE]... [-o FILE]"

    def short_desc(self) -> str:
        return "Crawl sites into items (site), or find what has changed since (refresh)"

    def long_desc(self) -> str:
        from rrspider.crawl.options import ARGUMENTS

        return f"{self.short_desc()}. The arguments of site: {', '.join(ARGUMENTS)}."

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        self._check_logging()
        gc.disable()  # until the spiders have been imported, which leaves little garbage

    def act(self, args: list[str], opts: argparse.Namespace) -> None:
        self._crawl(self._spider_name(args), opts.spargs)

    def _check_logging(self) -> None:
        assert self.settings is not None
        level = str(self.settings["LOG_LEVEL"]).upper()
        if level not in logging.getLevelNamesMapping():
            refuse(f"unknown log level {level!r}: use DEBUG, INFO, WARNING, ERROR or CRITICAL")
        self.settings.set("LOG_LEVEL", level, self.settings.getpriority("LOG_LEVEL") or 0)

    def _spider_name(self, args: list[str]) -> str:
        assert self.crawler_process is not None
        if len(args) == 1 and args[0] in self.crawler_process.spider_loader.list():
            return args[0]
        given = f", not {' '.join(args)!r}" if args else ""
        raise ArgumentError(f"name the spider, site or refresh{given}, as in: rrspider crawl site -a seeds=URL")

    def _crawl(self, name: str, arguments: dict[str, str]) -> None:
        process = self.crawler_process
        assert process is not None
        crawler = process.create_crawler(name)
        errors: list[BaseException | None] = []
        work: Any = process.crawl(crawler, **arguments)
        if isinstance(work, asyncio.Future):
            work.add_done_callback(lambda task: errors.append(None if task.cancelled() else task.exception()))
        else:
            work.addErrback(lambda failure: errors.append(failure.value))
        _allow_many_connections()
        for package in ("scrapy", "rrspider"):  # or a record is made, and thrown away, for every page and item
            logging.getLogger(package).setLevel(crawler.settings["LOG_LEVEL"])
        gc.freeze()
        gc.enable()
        process.start()
        for error in filter(None, errors):
            raise error
        self._conclude(crawler)

    def _conclude(self, crawler: Crawler) -> None:
        from rrspider.context import Context
        from rrspider.spiders.extensions import SummaryExtension

        context = Context.existing(crawler)
        if context is None:
            self.exitcode = FAILED
            return
        ending = crawler.get_extension(SummaryExtension)
        if problem := context.checkpoints.failure or (ending and ending.problem):
            raise problem


def _allow_many_connections() -> None:
    """Raise the limit on open files.

    Each site keeps its connection open between requests, and many systems start with room for 256 or 1,024.
    """
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
