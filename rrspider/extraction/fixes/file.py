"""Reading and changing the fixes file. It has a table for each template, with an entry for each field's path."""

from __future__ import annotations

import os
import shutil
import tomllib
from collections.abc import Iterable, Iterator, Mapping, MutableMapping
from pathlib import Path
from typing import Any, NamedTuple

from rrspider.errors import ArgumentError, UserError
from rrspider.extraction.fixes.rule import WHOLE, Rule, check_name, nearest

VERSION = 3
_EXAMPLE = "# example: "  # in version 2 such a comment is ours, and goes with the rule that it explains
_NEW_FILE = "# Corrections to what rrspider finds. `rrspider fix` writes them, and so may you.\n"


class Change(NamedTuple):
    """A new value for one entry. A rule that does nothing removes the entry."""

    template: str  # may have wildcards
    path: str
    rule: Rule


def read_rules(path: Path) -> dict[str, dict[str, Rule]]:
    """Return the rules by template and by the field's path in the wrapper. Raises `ArgumentError`."""
    return parse_rules(read_text(path), path)


def parse_rules(text: str, path: Path) -> dict[str, dict[str, Rule]]:
    """Like `read_rules`, for the text that the file has or would have."""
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
    """A comment of the user's outlasts its entry."""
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
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        if target.exists():
            draft.touch()
            shutil.copymode(target, draft)
        draft.write_bytes(text.encode())
        draft.replace(target)
    except OSError as problem:
        raise UserError(f"cannot write {path}: {problem.strerror}") from None
