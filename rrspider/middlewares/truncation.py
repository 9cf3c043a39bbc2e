"""Fails a download whose gzip stream breaks off. Scrapy would pass on the first part as the whole page."""

from __future__ import annotations

import gzip
import zlib
from io import BytesIO

from scrapy import Request
from scrapy.http import Response

from rrspider.crawl.failures import DownloadFailure
from rrspider.middlewares.download_errors import Failed

CHECKED = 2**26  # bytes, unpacked: a larger page is refused for its size


class TruncationMiddleware:
    def process_response(self, request: Request, response: Response) -> Response:
        if response.status == 200 and response.body and b"gzip" in (response.headers.get("Content-Encoding") or b""):
            try:
                with gzip.GzipFile(fileobj=BytesIO(response.body)) as stream:
                    stream.seek(CHECKED)
            except EOFError:
                raise Failed(DownloadFailure("a compressed body that breaks off", retry=True)) from None
            except (gzip.BadGzipFile, zlib.error):
                pass  # Scrapy reads what it can of it, or says that it can't
        return response
