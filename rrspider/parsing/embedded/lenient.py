"""Reads JSON as sites write it: with comments or trailing commas, as a JavaScript literal, or as Nuxt packs it."""

from __future__ import annotations

import html
import json
import re
from contextlib import suppress
from typing import Any

from rrspider.parsing.documents.tree import Script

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

MAX_WRAPPERS = 10  # around one value

_WRAPPERS = frozenset({"Reactive", "ShallowReactive", "Ref", "ShallowRef", "skipHydrate"})
_SCALARS = frozenset({"Date", "BigInt", "URL"})
_FUNCTION = re.compile(r"\s*window\.__NUXT__\s*=\s*\(function\s*\(([\w$,\s]*)\)\s*\{")
_STATEMENT = re.compile(rf"""(?:{STRING}|\}}(?!\)?\()|[^"';}}])++""", re.DOTALL)  # up to `;`, or the `}(` of the call
_ASSIGNMENT = re.compile(r"""\s*([\w$]+)(?:\.([\w$]+)|\["?([^\]"]*)"?\])\s*=(.*)""", re.DOTALL)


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


def is_nuxt_table(attrs: dict[str, str]) -> bool:
    return attrs.get("id") == "__NUXT_DATA__" or "data-nuxt-data" in attrs


def nuxt_state(script: Script) -> Any:
    """Return the state if the script holds it, else None. Its objects may refer to each other in a circle."""
    if is_nuxt_table(script.attrs):
        tables = [table for table in values_in(script.text) if isinstance(table, list) and table]
        return _unflattened(tables[0]) if tables else None
    found = _FUNCTION.match(script.text)
    return _returned(found[1], script.text, found.end()) if found else None


def _unflattened(table: list[Any]) -> Any:
    """Return the root of Nuxt 3's table, in which an object or a list gives each member as an index.

    >>> _unflattened([["Reactive", "1"], {"name": "2", "tags": "3"}, "Kettle", ["2", "-1"]])
    {'name': 'Kettle', 'tags': ['Kettle', None]}
    """
    values: list[Any] = [{} if isinstance(one, dict) else [] if isinstance(one, list) else one for one in table]

    def at(index: Any) -> Any:
        for _ in range(MAX_WRAPPERS):
            if not (isinstance(index, str) and re.fullmatch(r"[0-9]{1,9}", index) and int(index) < len(table)):
                break
            entry = table[int(index)]
            kind = _kind(entry)
            if kind not in _WRAPPERS:
                return entry[1] if kind in _SCALARS and isinstance(entry[1], str) else values[int(index)]
            index = entry[1]
        return None

    for number, entry in enumerate(table):
        kind = _kind(entry)
        if isinstance(entry, dict):
            values[number].update({key: at(index) for key, index in entry.items()})
        elif isinstance(entry, list) and kind in (None, "Set", "Map"):
            values[number].extend(map(at, entry[2::2] if kind == "Map" else entry[1:] if kind else entry))
        elif kind == "null":  # an object without a prototype
            values[number].append({str(key): at(index) for key, index in zip(entry[1::2], entry[2::2], strict=False)})
    return at("0")


def _kind(entry: Any) -> str | None:
    """Return the name of the type that an entry such as `["Date", "2024-05-01"]` has."""
    is_typed = isinstance(entry, list) and len(entry) > 1 and isinstance(entry[0], str) and entry[0][:1].isalpha()
    return entry[0] if is_typed else None


def _returned(parameters: str, text: str, start: int) -> Any:
    """Return the result of Nuxt 2's function, whose arguments are the values that occur more than once.

    >>> _returned("a,b", 'b.name=a;return {title:a,brand:b}}("Kettle",{}));', 0)
    {'title': 'Kettle', 'brand': {'name': 'Kettle'}}
    """
    statements = []
    while found := _STATEMENT.match(text, start):
        statements.append(found[0])
        start = found.end() + 1 if text.startswith(";", found.end()) else found.end()
    names = re.findall(r"[\w$]+", parameters)
    arguments = literal(f"[{text[start:].strip().lstrip('})(').rstrip(';').removesuffix(')').removesuffix(')')}]")
    variables = dict(zip(names, arguments or [], strict=False))
    for statement in statements:
        if statement.lstrip().startswith("return"):
            return _evaluated(statement.lstrip().removeprefix("return"), variables)
        if found := _ASSIGNMENT.match(statement):
            target, value = variables.get(found[1]), _evaluated(found[4], variables)
            if isinstance(target, dict):
                target[found[2] or found[3]] = value
            elif isinstance(target, list):
                target.append(value)
    return None


def _evaluated(expression: str, variables: dict[str, Any]) -> Any:
    def bound(value: Any) -> Any:
        if isinstance(value, dict):
            return {key.removeprefix(VARIABLE): bound(one) for key, one in value.items()}
        if isinstance(value, list):
            return list(map(bound, value))
        return variables.get(value[1:]) if isinstance(value, str) and value.startswith(VARIABLE) else value

    with suppress(RecursionError):
        return bound(literal(expression))
    return None
