"""Turns a change that a user asks for, in the names that they see, into entries in the wrapper's names."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import count

from rrspider.errors import ArgumentError
from rrspider.extraction.data_paths import paths_of
from rrspider.extraction.fixes.applying import Fixes
from rrspider.extraction.fixes.rule import Rule, check_name, nearest
from rrspider.extraction.template import Template
from rrspider.wrapper import Field


@dataclass(frozen=True)
class EditedField:
    path: str  # in the wrapper's names
    rule: Rule
    field: Field | None  # as the user has it now; None if it is new
    new_list: EditedField | None = None  # the list of records that it is in, if that has yet to be taught
    is_found: bool = False  # the wrapper has a field of this path


class Editor:
    """Edits the fields of one template. The methods raise `ArgumentError`."""

    def __init__(self, fixes: Fixes, stored: Template) -> None:
        template, main_list = stored.name, stored.model.main_list
        fields = stored.fields_with(fixes.kept(template))
        self._template = template
        self._left_out = [field.name for field in stored.left_out]
        self._rules = fixes.rules(template)
        self._inherited = fixes.inherited(template)
        self._found = dict(paths_of(fields))
        self._seen = dict(paths_of(fixes.fields(template, fields)))
        paths = [*self._found, *(path for path, rule in self._rules.items() if rule.supplies or rule.otherwise)]
        self._paths = {shown: path for path in paths if (shown := fixes.path(template, path))}
        self._main_list = fixes.path(template, main_list) if main_list else None
        self.absent = {  # the paths of the fields that can be taken in, by the names that they would have
            f"{above}.{self._rules.get(path, Rule()).rename or own}".lstrip("."): path
            for path in (*paths, *self._left_out)
            for parent, _, own in [path.rpartition(".")]
            if path not in self._paths.values() and (above := parent and fixes.path(template, parent)) is not None
        }

    @property
    def names(self) -> list[str]:
        """The fields' paths as the user sees them."""
        return list(self._paths)

    def find(self, name: str) -> EditedField | None:
        """Return the field's entry. The main list's fields are also known by their bare names."""
        for shown in (name, f"{self._main_list}.{name}"):
            if path := self._paths.get(shown):
                return EditedField(
                    path, self._rules.get(path, Rule()), self._seen.get(shown), is_found=path in self._found
                )
        return None

    def existing(self, name: str) -> EditedField:
        if entry := self.find(name):
            return entry
        raise ArgumentError(f"{self._template} has no field {name}{nearest(name, self._paths)}")

    def to_supply(self, name: str, in_records: bool) -> EditedField:
        """Return the field, which may be new. With `in_records`, a bare name is that of a field of the main list."""
        if in_records and self._main_list and "." not in name:
            name = f"{self._main_list}.{name}"
        entry = self.existing(name) if name in self._paths else self._new(name)
        if entry.field and entry.field.children:
            example = f"{name}.{entry.field.children[0].name}"
            raise ArgumentError(f"{name} is a list of records: name a field in it, such as {example}")
        return entry

    def renamed(self, entry: EditedField, new: str) -> Rule:
        """Return the entry's rule with this name."""
        check_name(new)
        parent, _, own = entry.path.rpartition(".")
        for shown, path in self._paths.items():
            if path != entry.path and path.rpartition(".")[0] == parent and shown.rpartition(".")[2] == new:
                raise ArgumentError(f"{self._template} already has a field {shown}: rename or drop that one first")
        return replace(entry.rule, rename="" if new == own else new)

    def dropped(self, entry: EditedField) -> dict[str, Rule]:
        """Return the rules that leave the field out. What only a fix made leaves no entry behind."""
        parent = entry.path.rpartition(".")[0]
        siblings = [path for path in self._paths.values() if path.startswith(f"{parent}.")]
        if self._rules.get(parent, Rule()).records and siblings == [entry.path]:
            return self.dropped(EditedField(parent, self._rules[parent], None))
        rules = {path: Rule() for path in self._rules if entry.rule.records and path.startswith(f"{entry.path}.")}
        is_found = entry.path in self._found and entry.path not in self._left_out
        is_entered = is_found or entry.path in self._inherited or (entry.rule.rename and not entry.rule.supplies)
        return {entry.path: replace(entry.rule, drop=True, keep=False) if is_entered else Rule(), **rules}

    def find_absent(self, name: str) -> str | None:
        """Return the path of the field of this name that is left out or dropped."""
        found = (self.absent.get(one) or one for one in (name, f"{self._main_list}.{name}"))
        return next((path for path in found if path in self.absent.values()), None)

    def kept(self, name: str) -> EditedField:
        """Return the entry that takes in a field which is left out or dropped."""
        path = self.find_absent(name)
        if path is None and self.find(name):
            raise ArgumentError(f"{self._template} has the field {name} already")
        if path is None:
            raise ArgumentError(f"{self._template} has left out no field {name}{nearest(name, self.absent)}")
        entry = EditedField(path, replace(self._rules.get(path, Rule()), drop=False, keep=path in self._left_out), None)
        if entry.rule.rename:
            self.renamed(entry, entry.rule.rename)  # another may have taken that name since
        return entry

    def _new(self, name: str) -> EditedField:
        parent, dot, own = name.rpartition(".")
        check_name(own)
        new_list = self._new(parent) if dot and "." not in parent and not self.find(parent) else None
        if new_list:
            parent = new_list.path
        elif dot:
            holder = self.existing(parent)
            if not holder.field or not holder.field.children:
                raise ArgumentError(f"{parent} is not a list of records: give the list another name")
            parent = holder.path
        taken = {*self._paths.values(), *self._left_out}
        spellings = (own if number == 1 else f"{own}_{number}" for number in count(1))
        key = next(key for key in spellings if f"{parent}{dot}{key}" not in taken)
        return EditedField(f"{parent}{dot}{key}", Rule(rename="" if key == own else own), None, new_list)
