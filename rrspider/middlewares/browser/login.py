"""Fills in a login form that a script draws or sends."""

from __future__ import annotations

from scrapy import Request
from scrapy.http import Response

from rrspider.crawl.logins.cookie_files import cookie_of
from rrspider.middlewares.browser.renderer import BrowserFailed, Renderer
from rrspider.middlewares.browser.request_proxy import MAY_RECEIVE
from rrspider.middlewares.browser.tab import QUIET_SECONDS_EMPTY, Visit, flat_html
from rrspider.middlewares.cookies import JAR
from rrspider.middlewares.logins import SESSION
from rrspider.middlewares.logins.session import FormLogin, LoginFailed, for_jar
from rrspider.middlewares.paging import with_html
from rrspider.middlewares.side_requests import html_of
from rrspider.parsing.controls.forms import URLENCODED, Submission

_PASSWORD = "input[type=password]:visible"
_TYPED = "input:is(:not([type]), [type=text], [type=email], [type=tel])"
_USER = f"{_TYPED}:not([role=search] *, header *, footer *, [name=q], [name*=search i]):visible"
_BUTTON = "button:visible, input[type=submit]:visible, [role=button]:visible"


async def log_in_with_browser(login: FormLogin, response: Response) -> None:
    """Log in on the page that `response` has, and leave the cookies in the login's jar. Raises `LoginFailed`."""
    renderer, document = login.spider.crawler.get_downloader_middleware(Renderer), html_of(login.spider, response)
    assert renderer and document
    page = Request(response.url, meta={SESSION: login.session, JAR: login.jar})
    visit = renderer.visit_for(page, response, document)
    try:
        async with renderer.opened(visit, page):
            assert visit.tab is not None
            await visit.html()
            page.meta[MAY_RECEIVE] = login.may_receive_password
            if not await _submit(visit, login.session.user, login.session.password):
                raise LoginFailed("its page has no login form, in the browser either")
            asks_again = await visit.tab.locator(_PASSWORD).count() > 0
            html = await flat_html(visit.tab.main_frame)
            for cookie in await visit.tab.context.cookies():
                login.jar.set_cookie(for_jar(cookie_of(dict(cookie))))
    except BrowserFailed as cause:
        raise LoginFailed(f"the browser failed ({cause})") from None
    if visit.posted is not None:
        posted = visit.posted
        await login.submit(
            Submission(posted.url, "POST", posted.body, page.url, posted.headers.get("content-type", URLENCODED))
        )
    elif visit.moved_to is not None:
        if not visit.requests:
            raise LoginFailed("its form would put the password into a URL")
    elif shown := html_of(login.spider, with_html(page, response, html)):
        login.judge_page(shown, asks_again=asks_again)


async def _submit(visit: Visit, user: str, password: str) -> bool:
    """Type the name and the password, in one step or two. Return whether the page asked for a password."""
    assert visit.tab is not None
    tab = visit.tab
    for _ in range(2):
        secret, names = tab.locator(_PASSWORD).first, tab.locator(_USER)
        has_password = await secret.count() > 0
        if not has_password and await names.count() != 1:
            break
        if await names.count() and await names.first.is_editable():
            await names.first.fill(user)
        if has_password:
            await secret.fill(password)
        field = secret if has_password else names.first
        visit.begin_load()
        if await field.evaluate("(field) => field.form === null"):
            await field.locator("xpath=following::*").and_(tab.locator(_BUTTON)).first.dispatch_event("click")
        else:
            await field.press("Enter", no_wait_after=True)
        if await visit.wait_for_change(QUIET_SECONDS_EMPTY):
            await visit.html()
        if has_password:
            return True
    return False
