"""Works out the changes to the fixes file that a user's request comes to. Nothing is written here."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from rrspider.errors import ArgumentError
from rrspider.extraction.data_paths import texts_of
from rrspider.extraction.fixes.applying import Fixes
from rrspider.extraction.fixes.editing import Editor, Entry
from rrspider.extraction.fixes.file import Change
from rrspider.extraction.fixes.record_induction import taught_records
from rrspider.extraction.fixes.rule import WHOLE, Rule, check_name, matches, nearest
from rrspider.extraction.fixes.rule_induction import Examples, Page, taught
from rrspider.extraction.template import Template
from rrspider.terminal import plain

SHOWN_LENGTH = 70


@dataclass(frozen=True)
class Request:
    """What a user asks for, in the names that they see. Raises `ArgumentError` if the parts don't go together."""

    template: str  # a `*` stands for any text
    field: str | None = None  # None for the whole template
    examples: Sequence[Sequence[str]] = ()  # URL and value
    css: str | None = None
    xpath: str | None = None
    rename: str | None = None
    drop: bool = False
    keep: bool = False
    in_records: bool = False  # a new field with a bare name belongs to the main list

    def __post_init__(self) -> None:
        if self.sources + self.drop + self.keep > 1 or (self.drop and self.rename is not None):
            raise ArgumentError("give only one of --example, --css, --xpath, --keep and --drop")
        if not (self.sources or self.drop or self.keep or self.rename is not None):
            raise ArgumentError("say what to do: --example URL VALUE, --css, --xpath, --rename, --keep or --drop")
        if self.field is None and self.sources:
            raise ArgumentError("name a field after the template: a whole one takes only --rename, --drop and --keep")
        if "*" in self.template and self.sources:
            raise ArgumentError("name one template: a * goes only with --rename, --keep and --drop")
        if "" in (self.css, self.xpath) or (self.examples and not any(value.strip() for _, value in self.examples)):
            raise ArgumentError("the example or selector is empty")

    @property
    def sources(self) -> int:
        return bool(self.examples) + (self.css is not None) + (self.xpath is not None)


@dataclass
class Proposal:
    changes: list[Change] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)  # by each template that it affects, the field's new path


def propose(
    request: Request, fixes: Fixes, templates: Mapping[str, Template], pages_of: Callable[[Template], Sequence[Page]]
) -> Proposal:
    """Return the changes for a request. Raises `ArgumentError`.

    `pages_of` gives the stored pages to teach on, those of the examples first.
    """
    named = [template for name, template in templates.items() if matches(request.template, name)]
    if not named:
        raise ArgumentError(f"there is no template {request.template}{nearest(request.template, templates)}")
    if request.field is None:
        return _for_templates(request, fixes, named)
    editors = {template: Editor(fixes, template) for template in named}
    if "*" in request.template:
        editors = _having(request, request.field, editors)
    proposal = Proposal()
    for template, editor in editors.items():
        if request.sources:
            rules = _supplying(request, request.field, editor, fixes, template, pages_of(template))
        else:
            rules = _editing(request, request.field, editor)
        changes = [_change(request, fixes, template.name, path, rule) for path, rule in rules.items()]
        proposal.changes += [change for change in changes if change not in proposal.changes]
        proposal.fields[template.name] = fixes.changed(changes).path(template.name, changes[0].path) or request.field
    return proposal


def values_on(pages: Sequence[Page], fixes: Fixes, template: str, name: str) -> list[list[str]]:
    """Return the texts that each page has under a path, given as the user sees it."""
    values = []
    for page in pages:
        found: list[Any] = [fixes.apply(template, page.document, page.data)]
        for step in name.split("."):
            found = [one for holder in found for one in _listed(holder.get(step))]
        values.append(list(texts_of(found)))
    return values


def shortened(text: str) -> str:
    """Return a site's text for one line of a terminal or a comment."""
    return plain(text if len(text) <= SHOWN_LENGTH else f"{text[: SHOWN_LENGTH - 1]}…")


def _for_templates(request: Request, fixes: Fixes, named: Sequence[Template]) -> Proposal:
    if request.keep and not any(fixes.drops(template.name) for template in named):
        raise ArgumentError(f"{request.template} is not dropped: to take in one of its fields, name the field too")
    if request.rename is not None:
        check_name(request.rename)
    keys = [request.template, *(one.name for one in named if WHOLE in fixes.written(one.name))]
    rules = {key: fixes.written(key).get(WHOLE, Rule()) for key in keys}
    if request.drop or request.keep:
        cleared = fixes.changed(Change(key, WHOLE, Rule()) for key in keys)
        keep = request.keep and any(cleared.drops(one.name) for one in named)
        rules = {key: replace(rule, drop=request.drop, keep=keep) for key, rule in rules.items()}
    changes = [Change(key, WHOLE, replace(rule, rename=request.rename or rule.rename)) for key, rule in rules.items()]
    return Proposal(changes, {template.name: "" for template in named})


def _having(request: Request, name: str, editors: Mapping[Template, Editor]) -> dict[Template, Editor]:
    """Return the editors of the templates that have the field."""
    having = {
        template: editor
        for template, editor in editors.items()
        if (editor.find_absent(name) if request.keep else editor.find(name))
    }
    if not having:
        known = [one for editor in editors.values() for one in (editor.absent if request.keep else editor.names)]
        what = "has left out a field" if request.keep else "has a field"
        raise ArgumentError(f"no template {request.template} {what} {name}{nearest(name, known)}")
    return having


def _change(request: Request, fixes: Fixes, template: str, path: str, rule: Rule) -> Change:
    """Return the change under the requested pattern, unless the template has an entry of its own that would beat it."""
    key = template if path in fixes.written(template) else request.template
    if not rule.entry and path in fixes.inherited(key):
        rule = Rule(keep=True)  # without an entry, the one with a wildcard would apply
    note = [f"{json.dumps(shortened(value), ensure_ascii=False)} on {plain(url)}" for url, value in request.examples]
    return Change(key, path, rule, ", ".join(note) if (request.sources or request.drop) and not rule.records else None)


def _editing(request: Request, name: str, editor: Editor) -> dict[str, Rule]:
    entry = editor.kept(name) if request.keep else editor.existing(name)
    if request.drop:
        return editor.dropped(entry)
    return {entry.path: entry.rule if request.rename is None else editor.renamed(entry, request.rename)}


def _supplying(
    request: Request, name: str, editor: Editor, fixes: Fixes, template: Template, pages: Sequence[Page]
) -> dict[str, Rule]:
    """Return the rules that give the field its values: its own, then that of its list if the list is new."""
    entry, parents = editor.to_supply(name, request.in_records), {}
    try:
        if entry.new_list:
            if not request.examples:
                raise ArgumentError("its list is not known: teach the list's first field with --example")
            Examples(entry.path, pages).check_present()
            parents[entry.new_list.path] = replace(taught_records(pages), rename=entry.new_list.rule.rename)
        parent = {**fixes.rules(template.name), **parents}.get(entry.path.rpartition(".")[0], Rule())
        rule = _supplier(request, entry, Examples(entry.path, pages, records=parent if parent.records else None))
    except ArgumentError as problem:
        raise ArgumentError(f"cannot teach {name}: {problem}") from None
    entry = replace(entry, rule=replace(rule, rename=entry.rule.rename))
    rules = {entry.path: entry.rule if request.rename is None else editor.renamed(entry, request.rename), **parents}
    trial = fixes.changed(_change(request, fixes, template.name, path, rule) for path, rule in rules.items())
    shown = trial.path(template.name, entry.path) or entry.path
    if not any(any(values_on([page], trial, template.name, shown)) for page in pages):
        raise ArgumentError(f"the selector gives no {shown} on any of {len(pages)} stored pages of {template.name}")
    return rules


def _supplier(request: Request, entry: Entry, examples: Examples) -> Rule:
    """Return the rule that gives the field its values, in the shape that it has.

    A new field is a list if a page has several examples, or most have several matches.
    """
    if request.examples:
        several = any(len(page.examples) > 1 for page in examples.pages) and "." not in entry.path
        return taught(replace(examples, many=several or bool(entry.field and entry.field.is_list)))
    rule = Rule.checked({"css": request.css or "", "xpath": request.xpath or ""})
    return replace(rule, many=entry.field.is_list if entry.field else examples.gives_lists(rule))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
