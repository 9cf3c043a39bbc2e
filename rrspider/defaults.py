"""Our own settings and their defaults. docs/reference.md explains each."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.settings import BaseSettings, Settings

from rrspider.crawl.frontier.traps import PATIENCE
from rrspider.parsing.documents.limits import Limits

if TYPE_CHECKING:
    from rrspider.extraction import Options

MAX_DOWNLOAD = 32 * 2**20  # bytes: DOWNLOAD_MAXSIZE in our own crawls

RRSPIDER_STATE = ".rrspider"
RRSPIDER_FIXES = "rrspider.toml"
RRSPIDER_SEEDS: str | None = None
RRSPIDER_CONTACT: str | None = None
RRSPIDER_ALLOW_PRIVATE_ADDRESSES = False

RRSPIDER_LOGIN_USER: str | None = None
RRSPIDER_LOGIN_PASSWORD: str | None = None

RRSPIDER_TRAP_PATIENCE = PATIENCE
RRSPIDER_TRAP_EXEMPT: str | None = None
RRSPIDER_OBEY_NOFOLLOW = True

RRSPIDER_SPAM_ENABLED = True
RRSPIDER_SPAM_THRESHOLD = 0.0
RRSPIDER_SPAM_MODEL: str | None = None

RRSPIDER_REDIS_URL: str | None = None
RRSPIDER_REDIS_LEASE = 15.0
RRSPIDER_REDIS_PATIENCE = 60.0

RRSPIDER_MAX_PAUSE = 600.0
RRSPIDER_MAX_LOADS = 200
RRSPIDER_MAX_HTML_SIZE = Limits.html_bytes
RRSPIDER_MAX_NESTING = Limits.nesting

RRSPIDER_BROWSER: str | None = None
RRSPIDER_RENDER_SECONDS = 20.0

RRSPIDER_KEEP_HTML = False
# For the spiders of another project:
RRSPIDER_ITEMS = "pages"
RRSPIDER_FIELDS: str | None = None
RRSPIDER_URL_FIELD = "url"
RRSPIDER_HTML_FIELD = "html"
RRSPIDER_TEMPLATE_FIELD = "template"
RRSPIDER_DATA_FIELD = "data"


def ours() -> dict[str, object]:
    return {name: value for name, value in globals().items() if name.startswith("RRSPIDER_")}


def completed(settings: Settings) -> Settings:
    """Return the settings with the environment's and our defaults below them. Frozen ones may be copied."""
    missing = {name: os.environ.get(name, value) for name, value in ours().items() if name not in settings}
    if missing and settings.frozen:
        settings = settings.copy()
        settings.frozen = False
    if missing:
        settings.setdict(missing, "default")
    return settings


def secret(settings: BaseSettings, name: str) -> str:
    """Return the value of a setting or an environment variable; nothing if there is neither."""
    return str(settings[name] or os.environ.get(name, ""))


def limits(settings: BaseSettings) -> Limits:
    return Limits(settings.getint("RRSPIDER_MAX_HTML_SIZE"), settings.getint("RRSPIDER_MAX_NESTING"))


def extraction(settings: BaseSettings, *, records: bool = False, fields: tuple[str, ...] = ()) -> Options:
    from rrspider.extraction import Options

    return Options(records=records, fields=fields, fixes=Path(settings["RRSPIDER_FIXES"]))
