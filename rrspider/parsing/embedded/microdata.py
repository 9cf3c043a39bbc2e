"""Entities from attributes: microdata and RDFa Lite, read into the shape of JSON-LD."""

from __future__ import annotations

from typing import Any, NamedTuple

from rrspider.parsing.documents import Document, Node
from rrspider.parsing.embedded.jsonld import short
from rrspider.parsing.embedded.subject import is_page
from rrspider.parsing.embedded.values import Entity
from rrspider.parsing.visible import source_of


class Syntax(NamedTuple):
    scope: str  # the attribute that starts an entity
    type: str
    property: str


MICRODATA = Syntax("itemscope", "itemtype", "itemprop")
RDFA = Syntax("typeof", "typeof", "property")

_VALUE_ATTRIBUTES = {
    "img": "src",
    "link": "href",
    "source": "src",
    "time": "datetime",
    "data": "value",
    "meter": "value",
}
_LINK_PROPERTIES = frozenset({"url", "image", "sameAs", "item", "contentUrl", "logo", "photo", "mainEntityOfPage"})
_STEPWISE_PROPERTIES = frozenset({"recipeInstructions", "recipeIngredient", "ingredients"})
_ASIDES = frozenset({"aside", "footer"})  # their entities are the site's or other pages'


def marked_up(document: Document) -> list[Entity]:
    """The entities that are no property of another."""
    found: list[Entity] = []
    for syntax, sign in ((MICRODATA, "itemscope"), (RDFA, ' typeof="')):
        if sign in document.html:
            body = source_of(document.body)  # hidden elements count here
            _visit(Node("html", document.root_attrs, [document.head, body]), None, found, syntax)
    return found


def _visit(node: Node, owner: Entity | None, found: list[Entity], syntax: Syntax) -> None:
    if node.memo is not None and not _has_markup(node, node.memo, syntax):
        return
    attrs = node.attrs
    if attrs:
        properties = [short(name) for name in attrs.get(syntax.property, "").split()] if owner is not None else []
        entity = {"@type": attrs.get(syntax.type, "").split()} if syntax.scope in attrs else None
        for name in properties:
            owner.setdefault(name, []).append(_value(node, name) if entity is None else entity)  # type: ignore[union-attr]
        if entity is not None:
            if not properties:
                found.append(entity)
            owner = entity
    for child in node.children:
        if isinstance(child, Node) and not (child.tag in _ASIDES and (owner is None or is_page(owner))):
            _visit(child, owner, found, syntax)


def _has_markup(region: Node, memo: dict[str, Any], syntax: Syntax) -> bool:
    key = f"embedded.{syntax.scope}"
    if key not in memo:
        memo[key] = any(syntax.scope in node.attrs or syntax.property in node.attrs for node in region.elements())
    return bool(memo[key])


def _value(node: Node, name: str) -> str | list[str]:
    """As the standard has it, but a link is its text unless the property is an address: that is what sites mean."""
    attrs = node.attrs
    if "content" in attrs:
        return attrs["content"]
    if node.tag == "a" and name in _LINK_PROPERTIES:
        return attrs.get("href", "")
    if node.tag == "img" and attrs.get("data-src"):
        return attrs["data-src"]
    if name in _STEPWISE_PROPERTIES and (steps := _steps(node)):
        return steps
    return attrs.get(_VALUE_ATTRIBUTES.get(node.tag, "")) or node.text()


def _steps(node: Node) -> list[str]:
    below = list(node.elements())[1:]
    return [one.text() for one in below if one.tag == "li"] or [one.text() for one in below if one.tag == "p"]
