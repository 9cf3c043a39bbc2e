"""Finds the login form among a page's forms, and what a page says after a login has failed."""

from __future__ import annotations

import re
from dataclasses import dataclass

from rrspider.parsing.boilerplate import names_of
from rrspider.parsing.controls.forms import Form, Submission, forms_in, is_submit_button, name_of, postback
from rrspider.parsing.controls.paging_labels import fold, label_of, phrases
from rrspider.parsing.documents import Document, Node

MAX_COMPLAINT = 120  # characters

_USER = re.compile(r"user|login|mail|account|ident|benutzer|usuario|utilisateur|^log$|^name$", re.IGNORECASE)
_NOT_A_LOGIN = re.compile(r"regist|sign.?up|create|forgot|reset|newsletter|subscribe|search", re.IGNORECASE)
_CODE = re.compile(r"one-time-code|otp|2fa|mfa|two.?factor|verification.?code", re.IGNORECASE)
_COMPLAINT = re.compile(r"error|alert|invalid|danger|fail|warning", re.IGNORECASE)


@dataclass
class LoginForm:
    """A form that asks for the user's name, the password or both."""

    form: Form
    user: Node | None
    password: Node | None

    @classmethod
    def find(cls, document: Document) -> LoginForm | None:
        """Return the form with a password that looks most like a login; else the first step of a login in two."""
        forms = forms_in(document)
        found = [cls(form, _user_before(one, form), one) for form in forms for one in form.of_type("password")]
        found = [one for one in found if one._score() >= 0]
        if not found:
            steps = [cls(form, fields[0], None) for form in forms if len(fields := _texts(form)) == 1]
            found = [one for one in steps if one._is_first_step()]
        return max(found, key=cls._score, default=None)

    def filled(self, user: str, password: str) -> Submission | None:
        """Return the request that submits the form; None if only a script can, or if it would be sent by GET."""
        values = {name_of(one): value for one, value in ((self.user, user), (self.password, password)) if one}
        if not all(values):
            return None
        button = self._button()
        if button and (event := postback(button.attrs.get("href", ""))):
            values, button = values | event, None
        filled = self.form.submission(values, button)
        return filled if filled and filled.method == "POST" else None

    def _button(self) -> Node | None:
        """Return the first button after the fields that says "log in", or else the first at all."""
        last = self.password or self.user
        after = self.form.controls[self.form.controls.index(last) :] if last else []
        buttons = [one for one in after if is_submit_button(one) or postback(one.attrs.get("href", ""))]
        named = [one for one in buttons if phrases("login").occur_in(fold(label_of(one)))]
        return next(iter(named or [one for one in buttons if one.tag != "a"]), None)

    def _label(self) -> str:
        return label_of(button) if (button := self._button()) else ""

    def _says(self) -> str:
        names = [self.form.attrs.get(name, "").partition("?")[0] for name in ("id", "name", "class", "action")]
        return " ".join([self._label(), *names])

    def _score(self) -> int:
        """Return how much it looks like a login. Below zero, it registers a user or changes a password."""
        doubts = [
            self.password and self.password.attrs.get("autocomplete") == "new-password",
            len(self.form.of_type("password")) > 1,
            _NOT_A_LOGIN.search(self._says()),
            _NOT_A_LOGIN.search(self._label()),
        ]
        score = 2 if phrases("login").occur_in(fold(self._label())) else 0
        return score - len([doubt for doubt in doubts if doubt])

    def _is_first_step(self) -> bool:
        assert self.user is not None
        is_named = self.user.attrs.get("autocomplete") == "username" or phrases("login").occur_in(fold(self._says()))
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
        is_alert = _COMPLAINT.search(names_of(node)) and not node.is_hidden
        if is_alert and 0 < len(text := node.text()) <= 3 * MAX_COMPLAINT:
            return text
    return ""


def _texts(form: Form) -> list[Node]:
    """Return the fields that a person can type in. A hidden one is a trap for robots, and stays empty."""
    fields = form.of_type("text", "email", "tel", "number")
    return [one for one in fields if "none" not in one.attrs.get("style", "") and one.attrs.get("tabindex") != "-1"]


def _is_user(field: Node) -> bool:
    return any(_USER.search(field.attrs.get(name, "")) for name in ("name", "id", "type", "autocomplete"))


def _user_before(password: Node, form: Form) -> Node | None:
    before = [one for one in _texts(form) if form.controls.index(one) < form.controls.index(password)]
    return next(reversed([one for one in before if _is_user(one)] or before), None)
