"""Tells the links that do something, such as log out, delete or order, from those that show something."""

from __future__ import annotations

import re
from functools import lru_cache

from rrspider.parsing.controls.paging_labels import fold, label_of, phrases, query_of, steps_of
from rrspider.parsing.documents import Link

MAX_LABEL_WORDS = 7  # a longer label is a title
MAX_STEP_WORDS = 4  # a longer step of a URL is a title's slug
MIN_TITLE_WORDS = 3

_COMMAND = re.compile(r"(?:^| )(?:action|act|do|op|cmd|command|task|mode|method|func|function|event|route|controller)$")
_PLACE = re.compile(r"page|p|view|a|r|main page|module")  # parameters that name a part of an application
_FORGERY_TOKEN = re.compile(r"csrf|xsrf|nonce|sesskey|authenticity|form key|^sesc$")
_CONFIRMS = re.compile(r"\bconfirm\s*\(")
_METHODS = ("data-method", "data-turbo-method", "data-ajax-method")
_ACTING_ATTRIBUTES = ("data-confirm", "data-turbo-confirm", "hx-post", "hx-delete", "hx-put", "hx-patch")
_ACTING_CLASS = re.compile(r"(?:^|[\s_-])(?:delete|remove|trash|log-?out|sign-?out|add[_-]to[_-]cart)(?:$|[\s_-])")
_MAY_AGREE = re.compile(r"cookie|consent|gdpr|privacy|terms", re.IGNORECASE)
_AGREES = re.compile(r"(?:^| )(?:accept|accepted|agree|allow|acceptcookies|akzeptieren|accepter|aceptar)(?: |$)")


def link_acts(link: Link) -> bool:
    """Return whether following the link may change something, by its URL, its label or its attributes."""
    attrs = link.node.attrs
    if url_acts(link.url) or any(name in attrs for name in _ACTING_ATTRIBUTES):
        return True
    if any(attrs.get(name, "get").lower() != "get" for name in _METHODS) or _CONFIRMS.search(attrs.get("onclick", "")):
        return True
    label = fold(label_of(link.node))
    if not label or _ACTING_CLASS.search(attrs.get("class", "")):
        return any(_ACTING_CLASS.search(node.attrs.get("class", "")) for node in link.node.elements())
    if label in phrases("record_verb"):
        return any(map(str.isdigit, link.url.split("/", 3)[-1])) and label != "archive"
    return label_acts(label) and not _is_title(label, link)


def link_logs_out(link: Link) -> bool:
    return label_logs_out(fold(label_of(link.node))) or _url_logs_out(link.url)


@lru_cache(4096)
def label_logs_out(label: str) -> bool:
    return label in phrases("exit") or (label.count(" ") < MAX_LABEL_WORDS and phrases("logout").occur_in(label))


@lru_cache(4096)
def label_acts(label: str) -> bool:
    """Return whether a folded label is a command.

    >>> [label_acts(fold(text)) for text in ("Adresse löschen", "Save for later", "Clear glass vase", "My orders")]
    [True, True, False, False]
    """
    if label.count(" ") >= MAX_LABEL_WORDS:
        return False
    verb, _, rest = label.partition(" ")
    if verb in phrases("verb") and (not rest or rest.isdigit() or phrases("object").start(rest)):
        return True
    return phrases("action").start_or_end(label) or label_logs_out(label)


@lru_cache(4096)
def url_acts(url: str) -> bool:
    """Return whether the URL names a command, or carries the token that only a command needs.

    >>> [url_acts(f"https://a.example/{rest}") for rest in ("list/7/delete", "?add-to-cart=7", "orders/7?order=asc")]
    [True, True, False]
    """
    steps = steps_of(url)
    if any(map(_step_acts, steps)) or (len(steps) > 1 and steps[-2].isdigit() and steps[-1] in phrases("record_verb")):
        return True
    for name, value in query_of(url):
        if _FORGERY_TOKEN.search(name) or _step_acts(name):
            return True
        is_command = _COMMAND.search(name)
        if (is_command or _PLACE.fullmatch(name)) and any(_step_acts(fold(part)) for part in value.split("/")):
            return True
        if is_command and fold(value) in phrases("record_verb") and fold(value) != "default":
            return True
    return _url_logs_out(url)


def url_agrees(url: str) -> bool:
    """Return whether the URL accepts cookies or terms.

    >>> url_agrees("https://a.example/cookies/accept?back=/"), url_agrees("https://a.example/cookies/oat")
    (True, False)
    """
    if not _MAY_AGREE.search(url, url.find("/", len("https://"))):
        return False
    parts = [*steps_of(url), *(fold(f"{name} {value}") for name, value in query_of(url) if "/" not in value)]
    return any(_AGREES.search(part) for part in parts if part.count(" ") < MIN_TITLE_WORDS)


def _url_logs_out(url: str) -> bool:
    parts = [*steps_of(url), *(fold(part) for pair in query_of(url) for part in pair)]
    return any(phrases("logout").occur_in(part) for part in parts if part.count(" ") < MAX_STEP_WORDS)


def _step_acts(step: str) -> bool:
    return step.count(" ") < MAX_STEP_WORDS and label_acts(step)


def _is_title(label: str, link: Link) -> bool:
    """Return whether the label is the name of what it leads to: a heading, or the words of the URL's slug."""
    if label.count(" ") + 1 < MIN_TITLE_WORDS or label_logs_out(label):
        return False
    return link.parent.tag in ("h1", "h2", "h3", "h4") or any(label in step for step in steps_of(link.url))
