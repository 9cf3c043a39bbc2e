"""A judge with the user's model, threshold and marks."""

from __future__ import annotations

import math
from contextlib import suppress
from pathlib import Path

from rrspider.errors import ArgumentError
from rrspider.spam import Counts, Judge, Mark
from rrspider.state import State

MARKS = "junk_marks"  # the state's note


def load_counts(path: str | Path | None) -> Counts:
    """Without a path, the shipped model. Raises `ArgumentError`."""
    if not path:
        return Counts.shipped()
    try:
        return Counts.loads(Path(path).read_text("utf-8-sig", "replace"))
    except (OSError, ArgumentError) as problem:
        cause = problem.strerror if isinstance(problem, OSError) else problem
        raise ArgumentError(f"cannot use RRSPIDER_SPAM_MODEL {path}: {cause}") from None


def read_threshold(value: object) -> float:
    with suppress(ValueError):
        if not math.isnan(threshold := float(str(value))):
            return threshold
    raise ArgumentError(f"RRSPIDER_SPAM_THRESHOLD must be a number, not {value!r}")


def judge_for(state: State | None, counts: Counts, threshold: float) -> Judge:
    stored = state.notes.get(MARKS, {}) if state else {}
    return Judge(counts, threshold, {key: Mark.from_json(mark) for key, mark in stored.items()})


def save_mark(state: State, key: str, mark: Mark) -> None:
    """It replaces an earlier mark of that page, counts and all."""
    state.notes.set(MARKS, state.notes.get(MARKS, {}) | {key: mark.to_json()})
