"""Passes cookies between Scrapy and the browser."""

from __future__ import annotations

from typing import Any

from scrapy import Request

from rrspider.middlewares.cookies import JAR, LOCAL
from rrspider.parsing.urls import host_of, origin_of


def cookies_for(request: Request) -> list[Any]:
    """Return the cookies of the page's login, or else those that Scrapy sent for it, as Playwright takes them."""
    if JAR not in request.meta:
        header = (request.headers.get("Cookie") or b"").decode("latin-1")
        pairs = (pair.strip().partition("=") for pair in header.split(";"))
        return [{"name": name, "value": value, "url": f"{origin_of(request.url)}/"} for name, _, value in pairs if name]
    suffix = "" if "." in host_of(request.url) else LOCAL
    return [
        {
            "name": cookie.name,
            "value": cookie.value or "",
            "domain": cookie.domain.removesuffix(suffix),
            "path": cookie.path,
            "secure": cookie.secure,
            "httpOnly": any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly"))),
        }
        for cookie in request.meta[JAR]
    ]
