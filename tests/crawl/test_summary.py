from rrspider.crawl.summary import Summary
from rrspider.state.site_stats import SiteRecord


def shop(site, prices):
    record = SiteRecord(site, seed=True, pages=1 + len(prices))
    record.gave(f"{site}/home", [{"data": {"title": "Home", "price": None}}])
    for price in prices:
        record.gave(f"{site}/product", [{"data": {"title": "Jug", "price": price}}])
    return record


def test_the_grid_shows_the_template_that_answers_most():
    records = [shop("a.example", ["£1", "£2"]), shop("b.example", ["£1", None]), shop("c.example", [None])]
    lines = [line.split() for line in Summary(records, ["title", "price"], {}).lines()]
    assert ["a.example/home", "1", "page", "title"] in lines
    assert lines[-3:] == [["a.example", "100%", "100%"], ["b.example", "100%", "50%"], ["c.example", "100%", "-"]]


def test_sites_in_trouble_come_last_and_their_text_stays_text():
    blocked = SiteRecord("b.example", seed=True)
    blocked.skip("blocked \x1b[2J", "http://b.example/")
    lines = list(Summary([blocked, shop("a.example", ["£1"])], [], {"a.example/product": ["price"]}).lines())
    assert lines[-3:] == [
        "  ! a.example/product has lost: price",
        "b.example: 0 pages, 0 items  ! blocked  [2J",
        "  skipped 1: blocked  [2J",
    ]
