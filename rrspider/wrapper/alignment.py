"""Matches a row of sibling tokens with a row of slots, by dynamic programming in place of the paper's backtracking.

Any slot may be skipped (a hook) and any token left over (a mismatch). A plus is an interval of slots with an edge from
its end back to its start. Learning and extraction use the same aligner.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from rrspider.wrapper.labels import UNKNOWN
from rrspider.wrapper.signatures import RICH, Signature, SlotProfile

MIN_SIMILARITY = 0.34  # just above what two strings get when their classes have nothing in common
USUAL_SLOT = 0.3  # the gain for filling a slot that every sample filled
RARE_SLOT = 0.2
SAME_LABEL = 1.0
SAME_ID = 0.5
SAME_COLUMN = 0.4
REPEAT = 0.01  # going on wins over going back, other things being equal
MAX_REMEMBERED = 2000  # signatures whose scores are kept
_IMPOSSIBLE = float("-inf")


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
_Trail = tuple[int, int, int, "_Trail"] | None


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
                self._costs[plus] = self._costs.get(plus, REPEAT) + USUAL_SLOT * slot.fill * (slot.fill > 0.5)
        looks = [slot.profile.look for slot in slots]
        alike = Counter(looks)
        self._has_twin = [alike[look] > 1 for look in looks]
        self._gains: dict[Signature, list[tuple[int, float]]] = {}

    def align(self, signatures: Sequence[Signature]) -> Path:
        """The best path (Viterbi). State 0 is the start, and state n + 1 says that slot n was the last one filled."""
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
        """A labelled value finds its slot wherever it stands."""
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
        """The slots that such a token may fill, each with what that adds to a path's score."""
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
        """A slot that only its label tells from others takes no token without that label."""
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
    """Starting the next record wins over filling this one's rare slots."""
    return USUAL_SLOT * slot.fill - RARE_SLOT * (slot.fill <= 0.5 and bool(slot.pluses))
