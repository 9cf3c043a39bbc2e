"""Decides whether a family of URLs is still worth fetching, by how many of its pages in a row gave nothing."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import NamedTuple

MAX_FAMILIES = 50_000
MAX_SHOWN = 60  # characters of a family in a reason
TRAP = "a trap: "  # starts a reason


class Family(NamedTuple):
    """URLs that stand or fall together: those of a folder, a parameter, one of its values, or a kind of side page."""

    name: str  # starts with the site
    patience: float  # the barren pages in a row that end it
    reason: str  # for skipping its URLs, as the summary gives it
    lasts: bool = False  # once it has ended, later refreshes leave it out too


class Families:
    """The barren streak of each family. The one that was heard of longest ago is forgotten."""

    def __init__(self, ended: Collection[str] = ()) -> None:
        """Start the table of URL families. `ended` names the families that an earlier process has given up."""
        self.ended = set(ended)
        self._inherited = frozenset(ended)
        self._streaks: dict[str, float] = {}

    def yielded(self, families: Iterable[Family]) -> None:
        for family in families:
            self._set(family.name, 0)
            if family.name not in self._inherited:
                self.ended.discard(family.name)

    def missed(self, families: Iterable[Family], weight: float = 1) -> None:
        """Count a barren page, as so many pages."""
        for family in families:
            self._set(family.name, self._streaks.get(family.name, 0) + weight)

    def was_tried(self, family: Family) -> bool:
        return family.name in self._streaks or family.name in self._inherited

    def spent(self, families: Iterable[Family]) -> Family | None:
        """Return the first of the families whose patience has run out."""
        for family in families:
            if family.name in self._inherited or self._streaks.get(family.name, 0) >= family.patience:
                if family.lasts and len(self.ended) < MAX_FAMILIES:
                    self.ended.add(family.name)
                return family
        return None

    def _set(self, name: str, streak: float) -> None:
        self._streaks.pop(name, None)
        self._streaks[name] = streak
        if len(self._streaks) > MAX_FAMILIES:
            del self._streaks[next(iter(self._streaks))]
