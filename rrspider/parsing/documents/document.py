"""A parsed page."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from rrspider.parsing.documents.tree import Node
from rrspider.parsing.urls import resolve


class Script(NamedTuple):
    attrs: dict[str, str]
    text: str


@dataclass(eq=False)
class Document:
    """Scripts, styles and comments are not in the tree. A PDF or office file is the HTML that it was turned into."""

    url: str
    html: str  # the decoded source, for selectors
    head: Node
    body: Node
    scripts: list[Script]
    styles: list[str]
    lang: str = ""
    kind: str = "html"  # or the format that it was converted from: "pdf", "docx", "text", ...
    root_attrs: dict[str, str] = field(default_factory=dict)  # of the <html> element
    encoding: str = "utf-8"  # in which its links' queries are percent-encoded
    memo: dict[str, Any] = field(default_factory=dict, repr=False)  # what each stage worked out, under its own key

    @cached_property
    def title(self) -> str:
        node = self.head.find("title")
        return node.text() if node else ""

    @cached_property
    def base(self) -> str:
        """What relative links resolve against."""
        for node in self.head.elements():
            if node.tag == "base" and (href := node.attrs.get("href")):
                return resolve(self.url, href) or self.url
        return self.url

    def meta(self, name: str) -> list[str]:
        """The contents of the meta tags of this name, property or http-equiv, given in lower case."""
        return self._metas.get(name, [])

    @cached_property
    def _metas(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for node in self.head.elements():
            attrs = node.attrs
            if node.tag == "meta":
                for name in {attrs[key].lower() for key in ("name", "property", "http-equiv") if attrs.get(key)}:
                    found.setdefault(name, []).append(attrs.get("content", ""))
        return found
