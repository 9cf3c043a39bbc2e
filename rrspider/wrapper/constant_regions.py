"""Finds the regions that are the same on all samples. They are nearly half of a page, and few are worth aligning."""

from __future__ import annotations

import re
from collections.abc import Sequence

from rrspider.parsing.documents import Node
from rrspider.wrapper.label_detection import PREFIX
from rrspider.wrapper.template_words import TemplateWords
from rrspider.wrapper.tokens import Token, first_texts

MAX_PHRASE = 3  # strings: so few may be a label, a heading, or a value that the samples happen to share
MAX_WATCHED = 30  # strings: a larger region is boilerplate, and may change freely

_NAMES_A_VALUE = re.compile(r"crumb|price|brand|author|stock|availab|rating", re.IGNORECASE)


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
