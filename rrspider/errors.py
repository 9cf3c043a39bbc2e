"""Errors that reach the user as one line, the exit statuses, and text that is safe to print."""

from __future__ import annotations

import re

FAILED = 1  # no seed could be fetched, or the output could not be written
WRONG_ARGUMENT = 2
FIELD_LOST = 3

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class UserError(Exception):
    """Something that the user can put right. Its message is one line that names the cause."""

    status = FAILED


class ArgumentError(UserError):
    """A wrong argument, setting or input file."""

    status = WRONG_ARGUMENT


def plain(text: str) -> str:
    """Return the text on one line, without escape sequences or changes of direction.

    >>> plain("a\\x1b[2J\\nb")
    'a [2J b'
    """
    return _CONTROLS.sub(" ", text)


def counted(count: int, noun: str) -> str:
    """Return a count with its noun.

    >>> counted(1, "page"), counted(1200, "page")
    ('1 page', '1,200 pages')
    """
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
