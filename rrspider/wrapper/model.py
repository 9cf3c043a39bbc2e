"""A wrapper with its fields: what is learnt for one template."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from rrspider.errors import UserError
from rrspider.fields import Data, Field
from rrspider.fields.candidates import Table
from rrspider.fields.design import design
from rrspider.fields.field import Origin, Value, count_values, records_in, values_in
from rrspider.fields.plan import Plan, Row, assemble, chosen, left_out_in
from rrspider.parsing.documents import Document, Node
from rrspider.parsing.visible import EDITION, visible_page
from rrspider.wrapper.expression import Pattern, notation, relaxed
from rrspider.wrapper.field_candidates import EMBEDDED, MAIN_LIST, learn_candidates, stated_values, traced
from rrspider.wrapper.matching import Match
from rrspider.wrapper.record_groups import Locator, gathered
from rrspider.wrapper.template_words import TemplateWords

FORMAT = 3
USUAL_FILL = 0.85  # a page without a field that so many samples had fits less well
USUAL_IN_RECORDS = 0.6
MAX_WATCHED = 80  # characters: a longer constant is boilerplate, and not a value that the samples happen to share
KEPT = 0.8  # of a field's values must survive relearning, or the former wrapper goes on reading that field


@dataclass
class Reading:
    data: Data
    records: list[Data] = field(default_factory=list)  # of the main list
    fit: float = 1.0
    surprised: bool = False  # learning from this page would gain something


@dataclass(eq=False)
class Model:
    wrapper: Pattern
    vocabulary: TemplateWords
    plans: list[Plan]
    main_list: str | None = None
    subtrees: bool = True
    reserved: list[Field] = field(default_factory=list)
    former: Model | None = None  # reads the fields that relearning could not keep
    visible: int = EDITION  # of `parsing.visible`, by which it reads a page; with 0, as the page is written
    spare: dict[str, Any] | None = None  # a wrapper and plans that read what was left out too, as JSON until needed
    locator: Locator | None = None  # of the main list's records, which are gathered before a page is read
    chances: dict[str, float] = field(default_factory=dict)  # that its main list and its roles are right

    @classmethod
    def learn(
        cls,
        documents: Sequence[Document],
        *,
        subtrees: bool = True,
        earlier: Sequence[Data | None] = (),
        reserved: Sequence[Field] = (),
    ) -> Model:
        """Learn a model from sample pages.

        `earlier[i]` is what the URL of `documents[i]` gave before. Only a column with those values gets a name
        that is `reserved`.
        """
        if not documents:
            raise ValueError("a wrapper needs at least one sample")
        given = [*earlier, *[None] * len(documents)]
        order = sorted(
            range(len(documents)),
            key=lambda index: (len(documents[index].html), documents[index].html, documents[index].url),
        )
        order = list({documents[index].html: index for index in order}.values())  # a copy teaches nothing
        documents = [documents[index] for index in order]
        documents = [visible_page(document) for document in documents]
        wrapper, vocabulary, candidates, locator, chance = learn_candidates(documents, subtrees)
        constants, watched = _constants(candidates)
        plans, main_list, chances = design(candidates, [given[index] for index in order], reserved)
        spare = None
        if left_out_in(plans):
            wider = relaxed(wrapper, _keys(plans), {}, set())
            spare = {"wrapper": wider.to_json(), "plans": [plan.to_json() for plan in plans]}
        plans = chosen(plans)
        wrapper = relaxed(wrapper, _keys(plans), constants, watched)
        model = cls(wrapper, vocabulary, plans, main_list, subtrees, list(reserved), spare=spare, locator=locator)
        model.chances = chances | {MAIN_LIST: chance}
        return model

    def relearn(self, documents: Sequence[Document]) -> Model:
        """Generalise on these samples. Every field keeps its name and shape, and new ones come after them.

        Returns this model if the new one would fill a field with a neighbour's value.
        """
        before = [self.read(document).data for document in documents]
        names = {one.name for one in self.fields}
        wider = self.keeping([one.name for one in self.left_out])
        earlier = before if wider is self else [wider.read(document).data for document in documents]
        known = {one.name for one in wider.fields}
        reserved = wider.fields + [one for one in self.reserved if one.name not in known]
        model = Model.learn(documents, subtrees=self.subtrees, earlier=earlier, reserved=reserved)
        for old in self.fields:
            _keep_children(old, next((plan for plan in model.plans if plan.field.name == old.name), None))
        after = [model.read(document).data for document in documents]
        learnt = {plan.field.name for plan in model.plans}
        lost = {
            name
            for name in names
            if name not in learnt or count_values(after, name) < KEPT * count_values(before, name)
        }
        readings = [(old, new | {name: old.get(name) for name in lost}) for old, new in zip(before, after, strict=True)]
        if _borrows(readings):
            return self
        plans = [plan for plan in model.plans if plan.field.name not in lost]
        return replace(model, plans=plans, former=self._only(lost))

    def _only(self, names: set[str]) -> Model | None:
        plans = [plan for plan in self.plans if plan.field.name in names]
        former = self.former._only(names) if self.former else None
        return replace(self, plans=plans, main_list=None, reserved=[], former=former, spare=None) if plans else former

    @property
    def fields(self) -> list[Field]:
        return [plan.field for plan in self.plans] + (self.former.fields if self.former else [])

    @cached_property
    def left_out(self) -> list[Field]:
        """The best columns that were found and left out, each named by its dotted path and with sample values."""
        return left_out_in(self._spare_plans)

    @cached_property
    def _spare_plans(self) -> list[Plan]:
        return [Plan.from_json(plan) for plan in self.spare["plans"]] if self.spare else []

    @cached_property
    def _wider(self) -> dict[frozenset[str], Model]:
        return {}

    def keeping(self, keep: Collection[str]) -> Model:
        """Return a model that reads this one's fields, and those of `left_out` that are in `keep`."""
        names = frozenset(one.name for one in self.left_out if one.name in keep) if keep else None
        if not names or not self.spare:
            return self
        if names not in self._wider:
            wider = {plan.field.name: plan for plan in chosen(self._spare_plans, names)}
            plans = [_widened(plan, wider.get(plan.field.name)) for plan in self.plans]
            plans += [plan for name, plan in wider.items() if name in names]
            wrapper = Pattern.from_json(self.spare["wrapper"])
            self._wider[names] = replace(self, wrapper=wrapper, plans=plans, spare=None)
        return self._wider[names]

    def read(self, document: Document) -> Reading:
        match = Match(self.wrapper, self.vocabulary, self._page(document))
        data = self._assemble(match.row | stated_values(document, self._reads_embedded))
        usual = [bool(data[name]) for name in self._usual]
        explained = match.matched / (match.matched + match.mismatched)
        fit = explained * (1 + 3 * sum(usual)) / (1 + 3 * len(usual))
        if self.former:
            data |= self.former.read(document).data
        records = records_in(data, self.main_list) if self.main_list else []
        return Reading(data, records, round(fit, 3), match.surprised)

    def _assemble(self, row: Row) -> Data:
        """Leave out what stood among the gathered records and has none of their usual fields, as an advert does."""
        data = assemble(self.plans, row)
        main = next((plan.field for plan in self.plans if plan.field.name == self.main_list), None)
        if self.locator and main and (usual := [one.name for one in main.children if one.fill >= USUAL_IN_RECORDS]):
            data[main.name] = [record for record in records_in(data, main.name) if any(map(record.get, usual))]
        return data

    def _page(self, document: Document) -> Document:
        page = visible_page(document, self.visible) if self.visible else document
        return gathered(page, self.locator) if self.locator else page

    @cached_property
    def _reads_embedded(self) -> bool:
        return any(key[0] == EMBEDDED for plan in self.plans for key in plan.keys())  # noqa: SIM118

    @cached_property
    def _usual(self) -> list[str]:
        """The fields that nearly all samples showed. Embedded data outlives a redesign, and so says nothing of fit."""
        shown = [plan for plan in self.plans if all(key[0].isdigit() for key in plan.keys())]  # noqa: SIM118
        return [plan.field.name for plan in shown if plan.field.fill >= USUAL_FILL]

    def trace(self, document: Document, *, stated: bool = True) -> Data:
        """Return the page's data with each text as a `Value`. Without `stated`, only the page's body gives values."""
        row = Match(self.wrapper, self.vocabulary, self._page(document), traced=True).row
        row |= traced(stated_values(document), document.lang) if stated else {}
        return self._assemble(row) | (self.former.trace(document, stated=stated) if self.former else {})

    def locate(self, document: Document) -> dict[str, list[Node]]:
        """Return, for each field's dotted path, the elements that hold its values."""
        found: dict[str, list[Node]] = {}
        for path, value in values_in(self.trace(document, stated=False)):
            is_moved = isinstance(value, Value) and value.origin is Origin.ATTRIBUTE and path.endswith("old_price")
            if isinstance(value, Value) and value.node and not is_moved:  # that is on the element of the price
                found.setdefault(path, []).append(value.node)
        return found

    def __str__(self) -> str:
        return notation(self.wrapper)

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "wrapper": self.wrapper.to_json(),
            "vocabulary": self.vocabulary.to_json(),
            "plans": [plan.to_json() for plan in self.plans],
            "main_list": self.main_list,
            "subtrees": self.subtrees,
            "reserved": [one.to_json() for one in self.reserved],
            "former": self.former.to_json() if self.former else None,
            "visible": self.visible,
            "spare": self.spare,
            "locator": self.locator and [list(self.locator.way), *self.locator[1:]],
            "chances": self.chances,
        }

    @classmethod
    def from_json(cls, stored: Any) -> Model:
        """Load a stored wrapper. Raises `UserError` for anything but a wrapper in a format that this version knows."""
        version = stored.get("format") if isinstance(stored, dict) else None
        if isinstance(version, int) and version > FORMAT:
            raise UserError(f"this wrapper has format {version}, and this rrspider reads up to {FORMAT}: upgrade it")
        try:
            return cls(
                Pattern.from_json(stored["wrapper"]),
                TemplateWords.from_json(stored["vocabulary"]),
                [Plan.from_json(plan) for plan in stored["plans"]],
                stored["main_list"],
                stored["subtrees"],
                [Field.from_json(one) for one in stored["reserved"]],
                cls.from_json(stored["former"]) if stored["former"] else None,
                int(stored.get("visible", 0)),
                stored.get("spare"),
                Locator(tuple(found[0]), *found[1:]) if (found := stored.get("locator")) else None,
                stored.get("chances", {}),
            )
        except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
            raise UserError("this is not a stored wrapper, or it is damaged") from error


def _borrows(readings: Sequence[tuple[Data, Data]]) -> bool:
    """Return whether a field that a page lacked has got a neighbour's value, as a price the fee, from old to new."""
    pairs = {
        (name, other)
        for before, after in readings
        for name, value in after.items()
        if value and name in before and not before[name]
        for other in before
        if before[other] == after.get(other) == value
    }
    return any(was.get(a) and was.get(b) and was[a] != was[b] for a, b in pairs for was, _ in readings)


def _keys(plans: Sequence[Plan]) -> set[str]:
    return {key for plan in plans for key in plan.keys()}  # noqa: SIM118


def _widened(plan: Plan, wider: Plan | None) -> Plan:
    """Return a list's plan with the columns of `wider` that were left out of it."""
    if wider is None or not plan.children:
        return plan
    others = {child.field.name: child for child in wider.children}
    children = [_widened(child, others.pop(child.field.name, None)) for child in plan.children]
    children += others.values()
    return replace(plan, field=replace(plan.field, children=[child.field for child in children]), children=children)


def _constants(candidates: Table) -> tuple[dict[str, str], set[str]]:
    """Return the texts that never varied, and those of them that could be values: short, and no label or link."""
    constants, watched = {}, set()
    for table in candidates.walk():
        for column in table.columns:
            if column.distinct == 1 and column.is_text and column.place.steps:
                key = column.sources[0].key
                constants[key] = column.present[0][:MAX_WATCHED]
                if column.length < MAX_WATCHED and column.essences and column.place.tags.isdisjoint({"nav", "footer"}):
                    watched.add(key)
    return constants, watched


def _keep_children(old: Field, plan: Plan | None) -> None:
    """Keep a record's field that no sample has any more, without values."""
    if plan is None or not old.children:
        return
    for child in old.children:
        heir = next((one for one in plan.children if one.field.name == child.name), None)
        if heir is None:
            plan.children.append(Plan(replace(child, fill=0.0, children=[])))
            plan.field.children.append(plan.children[-1].field)
        _keep_children(child, heir)
