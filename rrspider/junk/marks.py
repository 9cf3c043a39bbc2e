"""A user's corrections. They are all that the filter ever learns from: a spammer cannot teach it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from rrspider.junk.features import Features
from rrspider.junk.model import JunkKind

# How many training pages a mark counts for. There are far more good ones, and keeping is the safe side.
JUNK_PAGES, OK_PAGES = 2, 40
COMMON_SHARE = 0.75  # words on more of a site's kept pages are its name and its furniture
MIN_NEIGHBOURS = 3  # fewer may all be like the marked page
LIKENESS = 0.5  # the share of a marked page's own words that a page like it has
MIN_OWN_WORDS = 6  # fewer would make any page like it


class Mark(NamedTuple):
    kind: JunkKind
    words: Features  # those that set the page apart from the rest of its site

    @classmethod
    def of(cls, kind: JunkKind, features: Features, neighbours: Sequence[Features]) -> Mark:
        """Return the mark of a page, without the words that it shares with most `neighbours`: its site's kept pages."""
        parts = features.keys() - {"shape", "lines"}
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
