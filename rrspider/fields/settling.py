"""From the names that were proposed to the one that a field gets, and the hints that go with it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

from rrspider.fields.candidates import Column, Name, Place, Table
from rrspider.fields.naming import NEAR
from rrspider.fields.words import MAX_WORDS, class_words, snake

MAX_HINTS = 24


def unique_name(member: Column | Table, taken: set[str]) -> Name:
    """The best name that is free. A label is qualified or numbered rather than given up."""
    best, origin = member.names[0]
    others = [name for name in member.names if name[1] != "position" or origin == "position" or "_part_" in name[0]]
    qualified = [(name, origin) for name in _qualified(best, member) if name.count("_") < MAX_WORDS]
    for proposal in [(best, origin), *qualified] if origin in ("label", "header") else [*others, *qualified]:
        if proposal[0] not in taken:
            return proposal
    return next((name, origin) for number in count(2) if (name := f"{best}_{number}") not in taken)


def _qualified(name: str, member: Column | Table) -> Iterator[str]:
    """The name with its kind of value, or with the section that it stands in."""
    if isinstance(member, Column) and member.kind in ("percent", "date", "rating") and member.kind not in name:
        yield f"{name}_{member.kind}"
    steps = member.place.steps[::-1]
    sections = [snake(step.label) for step in steps if step.strength != "list"] + [snake(member.place.heading)]
    sections += ["_".join(class_words(one)[-2:]) for step in steps[:6] for one in step.names[:2]]
    yield from (f"{section}_{name}" for section in sections if section and section not in name and name not in section)


def hints_of(names: list[Name], places: list[Place]) -> tuple[str, ...]:
    """All that the page says about a column, for those who map it to names of their own."""
    hints = [step.label for place in places for step in place.steps[: -NEAR - 1 : -1] if step.strength != "faint"]
    hints += [place.embedded for place in places]
    hints += [name for name, origin in names if origin != "position"]
    for place in places:
        hints += [word for step in place.steps[: -NEAR - 2 : -1] for word in (step.itemprop, *step.names[:4])]
        tag = next((step.tag for step in reversed(place.steps) if step.tag[0] != "#"), "")
        hints += [place.attribute, tag, place.heading]
    return tuple(dict.fromkeys(filter(None, hints)))[:MAX_HINTS]
