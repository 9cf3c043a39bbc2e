"""Tells what each element of a template holds, and what its markup says that it is."""

from __future__ import annotations

from bisect import bisect
from collections import Counter
from functools import lru_cache

from rrspider.fields.candidates import Place, Step, Table, shared_steps
from rrspider.fields.cues import cues_in, heading_cues

RECORD_MASS = 200  # characters: a longer text counts for no more
MOST = 0.7  # of a page's text: an element that holds so much is the page, whatever its classes say
MIN_BLOCK = 5  # columns

FURNITURE = frozenset({"menu", "crumb", "footer"})
ASIDES = FURNITURE | {"advert", "button", "cart", "comment", "dialog", "filter", "hidden", "pager", "related"}
ASIDES |= {"review", "share", "side", "slider", "signature", "quote", "user"}


@lru_cache(16_384)
def cues_of(step: Step) -> frozenset[str]:
    """Return what an element's tag, classes and label say that it is. That is evidence, and no verdict."""
    return cues_in(" ".join((step.tag, step.itemprop, *step.names))) | heading_cues(step.label)


def is_furniture(step: Step) -> bool:
    return not FURNITURE.isdisjoint(cues_of(step))


class Blocks:
    """Counts the columns below each element of a template."""

    def __init__(self, root: Table) -> None:
        self.samples = len(root.rows)
        self.texts: Counter[int] = Counter()  # by element: the columns of text below it
        self.labelled: Counter[int] = Counter()  # those with a label
        self.linked: Counter[int] = Counter()  # those in a link
        self.stated: Counter[int] = Counter()  # those that the embedded data has too
        self._mass: Counter[int] = Counter()  # their characters
        self._total = 1
        self._around_heading: set[int] = set()
        self._has_main = False
        positions = []
        for column in (one for table in root.walk() for one in table.texts if one.place.steps):
            numbers = [step.number for step in column.place.steps]
            mass = sum(min(len(text), RECORD_MASS) for text in column.present)
            self._total += mass
            for number in numbers:
                self._mass[number] += mass
            self.texts.update(numbers)
            self.labelled.update(numbers if column.is_labelled else ())
            self.linked.update(numbers if "a" in column.place.tags else ())
            self.stated.update(numbers if column.is_embedded else ())
            self._around_heading.update(numbers if "h1" in column.place.tags else ())
            self._has_main |= "main" in column.place.tags
            positions.append(column.place.position)
        self._positions = sorted(positions)

    @property
    def size(self) -> int:
        return len(self._positions)

    def cues(self, place: Place, depth: int = 0) -> set[str]:
        """Return the kinds of aside that a place is in. What holds the main heading, or most of the text, is none."""
        found = set() if depth else set(heading_cues(place.heading))
        for step in place.steps[depth:]:
            is_page = step.number in self._around_heading or self._mass[step.number] > MOST * self._total
            if not is_page or step.tag == "footer":
                found |= {"menu"} if step.tag == "header" and not depth else cues_of(step) & ASIDES
        return found

    def is_outside_main(self, place: Place) -> bool:
        """Return whether the template has a `<main>` element, and a place is shown outside it."""
        return self._has_main and bool(place.steps) and "main" not in place.tags

    def between(self, start: Place, end: Place) -> int:
        """Return how many columns lie between two places: a negative number if `end` comes first."""
        return bisect(self._positions, end.position) - bisect(self._positions, start.position)

    def around_both(self, one: Place, other: Place) -> int:
        """Return how many columns the smallest element has that holds both places."""
        shared = shared_steps(one, other)
        return self.texts[one.steps[shared - 1].number] if shared else self.size

    def block_of(self, place: Place) -> int:
        """Return the nearest element around a place that has enough columns to be judged as a whole."""
        return next((step.number for step in reversed(place.steps) if self.texts[step.number] >= MIN_BLOCK), 0)
