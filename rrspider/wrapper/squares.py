"""Finds squares: runs of siblings that repeat, and that addPlus folds into a list.

Siblings of the same kind share a symbol. Each repeated symbol is tried as the delimiter of records, and the cut whose
records agree best wins. A record may thus span several siblings, lack some of them, or hold a list of its own.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from math import log2
from statistics import median
from typing import NamedTuple

from rrspider.parsing.documents.tree import HEADING_TAGS
from rrspider.wrapper.labels import UNKNOWN
from rrspider.wrapper.signatures import LAYOUT_TAGS, PLAIN, RICH, likeness
from rrspider.wrapper.tokens import INLINE, LABEL, SEPARATORS, TEXT, Signature

SAME_SYMBOL = 0.62
KINDRED = 0.42  # enough for a stray sibling to count as one more record of a list
ALIKE_PAIR = 0.85  # two siblings are a list only if they are this alike
MAX_EXEMPLARS = 6
MAX_DELIMITERS = 14
MAX_RECURRENCE = 4
STEADY = 0.5
RARE = 0.2  # of the records: one large box among many results does not undo their list
STRAY_EDGE = 0.3  # of the usual agreement: a first or last record with less is what surrounds the list
MAX_FIXED = 16
MAX_TUPLE = 4  # so many plain siblings, and as many on every page, are fields and not a list
_LEADING_TAGS = HEADING_TAGS | {"dt"}
_LIST_ITEMS = frozenset({"li", "article"})

Row = Sequence[Signature]
Member = tuple[int, int]  # of a record: a symbol, and which of its occurrences there


class Square(NamedTuple):
    score: float
    cuts: list[int]  # where each record starts, and where the last one ends


class Squares:
    """Looks for squares in the rows of siblings that all instances of one element have."""

    def __init__(self, rows: Sequence[Row], fixed: set[Signature]) -> None:
        self._fixed = fixed
        self._rows = rows
        self._symbols: dict[Signature, int] = {}
        self._exemplars: list[list[Signature]] = []
        for signature, _ in Counter(signature for row in rows for signature in row).most_common():
            self._symbols[signature] = self._symbol_for(signature)
        self._weights = [_weight(exemplars[0]) for exemplars in self._exemplars]
        self._masses = [_mass(exemplars[0]) for exemplars in self._exemplars]
        self._counts = [Counter(self._symbols[signature] for signature in row) for row in rows]

    def _symbol_for(self, signature: Signature) -> int:
        for symbol, exemplars in enumerate(self._exemplars):
            if exemplars[0].tag == signature.tag and any(likeness(signature, one) >= SAME_SYMBOL for one in exemplars):
                if len(exemplars) < MAX_EXEMPLARS:
                    exemplars.append(signature)
                return symbol
        self._exemplars.append([signature])
        return len(self._exemplars) - 1

    def best(self, row: Row) -> list[int] | None:
        """Return the cuts of the best square in `row`."""
        symbols = self._with_strays_adopted([self._symbols[signature] for signature in row])
        found = []
        for delimiter, count in Counter(symbols).most_common(MAX_DELIMITERS):
            if (
                count >= 2
                and (square := self._cut_at(delimiter, symbols))
                and self._is_list(square.cuts, delimiter, row)
            ):
                found.append(square._replace(score=square.score + self._naturalness(square.cuts, row)))
        if not found:
            return None
        cuts = max(found).cuts
        return self._under_headings(cuts, row, symbols) or cuts

    def _with_strays_adopted(self, symbols: list[int]) -> list[int]:
        """Return the symbols, where a rare variant of a record next to the usual kind has that kind's symbol."""
        counts = Counter(symbols)
        for order in (range(1, len(symbols)), range(len(symbols) - 2, -1, -1)):
            for index in order:
                stray, usual = symbols[index], symbols[index - order.step]
                if stray != usual and self._is_variant(stray, usual, counts):
                    symbols[index] = usual
        return symbols

    def _is_variant(self, stray: int, usual: int, counts: Counter[int]) -> bool:
        one, other = self._exemplars[stray][0], self._exemplars[usual][0]
        if one.tag != other.tag or one.strong or other.strong or one.tag == TEXT or counts[stray] > counts[usual]:
            return False
        if one.tag == "li" and one.marks == other.marks:
            return True
        return counts[usual] >= 3 and counts[stray] < 0.7 * counts[usual] and likeness(one, other) >= KINDRED

    def _cut_at(self, delimiter: int, symbols: list[int]) -> Square | None:
        """Cut the row at a delimiter. Records start at the delimiter, or end with it if it is a rule or a break."""
        ends = self._exemplars[delimiter][0].tag in SEPARATORS
        cuts = [index + 1 if ends else index for index, symbol in enumerate(symbols) if symbol == delimiter]
        for _ in range(2):  # the second time without what lay outside the list
            records = _records(symbols, cuts)
            shares = _shares(records)
            first, last = _best_stretch([self._agreement(record, shares) for record in records])
            cuts = cuts[first : last + 2]
        cuts = self._with_open_ends(cuts, symbols, ends)
        records = _records(symbols, cuts)
        shares = _shares(records)
        if len(records) < 2 or not self._is_steady(shares):
            return None
        score = sum(self._agreement(record, shares) for record in records) * (1 - 1 / len(records))
        return Square(score, cuts) if score > 0 else None

    def _with_open_ends(self, cuts: list[int], symbols: list[int], ends: bool) -> list[int]:
        """Return the cuts with the list's two ends.

        The last record has no delimiter after it, and the first may have none before it.
        """
        records = _records(symbols, cuts)
        known, shares = set().union(*records), _shares(records)
        tail = _run_of(symbols[cuts[-1] :], known, symbols[cuts[-2]])
        head = _run_of(symbols[: cuts[0]][::-1], known, symbols[cuts[1] - 1]) if ends else []
        if len(records) == 1 and not self._covers(tail, shares):
            shares = _shares([records[0], _members(tail)])
        before = [cuts[0] - len(head)] if self._covers(head, shares) else []
        after = [cuts[-1] + len(tail)] if self._covers(tail, shares) else []
        return before + cuts + after

    def _is_steady(self, shares: dict[Member, float]) -> bool:
        """Return whether most of the records' content is in what most records have. Breaks alone make no list."""
        content = [(self._masses[symbol], share) for (symbol, _), share in shares.items()]
        steady = sum(mass * share for mass, share in content if share > 0.55)
        total = sum(share * (min(mass, 2 * steady) if share <= RARE else mass) for mass, share in content)
        return steady > STEADY * total

    def _agreement(self, record: set[Member], shares: dict[Member, float]) -> float:
        """Return what a record has that the others have, less what it adds and what it lacks."""
        return sum(
            self._weights[member[0]] * (1.5 * share - 0.5 if member in record else min(0.0, 0.5 - share))
            for member, share in shares.items()
            if share > 0.5 or member in record
        )

    def _covers(self, part: list[int], shares: dict[Member, float]) -> bool:
        usual = [member for member, share in shares.items() if share > 0.5]
        members = _members(part)
        found = [self._weights[member[0]] for member in usual if member in members]
        return sum(found) >= 0.5 * sum(self._weights[symbol] for symbol, _ in usual) and any(
            self._masses[symbol] for symbol, _ in members.intersection(usual)
        )

    def _is_list(self, cuts: list[int], delimiter: int, row: Row) -> bool:
        records = [row[start:end] for start, end in pairwise(cuts)]
        firsts = [next((one for one in record if _has_content(one)), record[0]) for record in records]
        is_fixed = 2 * sum(first in self._fixed for first in firsts) >= len(firsts) and len(records) <= MAX_FIXED
        if is_fixed or _are_labelled_values(records) or _are_cells_of_a_line(records, firsts):
            return False
        if firsts[0].tag in ("td", "th"):
            return all(len(first.shapes) >= RICH - 1 and not first.strong for first in firsts) and _are_alike(firsts)
        if (firsts[0].tag in _LIST_ITEMS and len(records) > 2) or _are_links_of_one_kind(records):
            return True
        counts = [count[delimiter] for count in self._counts if delimiter in count]
        shapes = min(sum(len(one.shapes) for one in record) for record in records)
        if len(records) <= MAX_TUPLE and (
            (shapes <= 2 and _is_always(counts) and not self._change_places(delimiter))
            or (max(counts) <= 6 and _is_layout(firsts))
        ):
            return False
        if len(records) == 2 and firsts[0].tag not in _LIST_ITEMS and max(counts) < 3:
            return (shapes >= RICH or min(counts) == 1 or firsts[0].marks != PLAIN) and _are_alike(firsts)
        return True

    def _change_places(self, symbol: int) -> bool:
        """Return whether the same word stands at several positions, as "M" does among sizes. A field keeps its own."""
        places = {
            (word, place)
            for row in self._rows
            for place, one in enumerate(one for one in row if self._symbols[one] == symbol)
            for word in one.words
            if word[0] != "~" and one.marks != PLAIN and not one.label
        }
        return any(count > 2 for count in Counter(word for word, _ in places).values())

    def _naturalness(self, cuts: list[int], row: Row) -> float:
        """Rate how natural the cuts are.

        Between cuts that are as good: a record starts after a rule or a break, or at a heading or a link.
        """
        first, before = row[cuts[1]], row[cuts[1] - 1]
        score = {"hr": 0.6, "gap": 0.5, "br": 0.2}.get(before.tag, 0.0)
        if first.tag in _LEADING_TAGS:
            score += 0.5
        if first.tag == "a" or any(">a." in shape for shape in first.shapes):
            score += 0.25
        if first.tag in INLINE and before.tag in INLINE and cuts[1] - cuts[0] > 2:  # in the middle of a line
            score -= 0.8
        return score - 1e-4 * cuts[0]

    def _under_headings(self, cuts: list[int], row: Row, symbols: list[int]) -> list[int] | None:
        """Return the cuts at group headings.

        If what stands before the first record comes again between others, it heads groups: cut there instead.
        """
        start = cuts[0] - 1
        while start > 0 and not row[start].shapes:
            start -= 1
        if start < 0 or row[start].tag == TEXT or not row[start].shapes:
            return None
        again = [index for index in range(cuts[0], cuts[-1]) if symbols[index] == symbols[start]]
        if not again or len(again) > 0.7 * (len(cuts) - 2) or again[-1] >= cuts[-2]:
            return None
        return [start, *again, cuts[-1]]


def _weight(signature: Signature) -> float:
    return 1 + log2(len(signature.shapes) or 1) if _has_content(signature) else 0.4


def _mass(signature: Signature) -> int:
    return 1 << max(signature.size, 1) if _has_content(signature) or signature.tag == "img" else 0


def _has_content(signature: Signature) -> bool:
    return signature.size > 0 or "text" in signature.shapes or any(">img." in shape for shape in signature.shapes)


def _members(symbols: list[int]) -> set[Member]:
    """Return the members of a record.

    A list inside a record may be of any length, so a run of one symbol counts once.
    """
    seen: dict[int, int] = {}
    members = set()
    for symbol, _ in groupby(symbols):
        seen[symbol] = min(seen.get(symbol, 0) + 1, MAX_RECURRENCE)
        members.add((symbol, seen[symbol]))
    return members


def _records(symbols: list[int], cuts: list[int]) -> list[set[Member]]:
    return [_members(symbols[start:end]) for start, end in pairwise(cuts)]


def _shares(records: list[set[Member]]) -> dict[Member, float]:
    counts = Counter(member for record in records for member in record)
    return {member: count / len(records) for member, count in sorted(counts.items())}


def _best_stretch(scores: list[float]) -> tuple[int, int]:
    """Return the first and last index of the stretch with the greatest sum, less any poor scores at its ends."""
    best, total, start = (scores[0], 0, 0), 0.0, 0
    for index, score in enumerate(scores):
        if total <= 0:
            total, start = 0.0, index
        total += score
        if total > best[0]:
            best = total, start, index
    _, first, last = best
    least = STRAY_EDGE * median(scores[first : last + 1])
    while last - first > 2 and min(scores[first], scores[last]) < least:
        first, last = (first + 1, last) if scores[first] < least else (first, last - 1)
    return first, last


def _run_of(symbols: list[int], known: set[Member], delimiter: int) -> list[int]:
    """Return the start of `symbols` that could be one more record."""
    seen: dict[int, int] = {}
    length = 0
    for symbol, run in groupby(symbols):
        seen[symbol] = min(seen.get(symbol, 0) + 1, MAX_RECURRENCE)
        if (symbol, seen[symbol]) not in known:
            break
        count = len(list(run))
        if symbol == delimiter and (count > 1 or seen[symbol] > 1):
            return symbols[: length + 1]
        length += count
    return symbols[:length]


def _are_labelled_values(records: list[Row]) -> bool:
    """Return whether labels that occur once tell the records apart, as they do the rows of a table of facts."""
    seen = Counter(label for record in records for label in {one.label for one in record} - {"", UNKNOWN})
    own = sum(any(seen[one.label] == 1 for one in record) for record in records)
    return own >= max(2, 0.5 * len(records)) or (own > 0 and len(records) <= 3)


def _are_links_of_one_kind(records: list[Row]) -> bool:
    """Return whether they are text links into one folder with only marks between them, as a page's categories are."""
    links = [one for record in records for one in record if _has_content(one) and "mark" not in one.shapes]
    if len(links) != len(records) or any(one.tag != "a" or not one.size for one in links):
        return False
    folders = {frozenset(word for word in one.words if word[:1] == "~" and "/" in word) for one in links}
    return len({(one.marks, one.shapes) for one in links}) == len(folders) == 1 and all(folders)


def _are_alike(firsts: list[Signature]) -> bool:
    return all(likeness(one, other) >= ALIKE_PAIR for one, other in pairwise(firsts))


def _is_always(counts: list[int]) -> bool:
    """Return whether nearly all instances have just as many."""
    return len(counts) >= 2 and Counter(counts).most_common(1)[0][1] >= 0.85 * len(counts)


def _are_cells_of_a_line(records: list[Row], firsts: list[Signature]) -> bool:
    """Return whether these are strings with nothing between them, or a few lines with different kinds of value."""
    if any(first.tag not in (TEXT, LABEL) for first in firsts):
        return False
    return 2 * sum(len(record) == 1 for record in records) >= len(records) or (
        len(records) <= MAX_TUPLE and len({first.words for first in firsts}) > 1
    )


def _is_layout(firsts: list[Signature]) -> bool:
    """Return whether these are tables and boxes without classes, which are only somewhat alike."""
    plain = all(first.tag in LAYOUT_TAGS and first.marks == PLAIN for first in firsts)
    return plain and len({first.shapes for first in firsts}) > 1 and not _are_alike(firsts)
