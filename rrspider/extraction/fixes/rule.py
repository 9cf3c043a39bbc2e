"""One entry of the fixes file."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from difflib import get_close_matches
from typing import Any

from rrspider.errors import ArgumentError
from rrspider.extraction.fixes.selectors import Query, compiled

_NAME = re.compile(r"[^\s.,]+")  # dots join a path, and commas part the names in `-a fields`
_SOURCES = ("css", "xpath", "copy")


@dataclass(frozen=True)
class Rule:
    """What becomes of one field. The attributes are the file's keys."""

    css: str = ""
    xpath: str = ""
    copy: str = ""  # the wrapper's field beside it that holds the value
    pattern: str = ""  # the part of the text to keep: the first group, if there is one
    many: bool = False  # a list of all that the selector matches, not just the first
    rename: str = ""
    drop: bool = False

    @classmethod
    def checked(cls, entry: dict[str, Any]) -> Rule:
        """Raises `ArgumentError`."""
        defaults = {key.name: key.default for key in fields(cls)}
        for key, value in entry.items():
            if key not in defaults:
                raise ArgumentError(f"unknown key {key!r}{nearest(key, defaults)}")
            if type(value) is not type(defaults[key]):
                raise ArgumentError(
                    f"{key} must be {'true or false' if defaults[key] is False else 'a text in quotes'}"
                )
        rule = cls(**entry)
        if sum(bool(entry.get(key)) for key in _SOURCES) > 1:
            raise ArgumentError("give only one of css, xpath and copy")
        if rule.rename:
            check_name(rule.rename)
        if rule.selects:
            compiled(rule.query)
        try:
            re.compile(rule.pattern)
        except re.error as problem:
            raise ArgumentError(f"bad pattern {rule.pattern!r}: {problem}") from None
        return rule

    @property
    def entry(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value}

    @property
    def selects(self) -> bool:
        return bool(self.css or self.xpath)

    @property
    def supplies(self) -> bool:
        """It makes the field, whether or not the wrapper has one of that name."""
        return self.selects or bool(self.copy)

    @property
    def query(self) -> Query:
        return Query(self.css, self.xpath)

    def cut(self, text: str) -> str:
        """The part of the text that the pattern keeps; nothing if it does not match."""
        if not self.pattern:
            return text
        found = re.search(self.pattern, text)
        return (found[1 if found.re.groups else 0] or "").strip() if found else ""


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name) or not name.isprintable():
        raise ArgumentError(f"{name!r} can't be a field's name: use no spaces, dots or commas")


def nearest(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name."""
    close = get_close_matches(name, list(known), 1, 0)
    return f" (nearest: {close[0]})" if close else ""
