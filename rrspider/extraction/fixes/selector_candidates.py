"""The selectors that lead to a spot: from its label, or from a marked element above it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from rrspider.extraction.fixes.locations import Location
from rrspider.extraction.fixes.selectors import UNSEEN_TAGS, Element, Query, text_of, tidy

MAX_CLIMB = 5  # levels between a value and what leads to it
MAX_LABEL_LENGTH = 50
PLACE_CLASSES = 3  # fewer are shared with the cards of related products

# What a route is worth, beside the share of pages on which it gives a likely value.
SURE_LABEL = 0.45
DOUBTFUL_LABEL = 0.0  # a short text beside the value may be another value
RECURRING_LABEL = 0.35  # unless most pages have it
MARKED = 0.3
SCOPED = 0.05  # one mark within another does not stray into the related products when the value is missing
PER_STEP = -0.02
COUNTED = -0.35  # "the second of three" gives nothing when one is missing
POSITION = -0.45  # "the second" then gives the third

_IDENTIFIER = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
_GENERATED = re.compile(r"\d{3}|^(?:css|sc|jsx)-")
_NAMING_ATTRIBUTES = ("itemprop", "property", "name", "rel", "data-testid", "data-test", "data-qa", "data-field")
_TELLING_TAGS = frozenset({"h1", "title", "time", "address", "main", "article", "body", "blockquote", "figcaption"})
_LABEL_TAGS = frozenset({"th", "dt", "label", "legend", "h2", "h3", "h4", "h5", "h6"})


class Route(NamedTuple):
    query: Query
    worth: float
    label: str = ""  # the text beside the value, if nothing but its recurring could show it to be a label


class TagPath(NamedTuple):
    """Where an element stands, in terms that hold from page to page."""

    tags: tuple[str, ...]  # of all its ancestors
    classes: tuple[str, ...]  # of the nearest ones that have any
    label: str

    @classmethod
    def of(cls, element: Element) -> TagPath:
        above = list(element.iterancestors())
        classes = [names[0] for one in above if (names := _names(one.get("class")))]
        return cls(tuple(one.tag for one in above), tuple(classes[:PLACE_CLASSES]), _label_before(element))

    def matches(self, other: TagPath) -> bool:
        if self.label and other.label:
            return self.label == other.label
        return self.tags == other.tags or (len(self.classes) == PLACE_CLASSES and self.classes == other.classes)


def routes_to(location: Location) -> Iterator[Route]:
    if location.after is not None:
        if label := _label(location.after):
            start = f"//{_tag(location.after)}[normalize-space()={_literal(label)}]"
            worth = SURE_LABEL if _is_sure(location.after, label) else DOUBTFUL_LABEL
            yield Route(Query("", f"{start}/following-sibling::node()[1][self::text()]"), worth, "" if worth else label)
        return
    chain = [location.element, *islice(location.element.iterancestors(), MAX_CLIMB)]
    for height, top in enumerate(chain):
        below = chain[:height][::-1]
        yield from _from_labels(top, below, location.attribute)
        yield from _from_marks(top, below, location.attribute)
    yield from _from_root(location)


def _label_before(element: Element) -> str:
    """Return the text that stands just before the element, if that is surely a label."""
    for _ in range(MAX_CLIMB):
        before, parent = _previous(element), element.getparent()
        if parent is None:
            break
        if text := tidy(before.tail if before is not None else parent.text):
            return text if text.endswith((":", "：")) and len(text) <= MAX_LABEL_LENGTH else ""
        if before is not None:
            return label if (label := _label(before)) and _is_sure(before, label) else ""
        element = parent
    return ""


def _from_labels(top: Element, below: list[Element], attribute: str) -> Iterator[Route]:
    for start, worth, label in _label_starts(top):
        for steps, cost in _descents(below):
            path = "".join(f"/{_tag(one)}{_xpath_position(one, kind)}" for one, kind in zip(below, steps, strict=True))
            yield Route(
                Query("", start + path + (f"/@{attribute}" if attribute else "")), worth + cost, "" if worth else label
            )


def _label_starts(top: Element) -> Iterator[tuple[str, float, str]]:
    before, parent = _previous(top), top.getparent()
    if parent is None:
        return
    raw = (before.tail if before is not None else parent.text) or ""
    if 0 < len(tidy(raw)) <= MAX_LABEL_LENGTH:
        start = f"//text()[normalize-space()={_literal(_normalized(raw))}]/following-sibling::*[1][self::{_tag(top)}]"
        yield start, SURE_LABEL if tidy(raw).endswith((":", "：")) else DOUBTFUL_LABEL, tidy(raw)
    for beside, axis in ((before, "following"), (next(top.itersiblings("*"), None), "preceding")):
        if beside is not None and (label := _label(beside)) and (beside is before or not _is_sure(beside, label)):
            start = f"//{_tag(beside)}[normalize-space()={_literal(label)}]/{axis}-sibling::*[1][self::{_tag(top)}]"
            yield start, SURE_LABEL if _is_sure(beside, label) else DOUBTFUL_LABEL, label if beside is before else ""


def _from_marks(top: Element, below: list[Element], attribute: str) -> Iterator[Route]:
    ending = f"::attr({attribute})" if attribute else ""
    scope = next((marks[0] for one in top.iterancestors() if (marks := _marks(one))), "")
    for mark in _marks(top):
        for steps, cost in _descents(below):
            path = "".join(f" > {_step(one)}{_css_position(one, kind)}" for one, kind in zip(below, steps, strict=True))
            yield Route(Query(mark + path + ending, ""), MARKED + cost)
            if scope and not below:
                yield Route(Query(f"{scope} {mark}{ending}", ""), MARKED + SCOPED)


def _from_root(location: Location) -> Iterator[Route]:
    """Yield paths from the root: the last resort, for pages without classes or labels."""
    chain = [location.element, *location.element.iterancestors()][::-1]
    ending = f"/@{location.attribute}" if location.attribute else ""
    kinds = [COUNTED if height < 2 else POSITION for height in range(len(chain))][::-1]
    for steps, worth in ((kinds, COUNTED), ([0.0] * len(chain), 0.0)):
        path = "".join(f"/{_tag(one)}{_xpath_position(one, kind)}" for one, kind in zip(chain, steps, strict=True))
        yield Route(Query("", path + ending), worth)


def _descents(below: list[Element]) -> Iterator[tuple[list[float], float]]:
    """Yield the ways down: without positions, with one, or with all. Each step has its position's cost."""
    length, cost = len(below), PER_STEP * len(below)
    yield [0.0] * length, cost
    crowded = [level for level, element in enumerate(below) if _position(element)[1] > 1]
    for levels in [[level] for level in crowded] + ([crowded] if len(crowded) > 1 else []):
        for kind in (COUNTED, POSITION):
            yield [kind if level in levels else 0.0 for level in range(length)], cost + kind


def _position(element: Element) -> tuple[int, int]:
    before = sum(1 for _ in element.itersiblings(element.tag, preceding=True))
    return before + 1, before + 1 + sum(1 for _ in element.itersiblings(element.tag))


def _css_position(element: Element, kind: float) -> str:
    place, count = _position(element)
    guard = f":nth-last-of-type({count - place + 1})" if kind == COUNTED else ""
    return f":nth-of-type({place}){guard}" if kind else ""


def _xpath_position(element: Element, kind: float) -> str:
    place, count = _position(element)
    return (f"[last()={count}]" if kind == COUNTED else "") + f"[{place}]" if kind and count > 1 else ""


def _marks(element: Element) -> list[str]:
    """Return the CSS selectors that tell what the element is, the most telling first."""
    tag = _tag(element)
    values = [(name, element.get(name, "")) for name in _NAMING_ATTRIBUTES]
    marks = [f'{tag}[{name}="{value}"]' for name, value in values if re.fullmatch(r"[\w:. -]+", value)]
    marks += [f"#{name}" for name in _names(element.get("id"))[:1]]
    classes = _names(element.get("class"))[:4]
    marks += [f"{tag}.{name}" for name in classes]
    marks += [".".join([tag, *classes])] if len(classes) > 1 else []
    return [*marks, tag] if tag in _TELLING_TAGS else marks


def _step(element: Element) -> str:
    return ".".join([_tag(element), *_names(element.get("class"))[:1]])


def _names(attribute: str | None) -> list[str]:
    return [name for name in (attribute or "").split() if _IDENTIFIER.fullmatch(name) and not _GENERATED.search(name)]


def _tag(element: Element) -> str:
    return str(element.tag) if _IDENTIFIER.fullmatch(element.tag) else "*"


def _previous(element: Element) -> Element | None:
    return next(element.itersiblings("*", preceding=True), None)


def _label(element: Element) -> str:
    """Return its text as XPath's normalize-space() gives it, if that is short enough for a label."""
    text = "" if element.tag in UNSEEN_TAGS else _normalized(element.xpath("string()"))
    return text if len(text) <= MAX_LABEL_LENGTH and any(map(str.isalpha, text)) else ""


def _is_sure(element: Element, label: str) -> bool:
    return element.tag in _LABEL_TAGS or label.rstrip().endswith((":", "：")) or _opens_a_pair(element)


def _opens_a_pair(element: Element) -> bool:
    """Return whether it is the first of two cells, in one of several such rows."""
    row = element.getparent()
    if _previous(element) is not None or len(row.xpath("*")) != 2:
        return False
    shape = row.get("class"), [cell.tag for cell in row.iterchildren("*")]
    others = [*islice(row.itersiblings(row.tag), 1), *islice(row.itersiblings(row.tag, preceding=True), 1)]
    alike = any((one.get("class"), [cell.tag for cell in one.iterchildren("*")]) == shape for one in others)
    return alike and not element.xpath("descendant-or-self::a") and not any(map(str.isdigit, text_of(element)))


def _normalized(text: str) -> str:
    return re.sub(r"[ \t\r\n]+", " ", text).strip(" ")


def _literal(text: str) -> str:
    """Return the text as an XPath string, which has no escapes.

    >>> print(_literal("5'10\\""))
    concat("5'10", '"', "")
    """
    if '"' not in text:
        return f'"{text}"'
    return "concat(" + ", '\"', ".join(f'"{part}"' for part in text.split('"')) + ")"
