"""A value without a label is often introduced elsewhere on its page: "Directed by Ann Lee", "a job at Acme"."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

MIN_SHARE = 0.6  # of the pages with the value must introduce it in the same words
MIN_VALUES = 2  # before one value alone, any word may stand by chance
SHORTEST, LONGEST = 3, 60  # of a value
MAX_SEARCHED = 600
MAX_CUE = 40  # characters to look back

_LAST_WORDS = re.compile(r"(?:\b([^\W\d_]+) )?\b([^\W\d_]+):? (?:the )?$")


def cue_of(values: Sequence[str], mentions: Sequence[Sequence[str]]) -> str:
    """The one or two words before each page's value, in the texts that may mention it.

    >>> cue_of(["Ann Lee", "Bo Ek"], [["Dune. Directed by Ann Lee."], ["Up, directed by Bo Ek, with Cy Day"]])
    'directed by'
    """
    pages = [(value, texts) for value, texts in zip(values, mentions, strict=True) if SHORTEST <= len(value) <= LONGEST]
    if len({value for value, _ in pages}) < MIN_VALUES:
        return ""
    seen = Counter(cue for value, texts in pages for cue in dict.fromkeys(_cues(value, texts)))
    usual = [cue for cue, count in seen.items() if count >= max(MIN_SHARE * len(pages), MIN_VALUES)]
    return max(usual, key=len, default="")


def _cues(value: str, texts: Sequence[str]) -> Iterator[str]:
    for text in texts:
        start = text.find(value, 0, MAX_SEARCHED)
        if start > 0 and (found := _LAST_WORDS.search(text[max(start - MAX_CUE, 0) : start].casefold())):
            yield found[2]
            yield " ".join(filter(None, found.groups()))
