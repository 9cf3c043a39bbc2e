"""What an asked name may mean, and how well a column's names say the same."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from rrspider.fields.asked.columns import TOLD, AskedColumn
from rrspider.fields.value_kinds import FREE_KINDS, KINDS
from rrspider.fields.vocabulary import MAIN_NAMES, Concept, Phrase, abbreviates, akin, same_letters, vocabulary

SYNONYM = 0.93  # the user's own word comes first
NEAR = 0.68
PERHAPS = 0.48
AKIN = 0.8
# A column's name is worth this much less for each further word in it.
EXTRA_FILLER, EXTRA_UNKNOWN, EXTRA_MEANING, EXTRA_CONTRARY = 0.98, 0.82, 0.72, 0.3
OTHER_MEANING = 0.6  # the whole name is that of something else: "price range" is no price
OTHER_SUM = 0.8  # a page has many sums, and a further word mostly says that this is another one
CONTRARY_CONTEXT = 0.88
# A qualifier in the asked name may be found only around the column, or be implied.
IN_LIST_NAME, IN_CONTEXT, IMPLIED = 0.95, 0.75, 0.8
OTHER_QUALIFIER = 0.6  # it is not implied where the page has another: "max speed" is no "cruising_speed"
MAX_WORDS = 6  # a longer name is only taken as it stands

_PARTIES = frozenset({"company", "seller", "agent", "contact", "organizer", "school", "venue", "author"})
_CONTACTS = frozenset({"phone", "email", "website", "address", "location", "city", "country"})
_VAGUE_HEADS = frozenset(
    {"type", "description", "level", "range", "status", "style", "category", "summary", "spec", "specification"}
)
_UNITS = frozenset("usd eur gbp kg lb lbs g oz cm mm m ft km mi sqft sqm min minute hour percent pct".split())  # noqa: SIM905


@dataclass(frozen=True)
class Sense:
    """A concept, perhaps with qualifiers: "seller_phone" is a phone, qualified by seller."""

    said: Phrase  # the user's words for the concept
    concept: Concept
    qualifiers: tuple[Sense, ...] = ()
    weight: float = 1.0
    implied: bool = False  # the qualifiers go without saying
    strict: bool = False  # the values must be of its kind, for they alone say the last word of the name

    def naming(self, column: AskedColumn) -> float:
        """Return how well the column's names say this sense, from 0 to 1."""
        contrary = (self.concept.unless - set(self.said)) & column.context
        phrases = {column.name: TOLD} if self.is_called_otherwise(column) else column.phrases
        worths = (trust * self._says(phrase, column) for phrase, trust in phrases.items())
        return max(worths, default=0.0) * (CONTRARY_CONTEXT if contrary else 1.0)

    def matches(self, phrase: Phrase, *, shown: bool = False) -> list[tuple[float, frozenset[str]]]:
        """Return each name of the concept that is in the phrase: what it is worth, and the words that it takes up.

        A phrase that is `shown` to people may abbreviate. In a class, three letters could be anything.
        """
        return _matches(self.said, self.concept, phrase, shown)

    def around(self, column: AskedColumn) -> float:
        """Return how far it is said by the list that the column is in, or by the column's other names."""
        places = ((column.above, IN_LIST_NAME), (tuple(column.context), IN_CONTEXT))
        return max((worth * scale for words, scale in places for worth, _ in self.matches(words)), default=0.0)

    def is_said_by(self, label: Phrase) -> bool:
        """Return whether a label is the asked name, give or take the words' endings."""
        words = [word for sense in (*self.qualifiers, self) for word in sense.said]
        return len(words) == len(label) and all(a == b or akin(a, b) for a, b in zip(words, label, strict=True))

    def is_called_otherwise(self, column: AskedColumn) -> bool:
        """Return whether the page labels a column as something else, so that our guesses count for nothing."""
        name = column.name if vocabulary().named(column.name) else column.name[-1:]
        named = vocabulary().named(name)
        is_other = bool(named) and self.concept not in named and name not in self.concept.near + self.concept.perhaps
        return column.labelled and (is_other or not self.concept.unless.isdisjoint(column.name))

    def _says(self, phrase: Phrase, column: AskedColumn) -> float:
        best, shown = 0.0, column.labelled and phrase == column.name
        for worth, used in self.matches(phrase, shown=shown):
            for qualifier in self.qualifiers:
                matches = qualifier.matches(phrase, shown=shown)
                found, more = max(matches, key=lambda match: match[0], default=(0.0, frozenset()))
                bare = all(word in used or _cost(word) == EXTRA_FILLER for word in phrase)
                implied = IMPLIED * (1 if bare else OTHER_QUALIFIER) if self.implied else 0.0
                worth *= found or max(qualifier.around(column), implied)
                used |= more
            best = max(best, worth * self._beside(phrase, used))
        return best

    def _beside(self, phrase: Phrase, used: frozenset[str]) -> float:
        extras = [word for word in phrase if word not in used]
        named = vocabulary().named(phrase)
        worth = OTHER_MEANING if extras and named and self.concept not in named else 1.0
        for word in extras:
            worth *= EXTRA_CONTRARY if word in self.concept.unless else _cost(word)
        if self.concept.kind == "money" and any(_cost(word) < EXTRA_FILLER for word in extras):
            worth *= OTHER_SUM
        return worth


def senses_of(name: str, others: Sequence[str] = ()) -> list[Sense]:
    """Return what an asked name may mean. `others` are the names that are asked for with it."""
    known = vocabulary()
    phrase = known.phrase(name) or (name,)
    senses = list(_readings(phrase))
    titled = any(_means_title(known.phrase(other)) for other in others)
    if not titled and (_may_be_title(phrase) or any(("title",) in sense.concept.near for sense in senses)):
        senses.append(Sense(("title",), known.concepts["title"], weight=IMPLIED))
    return senses


def _readings(phrase: Phrase) -> Iterator[Sense]:
    """Yield the name as it stands, and without a first or last word that may go without saying."""
    known = vocabulary()
    concepts = known.named(phrase)
    yield from [Sense(phrase, concept) for concept in concepts] or _unlisted(phrase)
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


def _unlisted(phrase: Phrase) -> Iterator[Sense]:
    """Yield the senses of a name that the vocabulary lacks. Its last part is what it is, as usual in English."""
    *qualifiers, head = _segments(phrase)
    concept = replace(head.concept, kind="count") if "number" in phrase else head.concept
    yield Sense(head.said, concept, tuple(qualifiers), implied=all(_implied(one, concept) for one in qualifiers))
    yield from (Sense(phrase, other, weight=AKIN) for other in vocabulary().resembling(phrase))
    if qualifiers and len(phrase) <= MAX_WORDS:
        yield Sense(phrase, Concept("", (phrase,), kind=concept.kind))
        if concept.kind not in FREE_KINDS:
            yield from _without_head(phrase[: -len(head.said)], concept.kind)


def _without_head(rest: Phrase, kind: str) -> Iterator[Sense]:
    """Yield the senses of a name whose head the kind of value implies.

    A sum of money under "Delivery" is a "delivery_fee".
    """
    for sense in _readings(rest):
        own = sense.concept
        concept = own if own.kind == kind else Concept("", own.names, kind=kind)
        yield replace(sense, concept=concept, weight=sense.weight * SYNONYM, strict=True)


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


def _implied(qualifier: Sense, concept: Concept) -> bool:
    """Return whether a qualifier goes without saying.

    A page has one phone and one colour, whoever's they are. It has many prices, dates, names and numbers.
    """
    if qualifier.said in concept.names + concept.near:
        return True
    if qualifier.concept.key:
        return concept.key in _CONTACTS and qualifier.concept.key in _PARTIES
    head = concept.key or concept.names[0][-1]
    return concept.kind not in ("money", "date", "title", "count", "url") and head not in _VAGUE_HEADS | {"number"}


def _segments(phrase: Phrase) -> Iterator[Sense]:
    while phrase:
        length = next((n for n in range(len(phrase), 1, -1) if vocabulary().named(phrase[:n])), 1)
        part, phrase = phrase[:length], phrase[length:]
        yield Sense(part, next(iter(vocabulary().named(part)), Concept("", (part,))))


def _means_title(phrase: Phrase) -> bool:
    return bool(phrase) and any(sense.concept.key == "title" and not sense.qualifiers for sense in _readings(phrase))


def _may_be_title(phrase: Phrase) -> bool:
    """Return whether a name may ask for the page's title.

    Whoever asks for "wine" or "species_name", and for no other title, asks what the page is about.
    """
    if len(phrase) == 1:
        return phrase[0] in vocabulary().subjects and not vocabulary().named(phrase)
    return phrase[-1] in ("name", "title") and not vocabulary().named(phrase) and not vocabulary().named(phrase[:-1])


@lru_cache(65_536)
def _matches(said: Phrase, concept: Concept, phrase: Phrase, shown: bool) -> list[tuple[float, frozenset[str]]]:
    words = frozenset(phrase)
    found = [(1.0, words)] if same_letters(said, phrase) else []
    found += [(worth, name) for name, worth in _names(said, concept) if name <= words]
    for name in (said, *concept.names[: MAIN_NAMES if shown else 0]):
        forms = [{word for word in words if _stands_for(word, own, concept, shown)} for own in name]
        if all(forms):
            found.append((AKIN * (name == said or SYNONYM), frozenset().union(*forms)))
    return found


def _stands_for(word: str, own: str, concept: Concept, shown: bool) -> bool:
    """Return whether a word stands for one of the concept's.

    Publisher and published are two concepts, however alike.
    """
    if word == own:
        return True
    alike = akin(word, own) or (shown and word not in vocabulary().filler and abbreviates(word, own))
    return alike and not (concept.key and vocabulary().named((word,)))


@lru_cache(1024)
def _names(said: Phrase, concept: Concept) -> list[tuple[frozenset[str], float]]:
    worths = dict.fromkeys(concept.perhaps, PERHAPS) | dict.fromkeys(concept.near, NEAR)
    worths |= dict.fromkeys(concept.names, SYNONYM) | {said: 1.0}
    return [(frozenset(name), worth) for name, worth in worths.items()]


def _cost(word: str) -> float:
    known = vocabulary()
    if word.isdigit():  # "5 star" is one bar of a chart
        return OTHER_MEANING if len(word) == 1 else EXTRA_UNKNOWN
    if word in known.filler or word in known.subjects or word == "name" or len(word) == 1:
        return EXTRA_FILLER
    return EXTRA_MEANING if known.named((word,)) else EXTRA_UNKNOWN
