"""Works out the changes to the fixes file that a user's request and examples come to. Nothing is written here."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from rrspider.errors import ArgumentError, counted, plain
from rrspider.extraction.data_paths import records_at, texts_of
from rrspider.extraction.fixes.applying import Fixes
from rrspider.extraction.fixes.editing import EditedField, Editor
from rrspider.extraction.fixes.record_induction import taught_records
from rrspider.extraction.fixes.rule import WHOLE, Change, Example, Rule, check_name, matches, nearest
from rrspider.extraction.fixes.rule_induction import ExamplePage, TaughtExamples, taught
from rrspider.extraction.fixes.selectors import Element
from rrspider.extraction.template import Template

MAX_KEPT = 100  # characters of an example in the file; the rest of a longer one is "..."

SHOWN_LENGTH = 70

PagesOf = Callable[[Template, Sequence[str]], Sequence[ExamplePage]]


@dataclass(frozen=True)
class Lesson:
    """What the user says of a field now. The URLs are those of stored pages."""

    examples: Sequence[Example] = ()
    rejected: Sequence[Example] = ()
    adds: bool = False  # the examples are further values of their pages, and not other ones
    withdrawn: Sequence[Example] = ()  # earlier examples that no longer hold
    clicked: Mapping[Example, Element] = field(default_factory=dict)  # where the user has pointed

    def __bool__(self) -> bool:
        return bool(self.examples or self.rejected)

    def urls(self, rule: Rule) -> list[str]:
        return list(dict.fromkeys(url for url, _ in (*self.examples, *self.rejected, *rule.examples, *rule.rejected)))

    def on(
        self, pages: Sequence[ExamplePage], earlier: Iterable[Example] = (), rejected: Iterable[Example] = ()
    ) -> list[ExamplePage]:
        """Return the pages with these examples too."""
        right, wrong = (list(dict.fromkeys(some)) for some in ([*earlier, *self.examples], [*rejected, *self.rejected]))
        return [
            page._replace(
                examples=tuple(value for own, value in right if own == url),
                rejected=tuple(value for own, value in wrong if own == url),
                clicked={value: element for (own, value), element in self.clicked.items() if own == url},
            )
            for page in pages
            for url in [page.document.url]
        ]


def rule_after(lesson: Lesson, entry: EditedField, basis: TaughtExamples, current: Mapping[str, list[str]]) -> Rule:
    """Return the field's rule, derived from all its examples. Raises `ArgumentError`.

    :param current: The field's values so far, by URL. Beside a rejected one, the others of a list are right.
    """
    old, name = entry.rule, entry.path.rpartition(".")[2]
    is_list = bool(entry.field and entry.field.is_list)
    standing = _standing(lesson, old.examples, adds=lesson.adds or is_list or "." in entry.path)
    pages = {page.document.url: page for page in basis.pages}
    earlier = [one for one in standing if _is_shown(one, pages, current)]
    rejected = [one for one in old.rejected if one not in lesson.examples]
    is_derived = bool(old.examples) and len(earlier) == len(standing)  # else its sources know what no example shows
    own = [Rule(copy=name)] if entry.is_found and not old.absent else []
    prior = own if is_derived else old.sources(name) if entry.field else []
    try:
        return _derived(lesson, earlier, rejected, prior, entry, basis, current)
    except ArgumentError:
        if not earlier and not rejected:
            raise
    return _derived(lesson, [], [], old.sources(name), entry, basis, current)  # they contradict it, and it is later


def _derived(
    lesson: Lesson,
    earlier: list[Example],
    rejected: list[Example],
    prior: list[Rule],
    entry: EditedField,
    basis: TaughtExamples,
    current: Mapping[str, list[str]],
) -> Rule:
    examples, wrong = list(dict.fromkeys([*earlier, *lesson.examples])), [*rejected, *lesson.rejected]
    is_list = bool(entry.field and entry.field.is_list)
    implied = [(url, one) for url, _ in wrong for one in current.get(url, ()) if is_list and (url, one) not in wrong]
    pages = lesson.on(basis.pages, [*earlier, *implied], rejected)
    if not any(any(page.examples) for page in pages):
        raise ArgumentError("first give its value on a page that has one")
    many = is_list or (any(len(page.examples) > 1 for page in pages) and "." not in entry.path)
    sources = taught(replace(basis, pages=pages, many=many), prior if many == is_list else [])
    rule = Rule.chained(sources, entry.path.rpartition(".")[2])
    return replace(rule, examples=tuple(map(_shortened, examples)), rejected=tuple(dict.fromkeys(wrong)))


def _standing(lesson: Lesson, earlier: Sequence[Example], *, adds: bool) -> list[Example]:
    """Return the earlier examples that the new ones don't replace."""
    replaced = {url for url, value in lesson.examples if not (adds and value)}
    filled = {url for url, _ in lesson.examples}
    withdrawn = {*map(_shortened, lesson.withdrawn), *lesson.rejected}
    return [
        (url, value)
        for url, value in earlier
        if url not in replaced and (url, value) not in withdrawn and (value or url not in filled)
    ]


def _is_shown(example: Example, pages: Mapping[str, ExamplePage], current: Mapping[str, list[str]]) -> bool:
    """Return whether an example still holds. Its page may have changed or gone since."""
    url, value = example
    if url not in pages:
        return False
    return value in current[url] or bool(pages[url].locations(value)) if value else not current[url]


def _shortened(example: Example) -> Example:
    url, value = example
    start = value[:MAX_KEPT].rpartition(" ")[0]
    return url, f"{start}..." if len(value) > MAX_KEPT and start else value


NO_LESSON = Lesson()


@dataclass(frozen=True)
class Request:
    """What a user asks for, in the names that they see. Raises `ArgumentError` if the parts don't go together."""

    template: str  # a `*` stands for any text
    field: str | None = None  # None for the whole template
    lesson: Lesson = NO_LESSON
    css: str | None = None
    xpath: str | None = None
    rename: str | None = None
    drop: bool = False
    keep: bool = False
    absent: bool = False
    in_records: bool = False  # a new field with a bare name belongs to the main list

    def __post_init__(self) -> None:
        if self.sources + [self.drop, self.keep].count(True) > 1 or (self.drop and self.rename is not None):
            raise ArgumentError("give only one of --example, --css, --xpath, --absent, --keep and --drop")
        if not (self.sources or self.drop or self.keep or self.rename is not None):
            raise ArgumentError("say what to do: --example URL VALUE, --css, --xpath, --rename, --keep or --drop")
        if self.field is None and self.sources:
            raise ArgumentError("name a field after the template: a whole one takes only --rename, --drop and --keep")
        if "*" in self.template and self.sources:
            raise ArgumentError("name one template: a * goes only with --rename, --keep and --drop")
        if "" in (self.css, self.xpath) or not all(value for _, value in self.lesson.rejected):
            raise ArgumentError("the example or selector is empty")

    @property
    def sources(self) -> int:
        return sum([bool(self.lesson), self.css is not None, self.xpath is not None, self.absent])


@dataclass
class Proposal:
    changes: list[Change] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)  # by each template that it affects, the field's new path
    pages: Sequence[ExamplePage] = ()  # that it was tried on
    effect: str = ""  # on the values that those had


def propose(request: Request, fixes: Fixes, templates: Mapping[str, Template], pages_of: PagesOf) -> Proposal:
    """Return the changes for a request. Raises `ArgumentError`.

    `pages_of` gives the stored pages to teach on: first those with these URLs, as far as the template has them.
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
            entry = editor.to_supply(request.field, request.in_records)
            proposal.pages = pages_of(template, request.lesson.urls(entry.rule))
            rules = _supplying(request, entry, editor, fixes, template, proposal.pages)
        else:
            rules = _editing(request, request.field, editor)
        changes = [_change(request, fixes, template.name, path, rule) for path, rule in rules.items()]
        proposal.changes += [change for change in changes if change not in proposal.changes]
        changed, path = fixes.changed(changes), changes[0].path
        proposal.fields[template.name] = changed.path(template.name, path) or request.field
        if request.sources:
            proposal.effect = _effect(*(cells_on(proposal.pages, one, template.name, path) for one in (fixes, changed)))
    return proposal


def cells_on(pages: Sequence[ExamplePage], fixes: Fixes, template: str, path: str) -> list[list[list[str]]]:
    """Return the texts of each cell that each page has under a path of the wrapper."""
    parent, _, own = (fixes.path(template, path) or "").rpartition(".")
    holders = (records_at(fixes.apply(template, page.document, page.data), parent) for page in pages)
    return [[list(texts_of(holder.get(own))) for holder in some] for some in holders]


def _effect(before: list[list[list[str]]], after: list[list[list[str]]]) -> str:
    pairs = [pair for cells in zip(before, after, strict=True) for pair in zip(*cells, strict=False) if pair[0]]
    emptied = sum(not new for _, new in pairs)
    changed = sum(old != new for old, new in pairs) - emptied
    checked = counted(len(pairs), "filled cell")
    return f"It changes {changed} and empties {emptied} of the {checked} checked." if pairs else ""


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
    return Change(key, path, rule)


def _editing(request: Request, name: str, editor: Editor) -> dict[str, Rule]:
    entry = editor.kept(name) if request.keep else editor.existing(name)
    if request.drop:
        return editor.dropped(entry)
    return {entry.path: entry.rule if request.rename is None else editor.renamed(entry, request.rename)}


def _supplying(
    request: Request, entry: EditedField, editor: Editor, fixes: Fixes, template: Template, pages: Sequence[ExamplePage]
) -> dict[str, Rule]:
    """Return the rules that give the field its values: its own, then that of its list if the list is new."""
    parents = {}
    try:
        if entry.new_list:
            if not request.lesson.examples:
                raise ArgumentError("its list is not known: teach the list's first field with --example")
            TaughtExamples(entry.path, shown := request.lesson.on(pages)).check_present()
            parents[entry.new_list.path] = replace(taught_records(shown), rename=entry.new_list.rule.rename)
        parent = {**fixes.rules(template.name), **parents}.get(entry.path.rpartition(".")[0], Rule())
        left_out = frozenset(
            one.name for one in template.left_out if not fixes.rules(template.name).get(one.name, Rule()).keep
        )
        basis = TaughtExamples(entry.path, pages, records=parent if parent.records else None, left_out=left_out)
        rule = _supplier(request, entry, basis, cells_on(pages, fixes, template.name, entry.path))
    except ArgumentError as problem:
        raise ArgumentError(f"cannot teach {request.field}: {problem}") from None
    entry = replace(entry, rule=replace(rule, rename=entry.rule.rename, keep=entry.rule.keep and entry.is_found))
    rules = {entry.path: entry.rule if request.rename is None else editor.renamed(entry, request.rename), **parents}
    trial = fixes.changed(_change(request, fixes, template.name, path, rule) for path, rule in rules.items())
    if not request.absent and not any(map(any, cells_on(pages, trial, template.name, entry.path))):
        name = trial.path(template.name, entry.path)
        raise ArgumentError(f"the selector gives no {name} on any of {len(pages)} stored pages of {template.name}")
    return rules


def _supplier(request: Request, entry: EditedField, basis: TaughtExamples, cells: list[list[list[str]]]) -> Rule:
    """Return the rule that gives the field its values, in the shape that it has.

    A new field is a list if a page has several examples, or most have several matches.
    """
    if request.absent:
        return Rule(absent=True)
    if request.lesson:
        current = {page.document.url: list(texts_of(own)) for page, own in zip(basis.pages, cells, strict=True)}
        return rule_after(request.lesson, entry, basis, current)
    rule = Rule.checked({"css": request.css or "", "xpath": request.xpath or ""})
    return replace(rule, many=entry.field.is_list if entry.field else basis.gives_lists(rule))
