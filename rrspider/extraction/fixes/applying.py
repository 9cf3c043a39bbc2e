"""Applies fixes to a template's fields and to a page's data."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from rrspider.extraction.data_paths import Data, paths_of
from rrspider.extraction.fixes.file import Change, read_rules
from rrspider.extraction.fixes.record_matching import Holders, placed
from rrspider.extraction.fixes.rule import WHOLE, Rule, matches, nearest
from rrspider.extraction.fixes.selectors import Hit, select
from rrspider.parsing.documents import Document
from rrspider.wrapper import Field

ORIGIN = "fix"
_NO_RULE = Rule()


class Fixes:
    """The rules of a fixes file. They are kept under the wrapper's names, so they hold for every later wrapper."""

    def __init__(self, rules: Mapping[str, Mapping[str, Rule]] = {}, source: Path | None = None) -> None:
        self._rules = rules
        self._source = source
        self._patterns = sorted((name for name in rules if "*" in name), key=len)  # the more specific, the later
        self._merged: dict[str, dict[str, Rule]] = {}

    @classmethod
    def load(cls, path: Path | None) -> Fixes:
        """Read the file. There are no fixes if it is missing. Raises `ArgumentError`."""
        return cls(read_rules(path), path) if path else cls()

    def changed(self, changes: Iterable[Change]) -> Fixes:
        """Return the fixes as they would be after these changes."""
        rules = {template: dict(entries) for template, entries in self._rules.items()}
        for change in changes:
            entries = rules.setdefault(change.template, {})
            entries[change.path] = change.rule
            if not change.rule.entry:
                del entries[change.path]
        return Fixes(rules, self._source)

    def written(self, key: str) -> Mapping[str, Rule]:
        """Return the entries that stand under this very name or pattern."""
        return self._rules.get(key, {})

    def inherited(self, key: str) -> dict[str, Rule]:
        """Return the entries that reach this name or pattern from other patterns."""
        patterns = [pattern for pattern in self._patterns if pattern != key and matches(pattern, key)]
        return {path: rule for pattern in patterns for path, rule in self._rules[pattern].items()}

    def rules(self, template: str) -> Mapping[str, Rule]:
        """Return the rules for the template's fields, by path. Its own entry beats one with a wildcard."""
        if template not in self._merged:
            self._merged[template] = {**self.inherited(template), **self.written(template)}
            self._merged[template].pop(WHOLE, None)
        return self._merged[template]

    def kept(self, template: str) -> list[str]:
        """Return the paths of the columns to take in, if the template has left them out."""
        return [path for path, rule in self.rules(template).items() if rule.keep]

    def drops(self, template: str) -> bool:
        """Return whether the whole template is left out."""
        own = self.written(template).get(WHOLE, _NO_RULE)
        return own.drop or (not own.keep and self.inherited(template).get(WHOLE, _NO_RULE).drop)

    def table_name(self, template: str) -> str | None:
        """Return what the user calls the template's table, if anything."""
        rules = (self.written(template), self.inherited(template))
        return next(filter(None, (one.get(WHOLE, _NO_RULE).rename for one in rules)), None)

    def apply(self, template: str, document: Document, data: Data) -> Data:
        rules = self.rules(template)
        return _fixed([data], rules, "", document)[0] if rules else data

    def apply_records(
        self, template: str, document: Document, records: list[Data], main_list: str | None
    ) -> list[Data]:
        """Return the fixed records of the list that has this path in the wrapper."""
        rules = self.rules(template)
        if not rules or not records or not main_list:
            return records
        return _fixed(records, rules, f"{main_list}.", document) if self.path(template, main_list) else []

    def fields(self, template: str, fields: Sequence[Field]) -> list[Field]:
        """Return the fields as the user sees them."""
        return _fixed_fields(fields, self.rules(template), "")

    def path(self, template: str, path: str) -> str | None:
        """Return what the user calls a path of the wrapper; None if it is dropped."""
        steps = path.split(".")
        rules = [self.rules(template).get(".".join(steps[: n + 1]), _NO_RULE) for n in range(len(steps))]
        if any(rule.drop for rule in rules):
            return None
        return ".".join(rule.rename or step for rule, step in zip(rules, steps, strict=True))

    def strays(self, templates: Mapping[str, Sequence[Field]]) -> list[str]:
        """Return a warning for each entry that does nothing. The file may also serve sites that were not crawled."""
        sites = {name.rpartition("/")[0] for name in templates}
        found: list[str] = []
        for template, rules in self._rules.items():
            if template in templates:
                found += _unknown_fields(template, rules, [path for path, _ in paths_of(templates[template])])
            elif template.rpartition("/")[0] in sites and template not in self._patterns:
                found.append(f"there is no template {template}{nearest(template, templates)}")
        return [f"{self._source}: {problem}" for problem in found]


def cut_hits(rule: Rule, hits: list[Hit]) -> list[Hit]:
    """Return what the rule's pattern leaves of a selector's hits."""
    return [Hit(text, hit.element) for hit in hits if (text := rule.cut(hit.text))] if rule.pattern else hits


def _here(rules: Mapping[str, Rule], prefix: str) -> dict[str, Rule]:
    names = {path.removeprefix(prefix): rule for path, rule in rules.items() if path.startswith(prefix)}
    return {name: rule for name, rule in names.items() if "." not in name}


def _fixed(holders: Holders, rules: Mapping[str, Rule], prefix: str, document: Document) -> list[Data]:
    """Return copies of a page's data, or of all its records under one path, with the rules applied."""
    here = _here(rules, prefix)
    originals = [{} if isinstance(holder, Hit) else holder for holder in holders]
    copies = [dict(original) for original in originals]
    for name in {
        path.removeprefix(prefix).rpartition(".")[0].split(".")[0] for path in rules if path.startswith(prefix)
    }:
        _fix_lists(copies, name, rules, f"{prefix}{name}.", document)
    for name, rule in here.items():
        if rule.selects and not rule.drop:
            found = cut_hits(rule, select(document, rule.query))
            groups = placed(found, holders, document) if prefix else [found]
            for copy, hits in zip(copies, groups, strict=True):
                if rule.records:
                    records = _fixed(hits, rules, f"{prefix}{name}.", document)
                    copy[name] = [record for record in records if any(record.values())]
                else:
                    copy[name] = [hit.text for hit in hits] if rule.many else hits[0].text if hits else None
        elif rule.copy or rule.pattern:
            for copy, holder in zip(copies, originals, strict=True):
                if rule.copy or name in holder:
                    copy[name] = _cut(rule, holder.get(rule.copy or name))
    return [{new: copy[old] for old, new in _names(list(copy), here).items()} for copy in copies]


def _fix_lists(copies: list[Data], name: str, rules: Mapping[str, Rule], prefix: str, document: Document) -> None:
    parents = [copy for copy in copies if isinstance(one := copy.get(name), list) and one and isinstance(one[0], dict)]
    if parents:
        records = iter(_fixed([record for parent in parents for record in parent[name]], rules, prefix, document))
        for parent in parents:
            parent[name] = [next(records) for _ in parent[name]]


def _cut(rule: Rule, value: Any) -> Any:
    if isinstance(value, list):
        return [kept for one in value if (kept := rule.cut(one) if isinstance(one, str) else one)]
    return rule.cut(value) or None if value else None


def _names(names: list[str], rules: Mapping[str, Rule]) -> dict[str, str]:
    """Return the new name of each field that stays. A name that a fix gave is not taken by a later wrapper."""
    given = {rule.rename for name, rule in rules.items() if rule.rename and not rule.drop and name in names}
    kept = {name: rules.get(name, _NO_RULE).rename for name in names if not rules.get(name, _NO_RULE).drop}
    return {name: new or (f"{name}_found" if name in given else name) for name, new in kept.items()}


def _fixed_fields(fields: Sequence[Field], rules: Mapping[str, Rule], prefix: str) -> list[Field]:
    here = _here(rules, prefix)
    found = {field.name: field for field in fields}
    fixed = {
        name: replace(field, children=_fixed_fields(field.children, rules, f"{prefix}{name}."))
        for name, field in found.items()
    }
    for name, rule in here.items():
        if rule.copy in found:
            fixed[name] = found[rule.copy]
        elif rule.supplies:
            children = _fixed_fields([], rules, f"{prefix}{name}.") if rule.records else []
            fixed[name] = Field(name=name, origin=ORIGIN, is_list=rule.many or rule.records, children=children)
    return [
        replace(fixed[old], name=new, origin=ORIGIN if old in here else fixed[old].origin)
        for old, new in _names(list(fixed), here).items()
    ]


def _unknown_fields(template: str, rules: Mapping[str, Rule], known: list[str]) -> Iterator[str]:
    known = [*known, WHOLE, *(path for path, rule in rules.items() if rule.records)]
    for path, rule in rules.items():
        parent, dot, _ = path.rpartition(".")
        needed = f"{parent}{dot}{rule.copy}" if rule.copy else parent if rule.selects else path
        if needed and needed not in known:
            yield f"{template} has no field {needed}{nearest(needed, known)}"
