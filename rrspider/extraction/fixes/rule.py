"""Reads and changes the fixes file. It has a table for each template, with an entry, or *rule*, for each field."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, MutableMapping, Sequence
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from rrspider.errors import ArgumentError
from rrspider.extraction.fixes.selectors import Query, compiled
from rrspider.files import replaced_file

_NAME = re.compile(r"[^\s.,]+")  # dots join a path, and commas part the names in `-a fields`
WHOLE = "*"  # in place of a field: the entry is about the template itself
_SOURCES = ("css", "xpath", "copy", "spare", "absent")
_OF_A_SOURCE = frozenset({"css", "xpath", "copy", "spare", "pattern", "many"})

Example = tuple[str, str]  # a page's URL, and a value on it

VERSION = 3
_EXAMPLE = "# example: "  # in version 2 such a comment is ours, and goes with the rule that it explains
_NEW_FILE = "# Corrections to what rrspider finds. `rrspider fix` writes them, and so may you.\n"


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


class Change(NamedTuple):
    """A new value for one entry. A rule that does nothing removes the entry."""

    template: str  # may have wildcards
    path: str
    rule: Rule


def read_rules(path: Path) -> dict[str, dict[str, Rule]]:
    """Return the rules by template and by the field's path in the wrapper. Raises `ArgumentError`."""
    return parse_rules(read_text(path), path)


def parse_rules(text: str, path: Path) -> dict[str, dict[str, Rule]]:
    """Parse the text that a file of fixes has or would have, as `read_rules` does."""
    try:
        content = tomllib.loads(text)
    except tomllib.TOMLDecodeError as problem:
        raise ArgumentError(f"{path} is not valid TOML: {problem}") from None
    version = content.pop("version", VERSION)
    if type(version) is not int:
        raise ArgumentError(f"{path}: version must be a whole number")
    if version > VERSION:
        raise ArgumentError(f"{path} has version {version}, from a newer rrspider: upgrade rrspider")
    for template, table in content.items():
        if not isinstance(table, dict):
            raise ArgumentError(f"{path}: unknown key {template!r}{nearest(template, ['version'])}")
        if "/" not in template and "*" not in template:
            raise ArgumentError(f'{path}: [{template}] is no template: write one in quotes, as ["a.example/product"]')
    return {template: dict(_rules(table, f"{path}: {template}", "")) for template, table in content.items()}


def write_changes(path: Path, changes: Iterable[Change]) -> None:
    """Make all these changes in the file, or none. Raises `UserError`."""
    write_text(path, edited(read_text(path), changes))


def edited(text: str, changes: Iterable[Change]) -> str:
    """Return the file's text with these changes. All else stays as it was written."""
    import tomlkit

    content = tomlkit.parse(text or _NEW_FILE)
    content["version"] = VERSION
    for change in changes:
        _set(content.setdefault(change.template, tomlkit.table()), change.path, change.rule)
    return tomlkit.dumps(content)


def _set(table: Any, field: str, rule: Rule) -> None:
    """Set a field's rule. A comment of the user's outlasts its entry."""
    import tomlkit

    holder, key = _place(table, field)
    if key not in holder:
        if rule.entry:
            holder[key] = _updated(tomlkit.inline_table(), rule.entry)
        return
    entry = holder[key]
    trivia = getattr(entry, "trivia", None)
    if trivia and trivia.comment.startswith(_EXAMPLE) and (rule.examples or not rule.supplies):
        trivia.comment_ws = trivia.comment = ""
    for stale in [name for name, value in entry.items() if name not in rule.entry and not isinstance(value, dict)]:
        del entry[stale]
    entry = _updated(entry, rule.entry)
    if not entry:
        del holder[key]
        if trivia and trivia.comment:
            table.add(tomlkit.comment(trivia.comment.removeprefix("#").strip()))
    elif entry is not holder[key]:
        holder[key] = entry


def _updated(entry: Any, values: Mapping[str, Any]) -> Any:
    """Return the entry with these values. An inline table is made anew, as tomlkit leaves stray commas in it."""
    import tomlkit

    if isinstance(entry, tomlkit.items.InlineTable):
        fresh = tomlkit.inline_table()
        fresh.update({key: value for key, value in entry.items() if isinstance(value, dict)})
        fresh.trivia.comment, fresh.trivia.comment_ws = entry.trivia.comment, entry.trivia.comment_ws
        entry = fresh
    for key, value in values.items():
        entry[key] = _written(value)
    return entry


def _written(value: Any) -> Any:
    """Return a value on one line. A pattern or a path is written without escapes where TOML allows that."""
    import tomlkit

    if isinstance(value, dict):
        return _updated(tomlkit.inline_table(), value)
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_written, value))
        return array
    is_verbatim = isinstance(value, str) and "'" not in value and value.isprintable() and {"\\", '"'} & set(value)
    return tomlkit.string(value, literal=True) if is_verbatim else value


def _place(table: MutableMapping[str, Any], field: str) -> tuple[MutableMapping[str, Any], str]:
    """Return the entry's table and key. A path that was written without quotes has made tables in tables."""
    *parents, name = field.split(".")
    holder = table
    for parent in parents:
        holder = holder.get(parent, {})
    return (holder, name) if name in holder else (table, field)


def _rules(table: dict[str, Any], where: str, prefix: str) -> Iterator[tuple[str, Rule]]:
    for name, entry in table.items():
        try:
            if not isinstance(entry, dict):
                raise ArgumentError(f'expected an entry such as {name} = {{css = ".now"}}')
            for step in () if prefix + name == WHOLE else name.split("."):
                check_name(step)
            rule = Rule.checked({key: value for key, value in entry.items() if not isinstance(value, dict)})
            if name == WHOLE and rule.entry.keys() - {"drop", "keep", "rename"}:
                raise ArgumentError("a whole template can only have drop, keep or rename")
        except ArgumentError as problem:
            raise ArgumentError(f"{where}, field {prefix}{name}: {problem}") from None
        if rule.entry:
            yield prefix + name, rule
        children = {key: value for key, value in entry.items() if isinstance(value, dict)}
        yield from _rules(children, where, f"{prefix}{name}.")


def read_text(path: Path) -> str:
    """Return the file's text, which is empty if it is missing. Raises `ArgumentError`."""
    try:
        return path.read_bytes().decode("utf-8-sig")
    except FileNotFoundError:
        return ""
    except OSError as problem:
        raise ArgumentError(f"cannot read {path}: {problem.strerror}") from None
    except UnicodeDecodeError:
        raise ArgumentError(f"cannot read {path}: it is not UTF-8") from None


def write_text(path: Path, text: str) -> None:
    """Replace the file at one moment. Raises `UserError`."""
    with replaced_file(path) as draft:
        draft.write_bytes(text.encode())
