"""Giving each asked name a column, or none."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import mean
from typing import Any, NamedTuple

from rrspider.fields import Field
from rrspider.fields.asked.columns import PAGE_URL, AskedColumn, Choice, Cut, Pick, columns_of, segments, trimmed
from rrspider.fields.asked.senses import Sense, senses_of
from rrspider.fields.roles import ROLES, TITLE, TRUSTED
from rrspider.fields.value_kinds import COUNTED_KINDS, KINDS, lead_to_other_sites
from rrspider.parsing.values.kinds import essence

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

IN_ROLE = 0.95  # the column has the role that is asked for
NAMED = 0.9  # it has the name
UNNAMED = 0.65  # it has no such name, but its values are like other sites', or are in the page's address
# What is left of that for a column that...
BESIDE_ROLE = 0.75  # lacks the role, which another one has
OWN_WORD = 0.75  # has a label that is at odds with its values' kind, or with its role
WRONG_LINKS = 0.2  # holds links where none are meant
ASIDE = 0.68  # stands among reviews or related products
IN_A_LIST = 0.5  # is about a list's records, and not about the page
LESS_FITTING = 0.85  # is constant, has a label in its texts, is only in the page's head, or is a list for one value
RARE = 0.62  # hardly any page has
MIN_CODE = 5

_ROLE_OF = {role.concept: name for name, role in ROLES.items()}
_OPINIONS = frozenset({"review", "comment"})
_OTHER_PAGES = frozenset(
    """related similar recommended recommendation sponsored comparison advert advertisement also nearby popular trending
    upsell""".split()  # noqa: SIM905
)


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
    """Return where each name's value is in one template's data, as JSON for `project`.

    `peers` are the choices for other templates. A name keeps its `earlier` column while that exists, unless a fix or
    a much surer column has come since. A list page answers with its main list, unless the page itself answers as well.
    """
    examples = {
        name: [text for peer in peers if (pick := peer.get(name)) for text in pick["examples"]] for name in names
    }
    choice = _chosen(columns_of(fields, samples, urls), examples) if samples else dict.fromkeys(names)
    paths = dict(_paths(fields, ""))
    listed = _in_list(paths[main_list], main_list, samples, examples) if main_list in paths else {}
    lead = _answered(listed, "") - _answered(choice, main_list) if main_list and any(listed.values()) else -1
    if lead > 0 or (lead == 0 and len(names) == 1):
        choice = {name: listed[name] or choice[name] for name in names}
    return {name: _lasting(earlier.get(name), choice[name], paths) for name in names}


def _answered(choice: Choice, apart_from: str) -> int:
    """Return how many names have a sure column outside this list."""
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
    """Return whether the wrapper cut a column out of the other, and the page has no name of its own for it."""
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
    """Assign the columns to names, the surest first; then two names trade columns if both together gain."""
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
    """Return whether two options want the same column.

    A column answers one name, unless different parts of it are meant.
    """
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
    """Return the place of a trail's last category. A trail may end with the page itself."""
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
    """Return whether an option has values where the choice has none, and agrees where both have one."""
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


def confidence(sense: Sense, column: AskedColumn, columns: Sequence[AskedColumn], peers: Sequence[str]) -> float:
    """Return how sure it is, from 0 to 1, that one of the `columns` is what is meant.

    :param peers: Values that other sites have under the asked name.
    """
    concept = sense.concept
    role = "" if sense.qualifiers else _ROLE_OF.get(concept.key, "")
    if role and column.role == role:
        return sense.weight * IN_ROLE * (OWN_WORD if sense.is_called_otherwise(column) else 1)
    if column.path == PAGE_URL and role != "url":
        return 0.0
    if column.counted and concept.key and concept.kind not in COUNTED_KINDS:
        return 0.0
    chance = NAMED * sense.naming(column) * _suits(sense, column)
    if not column.labelled:
        chance = max(chance, UNNAMED * _like_peers(column, peers), UNNAMED * _in_address(sense, column, columns))
    if not chance:
        return 0.0
    roles = {one.role for one in columns if one.field.role} - {""}
    if role in TRUSTED and roles and not column.labelled:
        return 0.0
    return sense.weight * chance * _standing(sense, column, columns) * (BESIDE_ROLE if role in roles else 1)


def _suits(sense: Sense, column: AskedColumn) -> float:
    """Return how much of a fitting name's worth the values leave."""
    kind = KINDS[sense.concept.kind]
    if sense.concept.key == "sku" and not column.unique and all(len(text) < 3 for text in column.texts):
        return 0.0  # a count of items
    allowed = column.share_of(kind)
    if sense.strict:
        return allowed if kind.links or not column.links else 0.0
    suits = kind.lenience + (1 - kind.lenience) * allowed
    if column.labelled and sense.is_said_by(column.name):
        return max(suits, OWN_WORD)
    is_own_site = sense.concept.kind == "website" and not lead_to_other_sites(column.texts)
    return suits * WRONG_LINKS if column.links and (is_own_site or not kind.links) else suits


def _standing(sense: Sense, column: AskedColumn, columns: Sequence[AskedColumn]) -> float:
    """Return how much is left of a column's worth by where it stands, and by how many pages have it."""
    worth: float = 1 - (1 - RARE) * (1 - column.fill) ** 1.5
    if column.constant or column.unseen or (column.prefixed and sense.concept.key != TITLE):
        worth *= LESS_FITTING
    if _is_aside(sense, column, columns):
        worth *= ASIDE
    if column.above and not any(one.matches(column.above) for one in (sense, *sense.qualifiers)):
        return worth * (IN_A_LIST if column.repeats else LESS_FITTING)
    return worth * LESS_FITTING if sense.concept.key and column.many != sense.concept.many else worth


def _is_aside(sense: Sense, column: AskedColumn, columns: Sequence[AskedColumn]) -> bool:
    """Return whether a column is another thing's. A heading that the page's title stands under too doesn't say so."""
    asked = {word for one in (sense, *sense.qualifiers) for name in (one.said, *one.concept.names) for word in name}
    context = column.context.difference(*(one.context for one in columns if one.role == TITLE))
    return any(words & context and not words & asked for words in (_OPINIONS, _OTHER_PAGES))


def _in_address(sense: Sense, column: AskedColumn, columns: Sequence[AskedColumn]) -> float:
    """Return on what share of the pages a code is part of the page's address, or of its image's."""
    if sense.concept.kind != "code" or not sense.concept.alone or sense.qualifiers:
        return 0.0
    if column.many or column.links or not column.unique or column.share_of(KINDS["code"]) < 1:
        return 0.0
    links = [one for one in columns if one.links and not one.above]
    codes = [(page, essence(texts[0])) for page, texts in enumerate(column.pages) if texts]
    return mean(
        len(code) >= MIN_CODE and any(code in essence(text) for one in links for text in one.pages[page][:1])
        for page, code in codes
    )


def _like_peers(column: AskedColumn, peers: Sequence[str]) -> float:
    """Return how far other sites have the same words under this name, or numbers in the same units."""
    if not peers or not column.texts or column.links:
        return 0.0
    shapes = {shape for shape in map(_shape, peers) if any(map(str.isalpha, shape))}
    shared = [shape for shape in map(_shape, column.texts) if shape in shapes]
    if any("9" in shape for shape in shared):
        return len(shared) / len(column.texts)
    return min(1.0, 2 * len(shared) / len(column.texts)) if len(set(shared)) > 1 else 0.0


def _shape(text: str) -> str:
    return re.sub(r"\d[\d.,]*", "9", text[:100].casefold().replace(" ", ""))
