"""What makes a site one to check."""

import pytest

from rrspider.export.report import survey
from rrspider.state import State
from tests.harness import pages
from tests.harness.stored import SITE, store


def findings(folder, routes):
    store(folder, {SITE + path: html for path, html in routes.items()})
    with State(folder, write=False) as state:
        return [finding.text for site in survey([state]).sites for finding in site.findings]


def test_a_plain_shop_is_good(tmp_path):
    assert findings(tmp_path, pages.shop(8)) == []


def test_pages_with_one_row_between_them_are_named(tmp_path):
    copies = {f"/p/{n}-copy": pages.product(n).replace("</body>", f"<!-- {n} --></body>") for n in (1, 2, 3, 4)}
    assert findings(tmp_path, pages.shop(8) | copies) == ["33% of the product pages repeat another page's row"]


@pytest.mark.parametrize(
    ("total", "found"), [(50, ["incomplete: 10 of the 50 rows that https://shop.test/ states"]), (10, [])]
)
def test_a_list_that_says_it_has_more_is_named(tmp_path, total, found):
    listing = pages.listing(range(1, 11)).replace("</body>", f"<p>Showing 1–10 of {total}</p></body>")
    assert findings(tmp_path, {"/": listing}) == found
