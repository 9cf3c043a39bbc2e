"""Finds the words that belong to a template and not to its data, before any structure: above all its labels."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from rrspider.fields.words import COMMON
from rrspider.parsing.documents import Document, Node
from rrspider.parsing.values.kinds import common_kind, essence, rough_kind
from rrspider.wrapper.tokens import CONTROLS, INLINE, RECORDS, UNWRAPPED, first_texts

MAX_LABEL_LENGTH = 48
MAX_LABEL_WORDS = 6
MAX_TEXTS = 6000  # of one sample: a longer page only repeats itself
MAX_CHILDREN = 400
PREFIX = re.compile(r"([^\W\d_][^:：.,;!?\"]{0,38}\.?)\s?(?::\s+|：\s*|:(?=[^\W\d]|[$£€]))(?=\S)")
DIGITS = re.compile(r"\d+")
_LETTER = re.compile(r"[^\W\d_]")
_PARAGRAPH_TAG = re.compile(r"<(/?)[pP][ >]")
_LABEL_CLASS = re.compile(r"(?:^|[\s_-])(?:label|lbl|key|term)(?:$|\s)|[a-z]Label\b")
_HEADINGS = frozenset({"a", "h1", "h2", "h3", "title"})
CAPTIONS = frozenset({"h2", "h3", "h4", "h5", "h6", "th", "dt", "b", "strong", "label"})  # may be a label in pieces
BOLD = frozenset({"b", "strong"})

USUAL = 0.6  # a short text on this share of the samples is the template's
MAX_LONE_LABELS = 25  # more one-off labels in one place are a glossary, which is a list
RARE = 0.04  # of the strings in one place: so few end in a colon by chance
MAX_FACT = 60  # characters: what follows a label and is longer is prose
MAX_ASIDE = 3  # labels that one page has in a place of their own; more are a list's entries
MIN_SAMPLES_FOR_OPTIONS = 4
_NUMBERED = re.compile(r" \d")  # as "Act 2" is, and "ISBN-13" is not


class Occurrence(NamedTuple):
    text: str
    page: int
    place: tuple[str, ...]  # the nearest elements around it
    marked: bool  # the markup says that it is a label: <th>, <dt>, a class, or a colon in the next string
    leads: bool  # it is the first of the two parts of a row, or bold at the start of one
    linked: bool  # in a link or a main heading
    listed: bool = False  # it is all of an element that stands in a row of elements just like it
    record: int = 0  # which of the main list's, from 1


def could_be_label(text: str) -> bool:
    """Return whether a text could be a label.

    >>> could_be_label("ISBN-13:"), could_be_label("12:"), could_be_label("It was the best of times, it was:")
    (True, False, False)
    """
    return len(text) <= MAX_LABEL_LENGTH and text.count(" ") < MAX_LABEL_WORDS and _LETTER.search(text) is not None


class Walk:
    def __init__(self, page: int) -> None:
        self.page = page
        self.sightings: list[Occurrence] = []
        self.ids: set[str] = set()
        self._record = 0

    def visit(
        self, node: Node, place: tuple[str, ...], marked: bool, leads: bool, linked: bool, listed: bool = False
    ) -> None:
        if "id" in node.attrs:
            self.ids.add(DIGITS.sub("", node.attrs["id"]))
        children = [child for child in node.children[:MAX_CHILDREN] if not isinstance(child, str) or child.strip()]
        if len(children) > 1 and node.tag in CAPTIONS and could_be_label(text := " ".join(first_texts(node, 6))):
            self._see(
                text,
                place,
                marked and node.tag == "th",
                False,
                linked or (node.find("a") is not None and node.tag == "dt"),
            )
        if len(children) > 1 and not (marked and len(children) == 2):
            marked = leads = False
        is_list = _is_list_of_words(children)
        for index, child in enumerate(children):
            if len(self.sightings) >= MAX_TEXTS:
                return
            after = children[index + 1] if index + 1 < len(children) else None
            if node.tag == RECORDS:
                self._record += 1
            if isinstance(child, str):
                self._see(" ".join(child.split()), place, marked and index == 0, leads, linked, listed)
            elif child.tag in UNWRAPPED:
                self.visit(child, place, (marked and index == 0) or _marks_label(child, after, children), leads, linked)
            elif child.tag not in CONTROLS:
                column = index if child.tag == "td" else min(index, 1) if len(children) == 2 else ""
                step = _step(child.tag, child.attrs.get("class", ""), column)
                first = index == 0 and after is not None and _may_lead(child, after, children)
                is_marked = (marked and index == 0) or _marks_label(child, after, children)
                self.visit(
                    child, (*place[-3:], step), is_marked, leads or first, linked or child.tag in _HEADINGS, is_list
                )

    def _see(
        self, text: str, place: tuple[str, ...], marked: bool, leads: bool, linked: bool, listed: bool = False
    ) -> None:
        marked = marked or text[-1] in ":："
        self.sightings.append(Occurrence(text, self.page, place, marked, leads, linked, listed, self._record))


def _is_list_of_words(children: list[Node | str]) -> bool:
    """Return whether they are list items, or spans of one class, each with one string in it."""
    if len(children) < 2 or isinstance(first := children[0], str) or first.tag not in ("li", "span"):
        return False
    name = first.attrs.get("class", "").partition(" ")[0]
    return (bool(name) or first.tag == "li") and all(
        isinstance(one, Node)
        and (one.tag, one.attrs.get("class", "").partition(" ")[0], len(one.children)) == (first.tag, name, 1)
        and isinstance(one.children[0], str)
        for one in children
    )


@lru_cache(8192)
def _step(tag: str, classes: str, column: int | str) -> str:
    return f"{tag}.{DIGITS.sub('', classes)}:{column}"


@lru_cache(8192)
def _is_label_class(classes: str) -> bool:
    return _LABEL_CLASS.search(classes) is not None


def _may_lead(node: Node, after: Node | str, row: list[Node | str]) -> bool:
    """Return whether a node is the first of two cells, or bold words with more after them on their line."""
    return (node.tag == "td" and len(row) == 2) or (
        node.tag in BOLD and (isinstance(after, str) or after.tag in INLINE)
    )


def _marks_label(node: Node, after: Node | str | None, row: list[Node | str]) -> bool:
    if after is None:
        return False
    following = (
        [after.lstrip()] if isinstance(after, str) else first_texts(after, 1) if after.tag in ("td", "span") else []
    )
    if following and following[0][0] in ":：":
        return True
    if node.tag == "th":  # not a row's heading before several cells, and not a column's
        tags = [cell.tag for cell in row if isinstance(cell, Node)]
        return isinstance(after, Node) and after.tag == "td" and tags.count("td") <= tags.count("th")
    return node.tag == "dt" or _is_label_class(node.attrs.get("class", ""))


class LabelDetector:
    """How often each short text was seen, and in which places."""

    def __init__(self, sightings: list[Occurrence], samples: int) -> None:
        self.samples = samples
        self.sightings = sightings
        self.following = {id(one): after.text for one, after in pairwise(sightings)}
        short = set(filter(could_be_label, {one.text for one in sightings}))
        self.short = [one for one in sightings if one.text in short]
        self.sizes = Counter(one.place for one in sightings)
        self.count = Counter(one.text for one in self.short)
        self.pages = Counter(text for text, _ in {(one.text, one.page) for one in self.short})
        self.most = max(2, USUAL * samples)
        self.usual = {text for text, pages in self.pages.items() if pages >= self.most}

    def strong_labels(self) -> set[str]:
        """Return the texts marked as labels, except where the marks hold data, as in "Ann says:" or a glossary."""
        found: set[str] = set()
        named = Counter(essence(one.text) for one in self.short if one.marked)
        for group in _by_place(
            [
                one
                for one in self.short
                if one.marked and (not _is_link_text(one) or (one.text in self.usual and one.text[-1] in ":："))
            ]
        ):
            once = [one.text for one in group if named[essence(one.text)] == 1]
            few = 6 if any(step[:3] == "th." for step in group[0].place) else 3  # samples: too few to see a label again
            are_data = (
                len(once) > 0.8 * len(group)
                and (self.samples >= few or len(once) > MAX_LONE_LABELS * self.samples)
                and not self._are_rare_facts(group)
            )
            are_chance = len(group) < RARE * self.sizes[group[0].place]
            if _differ_by_record(group):
                continue
            are_doubtful = are_data or are_chance
            found.update(one.text for one in group if not are_doubtful or self.pages[one.text] >= self.most)
        return found | self._first_columns()

    def _are_rare_facts(self, group: list[Occurrence]) -> bool:
        """Return whether a few short labels stand before short values, in a place that one page alone has."""
        return (
            len(group) <= MAX_ASIDE
            and len({one.page for one in group}) == 1
            and all(_reads_like_a_label(one.text) and len(self.following.get(id(one), "")) <= MAX_FACT for one in group)
        )

    def _first_columns(self) -> set[str]:
        """Return the first cells, or bold starts, of rows whose other rows start with the template's words."""
        found: set[str] = set()
        for group in _by_place([one for one in self.short if one.leads and not one.linked]):
            texts = {one.text for one in group}
            if len(texts) < 2 or len(group) < 0.7 * self.sizes[group[0].place]:
                continue
            once_a_page = not self._are_drawn_from_a_pool(group)
            if self.samples == 1:
                if (
                    once_a_page
                    and len(group) <= MAX_LONE_LABELS / 2
                    and all(map(_reads_like_a_label, texts))
                    and self._are_facts(group)
                ):
                    found |= texts
            elif once_a_page and (
                sum(one.text in self.usual for one in group) >= len(group) / 2 or self._are_specifications(group)
            ):
                found |= {text for text in texts if self.pages[text] > 1 or _reads_like_a_label(text)}
        return found

    def repeated(self) -> set[str]:
        """Return texts that a list has in every record. With few samples they are all that is known of the template."""
        in_place = Counter((one.text, one.place) for one in self.short)
        return {
            text
            for (text, place), count in in_place.items()
            if count >= max(4, 0.2 * self.sizes[place]) and self.samples < 3
        }

    def _are_facts(self, group: list[Occurrence]) -> bool:
        """Return whether the rows are facts.

        Rows of facts hold values of several kinds, or have well-known labels. A list's rows hold one kind.
        """
        values = [self.following.get(id(one), "") for one in group]
        known = any(word in COMMON for one in group for word in one.text.lower().split())
        return known or (len(set(map(rough_kind, values))) > 1 and common_kind(values) == "text")

    def _are_specifications(self, group: list[Occurrence]) -> bool:
        """Return whether the rows are specifications.

        Each kind of product has rows of its own, so few are usual. But most pages have a well-known label.
        """
        known = {one.page for one in group if one.text.lower() in COMMON}
        worded = sum(_reads_like_a_label(one.text) for one in group)
        return len(known) >= max(2, USUAL * len({one.page for one in group})) and worded >= 0.8 * len(group)

    def _are_drawn_from_a_pool(self, group: list[Occurrence]) -> bool:
        """Return whether the texts are values that recur.

        Values that merely recur, as a shop's reviewers do, come twice on a page at times, or come before prose.
        """
        texts = {one.text for one in group}
        twice = 1 - len({(one.text, one.page) for one in group}) / len(group)
        prose = sum(len(self.following.get(id(one), "")) > MAX_FACT for one in group) / len(group)
        bold = group[0].place[-1].partition(".")[0] in BOLD if group[0].place else False
        return len(texts) > 2 and (
            twice > 0.12 or (bold and prose > 0.7 and len(group) < 0.8 * len(texts) * self.samples)
        )

    def _options(self) -> set[str]:
        """Return the words of lists that hold some of a few words on each page, as sizes do.

        A label among them would keep its position, and would come before words that are new.
        """
        found: set[str] = set()
        listed = [one._replace(place=one.place[:-1]) for one in self.sightings if one.listed]
        for group in _by_place(listed) if self.samples >= MIN_SAMPLES_FOR_OPTIONS else ():
            firsts = {one.page: one.text for one in reversed(group)}
            if len(set(firsts.values())) > 1 and sum(self.pages[one.text] > 1 for one in group) >= 0.9 * len(group):
                found.update(one.text for one in group)
        return found

    def weak_labels(self) -> set[str]:
        """Return the usual texts, but not a value that is merely frequent in a list's column."""
        found = set()
        for group in _by_place(self.short):
            if any(step[:2] in ("a.", "h1") for step in group[0].place):
                continue
            pooled = self._are_drawn_from_a_pool(group)
            for text, count in Counter(one.text for one in group if one.text in self.usual).items():
                once = self.count[text] <= 1.5 * self.pages[text] and (
                    not (pooled or _NUMBERED.search(text)) or self.count[text] == self.pages[text] == self.samples
                )
                if once or (count > 1 and count >= 0.8 * self.sizes[group[0].place]):
                    found.add(text)
        return found - self._options()

    def prefixes(self) -> frozenset[str]:
        """Return what stands before a colon in most strings of its place, or before a short value on most samples."""
        starts, sentences = [], Counter[str]()
        for one in self.sightings:
            if one.linked or (":" not in one.text and "：" not in one.text):
                continue
            if (found := PREFIX.match(one.text)) and found[1].count(" ") < MAX_LABEL_WORDS - 2:
                starts.append(one._replace(text=found[1].rstrip()))
                if one.text.count(" ") > 10 or one.text[found.end()].islower():
                    sentences[found[1].rstrip()] += 1
        count = Counter(one.text for one in starts)
        pages = Counter(text for text, _ in {(one.text, one.page) for one in starts})
        accepted = set()
        for group in _by_place(starts):
            share = len(group) / self.sizes[group[0].place]
            few = (self.samples < 3 and len(group) <= MAX_LONE_LABELS) or self._are_rare_prefixes(group)
            for text in {one.text for one in group}:
                usual = pages[text] >= self.most or (self.samples == 1 and count[text] >= 3)
                if sentences[text] > count[text] / 2:
                    if share >= 0.8 and (usual or count[text] > 2 or text.count(" ") < 2):
                        accepted.add(text)
                elif (usual and share >= 0.1) or (share >= 0.5 and (few or count[text] >= max(2, len(group) / 20))):
                    accepted.add(text)
        return frozenset(accepted)

    def _are_rare_prefixes(self, group: list[Occurrence]) -> bool:
        """Return whether every string of a place that one page alone has starts with a label."""
        return self.sizes[group[0].place] == len(group) <= MAX_ASIDE and len({one.page for one in group}) == 1


def _differ_by_record(group: list[Occurrence]) -> bool:
    """Return whether the records of the main list have one each, and mostly another, as posts have an author."""
    records = {(one.page, one.record) for one in group if one.record}
    texts = Counter(one.text for one in group)
    return len(records) > 0.7 * len(group) and len(texts) > 2 and max(texts.values()) < USUAL * len(group)


def _is_link_text(one: Occurrence) -> bool:
    """Return whether a text is a link's and no label.

    A link in a <dt> is a record's title, and one that ends in a colon is a title too. In a <th> it is a label.
    """
    tags = [step.partition(".")[0] for step in one.place]
    return "a" in tags and "th" not in tags


def _reads_like_a_label(text: str) -> bool:
    return text.count(" ") < 3 and not DIGITS.search(text.removesuffix("-10").removesuffix("-13"))


def _by_place(sightings: list[Occurrence]) -> list[list[Occurrence]]:
    groups: dict[tuple[str, ...], list[Occurrence]] = defaultdict(list)
    for one in sightings:
        groups[one.place].append(one)
    return list(groups.values())


@dataclass
class TemplateWords:
    labels: dict[str, bool] = field(default_factory=dict)  # the text as written -> whether it is strong
    prefixes: frozenset[str] = frozenset()  # labels that share a string with their value, before a colon
    words: frozenset[str] = frozenset()  # short texts that most samples have
    ids: frozenset[str] = frozenset()  # the elements' ids that most samples have, without digits
    loose_paragraphs: bool = False  # <p> is never closed: it separates and does not enclose

    def to_json(self) -> dict[str, Any]:
        return {name: sorted(value) if isinstance(value, frozenset) else value for name, value in vars(self).items()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> TemplateWords:
        sets = (frozenset(stored[name]) for name in ("prefixes", "words", "ids"))
        prefixes, words, ids = sets
        return cls(dict(stored["labels"]), prefixes, words, ids, stored["loose_paragraphs"])


def vocabulary_of(documents: Sequence[Document]) -> TemplateWords:
    sightings: list[Occurrence] = []
    ids: Counter[str] = Counter()
    for page, document in enumerate(documents):
        walk = Walk(page)
        walk.visit(document.body, (), False, False, False)
        sightings += walk.sightings
        ids.update(walk.ids)
    detector = LabelDetector(sightings, len(documents))
    prefixes = detector.prefixes()
    labels = dict.fromkeys(sorted(detector.weak_labels()), False) | dict.fromkeys(
        sorted(detector.strong_labels()), True
    )
    usual_ids = frozenset(name for name, pages in ids.items() if pages >= max(2, len(documents) / 3))
    return TemplateWords(
        labels, prefixes, frozenset(detector.usual | detector.repeated()), usual_ids, _leaves_paragraphs_open(documents)
    )


def _leaves_paragraphs_open(documents: Sequence[Document]) -> bool:
    if any("<!doctype html>" in document.html[:200].lower() for document in documents):
        return False
    ends = [end for document in documents for end in _PARAGRAPH_TAG.findall(document.html)]
    return ends.count("/") < ends.count("") / 2
