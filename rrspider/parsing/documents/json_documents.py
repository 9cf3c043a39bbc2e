"""Reads a JSON answer as records with named fields, and what stands around them: its page, totals and errors."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

from rrspider.parsing.documents.tree import Document
from rrspider.parsing.words import split_words

MAX_DEPTH = 5  # what lies deeper stays JSON
MAX_KEYS = 200  # of an object: with more, its keys are data and it stays JSON
SPARSE = 20  # a key that fewer than one object in so many have is rare
MEMO = "json"

_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None)  # 19.90 stays as it is
_OPENING = re.compile(r"\s*[\[{]")
_URL = re.compile(r"https?://[^\s{}]+")
_SURROGATE = re.compile("[\ud800-\udfff\x00]")
_PAGING = re.compile("total|count$|page|limit|offset|skip|start|next|prev|cursor|more$|size$", re.IGNORECASE)
_STATUS = re.compile("status|success|^ok$|message|code$|error|took|time|version|query|sort|^(?:object|kind|url)$", re.I)
_OWN_NAMES = frozenset({"id", "sku", "slug", "title", "name"})  # an object with two of them is a thing, not an envelope
_WRAPPERS = ("node", "attributes", "_source", "fields", "properties")  # their fields are the record's
_NO_RECORDS = frozenset({"links", "_links", "errors", "included", "facets", "filters", "aggregations", "warnings"})
_USUAL = frozenset({"results", "items", "data", "records", "hits", "edges", "rows", "value", "content", "entries"})

Record = dict[str, Any]

MAX_ENVELOPE_DEPTH = 4
MAX_ERROR_KEYS = 4

# These match keys as words in lower case.
PAGE = re.compile(r"(?:current )?(?:page|pagina|seite|pg)(?: ?(?:no|nr|num|number|index))?|p|number")
PAGES = re.compile(r"(?:(?:total|num|nb|number of) )?pages|page count|last page")
_TOTAL = re.compile(r"count|total|total (?!pages)\w+|\w+ total|nb hits|num found|(?:result|item|record)s? count")


@dataclass
class JsonPage:
    records: list[Record] | None  # None if it is one object and no list
    envelope: Any  # all but the records: the object itself, or totals and links

    @classmethod
    def read(cls, text: str) -> JsonPage | None:
        """Return None unless the text is a JSON object or array."""
        try:
            value = _DECODER.decode(text) if _OPENING.match(text) else None
        except (ValueError, RecursionError):
            return None
        if isinstance(value, list):
            return cls([_as_object(one) for one in value], {})
        if not isinstance(value, dict):
            return None
        if _is_keyed_list(value):
            return cls([{"key": key, **one} for key, one in value.items()], {})
        lists = list(_lists(value, 0))
        is_several = sum(bool(holder[key]) for holder, key in lists) > 1 and not any(map(_PAGING.search, value))
        if not lists or (is_several and _USUAL.isdisjoint(key for _, key in lists)):
            return cls(None, value["data"] if isinstance(value.get("data"), dict) else value)
        holder, key = max(lists, key=lambda pair: (pair[1] in _USUAL, len(pair[0][pair[1]])))
        return cls(holder.pop(key), value)

    def html(self, text: str) -> str:
        """Return a page with the text, and a link for each address in the data. Its numbers are written in English."""
        urls = dict.fromkeys(_urls(self.envelope if self.records is None else self.records, 0))
        links = "".join(f'<a href="{escape(url)}"></a>' for url in urls)
        return f'<html lang="en"><p>{escape(text, quote=False)}</p>{links}'


def json_page(document: Document) -> JsonPage | None:
    page: JsonPage | None = document.memo.get(MEMO)
    return page


def flattened(objects: list[Record], depth: int = 0) -> list[Record]:
    """Return the objects with the same flat fields, each a text, a list of texts, a list of such objects, or None.

    >>> flattened([{"unitPrice": {"net": "5"}, "tags": ["a"]}, {"inStock": False, "tags": "b"}])
    [{'unit_price_net': '5', 'tags': ['a'], 'in_stock': None}, {'unit_price_net': None, 'tags': ['b'], 'in_stock': 'false'}]
    """  # noqa: E501
    rows = [dict(_leaves(one, (), depth)) for one in _without_own_keys(objects)]
    paths = dict.fromkeys(path for row in rows for path in row)
    parents = {path[:length] for path in paths for length in range(1, len(path))}
    columns: dict[str, list[Any]] = {}
    for path in paths:
        values = [row.get(path) for row in rows]
        if path not in parents or any(value is not None for value in values):
            columns[_free_name(path, columns)] = _column(values, depth + len(path))
    return [{name: values[number] for name, values in columns.items()} for number in range(len(rows))]


def _without_own_keys(objects: list[Record], depth: int = 0) -> list[Record]:
    """Return the objects with the keys that are data, as a SKU is that keys its stock, gathered as JSON in `other`."""
    counts = Counter(key for one in objects for key in one)
    if len(counts) > MAX_KEYS and len(counts) * len(objects) > SPARSE * counts.total():
        usual = {key for key, count in counts.items() if count * SPARSE > len(objects)} - {"other"}
        rests = [{key: value for key, value in one.items() if key not in usual} for one in objects]
        objects = [
            {key: one[key] for key in one if key in usual} | {"other": _text(rest or None)}
            for one, rest in zip(objects, rests, strict=True)
        ]
    holders = {key for one in objects for key, value in one.items() if isinstance(value, dict)}
    objects = [dict(one) for one in objects] if holders else objects
    for key in holders if depth < MAX_DEPTH else ():
        owners = [one for one in objects if isinstance(one.get(key), dict) and len(one[key]) <= MAX_KEYS]
        for owner, inner in zip(owners, _without_own_keys([one[key] for one in owners], depth + 1), strict=True):
            owner[key] = inner
    return objects


def _as_object(value: Any) -> Record:
    if isinstance(value, list):
        return {f"column_{number}": cell for number, cell in enumerate(value, 1)}
    return value if isinstance(value, dict) else {"value": value}


def _is_keyed_list(value: Record) -> bool:
    shapes = {frozenset(one) if isinstance(one, dict) else None for one in value.values()}
    return len(value) > 2 and len(shapes) == 1 and None not in shapes


def _lists(holder: Record, depth: int) -> Iterator[tuple[Record, str]]:
    """Yield where the lists of objects are, in envelopes. A thing's own lists are its fields."""
    plain = [key for key, value in holder.items() if not isinstance(value, dict | list)]
    facts = [key for key in plain if not _PAGING.search(key) and not _STATUS.search(key)]
    is_paged = any(map(_PAGING.search, plain))
    is_thing = len(_OWN_NAMES.intersection(facts)) > 1
    if depth >= MAX_DEPTH or (is_thing and not (is_paged and _USUAL.intersection(holder))):
        return
    is_envelope = len(facts) <= (3 if is_paged else 1)
    for key, value in holder.items():
        if key not in _NO_RECORDS and (key in _USUAL or not facts or (value and is_envelope)):
            if isinstance(value, dict):
                yield from _lists(value, depth + 1)
            elif isinstance(value, list) and all(isinstance(one, dict) for one in value):
                yield holder, key


def _urls(value: Any, depth: int) -> Iterator[str]:
    if isinstance(value, str) and _URL.fullmatch(value):
        yield value
    elif isinstance(value, dict | list) and depth <= MAX_DEPTH:
        for one in value.values() if isinstance(value, dict) else value:
            yield from _urls(one, depth + 1)


def _leaves(record: Record, path: tuple[str, ...], depth: int) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in record.items():
        if isinstance(value, dict) and len(value) <= MAX_KEYS and depth + len(path) < MAX_DEPTH:
            yield from _leaves(value, (*path, key), depth)
        else:
            yield (*path, key), value


def _free_name(path: tuple[str, ...], taken: dict[str, Any]) -> str:
    steps = path[1:] if len(path) > 1 and path[0] in _WRAPPERS else path
    base = "_".join(word for step in steps for word in split_words(step, split_digits=False))[:80]
    base = base if base[:1].isalpha() else f"field_{base}".rstrip("_")
    return next(
        name for name in (f"{base}_{n}" if n > 1 else base for n in range(1, len(taken) + 2)) if name not in taken
    )


def _column(values: list[Any], depth: int) -> list[Any]:
    if depth >= MAX_DEPTH or not any(isinstance(value, list) for value in values):
        return list(map(_text, values))
    lists = [value if isinstance(value, list) else [] if value is None else [value] for value in values]
    if not any(isinstance(one, dict) for some in lists for one in some):
        return [[text for one in some if (text := _text(one))] for some in lists]
    records = iter(flattened([_as_object(one) for some in lists for one in some], depth))
    return [[next(records) for _ in some] for some in lists]


def _text(value: Any) -> str | None:
    text = value if isinstance(value, str) else None if value is None else json.dumps(value, ensure_ascii=False)
    return _SURROGATE.sub("", text) if text else None


class Leaf(NamedTuple):
    key: str  # as it is written
    words: str
    value: Any


def words_of_key(key: str) -> str:
    return " ".join(split_words(key))


def leaves_of(value: Any, parent: str = "", depth: int = 0) -> Iterator[Leaf]:
    """Yield the envelope's plain values. Those inside `next`, or beside `"rel": "next"`, are named "next ..."."""
    if depth > MAX_ENVELOPE_DEPTH:
        return
    if isinstance(value, list):
        for one in value:
            yield from leaves_of(one, str(one.get("rel", "")) if isinstance(one, dict) else "", depth + 1)
    elif isinstance(value, dict):
        for key, inner in value.items():
            if isinstance(inner, dict | list):
                yield from leaves_of(inner, words_of_key(key), depth + 1)
            elif not parent.startswith("prev") and key != "rel":
                yield Leaf(key, ("next " if parent in ("next", "next page") else "") + words_of_key(key), inner)


def number_in(leaves: list[Leaf], name: re.Pattern[str]) -> tuple[str, int] | None:
    found = (one for one in leaves if name.fullmatch(one.words) and re.fullmatch(r"[0-9]{1,15}", str(one.value)))
    return next(((leaf.key, int(leaf.value)) for leaf in found), None)


def total_in(leaves: list[Leaf]) -> int:
    return max((found[1] for leaf in leaves if (found := number_in([leaf], _TOTAL))), default=0)


def error_in(page: JsonPage) -> bool:
    """Return whether it has an error in place of its records, as a rate limit gives with status 200."""
    envelope = page.envelope if isinstance(page.envelope, dict) else {}
    has_error = any(envelope.get(key) not in (None, False, "", "0", [], {}) for key in ("error", "errors"))
    has_failed = has_error or envelope.get("success") is False or envelope.get("status") in ("error", "fail")
    return has_failed and (page.records == [] or (page.records is None and len(envelope) <= MAX_ERROR_KEYS))
