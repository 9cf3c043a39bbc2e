"""Tells whether a column only repeats another, as a list on the page does beside the embedded one."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cached_property

from rrspider.fields.candidates import Column, Table
from rrspider.fields.phrases import words_of
from rrspider.fields.words import concept_of

COVERED = 0.8  # of a column's words
HALF = 0.5
MAX_WORDS = 1500  # on a page
SHORT = 12  # characters: such values are often the same by chance
SENTENCE = 6  # words

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d\u3000-\u9fff]+|[\u3000-\u9fff]{1,2}")


class Content:
    """What a column says on each sample, and under what name."""

    def __init__(self, column: Column, table: Table, holder: Table) -> None:
        """`holder` has it among its fields: its table or, for the value of a list, the table above."""
        self.column, self.table, self.holder = column, table, holder
        self.name = column.names[0] if holder is table else table.names[0]
        self.phrase = words_of(self.name.text)

    @property
    def is_named(self) -> bool:
        """Whether the page itself says what it is."""
        return self.name.source in ("embedded", "header", "inline", "strong", "weak") or self.column.is_embedded

    @cached_property
    def topic(self) -> object:
        """The same for names that mean the same."""
        return concept_of(self.name.text) or self.phrase

    @cached_property
    def words(self) -> dict[int, set[str]]:
        words: dict[int, set[str]] = defaultdict(set)
        is_link = self.column.kind in ("url", "image") and not self.column.is_text
        for page, text in zip(self.table.pages, self.column.values, strict=True):
            if text and len(words[page]) < MAX_WORDS:
                words[page].update([_file_of(text)] if is_link else _WORD.findall(text.casefold()))
        return dict(words)

    def share_within(self, other: Content) -> float:
        """Return the share of its words that are among another column's."""
        shared = sum(len(words & other.words.get(page, set())) for page, words in self.words.items())
        return shared / max(sum(map(len, self.words.values())), 1)

    def repeats(self, other: Content) -> bool:
        mine, theirs = self.column, other.column
        is_piece = (
            theirs.place.is_whole
            and (theirs.role in ("text", "description") or theirs.place.is_main_text)
            and theirs.place.steps[-1] in mine.place.steps
        )
        if is_piece and mine.is_text and not mine.is_labelled:
            return True
        if theirs.is_title and theirs.place.is_whole and theirs.place.steps[-1] in mine.place.steps:
            return mine.is_text and mine.length > HALF * theirs.length
        if mine.whole is theirs or (mine.is_embedded and theirs.is_embedded and self.topic != other.topic):
            return False
        pages = self.words.keys() & other.words.keys()
        shared = sum(len(self.words[page] & other.words[page]) for page in pages)
        if not shared or len(pages) < HALF * len(self.words):
            return False
        my_words, their_words = (sum(len(one.words[page]) for page in pages) for one in (self, other))
        if self.holder is other.holder:
            if self.topic == other.topic and self.table.paths and not other.table.paths:
                return shared > HALF * my_words  # a list says more than its first entry
            if self.topic == other.topic:
                return shared > HALF * min(my_words, their_words)
            if self._is_akin(other) and shared > HALF * max(my_words, their_words):
                return True
        if shared == their_words < my_words and len(pages) > 2 and not self.is_named and theirs.distinct > 2:
            return len({frozenset(self.words[page] - other.words[page]) for page in pages}) == 1  # "More near Bath"
        if shared < COVERED * my_words:
            return False
        if my_words >= SENTENCE * len(pages) and (theirs.place.is_main_text or other.table.place.embedded):
            return not (self.is_named and theirs.place.is_main_text)
        if (self.is_named or mine.kind == "price" != theirs.kind) and shared < COVERED * their_words:
            return False
        if mine.is_labelled and not theirs.is_embedded and mine.label != theirs.label:
            return False
        is_chance = mine.length < SHORT and self.table is other.table and (mine.is_labelled or mine.distinct < 3)
        return shared >= HALF * their_words and not is_chance

    def _is_akin(self, other: Content) -> bool:
        """Return whether both have names for one thing, as `model_number` and `item_model_number` are."""
        mine, theirs = set(self.phrase), set(other.phrase)
        return bool(mine and theirs) and (mine < theirs or theirs < mine) and self.column.length > 3


def _file_of(url: str) -> str:
    """Return what the sizes of one image have in common."""
    return re.sub(r"-\d+x\d+(?=\.)", "", url)
