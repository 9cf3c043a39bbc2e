"""Sets up the Scrapy components of our own crawls. What the user's settings say of a component comes first."""

from __future__ import annotations

from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from rrspider._compat import never_import

HANDLER = "rrspider.middlewares.download_handler.GuardedDownloadHandler"

# We do the work of those that are switched off here, and obey their settings.
COMPONENTS: dict[str, dict[str, int | None]] = {
    "DOWNLOADER_MIDDLEWARES": {
        "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
        "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
        "scrapy.downloadermiddlewares.useragent.UserAgentMiddleware": None,
        "scrapy.downloadermiddlewares.retry.RetryMiddleware": None,
        "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": None,
        "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": None,
        "rrspider.middlewares.downloads.BulkMiddleware": 10,  # the last to see a response
        "rrspider.middlewares.secrets.SecretsMiddleware": 550,  # it sees a response after the login and the pagers
        "rrspider.middlewares.paging.FormPagerMiddleware": 585,  # it sees a response just before the browser
        "rrspider.middlewares.downloads.TruncationMiddleware": 591,  # it sees a body before Scrapy unpacks it
        "rrspider.middlewares.downloads.MediaMiddleware": 595,
        "rrspider.middlewares.cookies.CookieMiddleware": 700,
        "rrspider.middlewares.guard.AddressGuard": 950,  # after the proxy is chosen, and after the HTTP cache
    },
    "SPIDER_MIDDLEWARES": {
        "scrapy.spidermiddlewares.start.StartSpiderMiddleware": None,
        "scrapy.spidermiddlewares.httperror.HttpErrorMiddleware": None,
        "scrapy.spidermiddlewares.referer.RefererMiddleware": None,
        "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware": None,
        "scrapy.spidermiddlewares.depth.DepthMiddleware": None,
        "scrapy.spidermiddlewares.metacopy.MetaCopyDetectionMiddleware": None,
        "rrspider.middlewares.pages.PageMiddleware": 0,
        "rrspider.middlewares.SpamMiddleware": 542,  # ahead of a user's at the usual 543
    },
    "ITEM_PIPELINES": {"rrspider.pipelines.WrapperPipeline": 299},  # and of one at the usual 300
    "EXTENSIONS": {
        "rrspider.spiders.extensions.Progress": 0,
        "rrspider.spiders.extensions.SummaryExtension": 0,
    },
}


def add_components(settings: BaseSettings) -> None:
    for name, components in COMPONENTS.items():
        for path, order in components.items():
            settings.setdefault_in_component_priority_dict(name, load_object(path), order)
    # These two take a third of a second to import.
    never_import(settings, "DOWNLOADER_MIDDLEWARES", "scrapy.downloadermiddlewares.cookies.CookiesMiddleware")
    if not settings.getbool("REMOTE_CONTROL_ENABLED"):
        never_import(settings, "EXTENSIONS", "scrapy.extensions.remote_control.RemoteControl")
    # Only HTTP(S): the others read local files, or hang.
    handlers = dict.fromkeys(settings.getwithbase("DOWNLOAD_HANDLERS")) | {"http": HANDLER, "https": HANDLER}
    priority = settings.getpriority("DOWNLOAD_HANDLERS") or 0
    settings.set("DOWNLOAD_HANDLERS", handlers | settings.getdict("DOWNLOAD_HANDLERS"), priority)
