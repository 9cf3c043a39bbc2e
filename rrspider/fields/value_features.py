"""Describes a column's values, apart from where they stand."""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache
from math import log1p
from statistics import fmean

from rrspider.fields.candidates import Column
from rrspider.fields.cues import cues_in
from rrspider.fields.models import Features, spread_of
from rrspider.fields.value_names import holds_people
from rrspider.parsing.values.amounts import first_amount
from rrspider.parsing.values.kinds import essence, find_date, find_price

SAMPLE = 8  # values
MIN_TITLES = 5  # that show which words every title has
SHORT = 80  # characters: a longer text is no price, date or count, whatever it holds

_TITLE_PARTS = re.compile(r" [-–—|·:»]+ |: ")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_MOMENT = re.compile(
    r"\bago\b|\d:\d\d|^\d+ ?[hdwmy]\b|\b(?:today|yesterday)\b|\b[a-z]{3} \d\d?\b|\b\d\d? [a-z]{3}\b", re.I
)
_TEXT_SHAPES = {
    "sentence": re.compile(r"[.!?…。]$"),
    "fragment": re.compile(r"^[(,.;:|-]|[(,;:|-]$"),
    "lines": re.compile(r"\n"),
    "percent": re.compile(r"%"),
    "per": re.compile(r"/ ?\d* ?[^\W\d]"),
    "one_letter": re.compile(r"^\w$"),
    "one_word": re.compile(r"^\S+$"),
    "lower_case": re.compile(r"^[a-z]"),
    "capitals": re.compile(r"^[^a-z]*[A-Z][^a-z]*$"),
    "person": re.compile(r"^(?:[Bb]y )?[A-Z][a-z]+(?: [A-Z][\w.'-]+){1,2}$"),
    "code": re.compile(r"^(?=.*\d)[A-Z\d][A-Z\d_./-]{3,}$"),
    "stars": re.compile(r"^\D{0,16}[0-5](?:[.,]\d\d?)?(?:\D|$)"),
    "decimal": re.compile(r"\d[.,]\d\d?(?!\d)"),
    "bracketed": re.compile(r"^\(.*\)$"),
    "clock": re.compile(r"\d:\d\d"),
    "zero": re.compile(r"^\D*0+(?:[.,]0+)?\D*$"),
    "reply": re.compile(r"^re: ", re.IGNORECASE),
}
_URL_SHAPES = {
    "query": re.compile(r"\?"),
    "fragment": re.compile(r"#"),
    "person": re.compile(r"/(?:u/|@|~|people/)|[?&]u="),
    "slug": re.compile(r"\w-\w+-\w"),
    "vector": re.compile(r"\.(?:svg|gif)\b"),
    "photo": re.compile(r"\.(?:jpe?g|webp)\b", re.IGNORECASE),
    "scheme": re.compile(r"^(?:mailto|tel):"),
}


def describe_values(column: Column) -> Features:
    texts = column.present[:: len(column.present) // SAMPLE + 1]
    features: Features = {
        f"kind_{column.kind}": 1,
        "fill": column.fill,
        "is_full": column.fill > 0.9,
        "variety": (column.distinct - 1) / (len(column.present) - 1) if len(column.present) > 1 else 0.7,
        "constant": column.is_constant,
        "furniture": column.junk,
        "usual_text": column.place.is_label,
        "part": bool(column.whole),
        "is_whole": column.place.is_whole,
        "main_text": column.place.is_main_text,
        "first_entry": column.is_entry and column.sources[0].entry == 0,
        "filled_in": column.is_spare and len(column.sources) > 1,
        "last_entry": column.sources[0].entry < 0,
    }
    is_url = column.place.attribute in ("href", "src")
    traits = Counter(trait for text in texts for trait in (_of_url(text) if is_url else _of_text(text[: 2 * SHORT])))
    features |= {trait: count / len(texts) for trait, count in traits.items() if 2 * count >= len(texts)}
    if is_url:
        return features | {"url_hosts": len({text.split("/")[2] for text in texts if "//" in text}) > 2}
    joined = "".join(text[:SHORT] for text in texts)
    return features | {
        "length": log1p(column.length),
        f"length_{min(int(column.length).bit_length(), 10)}": 1,
        "length_spread": spread_of([log1p(len(text)) for text in texts]),
        "steady_edge": column.distinct > 2 and any(len({text.split()[end] for text in texts}) == 1 for end in (0, -1)),
        "people": column.kind == "text" and holds_people(column),
        "digits": sum(map(str.isdigit, joined)) / len(joined),
    }


def first_amounts(column: Column) -> list[float]:
    """Return the first number of each of a column's first rows, or 0."""
    return [float(first_amount(text)) if text else 0.0 for text in column.values[: 3 * SAMPLE]]


def echo(column: Column, stated: Column) -> float:
    """Return how well a column's values make up the start, or a whole part, of the title that the page states."""
    shares = []
    for mine, theirs, text in zip(column.essences, stated.essences, stated.values, strict=True):
        if not mine:
            continue
        if not text or mine not in theirs:
            shares.append(0.6 * (len(theirs) > 8 and theirs[:20] in mine and len(mine) < 3 * len(theirs)))
        elif mine in (theirs, essence(_TITLE_PARTS.split(text)[0])):
            shares.append(1.0)
        else:
            shares.append(0.9 * min(1.0, 0.3 + len(mine) / len(theirs) + 0.25 * theirs.startswith(mine)))
    return fmean(shares or [0])


def is_core(column: Column, heading: Column) -> bool:
    """Return whether every heading is this text with the same words around it, as "Blue Door Review" is."""
    if column.distinct < MIN_TITLES or column.length >= heading.length:
        return False
    pairs = zip(column.values, heading.values, strict=True)
    frames = {theirs.replace(mine, "\0") if mine and mine in theirs else "" for mine, theirs in pairs if theirs}
    return len(frames) == 1 and len(frames.pop()) > 3


@lru_cache(8192)
def _of_text(text: str) -> list[str]:
    traits = [f"shape_{name}" for name, pattern in _TEXT_SHAPES.items() if pattern.search(text)]
    if len(text) > SHORT:
        return traits
    numbers = len(_NUMBER.findall(text))
    traits += [f"numbers_{min(numbers, 3)}", *(f"says_{cue}" for cue in cues_in(text))]
    if numbers and (price := find_price(text)):
        traits += ["has_price", "is_price"] if 2 * len(price) > len(text) else ["has_price"]
    elif (numbers and find_date(text)) or _MOMENT.search(text):
        traits.append("has_date")
    return traits


def _of_url(url: str) -> list[str]:
    path = url.split("/", 3)[-1]
    words = re.sub(r"[\w]+-[\w-]+-\w+|\W+", " ", path[:120])
    return [f"url_{name}" for name, pattern in _URL_SHAPES.items() if pattern.search(url)] + [
        f"url_says_{cue}" for cue in cues_in(words)
    ]
