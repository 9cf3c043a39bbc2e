"""Notices that a template's pages no longer give a field that they gave in an earlier run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from rrspider.extraction.data_paths import Data, filled_paths, paths_of
from rrspider.extraction.history import Past
from rrspider.extraction.learning import STATED
from rrspider.extraction.template import Template
from rrspider.extraction.templates import Role
from rrspider.wrapper import Field

ENOUGH = 10  # pages without it: a refresh may see only the few pages that changed, and those few prove nothing
FEW = 3  # but a small template has no ten pages, and a new layout that lacks the field needs no more than these
REMAINS = 0.2  # a field is lost when it is found less often than this, as a share of what was expected
USUAL = 0.9  # a page that is new is expected to have the fields that this share of the samples had


@dataclass
class FieldTally:
    """Counts the fields that one template's pages gave in one run."""

    known_lost: list[str]
    known_dead: dict[str, str]
    pages: int = 0
    selected: Counter[str] = field(default_factory=Counter)  # the pages on which each selector of a fix found something
    expected: Counter[str] = field(default_factory=Counter)
    found: Counter[str] = field(default_factory=Counter)

    def count(self, template: Template, past: Past | None, data: Data) -> None:
        self.pages += 1
        self.found.update(filled_paths(data))
        if past:
            self.expected.update(filled_paths(past.data))
        else:
            self.expected.update(one.name for one in template.fields if one.fill >= USUAL)

    def lost(self, template: Template, size: int, unchanged: Iterable[Data]) -> list[str]:
        """Return the paths of the lost fields.

        :param size: how many pages the template has; counting may stop at twice `ENOUGH`.
        :param unchanged: the data of its pages that a refresh did not have to read. A field that they have is not lost.
        """
        current = dict(paths_of(template.model.fields))
        watched = [path for path, one in paths_of(template.fields) if _matters(path, one, template, size)]
        paths = [path for path in watched if self._is_lost(path, path in current, size)]
        if current.keys() & paths:
            kept = Counter(path for data in unchanged for path in filled_paths(data) if path in current)
            paths = [
                p for p in paths if not kept[p] or self.found[p] + kept[p] <= REMAINS * (self.expected[p] + kept[p])
            ]
        return [path for path in paths if path.rpartition(".")[0] not in paths]

    def dead(self, selectors: dict[str, str], size: int) -> dict[str, str]:
        """Return those of the user's selectors that find nothing on any page."""
        return {
            path: query
            for path, query in selectors.items()
            if not self.selected[path] and (self.pages >= most_of(size) or self.known_dead.get(path) == query)
        }

    def _is_lost(self, path: str, in_latest_layout: bool, size: int) -> bool:
        expected, found = self.expected[path], self.found[path]
        if path in self.known_lost and not found:
            return True
        if in_latest_layout:
            return found <= REMAINS * expected and expected - found >= most_of(size)
        return found * 2 <= expected and expected - found >= min(size, FEW)


def _matters(path: str, field: Field, template: Template, size: int) -> bool:
    """Return whether the field's loss is worth an alarm.

    Nothing on a utility page is, nor an unlabelled part of a minor list. On a page or two, such as a home page,
    banners and teasers come and go, so only named values and the main list count.
    """
    if template.role == Role.UTILITY:
        return False
    mains, holder = {layout.model.main_list for layout in template.layouts}, path.rpartition(".")[0]
    if path in mains:
        return True
    if holder in mains:
        return size >= FEW or field.origin != "position"
    if holder:
        return size >= FEW and field.origin in ("label", "header")
    return size >= FEW or _is_named(field)


def _is_named(field: Field) -> bool:
    return field.origin in STATED or "price" in field.name.split("_")


def most_of(size: int) -> int:
    """Return how many pages speak for a template of this size.

    >>> [most_of(size) for size in (1, 2, 5, 12, 1000)]
    [1, 2, 3, 6, 10]
    """
    return max(1, min(size, ENOUGH, max(FEW, size // 2)))
