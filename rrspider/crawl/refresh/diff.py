"""Compares two readings of a page or a record."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rrspider.crawl.refresh.noise import tell_their_downloads, without_noise, without_tokens
from rrspider.extraction.data_paths import texts_of

Diff = dict[str, list[Any]]  # by field: the old value and the new

NOISE = "as they change by themselves"
TOKENS = " tokens"  # after a path among the volatile fields: only the tokens and times in its values differ
UNTESTED = "*"  # among them: no page is loaded twice, so tokens and times are passed over where nothing labels them
SWAPPED = "as their values have swapped places on some pages, in the export too"


class Rows(NamedTuple):
    """How a list has changed. Its order does not count."""

    added: list[Any]
    removed: list[Any]
    changed: list[tuple[Any, Any]]  # the old record and the new


@dataclass(frozen=True)
class Comparison:
    """Fields are named by their paths, such as `price` or `reviews.author`."""

    before: float = 0  # when the two copies were fetched, in seconds since the epoch
    after: float = 0
    volatile: Mapping[str, int] = field(default_factory=dict)  # how many of a field's values differ on every load
    unlabelled: Collection[str] = ()  # the fields that only their place on the page tells apart
    skipped: dict[str, str] = field(default_factory=dict)  # filled with why a field differs and is no change

    def diff(self, old: Mapping[str, Any], new: Mapping[str, Any], prefix: str = "") -> Diff:
        """Return the old and the new value of each field that has changed.

        >>> Comparison().diff({"price": "£5", "seen": "2 days ago"}, {"price": "£4", "seen": "9 days ago"})
        {'price': ['£5', '£4']}
        """
        pairs = {name: [old.get(name), new.get(name)] for name in {**new, **old}}
        found = {name: pair for name, pair in pairs.items() if not self._same(pair[0], pair[1], prefix + name)}
        movable = {name: pair for name, pair in found.items() if all(pair) and prefix + name in self.unlabelled}
        for name, pair in movable.items():
            if pair[::-1] in movable.values():
                self.skipped[prefix + name] = SWAPPED
                del found[name]
        return found

    def rows(self, old: Sequence[Any], new: Sequence[Any], path: str) -> Rows:
        """Return the records or texts that were added to a list, removed from it, or changed.

        >>> Comparison().rows([{"size": "S", "left": "4"}, {"size": "M"}], [{"size": "S", "left": "3"}], "sizes")
        Rows(added=[], removed=[{'size': 'M'}], changed=[({'size': 'S', 'left': '4'}, {'size': 'S', 'left': '3'})])
        """
        removed, added = _without_common(dict(enumerate(old)), dict(enumerate(new)))
        changed = []
        for name in _identifying_fields(old, new):
            places = {value: place for place, value in _unique_values(old, name).items() if place in removed}
            for place, value in _unique_values(new, name).items():
                if place in added and value in places and _is_same_record(removed[places[value]], new[place], name):
                    changed.append((removed.pop(places[value]), added.pop(place)))
        for (was, one), (now, other) in list(zip(removed.items(), added.items(), strict=False)):
            if self._same_element(one, other, path):
                del removed[was], added[now]
        changed = [(one, other) for one, other in changed if not self._same_element(one, other, path)]
        return Rows(list(added.values()), list(removed.values()), changed)

    def _same(self, old: Any, new: Any, path: str) -> bool:
        if old == new or not (old or new):
            return True
        rotating = self.volatile.get(path, 0)
        if isinstance(old or [], list) and isinstance(new or [], list):
            added, removed, changed = self.rows(old or [], new or [], path)
            if not (added or removed or changed):
                return True
            length = max(len(old or []), len(new or []))
            same = not changed and (rotating >= length or len(added) == len(removed) <= rotating)
        else:
            same = rotating > 0 or self._same_element(old, new, path)
        if same:
            self.skipped[path] = NOISE
        return same

    def _same_element(self, old: Any, new: Any, path: str) -> bool:
        if isinstance(old, str) and isinstance(new, str):
            has_tokens = path + TOKENS in self.volatile or (UNTESTED in self.volatile and path in self.unlabelled)
            clean = without_tokens if has_tokens else without_noise
            return clean(old) == clean(new) or tell_their_downloads(old, new, self.before, self.after)
        return isinstance(old, dict) and isinstance(new, dict) and not self.diff(old, new, f"{path}.")


def differing_texts(pairs: list[list[Any]]) -> list[str]:
    """Return the texts that only the old or only the new value of a pair has."""
    return sorted({text for old, new in pairs for text in set(texts_of(old)) ^ set(texts_of(new))})


def is_link(value: object) -> bool:
    return isinstance(value, str) and value.startswith(("http://", "https://")) and " " not in value


def is_figure(value: object) -> bool:
    """Return whether the value is a price or a count.

    >>> is_figure("12.50 EUR"), is_figure("Save 20% on kettles"), is_figure(["1"])
    (True, False, False)
    """
    return isinstance(value, str) and any(map(str.isdigit, value)) and sum(map(str.isalpha, value)) <= 3


def _without_common(old: dict[int, Any], new: dict[int, Any]) -> tuple[dict[int, Any], dict[int, Any]]:
    places: dict[Hashable, list[int]] = {}
    for place, element in reversed(old.items()):
        places.setdefault(_frozen(element), []).append(place)
    for place, element in list(new.items()):
        if equal := places.get(_frozen(element)):
            del old[equal.pop()], new[place]
    return old, new


def _frozen(value: Any) -> Hashable:
    if isinstance(value, dict):
        return frozenset((name, _frozen(part)) for name, part in value.items() if part)
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _identifying_fields(*lists: Sequence[Any]) -> list[str]:
    """Return the records' text fields: links first, and figures last."""
    records = (record for one in lists for record in one if isinstance(record, dict))
    examples = {name: value for record in records for name, value in record.items() if isinstance(value, str)}
    return sorted(examples, key=lambda name: (not is_link(examples[name]), is_figure(examples[name])))


def _unique_values(records: Sequence[Any], name: str) -> dict[int, str]:
    """Return, by its place in the list, each value of the field that only one record has."""
    values = {place: record.get(name) for place, record in enumerate(records) if isinstance(record, dict)}
    texts = {
        place: (without_tokens if is_link(value) else without_noise)(value)
        for place, value in values.items()
        if isinstance(value, str)
    }
    counts = Counter(texts.values())
    return {place: text for place, text in texts.items() if text and counts[text] == 1}


def _is_same_record(old: Mapping[str, Any], new: Mapping[str, Any], shared: str) -> bool:
    """Return whether two records with one value in common are one: it is a link, or half of their values agree."""
    if is_link(new[shared]):
        return True
    names = [name for name in new if new[name] and old.get(name)]
    agreeing = 2 * sum(old[name] == new[name] for name in names)
    return agreeing > len(names) or (agreeing == len(names) and not is_figure(new[shared]))
