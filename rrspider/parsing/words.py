"""Splits names and labels into words."""

from __future__ import annotations

import re

_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_LETTERS_OR_DIGITS = re.compile(r"[^\W\d_]+|\d+")
_WORD = re.compile(r"[^\W_]+")


def split_words(name: str, *, split_digits: bool = True) -> list[str]:
    """Return the words of a class, key or label in lower case, however they are joined.

    >>> split_words("product-card__priceValue"), split_words("ISBN13Code"), split_words("gtin13", split_digits=False)
    (['product', 'card', 'price', 'value'], ['isbn', '13', 'code'], ['gtin13'])
    """
    spaced = name if name.islower() and name.isascii() else _HUMP.sub(" ", name).lower()
    return (_LETTERS_OR_DIGITS if split_digits else _WORD).findall(spaced)
