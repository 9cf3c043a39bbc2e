"""Teaches a field by its examples: the new ones, and those that the fixes file has from before."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from rrspider.errors import ArgumentError
from rrspider.extraction.fixes.editing import EditedField
from rrspider.extraction.fixes.rule import Example, Rule
from rrspider.extraction.fixes.rule_induction import ExamplePage, TaughtExamples, taught
from rrspider.extraction.fixes.selectors import Element

MAX_KEPT = 100  # characters of an example in the file; the rest of a longer one is "..."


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
