"""Turns a form into the request that a browser would send, and finds the login form among a page's forms."""

from __future__ import annotations

import re
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from form2request import form2request
from lxml import html
from lxml.html import HtmlElement
from urllib3 import encode_multipart_formdata
from w3lib.encoding import resolve_encoding

from rrspider.parsing.controls.paging_labels import fold, phrases
from rrspider.parsing.documents import Document
from rrspider.parsing.urls import resolve

URLENCODED = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data"

_DISABLED = "self::*[@disabled] | ancestor::fieldset[@disabled]"
_POSTBACK = re.compile(r"""(?:__doPostBack|PostBackOptions)\(\s*["']([^"']+)["']\s*,\s*["']([^"']*)""")

MAX_COMPLAINT = 120  # characters

_USER = re.compile(r"user|login|mail|account|ident|benutzer|usuario|utilisateur|^log$|^name$", re.IGNORECASE)
_NOT_A_LOGIN = re.compile(r"regist|sign.?up|create|forgot|reset|newsletter|subscribe|search", re.IGNORECASE)
_CODE = re.compile(r"one-time-code|otp|2fa|mfa|two.?factor|verification.?code", re.IGNORECASE)
_COMPLAINT = re.compile(r"error|alert|invalid|danger|fail|warning", re.IGNORECASE)
_TEXT_TYPES = ("text", "email", "tel", "number", "")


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


@dataclass
class LoginForm:
    """A form that asks for the user's name, the password or both."""

    document: Document
    form: HtmlElement
    user: HtmlElement | None
    password: HtmlElement | None

    @classmethod
    def find(cls, document: Document) -> LoginForm | None:
        """Return the form with a password that looks most like a login; else the first step of a login in two."""
        root = parse_html(document.html)
        found = [cls(document, form, _user_before(one, form), one) for form in root.forms for one in _passwords(form)]
        found = [one for one in found if one._score() >= 0]
        if not found:
            steps = [cls(document, form, fields[0], None) for form in root.forms if len(fields := _texts(form)) == 1]
            found = [one for one in steps if one._is_first_step()]
        return max(found, key=cls._score, default=None)

    def filled(self, user: str, password: str) -> Submission | None:
        """Return the request that submits the form; None if only a script can, or if it would be sent by GET."""
        fields = [(one, value) for one, value in ((self.user, user), (self.password, password)) if one is not None]
        values = {one.name: value for one, value in fields}
        if not all(values):
            return None
        button = self._button()
        if button is not None and (event := postback(button.get("href", ""))):
            values, button = values | event, None
        filled = submission(self.document, self.form, values, button)
        return filled if filled and filled.method == "POST" else None

    def _button(self) -> HtmlElement | None:
        """Return the first button after the fields that says "log in", or else the first at all."""
        elements = controls_of(self.form, "input", "button", "a")
        after = elements[elements.index(self.user if self.password is None else self.password) :]
        buttons = [one for one in after if is_submit_button(one) or postback(one.get("href", ""))]
        named = [one for one in buttons if phrases("login").occur_in(fold(text_of(one)))]
        return next(iter(named or [one for one in buttons if one.tag != "a"]), None)

    def _says(self) -> str:
        button = self._button()
        names = [self.form.get(name, "").partition("?")[0] for name in ("id", "name", "class", "action")]
        return " ".join(["" if button is None else text_of(button), *names])

    def _score(self) -> int:
        """Below zero, it registers a user or changes a password."""
        button = self._button()
        label = "" if button is None else text_of(button)
        is_new = self.password is not None and self.password.get("autocomplete") == "new-password"
        doubts = is_new + (len(_passwords(self.form)) > 1) + bool(_NOT_A_LOGIN.search(self._says()))
        return 2 * phrases("login").occur_in(fold(label)) - doubts - bool(_NOT_A_LOGIN.search(label))

    def _is_first_step(self) -> bool:
        assert self.user is not None
        is_named = self.user.get("autocomplete") == "username" or phrases("login").occur_in(fold(self._says()))
        return is_named and _is_user(self.user) and not _NOT_A_LOGIN.search(self._says())


def asks_for_code(document: Document) -> bool:
    """Return whether the page asks for a second factor."""
    inputs = (node.attrs for node in document.body.elements() if node.tag == "input")
    return any(
        _CODE.search(f"{one.get('name')} {one.get('autocomplete')}") for one in inputs if one.get("type") != "hidden"
    )


def complaint_in(document: Document) -> str:
    """Return the page's error message, if it shows one."""
    for node in document.body.elements():
        marks = " ".join(node.attrs.get(name, "") for name in ("class", "id", "role"))
        if _COMPLAINT.search(marks) and not node.is_hidden and 0 < len(text := node.text()) <= 3 * MAX_COMPLAINT:
            return text
    return ""


def _passwords(form: HtmlElement) -> list[HtmlElement]:
    return [one for one in controls_of(form, "input") if one.get("type", "").lower() == "password"]


def _texts(form: HtmlElement) -> list[HtmlElement]:
    """Return the fields that a person can type in. A hidden one is a trap for robots, and stays empty."""
    fields = (one for one in controls_of(form, "input") if one.get("type", "").lower() in _TEXT_TYPES)
    return [one for one in fields if "none" not in one.get("style", "") and one.get("tabindex") != "-1"]


def _is_user(field: HtmlElement) -> bool:
    return any(_USER.search(field.get(name, "")) for name in ("name", "id", "type", "autocomplete"))


def _user_before(password: HtmlElement, form: HtmlElement) -> HtmlElement | None:
    inputs = controls_of(form, "input")
    before = [one for one in _texts(form) if inputs.index(one) < inputs.index(password)]
    return next(reversed([one for one in before if _is_user(one)] or before), None)
