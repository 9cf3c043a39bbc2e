"""Names and labels as words that can be compared."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from rrspider.parsing.words import split_words

Phrase = tuple[str, ...]

MIN_SHARED_STEM = 4  # "accredited" and "accreditation"
MIN_ABBREVIATION = 3

_JOINERS = frozenset({"of", "the", "a", "an", "de", "du", "la", "d", "s", "to"})
_SPELLINGS = dict.fromkeys(("num", "no", "nr", "nb", "n", "count", "cnt"), "number")
_ENDING = re.compile(r"(?:e|ed|er|or|ing|ion|ation|ment|ance|ence|y|ity|ly|al)?")
_VOWEL = re.compile(r"[aeiou]")


@lru_cache(8192)
def words_of(text: str) -> Phrase:
    """
    >>> words_of("No. of Catégories"), words_of("isbn13Code")
    (('number', 'category'), ('isbn', '13', 'code'))
    """
    letters = unicodedata.normalize("NFKD", text.replace("#", " number "))
    words = [word.casefold() for word in split_words("".join(one for one in letters if not unicodedata.combining(one)))]
    return tuple(_SPELLINGS.get(word) or _singular(word) for word in words if word not in _JOINERS or len(words) == 1)


@lru_cache(65_536)
def akin(one: str, other: str) -> bool:
    """Two forms of a word, or a word and its beginning.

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
    """By its first letters, or by some of its consonants.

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
    """One name, written together, apart or by its initials.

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
