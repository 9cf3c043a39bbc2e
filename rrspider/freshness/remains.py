"""How much of a page's values is left in what its URL answers now."""

from __future__ import annotations

from collections.abc import Sequence

RUN = 5  # words: a long value counts piece by piece, so that an edit leaves most of it
MAX_VALUES = 50
MAX_WORDS = 200  # of each


def have_vanished(values: Sequence[str], text: str) -> bool:
    """Whether most of the values are not in the text, by their number and by their length.

    >>> values = ["Copper kettle", "£51.70", "It is made by hand, and holds two litres."]
    >>> have_vanished(values, "Copper kettle is no longer sold"), have_vanished(values, "Copper kettle £51.70")
    (True, False)
    """
    left = found = whole = 0
    for value in values[:MAX_VALUES]:
        words = value.split()[:MAX_WORDS]
        pieces = [" ".join(words[start : start + RUN]) for start in range(0, len(words), RUN)]
        length, kept = sum(map(len, pieces)), sum(len(piece) for piece in pieces if piece in text)
        left, found, whole = left + (2 * kept > length), found + kept, whole + length
    return 2 * left < min(len(values), MAX_VALUES) and 2 * found < whole
