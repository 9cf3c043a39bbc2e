"""The review as a user goes through it, in Chromium."""

import shutil
from contextlib import ExitStack
from html import escape
from threading import Thread

import openpyxl
import pytest

from rrspider.demo import Shop
from rrspider.extraction import Options, StoredCrawl
from rrspider.middlewares.browser.launch import PROGRAMS
from rrspider.review.server import serving
from tests.harness.stored import store

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = next(filter(None, map(shutil.which, PROGRAMS)), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")

FLAGS = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"
MILLISECONDS = 90_000  # only so that a hang ends
expect = playwright.expect
expect.set_options(timeout=MILLISECONDS)


class User:
    def __init__(self, tab):
        self.tab = tab
        self.page = tab.frame_locator("#page")
        self.message = tab.locator("#message")
        self.source = self.page.locator("[data-mark=source]")

    def press(self, *keys):
        for key in keys:
            self.tab.keyboard.press(key)
            self.tab.wait_for_selector("body:not(.busy)")

    def type(self, text):
        self.tab.keyboard.type(text)
        self.press("Enter")

    def heading(self, path):
        return self.tab.locator(f'th[data-column="{path}"]')

    def cells(self, path):
        return self.tab.locator(f".cells tbody td:nth-child({self.heading(path).evaluate('th => th.cellIndex') + 1})")


@pytest.fixture
def review(open_session):
    """review(folder) opens the review. Whatever the test does, no script may fail and nothing else may be asked for."""
    problems = []
    with ExitStack() as stack:

        def start(folder):
            session = open_session(folder)
            server, url = stack.enter_context(serving(session, 0))
            Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
            stack.callback(server.shutdown)
            chromium = stack.enter_context(playwright.sync_playwright()).chromium
            browser = stack.enter_context(chromium.launch(executable_path=CHROMIUM, args=FLAGS.split()))
            tab = browser.new_page(viewport={"width": 1280, "height": 640})
            tab.set_default_timeout(MILLISECONDS)
            own = (url.partition("?")[0], "data:", "blob:")
            tab.on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
            tab.on("response", lambda response: response.status < 500 or problems.append(response.url))
            tab.on("pageerror", problems.append)
            tab.goto(url)
            stack.callback(lambda: print("The last message:", tab.inner_text("#message")))
            return User(tab), session

        yield start
    assert problems == []


def test_from_the_worst_site_to_a_download(review, crawl, tmp_path):
    file = tmp_path / "rrspider.toml"
    file.write_text("# Ours.\nversion = 1\n")
    user, session = review(crawl)
    tab, terse, products = user.tab, Shop(3, 8).products, Shop(products=12).products
    expect(tab.locator("h1")).to_contain_text("need a look")
    expect(tab.locator(".overview tbody tr").first).to_contain_text("blocked (HTTP 403)")

    # A gap in the schema leads to a page, and a part of a sentence on it becomes the field.
    tab.get_by_role("link", name="One schema").click()
    tab.get_by_label("Fields").fill("title, sku")
    user.press("Enter")
    tab.get_by_title("Teach sku on terse.test").click()
    user.page.get_by_text("Ask for").click()
    expect(user.cells("sku").first).to_contain_text("Ask for")
    tab.get_by_label("Value", exact=True).fill("XX-1")
    user.press("Enter")
    expect(user.message).to_contain_text("'XX-1' is not on")
    tab.get_by_label("Value", exact=True).fill(terse[0].sku)
    user.press("Enter")
    expect(user.message).to_contain_text("Taught sku by 1 example: it fills 8 of 8 rows")
    expect(user.cells("sku")).to_have_text([one.sku for one in terse])
    assert file.read_text() == "# Ours.\nversion = 1\n"
    user.press("Control+s")
    expect(user.message).to_contain_text("Saved 1 change")

    # The page follows the keys, and a column is renamed, dropped, taken in and dropped again without the mouse.
    tab.get_by_role("link", name="Sites").click()
    tab.get_by_role("link", name="shop.test").click()
    user.cells("sku").first.click()
    user.press("ArrowDown")
    expect(user.source).to_have_text(products[1].sku)
    expect(user.heading("price")).to_contain_text("price · 100%")
    user.press("F2")
    user.type("item no")
    expect(user.heading("item_no")).to_be_visible()
    user.heading("material").click()
    user.press("Delete")
    expect(user.heading("material")).to_have_count(0)
    tab.get_by_text("Left out").first.click()
    tab.get_by_role("button", name="Take in material").click()
    expect(user.cells("material")).to_have_text([one.material for one in products])
    user.press("Control+z")
    expect(user.heading("material")).to_have_count(0)

    # In a list of records a cell leads to its own record, and a click corrects the column in all of them.
    reviews = [one for product in products for one in product.reviews]
    tab.get_by_role("link", name="reviews").click()
    user.cells("reviews.author").nth(1).click()
    expect(user.source).to_have_text(reviews[1].author)
    user.press("e")
    user.page.locator("time").first.click()
    expect(user.cells("reviews.author")).to_contain_text([f"{one.day:%B %Y}" for one in reviews])
    user.press("Escape", "Control+z")
    expect(user.cells("reviews.author")).to_have_text([one.author for one in reviews])

    tab.get_by_role("link", name="category").click()
    tab.get_by_role("button", name="Drop template").click()
    expect(tab.locator("#sheet")).to_contain_text("is dropped")
    file.write_text(file.read_text() + "# Theirs.\n")
    user.press("Control+s")
    expect(user.message).to_contain_text("edited meanwhile")
    user.press("Control+s")
    expect(user.message).to_contain_text("Saved 3 changes")
    assert "# Ours." in file.read_text() and "# Theirs." in file.read_text()
    stored_crawl = StoredCrawl(session.states[0], Options(fixes=file))
    assert [page.data["item_no"] for _, page in stored_crawl.pages("shop.test/product")] == [p.sku for p in products]
    assert tab.evaluate("document.body.scrollWidth <= innerWidth && document.body.scrollHeight <= innerHeight")

    tab.get_by_text("Download").click()
    with tab.expect_download() as download:
        tab.get_by_role("link", name="One schema as Excel").click()
    download.value.save_as(tmp_path / download.value.suggested_filename)
    heading, *rows = openpyxl.load_workbook(tmp_path / "tables.xlsx").worksheets[0].values
    assert {row[heading.index("sku")] for row in rows} >= {one.sku for one in terse}


def test_a_second_example_refines_a_new_list_is_taught_and_a_site_s_text_stays_text(review, serve, tmp_path):
    beacon = serve()
    url, title = beacon.url("/seen"), "'\"></td><img src=x onerror=window.ran=1><script>window.ran=1</script>"

    def page(n):
        # On the first page the `u` has the same text as the code, so only the click tells which is meant.
        code = f'<b class="now">K{n}</b>' if n % 2 else f'<i class="soon">K{n}</i>'
        notes = "".join(f"<li><cite>Writer {n}{k}</cite> <em>Note {n}{k}</em></li>" for k in range(1 + n % 3))
        return (
            f"<link rel=stylesheet href={url}><style>h1 {{ background: url({url}) }}</style><body onload=top.ran=1>"
            f"<script>top.ran=1; fetch('{url}')</script><h1>{escape(title)}{n}</h1><u>K{n * n}</u><p>{code}</p>"
            f"<img src={url}?{n} onerror=top.ran=1><iframe src={url}></iframe><ol>{notes}</ol><a href={url}>Away</a>"
        )

    store(tmp_path / "state", {f"https://a.test/p/{n}": page(n) for n in range(1, 7)})
    user, _ = review(tmp_path / "state")
    tab = user.tab
    tab.get_by_role("link", name="a.test").click()
    tab.locator(".tabs a").first.click()
    user.cells("title").first.click()
    expect(user.source).to_have_text(f"{title}1")
    expect(user.cells("title").first).to_have_text(f"{title}1")

    user.page.get_by_text("Away").click()
    user.page.locator("b.now").click()
    user.type("batch")
    expect(user.cells("batch")).to_have_text(["K1", "", "K3", "", "K5", ""])
    tab.get_by_role("button", name="Show an empty one").click()
    user.page.locator("i.soon").click()
    expect(user.message).to_contain_text("Taught batch by 2 examples: it fills 6 of 6 rows")
    expect(user.cells("batch")).to_have_text([f"K{n}" for n in range(1, 7)])

    user.press("Escape")
    user.page.get_by_text("Writer 20").click()
    tab.get_by_label("In a new list").check()
    tab.get_by_placeholder("such as reviews").fill("talk")
    tab.get_by_label("Column", exact=True).fill("who")
    user.press("Enter", "Escape")
    user.page.get_by_text("Note 21").click()
    user.type("says")
    expect(user.cells("talk.says")).to_have_text([f"Note {n}{k}" for n in range(1, 7) for k in range(1 + n % 3)])
    assert (tab.evaluate("window.ran"), beacon.log) == (None, [])
