"""Seeds as people give them: URLs or bare host names, with commas between them or in a file."""

from __future__ import annotations

import logging
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote

from rrspider.crawl.logins.login import Login, login_in_row
from rrspider.crawl.seed_files import SeedFile, SeedLine
from rrspider.crawl.seed_text import CREDENTIALS, FILE_ENDINGS, SCHEME, is_address, quoted, split_addresses
from rrspider.errors import ArgumentError, plain
from rrspider.parsing.urls import key_of, origin_of, resolve
from rrspider.parsing.urls.keys import address_in, hostname_of

logger = logging.getLogger(__name__)

NO_SEEDS = "no seeds: give URLs or a file of them, as in -a seeds=https://shop.example"
SPREADSHEET_ENDINGS = (".xlsx", ".xls", ".ods", ".numbers")


@dataclass(frozen=True)
class Seed:
    url: str  # without credentials
    bare: bool = False  # it was given without a scheme
    credentials: str | None = field(default=None, repr=False, compare=False)  # "user:password"
    login: Login | None = None
    is_example: bool = False  # the user wants the pages that are like it


def read_seeds(given: str) -> list[Seed]:
    """Return the seeds in order, each once. Raises `ArgumentError`."""
    seeds: list[Seed] = []
    for part in [given] if _is_file(given) else split_addresses(given):
        if _is_file(part) or (part.lower().endswith(FILE_ENDINGS + SPREADSHEET_ENDINGS) and not SCHEME.match(part)):
            seeds += _from_file(Path(part))
        else:
            seeds.append(_seed(part, "the seed"))
    if not seeds:
        raise ArgumentError(NO_SEEDS)
    return _each_once(seeds)


def with_examples(seeds: list[Seed], like: str) -> list[Seed]:
    """Return the examples and then the seeds. Without seeds, the examples' home pages stand in for them."""
    examples = [replace(one, is_example=True) for one in read_seeds(like)] if like else []
    return _each_once([*examples, *(seeds or map(_home_of, examples))])


def _home_of(example: Seed) -> Seed:
    return replace(example, url=f"{origin_of(example.url)}/", is_example=False)


def _each_once(seeds: list[Seed]) -> list[Seed]:
    unique: dict[str, Seed] = {}
    for seed in sorted(seeds, key=lambda one: not one.is_example):
        unique.setdefault(key_of(seed.url), seed)
    return list(unique.values())


def _from_file(path: Path) -> list[Seed]:
    with suppress(RuntimeError, ValueError):  # no such user: reading the file then says that it is not there
        path = path.expanduser()
    if path.suffix.lower() in SPREADSHEET_ENDINGS:
        raise ArgumentError(f"the seed file {path} is a spreadsheet: save it as CSV")
    file = SeedFile.read(path)
    seeds = [seed for entry in file.entries for seed in _seeds_in(file, entry)]
    if account := file.account():
        logger.warning("%s", plain(account))
    return seeds


def _seeds_in(file: SeedFile, entry: SeedLine) -> list[Seed]:
    """Return a row's seed, and its example if it has one under the heading `like`."""
    where = f"{file.path}, line {entry.line}:"
    seed = _seed(entry.address, where)
    try:
        seed = replace(seed, login=login_in_row(entry.cells, seed.url, str(file.path.parent)))
    except ArgumentError as problem:
        raise file.error(entry.line, str(problem)) from None
    like = next((cell for heading, cell in entry.cells.items() if heading.strip().lower() == "like"), "")
    if not like:
        return [seed]
    url = resolve(seed.url, like) if like.startswith("/") else None
    example = replace(seed, url=url) if url else _seed(like, where)
    example = replace(example, login=seed.login, is_example=True)
    return [example, _home_of(example) if example.url == seed.url else seed]


def _is_file(text: str) -> bool:
    try:
        return not SCHEME.match(text) and Path(text).is_file()
    except (OSError, ValueError):
        return False


def _seed(text: str, where: str) -> Seed:
    text = text.removeprefix("//")
    bare = not SCHEME.match(text)
    full = f"https://{text}" if bare else text
    found = CREDENTIALS.search(full)
    without = CREDENTIALS.sub("", full, 1)
    url = resolve("", without) if is_address(text) else None
    if url is None or not _is_host(hostname_of(url.split("/")[2])):
        raise ArgumentError(f"{where} {quoted(text)} is not an HTTP(S) URL, a host name or a file")
    return Seed(url, bare, unquote(found[1]) if found else None)


def _is_host(name: str) -> bool:
    return address_in(name) is not None or not name.replace(".", "").isdigit()
