"""A template and its layouts, and how they are stored."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, NamedTuple

from rrspider.errors import UserError
from rrspider.extraction.data_paths import paths_of
from rrspider.extraction.record_keys import Key
from rrspider.extraction.templates import Profile, Role
from rrspider.fields.asked import Choice
from rrspider.wrapper import Field, Model

VERSION = 2
OTHER = "other"  # the template of the pages that share none
DOCUMENT = "document"  # and that of PDF, office and text files
LOOSE = (OTHER, DOCUMENT)
ENDPOINT = ".json"  # ends the name of a JSON endpoint's template
MAX_LOOSE_FIELDS = 200  # that such a template lists; an item keeps its own fields all the same
GOOD_FIT = 0.7  # of a page to a wrapper that is its own
STATED = ("label", "header", "embedded", "heading")  # names that the page itself gives to a value


class Choices(NamedTuple):
    """For each name that a user has asked for, where it is."""

    page: Choice
    records: Choice  # within a record of the main list


@dataclass(eq=False)
class Layout:
    """One design of a template's pages. A redesign adds a layout, and the old one goes on reading the old pages."""

    number: int
    profile: Profile
    model: Model
    samples: list[str]  # the keys of the pages that the wrapper was learnt on

    # What this process has seen of it; not stored.
    pages: int = 0
    revisits: int = 0  # pages that it had read before
    lessons: int = 0  # what relearning has cost
    pages_at_lesson: int = 0


@dataclass(eq=False)
class Template:
    name: str
    run: int  # in which it was first seen
    layouts: list[Layout] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)  # all that any layout has had
    lost: list[str] = field(default_factory=list)  # the paths of fields that its pages no longer give
    key: Key | None = None  # what identifies a record of its main list
    choices: Choices = field(default_factory=lambda: Choices({}, {}))
    dead: dict[str, str] = field(default_factory=dict)  # the selectors of fixes that no longer find anything, by path
    role: Role | None = None  # None for `other` and `document`
    utility: str | None = None  # the kind of its pages, if they are utility pages
    keeps_tables: bool = False  # each page and record is a row of its own tables, which the export merges with none
    is_dissolved: bool = False  # its pages are on their way into another template; not stored

    @property
    def site(self) -> str:
        return self.name.rpartition("/")[0]

    @property
    def model(self) -> Model:
        return self.layouts[-1].model

    @property
    def loose(self) -> bool:
        """Its pages have nothing in common: each is read by a wrapper learnt on it alone."""
        return self.name.rpartition("/")[2] in LOOSE or self.is_endpoint

    @property
    def is_endpoint(self) -> bool:
        return self.name.endswith(ENDPOINT)

    @property
    def left_out(self) -> list[Field]:
        """The columns that were found and left out, each named by its dotted path."""
        known = dict(paths_of(self.fields))
        found = {one.name: one for layout in self.layouts for one in layout.model.left_out}
        return [] if self.loose else [one for path, one in found.items() if path not in known]

    def fields_with(self, keep: Collection[str]) -> list[Field]:
        """Return its fields, and those of `left_out` that have these paths."""
        wider = [layout.model.keeping(keep).fields for layout in self.layouts] if keep and not self.loose else []
        return reduce(united, wider, self.fields)

    def layout(self, number: int | None) -> Layout:
        return next((layout for layout in self.layouts if layout.number == number), self.layouts[-1])

    def admit(self, fields: Sequence[Field]) -> None:
        """Take in a wrapper's fields. None that the template had is given up."""
        self.fields = list(fields) if len(self.layouts) == 1 else united(self.fields, fields)

    def admit_loosely(self, fields: Sequence[Field]) -> bool:
        """Take in the fields of a page that was read alone. Returns whether that changed anything."""
        before = self.fields
        if len(before) < MAX_LOOSE_FIELDS:
            self.fields = united(before, fields)
        return self.fields != before or not before

    def to_json(self) -> dict[str, Any]:
        return {
            "version": VERSION,
            "run": self.run,
            "layouts": [
                {"profile": layout.profile.to_json(), "wrapper": layout.model.to_json(), "samples": layout.samples}
                for layout in self.layouts
            ],
            "fields": [one.to_json() for one in self.fields],
            "lost": self.lost,
            "key": self.key and {"names": self.key.names, "local": self.key.local},
            "choices": self.choices._asdict(),
            "dead": self.dead,
            "role": self.role,
            "utility": self.utility,
            "keeps_tables": self.keeps_tables,
        }

    @classmethod
    def from_json(cls, name: str, stored: dict[str, Any]) -> Template:
        if stored["version"] > VERSION:
            raise UserError(f"the template {name} was stored by a newer rrspider: upgrade rrspider")
        layouts = [
            Layout(number, Profile.from_json(one["profile"]), Model.from_json(one["wrapper"]), one["samples"])
            for number, one in enumerate(stored["layouts"])
        ]
        key = Key(tuple(stored["key"]["names"]), stored["key"]["local"]) if stored["key"] else None
        fields = [Field.from_json(one) for one in stored["fields"]]
        choices, role = Choices(**stored["choices"]), Role(stored["role"]) if stored.get("role") else None
        lost, dead, utility = stored["lost"], stored["dead"], stored.get("utility")
        keeps_tables = stored.get("keeps_tables", False)
        return cls(name, stored["run"], layouts, fields, lost, key, choices, dead, role, utility, keeps_tables)


def united(known: Sequence[Field], found: Sequence[Field]) -> list[Field]:
    fields = {one.name: one for one in known}
    for one in found:
        old = fields.get(one.name)
        fields[one.name] = replace(old, children=united(old.children, one.children)) if old else one
    return list(fields.values())
