"""Our download handler over a Scrapy whose insides have changed, so that one of our hooks does nothing."""

from scrapy.core.downloader.contextfactory import _ScrapyClientContextFactory

from rrspider.middlewares.download_handler import GuardedDownloadHandler


class AnotherPool(GuardedDownloadHandler):
    def __init__(self, crawler):
        super().__init__(crawler)
        del self._pool.getConnection


class AnotherKey(GuardedDownloadHandler):
    def __init__(self, crawler):
        super().__init__(crawler)
        hooked = self._pool.getConnection
        self._pool.getConnection = lambda key, endpoint: hooked((*key, "more", "parts"), endpoint)


class AnotherFactory(GuardedDownloadHandler):
    def __init__(self, crawler):
        super().__init__(crawler)
        self._contextFactory = _ScrapyClientContextFactory()


class NoVerification(GuardedDownloadHandler):
    def __init__(self, crawler):
        super().__init__(crawler)
        self._contextFactory._verify_certificates = False
