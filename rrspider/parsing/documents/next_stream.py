"""Reads the React payload that Next.js streams into a page, in calls of `self.__next_f.push`."""

from __future__ import annotations

import json
import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from typing import Any

from rrspider.parsing.documents.tree import VOID_TAGS, Document, Script

MARK = "__next_f"
MAX_DEPTH = 150
MAX_VALUES = 300_000  # that are read or written: a few references can multiply without end
MAX_WRITTEN = 5 * 2**20  # characters of text and attributes

_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None)
_PUSH = re.compile(r"self\.__next_f\.push\(\s*(?=\[)")
# A text (T) or a typed array states its length in bytes. Any other row is one line.
_ROW = re.compile(rb"([0-9a-f]{0,12}+):(?:([TAOoUSsLlGgMmV])([0-9a-f]{1,12}),|([^\n]*+)\n?)")
_REFERENCE = re.compile(r"\$[L@]?([0-9a-f]+)((?::[^:]*)*)")
_NAME = re.compile(r"[a-zA-Z][\w-]*")
_NOT_WRITTEN = frozenset({"head", "title", "meta", "link", "script", "style", "svg", "template", "noscript"})


@dataclass(eq=False)
class Element:
    tag: str | None  # None for a component, which only a browser can run
    props: dict[str, Any]


class NextStream:
    """The payload's rows, with each reference replaced by its value."""

    def __init__(self, scripts: list[Script]) -> None:
        self.props: list[dict[str, Any]] = []  # that the server hands to the components, apart from their children
        self._raw = dict(_rows(b"".join(_chunks(scripts))))
        self._rows: dict[str, Any] = {}
        self._values_left = MAX_VALUES
        self._room = MAX_WRITTEN
        self._has_layout = False
        self._roots = [self._row(name, 0) for name in (["0"] if "0" in self._raw else self._raw)]  # "0" is the root

    @classmethod
    def of(cls, document: Document) -> NextStream:
        if MARK not in document.memo:
            document.memo[MARK] = cls(document.scripts)
        stream: NextStream = document.memo[MARK]
        return stream

    def html(self, *, with_layout: bool) -> str:
        """Return the markup that the server has made. The layout is the tree with the `html` element."""
        self._values_left, self._room = MAX_VALUES, MAX_WRITTEN
        parts = []
        for tree in dict.fromkeys(self._trees(self._roots, 0)):
            self._has_layout = False
            markup = self._written(tree, 0)
            if with_layout or not self._has_layout:
                parts.append(markup)
        return "".join(parts)

    def _may_go_on(self, depth: int) -> bool:
        self._values_left -= 1
        return depth <= MAX_DEPTH and self._values_left > 0 and self._room > 0

    def _row(self, name: str, depth: int) -> Any:
        if name not in self._rows:
            self._rows[name] = None  # for a row that refers to itself
            self._rows[name] = self._resolved(self._raw.get(name), depth + 1)
        return self._rows[name]

    def _resolved(self, value: Any, depth: int) -> Any:
        if not self._may_go_on(depth):
            return None
        if isinstance(value, dict):
            return {key: self._resolved(one, depth + 1) for key, one in value.items()}
        if isinstance(value, list):
            if _is_element(value):
                return self._element(value[1], value[3], depth)
            return [self._resolved(one, depth + 1) for one in value]
        return self._special(value, depth) if isinstance(value, str) and value.startswith("$") else value

    def _element(self, kind: str, given: dict[str, Any], depth: int) -> Element:
        props = {key: self._resolved(one, depth + 1) for key, one in given.items() if key != "notFound"}
        if _NAME.fullmatch(kind):
            return Element(kind.lower(), props)
        self.props.append({key: one for key, one in props.items() if key != "children"})
        return Element(None, props)

    def _special(self, text: str, depth: int) -> Any:
        """Return what a text with `$` means: "$$5" is "$5", "$D..." a date, and "$1f:props:brand" part of a row."""
        if text[1:2] == "$":
            return text[1:]
        if text[1:2] in ("D", "n"):
            return text[2:]
        if (found := _REFERENCE.fullmatch(text)) is None:
            return None
        if not found[2]:
            return self._row(found[1], depth)
        value = self._raw.get(found[1])
        for step in found[2][1:].split(":"):
            if isinstance(value, str) and (row := _REFERENCE.fullmatch(value)) and not row[2]:
                value = self._raw.get(row[1])
            value = _member(value, step)
        return self._resolved(value, depth + 1)

    def _trees(self, value: Any, depth: int) -> Iterator[Element]:
        if isinstance(value, Element):
            yield value
        elif isinstance(value, dict | list):
            for one in value.values() if isinstance(value, dict) else value:
                if not self._may_go_on(depth):
                    break
                yield from self._trees(one, depth + 1)

    def _written(self, value: Any, depth: int) -> str:
        if not self._may_go_on(depth):
            return ""
        if isinstance(value, list):
            return "".join(self._written(one, depth + 1) for one in value)
        if not isinstance(value, Element):
            return self._counted(escape(value)) if isinstance(value, str) else ""
        props, tag = value.props, value.tag
        if tag in _NOT_WRITTEN:
            return ""
        raw = _member(props.get("dangerouslySetInnerHTML"), "__html")
        inner = self._counted(raw) if isinstance(raw, str) else self._written(props.get("children"), depth + 1)
        if tag is None:  # Next.js's own Link and Image
            tag = "a" if isinstance(props.get("href"), str) else "img" if {"src", "alt"} <= props.keys() else None
        self._has_layout |= tag == "html"
        if tag in (None, "html", "body"):
            return inner
        start = self._counted(f"<{tag}{''.join(_attributes(props))}>")
        return start if tag in VOID_TAGS else f"{start}{inner}</{tag}>"

    def _counted(self, text: str) -> str:
        self._room -= len(text)
        return text


def _chunks(scripts: list[Script]) -> Iterator[bytes]:
    """Yield the pieces of the stream, which may end anywhere in a row. Those of kind 3 are in Base64."""
    for script in scripts:
        position = 0
        with suppress(ValueError, RecursionError):
            while call := _PUSH.search(script.text, position):
                pushed, position = _DECODER.raw_decode(script.text, call.end())
                match pushed:
                    case ["1", str(text)]:
                        yield text.encode("utf-8", "replace")
                    case ["3", str(text)]:
                        yield b64decode(text)


def _rows(stream: bytes) -> Iterator[tuple[str, Any]]:
    """Yield the name and the value of each row with text or JSON. The others name scripts and errors."""
    position = 0
    while row := _ROW.match(stream, position):
        position = row.end() + int(row[3] or b"0", 16)
        if row[2] == b"T":
            yield row[1].decode(), _escaped(stream[row.end() : position].decode("utf-8", "replace"))
        elif row[4] and not row[4][:1].isupper():
            with suppress(ValueError, RecursionError):
                yield row[1].decode(), _DECODER.decode(row[4].decode("utf-8", "replace"))


def _escaped(text: str) -> str:
    return f"${text}" if text.startswith("$") else text


def _is_element(value: list[Any]) -> bool:
    return len(value) >= 4 and value[0] == "$" and isinstance(value[1], str) and isinstance(value[3], dict)


def _member(value: Any, step: str) -> Any:
    if isinstance(value, list):
        if step == "props" and _is_element(value):
            return value[3]
        return value[int(step)] if re.fullmatch(r"[0-9]{1,9}", step) and int(step) < len(value) else None
    return value.get(step) if isinstance(value, dict) else None


def _attributes(props: dict[str, Any]) -> Iterator[str]:
    for name, value in props.items():
        if name != "children" and _NAME.fullmatch(name) and (value is True or isinstance(value, str)):
            yield f' {"class" if name == "className" else name}="{"" if value is True else escape(value)}"'
