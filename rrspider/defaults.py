"""Our own settings and their defaults. docs/reference.md explains each."""

from __future__ import annotations

from scrapy.settings import Settings

from rrspider.documents.limits import Limits

RRSPIDER_STATE = ".rrspider"
RRSPIDER_FIXES = "rrspider.toml"

RRSPIDER_MAX_HTML_SIZE = Limits.html_bytes
RRSPIDER_MAX_NESTING = Limits.nesting


def completed(settings: Settings) -> Settings:
    """The settings with our defaults below them. Frozen settings that lack some are copied."""
    missing = {name: value for name, value in globals().items() if name.isupper() and name not in settings}
    if missing and settings.frozen:
        settings = settings.copy()
        settings.frozen = False
    if missing:
        settings.setdict(missing, "default")
    return settings


def limits(settings: Settings) -> Limits:
    return Limits(settings.getint("RRSPIDER_MAX_HTML_SIZE"), settings.getint("RRSPIDER_MAX_NESTING"))
