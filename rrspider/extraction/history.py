"""Remembers what each page gave when it was last read.

Usually that is its stored item. The table `readings` has a row only where it is not: when the items were records, or
were fixed or mapped, when the page once had a value that it now lacks, and when it surprised its wrapper.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from rrspider.extraction.data_paths import Data, filled_paths
from rrspider.state import PageRow, State, Verdict
from rrspider.state.compression import pack_json, unpack_json
from rrspider.wrapper import Reading


@dataclass
class Past:
    template: str
    layout: int | None
    data: Data  # as the wrapper read it
    last_good: Data  # of each top-level field that has lost a value since, the last whole one
    surprised: bool = False  # it surprised its wrapper even then

    @property
    def values(self) -> Data:
        """Return the values to recognise the fields by."""
        return self.last_good | {name: value for name, value in self.data.items() if value}


class ReadingHistory:
    def __init__(self, state: State) -> None:
        self._state = state

    def recall(self, row: PageRow) -> Past | None:
        if row.template is None:
            return None
        found = self._state.db.execute("SELECT zstd FROM readings WHERE page = ?", (row.id,)).fetchone()
        if found:
            return Past(row.template, row.layout, **unpack_json(found[0]))
        items = self._state.pages.items(row.id)
        return Past(row.template, row.layout, (items[0].get("data") if items else None) or {}, {})

    def unchanged(self, template: str) -> Iterator[Data]:
        """Yield what those of the template's pages gave that this run has revisited and found as they were."""
        run, started_at = self._state.notes.get("run", 0), self._state.notes.get("latest", {}).get("started_at", 0)
        query = "SELECT 1 FROM visits WHERE page = ? AND at >= ?"
        for row in self._state.pages.rows(Verdict.KEPT, template=template):
            if row.run < run and self._state.db.execute(query, (row.id, started_at)).fetchone():
                past = self.recall(row)
                assert past is not None
                yield past.data

    def remember(self, row: PageRow, reading: Reading, past: Past | None, *, is_item: bool) -> None:
        """Store the reading if the item won't tell it. `is_item`: the page's one item will hold just this data."""
        last_good = _last_good(past, reading.data) if past else {}
        if last_good or reading.surprised or not is_item:
            packed = pack_json({"data": reading.data, "last_good": last_good, "surprised": reading.surprised})
            self._state.db.execute("REPLACE INTO readings VALUES (?, ?)", (row.id, packed))
        elif row.template is not None:
            self._state.db.execute("DELETE FROM readings WHERE page = ?", (row.id,))


def _last_good(past: Past, data: Data) -> Data:
    def lacks(name: str, old: object) -> bool:
        new = data.get(name)
        return new != old and not filled_paths({name: old}) <= filled_paths({name: new})

    kept = {name: old for name, old in past.last_good.items() if lacks(name, old)}
    return {name: old for name, old in past.data.items() if lacks(name, old)} | kept
