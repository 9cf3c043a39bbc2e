"""The cookies and the secrets of one login."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from http.cookiejar import Cookie
from typing import Any

from twisted.internet.defer import DeferredLock

from rrspider.crawl.logins.arguments import part_for
from rrspider.crawl.logins.cookie_files import SavedCookie, read_cookie_file
from rrspider.crawl.logins.login import Login
from rrspider.errors import ArgumentError
from rrspider.middlewares.cookies import LOCAL, Jar
from rrspider.parsing.urls import site_of
from rrspider.parsing.urls.addresses import address_in, is_loopback
from rrspider.parsing.urls.scope import domain_of


class LoginFailed(Exception):
    """Its message is the reason."""


@dataclass(eq=False, repr=False)
class LoginSession:
    login: Login
    sites: list[str]  # of its seeds
    user: str
    password: str
    jar: Jar | None = None  # each login gets a new one, so a late answer to an older one spoils nothing
    origins: list[Any] = field(default_factory=list)  # local storage, for the browser
    failure: str | None = None  # why its sites were given up
    lock: DeferredLock = field(default_factory=DeferredLock)

    # What shows whether it still holds.
    witness: str | None = None  # the URL of a page that it has opened
    witness_has_logout: bool = False
    false_alarms: int = 0
    futile_logins: int = 0  # in a row, after which no page opened

    def covers(self, url: str) -> bool:
        return domain_of(site_of(url)) in map(domain_of, self.sites)

    def new_jar(self) -> Jar:
        """Return a jar with what the cookies file has for this login, read anew. Raises `LoginFailed`."""
        jar = Jar()
        if self.login.cookies:
            try:
                saved, self.origins = part_for(read_cookie_file(self.login.cookies), self.sites[0])
            except ArgumentError as problem:
                raise LoginFailed(str(problem)) from None
            current = [cookie for cookie in saved if (cookie.expires or float("inf")) > time.time()]
            if not (current or self.origins or self.login.url):
                raise LoginFailed("its cookies have expired" if saved else "the cookies file has none of its cookies")
            for cookie in current:
                jar.set_cookie(for_jar(cookie))
        return jar


def for_jar(saved: SavedCookie) -> Cookie:
    shared = saved.subdomains and "." in saved.host and address_in(saved.host) is None
    domain = f".{saved.host}" if shared else saved.host if "." in saved.host else saved.host + LOCAL
    return Cookie(
        version=0,
        name=saved.name,
        value=saved.value,
        port=None,
        port_specified=False,
        domain=domain,
        domain_specified=shared,
        domain_initial_dot=shared,
        path=saved.path,
        path_specified=True,
        secure=saved.secure and not is_loopback(saved.host),  # browsers trust loopback without TLS
        expires=int(saved.expires) if saved.expires else None,
        discard=False,
        comment=None,
        comment_url=None,
        rest={"HttpOnly": ""} if saved.http_only else {},
    )
