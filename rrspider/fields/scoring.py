"""Applies the fitted model: boosted decision trees, which training/fields/fit.py writes."""

from __future__ import annotations

import json
from functools import cache
from importlib.resources import files
from math import exp
from typing import Any

from rrspider.fields.features import Features


def score(features: Features) -> float:
    """Return the chance that a column with these features is a fact of the page, under a fair name."""
    model = _model()
    total: float = model["base"]
    for node in model["trees"]:
        while type(node) is list:  # a feature, a threshold, and the branches for at most and for more
            node = node[2] if features.get(node[0], 0.0) <= node[1] else node[3]
        total += node
    return 1 / (1 + exp(-total))


@cache
def _model() -> Any:
    return json.loads((files("rrspider.data") / "column-model.json").read_text("utf-8"))
