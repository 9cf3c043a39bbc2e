"""The pages in files, folders and WARC files."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple
from urllib.parse import unquote

from rrspider.errors import ArgumentError
from rrspider.parsing.urls import resolve, site_of
from rrspider.state.pages import StoredPage

MAX_BODY = 32 * 2**20  # as in a crawl
SNIFFED = 2048
TOO_LARGE = "larger than 32 MB"

_WARC = re.compile(r"\.w?arc(?:\.gz)?$", re.IGNORECASE)
_WARC_STARTS = (b"WARC/", b"filedesc:", b"\x1f\x8b")
_KNOWN = re.compile(
    r"\.(?:[sx]?html?|pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|epub|txt|xml|csv|w?arc|w?arc\.gz)$", re.IGNORECASE
)
_MARKUP = re.compile(rb"<(?:!doctype\s+html|html|head|body|title|div)\b", re.IGNORECASE)
_ASSET_TYPE = re.compile(r"(?:image|audio|video|font)/|.*(?:javascript|ecmascript|css|json)", re.IGNORECASE)
_HOST = re.compile(r"(?:[a-z0-9-]+\.)+[a-z]{2,}(?::\d+)?", re.IGNORECASE)
_KEPT_HEADERS = ("content-type", "etag", "last-modified")

Skip = Callable[[str, str], None]  # why, and what


class Saved(NamedTuple):
    page: StoredPage
    site: str
    fetched_at: float
    headers: dict[str, str]


class File(NamedTuple):
    path: Path
    site: str
    size: int


def files_in(paths: Sequence[Path], but: Sequence[Path] = ()) -> list[File]:
    """Return each file once, in the order of the names. Raises `ArgumentError`."""
    files: dict[Path, File] = {}
    left_out = {path.resolve() for path in but}
    for given in paths:
        path = Path(os.path.abspath(given.expanduser()))
        if not path.is_dir() and not path.is_file():
            raise ArgumentError(f"cannot read {given}: there is no such file or folder")
        top = path if path.is_dir() else path.parent
        for file in _walk(path, left_out) if path.is_dir() else [path]:
            files.setdefault(file.resolve(), File(file, _site_of_file(file, top), file.stat().st_size))
    return list(files.values())


def pages_in(files: Sequence[File], skip: Skip, advance: Callable[[int], object]) -> Iterator[Saved]:
    """Yield the pages in the files. `advance` is told how many more of the files' bytes have been read."""
    for path, site, size in files:
        try:
            with path.open("rb") as stream:
                if _WARC.search(path.name):
                    yield from _archived(stream, path, skip, advance)
                    continue
                body = stream.read(MAX_BODY + 1)
                modified = os.fstat(stream.fileno()).st_mtime
        except OSError as problem:
            skip(problem.strerror or "unreadable", str(path))
            continue
        advance(size)
        if len(body) > MAX_BODY:
            skip(TOO_LARGE, str(path))
        else:
            yield Saved(StoredPage(path.as_uri(), body), site, modified, {})


def _walk(folder: Path, left_out: set[Path]) -> Iterator[Path]:
    """Yield a folder's files, less hidden ones, styles, scripts and the `_files` folder that a browser saves."""

    def is_wanted(path: Path) -> bool:
        return not path.name.startswith(".") and path.resolve() not in left_out

    for root, folders, names in os.walk(folder):
        assets = {f"{Path(name).stem}_files" for name in names}
        folders[:] = sorted(name for name in folders if name not in assets and is_wanted(Path(root, name)))
        paths = (Path(root, name) for name in sorted(names))
        yield from (path for path in paths if is_wanted(path) and path.is_file() and _may_be_a_page(path))


def _may_be_a_page(path: Path) -> bool:
    """Return whether a file may be a page, by its name or its start: wget keeps names such as `item.php?id=3`."""
    if _KNOWN.search(path.name):
        return True
    try:
        with path.open("rb") as stream:
            start = stream.read(SNIFFED)
    except OSError:
        return True  # reading it will say what is wrong
    return start.startswith(b"%PDF") or (
        start.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] == b"<" and bool(_MARKUP.search(start))
    )


def _site_of_file(file: Path, top: Path) -> str:
    """Return the outermost folder that is named like a host, as by wget, or else the folder that the user gave."""
    folders = [top.name, *file.relative_to(top).parts[:-1]]
    name = next((folder for folder in folders if _HOST.fullmatch(folder)), top.name)
    return re.sub(r"[^\w.:-]+", "_", name.lower().removeprefix("www.")) or "files"


def _archived(stream: BinaryIO, path: Path, skip: Skip, advance: Callable[[int], object]) -> Iterator[Saved]:
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed
    from warcio.statusandheaders import StatusAndHeadersParserException

    if not stream.read(16).lstrip().startswith(_WARC_STARTS):
        skip("not a WARC file", str(path))
        return
    position = stream.seek(0)
    try:
        for record in ArchiveIterator(stream, arc2warc=True):
            if saved := _saved(record, path, skip):
                yield saved
            advance(stream.tell() - position)
            position = stream.tell()
    except (ArchiveLoadFailed, StatusAndHeadersParserException, zlib.error, EOFError, ValueError, AttributeError):
        skip("a damaged WARC file, read as far as it goes", str(path))


def _saved(record: Any, path: Path, skip: Skip) -> Saved | None:
    address = record.rec_headers.get_header("WARC-Target-URI", "").strip("<>")
    url = address if address.startswith("file://") and record.rec_type == "resource" else resolve("", address)
    if record.rec_type not in ("response", "resource") or not url or url.endswith("/robots.txt"):
        return None
    source = record.http_headers or record.rec_headers
    headers = {name: value for name in _KEPT_HEADERS if (value := source.get_header(name))}
    if _ASSET_TYPE.match(headers.get("content-type", "").partition(";")[0]):
        return None
    if record.http_headers and (status := record.http_headers.get_statuscode()) not in ("200", "203"):
        if not status.startswith("3"):
            skip(f"HTTP {status[:3]}", url)
        return None
    body = record.content_stream().read(MAX_BODY + 1)
    if len(body) > MAX_BODY:
        skip(TOO_LARGE, url)
    elif record.rec_headers.get_header("WARC-Truncated") or _is_cut_off(record):
        skip("cut off in its WARC file", url)
    else:
        site = site_of(url) or _site_of_file(Path(unquote(url)), Path(unquote(url)).parent)
        return Saved(StoredPage(url, body, headers.get("content-type")), site, _date(record, path), headers)
    return None


def _is_cut_off(record: Any) -> bool:
    record.raw_stream.read(MAX_BODY)  # what follows the last chunk
    return bool(getattr(record.raw_stream, "limit", 0))


def _date(record: Any, path: Path) -> float:
    try:
        return datetime.fromisoformat(record.rec_headers.get_header("WARC-Date", "")).timestamp()
    except ValueError:
        return path.stat().st_mtime
