"""From a change that a user asks for, in the names that they see, to an entry in the wrapper's names."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

from rrspider.errors import ArgumentError
from rrspider.extraction.data_paths import paths_of
from rrspider.extraction.fixes.applying import Fixes
from rrspider.extraction.fixes.rule import Rule, check_name, nearest
from rrspider.wrapper import Field


@dataclass(frozen=True)
class Entry:
    path: str  # in the wrapper's names
    rule: Rule
    field: Field | None  # as the user has it now; None if it is new


class Editor:
    """The methods raise `ArgumentError`."""

    def __init__(self, fixes: Fixes, template: str, fields: Sequence[Field], main_list: str | None) -> None:
        self._template = template
        self._rules = fixes.rules(template)
        self._found = dict(paths_of(fields))
        self._seen = dict(paths_of(fixes.fields(template, fields)))
        paths = [*self._found, *(path for path, rule in self._rules.items() if rule.supplies)]
        self._paths = {shown: path for path in paths if (shown := fixes.path(template, path))}
        self._main_list = fixes.path(template, main_list) if main_list else None

    def existing(self, name: str) -> Entry:
        if entry := self._lookup(name):
            return entry
        raise ArgumentError(f"{self._template} has no field {name}{nearest(name, self._paths)}")

    def to_supply(self, name: str, in_records: bool) -> Entry:
        """The field, which may be new. With `in_records`, a bare name is that of a field of the main list."""
        if in_records and self._main_list and "." not in name:
            name = f"{self._main_list}.{name}"
        entry = self._lookup(name) if name in self._paths else self._new(name)
        assert entry is not None
        if entry.field and entry.field.children:
            example = f"{name}.{entry.field.children[0].name}"
            raise ArgumentError(f"{name} is a list of records: name a field in it, such as {example}")
        return entry

    def renamed(self, entry: Entry, new: str) -> Rule:
        check_name(new)
        parent, _, own = entry.path.rpartition(".")
        for shown, path in self._paths.items():
            if path != entry.path and path.rpartition(".")[0] == parent and shown.rpartition(".")[2] == new:
                raise ArgumentError(f"{self._template} already has a field {shown}: rename or drop that one first")
        return replace(entry.rule, rename="" if new == own else new)

    def dropped(self, entry: Entry) -> Rule:
        """A field that only a fix made leaves no entry behind."""
        return Rule(drop=True) if entry.path in self._found else Rule()

    def _lookup(self, name: str) -> Entry | None:
        """With `-a items=records`, the main list's fields are known by their bare names."""
        for shown in (name, f"{self._main_list}.{name}"):
            if path := self._paths.get(shown):
                return Entry(path, self._rules.get(path, Rule()), self._seen.get(shown))
        return None

    def _new(self, name: str) -> Entry:
        parent, dot, own = name.rpartition(".")
        check_name(own)
        if dot:
            holder = self.existing(parent)
            if not holder.field or not holder.field.children:
                raise ArgumentError(f"{parent} is not a list of records, so it has no fields")
            parent = holder.path
        spellings = (own if number == 1 else f"{own}_{number}" for number in count(1))
        key = next(key for key in spellings if f"{parent}{dot}{key}" not in self._paths.values())
        return Entry(f"{parent}{dot}{key}", Rule(rename="" if key == own else own), None)
