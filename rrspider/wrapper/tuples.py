"""Tells a list from a tuple: siblings that look alike, but whose position says what they are."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median

from rrspider.parsing.values.kinds import kind_of
from rrspider.wrapper.tokens import Token, first_texts

MAX_TUPLE = 12  # more siblings than this are a list, whatever they hold
STEADY = 0.7  # of the instances have a stamp at its position
STRAY = 0.15  # of the records at other positions may have it too
STRINGS = 12  # of a record are looked at
SMALL_RECORD = 3  # strings or siblings: in a larger one some word is at one position by chance
_WORD = re.compile(r"[^\W\d_]{2,}")

Record = list[Token]


def is_tuple(lists: Sequence[Sequence[Record]]) -> bool:
    """Whether most positions have a stamp of their own: a word or a kind of value that is always there, and only there.

    `lists` has the records of one plus, for each of its instances.
    """
    if len(lists) < 2 or not 2 <= (length := int(median(map(len, lists)) + 0.5)) <= MAX_TUPLE:
        return False
    if _lead_to_pages_of_one_kind(lists):
        return False
    places: list[Counter[str]] = [Counter() for _ in range(length + 1)]
    sizes = [0] * (length + 1)
    for records in lists:
        for position, record in enumerate(records[: 2 * MAX_TUPLE]):
            if stamps := _stamps(record, words=len(lists) > 3):
                places[min(position, length)].update(stamps)
                sizes[min(position, length)] += 1
    everywhere, total = sum(places, Counter[str]()), sum(sizes)
    filled = [position for position in range(length) if sizes[position] >= 2]
    stamped = sum(
        any(
            count >= max(2, STEADY * sizes[position]) and everywhere[stamp] - count <= STRAY * (total - sizes[position])
            for stamp, count in places[position].items()
        )
        for position in filled
    )
    steady = sum(len(records) == length for records in lists) >= STEADY * len(lists)
    if not steady and all(_is_tag(record) for records in lists for record in records):
        return False  # single words in any number are tags, though they keep to one order
    needed = 0.75 if not steady else 0.3 if length <= 3 and len(lists) > 4 else 0.5
    return stamped > 0 and stamped >= needed * len(filled)


def _lead_to_pages_of_one_kind(lists: Sequence[Sequence[Record]]) -> bool:
    """Return whether each record has a link of its own, and all lead into one folder: cards, whatever their words."""
    links = [_first_link(record) for records in lists for record in records[:MAX_TUPLE]]
    if not all(links) or len(set(links)) < STEADY * len(links) or len(links) < 3 * len(lists):
        return False
    folders = {link.partition("?")[0].rstrip("/").rpartition("/")[0] for link in links}
    return len(folders) == 1


def _first_link(record: Record) -> str:
    links = (token.node.find("a") for token in record if token.text is None)
    return next((link.attrs.get("href", "") for link in links if link), "")


def _stamps(record: Record, words: bool) -> set[str]:
    texts = _strings(record)
    stamps = {text for text in texts if _WORD.search(text) or (len(texts) == 1 and not any(map(str.isdigit, text)))}
    if words and max(len(texts), len(record)) <= SMALL_RECORD:
        stamps.update(word for text in texts if len(text) < 60 for word in _WORD.findall(text))
        stamps.update(f"~{kind_of(text)}" for text in texts)
    return stamps


def _strings(record: Record) -> list[str]:
    return [
        text
        for token in record
        for text in ([token.text] if token.text is not None else first_texts(token.node, STRINGS))
        if text
    ]


def _is_tag(record: Record) -> bool:
    """One string, in an element of its own."""
    return len(_strings(record)) <= 1 and not any(token.text for token in record)
