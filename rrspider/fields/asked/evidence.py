"""Says how well a column answers an asked name, by the role and the names that the wrapper's design gave it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from statistics import mean

from rrspider.fields.asked.columns import AskedColumn
from rrspider.fields.asked.picks import PAGE_URL
from rrspider.fields.asked.senses import Sense
from rrspider.fields.roles import ROLES, TITLE, TRUSTED
from rrspider.fields.value_kinds import COUNTED_KINDS, KINDS, lead_to_other_sites
from rrspider.parsing.values.kinds import essence

IN_ROLE = 0.95  # the column has the role that is asked for
NAMED = 0.9  # it has the name
UNNAMED = 0.65  # it has no such name, but its values are like other sites', or are in the page's address
# What is left of that for a column that...
BESIDE_ROLE = 0.75  # lacks the role, which another one has
OWN_WORD = 0.75  # has a label that is at odds with its values' kind, or with its role
WRONG_LINKS = 0.2  # holds links where none are meant
ASIDE = 0.68  # stands among reviews or related products
IN_A_LIST = 0.5  # is about a list's records, and not about the page
LESS_FITTING = 0.85  # is constant, has a label in its texts, is only in the page's head, or is a list for one value
RARE = 0.62  # hardly any page has
MIN_CODE = 5

_ROLE_OF = {role.concept: name for name, role in ROLES.items()}
_OPINIONS = frozenset({"review", "comment"})
_OTHER_PAGES = frozenset(
    """related similar recommended recommendation sponsored comparison advert advertisement also nearby popular trending
    upsell""".split()  # noqa: SIM905
)


def confidence(sense: Sense, column: AskedColumn, columns: Sequence[AskedColumn], peers: Sequence[str]) -> float:
    """Return how sure it is, from 0 to 1, that one of the `columns` is what is meant.

    :param peers: Values that other sites have under the asked name.
    """
    concept = sense.concept
    role = "" if sense.qualifiers else _ROLE_OF.get(concept.key, "")
    if role and column.role == role:
        return sense.weight * IN_ROLE * (OWN_WORD if sense.is_called_otherwise(column) else 1)
    if column.path == PAGE_URL and role != "url":
        return 0.0
    if column.counted and concept.key and concept.kind not in COUNTED_KINDS:
        return 0.0
    chance = NAMED * sense.naming(column) * _suits(sense, column)
    if not column.labelled:
        chance = max(chance, UNNAMED * _like_peers(column, peers), UNNAMED * _in_address(sense, column, columns))
    if not chance:
        return 0.0
    roles = {one.role for one in columns if one.field.role} - {""}
    if role in TRUSTED and roles and not column.labelled:
        return 0.0
    return sense.weight * chance * _standing(sense, column, columns) * (BESIDE_ROLE if role in roles else 1)


def _suits(sense: Sense, column: AskedColumn) -> float:
    """Return how much of a fitting name's worth the values leave."""
    kind = KINDS[sense.concept.kind]
    if sense.concept.key == "sku" and not column.unique and all(len(text) < 3 for text in column.texts):
        return 0.0  # a count of items
    allowed = column.share_of(kind)
    if sense.strict:
        return allowed if kind.links or not column.links else 0.0
    suits = kind.lenience + (1 - kind.lenience) * allowed
    if column.labelled and sense.is_said_by(column.name):
        return max(suits, OWN_WORD)
    is_own_site = sense.concept.kind == "website" and not lead_to_other_sites(column.texts)
    return suits * WRONG_LINKS if column.links and (is_own_site or not kind.links) else suits


def _standing(sense: Sense, column: AskedColumn, columns: Sequence[AskedColumn]) -> float:
    """Return how much is left of a column's worth by where it stands, and by how many pages have it."""
    worth: float = 1 - (1 - RARE) * (1 - column.fill) ** 1.5
    if column.constant or column.unseen or (column.prefixed and sense.concept.key != TITLE):
        worth *= LESS_FITTING
    if _is_aside(sense, column, columns):
        worth *= ASIDE
    if column.above and not any(one.matches(column.above) for one in (sense, *sense.qualifiers)):
        return worth * (IN_A_LIST if column.repeats else LESS_FITTING)
    return worth * LESS_FITTING if sense.concept.key and column.many != sense.concept.many else worth


def _is_aside(sense: Sense, column: AskedColumn, columns: Sequence[AskedColumn]) -> bool:
    """Return whether a column is another thing's. A heading that the page's title stands under too doesn't say so."""
    asked = {word for one in (sense, *sense.qualifiers) for name in (one.said, *one.concept.names) for word in name}
    context = column.context.difference(*(one.context for one in columns if one.role == TITLE))
    return any(words & context and not words & asked for words in (_OPINIONS, _OTHER_PAGES))


def _in_address(sense: Sense, column: AskedColumn, columns: Sequence[AskedColumn]) -> float:
    """Return on what share of the pages a code is part of the page's address, or of its image's."""
    if sense.concept.kind != "code" or not sense.concept.alone or sense.qualifiers:
        return 0.0
    if column.many or column.links or not column.unique or column.share_of(KINDS["code"]) < 1:
        return 0.0
    links = [one for one in columns if one.links and not one.above]
    codes = [(page, essence(texts[0])) for page, texts in enumerate(column.pages) if texts]
    return mean(
        len(code) >= MIN_CODE and any(code in essence(text) for one in links for text in one.pages[page][:1])
        for page, code in codes
    )


def _like_peers(column: AskedColumn, peers: Sequence[str]) -> float:
    """Return how far other sites have the same words under this name, or numbers in the same units."""
    if not peers or not column.texts or column.links:
        return 0.0
    shapes = {shape for shape in map(_shape, peers) if any(map(str.isalpha, shape))}
    shared = [shape for shape in map(_shape, column.texts) if shape in shapes]
    if any("9" in shape for shape in shared):
        return len(shared) / len(column.texts)
    return min(1.0, 2 * len(shared) / len(column.texts)) if len(set(shared)) > 1 else 0.0


def _shape(text: str) -> str:
    return re.sub(r"\d[\d.,]*", "9", text[:100].casefold().replace(" ", ""))
