"""A site's login, as the arguments or the columns of a seeds file describe it."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass

from rrspider.errors import ArgumentError
from rrspider.parsing.urls import resolve
from rrspider.parsing.words import split_words

USER_VARIABLE = "RRSPIDER_LOGIN_USER"
PASSWORD_VARIABLE = "RRSPIDER_LOGIN_PASSWORD"

_FILLER = r"(?: (?:env|environment|var|variable|name))*"
_HEADINGS = {
    "login": re.compile(r"(?:log ?in|sign ?in)(?: (?:url|page|form))?"),
    "user": re.compile(rf"(?:login )?(?:user ?name|user){_FILLER}"),
    "password": re.compile(rf"(?:login )?pass(?:word)?{_FILLER}"),
    "cookies": re.compile(r"cookies?(?: file)?"),
}


@dataclass(frozen=True)
class Login:
    """It holds the names of the secrets and never their values, so it may be stored."""

    url: str | None = None  # of the form
    user_variable: str = USER_VARIABLE
    password_variable: str = PASSWORD_VARIABLE
    cookies: str | None = None  # the file's absolute path

    @property
    def variables(self) -> tuple[str, str]:
        return self.user_variable, self.password_variable


def form_url(given: str, seed: str) -> str:
    """Return the login form's URL, which may be given as a path on the seed's site. Raises `ArgumentError`."""
    if "@" in given.partition("?")[0]:
        raise ArgumentError(f"the login URL must hold no password: put it in {PASSWORD_VARIABLE}")
    url = resolve(seed, given if given.startswith("/") or "://" in given else f"{seed.partition(':')[0]}://{given}")
    if url is None or not re.search(r"[/.:]", given):
        raise ArgumentError(f"login must be the URL of the login form, not {given[:100]!r}")
    return url


def cookies_path(given: str, folder: str = "") -> str:
    return os.path.abspath(os.path.join(folder, os.path.expanduser(given)))


def login_in_row(cells: Mapping[str, str], seed: str, folder: str) -> Login | None:
    """Return the login that a row of a seeds file in this folder describes. Raises `ArgumentError`.

    A column `login` counts only beside one for the password, and `cookies` only if it names a file: a list of sites
    may have such columns as notes.
    """
    row = {
        name: cell
        for heading, cell in cells.items()
        for name, pattern in _HEADINGS.items()
        if pattern.fullmatch(" ".join(split_words(heading)))
    }
    cookies = cookies_path(row["cookies"], folder) if re.search(r"\.(?:txt|json)$", row.get("cookies", "")) else None
    if not re.search(r"[/.]\w", row.get("login", "")) or "password" not in row:
        return Login(cookies=cookies) if cookies else None
    user, password = (row.get(name, "").strip("${}%") for name in ("user", "password"))
    for column, variable in (("user", user), ("password", password)):
        if not os.environ.get(variable):  # the cell is not quoted, since it may be the secret itself
            raise ArgumentError(f"its column {column} must name an environment variable that is set")
    return Login(form_url(row["login"], seed), user, password, cookies)
