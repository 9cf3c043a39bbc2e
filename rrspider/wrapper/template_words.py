"""The words that belong to a template and not to its data, found before any structure is: above all its labels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from rrspider.parsing.documents import Document
from rrspider.wrapper.label_detection import LabelDetector, Occurrence, Walk


@dataclass
class TemplateWords:
    labels: dict[str, bool] = field(default_factory=dict)  # the text as written -> whether it is strong
    prefixes: frozenset[str] = frozenset()  # labels that share a string with their value, before a colon
    words: frozenset[str] = frozenset()  # short texts that most samples have
    ids: frozenset[str] = frozenset()  # the elements' ids that most samples have, without digits
    loose_paragraphs: bool = False  # <p> is never closed: it separates and does not enclose

    def to_json(self) -> dict[str, Any]:
        return {name: sorted(value) if isinstance(value, frozenset) else value for name, value in vars(self).items()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> TemplateWords:
        sets = (frozenset(stored[name]) for name in ("prefixes", "words", "ids"))
        prefixes, words, ids = sets
        return cls(dict(stored["labels"]), prefixes, words, ids, stored["loose_paragraphs"])


def vocabulary_of(documents: Sequence[Document]) -> TemplateWords:
    sightings: list[Occurrence] = []
    ids: Counter[str] = Counter()
    for page, document in enumerate(documents):
        walk = Walk(page)
        walk.visit(document.body, (), False, False, False)
        sightings += walk.sightings
        ids.update(walk.ids)
    detector = LabelDetector(sightings, len(documents))
    prefixes = detector.prefixes()
    labels = dict.fromkeys(sorted(detector.weak_labels()), False) | dict.fromkeys(
        sorted(detector.strong_labels()), True
    )
    usual_ids = frozenset(name for name, pages in ids.items() if pages >= max(2, len(documents) / 3))
    return TemplateWords(
        labels, prefixes, frozenset(detector.usual | detector.repeated()), usual_ids, _leaves_paragraphs_open(documents)
    )


def _leaves_paragraphs_open(documents: Sequence[Document]) -> bool:
    opened = closed = 0
    for document in documents:
        html = document.html
        opened += sum(map(html.count, ("<p>", "<P>", "<p ", "<P ")))
        closed += html.count("</p>") + html.count("</P>")
    modern = any("<!doctype html>" in document.html[:200].lower() for document in documents)
    return closed < opened / 2 and not modern
