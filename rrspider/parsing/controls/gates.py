"""Recognises the pages that stand in front of the data: login forms and consent gates."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import StrEnum

from rrspider.parsing.boilerplate import FRAME_TAGS
from rrspider.parsing.controls.actions import label_logs_out, link_logs_out
from rrspider.parsing.controls.paging_labels import fold, label_of, phrases, query_of, steps_of
from rrspider.parsing.documents import Document, Node, links_of
from rrspider.parsing.urls import host_of
from rrspider.parsing.values.kinds import find_price

MAX_GATE_TEXT = 2500  # characters of a gate's own text
MAX_OTHER_TEXT = 80  # beside the form or the notice, on a gate that does not name itself
MAX_NAME_WORDS = 3


_BLOCKS = frozenset({"p", "li", "div", "section", "td", "dd", "form", "dialog", "main", "article", "ul", "table"})
_CONTROLS = frozenset({"a", "button", "input", "label"})
_CONSENT_PLACE = re.compile(r"consent|cookie ?wall|cookie ?gate|privacy ?gate|age ?gate|age verification|zustimmung")
_FILLER = re.compile(r"\b(?:wp|users?|accounts?|customers?|members?|admin|page|form|required|special)\b")
_BANNER = re.compile(r"cookie|consent|gdpr|cmp|onetrust|didomi|banner", re.IGNORECASE)


class Gate(StrEnum):
    """Each value is the reason that the summary gives."""

    LOGIN = "needs a login"
    CONSENT = "a consent gate"


def gate_of(document: Document) -> Gate | None:
    """Return what the page is, if it only asks to log in or to agree. A page with a login box or a banner is none."""
    if "gate" not in document.memo:
        document.memo["gate"] = _gate_of(document)
    gate: Gate | None = document.memo["gate"]
    return gate


def gate_at(url: str) -> Gate | None:
    """Return the gate that the URL names.

    >>> gate_at("https://a.example/users/sign_in?next=/"), gate_at("https://consent.a.example/"), gate_at("http://a.b/")
    (<Gate.LOGIN: 'needs a login'>, <Gate.CONSENT: 'a consent gate'>, None)
    """
    names = [host_of(url).partition(".")[0], *steps_of(url)]
    names += [fold(value) for _, value in query_of(url) if "/" not in value]
    names = [name for name in names if name.count(" ") < MAX_NAME_WORDS]
    if any(_FILLER.sub("", name).strip() in phrases("login") for name in names):
        return Gate.LOGIN
    return Gate.CONSENT if any(map(_CONSENT_PLACE.search, names)) else None


def offers_logout(document: Document) -> bool:
    """Return whether the page has a link or a button to log out, as pages have for those who are logged in."""
    buttons = (node for node in document.body.elements() if node.tag in ("button", "input"))
    return any(map(link_logs_out, links_of(document))) or any(label_logs_out(fold(label_of(one))) for one in buttons)


def offers_login(document: Document) -> bool:
    labels = (fold(label_of(node)) for node in document.body.elements() if node.tag in ("a", "button"))
    return any(label.count(" ") <= MAX_NAME_WORDS and phrases("login").start_or_end(label) for label in labels)


def _gate_of(document: Document) -> Gate | None:
    if document.kind != "html":
        return None
    own: list[Node] = []
    if _gather(document.body, own, MAX_GATE_TEXT) < 0:
        return None
    if any(node.tag == "input" and node.attrs.get("type", "").lower() == "password" for node in own):
        return Gate.LOGIN if _is_about_login(document, own) else None
    labels = (fold(label_of(node)) for node in own if node.tag in ("button", "input", "a"))
    if any(label.count(" ") <= 2 * MAX_NAME_WORDS and phrases("agree").start_or_end(label) for label in labels):
        return Gate.CONSENT if _is_about_consent(document, own) else None
    return None


def _gather(node: Node, own: list[Node], allowance: int) -> int:
    """Collect the visible elements outside the menus. Return the allowance less their text; it stops below zero."""
    for child in node.children:
        if isinstance(child, str):
            allowance -= len(child.strip())
        elif child.tag not in FRAME_TAGS and not (child.attrs and child.is_hidden):
            own.append(child)
            allowance = _gather(child, own, allowance)
        if allowance < 0:
            break
    return allowance


def _is_about_login(document: Document, own: list[Node]) -> bool:
    heading = next((node.text() for node in own if node.tag == "h1"), "")
    names = [fold(heading), fold(document.title)]
    if any(phrases(kind).occur_in(name) for kind in ("login", "restricted") for name in names):
        return not _is_beside_a_thing(own)
    other = sum(len(text) for text in _passages(document.body, skip="form"))
    return gate_at(document.url) == Gate.LOGIN or (other <= MAX_OTHER_TEXT and not _has_figures(document))


def _is_beside_a_thing(own: list[Node]) -> bool:
    """Return whether the login form comes before the main heading, and a price or much text after it."""
    tags = [node.attrs.get("type", "").lower() if node.tag == "input" else node.tag for node in own]
    heading = tags.index("h1") if "h1" in tags else 0
    texts = [child.strip() for node in own[heading + 1 :] for child in node.children if isinstance(child, str)]
    has_price = any(map(find_price, texts))
    return "password" not in tags[heading:] and (has_price or sum(map(len, texts)) > 2 * MAX_OTHER_TEXT)


def _is_about_consent(document: Document, own: list[Node]) -> bool:
    passages = list(_passages(document.body))
    notice = [text for text in passages if _mentions_consent(text)]
    if not notice:
        return False
    if gate_at(document.url) == Gate.CONSENT:
        return True
    banners = [node for node in own if _BANNER.search(node.attrs.get("class", "") + node.attrs.get("id", ""))]
    heading = next((node for node in own if node.tag == "h1"), None)
    if heading and banners and not any(heading in banner.elements() for banner in banners):
        return False  # a short page under a banner
    other = [text for text in passages if text not in notice]
    return sum(map(len, other)) <= max(MAX_OTHER_TEXT, sum(map(len, notice)) / 2) and not any(map(_has_digit, other))


def _mentions_consent(text: str) -> bool:
    return any(phrases("consent").occur_in(fold(sentence)) for sentence in text.split(". "))


def _has_figures(document: Document) -> bool:
    return any(map(_has_digit, _passages(document.body, skip="form")))


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _passages(node: Node, skip: str = "") -> Iterator[str]:
    """Yield the text of each innermost block, outside the menus and the controls."""
    for child in node.children:
        if isinstance(child, str):
            if text := child.strip():
                yield text
        elif child.tag not in FRAME_TAGS and child.tag not in _CONTROLS and child.tag != skip and not child.is_hidden:
            if any(one.tag in _BLOCKS or one.tag == "button" for one in child.elements() if one is not child):
                yield from _passages(child, skip)
            elif text := child.text():
                yield text
