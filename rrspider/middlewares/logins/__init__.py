"""Logs in, and keeps the login alive. Only a crawl with `login` or `cookies` loads the modules of this package."""

from scrapy.settings import Settings
from scrapy.utils.misc import load_object

from rrspider.errors import ArgumentError

SESSION = "rrspider_session"  # a request's meta key
MIDDLEWARE = "rrspider.middlewares.logins.middleware.LoginMiddleware"
PLACE = 560  # it sees a response after the pagers and the browser


def enable_logins(settings: Settings) -> None:
    """Turn on logins and cookies. Raises `ArgumentError`."""
    if not settings.getbool("COOKIES_ENABLED"):
        raise ArgumentError("login and cookies need COOKIES_ENABLED")
    settings.setdefault_in_component_priority_dict("DOWNLOADER_MIDDLEWARES", load_object(MIDDLEWARE), PLACE)
