"""Text for people to read. A site's text on a terminal stays text."""

from __future__ import annotations

import re

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """The text on one line, without escape sequences or changes of direction.

    >>> plain("a\\x1b[2J\\nb")
    'a [2J b'
    """
    return _CONTROLS.sub(" ", text)


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "page"), counted(1200, "page")
    ('1 page', '1,200 pages')
    """
    return f"{count:,} {noun}{'s' * (count != 1)}"
