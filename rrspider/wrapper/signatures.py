"""What a token looks like, what a slot's tokens have looked like, and how alike the two are. Nothing here recurses."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import repeat
from math import fsum
from typing import Any, TypeVar

from rrspider.parsing.documents import Node
from rrspider.parsing.values.kinds import rough_kind
from rrspider.wrapper.template_words import DIGITS, MAX_LABEL_LENGTH, TemplateWords
from rrspider.wrapper.tokens import CONTROLS, UNWRAPPED, Signature, Token

T = TypeVar("T")

MAX_DESCENDANTS = 60  # the nearest ones tell elements apart, and signing stays linear in the page's size
MIN_SHARE = 0.08  # rarer marks are left out of a profile
MAX_OTHER_LABELS = 8
RICH = 6  # an element with this many shapes is known by its content more than by its classes
PLAIN = frozenset({""})  # the marks of an element without classes
LAYOUT_TAGS = frozenset({"table", "tr", "td", "div"})  # without classes, these may be anything
_SIZED = frozenset({"table", "tr", "td"})
_MEASURES = ("width", "cellpadding", "colspan", "align", "valign")
TEST_HOOKS = (
    "data-testid",
    "data-test",
    "data-test-id",
    "data-qa",
    "data-qa-qualifier",
    "data-cy",
    "data-automation-id",
)
_NAMING_ATTRIBUTES = frozenset({"itemprop", "property", *TEST_HOOKS})
_POSITIONAL = re.compile(
    r"(?<![a-z])(?:odd|even|alt|first|last|active|selected|current)(?![a-z])|(?<=row)(?:odd|even)|(?:odd|even)(?=row)",
    re.IGNORECASE,
)
_NOTHING: frozenset[str] = frozenset()
_ZEROS = repeat(0.0)


@lru_cache(8192)
def classes_of(written: str) -> frozenset[str]:
    return frozenset(_POSITIONAL.sub("", DIGITS.sub("", written)).split()) or PLAIN


def marks_of(token: Token) -> frozenset[str]:
    attrs = token.node.attrs
    if token.text is not None or not attrs:
        return PLAIN
    marks = classes_of(attrs.get("class", ""))
    if not _NAMING_ATTRIBUTES.isdisjoint(attrs):
        for name in _NAMING_ATTRIBUTES.intersection(attrs):
            marks = (marks - PLAIN) | {f"={DIGITS.sub('', attrs[name])}"}
    return marks


def id_of(token: Token, vocabulary: TemplateWords) -> str:
    if token.text is not None or "id" not in token.node.attrs:
        return ""
    name = DIGITS.sub("", token.node.attrs["id"])
    return name if name in vocabulary.ids else ""


def sign(token: Token, vocabulary: TemplateWords) -> Signature:
    if token.signature is None:
        if token.text is None:
            shapes, words = _content(token.node, vocabulary)
        else:
            shapes, words = _string(token, vocabulary)
        marks, name = marks_of(token), id_of(token, vocabulary)
        token.signature = Signature(token.tag, marks, shapes, words, name, token.label, token.strong, token.column)
    return token.signature


def _string(token: Token, vocabulary: TemplateWords) -> tuple[frozenset[str], frozenset[str]]:
    if not token.text:
        return _NOTHING, _NOTHING
    kind = rough_kind(token.text)
    words = {kind}
    if token.text in vocabulary.words or kind == "~mark":
        words.add(token.text[:MAX_LABEL_LENGTH])
    if token.node.tag == "font":
        words.add(f"~font{token.node.attrs.get('size', '')}{token.node.attrs.get('color', '')}")
    return frozenset({"mark" if kind == "~mark" else "text"}), frozenset(words)


def _content(node: Node, vocabulary: TemplateWords) -> tuple[frozenset[str], frozenset[str]]:
    """Return the shapes and the words of the element's nearest descendants."""
    shapes, words = set(), set()
    usual, labels = vocabulary.words, vocabulary.labels
    queue = [(node, "")]
    for parent, above in queue:  # breadth first: the queue grows while it is read
        for child in parent.children[:MAX_DESCENDANTS]:
            if isinstance(child, str):
                if child != " " and (text := " ".join(child.split())):
                    shapes.add(above + ">")
                    if text in usual or text in labels:
                        words.add(text)
                    elif len(queue) <= 3:
                        words.add(rough_kind(text))
            elif len(queue) < MAX_DESCENDANTS and (tag := child.tag) not in CONTROLS:
                if tag in UNWRAPPED:
                    queue.append((child, above))
                else:
                    written = child.attrs.get("class")
                    if written is None and tag in _SIZED:
                        shapes.add(f"{above}>{tag}.{_measures(child)}")
                    else:
                        shapes.add(_shape(above, tag, written))
                    queue.append((child, tag))
    if node.tag in _SIZED and "class" not in node.attrs and (measures := _measures(node)):
        shapes.add(measures)
    if node.tag == "a" and (href := node.attrs.get("href")):
        words.add(f"~{DIGITS.sub('', href.partition('?')[0].rstrip('/').rpartition('/')[0])[-30:]}")
    return frozenset(shapes), frozenset(words)


@lru_cache(8192)
def _shape(above: str, tag: str, classes: str | None) -> str:
    return f"{above}>{tag}.{min(classes_of(classes or ''))}"


def _measures(node: Node) -> str:
    """Return the measures that old pages give each kind of table, row and cell in place of a class."""
    attrs = node.attrs
    return " ".join([f"{name[:5]}={attrs[name]}" for name in _MEASURES if name in attrs]).lower() if attrs else ""


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    """Return Dice's coefficient."""
    return 2 * len(one & other) / (len(one) + len(other)) if one or other else 1.0


def likeness(one: Signature, other: Signature) -> float:
    """Return how alike two siblings are, from 0 to 1. Their position is no evidence here."""
    if one.tag != other.tag or (one.id and other.id and one.id != other.id):
        return 0.0
    if (one.strong or other.strong) and one.label != other.label:
        return 0.0
    content = overlap(one.shapes, other.shapes)
    size = max(len(one.shapes), len(other.shapes))
    if size >= RICH / 2:
        content = (content + overlap(one.shapes | one.words, other.shapes | other.words)) / 2
    if one.marks == other.marks == PLAIN:
        unequal = one.tag in LAYOUT_TAGS and abs(one.size - other.size) > 2 and max(one.size, other.size) > 4
        return content / 2 if unequal else content
    weight = _content_weight(RICH if one.tag in ("tr", "li") and one.shapes == other.shapes else size)  # stripes
    return weight * content + (1 - weight) * overlap(one.marks, other.marks)


def _content_weight(shapes: float) -> float:
    return 0.65 if shapes >= RICH else 0.5 if shapes >= RICH / 2 else 0.3


@dataclass
class SlotProfile:
    """The share of a slot's tokens that had each mark, shape and word."""

    tag: str
    marks: dict[str, float]
    content: dict[str, float]
    size: float = 0.0  # the mean number of shapes
    id: str = ""
    label: str = ""
    strong: bool = False
    column: int = -1
    other_labels: Sequence[str] = ()  # those that some of its tokens had
    _totals: tuple[float, float] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        self._totals = round(sum(self.marks.values()), 2), round(sum(self.content.values()), 2)

    @classmethod
    def of(cls, signatures: Mapping[Signature, int]) -> SlotProfile:
        total = sum(signatures.values())
        marks: dict[str, int] = {}
        content: dict[str, int] = {}
        ids: dict[str, int] = {}
        labels: dict[tuple[str, bool], int] = {}
        columns: dict[int, int] = {}
        size = 0
        for signature, count in signatures.items():  # in plain dicts: this runs several times for every slot
            tag, own_marks, shapes, words, name, label, strong, column, _ = signature
            for mark in own_marks:
                marks[mark] = marks.get(mark, 0) + count
            for shape in shapes | words:
                content[shape] = content.get(shape, 0) + count
            ids[name] = ids.get(name, 0) + count
            labels[label, strong] = labels.get((label, strong), 0) + count
            columns[column] = columns.get(column, 0) + count
            size += len(shapes) * count
        label, strong = _prevailing(labels, total, ("", False))
        return cls(
            tag,
            _shares(marks, total),
            _shares(content, total),
            round(size / total, 1),
            _prevailing(ids, total, ""),
            label,
            strong,
            _prevailing(columns, total, -1),
            sorted({name for name, _ in labels} - {label, ""})[:MAX_OTHER_LABELS] if len(labels) > 1 else [],
        )

    @cached_property
    def look(self) -> tuple[str, frozenset[str]]:
        """Its tag, and the marks that most of its tokens had."""
        return self.tag, frozenset(mark for mark, share in self.marks.items() if share > 0.5)

    def marks_overlap(self, marks: frozenset[str]) -> float:
        return 2 * fsum(map(self.marks.get, marks, _ZEROS)) / (len(marks) + self._totals[0])

    def similarity(self, signature: Signature) -> float:
        """Return the similarity to a signature of the same tag, from 0 to 1. Labels are the aligner's to weigh."""
        content = signature.shapes | signature.words
        shared = round(sum(map(self.content.get, content, _ZEROS)), 2)
        both = len(content) + self._totals[1]
        shapes = min(self.size, len(signature.shapes))
        weight = _content_weight(max(shapes, RICH / 2) if self.tag == "tr" else shapes)  # a row's class may be a stripe
        return weight * (2 * shared / both if both else 1.0) + (1 - weight) * self.marks_overlap(signature.marks)

    def to_json(self) -> list[Any]:
        return [
            self.tag,
            self.marks,
            self.content,
            self.size,
            self.id,
            self.label,
            self.strong,
            self.column,
            list(self.other_labels),
        ]


def _shares(counts: dict[str, int], total: int) -> dict[str, float]:
    least = MIN_SHARE * total
    return {name: _share(count, total) for name, count in sorted(counts.items()) if count >= least}


@lru_cache(8192)
def _share(count: int, total: int) -> float:
    return round(count / total, 2)


def _prevailing(counts: dict[T, int], total: int, otherwise: T) -> T:
    for value, count in counts.items():
        if count >= 0.8 * total:
            return value
    return otherwise
