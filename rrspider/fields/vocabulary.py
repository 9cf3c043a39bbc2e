"""The concepts in vocabulary.toml, and names and labels as words that can be compared with them."""

from __future__ import annotations

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from rrspider.parsing.words import split_words

Phrase = tuple[str, ...]

MIN_SHARED_STEM = 4  # "accredited" and "accreditation"
MIN_ABBREVIATION = 3

_JOINERS = frozenset({"of", "the", "a", "an", "de", "du", "la", "d", "s", "to"})
_SPELLINGS = dict.fromkeys(("num", "no", "nr", "nb", "n", "count", "cnt"), "number")
_ENDING = re.compile(r"(?:e|ed|er|or|ing|ion|ation|ment|ance|ence|y|ity|ly|al)?")
_VOWEL = re.compile(r"[aeiou]")

MIN_COMPOUND_PART = 3
MAX_VALUE_LENGTH = 100
SOME, MOST = 0.2, 0.5  # of a text's words: among more, a known one is there by chance
MAIN_NAMES = 4  # a concept's first names are English; a word may look like a later one by chance


@lru_cache(8192)
def words_of(text: str) -> Phrase:
    """Return the words of a name.

    >>> words_of("No. of Catégories"), words_of("isbn13Code")
    (('number', 'category'), ('isbn', '13', 'code'))
    """
    letters = unicodedata.normalize("NFKD", text.replace("#", " number "))
    words = [word.casefold() for word in split_words("".join(one for one in letters if not unicodedata.combining(one)))]
    return tuple(_SPELLINGS.get(word) or _singular(word) for word in words if word not in _JOINERS or len(words) == 1)


@lru_cache(65_536)
def akin(one: str, other: str) -> bool:
    """Return whether these are two forms of a word, or a word and its beginning.

    >>> akin("accredited", "accreditation"), akin("elev", "elevation"), akin("contract", "contrast")
    (True, True, False)
    """
    shorter, longer = sorted((len(one), len(other)))
    stem = next((place for place in range(shorter) if one[place] != other[place]), shorter)
    if stem == shorter > MIN_ABBREVIATION and longer - shorter > MIN_ABBREVIATION:
        return True
    cuts = range(MIN_SHARED_STEM, stem + 1)
    return any(_ENDING.fullmatch(one[cut:]) and _ENDING.fullmatch(other[cut:]) for cut in cuts)


def abbreviates(short: str, word: str) -> bool:
    """Return whether `short` abbreviates a word, by its first letters or by some of its consonants.

    >>> [abbreviates(*pair) for pair in [("dir", "director"), ("wgt", "weight"), ("pts", "point"), ("wet", "weight")]]
    [True, True, True, False]
    """
    if not 1 < len(short) < len(word) - 1 or short[0] != word[0] or not short.isascii():
        return False
    if _VOWEL.search(short, 1) or word.startswith(short):
        return word.startswith(short) and len(short) >= MIN_ABBREVIATION
    letters, short = iter(word), short.removesuffix("s")
    return len(short) > 1 and short[-1] == word[-1] and all(letter in letters for letter in short)


def same_letters(one: Phrase, other: Phrase) -> bool:
    """Return whether these are one name, written together, apart or by its initials.

    >>> same_letters(("ppg",), ("point", "per", "game")), same_letters(("wing", "span"), ("wingspan",))
    (True, True)
    """
    short, long = sorted((one, other), key=len)
    initials = "".join(word[0] for word in long) if len(long) >= MIN_ABBREVIATION else ""
    return bool(short) and "".join(short) in ("".join(long), initials)


def _singular(word: str) -> str:
    if len(word) <= 3 or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies") and word not in ("series", "species", "movies", "calories"):
        return f"{word[:-3]}y"
    return word[:-2] if word.endswith(("sses", "xes", "shes")) else word[:-1]


@dataclass(frozen=True, eq=False)
class Concept:
    key: str
    names: tuple[Phrase, ...]
    near: tuple[Phrase, ...] = ()
    perhaps: tuple[Phrase, ...] = ()
    unless: frozenset[str] = frozenset()
    kind: str = ""
    alone: bool = False
    values: frozenset[Phrase] = frozenset()
    many: bool = False

    def has_value(self, text: str) -> bool:
        """Return whether one of its known values is a good part of the text."""
        return shares_of(text).get(self, 0) >= SOME

    def is_value(self, text: str) -> bool:
        """Return whether its known values make up most of the text."""
        return shares_of(text).get(self, 0) >= MOST


class Vocabulary:
    def __init__(self, content: dict[str, Any]) -> None:
        self.filler = frozenset(word for one in content.pop("filler").split() for word in words_of(one))
        self.subjects = frozenset(words_of(content.pop("subjects")))
        self.given_names = frozenset(content.pop("given_names").split())
        self.concepts = {key: _concept(key, entry) for key, entry in content.items()}
        self._named: dict[frozenset[str], list[Concept]] = {}
        self.with_value: dict[Phrase, list[Concept]] = {}
        for concept in self.concepts.values():
            for phrase in concept.values:
                self.with_value.setdefault(phrase, []).append(concept)
            for phrase in concept.names:
                self._named.setdefault(frozenset(phrase), []).append(concept)
        self._words = {word for phrase in self._named for word in phrase} | self.filler | self.subjects

    def named(self, phrase: Phrase) -> list[Concept]:
        """Return the concepts that have this name, with its words in any order. One whose key it is has it alone."""
        found = list(dict.fromkeys(self._named.get(frozenset(phrase), [])))
        return [concept for concept in found if words_of(concept.key) == phrase] or found

    def resembling(self, phrase: Phrase) -> list[Concept]:
        """Return the concepts that a phrase which names none is near to, or that have another form of it as a name."""
        return [
            concept
            for concept in self.concepts.values()
            if phrase in concept.near
            or any(len(name) == len(phrase) == 1 and akin(name[0], phrase[0]) for name in concept.names[:MAIN_NAMES])
        ]

    def knows(self, word: str) -> bool:
        return word in self._words

    def phrase(self, text: str) -> Phrase:
        """Return the text's words, with those that are written together taken apart: "companyname" is two."""
        return tuple(part for word in words_of(text) for part in self._parts(word))

    def _parts(self, word: str) -> Phrase:
        if word not in self._words:
            for cut in range(MIN_COMPOUND_PART, len(word) - MIN_COMPOUND_PART + 1):
                parts = (*words_of(word[:cut]), word[cut:])
                if all(map(self.knows, parts)):
                    return parts
        return (word,)


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary(tomllib.loads((files("rrspider.data") / "vocabulary.toml").read_text("utf-8")))


@lru_cache(8192)
def shares_of(text: str) -> dict[Concept, float]:
    """Return, for each concept that has known values in the text, the share of its words that they make up."""
    words, with_value = words_of(text) if len(text) < MAX_VALUE_LENGTH else (), vocabulary().with_value
    places: dict[Concept, set[int]] = {}
    for size in (1, 2, 3):
        for start in range(len(words) - size + 1):
            for concept in with_value.get(words[start : start + size], ()):
                places.setdefault(concept, set()).update(range(start, start + size))
    return {concept: len(known) / len(words) for concept, known in places.items()}


def _concept(key: str, entry: dict[str, Any]) -> Concept:
    def phrases(name: str) -> tuple[Phrase, ...]:
        return tuple(filter(None, map(words_of, entry.get(name, "").split(","))))

    return Concept(
        key=key,
        names=phrases("names"),
        near=phrases("near"),
        perhaps=phrases("perhaps"),
        unless=frozenset(word for phrase in phrases("unless") for word in phrase),
        kind=entry.get("kind", ""),
        alone=entry.get("alone", False),
        values=frozenset(phrases("values")),
        many=entry.get("many", False),
    )
