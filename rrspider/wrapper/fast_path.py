"""The direct path: where tags, classes and labels alone say which slot each child fills, nothing is signed or aligned.

The answer for a row of such looks is worked out once and remembered, so most elements cost one look-up.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from rrspider.wrapper.alignment import Path, Slot, SlotStep
from rrspider.wrapper.signatures import PLAIN, classes_of
from rrspider.wrapper.tokens import CONTROLS, TEXT, UNWRAPPED

SURE = 0.9  # overlap of a token's classes with its slot's
RIVAL = 0.55  # with so much overlap another slot could be meant
MAX_REMEMBERED = 300  # rows of looks, for each element of a wrapper
MAX_REMEMBERED_ROW = 200

RawLook = tuple[str, str | None] | None  # an element's tag and class as written; None for a string


class Look(NamedTuple):
    tag: str
    marks: frozenset[str] = PLAIN
    id: str = ""
    label: str = ""
    column: int = -1


class Router:
    def __init__(self, slots: Sequence[Slot]) -> None:
        self._slots = slots
        self._candidates: dict[Look, list[int]] = {}
        self.known: dict[Hashable, Path | None] = {}  # None: it takes the aligner
        profiles = [slot.profile for slot in slots]
        usual = [one.look for one in profiles]
        self.needs_labels = any(
            one.strong or (one.label and usual.count(look) > 1) for one, look in zip(profiles, usual, strict=True)
        )
        self.needs_tokens = self.needs_labels or any(
            one.id or any(mark[:1] == "=" for mark in one.marks) for one in profiles
        )

    def route_raw(self, looks: tuple[RawLook, ...]) -> Path | None:
        """For an element's children as they are. One that is no token, such as a button, gets no step."""
        path: Path | None = None
        if not any(look and (look[0] in UNWRAPPED or look[0] == "br") for look in looks):
            kept = [index for index, look in enumerate(looks) if not look or look[0] not in CONTROLS]
            steps = self._decide(
                [Look(look[0], classes_of(look[1] or "")) if (look := looks[index]) else Look(TEXT) for index in kept]
            )
            if steps is not None:
                path = [None] * len(looks)
                for index, step in zip(kept, steps, strict=True):
                    path[index] = step
        return self._remember(looks, path)

    def route(self, looks: tuple[Look, ...]) -> Path | None:
        return self.known[looks] if looks in self.known else self._remember(looks, self._decide(looks))

    def _remember(self, looks: tuple[Hashable, ...], path: Path | None) -> Path | None:
        if len(self.known) >= MAX_REMEMBERED:
            self.known, self._candidates = {}, {}
        if len(looks) <= MAX_REMEMBERED_ROW:
            self.known[looks] = path
        return path

    def _decide(self, looks: Sequence[Look]) -> Path | None:
        options = [self._slots_for(look) for look in looks]
        rigid = len(looks) == len(self._slots) and all(slot.fill == 1 and not slot.pluses for slot in self._slots)
        if rigid and all(index in found for index, found in enumerate(options)):
            return [SlotStep(index) for index in range(len(looks))]
        if any(len(found) != 1 for found in options):
            return None
        return self._in_order([found[0] for found in options])

    def _slots_for(self, look: Look) -> list[int]:
        """The slots that could be meant; none if even the best of them is in doubt."""
        found = self._candidates.get(look)
        if found is None:
            overlaps = {
                index: slot.profile.marks_overlap(look.marks)
                for index, slot in enumerate(self._slots)
                if slot.profile.tag == look.tag
                and slot.profile.id == look.id
                and slot.profile.column in (-1, look.column)
                and (
                    not self.needs_labels
                    or look.label == slot.profile.label
                    or look.label in slot.profile.other_labels
                    or not (look.label and slot.profile.label)
                )
            }
            found = [index for index, overlap in overlaps.items() if overlap >= RIVAL]
            exact = [
                index for index in found if not self.needs_labels or self._slots[index].profile.label == look.label
            ]
            found = exact if look.label or not exact else found
            if not any(overlaps[index] >= SURE for index in exact):
                found = []
            self._candidates[look] = found
        return found

    def _in_order(self, indexes: list[int]) -> Path | None:
        """A step back starts a plus's next record. A record that lacks what all others had is left to the aligner."""
        path: Path = []
        steps: dict[tuple[int, int], SlotStep | None] = {}
        last = -1
        for index in indexes:
            if (last, index) not in steps:
                steps[last, index] = self._step(last, index)
            if steps[last, index] is None:
                return None
            path.append(steps[last, index])
            last = index
        return None if self._skips_in_record(last + 1, len(self._slots), last) else path

    def _step(self, last: int, index: int) -> SlotStep | None:
        if index > last:
            return (
                None
                if self._skips_in_record(last + 1, index, last) or self._skips_in_record(last + 1, index, index)
                else SlotStep(index)
            )
        shared = [plus for plus in self._slots[index].pluses if plus in self._slots[last].pluses]
        if not shared:
            return None
        members = [number for number, slot in enumerate(self._slots) if shared[-1] in slot.pluses]
        skipped = [self._slots[number] for number in members if number > last or number < index]
        return None if any(slot.fill == 1 for slot in skipped) else SlotStep(index, shared[-1])

    def _skips_in_record(self, start: int, end: int, filled: int) -> bool:
        pluses = self._slots[filled].pluses if filled >= 0 else ()
        return any(slot.fill == 1 and slot.pluses and slot.pluses[-1] in pluses for slot in self._slots[start:end])
