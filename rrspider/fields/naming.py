"""Names for columns and lists, from the page's own words. A value is never a name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from rrspider.fields.candidates import Column, Name, Place, Step, Table
from rrspider.fields.guesses import from_address, last_resorts, unit_of
from rrspider.fields.words import COMMON, class_words, label_name, plural, snake
from rrspider.parsing.values.kinds import essence
from rrspider.parsing.words import split_words

NEAR = 3  # elements around a value whose classes may name it
MAX_LABELLED = 6  # a label over more texts than this heads a section, and names none of them
MAX_LIST_WORDS = 3  # a longer heading is a sentence about the list
STRONG = ("header", "strong")
_WEAK_KEYS = frozenset({"meta_description"})
_SURE_KINDS = {  # each with the words of a class that names it more closely
    "price": ("price", "cost", "msrp"),
    "date": ("date", "published", "updated", "posted", "created", "modified"),
    "phone": ("phone", "fax", "mobile"),
    "email": ("email",),
    "address": ("address",),
}
_KINDS_OF_TEXT = frozenset({"abstract", "answer", "bio", "biography", "description", "story", "summary", "synopsis"})
_PARTS = {"location": ("city", "state")}


class Namer:
    """Proposes names, the best first, for the columns and lists of one table."""

    def __init__(self, table: Table, prefixes: frozenset[str]) -> None:
        self._table = table
        self._prefixes = prefixes
        self._depth = len(table.place.steps)
        self._texts: Counter[int] = Counter()  # how many each element holds
        self._chiefs: dict[tuple[int, str], Column] = {}  # the one that an element's label or class is about
        for column in sorted(table.live, key=lambda one: one.place.position):
            if column.is_text and not column.whole:
                self._texts.update(step.number for step in column.place.steps)
                for key in _label_keys(column.place).values():
                    if _outdoes(column, self._chiefs.setdefault(key, column)):
                        self._chiefs[key] = column
        for inner in table.live_tables:
            self._texts.update({step.number: 2 for step in inner.place.steps})

    def propose(self) -> None:
        for column in sorted(self._table.columns, key=lambda one: (one.whole is not None, not one.is_text)):
            column.names = _without_values(self._names(column), column)
        for inner in self._table.tables:
            inner.names = [name for name in self._list_names(inner) if name[0]]

    def _names(self, column: Column) -> Iterator[Name]:
        if column.is_title and not self._table.paths:
            yield "title", "heading"
        if column.place.embedded == "title" and not self._table.paths:
            yield "name", "embedded"  # the page shows another title
        yield from ((key, "embedded") for place in column.places if (key := place.embedded) and key not in _WEAK_KEYS)
        if column.whole:
            yield from self._part_names(column, column.whole)
        elif column.place.attribute in ("href", "src"):
            yield from self._link_names(column)
        else:
            yield from self._text_names(column)

    def _text_names(self, column: Column) -> Iterator[Name]:
        yield from self._labels(column, STRONG)
        near = [step for place in column.places for step in place.steps[:-3:-1]]
        yield from ((snake(" ".join(split_words(step.itemprop))), "embedded") for step in near if step.itemprop)
        if column.place.attribute == "class":
            yield "rating", "kind"
        classes = list(self._classes(column))
        if column.place.is_main_text:
            yield from self._labels(column, ("weak",))
            yield from (name for name in classes if not _KINDS_OF_TEXT.isdisjoint(name[0].split("_")))
            yield "text", "kind"
        telling = [name for name in classes if any(word in name[0] for word in _SURE_KINDS.get(column.kind, ()))]
        weak = list(self._labels(column, ("weak",)))
        if column.kind == "price" and _is_struck_out(column.place):
            yield "old_price", "kind"
        yield from telling + weak if column.kind == "phone" else weak + telling
        if column.kind == "date" and " " in column.label:
            yield label_name(column.label), "label"
        if column.kind in _SURE_KINDS:
            yield column.kind, "kind"
        if column.is_title and not any("name" in name or "title" in name for name, _ in classes[:1]):
            yield "title", "heading"
        if "a" in column.place.tags and not self._table.paths and _is_breadcrumb(column.place):
            yield "category", "class"
        if column.kind == "number":
            yield label_name(column.label), "label"
        yield from classes
        yield label_name(column.label), "label"
        yield from self._labels(column, ("faint",))
        yield from self._labels(column, ("weak",), MAX_LABELLED)
        yield from from_address(column, self._table)
        yield from ((place.embedded.removeprefix("meta_"), "embedded") for place in column.places if place.embedded)
        yield from last_resorts(column, self._table)

    def _part_names(self, column: Column, whole: Column) -> Iterator[Name]:
        yield label_name(column.label), "label"
        part, name = column.part, whole.names[0][0] if whole.names else "text"
        if part <= len(known := _PARTS.get(whole.kind, ())):
            yield known[part - 1], "kind"
        if column.kind not in ("text", "prose", "number", whole.kind):
            yield column.kind, "kind"
        yield unit_of(column), "label"
        yield f"{name}_part_{part}", "position"

    def _link_names(self, column: Column) -> Iterator[Name]:
        suffix = "url" if column.place.attribute == "href" else "image"
        numbers = {place.steps[-1].number for place in column.places if place.steps}
        shown = [one for one in self._table.live if one.is_text and not one.whole and one.is_inside(numbers)]
        if suffix == "image" or any(one.is_title for one in shown):
            yield suffix, "kind"
        if all(value.startswith("mailto:") for value in column.present):
            yield "email", "kind"
        others = [name for one in shown[:1] for name in one.names[:1] if name[1] != "position"]
        others += [*self._labels(column, (*STRONG, "weak")), (snake(column.place.caption), "link")]
        others += self._classes(column)
        yield from ((name if suffix in name else f"{name}_{suffix}", origin) for name, origin in others if name)
        yield suffix, "position"

    def _labels(self, column: Column, strengths: tuple[str, ...], most: int = 2) -> Iterator[Name]:
        """The nearest label, if it is about this column: strong, or over no more than `most` texts."""
        for place in column.places:
            step = next((one for one in reversed(place.steps[self._depth :]) if one.strength), None)
            if (
                step
                and step.strength in strengths
                and self._texts[step.number] <= (MAX_LABELLED if step.strength in STRONG else most)
            ):
                chief = self._chiefs.get(_label_keys(place)[step.number], column)
                if (
                    chief is column
                    or (not column.is_text and chief.is_inside({place.steps[-1].number}))
                    or not chief.occurs_with(column)
                ):
                    yield label_name(step.label), "header" if step.strength == "header" else "label"

    def _classes(self, column: Column) -> Iterator[Name]:
        """The nearest classes that say something, of elements that hold little else."""
        for place in column.places:
            for step in place.steps[self._depth :][: -NEAR - 2 : -1]:
                if self._texts[step.number] > (1 if self._table.paths and step is place.steps[self._depth] else 2):
                    break
                yield from self._step_names(step)

    def _step_names(self, step: Step) -> Iterator[Name]:
        for name in step.names:
            words = class_words(name)
            while len(words) > 1 and words[0] in self._prefixes:
                del words[0]
            if words and not (words[0] in self._prefixes and len(words[0]) <= 4 and len(split_words(name)) > 1):
                yield "_".join(words[-3:]), "class"

    def _list_names(self, table: Table) -> Iterator[Name]:
        place, live = table.place, table.live
        yield place.embedded, "embedded"
        members = [
            column.place.steps[len(place.steps)] for column in live if len(column.place.steps) > len(place.steps)
        ]
        near = place.steps[: -NEAR - 1 : -1]
        labelled = [*members[:1], *near] if len({step.label for step in members}) == 1 else near
        for step in labelled:
            if (
                step.strength in (*STRONG, "weak", "list")
                and step.label.count(" ") < MAX_LIST_WORDS
                and self._texts[step.number] <= MAX_LABELLED
            ):
                yield label_name(step.label), "label"
        if len(live) > 1:
            yield from ((plural(name), origin) for step in members[:1] for name, origin in self._step_names(step))
        yield from (name for step in near[:2] for name in self._step_names(step))
        texts = [column for column in live if column.is_text and not column.whole]
        if len(texts) == 1:
            names = [
                name
                for name in texts[0].names
                if name[1] in ("class", "kind", "embedded") or (name[1] == "link" and name[0] in COMMON)
            ]
            yield from ((plural(name), origin) for name, origin in names[:1])
        elif len(live) == 1 and live[0].kind == "image":
            yield "images", "kind"
        if place.heading.count(" ") < MAX_LIST_WORDS:
            yield snake(place.heading), "heading"
        yield from (name for step in near[2:] for name in self._step_names(step))
        yield "items", "position"


def _label_keys(place: Place) -> dict[int, tuple[int, str]]:
    """For each labelled step: its parent and its label, which all that follow one label share."""
    return {
        step.number: (above.number, step.label) for above, step in pairwise((Step(0, ""), *place.steps)) if step.label
    }


def _outdoes(column: Column, chief: Column) -> bool:
    """A label is about the first text after it, unless that is rare or never varies."""
    return column.fill > 2 * chief.fill or (chief.distinct == 1 < column.distinct and column.fill >= chief.fill)


def class_prefixes(root: Table) -> frozenset[str]:
    """Words that many classes start with, such as a plug-in's name, and that so tell none from another."""
    steps = {step for table in root.walk() for column in table.columns for step in column.place.steps}
    starts = Counter(
        words[0] for name in {name for step in steps for name in step.names} if len(words := split_words(name)) > 1
    )
    return frozenset(word for word, number in starts.items() if number >= 3)


def _is_breadcrumb(place: Place) -> bool:
    return any("crumb" in name.lower() for step in place.steps[-NEAR - 1 :] for name in step.names)


def _is_struck_out(place: Place) -> bool:
    words = {word for step in place.steps[-2:] for name in (step.tag, *step.names) for word in split_words(name)}
    return not words.isdisjoint({"del", "s", "strike", "strikethrough", "was", "old"})


def _without_values(names: Iterable[Name], column: Column) -> list[Name]:
    values = set(column.essences)
    found = [
        name
        for name in dict.fromkeys(names)
        if name[0] and (name[1] not in ("class", "link") or essence(name[0]) not in values)
    ]
    return found or [("text", "position")]
