"""Uses the JSON that a page has fetched from its site: for the rest of its list, and to name its subject's values."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from rrspider.crawl.endpoint_pager import EndpointPager
from rrspider.middlewares.browser.request_proxy import ProxiedAnswer, ProxiedRequest
from rrspider.middlewares.browser.tab import Visit
from rrspider.middlewares.paging import BUDGET, Loads
from rrspider.parsing.controls.row_printer import MIN_ROWS, RowPrinter, Unprintable, formats_for, rows_showing
from rrspider.parsing.documents import Document, Node
from rrspider.parsing.documents.json_documents import JsonPage, error_in, flattened, leaves_of, total_in
from rrspider.parsing.documents.writer import page_html
from rrspider.parsing.redaction import names_secret
from rrspider.parsing.totals import stated_total
from rrspider.parsing.urls import site_of

MAX_AFFIX = 12  # characters around a shown value, such as a currency or a unit


async def with_all_records(visit: Visit, loads: Loads) -> str | None:
    """Return the page with a row for each record of its list's endpoint, or None if only clicking can tell."""
    document = loads.read(loads.page.html)
    for asked, answer, page in _json_pages(visit):
        if len(page.records or ()) >= MIN_ROWS and (rows := rows_showing(document, flattened(page.records or []))):
            total = stated_total(document).rows or _total_of(answer, page)
            try:
                more = await _further_rows(rows, (asked, answer, page), total, visit, loads)
            except Unprintable:
                return None
            holder = document.parents[rows[-1]]
            end = holder.children.index(rows[-1]) + 1
            return page_html(document, {holder: [*holder.children[:end], *more, *holder.children[end:]]})
    return None


async def _further_rows(
    rows: list[Node],
    first: tuple[ProxiedRequest, ProxiedAnswer, JsonPage],
    total: int,
    visit: Visit,
    loads: Loads,
) -> list[Node]:
    """Return a list's further rows.

    Raises `Unprintable` unless these are all the rows, or all that the crawl's limits allow.
    """
    (asked, answer, page), pager = first, EndpointPager()
    records = flattened(page.records or [])
    printer = RowPrinter(rows, records)
    more = list(map(printer.row_for, records[len(rows) :]))
    while not total or len(rows) + len(more) < total:
        links = answer.headers.get("link", "")
        onward = pager.onward(asked.url, page, links if site_of(asked.url) in links or "//" not in links else "")
        if onward.url is None and page is not first[2] and not (total or onward.is_copy or onward.unreached):
            return more
        if onward.url is None or asked.method != "GET" or site_of(onward.url) != site_of(asked.url):
            raise Unprintable
        if limit := loads.limit():
            loads.cut(limit, passing=limit == BUDGET)
            return more
        await loads.take_turn()
        visit.begin_load()
        asked = asked._replace(url=onward.url)
        following = await visit.fetch(asked)
        if following is None or (read := _json_page(following)) is None or read.records is None or error_in(read):
            raise Unprintable
        answer, page = following, read
        more += map(printer.row_for, flattened(read.records))
        if read.records:
            loads.charge()
    if len(rows) + len(more) > total:
        raise Unprintable  # the page leaves some out
    return more


def with_subject(document: Document, text: str, visit: Visit) -> str:
    """Return the page's HTML with the fetched object that its heading names, as embedded data.

    Only the values that the page shows are kept: their keys name them.
    """
    heading = document.body.find("h1")
    objects = [page.envelope for *_, page in _json_pages(visit) if page.records is None]
    for data in flattened([one for one in objects if isinstance(one, dict)]) if heading and objects else ():
        if heading and heading.text() in data.values():
            shown = set(_shown_texts(document))
            kept = {
                name: value
                for name, value in data.items()
                if isinstance(value, str) and name != "id" and not names_secret(name) and _is_among(value, shown)
            }
            script = json.dumps(kept).replace("<", "\\u003c")
            return text.replace("</head>", f'<script type="application/json">{script}</script></head>', 1)
    return text


def _shown_texts(document: Document) -> Iterator[str]:
    for node in document.body.elements():
        yield from (" ".join(child.split()) for child in node.children if isinstance(child, str))
        yield node.attrs.get("aria-label", "")


def _is_among(value: str, shown: set[str]) -> bool:
    forms = {re.escape(" ".join(text.split())) for write in formats_for(value) if (text := write(value))}
    alone = re.compile(rf"\D{{0,{MAX_AFFIX}}}?(?<!\w)(?:{'|'.join(forms)})(?!\w)\D{{0,{MAX_AFFIX}}}")
    return any(map(alone.fullmatch, shown))


def _json_pages(visit: Visit) -> Iterator[tuple[ProxiedRequest, ProxiedAnswer, JsonPage]]:
    """Yield the JSON answers, the latest first."""
    for asked, answer in reversed(visit.answers.copy()):
        if page := _json_page(answer):
            yield asked, answer, page


def _json_page(answer: ProxiedAnswer) -> JsonPage | None:
    return JsonPage.read(answer.body.decode("utf-8", "replace")) if answer.status == 200 else None


def _total_of(answer: ProxiedAnswer, page: JsonPage) -> int:
    """Return the total that an answer states.

    A count that is no more than the answer's own records may be just that.
    """
    header = answer.headers.get("x-total-count") or answer.headers.get("x-wp-total", "")
    stated = total_in(list(leaves_of(page.envelope)))
    return int(header[:15]) if header.isdecimal() else stated if stated > len(page.records or ()) else 0
