"""Infers a wrapper from samples, one level of the tree at a time, over all instances of each element."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple, TypeVar

from rrspider.parsing.boilerplate import is_menu
from rrspider.parsing.documents import Document, Node
from rrspider.wrapper.alignment import Path
from rrspider.wrapper.expression import Content, Pattern
from rrspider.wrapper.samples import Sample
from rrspider.wrapper.signatures import PLAIN, TEST_HOOKS, SlotProfile, id_of, marks_of, sign
from rrspider.wrapper.slots import Budget, DraftSlot, Exhausted, SlotLearner
from rrspider.wrapper.squares import Squares
from rrspider.wrapper.subtrees import free_text_in
from rrspider.wrapper.template_words import PREFIX, TemplateWords
from rrspider.wrapper.tokens import (
    BREAK,
    INLINE,
    RECORDS,
    SEPARATORS,
    TEXT,
    Signature,
    Token,
    attributes_with_data,
    first_texts,
    paragraphs,
    steady_words,
)

T = TypeVar("T")

MAX_INSTANCES = 240  # of one element: more teach nothing new
RIGID_INSTANCES = 5  # are enough to describe a slot that its tag and classes already tell from its siblings
MAX_ROW = 800  # of a longer row of siblings, the middle is left out
MAX_SLOTS = 250

Looks = tuple[tuple[object, ...], ...]  # of a row: the tag, classes, id, label and column of each token

MAX_PHRASE = 3  # strings: so few may be a label, a heading, or a value that the samples happen to share
MAX_WATCHED = 30  # strings: a larger region is boilerplate, and may change freely

_NAMES_A_VALUE = re.compile(r"crumb|price|brand|author|stock|availab|rating", re.IGNORECASE)


class Instance(NamedTuple):
    token: Token
    sample: Sample


def infer(
    documents: Sequence[Document], vocabulary: TemplateWords, subtrees: bool, budget: Budget | None = None
) -> Pattern:
    induction = _Induction(vocabulary, subtrees, budget or Budget())
    root = Pattern(0, SlotProfile("body", {}, {}))
    bodies = [Instance(Token("body", one.body), Sample.to_learn_from(one, vocabulary)) for one in documents]
    level = [(root, bodies)]
    while level:  # breadth first: if the budget runs out, it is the details that become Δ
        level = [below for pattern, instances in level for below in induction.generalise(pattern, instances)]
    _ignore_menus(root)
    return root


class _Induction:
    def __init__(self, vocabulary: TemplateWords, subtrees: bool, budget: Budget) -> None:
        self._vocabulary = vocabulary
        self._subtrees = subtrees
        self._budget = budget
        self._numbers = count(1)
        self._slots = SlotLearner(self._numbers, budget)

    def generalise(self, pattern: Pattern, instances: list[Instance]) -> list[tuple[Pattern, list[Instance]]]:
        """Decide what `pattern` holds, and return its slots with their instances."""
        instances = _spread(instances, MAX_INSTANCES)
        tokens = [instance.token for instance in instances]
        pattern.is_label = sum(token.is_label for token in tokens) >= 0.8 * len(tokens)
        if tokens[0].text is not None:
            _add_pcdata(pattern, tokens)
            return []
        nodes = [token.node for token in tokens]
        pattern.attributes = attributes_with_data(nodes)
        pattern.names = steady_words(nodes, (*TEST_HOOKS, "class", "id", "role"))
        if all(node.is_hidden for node in nodes):
            pattern.names += ("hidden",)
        pattern.itemprop = "".join(steady_words(nodes, ("itemprop",))[:1])
        if pattern.profile.tag == RECORDS:
            return self._add_record(pattern, instances)
        if pattern.number and _are_menus(instances):
            return []
        several = instances[0].sample is not instances[-1].sample
        if pattern.number and several and any(isinstance(child, Node) for child in nodes[0].children):
            if is_boilerplate(nodes):
                return []
            if are_identical(nodes):
                if not may_hold_data(tokens[0], self._vocabulary):
                    return _add_constant(pattern, tokens[0])
                instances = _spread(instances, RIGID_INSTANCES)
        rows = [_shortened(sample.kept_children(token)) for token, sample in instances]
        if all(len(row) <= 1 and all(token.tag == TEXT for token in row) for row in rows):
            _add_pcdata(pattern, tokens)
            return []
        if self._subtrees and (_is_code(pattern, rows) or _are_broken_lines(rows)):
            return _add_subtree(pattern)
        if self._subtrees and (free := free_text_in(rows)):
            pattern.free, rows = free, [free.merge(row) for row in rows]
            if _are_lines(rows):
                return _add_subtree(pattern)
        if rows[0] and rows[0][-1].tag == RECORDS:
            below = self._add_rigid_slots(rows, instances)
            pattern.content, pattern.slots = Content.SLOTS, [slot for slot, _ in below]
            return below
        self._budget.enter_region()
        try:
            below = self._add_slots(rows, instances)
        except Exhausted:
            return _add_subtree(pattern)
        is_too_wide = len(below) > MAX_SLOTS and pattern.profile.tag != "tr"
        if is_too_wide or (self._subtrees and pattern.number and _is_irregular(below, rows)):
            return _add_subtree(pattern)
        if (
            pattern.profile.tag in ("ul", "ol")
            and len(below) == 1
            and not below[0][0].pluses
            and not below[0][0].profile.label
            and not pattern.pluses
        ):
            below[0][0].pluses = (next(self._numbers),)  # a list that has one item so far
        pattern.content, pattern.slots = Content.SLOTS, [slot for slot, _ in below]
        return below

    def _add_record(self, pattern: Pattern, instances: list[Instance]) -> list[tuple[Pattern, list[Instance]]]:
        """Give the gathered records one slot under a plus: they are known to be a list."""
        found = [
            Instance(Token(child.tag, child), sample)
            for token, sample in instances
            for child in token.node.children
            if isinstance(child, Node)
        ]
        signatures = Counter(sample.sign(token) for token, sample in _spread(found, RIGID_INSTANCES))
        record = Pattern(next(self._numbers), SlotProfile.of(signatures), (next(self._numbers),))
        pattern.content, pattern.slots = Content.SLOTS, [record]
        return [(record, found)]

    def _add_slots(self, rows: list[list[Token]], instances: list[Instance]) -> list[tuple[Pattern, list[Instance]]]:
        self._budget.spend(50 * sum(map(len, rows)))
        looks = [self._looks(row) for row in rows]
        if _are_rigid(looks, rows, instances):
            return self._add_rigid_slots(rows, instances)
        signed = _signed(looks, rows, instances)
        drafts, paths = self._slots.learn(signed, rows)
        members: list[list[Instance]] = [[] for _ in drafts]
        signatures: list[list[Signature]] = [[] for _ in drafts]
        for row, row_signatures, path, (_, sample) in zip(rows, signed, paths, instances, strict=True):
            for token, signature, step in zip(row, row_signatures, path, strict=True):
                if step:
                    members[step.slot].append(Instance(token, sample))
                    signatures[step.slot].append(signature)
        records, repeated = _count_records(drafts, paths)
        below = []
        for draft, found, seen in zip(drafts, members, signatures, strict=True):
            if found:
                profile = SlotProfile.of(Counter(seen))
                pluses = tuple(plus for plus in draft.pluses if plus in repeated)
                fill = len(found) / (records[pluses[-1]] if pluses else len(rows))
                below.append((Pattern(next(self._numbers), profile, pluses, min(int(fill * 100) / 100, 1.0)), found))
        return below

    def _looks(self, row: list[Token]) -> Looks:
        words = self._vocabulary
        return tuple([(one.tag, marks_of(one), id_of(one, words), one.label, one.strong, one.column) for one in row])

    def _add_rigid_slots(
        self, rows: list[list[Token]], instances: list[Instance]
    ) -> list[tuple[Pattern, list[Instance]]]:
        samples = [sample for row, (_, sample) in zip(rows, instances, strict=True) if row]
        fill = int(len(samples) / len(rows) * 100) / 100
        below = []
        for tokens in zip(*filter(None, rows), strict=True):
            signatures = Counter([sign(token, self._vocabulary) for token in _spread(tokens, RIGID_INSTANCES)])
            pattern = Pattern(next(self._numbers), SlotProfile.of(signatures), (), fill)
            below.append((pattern, list(map(Instance, tokens, samples))))
        return below


def _are_menus(instances: list[Instance]) -> bool:
    """Return whether an element is a menu that each sample has once, with mostly the same entries."""
    first, last = instances[0].token.node, instances[-1].token.node
    if not is_menu(first) or len({one.sample for one in instances}) < len(instances):
        return False
    if first is last:
        return True
    mine, theirs = (set(first_texts(node, MAX_ROW)) for node in (first, last))
    return 2 * len(mine & theirs) > max(len(mine), len(theirs))


def _are_rigid(looks: list[Looks], rows: list[list[Token]], instances: list[Instance]) -> bool:
    """Return whether all rows that have children have the same ones by their looks, and none that repeat.

    Most elements of a page are so, and there is nothing to align in them.
    """
    only, *others = set(filter(None, looks))
    if others or len(set(only)) < len(only):
        return False
    if len({look[0] for look in only}) == len(only):
        return True
    filled = [(row, sample) for row, (_, sample) in zip(rows, instances, strict=True) if row]
    signed = [tuple([sample.sign(token) for token in row]) for row, sample in _spread(filled, RIGID_INSTANCES)]
    return Squares(signed, set()).best(signed[0]) is None


def _signed(looks: list[Looks], rows: list[list[Token]], instances: list[Instance]) -> list[tuple[Signature, ...]]:
    """Return each row's signatures. Where looks alone tell the children apart, a few rows stand for all like them."""
    signed = []
    alike: defaultdict[Looks, list[tuple[Signature, ...]]] = defaultdict(list)
    for row_looks, row, (_, sample) in zip(looks, rows, instances, strict=True):
        earlier = alike[row_looks]
        if len(earlier) >= RIGID_INSTANCES and len(set(row_looks)) == len(row):
            earlier.append(earlier[-RIGID_INSTANCES])
        else:
            earlier.append(tuple([sample.sign(token) for token in row]))
        signed.append(earlier[-1])
    return signed


def _is_code(pattern: Pattern, rows: list[list[Token]]) -> bool:
    """Return whether the rows are code.

    Markup among the words of a command is highlighting, unless it is a link that most instances have.
    """
    linked = sum(any(token.tag == "a" for token in row) for row in rows)
    return pattern.profile.tag in ("code", "kbd", "samp") and linked <= len(rows) / 2


def _are_broken_lines(rows: list[list[Token]]) -> bool:
    """Return whether most instances are one plain string, and the others run over a line break."""
    if any(token.tag not in (TEXT, BREAK) for row in rows for token in row):
        return False
    return 2 * sum(len(row) == 1 for row in rows) > sum(map(bool, rows))


def _are_lines(rows: list[list[Token]]) -> bool:
    """Return whether free text is all that is left: one string, or a few lines of it in no steady number."""
    if any(token.tag != TEXT and token.tag not in SEPARATORS for row in rows for token in row):
        return False
    lines = {sum(token.tag == TEXT for token in row) for row in rows} - {0}
    return len(lines) > 1 or lines <= {1}


def _count_records(drafts: list[DraftSlot], paths: list[Path]) -> tuple[Counter[int], set[int]]:
    """Return how many records each plus has in all, and which pluses did repeat."""
    records: Counter[int] = Counter()
    repeated = set()
    for path in paths:
        inside: tuple[int, ...] = ()
        for step in filter(None, path):
            pluses = drafts[step.slot].pluses
            if step.repeats:
                repeated.add(step.repeats)
                inside = pluses[: pluses.index(step.repeats)]
            records.update(plus for plus in pluses if plus not in inside)
            inside = pluses
    return records, repeated


def _add_pcdata(pattern: Pattern, tokens: list[Token]) -> None:
    """Mark a pattern as PCDATA if its tokens have text.

    Strings that differ are a field. Whether one that never does is a value is for `fields` to say.
    """
    texts = {token.value() for token in tokens}
    pattern.content = Content.PCDATA if any(texts) else Content.CONSTANT


def _add_subtree(pattern: Pattern) -> list[tuple[Pattern, list[Instance]]]:
    pattern.content, pattern.free = Content.SUBTREE, None
    return []


def _add_constant(pattern: Pattern, token: Token) -> list[tuple[Pattern, list[Instance]]]:
    """Leave a constant region unaligned. Its text is watched as a whole, since a value may yet turn up in it."""
    if text := paragraphs([Token(token.node.tag, token.node)]):
        pattern.content, pattern.constant = Content.WATCHED, text
    return []


def _ignore_menus(root: Pattern) -> None:
    """Let the constant regions of menus and footers change freely."""
    for menu in (pattern for pattern in root.walk() if pattern.profile.tag in ("nav", "footer")):
        for pattern in menu.walk():
            if pattern.content is Content.WATCHED:
                pattern.content, pattern.constant = Content.IGNORED, ""


def _is_irregular(below: list[tuple[Pattern, list[Instance]]], rows: list[list[Token]]) -> bool:
    """Return whether words and bare inline tags come in no steady order, which no plus or few hooks explain."""
    tokens = [token for row in rows for token in row]
    if any(token.tag not in INLINE and token.tag not in SEPARATORS for token in tokens):
        return False
    if sum(token.strong and token.is_label for token in tokens) > len(rows) / 3:
        return False
    if sum(marks_of(token) != PLAIN for token in tokens) > len(tokens) / 3:
        return False
    if any(slot.fill >= 0.7 and "" not in slot.profile.marks and slot.profile.size for slot, _ in below):
        return False
    if any(
        slot.fill >= 0.85 and not slot.pluses and found[0].token.text is None and found[0].token.node.find("a")
        for slot, found in below
    ):
        return False
    worded = [slot for slot, _ in below if slot.profile.size and "mark" not in slot.profile.content]
    if any(slot.pluses and slot.profile.tag != TEXT and len(found) > 2.5 * len(rows) for slot, found in below):
        return False
    strings = [slot for slot in worded if slot.profile.tag == TEXT]
    emphasis = [slot for slot in worded if slot.profile.tag not in (TEXT, "a") and (slot.fill < 0.8 or slot.pluses)]
    together = any(sum(token.tag not in SEPARATORS for token in row) > 1 for row in rows)
    usual = Counter(tuple(token.tag for token in row) for row in rows).most_common(1)[0][1]
    return (
        usual < 0.95 * len(rows)
        and bool(strings)
        and together
        and (bool(emphasis) or sum(slot.fill < 0.8 for slot in worded) >= 4)
    )


def _spread(instances: Sequence[T], limit: int) -> list[T]:
    if len(instances) <= limit:
        return list(instances)
    return [instances[index * len(instances) // limit] for index in range(limit)]


def _shortened(row: list[Token]) -> list[Token]:
    return row if len(row) <= MAX_ROW else row[: MAX_ROW * 3 // 4] + row[-MAX_ROW // 4 :]


def is_boilerplate(nodes: Sequence[Node]) -> bool:
    """Return whether these instances of an element are large and have the same text."""
    first = nodes[0]
    start = first_texts(first, MAX_WATCHED + 1)
    if len(start) <= MAX_WATCHED or start != first_texts(nodes[-1], MAX_WATCHED + 1):
        return False
    text = first.text()
    return all(node is first or node.text() == text for node in reversed(nodes))


def are_identical(nodes: Sequence[Node]) -> bool:
    """Return whether these instances of an element have the same content, to the last attribute."""
    return all(_same_children(nodes[0], node) for node in reversed(nodes))


def _same_children(one: Node, other: Node) -> bool:
    if one is other:
        return True
    if len(one.children) != len(other.children):
        return False
    for mine, theirs in zip(one.children, other.children, strict=True):
        if isinstance(mine, str) or isinstance(theirs, str):
            if mine != theirs:
                return False
        elif mine.tag != theirs.tag or mine.attrs != theirs.attrs or not _same_children(mine, theirs):
            return False
    return True


def may_hold_data(token: Token, vocabulary: TemplateWords) -> bool:
    """Return whether a constant element is a short phrase, or has a label or markup that names a value."""
    texts = first_texts(token.node, MAX_WATCHED + 1)
    if not texts:
        return False
    if len(texts) <= MAX_PHRASE or token.strong or any(_is_labelled(text, vocabulary) for text in texts):
        return True
    return any(
        node.tag == "h1"
        or "itemprop" in node.attrs
        or _NAMES_A_VALUE.search(f"{node.attrs.get('class')} {node.attrs.get('id')} {node.attrs.get('aria-label')}")
        for node in token.node.elements()
    )


def _is_labelled(text: str, vocabulary: TemplateWords) -> bool:
    found = PREFIX.match(text)
    return vocabulary.labels.get(text, False) or (found is not None and found[1].rstrip() in vocabulary.prefixes)
