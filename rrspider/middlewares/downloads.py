"""Watches the downloads: it ends those of media, fails those that break off, and says why one has failed."""

from __future__ import annotations

import gc
import gzip
import time
import zlib
from io import BytesIO
from typing import Self

from scrapy import Request, exceptions, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, StopDownload
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy.utils.asyncio import sleep
from twisted.internet.error import ConnectError, ConnectionClosed

from rrspider._compat import is_refused_tunnel
from rrspider.context import Context
from rrspider.context.responses import FETCH, header
from rrspider.crawl.dispatcher import Fetch
from rrspider.crawl.failures import MEDIA, DownloadFailure, of_status
from rrspider.crawl.politeness import retry_after
from rrspider.errors import plain
from rrspider.parsing.documents import unwanted

TOO_LARGE = "larger than DOWNLOAD_MAXSIZE"
BAD_CERTIFICATE = "bad TLS certificate (to trust a private issuer, name its certificate in SSL_CERT_FILE)"
_CERTIFICATE_WORDS = ("certificate", "verificationerror", "mismatch")

CHECKED = 2**26  # bytes, unpacked: a larger page is refused for its size

WATCHED = "rrspider_watched"  # a request's meta key, taken away with the first bytes
_OPAQUE_ENCODINGS = (b"br", b"deflate", b"zstd")  # such bytes may look like anything

LARGE = 2**20  # sixteen smaller ones fit in memory together
HUGE = 4 * LARGE
NAP = 0.05


class Failed(exceptions.IgnoreRequest):
    """Raised by a middleware that knows the reason, and whether to try again."""

    def __init__(self, failure: DownloadFailure) -> None:
        super().__init__(failure.reason)
        self.failure = failure


def of_response(response: Response, settings: BaseSettings) -> DownloadFailure:
    """Return what an error status means."""
    retried = {int(status) for status in settings.getlist("RETRY_HTTP_CODES")}
    return of_status(response.status, retried, retry_after(header(response, "Retry-After"), time.time()))


def of_exception(error: BaseException) -> DownloadFailure:
    if isinstance(error, Failed):
        return error.failure
    if isinstance(error, exceptions.IgnoreRequest):
        return DownloadFailure(TOO_LARGE if "DOWNLOAD_MAXSIZE" in str(error) else plain(str(error))[:100] or "ignored")
    if isinstance(error, exceptions.DownloadCancelledError):
        return DownloadFailure(TOO_LARGE)
    if isinstance(error, exceptions.CannotResolveHostError):
        return DownloadFailure("no such host", retry=True, outage=True)
    if isinstance(error, exceptions.DownloadTimeoutError):
        return _outage("timed out (DOWNLOAD_TIMEOUT)")
    if isinstance(error, exceptions.DownloadConnectionRefusedError):
        return _outage("connection refused")
    if is_refused_tunnel(error):
        return _outage("the proxy refused the connection")
    if isinstance(error, exceptions.DownloadFailedError):
        causes = _causes(error)
        if any(word in causes for word in _CERTIFICATE_WORDS):
            return DownloadFailure(BAD_CERTIFICATE, outage=True)
        return _outage("the TLS handshake failed" if "ssl routines" in causes else "the connection was lost")
    if isinstance(error, exceptions.ResponseDataLossError | ConnectionClosed):
        return DownloadFailure("the connection was lost", retry=True, strain=True)
    if isinstance(error, ConnectError):
        return _outage("the host cannot be reached")
    if isinstance(error, OSError | zlib.error | EOFError):
        return DownloadFailure("a broken compressed body", retry=True)
    return DownloadFailure(f"the download failed ({type(error).__name__})", retry=True)


def _outage(reason: str) -> DownloadFailure:
    return DownloadFailure(reason, retry=True, strain=True, outage=True, no_tls=True)


def _causes(error: BaseException) -> str:
    """Return what lies under a failed download, in lower case: Twisted wraps it in a list of failures."""
    reasons = getattr(error.__cause__, "reasons", ())
    return " ".join(repr(reason.value) for reason in reasons).lower() or str(error).lower()


class TruncationMiddleware:
    def process_response(self, request: Request, response: Response) -> Response:
        if response.status == 200 and response.body and b"gzip" in (response.headers.get("Content-Encoding") or b""):
            try:
                with gzip.GzipFile(fileobj=BytesIO(response.body)) as stream:
                    stream.seek(CHECKED)
            except EOFError:
                raise Failed(DownloadFailure("a compressed body that breaks off", retry=True)) from None
            except (gzip.BadGzipFile, zlib.error):
                pass  # Scrapy reads what it can of it, or says that it can't
        return response


class MediaMiddleware:
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls()
        crawler.signals.connect(middleware._first_bytes, signals.bytes_received)
        crawler.signals.connect(middleware._headers, signals.headers_received)
        return middleware

    def process_response(self, request: Request, response: Response) -> Response:
        if "download_stopped" in response.flags and response.status == 200:
            raise IgnoreRequest(MEDIA)
        return response

    def _headers(self, headers: dict[bytes, bytes], request: Request) -> None:
        if (headers.get(b"Content-Encoding") or b"").lower() in _OPAQUE_ENCODINGS:
            request.meta.pop(WATCHED, None)

    def _first_bytes(self, data: bytes, request: Request) -> None:
        if request.meta.pop(WATCHED, False) and unwanted(data):
            raise StopDownload(fail=False)


class BulkMiddleware:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._inside: Fetch | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(Context.of(crawler))

    async def process_response(self, request: Request, response: Response) -> Response:
        if len(response.body) >= LARGE and FETCH in request.meta:
            while True:
                free = self._is_free()
                await sleep(NAP)  # for the page before it to get from the spider to the extractor
                if free and self._is_free():
                    break
            if len(response.body) >= HUGE:
                gc.collect()  # what is left of the one before
            self._inside = request.meta[FETCH]
        return response

    def _is_free(self) -> bool:
        busy = self._inside is not None and not self._inside.ended
        return self._context.checkpoints.failure is not None or not (busy or self._context.extractor.congested)
