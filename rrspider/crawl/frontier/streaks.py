"""Decides whether a family of URLs is still worth fetching, by how many of its pages in a row gave nothing."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

MAX_FAMILIES = 50_000


class Streaks:
    """What counts as a family and as a yield is the caller's. The family that was heard of longest ago is forgotten."""

    def __init__(self, counts: Mapping[str, float] = {}, limit: int = MAX_FAMILIES) -> None:
        self.counts = dict(counts)
        self._limit = limit

    def __bool__(self) -> bool:
        return bool(self.counts)

    def was_tried(self, family: str) -> bool:
        return family in self.counts

    def is_spent(self, family: str, patience: float) -> bool:
        return self.counts.get(family, 0) >= patience

    def yielded(self, families: Iterable[str]) -> None:
        for family in families:
            self._set(family, 0)

    def missed(self, families: Iterable[str], weight: float = 1) -> None:
        """Count a page that gave nothing, as so many pages."""
        for family in families:
            self._set(family, self.counts.get(family, 0) + weight)

    def _set(self, family: str, count: float) -> None:
        self.counts.pop(family, None)
        self.counts[family] = count
        if len(self.counts) > self._limit:
            del self.counts[next(iter(self.counts))]
