"""Turns a form into the request that a browser would send."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlencode

from form2request import form2request
from lxml import html
from lxml.html import HtmlElement

from rrspider.parsing.documents import Document
from rrspider.parsing.urls import resolve

URLENCODED = "application/x-www-form-urlencoded"

_POSTBACK = re.compile(r"""(?:__doPostBack|PostBackOptions)\(\s*["']([^"']+)["']\s*,\s*["']([^"']*)""")


class Submission(NamedTuple):
    url: str
    method: str = "GET"
    body: bytes = b""  # always URL-encoded
    page: str = ""  # the URL that has the form

    def __repr__(self) -> str:
        return f"<{self.method} form>"  # the body may hold a password


def parse_html(text: str) -> HtmlElement:
    """Return the page as an lxml tree, which unlike a `Document` can be changed and knows the values of forms."""
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True)
    return html.document_fromstring(text.encode("utf-8", "replace") + b"<p></p>" * (not text.strip()), parser)


def text_of(element: HtmlElement) -> str:
    """Return what a control says: its text, or else its value or what describes its icon."""
    text = " ".join(element.text_content().split())
    described = element.xpath("(descendant-or-self::*/@*[name()='aria-label' or name()='title' or name()='alt'])")
    own = text or (element.get("value", "") if element.tag == "input" else "")
    return own if any(map(str.isalnum, own)) or not described else str(described[0])


def is_submit_button(element: HtmlElement) -> bool:
    default = {"button": "submit", "input": "text"}.get(element.tag)
    return default is not None and element.get("type", default).lower() in ("submit", "image")


def postback(script: str) -> dict[str, str]:
    """Return the fields that a WebForms script sets before it submits the page's form.

    >>> postback("javascript:__doPostBack('grid','Page$2')")
    {'__EVENTTARGET': 'grid', '__EVENTARGUMENT': 'Page$2'}
    """
    found = _POSTBACK.search(unquote(script).replace("\\", ""))
    return {"__EVENTTARGET": found[1], "__EVENTARGUMENT": found[2]} if found else {}


def submission(
    document: Document, form: HtmlElement, values: Mapping[str, str], button: HtmlElement | None = None
) -> Submission | None:
    """Return the form with its hidden fields and these values. None if it is not sent over HTTP(S)."""
    action = (button is not None and button.get("formaction")) or form.get("action")
    url = resolve(document.base, action) if action else document.url
    if url is None or form.get("method", "").lower() == "dialog":
        return None
    form.getroottree().docinfo.URL = url
    form.set("action", url)
    data = dict(values)
    if button is not None:
        button.attrib.pop("formaction", None)
        button.set("value", button.get("value", ""))
        if button.get("type", "").lower() == "image" and (name := button.attrib.pop("name", None)):
            data |= {f"{name}.x": "1", f"{name}.y": "1"}
    request = form2request(form, data, click=False if button is None else button, enctype=URLENCODED)
    pairs = parse_qsl(request.body.decode(), keep_blank_values=True)
    body = urlencode(pairs, encoding=document.encoding, errors="xmlcharrefreplace")
    return Submission(request.url, request.method, body.encode(), document.url)
