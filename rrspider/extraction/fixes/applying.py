"""Applies fixes to a template's fields and to a page's data."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from rrspider.extraction.data_paths import Data, paths_of
from rrspider.extraction.fixes.rule import WHOLE, Change, Rule, matches, nearest, read_rules
from rrspider.extraction.fixes.selectors import Hit, Holders, node_of, placed, select
from rrspider.fields.field import Origin, Value
from rrspider.parsing.documents import Document
from rrspider.wrapper import Field

ORIGIN = "fix"
_NO_RULE = Rule()


class _Page(NamedTuple):
    document: Document
    is_traced: bool = False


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
            rules = self._merged[template] = {**self.inherited(template), **self.written(template)}
            rules.pop(WHOLE, None)
            for path in _spares(rules):  # they are read, and not shown
                rule = rules.get(path, _NO_RULE)
                rules[path] = rule if rule.keep or rule.supplies else replace(rule, drop=True)
        return self._merged[template]

    def kept(self, template: str) -> list[str]:
        """Return the paths of the columns to take in, if the template has left them out."""
        rules = self.rules(template)
        return [*(path for path, rule in rules.items() if rule.keep), *_spares(rules)]

    def need_pages(self, template: str) -> bool:
        """Return whether the template's rules do more than rename, drop or copy what its wrapper gives."""
        sources = (one for rule in self.rules(template).values() for one in (rule, *rule.otherwise))
        return any(one.selects or one.pattern or one.keep or one.spare for one in sources)

    def taught(self, template: str) -> set[str]:
        """Return the names that the rules give, or give values to."""
        return {
            rule.rename or path.rpartition(".")[2]
            for path, rule in self.rules(template).items()
            if rule.supplies or rule.rename
        }

    def drops(self, template: str) -> bool:
        """Return whether the whole template is left out."""
        own = self.written(template).get(WHOLE, _NO_RULE)
        return own.drop or (not own.keep and self.inherited(template).get(WHOLE, _NO_RULE).drop)

    def table_name(self, template: str) -> str | None:
        """Return what the user calls the template's table, if anything."""
        rules = (self.written(template), self.inherited(template))
        return next(filter(None, (one.get(WHOLE, _NO_RULE).rename for one in rules)), None)

    def apply(self, template: str, document: Document, data: Data, *, traced: bool = False) -> Data:
        """Return the fixed data. If it is `traced`, what a selector gives is a `Value` too."""
        rules = self.rules(template)
        return _fixed([data], rules, "", _Page(document, traced))[0] if rules else data

    def apply_records(
        self, template: str, document: Document, records: list[Data], main_list: str | None
    ) -> list[Data]:
        """Return the fixed records of the list that has this path in the wrapper."""
        rules = self.rules(template)
        if not rules or not records or not main_list:
            return records
        return _fixed(records, rules, f"{main_list}.", _Page(document)) if self.path(template, main_list) else []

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


def _spares(rules: Mapping[str, Rule]) -> list[str]:
    """Return the paths of the left-out columns that the rules take values from."""
    found = ((path, one.spare) for path, rule in rules.items() if not rule.drop for one in (rule, *rule.otherwise))
    return [path.removesuffix(path.rpartition(".")[2]) + spare for path, spare in found if spare]


def _here(rules: Mapping[str, Rule], prefix: str) -> dict[str, Rule]:
    names = {path.removeprefix(prefix): rule for path, rule in rules.items() if path.startswith(prefix)}
    return {name: rule for name, rule in names.items() if "." not in name}


def _fixed(holders: Holders, rules: Mapping[str, Rule], prefix: str, page: _Page) -> list[Data]:
    """Return copies of a page's data, or of all its records under one path, with the rules applied."""
    here = _here(rules, prefix)
    originals = [{} if isinstance(holder, Hit) else holder for holder in holders]
    copies = [dict(original) for original in originals]
    for name in {
        path.removeprefix(prefix).rpartition(".")[0].split(".")[0] for path in rules if path.startswith(prefix)
    }:
        _fix_lists(copies, name, rules, f"{prefix}{name}.", page)
    for name, rule in here.items():
        if rule.drop:
            continue
        if rule.records:
            for copy, hits in zip(copies, _hits(rule, holders, prefix, page.document), strict=True):
                copy[name] = [one for one in _fixed(hits, rules, f"{prefix}{name}.", page) if any(one.values())]
        elif rule.supplies or rule.otherwise or (rule.pattern and any(name in copy for copy in copies)):
            columns = [_column(source, holders, prefix, page) for source in rule.sources(name)]
            for copy, *values in zip(copies, *columns, strict=True):
                copy[name] = next(filter(None, values), values[0] if values else None)
    return [{new: copy[old] for old, new in _names(list(copy), here).items()} for copy in copies]


def _hits(rule: Rule, holders: Holders, prefix: str, document: Document) -> list[list[Hit]]:
    found = cut_hits(rule, select(document, rule.query))
    return placed(found, holders, document) if prefix else [found]


def _column(source: Rule, holders: Holders, prefix: str, page: _Page) -> list[Any]:
    """Return what one source gives for each holder."""
    if not source.selects:
        return [_cut(source, None if isinstance(one, Hit) else one.get(source.column)) for one in holders]
    texts = [[_text(hit, page) for hit in hits] for hits in _hits(source, holders, prefix, page.document)]
    return [some if source.many else next(iter(some), None) for some in texts]


def _text(hit: Hit, page: _Page) -> str:
    if not page.is_traced or hit.element is None:
        return hit.text
    return Value(hit.text, Origin.SHOWN, node_of(page.document, hit.element), page.document.lang)


def _fix_lists(copies: list[Data], name: str, rules: Mapping[str, Rule], prefix: str, page: _Page) -> None:
    parents = [copy for copy in copies if isinstance(one := copy.get(name), list) and one and isinstance(one[0], dict)]
    if parents:
        records = iter(_fixed([record for parent in parents for record in parent[name]], rules, prefix, page))
        for parent in parents:
            parent[name] = [next(records) for _ in parent[name]]


def _cut(rule: Rule, value: Any) -> Any:
    if isinstance(value, list):
        return [kept for one in value if (kept := _cut(rule, one))]
    if not isinstance(value, str):
        return value
    return (value.with_text(rule.cut(value)) if isinstance(value, Value) else rule.cut(value)) or None


def _names(names: list[str], rules: Mapping[str, Rule]) -> dict[str, str]:
    """Return the new name of each field that stays. A name that a fix gave is not taken by another field."""
    staying = [name for name in names if not rules.get(name, _NO_RULE).drop]
    found: dict[str, str] = {}
    for name in sorted(staying, key=lambda one: not rules.get(one, _NO_RULE).rename):
        new = rules.get(name, _NO_RULE).rename or name
        while new in found.values():
            new += "_found"
        found[name] = new
    return {name: found[name] for name in staying}


def _fixed_fields(fields: Sequence[Field], rules: Mapping[str, Rule], prefix: str) -> list[Field]:
    here = _here(rules, prefix)
    found = {field.name: field for field in fields}
    fixed = {
        name: replace(field, children=_fixed_fields(field.children, rules, f"{prefix}{name}."))
        for name, field in found.items()
    }
    for name, rule in here.items():
        if rule.column in found:
            fixed[name] = found[rule.column]
        elif rule.supplies or (rule.otherwise and name not in found):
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
        needed = f"{parent}{dot}{rule.column}" if rule.column else parent if rule.supplies or rule.otherwise else path
        if needed and needed not in known and not (rule.drop and rule != Rule(drop=True)):
            yield f"{template} has no field {needed}{nearest(needed, known)}"
