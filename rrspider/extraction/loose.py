"""Pages that share no template. Each is read by a wrapper of its own, and their items still make one table."""

from __future__ import annotations

import logging
from dataclasses import replace

from rrspider.documents import Document, parse
from rrspider.extraction.template import Layout, Template
from rrspider.extraction.values import padded
from rrspider.templates import Profile
from rrspider.wrapper import Field, Model, Reading

logger = logging.getLogger(__name__)

_BLANK = "<title>Title</title><h1>Title</h1>"


def loose_template(name: str, run: int) -> Template:
    return Template(name, run, [Layout(0, Profile(), Model.learn([parse(_BLANK)]), [])])


def model_of(document: Document) -> Model | None:
    try:
        return Model.learn([document])
    except Exception:
        logger.debug("learning failed on %s", document.url, exc_info=True)
        return None


def read_alone(document: Document, template: Template) -> tuple[Reading, list[Field], str | None]:
    """With the page's fields and its main list. Never raises: at worst a page gives its title and its text."""
    reading, fields, main_list = _read(document)
    shapes = {known.name: _shape(known) for known in template.fields}
    names = {one.name: f"{one.name}_{_shape(one)}" for one in fields if shapes.get(one.name) not in (None, _shape(one))}
    first, dot, rest = (main_list or "").partition(".")
    return (
        replace(reading, data={names.get(name, name): value for name, value in reading.data.items()}),
        [replace(one, name=names.get(one.name, one.name)) for one in fields],
        main_list and names.get(first, first) + dot + rest,
    )


def read_safely(document: Document, model: Model) -> Reading:
    """Never raises: a page that defeats its wrapper gives an item with every field empty."""
    try:
        return model.read(document)
    except Exception:
        logger.warning("its wrapper could not read %s", document.url)
        logger.debug("the cause", exc_info=True)
        return Reading(data=padded({}, model.fields), records=[], fit=0.0, surprised=False)


def _read(document: Document) -> tuple[Reading, list[Field], str | None]:
    if model := model_of(document):
        try:
            return model.read(document), model.fields, model.main_list
        except Exception:
            logger.debug("its own wrapper could not read %s", document.url, exc_info=True)
    logger.warning("no wrapper could read %s: its item has only its title and its text", document.url)
    reading = Reading({"title": document.title or None, "text": document.body.text() or None}, fit=0.0)
    return reading, [Field(name, "position") for name in reading.data], None


def _shape(field: Field) -> str:
    return "records" if field.children else "list" if field.is_list else "text"
