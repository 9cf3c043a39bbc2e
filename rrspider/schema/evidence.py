"""How sure we are that a column is what a sense means. Each sign is a chance from 0 to 1, and they add up as such."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache, cached_property
from math import prod
from statistics import mean

from rrspider.schema.columns import Column
from rrspider.schema.kinds import COUNTED_KINDS, KINDS, Kind
from rrspider.schema.picks import PAGE_URL
from rrspider.schema.senses import Sense
from rrspider.schema.titles import opens_title, title_signs
from rrspider.schema.vocabulary import vocabulary
from rrspider.schema.words import words_of

NAMING = 0.9  # a name alone is never quite certain, so that other signs can still tell two of them apart
KNOWN_VALUES = 0.7
PEER_VALUES = 0.65
PEER_SHAPE = 0.55
OWN_WORD = 0.75  # a column that the page labels with the very name that was asked is taken, whatever it holds
OPENS_TITLE = 0.6
UNNAMED, NAMED = (
    0.4,
    0.75,
)  # with so little from its names a column is called something else, and its values count less:
STRANGELY_LABELLED, OTHERWISE_LABELLED, CONTRARILY_LABELLED = 0.78, 0.6, 0.3
NOT_THE_FIRST = 0.85  # of its kind on the page
REPEATED = 0.2  # the most that a price or code loses for recurring from page to page, as an advert's does
ASIDE = 0.8  # among reviews or related products, an author or a price is someone else's
UNSEEN = 0.75
PREFIXED = 0.9
IN_A_LIST = 0.5  # what is in a record is about that record, not about the page
LIST_FOR_ONE = 0.85
WRONG_LINKS = 0.2
CONSTANT = 0.85
LATE = 0.12  # the most that a column loses for standing late
HALF_LATE = 15  # the rank at which it loses half of that
RARE = 0.38  # the most that it loses for being on few pages
MAX_VALUE_WORDS = 8

_OPINIONS = frozenset({"review", "comment"})
_OTHER_PAGES = frozenset({"related", "similar", "recommended", "recommendation", "sponsored", "comparison", "advert"})


class Judge:
    def __init__(self, columns: Sequence[Column]) -> None:
        self._columns = columns
        self._shares = cache(_shares)
        self._first = cache(self._first_of)

    def confidence(self, sense: Sense, column: Column, peers: Sequence[str]) -> float:
        """`peers` are values that other sites have under this name."""
        concept = sense.concept
        kind = KINDS[concept.kind]
        if column.path == PAGE_URL and (concept.key != "url" or sense.qualifiers):
            return 0.0
        if column.counted and concept.key and concept.kind not in COUNTED_KINDS:
            return 0.0
        naming = sense.naming(column)
        signs = [self._by_values(sense, column, kind), _like_peers(column, peers)] if naming or not column.label else []
        if not naming and not any(signs):
            return 0.0
        doubt = _doubt(sense, column)
        doubt += (1 - doubt) * min(max(naming - UNNAMED, 0) / (NAMED - UNNAMED), 1)
        chance = 1 - (1 - NAMING * naming * self._suits(sense, column, kind)) * prod(1 - one * doubt for one in signs)
        return sense.weight * chance * _standing(sense, column)

    def _suits(self, sense: Sense, column: Column, kind: Kind) -> float:
        """How much of a fitting name's worth the values leave."""
        suits = kind.lenience + (1 - kind.lenience) * self._shares(kind, column)[1]
        if column.labelled and column.name == sense.said and not sense.qualifiers:
            return max(suits, OWN_WORD)
        wrong = column.links and (not kind.links or (sense.concept.kind == "website" and not _leads_away(column)))
        return suits * WRONG_LINKS if wrong else suits

    def _by_values(self, sense: Sense, column: Column, kind: Kind) -> float:
        concept = sense.concept
        if sense.qualifiers and not sense.implied:
            return 0.0
        if concept.key == "title":
            return self._titles.get(column, 0.0)
        if concept.key == "brand":
            return OPENS_TITLE * opens_title(column, self._titles)
        if concept.values:
            return KNOWN_VALUES * _known_share(column, concept.values)
        if not kind.proof or column.constant or (concept.kind == "website" and not _leads_away(column)):
            return 0.0  # a value that every page has is the site's own: its phone, its logo
        share = self._shares(kind, column)[0] * (1 if concept.alone else 1 / 2)
        return share and kind.proof * share * (1 if column is self._first(kind) else NOT_THE_FIRST)

    def _first_of(self, kind: Kind) -> Column | None:
        plain = (column for column in self._columns if not (column.constant or column.unseen or column.above))
        return next((one for one in plain if one.path != PAGE_URL and self._shares(kind, one)[0] > 1 / 2), None)

    @cached_property
    def _titles(self) -> dict[Column, float]:
        return title_signs(self._columns)


def _shares(kind: Kind, column: Column) -> tuple[float, float]:
    """How far the values prove to be of the kind, and how far they may be."""
    texts = column.texts
    return (mean(map(kind.proves, texts)), mean(map(kind.allows, texts))) if texts else (0.0, 1.0)


def _leads_away(column: Column) -> bool:
    """Most links stay on the site, or go to one partner of it."""
    hosts = {text.split("/")[2] if "://" in text else text for text in column.texts}
    return len(hosts) * 2 > len(column.texts) > 1


def _doubt(sense: Sense, column: Column) -> float:
    """How much the values still count in a column that is called something else."""
    if sense.concept.unless & set(column.name):
        return CONTRARILY_LABELLED
    if not column.labelled:
        return 1.0
    return OTHERWISE_LABELLED if vocabulary().named(column.name) else STRANGELY_LABELLED


def _standing(sense: Sense, column: Column) -> float:
    worth = (1 - LATE * column.rank / (column.rank + HALF_LATE)) * (1 - RARE * (1 - column.fill))
    worth *= (CONSTANT if column.constant else 1.0) * (UNSEEN if column.unseen else 1.0)
    worth *= 1 - REPEATED * max(1 - 2 * column.variety, 0) if sense.concept.kind in ("money", "code") else 1.0
    worth *= ASIDE if _is_aside(sense, column) else 1.0
    worth *= PREFIXED if column.prefixed and sense.concept.kind != "title" else 1.0
    if column.above and not any(any(one.matches(column.above)) for one in (sense, *sense.qualifiers)):
        return worth * (IN_A_LIST if column.repeats else LIST_FOR_ONE)
    return worth * (LIST_FOR_ONE if column.many != sense.concept.many and sense.concept.key else 1.0)


def _is_aside(sense: Sense, column: Column) -> bool:
    asked = {word for one in (sense, *sense.qualifiers) for name in (one.said, *one.concept.names) for word in name}
    return any(words & column.context and not words & asked for words in (_OPINIONS, _OTHER_PAGES))


def _known_share(column: Column, values: frozenset[tuple[str, ...]]) -> float:
    def known(text: str) -> bool:
        words = words_of(text) if len(text) < 100 else ()
        runs = (words[start : start + length] for length in (1, 2, 3) for start in range(len(words)))
        return len(words) <= MAX_VALUE_WORDS and any(run in values and len(run) * 4 >= len(words) for run in runs)

    return min(1.0, 1.25 * mean(map(known, column.texts))) if column.texts else 0.0


def _like_peers(column: Column, peers: Sequence[str]) -> float:
    """Other sites have the same words under this name, or numbers in the same units."""
    if not peers or not column.texts or column.links:
        return 0.0
    values = {text.casefold() for text in peers if not any(map(str.isdigit, text))}
    shared = {text.casefold() for text in column.texts} & values
    same = sum(text.casefold() in shared for text in column.texts) / len(column.texts) if len(shared) > 1 else 0.0
    shapes = {
        shape for text in peers if re.search(r"[^\W_]", (shape := _shape(text)).replace("9", "")) and "9" in shape
    }
    return max(PEER_VALUES * min(1.0, 2 * same), PEER_SHAPE * mean(_shape(text) in shapes for text in column.texts))


def _shape(text: str) -> str:
    return re.sub(r"\d[\d.,]*", "9", text[:100].casefold().replace(" ", ""))
