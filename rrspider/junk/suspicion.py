"""What a site's other pages say against a page: most of them are spam, or it repeats one with a keyword swapped."""

from __future__ import annotations

import re
from collections import Counter, deque
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from rrspider.junk.features import UNSPACED, Features
from rrspider.parsing.documents import Document, Reader, Unreadable
from rrspider.parsing.urls import key_of, site_of
from rrspider.parsing.values.kinds import kind_of
from rrspider.state import State, Verdict

SPAM_HOST, DOORWAY = 2.0, 6.0  # the points that each takes off the threshold
MIN_SPAM, MAX_SPAM = 3, 200  # clear spam pages that make a host suspect, and that are remembered
TIMES = 2  # as many spam pages as others

MIN_WORDS = 35  # different ones, before a page is text rather than a record
MIN_SHARED = 0.7  # of a page's words, before it is compared whole
MIN_MENTIONS = 4  # of a swapped keyword: a product's colour is named less often
MIN_COPIES = 2  # of one page, since two pages may be alike by chance
MAX_RECENT = 64
MAX_PRICE = 30  # characters

_TOKEN = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")


class Suspicion(NamedTuple):
    points: float
    reason: str


class SpamHosts:
    """Counts each site's clear spam against its other pages. The state keeps the spam, for refreshes and `explain`."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._spam: dict[str, set[str]] = {}  # URL keys by site
        self._clean: Counter[str] = Counter()

    def note(self, url: str, *, is_spam: bool) -> None:
        """Count a page by its own evidence alone, so that suspicion does not feed itself."""
        site = site_of(url)
        spam = self._of(site)
        before = len(spam)
        if not is_spam:
            self._clean[site] += 1
            spam.discard(key_of(url))
        elif before < MAX_SPAM:
            spam.add(key_of(url))
        if len(spam) != before:
            self._state.notes.set(f"spam {site}", sorted(spam))

    def suspicion(self, url: str) -> Suspicion | None:
        site = site_of(url)
        spam = len(self._of(site))
        if spam < max(MIN_SPAM, TIMES * self._clean[site]):
            return None
        kept = len(list(islice(self._state.pages.rows(Verdict.KEPT, site=site), spam)))
        self._clean[site] = max(self._clean[site], kept)  # a refresh judges only the pages that have changed
        return Suspicion(SPAM_HOST, "most pages of its site are spam") if spam >= TIMES * kept else None

    def _of(self, site: str) -> set[str]:
        if site not in self._spam:
            self._spam[site] = set(self._state.notes.get(f"spam {site}", ()))
        return self._spam[site]


class Wording(NamedTuple):
    """All of a page but its links, word by word. Pictures count by their addresses."""

    title: set[str]
    tokens: list[str]

    @classmethod
    def of(cls, document: Document) -> Wording:
        """Return the page's wording. One with a price has none: a shop's products may well be alike."""
        nodes = [node for node in (document.body, *document.body.elements()) if node.tag != "a"]
        texts = [text.strip() for node in nodes for text in node.children if isinstance(text, str)]
        if any(kind_of(text) == "price" for text in texts if 0 < len(text) <= MAX_PRICE):
            return cls(set(), [])
        texts += [node.attrs.get("src", "") for node in nodes if node.tag == "img"]
        return cls(set(_TOKEN.findall(document.title.lower())), _TOKEN.findall(" ".join(texts).lower()))

    def swaps_keyword_of(self, other: Wording) -> bool:
        """Return whether only a word of the titles, which the text repeats, tells the two apart."""
        swapped = {word for word in self.title ^ other.title if word.isalpha()}
        if max(map(self.tokens.count, swapped & self.title), default=0) < MIN_MENTIONS:
            return False
        return [one for one in self.tokens if one not in swapped] == [one for one in other.tokens if one not in swapped]


@dataclass
class Original:
    """A page that later ones may repeat."""

    site: str
    url: str
    words: set[str] | None  # None for one that is known from the state
    wording: Wording | None = None
    copies: int = 0


class Doorways:
    """Compares a page that repeats its title with its site's last such pages. The state keeps a much copied one."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._recent: deque[Original] = deque(maxlen=MAX_RECENT)
        self._known: dict[str, Original | None] = {}  # by site

    def suspicion(self, document: Document, features: Features) -> Suspicion | None:
        """Return what speaks against the page, and remember it."""
        if not features["keywords"]:
            return None
        words, site = {word for word in features["text"] if " " not in word}, site_of(document.url)
        if len(words) < MIN_WORDS:
            return None
        own = Original(site, document.url, words)
        for other in filter(None, (self._known_on(site), *self._likest(site, words))):
            own.wording = own.wording or Wording.of(document)
            if own.wording.swaps_keyword_of(self._wording(other)):
                other.copies += 1
                if other.copies < MIN_COPIES:
                    return None
                self._known[site] = other
                return Suspicion(DOORWAY, f"it repeats {other.url} with another keyword")
        self._recent.appendleft(own)
        return None

    def save(self, url: str) -> None:
        """Store the page that this one repeats, if any."""
        if (original := self._known.get(site := site_of(url))) and original.words:
            self._state.notes.set(f"doorway {site}", original.url)

    def _known_on(self, site: str) -> Original | None:
        if site not in self._known:
            url = self._state.notes.get(f"doorway {site}")
            self._known[site] = Original(site, url, None, copies=MIN_COPIES) if url else None
        return self._known[site]

    def _likest(self, site: str, words: set[str]) -> list[Original]:
        latest = islice((one for one in self._recent if one.site == site), 4)
        return [one for one in latest if len(words.intersection(one.words or ())) >= MIN_SHARED * len(words)]

    def _wording(self, original: Original) -> Wording:
        if original.wording is None and (row := self._state.pages.find(key_of(original.url))):
            with suppress(Unreadable):
                original.wording = Wording.of(self._state.pages.document(row, Reader()))
        return original.wording or Wording(set(), [])
