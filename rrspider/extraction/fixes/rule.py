"""One entry of the fixes file."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from difflib import get_close_matches
from fnmatch import fnmatchcase
from typing import Any

from rrspider.errors import ArgumentError
from rrspider.extraction.fixes.selectors import Query, compiled

_NAME = re.compile(r"[^\s.,]+")  # dots join a path, and commas part the names in `-a fields`
WHOLE = "*"  # in place of a field: the entry is about the template itself
_SOURCES = ("css", "xpath", "copy")


@dataclass(frozen=True)
class Rule:
    """What becomes of one field. The attributes are the file's keys."""

    css: str = ""
    xpath: str = ""
    copy: str = ""  # the wrapper's field beside it that holds the value
    pattern: str = ""  # the part of the text to keep: the first group, if there is one
    many: bool = False  # a list of all that the selector matches, not just the first
    records: bool = False  # each match of the selector is a record, and the entries below this path are its fields
    rename: str = ""
    drop: bool = False
    keep: bool = False  # take in what was left out, or what an entry with a wildcard drops

    @classmethod
    def checked(cls, entry: dict[str, Any]) -> Rule:
        """Return the rule for an entry of the file. Raises `ArgumentError`."""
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
        if rule.records and not rule.selects:
            raise ArgumentError("records needs css or xpath")
        if rule.keep and rule.drop:
            raise ArgumentError("give only one of keep and drop")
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
        """Whether it makes the field, also where the wrapper has none of that name."""
        return self.selects or bool(self.copy)

    @property
    def query(self) -> Query:
        return Query(self.css, self.xpath)

    def cut(self, text: str) -> str:
        """Return the part of the text that the pattern keeps; nothing if it does not match."""
        if not self.pattern:
            return text
        found = re.search(self.pattern, text)
        return (found[1 if found.re.groups else 0] or "").strip() if found else ""


def check_name(name: str) -> None:
    """Raise `ArgumentError` unless a field may have this name."""
    if not _NAME.fullmatch(name) or not name.isprintable() or name == WHOLE:
        raise ArgumentError(f"{name!r} can't be a field's name: use no spaces, dots or commas")


def matches(pattern: str, template: str) -> bool:
    """Return whether a template has this name, in which `*` stands for any text.

    >>> matches("shop.example/*", "shop.example/product"), matches("*/post", "[::1]/posts")
    (True, False)
    """
    return fnmatchcase(template, re.sub(r"[\[?]", r"[\g<0>]", pattern))


def nearest(name: str, known: Iterable[str]) -> str:
    """Return the end of a message about an unknown name."""
    close = get_close_matches(name, list(known), 1, 0)
    return f" (nearest: {close[0]})" if close else ""
