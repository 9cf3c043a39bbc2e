"""Scrapy's settings for our own crawls. None of them reaches another project. Our own are in `defaults`."""

from scrapy.settings import default_settings as _scrapy

from rrspider import __version__
from rrspider.defaults import MAX_DOWNLOAD as _MAX_DOWNLOAD

BOT_NAME = "rrspider"
USER_AGENT = f"rrspider/{__version__}"
SPIDER_MODULES = ["rrspider.spiders.site", "rrspider.spiders.refresh"]
COMMANDS_MODULE = "rrspider.commands.subcommands"
LOG_LEVEL = "WARNING"

ROBOTSTXT_OBEY = True
DOWNLOAD_DELAY_JITTER = 0  # so that a delay really holds
if not hasattr(_scrapy, "DOWNLOAD_DELAY_JITTER"):  # Scrapy 2.18
    RANDOMIZE_DOWNLOAD_DELAY = False
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_MAXSIZE = _MAX_DOWNLOAD
DOWNLOAD_WARNSIZE = 0
DOWNLOAD_TIMEOUT = 60
URLLENGTH_LIMIT = 8192

FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS = {
    "csv": "rrspider.spiders.feeds.exporters.FlatCsvExporter",
    "json": "rrspider.spiders.feeds.exporters.JsonExporter",
    **dict.fromkeys(("jsonlines", "jsonl", "jl"), "rrspider.spiders.feeds.exporters.JsonLinesExporter"),
    "xml": "rrspider.spiders.feeds.exporters.XmlExporter",
}

# Scrapy starts this many tasks for every response, and ours give one page each.
CONCURRENT_ITEMS = 1
WARN_ON_GENERATOR_RETURN_VALUE = False

# `spiders/components.py` adds the others, to whatever a user's "-s ITEM_PIPELINES=..." has.
SCHEDULER = "rrspider.spiders.scheduler.FrontierScheduler"
ITEM_PROCESSOR = "rrspider.pipelines.processor.PageProcessor"

# The crawler listens on no port.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
