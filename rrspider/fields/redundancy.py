"""Measures how far a column only repeats others, as a list on the page does beside the embedded one."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from rrspider.fields.candidates import Column, Table
from rrspider.fields.models import Features
from rrspider.fields.phrases import words_of
from rrspider.fields.words import concept_of

COVERED = 0.8  # of a column's words
LONGER = 4  # times as long as a value, a text is no copy of it
MAX_WORDS = 1500  # on a page

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d\u3000-\u9fff]+|[\u3000-\u9fff]{1,2}")
_IMAGE_SIZE = re.compile(r"-\d+x\d+(?=\.)|\?.*")


def is_new(relations: Features) -> bool:
    """Return whether a column with these relations to others is no piece or whole of one, by place or by words."""
    return not (relations.get("is_piece") or relations.get("holds_kept")) and relations.get("repeats", 0) < COVERED


class ColumnContent:
    """What a column says in each row, and under what name."""

    def __init__(self, column: Column, table: Table, holder: Table) -> None:
        """`holder` has it among its fields: its table or, for the value of a list, the table above."""
        self.column, self.table, self.holder = column, table, holder
        self.name = column.names[0] if holder is table else table.names[0]
        self.phrase = frozenset(words_of(self.name.text))
        self.topic = None if self.name.source == "none" else concept_of(self.name.text) or self.phrase

    @cached_property
    def words(self) -> set[tuple[int, str]]:
        """Each word with its sample."""
        found, counts = set[tuple[int, str]](), Counter[int]()
        for page, text in zip(self.table.pages, self.column.values, strict=True):
            if text and counts[page] < MAX_WORDS:
                counts[page] += len(words := self._words_in(text))
                found.update((page, word) for word in words)
        return found

    def _words_in(self, text: str) -> list[str]:
        if self.column.kind == "url":
            return text.partition("#")[0].split("?", 1)
        return [_IMAGE_SIZE.sub("", text)] if self.column.kind == "image" else _WORD.findall(text.casefold())

    def beside(self, others: Sequence[ColumnContent]) -> Features:
        """Return, for each way in which it may repeat another column, the most that it does so for one of these."""
        found: Features = {}
        for other in others:
            for name, value in self._relation(other).items():
                if value > found.get(name, 0):
                    found[name] = value
        return found

    def _relation(self, other: ColumnContent) -> Features:
        mine, theirs = self.column, other.column
        is_namesake = self.holder is other.holder and self.topic is not None and self.topic == other.topic
        if mine.is_labelled and theirs.kind == "prose" and theirs.length > LONGER * mine.length and not is_namesake:
            return {}  # a text that mentions a labelled value doesn't give it as one
        is_piece = theirs.place.is_whole and theirs.place.steps[-1] in mine.place.steps and mine.is_text
        found: Features = {"has_namesake": is_namesake, "has_stated_namesake": is_namesake and theirs.is_embedded}
        found |= {f"piece_of_{theirs.role}": is_piece, "is_piece": is_piece, "is_part": mine.whole is theirs}
        found["holds_kept"] = mine.place.is_whole and mine.place.steps[-1] in theirs.place.steps
        if not (shared := len(self.words & other.words)):
            return found
        within, holds = shared / len(self.words), shared / len(other.words)
        is_akin = self.phrase <= other.phrase or other.phrase <= self.phrase
        are_told_apart = (mine.is_labelled or mine.is_embedded) and (theirs.is_labelled or theirs.is_embedded)
        how = "namesake" if is_namesake or is_akin else "other_label" if are_told_apart else "other"
        found |= {f"within_{how}": within, f"like_{how}": min(within, holds), f"holds_{how}": holds}
        if how != "other_label" or not (mine.is_labelled and theirs.is_labelled):  # these may differ on a later page
            found["repeats"] = within if how == "other_label" else max(within, holds)
        return found | {
            "within_prose" if theirs.kind == "prose" else "within_short": within,
            "like": min(within, holds),
        }
