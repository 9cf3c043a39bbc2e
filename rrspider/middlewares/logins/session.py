"""The cookies and the secrets of one login, and the attempt to get them through its form."""

from __future__ import annotations

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from http.cookiejar import Cookie
from typing import Any

from scrapy import Request
from scrapy.http import Response
from twisted.internet.defer import DeferredLock

from rrspider.crawl.logins.arguments import part_for
from rrspider.crawl.logins.cookie_files import SavedCookie, read_cookie_file
from rrspider.crawl.logins.login import Login
from rrspider.errors import ArgumentError
from rrspider.middlewares.cookies import JAR, LOCAL, Jar
from rrspider.middlewares.downloads import Failed
from rrspider.middlewares.guard import VOUCHED
from rrspider.middlewares.side_requests import CrawlingSpider, html_of, redirect_target, send
from rrspider.parsing.controls.actions import url_acts
from rrspider.parsing.controls.forms import Submission
from rrspider.parsing.controls.gates import Gate, gate_of, offers_logout
from rrspider.parsing.controls.login_forms import MAX_COMPLAINT, LoginForm, asks_for_code, complaint_in
from rrspider.parsing.documents import Document
from rrspider.parsing.urls import site_of
from rrspider.parsing.urls.keys import address_in, is_loopback
from rrspider.parsing.urls.scope import domain_of

USE_COOKIES = "log in with your browser, and use -a cookies=FILE"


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


class NeedsScript(LoginFailed):
    """The form is drawn or sent by a script."""


class FormLogin:
    """One attempt. The password is sent once, so that a wrong one does not lock the account."""

    def __init__(self, spider: CrawlingSpider, session: LoginSession, page: Request, jar: Jar) -> None:
        assert session.login.url
        self.spider = spider
        self.session = session
        self._page = page
        self.jar = jar
        self._url = session.login.url

    async def run(self, in_browser: Callable[[FormLogin, Response], Awaitable[None]]) -> None:
        """Leave the login's cookies in the jar. `in_browser` fills in a scripted form. Raises `LoginFailed`."""
        response = await self._send(Submission(self._url), vouched=True)
        try:
            await self._fill_in(response)
        except NeedsScript as problem:
            if self.spider.options.render == "never":
                raise LoginFailed(f"{problem}: try -a render=auto, or {USE_COOKIES}") from None
            await in_browser(self, response)

    async def submit(self, filled: Submission, *, has_password: bool = True) -> Response:
        """Send the form, and judge the answer if it had the password. Raises `LoginFailed`."""
        if not self.may_receive_password(filled.url):
            raise LoginFailed(f"its form would send the password to {filled.url.partition('?')[0][:100]}")
        response = await self._send(filled, vouched=self.spider.is_private(filled.page))
        if has_password:
            self._judge(response)
        return response

    def judge_page(self, document: Document, *, asks_again: bool) -> None:
        """Raise `LoginFailed` if the page that follows the password asks for it again, or for a code."""
        if offers_logout(document) and gate_of(document) is None:
            return
        if asks_for_code(document):
            raise LoginFailed(f"the site asks for a code: {USE_COOKIES}")
        if asks_again:
            raise LoginFailed(
                self._refusal(document, "the site showed its form again: check the user and the password")
            )

    async def _fill_in(self, response: Response) -> None:
        for is_first_step in (True, False):
            form = self._form_in(response)
            if form is None:
                return
            if form.password is None and not is_first_step:
                raise LoginFailed(self._refusal(form.form.document, "the site refused the user name"))
            filled = form.filled(self.session.user, self.session.password)
            if filled is None:
                raise NeedsScript("a script sends its form")
            response = await self.submit(filled, has_password=form.password is not None)
            if form.password is not None:
                return

    def may_receive_password(self, url: str) -> bool:
        """Return whether the URL is on the domain of the login or of its seeds, and no less secure than the login."""
        return self._is_own(url) and (url.startswith("https:") or not self._url.startswith("https:"))

    def _refusal(self, document: Document, otherwise: str) -> str:
        """Return why the site shows the form again, in its own words if it has any."""
        said = complaint_in(document).replace(self.session.password, "...")[:MAX_COMPLAINT]
        reason = f'the site says "{said}"' if said else otherwise
        return f"{reason}; it has a captcha: {USE_COOKIES}" if "captcha" in document.html.lower() else reason

    def _is_own(self, url: str) -> bool:
        return self.session.covers(url) or domain_of(site_of(url)) == domain_of(site_of(self._url))

    def _form_in(self, response: Response) -> LoginForm | None:
        """Return the login form; None if the cookies file has logged in already."""
        if target := redirect_target(response):
            raise LoginFailed(f"its page leads to {site_of(target)}, which gets no password: {USE_COOKIES}")
        document = html_of(self.spider, response)
        if document and (form := LoginForm.find(document)):
            return form
        if document is None or response.status >= 400:
            raise LoginFailed(f"its page gave no form (HTTP {response.status})")
        if offers_logout(document):
            return None
        if gate_of(document) == Gate.CONSENT:
            raise LoginFailed(f"its page is {Gate.CONSENT}: {USE_COOKIES}")
        raise (NeedsScript if document.scripts else LoginFailed)("its page has no login form")

    def _judge(self, response: Response) -> None:
        """Raise `LoginFailed` unless the answer to the password looks like a success."""
        assert response.request is not None
        is_direct = response.request.method == "POST"
        if is_direct and response.status in (307, 308):
            raise LoginFailed("its form redirects to another site, which gets no password")
        document = html_of(self.spider, response)
        if document:
            form = LoginForm.find(document)
            self.judge_page(document, asks_again=form is not None and form.password is not None)
        if is_direct and response.status >= 400:
            refused = f"the site refused it (HTTP {response.status})"
            raise LoginFailed(self._refusal(document, refused) if document else refused)

    async def _send(self, form: Submission, *, vouched: bool) -> Response:
        try:
            return await send(self.spider, self._page, form, self._may_follow, {JAR: self.jar, VOUCHED: vouched})
        except Failed as problem:
            raise LoginFailed(problem.failure.reason) from None

    def _may_follow(self, step: Submission) -> bool:
        if step.body:
            return self.may_receive_password(step.url)
        return self._is_own(step.url) and not url_acts(step.url.partition("?")[0])
