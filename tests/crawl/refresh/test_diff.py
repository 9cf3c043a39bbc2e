from datetime import UTC, datetime

import pytest

from rrspider.crawl.refresh.changes import changed
from rrspider.crawl.refresh.conditional_requests import ValidatorSupport, unchanged
from rrspider.crawl.refresh.diff import TOKENS, Comparison

WEEK = Comparison(*(datetime(2031, 5, day, 12, tzinfo=UTC).timestamp() for day in (3, 10)))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (None, []),
        ("Generated Sat, 03 May 2031 12:00:12 GMT", "Generated Sat, 10 May 2031 12:00:59 GMT"),
        ("Prices as of 3 May 2031", "Prices as of 10 May 2031"),
        ("05/03/2031 2:00 pm", "05/10/2031 2:01 pm"),
        ("2031-05-03T12:00:00Z", "2031-05-10T12:00:00Z"),
        ("Posted an hour ago by Ann", "Posted 7 days ago by Ann"),
        ("Rendered in 0.031 s", "Rendered in 0.2 s"),
        ("https://a.example/1.jpg?v=1718000000", "https://a.example/1.jpg?v=1718600000"),
        ([{"text": "Good", "when": "2 days ago"}], [{"text": "Good", "when": "1 week ago"}]),
    ],
)
def test_what_changes_by_itself_is_no_change(old, new):
    assert WEEK.diff({"field": old}, {"field": new}) == {}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("£51.70", "£49.00"),
        ("In stock", None),
        (None, "Sale"),
        ("14 June 2031, 19:30", "14 June 2031, 20:00"),
        ("2031-06-14T19:30:00Z", "2031-06-21T19:30:00Z"),
        ("1:02:33", "1:04:10"),
        ("978-0-306-40615-7", "978-0-306-40616-4"),
        ("https://a.example/9f86d081884c7d659a2feaa0.jpg", "https://a.example/60303ae22b998861bce3b28f.jpg"),
        ("Ann, 2 days ago", "Bob, 2 days ago"),
        (["a"], ["a", "b"]),
        ([{"text": "Good"}], [{"text": "Bad"}]),
    ],
)
def test_a_value_that_changed_is_given_with_the_old_one(old, new):
    assert WEEK.diff({"field": old, "same": "x"}, {"field": new, "same": "x"}) == {"field": [old, new]}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Closes 3 June 2031 23:59:59", "Closes 9 June 2031 23:59:59"),
        ("3 May 2031, 16:10", "10 May 2031, 17:45"),
        ("9f86d081884c7d659a2feaa0c55ad015", "60303ae22b998861bce3b28f33eec1be"),
        ("https://a.example/buy?k=9f86d081884c7d659a2feaa0", "https://a.example/buy?k=60303ae22b998861bce3b28f"),
    ],
)
def test_a_time_or_a_token_is_a_change_unless_two_loads_differ_in_it(old, new):
    assert WEEK.diff({"field": old}, {"field": new}) == {"field": [old, new]}
    assert Comparison(WEEK.before, WEEK.after, {f"field{TOKENS}": 1}).diff({"field": old}, {"field": new}) == {}


def cards(*numbers, **prices):
    return [{"url": f"http://a.test/{n}", "name": f"No. {n}", "price": prices.get(f"of_{n}", "£5")} for n in numbers]


def test_a_list_is_compared_by_its_records_in_any_order():
    assert WEEK.diff({"cards": cards(1, 2, 3), "tags": ["a", "b"]}, {"cards": cards(3, 1, 2), "tags": ["b", "a"]}) == {}
    old, new = {"cards": cards(1, 2, 3)}, {"cards": cards(4, 3, 1, of_3="£4")}
    rows = changed({"data": new}, WEEK.diff(old, new), WEEK)["rows"]
    assert rows == {"cards": {"added": cards(4), "removed": cards(2), "changed": cards(3, of_3="£4")}}


def test_records_without_a_link_are_one_if_most_of_their_values_agree():
    ann, bob = ({"by": by, "on": on, "text": "Good"} for by, on in (("Ann", "1 May"), ("Bob", "2 May")))
    edited, another = ann | {"text": "Very good"}, bob | {"on": "9 May", "text": "Broken"}
    assert WEEK.rows([ann, bob], [another, edited], "reviews") == ([another], [bob], [(ann, edited)])


def test_a_rotating_record_hides_no_other_change_of_its_list():
    comparison = Comparison(volatile={"cards": 1})
    assert not comparison.diff({"cards": cards(8, 1, 2)}, {"cards": cards(9, 1, 2)})
    assert list(comparison.skipped) == ["cards"]
    for new in (cards(9, 1, 2, of_2="£4"), cards(9, 1), cards(9, 1, 3), cards(9, 1, 2, 3)):
        assert comparison.diff({"cards": cards(8, 1, 2)}, {"cards": new})


def test_two_values_that_swap_places_are_a_change_only_if_they_are_labelled():
    old, new = {"a": "Oak", "b": "Red", "price": "£5"}, {"a": "Red", "b": "Oak", "price": "£4"}
    assert list(Comparison(unlabelled={"a", "b"}).diff(old, new)) == ["price"]
    assert list(Comparison().diff(old, new)) == ["a", "b", "price"]


def test_validators_agree_only_if_there_are_some():
    assert unchanged({"etag": '"1"'}, {"etag": 'W/"1"', "last-modified": "then"})
    assert not unchanged({"etag": '"1"', "last-modified": "then"}, {"etag": '"2"', "last-modified": "then"})
    assert not unchanged({"etag": '"1"'}, {})


def test_head_is_for_sites_whose_validators_are_true_and_seldom_change():
    assert ValidatorSupport(needless=9, needed=1).favour_head()
    assert not any(
        habits.favour_head()
        for habits in (ValidatorSupport(1, 9), ValidatorSupport(9, false=1), ValidatorSupport(9, refused=1))
    )
