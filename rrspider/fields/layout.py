"""Lays the chosen columns out as an item: each under a name of its own, and what matters most first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count

from rrspider.fields.candidates import Column, Name, Place, Table
from rrspider.fields.field import Field
from rrspider.fields.naming import NEAR, ORIGINS
from rrspider.fields.plan import Plan
from rrspider.fields.roles import TRUSTED
from rrspider.fields.words import MAX_WORDS, class_words, label_name, plural, snake
from rrspider.parsing.visible import OLD_PRICE

LEAD = 19  # columns that a person sees without scrolling
MAX_LEFT_OUT = 40
MAX_SAMPLES = 3
MAX_SAMPLE_LENGTH = 120
MAX_HINTS = 24

Member = Column | Table


class FieldLayout:
    """Makes the plans of the kept columns, and after them those of the best that were left out."""

    def __init__(self, root: Table, reshaped: dict[Table, list[Plan]]) -> None:
        self.names: dict[Table, str] = {}  # of the lists that are kept
        self._reshaped = reshaped
        others = [column for table in root.walk() for column in table.live if not column.kept]
        others.sort(key=lambda column: (not column.heir_of, -column.score))
        self._listed = {column for n, column in enumerate(others) if n < MAX_LEFT_OUT or column.heir_of}

    def plans(self, table: Table, reserved: Sequence[Field]) -> list[Plan]:
        members: list[Member] = [*table.live, *table.live_tables]
        kept = [member for member in members if self._is_kept(member)]
        left_out = [one for one in members if one not in kept and not self._listed.isdisjoint(_columns(one))]
        left_out.sort(key=lambda member: -_score(member))
        taken = {field.name for field in reserved} | {plan.field.name for plan in self._reshaped.get(table, ())}
        taken |= {member.heir_of.name for member in members if member.heir_of}
        plans: dict[Member, Plan] = {}
        for member in (*sorted(kept, key=_claim), *left_out):
            if member.heir_of:
                field = Field(member.heir_of.name, member.heir_of.origin)
            else:
                names = self._proposals(member)
                unearned = _trusted_guesses(member) if isinstance(member, Column) and table.has_roles else set()
                name = _unique_name(member, names, taken | unearned)
                field = Field(name.text, ORIGINS[name.source])
            taken.add(field.name)
            plans[member] = self._plan(member, field, table, reserved)
        ordered = [plans[member] for member in _in_reading_order(kept, table)]
        return ordered + self._reshaped.get(table, []) + [plans[member] for member in left_out]

    def _is_kept(self, member: Member) -> bool:
        if isinstance(member, Table) and member.heir_of and not member.heir_of.samples:
            return True
        return any(column.kept for column in _columns(member))

    def _only_column(self, table: Table) -> Column | None:
        """Return the column of a list of plain texts."""
        columns = [one for one in _columns(table) if one.kept] or [
            one for one in _columns(table) if one in self._listed
        ]
        return columns[0] if len(columns) == 1 and columns[0] in table.columns and not table.heir_of else None

    def _proposals(self, member: Member) -> list[Name]:
        if isinstance(member, Table) and (only := self._only_column(member)) and not member.is_main:
            own = only.names[0]
            is_usual = only.is_text and only is member.value
            if ORIGINS[own.source] != "position" and (not is_usual or only.is_labelled):
                return [Name(own.text if only.is_labelled else plural(own.text), own.source), *member.names]
        return member.names

    def _plan(self, member: Member, field: Field, above: Table, reserved: Sequence[Field]) -> Plan:
        if not self._is_kept(member):
            values = dict.fromkeys(text[:MAX_SAMPLE_LENGTH] for text in max(_columns(member), key=_score).present[:50])
            field.samples = tuple(values)[:MAX_SAMPLES]
        if isinstance(member, Column):
            field.hints, field.fill = _column_hints(member), round(member.fill, 2)
            field.is_list = member.heir_of.is_list if member.heir_of else member.many
            field.role = member.role
            return Plan(field, member.sources, floor=member.floor)
        if not field.samples:
            self.names[member] = field.name
        field.is_list, field.fill = True, round(len(set(member.owners)) / len(above.rows), 2)
        field.hints = _hints(member.label, member.names, [member.place])
        if only := self._only_column(member):
            field.hints = tuple(dict.fromkeys(field.hints + _column_hints(only)))
            return Plan(field, only.sources, member.paths)
        children = self.plans(member, next((one.children for one in reserved if one.name == field.name), []))
        field.children = [child.field for child in children]
        return Plan(field, [], member.paths, children)


def _columns(member: Member) -> list[Column]:
    return [member] if isinstance(member, Column) else [column for table in member.walk() for column in table.live]


def _score(member: Member) -> float:
    return max((column.score for column in _columns(member)), default=0.0)


def _claim(member: Member) -> tuple[bool, float, int]:
    """Return a key that sorts first the members with the best right to their name."""
    is_first = member.is_main if isinstance(member, Table) else bool(member.role)
    fill = member.fill if isinstance(member, Column) else 1
    return not is_first, -round(_score(member) * (1 + fill) / 2, 1), member.place.position


def _trusted_guesses(column: Column) -> set[str]:
    """Return the names that people would rely on, and that only a guess gives the column. "By" is not "author"."""
    if column.role or column.place.attribute in ("class", OLD_PRICE):  # stars in a class, or a struck-out price
        return set()
    told = {snake(column.label), *(name.text for name in column.names if name.source == "embedded")}
    return {name.text for name in column.names if name.text in TRUSTED} - told


def _unique_name(member: Member, names: list[Name], taken: set[str]) -> Name:
    """Return the best name that is free. A label is qualified or numbered rather than given up."""
    best = names[0]
    others = [name for name in names if name.source != "none" or best.source == "none"]
    qualified = [Name(text, best.source) for text in _qualified(best.text, member) if text.count("_") < MAX_WORDS]
    is_label = ORIGINS[best.source] in ("label", "header")
    numbered = (Name(f"{best.text}_{number}", best.source) for number in count(2))
    proposals = [best, *qualified] if is_label else others if best.source == "none" else [*others, *qualified]
    proposals += [Name(f"other_{best.text}", best.source)] if best.text in TRUSTED and not is_label else []
    return next(name for group in (proposals, numbered) for name in group if name.text not in taken)


def _qualified(name: str, member: Member) -> Iterator[str]:
    """Yield the name with its kind of value, and with the sections that it stands in."""
    if isinstance(member, Column) and member.kind in ("percent", "date", "rating") and member.kind not in name:
        yield f"{name}_{member.kind}"
    steps = member.place.steps[::-1]
    sections = [label_name(step.label) for step in steps if step.strength != "list"]
    sections += [label_name(member.place.heading)]
    sections += [word for step in steps[:6] for one in step.names[:2] for word in class_words(one)[-1:]]
    yield from (f"{section}_{name}" for section in sections if section and section not in name and name not in section)


def _column_hints(column: Column) -> tuple[str, ...]:
    return _hints(column.label, [*column.names, *(Name(text, "values") for text in column.guesses)], column.places)


def _hints(label: str, names: list[Name], places: list[Place]) -> tuple[str, ...]:
    """Return all that the page says about a column, for those who map it to names of their own."""
    hints = [label, *(step.label for place in places for step in place.steps[:-NEAR:-1] if step.strength != "faint")]
    hints += [place.embedded for place in places]
    hints += [name.text for name in names if ORIGINS[name.source] != "position"]
    for place in places:
        hints += [word for step in place.steps[: -NEAR - 1 : -1] for word in (step.itemprop, *step.names[:4])]
        tag = next((step.tag for step in reversed(place.steps) if step.tag[0] != "#"), "")
        hints += [place.attribute, tag, place.heading]
    return tuple(dict.fromkeys(filter(None, hints)))[:MAX_HINTS]


def _in_reading_order(members: list[Member], table: Table) -> list[Member]:
    """Return the members in reading order.

    A record keeps the page's order after its title. An item has its likeliest columns first.
    """
    if table.paths:
        titles = [one for one in table.live if one.is_title and one.label_strength != "header"]
        return sorted(members, key=lambda member: (member not in titles, member.place.position))
    start = next((column.place.position for column in table.live if column.is_title and column.place.steps), 0)
    lead, used = set(), 0.0
    for member in sorted(members, key=_claim):
        used += member.fill if isinstance(member, Column) else sum(column.kept for column in _columns(member))
        if used <= LEAD or (isinstance(member, Table) and member.is_main):
            lead.add(member)
    return sorted(members, key=lambda member: (member not in lead, _bulk(member), *_on_the_page(member, start)))


def _bulk(member: Member) -> int:
    """Rank a member: the title, the price, other short values, long texts and lists of texts, then records."""
    if isinstance(member, Table):
        return 3 if sum(column.kept for column in _columns(member)) == 1 else 4
    if member.is_title:
        return 0
    return 1 if member.names[0].text == "price" else 3 if member.kind in ("prose", "url", "image") else 2


def _on_the_page(member: Member, start: int) -> tuple[int, int]:
    """Rank a member: embedded data in its own order, then what follows the title, then what comes before it."""
    places = member.places if isinstance(member, Column) else [member.place]
    if embedded := [place.position for place in places if place.embedded and not place.embedded.startswith("meta_")]:
        return 0, embedded[0]
    return 1 if member.place.position >= start else 2, member.place.position
