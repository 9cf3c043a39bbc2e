"""The paper's future work: once the fields are chosen, regions without any may change as they like."""

from __future__ import annotations

from collections.abc import Mapping

from rrspider.wrapper.expression import Content, Pattern, attribute_key

MAX_PRINTED = 60  # characters: a longer constant region is shown as Δ


def relax(pattern: Pattern, used: set[str], constants: Mapping[str, str], watched: set[str]) -> bool:
    """Keep only what reads a `used` key or guards a `watched` constant. Returns whether `pattern` has to be read."""
    pattern.attributes = tuple(name for name in pattern.attributes if attribute_key(pattern, name) in used)
    key = pattern.key
    pattern.whole &= key in used
    if pattern.whole:
        if not [slot for slot in pattern.slots if relax(slot, used, constants, set())]:
            pattern.content, pattern.whole, pattern.free, pattern.slots = Content.SUBTREE, False, None, []
    elif pattern.content in (Content.PCDATA, Content.SUBTREE) and key not in used:
        pattern.constant = constants.get(key, "")
        pattern.content = (
            Content.WATCHED if key in watched else Content.CONSTANT if pattern.constant else Content.IGNORED
        )
    elif pattern.content is Content.SLOTS and not [
        slot for slot in pattern.slots if relax(slot, used, constants, watched)
    ]:
        texts = [slot.constant for slot in pattern.slots]
        constant = sum(map(len, texts)) < MAX_PRINTED and all(
            slot.content is Content.CONSTANT and not slot.pluses for slot in pattern.slots
        )
        pattern.content, pattern.free = Content.CONSTANT if constant else Content.IGNORED, None
        pattern.constant = " ".join(filter(None, texts)) if constant else ""
        pattern.slots = []
    return bool(pattern.attributes) or pattern.content not in (Content.CONSTANT, Content.IGNORED)
