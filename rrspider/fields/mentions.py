"""Labels a value by the words before it in its page's title or description: "Directed by Ann Lee", "a job at Acme"."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rrspider.fields.candidates import PAGE_TITLE, Column, Table

MIN_SHARE = 0.6  # of the pages with the value must introduce it in the same words
MIN_VALUES = 2  # before one value alone, any word may stand by chance
SHORTEST, LONGEST = 3, 60  # of a value
MAX_SEARCHED = 600
MAX_LOOK_BACK = 40  # characters

_SUMMARIES = ("description", "meta_description")
_LAST_WORDS = re.compile(r"(?:\b([^\W\d_]+) )?\b([^\W\d_]+):? (?:the )?$")


def label_by_mentions(root: Table, columns: Iterable[Column]) -> None:
    """Give a label to those of the page's `columns` that have none, and that its summaries introduce."""
    summaries = [
        one
        for one in root.columns
        if one.sources[0].key == PAGE_TITLE or any(place.embedded in _SUMMARIES for place in one.places)
    ]
    texts = [[text for one in summaries if (text := one.values[row])] for row in range(len(root.rows))]
    for column in columns:
        is_unnamed = column.is_text and not (column.label or column.role or column.is_embedded)
        if is_unnamed and (words := introduction([value or "" for value in column.values], texts)):
            column.label, column.label_strength = words, "mention"


def introduction(values: Sequence[str], summaries: Sequence[Sequence[str]]) -> str:
    """Return the one or two words before each page's value, in the texts that may mention it.

    >>> introduction(["Ann Lee", "Bo Ek"], [["Dune. Directed by Ann Lee."], ["Up, directed by Bo Ek, with Cy Day"]])
    'directed by'
    """
    pages = [
        (value, texts) for value, texts in zip(values, summaries, strict=True) if SHORTEST <= len(value) <= LONGEST
    ]
    if len({value for value, _ in pages}) < MIN_VALUES:
        return ""
    seen = Counter(words for value, texts in pages for words in dict.fromkeys(_words_before(value, texts)))
    usual = [words for words, count in seen.items() if count >= max(MIN_SHARE * len(pages), MIN_VALUES)]
    return max(usual, key=len, default="")


def _words_before(value: str, texts: Sequence[str]) -> Iterator[str]:
    for text in texts:
        start = text.find(value, 0, MAX_SEARCHED)
        if start > 0 and (found := _LAST_WORDS.search(text[max(start - MAX_LOOK_BACK, 0) : start].casefold())):
            yield found[2]
            yield " ".join(filter(None, found.groups()))
