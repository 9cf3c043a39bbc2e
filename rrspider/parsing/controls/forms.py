"""Finds a page's forms, and turns one into the request that a browser would send."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from form2request import form2request
from parsel import Selector
from urllib3 import encode_multipart_formdata
from w3lib.encoding import resolve_encoding

from rrspider.parsing.documents import Document, Node
from rrspider.parsing.documents.writer import element_html
from rrspider.parsing.urls import resolve

URLENCODED = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data"
_CONTROLS = frozenset({"a", "button", "input", "select", "textarea"})
_TABLE_PARTS = frozenset({"table", "tbody", "tfoot", "thead", "tr"})
_POSTBACK = re.compile(r"""(?:__doPostBack|PostBackOptions)\(\s*["']([^"']+)["']\s*,\s*["']([^"']*)""")


class Submission(NamedTuple):
    url: str
    method: str = "GET"
    body: bytes = b""
    page: str = ""  # the URL that has the form
    content_type: str = URLENCODED

    def __repr__(self) -> str:
        return f"<{self.method} form>"  # the body may hold a password


@dataclass(eq=False)
class Form:
    document: Document
    attrs: dict[str, str]
    controls: list[Node] = field(default_factory=list)  # that belong to it and are not disabled, in the page's order

    def of_type(self, *types: str) -> list[Node]:
        """Return the controls of these types. See `type_of`."""
        return [control for control in self.controls if type_of(control) in types]

    def submission(self, values: Mapping[str, str], button: Node | None = None) -> Submission | None:
        """Return the form with its other fields as they are and these values. None if it is not sent over HTTP(S)."""
        document, overrides = self.document, button.attrs if button else {}
        action, method, enctype = (
            overrides.get(f"form{name}") or self.attrs.get(name, "") for name in ("action", "method", "enctype")
        )
        url = resolve(document.base, action) if action else document.url
        if url is None or method.lower() == "dialog":
            return None
        encoding = _encoding(self.attrs.get("accept-charset", ""), document.encoding)
        pairs = [
            (
                name.encode(encoding, "xmlcharrefreplace"),
                re.sub(r"\r\n?|\n", "\r\n", value).encode(encoding, "xmlcharrefreplace"),
            )
            for name, value in self._entries(values, button)
        ]
        if method.upper() != "POST":
            return Submission(urlsplit(url)._replace(query=urlencode(pairs)).geturl(), page=document.url)
        if enctype.lower() != MULTIPART:
            return Submission(url, "POST", urlencode(pairs).encode(), document.url)
        body, content_type = encode_multipart_formdata([(name.decode(encoding), value) for name, value in pairs])
        return Submission(url, "POST", body, document.url, content_type)

    def _entries(self, values: Mapping[str, str], button: Node | None) -> list[tuple[str, str]]:
        """Return the names and values that are sent. form2request gets a form with just the fields that count."""
        fields = [one for one in self.controls if one.tag != "button" and type_of(one) not in ("a", "button", "file")]
        markup = element_html(Node("form", {"method": "post", "action": "/"}, [*fields]))
        data = list(values.items())
        if button and type_of(button) == "image":
            data += [(f"{name_of(button)}.{axis}".lstrip("."), "1") for axis in "xy"]
        elif button and name_of(button):
            data.append((name_of(button), button.attrs.get("value", "")))
        request = form2request(Selector(markup, base_url="http://localhost/").css("form"), data, click=False)
        return parse_qsl(request.body.decode(), keep_blank_values=True)


def forms_in(document: Document) -> list[Form]:
    """Return the page's forms. A control belongs to the one that its attribute `form` names, or else that it is in."""
    forms: list[Form] = []
    controls: list[tuple[Node, Form | None]] = []

    def visit(parent: Node, around: Form | None) -> None:
        for node in parent.child_elements:
            if node.tag == "form":
                forms.append(form := Form(document, node.attrs))
                visit(node, form)
                if parent.tag in _TABLE_PARTS:  # there a parser leaves it empty, and its fields follow it
                    around = form
            elif node.tag not in ("fieldset", *_CONTROLS) or "disabled" not in node.attrs:
                if node.tag in _CONTROLS:
                    controls.append((node, around))
                visit(node, around)

    visit(document.body, None)
    named = {form.attrs.get("id"): form for form in reversed(forms)}
    for control, around in controls:
        if owner := named.get(control.attrs["form"]) if "form" in control.attrs else around:
            owner.controls.append(control)
    return forms


def type_of(control: Node) -> str:
    """Return the type of an input or a button, and the tag of any other control."""
    if control.tag not in ("button", "input"):
        return control.tag
    return control.attrs.get("type", "").lower() or ("submit" if control.tag == "button" else "text")


def name_of(control: Node) -> str:
    return control.attrs.get("name", "")


def is_submit_button(control: Node) -> bool:
    return type_of(control) in ("submit", "image")


def postback(script: str) -> dict[str, str]:
    """Return the fields that a WebForms script sets before it submits the page's form.

    >>> postback("javascript:__doPostBack('grid','Page$2')")
    {'__EVENTTARGET': 'grid', '__EVENTARGUMENT': 'Page$2'}
    """
    found = _POSTBACK.search(unquote(script).replace("\\", ""))
    return {"__EVENTTARGET": found[1], "__EVENTARGUMENT": found[2]} if found else {}


def _encoding(accepted: str, of_page: str) -> str:
    """Return the first encoding in `accept-charset` that is known, or else the page's."""
    named = (resolve_encoding(label) for label in accepted.replace(",", " ").split())
    encoding = next(filter(None, named), of_page)
    return "utf-8" if encoding.startswith(("utf-16", "utf-32")) else encoding
