"""Finds the same records in two lists whose columns have different names."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rrspider.parsing.values.kinds import kind_of
from rrspider.parsing.values.sameness import same_value

Data = Mapping[str, Any]

TELLING = 12  # characters that two records must share to be one: more than a price and a rating have
AGREEING = 0.8  # of the shared records, two columns must agree on this share to be one
MAX_COMPARED = 30  # records of one page


def texts_in(data: Data) -> dict[str, str]:
    """Return the filled fields that are no lists."""
    return {name: value for name, value in data.items() if isinstance(value, str) and value}


def records_in(data: Data) -> dict[str, list[Data]]:
    """Return the filled lists of records."""
    lists = {name: value for name, value in data.items() if isinstance(value, list) and value}
    return {name: value for name, value in lists.items() if isinstance(value[0], Mapping)}


def digest(value: object) -> str:
    return hashlib.blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=12).hexdigest()


def same_records(ours: Sequence[Data], theirs: Sequence[Data]) -> list[tuple[Data, Data]]:
    """Return the pairs of records that share most of their wording, under whatever names."""
    others = [(record, _wording(record)) for record in theirs[:MAX_COMPARED]]
    pairs = []
    for record in ours[:MAX_COMPARED] if others else ():
        own = _wording(record)
        twin, wording = max(others, key=lambda other: _length(own & other[1]))
        if _length(own & wording) >= max(TELLING, AGREEING * min(_length(own), _length(wording))):
            pairs.append((record, twin))
    return pairs


def matching_columns(pairs: Iterable[tuple[Data, Data]]) -> dict[str, str]:
    """Return, for each column of the first records, the column of the second that has the same values.

    >>> matching_columns([({"by": "Ann", "says": "Good", "votes": "1"}, {"author": "Ann", "text": "Good"})])
    {'by': 'author', 'says': 'text'}
    """
    agreed: Counter[tuple[str, str]] = Counter()
    filled: Counter[tuple[bool, str]] = Counter()
    for ours, theirs in ((texts_in(one), texts_in(other)) for one, other in pairs):
        filled.update([*((True, name) for name in ours), *((False, name) for name in theirs)])
        agreed.update((name, other) for name in ours for other in theirs if same_value(ours[name], theirs[other]))
    columns: dict[str, str] = {}
    for (name, other), count in sorted(agreed.items(), key=lambda item: (-item[1], item[0][0] != item[0][1])):
        is_free = name not in columns and other not in columns.values()
        if is_free and count >= AGREEING * max(filled[True, name], filled[False, other]):
            columns[name] = other
    return columns


def renamed(record: Data, columns: Mapping[str, str]) -> dict[str, Any]:
    """Return the record under the other list's names. A column that has no match keeps its name, if that is free."""
    taken = set(columns.values())
    return {columns.get(name, f"{name}_2" if name in taken else name): value for name, value in record.items()}


def _wording(record: Data) -> set[str]:
    return {text for text in texts_in(record).values() if not text.startswith("http") and kind_of(text) != "price"}


def _length(texts: set[str]) -> int:
    return sum(map(len, texts))
