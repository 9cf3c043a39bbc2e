"""The paper's future work: once the fields are chosen, regions without any may change as they like."""

from __future__ import annotations

from collections.abc import Mapping, Set
from dataclasses import replace

from rrspider.wrapper.expression import Content, Pattern, attribute_key

MAX_PRINTED = 60  # characters: a longer constant region is shown as Δ


def relaxed(pattern: Pattern, used: Set[str], constants: Mapping[str, str], watched: Set[str]) -> Pattern:
    """Return a copy with only what reads a `used` key or guards a `watched` constant."""
    key = pattern.key
    attributes = tuple(name for name in pattern.attributes if attribute_key(pattern, name) in used)
    whole = pattern.content is Content.SLOTS and key in used
    slots = [relaxed(slot, used, constants, set() if whole else watched) for slot in pattern.slots]
    copy = replace(pattern, attributes=attributes, whole=whole, slots=slots)
    has_reader = any(slot.attributes or slot.content not in (Content.CONSTANT, Content.IGNORED) for slot in slots)
    if whole:
        if not has_reader:
            copy.content, copy.whole, copy.free, copy.slots = Content.SUBTREE, False, None, []
    elif copy.content in (Content.PCDATA, Content.SUBTREE) and key not in used:
        copy.constant = constants.get(key, "")
        copy.content = Content.WATCHED if key in watched else Content.CONSTANT if copy.constant else Content.IGNORED
    elif copy.content is Content.SLOTS and not has_reader:
        texts = [slot.constant for slot in slots]
        constant = sum(map(len, texts)) < MAX_PRINTED and all(
            slot.content is Content.CONSTANT and not slot.pluses for slot in slots
        )
        copy.content, copy.free = Content.CONSTANT if constant else Content.IGNORED, None
        copy.constant = " ".join(filter(None, texts)) if constant else ""
        copy.slots = []
    return copy
