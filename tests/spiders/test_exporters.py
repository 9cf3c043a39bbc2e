import csv
import io
import json
from dataclasses import dataclass
from xml.etree import ElementTree

import pytest

from rrspider.spiders.feeds.exporters import FlatCsvExporter, JsonExporter, JsonLinesExporter, XmlExporter


def export(items, kind=FlatCsvExporter, **options):
    file = io.BytesIO()
    exporter = kind(file, **options)
    exporter.start_exporting()
    for item in items:
        exporter.export_item(item)
    exporter.finish_exporting()
    return file.getvalue()


def rows(items, **options):
    return list(csv.reader(io.StringIO(export(items, **options).decode(), newline="")))


def test_a_column_that_only_the_last_item_has_is_kept():
    items = [{"url": "a", "data": {"title": "Kettle", "brand": None}}, {"url": "b", "data": {"price": "£5"}}]
    assert rows(items) == [["url", "title", "brand", "price"], ["a", "Kettle", "", ""], ["b", "", "", "£5"]]


def test_records_become_aligned_columns_and_an_empty_list_adds_none():
    reviews = [{"by": "Ann", "text": None}, {"by": "Bo", "text": "Good"}]
    assert rows([{"data": {"reviews": []}}, {"data": {"reviews": reviews}}]) == [
        ["reviews.by", "reviews.text"],
        ["", ""],
        ["Ann | Bo", " | Good"],
    ]


def test_a_field_does_not_hide_the_items_own_key():
    assert rows([{"url": "page", "data": {"url": "link"}}]) == [["url", "data.url"], ["page", "link"]]


@pytest.mark.parametrize("text", ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1+1"])
def test_formulas_stay_text_in_cells_lists_and_headings(text):
    assert rows([{text: text, "list": [text]}]) == [[f"'{text}", "list"], [f"'{text}", f"'{text}"]]


def test_feed_export_fields_picks_and_renames():
    items = [{"url": "a", "id": "1", "data": {"title": "Kettle", "reviews": [{"by": "Ann"}]}}]
    assert rows(items, fields_to_export=["title", "url", "absent"]) == [["title", "url", "absent"], ["Kettle", "a", ""]]
    assert rows(items, fields_to_export={"data.title": "Name"}) == [["Name"], ["Kettle"]]
    assert rows(items, fields_to_export=["data"])[0] == ["title", "reviews.by"]


def test_scrapys_options_and_item_types_work():
    @dataclass
    class Item:
        name: str
        count: int

    options = {"encoding": "latin-1", "delimiter": ";", "include_headers_line": False, "indent": 0}
    assert export([Item("é€", -3)], **options) == b"\xe9&#8364;;-3\r\n"


def test_broken_text_and_no_items_are_no_error():
    assert rows([{"a": "x\ud800\x00"}]) == [["a"], ["x\ufffd\ufffd"]]
    assert export([]) == b""


def test_feed_export_fields_reaches_into_data_in_every_format():
    items = [{"url": "a", "id": "1", "data": {"title": "Kettle", "url": "link", "reviews": [{"by": "Ann"}, {}]}}]
    fields = ["url", "title", "data.url", "reviews.by", "absent"]
    wanted = {"url": "a", "title": "Kettle", "data.url": "link", "reviews.by": ["Ann", None]}
    assert json.loads(export(items, JsonLinesExporter, fields_to_export=fields)) == wanted
    assert json.loads(export(items, JsonExporter, fields_to_export={"title": "Name"})) == [{"Name": "Kettle"}]
    assert ElementTree.fromstring(export(items, XmlExporter, fields_to_export=fields)).findtext("*/title") == "Kettle"


def test_xml_is_well_formed_whatever_the_names_and_values():
    data = {"text": "a\x03<b>\ud800", "2nd": "x", "a b": [{"m²": "\x0b"}], "": "y", "価格": "5"}
    (root,) = ElementTree.fromstring(export([{"data": data}], XmlExporter)).iterfind("item/data")
    assert [child.tag for child in root] == ["text", "_2nd", "a_x0020_b", "_", "価格"]
    assert root.findtext("text") == "a\ufffd<b>\ufffd"
