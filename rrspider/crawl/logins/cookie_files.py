"""Reads cookies as browsers, their extensions, curl and Playwright save them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from w3lib.encoding import html_to_unicode

from rrspider.errors import ArgumentError

MAX_BYTES = 16 * 2**20
HTTP_ONLY = "#HttpOnly_"
FORMATS = "a Netscape cookies.txt, a JSON list of cookies or Playwright's storage state"

_MILLISECONDS = 1e11  # no time in seconds is above it
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


class SavedCookie(NamedTuple):
    host: str
    subdomains: bool
    path: str
    secure: bool
    expires: float | None  # None for one that lasts as long as the browser is open
    name: str
    value: str
    http_only: bool


class CookieFile(NamedTuple):
    cookies: list[SavedCookie]
    origins: list[Any]  # Playwright's local storage


def read_cookie_file(path: str) -> CookieFile:
    """Read a file of cookies. Raises `ArgumentError`, which never quotes the file."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as problem:
        cause = problem.strerror if isinstance(problem, OSError) else "no file can have that name"
        shown = "" if "=" in path else f" {path}"  # it may be the cookies themselves
        raise ArgumentError(f"cannot read the cookies file{shown}: {cause}") from None
    if len(data) > MAX_BYTES or data.startswith(b"SQLite"):
        raise ArgumentError(f"the cookies file {path} is too large, or a browser's database: export {FORMATS}")
    text = html_to_unicode(None, data)[1].strip()
    try:
        found = _from_json(json.loads(text)) if text.startswith(("[", "{")) else CookieFile(list(_lines(text)), [])
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
        raise ArgumentError(f"the cookies file {path} is not {FORMATS}") from None
    return found._replace(cookies=[one for one in found.cookies if not _CONTROL.search(one.name + one.value)])


def _lines(text: str) -> Iterator[SavedCookie]:
    """Yield a Netscape file's cookies. `MozillaCookieJar` needs a header line, and its errors quote the secrets."""
    for line in map(str.lstrip, re.split("[\r\n]+", text)):
        if line and (line.startswith(HTTP_ONLY) or not line.startswith("#")):
            # An editor or a chat window may have turned the tabs into spaces, and cut off an empty value.
            cells = line.removeprefix(HTTP_ONLY).split("\t" if "\t" in line else None, 6)
            host, subdomains, path, secure, expires, name, value = cells if len(cells) == 7 else [*cells, ""]
            if not {subdomains.upper(), secure.upper()} <= {"TRUE", "FALSE"}:
                raise ValueError
            value = value.strip()
            shared = subdomains.upper() == "TRUE" or host.startswith(".")
            is_secure, http_only = secure.upper() == "TRUE", line.startswith(HTTP_ONLY)
            yield SavedCookie(_host(host), shared, path, is_secure, _moment(expires), name, value, http_only)


def _from_json(saved: Any) -> CookieFile:
    state = saved if isinstance(saved, dict) else {"cookies": saved}
    origins = [{"origin": str(one["origin"]), "localStorage": one["localStorage"]} for one in state.get("origins", [])]
    return CookieFile([cookie_of(one) for one in state["cookies"]], origins)


def cookie_of(saved: dict[str, Any]) -> SavedCookie:
    """Return the cookie that an extension's or Playwright's object describes."""
    one = {key.lower().removesuffix(" raw"): value for key, value in saved.items()}  # "Name raw": Cookie Quick Manager
    host = str(one.get("domain") or one.get("host") or one["url"]).rpartition("://")[2].partition("/")[0]
    expiry = next(filter(None, map(one.get, ("expirationdate", "expires", "expiry"))), None)
    return SavedCookie(
        _host(host),
        not one["hostonly"] if "hostonly" in one else host.startswith("."),
        str(one.get("path") or "/"),
        str(one.get("secure")).lower() == "true",
        None if one.get("session") else _moment(expiry),
        str(one["name"]),
        str(one["value"] if "value" in one else one["content"]),
        str(one.get("httponly")).lower() == "true",
    )


def _host(domain: str) -> str:
    return re.sub(r":\d+$", "", domain.lower().lstrip("."))


def _moment(expiry: object) -> float | None:
    """Return seconds since the epoch. Zero, -1 and "Session" mean that there is no date."""
    text = str(expiry or 0)
    if re.match(r"\d{4}-\d\d-", text):
        return datetime.fromisoformat(text).timestamp()
    seconds = float(text) if re.fullmatch(r"\d{1,18}(?:\.\d*)?", text) else 0
    return (seconds / 1000 if seconds > _MILLISECONDS else seconds) or None
