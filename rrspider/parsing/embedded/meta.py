"""Fields from meta tags: OpenGraph, Twitter cards, Dublin Core and the citation tags of scholarly pages."""

from __future__ import annotations

from rrspider.parsing.documents import Document
from rrspider.parsing.embedded.values import Data, absolute, snake, tidy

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


def meta_data(document: Document, dated: bool) -> Data:
    """On a page without a date, the plain "author" tag names the site's owner."""
    dated = dated or any(map(document.meta, _TAGS["date_published"]))
    data: Data = {}
    for name, tags in _TAGS.items():
        for tag in tags:
            if tag == "author" and not dated:
                continue
            if (contents := document.meta(tag)) and (value := _value(document, name, contents)):
                data[name] = value
                break
    for number in "12":
        labels, values = document.meta(f"twitter:label{number}"), document.meta(f"twitter:data{number}")
        if labels and values and (name := _CARD_LABELS.get(snake(labels[0]), "")) and tidy(values[0]):
            data.setdefault(name, tidy(values[0]))
    return data


def _value(document: Document, name: str, contents: list[str]) -> str:
    texts = [text for text in dict.fromkeys(map(tidy, contents)) if text]
    if name == "author":  # OpenGraph wants the address of a profile there
        return "; ".join(text for text in texts if "://" not in text)
    if not texts:
        return ""
    if name in _LINKS:
        return absolute(document.base, texts[0])
    return texts[0]
