"""Turns a form into the request that a browser would send."""

from __future__ import annotations

import re
from collections.abc import Mapping
from copy import deepcopy
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from form2request import form2request
from lxml import html
from lxml.html import HtmlElement
from urllib3 import encode_multipart_formdata
from w3lib.encoding import resolve_encoding

from rrspider.parsing.documents import Document
from rrspider.parsing.urls import resolve

URLENCODED = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data"

_DISABLED = "self::*[@disabled] | ancestor::fieldset[@disabled]"
_POSTBACK = re.compile(r"""(?:__doPostBack|PostBackOptions)\(\s*["']([^"']+)["']\s*,\s*["']([^"']*)""")


class Submission(NamedTuple):
    url: str
    method: str = "GET"
    body: bytes = b""
    page: str = ""  # the URL that has the form
    content_type: str = URLENCODED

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


def form_of(control: HtmlElement) -> HtmlElement | None:
    """Return the form that a control belongs to: the one that its attribute `form` names, or else the one around it."""
    if (name := control.get("form")) is not None:
        return next(iter(control.xpath("//form[@id = $name]", name=name)), None)
    return next(control.iterancestors("form"), None)


def controls_of(form: HtmlElement, *tags: str) -> list[HtmlElement]:
    """Return the elements with these tags that belong to the form and are not disabled, in the page's order."""
    found = form.xpath(".//*[not(@form)] | //*[@form = $name]", name=form.get("id") or " ")
    return [one for one in found if one.tag in tags and not one.xpath(_DISABLED)]


def submission(
    document: Document, form: HtmlElement, values: Mapping[str, str], button: HtmlElement | None = None
) -> Submission | None:
    """Return the form with its other fields as they are and these values. None if it is not sent over HTTP(S)."""
    action, method, enctype = (
        (button is not None and button.get(f"form{name}")) or form.get(name, "")
        for name in ("action", "method", "enctype")
    )
    url = resolve(document.base, action) if action else document.url
    if url is None or method.lower() == "dialog":
        return None
    encoding = _encoding(form.get("accept-charset", ""), document.encoding)
    pairs = [
        (
            name.encode(encoding, "xmlcharrefreplace"),
            re.sub(r"\r\n?|\n", "\r\n", value).encode(encoding, "xmlcharrefreplace"),
        )
        for name, value in _entries(form, values, button)
    ]
    if method.upper() != "POST":
        return Submission(urlsplit(url)._replace(query=urlencode(pairs)).geturl(), page=document.url)
    if enctype.lower() != MULTIPART:
        return Submission(url, "POST", urlencode(pairs).encode(), document.url)
    body, content_type = encode_multipart_formdata([(name.decode(encoding), value) for name, value in pairs])
    return Submission(url, "POST", body, document.url, content_type)


def _entries(form: HtmlElement, values: Mapping[str, str], button: HtmlElement | None) -> list[tuple[str, str]]:
    """Return the names and values that are sent. form2request gets a form with just the controls that count."""
    sent = parse_html("<form method=post action=/></form>").forms[0]
    sent.getroottree().docinfo.URL = "http://localhost/"
    fields = controls_of(form, "input", "select", "textarea")
    sent.extend(deepcopy(one) for one in fields if one.get("type", "").lower() not in ("button", "file"))
    data = list(values.items())
    if button is not None and button.get("type", "").lower() == "image":
        data += [(f"{button.get('name', '')}.{axis}".lstrip("."), "1") for axis in "xy"]
    elif button is not None and button.get("name"):
        data.append((button.get("name"), button.get("value", "")))
    return parse_qsl(form2request(sent, data, click=False).body.decode(), keep_blank_values=True)


def _encoding(accepted: str, of_page: str) -> str:
    """Return the first encoding in `accept-charset` that is known, or else the page's."""
    named = (resolve_encoding(label) for label in accepted.replace(",", " ").split())
    encoding = next(filter(None, named), of_page)
    return "utf-8" if encoding.startswith(("utf-16", "utf-32")) else encoding
