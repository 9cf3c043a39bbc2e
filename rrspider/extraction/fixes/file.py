"""Reading and changing the fixes file. It has a table for each template, with an entry for each field's path."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Iterator, Mapping, MutableMapping
from pathlib import Path
from typing import Any

from rrspider.errors import ArgumentError, UserError
from rrspider.extraction.fixes.rule import Rule, check_name, nearest

VERSION = 1
_EXAMPLE = "# example: "  # such a comment is ours, and goes with the rule that it explains
_NEW_FILE = f"# Corrections to what rrspider finds. `rrspider fix` writes them, and so may you.\nversion = {VERSION}\n"


def read_rules(path: Path) -> dict[str, dict[str, Rule]]:
    """By template and by the field's path in the wrapper. Raises `ArgumentError`."""
    try:
        content = tomllib.loads(_text(path))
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
        if "/" not in template:
            raise ArgumentError(f'{path}: [{template}] is no template: write one in quotes, as ["a.example/product"]')
    return {template: dict(_rules(table, f"{path}: {template}", "")) for template, table in content.items()}


def write_rule(path: Path, template: str, field: str, rule: Rule, comment: str | None = None) -> None:
    """Set a field's entry, or remove it if the rule does nothing. All else stays as it was written."""
    import tomlkit

    content = tomlkit.parse(_text(path) or _NEW_FILE)
    table = content.setdefault(template, tomlkit.table())
    holder, key = _place(table, field)
    if key in holder:
        entry = holder[key]
        for stale in [name for name, value in entry.items() if name not in rule.entry and not isinstance(value, dict)]:
            del entry[stale]
        entry = _updated(entry, rule.entry)
        if not entry:
            del holder[key]
        elif entry is not holder[key]:
            holder[key] = entry
    elif rule.entry:
        holder[key] = _updated(tomlkit.inline_table(), rule.entry)
    trivia = getattr(holder.get(key), "trivia", None)
    if trivia and comment is not None and (not trivia.comment or trivia.comment.startswith(_EXAMPLE)):
        trivia.comment_ws, trivia.comment = ("  ", _EXAMPLE + comment) if comment else ("", "")
    _replace(path, tomlkit.dumps(content))


def _updated(entry: Any, values: Mapping[str, Any]) -> Any:
    """An inline table is made anew: tomlkit leaves stray commas in one that has lost a key."""
    import tomlkit

    if isinstance(entry, tomlkit.items.InlineTable):
        fresh = tomlkit.inline_table()
        fresh.update({key: value for key, value in entry.items() if isinstance(value, dict)})
        fresh.trivia.comment, fresh.trivia.comment_ws = entry.trivia.comment, entry.trivia.comment_ws
        entry = fresh
    for key, value in values.items():
        verbatim = isinstance(value, str) and "'" not in value and value.isprintable() and {"\\", '"'} & set(value)
        entry[key] = tomlkit.string(value, literal=True) if verbatim else value
    return entry


def _place(table: MutableMapping[str, Any], field: str) -> tuple[MutableMapping[str, Any], str]:
    """Where the entry is, if its path was written without quotes and so made tables in tables."""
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
            for step in name.split("."):
                check_name(step)
            rule = Rule.checked({key: value for key, value in entry.items() if not isinstance(value, dict)})
        except ArgumentError as problem:
            raise ArgumentError(f"{where}, field {prefix}{name}: {problem}") from None
        if rule.entry:
            yield prefix + name, rule
        children = {key: value for key, value in entry.items() if isinstance(value, dict)}
        yield from _rules(children, where, f"{prefix}{name}.")


def _text(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8-sig")
    except FileNotFoundError:
        return ""
    except OSError as problem:
        raise ArgumentError(f"cannot read {path}: {problem.strerror}") from None
    except UnicodeDecodeError:
        raise ArgumentError(f"cannot read {path}: it is not UTF-8") from None


def _replace(path: Path, text: str) -> None:
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        draft.write_bytes(text.encode())
        draft.replace(target)
    except OSError as problem:
        raise UserError(f"cannot write {path}: {problem.strerror}") from None
