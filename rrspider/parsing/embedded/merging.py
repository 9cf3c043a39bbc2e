"""One set of fields from all the ways in which a page describes its subject."""

from __future__ import annotations

from rrspider.parsing.documents import Document
from rrspider.parsing.documents.empty_pages import is_blank
from rrspider.parsing.embedded.appstate import payload_data, state_data
from rrspider.parsing.embedded.columns import columns_of, records_of
from rrspider.parsing.embedded.jsonld import Data, Entity, each, first, json_ld
from rrspider.parsing.embedded.microdata import marked_up, meta_data
from rrspider.parsing.embedded.subject import Headline, is_page, listed, subjects, types_of, with_subjects

__all__ = ["Data", "embedded_data"]

MAX_FIELDS = 60
WELL_DESCRIBED = 5  # with fewer fields from schema.org, an application's state is worth reading

_LEADING = (  # noqa: SIM905
    "title name price old_price currency brand company author sku gtin isbn availability salary location address phone "
    "start_date date_posted date_published description ingredients instructions text image rating category"
).split()
_TRAILING = ["publisher", "keywords", "date_modified", "breadcrumbs", "meta_description"]
_RANKS = {name: rank - len(_LEADING) for rank, name in enumerate(_LEADING)} | dict.fromkeys(_TRAILING, 1)
_OF_A_PAGE = ("title", "date_published", "date_modified")  # the rest of a WebPage repeats the meta tags


def embedded_data(document: Document) -> Data:
    """Return the fields of the page's main subject, the most important first.

    A list page has its members as "items".
    """
    if "embedded" not in document.memo:
        document.memo["embedded"] = _ordered(_gathered(document))
    data: Data = document.memo["embedded"]
    return data


def _gathered(document: Document) -> Data:
    headline = Headline(document)
    entities = with_subjects(json_ld(document) + marked_up(document))
    about = subjects(entities, headline) if entities else []
    data = _merged([columns_of(entity, document.base) for entity in about if not is_page(entity)])
    if not data and (records := records_of(listed(entities), document.base)):
        data = {"items": records}
    payload: Data = {}
    if len(data) < WELL_DESCRIBED:
        data, payload = _merged([data, state_data(document, headline)]), payload_data(document, headline)
    if payload and is_blank(document):  # its meta tags are often the site's
        data = _merged([data, payload])
    pages = [columns_of(entity, document.base) for entity in about if is_page(entity)]
    rest: Data = {name: page[name] for page in pages for name in _OF_A_PAGE if name in page}
    tags = meta_data(document, dated="date_published" in data)
    data = _merged([data, tags, rest, {"breadcrumbs": _breadcrumbs(entities)}])
    if "name" in data and "title" in data and about and not is_page(about[0]):
        del data["title"]
    if "description" in data:
        data.pop("meta_description", None)
    if isinstance(title := data.get("title"), str):
        data["title"] = headline.without_site_name(title)
    return _merged([data, payload]) if payload else data


def _merged(sources: list[Data]) -> Data:
    data: Data = {}
    for source in sources:
        data.update({name: value for name, value in source.items() if value and name not in data})
    return data


def _breadcrumbs(entities: list[Entity]) -> list[str]:
    inner = [one for entity in entities for one in each(entity.get("breadcrumb")) if isinstance(one, dict)]
    for entity in entities + inner:
        if "BreadcrumbList" in types_of(entity):
            steps = [step for step in each(entity.get("itemListElement")) if isinstance(step, dict)]
            return [name for step in steps if (name := _crumb(step))]
    return []


def _crumb(step: Entity) -> str:
    items = [item for item in each(step.get("item")) if isinstance(item, dict)]
    return first(step, "name") or (first(items[0], "name") if items else "")


def _ordered(data: Data) -> Data:
    return {name: data[name] for name in sorted(data, key=lambda name: _RANKS.get(name, 0))[:MAX_FIELDS]}
