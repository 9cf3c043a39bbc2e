"""Names a column by what its values are: a date, a duration, a rank, a count of something."""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache

from rrspider.fields.candidates import Column
from rrspider.fields.value_kinds import KINDS, MAX_LINE, lead_to_other_sites, segments_of
from rrspider.fields.vocabulary import shares_of, vocabulary, words_of
from rrspider.fields.words import concept_of, label_name
from rrspider.parsing.values.kinds import find_date

MOST = 0.7  # of the values
SAMPLE = 20
FEW = 7
MAX_COUNTED = 40  # characters
STEM = 4

_ROLES = {
    "date": r".{0,16}\b(?:ago|назад|geleden|fa|atrás)|(?:vor|il y a|hace|há) .{2,14}|\d+.{1,3}前|yesterday|today",
    "duration": r"PT\d\w+|(?:\d+ ?(?:h|hrs?|hours?|mins?|minut[eo][sn]?|secs?|seconds?|分钟)\.? ?(?:\d+m)?){1,3}",
    "domain": r"(?:[a-z\d-]+\.)+[a-z]{2,6}/?",
    "display_url": r"(?:https?://)?(?:[a-z\d-]+\.)+[a-z]{2,6}(?:/\S+| ?[›>] .*)",
    "rank": r"(?:ranked )?# ?\d[\d,]*",
    "rating": r"(?:rated|rating:?) \d(?:[.,]\d+)? ?(?:out of|of|/) ?(?:5|10)(?: stars)?",
    "file_size": r"\d[\d.,]* ?(?:[kmg]i?b|bytes)",
    "weight": r"\d[\d.,]* ?(?:kg|lbs?|pounds|ounces|oz)\.?",
    "dimensions": r"\d[\d.,]* ?\w{0,2} ?[x×] ?\d[\d.,]*.{0,24}",
}
_ROLE = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _ROLES.items()), re.IGNORECASE)
# A page has many dates, sums and texts, and the models of the roles tell those apart.
_EVIDENT_KINDS = {name for name, kind in KINDS.items() if kind.proof} - {"date", "image", "money", "prose", "rating"}
# Those of them that a text without a digit can be of.
_KINDS_WITHOUT_DIGITS = {"certificate", "email", "ingredient", "organisation", "place", "step", "website"}
_STATE = re.compile(r"[A-Z]{2}(?: \d{5}(?:-\d{4})?)?")
_POSTAL_CODE = re.compile(r"\d{4,5}(?:-\d{4})?|[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}")
_NUMBER = re.compile(r"\d[\d.,:]*(?:[KkMm]\b|万)?")


def kind_name(column: Column) -> str:
    """Return the usual word for values like these, or ""."""
    if column.kind not in ("text", "prose", "number", "url"):
        return column.kind
    if column.length > 120:
        return ""
    name = _name_of_texts(tuple(_sample(column)), column.length < 40)
    is_rank = column.kind == "number" and len(column.present) > 2 and _counts_up(column.present[:SAMPLE])
    return name or ("rank" if is_rank else "")


@lru_cache(1024)
def _name_of_texts(texts: tuple[str, ...], are_short: bool) -> str:
    roles = Counter(found.lastgroup for text in texts if (found := _ROLE.fullmatch(text)))
    roles["date"] += sum(
        len(text) < 36 and 2 * len(find_date(text)) > len(text) for text in texts if not text.isalpha()
    )
    role, count = roles.most_common(1)[0]
    if role and count >= MOST * len(texts):
        return role
    known = Counter(_only_concept_with(text) for text in set(texts) if len(text) < MAX_COUNTED)
    if (name := max(filter(None, known), key=known.__getitem__, default="")) and known[name] > max(
        1, known.total() / 2
    ):
        return name
    stock = vocabulary().concepts["availability"]
    return "availability" if are_short and sum(map(stock.has_value, texts[:5])) > len(texts[:5]) / 2 else ""


def concepts_shown(column: Column) -> list[str]:
    """Return the concepts that most of a column's values show by themselves, as an ISBN or a film's genre does."""
    texts = list(dict.fromkeys(column.present))[:FEW]
    if column.is_constant or column.kind == "image" or (column.kind == "url" and not lead_to_other_sites(texts)):
        return []  # a value that every page has is the site's own: its phone, its logo
    texts = [text[: MAX_LINE + 1] for text in texts]
    most, lines = len(texts) // 2 + 1, [text for text in texts if len(segments_of(text)) == 1]
    kinds = set[str]().union(*map(_kinds_proved_by, lines[: len(lines) - most + 1]))
    known = {concept for text in lines for concept in shares_of(text)}
    if not kinds and not known:
        return []
    hopeful = [one for one in vocabulary().concepts.values() if one in known or (one.alone and one.kind in kinds)]
    shown = (
        one.key
        for text in lines
        for one in hopeful
        if one.is_value(text) or (one.alone and one.kind in kinds and KINDS[one.kind].proves(text) == 1)
    )
    return [key for key, count in Counter(shown).most_common() if count >= most]


@lru_cache(4096)
def _kinds_proved_by(text: str) -> list[str]:
    possible = _EVIDENT_KINDS if _NUMBER.search(text) else _KINDS_WITHOUT_DIGITS
    return [kind for kind in possible if KINDS[kind].proves(text) == 1]


def counted_in(column: Column) -> str:
    """Return the words that stand with the numbers in most values: "1,595 views" gives "views"."""
    texts = _sample(column)
    if column.length > MAX_COUNTED or sum(any(map(str.isdigit, text)) for text in texts) < MOST * len(texts):
        return ""
    names = ["_".join(dict.fromkeys(label_name(_NUMBER.sub(" ", text)).split("_"))) for text in texts]
    stem, count = Counter(tuple(word[:STEM] for word in name.split("_")) for name in names).most_common(1)[0]
    name = max((one for one in names if one.startswith(stem[0]) and one.count("_") + 1 == len(stem)), key=len)
    is_unit = texts[0][0].isdigit() or column.distinct > 1
    return name if count >= MOST * len(texts) and len(stem) <= 3 and is_unit and (len(name) > 1) else ""


def part_name(part: Column, parts: list[Column], whole: Column) -> str:
    """Return the usual word for a part of an address, a range or a person's name, or ""."""
    name, place = whole.names[0].text, parts.index(part)
    concept = concept_of(name)
    if whole.kind in ("address", "location") or (concept and concept.kind in ("address", "place")):
        states = [n for n, one in enumerate(parts) if _mostly(_STATE, one)]
        if _mostly(_POSTAL_CODE, part) and place:
            return "postal_code"
        if states and place in (states[0], states[0] - 1):
            return "state" if place in states else "city"
        return "street" if part.kind == "address" else ""
    if len(parts) == 2 and _mostly(_STATE, parts[1]) and parts[0].kind == "text" and ", " in part.sources[0].delimiters:
        return ("city", "state")[place]
    if len(parts) == 2 and all(one.kind == "price" for one in parts) and not any(one.label for one in parts):
        return f"{('min', 'max')[place]}_{name}" if part.sources[0].delimiters[0].strip() in "-–—" else ""
    is_inverted = len(parts) == 2 and part.sources[0].delimiters == (", ",)
    return ("last_name", "first_name")[place] if is_inverted and holds_people(parts[1]) else ""


def holds_people(column: Column) -> bool:
    """Return whether the values are short, and many start with a common given name."""
    texts = _sample(column)
    return (
        column.length < 25
        and sum(text.split()[0].lower() in vocabulary().given_names for text in texts) > len(texts) / 3
    )


def _only_concept_with(text: str) -> str:
    """Return the one concept that has this value, as "manual" is a transmission, or ""."""
    concepts = vocabulary().with_value.get(words_of(text), [])
    return concepts[0].key if len(concepts) == 1 else ""


def _mostly(pattern: re.Pattern[str], column: Column) -> bool:
    texts = _sample(column)
    return sum(bool(pattern.fullmatch(text)) for text in texts) >= MOST * len(texts)


def _sample(column: Column) -> list[str]:
    return column.present[:: len(column.present) // SAMPLE + 1]


def _counts_up(texts: list[str]) -> bool:
    numbers = [text.strip("#().[] ") for text in texts]
    steps = [int(b) - int(a) for a, b in zip(numbers, numbers[1:], strict=False) if a.isdecimal() and b.isdecimal()]  # noqa: RUF007
    return steps.count(1) >= MOST * (len(texts) - 1)
