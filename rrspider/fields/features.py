"""Describes each column by numbers, from which the fitted models tell its role and whether it is a fact."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from math import log1p
from statistics import fmean

from rrspider.fields.blocks import Blocks, cues_in, cues_of, heading_cues
from rrspider.fields.candidates import PAGE_TITLE, Column, Place, Table, distance
from rrspider.fields.models import TELLING, Features, spread_of
from rrspider.fields.value_names import holds_people
from rrspider.fields.words import concept_of, label_name
from rrspider.parsing.documents.tree import HEADING_TAGS
from rrspider.parsing.values.amounts import first_amount
from rrspider.parsing.values.kinds import essence, find_date, find_price

NEAR = 3  # elements around a value
MAX_PLACES = 4
MAX_RANK = 6

_TAGS = HEADING_TAGS | {"a", "p", "li", "td", "dd", "time", "b", "strong", "small", "em", "ins", "s", "del", "#text"}
_TAGS |= {"blockquote", "header", "footer", "aside", "nav", "figure", "label", "push", "article", "main", "cite"}
_TABLE_CUES = frozenset({"author", "avatar", "comment", "post", "product", "review", "title", "user"})
_SLUG = re.compile(r"[^\W\d_]{3,}")

SAMPLE = 8  # values
MIN_TITLES = 5  # that show which words every title has
SHORT = 80  # characters: a longer text is no price, date or count, whatever it holds

_TITLE_PARTS = re.compile(r" [-–—|·:»]+ |: ")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_MOMENT = re.compile(
    r"\bago\b|\d:\d\d|^\d+ ?[hdwmy]\b|\b(?:today|yesterday)\b|\b[a-z]{3} \d\d?\b|\b\d\d? [a-z]{3}\b", re.I
)
_TEXT_SHAPES = {
    "sentence": re.compile(r"[.!?…。]$"),
    "fragment": re.compile(r"^[(,.;:|-]|[(,;:|-]$"),
    "lines": re.compile(r"\n"),
    "percent": re.compile(r"%"),
    "per": re.compile(r"/ ?\d* ?[^\W\d]"),
    "one_letter": re.compile(r"^\w$"),
    "one_word": re.compile(r"^\S+$"),
    "lower_case": re.compile(r"^[a-z]"),
    "capitals": re.compile(r"^[^a-z]*[A-Z][^a-z]*$"),
    "person": re.compile(r"^(?:[Bb]y )?[A-Z][a-z]+(?: [A-Z][\w.'-]+){1,2}$"),
    "code": re.compile(r"^(?=.*\d)[A-Z\d][A-Z\d_./-]{3,}$"),
    "stars": re.compile(r"^\D{0,16}[0-5](?:[.,]\d\d?)?(?:\D|$)"),
    "decimal": re.compile(r"\d[.,]\d\d?(?!\d)"),
    "bracketed": re.compile(r"^\(.*\)$"),
    "clock": re.compile(r"\d:\d\d"),
    "zero": re.compile(r"^\D*0+(?:[.,]0+)?\D*$"),
    "reply": re.compile(r"^re: ", re.IGNORECASE),
}
_URL_SHAPES = {
    "query": re.compile(r"\?"),
    "fragment": re.compile(r"#"),
    "person": re.compile(r"/(?:u/|@|~|people/)|[?&]u="),
    "slug": re.compile(r"\w-\w+-\w"),
    "vector": re.compile(r"\.(?:svg|gif)\b"),
    "photo": re.compile(r"\.(?:jpe?g|webp)\b", re.IGNORECASE),
    "scheme": re.compile(r"^(?:mailto|tel):"),
}


class Describer:
    """Describes the columns of one table, each as it stands among the others."""

    def __init__(self, table: Table, columns: Sequence[Column], blocks: Blocks) -> None:
        self._table, self._blocks = table, blocks
        self._depth = len(table.place.steps)
        self._columns = sorted(columns, key=lambda one: one.place.position)
        self._values = {column: describe_values(column) for column in columns}
        self._usual = [one for one in self._columns if one.fill > 0.5 and not (one.junk or one.is_spare or one.whole)]
        texts = (one.place.steps[-1].number for one in columns if one.place.is_main_text and one.place.steps)
        self._main_text = next(texts, -1)
        self._links = {
            place.steps[-1].number: column for column in columns for place in column.places if place.attribute == "href"
        }
        self._inside: dict[int, list[Column]] = defaultdict(list)
        for column in columns:
            for number in {step.number for place in column.places for step in place.steps[self._depth :]}:
                self._inside[number].append(column)

    def describe(self) -> Iterator[tuple[Column, Features]]:
        before: Column | None = None
        ranks: Counter[str] = Counter()
        for column in self._columns:
            features = self._of_table | self._values[column] | self._of_markup(column) | _of_words(column)
            features |= self._of_relatives(column) | self._of_rivals(column)
            family = _family(column, self._values[column])
            features["family_before"] = min(ranks[family], MAX_RANK)
            features["is_first_of_family"] = not ranks[family]
            features["family_size"] = log1p(self._families[family])
            features["texts_before"] = log1p(ranks["any"])
            features["place_in_record"] = ranks["any"] / (self._families.total() + 1)
            if before and before.distinct <= 2 and before.length < 30 and distance(before.place, column.place) <= 5:
                features |= _flags("after", cues_in(before.present[0]))
            if not column.is_spare and not column.whole and column.place.steps:
                before = column if column.is_text and any(column.essences) else before
                if not column.junk and column.fill > 0.3:
                    ranks.update((family, "any"))
            yield column, {name: value for name, value in features.items() if value}

    @cached_property
    def _families(self) -> Counter[str]:
        return Counter(_family(one, self._values[one]) for one in self._usual)

    @cached_property
    def _of_table(self) -> Features:
        if not self._table.paths:
            return {"is_page": 1, "one_sample": len(self._table.rows) == 1, "table_prices": self._families["price"] > 0}
        cues = {cue for one in self._usual for step in one.place.steps[self._depth :] for cue in cues_of(step)}
        cues |= {cue for step in self._table.place.steps[-1:] for cue in cues_of(step)}
        cues |= heading_cues(self._table.place.heading)
        return _flags("table", cues & _TABLE_CUES) | {
            "table_prices": self._families["price"] > 0,
            "table_dates": self._families["date"] > 0,
            "table_headings": any(not HEADING_TAGS.isdisjoint(self._tags(one.place)) for one in self._usual),
            "table_size": log1p(len(self._usual)),
        }

    def _tags(self, place: Place) -> list[str]:
        return [step.tag for step in place.steps[self._depth :]]

    def _of_markup(self, column: Column) -> Features:
        features: Features = {"places": log1p(len(column.also)), f"attribute_{column.place.attribute}": 1}
        for place in column.places[:MAX_PLACES]:
            if place.embedded:
                features |= {"embedded": 1, f"embedded_{place.embedded}": 1}
            steps = place.steps[self._depth :]
            features |= _flags("also", [place.attribute or "text"] if place is not column.place else [])
            features |= _flags("in", _TAGS.intersection(self._tags(place)[-2 * NEAR :]))
            own = steps[-2:] if steps and not steps[-1].names else steps[-1:]
            features |= _flags("own", (cue for step in own for cue in cues_of(step)))
            features |= _flags("near", (cue for step in steps[-NEAR - 1 :] for cue in cues_of(step)))
            features |= _flags("itemprop", (step.itemprop for step in steps[-2:] if step.itemprop))
        shown = [place for place in column.places if place.steps]
        if not shown:
            return features | {"not_shown": 1, "is_page_title": column.sources[0].key == PAGE_TITLE}
        asides = min((self._blocks.cues(place, self._depth) for place in shown), key=len)
        features |= _flags("far", asides)
        steps = shown[0].steps
        return features | {
            "in_main_text": any(step.number == self._main_text for step in steps[:-1]),
            "is_h1": any(place.steps[-1].tag == "h1" for place in shown),
            "in_heading": any(not HEADING_TAGS.isdisjoint(self._tags(place)) for place in shown),
            "order": log1p(steps[-1].order),
            "siblings": log1p(len(self._inside[steps[-2].number])) if len(steps) > 1 else 0,
        }

    def _of_relatives(self, column: Column) -> Features:
        """Return what the link around a text says about it, and what an element's content says about the element."""
        features: Features = {}
        numbers = [step.number for place in column.places[:MAX_PLACES] for step in place.steps[self._depth :]]
        link = next((self._links[number] for number in reversed(numbers) if number in self._links), None)
        if link and link is not column:
            features |= {f"link_{name}": value for name, value in self._values[link].items() if name[:4] == "url_"}
            features |= {"link_places": log1p(len(link.also)), "link_variety": self._values[link]["variety"]}
            features["in_slug"] = _in_slug(column, link) if column.is_text else 0
        if column.place.attribute == "href" or column.place.is_whole:
            ends = [place.steps[-1].number for place in column.places if place.steps]
            inner = [one for number in ends for one in self._inside[number] if one is not column and not one.is_spare]
            features["holds"] = log1p(len(inner))
            features |= _flags("holds", (_family(one, self._values[one]) for one in inner if one.fill > 0.5))
            features |= _flags(
                "holds", ("heading" for one in inner if not HEADING_TAGS.isdisjoint(self._tags(one.place)))
            )
            features |= _flags("holds", ("constant" for one in inner if one.is_constant and one.fill > 0.5))
            features |= _flags("holds", ("label" for one in inner if one.is_labelled and one.fill > 0.5))
            usual = [one for one in inner if one.place.steps and one.fill > 0.3]
            features |= _flags(
                "inner", (cue for one in usual for step in one.place.steps[-2:] for cue in cues_of(step))
            )
            features["holds_usual"] = log1p(sum(one.fill > 0.8 for one in inner))
        return features

    def _of_rivals(self, column: Column) -> Features:
        """Return how a text compares with the longest, a price with the others, and either with the page's title."""
        features: Features = {}
        if column.is_text or column.place.attribute in ("alt", "title"):
            features["of_longest"] = min(column.length * column.fill / self._longest, 3)
        if self._values[column].get("has_price", 0) > 0.5:
            pairs = [(mine, row) for mine, row in zip(first_amounts(column), self._prices, strict=True) if mine and row]
            features["is_lowest"] = fmean([mine <= min(row) for mine, row in pairs] or [1])
            features["is_highest"] = fmean([mine >= max(row) for mine, row in pairs] or [1])
            features["over_lowest"] = fmean([min(log1p(mine / min(row)), 4) for mine, row in pairs] or [0])
            features["of_highest"] = fmean([min(mine / max(row), 1) for mine, row in pairs] or [1])
        if not self._table.paths and column.length < 300 and column.kind not in ("url", "image"):
            others = [one for one in self._stated_titles if one is not column]
            features["echo"] = max((echo(column, one) for one in others), default=0.0)
            features["core_of_h1"] = TELLING if any(is_core(column, one) for one in self._headings) else 0
        if column in self._headings:
            features["h1_around_core"] = TELLING if any(is_core(one, column) for one in self._usual) else 0
        return features

    @cached_property
    def _headings(self) -> list[Column]:
        return [one for one in self._usual if "h1" in one.place.tags and not self._table.paths]

    @cached_property
    def _longest(self) -> float:
        return max((one.length * one.fill for one in self._columns if one.is_text and not one.is_spare), default=1) or 1

    @cached_property
    def _prices(self) -> list[list[float]]:
        columns = [first_amounts(one) for one in self._columns if one.kind == "price" and not one.is_spare]
        rows = len(first_amounts(self._columns[0]))
        return [[amounts[row] for amounts in columns if amounts[row]] for row in range(rows)]

    @cached_property
    def _stated_titles(self) -> list[Column]:
        return [one for one in self._columns if one.sources[0].key == PAGE_TITLE or one.place.embedded == "title"]


def beside_title(
    column: Column, title: Column | None, table: Table, blocks: Blocks, *, compare: bool = True
) -> Features:
    """Return how a column lies to the title of its page or record, and how their values `compare`."""
    if title is None:
        return {"no_title": 1}
    if column is title:
        return {"is_likeliest_title": 1}
    features: Features = {"whole_around_title": column.place.is_whole and column.place.steps[-1] in title.place.steps}
    pairs = [(mine, its) for mine, its in zip(column.essences[:20], title.essences, strict=False) if mine and its]
    if pairs and compare:
        features["has_title"] = fmean(its in mine for mine, its in pairs)
        features["in_title"] = fmean(mine in its for mine, its in pairs)
    if column.place.attribute == "href" and compare:
        around = {step.number for place in title.places for step in place.steps}
        features["around_title"] = any(place.steps and place.steps[-1].number in around for place in column.places)
        features["title_in_slug"] = _in_slug(title, column)
    shown = [place for place in column.places if place.steps]
    own = next((place for place in title.places if place.steps and not place.attribute), None)
    if shown and own:
        away = min((blocks.between(own, place) for place in shown), key=abs)
        scope = "record" if table.paths else "page"
        features |= {f"{scope}_before_title": away < 0, f"{scope}_from_title": log1p(abs(away))}
        features[f"{scope}_shared_with_title"] = log1p(min(blocks.around_both(own, place) for place in shown))
    return features


def _of_words(column: Column) -> Features:
    """Return what the page calls a column."""
    name = column.names[0]
    features: Features = {f"label_is_{column.label_strength}": 1, f"name_from_{name.source}": 1}
    features |= _flags("label", cues_in(f"{column.label} {column.section}"))
    features |= _flags("concept", (one.key for text, _ in column.names[:2] if (one := concept_of(text))))
    features["label_is_concept"] = bool(concept_of(label_name(column.label)))
    features["under_label"] = bool(column.section)
    return features


def _family(column: Column, values: Features) -> str:
    if column.place.attribute in ("href", "src"):
        return column.kind
    return next((kind for kind in ("price", "date") if values.get(f"has_{kind}", 0) > 0.5), "words")


def _in_slug(text: Column, link: Column) -> float:
    """Return the share of a text's words that its link spells out."""
    pairs = [(mine, url) for mine, url in zip(text.values[:8], link.values, strict=False) if mine and url]
    words = [(word, url.lower()) for mine, url in pairs for word in _SLUG.findall(mine[:80].lower())]
    return fmean([word in url for word, url in words] or [0])


def _flags(prefix: str, names: Iterable[str]) -> Features:
    return {f"{prefix}_{name}": 1 for name in names}


def describe_values(column: Column) -> Features:
    texts = column.present[:: len(column.present) // SAMPLE + 1]
    features: Features = {
        f"kind_{column.kind}": 1,
        "fill": column.fill,
        "is_full": column.fill > 0.9,
        "variety": (column.distinct - 1) / (len(column.present) - 1) if len(column.present) > 1 else 0.7,
        "constant": column.is_constant,
        "furniture": column.junk,
        "usual_text": column.place.is_label,
        "part": bool(column.whole),
        "is_whole": column.place.is_whole,
        "main_text": column.place.is_main_text,
        "first_entry": column.is_entry and column.sources[0].entry == 0,
        "filled_in": column.is_spare and len(column.sources) > 1,
        "last_entry": column.sources[0].entry < 0,
    }
    is_url = column.place.attribute in ("href", "src")
    traits = Counter(trait for text in texts for trait in (_of_url(text) if is_url else _of_text(text[: 2 * SHORT])))
    features |= {trait: count / len(texts) for trait, count in traits.items() if 2 * count >= len(texts)}
    if is_url:
        return features | {"url_hosts": len({text.split("/")[2] for text in texts if "//" in text}) > 2}
    joined = "".join(text[:SHORT] for text in texts)
    return features | {
        "length": log1p(column.length),
        f"length_{min(int(column.length).bit_length(), 10)}": 1,
        "length_spread": spread_of([log1p(len(text)) for text in texts]),
        "steady_edge": column.distinct > 2 and any(len({text.split()[end] for text in texts}) == 1 for end in (0, -1)),
        "people": column.kind == "text" and holds_people(column),
        "digits": sum(map(str.isdigit, joined)) / len(joined),
    }


def first_amounts(column: Column) -> list[float]:
    """Return the first number of each of a column's first rows, or 0."""
    return [float(first_amount(text)) if text else 0.0 for text in column.values[: 3 * SAMPLE]]


def echo(column: Column, stated: Column) -> float:
    """Return how well a column's values make up the start, or a whole part, of the title that the page states."""
    shares = []
    for mine, theirs, text in zip(column.essences, stated.essences, stated.values, strict=True):
        if not mine:
            continue
        if not text or mine not in theirs:
            shares.append(0.6 if len(theirs) > 8 and theirs[:20] in mine and len(mine) < 3 * len(theirs) else 0.0)
        elif mine in (theirs, essence(_TITLE_PARTS.split(text)[0])):
            shares.append(1.0)
        else:
            shares.append(0.9 * min(1.0, 0.3 + len(mine) / len(theirs) + (0.25 if theirs.startswith(mine) else 0)))
    return fmean(shares or [0])


def is_core(column: Column, heading: Column) -> bool:
    """Return whether every heading is this text with the same words around it, as "Blue Door Review" is."""
    if column.distinct < MIN_TITLES or column.length >= heading.length:
        return False
    pairs = zip(column.values, heading.values, strict=True)
    frames = {theirs.replace(mine, "\0") if mine and mine in theirs else "" for mine, theirs in pairs if theirs}
    return len(frames) == 1 and len(frames.pop()) > 3


@lru_cache(8192)
def _of_text(text: str) -> list[str]:
    traits = [f"shape_{name}" for name, pattern in _TEXT_SHAPES.items() if pattern.search(text)]
    if len(text) > SHORT:
        return traits
    numbers = len(_NUMBER.findall(text))
    traits += [f"numbers_{min(numbers, 3)}", *(f"says_{cue}" for cue in cues_in(text))]
    if numbers and (price := find_price(text)):
        traits += ["has_price", "is_price"] if 2 * len(price) > len(text) else ["has_price"]
    elif (numbers and find_date(text)) or _MOMENT.search(text):
        traits.append("has_date")
    return traits


def _of_url(url: str) -> list[str]:
    path = url.split("/", 3)[-1]
    words = re.sub(r"[\w]+-[\w-]+-\w+|\W+", " ", path[:120])
    return [f"url_{name}" for name, pattern in _URL_SHAPES.items() if pattern.search(url)] + [
        f"url_says_{cue}" for cue in cues_in(words)
    ]
