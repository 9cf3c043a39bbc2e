"""A public page must not lead the crawler into a private network.

A host's address is checked twice: when it is resolved, which also holds behind a proxy, and when it is connected to,
in case the name resolves otherwise the second time.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import CannotResolveHostError, IgnoreRequest
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.error import DNSLookupError

from rrspider.parsing.urls import host_of
from rrspider.parsing.urls.keys import address_in, hostname_of, is_public

VOUCHED = "rrspider_vouched"  # a request's meta key: the user or a private page named its host
REFUSED = "a private address behind a public page (RRSPIDER_ALLOW_PRIVATE_ADDRESSES)"
UNCHECKED = "its address cannot be checked behind the proxy (RRSPIDER_ALLOW_PRIVATE_ADDRESSES)"


class PrivateAddress(IgnoreRequest):
    pass


class AddressGuard:
    """A downloader middleware. A host may be private if it is vouched for and was never seen to be public."""

    def __init__(self, enabled: bool = True, resolve: Callable[[str], Awaitable[str]] | None = None) -> None:
        self._enabled = enabled
        self._resolve = resolve or _resolve
        self._private: set[str] = set()  # hosts, with their ports
        self._public: set[str] = set()
        self._unresolved: set[str] = set()  # seeds that only the proxy can resolve

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(not crawler.settings.getbool("RRSPIDER_ALLOW_PRIVATE_ADDRESSES"))

    async def process_request(self, request: Request) -> None:
        await self.check(request.url, vouched=request.meta.get(VOUCHED, False), proxied=bool(request.meta.get("proxy")))

    async def check(self, url: str, *, vouched: bool, proxied: bool) -> None:
        """Raise `PrivateAddress` if the URL leads to a private address and may not."""
        host = host_of(url)
        if not self._enabled or host in self._private or (host in self._public and not proxied):
            return
        site = host.removeprefix("www.")
        if site in self._unresolved:
            return
        name = hostname_of(host)
        try:
            address = name if address_in(name) else await self._resolve(name)
        except DNSLookupError as problem:
            if not proxied:
                raise CannotResolveHostError(str(problem)) from None
            if not vouched:
                raise PrivateAddress(UNCHECKED) from None
            self._unresolved.add(site)
            return
        if is_public(address):
            self._public.add(host)
        elif (vouched or site in self._private or f"www.{site}" in self._private) and host not in self._public:
            self._private.add(host)
        else:
            raise PrivateAddress(REFUSED)

    def is_private(self, url: str) -> bool:
        return host_of(url) in self._private

    def check_peer(self, host: str, address: str) -> None:
        if self._enabled and host not in self._private and not is_public(address):
            raise PrivateAddress(REFUSED)


async def _resolve(name: str) -> str:
    from twisted.internet import reactor

    address: str = await maybe_deferred_to_future(reactor.resolve(name))  # type: ignore[arg-type]
    return address
