"""How sure we are that a column is what a sense means. Each sign is a chance from 0 to 1, and they add up as such."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from math import prod
from statistics import mean

from rrspider.fields.asked.columns import Column
from rrspider.fields.asked.kinds import COUNTED_KINDS, KINDS, Kind
from rrspider.fields.asked.picks import PAGE_URL
from rrspider.fields.asked.senses import Sense
from rrspider.fields.roles import ROLES, TITLE, TRUSTED
from rrspider.fields.vocabulary import Concept, vocabulary
from rrspider.parsing.values.kinds import essence

NAMING = 0.9  # a name alone is never quite certain, so that other signs can still tell two of them apart
KNOWN_VALUES = 0.7
PEER_VALUES = 0.65
PEER_SHAPE = 0.55
OWN_WORD = 0.75  # a column that the page labels with the very name that was asked is taken, whatever it holds
IN_ROLE = 0.95  # the wrapper has given it the role that is asked for
BESIDE_ROLE = 0.75  # of its confidence, where another column has that role
PEOPLE = 0.64
IN_ADDRESS = 0.66
ENOUGH_KNOWN = 0.6  # no list of values is complete: so large a share of a column's says as much as all
ENOUGH_GIVEN_NAMES = 0.35
UNNAMED, NAMED = 0.4, 0.75
# With so little from its names a column is called something else, and its values count less:
STRANGELY_LABELLED, OTHERWISE_LABELLED, CONTRARILY_LABELLED = 0.78, 0.6, 0.3
UNRIVALLED = 0.92  # a label that we don't know, on the only column that could be meant
NOT_THE_FIRST = 0.85  # of its kind on the page
LEADING, LEADING_RANK = 0.4, 4  # a value that stands by the title needs no label, and often has none
REPEATED = 0.2  # the most that a price or code loses for recurring from page to page, as an advert's does
ASIDE = 0.68  # among reviews or related products, an author or a price is someone else's
UNSEEN = 0.75
PREFIXED = 0.9
IN_A_LIST = 0.5  # what is in a record is about that record, not about the page
LIST_FOR_ONE = 0.85
WRONG_LINKS = 0.2
CONSTANT = 0.85
LATE = 0.12  # the most that a column loses for standing late
HALF_LATE = 15  # the rank at which it loses half of that
RARE = 0.38  # the most that it loses for being on few pages
MIN_CODE = 5
CRAWL_DAYS = 2
TODAY = 0.6  # a date without a label that most pages share is the day of the crawl

_ROLE_OF = {role.concept: name for name, role in ROLES.items()}
_OPINIONS = frozenset({"review", "comment"})
_OTHER_PAGES = frozenset(
    """related similar recommended recommendation sponsored comparison advert advertisement also nearby popular trending
    upsell""".split()  # noqa: SIM905
)


class Judge:
    def __init__(self, columns: Sequence[Column]) -> None:
        self._columns = columns
        self._roles = {column.role for column in columns if column.field.role} - {""}
        self._titles = [column for column in columns if column.role == TITLE]
        self._shares = cache(_shares)
        self._rivals = cache(self._rivals_of)
        self._values = cache(self._by_values)

    def confidence(self, sense: Sense, column: Column, peers: Sequence[str]) -> float:
        """`peers` are values that other sites have under this name."""
        role = "" if sense.qualifiers else _ROLE_OF.get(sense.concept.key, "")
        if role and column.role == role:
            return sense.weight * IN_ROLE
        is_told = column.labelled or column.path == PAGE_URL
        if role in TRUSTED and self._roles and not is_told:
            return 0.0
        return self._by_signs(sense, column, peers) * (BESIDE_ROLE if role in self._roles else 1)

    def _by_signs(self, sense: Sense, column: Column, peers: Sequence[str]) -> float:
        concept = sense.concept
        kind = KINDS[concept.kind]
        if column.path == PAGE_URL and (concept.key != "url" or sense.qualifiers):
            return 0.0
        if column.counted and concept.key and concept.kind not in COUNTED_KINDS:
            return 0.0
        naming = sense.naming(column)
        signs = [self._values(sense, column), _like_peers(column, peers)] if naming or not column.label else []
        if not naming and not any(signs):
            return 0.0
        doubt = self._doubt(sense, column)
        doubt += (1 - doubt) * min(max(naming - UNNAMED, 0) / (NAMED - UNNAMED), 1)
        chance = 1 - (1 - NAMING * naming * self._suits(sense, column, kind)) * prod(1 - one * doubt for one in signs)
        return sense.weight * chance * self._standing(sense, column)

    def _suits(self, sense: Sense, column: Column, kind: Kind) -> float:
        """How much of a fitting name's worth the values leave."""
        if sense.strict:
            return self._shares(kind, column)[1] * (kind.links or not column.links)
        suits = kind.lenience + (1 - kind.lenience) * self._shares(kind, column)[1]
        if column.labelled and column.name == sense.said and not sense.qualifiers:
            return max(suits, OWN_WORD)
        wrong = column.links and (not kind.links or (sense.concept.kind == "website" and not _leads_away(column)))
        return suits * WRONG_LINKS if wrong else suits

    def _by_values(self, sense: Sense, column: Column) -> float:
        concept = sense.concept
        if (sense.qualifiers and not sense.implied) or sense.strict:
            return 0.0
        if concept.key in (TITLE, "brand"):
            return 0.0
        if concept.kind == "code":
            return IN_ADDRESS * concept.alone * self._in_address(column)
        return max(KNOWN_VALUES * _known_share(column, concept), self._by_kind(concept, column))

    def _by_kind(self, concept: Concept, column: Column) -> float:
        proof = self._proof(concept, column) * (1 if concept.alone else 1 / 2)
        if not proof or any(one.rank < column.rank for one in self._rivals(concept)):
            return proof * NOT_THE_FIRST
        return proof + (1 - proof) * proof * LEADING * (column.rank <= LEADING_RANK and not column.labelled)

    def _proof(self, concept: Concept, column: Column) -> float:
        if column.constant or (concept.kind == "website" and not _leads_away(column)):
            return 0.0  # a value that every page has is the site's own: its phone, its logo
        kind = KINDS[concept.kind]
        if concept.kind == "person" and column not in self._titles:
            return PEOPLE * self._shares(kind, column)[0] * _given_names(column)
        return kind.proof and kind.proof * self._shares(kind, column)[0]

    def _rivals_of(self, concept: Concept) -> list[Column]:
        """The columns that could be it by their values, and that nothing speaks against."""
        plain = (one for one in self._columns if not (one.unseen or one.above or one.label or one.path == PAGE_URL))
        return [
            one
            for one in plain
            if max(self._proof(concept, one), KNOWN_VALUES * _known_share(one, concept)) > UNNAMED
            and not (self._is_aside(Sense((), concept), one) or _is_today(concept, one) or _is_other(concept, one))
        ]

    def _in_address(self, column: Column) -> float:
        """A code that is part of the page's address, or of its image's, is what the site knows the page by."""
        if column.many or column.links or column.variety < 1 or self._shares(KINDS["code"], column)[0] < 1:
            return 0.0
        links = [one for one in self._columns if one.links and not one.above]
        codes = [(page, essence(texts[0])) for page, texts in enumerate(column.pages) if texts]
        return mean(
            len(code) >= MIN_CODE and any(code in essence(text) for one in links for text in one.pages[page][:1])
            for page, code in codes
        )

    def _doubt(self, sense: Sense, column: Column) -> float:
        """How much the values still count in a column that is called something else."""
        if sense.concept.unless & set(column.name):
            return CONTRARILY_LABELLED
        if not column.labelled:
            return 1.0
        if _is_other(sense.concept, column):
            return OTHERWISE_LABELLED
        distinctive = KINDS[sense.concept.kind].proof and not sense.concept.values
        return UNRIVALLED if distinctive and self._rivals(sense.concept) == [column] else STRANGELY_LABELLED

    def _standing(self, sense: Sense, column: Column) -> float:
        worth: float = (1 - LATE * column.rank / (column.rank + HALF_LATE)) * (1 - RARE * (1 - column.fill) ** 1.5)
        worth *= (CONSTANT if column.constant else 1.0) * (UNSEEN if column.unseen else 1.0)
        worth *= 1 - REPEATED * max(1 - 2 * column.variety, 0) if sense.concept.kind in ("money", "code") else 1.0
        worth *= (ASIDE if self._is_aside(sense, column) else 1.0) * (TODAY if _is_today(sense.concept, column) else 1)
        worth *= PREFIXED if column.prefixed and sense.concept.kind != "title" else 1.0
        if column.above and not any(one.matches(column.above) for one in (sense, *sense.qualifiers)):
            return worth * (IN_A_LIST if column.repeats else LIST_FOR_ONE)
        return worth * (LIST_FOR_ONE if column.many != sense.concept.many and sense.concept.key else 1.0)

    def _is_aside(self, sense: Sense, column: Column) -> bool:
        """A heading such as "Sponsored" may stand before the page's own values too: then the title is under it."""
        asked = {word for one in (sense, *sense.qualifiers) for name in (one.said, *one.concept.names) for word in name}
        if column in self._titles and column.cue:  # "Review of X" is about X
            return False
        context = column.context.difference(*(title.context for title in self._titles if column.labelled))
        return any(words & context and not words & asked for words in (_OPINIONS, _OTHER_PAGES))


def _shares(kind: Kind, column: Column) -> tuple[float, float]:
    """How far the values prove to be of the kind, and how far they may be."""
    texts = column.texts
    return (mean(map(kind.proves, texts)), mean(map(kind.allows, texts))) if texts else (0.0, 1.0)


def _leads_away(column: Column) -> bool:
    """Most links stay on the site, or go to one partner of it."""
    hosts = {text.split("/")[2] if "://" in text else text for text in column.texts}
    return len(hosts) * 2 > len(column.texts) > 1


def _is_other(concept: Concept, column: Column) -> bool:
    """Its label is that of something else."""
    if concept.unless & set(column.name):
        return True
    name = column.name if vocabulary().named(column.name) else column.name[-1:]
    named = vocabulary().named(name) if column.labelled else []
    return bool(named) and concept not in named and name not in concept.near + concept.perhaps


def _is_today(concept: Concept, column: Column) -> bool:
    days = set(column.texts)
    return concept.kind == "date" and not column.labelled and len(days) <= min(CRAWL_DAYS, len(column.texts) / 3)


def _known_share(column: Column, concept: Concept) -> float:
    known = concept.values and column.texts
    return min(1.0, mean(map(concept.has_value, column.texts)) / ENOUGH_KNOWN) if known else 0.0


def _given_names(column: Column) -> float:
    """Firms and places have capitals too."""
    known = vocabulary().given_names
    share = mean(not known.isdisjoint(text.casefold().split()[:2]) for text in column.texts) if column.texts else 0
    return min(1.0, share / ENOUGH_GIVEN_NAMES)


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
