"""Proposes names for columns and lists: the page's label, the embedded key, the value's role, or a real word."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rrspider.fields.blocks import cues_of
from rrspider.fields.breadcrumbs import is_breadcrumb
from rrspider.fields.candidates import HEADINGS, PAGE_TITLE, UNNAMED, Column, Name, Step, Table
from rrspider.fields.roles import OLD_PRICE, PRICE, ROLES
from rrspider.fields.value_names import counted_in, holds_people, is_translation, kind_name, part_name
from rrspider.fields.vocabulary import vocabulary
from rrspider.fields.words import class_words, concept_of, is_real_name, label_name, plural, snake, url_topic
from rrspider.parsing.values.kinds import essence
from rrspider.parsing.visible import old_prices
from rrspider.parsing.words import split_words

NEAR = 4  # elements around a value whose classes may name it
MAX_LIST_WORDS = 3  # a longer heading is a sentence about the list

# Where a name is from, and the `Field.origin` that stands for it.
ORIGINS = {
    "title": "heading", "embedded": "embedded", "header": "header", "strong": "label", "inline": "label",
    "caption": "label", "weak": "label", "faint": "label", "section": "label", "heading": "heading", "known": "class",
    "noun": "class", "kind": "kind", "counted": "words", "link": "link", "shape": "position", "none": "position",
}  # fmt: skip
_FIGURES = frozenset({"count", "date", "duration", "money", "number", "phone", "rating", "year"})
_KINDS_FOR = {  # the concepts that name a role more closely
    "price": {"money", "wage"}, "date": {"date"}, "phone": {"phone"}, "email": {"email"}, "address": {"address"},
    "duration": {"duration"}, "rating": {"rating"},
}  # fmt: skip
_PEOPLE = frozenset({"author", "channel", "member", "people", "profile", "reviewer", "user"})
_COUNTED = frozenset({"comments", "followers", "pages", "rating", "reviews", "views", "votes"})
_VAGUE_KEYS = ("", "meta_description", "title")


class Namer:
    """Proposes names, the best first, for the columns and lists of one table."""

    def __init__(self, table: Table, prefixes: frozenset[str]) -> None:
        self._table = table
        self._prefixes = prefixes
        self._depth = len(table.place.steps)
        self._title = table.title
        self._has_title = self._title is not None
        records = {step for column in table.texts for step in column.place.steps[self._depth :][:1] if table.paths}
        self._has_opinions = any(cues_of(step) & {"review", "comment"} for step in records)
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

    def propose(self) -> None:
        for column in sorted(self._table.live, key=lambda one: (one.whole is not None, not one.is_text)):
            column.names = _without_values(self._names(column), column)
        for inner in self._table.live_tables:
            inner.names = [name for name in self._list_names(inner) if name.text]

    def _links_around(self, column: Column) -> list[int]:
        return [step.number for place in column.places for step in place.steps[-NEAR:] if step.number in self._links]

    def _names(self, column: Column) -> Iterator[Name]:
        if column.role:
            yield from self._role_names(column)
        if column.place.attribute == old_prices.OLD_PRICE:
            yield Name(OLD_PRICE, "kind")
        if column.place.embedded == "title" and not self._table.paths:
            yield Name("name", "embedded")  # the page shows another title
        keys = [place.embedded for place in column.places if place.embedded]
        yield from (Name(key, "embedded") for key in keys if key != "meta_description")
        if column.place.attribute in ("href", "src"):
            yield from self._link_names(column)
            return
        counted = Name(counted_in(column), "counted")
        if not column.whole and _is_countable(counted.text, column):
            yield counted
        if column.label == "#" and kind_name(column) == "rank":
            yield Name("rank", "header")
        if column.is_labelled:
            yield Name(label_name(column.label), column.label_strength)
        yield from self._part_names(column, column.whole) if column.whole else self._text_names(column)
        yield from (Name("description", "embedded") for key in keys if key == "meta_description")
        yield from self._shape_names(column)

    def _role_names(self, column: Column) -> Iterator[Name]:
        """Yield the role, after the page's own word for it if that says more."""
        label = label_name(column.label) if column.is_labelled and column.is_text else ""
        if column.is_title and not self._table.paths:
            yield Name("title", "title")
        elif column.label_strength == "header" or _says_more(label, column.role):
            yield from (Name(one.embedded, "embedded") for one in column.places if one.embedded not in _VAGUE_KEYS)
            yield Name(label, column.label_strength)
        if self._has_opinions and (column.role == "description" or (column.is_title and holds_people(column))):
            yield Name("author" if column.is_title else "text", "kind")
        if column.is_title:
            yield from (name for name in self._classes(column)[:1] if name.text == "name")
            yield Name("name" if holds_people(column) else "title", "title")
        elif column.role in ("text", "description", "rating", "review_count"):  # what the page calls it will do too
            words = [Name(label_name(column.label), column.label_strength)]
            words += self._classes(column)[:1] if column.role != "rating" else []
            yield from (name for name in words if _is_word_for(name.text, column.role))
        yield Name(column.role, "kind")

    def _text_names(self, column: Column) -> Iterator[Name]:
        near = [step for place in column.places for step in place.steps[:-3:-1]]
        yield from (Name("_".join(split_words(step.itemprop)), "embedded") for step in near if step.itemprop)
        if column.place.attribute == "class":
            yield Name("rating", "kind")
        role, label = kind_name(column), Name(label_name(column.label), column.label_strength)
        if any(place.attribute == "datetime" or "time" in place.tags for place in column.places) and role != "duration":
            role = "date"
        classes = self._classes(column)
        known = [name for name in classes if name.source == "known"]
        if column.place.is_main_text:
            yield from (name for name in (label, *known) if (one := concept_of(name.text)) and one.kind == "prose")
            yield Name("text", "kind")
        if label.text.count("_") > 2 and label.text.isascii() and (known or role):
            label = Name("", "none")  # a sentence that it happens to follow
        if known and label.text.isalpha() and not is_real_name(label.text) and column.label.isupper():
            label = Name("", "none")  # the value before it, which the samples happen to share
        if "a" in column.place.tags and not self._table.paths and is_breadcrumb(column.place):
            yield Name("category", "known")
        if column.label_strength == "caption" or (column.label_strength == "weak" and role != "phone"):
            yield label
        if role == "time" and not self._has_clock(column):
            role = "duration"
        if role in ("domain", "url") and not self._table.paths:
            yield Name("website", "kind")
        if role in _KINDS_FOR:
            yield from (name for name in known if (one := concept_of(name.text)) and one.kind in _KINDS_FOR[role])
            yield Name(role, "kind")
        counted = Name(counted_in(column), "counted")
        if (concept := concept_of(counted.text)) and concept.key in (role, *(name.text for name in known)):
            yield Name(concept.key, "known")  # "availability" for "10 in stock"
        yield from [counted] if concept else ()
        yield from known
        yield from (Name(role, "kind"), counted, label) if role not in ("percent", "time") else ()
        topic = next((url_topic(self._links[n].present[:20]) for n in self._links_around(column)[-1:]), "")
        topic = "author" if topic.removesuffix("s") in _PEOPLE else topic
        yield from [Name(topic, "link")] if concept_of(topic) and column.kind == "text" else ()
        yield from classes
        yield from (label, Name(role, "kind"))
        yield Name(topic, "link")

    @staticmethod
    def _has_clock(column: Column) -> bool:
        """Return whether times are of the day, and not lengths such as 3:07."""
        return all(len(text) > 4 and text.partition(":")[0] < "24" for text in column.present)

    def _part_names(self, column: Column, whole: Column) -> Iterator[Name]:
        parts = [one for one in self._table.columns if one.whole is whole]
        if name := part_name(column, parts, whole):
            yield Name(name, "kind")
        yield Name(label_name(column.label), "caption")
        if kind_name(column) != kind_name(whole):
            yield Name(kind_name(column), "kind")
        if concept_of(counted := counted_in(column)):
            yield Name(counted, "counted")
        yield Name(f"{whole.names[0].text}_part_{column.part}", "none")

    def _shape_names(self, column: Column) -> Iterator[Name]:
        """Yield the names that the markup alone suggests."""
        steps = column.place.steps[self._depth :]
        if column.sources[0].key == PAGE_TITLE:
            yield Name("page_title", "heading")
        if column.kind == "url":
            yield Name("website", "kind")
        is_line = (
            column.kind == "text"
            and self._table.paths
            and column.length > (32 if self._has_title else 50)
            and column.present[0][0].isalnum()
        )
        if column.kind == "prose" or is_line:
            is_brief = column.length < 600 and "\n\n" not in column.present[0]
            yield Name("description" if self._has_title and is_brief else "text", "shape")
        if column.place.attribute in ("alt", "title", "aria-label") or "figcaption" in column.place.tags:
            yield Name("caption", "shape")
        if self._title and is_translation(column, self._title):
            yield Name("original_title", "kind")
        if any(step.tag in HEADINGS for step in steps):
            yield Name("heading" if self._table.paths else "subtitle", "shape")
        bold = any(step.tag in ("b", "strong", "cite") for step in steps[-1:])
        if bold and self._table.paths and not self._has_title and column.kind == "text" and column.length < 40:
            yield Name("name", "shape")
        yield Name("number", "none") if column.kind == "number" else UNNAMED

    def _link_names(self, column: Column) -> Iterator[Name]:
        is_link = column.place.attribute == "href"
        suffix = "url" if is_link else "image"
        shown = [one for place in column.places if place.steps and (one := self._shown.get(place.steps[-1].number))]
        if all(value.startswith("mailto:") for value in column.present):
            yield Name("email", "kind")
        words = {word for step in column.place.steps[-3:] for name in step.names for word in split_words(name)}
        yield from (Name(word, "known") for word in ("avatar", "favicon", "logo") if word in words and not is_link)
        around = {step.number for step in self._title.place.steps} if self._title and is_link else set()
        if not is_link or any(one.is_title for one in shown) or column.place.steps[-1].number in around:
            yield Name(suffix, "kind")
        others = [one.names[0] for one in shown[:1] if ORIGINS[one.names[0].source] != "position"]
        others += [
            Name(label_name(column.label or column.section), "section"),
            Name(snake(column.place.caption), "link"),
        ]
        for text, source in (*others, *self._classes(column)):
            if text:
                yield Name(text if suffix in text or "website" in text else f"{text}_{suffix}", source)
        yield Name(suffix, "shape")

    def _classes(self, column: Column) -> list[Name]:
        """Return the names in the nearest classes, of elements that hold little else, if they suit the values."""
        found = []
        has_digits = column.place.attribute == "class" or any(map(str.isdigit, "".join(column.present[:5])))
        for place in column.places[:3]:
            for step in place.steps[self._depth :][: -NEAR - 1 : -1]:
                if self._texts[step.number] > (1 if self._table.paths and step is place.steps[self._depth] else 2):
                    break
                for name in self._step_names(step):
                    kind = concept.kind if (concept := concept_of(name.text)) else ""
                    if not (kind in _FIGURES and not has_digits) and not (kind in ("image", "url") and column.is_text):
                        found.append(name)
        if found and found[0].text == "count" and (of := label_name(column.section) or found[-1].text) != "count":
            found.insert(0, Name(f"{of}_count", "known"))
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
        roles = {column.role for column in table.live}
        if {"text", "author"} <= roles:
            yield Name("reviews" if "rating" in roles else "posts" if table.is_main else "comments", "known")
        yield Name(label_name(table.label), "strong")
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
            yield Name(label_name(place.heading), "heading")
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
    return not label or role not in ("title", "text", "url", "image")


def _is_countable(name: str, column: Column) -> bool:
    """Return whether values such as "36 reviews" say better than their label what they are."""
    concept = concept_of(name) or concept_of(name.rpartition("_")[2])
    is_vague = not column.is_labelled and (column.label_strength != "weak" or column.label.count(" ") > 1)
    is_vague |= (label := concept_of(label_name(column.label))) is not None and label is not concept
    return (
        bool(concept and concept.key in _COUNTED)
        and column.present[0][0].isdigit()
        and column.kind == "text"
        and is_vague
    )


def class_prefixes(root: Table) -> frozenset[str]:
    """Return the words that many classes start with, such as a plug-in's name, and that so tell none from another."""
    steps = {step for table in root.walk() for column in table.live for step in column.place.steps[-NEAR:]}
    names = {name for step in steps for name in step.names}
    starts = Counter(words[0] for name in names if len(words := split_words(name)) > 1)
    return frozenset(word for word, number in starts.items() if number >= 3 and not concept_of(word))


def _without_values(names: Iterable[Name], column: Column) -> list[Name]:
    """A class or a link that spells the value is no name."""
    values = set(column.essences)
    found = [
        name
        for name in dict.fromkeys(names)
        if name.text and (name.source not in ("known", "noun", "link") or essence(name.text) not in values)
    ]
    return found or [UNNAMED]
