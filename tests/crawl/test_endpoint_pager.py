"""JSON answers: their records and their next pages."""

import json

import pytest

from rrspider.crawl.endpoint_pager import EndpointPager, Onward
from rrspider.extraction.ungrouped import read_json
from rrspider.parsing.documents import links_of, parse
from rrspider.parsing.documents.json_documents import json_page

API = "https://shop.example/api"
TWO = [{"id": 1, "name": "Jug"}, {"id": 2, "name": "Tray"}]


def read(value):
    return json_page(parse(json.dumps(value).encode(), API, "application/json"))


@pytest.mark.parametrize(
    ("query", "envelope", "following"),
    [
        ("", {"next": "/api?p=2&x=1"}, "?p=2&x=1"),
        ("", {"_links": {"prev": {"href": "?p=0"}, "next": {"href": "?p=2"}}}, "?p=2"),
        ("", {"links": [{"rel": "self", "href": "?p=1"}, {"rel": "next", "href": "?p=2"}]}, "?p=2"),
        ("", {"@odata.nextLink": f"{API}?skip=2"}, "?skip=2"),
        ("?page=3", {"next": None}, None),
        ("?page=3&per_page=2", {}, "?page=4&per_page=2"),
        ("?page=3", {"meta": {"total_pages": 3}}, None),
        ("?page=3", {"has_more": False}, None),
        ("", {"meta": {"current_page": 1, "last_page": 4}}, "?page=2"),
        ("?page=0", {"number": 0, "totalPages": 2, "last": False}, "?page=1"),
        ("?page=1", {"page": 1, "nbPages": 2, "hasNext": True}, "?page=2"),
        ("?offset=4&limit=2", {"count": 2}, "?offset=6&limit=2"),
        ("", {"skip": 0, "limit": 2, "total": 5}, "?skip=2"),
        ("?offset=4", {"total": 5}, None),
        ("", {"meta": {"next_cursor": "a=="}}, "?cursor=a%3D%3D"),
        ("?after=a", {"next_cursor": "b"}, "?after=b"),
        ("?cursor=a", {"next_cursor": ""}, None),
        ("", {"nextPageToken": "t"}, "?pageToken=t"),
        ("", {"nextPage": 2}, "?page=2"),
        ("", {"pageInfo": {"startCursor": "a", "endCursor": "b", "hasNextPage": True}}, "?after=b"),
    ],
)
def test_the_next_page(query, envelope, following):
    onward = EndpointPager().onward(API + query, read({"results": TWO, **envelope}), "")
    assert onward == Onward(following and API + following)


def test_link_headers_ignored_parameters_and_lists_that_cannot_be_paged():
    pager = EndpointPager()
    assert pager.onward(API, read(TWO), '<?p=9>; rel="last", <?p=2>; rel="next"') == Onward(f"{API}?p=2")
    assert EndpointPager().onward(f"{API}?page=9", read(TWO), '<?page=8>; rel="prev"') == Onward()
    assert pager.onward(f"{API}?page=2", read(TWO), "") == Onward(is_copy=True)
    assert pager.onward(f"{API}?page=2", read([]), "") == Onward()
    assert EndpointPager().onward(API, read({"total": 90, "goods": TWO}), "") == Onward(unreached=True)


def test_records_are_flat_and_keep_their_spelling():
    text = """{"status": "ok", "data": {"shop": {"edges": [
        {"node": {"id": 7, "unitPrice": {"net": 19.90}, "brand": null, "tags": ["a"], "page": "https://a.example/\\u00e9"}},
        {"node": {"id": 8, "brand": {"name": "<Mill>"}, "sizes": [{"eu": 40}], "sold": true}}]}}}"""
    document = parse(text.encode(), API, "text/html")
    first, second = read_json(json_page(document))[0].records
    assert first == {
        "id": "7",
        "unit_price_net": "19.90",
        "tags": ["a"],
        "page": "https://a.example/é",
        "brand_name": None,
        "sizes": [],
        "sold": None,
    }
    assert (second["brand_name"], second["sizes"], second["sold"]) == ("<Mill>", [{"eu": "40"}], "true")
    assert [link.url for link in links_of(document)] == ["https://a.example/%C3%A9"]


@pytest.mark.parametrize(
    "value", [{"id": 1, "title": "Order", "items": TWO}, {"town": "Leeds", "alerts": []}, {"cups": TWO, "pots": TWO}]
)
def test_an_object_that_is_no_envelope_loses_no_field(value):
    assert list(read_json(read(value))[0].data) == list(value)
