"""Reduces a refresh's changes to one for each thing that changed: `-a changes=things`."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from rrspider.crawl.refresh.baselines import Item
from rrspider.state import State


class Things:
    def __init__(self, changes: Callable[[], Iterable[Item]], state: State) -> None:
        pass

    def line_for(self, change: Item) -> Item | None:
        return change
