import pytest

from rrspider.extraction.router import Drift
from rrspider.parsing.documents import parse

BEFORE = {"name": "Kettle", "price": "£10", "brand": "Corvina"}


@pytest.mark.parametrize(
    ("now", "text", "strained", "displaced"),
    [
        ({"price": "£12"}, "", True, []),  # a new price
        ({"price": "£8", "was": "£10"}, "£10", True, []),  # a sale
        ({"price": None}, "", True, []),  # removed
        ({"price": None}, "Only £10", True, ["price"]),  # missed
        ({"brand": None}, "Corvina kettles", False, []),  # removed, and named in the text by chance
        ({"price": "Free delivery", "brand": "£10"}, "Corvina", True, ["price", "brand"]),  # a row was inserted
        ({"price": "Corvina", "brand": None}, "", False, ["brand"]),  # a row was removed
    ],
)
def test_displaced(now, text, strained, displaced):
    assert Drift(BEFORE, BEFORE | now, parse(f"<p>{text}")).displaced(strained=strained) == displaced


def test_a_page_survives_if_its_values_are_still_on_it():
    nothing = dict.fromkeys(BEFORE)
    assert Drift(BEFORE, nothing, parse("<h2>Kettle</h2><i>£<b>10</b></i>")).survives
    assert not Drift(BEFORE, nothing, parse("<h2>Not found</h2>")).survives
