"""Which of a page's entities it is about."""

from __future__ import annotations

import re
from functools import cached_property

from rrspider.parsing.documents import Document
from rrspider.parsing.embedded.jsonld import Entity, each, first, folded, short

MIN_PREFIX = 8  # letters that make a title's beginning the same title
MAX_TITLE = 500  # characters
MAX_NAMESAKES = 3
MIN_LISTED = 3  # so many entities of a type, none of them named by the page's title, are a list
_SEPARATOR = re.compile(r"\s[|·•»–—-]\s|\s::\s")

_FURNITURE = re.compile(
    r"WebSite|Blog|Breadcrumb(List)?|SiteNavigationElement|WP\w+|\w+Action|ListItem|Brand|Comment|Person[A-Z]\w+"
    r"|ImageObject|PostalAddress|GeoCoordinates|\w*Rating|\w*Offer|ContactPoint|ItemList|OfferCatalog|\w+Policy|"
)
_OFFERS = re.compile(r"\w*Offer")
_PAGES = re.compile(r"\w*Page")
_WRAPPINGS = re.compile(r"\w*Article|BlogPosting|CreativeWork")  # plug-ins put these around a recipe or a product
_PARTIES = re.compile(
    r"Person|Corporation|Restaurant|Hotel|Hospital|Museum|Dentist|Physician|Attorney|Bakery|BarOrPub|SportsTeam|Place"
    r"|\w*(Organization|Business|Store|Shop|Agency|Agent|School|University|Establishment|Service|Dealer|Clinic)"
)
_ILLUSTRATIONS = re.compile(r"VideoObject|AudioObject|Review")


class Headline:
    """What the page calls itself."""

    def __init__(self, document: Document) -> None:
        self._document = document

    @cached_property
    def heading(self) -> str:
        node = self._document.body.find("h1")
        return folded(node.text()) if node else ""

    @cached_property
    def titles(self) -> list[str]:
        titles = [*self._document.meta("og:title"), self._document.title]
        return [short for title in titles for text in (title, _SEPARATOR.split(title)[0]) if (short := folded(text))]

    @cached_property
    def site(self) -> list[str]:
        return [folded(name) for name in self._document.meta("og:site_name")]

    def names(self, name: str) -> bool:
        """Return whether this is the page's title, give or take an ending."""
        name = folded(name)
        if not name or name in self.site:
            return bool(name) and name == self.heading and name in self.titles
        return any(_same_title(name, title) for title in self.titles) or _same_title(name, self.heading)

    def without_site_name(self, title: str) -> str:
        """Return a title without the site's name.

        Titles for search engines go on after the heading, most often with the site's name.
        """
        for cut in _SEPARATOR.finditer(title) if len(title) <= MAX_TITLE else ():
            if folded(title[cut.end() :]) in self.site or folded(title[: cut.start()]) == self.heading:
                return title[: cut.start()]
        return title


def types_of(entity: Entity) -> list[str]:
    return [short(name) for name in each(entity.get("@type")) if isinstance(name, str)] or [""]


def name_of(entity: Entity) -> str:
    return first(entity, "name", "headline", "title")


def is_party(entity: Entity) -> bool:
    """Return whether it is a person, an organisation or a place. A site describes itself as such on every page."""
    return _is(entity, _PARTIES) or "telephone" in entity or "openingHoursSpecification" in entity


def is_page(entity: Entity) -> bool:
    return _is(entity, _PAGES)


def with_subjects(entities: list[Entity]) -> list[Entity]:
    """Return the entities, and those that a page, a review or an offer says that it is about."""
    keys = ("mainEntity", "itemReviewed")
    inner = [one for entity in entities for key in keys for one in each(entity.get(key)) if isinstance(one, dict)]
    offered = [
        thing | {"offers": thing.get("offers") or {key: one for key, one in offer.items() if key != "itemOffered"}}
        for offer in entities + inner
        if _is(offer, _OFFERS)
        for thing in each(offer.get("itemOffered"))[:1]
        if isinstance(thing, dict)
    ]
    return entities + inner + offered


def subjects(entities: list[Entity], headline: Headline) -> list[Entity]:
    """Return the entities that describe the page's subject, the most specific first."""
    candidates = [entity for entity in entities if not all(map(_FURNITURE.fullmatch, types_of(entity)))]
    things = [entity for entity in candidates if not is_page(entity) and not _is(entity, _WRAPPINGS)]
    wrappings = [entity for entity in candidates if _is(entity, _WRAPPINGS)]
    chosen = _about(things, headline, bool(wrappings)) + _about(wrappings, headline, False)
    return chosen + [entity for entity in candidates if is_page(entity)][:1]


def listed(entities: list[Entity]) -> list[Entity]:
    """Return the members of the longest list on a page that has no subject."""
    lists = [_members(entity) for entity in entities if _is(entity, re.compile("ItemList|OfferCatalog"))]
    lists += _by_type([entity for entity in entities if not _is(entity, _FURNITURE) and not is_page(entity)])
    return max((members for members in lists if len(members) >= MIN_LISTED), key=len, default=[])


def _about(entities: list[Entity], headline: Headline, wrapped: bool) -> list[Entity]:
    """Return the fullest of the entities that bear the page's title, with its namesakes; else one that stands alone."""
    if wrapped:
        entities = [entity for entity in entities if not _is(entity, _ILLUSTRATIONS)]
    named = [entity for entity in entities if headline.names(name_of(entity))]
    alone = [
        entity
        for group in _by_type(entities)
        if len({name_of(entity) for entity in group}) == 1 and (name_of(group[0]) or len(group) < MIN_LISTED)
        for entity in group
        if not is_party(entity) and not _is(entity, _ILLUSTRATIONS)
    ]
    found = [entity for entity in named if not _is(entity, _ILLUSTRATIONS)] or alone or named
    if not found:
        return []
    best = max(found, key=len)
    namesakes = [entity for entity in found if types_of(entity) == types_of(best)]
    if len({first(entity, "sku") for entity in namesakes} - {""}) > 1:
        return [_group(best, namesakes)]
    return [best, *(entity for entity in namesakes if entity is not best)][:MAX_NAMESAKES]


def _group(best: Entity, variants: list[Entity]) -> Entity:
    """Return one product for its variants.

    A product that is given once for each size has what they share. No one size's code is the product's.
    """
    shared = {key: value for key, value in best.items() if all(first(one, key) == first(best, key) for one in variants)}
    return shared | {"hasVariant": variants}


def _members(entity: Entity) -> list[Entity]:
    elements = [element for element in each(entity.get("itemListElement")) if isinstance(element, dict)]
    return [next((one for one in each(element.get("item")) if isinstance(one, dict)), element) for element in elements]


def _by_type(entities: list[Entity]) -> list[list[Entity]]:
    groups: dict[str, list[Entity]] = {}
    for entity in entities:
        groups.setdefault(types_of(entity)[0], []).append(entity)
    return list(groups.values())


def _is(entity: Entity, kind: re.Pattern[str]) -> bool:
    return any(map(kind.fullmatch, types_of(entity)))


def _same_title(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    return shorter == longer or (len(shorter) >= MIN_PREFIX and longer.startswith(shorter))
