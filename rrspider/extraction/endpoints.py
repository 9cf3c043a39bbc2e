"""The templates of JSON endpoints. They need no wrapper, since JSON names its own fields."""

from __future__ import annotations

import re
from collections.abc import Collection
from urllib.parse import unquote, urlsplit

from rrspider.extraction.data_paths import Data
from rrspider.extraction.template import ENDPOINT
from rrspider.extraction.templates import Role
from rrspider.parsing.documents import Document
from rrspider.parsing.documents.json_documents import JsonPage, flattened, json_page
from rrspider.parsing.urls.modifiers import first_page
from rrspider.parsing.words import split_words
from rrspider.wrapper import Field, Reading

MAX_ENDPOINTS = 30  # templates of a site
MAIN_LIST = "items"
DETAIL = "_detail"


def endpoint_name(document: Document, templates: Collection[str], earlier: str | None) -> str:
    """Return the template's name within its site: `products.json`, or `products_detail.json` for one of them.

    :param templates: the site's.
    :param earlier: the page's own template in an earlier run.
    """
    if earlier and earlier.endswith(ENDPOINT):
        return earlier.rpartition("/")[2]
    page = json_page(document)
    steps = [
        re.sub(r"\.\w+$", "", unquote(step)) for step in urlsplit(first_page(document.url)).path.split("/") if step
    ]
    is_detail = page is not None and page.records is None and len(steps) > 1
    words = [step for step in (steps[:-1] if is_detail else steps) if not re.search(r"\d", step)]
    name = "_".join(split_words(words[-1]))[:40] if words else ""
    name = (name or "data") + DETAIL * is_detail + ENDPOINT
    known = [one.rpartition("/")[2] for one in templates if one.endswith(ENDPOINT)]
    return name if name in known or len(known) < MAX_ENDPOINTS else f"data{ENDPOINT}"


def endpoint_role(template: str) -> Role | None:
    """Return the role that an endpoint's template has by its name; None for any other template."""
    if not template.endswith(ENDPOINT):
        return None
    return Role.THING if template.endswith(DETAIL + ENDPOINT) else Role.LIST


def read_json(page: JsonPage) -> tuple[Reading, list[Field], str | None]:
    """Return the page's data, its fields and the name of its main list. A list's totals and links are left out."""
    if page.records is None:
        (data,) = flattened([page.envelope])
        return Reading(data), _fields([data]), None
    records = flattened(page.records)
    data = {MAIN_LIST: records} if records else {}
    return Reading(data, records), _fields([data]), MAIN_LIST if records else None


def _fields(records: list[Data]) -> list[Field]:
    fields = []
    for name in records[0] if records else ():
        values = [record[name] for record in records]
        inner = [one for value in values if isinstance(value, list) for one in value if isinstance(one, dict)]
        fill = sum(map(bool, values)) / len(values)
        fields.append(Field(name, "embedded", isinstance(values[0], list), _fields(inner), (name,), fill))
    return fields
