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

MAX_FIELDS = 200  # that the template lists; an item keeps its own fields all the same
_BLANK = "<title>Title</title><h1>Title</h1>"


def loose_template(name: str, run: int) -> Template:
    return Template(name, run, [Layout(0, Profile(), Model.learn([parse(_BLANK)]), [])])


def read_alone(document: Document, template: Template) -> Reading:
    """Never raises: a page that defeats learning gives its title and its text."""
    try:
        model = Model.learn([document])
        reading, fields = model.read(document), model.fields
    except Exception:
        logger.warning("no wrapper could read %s: its item has only its title and its text", document.url)
        logger.debug("the cause", exc_info=True)
        data = {"title": document.title or None, "text": document.body.text() or None}
        reading = Reading(data=dict(data), records=[], fit=0.0, surprised=False)
        fields = [Field(name=name, origin="kind") for name in data]
    shapes = {known.name: _shape(known) for known in template.fields}
    names = {
        one.name: f"{one.name}_{_shape(one)}" for one in fields if shapes.get(one.name, _shape(one)) != _shape(one)
    }
    if len(template.fields) < MAX_FIELDS:
        template.admit([replace(one, name=names.get(one.name, one.name)) for one in fields])
    return replace(reading, data={names.get(name, name): value for name, value in reading.data.items()})


def read_safely(document: Document, layout: Layout) -> Reading:
    """Never raises: a page that defeats its wrapper gives an item with every field empty."""
    try:
        return layout.model.read(document)
    except Exception:
        logger.warning("its wrapper could not read %s", document.url)
        logger.debug("the cause", exc_info=True)
        return Reading(data=padded({}, layout.model.fields), records=[], fit=0.0, surprised=False)


def _shape(field: Field) -> str:
    return "records" if field.children else "list" if field.is_list else "text"
