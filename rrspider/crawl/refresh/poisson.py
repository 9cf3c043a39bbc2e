"""A page that changes at random moments, `rate` times a day on average, `days` after its last visit."""

from __future__ import annotations

import math

SMALL = 1e-3  # expected changes; below it the formulas lose their digits, and their series take over


def freshness(rate: float, days: float) -> float:
    """The chance that the copy is still current."""
    return math.exp(-rate * days)


def age(rate: float, days: float) -> float:
    """For how many days the copy is expected to have been out of date: t - (1 - e^(-λt)) / λ.

    >>> round(age(1 / 7, 7), 3)
    2.575
    """
    changes = rate * days
    return days * (changes / 2 if changes < SMALL else 1 + math.expm1(-changes) / changes)


def age_saved(rate: float, days: float) -> float:
    """What a visit now is worth: t²/2 - (1 - e^(-λt) - λt·e^(-λt)) / λ².

    Mean age is least when every page is visited as this reaches one and the same value.
    """
    changes = rate * days
    if changes < SMALL:
        return days * days * changes / 3
    return days * days * (0.5 - (1 - math.exp(-changes) * (1 + changes)) / (changes * changes))
