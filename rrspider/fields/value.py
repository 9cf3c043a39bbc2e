"""A value that knows where it is from."""

from __future__ import annotations

from enum import StrEnum

from rrspider.parsing.documents import Node


class Origin(StrEnum):
    SHOWN = "shown"
    ATTRIBUTE = "attribute"
    STATED = "stated"  # for machines: in the page's embedded data, or its <title>


class Value(str):
    """A text with its origin, its element in the page's own tree, and its page's language."""

    __slots__ = ("language", "node", "origin")

    origin: Origin
    node: Node | None
    language: str

    def __new__(cls, text: str, origin: Origin, node: Node | None, language: str) -> Value:
        value = super().__new__(cls, text)
        value.origin, value.node, value.language = origin, node, language
        return value

    def with_text(self, text: str) -> Value:
        """Return a part or another spelling of this value, from the same place."""
        return Value(text, self.origin, self.node, self.language)
