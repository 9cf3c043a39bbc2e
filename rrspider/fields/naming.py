"""Names for columns and lists, from the page's own words. A value is never a name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count
from urllib.parse import urlsplit

from rrspider.fields.candidates import PAGE_TITLE, Column, Place, Step, Table
from rrspider.fields.kinds import essence
from rrspider.fields.words import class_words, snake, words_in

Name = tuple[str, str]  # and its origin
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
NEAR = 3  # elements around a value whose classes may name it
MAX_LABELLED = 4  # a label over more texts than this heads a section, and names none of them
_SURE_KINDS = frozenset({"price", "phone", "email", "address", "date"})
_WEAK_KEYS = frozenset({"meta_description"})
_SUFFIXES = {"href": "url", "src": "image", "datetime": "date"}
_FUNCTION_WORDS = {
    "by": "author",
    "of": "",
    "in": "",
    "at": "",
    "on": "",
    "from": "",
    "the": "",
    "a": "",
    "and": "",
    "to": "",
}
_SYNONYMS = {
    "price": ("price", "cost", "msrp"),
    "date": ("date", "published", "updated", "posted", "created", "modified"),
}


class Namer:
    """Proposes names for the columns and lists of one wrapper."""

    def __init__(self, root: Table) -> None:
        classes = {
            name
            for table in root.walk()
            for column in table.columns
            for step in column.place.steps
            for name in step.names
        }
        starts = Counter(words[0] for name in classes if len(words := words_in(name)) > 1)
        self._prefixes = {word for word, number in starts.items() if number >= 3}  # such as "wprm" or "product"

    def propose(self, table: Table) -> None:
        texts = Counter(
            step.number for column in table.live if column.is_text and not column.whole for step in column.place.steps
        )
        for inner in table.live_tables:
            texts.update({step.number: 2 for step in inner.place.steps})
        for column in sorted(table.columns, key=lambda one: (one.whole is not None, not one.is_text)):
            column.names = _without_values(self._names(column, table, texts), column)
        for inner in table.tables:
            inner.names = [name for name in self._list_names(inner) if name[0]]

    def _names(self, column: Column, table: Table, texts: Counter[int]) -> Iterator[Name]:
        if column.whole:
            yield from self._part_names(column)
        places = [place for place in column.places if place.steps and not (column.whole and place is column.place)]
        depth = len(table.place.steps)
        if column.is_title and not depth:
            yield "title", "heading"
        yield from ((key, "embedded") for place in column.places if (key := place.embedded) and key not in _WEAK_KEYS)
        if column.place.attribute in ("href", "src"):
            yield from self._link_names(column, table, texts)
            return
        yield from (name for place in places for name in _labels(place, depth, texts, ("header", "strong")))
        yield from (
            (snake(" ".join(words_in(step.itemprop))), "embedded")
            for place in places
            for step in place.steps[:-3:-1]
            if step.itemprop
        )
        if column.place.attribute == "class":
            yield "rating", "kind"
        yield from (name for place in places for name in _labels(place, depth, texts, ("weak",)))
        classes = [name for place in places for name in self._classes(place, depth, texts)]
        if column.kind in _SURE_KINDS:
            words = _SYNONYMS.get(column.kind, (column.kind,))
            yield from (name for name in classes if any(word in name[0] for word in words))
            yield column.kind, "kind"
        if column.is_title and not any("name" in name or "title" in name for name, _ in classes[:1]):
            yield "title", "heading"
        yield from classes
        yield from (name for place in places for name in _labels(place, depth, texts, ("faint",)))
        yield from _from_address(column, table)
        yield from ((place.embedded.removeprefix("meta_"), "embedded") for place in column.places if place.embedded)
        yield from _last_resorts(column)

    def _part_names(self, column: Column) -> Iterator[Name]:
        assert column.whole is not None
        yield _label_name(column.label), "label"
        if column.kind not in ("text", "prose", "number"):
            yield column.kind, "kind"
        yield _unit(column), "label"
        if not column.also:
            whole = column.whole.names[0][0] if column.whole.names else "text"
            yield f"{whole}_part", "position"

    def _link_names(self, column: Column, table: Table, texts: Counter[int]) -> Iterator[Name]:
        place, suffix = column.place, _SUFFIXES[column.place.attribute]
        numbers = {one.steps[-1].number for one in column.places if one.steps}
        shown = next(
            (
                one
                for one in table.live
                if one.is_text and not one.whole and any(step.number in numbers for step in one.place.steps)
            ),
            None,
        )
        if suffix == "image" or (shown is not None and shown.is_title):
            yield suffix, "kind"
        if shown is not None and shown.names and shown.names[0][1] != "position":
            yield f"{shown.names[0][0].removesuffix('_url')}_{suffix}", shown.names[0][1]
        depth = len(table.place.steps)
        if all(value.startswith("mailto:") for value in column.present):
            yield "email", "kind"
        others = [
            (snake(place.caption), "label"),
            *_labels(place, depth, texts, ("header", "strong", "weak")),
            *self._classes(place, depth, texts),
        ]
        yield from ((name if suffix in name else f"{name}_{suffix}", origin) for name, origin in others if name)
        yield suffix, "position"

    def _classes(self, place: Place, depth: int, texts: Counter[int]) -> Iterator[Name]:
        """The nearest class that says something, if its element holds little else."""
        for step in place.steps[depth:][: -NEAR - 2 : -1]:
            if texts[step.number] > 2:
                return
            yield from self._step_names(step)

    def _step_names(self, step: Step) -> Iterator[Name]:
        found = []
        for name in step.names:
            words = class_words(name)
            while len(words) > 1 and words[0] in self._prefixes:
                del words[0]
            if words and not (words[0] in self._prefixes and len(words[0]) <= 4 and len(words_in(name)) > 1):
                found.append("_".join(words[-3:]))
        yield from ((name, "class") for name in found)

    def _list_names(self, table: Table) -> Iterator[Name]:
        place = table.place
        if place.embedded:
            yield place.embedded, "embedded"
        members = [
            column.place.steps[len(place.steps)] for column in table.live if len(column.place.steps) > len(place.steps)
        ]
        if len({step.label for step in members}) == 1 and members[0].strength in ("strong", "weak"):
            yield _label_name(members[0].label), "label"
        near = place.steps[: -NEAR - 1 : -1]
        yield from (
            (_label_name(step.label), "label") for step in near[:2] if step.strength in ("strong", "weak", "header")
        )
        yield from (
            (name, origin)
            for step in members[:1]
            for name, origin in _plural(self._step_names(step))
            if len(table.live) > 1
        )
        yield from (name for step in near[:2] for name in self._step_names(step))
        yield from _plural(
            name
            for column in table.live[:1]
            if len(table.live) == 1
            for name in column.names[:1]
            if name[1] not in ("position", "heading")
        )
        yield from _plural(
            name for column in table.live if len(table.live) <= 2 for name in _from_address(column, table)
        )
        yield snake(place.heading), "heading"
        yield from (name for step in near[2:] for name in self._step_names(step))
        yield "items", "position"


def _plural(names: Iterable[Name]) -> Iterator[Name]:
    for name, origin in names:
        if name.isascii() and origin != "label" and not name.endswith("s"):
            name = f"{name[:-1]}ies" if name.endswith("y") and name[-2:-1] not in "aeou" else f"{name}s"
        yield name, origin


def _label_name(label: str) -> str:
    name = snake(label)
    return _FUNCTION_WORDS.get(name, name)


def _labels(place: Place, depth: int, texts: Counter[int], strengths: tuple[str, ...]) -> Iterator[Name]:
    for step in reversed(place.steps[depth:]):
        if texts[step.number] > (MAX_LABELLED if step.strength in ("header", "strong") else 2):
            return
        if step.strength in strengths:
            yield _label_name(step.label), "header" if step.strength == "header" else "label"
            return


def _unit(column: Column) -> str:
    """The words that follow a number in every value, as in "27 mpg city"."""
    tails = {value.partition(" ")[2] for value in column.present}
    return snake(tails.pop()) if len(tails) == 1 and column.present[0][0].isdigit() else ""


def _from_address(column: Column, table: Table) -> Iterator[Name]:
    """A link to /team/12 shows a team."""
    numbers = {step.number for step in column.place.steps}
    for link in table.columns:
        if link.place.attribute == "href" and link.place.steps[-1].number in numbers and column.is_text:
            folders = [_folders(url) for url in link.present[:40]]
            shared = [word for word in folders[0] if all(word in others for others in folders)] if folders else []
            if shared and len(set(link.present)) > 1:
                yield shared[-1], "link"


def _folders(url: str) -> list[str]:
    try:
        path = urlsplit(url).path
    except ValueError:
        return []
    names = ["_".join(class_words(folder)) for folder in path.strip("/").split("/")[:-1] if folder.isalpha()]
    return [name for name in names if name]


def _last_resorts(column: Column) -> Iterator[Name]:
    if column.sources[0].key == PAGE_TITLE:
        yield "page_title", "heading"
    if column.kind == "url":
        yield "website" if column.is_text and len(column.values) and not column.is_title else "url", "kind"
    elif column.kind not in ("text", "prose", "number"):
        yield column.kind, "kind"
    if unit := _unit(column) if column.distinct > 1 else "":
        yield unit, "label"
    if column.kind == "prose":
        yield "text" if column.length > 600 else "description", "position"
    if column.place.attribute in ("alt", "title", "aria-label"):
        yield "caption", "position"
    if not column.place.tags.isdisjoint(HEADINGS):
        yield "heading", "position"
    yield "number" if column.kind == "number" else "text", "position"


def _without_values(names: Iterable[Name], column: Column) -> list[Name]:
    values = set(column.essences)
    found = [
        (name, origin)
        for name, origin in dict.fromkeys(names)
        if name and (origin not in ("class", "link") or essence(name) not in values)
    ]
    return found or [("text", "position")]


def unique_name(proposals: list[Name], taken: set[str]) -> Name:
    """The best name that is free. A label is numbered rather than given up."""
    best, origin = proposals[0]
    for name in proposals[: 1 if origin in ("label", "header") else None]:
        if name[0] not in taken and (name[1] != "position" or origin == "position"):
            return name
    return next((name, origin) for number in count(2) if (name := f"{best}_{number}") not in taken)


def hints_of(names: list[Name], places: list[Place]) -> tuple[str, ...]:
    """All that the page says about a column, for those who map it to names of their own."""
    hints = [
        step.label for place in places for step in place.steps[: -NEAR - 1 : -1] if step.strength not in ("", "faint")
    ]
    hints += [place.embedded for place in places]
    hints += [name for name, origin in names if origin != "position"]
    for place in places:
        hints += [word for step in place.steps[: -NEAR - 2 : -1] for word in (step.itemprop, *step.names[:4])]
        hints += [
            place.attribute,
            next((step.tag for step in reversed(place.steps) if step.tag[0] != "#"), ""),
            place.heading,
        ]
    return tuple(dict.fromkeys(filter(None, hints)))[:24]
