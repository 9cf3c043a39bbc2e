"""Finds the price to pay, and the price before a reduction, in schema.org offers."""

from __future__ import annotations

import re
from datetime import date
from typing import Any

from rrspider.parsing.embedded.values import Entity, each, first

MAX_NESTING = 2  # an aggregate offer's offers; references by @id can form a circle

_FORMER = re.compile(r"ListPrice|StrikethroughPrice|MSRP|SRP|RegularPrice", re.IGNORECASE)
_RESTRICTIONS = ("validForMemberTier", "priceComponentType")  # a price for members, or a part such as a fee


def prices_of(offers: list[Any], depth: int = 0) -> dict[str, str]:
    """Return "price" and "old_price" of the first offer that has a price.

    >>> prices_of([{"priceSpecification": [{"price": "30", "priceType": "ListPrice"}, {"price": "25"}]}])
    {'price': '25', 'old_price': '30'}
    """
    entities = [offer for offer in offers if isinstance(offer, dict)]
    if any("priceType" in one for one in entities):  # they are specifications of one offer
        return _prices_in({}, entities)
    for offer in entities:
        specifications = [one for one in each(offer.get("priceSpecification")) if isinstance(one, dict)]
        found = _prices_in(offer, specifications)
        if found or (depth < MAX_NESTING and (found := prices_of(each(offer.get("offers"))[:1], depth + 1))):
            return found
    return {}


def _prices_in(offer: Entity, specifications: list[Entity]) -> dict[str, str]:
    open_to_all = [one for one in specifications if _is_for_anyone(one)]
    former = [one for one in open_to_all if _FORMER.search(first(one, "priceType"))]
    current = sorted((one for one in open_to_all if one not in former), key=_standing)
    old = next(filter(None, map(_price, former)), "")
    stated = first(offer, "price", "lowPrice")
    prices = [price for price in (stated, *map(_price, current)) if price]
    price = next((one for one in prices if one != old), old)
    return {name: value for name, value in (("price", price), ("old_price", old if old != price else "")) if value}


def _is_for_anyone(specification: Entity) -> bool:
    """Return whether it is the thing's own price, and no charge beside it or offer for members."""
    return not any(key in specification for key in _RESTRICTIONS) and "Charge" not in first(specification, "@type")


def _standing(specification: Entity) -> tuple[bool, bool]:
    """Return a key that sorts last an offer that has ended, and before that a price for each kilo or litre."""
    until = first(specification, "validThrough", "priceValidUntil")[:10]
    return bool(until) and until < date.today().isoformat(), "referenceQuantity" in specification


def _price(specification: Entity) -> str:
    return first(specification, "price", "minPrice")
