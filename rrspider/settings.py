"""Scrapy's settings for our own crawls. None of them reaches another project. Our own are in `defaults`."""

from scrapy.settings import default_settings as _scrapy

from rrspider import __version__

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
DOWNLOAD_MAXSIZE = 32 * 2**20
DOWNLOAD_WARNSIZE = 0
DOWNLOAD_TIMEOUT = 60
URLLENGTH_LIMIT = 8192

FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS = {
    "csv": "rrspider.spiders.exporters.FlatCsvExporter",
    "json": "rrspider.spiders.exporters.JsonExporter",
    **dict.fromkeys(("jsonlines", "jsonl", "jl"), "rrspider.spiders.exporters.JsonLinesExporter"),
    "xml": "rrspider.spiders.exporters.XmlExporter",
}

# Scrapy starts this many tasks for every response, and ours give one page each.
CONCURRENT_ITEMS = 1
WARN_ON_GENERATOR_RETURN_VALUE = False

# Our components go into the _BASE settings, so that a user's "-s ITEM_PIPELINES=..." adds to them.
SCHEDULER = "rrspider.spiders.scheduler.FrontierScheduler"
ITEM_PROCESSOR = "rrspider.pipelines.processor.PageProcessor"
ITEM_PIPELINES_BASE = {"rrspider.pipelines.WrapperPipeline": 300}

# Only HTTP(S): the others read local files, or hang.
DOWNLOAD_HANDLERS_BASE = {
    "http": "rrspider.middlewares.guard.GuardedDownloadHandler",
    "https": "rrspider.middlewares.guard.GuardedDownloadHandler",
}

# We do the work of those that are turned off here, and obey their settings.
DOWNLOADER_MIDDLEWARES_BASE = {
    **_scrapy.DOWNLOADER_MIDDLEWARES_BASE,
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    "scrapy.downloadermiddlewares.useragent.UserAgentMiddleware": None,
    "scrapy.downloadermiddlewares.retry.RetryMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": None,
    "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None,
    "rrspider.middlewares.cookies.LazyCookies": 700,
    "rrspider.middlewares.large_responses.BulkMiddleware": 10,  # the last to see a response
    "rrspider.middlewares.paging.forms.FormPagerMiddleware": 585,  # it sees a response just before the browser
    "rrspider.middlewares.media.MediaMiddleware": 595,
    "rrspider.middlewares.guard.AddressGuard": 950,  # after the proxy is chosen, and after the HTTP cache
}
SPIDER_MIDDLEWARES_BASE = {
    "rrspider.middlewares.pages.PageMiddleware": 10,
    "rrspider.middlewares.SpamMiddleware": 543,
}

# The crawler listens on no port.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
EXTENSIONS_BASE = {
    **_scrapy.EXTENSIONS_BASE,
    "scrapy.extensions.telnet.TelnetConsole": None,
    "scrapy.extensions.remote_control.RemoteControl": None,
    "scrapy.extensions.feedexport.FeedExporter": None,
    "rrspider.spiders.extensions.feeds.ResumableFeeds": 0,
    "rrspider.spiders.extensions.progress.Progress": 0,
    "rrspider.spiders.extensions.summary.SummaryExtension": 0,
}
