"""Names columns and lists: by the page's own word or the role, or else by the guess that a fitted model likes best."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rrspider.fields.blocks import cues_of
from rrspider.fields.candidates import PAGE_TITLE, UNNAMED, Column, Name, Place, Step, Table
from rrspider.fields.models import NAME, Features, chance
from rrspider.fields.roles import OLD_PRICE, PRICE, ROLES
from rrspider.fields.value_names import concepts_shown, counted_in, holds_people, kind_name, part_name
from rrspider.fields.vocabulary import vocabulary
from rrspider.fields.words import class_words, concept_of, is_real_name, label_name, plural, snake, url_topic
from rrspider.parsing.documents.tree import HEADING_TAGS
from rrspider.parsing.values.kinds import essence
from rrspider.parsing.visible import prices
from rrspider.parsing.words import split_words

NEAR = 4  # elements around a value whose classes may name it
MAX_LIST_WORDS = 3  # a longer heading is a sentence about the list
_COUNT = re.compile(r"^\d[\d.,]* (?=\w)")  # as in "24 results"
FAIR = 0.2  # the chance that a guess needs to be better than a neutral name

# Where a name is from, and the `Field.origin` that stands for it.
ORIGINS = {
    "title": "heading", "embedded": "embedded", "header": "header", "strong": "label", "inline": "label",
    "caption": "label", "weak": "label", "faint": "label", "section": "label", "heading": "heading", "known": "class",
    "mention": "words", "values": "kind",
    "noun": "class", "kind": "kind", "counted": "words", "link": "link", "shape": "position", "none": "position",
}  # fmt: skip
_VAGUE_KEYS = ("", "meta_description", "title")
MOST = 0.5  # of the pages


class Namer:
    """Names the columns and lists of one table."""

    def __init__(self, table: Table, prefixes: frozenset[str]) -> None:
        self._table = table
        self._prefixes = prefixes
        self._depth = len(table.place.steps)
        self._texts = Counter(step.number for column in table.texts for step in column.place.steps)
        self._texts.update(step.number for inner in table.live_tables for step in 2 * inner.place.steps)
        self._links = {
            place.steps[-1].number: column
            for column in table.columns
            for place in column.places
            if place.attribute == "href" and column.present
        }
        self._shown: dict[int, Column] = {}  # the first text of each link
        for column in table.texts:
            for number in self._links_around(column):
                self._shown.setdefault(number, column)

    def propose(self, columns: Iterable[Column]) -> None:
        """Give these columns and the table's lists their names, with the guesses in a fixed order."""
        for column in _texts_first(columns):
            column.names = list(dict.fromkeys([*self._told(column), *self._guesses(column)]))
        for inner in self._table.live_tables:
            inner.names = [name for name in self._list_names(inner) if name.text]

    def rank(self, columns: Iterable[Column]) -> None:
        """Give these columns their names, with the likeliest guess first."""
        for column in _texts_first(columns):
            chances = {name: chance(NAME, features) for name, features in self.describe_guesses(column)}
            neutral = next(reversed(chances))
            chances[neutral] = max(chances[neutral], FAIR)
            fair = (name for name in chances if chances[name] >= FAIR)
            told, guesses = list(self._told(column)), sorted(fair, key=lambda name: -chances[name])
            column.names = list(dict.fromkeys(told + guesses))
            column.guesses = tuple(name.text for name in chances if name.source == "values")
            column.fairness = 1.0 if told else chances[guesses[0]]

    def describe_guesses(self, column: Column) -> Iterator[tuple[Name, Features]]:
        """Yield each guess with the features that tell whether it is a fair name. The last is the neutral one."""
        *guesses, neutral = self._guesses(column)
        guesses += [*(Name(key, "values") for key in concepts_shown(column)), neutral]
        topics = Counter(concept_of(name.text) or name.text for name in guesses)
        traits = [column.kind, "record" if self._table.paths else "page", f"length{int(column.length).bit_length()}"]
        if any(map(str.isdigit, column.present[0])):
            traits.append("digits")
        if column.distinct < 4:
            traits.append("few_values")
        before: Counter[str] = Counter()
        for name in guesses:
            concept = concept_of(name.text)
            others = len([one for one in self._table.columns if name in one.names and one is not column])
            features: Features = {
                f"from_{name.source}": 1,
                f"from_{name.source}_before": min(before[name.source], 3),
                f"from_{name.source}_words": name.text.count("_"),
                f"from_{name.source}_for_others": min(others, 4),
                f"from_{name.source}_known": bool(concept),
                f"is_{name.text}": 1,
                "agreeing": min(topics[concept or name.text] - 1, 2),
                "is_real": is_real_name(name.text),
                "has_known_word": any(map(concept_of, name.text.split("_"))),
                "has_its_values": bool(concept and any(map(concept.has_value, column.present[:5]))),
            }
            aspects = (name.source, name.text, f"kind_{concept.kind if concept else None}")
            before[name.source] += 1
            yield name, features | {f"{aspect}_for_{trait}": 1 for aspect in aspects for trait in traits}

    def _told(self, column: Column) -> Iterator[Name]:
        """Yield the names that are no guess: the role, the keys in embedded data, and a label that the markup shows."""
        names = list(self._role_names(column)) if column.role or column.place.is_main_text else []
        if column.place.attribute == prices.OLD_PRICE:
            names.append(Name(OLD_PRICE, "kind"))
        if column.place.embedded == "title" and not self._table.paths:
            names.append(Name("name", "embedded"))
        names += [Name(one.embedded, "embedded") for one in column.places if one.embedded != "meta_description"]
        if column.place.attribute not in ("href", "src"):
            if column.label == "#" and kind_name(column) == "rank":
                names.append(Name("rank", "header"))
            if column.is_labelled:
                names.append(Name(label_name(column.label), column.label_strength))
            near = (step for place in column.places for step in place.steps[:-3:-1] if not column.whole)
            names += [Name("_".join(split_words(step.itemprop)), "embedded") for step in near]
            names += [Name("description", "embedded") for one in column.places if one.embedded == "meta_description"]
            if column.place.attribute == "class":
                names.append(Name("rating", "kind"))
        return (name for name in names if name.text)

    def _role_names(self, column: Column) -> Iterator[Name]:
        """Yield the role, after the page's own word for it if that says more."""
        role = column.role or "text"
        label = label_name(column.label) if column.is_labelled and column.is_text else ""
        if column.is_title and not self._table.paths:
            yield Name("title", "title")
        elif column.label_strength == "header" or _says_more(label, role):
            yield from (Name(one.embedded, "embedded") for one in column.places if one.embedded not in _VAGUE_KEYS)
            yield Name(label, column.label_strength)
        if column.is_title:
            is_name = holds_people(column) or Name("name", "known") in self._classes(column)[:1]
            yield Name("name" if is_name else "title", "title")
        elif role in ("text", "description", "rating", "review_count"):  # what the page calls it will do too
            words = [Name(label_name(column.label), column.label_strength)]
            words += self._classes(column)[:1] if role != "rating" else []
            yield from (name for name in words if _is_word_for(name.text, role))
        yield Name(role, "kind")

    def _guesses(self, column: Column) -> list[Name]:
        """Return the names that words and markup near a column suggest, but none that spells one of its values."""
        if column.place.embedded:
            return [UNNAMED]
        if column.place.attribute in ("href", "src"):
            *names, neutral = self._link_names(column)
        elif whole := column.whole:
            parts = [one for one in self._table.columns if one.whole is whole]
            names = [Name(part_name(column, parts, whole), "kind"), Name(label_name(column.label), "caption")]
            if (kind := kind_name(column)) != kind_name(whole):
                names.append(Name(kind, "kind"))
            names += [Name(counted_in(column), "counted")]
            neutral = Name(f"{whole.names[0].text}_part_{column.part}", "none")
        else:
            names = [*self._text_names(column), *self._shape_names(column)]
            neutral = Name("number", "none") if column.kind == "number" else UNNAMED
        values = set(column.essences)
        fitting = (
            one for one in names if one.source not in ("known", "noun", "link") or essence(one.text) not in values
        )
        return [*dict.fromkeys(name for name in fitting if name.text and name != neutral), neutral]

    def _text_names(self, column: Column) -> list[Name]:
        label, classes = Name(label_name(column.label), column.label_strength), self._classes(column)
        is_moment = any(place.attribute == "datetime" or "time" in place.tags for place in column.places)
        names = [Name("category", "known")] if "a" in column.place.tags and is_breadcrumb(column.place) else []
        if column.label_strength in ("caption", "weak"):
            names.append(label)
        names += [Name(kind_name(column), "kind"), Name("date" if is_moment else "", "kind")]
        names += [name for name in classes if name.source == "known"]
        names += [Name(counted_in(column), "counted"), label, *classes]
        return names + [Name(url_topic(self._links[n].present[:20]), "link") for n in self._links_around(column)[-1:]]

    def _shape_names(self, column: Column) -> Iterator[Name]:
        """Yield the names that the markup alone suggests."""
        is_words = column.kind in ("text", "prose")
        fitting = {
            "page_title": column.sources[0].key == PAGE_TITLE,
            "website": kind_name(column) in ("domain", "url"),
            "duration": column.kind == "time",
            "description": is_words and column.length > 30,
            "caption": column.place.attribute in ("alt", "title", "aria-label") or "figcaption" in column.place.tags,
            "subtitle": any(step.tag in HEADING_TAGS for step in column.place.steps[self._depth :]),
            "name": is_words and holds_people(column),
            "badge": is_words and bool(self._table.paths) and column.length < 25 and column.fill < 0.7,
        }
        return (Name(name, "shape") for name, fits in fitting.items() if fits)

    def _link_names(self, column: Column) -> Iterator[Name]:
        is_link = column.place.attribute == "href"
        suffix = "url" if is_link else "image"
        if all(value.startswith("mailto:") for value in column.present):
            yield Name("email", "kind")
        words = {word for step in column.place.steps[-3:] for name in step.names for word in split_words(name)}
        yield from (Name(word, "known") for word in ("avatar", "favicon", "logo") if word in words and not is_link)
        shown = [one for place in column.places if place.steps and (one := self._shown.get(place.steps[-1].number))]
        if not is_link or any(one.is_title for one in shown):
            yield Name(suffix, "kind")
        others = [one.names[0] for one in shown[:1] if ORIGINS[one.names[0].source] != "position"]
        others += [
            Name(label_name(column.label or column.section), "section"),
            Name(snake(column.place.caption), "link"),
        ]
        topic = url_topic(column.present[:20]) if is_link else ""
        for text, source in (*others, *self._classes(column), Name(topic, "link")):
            yield Name(text if suffix in text or "website" in text or not text else f"{text}_{suffix}", source)
        yield Name(suffix, "shape")

    def _links_around(self, column: Column) -> list[int]:
        return [step.number for place in column.places for step in place.steps[-NEAR:] if step.number in self._links]

    def _classes(self, column: Column) -> list[Name]:
        """Return the names in the nearest classes, of elements that hold little else."""
        found: list[Name] = []
        for place in column.places[:3]:
            for step in place.steps[self._depth :][: -NEAR - 1 : -1]:
                if self._texts[step.number] > (1 if self._table.paths and step is place.steps[self._depth] else 2):
                    break
                found += self._step_names(step)
        return found

    def _step_names(self, step: Step) -> Iterator[Name]:
        for name in step.names:
            words: Sequence[str] = class_words(name)
            while len(words) > 1 and (words[0] in self._prefixes or words[0] in vocabulary().subjects):
                words = words[1:]
            runs = ["_".join(words[end - size : end]) for size in (2, 1) for end in range(len(words), size - 1, -1)]
            if words[-1:] == ("count",) and len(words) > 1:
                yield Name(runs[0], "known")
            elif known := next((run for run in runs if concept_of(run) and run not in self._prefixes), ""):
                yield Name(known, "known")
            elif words and words[-1] not in self._prefixes and words[-1] not in vocabulary().subjects:
                yield Name(runs[0], "noun")

    def _list_names(self, table: Table) -> Iterator[Name]:
        place, texts = table.place, [column for column in table.texts if column.fill > 0.5]
        yield Name(place.embedded, "embedded")
        members = [one.place.steps[len(place.steps)] for one in table.live if len(one.place.steps) > len(place.steps)]
        near = [*members[:1], *place.steps[:-NEAR:-1]]
        if table.holds_opinions:
            is_rated = any(one.role == "rating" for one in table.live) or any(
                "review" in cues_of(one) for one in members[:1]
            )
            yield Name("reviews" if is_rated else "posts" if table.is_main else "comments", "known")
        yield Name(label_name(_COUNT.sub("", table.label)), "strong")
        if is_breadcrumb(place):
            yield Name("breadcrumbs", "known")
        classes = [
            Name(plural(text) if step in members else text, source)
            for step in near[:3]
            for text, source in self._step_names(step)
        ]
        own = [name for one in texts for name in one.names[:3] if len(texts) == 1 and not one.role]
        own = [Name(plural(text), source) for text, source in own if ORIGINS[source] != "position"]
        classes += own
        yield from (name for name in own if name.source == "known")
        words = (word for step in members[:1] for name in step.names for word in class_words(name))
        yield from (Name(plural(word), "known") for word in words if word in vocabulary().subjects and len(texts) > 1)
        yield from (name for name in classes if name.source != "noun" and not table.is_main)
        if not table.texts and any(column.kind == "image" for column in table.live):
            yield Name("images", "kind")
        if place.heading.count(" ") < MAX_LIST_WORDS:
            yield Name(label_name(_COUNT.sub("", place.heading)), "heading")
        yield from (name for name in classes if not table.is_main or name.text.endswith("s"))
        yield Name("items", "none")


def _is_word_for(name: str, role: str) -> bool:
    concept = concept_of(name)
    return concept is not None and concept.kind == vocabulary().concepts[role].kind and concept.key != "reviews"


def _says_more(label: str, role: str) -> bool:
    """Return whether a label is a better name than the role, as "Rent" is for a price and "Our price" is not."""
    if label and role in (PRICE, OLD_PRICE):
        concept = concept_of(label)
        return concept is not None and concept.key not in (PRICE, ROLES[OLD_PRICE].concept) and PRICE not in label
    if role == "url":
        return (concept := concept_of(label)) is not None and concept.key == "website"
    return not label or role not in ("title", "text", "image")


def _texts_first(columns: Iterable[Column]) -> list[Column]:
    """Return the columns in the order of naming. A link is named after its text, and a part after its whole."""
    return sorted(columns, key=lambda one: (one.whole is not None, not one.is_text))


def class_prefixes(root: Table) -> frozenset[str]:
    """Return the words that many classes start with, such as a plug-in's name, and that so tell none from another."""
    steps = {step for table in root.walk() for column in table.live for step in column.place.steps[-NEAR:]}
    names = {name for step in steps for name in step.names}
    starts = Counter(words[0] for name in names if len(words := split_words(name)) > 1)
    return frozenset(word for word, number in starts.items() if number >= 3 and not concept_of(word))


def is_breadcrumb(place: Place) -> bool:
    return any("crumb" in name.lower() for step in place.steps[-NEAR:] for name in step.names)


def add_category(root: Table) -> None:
    """Add a column for the last crumb before the page itself, unless the page names its category."""
    members: list[Column | Table] = [*root.live, *root.live_tables]
    named = (one for one in members if (concept := concept_of(one.names[0].text)) and concept.key == "category")
    trail = next((one for one in root.live_tables if one.names[0].text == "breadcrumbs" and one.texts), None)
    if trail is None or any(one.place.embedded or one.label for one in named):
        return
    crumbs = max(trail.texts, key=lambda one: one.fill)
    titles = next((one.essences for one in root.live if one.is_title), [""] * len(root.rows))
    for entry in (-1, -2):
        source = crumbs.sources[0]._replace(within=trail.paths[-1], entry=entry)
        column = Column([source], [source.read(row) for row in root.rows], crumbs.place, role="category")
        own = sum(
            bool(crumb) and crumb[:20] == title[:20] for crumb, title in zip(column.essences, titles, strict=True)
        )
        is_home = column.distinct == 1 and column.present[0] == crumbs.present[0]
        if column.fill > MOST and own < MOST * len(column.present) and not is_home:
            column.names = [Name("category", "kind")]
            root.columns.append(column)
            return
