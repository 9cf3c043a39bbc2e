"""From Scrapy's exceptions to reasons that a user can act on."""

from __future__ import annotations

import time
import zlib

from scrapy import exceptions
from scrapy.http import Response
from scrapy.settings import BaseSettings
from twisted.internet.error import ConnectError, ConnectionClosed

from rrspider._compat import is_refused_tunnel
from rrspider.context.responses import header
from rrspider.crawl.failures import DownloadFailure, of_status
from rrspider.crawl.politeness.throttle import retry_after
from rrspider.terminal import plain

TOO_LARGE = "larger than DOWNLOAD_MAXSIZE"
BAD_CERTIFICATE = "bad TLS certificate (to trust a private issuer, name its certificate in SSL_CERT_FILE)"
_CERTIFICATE_WORDS = ("certificate", "verificationerror", "mismatch")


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
