"""Reads what a page states in attributes: microdata, RDFa Lite, and meta tags such as OpenGraph's."""

from __future__ import annotations

from typing import Any, NamedTuple

from rrspider.parsing.documents import Document, Node
from rrspider.parsing.embedded.jsonld import Data, Entity, absolute, short, snake, tidy
from rrspider.parsing.embedded.subject import is_page
from rrspider.parsing.visible import source_of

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

_TAGS = {
    "title": ("citation_title", "og:title", "twitter:title", "dc.title"),
    "price": ("product:sale_price:amount", "product:price:amount", "og:price:amount"),
    "currency": ("product:price:currency", "og:price:currency"),
    "brand": ("product:brand", "og:brand"),
    "sku": ("product:retailer_item_id", "product:sku"),
    "gtin": ("product:ean", "product:upc", "og:upc"),
    "isbn": ("book:isbn", "books:isbn", "og:isbn", "citation_isbn"),
    "availability": ("product:availability", "og:availability"),
    "condition": ("product:condition",),
    "author": ("citation_author", "dc.creator", "parsely-author", "article:author", "author"),
    "date_published": ("article:published_time", "citation_publication_date", "citation_date", "dc.date"),
    "date_modified": ("article:modified_time",),
    "category": ("article:section", "product:category"),
    "journal": ("citation_journal_title", "citation_conference_title"),
    "doi": ("citation_doi",),
    "abstract": ("citation_abstract",),
    "pdf_url": ("citation_pdf_url",),
    "image": ("og:image", "og:image:url", "twitter:image"),
    "street": ("og:street-address", "business:contact_data:street_address"),
    "city": ("og:locality", "business:contact_data:locality"),
    "postal_code": ("og:postal-code", "business:contact_data:postal_code"),
    "phone": ("og:phone_number", "business:contact_data:phone_number"),
    "latitude": ("place:location:latitude", "og:latitude"),
    "longitude": ("place:location:longitude", "og:longitude"),
    # Often written for search engines, so it leaves the name "description" to the page's own text.
    "meta_description": ("og:description", "description", "twitter:description"),
}
_LINKS = frozenset({"image", "pdf_url"})
_CARD_LABELS = {"written_by": "author", "price": "price", "availability": "availability"}


class Syntax(NamedTuple):
    scope: str  # the attribute that starts an entity
    type: str
    property: str


MICRODATA = Syntax("itemscope", "itemtype", "itemprop")
RDFA = Syntax("typeof", "typeof", "property")


def marked_up(document: Document) -> list[Entity]:
    """Return the entities that are no property of another."""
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
    """Return the value of a microdata property.

    As the standard has it, but a link is its text unless the property is an address: that is what sites mean.
    """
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


def meta_data(document: Document, dated: bool) -> Data:
    """Return the fields in the page's meta tags.

    On a page without a date, the plain "author" tag names the site's owner.
    """
    dated = dated or any(map(document.meta, _TAGS["date_published"]))
    data: Data = {}
    for name, tags in _TAGS.items():
        for tag in tags:
            if tag == "author" and not dated:
                continue
            if (contents := document.meta(tag)) and (value := _meta_value(document, name, contents)):
                data[name] = value
                break
    for number in "12":
        labels, values = document.meta(f"twitter:label{number}"), document.meta(f"twitter:data{number}")
        if labels and values and (name := _CARD_LABELS.get(snake(labels[0]), "")) and tidy(values[0]):
            data.setdefault(name, tidy(values[0]))
    return data


def _meta_value(document: Document, name: str, contents: list[str]) -> str:
    texts = [text for text in dict.fromkeys(map(tidy, contents)) if text]
    if name == "author":  # OpenGraph wants the address of a profile there
        return "; ".join(text for text in texts if "://" not in text)
    if not texts:
        return ""
    if name in _LINKS:
        return absolute(document.base, texts[0])
    return texts[0]
