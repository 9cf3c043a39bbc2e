"""Images, video and archives are not downloaded: the first bytes end the download."""

from __future__ import annotations

from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, StopDownload
from scrapy.http import Response

from rrspider.crawl.failures import MEDIA
from rrspider.parsing.documents import unwanted

WATCHED = "rrspider_watched"  # a request's meta key, taken away with the first bytes
_OPAQUE_ENCODINGS = (b"br", b"deflate", b"zstd")  # such bytes may look like anything


class MediaMiddleware:
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls()
        crawler.signals.connect(middleware._first_bytes, signals.bytes_received)
        crawler.signals.connect(middleware._headers, signals.headers_received)
        return middleware

    def process_response(self, request: Request, response: Response) -> Response:
        if "download_stopped" in response.flags and response.status == 200:
            raise IgnoreRequest(MEDIA)
        return response

    def _headers(self, headers: dict[bytes, bytes], request: Request) -> None:
        if (headers.get(b"Content-Encoding") or b"").lower() in _OPAQUE_ENCODINGS:
            request.meta.pop(WATCHED, None)

    def _first_bytes(self, data: bytes, request: Request) -> None:
        if request.meta.pop(WATCHED, False) and unwanted(data):
            raise StopDownload(fail=False)
