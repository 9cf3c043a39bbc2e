import pytest

from rrspider.crawl.options import CrawlOptions
from rrspider.errors import ArgumentError


def test_a_topic_makes_the_crawl_best_first_and_options_survive_json():
    options = CrawlOptions.parse({"topic": "birds", "max_pages": "5", "fields": "title, price,title", "deny": ""})
    assert options == CrawlOptions(strategy="best", topic="birds", max_pages=5, fields=("title", "price"))
    assert CrawlOptions.from_json(options.to_json()) == options


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"maxpages": "5"}, "did you mean 'max_pages'"),
        ({"items": "record"}, "did you mean 'records'"),
        ({"strategy": "zigzag"}, "use one of bfs, dfs, best"),
        ({"max_depth": "-1"}, "at least 0"),
        ({"max_pages": "ten"}, "whole number"),
        ({"allow": "("}, "not a regular expression"),
        ({"topic": "birds", "strategy": "dfs"}, "needs strategy=best"),
    ],
)
def test_a_wrong_argument_is_named(arguments, cause):
    with pytest.raises(ArgumentError, match=cause):
        CrawlOptions.parse(arguments)
