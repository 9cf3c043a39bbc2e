"""Takes secrets out of pages and outputs, and leaves a page's own text whole."""

from __future__ import annotations

import html
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, quote, quote_plus, unquote, urlsplit

from rrspider.parsing.urls import site_of
from rrspider.parsing.words import split_words

LONG_KEY = 12  # characters of a password or a key, from which no page has it by chance
MIXED_KEY = 8  # the same for one that is neither a word nor a number
LONG_TOKEN = 16  # the same for a value that may be no secret at all, such as a cookie
SHORT_TOKEN = 6
TOKEN_CHANGES = 5  # between letters, capitals and digits, which words and numbers don't have

_SECRET_NAME = re.compile(
    r"(?:^| )(?:(?:api|app|access|auth|secret|private|license|licence|subscription|client|user|consumer) ?key|"
    r"(?:(?:api|access|auth|private) ?)?token|secret|pass(?:word|wd|code)?|pwd?|auth|authorization|jwt|bearer|"
    r"credentials?|sig|signature|hmac|sess(?:ion)?(?: ?id)?|sid)$|^key$|^app ?id$"
)
_ADDRESS_NAME = re.compile(
    r"(?:^| )(?:\w*id|ids|list|sku|q|query|search|cursor|after|before|page|next|continuation|slug|hash|commit|version"
    r"|dataset|resource|doc|item|product|category|filter|url|v)(?: token)?$"
)
_CHANGE = re.compile(r"(?<=[A-Za-z])\d|(?<=\d)[A-Za-z]|(?<=[a-z])[A-Z]")
_RUN = re.compile(rf"[A-Za-z0-9]{{{LONG_TOKEN}}}")
_SCRIPT_OR_INPUT = re.compile(r"<script\b.*?(?:</script|\Z)|<input\b[^>]*", re.IGNORECASE | re.DOTALL)
_PAGES_DATA = re.compile(r"""[^>]*?type\s*=\s*["']?(?:application/ld\+json|radio|checkbox|submit|button)""", re.I)
_END_OF_VALUE = r"""(?=[&#\s"'<>\\)]|$)"""


class Reach(IntEnum):
    """Where a secret is taken out. The less it can be a page's own text, the more places."""

    SETTING = 1  # as `lang=en`: from form values and scripts, beside its name. Links need it to lead to their pages.
    KEY = 2  # from form values and scripts, and beside its name from URLs
    PASSWORD = 3  # from form values, scripts and URLs
    EVERYWHERE = 4


class Secret(NamedTuple):
    name: str
    value: str
    reach: Reach

    @classmethod
    def password(cls, value: str) -> Secret:
        """Return a value that is known to be secret: a password, or a key in a header."""
        is_plain = value.isalpha() or value.isdigit()
        is_long = len(value) >= (LONG_KEY if is_plain else MIXED_KEY)
        return cls("", value, Reach.EVERYWHERE if is_long else Reach.PASSWORD)

    @classmethod
    def cookie(cls, name: str, value: str) -> Secret:
        """Return a value that may be a session's key or a mere setting.

        >>> [Secret.cookie("a", value).reach.name for value in ("4f1c9a7be2d04c55a1", "k3x9q2", "Europe%2FAmsterdam")]
        ['EVERYWHERE', 'KEY', 'SETTING']
        """
        value = value.strip('"')
        if is_token(value) or (names_secret(name) and len(value) >= LONG_KEY):
            return cls(name, value, Reach.EVERYWHERE)
        is_key = len(value) >= SHORT_TOKEN and (names_secret(name) or (value.isalnum() and not value.isalpha()))
        return cls(name, value, Reach.KEY if is_key else Reach.SETTING)


def names_secret(name: str) -> bool:
    """Return whether a parameter, a cookie or a header is named as a secret.

    >>> [names_secret(name) for name in ("api_key", "X-Auth-Token", "sort_key", "pageToken", "keyword")]
    [True, True, False, False, False]
    """
    words = " ".join(split_words(name))
    return bool(_SECRET_NAME.search(words)) and not re.search("page|next|continu|cursor", words)


def is_token(value: str) -> bool:
    """Return whether a value is long and made by a machine, and no address."""
    text = unquote(value)
    if len(text) < LONG_TOKEN or text.startswith(("/", "http://", "https://")):
        return False
    return bool(_RUN.search(text)) or len(_CHANGE.findall(text)) >= TOKEN_CHANGES


def secrets_in(seeds: Iterable[str]) -> list[Secret]:
    """Return the keys in these URLs' queries. A token that says which page is meant is none.

    >>> [one.name for one in secrets_in(["http://a.example/?k=9f2c41d07be85a33&list=PL9f2c41d07be85a33&key=abc"])]
    ['k', 'key']
    """
    values: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for url in seeds:
        for name, value in parse_qsl(urlsplit(url).query):
            values[site_of(url), name][value] = None
    secrets = []
    for (_, name), given in values.items():
        for value in given:
            is_unnamed_key = (
                len(given) == 1 and is_token(value) and not _ADDRESS_NAME.search(" ".join(split_words(name)))
            )
            if is_unnamed_key or (names_secret(name) and (len(given) == 1 or name.lower() != "key")):
                is_long = Secret.password(value).reach == Reach.EVERYWHERE and any(map(str.isdigit, value))
                secrets.append(Secret(name, value, Reach.EVERYWHERE if is_long or is_token(value) else Reach.KEY))
    return secrets


class Redactor:
    def __init__(self, secrets: Iterable[Secret]) -> None:
        known = {secret for secret in secrets if secret.value}
        self._secrets = sorted(known, key=lambda secret: (-len(secret.value), secret))

    def __bool__(self) -> bool:
        return bool(self._secrets)

    def text(self, text: str) -> str:
        """Return a text without the long secrets, and its URLs without the short ones."""
        for secret in self._secrets:
            text = _without(secret, text, _spellings(secret.value), is_html=False)
        return text

    def data(self, value: Any) -> Any:
        """Do as `text` does, to every text in nested lists and dicts."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, dict):
            return type(value)({name: self.data(part) for name, part in value.items()})
        return [self.data(part) for part in value] if isinstance(value, list) else value

    def body(self, body: bytes, encoding: str = "utf-8") -> bytes:
        """Return a response's body without the secrets. A PDF or office file keeps its length, or it would break."""
        text = body.decode("latin-1")
        for secret in self._secrets:
            spellings = _byte_spellings(secret.value, encoding)
            if not body.startswith((b"%PDF", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
                text = _without(secret, text, spellings, is_html=text.lstrip()[:1] not in "[{")
            elif secret.reach == Reach.EVERYWHERE:
                for spelling in spellings:
                    text = text.replace(spelling, " " * len(spelling))
        return text.encode("latin-1")


def _without(secret: Secret, text: str, spellings: tuple[str, ...], *, is_html: bool) -> str:
    if secret.reach == Reach.SETTING and secret.name not in text:
        return text
    for spelling in spellings:
        if spelling not in text:
            continue
        if secret.reach == Reach.EVERYWHERE:
            text = text.replace(spelling, "")
            continue
        value, name = re.escape(spelling), re.escape(secret.name)
        if secret.reach >= Reach.KEY:
            parameter = name if secret.reach == Reach.KEY else r"[\w.%\[\]-]{1,80}"
            text = re.sub(rf"((?:[?&;]|\\u0026){parameter}=){value}{_END_OF_VALUE}", r"\1", text)
            text = re.sub(rf"(://[^\s/:@]{{1,200}}:){value}@", r"\1@", text)
        if is_html:
            text = "".join(_without_in_markup(secret, text, value))
    return text


def _without_in_markup(secret: Secret, text: str, value: str) -> Iterator[str]:
    """Yield the parts of a page, with the secret taken out where it is a whole form value or a script's string."""
    name, end = re.escape(secret.name), 0
    is_setting = secret.reach == Reach.SETTING
    label = rf"""\b{name}\\?["']?\s*[:=]\s*""" if is_setting else ""
    string = re.compile(rf"""({label}\\?["'`]){value}(?=\\?["'`])""")
    form_value = re.compile(rf"""(\bvalue\s*=\s*["']?){value}(?=["']|\s|/?$)(?!\s+\w+["'\s])""", re.IGNORECASE)
    form_name = re.compile(rf"""\bname\s*=\s*["']?{name}(?![\w-])""")
    for found in _SCRIPT_OR_INPUT.finditer(text):
        part = found[0]
        if _PAGES_DATA.match(part):
            continue
        if part[1] in "sS":
            part = string.sub(r"\1", part)
        elif not is_setting or form_name.search(part):
            part = form_value.sub(lambda start: start[1] if start[1][-1] in "\"'" else start[1] + '""', part)
        yield text[end : found.start()] + part
        end = found.end()
    yield text[end:]


@lru_cache(1024)
def _spellings(value: str) -> tuple[str, ...]:
    """Return the ways in which a page may write the value, the longest first."""
    spellings = set()
    for text in {value, unquote(value)}:
        in_json, in_html = json.dumps(text)[1:-1], html.escape(text)
        spellings |= {text, quote(text), quote(text, safe=""), quote_plus(text), in_json, in_json.replace("/", "\\/")}
        spellings |= {html.escape(text, quote=False), in_html, in_html.replace("&quot;", "&#34;").replace("x27", "39")}
        spellings.add(in_html.replace("x27", "039"))
    return tuple(sorted(spellings, key=lambda one: (-len(one), one)))


@lru_cache(1024)
def _byte_spellings(value: str, encoding: str) -> tuple[str, ...]:
    """Return the spellings in the page's encoding and in UTF-8, with a character for each byte."""
    encodings = ("utf-16-le" if encoding.startswith("utf-16") else encoding, "utf-8")
    encoded = (one.encode(name, "xmlcharrefreplace") for one in _spellings(value) for name in encodings)
    return tuple(dict.fromkeys(one.decode("latin-1") for one in encoded))
