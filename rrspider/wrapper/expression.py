"""The wrapper: the paper's union-free regular expression, as a tree and in the paper's notation."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from itertools import groupby
from typing import Any

from rrspider.wrapper.alignment import Aligner, Router
from rrspider.wrapper.samples import HEADER
from rrspider.wrapper.signatures import SlotProfile
from rrspider.wrapper.subtrees import FreeText
from rrspider.wrapper.tokens import GAP, LABEL, TEXT

_EMPTY = frozenset({"br", "hr", "img", "input", "meta"})

MAX_PRINTED = 60  # characters: a longer constant region is shown as Δ


class Content(StrEnum):
    SLOTS = "slots"  # its children match a row of slots
    PCDATA = "pcdata"  # a string that varies
    SUBTREE = "subtree"  # Δ: any markup, read as one text
    CONSTANT = "constant"  # the same on every sample
    WATCHED = "watched"  # the same on every sample, but it may yet turn out to be a value
    IGNORED = "ignored"  # a region without fields, which may change freely


@dataclass(eq=False)
class Pattern:
    """An element or a string of the wrapper, and a slot among its parent's children."""

    number: int
    profile: SlotProfile
    pluses: tuple[int, ...] = ()
    fill: float = 1.0  # below 1 it is under a hook
    content: Content = Content.IGNORED
    constant: str = ""
    attributes: tuple[str, ...] = ()  # those that are fields
    slots: list[Pattern] = field(default_factory=list)
    free: FreeText | None = None
    whole: bool = False  # its text is a field, besides what its slots hold
    untidy: bool = False  # even the samples had children that fit no slot, so more of them are no news
    # Evidence for choosing and naming fields, which is not stored.
    is_label: bool = False
    names: tuple[str, ...] = ()
    itemprop: str = ""

    @cached_property
    def aligner(self) -> Aligner:
        return Aligner(self.slots)

    @cached_property
    def router(self) -> Router:
        return Router(self.slots)

    @cached_property
    def is_plain(self) -> bool:
        """Whether its children can be matched as they are, without being made into tokens."""
        return not (self.free or self.router.needs_tokens or self.profile.tag in ("table", "tr", "pre"))

    @cached_property
    def key(self) -> str:
        """Where its text goes in a row of values."""
        return str(self.number)

    def walk(self) -> Iterator[Pattern]:
        stack = [self]
        while stack:
            pattern = stack.pop()
            yield pattern
            stack += reversed(pattern.slots)

    def to_json(self) -> dict[str, Any]:
        stored = {
            "number": self.number,
            "profile": self.profile.to_json(),
            "fill": self.fill,
            "content": self.content.value,
        }
        optional = {
            "pluses": list(self.pluses),
            "constant": self.constant,
            "attributes": list(self.attributes),
            "slots": [slot.to_json() for slot in self.slots],
            "free": self.free and self.free.to_json(),
            "whole": self.whole,
            "untidy": self.untidy,
        }
        return stored | {name: value for name, value in optional.items() if value}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Pattern:
        free = stored.get("free")
        return cls(
            stored["number"],
            SlotProfile(*stored["profile"]),
            tuple(stored.get("pluses", ())),
            stored["fill"],
            Content(stored["content"]),
            stored.get("constant", ""),
            tuple(stored.get("attributes", ())),
            [cls.from_json(slot) for slot in stored.get("slots", ())],
            FreeText(free[0], frozenset(free[1])) if free else None,
            stored.get("whole", False),
            stored.get("untidy", False),
        )


def attribute_key(pattern: Pattern, attribute: str) -> str:
    return f"{pattern.number}@{attribute}"


def plus_key(plus: int) -> str:
    return f"{plus}+"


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


def relaxed(pattern: Pattern, used: Set[str], constants: Mapping[str, str], watched: Set[str]) -> Pattern:
    """Return a copy with only what reads a `used` key or guards a `watched` constant."""
    key, content = pattern.key, pattern.content
    copy = Pattern(pattern.number, pattern.profile, pattern.pluses, pattern.fill, content, pattern.constant)
    copy.attributes = tuple([name for name in pattern.attributes if attribute_key(pattern, name) in used])
    copy.untidy, whole = pattern.untidy, content is Content.SLOTS and key in used
    slots = [relaxed(slot, used, constants, set() if whole else watched) for slot in pattern.slots]
    if any(slot.attributes or slot.content not in (Content.CONSTANT, Content.IGNORED) for slot in slots):
        copy.slots, copy.free, copy.whole = slots, pattern.free, whole
    elif whole:
        copy.content = Content.SUBTREE
    elif content is Content.SLOTS:
        texts = [slot.constant for slot in slots]
        if sum(map(len, texts)) < MAX_PRINTED and all(
            one.content is Content.CONSTANT and not one.pluses for one in slots
        ):
            copy.content, copy.constant = Content.CONSTANT, " ".join(filter(None, texts))
        else:
            copy.content = Content.IGNORED
    elif content in (Content.PCDATA, Content.SUBTREE) and key not in used:
        copy.constant = constants.get(key, "")
        copy.content = Content.WATCHED if key in watched else Content.CONSTANT if copy.constant else Content.IGNORED
    return copy
