"""The cheapest way to ask a site whether a page has changed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
AUDIT = 10  # one in so many pages is downloaded anyway, since a site's validators may stand still while it changes


def conditions(stored: Mapping[str, str]) -> dict[str, str]:
    """
    >>> conditions({"etag": '"v1"', "content-type": "text/html"})
    {'If-None-Match': '"v1"'}
    """
    return {condition: stored[name] for name, condition in CONDITIONS.items() if name in stored}


def unchanged(stored: Mapping[str, str], sent: Mapping[str, str]) -> bool:
    """Whether there are validators in common, and all agree. Compression makes a strong tag weak (RFC 9110, 8.8.3)."""
    pairs = [(stored[name], sent[name]) for name in CONDITIONS if name in stored and name in sent]
    return bool(pairs) and all(old.removeprefix("W/") == new.removeprefix("W/") for old, new in pairs)


@dataclass
class Habits:
    """How a site answered the conditional requests of one refresh."""

    needless: int = 0  # it answered 200 for a page that had not changed, with the same validators
    needed: int = 0  # it answered 304, or the validators had changed
    false: int = 0  # the page had changed under the same validators
    refused: int = 0  # HEAD requests

    def favour_head(self) -> bool:
        """A HEAD that shows a change is a request wasted, so most must show none."""
        return self.needless > self.needed and not self.false and not self.refused
