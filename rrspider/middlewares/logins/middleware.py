"""The downloader middleware that logs in before a site's first page, and again when the session has lapsed."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from enum import Enum, auto
from typing import Self, cast

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import maybe_deferred_to_future

from rrspider import defaults
from rrspider.context.responses import FETCH
from rrspider.crawl.failures import DownloadFailure
from rrspider.crawl.frontier.base import SITEMAP
from rrspider.crawl.logins.login import Login
from rrspider.middlewares.cookies import JAR
from rrspider.middlewares.downloads import Failed
from rrspider.middlewares.guard import VOUCHED
from rrspider.middlewares.logins import SESSION
from rrspider.middlewares.logins.session import FormLogin, LoginFailed, LoginSession
from rrspider.middlewares.side_requests import CrawlingSpider, html_of, redirect_target, send, take_turn
from rrspider.parsing.controls.forms import Submission
from rrspider.parsing.controls.gates import Gate, gate_at, gate_of, offers_login, offers_logout
from rrspider.parsing.urls import key_of, site_of
from rrspider.parsing.urls.scope import domain_of

MAX_REPEATS = 5  # of one request, each under a newer login
MAX_FUTILE_LOGINS = 2
MAX_FALSE_ALARMS = 3  # then only a login page raises a doubt
NOTE = "login_witnesses"  # by site, a page that has offered to log out
REPEATS = "rrspider_login_repeats"  # a request's meta key
RENEWED = "rrspider_login_renewed"  # another: a login was made for its sake
MAYBE_LAPSED = "Its pages offer to log in, and none to log out: the login may not hold."


class Sign(Enum):
    """What an answer says about the session."""

    OPEN = auto()
    DOUBT = auto()  # HTTP 403, or a page that offers to log in where others offered to log out
    SHUT = auto()  # HTTP 401, a login page, or a redirect to one


class LoginMiddleware:
    """One page that is shut may be closed to this user alone, so a page that was open is asked for as a witness."""

    def __init__(self, crawler: Crawler) -> None:
        self._spider = spider = cast(CrawlingSpider, crawler.spider)
        self._by_site: dict[str, LoginSession] = {}
        sessions: dict[tuple[Login, str], LoginSession] = {}
        witnesses = spider.context.state.notes.get(NOTE, {}) if spider.name == "refresh" else {}
        for seed in spider.seeds:
            if login := seed.login:
                site = site_of(seed.url)
                user, password = (defaults.secret(crawler.settings, name) for name in login.variables)
                session = sessions.setdefault((login, domain_of(site)), LoginSession(login, [], user, password))
                session.sites.append(site)
                if site in witnesses:
                    session.witness, session.witness_has_logout = witnesses[site], True
                self._by_site.setdefault(site, session)
        self._by_domain = {domain: session for (_, domain), session in reversed(sessions.items())}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if FETCH not in request.meta or request.meta[FETCH].robots:
            return
        site = site_of(request.url)
        if session := self._by_site.get(site) or self._by_domain.get(domain_of(site)):
            async with _locked(session):
                if session.jar is None and session.failure is None:
                    await self._log_in(session, request, "the login failed" if session.login.url else Gate.LOGIN)
            if session.failure:
                raise _not_fetched(Gate.LOGIN)
            request.headers.pop("Cookie", None)
            request.meta.update({SESSION: session, JAR: session.jar, "dont_cache": True})

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        session: LoginSession | None = request.meta.get(SESSION)
        if session is None or FETCH not in request.meta or request.meta[FETCH].entry.lead.flags & SITEMAP:
            return response
        if not self._is_login_url(session, request.url):
            sign = self._sign(session, response)
            if sign == Sign.OPEN:
                self._note_open(session, response)
            elif await self._is_worth_repeating(session, request, sign):
                return request.replace(meta=request.meta | {REPEATS: request.meta.get(REPEATS, 0) + 1})
        return response

    async def _is_worth_repeating(self, session: LoginSession, request: Request, sign: Sign) -> bool:
        """Renew the login if it has lapsed. Return False if the answer stands. Raises `Failed` if the page is shut."""
        async with _locked(session):
            lapsed: bool | None = None
            if request.meta[JAR] is session.jar and session.failure is None:
                lapsed = await self._has_lapsed(session, request)
                may_help = session.login.url and session.witness and session.futile_logins < MAX_FUTILE_LOGINS
                if lapsed or (lapsed is None and sign == Sign.SHUT and may_help and RENEWED not in request.meta):
                    request.meta[RENEWED] = True
                    await self._renew(session, request)
        if session.failure:
            raise _not_fetched(Gate.LOGIN)
        if request.meta[JAR] is not session.jar:
            if request.meta.get(REPEATS, 0) < MAX_REPEATS:
                return True
            raise _not_fetched(Gate.LOGIN)
        if sign == Sign.DOUBT:
            session.false_alarms += 1
            return False
        if lapsed is False:
            raise Failed(DownloadFailure(f"{Gate.LOGIN} with more rights"))
        cause = "the site asks for it again" if session.login.url else "the site does not accept the cookies"
        raise _not_fetched(f"{Gate.LOGIN}: {cause}")

    async def _has_lapsed(self, session: LoginSession, request: Request) -> bool | None:
        """Ask for the witness. Return None if there is none, or if it may be open to everyone."""
        if session.witness is None:
            return None
        meta = {JAR: session.jar, VOUCHED: self._spider.is_private(request.url)}
        response = await send(self._spider, request, Submission(session.witness), lambda _: False, meta)
        if self._sign(session, response, wary=True) != Sign.OPEN:
            return True
        document = html_of(self._spider, response)
        return False if document and offers_logout(document) else None

    async def _renew(self, session: LoginSession, request: Request) -> None:
        if session.login.url is None:
            self._give_up(session, f"{Gate.LOGIN}: the session of the cookies has ended")
        elif session.futile_logins >= MAX_FUTILE_LOGINS:
            self._give_up(session, f"{Gate.LOGIN}: the session ends as soon as it is renewed")
        else:
            session.futile_logins += 1
            await self._log_in(session, request, f"{Gate.LOGIN}, which could not be renewed")

    async def _log_in(self, session: LoginSession, request: Request, trouble: str) -> None:
        try:
            jar = session.new_jar()
            if session.login.url:
                if not (session.user and session.password):
                    raise LoginFailed(f"set the environment variables {' and '.join(session.login.variables)}")
                await FormLogin(self._spider, session, request, jar).run(_log_in_with_browser)
                await take_turn(self._spider, site_of(request.url))
            session.jar = jar
        except LoginFailed as problem:
            self._give_up(session, f"{trouble}: {problem}")

    def _give_up(self, session: LoginSession, reason: str) -> None:
        session.failure = reason
        with self._spider.context.checkpoints.writing():
            for site in session.sites:
                self._spider.dispatcher.stop(site, reason)

    def _sign(self, session: LoginSession, response: Response, *, wary: bool = False) -> Sign:
        if target := redirect_target(response):
            return Sign.SHUT if self._is_login_url(session, target) else Sign.OPEN
        document = html_of(self._spider, response) if response.status in (200, 403) else None
        if response.status == 401 or (document and gate_of(document) == Gate.LOGIN):
            return Sign.SHUT
        if not wary and session.false_alarms >= MAX_FALSE_ALARMS:
            return Sign.OPEN
        is_public = document and session.witness_has_logout and not offers_logout(document) and offers_login(document)
        return Sign.DOUBT if is_public or response.status == 403 else Sign.OPEN

    def _is_login_url(self, session: LoginSession, url: str) -> bool:
        form = session.login.url or ""
        is_form = key_of(url).startswith(f"{key_of(form)}{'&' if '?' in form else '?'}") or key_of(url) == key_of(form)
        return gate_at(url) == Gate.LOGIN or (is_form and not any(seed.url == form for seed in self._spider.seeds))

    def _note_open(self, session: LoginSession, response: Response) -> None:
        if response.status not in (200, 304):
            return
        session.futile_logins = 0
        if session.witness_has_logout:
            return
        document, state = html_of(self._spider, response), self._spider.context.state
        with self._spider.context.checkpoints.writing():
            record = state.site_stats[session.sites[0]]
            if document and offers_logout(document):
                session.witness, session.witness_has_logout = response.url, True
                state.notes.set(NOTE, state.notes.get(NOTE, {}) | dict.fromkeys(session.sites, response.url))
                record.remarks = [remark for remark in record.remarks if remark != MAYBE_LAPSED]
            else:
                if session.witness is None and document and offers_login(document):
                    record.remark(MAYBE_LAPSED)
                session.witness = response.url


def _not_fetched(reason: str) -> Failed:
    """Return the failure of a page that a later run should ask for again."""
    return Failed(DownloadFailure(str(reason), outage=True))


@asynccontextmanager
async def _locked(session: LoginSession) -> AsyncIterator[None]:
    await maybe_deferred_to_future(session.lock.acquire())
    try:
        yield
    finally:
        session.lock.release()


async def _log_in_with_browser(login: FormLogin, response: Response) -> None:
    from rrspider.middlewares.browser.login import log_in_with_browser  # it needs Playwright

    await log_in_with_browser(login, response)
