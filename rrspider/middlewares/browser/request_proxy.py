"""Fetching what a page's scripts ask for, through Scrapy's downloader and so through its guard, proxy and limits."""

from __future__ import annotations

import re
from typing import NamedTuple

from scrapy import Request
from scrapy.http import Response

from rrspider.context import crawl_settings
from rrspider.context.responses import REDIRECTS
from rrspider.crawl.logins.action_filter import ACTS, AGREES
from rrspider.middlewares.cookies import JAR
from rrspider.middlewares.downloads import of_exception
from rrspider.middlewares.guard import REFUSED, VOUCHED
from rrspider.middlewares.logins import SESSION
from rrspider.middlewares.secrets import SENT, secrets_in_headers
from rrspider.middlewares.side_requests import KEEP_METHOD, MAX_HOPS, CrawlingSpider
from rrspider.parsing.controls.actions import url_agrees
from rrspider.parsing.redaction import names_secret
from rrspider.parsing.urls import origin_of, resolve, site_of

MAY_RECEIVE = "rrspider_may_receive"  # a page's meta key, once a password is typed: which URLs may be asked
CACHE_BYTES = 64 * 2**20  # of scripts, which a site's pages share and the browser would ask for each time
_NOT_SENT = frozenset({"accept-encoding", "connection", "content-length", "host", "proxy-authorization", "user-agent"})
_MUTATION = re.compile(rb'"query"\s*:\s*"(?:\s|\\n)*mutation\b')  # GraphQL
_SECRET = ("authorization", "cookie")
_NOT_RETURNED = frozenset({"connection", "content-encoding", "content-length", "refresh", "transfer-encoding"})


class Refused(Exception):
    """Its message is the reason."""


class ProxiedRequest(NamedTuple):
    url: str
    method: str
    headers: dict[str, str]  # by their names in lower case
    body: bytes = b""
    kind: str = "fetch"  # or "xhr", "script", "document" (of a frame)


class ProxiedAnswer(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes

    @classmethod
    def of(cls, response: Response) -> ProxiedAnswer:
        headers = {}
        for key, values in response.headers.items():
            name = key.decode("latin-1").lower()
            if name not in _NOT_RETURNED:
                headers[name] = (b"\n" if name == "set-cookie" else b", ").join(values).decode("latin-1")
        # Playwright would allow every origin to read an answer that does not say.
        headers.setdefault("access-control-allow-origin", origin_of(response.url))
        return cls(response.status, headers, response.body)


class RequestProxy:
    def __init__(self, spider: CrawlingSpider) -> None:
        self._spider = spider
        self._user_agent = crawl_settings.user_agent(spider.crawler.settings)
        self._scripts: dict[tuple[str, str], ProxiedAnswer] = {}  # the least recently used first
        self._cached_bytes = 0

    async def fetch(self, proxied: ProxiedRequest, page: Request, seconds: float) -> ProxiedAnswer:
        """Fetch a browser's request.

        Redirects are followed here: told of one, Chromium would follow it unseen. Raises `Refused`.
        """
        key, script = (origin_of(page.url), proxied.url), proxied.kind == "script"
        if script and (known := self._scripts.pop(key, None)):
            self._scripts[key] = known
            return known
        asked = origin_of(proxied.url)
        for _ in range(MAX_HOPS):
            response = await self._download(proxied, page, seconds)
            location = response.headers.get("Location")
            if response.status not in REDIRECTS or not location:
                break
            proxied = _redirected(proxied, response.status, crawl_settings.location_of(location))
        else:
            raise Refused("too many redirects")
        answer = ProxiedAnswer.of(response)
        if origin_of(proxied.url) != asked:  # the browser would take them for the first host's
            answer.headers.pop("set-cookie", None)
        if script and answer.status == 200 and "no-store" not in answer.headers.get("cache-control", ""):
            self._remember(key, answer)
        return answer

    async def _download(self, proxied: ProxiedRequest, page: Request, seconds: float) -> Response:
        spider, url = self._spider, resolve("", proxied.url)
        if url is None:
            raise Refused("an address that is not HTTP(S)")
        private = spider.is_private(page.url)
        if not private and self._is_private_seed(url):
            raise Refused(REFUSED)
        if reason := self._refusal(url, proxied, page):
            raise Refused(reason)
        headers: dict[str, str | bytes] = {name: value for name, value in proxied.headers.items() if _is_sent(name)}
        headers["user-agent"] = self._user_agent
        if origin_of(url) == origin_of(page.url) and (password := page.headers.get("Authorization")):
            headers.setdefault("authorization", password)
        if page.meta.get(SESSION):  # a script may have a key of its own, from the login or from local storage
            keys = [pair for pair in proxied.headers.items() if names_secret(pair[0])]
            page.meta.setdefault(SENT, set()).update(secrets_in_headers(keys))
        meta = {
            VOUCHED: private,
            "download_slot": site_of(url),
            "download_timeout": seconds,
            "dont_merge_cookies": True,
        }
        if session := page.meta.get(SESSION):
            if session.covers(url):
                meta[JAR] = page.meta[JAR]
            else:
                headers.pop("cookie", None)
        request = Request(url, method=proxied.method, headers=headers, body=proxied.body, meta=meta)
        try:
            return await spider.crawler.engine.download_async(request)
        except Exception as problem:
            raise Refused(of_exception(problem).reason) from None

    def _refusal(self, url: str, proxied: ProxiedRequest, page: Request) -> str | None:
        if proxied.kind == "document" and site_of(url) != site_of(page.url):
            return "a frame of another site"
        if (may_receive := page.meta.get(MAY_RECEIVE)) and not may_receive(url):
            return "to another site, during a login"
        actions = self._spider.follower.actions
        if proxied.kind != "script":
            if actions.acts(url) or (actions.is_logged_in(url) and _MUTATION.search(proxied.body)):
                return ACTS
            if url_agrees(url):
                return AGREES
        return self._spider.dispatcher.refusal(url)

    def _is_private_seed(self, url: str) -> bool:
        """Return whether the URL is on a private host that the user named.

        The guard lets any link lead to a private host that the user has named. A script could do more there.
        """
        site = site_of(url)
        return self._spider.is_private(f"http://{site}") or self._spider.is_private(f"http://www.{site}")

    def _remember(self, key: tuple[str, str], answer: ProxiedAnswer) -> None:
        if key not in self._scripts:
            self._scripts[key] = answer._replace(headers={k: v for k, v in answer.headers.items() if k != "set-cookie"})
            self._cached_bytes += len(answer.body)
        while self._cached_bytes > CACHE_BYTES:
            self._cached_bytes -= len(self._scripts.pop(next(iter(self._scripts))).body)


def _is_sent(name: str) -> bool:
    return name not in _NOT_SENT and not name.startswith((":", "sec-ch-"))


def _redirected(proxied: ProxiedRequest, status: int, location: str) -> ProxiedRequest:
    """Return the request that follows a redirect.

    As the Fetch standard has it, but that cookies don't follow to another origin either.

    >>> _redirected(ProxiedRequest("http://a.example/", "POST", {"cookie": "a=1"}, b"q"), 302, "//b.example/")
    ProxiedRequest(url='http://b.example/', method='GET', headers={}, body=b'', kind='fetch')
    """
    url = resolve(proxied.url, location)
    if url is None:
        raise Refused("redirect to an address that is not HTTP(S)")
    dropped: tuple[str, ...] = _SECRET if origin_of(url) != origin_of(proxied.url) else ()
    if status not in KEEP_METHOD and proxied.method == "POST":
        proxied, dropped = proxied._replace(method="GET", body=b""), (*dropped, "content-type")
    return proxied._replace(
        url=url, headers={name: value for name, value in proxied.headers.items() if name not in dropped}
    )
