"""Estimates whether a template's main table is ready to use, from what the fitted models were unsure of."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from math import exp, log1p
from typing import NamedTuple

from rrspider.extraction.data_paths import Data, paths_of
from rrspider.fields.roles import PRICE, RIVAL, TITLE
from rrspider.wrapper import Model
from rrspider.wrapper.field_candidates import MAIN_LIST

# From training/fields/grades.py.
BIAS = 2.44
WEIGHTS = {
    "list": 0.87,
    "no list": 3.88,
    "unsure": 0.96,
    "rival": 1.35,
    "missed": 2.76,
    "sparse": 0.26,
    "untitled": 0.59,
    "unlinked": 0.87,
    "wide": 0.67,
}
READY = 0.70  # the chance that a table needs

CORE = (TITLE, "url", PRICE, "author", "date", "text")


class Doubt(NamedTuple):
    size: float
    reason: str


def doubts_about(model: Model, rows: Sequence[Data], fixed: Collection[str] = ()) -> dict[str, Doubt]:
    """Return the evidence against the table that has these rows. The columns that the user has `fixed` give none."""
    fields = next((one.children for path, one in paths_of(model.fields) if path == model.main_list), model.fields)
    names = {one.role: one.name for one in fields if one.role in CORE}
    roles = [role for role in CORE if role not in fixed and names.get(role) not in fixed]
    chances = {role: model.chances.get(role, 0.0) for role in roles}
    fills = {role: sum(bool(row.get(names[role])) for row in rows) / len(rows) for role in roles if role in names}
    unsure = [Doubt(1 - chances[role], f"{names[role]} may be the wrong column") for role in fills]
    rival = model.chances.get(TITLE + RIVAL, 0.0) if TITLE in roles else 0.0
    misread = 1 - model.chances.get(MAIN_LIST, 1.0)
    missed = [Doubt(chances[role], f"it may have a {role} that was not named") for role in roles if role not in names]
    sparse = [Doubt((1 - fill) ** 0.5, f"{names[role]} is in {fill:.0%} of its rows") for role, fill in fills.items()]
    lacking = [] if "text" in names else [role for role in roles if role not in names]  # a post needs no title or link
    return {
        "list": Doubt(misread if model.main_list else 0.0, "its rows may not be those of the page's main list"),
        "no list": Doubt(0.0 if model.main_list else misread**0.5, "its pages may be lists, and not one thing each"),
        "unsure": _together(unsure),
        "rival": Doubt(rival, "another column may be its title"),
        "missed": _together(missed),
        "sparse": _together(sparse),
        "untitled": Doubt(float(TITLE in lacking), "its rows have no title"),
        "unlinked": Doubt(float("url" in lacking and bool(model.main_list)), "its rows have no link"),
        "wide": Doubt(log1p(sum(one.origin == "position" for one in fields)), "many of its columns have no name"),
    }


def _together(doubts: Sequence[Doubt]) -> Doubt:
    return Doubt(sum(doubt.size for doubt in doubts), max(doubts).reason if doubts else "")


def readiness(model: Model, rows: Sequence[Data], fixed: Collection[str] = ()) -> tuple[float, str]:
    """Return the chance that the table is ready to use, and the weightiest reason why it may not be."""
    if not rows or not model.chances:
        return 1.0, ""
    doubts = [Doubt(WEIGHTS[name] * size, why) for name, (size, why) in doubts_about(model, rows, fixed).items()]
    return 1 / (1 + exp(sum(doubt.size for doubt in doubts) - BIAS)), max(doubts).reason
