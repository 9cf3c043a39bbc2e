"""Our spider and downloader middlewares."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rrspider.middlewares.junk import SpamMiddleware

__all__ = ["SpamMiddleware"]


def __getattr__(name: str) -> type[SpamMiddleware]:
    """Import the spam middleware on demand: it needs the spiders, and they need other middlewares."""
    if name != "SpamMiddleware":
        raise AttributeError(name)
    from rrspider.middlewares.junk import SpamMiddleware

    return SpamMiddleware
