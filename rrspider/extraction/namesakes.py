"""Gives different records different ids, where their keys are the same and they stand on different pages."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Sequence
from itertools import count
from typing import Any, NamedTuple

from rrspider.extraction.data_paths import Data
from rrspider.extraction.record_keys import lasting_values
from rrspider.parsing.values.sameness import disagreements


class KeyHolder(NamedTuple):
    """A record that has a key."""

    number: int  # the first bears the key's own id
    page: str  # where it was last seen
    run: int
    lasting: dict[str, Any]


class Namesakes:
    """Remembers the records that bear each key, so that each keeps its id in whatever order the pages come."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def told_apart(
        self, identities: Sequence[str], records: Sequence[Data], template: str, page: str, run: int | None
    ) -> list[str]:
        """Return the identities, with a number on those that another record bears. Without `run`, nothing is noted."""
        found = []
        for identity, record in zip(identities, records, strict=True):
            is_linked = "\nhttp" in identity
            own = KeyHolder(0, page, run or 0, lasting_values(record, is_linked=is_linked))
            rows = self._db.execute(_BEARERS, (identity, template))
            bearers = [KeyHolder(number, seen_on, seen_in, json.loads(text)) for number, seen_on, seen_in, text in rows]
            own = own._replace(number=_number(own, bearers, is_linked))
            if run is not None and own not in bearers:
                values = (identity, template, *own[:3], json.dumps(own.lasting))
                self._db.execute("REPLACE INTO bearers VALUES (?, ?, ?, ?, ?, ?)", values)
            found.append(f"{identity}\n{own.number}" if own.number else identity)
        return found


_BEARERS = "SELECT number, page, run, json FROM bearers WHERE identity = ? AND template = ? ORDER BY number"


def _number(own: KeyHolder, bearers: list[KeyHolder], is_linked: bool) -> int:
    """Return the number of the record that it agrees with, or that it is an edit of, or else a new one.

    A link seldom leads to two records, so under one link a record is another only beside one of the same run.
    """
    same = (one for one in bearers if not disagreements(own.lasting, one.lasting))
    edited = (one for one in bearers if one.page == own.page)
    moved = (one for one in bearers if is_linked and one.run != own.run)
    taken = {one.number for one in bearers}
    known = next((one.number for group in (same, edited, moved) for one in group), None)
    return next(number for number in count() if number not in taken) if known is None else known
