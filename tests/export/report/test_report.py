import shlex
import shutil
from html import escape

import pytest
from selectolax.lexbor import LexborHTMLParser

from rrspider.crawl.refresh.visits import Visits
from rrspider.demo import Shop
from rrspider.export.report import survey, write_report
from rrspider.state import State, Verdict
from tests.harness.stored import SITE, shop_pages, store

FLAGS = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
AT = 1_700_000_000


def report_on(folder):
    with State(folder, write=False) as state:
        write_report(survey([state]), folder / "report.html")
    return folder / "report.html"


def cells(node):
    return [" ".join(cell.text().split()) for cell in node.css("th, td")]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """A good shop, one that has lost its SKUs, and a site that refused us."""
    folder, shop = tmp_path_factory.mktemp("state"), Shop(products=15)
    broken = shop_pages(Shop(2, 15), "https://z.test")
    store(folder, shop_pages(shop) | broken, at=AT)
    store(folder, {url: "\n".join(x for x in html.splitlines() if "SKU" not in x) for url, html in broken.items()})
    with State(folder, write=True) as state:
        state.site_stats["y.test"].skip("blocked (HTTP 403)", "https://y.test/")
        record = state.site_stats["shop.test"]
        record.pages = record.templates["shop.test/product"] = 15
        record.skip("a trap: nothing new in /events/**", f"{SITE}/events/2099")
        record.changes["changed"] += 1
        record.told.append({"url": f"{SITE}/p", "change": "changed", "diff": {"price": ["£9.00", "£7.00"]}})
        state.site_stats.save()
        state.pages.judge(state.pages.put(f"{SITE}/gone", f"{SITE}/gone", b"", fetched_at=AT), Verdict.JUNK, 0.97)
        Visits(state.db, 0).add(state.pages.get(SITE + shop.products[0].path).id, AT, AT + 7 * 86400, changed=True)
    return LexborHTMLParser(report_on(folder).read_text("utf-8"))


def test_the_worst_sites_come_first_with_their_reasons(report):
    rows = [cells(row)[:3] for row in report.css(".overview tbody tr")]
    assert rows[:2] == [
        ["Failed", "y.test", "blocked (HTTP 403)"],
        ["Field lost", "z.test", "product no longer gives sku"],
    ]
    assert rows[2][:2] == ["Good", "shop.test"]


def test_a_template_shows_rows_fields_commands_its_wrapper_and_a_page(report):
    (template,) = [node for node in report.css(".template") if node.css_first("b").text() == "shop.test/product"]
    fields = {row[0]: row[1:] for row in map(cells, template.css(".fields tbody"))}
    shop = Shop(products=15)
    assert fields["price"][:2] == ["price", "100%"]
    assert fields["reviews.date"][:2] == ["date", "100%"]
    assert fields["brand"][:3] == ["text", f"{sum(bool(p.brand) for p in shop.products) / 15:.0%}", "its label"]
    first = shop.products[0]
    assert fields["sku"][-1] == f"rrspider fix shop.test/product sku --example {SITE}{first.path} {first.sku}"
    assert first.title in cells(template.css_first(".rows tbody"))
    assert "#PCDATA" in template.css_first("pre").text()
    assert 'data-field="price"' in template.css_first("iframe").attributes["srcdoc"]


def test_it_lists_junk_traps_changes_and_freshness(report):
    assert f"rrspider junk mark {SITE}/gone ok" in report.css_first("#dropped + details").text()
    assert cells(report.css_first("#traps + div tbody")) == [
        "shop.test",
        "nothing new in /events/**",
        "1",
        "/events/2099",
    ]
    assert [report.css_first(tag).text() for tag in ("del", "ins")] == ["£9.00", "£7.00"]
    assert ["shop.test", "", "1", "1"] in [cells(row)[:4] for row in report.css("#freshness + div tr")]


def test_a_state_without_pages_gives_a_report_too(tmp_path):
    State(tmp_path, write=True).close()
    assert "Nothing has been crawled" in report_on(tmp_path).read_text("utf-8")


def test_the_command_names_the_state_folder_in_its_advice_and_spares_other_files(tmp_path, shell):
    store(tmp_path / "my state", shop_pages(Shop(products=6)))
    shell.run("report", "-s", "RRSPIDER_STATE=my state")
    command = LexborHTMLParser((tmp_path / "report.html").read_text("utf-8")).css_first(".command").text()
    assert shlex.split(command)[-2:] == ["-s", "RRSPIDER_STATE=my state"]
    assert ".html" in shell.run("report", "sites.txt", status=2).stderr


def test_in_chromium_a_hostile_site_runs_nothing_and_loads_nothing(tmp_path, serve):
    sync_playwright = pytest.importorskip("playwright.sync_api").sync_playwright
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("no Chromium on PATH")
    beacon = serve()
    url = beacon.url("/seen")
    title = "$(x) '\"></iframe><script>x()</script>"
    page = (
        f"<link rel=stylesheet href={url}><style>@import '{url}'; h1 {{ background: url({url}) }}</style>"
        f"<script>console.log('ran'); fetch('{url}')</script><body onload=console.log('ran')><h1>{escape(title)}%d</h1>"
        f"<p class=price>£%d.50</p><img src={url}?%d onerror=console.log('ran')><iframe src={url}></iframe>"
    )
    store(tmp_path, {beacon.url(f"/p/{n}"): page % (n, n, n) for n in range(1, 7)})

    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=chromium, args=FLAGS.split()).new_page()
        requests, messages = [], []
        tab.on("request", lambda request: requests.append(request.url))
        tab.on("console", lambda message: messages.append(message.text))
        tab.goto(report_on(tmp_path).as_uri())
        tab.locator("iframe").scroll_into_view_if_needed()
        marked = tab.frame_locator("iframe").locator("[data-field=title]")
        assert marked.inner_text() == f"{title}1"
        assert marked.is_visible()
        assert shlex.split(tab.locator(".fields .command").first.text_content())[-1] == f"{title}1"
        assert tab.evaluate("document.scripts.length") == 0
        assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert [each for each in requests if not each.startswith(("file:", "data:"))] == []
    assert (beacon.log, [text for text in messages if "ran" in text.split() or "Content Security" in text]) == ([], [])
