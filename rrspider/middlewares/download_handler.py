"""Scrapy's HTTP handler, with a look at the other end of each connection before anything is asked of it."""

from __future__ import annotations

import logging
import os
import ssl
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

import scrapy
from OpenSSL import SSL, crypto
from scrapy import Request, signals
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from rrspider._compat import Destination, on_new_tls_context, wrap_endpoints
from rrspider.context import Context
from rrspider.middlewares.guard import AddressGuard
from rrspider.parsing.urls.resolving import DEFAULT_PORTS

FENCED = "its host has passed to another worker"
TRIAL = Destination("https", "127.0.0.1", 0)  # nothing can listen there, should the trial get out

logger = logging.getLogger(__name__)


class GuardedDownloadHandler(HTTP11DownloadHandler):
    """Scrapy has no documented hook for this, so a trial request must show that ours work before any other is sent."""

    lazy = False

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._context = Context.of(crawler)
        self._is_proven = self._saw_trial = self._saw_verification = False
        # A context factory of the user's has its own idea of whom to trust.
        has_own_factory = (crawler.settings.getpriority("DOWNLOADER_CLIENTCONTEXTFACTORY") or 0) > 0
        self._verifies = crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES") and not has_own_factory
        with suppress(AttributeError, ImportError):  # the trial tells
            wrap_endpoints(self, self._guarded)
            if self._verifies:
                on_new_tls_context(self, self._prepare_tls)
        crawler.signals.connect(self._try_hooks, signals.engine_started)

    async def download_request(self, request: Request) -> Response:
        if not self._is_proven:
            raise IgnoreRequest("the address guard is not in place")
        return await super().download_request(request)

    async def _try_hooks(self) -> None:
        with suppress(Exception):
            await super().download_request(Request(f"{TRIAL.scheme}://{TRIAL.name}:{TRIAL.port}/"))
        if self._verifies and not self._saw_verification:
            self._refuse_to_start("the certificate check")
        elif not self._saw_trial:
            self._refuse_to_start("the address guard")
        else:
            self._is_proven = True

    def _refuse_to_start(self, what: str) -> None:
        cause = f"{what} does not work with Scrapy {scrapy.__version__} and its libraries: install rrspider anew"
        self._context.checkpoints.fail(cause)

    def _prepare_tls(self, context: SSL.Context) -> None:
        if self._is_proven:
            add_authorities(context)
        else:
            self._saw_verification = bool(context.get_verify_mode() & SSL.VERIFY_PEER)

    def _guarded(self, destination: Destination | None, endpoint: Any) -> _CheckedEndpoint:
        if not self._is_proven:
            self._saw_trial = destination == TRIAL
            raise IgnoreRequest("the trial has gone far enough")
        self._check_lease()
        return _CheckedEndpoint(endpoint, partial(self._check_peer, destination))

    def _check_lease(self) -> None:
        """Block every request of a worker that has lost its hosts, however far it had come."""
        if not self._context.owner.may_request():
            raise IgnoreRequest(FENCED)

    def _check_peer(self, destination: Destination | None, address: str) -> None:
        self._check_lease()
        guard = self.crawler.get_downloader_middleware(AddressGuard)
        if guard is not None and destination is not None:
            scheme, name, port = destination
            name = f"[{name}]" if ":" in name else name
            guard.check_peer(name if port == DEFAULT_PORTS[scheme] else f"{name}:{port}", address)


class _CheckedEndpoint:
    """A Twisted client endpoint that drops a new connection if `check` raises for the address at its other end."""

    def __init__(self, endpoint: Any, check: Callable[[str], None]) -> None:
        self._endpoint = endpoint
        self._check = check

    def connect(self, factory: Any) -> Any:
        return self._endpoint.connect(factory).addCallback(self._checked)

    def _checked(self, protocol: Any) -> Any:
        try:
            self._check(protocol.transport.getPeer().host)
        except Exception:
            protocol.transport.abortConnection()
            raise
        return protocol


def add_authorities(context: SSL.Context) -> None:
    store = context.get_cert_store()
    assert store is not None
    for certificate in authorities():
        store.add_cert(certificate)


@cache
def authorities() -> list[crypto.X509]:
    """Return those that Python trusts, which on Windows are the system's, and certifi's.

    `SSL_CERT_FILE` and `SSL_CERT_DIR` replace them: OpenSSL reads these variables itself.
    """
    import certifi

    if (named := os.environ.get("SSL_CERT_FILE")) and not os.path.isfile(named):
        logger.warning("SSL_CERT_FILE names no file, so certificates may be refused: %s", named)
    if named or os.environ.get("SSL_CERT_DIR"):
        return []
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return [crypto.load_certificate(crypto.FILETYPE_ASN1, der) for der in context.get_ca_certs(binary_form=True)]
