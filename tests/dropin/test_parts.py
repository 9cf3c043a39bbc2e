"""What needs no crawl."""

import copy
import pickle
from io import BytesIO

import pytest
from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import ItemFilter
from scrapy.http import HtmlResponse, Response
from scrapy.settings import Settings

from rrspider import Addon, Page, defaults
from rrspider.context.addon_mode import AddonMode
from rrspider.errors import ArgumentError
from rrspider.middlewares.pages import PageMiddleware
from rrspider.pipelines import WrapperPipeline
from rrspider.pipelines.item_adapter import FieldNames, page_class
from rrspider.spiders.feeds.exporters import ProjectCsvExporter

URL = "http://shop.example/"


class OwnPipeline(WrapperPipeline):
    pass


def with_addon(**values):
    settings = Settings(values)
    Addon().update_settings(settings)
    return settings


def test_the_addon_changes_only_the_way_of_items():
    before, after = Settings().copy_to_dict(), with_addon().copy_to_dict()
    changed = {name for name in after if not name.startswith("RRSPIDER_") and after[name] != before[name]}
    assert changed == {"FEED_EXPORTERS", "ITEM_PROCESSOR", "ITEM_PIPELINES", "SPIDER_MIDDLEWARES"}


@pytest.mark.parametrize("key", ["rrspider.pipelines.WrapperPipeline", WrapperPipeline, OwnPipeline])
def test_a_pipeline_that_the_project_lists_keeps_its_place(key):
    settings = with_addon(ITEM_PIPELINES={key: 700})
    assert list(settings.get_component_priority_dict_with_base("ITEM_PIPELINES").values()) == [700]


def test_a_later_addon_that_takes_the_item_processor_is_a_clash_too():
    settings = with_addon()
    settings.set("ITEM_PROCESSOR", "tests.harness.foreign.components.OwnProcessor", "addon")
    with pytest.raises(ArgumentError, match="OwnProcessor"):
        PageMiddleware(Crawler(Spider, settings))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"RRSPIDER_ITEMS": "record"}, "RRSPIDER_ITEMS.*did you mean 'records'"),
        ({"RRSPIDER_KEEPHTML": True}, "did you mean 'RRSPIDER_KEEP_HTML'"),
        ({"RRSPIDER_KEEP_HTML": "perhaps"}, "must be 0 or 1"),
        ({"RRSPIDER_DATA_FIELD": "html"}, "four different names"),
    ],
)
def test_a_wrong_setting_is_named(values, message):
    settings = defaults.completed(Settings(values))
    with pytest.raises(ArgumentError, match=message):
        AddonMode(Crawler(Spider), settings)
        FieldNames.from_settings(settings)


def test_a_page_can_be_copied_and_can_travel_in_a_request_under_jobdir():
    response = HtmlResponse(URL, body=b"<p>Hello", request=Request(URL, callback=lambda response: None))
    page = Page.from_response(response, response="mine", tags=["new"])
    assert page == {"url": URL, "html": "<p>Hello", "response": "mine", "tags": ["new"]}
    for twin in (page.copy(), copy.copy(page), copy.deepcopy(page), pickle.loads(pickle.dumps(page))):
        assert type(twin) is Page and twin == page
    assert copy.deepcopy(page)["tags"] is not page["tags"]
    assert Page.from_response(Response(URL, body=b"%PDF-"))["html"] == b"%PDF-"


@pytest.mark.parametrize("classes", [None, [Page], ["rrspider.Page"]])
def test_a_page_gives_plain_dicts_unless_a_feed_asks_for_pages(classes):
    made = page_class(Settings({"FEEDS": {"a.jsonl": {"item_classes": classes}}}))(url=URL)
    assert ItemFilter({"item_classes": classes}).accepts(made) and (type(made) is dict) == (classes is None)


def test_a_csv_feed_of_pages_is_flat_and_any_other_stays_as_scrapy_writes_it():
    def written(item):
        exporter = ProjectCsvExporter(file := BytesIO())
        exporter.start_exporting()
        exporter.export_item(item)
        exporter.finish_exporting()
        return file.getvalue().decode().splitlines()

    page = {"template": "a.test/p", "data": {"title": "Jug", "tags": ["a", "b"]}}
    assert written(page) == ["template,title,tags", "a.test/p,Jug,a | b"]
    assert written({"title": "Jug", "tags": ["a", "b"]}) == ["title,tags", 'Jug,"a,b"']
