"""Giving each asked name a column, or none."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import mean
from typing import Any, NamedTuple

from rrspider.fields import Field
from rrspider.fields.asked.columns import AskedColumn, columns_of, segments
from rrspider.fields.asked.evidence import confidence
from rrspider.fields.asked.picks import PAGE_URL, Choice, Cut, Pick, trimmed
from rrspider.fields.asked.senses import Sense, senses_of
from rrspider.fields.value_kinds import KINDS

SURE = 0.5  # below this, null is the better answer
CLEAR = 0.72  # more than the meta tags of a list page reach
STAND_BY = 0.7  # of the chosen column's confidence, for one that fills its gaps
FIXED = 2.0  # the user has said so
VERY_NAME = 0.01  # by so much a column of the asked name beats the surest other
MUCH_SURER = 0.25  # than a choice made on the first few pages, to replace it
MAX_PATHS = 4
MAX_EXAMPLES = 12
MAX_EXAMPLE_LENGTH = 60
MIN_FRAGMENT = 1 / 3  # a smaller part of a text is a value of its own, unless the text is an enumeration
CLEAN = 0.8  # a value of a kind that covers this much of its texts is not cut out of them


class Option(NamedTuple):
    confidence: float
    column: AskedColumn
    sense: Sense


def choose(
    names: Sequence[str],
    fields: Sequence[Field],
    samples: Sequence[Mapping[str, Any]],
    peers: Sequence[Mapping[str, Pick | None]] = (),
    *,
    earlier: Mapping[str, Pick | None] = {},
    main_list: str | None = None,
    urls: Sequence[str] = (),
) -> Choice:
    """Where each name's value is in one template's data, as JSON for `project`.

    `peers` are the choices for other templates. A name keeps its `earlier` column while that exists, unless a fix or
    a much surer column has come since. A list page answers with its main list, unless the page itself answers as well.
    """
    examples = {
        name: [text for peer in peers if (pick := peer.get(name)) for text in pick["examples"]] for name in names
    }
    choice = _chosen(columns_of(fields, samples, urls), examples) if samples else dict.fromkeys(names)
    paths = dict(_paths(fields, ""))
    listed = _in_list(paths[main_list], main_list, samples, examples) if main_list in paths else {}
    if main_list and any(listed.values()) and _answered(listed, "") > _answered(choice, main_list) - (len(names) == 1):
        choice = {name: listed[name] or choice[name] for name in names}
    return {name: _lasting(earlier.get(name), choice[name], paths) for name in names}


def _answered(choice: Choice, apart_from: str) -> int:
    """How many names have a sure column outside this list."""
    picks = [pick for pick in choice.values() if pick and pick["confidence"] >= (CLEAR if apart_from else SURE)]
    return sum(not pick["paths"][0].startswith((f"{apart_from}.", PAGE_URL)) for pick in picks)


def _chosen(columns: list[AskedColumn], examples: Mapping[str, list[str]]) -> Choice:
    options = {name: _options(name, list(examples), columns, peers) for name, peers in examples.items()}
    taken = _assigned(options)
    spare = {
        name: [one for one in options[name] if not any(_clash(one, other) for other in taken.values())]
        for name in taken
    }
    return {name: _pick(taken[name], spare[name]) if name in taken else None for name in examples}


def _options(name: str, names: list[str], columns: list[AskedColumn], peers: list[str]) -> list[Option]:
    senses = senses_of(name, [other for other in names if other != name])
    found = []
    for column in [*columns, *segments(columns, senses[0].concept)]:
        if column.field.origin == "fix" and column.path == name and not column.label:
            return [Option(FIXED, column, senses[0])]
        confidences = [confidence(sense, column, columns, peers) for sense in senses]
        if (best := max(confidences)) >= SURE:
            found.append(Option(best, column, senses[confidences.index(best)]))
    whole = [one for one in found if one.column.role or not any(_is_fragment(one, other.column) for other in found)]
    surest = max((one.confidence for one in whole), default=0.0)
    whole = [one._replace(confidence=surest + VERY_NAME) if _has_name(one, name) else one for one in whole]
    return sorted(whole, key=lambda option: (-option.confidence, option.column.rank))


def _has_name(option: Option, name: str) -> bool:
    """Return whether it is a field that most pages have, with this very name from its label or its role.

    A name from a class, or from what the values look like, is only our guess.
    """
    column, origin = option.column, option.column.field.origin
    is_told = origin in ("label", "header") or (origin == "kind" and not KINDS[option.sense.concept.kind].proof)
    return is_told and column.path == name and not (column.label or column.segment) and column.fill > 1 / 2


def _is_fragment(option: Option, other: AskedColumn) -> bool:
    """The wrapper has cut it out of the other column, and the page has no name of its own for it."""
    column, least = option.column, 0 if option.sense.concept.values else MIN_FRAGMENT
    unnamed = column.field.origin in ("kind", "position") or set(column.name) < set(other.name)
    kind = KINDS[option.sense.concept.kind]
    if kind.proof and other.texts and column.name not in option.sense.concept.names:  # "27 city / 36 hwy" is one value
        unnamed |= mean(kind.find(text) == text for text in other.texts) > 1 / 2
    if not unnamed or column.label or other.rank >= column.rank or other.many:
        return False
    pairs = [(own[0], theirs[0]) for own, theirs in zip(column.pages, other.pages, strict=False) if own and theirs]
    return bool(pairs) and all(
        own in theirs and own != theirs and len(own) > least * len(theirs) for own, theirs in pairs
    )


def _assigned(options: Mapping[str, list[Option]]) -> dict[str, Option]:
    """The surest first; then two names trade columns if both together gain."""
    taken: dict[str, Option] = {}
    pairs = [(name, option) for name, found in options.items() for option in found]
    for name, option in sorted(pairs, key=lambda pair: -pair[1].confidence):
        if name not in taken and not any(_clash(option, other) for other in taken.values()):
            taken[name] = option
    for one, other in combinations(list(taken), 2):
        mine = next((option for option in options[one] if option.column is taken[other].column), None)
        yours = next((option for option in options[other] if option.column is taken[one].column), None)
        if mine and yours and mine.confidence + yours.confidence > taken[one].confidence + taken[other].confidence:
            taken[one], taken[other] = mine, yours
    for name in options.keys() - taken.keys():  # two words for one thing
        concepts = {(option.column, option.sense.concept, option.sense.weight) for option in taken.values()}
        same = [one for one in options[name] if (one.column, one.sense.concept, one.sense.weight) in concepts]
        taken |= {name: same[0]} if same and not same[0].sense.qualifiers else {}
    return taken


def _clash(one: Option, other: Option) -> bool:
    """A column answers one name, unless different parts of it are meant."""
    return one.column is other.column and _cut(one).get("kind") == _cut(other).get("kind")


def _cut(option: Option) -> Cut:
    column, concept = option.column, option.sense.concept
    kind, cut = KINDS[concept.kind], Cut(pattern=column.pattern) if column.pattern else Cut()
    if column.segment:
        cut["segment"] = column.segment
    if column.field.origin == "fix" and not column.pattern:
        return cut
    covers = [len(value) / len(text) for text in column.texts if kind.cut and (value := kind.find(text))]
    if len(covers) * 2 > len(column.texts) and mean(covers) < CLEAN:
        cut["kind"] = concept.kind
    if column.many and concept.key == "category" and column.context & {"breadcrumb", "crumb"}:
        cut["index"] = _last_category(column)
    elif (kind.cut and not option.sense.qualifiers) if column.many else column.pattern:
        cut["index"] = 0
    return cut


def _last_category(trail: AskedColumn) -> int:
    """A trail may end with the page itself."""
    ends = [texts[-1] for texts in trail.pages if texts]
    return -2 if len(set(ends)) == len(ends) else -1


def _pick(chosen: Option, others: list[Option]) -> Pick:
    many = chosen.column.many and "index" not in _cut(chosen)
    pick = Pick(paths=[chosen.column.path], cuts={}, many=many, confidence=round(chosen.confidence, 2), examples=[])
    values = _values(chosen)
    for option in [chosen, *others]:
        if option is not chosen:
            if (
                len(pick["paths"]) == MAX_PATHS
                or option.column.path in pick["paths"]
                or not _fills(option, chosen, values)
            ):
                continue
            pick["paths"].append(option.column.path)
            values = [own or new for own, new in zip(values, _values(option), strict=True)]
        if cut := _cut(option):
            pick["cuts"][option.column.path] = cut
    short = (text for texts in values for text in texts if len(text) <= MAX_EXAMPLE_LENGTH)
    pick["examples"] = list(dict.fromkeys(short))[:MAX_EXAMPLES]
    return pick


def _values(option: Option) -> list[list[str]]:
    cut = _cut(option)
    cut.pop("pattern", None)  # a part's texts are cut already
    return [trimmed(texts, cut) for texts in option.column.pages]


def _fills(option: Option, chosen: Option, values: list[list[str]]) -> bool:
    """It has values where the choice has none, and is no other thing: where both have one, they agree."""
    if option.confidence < STAND_BY * chosen.confidence or len(values) != len(option.column.pages):
        return False
    pairs = list(zip(values, _values(option), strict=True))
    agreeing = [own[0] in new[0] or new[0] in own[0] for own, new in pairs if own and new]
    same = mean(agreeing or [True]) > 1 / 2 or (chosen.sense.concept.many and option.column.labelled)
    return same and any(new and not own for own, new in pairs)


def _in_list(
    records: Field, path: str, samples: Sequence[Mapping[str, Any]], examples: Mapping[str, list[str]]
) -> Choice:
    rows: list[Any] = list(samples)
    for step in path.split("."):
        rows = [row for holder in rows for row in holder.get(step) or () if isinstance(row, Mapping)]
    choice = _chosen(columns_of(records.children, rows[:: len(rows) // 60 + 1], ()), examples) if rows else {}
    for pick in filter(None, choice.values()):
        cuts = {f"{path}.{inner}": cut for inner, cut in pick["cuts"].items()}
        pick.update({"paths": [f"{path}.{inner}" for inner in pick["paths"]], "cuts": cuts, "many": True})
        for cut in cuts.values():
            cut.pop("index", None)
    return choice


def _lasting(old: Pick | None, new: Pick | None, paths: Mapping[str, Field]) -> Pick | None:
    if not old or old["paths"][0] not in paths or old["confidence"] == FIXED:
        return new
    if new and new["confidence"] > old["confidence"] + MUCH_SURER:
        return new
    if new and old["paths"][0] in new["paths"]:  # a later wrapper may have found where else the value stands
        more = [path for path in new["paths"] if path not in old["paths"]]
        cuts = {path: cut for path, cut in new["cuts"].items() if path in more} | old["cuts"]
        return {**old, "paths": old["paths"] + more, "cuts": cuts}
    return old


def _paths(fields: Sequence[Field], prefix: str) -> list[tuple[str, Field]]:
    return [
        pair for one in fields for pair in [(prefix + one.name, one), *_paths(one.children, f"{prefix}{one.name}.")]
    ]
