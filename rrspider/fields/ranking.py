"""How much a column or a list matters, from evidence and not from any one rule."""

from __future__ import annotations

import re
from bisect import bisect
from collections import Counter
from math import exp, log2

from rrspider.fields.candidates import Column, Place, Table
from rrspider.fields.regions import remoteness
from rrspider.fields.titles import find_title
from rrspider.fields.words import COMMON, has_common_word

NEARNESS = 30  # columns away from the title, at which the gain for being near it has fallen to a third
RARE = 0.25
MAIN_TEXT = 5.0  # the least that a page's main text scores
RECORD_MASS = 200  # characters: a longer record counts for no more
_KIND_GAINS = {
    "price": 1.5,
    "phone": 1.2,
    "address": 1.2,
    "location": 0.8,
    "date": 0.6,
    "rating": 0.6,
    "email": 0.6,
    "url": 0.8,
    "prose": 0.6,
}
_CROWDING_KINDS = frozenset({"price", "date", "rating", "percent", "number", "image"})
_ORIGIN_GAINS = {"label": 1.3, "header": 1.3, "embedded": 1.5, "class": 0.5, "link": 0.4, "words": 0.3, "kind": 0.3}
_ATTRIBUTE_COSTS = {"": 0.0, "class": 0.0, "datetime": 0.0, "href": 0.5, "src": 0.8}
_FILE = re.compile(r"^mailto:|\.(?:pdf|zip|gz|csv|xlsx?|docx?|epub|mp[34])(?:$|\?)", re.IGNORECASE)


class Ranker:
    def __init__(self, root: Table) -> None:
        self._samples = len(root.rows)
        self.title = find_title(root)
        self._around_title = {step.number for step in self.title.place.steps} if self.title else set()
        positions = sorted(
            {
                column.place.position
                for table in root.walk()
                for column in table.live
                if column.is_text and column.place.steps
            }
        )
        self._order = positions
        self._masses: Counter[int] = Counter()
        for table in root.walk():
            for column in table.live:
                for step in column.place.steps if column.is_text else ():
                    self._masses[step.number] += sum(min(len(text), RECORD_MASS) for text in column.present)

        hosts = Counter(
            _host(url)
            for table in root.walk()
            for column in table.columns
            if column.place.attribute == "href"
            for url in column.present[:20]
        )
        self._hosts = {"", *(host for host, _ in hosts.most_common(1))}
        self._most = 0.7 * max(self._masses.values(), default=0)

    def outlying(self, place: Place) -> float:
        """1 in a menu or footer, 0.5 in a sidebar or advert. What holds the title, or most of the text, is neither."""
        return max(
            (
                remoteness(step, self._samples)
                for step in place.steps
                if step.number not in self._around_title
                and (self._masses[step.number] <= self._most or step.tag == "footer")
            ),
            default=0.0,
        )

    def _nearness(self, place: Place) -> float:
        if not place.steps:
            return 0.0
        origin = self.title.place.position if self.title and self.title.place.steps else 0
        low, high = sorted((origin, place.position))
        between = bisect(self._order, high) - bisect(self._order, low)
        return exp(-between * (3 if place.position < origin else 1) / NEARNESS)

    def score_column(self, column: Column, table: Table) -> float:
        score = column.fill - _is_rare(column) + _variation(column) + _name_gain(column) + 6 * column.is_title
        score += _KIND_GAINS.get(column.kind, 0.0) * (
            column.is_text and not (column.kind == "url" and column.place.embedded)
        )
        shown = [place for place in column.places if place.steps]
        score += 0.4 * min(max(len(shown) - 1, 0), 2) * column.is_text  # what a page says twice matters
        if embedded := [place for place in column.places if place.embedded]:
            return (
                score
                + 2 * exp(-embedded[0].position / 12)
                + 0.7 * bool(shown)
                - 1.5 * embedded[0].embedded.startswith("meta_")
            )
        if column.place.is_main_text:
            return max(score + self._standing(column, shown), MAIN_TEXT)
        if shown and not table.paths:
            score += self._standing(column, shown)
        return score - _ATTRIBUTE_COSTS.get(column.place.attribute, 1.2) - (column.whole is not None)

    def _standing(self, column: Column, shown: list[Place]) -> float:
        """What a column of the page itself gains and loses by where it is, and by what it adds to the title."""
        doubt = 1.5 if column.label_strength and column.distinct > 2 and column.is_text else 4
        score = max(
            2 * self._nearness(place) - (6 if (far := self.outlying(place)) == 1 else doubt) * far for place in shown
        )
        score += 0.7 * (column.kind == "prose" and column.length > 300) - 0.8 * (
            column.distinct == 1 < len(column.present)
        )
        if column.place.attribute == "href":
            return score - (0.5 if _leads_elsewhere(column, self._hosts) else 3.0)
        if (
            self.title
            and not column.is_title
            and column.length < 3 * self.title.length + 40
            and not column.label_strength
        ):
            pairs = zip(column.essences, self.title.essences, strict=True)
            score -= 1.5 * (sum(bool(title) and title in mine for mine, title in pairs) > len(column.present) / 2)
        return score

    def score_list(self, table: Table, above: Table) -> float:
        fill = len(set(table.owners)) / len(above.rows)
        texts = [column for inner in table.walk() for column in inner.live if column.kind not in ("url", "image")]
        variety = max((column.distinct / len(column.present) for column in texts), default=0.0)
        score = (
            fill
            + min(1.0, 3 * variety)
            + _ORIGIN_GAINS.get(table.names[0][1], 0.0)
            - 1.0 * (fill < 0.25)
            - 1.0 * (not texts)
        )
        score += _common_gain(table.names[0][0])
        score += 1.0 * (
            len(texts) == 1 and texts[0].length < 25 and len(table.rows) <= 5 * len(above.rows)
        )  # genres, tags
        if table.place.embedded:
            return score + 2.0 * exp(-table.place.position / 12)
        if above.paths:
            return score
        return score + 2 * self._nearness(table.place) - 4 * self.outlying(table.place) - 0.5

    def weight(self, table: Table) -> float:
        """How much of the page a list is: its capped text mass, its records, its fields and its links."""
        texts = [column for column in table.live if column.is_text and not column.whole and column.kind != "image"]
        masses = [0.0] * len(table.rows)
        for column in texts:
            for row, text in enumerate(column.values):
                masses[row] += len(text or "")
        for inner in table.live_tables:
            for column in inner.live:
                for owner, text in zip(inner.owners, column.values, strict=True):
                    masses[owner] += len(text or "") * column.is_text
        mass = sum(min(one, RECORD_MASS) for one in masses) / self._samples
        fields = sum(column.fill for column in texts) + len(table.live_tables)
        linked = max((column.fill for column in table.live if column.kind == "url"), default=0.0)
        records = len(table.rows) / len(set(table.pages))
        fresh = max((column.distinct / len(column.present) for column in texts), default=0.0) ** 0.5
        return float(
            mass
            * (1 + log2(1 + min(fields, 6)))
            * (0.6 + 0.4 * linked)
            * min(1.0, records / 5)
            * fresh
            * (1 - 0.9 * self.outlying(table.place))
        )


def _variation(column: Column) -> float:
    seen = min(len(column.present), 5)
    return min(1.0, (column.distinct - 1) / (seen - 1)) if seen > 1 else 0.3


def _name_gain(column: Column) -> float:
    name, origin = column.names[0]
    if not column.is_text:
        return 0.4 * (origin != "position")
    gain = _ORIGIN_GAINS.get(origin, 0.0) - 0.3 * (origin == "label" and not column.label_strength)
    return gain + _common_gain(name) * (1.6 if origin in ("label", "header") else 1)


def _common_gain(name: str) -> float:
    return 1.2 if name in COMMON else 0.6 if has_common_word(name) else 0.0


def _host(url: str) -> str:
    return url.split("/")[2] if url.startswith(("http://", "https://")) else ""


def _leads_elsewhere(link: Column, own_hosts: set[str]) -> bool:
    """Whether it is another site's address or a file's. A link within the site is navigation, or a button."""
    hosts = {_host(url) for url in link.present} - own_hosts
    return len(hosts) > len(link.present) / 2 or all(_FILE.search(url) for url in link.present)


def discount_crowds(table: Table) -> None:
    """A page has one price or date that matters. Each further one without a label counts for less."""
    seen: Counter[str] = Counter()
    for column in sorted(table.live, key=lambda one: -one.score):
        if column.kind in _CROWDING_KINDS and not column.place.embedded:
            column.score -= min(seen[column.kind], 5) * (0.15 if column.label_strength else 0.7)
            seen[column.kind] += 1


def _is_rare(column: Column) -> bool:
    return column.fill < RARE or (len(column.present) == 1 and len(column.values) > 2)
