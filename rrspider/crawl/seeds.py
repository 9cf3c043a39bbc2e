"""Seeds as people give them: URLs or bare host names, with commas between them or in a file."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from rrspider.crawl.seed_files import cells_of
from rrspider.errors import ArgumentError
from rrspider.parsing.urls import key_of, resolve
from rrspider.parsing.urls.addresses import address_in, hostname_of

NO_SEEDS = "no seeds: give URLs or a file of them, as in -a seeds=https://shop.example"
FILE_ENDINGS = (".txt", ".csv", ".tsv")
SPREADSHEET_ENDINGS = (".xlsx", ".xls", ".ods", ".numbers")

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://", re.IGNORECASE)
_HOST = r"(?:(?:[^\W_][\w-]*\.)+[^\W\d_][\w-]+\.?|localhost|[0-9]{1,3}(?:\.[0-9]{1,3}){3}|\[[0-9a-f:]+\])"
_BARE = re.compile(
    rf"(?:[^\s/@:]+:[^\s/@]*@)?(?:{_HOST}(?::[0-9]+)?|[a-z][\w-]*:[0-9]{{2,5}})(?:[/?#].*)?", re.IGNORECASE
)
_CREDENTIALS = re.compile(r"(?<=://)([^/?#]*)@")
_PAGE_ENDING = re.compile(r"[^/]*\.(?:html?|php|aspx?|jsp|cfm|pdf|xml|json)(?:[?#].*)?", re.IGNORECASE)


@dataclass(frozen=True)
class Seed:
    url: str  # without credentials
    bare: bool = False  # it was given without a scheme
    credentials: str | None = field(default=None, repr=False, compare=False)  # "user:password"


def read_seeds(given: str) -> list[Seed]:
    """The seeds in order, each once. Raises `ArgumentError`."""
    seeds: list[Seed] = []
    for part in [given] if _is_file(given) else _split(given):
        if _is_file(part) or (part.lower().endswith(FILE_ENDINGS + SPREADSHEET_ENDINGS) and not _SCHEME.match(part)):
            seeds += _from_file(Path(part))
        else:
            seeds.append(_seed(part, "the seed"))
    if not seeds:
        raise ArgumentError(NO_SEEDS)
    unique: dict[str, Seed] = {}
    for seed in seeds:
        unique.setdefault(key_of(seed.url), seed)
    return list(unique.values())


def is_address(text: str) -> bool:
    """
    >>> [is_address(text) for text in ("shop.example/a", "localhost:8000", "Shop Ltd.", "4.50", "ann@shop.example")]
    [True, True, False, False, False]
    """
    return bool(_SCHEME.match(text) or _BARE.fullmatch(text))


def _from_file(path: Path) -> list[Seed]:
    with suppress(RuntimeError, ValueError):  # no such user: reading the file then says that it is not there
        path = path.expanduser()
    if path.suffix.lower() in SPREADSHEET_ENDINGS:
        raise ArgumentError(f"the seed file {path} is a spreadsheet: save it as CSV")
    seeds = [_seed(part, f"{path}, line {line}:") for line, cell in cells_of(path, is_address) for part in _split(cell)]
    if not seeds:
        raise ArgumentError(f"the seed file {path} has no URL in it")
    return seeds


def _is_file(text: str) -> bool:
    try:
        return not _SCHEME.match(text) and Path(text).is_file()
    except (OSError, ValueError):
        return False


def _split(text: str) -> list[str]:
    """Cut where a new seed starts, so that a comma inside a URL stays in it.

    >>> _split("http://a.example/1,2.html,b.example, http://c.example/?q=x,y")
    ['http://a.example/1,2.html', 'b.example', 'http://c.example/?q=x,y']
    """
    parts: list[str] = []
    pieces = re.split(r"(\s*,\s*|;?\s+|;(?=https?://))", text.strip().strip(","))
    for gap, piece in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        has_path = bool(parts) and bool(re.search("[/?]", _SCHEME.sub("", parts[-1], 1)))
        starts_anew = is_address(piece) and not _PAGE_ENDING.fullmatch(piece)
        is_file = piece.lower().endswith(FILE_ENDINGS)
        if parts and not starts_anew and (has_path or "," not in gap) and not (is_file and gap == ", "):
            parts[-1] += gap + piece
        elif piece:
            parts.append(piece)
    return parts


def _seed(text: str, where: str) -> Seed:
    text = text.removeprefix("//")
    bare = not _SCHEME.match(text)
    full = f"https://{text}" if bare else text
    found = _CREDENTIALS.search(full)
    without = _CREDENTIALS.sub("", full, 1)
    url = resolve("", without) if is_address(text) else None
    if url is None or not _is_host(hostname_of(url.split("/")[2])):
        shown = without.removeprefix("https://") if bare else without
        raise ArgumentError(f"{where} {shown[:200]!r} is not an HTTP(S) URL, a host name or a file")
    return Seed(url, bare, unquote(found[1]) if found else None)


def _is_host(name: str) -> bool:
    return address_in(name) is not None or not name.replace(".", "").isdigit()
