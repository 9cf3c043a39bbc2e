"""JSON as sites write it: with comments, trailing commas, raw line breaks, or as a JavaScript literal."""

from __future__ import annotations

import html
import json
import re
from typing import Any

MAX_REPAIRED = 500_000  # characters; repairing is some twenty times slower than decoding
VARIABLE = "\0"  # marks a name in the result of `literal`
STRING = r""""(?:[^"\\]++|\\.)*+"?|'(?:[^'\\]++|\\.)*+'?"""

# Numbers stay as they were written: 19.90 is a price, and 0012 may be a code.
_DECODER = json.JSONDecoder(strict=False, parse_float=str, parse_int=str, parse_constant=lambda _: None)
_OPENING = re.compile(r"[\[{]")
_GUARD = re.compile(r"\s*(?:(?://|/\*)?\s*(?:<!\[CDATA\[|<!--)\s*(?:\*/)?)?\s*")
_TOKEN = re.compile(
    rf"""(?P<string>{STRING})
      | (?P<comment>//[^\n]*+|/\*.*?(?:\*/|\Z))
      | (?P<comma>,)(?=\s*+[,\]}}])
      | (?P<array>Array\(\d*+\))
      | (?P<unknown>void\ 0|new\ \w++\([^()]{{0,200}}+\)|Object\.create\(null\))
      | (?P<word>[\w$.+!-]++)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r'\\x([0-9a-fA-F]{2})|\\(["\\/bfnrt]|u[0-9a-fA-F]{4})|\\(.)|"', re.DOTALL)
_STRAY_QUOTE = re.compile(r'(?<=[^\s\\{\[,:])(\s*+)"(?!\s*+[,:}\]])')
_WORDS = {"true": "true", "!0": "true", "false": "false", "!1": "false", "null": "null", "undefined": "null"}


def values_in(text: str) -> list[Any]:
    """Return the objects and arrays that stand one after another in a script; none if it is beyond repair.

    >>> values_in("{name: 'Kettle', price: 19.90,} // cheap")
    [{'name': 'Kettle', 'price': '19.90'}]
    """
    text = text[_GUARD.match(text).end() :]  # type: ignore[union-attr]
    if found := _sequence(text):
        return found
    if len(text) > MAX_REPAIRED:
        return []
    if text.count("&quot;") > text.count('"'):
        text = html.unescape(text)
    return _sequence(_TOKEN.sub(_repaired, text)) or _sequence(_STRAY_QUOTE.sub(r'\1\\"', text))


def literal(text: str) -> Any:
    """Return the value of a JavaScript literal, or None. A name in it becomes a text that starts with `VARIABLE`.

    >>> literal("{name: a, price: .5, added: new Date(0)}")
    {'\\x00name': '\\x00a', '\\x00price': '.5', '\\x00added': None}
    """
    try:
        return _DECODER.decode(_TOKEN.sub(_with_names_marked, text)) if len(text) <= MAX_REPAIRED else None
    except (ValueError, RecursionError):
        return None


def string_at(text: str) -> str:
    """Return the value of the JavaScript string literal with which the text starts."""
    token = _TOKEN.match(text)
    try:
        return str(_DECODER.decode(_repaired(token))) if token and token.lastgroup == "string" else ""
    except ValueError:
        return ""


def _sequence(text: str) -> list[Any]:
    found: list[Any] = []
    position = 0
    while (opening := _OPENING.search(text, position)) and not text[position : opening.start()].strip(" \t\r\n,;"):
        try:
            value, position = _DECODER.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            break
        found.append(value)
    return found


def _repaired(token: re.Match[str]) -> str:
    if token.lastgroup == "string":
        return f'"{_ESCAPE.sub(_escaped, token[0][1:-1])}"'
    if token.lastgroup == "word":
        return _WORDS.get(token[0]) or f'"{token[0]}"'
    return {"array": "[]", "unknown": "null"}.get(token.lastgroup or "", "")


def _with_names_marked(token: re.Match[str]) -> str:
    is_name = token.lastgroup == "word" and token[0] not in _WORDS and token[0][0] not in "0123456789.+-"
    return f'"{VARIABLE}{token[0]}"' if is_name else _repaired(token)


def _escaped(found: re.Match[str]) -> str:
    if found[1]:
        return f"\\u00{found[1]}"
    if found[2]:
        return found[0]
    return found[3] or '\\"'
