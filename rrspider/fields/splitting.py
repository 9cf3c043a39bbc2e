"""Splits a text that holds several values, which the paper could not, and keeps a unit with its number."""

from __future__ import annotations

import re
from collections import Counter
from itertools import pairwise, takewhile

from rrspider.fields.candidates import Column, Table, distance
from rrspider.fields.plan import PADDING, Source, pieces
from rrspider.parsing.values.kinds import common_kind, essence, find_currency, find_date

SHARED = 0.9  # of the values must have a delimiter
MIN_VALUES = 3
MAX_LENGTH = 160  # on average: prose has commas too
MAX_DELIMITERS = 7
SAMPLE = 200
_DELIMITER = re.compile(
    r" [-–—/|·•:»>~@]+ |[,;] |\n+| ?[(\[]|[)\]]| ?[|·•] ?|(?<=[^\d\s]): "
    r"| [A-Z][a-z]+(?: [a-z]+)?: | by (?=[A-Z])| on (?=\d|[A-Z])"
)
_INLINE_LABEL = re.compile(r"(?:[^\W\d]{1,16} ?){1,3}(?:: |： ?)(?=\S)")
_NUMBER_AND_NAME = re.compile(r"\d[\d,.]*\d ([A-Z][a-z]{2}\D*)")
_ATOMIC_KINDS = frozenset({"url", "phone", "email", "number", "date"})

_UNIT = re.compile(r"[^\W\d_]{1,9}\.?(?:/[^\W\d_]{1,4})?|[%°€£$\"']|°[CF]")
_NOT_UNITS = frozenset("and at by for from in of on or the to x".split())  # noqa: SIM905
_INLINE = frozenset({"#text", "span", "b", "strong", "i", "em", "small", "sup", "sub", "abbr", "bdi", "data"})
MAX_UNITS = 6  # different ones in a column


def split_columns(table: Table) -> None:
    columns = []
    for column in table.columns:
        if column.is_text and column.place.steps and not column.junk and not column.many:
            _trim(column, table)
            columns += [column, *_parts(column, table)]
        else:
            columns.append(column)
    table.columns = columns


def _trim(column: Column, table: Table) -> None:
    """Cut off the punctuation that joins a value to its neighbours."""
    prefix = _usual([text[: len(text) - len(text.lstrip(PADDING))] for text in column.present])
    suffix = _usual([text[len(text.rstrip(PADDING + "([")) :] for text in column.present])
    if prefix in ("-", "–"):  # a minus sign
        prefix = ""
    if not prefix and all(text[0] + text[-1] in ("()", "[]") and text.count(text[0]) == 1 for text in column.present):
        prefix, suffix = column.present[0][0], column.present[0][-1]
    texts = [text.removeprefix(prefix) for text in column.present]
    if lead := _inline_label(texts, len(table.rows)) or _label_before(texts):
        prefix += lead
        if not column.is_labelled:
            column.label, column.label_strength = (
                lead.strip(PADDING),
                "inline" if lead.strip()[-1] in ":：" else "caption",
            )
    if prefix or suffix:
        source = column.sources[0]._replace(prefix=prefix, suffix=suffix)
        column.sources = [source]
        column.set_values([source.read(row) for row in table.rows])


def _inline_label(texts: list[str], rows: int) -> str:
    """Return the label, with its colon, that nearly all texts start with."""
    labels = Counter(found[0] for text in texts if (found := _INLINE_LABEL.match(text)) and text.count(": ") < 2)
    label, count = labels.most_common(1)[0] if labels else ("", 0)
    return label if count >= SHARED * len(texts) and (len(set(texts)) > 1 or label[-1] == "：") and rows > 1 else ""


def _label_before(texts: list[str]) -> str:
    """Return words that are a label without a colon: "by" before a name, or any before a date or a price."""
    lead = _leading_words(texts) if len(set(texts)) >= MIN_VALUES else ""
    typed = lead and common_kind(text.removeprefix(lead) for text in texts[:SAMPLE]) in ("date", "price")
    return (
        lead
        if f" {lead}".lower().endswith(" by ")
        or (typed and not texts[0].startswith(find_date(texts[0]) or "\0") and (len(lead) > 4 or lead == "on "))
        else ""
    )


def _usual(edges: list[str]) -> str:
    edge, count = Counter(filter(None, edges)).most_common(1)[0] if any(edges) else ("", 0)
    return edge if count >= len(edges) / 2 else ""


def _parts(column: Column, table: Table) -> list[Column]:
    if column.distinct < MIN_VALUES or column.length > MAX_LENGTH or column.kind in _ATOMIC_KINDS:
        return []
    whole = column.sources[0]
    texts = list(dict.fromkeys(column.present))[:SAMPLE]
    delimiters = _delimiters(texts) or ([" "] if _is_number_and_name(column, texts) else [])
    split = [found for text in column.present if delimiters and (found := pieces(text, delimiters))]
    parts: list[Column] = []
    label = ""
    for index, cells in enumerate(zip(*split, strict=True)):
        values = [cell.strip() for cell in cells]
        if len(set(map(essence, values))) == 1:
            label = values[0] if delimiters[index : index + 1] == [": "] else ""
            continue
        if index and delimiters[index - 1].endswith(": ") and delimiters[index - 1].strip(PADDING):
            label = delimiters[index - 1].strip(PADDING)
        lead = _leading_words(values)
        if lead.isupper() or (len(lead) > 4 and not any(value.removeprefix(lead)[:1].isdigit() for value in values)):
            lead = ""  # the start of a value that the samples share, and no label
        source = whole._replace(delimiters=tuple(delimiters), part=index, lead=lead)
        read = [source.read(row) for row in table.rows]
        if any(read):
            parts.append(part := Column([source], read, column.place, whole=column, part=len(parts) + 1))
            if words := label or lead.strip(PADDING):
                part.label, part.label_strength = words, "inline" if label else "caption"
        label = ""
    column.junk = len(parts) > 1 and all(part.label and part.fill == column.fill for part in parts)  # they say it all
    return parts if len(parts) > 1 else []


def _delimiters(texts: list[str]) -> list[str]:
    """Return the longest sequence of delimiters that nearly all texts have, in order."""
    sequences = [tuple(_DELIMITER.findall(text)) for text in texts]
    needed = SHARED * len(texts)
    best: list[str] = []
    for sequence, _ in Counter(sequences).most_common(3):
        chosen: list[str] = []
        for delimiter in sequence[: 2 * MAX_DELIMITERS]:
            if sum(pieces(text, [*chosen, delimiter]) is not None for text in texts) >= needed:
                chosen.append(delimiter)
        best = max(best, chosen, key=len)
    return best if len(best) <= MAX_DELIMITERS and not _is_enumeration(best, texts) else []


def _is_number_and_name(column: Column, texts: list[str]) -> bool:
    """Return whether the texts are like "2010 Hyundai Accent". Few words, or lower-case ones, are the number's unit."""
    found = [_NUMBER_AND_NAME.fullmatch(text) for text in texts]
    names = {one[1] for one in found if one}
    return all(found) and column.kind != "address" and len(names) >= MIN_VALUES and any(" " in name for name in names)


def _is_enumeration(delimiters: list[str], texts: list[str]) -> bool:
    """Return whether the texts are enumerations.

    A comma that comes any number of times separates the entries of a list, and not fields.
    """
    return set(delimiters) == {", "} and sum(text.count(", ") != len(delimiters) for text in texts) > len(texts) / 3


def _leading_words(values: list[str]) -> str:
    """Return the words that nearly all values start with, as "Elected" before a year."""
    first = Counter(value.partition(" ")[0] for value in values).most_common(1)[0][0]
    usual = [value for value in values if value.partition(" ")[0] == first]
    if len(usual) < SHARED * len(values) or len(set(usual)) < 2:
        return ""
    places = zip(*(value.split(" ")[:-1] for value in usual), strict=False)
    lead = " ".join(words[0] for words in takewhile(lambda words: len(set(words)) == 1, places))
    return f"{lead} " if lead and not any(map(str.isdigit, lead)) and essence(lead) else ""


def join_units(table: Table) -> None:
    texts = table.shown_texts
    for first, second in pairwise(texts):
        if {first.kind, second.kind} & {"number", "year"} and first in table.columns and _share_a_line(first, second):
            if second.kind in ("number", "year") and all(
                text.rstrip(".") == find_currency(text) for text in first.present
            ):
                _join(table, second, first, second.sources[0]._replace(before=first.sources[0].key))
            elif first.kind == "number" and _all_match(second, _UNIT) and not _is_label(second):
                _join(table, first, second, first.sources[0]._replace(after=second.sources[0].key))
    for inner in table.tables:
        join_units(inner)


def _share_a_line(one: Column, other: Column) -> bool:
    apart = [
        step
        for step in (*one.place.steps, *other.place.steps)
        if (step in one.place.steps) != (step in other.place.steps)
    ]
    together = sum(bool(a and b) for a, b in zip(one.values, other.values, strict=True))
    inline = distance(one.place, other.place) <= 4 and all(step.tag in _INLINE for step in apart)
    return inline and together >= 0.8 * min(len(one.present), len(other.present))


def _all_match(column: Column, pattern: re.Pattern[str]) -> bool:
    return column.distinct <= MAX_UNITS and all(
        pattern.fullmatch(text) and text not in _NOT_UNITS for text in set(column.present)
    )


def _is_label(word: Column) -> bool:
    """Return whether a word is a label, as "Weight" is in "Age <b>35</b> Weight <b>80</b>".

    Units are lower-case or short.
    """
    return word.present[0].istitle() and len(word.present[0]) > 2


def _join(table: Table, number: Column, unit: Column, source: Source) -> None:
    number.sources = [source]
    number.set_values([source.read(row) for row in table.rows])
    table.columns.remove(unit)
