"""The verdict on a page: from the user's marks, its words and style, and the pages around it.

The marks are all that the filter ever learns from, so a spammer cannot teach it. Suspicion stays on its own site.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from math import log2
from pathlib import Path
from typing import Any, NamedTuple

from rrspider.errors import ArgumentError
from rrspider.junk.bayes import Bayes
from rrspider.junk.features import Features, features_of
from rrspider.junk.model import Counts, JunkKind
from rrspider.junk.suspicion import Doorways, SpamHosts, Suspicion
from rrspider.parsing.documents import Document
from rrspider.parsing.urls import key_of, site_of
from rrspider.state import State

# How many training pages a mark counts for. There are far more good ones, and keeping is the safe side.
JUNK_PAGES, OK_PAGES = 2, 40
COMMON_SHARE = 0.75  # words on more of a site's kept pages are its name and its furniture
MIN_NEIGHBOURS = 3  # fewer may all be like the marked page
LIKENESS = 0.5  # the share of a marked page's own words that a page like it has
MIN_OWN_WORDS = 6  # fewer would make any page like it

MARKS = "junk_marks"  # the state's note

NOTICES = (JunkKind.ERROR, JunkKind.BLOCKED)
MIN_ARTICLE, MIN_SECTIONS = 400, 2  # characters of prose, and headings
MIN_SUPPORT = 3  # pages in a template before it vouches for another
CREDIT_PER_DOUBLING = 3.0  # of a template's good pages: with 20 of them, only blatant junk is dropped
MAX_CREDIT = 15.0
MIN_SITE_PAGES = 3  # kept pages before a site gets the benefit of the doubt
SITE_CREDIT = 1.5  # most of the few good pages that score above 0 stay under this
CLEAR = 3.0  # points above the threshold, from which spam speaks against its host
MAX_NOTICE_LENGTH = 500  # characters of a plain text that may be a server's notice rather than a document


class Mark(NamedTuple):
    kind: JunkKind
    words: Features  # those that set the page apart from the rest of its site

    @classmethod
    def of(cls, kind: JunkKind, features: Features, neighbours: Sequence[Features]) -> Mark:
        """Return the mark of a page, without the words that it shares with most `neighbours`: its site's kept pages."""
        parts = ("title", "heading", "lead", "text", "links")
        return cls(kind, {part: features[part] - _common(part, neighbours) for part in parts})

    @property
    def pages(self) -> int:
        return OK_PAGES if self.kind is JunkKind.OK else JUNK_PAGES

    @property
    def features(self) -> Features:
        """The words to count. Those of the text stand for those of its short lines too."""
        return self.words | {"lines": self.words["text"]}

    def likeness(self, features: Features) -> float:
        own = sum(map(len, self.words.values()))
        shared = sum(len(words & features[part]) for part, words in self.words.items())
        return shared / own if own >= MIN_OWN_WORDS else 0

    def to_json(self) -> dict[str, Any]:
        return {"kind": self.kind, "words": {part: sorted(words) for part, words in self.words.items()}}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Mark:
        return cls(JunkKind(stored["kind"]), {part: set(words) for part, words in stored["words"].items()})


def _common(part: str, neighbours: Sequence[Features]) -> set[str]:
    if len(neighbours) < MIN_NEIGHBOURS:
        return set()
    pages = Counter(word for features in neighbours for word in features[part])
    return {word for word, count in pages.items() if count > COMMON_SHARE * len(neighbours)}


def load_counts(path: str | Path | None) -> Counts:
    """Return the model in this file, or the shipped one. Raises `ArgumentError`."""
    if not path:
        return Counts.shipped()
    try:
        return Counts.loads(Path(path).read_text("utf-8-sig", "replace"))
    except (OSError, ArgumentError) as problem:
        cause = problem.strerror if isinstance(problem, OSError) else problem
        raise ArgumentError(f"cannot use RRSPIDER_SPAM_MODEL {path}: {cause}") from None


def read_threshold(value: object) -> float:
    with suppress(ValueError):
        if not math.isnan(threshold := float(str(value))):
            return threshold
    raise ArgumentError(f"RRSPIDER_SPAM_THRESHOLD must be a number, not {value!r}")


def judge_for(state: State | None, counts: Counts, threshold: float) -> Judge:
    stored = state.notes.get(MARKS, {}) if state else {}
    return Judge(counts, threshold, {key: Mark.from_json(mark) for key, mark in stored.items()}, state)


def save_mark(state: State, key: str, mark: Mark) -> None:
    """Store a mark, in place of an earlier one of that page."""
    state.notes.set(MARKS, state.notes.get(MARKS, {}) | {key: mark.to_json()})


class Judgement(NamedTuple):
    kind: JunkKind
    score: float  # of its words and style alone
    credit: float = 0.0  # what its site and template added to the threshold
    mark: str | None = None  # the key of the marked page that decided
    suspicion: Suspicion | None = None  # what took the place of the credit

    @property
    def is_junk(self) -> bool:
        return self.kind is not JunkKind.OK


class Neighbours(NamedTuple):
    """The good pages that a crawl has found around a page."""

    site: int = 0
    template: int = 0  # of those, the ones in a template that it fits

    @property
    def credit(self) -> float:
        """Return how much a page's good neighbours count in its favour.

        >>> Neighbours(2, 2).credit, Neighbours(9, 0).credit, Neighbours(9, 4).credit, Neighbours(9999, 9999).credit
        (0.0, 1.5, 6.0, 15.0)
        """
        if self.template >= MIN_SUPPORT:
            return min(CREDIT_PER_DOUBLING * log2(self.template), MAX_CREDIT)
        return SITE_CREDIT if self.site >= MIN_SITE_PAGES else 0.0


class Judge:
    def __init__(
        self, counts: Counts, threshold: float = 0.0, marks: Mapping[str, Mark] = {}, state: State | None = None
    ) -> None:
        """Set up the junk judge.

        `marks` are by URL key. Without a state, no page is suspected for its site's other pages.
        """
        self.bayes = Bayes(counts)
        self.threshold = threshold
        self._marks = marks
        self._needs_text = bool(marks) or "text" in self.bayes.families[0].weights
        self._trusted = {site_of(key) for key, mark in marks.items() if mark.kind is JunkKind.OK}
        self._hosts = SpamHosts(state) if state else None
        self._doorways = Doorways(state) if state else None
        for mark in marks.values():
            self.bayes.teach(mark.features, mark.kind, mark.pages)

    def judge(self, document: Document, company: Callable[[Document], Neighbours] | None = None) -> Judgement:
        """Return the verdict on a page. `company` gives its neighbours, and is asked only if it looks like junk."""
        features = features_of(document, with_text=self._needs_text)
        score, family = self.bayes.score(features)
        if self._marks and (key := self._deciding_mark(document.url, features)):
            return Judgement(self._marks[key].kind, score, mark=key)
        if is_exempt(document):
            return Judgement(JunkKind.OK, score)
        is_notice = score > self.threshold and JunkKind.SPAM not in family.kinds
        if not is_notice and (suspicion := self._suspicion(document, features)):
            is_spam = score > self.threshold - suspicion.points
            return Judgement(JunkKind.SPAM if is_spam else JunkKind.OK, score, suspicion=suspicion)
        if score <= self.threshold or not self.bayes.has_evidence(features, family):
            return Judgement(JunkKind.OK, score)
        credit = company(document).credit if company else 0.0
        kind = self.bayes.kind(features, family) if score > self.threshold + credit else JunkKind.OK
        return Judgement(JunkKind.OK if kind in NOTICES and is_article(document) else kind, score, credit)

    def remember(self, url: str, judgement: Judgement) -> None:
        """Count a crawled page for or against its site. This writes to the state."""
        if self._hosts and self._doorways:
            if judgement.kind is JunkKind.SPAM and judgement.score > self.threshold + CLEAR:
                self._hosts.note(url, is_spam=True)
            elif judgement.score <= self.threshold or not judgement.is_junk:
                self._hosts.note(url, is_spam=False)
            if judgement.suspicion:
                self._doorways.save(url)

    def _suspicion(self, document: Document, features: Features) -> Suspicion | None:
        if not (self._hosts and self._doorways and document.url) or site_of(document.url) in self._trusted:
            return None
        return self._doorways.suspicion(document, features) or self._hosts.suspicion(document.url)

    def _deciding_mark(self, url: str, features: Features) -> str | None:
        if url and (key := key_of(url)) in self._marks:
            return key
        likeness, key = max((mark.likeness(features), key) for key, mark in self._marks.items())
        return key if likeness >= LIKENESS else None


def is_article(document: Document) -> bool:
    """Return whether the main heading's own block has sections and much prose, as a notice does not."""
    blocks = (node for node in document.body.elements() if node.tag in ("main", "article") and node.find("h1"))
    heading = document.body.find("h1")
    block = next(blocks, None) or next((node for node in document.body.elements() if heading in node.children), None)
    parts = list(block.elements()) if block else []
    prose = sum(len(node.text()) for node in parts if node.tag in ("p", "pre") and not node.find("a"))
    sections = sum(node.tag in ("h2", "h3") and not node.find("a") for node in parts)
    return prose >= MIN_ARTICLE and sections >= MIN_SECTIONS


def is_exempt(document: Document) -> bool:
    """Return whether only a mark can drop it: a PDF, an office file, XML or a long text. The model knows web pages."""
    return document.kind != "html" and (document.kind != "text" or len(document.html) > MAX_NOTICE_LENGTH)
