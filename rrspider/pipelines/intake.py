"""From the page in an item to a parsed page in the state folder."""

from __future__ import annotations

import time
from collections import Counter

from scrapy.http import Response

from rrspider.documents import Document
from rrspider.items import Stored, content_of
from rrspider.pipelines.adapting import Content
from rrspider.state.pages import digest_of
from rrspider.urls import key_of, resolve
from rrspider.workspace import Workspace, header

HTML = "text/html; charset=utf-8"
SCRAPYS_GUESS = "cp1252"  # what it takes any undeclared encoding but UTF-8 for


class Intake:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._namesakes: Counter[str] = Counter()

    def stored(self, content: Content, response: Response | None) -> Stored:
        """Raises `Unreadable`."""
        workspace, url = self._workspace, address_of(content.url)
        if response is not None and (document := self._shared_parse(content, url, response)):
            return Stored(document, workspace.store(response), time.time())
        if isinstance(content.html, str):
            body, kind = content.html.encode("utf-8", "replace"), HTML
        else:
            same = response is not None and response.body == content.html
            body, kind = content.html, (header(response, "content-type") or "" if response and same else "")
        url, now = self._apart(url, body), time.time()
        document = workspace.reader.read(body, url, kind or None)
        headers = {"content-type": kind} if kind else {}
        page = workspace.state.pages.put(key_of(url), url, body, fetched_at=now, headers=headers, run=workspace.run)
        return Stored(document, page, now)

    def _shared_parse(self, content: Content, url: str, response: Response) -> Document | None:
        """The parse that the junk filter had, if the item holds just what a GET of its URL gave."""
        if url != response.url or (response.request is not None and response.request.method != "GET"):
            return None
        if content.html != (response.body if isinstance(content.html, bytes) else content_of(response)):
            return None
        document = self._workspace.document(response)
        decoded_alike = isinstance(content.html, bytes) or document.kind != "html" or document.html == content.html
        return document if decoded_alike or getattr(response, "encoding", None) == SCRAPYS_GUESS else None

    def _apart(self, url: str, body: bytes) -> str:
        """Different pages under one URL, such as the answers to a form, must not replace each other in the state."""
        key = key_of(url)
        run, row = self._workspace.run, self._workspace.state.pages.get(key)
        if row is None or row.run != run or row.digest == digest_of(body):
            return url
        while True:
            self._namesakes[key] += 1
            numbered = f"{key}#{self._namesakes[key] + 1}"
            row = self._workspace.state.pages.get(key_of(numbered))
            if row is None or row.run != run:  # under JOBDIR an earlier process has used some numbers
                return numbered


def address_of(url: str) -> str:
    """The URL as the state folder spells it. What has no host is filed under localhost.

    >>> address_of("HTTP://A.example:80/x#top"), address_of("file:///saved/1.html")
    ('http://a.example/x', 'file://localhost/saved/1.html')
    """
    return resolve("", url) or f"file://localhost/{url.removeprefix('file:').lstrip('/')}"
