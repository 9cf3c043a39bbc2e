"""How much each part of a page counts towards its score."""

from __future__ import annotations

import json
from importlib.resources import files
from typing import NamedTuple

from rrspider.junk.model import Counts, JunkKind

# A notice says what it is in its title and first lines, in few words. Spam is long, and pads itself with other text.
KINDS_OF = {
    "notices": (JunkKind.PARKED, JunkKind.ERROR, JunkKind.BLOCKED, JunkKind.PLACEHOLDER),
    "spam": (JunkKind.SPAM,),
}


class JunkFamily(NamedTuple):
    """Kinds of junk that are told from good pages in the same way."""

    kinds: tuple[JunkKind, ...]
    prior: float
    weights: dict[str, tuple[float, float]]  # part -> the weight of its words for junk, and of those against


def families_for(counts: Counts) -> list[JunkFamily]:
    """Return the weights that training/junk/fit_weights.py fitted. A model of version 0.1 keeps that version's."""
    name = "junk-weights.json" if "lines" in counts else "junk-weights-0.1.json"
    stored = json.loads(files("rrspider.data").joinpath(name).read_text("utf-8"))
    return [JunkFamily(KINDS_OF[family], weights.pop("prior"), weights) for family, weights in stored.items()]
