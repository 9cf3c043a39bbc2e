"""One entry of the fixes file."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from fnmatch import fnmatchcase
from typing import Any

from rrspider.errors import ArgumentError
from rrspider.extraction.fixes.selectors import Query, compiled

_NAME = re.compile(r"[^\s.,]+")  # dots join a path, and commas part the names in `-a fields`
WHOLE = "*"  # in place of a field: the entry is about the template itself
_SOURCES = ("css", "xpath", "copy", "spare", "absent")
_OF_A_SOURCE = frozenset({"css", "xpath", "copy", "spare", "pattern", "many"})

Example = tuple[str, str]  # a page's URL, and a value on it


@dataclass(frozen=True)
class Rule:
    """What becomes of one field. The attributes are the file's keys."""

    css: str = ""
    xpath: str = ""
    copy: str = ""  # the wrapper's field beside it that holds the value
    spare: str = ""  # the same, for one that the wrapper has left out
    pattern: str = ""  # the part of the text to keep: the first group, if there is one
    many: bool = False  # a list of all that the selector matches, not just the first
    records: bool = False  # each match of the selector is a record, and the entries below this path are its fields
    rename: str = ""
    drop: bool = False
    keep: bool = False  # take in what was left out, or what an entry with a wildcard drops
    absent: bool = False  # the site has no such field, so no column answers to its name
    otherwise: tuple[Rule, ...] = ()  # where to look, in this order, while there is no value
    examples: tuple[Example, ...] = ()  # that it was taught by. An empty value says that the page has none.
    rejected: tuple[Example, ...] = ()  # values that are not the field's

    @classmethod
    def checked(cls, entry: dict[str, Any]) -> Rule:
        """Return the rule for an entry of the file. Raises `ArgumentError`."""
        defaults = {key.name: key.default for key in fields(cls)}
        for key, value in entry.items():
            if key not in defaults:
                raise ArgumentError(f"unknown key {key!r}{nearest(key, defaults)}")
            if type(value) is not (list if defaults[key] == () else type(defaults[key])):
                wanted = {bool: "true or false", str: "a text in quotes", tuple: "a list"}[type(defaults[key])]
                raise ArgumentError(f"{key} must be {wanted}")
        lists: dict[str, Any] = {key: _examples(key, entry.get(key, [])) for key in ("examples", "rejected")}
        lists["otherwise"] = tuple(map(cls._source, entry.get("otherwise", [])))
        rule = cls(**entry | lists)
        if sum(bool(entry.get(key)) for key in _SOURCES) > 1:
            raise ArgumentError("give only one of css, xpath, copy, spare and absent")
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

    @classmethod
    def _source(cls, entry: object) -> Rule:
        if not isinstance(entry, dict) or not entry.keys() <= _OF_A_SOURCE or not (rule := cls.checked(entry)).supplies:
            raise ArgumentError('otherwise must be a list such as [{css = ".now"}, {copy = "price"}]')
        return rule

    @classmethod
    def chained(cls, sources: Sequence[Rule], name: str) -> Rule:
        """Return the rule for the field `name` that takes the first value of these sources."""
        first, *others = sources
        return replace(first, copy="" if first.copy == name else first.copy, otherwise=tuple(others))

    def sources(self, name: str) -> list[Rule]:
        """Return where the values of the field `name` come from, in their order."""
        own = Rule(self.css, self.xpath, self.copy, self.spare, self.pattern, self.many)
        return [] if self.absent else [own if own.supplies else replace(own, copy=name), *self.otherwise]

    @property
    def entry(self) -> dict[str, Any]:
        lists: dict[str, Any] = {"otherwise": [one.entry for one in self.otherwise]}
        lists |= {key: [list(one) for one in vars(self)[key]] for key in ("examples", "rejected")}
        return {key: value for key, value in (vars(self) | lists).items() if value}

    @property
    def column(self) -> str:
        """The wrapper's field that it copies."""
        return self.copy or self.spare

    @property
    def selects(self) -> bool:
        return bool(self.css or self.xpath)

    @property
    def supplies(self) -> bool:
        """Whether it makes the field, also where the wrapper has none of that name."""
        return self.selects or bool(self.column) or self.absent

    @property
    def query(self) -> Query:
        return Query(self.css, self.xpath)

    def cut(self, text: str) -> str:
        """Return the part of the text that the pattern keeps; nothing if it does not match."""
        if not self.pattern:
            return text
        found = re.search(self.pattern, text)
        return (found[1 if found.re.groups else 0] or "").strip() if found else ""


def _examples(key: str, given: list[Any]) -> tuple[Example, ...]:
    if not all(isinstance(one, list) and list(map(type, one)) == [str, str] for one in given):
        raise ArgumentError(f'{key} must be a list such as [["https://a.example/p/1", "Acme"]]')
    return tuple((url, value) for url, value in given)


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
