"""The columns that might answer an asked name, and a choice among them as it is stored and applied."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import mean
from typing import Any, TypeAlias, TypedDict

from rrspider.fields import Field
from rrspider.fields.value_kinds import KINDS, MAX_LINE, ValueKind, is_link, segments_of
from rrspider.fields.vocabulary import Concept, Phrase, vocabulary

PAGE_URL = "@url"  # a path that no field can have

MAX_TEXTS = 24  # of a column, to judge it by
MAX_HINTS = 12
MIN_PART_SHARE = 0.3  # of the pages that have the column: a rarer "label" in it is part of a sentence
MAX_PARTS = 40
MAX_PAIR = 3  # fields of a record that is a name, a value and perhaps a link or a unit
MIN_PAGES_FOR_CONSTANT = 3

# How far a name can be believed: the page's own, the one that was chosen among guesses, and any other.
TOLD, CHOSEN, HINTED = 1.0, 0.9, 0.72
MAX_COUNTED_LENGTH = 100  # in a longer text a number and a word are part of a sentence

_FOR_SEARCH_ENGINES = frozenset({"meta_description", "page_title"})
_MARKUP = re.compile(r"(?!by|id)[a-z]{2}")  # tags and terse classes: "br" and "bd" are no bedrooms

_NUMBERING = re.compile(r"_[2-9]$")
_LABELLED = re.compile(r"(?:^|[\n|·•;] ?)([^\W\d_][\w .'/#-]{1,30}?) ?[:：] ?(?=[^/\s])")
_NAME = re.compile(r"[^\W\d_][\w .'/#()-]{1,30}")
_BY = r"^(?i:by|von|par|por|door) (.{3,80})$"
_ROLE = re.compile(r"\w \(([^\W\d_]{4,15})\)")
_NUMBER_THEN = r"(?i)(?<![\w.,])(\d[\d.,]* ?"
_COUNTED = re.compile(r"(?<![\w.,])\d[\d.,]* ?((?:sq\.? ?)?[^\W\d_]{2,15})\b")


class Cut(TypedDict, total=False):
    """Which part of a column is meant."""

    pattern: str  # its first group
    segment: str  # of the values that share a line, the first that this concept knows
    kind: str  # the first value of this kind
    index: int  # one text of a list; below zero, from its end


class Pick(TypedDict):
    paths: list[str]  # the first that has a value gives it
    cuts: dict[str, Cut]
    many: bool
    confidence: float
    examples: list[str]  # for other templates to compare their columns with


Choice: TypeAlias = dict[str, Pick | None]


def project(data: Mapping[str, Any], choice: Mapping[str, Pick | None], url: str = "") -> dict[str, Any]:
    """Return exactly the asked keys, each with a text, a list of texts or None."""
    return {name: _value(data, pick, url) if pick else None for name, pick in choice.items()}


def texts_at(data: Mapping[str, Any], path: str, url: str = "") -> list[str]:
    """Return the texts at a dotted path. A record is read as one text, without its links."""
    values: list[Any] = [url] if path == PAGE_URL else [data]
    for step in path.split(".") if path != PAGE_URL else ():
        inner = (holder.get(step) for holder in values if isinstance(holder, Mapping))
        values = [one for value in inner for one in (value if isinstance(value, list) else [value])]
    parts = [[value] if isinstance(value, str) else list(dict.fromkeys(_prose(value))) for value in values]
    return [text for words in _unnumbered(parts) if (text := " ".join(words))]


def trimmed(texts: list[str], cut: Cut) -> list[str]:
    if pattern := cut.get("pattern"):
        texts = [found[1].strip() for text in texts if (found := re.search(pattern, text))]
    if concept := vocabulary().concepts.get(cut.get("segment", "")):
        texts = [part for text in texts if (part := _segment(text, concept))]
    if kind := KINDS.get(cut.get("kind") or "-"):
        texts = [value for text in texts if (value := kind.find(text) or (text if kind.allows(text) == 1 else ""))]
    return texts[cut["index"] :][:1] if "index" in cut else texts


def _segment(text: str, concept: Concept) -> str:
    kind = KINDS[concept.kind]
    return next(
        (one for one in segments_of(text) if concept.has_value(one) or (kind.proof and kind.proves(one) == 1)), ""
    )


def _value(data: Mapping[str, Any], pick: Pick, url: str) -> str | list[str] | None:
    for path in pick["paths"]:
        if texts := trimmed(texts_at(data, path, url), pick["cuts"].get(path, {})):
            return texts if pick["many"] else ", ".join(dict.fromkeys(texts))
    return [] if pick["many"] else None


def _unnumbered(records: list[list[str]]) -> list[list[str]]:
    """Return the records without a running number.

    >>> _unnumbered([["1.", "Chop"], ["2.", "Fry"]]), _unnumbered([["1", "egg"], ["1", "leek"]])
    ([['Chop'], ['Fry']], [['1', 'egg'], ['1', 'leek']])
    """
    numbered = (len(parts) > 1 and parts[0].strip(".)") == str(place) for place, parts in enumerate(records, 1))
    return [parts[1:] for parts in records] if len(records) > 1 and all(numbered) else records


def _prose(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield from [] if is_link(value) else [value]
    elif value:
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from _prose(inner)


@dataclass(eq=False)
class AskedColumn:
    path: str
    field: Field
    rank: int  # the wrapper puts what matters first
    pages: list[list[str]]  # its texts on each sample
    many: bool
    above: Phrase = ()  # the names of the lists that it is in
    label: str = ""  # of a part
    pattern: str = ""  # that cuts the part out
    segment: str = ""  # the concept that picks it out of a line of several values

    @cached_property
    def texts(self) -> list[str]:
        share = max(MAX_TEXTS // max(len(self.pages), 1), 1)
        return [text for texts in self.pages for text in texts[:share]][:MAX_TEXTS]

    @cached_property
    def fill(self) -> float:
        return mean(map(bool, self.pages))

    @cached_property
    def _values(self) -> list[tuple[str, ...]]:
        return [tuple(texts) for texts in self.pages if texts]

    @property
    def unique(self) -> bool:
        """Whether no two pages have the same value."""
        return len(set(self._values)) == len(self._values)

    def share_of(self, kind: ValueKind) -> float:
        """Return the share of its texts that may be of a kind."""
        return mean(map(kind.allows, self.texts)) if self.texts else 1.0

    @cached_property
    def links(self) -> bool:
        return sum(map(is_link, self.texts)) * 2 > len(self.texts)

    @cached_property
    def name(self) -> Phrase:
        return vocabulary().phrase(self.label or _NUMBERING.sub("", self.field.name))

    @cached_property
    def phrases(self) -> dict[Phrase, float]:
        """All that it is called, and how far each can be believed."""
        if self.label or self.segment:
            return {vocabulary().phrase(self.segment or self.label): CHOSEN}
        hints = [hint for hint in self.field.hints if not _MARKUP.fullmatch(hint)][:MAX_HINTS]
        own = TOLD if self.labelled or self.field.origin == "heading" else CHOSEN
        found = dict.fromkeys(map(vocabulary().phrase, hints), HINTED)
        return found if self.field.origin == "position" else found | {self.name: own}

    @cached_property
    def context(self) -> frozenset[str]:
        return frozenset(self.above).union(*self.phrases)

    @cached_property
    def constant(self) -> bool:
        return len(set(self._values)) == 1 and len(self._values) >= MIN_PAGES_FOR_CONSTANT

    @cached_property
    def repeats(self) -> bool:
        """Whether a page mostly has several, and it is not a list in name only."""
        return sum(len(texts) > 1 for texts in self.pages) * 4 > sum(map(bool, self.pages))

    @cached_property
    def joined(self) -> bool:
        """Its texts are several values in one line."""
        return not self.label and sum(len(segments_of(text)) > 1 for text in self.texts) * 2 > len(self.texts)

    @cached_property
    def prefixed(self) -> bool:
        """Its texts start with a label, so a part of it is the better value."""
        return sum(bool(_LABELLED.match(text) or re.match(_BY, text)) for text in self.texts) * 2 > len(self.texts)

    @property
    def unseen(self) -> bool:
        """It is only in the page's head, where it was written for search engines."""
        hints = set(self.field.hints) - {"title", "description"}
        return bool(hints) and hints <= _FOR_SEARCH_ENGINES

    @property
    def role(self) -> str:
        """Its role on the page. A part of it has none, nor has a column of one of the page's lists."""
        role = self.field.role or ("title" if self.path == "title" else "")
        return "" if self.label or self.segment or self.above else role

    @property
    def counted(self) -> bool:
        """A part that is a number, named by the word after it."""
        return self.pattern.startswith(_NUMBER_THEN)

    @property
    def labelled(self) -> bool:
        """The page itself says what it is."""
        return bool(self.label) or self.field.origin in ("fix", "label", "header", "embedded")


def columns_of(fields: Sequence[Field], samples: Sequence[Mapping[str, Any]], urls: Sequence[str]) -> list[AskedColumn]:
    whole = [
        AskedColumn(path, one, rank, [texts_at(sample, path) for sample in samples], bool(above) or one.is_list, above)
        for rank, (path, one, above) in enumerate(_walk(fields, "", ()))
    ]
    whole = [column for column in whole if column.texts or column.field.origin == "fix"]
    parts = [part for column in whole if not (column.links or column.unseen) for part in _parts(column)]
    parts += [pair for column in whole for pair in _pairs(column, samples)]
    own = [AskedColumn(PAGE_URL, Field("page_url", "label"), 0, [[url] for url in urls], False)] if urls else []
    return own + whole + parts


def segments(columns: Sequence[AskedColumn], concept: Concept) -> Iterator[AskedColumn]:
    """Yield the segments of joined columns that are of the concept's kind.

    In "R | 2h 34m | Drama" nothing has a label, and only its kind keeps a value's place when another is missing.
    """
    for column in columns:
        if column.joined and concept.key:
            pages = [trimmed(texts, Cut(segment=concept.key)) for texts in column.pages]
            if sum(map(bool, pages)) >= MIN_PART_SHARE * sum(map(bool, column.pages)):
                yield replace(column, pages=pages, segment=concept.key)


def _walk(fields: Sequence[Field], prefix: str, above: Phrase) -> Iterator[tuple[str, Field, Phrase]]:
    for one in fields:
        yield prefix + one.name, one, above
        yield from _walk(one.children, f"{prefix}{one.name}.", above + vocabulary().phrase(one.name))


def _parts(column: AskedColumn) -> Iterator[AskedColumn]:
    """Yield what follows a label, or precedes a role or a unit: "Colour: red", "Ann Lee (Editor)", "3 beds"."""
    filled = [texts for texts in column.pages if texts]
    seen = Counter(part for texts in filled for part in {part for text in texts[:MAX_PARTS] for part in _marks(text)})
    for (label, pattern), count in sorted(seen.items(), key=lambda pair: (-pair[1], pair[0]))[:MAX_PARTS]:
        if count >= MIN_PART_SHARE * len(filled):
            yield _part(column, label, pattern)


def _pairs(column: AskedColumn, samples: Sequence[Mapping[str, Any]]) -> Iterator[AskedColumn]:
    """Yield columns for records of a name and a value, as in specifications whose rows differ from page to page."""
    if not 1 < len(column.field.children) <= MAX_PAIR or column.above:
        return
    pages = [set(texts_at(sample, f"{column.path}.{column.field.children[0].name}")) for sample in samples]
    seen = Counter(name for names in pages for name in names if _NAME.fullmatch(name))
    for name, count in sorted(seen.items(), key=lambda pair: (-pair[1], pair[0]))[:MAX_PARTS]:
        if count >= max(MIN_PART_SHARE * sum(map(bool, pages)), 2):
            yield _part(column, name, rf"^{re.escape(name)} (.+)")


def _part(column: AskedColumn, label: str, pattern: str) -> AskedColumn:
    pages = [trimmed(texts, Cut(pattern=pattern))[: None if column.above else 1] for texts in column.pages]
    return replace(column, pages=pages, many=bool(column.above), label=label, pattern=pattern)


def _marks(text: str) -> Iterator[tuple[str, str]]:
    for label in _LABELLED.findall(text[: MAX_LINE * 10]):
        yield label, rf"(?:^|[\n|·•;] ?){re.escape(label)} ?[:：] ?([^\n|·•;]+)"
    if len(text) > MAX_COUNTED_LENGTH:
        return
    if re.match(_BY, text):
        yield "by", _BY
    for role in _ROLE.findall(text):
        yield role, rf"(?:^(?:by )?|, )([^,()]+) \({role}\)"
    for unit in _COUNTED.findall(text):
        stem = unit.lower().removesuffix("s") if len(unit) > 3 else unit.lower()
        yield stem, rf"{_NUMBER_THEN}{re.escape(stem)}s?)\b"
