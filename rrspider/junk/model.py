"""The model: on how many pages of each kind each word stood, how much each part of a page counts, and their files."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from enum import StrEnum
from functools import lru_cache
from importlib.resources import files
from typing import NamedTuple

from rrspider.errors import ArgumentError

FORMAT = 1
Row = tuple[int, ...]  # a count for each of KINDS
_TOTAL = "*"  # the row that sums up a part; no word is spelt so

_HEADER = re.compile(r"# rrspider junk model, format (\d{1,9})\n")
_SECTION = re.compile(r"^\[(\w+)\]\n", re.MULTILINE)


class JunkKind(StrEnum):
    OK = "ok"
    SPAM = "spam"
    PARKED = "parked"
    ERROR = "error"
    BLOCKED = "blocked"  # a challenge, a refusal or a network's block page
    PLACEHOLDER = "placeholder"


KINDS = tuple(JunkKind)
_NONE = (0,) * len(KINDS)
_COLUMNS = "\t".join(["# word", *KINDS])
_ROW = re.compile(r"\t".join([r"\d{1,12}"] * len(KINDS)))


class Counts:
    """A model: how many pages of each kind had each word, in each part of a page.

    Rows stay text until they are asked for: a crawl meets few of them, and should start quickly.
    """

    def __init__(self, parts: dict[str, dict[str, str]]) -> None:
        self._parts = parts

    @classmethod
    def of(cls, parts: Mapping[str, Mapping[str, Row]]) -> Counts:
        def table(rows: Mapping[str, Row]) -> dict[str, str]:
            total = tuple(map(sum, zip(_NONE, *rows.values(), strict=True)))
            return {word: "\t".join(map(str, row)) for word, row in [(_TOTAL, total), *sorted(rows.items())]}

        return cls({part: table(rows) for part, rows in parts.items()})

    @classmethod
    def shipped(cls) -> Counts:
        return cls.loads(files("rrspider.data").joinpath("junk-model.tsv").read_text("utf-8"))

    @classmethod
    def loads(cls, text: str) -> Counts:
        """Parse a junk model. Raises `ArgumentError`."""
        header = _HEADER.match(text)
        if not header:
            raise ArgumentError("it is not a junk model")
        if int(header[1]) > FORMAT:
            raise ArgumentError(f"it has format {header[1]}, from a newer rrspider")
        _, *sections = _SECTION.split(text)
        if not sections:
            raise ArgumentError("it holds no counts")
        return cls({part: _table(part, rows) for part, rows in zip(sections[::2], sections[1::2], strict=True)})

    def dumps(self) -> str:
        lines = [f"# rrspider junk model, format {FORMAT}", _COLUMNS]
        for part, table in self._parts.items():
            lines += [f"[{part}]", *(f"{word}\t{row}" for word, row in table.items())]
        return "\n".join(lines) + "\n"

    def __len__(self) -> int:
        return sum(len(table) - 1 for table in self._parts.values())

    def __contains__(self, part: str) -> bool:
        return part in self._parts

    def known(self, part: str, words: Iterable[str]) -> set[str]:
        return self._parts.get(part, {}).keys() & words

    def row(self, part: str, word: str) -> Row:
        text = self._parts.get(part, {}).get(word)
        return _numbers(text) if text else _NONE

    def total(self, part: str) -> Row:
        return self.row(part, _TOTAL)


def _table(part: str, text: str) -> dict[str, str]:
    table: dict[str, str] = {}
    distinct: dict[str, str] = {}  # most rows are alike
    for line in text.strip().split("\n"):
        word, _, row = line.partition("\t")
        table[word] = distinct.setdefault(row, row)
    if _TOTAL not in table or not all(map(_ROW.fullmatch, distinct)):
        raise ArgumentError(f"its section [{part}] is damaged")
    return table


@lru_cache(maxsize=8192)
def _numbers(row: str) -> Row:
    return tuple(map(int, row.split("\t")))


# A notice says what it is in its title and first lines, in few words. Spam is long, and pads itself with other text.
KINDS_OF = {
    "notices": (JunkKind.PARKED, JunkKind.ERROR, JunkKind.BLOCKED, JunkKind.PLACEHOLDER),
    "spam": (JunkKind.SPAM,),
}


class JunkFamily(NamedTuple):
    """Kinds of junk that are told from good pages in the same way."""

    kinds: tuple[JunkKind, ...]
    prior: float
    weights: dict[str, tuple[float, float]]  # part -> the weight of its words for junk, and of those against


def families_for(counts: Counts) -> list[JunkFamily]:
    """Return the weights that training/junk/fit_weights.py fitted. An earlier version's model keeps its own."""
    version = "" if "style" in counts else "-0.2" if "lines" in counts else "-0.1"
    stored = json.loads(files("rrspider.data").joinpath(f"junk-weights{version}.json").read_text("utf-8"))
    return [JunkFamily(KINDS_OF[family], weights.pop("prior"), weights) for family, weights in stored.items()]
