"""The stored pages as a WARC file."""

from __future__ import annotations

import zlib
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from io import BytesIO
from mimetypes import guess_type
from pathlib import Path

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from rrspider import __version__
from rrspider.errors import plain
from rrspider.files import replaced_file
from rrspider.state import PageRow

_OF_THE_TRANSFER = frozenset({"content-length", "content-encoding", "transfer-encoding"})  # the body is stored decoded


def write(pages: Iterable[tuple[PageRow, bytes]], target: Path) -> int:
    """Write a record for each page, and return their number. A page from a file is a resource, and no response."""
    count = 0
    with replaced_file(target, _is_export) as draft, draft.open("wb") as file:
        writer = WARCWriter(file, gzip=target.suffix.lower() == ".gz", warc_version="1.1")
        writer.write_record(writer.create_warcinfo_record(plain(target.name), {"software": f"rrspider/{__version__}"}))
        for page, body in pages:
            is_file = page.url.startswith("file:")
            record = writer.create_warc_record(
                plain(page.url),
                "resource" if is_file else "response",
                payload=BytesIO(body),
                length=len(body),
                warc_content_type=_type_of(page) if is_file else "",
                http_headers=None if is_file else _headers(page, len(body)),
                warc_headers_dict={"WARC-Date": f"{datetime.fromtimestamp(page.fetched_at, UTC):%Y-%m-%dT%H:%M:%SZ}"},
            )
            writer.write_record(record)
            count += 1
    return count


def _is_export(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(4096)
    with suppress(zlib.error):
        start = zlib.decompressobj(wbits=31).decompress(start, 4096)
    return start.startswith(b"WARC/") and b"\r\nsoftware: rrspider/" in start


def _type_of(page: PageRow) -> str:
    return plain(page.headers.get("content-type") or guess_type(page.url)[0] or "text/html")


def _headers(page: PageRow, length: int) -> StatusAndHeaders:
    kept = [(name.title(), plain(value)) for name, value in page.headers.items() if name not in _OF_THE_TRANSFER]
    return StatusAndHeaders("200 OK", [*kept, ("Content-Length", str(length))], protocol="HTTP/1.1")
