"""Describes a group of records on a page, for the model that ranks the candidates for the main list."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from math import log1p
from statistics import fmean, median

from rrspider.fields.blocks import cues_in, heading_cues
from rrspider.fields.models import TELLING, Features, spread_of
from rrspider.parsing.boilerplate import names_of
from rrspider.parsing.documents import Document, Node
from rrspider.parsing.documents.tree import HEADING_TAGS
from rrspider.parsing.embedded import embedded_data
from rrspider.parsing.embedded.jsonld import json_ld
from rrspider.parsing.embedded.subject import types_of
from rrspider.parsing.words import split_words
from rrspider.wrapper.record_groups import classes_in
from rrspider.wrapper.tokens import CONTROLS

RECORD_MASS = 300  # characters: a longer record counts for no more
SHAPE_SAMPLE = 6  # records whose markup is compared
MAX_SHAPE = 80  # elements of each
PROSE = 120  # characters
NEAR = 4  # ancestors

_PRICE = re.compile(r"[$£€₹¥]\s?\d|\d\s?[€$]|(?:Rs|USD|EUR|CHF)\.? ?\d|\d (?:kr|zł|lei)")
_DATE = re.compile(r"\b(?:19|20)\d\d\b|\bago\b|\b[A-Z][a-z]{2,8}\.? \d\d?\b|\d/\d+/\d|\d:\d\d")
_COUNTED = ("links", "images", "headings", "prices", "dates", "labels", "inputs")

Record = Sequence[Node | str]  # siblings


@dataclass(slots=True)
class ElementStats:
    """What an element holds."""

    text: int = 0  # characters
    linked: int = 0  # of those, in links
    prose: int = 0  # in long strings
    fresh: int = 0  # outside links, in strings that no other page has
    fresh_prices: int = 0
    fresh_strings: int = 0
    strings: int = 0
    links: int = 0
    images: int = 0
    headings: int = 0
    prices: int = 0
    dates: int = 0
    labels: int = 0
    inputs: int = 0
    digest: int = 0
    first_link: str = ""
    first_string: str = ""

    def add(self, other: ElementStats) -> None:
        self.text += other.text
        self.linked += other.linked
        self.prose += other.prose
        self.fresh += other.fresh
        self.fresh_prices += other.fresh_prices
        self.fresh_strings += other.fresh_strings
        self.strings += other.strings
        self.links += other.links
        self.images += other.images
        self.headings += other.headings
        self.prices += other.prices
        self.dates += other.dates
        self.labels += other.labels
        self.inputs += other.inputs
        self.digest = hash((self.digest, other.digest)) if self.digest and other.digest else self.digest or other.digest
        self.first_link = self.first_link or other.first_link
        self.first_string = self.first_string or other.first_string

    def add_string(self, written: str, elsewhere: Container[str]) -> None:
        if text := written.strip():
            is_fresh, prices = text not in elsewhere, self.prices
            self.first_string = self.first_string or text
            self.text += len(text)
            self.prose += len(text) if len(text) > PROSE else 0
            self.strings += 1
            self.digest = hash((self.digest, text))
            if len(text) < PROSE:
                if _PRICE.search(text):
                    self.prices += 1
                if _DATE.search(text):
                    self.dates += 1
                if text[-1] == ":":
                    self.labels += 1
            if is_fresh:
                self.fresh += len(text)
                self.fresh_strings += 1
                self.fresh_prices += self.prices - prices


class PageOutline:
    """What each element of a page holds, and where it stands."""

    def __init__(self, document: Document, elsewhere: Container[str]) -> None:
        """Set up the features of a page's lists. `elsewhere` has the strings of other pages of the same template."""
        self.document = document
        self._elsewhere = elsewhere
        self.contents: dict[Node, ElementStats] = {}
        self.parents: dict[Node, Node] = {}
        self._before: dict[Node, tuple[int, int, str]] = {}  # the characters and prices before it, and the last heading
        self._text = self._prices = 0
        self._heading = ""
        self._h1: Node | None = None
        self.whole = self._measure(document.body)

    @cached_property
    def has_main(self) -> bool:
        return any(node.tag == "main" and content.text for node, content in self.contents.items())

    @cached_property
    def digests(self) -> set[int]:
        return {content.digest for content in self.contents.values()}

    def mass(self, nodes: Sequence[Node]) -> int:
        """Return how much a group says, with no record counted twice or for more than a card's text."""
        sizes = {(one := self.contents[node]).digest: one.text for node in nodes if node in self.contents}
        return sum(min(size, RECORD_MASS) for size in sizes.values())

    def describe(self, records: Sequence[Record], others: Sequence[PageOutline]) -> Features:
        """Return the features of a group. `others` are pages of the same template."""
        contents = [self._content_of(record) for record in records]
        firsts = [node for record in records for node in islice(self._nodes(record), 1)]
        features = (
            _beside(contents, self.whole, "several" if others else "one")
            | _of_contents(contents, self.whole)
            | _of_markup(records)
        )
        if others:
            features["on_other_pages"] = fmean(any(one.digest in page.digests for page in others) for one in contents)
        if others and len(leads := {one.first_string for one in contents}) > 1:
            features["leads_on_other_pages"] = fmean(lead in self._elsewhere for lead in leads)
        if firsts:
            features |= self._of_place(firsts, sum(one.text for one in contents))
            features["interleaved"] = self._strangers_between(records, firsts)
        return features

    def _strangers_between(self, records: Sequence[Record], firsts: list[Node]) -> float:
        """Return how many siblings with text stand among the records, for each record: as a `<dt>` before a `<dd>`."""
        members = {node for record in records for node in self._nodes(record)}
        siblings = (one for parent in {self.parents[node] for node in firsts} for one in self._nodes(parent.children))
        return min(sum(one not in members and self.contents[one].text > 0 for one in siblings) / len(records), 2)

    def _measure(self, node: Node) -> ElementStats:
        content, tag = ElementStats(), node.tag
        self._before[node] = self._text, self._prices, self._heading
        for child in node.children:
            if isinstance(child, str):
                text, prices = content.text, content.prices
                content.add_string(child, self._elsewhere)
                self._text, self._prices = self._text + content.text - text, self._prices + content.prices - prices
            elif child.tag in CONTROLS:
                if child.tag == "input" and child.attrs.get("type") != "hidden":
                    content.inputs += 1
            else:
                self.parents[child] = node
                content.add(self._measure(child))
        if tag == "a" and (href := node.attrs.get("href")):
            content.linked, content.links, content.first_link = content.text, content.links + 1, href
            content.fresh = content.fresh_strings = 0
        elif tag in HEADING_TAGS and content.text:
            content.headings += 1
            self._heading = node.text() if content.text < PROSE else ""
            self._h1 = self._h1 or (node if tag == "h1" else None)
        elif tag == "img":
            content.images += 1
        elif tag == "time":
            content.dates = max(content.dates, 1)
        self.contents[node] = content
        return content

    def _nodes(self, record: Record) -> Iterator[Node]:
        return (child for child in record if isinstance(child, Node) and child in self.contents)

    def _content_of(self, record: Record) -> ElementStats:
        content = ElementStats()
        for child in record:
            if isinstance(child, str):
                content.add_string(child, self._elsewhere)
            elif child in self.contents:
                content.add(self.contents[child])
        return content

    @staticmethod
    def _rows_of(above: list[Node]) -> list[Node]:
        """Return the first row of the nearest table."""
        table = next((node for node in above if node.tag == "table"), None)
        return [row] if table and (row := table.find("tr")) else []

    def _ancestors(self, node: Node) -> Iterator[Node]:
        while node in self.parents:
            yield (node := self.parents[node])

    def _holding(self, nodes: list[Node]) -> Counter[Node]:
        """Count, for each element, how many of these are below it."""
        holding: Counter[Node] = Counter()
        for parent, children in Counter(map(self.parents.__getitem__, nodes)).items():
            for ancestor in (parent, *self._ancestors(parent)):
                holding[ancestor] += children
        return holding

    def _widest(self, node: Node, holding: Counter[Node]) -> Node:
        """Return the largest element around a record that holds no other."""
        while node in self.parents and holding[self.parents[node]] <= 1:
            node = self.parents[node]
        return node

    def describe_page(self) -> Features:
        """Return what speaks for the page being a list of things, or one thing's own page."""
        document, stated = self.document, embedded_data(self.document)
        names = [f"states_{key}" for key in stated]
        names += [f"type_{name}" for entity in json_ld(document) for name in types_of(entity)]
        names += [f"body_{word}" for word in split_words(document.body.attrs.get("class", ""))]
        names += [f"anywhere_{cue}" for cue in frozenset().union(*map(cues_in, set(map(names_of, self.contents))))]
        features: Features = dict.fromkeys((f"page_{name}" for name in names), 1)
        features |= {"page_stated": log1p(len(stated)), "page_has_h1": self._h1 is not None}
        if self._h1 is not None:
            features["page_h1_length"] = log1p(self.contents[self._h1].text)
            features |= {f"page_h1_{cue}": 1 for cue in cues_in(names_of(self._h1))}
        return features | {"page_linked": self.whole.linked / (self.whole.text + 1)}

    def _of_place(self, firsts: list[Node], text: int) -> Features:
        first, above = firsts[0], list(self._ancestors(firsts[0]))
        start, prices, heading = self._before[first]
        holding = self._holding(firsts)
        common = next((one for one in above if holding[one] == len(firsts)), self.document.body)
        own = [self._widest(node, holding) for node in firsts]
        features: Features = {
            "depth": len(above),
            "start": start / (self.whole.text + 1),
            "parents": len({self.parents[node] for node in firsts}) / len(firsts),
            "nested": fmean(node in holding for node in firsts),
            "of_common_ancestor": text / (self.contents[common].text + 1),
            "of_own_ancestors": text / (sum(self.contents[node].text for node in own) + 1),
            "images_missed": fmean(
                self.contents[a].images > self.contents[b].images for a, b in zip(own, firsts, strict=True)
            ),
            "links_missed": fmean(
                self.contents[a].links > self.contents[b].links for a, b in zip(own, firsts, strict=True)
            ),
            "text_before": log1p(start),
            "hidden": any(node.is_hidden for node in (first, *above)),
            f"tag_{first.tag}": 1,
            "has_header": first.tag == "tr" and any(map(_is_header_row, self._rows_of(above))),
        }
        if self._h1 is not None:
            title_start, title_prices, _ = self._before[self._h1]
            features |= {
                "before_h1": start < title_start,
                "text_from_h1": log1p(abs(start - title_start)),
                "prices_from_h1": min(max(prices - title_prices, 0), 9),
                "holds_h1": any(node in firsts for node in self._ancestors(self._h1)),
            }
        features |= {
            f"in_{node.tag}": 1
            for node in above
            if node.tag in ("main", "nav", "footer", "header", "aside", "form", "article", "table")
        }
        features |= dict.fromkeys((f"heading_{cue}" for cue in heading_cues(heading)), 1)
        for prefix, nodes in (("own", [first]), ("above", above[:NEAR]), ("outer", above[NEAR:-2])):
            features |= {f"{prefix}_{cue}": 1 for node in nodes for cue in cues_in(names_of(node))}
        return features


def in_comparison(features: Features, most: Features) -> Features:
    """Return a group's features, with how it stands to the most that any group of its page has."""
    shares = {f"{name}_of_most": min(features[name] / (value or 1), 1) for name, value in most.items()}
    return features | {name: log1p(features[name]) for name in most} | shares


def _beside(contents: list[ElementStats], whole: ElementStats, pages: str) -> Features:
    """Return what the page has of its own outside the records. With one page, the template's words count too."""
    inside = {name: sum(getattr(one, name) for one in contents) for name in ("fresh", "fresh_prices", "fresh_strings")}
    outside = {name: max(getattr(whole, name) - count, 0) for name, count in inside.items()}
    return {f"{name}_outside_on_{pages}": log1p(count) for name, count in outside.items()} | {
        f"fresh_share_on_{pages}": inside["fresh"] / (whole.fresh + 1),
        f"fresh_price_outside_on_{pages}": TELLING if 0 < outside["fresh_prices"] < 4 else 0,
        f"on_{pages}": 1,
    }


def _of_contents(contents: list[ElementStats], whole: ElementStats) -> Features:
    sizes, count = [one.text for one in contents], len(contents)
    text, mass = sum(sizes), sum(min(size, RECORD_MASS) for size in {one.digest: one.text for one in contents}.values())
    spread = spread_of(sizes) / (text / count + 1)
    features: Features = {
        "count": count,
        "are_links": all(one.strings <= 1 and one.linked == one.text for one in contents),
        "are_paragraphs": all(one.strings == 1 and one.prose and not one.links for one in contents),
        "is_pair": count <= 2,
        "mass": mass,
        "rich_mass": mass * min(median(one.strings + one.images for one in contents), 5) / (1 + spread),
        "share": text / (whole.text + 1),
        "plain_share": sum(one.text - one.linked for one in contents) / (whole.text - whole.linked + 1),
        "prose_outside": log1p(max(whole.prose - sum(one.prose for one in contents), 0)),
        "labels_outside": log1p(max(whole.labels - sum(one.labels for one in contents), 0)),
        "price_share": sum(one.prices for one in contents) / (whole.prices + 1),
        "date_share": sum(one.dates for one in contents) / (whole.dates + 1),
        "plain_outside": log1p(max(whole.text - whole.linked - sum(one.text - one.linked for one in contents), 0)),
        "prices_outside": log1p(max(whole.prices - sum(one.prices for one in contents), 0)),
        "size": log1p(median(sizes)),
        "smallest": min(sizes) / (median(sizes) + 1),
        "largest": max(sizes) / (text + 1),
        "spread": spread,
        "strings": log1p(median(one.strings for one in contents)),
        "strings_spread": spread_of([log1p(one.strings) for one in contents]),
        "distinct": len({one.digest for one in contents}) / count,
        "distinct_links": len({one.first_link for one in contents} - {""}) / count,
        "questions": fmean(one.first_string.endswith("?") for one in contents),
        "empty": sizes.count(0) / count,
        "linked": sum(one.linked for one in contents) / (text + 1),
    }
    for name in _COUNTED:
        counts = [getattr(one, name) for one in contents]
        features |= {f"has_{name}": fmean(map(bool, counts)), f"many_{name}": log1p(median(counts))}
    return features


def _of_markup(records: Sequence[Record]) -> Features:
    some = [*records[: -1 : len(records) // SHAPE_SAMPLE + 1], records[-1]]
    inner = [
        [one for node in record if isinstance(node, Node) for one in islice(node.elements(), MAX_SHAPE)]
        for record in some
    ]
    shapes = [{(one.tag, classes_in(one.attrs.get("class", ""))[:1]) for one in nodes} | {("", ())} for nodes in inner]
    likeness = [fmean([len(one & other) / len(one | other) for other in shapes]) for one in shapes]
    names = Counter(cue for nodes in inner for cue in frozenset().union(*map(cues_in, set(map(names_of, nodes[1:])))))
    features: Features = {"parts": median(map(len, shapes)), "alike": fmean(likeness), "least_alike": min(likeness)}
    features["siblings"] = median(map(len, records))
    return features | {f"inner_{cue}": count / len(some) for cue, count in names.items()}


def _is_header_row(row: Node) -> bool:
    return row.find("td") is None and sum(isinstance(cell, Node) for cell in row.children) > 1
