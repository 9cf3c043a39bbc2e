"""A limit on the work of learning. It counts steps and not seconds, so that the same samples give the same wrapper."""

from __future__ import annotations

STEPS = 40_000_000  # some ten seconds; twenty large shop pages take a tenth of it
REGION_STEPS = 6_000_000  # for the children of one element, so that one wild region leaves enough for the others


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
