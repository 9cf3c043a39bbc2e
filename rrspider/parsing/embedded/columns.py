"""From a schema.org entity to fields. A property has one name and one shape, however a page writes it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from datetime import date
from typing import Any, TypeAlias

from rrspider.parsing.embedded.jsonld import Data, Entity, absolute, each, first, folded, lines_of, scalar, snake
from rrspider.parsing.embedded.subject import is_party, types_of

MAX_RECORDS = 200
MAX_NESTING = 2  # an offer's price specification; references by @id can form a circle

Pairs: TypeAlias = Iterator[tuple[str, Any]]

_NAMES = {
    "headline": "title", "aggregate_rating": "rating", "review_rating": "rating", "rating_value": "rating",
    "price_currency": "currency", "item_condition": "condition", "low_price": "price", "gtin8": "gtin",
    "gtin12": "gtin", "gtin13": "gtin", "gtin14": "gtin", "recipe_ingredient": "ingredients",
    "recipe_instructions": "instructions", "step": "instructions", "recipe_yield": "yield",
    "recipe_category": "category", "recipe_cuisine": "cuisine", "serves_cuisine": "cuisine",
    "article_section": "category", "article_body": "text", "review_body": "text", "telephone": "phone",
    "hiring_organization": "company", "job_location": "location", "base_salary": "salary", "actor": "actors",
    "performer": "performers", "review": "reviews", "has_variant": "variants", "thumbnail_url": "image",
    "photo": "image", "street_address": "street", "address_locality": "city", "address_region": "region",
    "address_country": "country", "opening_hours_specification": "opening_hours", "amenity_feature": "amenities",
}  # fmt: skip
_LEFT_OUT = frozenset(
    "url main_entity_of_page main_entity is_part_of potential_action breadcrumb in_language logo same_as video "  # noqa: SIM905
    "primary_image_of_page thumbnail speakable is_accessible_for_free has_part word_count comment comment_count "
    "best_rating worst_rating interaction_statistic copyright_holder copyright_year shipping_details item_reviewed "
    "has_merchant_return_policy price_valid_until position contact_point has_map is_related_to is_similar_to about "
    "mentions subject_of associated_media trailer item_list_element is_variant_of varies_by is_based_on "
    "additional_type".split()
)
_LISTS = frozenset({"actors", "performers", "genre", "opening_hours", "amenities", "tool", "supply"})
_INLINED = frozenset({"offers", "rating", "nutrition", "geo", "price_specification", "vehicle_engine"})
_RECORDS = {
    "reviews": ("author", "title", "rating", "date_published", "text", "description"),
    "variants": ("title", "sku", "gtin", "color", "size", "price", "old_price", "availability"),
}
_ADDRESS_PARTS = ("streetAddress", "addressLocality", "addressRegion", "postalCode", "addressCountry")
_BRANCH_KEYS = ("itemListElement", "steps")
_STEP_NUMBER = re.compile(r"(?:\w+ )?\d+\W?")
_LINK = re.compile(r"(?:^|_)url$")

_FORMER = re.compile(r"ListPrice|StrikethroughPrice|MSRP|SRP|RegularPrice", re.IGNORECASE)
_RESTRICTIONS = ("validForMemberTier", "priceComponentType")  # a price for members, or a part such as a fee


def columns_of(entity: Entity, base: str) -> Data:
    """Return an entity's properties as fields. The first value that a name gets stays."""
    data: Data = {}
    for name, value in _pairs(entity, base, 0):
        if value and name:
            data.setdefault(name, value)
    return data


def records_of(entities: list[Any], base: str) -> list[Data]:
    """Return each entity's plain fields, with its address."""
    records = []
    for entity in entities[:MAX_RECORDS]:
        if isinstance(entity, dict):
            plain = {key: value for key, value in entity.items() if _name_for(key) not in _RECORDS}
            record: Data = {name: value for name, value in columns_of(plain, base).items() if isinstance(value, str)}
            if url := absolute(base, first(entity, "url", "item")):
                record["url"] = url
            records.append(record)
    return [record for record in records if record]


def _name_for(key: str) -> str:
    name = "" if key.startswith("@") else snake(key)
    return "" if name in _LEFT_OUT else _NAMES.get(name, name)


def _pairs(entity: Entity, base: str, depth: int) -> Pairs:
    if depth == 0:
        yield "name" if is_party(entity) else "title", first(entity, "title", "headline", "name")
    for key, value in entity.items():
        name, values = _name_for(key), each(value)
        if name in ("", "name", "title") or not values or (depth and name in _RECORDS):
            continue
        if name in ("offers", "price_specification") and (depth == 0 or name == "offers"):
            yield from prices_of(values).items()
        if name in _INLINED and isinstance(values[0], dict):
            yield from _inlined(name, values[0], base, depth)
        elif name in _RECORDS:
            kept = [{key: one[key] for key in _RECORDS[name] if key in one} for one in records_of(values, base)]
            yield name, [record for record in kept if record]
            if name == "variants" and "offers" not in entity and isinstance(values[0], dict):
                yield from _pairs({"offers": values[0].get("offers")}, base, depth + 1)
        elif name == "image" or _LINK.search(name):
            yield name, absolute(base, _link(values[0]))
        else:
            yield from _READERS.get(name, _texts)(name, values)


def _inlined(name: str, inner: Entity, base: str, depth: int) -> Pairs:
    if name == "vehicle_engine":
        yield "engine", first(inner, "name")
    if depth < MAX_NESTING:
        for key, value in _pairs(inner, base, depth + 1):
            if key not in ("description", "image", "author", "price", "price_type"):
                yield key.removesuffix("_content"), value


def _texts(name: str, values: list[Any]) -> Pairs:
    texts = list(dict.fromkeys(filter(None, map(_text, values))))
    yield name, texts if name in _LISTS else ", ".join(texts)


def _one(name: str, values: list[Any]) -> Pairs:
    """Yield one value where several are spellings of it."""
    yield name, max(map(_text, values), key=len) if name == "yield" else _text(values[0])


def _prose(name: str, values: list[Any]) -> Pairs:
    yield name, "\n".join(lines_of(values[0])) if isinstance(values[0], str) else _text(values[0])


def _steps(name: str, values: list[Any]) -> Pairs:
    steps = [step for value in values for step in _step_texts(value, 0)]
    yield name, lines_of(values[0]) if len(values) == 1 and isinstance(values[0], str) else steps


def _step_texts(value: Any, depth: int) -> list[str]:
    if not isinstance(value, dict):
        return [text] if (text := scalar(value)) else []
    inner = [one for key in _BRANCH_KEYS for one in each(value.get(key))] if depth <= MAX_NESTING else []
    below = [step for one in inner for step in _step_texts(one, depth + 1)]
    steps = below or _step_texts(first(value, "text", "description"), depth)
    heading = first(value, "name")
    return [heading, *steps] if heading and (not steps or _adds_to(heading, steps[0])) else steps


def _adds_to(heading: str, text: str) -> bool:
    """Return whether a step's heading adds to its text.

    Most steps are named by their number or by their first words.
    """
    return not _STEP_NUMBER.fullmatch(heading) and not folded(text).startswith(folded(heading))


def _address(name: str, values: list[Any]) -> Pairs:
    yield name, _text(values[0])
    if isinstance(values[0], dict):
        for key in _ADDRESS_PARTS:
            yield _name_for(key), _part(values[0], key)


def _location(name: str, values: list[Any]) -> Pairs:
    yield from _texts(name, values)
    if isinstance(values[0], dict) and first(values[0], "name") and (addresses := each(values[0].get("address"))):
        yield "address", _text(addresses[0])


def _properties(_: str, values: list[Any]) -> Pairs:
    for value in values:
        if isinstance(value, dict):
            yield snake(first(value, "name")), _amount(value)


def _hours(name: str, values: list[Any]) -> Pairs:
    def spell(one: Entity) -> str:
        days = ", ".join(map(scalar, each(one.get("dayOfWeek"))))
        return f"{days} {first(one, 'opens')}-{first(one, 'closes')}".strip(" -")

    yield from _texts(name, [spell(one) if isinstance(one, dict) else one for one in values])


_READERS: dict[str, Callable[[str, list[Any]], Pairs]] = {
    **dict.fromkeys(("price", "currency", "sku", "gtin", "rating", "yield", "date_published", "date_modified"), _one),
    **dict.fromkeys(("description", "text"), _prose),
    **dict.fromkeys(("instructions", "ingredients"), _steps),
    "address": _address,
    "location": _location,
    "additional_property": _properties,
    "opening_hours": _hours,
}


def _text(value: Any) -> str:
    """Return a value in a word: a thing's name, an address on a line, an amount with its unit."""
    if not isinstance(value, dict) or "@value" in value:
        return scalar(value)
    if "PropertyValue" in types_of(value) and (amount := _amount(value)):
        return amount
    address = next(iter(each(value.get("address"))), value)
    parts = [_part(address, key) for key in _ADDRESS_PARTS] if isinstance(address, dict) else [scalar(address)]
    return first(value, "name") or ", ".join(filter(None, parts)) or _amount(value) or first(value, "text")


def _part(address: Entity, key: str) -> str:
    return next((first(one, "name") if isinstance(one, dict) else scalar(one) for one in each(address.get(key))), "")


def _amount(entity: Entity) -> str:
    inner = next((one for one in each(entity.get("value")) if isinstance(one, dict)), entity)
    number = first(inner, "value") or "-".join(filter(None, (first(inner, "minValue"), first(inner, "maxValue"))))
    return (
        " ".join(filter(None, (number, first(entity, "currency"), first(inner, "unitText", "unitCode"))))
        if number
        else ""
    )


def _link(value: Any) -> str:
    return first(value, "url", "contentUrl") if isinstance(value, dict) else scalar(value)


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
