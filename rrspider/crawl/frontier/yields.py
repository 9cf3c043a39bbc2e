"""What each shape of URL on a site yields, by itself and through the pages that it leads to."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rrspider.crawl.frontier.topic import FURNITURE
from rrspider.parsing.documents import Document, Link, Node

MAX_FIELDS = 30  # more is no sign of a better page
MAX_LABEL = 40

HOPE = 20.0  # the fields expected of a shape that was never tried: more than most pages have, so each is tried
CURIOSITY = 3.0  # in fields: a shape that has been left alone for long is tried again (an upper confidence bound)
MEMORY = 20  # visits: what a shape leads to changes as the site is used up, so older ones fade
MAX_HOPS = 6  # of lists that lead to lists
MAX_TARGETS = 12  # shapes that one shape is known to lead to
MAX_RUN = 1000.0  # pages that one visit is expected to open up


def richness(items: Sequence[Mapping[str, object]]) -> float:
    """The filled fields in the data of a page's items. A list is one field.

    >>> richness([{"title": "Kettle", "brand": None, "reviews": [{"text": "Good"}, {"text": "Bad"}], "tags": []}])
    2
    """
    return min(sum(bool(value) for data in items for value in data.values()), MAX_FIELDS)


def likely_richness(document: Document) -> float:
    """A guess for the time before a page's template is learnt: its labels, and its kinds of element with text."""
    kinds: set[tuple[str, str]] = set()
    _gather(document.body, kinds)
    return min(len(kinds), MAX_FIELDS)


def place_of(link: Link) -> str:
    """The markup around a link: a product's card differs from a menu's entry."""
    classes = [*link.parent.attrs.get("class", "").split()[:1], *link.node.attrs.get("class", "").split()[:1]]
    return ".".join([link.parent.tag, *(name.rstrip("0123456789")[:MAX_LABEL] for name in classes)])


def _gather(parent: Node, kinds: set[tuple[str, str]]) -> None:
    for node in parent.children:
        if not isinstance(node, str):
            if node.tag not in FURNITURE and node.tag not in ("a", "button", "label"):
                _gather(node, kinds)
        elif len(node) <= MAX_LABEL and (parent.tag in ("th", "dt", "b", "strong") or node.rstrip().endswith(":")):
            kinds.add(("label", node))
        elif not node.isspace():
            kinds.add((parent.tag, parent.attrs.get("class", "")))


@dataclass
class Yield:
    visits: int = 0
    guessed: float = 0  # fields, summed over the visits
    items: int = 0  # pages whose items have come
    fields: float = 0  # summed over those
    finds: dict[str, float] = field(default_factory=dict)  # new links a visit, by their shape

    def visit(self, guess: float, found: Mapping[str, int]) -> None:
        self.visits += 1
        self.guessed += guess
        step = 1 / min(self.visits, MEMORY)
        finds = {shape: mean * (1 - step) for shape, mean in self.finds.items()}
        for shape, count in found.items():
            finds[shape] = finds.get(shape, 0) + count * step
        self.finds = dict(sorted(finds.items(), key=lambda entry: -entry[1])[:MAX_TARGETS])

    def own(self, site_visits: int) -> float:
        """The fields to hope for from one more page of this shape."""
        mean = self.fields / self.items if self.items else self.guessed / (self.visits or 1)
        doubt = CURIOSITY * math.sqrt(math.log(site_visits + 1) / (self.visits + 1))
        return (mean * self.visits + HOPE) / (self.visits + 1) + doubt


def values_of(yields: Mapping[str, Yield]) -> dict[str, float]:
    """Each shape's fields per download, over a page of it and the best run of pages that this one opens up.

    So a list of 20 products is worth almost as much as a product, and the menu of such lists almost as much again.
    """
    visits = sum(one.visits for one in yields.values())
    own = {shape: one.own(visits) for shape, one in yields.items()}
    values, runs = dict(own), dict.fromkeys(own, 1.0)
    for _ in range(MAX_HOPS):
        before = dict(values)
        for shape, one in yields.items():
            for target, count in one.finds.items():
                if before.get(target, 0) > values[shape]:
                    run = min(count * runs[target], MAX_RUN)
                    if (value := (own[shape] + run * before[target]) / (1 + run)) > values[shape]:
                        values[shape], runs[shape] = value, 1 + run
        if values == before:
            break
    return values
