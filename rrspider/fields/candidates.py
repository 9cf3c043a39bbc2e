"""Everything that could be a field, with its values on the samples and the evidence of where it stands."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from rrspider.fields.field import Field
from rrspider.fields.plan import Path, Row, Source, all_values, rows_at, value_above
from rrspider.parsing.values.kinds import common_kind, essence

PAGE_TITLE = "title"  # the key of the page's <title> in its row
KIND_SAMPLE = 20  # values that decide a column's kind


class Name(NamedTuple):
    text: str
    source: str  # a key of `naming.ORIGINS`


UNNAMED = Name("text", "none")


class Step(NamedTuple):
    """An element on the way from the body to a value."""

    number: int
    tag: str
    names: tuple[str, ...] = ()  # its steady classes, its id and its role
    itemprop: str = ""
    label: str = ""
    strength: str = ""  # of the label: header, strong, weak, faint (a mere neighbour) or list (its whole list's)
    order: int = 0  # among its siblings that have content


@dataclass(frozen=True)
class Place:
    """Where on the page, or in its embedded data, a value stands."""

    steps: tuple[Step, ...] = ()
    position: int = 0  # in the order of the page
    attribute: str = ""
    embedded: str = ""  # its key in the page's embedded data
    is_label: bool = False
    is_whole: bool = False  # the text of an element whose parts are candidates too
    is_main_text: bool = False
    heading: str = ""  # the template's nearest heading above it
    caption: str = ""  # the steady text of the link that it is the address of

    @cached_property
    def tags(self) -> frozenset[str]:
        return frozenset(step.tag for step in self.steps)


@dataclass(eq=False)
class Column:
    """A candidate for a field."""

    sources: list[Source]
    values: list[str | None]  # one for each row of its table
    place: Place
    also: list[Place] = field(default_factory=list)  # of the columns that were merged into it
    whole: Column | None = None  # the text that it is a part of
    part: int = 0  # which of them, from 1
    label: str = ""  # the page's words for it
    label_strength: str = ""  # header, strong, inline (in its own text), caption, weak or faint
    section: str = ""  # a label that it stands under, but that is about another value
    role: str = ""  # a key of `roles.ROLES`
    floor: list[Source] = field(default_factory=list)  # it has a value only where that is more than these give
    many: bool = False  # each of its sources is an entry of a short list
    is_spare: bool = False  # a field only if it gets a role
    junk: bool = False  # a field only if an earlier wrapper had it
    kept: bool = False
    score: float = 0.0  # the chance that a person would want it
    names: list[Name] = field(default_factory=lambda: [UNNAMED])  # the best first
    guesses: tuple[str, ...] = ()  # what its values alone suggest, fair or not
    fairness: float = 0.0  # the chance that the first says what it is
    heir_of: Field | None = None

    @cached_property
    def present(self) -> list[str]:
        return [value for value in self.values if value is not None]

    @cached_property
    def essences(self) -> list[str]:
        return [essence(value) if value else "" for value in self.values]

    @cached_property
    def distinct(self) -> int:
        return len(set(self.present))

    @cached_property
    def kind(self) -> str:
        if self.place.attribute in ("href", "src"):
            return "image" if self.place.attribute == "src" else "url"
        return common_kind(self.present[:: len(self.present) // KIND_SAMPLE + 1])

    @cached_property
    def length(self) -> float:
        return sum(map(len, self.present)) / max(len(self.present), 1)

    @cached_property
    def fill(self) -> float:
        return len(self.present) / max(len(self.values), 1)

    @property
    def places(self) -> list[Place]:
        return [self.place, *self.also]

    @property
    def classes(self) -> tuple[str, ...]:
        return self.place.steps[-1].names if self.place.steps else ()

    @property
    def is_title(self) -> bool:
        return self.role == "title"

    @property
    def is_entry(self) -> bool:
        """Whether it is spare, and the first or last entry of a list."""
        return self.is_spare and bool(self.sources[0].within)

    @property
    def is_text(self) -> bool:
        return not self.place.attribute

    @property
    def is_labelled(self) -> bool:
        """Whether the markup leaves no doubt about its label."""
        return self.label_strength in ("header", "strong", "inline")

    @property
    def is_embedded(self) -> bool:
        return any(place.embedded for place in self.places)

    @property
    def is_constant(self) -> bool:
        return len(self.present) > 1 and (self.distinct == 1 or len(set(self.essences) - {""}) == 1)

    def read(self, row: Row) -> str | None:
        return (
            ", ".join(all_values(self.sources, row)) or None
            if self.many
            else value_above(self.sources, self.floor, row)
        )

    def is_inside(self, numbers: set[int]) -> bool:
        return any(step.number in numbers for place in self.places for step in place.steps)

    def occurs_with(self, other: Column) -> bool:
        return any(mine and theirs for mine, theirs in zip(self.values, other.values, strict=True))

    def absorb(self, other: Column, reads: bool = True) -> None:
        """Take over another column's evidence and, if `reads`, its values where this one has none."""
        self.also += other.places
        is_surer = not self.label or (other.is_labelled and not self.is_labelled)
        if other.label and is_surer and (other.fill > self.fill / 2 or self.place.embedded):
            self.label, self.label_strength = other.label, other.label_strength
        if reads:
            self.sources = self.sources + other.sources
            self.set_values([mine or theirs for mine, theirs in zip(self.values, other.values, strict=True)])

    def set_values(self, values: list[str | None]) -> None:
        self.values = values
        for name in ("present", "essences", "distinct", "kind", "length", "fill"):
            vars(self).pop(name, None)


@dataclass(eq=False)
class Table:
    """The samples themselves, or all records that they have of one list."""

    paths: list[Path]
    place: Place
    rows: list[Row] = field(default_factory=list)
    pages: list[int] = field(default_factory=list)  # the sample that each row is from
    owners: list[int] = field(default_factory=list)  # the row of the table above
    columns: list[Column] = field(default_factory=list)
    wholes: list[Column] = field(default_factory=list)  # spare columns: texts that other columns are pieces of
    tables: list[Table] = field(default_factory=list)
    junk: bool = False
    is_main: bool = False
    label: str = ""
    names: list[Name] = field(default_factory=lambda: [Name("items", "none")])
    heir_of: Field | None = None
    chances: dict[str, float] = field(default_factory=dict)  # of each role's likeliest column

    def add_column(self, key: str, place: Place) -> None:
        values = [row.get(key) for row in self.rows]
        if any(values):
            self.columns.append(Column([Source(key)], values, place))

    def load(self, above: Table) -> None:
        """Fetch the rows, and with them each column's values."""
        self.rows, self.pages, self.owners = [], [], []
        for owner, (row, page) in enumerate(zip(above.rows, above.pages, strict=True)):
            rows = rows_at(self.paths, row)
            self.rows += rows
            self.pages += [page] * len(rows)
            self.owners += [owner] * len(rows)
        for column in (*self.columns, *self.wholes):
            column.set_values([column.read(row) for row in self.rows])
        for table in self.tables:
            table.load(self)

    @property
    def live(self) -> list[Column]:
        return [column for column in self.columns if not column.junk and column.present]

    @property
    def texts(self) -> list[Column]:
        """The live columns that are a whole text, and no link, image or part."""
        return [column for column in self.live if column.is_text and not column.whole]

    @property
    def shown_texts(self) -> list[Column]:
        """The columns of text on the page itself, in its order."""
        texts = (column for column in self.columns if column.is_text and column.place.steps)
        return sorted(texts, key=lambda column: column.place.position)

    @property
    def live_tables(self) -> list[Table]:
        return [table for table in self.tables if not table.junk]

    @property
    def value(self) -> Column | None:
        """The one usual text of a list of plain values, or its one image."""
        steady = [one for one in self.texts if one.fill > 0.5 and "hidden" not in one.classes]
        found = steady or [one for one in self.live if one.kind == "image"] or self.live
        return found[0] if self.paths and len(found) == 1 and not self.is_main else None

    @property
    def has_roles(self) -> bool:
        """Whether its columns need roles: it is no list of single values, such as tags, nor named by its data."""
        is_plain = self.value is not None and len(self.texts) <= 2 and not self.live_tables
        return not (is_plain or self.place.embedded)

    @property
    def holds_opinions(self) -> bool:
        """Whether its records are what people said: posts, comments or reviews."""
        return bool(self.paths) and {"author", "text"} <= {column.role for column in self.live}

    @property
    def title(self) -> Column | None:
        return next((column for column in self.columns if column.is_title), None)

    def walk(self) -> Iterator[Table]:
        yield self
        for table in self.live_tables:
            yield from table.walk()


def shared_steps(one: Place, other: Place) -> int:
    return next(
        (n for n, (a, b) in enumerate(zip(one.steps, other.steps, strict=False)) if a.number != b.number),
        min(len(one.steps), len(other.steps)),
    )


def distance(one: Place, other: Place) -> int:
    return len(one.steps) + len(other.steps) - 2 * shared_steps(one, other)
