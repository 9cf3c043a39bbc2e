"""Applies the fitted models, which training/fields/fit.py writes. Each is a linear model with boosted trees on top."""

from __future__ import annotations

import json
from collections.abc import Sequence
from importlib.resources import files
from itertools import repeat
from math import exp, log, sqrt
from operator import mul
from typing import Any

Features = dict[str, float]

LIST = "main list"  # the names of the models that are not those of a role
LIST_PAGE = "list page"
ROLE = "role"
FACT = "fact"
NAME = "name"
KEEP = "keep"
TELLING = 3  # the value of a feature that is rare and sure: fitting holds back the weight of a larger one less
HOPELESS = -6.0  # below this linear score, the trees are not asked

_models: dict[str, Any] = {}


def chance(model: str, features: Features) -> float:
    """Return the chance that a candidate with these features is what the model is named for."""
    if not _models:
        use(json.loads((files("rrspider.data") / "field-models.json").read_text("utf-8")))
    fitted = _models[model]
    weights = fitted["weights"]
    linear: float = fitted["bias"] + sum(map(mul, map(weights.get, features, repeat(0.0)), features.values()))
    if linear < HOPELESS:
        return 0.0
    total: float = fitted["linear_share"] * linear
    for node in fitted["trees"]:
        while type(node) is list:  # a feature, a threshold, and the branches for at most and for more
            node = node[2] if features.get(node[0], 0.0) <= node[1] else node[3]
        total += node
    return 1 / (1 + exp(-min(max(total, -30), 30)))


def odds(likelihood: float) -> float:
    """Return the logarithm of the odds, as which one model's chance is a feature of the next."""
    return log((likelihood + 0.002) / (1.002 - likelihood))


def spread_of(values: Sequence[float]) -> float:
    """Return the standard deviation. `statistics.pstdev` is exact, and twenty times slower."""
    mean = sum(values) / len(values)
    return sqrt(sum((value - mean) ** 2 for value in values) / len(values))


def use(models: dict[str, Any]) -> None:
    """Apply these models in place of the shipped ones, as fitting does."""
    _models.update(models)
