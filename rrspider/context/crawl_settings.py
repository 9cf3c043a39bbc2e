"""How the settings say that the crawler should behave."""

from __future__ import annotations

import re
from urllib.parse import quote

from scrapy.http import Headers
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings

from rrspider import defaults
from rrspider.crawl.dispatcher import Patience
from rrspider.crawl.options import advice
from rrspider.crawl.politeness import PolitenessSettings
from rrspider.errors import ArgumentError

NO_LIMIT = 10_000  # what CONCURRENT_REQUESTS=0 comes to


def check(settings: BaseSettings) -> None:
    """Raise `ArgumentError` for a setting that we don't know, or whose value is of the wrong kind."""
    ours = defaults.ours()
    for name in map(str, settings):
        if name.startswith("RRSPIDER_") and name not in ours:
            raise ArgumentError(f"unknown setting {name!r}: {advice(name, ours)}")
        usual = ours.get(name, vars(default_settings).get(name))
        try:
            if isinstance(usual, bool):
                settings.getbool(name)
            elif isinstance(usual, int | float) and not name.endswith("_ENABLED"):
                (settings.getint if name in ours and isinstance(usual, int) else settings.getfloat)(name)
        except (TypeError, ValueError):
            kind = "0 or 1" if isinstance(usual, bool) else "a number"
            raise ArgumentError(f"the setting {name} must be {kind}, not {settings[name]!r}") from None
    try:
        _own_name(settings)
    except (TypeError, ValueError):
        raise ArgumentError(
            'the setting DEFAULT_REQUEST_HEADERS must be JSON, such as {"Accept-Language": "de"}'
        ) from None
    try:
        re.compile(settings["RRSPIDER_TRAP_EXEMPT"] or "")
    except re.error as problem:
        raise ArgumentError(f"the setting RRSPIDER_TRAP_EXEMPT is not a regular expression: {problem}") from None


def politeness(settings: BaseSettings) -> PolitenessSettings:
    # Scrapy's downloader adds the jitter, so we hold only the shortest delay that it allows.
    delay = settings.getfloat("DOWNLOAD_DELAY") * max(1 - settings.getfloat("DOWNLOAD_DELAY_JITTER"), 0)
    concurrency = settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
    return PolitenessSettings(
        total=settings.getint("CONCURRENT_REQUESTS") or NO_LIMIT,
        delay=delay if _is_set(settings, "DOWNLOAD_DELAY") else None,
        concurrency=concurrency if _is_set(settings, "CONCURRENT_REQUESTS_PER_DOMAIN") else None,
        by_host=settings.getdict("DOWNLOAD_SLOTS"),
    )


def patience(settings: BaseSettings) -> Patience:
    agent = settings["ROBOTSTXT_USER_AGENT"] or _own_name(settings) or "rrspider"
    return Patience(
        retries=settings.getint("RETRY_TIMES") if settings.getbool("RETRY_ENABLED") else 0,
        max_pause=settings.getfloat("RRSPIDER_MAX_PAUSE"),
        agent=agent if settings.getbool("ROBOTSTXT_OBEY") else None,
    )


def user_agent(settings: BaseSettings) -> str:
    """Return the User-Agent header."""
    contact = " ".join((settings["RRSPIDER_CONTACT"] or "").split())
    return f"{_own_name(settings)} (+{contact})" if contact else _own_name(settings)


def _own_name(settings: BaseSettings) -> str:
    """Return the configured user agent.

    As in Scrapy, a User-Agent in DEFAULT_REQUEST_HEADERS goes before USER_AGENT.
    """
    header = Headers(settings.getdict("DEFAULT_REQUEST_HEADERS")).get("User-Agent")
    return header.decode() if header else str(settings["USER_AGENT"] or "")


def location_of(header: bytes) -> str:
    """Return a Location header as text. Bytes outside ASCII go back to the server as they came.

    >>> location_of(b"/caf\\xe9?a=%20")
    '/caf%E9?a=%20'
    """
    return quote(header, safe=bytes(range(0x20, 0x7F)))


def _is_set(settings: BaseSettings, name: str) -> bool:
    return (settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["default"]
