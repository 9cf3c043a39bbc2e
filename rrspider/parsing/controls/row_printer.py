"""Learns how a page draws the records that it has fetched, and draws further ones in the same markup."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from decimal import ROUND_HALF_DOWN, ROUND_HALF_UP, Decimal
from functools import partial
from itertools import product, takewhile
from typing import TypeVar

from rrspider.parsing.documents import Document, Node
from rrspider.parsing.documents.json_documents import Record

Format = Callable[[str], str | None]  # None for a value that it can't write for sure

_NUMBER = re.compile(r"-?\d{1,15}(?:\.\d{1,20})?")
_ISO_DATE = re.compile(r"[12]\d{3}-\d\d-\d\d(?:[T ][\d:.]+(?:Z|[+-][\d:]+)?)?")
_MARKS = (("", "."), (",", "."), ("", ","), (".", ","), ("\u00a0", ","), ("\u202f", ","))  # thousands, and decimals
_DATES = (
    "{0:%Y-%m-%d}", "{0:%m/%d/%Y}", "{0:%d/%m/%Y}", "{0:%d.%m.%Y}", "{0.month}/{0.day}/{0.year}",
    "{0.day}.{0.month}.{0.year}", "{0:%b} {0.day}, {0.year}", "{0:%B} {0.day}, {0.year}", "{0.day} {0:%b %Y}",
    "{0.day} {0:%B %Y}",
)  # fmt: skip

T = TypeVar("T", bound=Hashable)
Rule = Callable[[Record], T | None]  # None where it can't tell

MIN_ROWS = 5
MAX_HEADERS = 3  # rows before the first record
MIN_TELLING = 3  # characters of a value by which its row is known
ROWS_PER_CHOICE = 3  # a field with more values than one in so many rows explains anything

_PADDING = re.compile(r"(?<=\d)[.,\s](?=\d{3}(?!\d))|[.,]00?(?!\d)|(?<=[.,]\d)0(?!\d)")
_WITH_VALUES = frozenset({"alt", "aria-label", "content", "data-href", "data-src", "datetime", "href", "src", "title"})


def formats_for(value: str) -> Iterator[Format]:
    """Yield the formats that suit a value.

    >>> {"123450", "1,234.50", "123.450"} <= {write("123450") for write in formats_for("123450")}
    True
    """
    yield str
    if _NUMBER.fullmatch(value):
        for unit, places, marks in product((1, 100), (None, 0, 1, 2), _MARKS):
            yield partial(_number, unit, places, marks)
    elif _ISO_DATE.fullmatch(value):
        for pattern, is_local in product(_DATES, (False, True)):
            yield partial(_date, pattern, is_local)


def _number(unit: int, places: int | None, marks: tuple[str, str], value: str) -> str | None:
    """Write a number, or one of cents. A tie is not rounded, since scripts differ in that."""
    if not _NUMBER.fullmatch(value):
        return None
    number = (Decimal(value) / unit).normalize()
    if places is not None:
        up, down = (number.quantize(Decimal(10) ** -places, way) for way in (ROUND_HALF_UP, ROUND_HALF_DOWN))
        if up != down:
            return None
        number = up
    whole, point, fraction = f"{number:,f}".partition(".")
    return whole.replace(",", marks[0]) + (marks[1] + fraction if point else "")


def _date(pattern: str, is_local: bool, value: str) -> str | None:
    with suppress(ValueError, OverflowError, OSError):
        moment = datetime.fromisoformat(value)
        return pattern.format(moment.astimezone() if is_local else moment)
    return None


class Unprintable(Exception):
    """The shown rows don't tell how the page would draw a record."""


def rows_showing(page: Document, records: Sequence[Record]) -> list[Node]:
    """Return the rows of the list that shows the first of these records in their order, and no others."""
    values = [set(_texts(record).values()) for record in records]
    counts = Counter(value for some in values for value in some)
    own = [[one for one in some if counts[one] == 1 and len(one) >= MIN_TELLING] for some in values]

    def shows(pair: tuple[Node, list[str]]) -> bool:
        return any(map(pair[0].text().__contains__, pair[1]))

    found: list[list[Node]] = []
    for node in page.body.elements():
        children = node.child_elements if len(node.children) >= MIN_ROWS else []
        for start in range(min(len(children), MAX_HEADERS)):
            rows = [row for row, _ in takewhile(shows, zip(children[start:], own, strict=False))]
            if len(rows) >= MIN_ROWS and not any(_is_like(one, rows[0]) for one in children[start + len(rows) :]):
                found.append(rows)
    return max(found, key=lambda rows: sum(len(row.text()) for row in rows), default=[])


class RowPrinter:
    """Gives a list all its rows under the page's own labels, and nothing of the data that the page does not show.

    A record is drawn only if every rule that fits the shown rows gives the same result for it.
    """

    def __init__(self, rows: Sequence[Node], records: Sequence[Record]) -> None:
        """Learn from the shown rows and their records. Raises `Unprintable` if they show anything else that varies."""
        self._records = records[: len(rows)]
        self._values = {name: [repr(one.get(name)) for one in self._records] for name in records[0]}
        self._row = self._element(rows)

    def row_for(self, record: Record) -> Node:
        """Print a record as a row.

        Raises `Unprintable`, also for a value of a new sort: the page may draw a badge for it, or leave a gap.
        """
        for name in record.keys() | self._values.keys():
            seen, value = self._values.get(name, ["None"]), repr(record.get(name))
            if value != seen[0] if len(set(seen)) == 1 else _sort_of(value) not in map(_sort_of, seen):
                raise Unprintable
        return self._row(record)

    def _element(self, nodes: Sequence[Node]) -> Callable[[Record], Node]:
        if len({(node.tag, len(node.child_elements)) for node in nodes}) == 1:
            with suppress(Unprintable):
                return self._by_parts(nodes)
        looks = list(map(_look, nodes))
        choose, by_look = _agreed(list(self._choices(looks))), dict(zip(looks, nodes, strict=True))
        return lambda record: by_look[choose(record)]

    def _by_parts(self, nodes: Sequence[Node]) -> Callable[[Record], Node]:
        first, names = nodes[0], dict.fromkeys(name for node in nodes for name in node.attrs)
        attributes = {name: self._attribute(name, [node.attrs.get(name, "") for node in nodes]) for name in names}
        texts = [self._text(alike) for alike in zip(*map(_texts_between, nodes), strict=True)]
        elements = [self._element(alike) for alike in zip(*(node.child_elements for node in nodes), strict=True)]

        def draw(record: Record) -> Node:
            written = {name: write(record) for name, write in attributes.items()}
            children: list[Node | str] = [texts[0](record)]
            for element, text in zip(elements, texts[1:], strict=True):
                children += element(record), text(record)
            attrs = {name: value for name, value in written.items() if value or first.attrs.get(name) == ""}
            return Node(first.tag, attrs, [child for child in children if child])

        return draw

    def _attribute(self, name: str, texts: Sequence[str]) -> Callable[[Record], str]:
        """Return how to print an attribute.

        What varies only with a row's place, as its offset or its stripe does, is left out.
        """
        try:
            return self._text(texts)
        except Unprintable:
            words = [text.split() for text in texts]
            shared = [word for word in words[0] if all(word in others for others in words)]
            rest = "".join(word for some in words for word in some if word not in shared)
            is_measure = (name == "class" and any(map(str.isdigit, rest))) or (name == "style" and "%" in rest)
            if name in _WITH_VALUES or is_measure:
                raise
            return lambda _: " ".join(shared) if name == "class" else ""

    def _text(self, texts: Sequence[str]) -> Callable[[Record], str]:
        if len(set(texts)) == 1:
            return lambda _: texts[0]
        fitting = [rule for rule in self._formats(texts) if list(map(rule, self._records)) == list(texts)]
        return partial(_spelt, fitting) if fitting else _agreed(list(self._choices(texts)))

    def _formats(self, texts: Sequence[str]) -> Iterator[Rule[str]]:
        """Yield the ways to write the longest text: one value between fixed words, or several as they are."""
        text, record = max(zip(texts, self._records, strict=True), key=lambda pair: len(pair[0]))
        values = _texts(record)
        for name, value in values.items():
            for write in formats_for(value):
                if (written := write(value)) and written in text:
                    for before, _, after in {text.partition(written), text.rpartition(written)}:
                        yield partial(_written, [before, (name, write), after])
        parts: list[str | tuple[str, Format]] = []
        while text:
            starts = (name for name in values if text.startswith(values[name]))
            name = max(starts, key=lambda one: len(values[one]), default="")
            parts.append((name, str) if name else text[0])
            text = text[len(values[name]) if name else 1 :]
        yield partial(_written, parts)

    def _choices(self, shown: Sequence[T]) -> Iterator[Rule[T]]:
        """Yield a rule for each field with a few values that each have a look of their own, as a status has."""
        for name, values in self._values.items():
            table = dict(zip(values, shown, strict=True))
            if len(table) * ROWS_PER_CHOICE <= len(shown) and [table[one] for one in values] == list(shown):
                yield partial(_chosen, name, table)


def _agreed(rules: Sequence[Rule[T]]) -> Callable[[Record], T]:
    if not rules:
        raise Unprintable

    def apply(record: Record) -> T:
        first, *others = {rule(record) for rule in rules}
        if others or first is None:
            raise Unprintable
        return first

    return apply


def _spelt(rules: Sequence[Rule[str]], record: Record) -> str:
    """Return the fullest spelling, if the rules differ only in a number's marks of thousands and its last zeros."""
    written = {rule(record) or "" for rule in rules}
    if len({_PADDING.sub("", text) for text in written}) > 1 or all(rule(record) is None for rule in rules):
        raise Unprintable
    return max(sorted(written), key=len)


def _written(parts: Sequence[str | tuple[str, Format]], record: Record) -> str | None:
    texts = _texts(record)
    written = [part if isinstance(part, str) else part[1](texts.get(part[0], "")) for part in parts]
    return None if None in written else "".join(filter(None, written))


def _chosen(name: str, table: dict[str, T], record: Record) -> T | None:
    return table.get(repr(record.get(name)))


def _texts(record: Record) -> dict[str, str]:
    """Return a record's filled fields that are no lists. A list of words counts as the text that joins them."""
    joined = {name: ", ".join(map(str, value)) if isinstance(value, list) else value for name, value in record.items()}
    return {name: text for name, text in joined.items() if text and text.isprintable()}


def _sort_of(value: str) -> str:
    return value if value in ("None", "[]", "'0'", "'true'", "'false'") else "-" if value[1:2] == "-" else "other"


def _texts_between(node: Node) -> list[str]:
    """Return the text before each child element, and after the last."""
    texts = [""]
    for child in node.children:
        if isinstance(child, str):
            texts[-1] += child
        else:
            texts.append("")
    return texts


def _look(node: Node) -> tuple[object, ...]:
    names = ("class", *sorted(_WITH_VALUES))
    return node.text(), *((one.tag, *map(one.attrs.get, names)) for one in node.elements())


def _is_like(node: Node, row: Node) -> bool:
    return node.tag == row.tag and len(node.child_elements) == len(row.child_elements) and bool(node.text())
