"""The downloader middleware that takes the secrets that we sent out of the answer, before anything stores it."""

from __future__ import annotations

import logging
from base64 import b64decode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Self, cast

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response, TextResponse

from rrspider.context.responses import FETCH
from rrspider.middlewares.cookies import JAR
from rrspider.middlewares.logins import SESSION
from rrspider.middlewares.side_requests import CrawlingSpider
from rrspider.parsing.redaction import Reach, Redactor, Secret, is_token, names_secret

SENT = "rrspider_sent"  # a page's meta key: the secrets that its scripts have sent
LEADING_HEADERS = ("Location", "Link", "ETag")  # what they say is stored, or becomes a page's URL
_NO_SECRETS = ("accept", "content-", "if-", "user-agent", "referer", "origin", "host", "sec-", "cookie")


class SecretsMiddleware(logging.Filter):
    """It is also a filter on the log's handlers, for the keys in the seeds' URLs."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__()
        self._spider = cast(CrawlingSpider, crawler.spider)
        self._addresses: set[str] = set()  # cookies that only repeat a page's URL, as "last viewed" does
        if self._spider.redactor:
            crawler.signals.connect(self._filter_log, signals.spider_opened)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_response(self, request: Request, response: Response) -> Response:
        if FETCH not in request.meta or not self._spider.follower.actions.is_logged_in(request.url):
            return response
        secrets = list(self._secrets(request, response))
        long_ones = Redactor(secret for secret in secrets if secret.reach == Reach.EVERYWHERE)
        for name in LEADING_HEADERS:
            if values := response.headers.getlist(name):
                response.headers[name] = [long_ones.body(value) for value in values]
        encoding = response.encoding if isinstance(response, TextResponse) else "utf-8"
        body = Redactor(secrets).body(response.body, encoding)
        return response if body == response.body else response.replace(body=body)

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = self._spider.redactor.text(record.getMessage()), None
        return True

    def _filter_log(self) -> None:
        for handler in logging.root.handlers:
            handler.addFilter(self)

    def _secrets(self, request: Request, response: Response) -> Iterator[Secret]:
        """Yield what was sent for this page, and what will be. The jar may have lost a key meanwhile, or gained one."""
        yield from secrets_in_headers(text_pairs(request.headers))
        yield from request.meta.get(SENT, ())
        pairs = (request.headers.get("Cookie") or b"").split(b";")
        pairs += [header.partition(b";")[0] for header in response.headers.getlist("Set-Cookie")]
        cookies = [pair.decode("utf-8", "replace").strip().partition("=")[::2] for pair in pairs]
        cookies += [(cookie.name, cookie.value or "") for cookie in request.meta.get(JAR) or ()]
        if session := request.meta.get(SESSION):
            yield Secret.password(session.password if session.login.url else "")
            cookies += [(one["name"], one["value"]) for origin in session.origins for one in origin["localStorage"]]
        steps = request.url.partition("?")[0].split("/")[3:]
        self._addresses.update(value for name, value in cookies if value in steps and not names_secret(name))
        yield from (Secret.cookie(name, value) for name, value in cookies if value not in self._addresses)


def text_pairs(headers: Headers) -> Iterator[tuple[str, str]]:
    return ((name.decode(), value.decode("utf-8", "replace")) for name in headers for value in headers.getlist(name))


def secrets_in_headers(headers: Iterable[tuple[str, str]]) -> Iterator[Secret]:
    """Yield the passwords and keys in a request's headers, other than its cookies.

    >>> sorted(one.value for one in secrets_in_headers([("Authorization", "Basic YW5uOnRlYQ=="), ("Accept", "*/*")]))
    ['YW5uOnRlYQ==', 'tea']
    """
    for name, value in headers:
        if name.lower() in ("authorization", "proxy-authorization"):
            scheme, _, key = value.rpartition(" ")
            yield Secret.password(key)
            if scheme.lower() == "basic":
                with suppress(ValueError):
                    user, _, password = b64decode(key).decode().partition(":")
                    yield Secret.password(password or user)  # some APIs take their key for a user's name
        elif names_secret(name) or (is_token(value) and not name.lower().startswith(_NO_SECRETS)):
            yield Secret.password(value)
