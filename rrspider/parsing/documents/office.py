"""PDF and office files as HTML.

The converter is native code, and a file of a few kilobytes can make it take gigabytes. So it runs in a process of its
own (office_worker.py), with limits on memory and time.
"""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

from rrspider.parsing.documents.limits import MEGABYTE, Unreadable

MAX_MEMORY = 500 * MEGABYTE  # with the crawl's own, this stays under 800 MB
MAX_SECONDS = 30  # a book of 1,000 pages takes a few

_WORKER = Path(__file__).with_name("office_worker.py")


def office_html(body: bytes, max_html: int) -> tuple[str, str]:
    """The file's format ("pdf", "docx", ...) and its HTML, cut just over `max_html`. Raises `Unreadable`."""
    command = [sys.executable, "-P", str(_WORKER), str(MAX_MEMORY), str(max_html + 1)]
    try:
        done = subprocess.run(command, input=body, capture_output=True, timeout=MAX_SECONDS, start_new_session=True)
    except subprocess.TimeoutExpired:
        raise Unreadable("a document that takes too long to convert") from None
    except OSError:
        raise Unreadable("the document converter could not be started") from None
    if done.returncode:
        raise Unreadable("a document that is broken or takes too much memory")
    kind, _, answer = done.stdout.decode("utf-8", "replace").partition("\n")
    if not kind:
        raise Unreadable(answer)
    return kind, answer
