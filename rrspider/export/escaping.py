"""A site's text in a file stays text."""

from __future__ import annotations

import re

# Spreadsheets skip blanks before a formula, and East Asian ones take the full-width signs too.
_FORMULA = re.compile(r"[\t\r]|[\s\x00-\x1f\u200b\ufeff]*[-=+@－＝＋＠]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")
_UNWRITABLE = re.compile("[\x00\ud800-\udfff]")


def inert(text: str) -> str:
    """The text for a CSV cell, behind an apostrophe if a spreadsheet would run it.

    >>> inert("=1+1"), inert("-1+1"), inert("-1.5"), inert("a=b")
    ("'=1+1", "'-1+1", '-1.5', 'a=b')
    """
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def writable(text: str) -> str:
    """The text without NUL and half surrogate pairs, which JSON in a page can hold and no file format can."""
    return _UNWRITABLE.sub("\ufffd", text)
