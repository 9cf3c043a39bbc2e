"""Asks a tab and its same-site frames the questions in data/page.js."""

from __future__ import annotations

import secrets
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import Any

from playwright.async_api import Error, Frame

from rrspider.parsing.urls import site_of


async def ask(frame: Frame, question: str, *arguments: object) -> Any:
    return await frame.evaluate(f"(given) => {_script()}.{question}(...given)", list(arguments))


def frames_of(frame: Frame) -> list[Frame]:
    """Return the frame, and all frames of its site below it."""
    return [frame, *(inner for child in _children(frame) for inner in frames_of(child))]


async def flat_html(frame: Frame) -> str:
    """Return the HTML as it is shown: with the content of open shadow roots and of the site's frames in place."""
    elements, bodies, marker = [], [], secrets.token_hex(8)
    for child in _children(frame):
        with suppress(Error):  # it was removed meanwhile
            element, body = await child.frame_element(), await flat_html(child)
            elements.append(element)
            bodies.append(body)
    html: str | None = await ask(frame, "html", elements, marker, frame.parent_frame is not None)
    if html is None:
        return await frame.content()
    for number, body in enumerate(bodies):
        html = html.replace(f"{marker}{number};", body)
    return html


def _children(frame: Frame) -> list[Frame]:
    children = (one for one in frame.child_frames if not one.is_detached() and one.url.startswith("http"))
    return [one for one in children if site_of(one.url) == site_of(frame.url)]


@cache
def _script() -> str:
    return "\n" + files("rrspider.data").joinpath("page.js").read_text("utf-8")
