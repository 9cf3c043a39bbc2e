"""Tells which records are the same one: on two lists, and next week, when its price and its place have changed."""

from __future__ import annotations

import json
import re
import sqlite3
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from statistics import mean
from typing import Any, NamedTuple

from rrspider.extraction.data_paths import Data, texts_of
from rrspider.parsing.urls import key_of
from rrspider.parsing.values.kinds import find_date
from rrspider.parsing.values.sameness import disagreements, is_comparable

DISTINCT = 0.9  # of different records, a key must tell this share apart: two books may have one title
FILLED = 0.8  # a key may be missing from a few records, such as adverts between the results
LONG_TEXT = 120  # above it a text is a description, which gets edited

_URL = re.compile(r"https?://\S+")
_IMAGE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg)(?:$|\?)", re.IGNORECASE)
_CODE_NAME = re.compile(r"(?:^|_)(?:id|sku|isbn|ean|gtin|upc|mpn|code|ref|reference)(?:$|_|\d)")
_RANK = re.compile(r"^#?\d{1,4}[.)]\s+")
_LETTER = re.compile(r"[^\W\d_]")
_NUMBER = re.compile(r"\d[\d.,:]*")
_PLACE = re.compile(
    r"(?<=[?&])(?:pos|position|rank|index|idx|page|start|offset|ref|ref_|from|qid|sr|sort|order)=[^&]*&?|/ref=[^/?]*",
    re.IGNORECASE,
)
JSON_KEYS = ("id", "uuid", "guid", "object_id", "sku", "slug", "key", "url")

_BEARERS = "SELECT number, page, run, json FROM bearers WHERE identity = ? AND template = ? ORDER BY number"


@dataclass(frozen=True)
class Key:
    names: tuple[str, ...]  # the fields whose values tell records apart
    local: bool  # they do so only within one page, as the sizes of a shirt do


def choose_key(pages: Sequence[Sequence[Data]]) -> Key:
    """Return the first of these to tell the samples' records apart: a link, a code, a text, all the texts together."""
    records = list({repr(record): record for page in pages for record in page}.values())
    names = sorted((name for name in records[0] if _lasts(name, records)), key=lambda name: _rank(name, records))
    for chosen in [*((name,) for name in names), tuple(names)]:
        written = {
            tuple(record.get(name) and _RANK.sub("", str(record[name])) for name in chosen) for record in records
        }
        if chosen and len(written) >= DISTINCT * len(records):
            return Key(chosen, local=False)
    return Key(tuple(names), local=True)


def identities(records: Sequence[Data], key: Key, site: str, url: str) -> list[str]:
    """Return one text for each record. Records of one page that the key can't tell apart are numbered."""
    scope = key_of(url) if key.local else site
    seen: Counter[str] = Counter()
    found = []
    plain = [key_values(record, key.names) for record in records]
    firsts = dict(zip(reversed(plain), reversed(records), strict=True))
    shared = {values for values, record in zip(plain, records, strict=True) if disagreements(record, firsts[values])}
    for values, record in zip(plain, records, strict=True):
        if values in shared:  # what looked like its place in the list may be what tells it apart, as in `?ref=`
            values = tuple(
                key_of(text) if _URL.fullmatch(text := str(record.get(name))) else one
                for name, one in zip(key.names, values, strict=True)
            )
        identity = "\n".join([scope, *values] if any(values) else [key_of(url), *filter(_is_wordy, texts_of(record))])
        found.append(f"{identity}\n{seen[identity]}")
        seen[identity] += 1
    return found


def lasting_values(record: Data, *, is_linked: bool) -> dict[str, str]:
    """Return the values that tell a record from another with its key. Under one link, those are its name and dates."""
    texts = {
        name: str(value) for name, value in record.items() if is_comparable(value) and len(value or "") <= LONG_TEXT
    }
    telling = ("title", "name") if is_linked else [name for name, text in texts.items() if _is_wordy(text)]
    return {name: text for name, text in texts.items() if name in telling or find_date(text)}


def key_values(record: Data, names: Sequence[str]) -> tuple[str, ...]:
    """Return a record's values in the fields of a key."""
    return tuple(without_place(value) if isinstance(value := record.get(name), str) else "" for name in names)


def without_place(value: str) -> str:
    """Return a title or a link without what says where in a list it stood.

    >>> without_place("3. Copper kettle"), without_place("https://a.example/p?id=7&pos=3&page=2")
    ('Copper kettle', 'https://a.example/p?id=7')
    """
    return key_of(_PLACE.sub("", value)) if _URL.fullmatch(value) else _RANK.sub("", value)


def _column(name: str, records: Sequence[Data]) -> list[str]:
    return [value for record in records if isinstance(value := record.get(name), str)]


def _lasts(name: str, records: Sequence[Data]) -> bool:
    """Return whether a field's values last.

    Prices, counts, ranks and "3 days ago" change; links, codes and names seldom do.
    """
    values = _column(name, records)
    if len(values) < FILLED * len(records):
        return False
    if _CODE_NAME.search(name) or _URL.fullmatch(values[0]):
        return True
    wordings = {_NUMBER.sub("0", value) for value in values}
    return mean(map(_is_wordy, values)) >= FILLED and len(wordings) * 2 >= len(set(values))


def _is_wordy(value: str) -> bool:
    return len(_LETTER.findall(value)) > sum(map(len, _NUMBER.findall(value)))


def _rank(name: str, records: Sequence[Data]) -> int:
    values = _column(name, records)
    if _URL.fullmatch(values[0]):
        return 4 if _IMAGE.search(values[0]) else 0
    if _CODE_NAME.search(name):
        return 1
    return 2 if mean(map(len, values)) <= LONG_TEXT else 3


def json_key(records: list[Data]) -> Key:
    """Return the key of an endpoint's records, which is the same on each of its pages, however few records that has."""
    name = next((name for name in JSON_KEYS if all(isinstance(record.get(name), str) for record in records)), None)
    return Key((name,), local=False) if name else choose_key([records])


class KeyHolder(NamedTuple):
    """A record that has a key."""

    number: int  # the first bears the key's own id
    page: str  # where it was last seen
    run: int
    lasting: dict[str, Any]


class Namesakes:
    """Remembers the records that bear each key, so that each keeps its id in whatever order the pages come."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def told_apart(
        self, identities: Sequence[str], records: Sequence[Data], template: str, page: str, run: int | None
    ) -> list[str]:
        """Return the identities, with a number on those that another record bears. Without `run`, nothing is noted."""
        found = []
        for identity, record in zip(identities, records, strict=True):
            is_linked = "\nhttp" in identity
            own = KeyHolder(0, page, run or 0, lasting_values(record, is_linked=is_linked))
            rows = self._db.execute(_BEARERS, (identity, template))
            bearers = [KeyHolder(number, seen_on, seen_in, json.loads(text)) for number, seen_on, seen_in, text in rows]
            own = own._replace(number=_number(own, bearers, is_linked))
            if run is not None and own not in bearers:
                values = (identity, template, *own[:3], json.dumps(own.lasting))
                self._db.execute("REPLACE INTO bearers VALUES (?, ?, ?, ?, ?, ?)", values)
            found.append(f"{identity}\n{own.number}" if own.number else identity)
        return found


def _number(own: KeyHolder, bearers: list[KeyHolder], is_linked: bool) -> int:
    """Return the number of the record that it agrees with, or that it is an edit of, or else a new one.

    A link seldom leads to two records, so under one link a record is another only beside one of the same run.
    """
    same = (one for one in bearers if not disagreements(own.lasting, one.lasting))
    edited = (one for one in bearers if one.page == own.page)
    moved = (one for one in bearers if is_linked and one.run != own.run)
    taken = {one.number for one in bearers}
    known = next((one.number for group in (same, edited, moved) for one in group), None)
    return next(number for number in count() if number not in taken) if known is None else known
