"""In another project, Scrapy's runner logs why a crawl could not start. For our errors, one line is enough."""

from __future__ import annotations

import logging

from rrspider.errors import UserError
from rrspider.terminal import plain

RUNNERS = ("asyncio", "twisted")  # the loggers


def log_refusals_in_one_line() -> None:
    """Shorten the log of our errors. They are still raised, so `scrapy crawl` ends with status 1."""
    for name in RUNNERS:
        logging.getLogger(name).addFilter(_shorten)


def _shorten(record: logging.LogRecord) -> bool:
    problem = record.exc_info[1] if record.exc_info else None
    if isinstance(problem, UserError):
        record.name, record.msg, record.args, record.exc_info = "rrspider", plain(str(problem)), (), None
    return True
