"""Finds the login form among a page's forms, and reads the answer to it."""

from __future__ import annotations

import re
from dataclasses import dataclass

from lxml.html import HtmlElement

from rrspider.parsing.controls.forms import (
    Submission,
    controls_of,
    is_submit_button,
    parse_html,
    postback,
    submission,
    text_of,
)
from rrspider.parsing.controls.phrases import fold, phrases
from rrspider.parsing.documents import Document

MAX_COMPLAINT = 120  # characters

_USER = re.compile(r"user|login|mail|account|ident|benutzer|usuario|utilisateur|^log$|^name$", re.IGNORECASE)
_NOT_A_LOGIN = re.compile(r"regist|sign.?up|create|forgot|reset|newsletter|subscribe|search", re.IGNORECASE)
_CODE = re.compile(r"one-time-code|otp|2fa|mfa|two.?factor|verification.?code", re.IGNORECASE)
_COMPLAINT = re.compile(r"error|alert|invalid|danger|fail|warning", re.IGNORECASE)
_TEXT_TYPES = ("text", "email", "tel", "number", "")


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
