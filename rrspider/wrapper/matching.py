"""Parses a page with a wrapper, into rows of raw values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from rrspider.fields.field import Origin, Value
from rrspider.fields.plan import Row
from rrspider.parsing.documents import Document, Node
from rrspider.parsing.urls import resolver
from rrspider.parsing.visible import source_of
from rrspider.wrapper.alignment import Look, Path, SlotStep
from rrspider.wrapper.expression import Content, Pattern, attribute_key, plus_key
from rrspider.wrapper.labels import UNKNOWN
from rrspider.wrapper.samples import Sample
from rrspider.wrapper.signatures import id_of, marks_of, sign
from rrspider.wrapper.template_words import TemplateWords
from rrspider.wrapper.tokens import RECORDS, URLS, Token, attribute_value, first_texts, paragraphs

T = TypeVar("T")
MEMBERS = "members"  # the key of a record's elements and strings, in the rows of a survey
MAX_MISMATCH = 30  # strings: a larger region that is left over counts no more against the fit
_SLOTS, _PCDATA, _SUBTREE, _WATCHED = Content.SLOTS, Content.PCDATA, Content.SUBTREE, Content.WATCHED


class Match:
    """One page's values, and how well the wrapper explains the page."""

    def __init__(
        self,
        wrapper: Pattern,
        vocabulary: TemplateWords,
        document: Document,
        max_records: int | None = None,
        traced: bool = False,
    ) -> None:
        """Set up the matching of a page.

        With `max_records` it is a survey, whose rows also have the elements: see `MEMBERS` and `node_key`.

        If `traced`, each text is a `Value`.
        """
        self.row: Row = {}
        self.matched = 1
        self.mismatched = 0
        self.surprised = False
        self.untidy: list[Pattern] = []  # those whose children had a mismatch
        self._language = document.lang if traced else None
        self._vocabulary = vocabulary
        self._sample = Sample.to_read(document, vocabulary)
        self._resolve = resolver(document.base) if document.base else None
        self._max_records = max_records
        self._read_element(wrapper, document.body, self.row)

    def _read_element(self, pattern: Pattern, node: Node, row: Row) -> None:
        for name in pattern.attributes:
            if value := attribute_value(node, name):
                value = self._absolute(value) if name in URLS else value
                row[attribute_key(pattern, name)] = self._value(value, Origin.ATTRIBUTE, node)
        content = pattern.content
        if content is _SLOTS:
            if self._max_records:
                row[node_key(pattern)] = node
            if pattern.whole and (text := paragraphs([Token(node.tag, node)])):
                row[pattern.key] = self._value(text, Origin.SHOWN, node)
            self._read_children(pattern, node, row)
        elif content is _PCDATA or content is _SUBTREE or content is _WATCHED:
            children = node.children
            if len(children) == 1 and type(only := children[0]) is str and node.tag != "pre":
                self._read_string(pattern, " ".join(only.split()), node, row)
            else:
                self._read_string(pattern, paragraphs([Token(node.tag, node)]), node, row)

    def _read_string(self, pattern: Pattern, text: str, node: Node, row: Row) -> None:
        content = pattern.content
        if text and (content is _PCDATA or content is _SUBTREE):
            row[pattern.key] = text if self._language is None else self._value(text, Origin.SHOWN, node)
        elif content is _WATCHED and text and text != pattern.constant:
            self.surprised = True

    def _value(self, text: str, origin: Origin, node: Node) -> str:
        return text if self._language is None else Value(text, origin, source_of(node), self._language)

    def _absolute(self, url: str) -> str:
        if self._resolve is None or not (absolute := self._resolve(url)):
            return url
        _, mark, fragment = url.partition("#")
        return absolute + mark + fragment

    def _read_children(self, pattern: Pattern, node: Node, row: Row) -> None:
        if pattern.profile.tag == RECORDS:
            records = self._shortened(node.children)
            self._follow(pattern, node, records, [SlotStep(0, pattern.slots[0].pluses[0])] * len(records), row)
            return
        if pattern.slots and pattern.slots[-1].profile.tag == RECORDS:
            self._follow(pattern, node, node.children, [SlotStep(0), SlotStep(1)], row)
            return
        if pattern.is_plain and not self._vocabulary.loose_paragraphs:
            children = [child for child in node.children if child != " "]
            if self._max_records:
                children = self._shortened(children)
            looks = tuple([None if isinstance(one, str) else (one.tag, one.attrs.get("class")) for one in children])
            router = pattern.router
            if path := router.known.get(looks) or (looks not in router.known and router.route_raw(looks)):
                self._follow(pattern, node, children, path, row)
                return
        self._read_tokens(pattern, node, row)

    def _read_tokens(self, pattern: Pattern, node: Node, row: Row) -> None:
        parent = Token(pattern.profile.tag, node)
        tokens = self._shortened(self._sample.children(parent, pattern.router.needs_labels or pattern.free is not None))
        if pattern.free:
            tokens = pattern.free.merge(tokens)
        vocabulary, labelled = self._vocabulary, pattern.router.needs_labels
        looks = tuple(
            [
                Look(one.tag, marks_of(one), id_of(one, vocabulary), one.label if labelled else "", one.column)
                for one in tokens
            ]
        )
        path = pattern.router.route(looks)
        if path is None:
            if not labelled and pattern.free is None:
                tokens = self._shortened(self._sample.children(parent))
            path = pattern.aligner.align([sign(token, vocabulary) for token in tokens])
            if None in path:
                self._count_mismatches(pattern, [token for token, step in zip(tokens, path, strict=True) if not step])
        self._follow(pattern, node, [token.node if token.text is None else token for token in tokens], path, row)

    def _count_mismatches(self, pattern: Pattern, tokens: list[Token]) -> None:
        for token in tokens:
            if strings := bool(token.text) if token.text is not None else len(first_texts(token.node, MAX_MISMATCH)):
                self.mismatched += strings
                self.surprised |= not (pattern.untidy or pattern.whole) or token.label == UNKNOWN
                self.untidy.append(pattern)

    def _follow(
        self, pattern: Pattern, parent: Node, children: Sequence[Node | Token | str], path: Path, row: Row
    ) -> None:
        slots = pattern.slots
        inside: tuple[int, ...] = ()
        rows = [row]
        for child, step in zip(children, path, strict=True):
            if step is None:
                continue
            self.matched += 1
            index, repeats = step
            slot = slots[index]
            if repeats or slot.pluses != inside:
                _enter(rows, inside, slot.pluses, repeats)
                inside, row = slot.pluses, rows[-1]
            if self._max_records:
                for record in rows[1:]:
                    record.setdefault(MEMBERS, []).append(child.text or "" if isinstance(child, Token) else child)
            if isinstance(child, Node):
                self._read_element(slot, child, row)
            elif isinstance(child, str):
                self._read_string(slot, " ".join(child.split()), parent, row)
            else:
                self._read_string(slot, child.text or "", child.node, row)

    def _shortened(self, children: list[T]) -> list[T]:
        limit = self._max_records
        return children[:limit] + children[-limit:] if limit and len(children) > 2 * limit else children


def node_key(pattern: Pattern) -> str:
    return f"{pattern.number}#"


def _enter(rows: list[Row], inside: tuple[int, ...], pluses: tuple[int, ...], repeats: int) -> None:
    """Close the records that have ended, and open one for each plus that starts or repeats."""
    depth = 0
    while depth < len(inside) and depth < len(pluses) and inside[depth] == pluses[depth] != repeats:
        depth += 1
    del rows[depth + 1 :]
    for plus in pluses[depth:]:
        record: Row = {}
        rows[-1].setdefault(plus_key(plus), []).append(record)
        rows.append(record)
