"""Tells what each block of a template is: the subject's own, its comments, other things, or furniture."""

from __future__ import annotations

import re
from bisect import bisect
from collections import Counter
from functools import lru_cache

from rrspider.fields.candidates import Column, Place, Step, Table
from rrspider.parsing.boilerplate import FOOTER_WORDS, MENU_WORDS, SIDEBAR_WORDS
from rrspider.parsing.words import split_words

RECORD_MASS = 200  # characters: a longer text counts for no more
MOST = 0.7  # of a page's text: an element that holds so much is the page, whatever its classes say
MIN_BLOCK = 5  # columns

_WORDS = {
    "menu": " ".join(MENU_WORDS),
    "footer": " ".join(FOOTER_WORDS),
    "advert": "ad ads adv advert advertisement adverts anuncio anzeige promo promoted sponsor sponsored werbung",
    "related": """also bought carousel cross crosssell featured latest nearby next popular prev previous recent recently
        recommend recommendation recommendations recommended recs related sells relation relations similar suggested
        suggestions trending upsell upsells""",
    "opinions": """avis bewertung bewertungen cmt comentarios comment commentaires commentlist comments commenti
        kommentar kommentare opinions reacties recensioni replies reply review reviews testimonial testimonials""",
    "control": """basket btn button cart dialog dropdown facet facets filter filters form login modal newsletter
        popover popup share sharing signin signup social sort subscribe toolbar tooltip""",
    "hidden": "hidden hide invisible offscreen",
    "main": "article main",
}
_ROLES = dict.fromkeys(SIDEBAR_WORDS, "aside") | {
    word: role for role, words in _WORDS.items() for word in words.split()
}
_HEADINGS = {
    "related": re.compile(
        r"related|similar|recommend|also (?:like|view|bought)|more (?:like|from)|you m(?:ay|ight)|popular|trending"
        r"|see also|recent(?:ly| )|latest|nearby|ähnlich|similaire|relacionad|gerelateerd|correlat"
        r"|相关|推荐|热门|похож",
        re.IGNORECASE,
    ),
    "opinions": re.compile(
        r"review|comment|replies|responses|kommentar|bewertung|\bavis|comentario|opinion|reacties|recension|评论|短评"
        r"|レビュー|отзыв|коммент",
        re.IGNORECASE,
    ),
}


@lru_cache(16_384)
def roles_of(step: Step) -> frozenset[str]:
    """Return what an element's tag, classes and label say that it is. That is evidence, and no verdict."""
    words = {step.tag, step.itemprop, *(word for name in step.names for word in split_words(name))}
    return frozenset({_ROLES[word] for word in words if word in _ROLES} | roles_in(step.label))


def is_furniture(step: Step) -> bool:
    return not roles_of(step).isdisjoint({"menu", "footer"})


@lru_cache(4096)
def roles_in(heading: str) -> set[str]:
    return {role for role, pattern in _HEADINGS.items() if pattern.search(heading)}


class Blocks:
    """What each element of a template holds, and how it lies to the title."""

    def __init__(self, root: Table, title: Column | None) -> None:
        self.title = title
        self.samples = len(root.rows)
        self.texts: Counter[int] = Counter()  # by element: the columns of text below it
        self.labelled: Counter[int] = Counter()  # those with a label
        self.linked: Counter[int] = Counter()  # those in a link
        self.stated: Counter[int] = Counter()  # those that the embedded data has too
        self.mass: Counter[int] = Counter()  # their characters
        self.total = 1
        positions = []
        for column in (one for table in root.walk() for one in table.texts if one.place.steps):
            numbers = [step.number for step in column.place.steps]
            mass = sum(min(len(text), RECORD_MASS) for text in column.present)
            self.total += mass
            for number in numbers:
                self.mass[number] += mass
            self.texts.update(numbers)
            self.labelled.update(numbers if column.is_labelled else ())
            self.linked.update(numbers if "a" in column.place.tags else ())
            self.stated.update(numbers if column.is_embedded else ())
            positions.append(column.place.position)
        self._positions = sorted(positions)
        shown = [place for place in title.places if place.steps] if title else []
        self._title_place = shown[0] if shown else Place()
        self._around_title = {step.number for step in self._title_place.steps}

    @property
    def size(self) -> int:
        return len(self._positions)

    def share_of(self, table: Table) -> float:
        """Return how much of the page's text is in a list."""
        columns = (column for inner in table.walk() for column in inner.texts if column.place.steps)
        return sum(min(len(text), RECORD_MASS) for column in columns for text in column.present) / self.total

    def roles(self, place: Place) -> set[str]:
        """Return the roles of the elements around a place. What holds the title, or most of the text, has none."""
        found = set(roles_in(place.heading))
        for step in place.steps:
            is_page = step.number in self._around_title or self.mass[step.number] > MOST * self.total
            found |= roles_of(step) & {"main", "opinions"} if is_page and step.tag != "footer" else roles_of(step)
        return found

    def is_outside_main(self, place: Place) -> bool:
        """Return whether the title is in a `<main>` element, and the place is shown outside it."""
        return "main" in self._title_place.tags and bool(place.steps) and "main" not in place.tags

    def from_title(self, place: Place) -> int:
        """Return how many columns lie between the title and a place: a negative number for one before it."""
        return bisect(self._positions, place.position) - bisect(self._positions, self._title_place.position)

    def shared_with_title(self, place: Place) -> int:
        """Return how many columns the smallest element has that holds both the title and a place."""
        shared = [step.number for step in place.steps if step.number in self._around_title]
        return self.texts[shared[-1]] if shared else self.size

    def block_of(self, place: Place) -> int:
        """Return the nearest element around a place that has enough columns to be judged as a whole."""
        return next((step.number for step in reversed(place.steps) if self.texts[step.number] >= MIN_BLOCK), 0)
