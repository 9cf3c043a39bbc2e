"""Matches a row of sibling tokens with a row of slots, by dynamic programming in place of the paper's backtracking.

Any slot may be skipped (a hook) and any token left over (a mismatch). A plus is an interval of slots with an edge from
its end back to its start. Learning and extraction use the same aligner.

Where tags, classes and labels alone say which slot each child fills, the `Router` answers without aligning. It
remembers its answer for each row of such looks, so most elements cost one look-up.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple, Protocol

from rrspider.wrapper.labels import UNKNOWN
from rrspider.wrapper.signatures import PLAIN, RICH, SlotProfile, classes_of
from rrspider.wrapper.tokens import CONTROLS, TEXT, UNWRAPPED, Signature

MIN_SIMILARITY = 0.34  # just above what two strings get when their classes have nothing in common
USUAL_SLOT = 0.3  # the gain for filling a slot that every sample filled
RARE_SLOT = 0.2
SAME_LABEL = 1.0
SAME_ID = 0.5
SAME_COLUMN = 0.4
REPEAT = 0.01  # going on wins over going back, other things being equal
MAX_REMEMBERED = 2000  # signatures whose scores are kept
_IMPOSSIBLE = float("-inf")
_Trail = tuple[int, int, int, "_Trail"] | None

SURE = 0.9  # overlap of a token's classes with its slot's
RIVAL = 0.55  # with so much overlap another slot could be meant
MAX_ROUTES = 300  # rows of looks, for each element of a wrapper
MAX_REMEMBERED_ROW = 200

RawLook = tuple[str, str | None] | None  # an element's tag and class as written; None for a string


class Slot(Protocol):
    @property
    def profile(self) -> SlotProfile: ...
    @property
    def pluses(self) -> tuple[int, ...]: ...  # the pluses that it is in, from the outermost
    @property
    def fill(self) -> float: ...  # the share of its record's instances that have it


class SlotStep(NamedTuple):
    slot: int
    repeats: int = 0  # the plus whose next record begins here, if it went back


Path = list[SlotStep | None]  # for each token; None is a mismatch


class Aligner:
    def __init__(self, slots: Sequence[Slot]) -> None:
        self.slots = slots
        self._by_tag: dict[str, list[int]] = {}
        self._ends: dict[int, int] = {}
        self._costs: dict[int, float] = {}
        for index, slot in enumerate(slots):
            self._by_tag.setdefault(slot.profile.tag, []).append(index)
            for plus in slot.pluses:
                self._ends[plus] = index
                self._costs[plus] = self._costs.get(plus, REPEAT) + (USUAL_SLOT * slot.fill if slot.fill > 0.5 else 0)
        looks = [slot.profile.look for slot in slots]
        alike = Counter(looks)
        self._has_twin = [alike[look] > 1 for look in looks]
        self._gains: dict[Signature, list[tuple[int, float]]] = {}

    def align(self, signatures: Sequence[Signature]) -> Path:
        """Return the best path (Viterbi).

        State 0 is the start, and state n + 1 says that slot n was the last one filled.
        """
        scores = [0.0] + [_IMPOSSIBLE] * len(self.slots)
        trails: list[_Trail] = [None] * len(scores)
        for position, signature in enumerate(signatures):
            moves = []
            for index, gain in self.gains(signature):
                best = max(scores[: index + 1])
                source, repeats = scores.index(best), 0
                for plus in reversed(self.slots[index].pluses):
                    behind = max(scores[index + 1 : self._ends[plus] + 2])
                    if behind - self._costs[plus] > best:
                        best, source, repeats = behind - self._costs[plus], scores.index(behind, index + 1), plus
                if best + gain > scores[index + 1] + 1e-9:
                    moves.append((index + 1, best + gain, (position, index, repeats, trails[source])))
            for state, score, trail in moves:
                scores[state], trails[state] = score, trail
        path: Path = [None] * len(signatures)
        last = trails[scores.index(max(scores))]
        while last is not None:
            position, index, repeats, last = last
            path[position] = SlotStep(index, repeats)
        if None in path:
            self._place_out_of_order(signatures, path)
        return path

    def _place_out_of_order(self, signatures: Sequence[Signature], path: Path) -> None:
        """Place the tokens that are out of order. A labelled value finds its slot wherever it stands."""
        taken = {step.slot for step in path if step}
        for position, signature in enumerate(signatures):
            if path[position] is None and (signature.id or signature.label not in ("", UNKNOWN)):
                free = [
                    (gain, -index)
                    for index, gain in self.gains(signature)
                    if index not in taken
                    and not self.slots[index].pluses
                    and _is_named_alike(signature, self.slots[index].profile)
                ]
                if free:
                    path[position] = SlotStep(-max(free)[1])
                    taken.add(-max(free)[1])

    def gains(self, signature: Signature) -> list[tuple[int, float]]:
        """Return the slots that such a token may fill, each with what that adds to a path's score."""
        found = self._gains.get(signature)
        if found is None:
            scored = ((index, self._gain(signature, index)) for index in self._by_tag.get(signature.tag, ()))
            found = [(index, max(gain + _usualness(self.slots[index]), REPEAT)) for index, gain in scored if gain > 0]
            if len(self._gains) >= MAX_REMEMBERED:
                self._gains = {}
            self._gains[signature] = found
        return found

    def _gain(self, signature: Signature, index: int) -> float:
        profile = self.slots[index].profile
        if (
            signature.label != profile.label
            and signature.label not in profile.other_labels
            and self._labels_forbid(signature, index)
        ):
            return 0.0
        gain = profile.similarity(signature) - MIN_SIMILARITY
        if signature.id and profile.id:
            gain += SAME_ID if signature.id == profile.id else -SAME_ID
        if profile.label and signature.label == profile.label:
            gain += SAME_LABEL if profile.strong else SAME_LABEL / 3
        if profile.column >= 0 and signature.column == profile.column:
            gain += SAME_COLUMN
        return gain

    def _labels_forbid(self, signature: Signature, index: int) -> bool:
        """Return whether labels keep a token out of a slot.

        A slot that only its label tells from others takes no token without that label.
        """
        profile = self.slots[index].profile
        if signature.id and signature.id == profile.id and not (signature.strong and profile.strong):
            return False
        small = profile.size < RICH or len(signature.shapes) < RICH
        if profile.strong:
            return (
                signature.strong
                or signature.label == UNKNOWN
                or (small and (self._has_twin[index] or not signature.label))
            )
        if profile.label in ("", UNKNOWN):
            return signature.strong and small
        return self._has_twin[index] and (small or bool(signature.label))


def _is_named_alike(signature: Signature, profile: SlotProfile) -> bool:
    return bool(signature.label and signature.label == profile.label) or bool(
        signature.id and signature.id == profile.id
    )


def _usualness(slot: Slot) -> float:
    """Return how usual a slot is. Starting the next record wins over filling this one's rare slots."""
    return USUAL_SLOT * slot.fill - (RARE_SLOT if slot.fill <= 0.5 and slot.pluses else 0)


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
        """Return the path for an element's children as they are.

        One that is no token, such as a button, gets no step.
        """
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
        if len(self.known) >= MAX_ROUTES:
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
        """Return the slots that could be meant; none if even the best of them is in doubt."""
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
        """Return the path through these slots, if they are in order.

        A step back starts a plus's next record. A record that lacks what all others had is left to the aligner.
        """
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
