"""Ends the side pages that every thing has and that the site closes to robots, such as a wiki's histories."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from urllib.parse import unquote_plus

from rrspider.crawl.frontier.streaks import Streaks
from rrspider.parsing.documents import Document
from rrspider.parsing.urls import site_of
from rrspider.parsing.urls.shapes import split_url

TRIES = 2
MIN_NAME = 4  # characters: a shorter one is in many URLs by chance
MAX_REMEMBERED = 50_000

_NUMBER = re.compile(r"\d+")


class SidePages:
    """A side page has another page's name in its URL, and is the only link of its form on that page."""

    def __init__(self) -> None:
        self._forms: dict[int, str] = {}  # of the queued ones, by the hashes of their keys
        self._closed = Streaks()
        self._open: set[str] = set()
        self.latest = ""  # the key of the last closed one that was fetched

    def learn(self, key: str, document: Document, fresh: Collection[str]) -> None:
        """Learn from a fetched page, and those of its links that are new."""
        rules = ",".join(document.meta("robots")).lower()
        form = self._forms.pop(hash(key), None)
        if "noindex" in rules and "nofollow" in rules:
            self._closed.missed([form] if form else [])
            self.latest = key if form and form not in self._open else ""
            return
        if form and len(self._open) < MAX_REMEMBERED:
            self._open.add(form)
        _, segments, pairs = split_url(key)
        name = _spelt(segments[-1]) if segments and not pairs else ""
        if len(name) >= MIN_NAME and len(self._forms) < MAX_REMEMBERED:
            spelt = {link: _spelt(link.split("/", 3)[-1]) for link in fresh}
            forms = {
                link: f"{site_of(link)}/{_NUMBER.sub('#', text.replace(name, '*'))}"
                for link, text in spelt.items()
                if name in text
            }
            counts = Counter(forms.values())
            self._forms |= {hash(link): form for link, form in forms.items() if counts[form] == 1}

    def cut(self, key: str) -> str | None:
        """Return the form of a URL, if the first few of that form were all closed to robots."""
        form = self._forms.get(hash(key))
        if form is None or form in self._open or not self._closed.is_spent(form, TRIES):
            return None
        del self._forms[hash(key)]
        return f"/{form.partition('/')[2]}"


def _spelt(text: str) -> str:
    """A name has spaces in a query, and underscores in a path."""
    return unquote_plus(text).replace(" ", "_")
