"""What an asked name may mean, and how well a column's names say the same."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from rrspider.schema.columns import Column
from rrspider.schema.kinds import KINDS
from rrspider.schema.vocabulary import Concept, vocabulary
from rrspider.schema.words import Phrase, akin, same_letters

SYNONYM = 0.93  # the user's own word comes first
NEAR = 0.68
AKIN = 0.8
# A column's name is worth this much less for each further word in it.
EXTRA_FILLER, EXTRA_UNKNOWN, EXTRA_MEANING, EXTRA_CONTRARY = 0.98, 0.82, 0.72, 0.3
OTHER_MEANING = 0.6  # the whole name is that of something else: "price range" is no price
CONTRARY_CONTEXT = 0.88
# A qualifier in the asked name may be found only around the column, or be implied.
IN_LIST_NAME, IN_CONTEXT, IMPLIED = 0.95, 0.75, 0.8
MAX_WORDS = 6  # a longer name is only taken as it stands

_PARTIES = frozenset({"company", "seller", "agent", "contact", "organizer", "school", "venue", "author"})
_CONTACTS = frozenset({"phone", "email", "website", "address", "location", "city", "country"})
_VAGUE_HEADS = frozenset({"type", "description", "level", "range", "status", "style", "category", "summary"})
_UNITS = frozenset("usd eur gbp kg lb lbs g oz cm mm m ft km mi sqft sqm min minute hour percent pct".split())  # noqa: SIM905


@dataclass(frozen=True)
class Sense:
    """A concept, perhaps with qualifiers: "seller_phone" is a phone, qualified by seller."""

    said: Phrase  # the user's words for the concept
    concept: Concept
    qualifiers: tuple[Sense, ...] = ()
    weight: float = 1.0
    implied: bool = False  # the qualifiers go without saying

    def naming(self, column: Column) -> float:
        """From 0 to 1."""
        contrary = (self.concept.unless - set(self.said)) & column.context
        worths = (trust * self._says(phrase, column) for phrase, trust in column.phrases.items())
        return max(worths, default=0.0) * (CONTRARY_CONTEXT if contrary else 1.0)

    def matches(self, phrase: Phrase) -> Iterator[tuple[float, frozenset[str]]]:
        """Each name of the concept that is in the phrase: what it is worth, and the words that it takes up."""
        if same_letters(self.said, phrase):
            yield 1.0, frozenset(phrase)
        words = frozenset(phrase)
        yield from ((worth, name) for name, worth in _names(self.said, self.concept) if name <= words)
        if len(self.said) == 1 and (alike := {word for word in phrase if self._is_akin(word)}):
            yield AKIN, frozenset(alike)

    def around(self, column: Column) -> float:
        """How far it is said by the list that the column is in, or by the column's other names."""
        places = ((column.above, IN_LIST_NAME), (tuple(column.context), IN_CONTEXT))
        return max((worth * scale for words, scale in places for worth, _ in self.matches(words)), default=0.0)

    def _is_akin(self, word: str) -> bool:
        """Publisher and published are two concepts, however alike."""
        return akin(word, self.said[0]) and not (self.concept.key and vocabulary().named((word,)))

    def _says(self, phrase: Phrase, column: Column) -> float:
        best = 0.0
        for worth, used in self.matches(phrase):
            for qualifier in self.qualifiers:
                found, more = max(qualifier.matches(phrase), key=lambda match: match[0], default=(0.0, frozenset()))
                worth *= found or max(qualifier.around(column), IMPLIED * self.implied)
                used |= more
            best = max(best, worth * self._beside(phrase, used))
        return best

    def _beside(self, phrase: Phrase, used: frozenset[str]) -> float:
        extras = [word for word in phrase if word not in used]
        named = vocabulary().named(phrase)
        worth = OTHER_MEANING if extras and named and self.concept not in named else 1.0
        for word in extras:
            worth *= EXTRA_CONTRARY if word in self.concept.unless else _cost(word)
        return worth


def senses_of(name: str, others: Sequence[str] = ()) -> list[Sense]:
    """`others` are the names that are asked for with it."""
    known = vocabulary()
    phrase = known.phrase(name) or (name,)
    senses = list(_readings(phrase))
    titled = any(_means_title(known.phrase(other)) for other in others)
    if not titled and (_may_be_title(phrase) or any(("title",) in sense.concept.near for sense in senses)):
        senses.append(Sense(("title",), known.concepts["title"], weight=IMPLIED))
    return senses


def _readings(phrase: Phrase) -> Iterator[Sense]:
    """The name as it stands, and without a first or last word that may go without saying."""
    known = vocabulary()
    concepts = known.named(phrase)
    yield from [Sense(phrase, concept) for concept in concepts] or [_compound(phrase)]
    if len(phrase) == 1 or len(phrase) > MAX_WORDS:
        return
    if phrase[0] in known.subjects:
        yield from _weighted(phrase[1:], NEAR if concepts and phrase[1:] != ("title",) else SYNONYM)
    elif not concepts and _adds_nothing(phrase[0], phrase[1:]):
        yield from _weighted(phrase[1:], SYNONYM)
    if not concepts and _adds_nothing(phrase[-1], phrase[:-1]):
        yield from _weighted(phrase[:-1], SYNONYM)
    elif not concepts and phrase[-1] in _VAGUE_HEADS:
        yield from _weighted(phrase[:-1], IMPLIED)


def _weighted(phrase: Phrase, weight: float) -> Iterator[Sense]:
    return (replace(sense, weight=sense.weight * weight) for sense in _readings(phrase))


def _adds_nothing(word: str, rest: Phrase) -> bool:
    kinds = {concept.kind for concept in vocabulary().named(rest)}
    if word in ("url", "link"):
        return any(KINDS[kind].links for kind in kinds)
    if word in ("number", "code", "amount", "year", "date"):
        return not kinds or bool(
            kinds & {"count", "number", "code", "money", "wage", "year", "date"} and word != "code"
        )
    return word == "name" or word in vocabulary().filler or word in _UNITS


def _compound(phrase: Phrase) -> Sense:
    """The last of its parts is what it is, as usual in English."""
    *qualifiers, head = _segments(phrase)
    concept = replace(head.concept, kind="count") if "number" in phrase else head.concept
    return Sense(head.said, concept, tuple(qualifiers), implied=all(_implied(one, concept) for one in qualifiers))


def _implied(qualifier: Sense, concept: Concept) -> bool:
    """A page has one phone and one colour, whoever's they are. It has many prices, dates, names and numbers."""
    if qualifier.concept.key:
        return concept.key in _CONTACTS and qualifier.concept.key in _PARTIES
    return (
        bool(concept.key)
        and concept.kind not in ("money", "date", "title", "count", "url")
        and not ({concept.key} & _VAGUE_HEADS)
    )


def _segments(phrase: Phrase) -> Iterator[Sense]:
    while phrase:
        length = next((n for n in range(len(phrase), 1, -1) if vocabulary().named(phrase[:n])), 1)
        part, phrase = phrase[:length], phrase[length:]
        yield Sense(part, next(iter(vocabulary().named(part)), Concept("", (part,))))


def _means_title(phrase: Phrase) -> bool:
    return bool(phrase) and any(sense.concept.key == "title" and not sense.qualifiers for sense in _readings(phrase))


def _may_be_title(phrase: Phrase) -> bool:
    """Whoever asks for "wine" or "species_name", and for no other title, asks what the page is about."""
    if len(phrase) == 1:
        return phrase[0] in vocabulary().subjects and not vocabulary().named(phrase)
    return phrase[-1] in ("name", "title") and not vocabulary().named(phrase) and not vocabulary().named(phrase[:-1])


@cache
def _names(said: Phrase, concept: Concept) -> list[tuple[frozenset[str], float]]:
    worths = dict.fromkeys(concept.near, NEAR) | dict.fromkeys(concept.names, SYNONYM) | {said: 1.0}
    return [(frozenset(name), worth) for name, worth in worths.items()]


def _cost(word: str) -> float:
    known = vocabulary()
    if word.isdigit():  # "5 star" is one bar of a chart
        return OTHER_MEANING if len(word) == 1 else EXTRA_UNKNOWN
    if word in known.filler or word in known.subjects or word == "name" or len(word) == 1:
        return EXTRA_FILLER
    return EXTRA_MEANING if known.named((word,)) else EXTRA_UNKNOWN
