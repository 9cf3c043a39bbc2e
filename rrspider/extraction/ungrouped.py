"""Reads the pages that no wrapper is learnt for: one that is like no other, a document, or an answer in JSON."""

from __future__ import annotations

import logging
import re
from collections.abc import Collection
from dataclasses import replace
from urllib.parse import unquote, urlsplit

from rrspider.extraction.data_paths import Data, padded
from rrspider.extraction.template import ENDPOINT, Layout, Template
from rrspider.extraction.templates import Profile, Role
from rrspider.parsing.documents import Document, parse
from rrspider.parsing.documents.json_documents import JsonPage, flattened, json_page
from rrspider.parsing.urls.modifiers import first_page
from rrspider.parsing.words import split_words
from rrspider.wrapper import Field, Model, Reading

logger = logging.getLogger(__name__)

_WHOLE = (Field("title", "heading"), Field("text", "position"))
_BLANK = "<title>Title</title><h1>Title</h1>"

MAX_ENDPOINTS = 30  # templates of a site
MAIN_LIST = "items"
DETAIL = "_detail"


def loose_template(name: str, run: int) -> Template:
    return Template(name, run, [Layout(0, Profile(), Model.learn([parse(_BLANK)]), [])], role=endpoint_role(name))


def model_of(document: Document) -> Model | None:
    try:
        return Model.learn([document])
    except Exception:
        logger.debug("learning failed on %s", document.url, exc_info=True)
        return None


def read_alone(document: Document, template: Template) -> tuple[Reading, list[Field], str | None]:
    """Read a page alone: its fields and its main list. Never raises: at worst it gives its title and its text."""
    page = json_page(document) if template.is_endpoint else None
    reading, fields, main_list = read_json(page) if page else _read(document)
    shapes = {known.name: _shape(known) for known in template.fields}
    names = {one.name: f"{one.name}_{_shape(one)}" for one in fields if shapes.get(one.name) not in (None, _shape(one))}
    first, dot, rest = (main_list or "").partition(".")
    return (
        replace(reading, data={names.get(name, name): value for name, value in reading.data.items()}),
        [replace(one, name=names.get(one.name, one.name)) for one in fields],
        main_list and names.get(first, first) + dot + rest,
    )


def read_safely(document: Document, model: Model) -> Reading:
    """Read a page with its wrapper.

    Never raises: a page that defeats its wrapper gives an item with every field empty.
    """
    try:
        return model.read(document)
    except Exception:
        logger.warning("its wrapper could not read %s", document.url)
        logger.debug("the cause", exc_info=True)
        return Reading(data=padded({}, model.fields), records=[], fit=0.0, surprised=False)


def _read(document: Document) -> tuple[Reading, list[Field], str | None]:
    try:
        model = Model.learn([document])
        reading = model.read(document)
    except Exception:
        logger.warning("no wrapper could read %s: its item has only its title and its text", document.url)
        logger.debug("the cause", exc_info=True)
        return Reading(_whole(document), fit=0.0), list(_WHOLE), None
    if document.kind == "html" and any(reading.data.values()):
        return reading, model.fields, model.main_list
    stated = [one for one in model.fields if _is_stated(one) and one.name not in ("title", "text")]
    data = _whole(document) | {one.name: reading.data[one.name] for one in stated}
    main_list = model.main_list if (model.main_list or "").partition(".")[0] in data else None
    return Reading(data, reading.records if main_list else []), [*_WHOLE, *stated], main_list


def _whole(document: Document) -> Data:
    """Return a document's whole content. The text has a paragraph for each block."""
    heading = document.body.find("h1")
    blocks = (child.strip() if isinstance(child, str) else child.text() for child in document.body.children)
    title = document.title or (heading.text() if heading else "")
    return {"title": title or None, "text": "\n\n".join(filter(None, blocks)) or None}


def _is_stated(field: Field) -> bool:
    """Return whether a field is stated by the document.

    Beside a document's whole text, only its labelled values and its tables are worth columns.
    """
    return any(one.origin in ("label", "header") for one in field.children or [field])


def _shape(field: Field) -> str:
    return "records" if field.children else "list" if field.is_list else "text"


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
    name = (name or "data") + (DETAIL if is_detail else "") + ENDPOINT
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
