"""A wrapper in the paper's notation."""

from __future__ import annotations

from itertools import groupby

from rrspider.wrapper.expression import Content, Pattern
from rrspider.wrapper.grids import HEADER
from rrspider.wrapper.tokens import GAP, LABEL, TEXT

_EMPTY = frozenset({"br", "hr", "img", "input", "meta"})


def notation(pattern: Pattern) -> str:
    tag = {HEADER: "tr", GAP: "br"}.get(pattern.profile.tag, pattern.profile.tag)
    if tag in (TEXT, LABEL):
        return _content(pattern)
    attributes = "".join(f' {name}="#PCDATA"' for name in pattern.attributes)
    if tag in _EMPTY:
        return f"<{tag}{attributes}/>"
    return f"<{tag}{attributes}>{_content(pattern)}</{tag}>"


def _content(pattern: Pattern) -> str:
    if pattern.slots:
        return _row(pattern.slots, 0)
    if pattern.content is Content.PCDATA:
        return "#PCDATA"
    if pattern.content in (Content.CONSTANT, Content.WATCHED):
        return pattern.constant
    return "Δ"


def _row(slots: list[Pattern], depth: int) -> str:
    parts = []
    for plus, group in groupby(slots, lambda slot: slot.pluses[depth : depth + 1]):
        if plus:
            parts.append(f"( {_row(list(group), depth + 1)} )+")
        else:
            parts += [notation(slot) if slot.fill == 1 else f"( {notation(slot)} )?" for slot in group]
    return "".join(parts)
