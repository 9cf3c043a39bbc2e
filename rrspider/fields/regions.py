"""What a region's tags and classes say about it. That is evidence and no verdict: a restaurant's "menu" is its data."""

from __future__ import annotations

from functools import lru_cache

from rrspider.fields.candidates import Step
from rrspider.parsing.boilerplate import FOOTER_WORDS, MENU_WORDS, SIDEBAR_WORDS
from rrspider.parsing.words import split_words


@lru_cache(4096)
def _words(step: Step) -> frozenset[str]:
    return frozenset({step.tag, *(word for name in step.names for word in split_words(name))})


def furniture(step: Step) -> bool:
    return not _words(step).isdisjoint(FOOTER_WORDS | MENU_WORDS)


def remoteness(step: Step, samples: int) -> float:
    """1 for a footer, 0.5 for a sidebar. With several samples a true menu is constant, and is gone already."""
    words = _words(step)
    if step.tag == "nav" or not words.isdisjoint(FOOTER_WORDS):
        return 1.0
    if not words.isdisjoint(MENU_WORDS):
        return 1.0 if samples < 3 else 0.3
    return 0.0 if words.isdisjoint(SIDEBAR_WORDS) else 0.5
