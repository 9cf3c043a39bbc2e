"""Finds the side pages that every thing has and that the site closes to robots, such as a wiki's histories."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from urllib.parse import unquote_plus

from rrspider.crawl.frontier.families import MAX_FAMILIES, MAX_SHOWN, TRAP, Families, Family
from rrspider.parsing.documents import Document
from rrspider.parsing.urls import site_of
from rrspider.parsing.urls.shapes import split_url

TRIES = 2
MIN_NAME = 4  # characters: a shorter one is in many URLs by chance

_NUMBER = re.compile(r"\d+")


class SidePages:
    """A side page has another page's name in its URL, and is the only link of its form on that page."""

    def __init__(self, families: Families) -> None:
        self._forms: dict[int, str] = {}  # of the queued ones, by the hashes of their keys
        self._families = families
        self._open: set[str] = set()
        self.latest = ""  # the key of the last closed one that was fetched

    def learn(self, key: str, document: Document, fresh: Collection[str]) -> None:
        """Learn from a fetched page, and those of its links that are new."""
        rules = ",".join(document.meta("robots")).lower()
        families, form = self.families_of(key), self._forms.pop(hash(key), None)
        if "noindex" in rules and "nofollow" in rules:
            self._families.missed(families)
            self.latest = key if families else ""
            return
        if form and len(self._open) < MAX_FAMILIES:
            self._open.add(form)
        _, segments, pairs = split_url(key)
        name = _spelt(segments[-1]) if segments and not pairs else ""
        if len(name) >= MIN_NAME and len(self._forms) < MAX_FAMILIES:
            spelt = {link: _spelt(link.split("/", 3)[-1]) for link in fresh}
            forms = {
                link: f"{site_of(link)}/{_NUMBER.sub('#', text.replace(name, '*'))}"
                for link, text in spelt.items()
                if name in text
            }
            counts = Counter(forms.values())
            self._forms |= {hash(link): form for link, form in forms.items() if counts[form] == 1}

    def families_of(self, key: str) -> list[Family]:
        """Return the family of a side page, unless one of its form was open to robots."""
        form = self._forms.get(hash(key))
        if form is None or form in self._open:
            return []
        return [
            Family(f"{form} side", TRIES, f"{TRAP}side pages closed to robots, /{form.partition('/')[2][:MAX_SHOWN]}")
        ]


def _spelt(text: str) -> str:
    """A name has spaces in a query, and underscores in a path."""
    return unquote_plus(text).replace(" ", "_")
