"""addPlus and addHook: from the rows of siblings that an element's instances have to one row of slots.

Siblings that look alike, but whose position says what they are, make a tuple and no list. The `Budget` counts steps and
not seconds, so that the same samples give the same wrapper.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from rrspider.parsing.values.kinds import kind_of
from rrspider.wrapper.alignment import Aligner, Path
from rrspider.wrapper.signatures import SlotProfile
from rrspider.wrapper.squares import Row, Squares
from rrspider.wrapper.tokens import Signature, Token, first_texts

STEPS = 40_000_000  # some ten seconds; twenty large shop pages take a tenth of it
REGION_STEPS = 6_000_000  # for the children of one element, so that one wild region leaves enough for the others

MAX_ATTEMPTS = 3
MAX_TUPLE_EVIDENCE = 40  # instances
MAX_NESTING = 3  # of pluses among one element's children

MAX_TUPLE = 12  # more siblings than this are a list, whatever they hold
STEADY = 0.7  # of the instances have a stamp at its position
STRAY = 0.15  # of the records at other positions may have it too
STRINGS = 12  # of a record are looked at
SMALL_RECORD = 3  # strings or siblings: in a larger one some word is at one position by chance
_WORD = re.compile(r"[^\W\d_]{2,}")

Record = list[Token]


class Exhausted(Exception):
    """The region at hand costs too much to learn."""


class Budget:
    def __init__(self, steps: int = STEPS) -> None:
        self._left = steps
        self._left_here = REGION_STEPS

    def enter_region(self) -> None:
        self._left_here = REGION_STEPS

    def spend(self, steps: int) -> None:
        self._left -= steps
        self._left_here -= steps
        if self._left < 0 or self._left_here < 0:
            raise Exhausted


class DraftSlot:
    """A slot while it is learnt."""

    def __init__(self, signature: Signature) -> None:
        self.signatures = Counter({signature: 1})
        self._total = 1
        self.pluses: tuple[int, ...] = ()
        self.fill = 1.0
        self._profile: SlotProfile | None = None
        self._profiled = 0

    def add(self, signature: Signature, count: int) -> None:
        self.signatures[signature] += count
        self._total += count
        if self._total > 1.3 * self._profiled:  # a few more tokens change little
            self._profile = None

    @property
    def profile(self) -> SlotProfile:
        if self._profile is None:
            self._profile, self._profiled = SlotProfile.of(self.signatures), self._total
        return self._profile

    @property
    def typical(self) -> Signature:
        profile = self.profile
        return self.signatures.most_common(1)[0][0]._replace(label=profile.label, strong=profile.strong)


class SlotLearner:
    def __init__(self, numbers: Iterator[int], budget: Budget) -> None:
        self._numbers = numbers
        self._budget = budget
        self._fixed: dict[int, set[Signature]] = {}  # by depth, the members of tuples: no record starts there

    def learn(
        self, rows: Sequence[tuple[Signature, ...]], tokens: Sequence[list[Token]]
    ) -> tuple[list[DraftSlot], list[Path]]:
        """Return the slots, and each row's path through them. A plus that proves to be a tuple is taken back."""
        self._fixed = defaultdict(set)
        for _ in range(MAX_ATTEMPTS):
            slots = self._generalise(rows)
            aligner = Aligner(slots)
            distinct = {row: aligner.align(row) for row in dict.fromkeys(rows)}
            paths = [distinct[row] for row in rows]
            pluses = {plus for slot in slots for plus in slot.pluses}
            tuples = {plus for plus in pluses if is_tuple(_records_of(plus, slots, tokens, paths))}
            if not tuples:
                break
            for slot in slots:
                if slot.pluses and slot.pluses[-1] in tuples:
                    self._fixed[len(slot.pluses) - 1].update(slot.signatures)
        return slots, paths

    def _generalise(self, rows: Sequence[Row], depth: int = 0) -> list[DraftSlot]:
        """Start from the longest row, or the commonest record, and generalise on each that it cannot parse."""
        squares = Squares(rows, self._fixed[depth])
        slots: list[DraftSlot] = []
        seen: Counter[DraftSlot] = Counter()
        done = 0
        for row, count in sorted(
            Counter(map(tuple, rows)).items(), key=lambda pair: (-pair[1] if depth else 0, -len(pair[0]))
        ):
            self._budget.spend(len(row) * (len(slots) + 10))
            path = Aligner(slots).align(row)
            if None in path:
                slots = self._merge(slots, self._add_pluses(row, squares, depth))
                path = Aligner(slots).align(row)
            done += count
            for signature, step in zip(row, path, strict=True):
                if step:
                    slots[step.slot].add(signature, count)
            seen.update(dict.fromkeys((slots[step.slot] for step in path if step), count))
            for slot in slots:
                if not slot.pluses:
                    slot.fill = seen[slot] / done
        return slots

    def _add_pluses(self, row: Row, squares: Squares, depth: int) -> list[DraftSlot]:
        """Return one row as slots, with each square folded."""
        slots: list[DraftSlot] = []
        waiting: list[tuple[Row, list[DraftSlot]]] = [(row, [])]
        while waiting:
            part, after = waiting.pop()
            self._budget.spend(20 * len(part))
            cuts = squares.best(part) if len(part) > 1 and depth < MAX_NESTING else None
            if cuts is None:
                slots += [*map(DraftSlot, part), *after]
                continue
            body = self._generalise([part[start:end] for start, end in pairwise(cuts)], depth + 1)
            plus = next(self._numbers)
            for slot in body:
                slot.pluses = (plus, *slot.pluses)
            waiting += [(part[cuts[-1] :], after), (part[: cuts[0]], body)]
        return slots

    def _merge(self, slots: list[DraftSlot], others: list[DraftSlot]) -> list[DraftSlot]:
        """Merge two lists of slots.

        addHook: what only one side has becomes an optional slot. The pluses of both sides stay.
        """
        path = Aligner(slots).align([other.typical for other in others])
        merged = _with_hooks(slots, others, path)
        homes = [slots[step.slot] if step else other for other, step in zip(others, path, strict=True)]
        spans: dict[int, list[DraftSlot]] = {}
        for slot in slots:
            for plus in slot.pluses:
                spans.setdefault(plus, []).append(slot)
        for other, home in zip(others, homes, strict=True):
            for plus in other.pluses:
                spans.setdefault(plus, []).append(home)
        for other, plus in _between_records(others, path):
            spans[plus].append(other)
        _set_pluses(merged, spans)
        return merged


def _records_of(
    plus: int, slots: list[DraftSlot], rows: Sequence[list[Token]], paths: list[Path]
) -> list[list[Record]]:
    """Return the records of each instance of a plus."""
    lists: list[list[Record]] = []
    for row, path in zip(rows, paths, strict=True):
        inside = False
        for token, step in zip(row, path, strict=True):
            pluses = slots[step.slot].pluses if step else ()
            if step and plus in pluses:
                if not inside or step.repeats in pluses[: pluses.index(plus)]:
                    lists.append([[]])
                elif step.repeats == plus:
                    lists[-1].append([])
                lists[-1][-1].append(token)
            inside = plus in pluses if step else inside
        if len(lists) >= MAX_TUPLE_EVIDENCE:
            break
    return lists[:MAX_TUPLE_EVIDENCE]


def _between_records(others: list[DraftSlot], path: Path) -> Iterator[tuple[DraftSlot, int]]:
    repeats = 0
    for other, step in zip(reversed(others), reversed(path), strict=True):
        if step:
            repeats = step.repeats
        elif repeats:
            yield other, repeats


def _with_hooks(slots: list[DraftSlot], others: list[DraftSlot], path: Path) -> list[DraftSlot]:
    """Add the new slots as hooks. Each new slot goes after the slot that was filled before it."""
    added: dict[int, list[DraftSlot]] = {}
    last = -1
    for position, (other, step) in enumerate(zip(others, path, strict=True)):
        if step:
            last = step.slot
            continue
        following = next((one for one in path[position:] if one), None)
        added.setdefault(_outside_pluses(slots, last, following.slot if following else len(slots)), []).append(other)
        if slots and not other.pluses:
            other.fill = 0.5
    return [*added.get(-1, ()), *(one for index, slot in enumerate(slots) for one in (slot, *added.get(index, ())))]


def _outside_pluses(slots: list[DraftSlot], last: int, following: int) -> int:
    """Return the place for a new slot.

    What comes after a list's last record goes after the whole plus, though that record was a short one.
    """
    while 0 <= last < following - 1 and slots[last].pluses and slots[last].pluses[0] in slots[last + 1].pluses:
        if following < len(slots) and slots[last].pluses[0] in slots[following].pluses:
            break
        last += 1
    return last


def _set_pluses(slots: list[DraftSlot], spans: dict[int, list[DraftSlot]]) -> None:
    """Make the pluses proper intervals: two that cross, or that differ only by rare slots, are one."""
    places = {slot: index for index, slot in enumerate(slots)}
    intervals: list[tuple[int, int, int]] = []
    for plus, members in spans.items():
        start, end = min(map(places.__getitem__, members)), max(map(places.__getitem__, members))
        for other in list(intervals):
            if _are_one_plus((start, end), other[:2], slots):
                intervals.remove(other)
                start, end, plus = min(start, other[0]), max(end, other[1]), min(plus, other[2])
        intervals.append((start, end, plus))
    intervals.sort(key=lambda interval: interval[0] - interval[1])
    for index, slot in enumerate(slots):
        slot.pluses = tuple(plus for start, end, plus in intervals if start <= index <= end)


def _are_one_plus(one: tuple[int, int], other: tuple[int, int], slots: list[DraftSlot]) -> bool:
    first, second = set(range(one[0], one[1] + 1)), set(range(other[0], other[1] + 1))
    if first.isdisjoint(second):
        return False
    if not (first <= second or second <= first):
        return True
    return not any(slots[index].fill > 0.5 and slots[index].profile.size for index in first ^ second)


def is_tuple(lists: Sequence[Sequence[Record]]) -> bool:
    """Return whether most positions have a stamp: a word or kind of value that is always there, and only there.

    `lists` has the records of one plus, for each of its instances.
    """
    if len(lists) < 2 or not 2 <= (length := int(median(map(len, lists)) + 0.5)) <= MAX_TUPLE:
        return False
    if _lead_to_pages_of_one_kind(lists):
        return False
    places: list[Counter[str]] = [Counter() for _ in range(length + 1)]
    sizes = [0] * (length + 1)
    for records in lists:
        for position, record in enumerate(records[: 2 * MAX_TUPLE]):
            if stamps := _stamps(record, words=len(lists) > 3):
                places[min(position, length)].update(stamps)
                sizes[min(position, length)] += 1
    everywhere, total = sum(places, Counter[str]()), sum(sizes)
    filled = [position for position in range(length) if sizes[position] >= 2]
    stamped = sum(
        any(
            count >= max(2, STEADY * sizes[position]) and everywhere[stamp] - count <= STRAY * (total - sizes[position])
            for stamp, count in places[position].items()
        )
        for position in filled
    )
    steady = sum(len(records) == length for records in lists) >= STEADY * len(lists)
    if not steady and all(_is_tag(record) for records in lists for record in records):
        return False  # single words in any number are tags, though they keep to one order
    needed = 0.75 if not steady else 0.3 if length <= 3 and len(lists) > 4 else 0.5
    return stamped > 0 and stamped >= needed * len(filled)


def _lead_to_pages_of_one_kind(lists: Sequence[Sequence[Record]]) -> bool:
    """Return whether each record has a link of its own, and all lead into one folder: cards, whatever their words."""
    links = [_first_link(record) for records in lists for record in records[:MAX_TUPLE]]
    if not all(links) or len(set(links)) < STEADY * len(links) or len(links) < 3 * len(lists):
        return False
    folders = {link.partition("?")[0].rstrip("/").rpartition("/")[0] for link in links}
    return len(folders) == 1


def _first_link(record: Record) -> str:
    links = (token.node.find("a") for token in record if token.text is None)
    return next((link.attrs.get("href", "") for link in links if link), "")


def _stamps(record: Record, words: bool) -> set[str]:
    texts = _strings(record)
    stamps = {text for text in texts if _WORD.search(text) or (len(texts) == 1 and not any(map(str.isdigit, text)))}
    if words and max(len(texts), len(record)) <= SMALL_RECORD:
        stamps.update(word for text in texts if len(text) < 60 for word in _WORD.findall(text))
        stamps.update(f"~{kind_of(text)}" for text in texts)
    return stamps


def _strings(record: Record) -> list[str]:
    return [
        text
        for token in record
        for text in ([token.text] if token.text is not None else first_texts(token.node, STRINGS))
        if text
    ]


def _is_tag(record: Record) -> bool:
    """Return whether a record is one string, in an element of its own."""
    return len(_strings(record)) <= 1 and not any(token.text for token in record)
