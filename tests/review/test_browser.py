"""The review as a user goes through it, in Chromium."""

import re
import shutil
import zipfile
from contextlib import ExitStack
from html import escape
from threading import Thread

import openpyxl
import pytest

from rrspider.demo import Shop
from rrspider.extraction import Options, StoredCrawl
from rrspider.middlewares.browser.launch import PROGRAMS
from rrspider.review.server import serving
from rrspider.state import State
from tests.harness.stored import shop_pages, store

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


def lamp(n):
    """A lamp's maker is in a link, or else behind a label. Every fourth has no colour."""
    maker = f"Maker {'ABCDEFG'[n % 7]}x"
    brand = f'<a id="by" href="/by">Visit the {maker} Store</a>' if n % 3 else f"<p><span>Made by: {maker}</span></p>"
    colour = f'<p class="colour">Shade {n % 5}</p>' if n % 4 else ""
    story = " ".join(f"Word{n}x{k}" for k in range(60))
    return (
        f'<main><h1>Lamp number {n}</h1>{brand}<p class="price">${200 - n}.00</p>{colour}'
        f'<p class="sku">L-{n:03}</p><p class="description">{story}</p></main>'
    )


@pytest.fixture(scope="module")
def lamps(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lamps")
    store(folder, {f"https://lamps.test/p/{n}": lamp(n) for n in range(1, 131)})
    return folder


def open_lamps(review, folder):
    user, session = review(folder)
    user.tab.get_by_role("link", name="lamps.test").click()
    expect(user.tab.locator("#count")).to_contain_text("of 130 rows from 130 pages")
    return user, session


def test_every_row_can_be_reached_and_read_whole(review, lamps, tmp_path):
    user, _ = open_lamps(review, shutil.copytree(lamps, tmp_path / "state"))
    tab = user.tab
    while tab.get_by_label("Next rows").is_enabled():
        tab.get_by_label("Next rows").click()
        user.press("Shift")
    user.cells("description").last.click()
    expect(tab.locator("#whole")).to_contain_text("Word130x59")
    user.press("v")
    expect(tab.locator("#whole")).to_be_focused()
    tab.reload()
    expect(user.source).to_contain_text("Word130x59")

    user.cells("price").first.click()
    user.press("s")
    expect(user.cells("title").first).to_have_text("Lamp number 130")  # $70 is less than $100
    user.press("/")
    user.type("l-077")
    expect(user.cells("title")).to_have_text(["Lamp number 77"])
    tab.get_by_label("Search the rows").fill("")
    user.press("Enter")
    user.heading("colour").click()
    tab.get_by_role("button", name="Show the empty ones").click()
    expect(user.cells("colour")).to_have_text([""] * 32)

    store(tmp_path / "state", {"https://lamps.test/p/131": lamp(131)})
    expect(tab.locator("#stale")).to_be_visible()
    tab.route("**/pulse*", lambda route: route.abort())
    expect(user.message).to_contain_text("The review has ended")


def test_small_slips_lose_nothing(review, lamps, tmp_path):
    user, _ = open_lamps(review, lamps)
    tab, columns = user.tab, user.tab.locator("th[data-column]")
    count = columns.count()
    user.heading("colour").click()
    tab.get_by_role("button", name="Drop", exact=True).dblclick()
    user.press("Shift")
    assert columns.count() == count - 1
    user.press("Control+z")
    expect(user.heading("colour")).to_be_visible()
    user.press("Control+y")
    expect(user.heading("colour")).to_have_count(0)

    for name, typed, key in [("sku", "Part no. 1", "Tab"), ("price", "cost", "Control+s")]:
        user.heading(name).click()
        user.press("F2")
        tab.keyboard.type(typed)
        user.press(key)
    expect(user.message).to_contain_text("Saved 3 changes")
    assert all(name in (tmp_path / "rrspider.toml").read_text() for name in ('"Part_no_1"', '"cost"'))


def test_examples_add_up_across_saves_and_renames(review, lamps):
    user, _ = open_lamps(review, lamps)
    tab = user.tab
    user.cells("title").nth(2).click()
    user.page.get_by_text("Made by: Maker Dx").click()
    expect(tab.get_by_label("Value", exact=True)).to_have_value("Maker Dx")
    user.type("firm")
    expect(user.message).to_contain_text("fills 43 of 130 rows")
    user.page.get_by_text("L-003").click()  # a second click on that page is for another column
    expect(tab.get_by_label("Column", exact=True)).to_have_value("")
    user.press("Escape", "Control+s")
    user.heading("firm").click()
    user.press("F2")
    user.type("works")

    user.cells("works").first.click()
    expect(user.page.locator("h1")).to_have_text("Lamp number 1")
    user.press("e")
    user.type("Maker Bx")
    expect(user.message).to_contain_text("by 2 examples: it fills 130 of 130 rows")
    expect(user.message).to_contain_text("It changes 0 and empties 0")
    expect(user.cells("works").nth(2)).to_have_text("Maker Dx")

    tab.get_by_role("link", name="One schema").click()
    tab.get_by_label("Fields").fill("title, works, isbn")
    user.press("Enter")
    expect(tab.get_by_title("Show works on lamps.test")).to_contain_text("100%")
    tab.get_by_title("Teach isbn on lamps.test").click()
    tab.get_by_role("button", name="This site has no such field").click()
    expect(user.message).to_contain_text("Said that there is no isbn")
    tab.get_by_role("link", name="One schema").click()
    expect(tab.get_by_title("Teach isbn on lamps.test")).to_contain_text("The site has none")


def test_a_list_is_narrowed_and_the_highlight_is_on_the_cell_s_own_record(review, tmp_path):
    def page(n):
        tags = "".join(f'<a class="tag" href="/t/{n}{k}">Topic {n}{k}</a>' for k in range(2 + n % 2))
        more = f'<a class="tag more" href="/all/{n}">All {n + 10} topics</a>'
        notes = "".join(f'<li><b class="author">Ann</b><p>Note {n}{k} says a thing.</p></li>' for k in range(3 + n % 2))
        return f'<main><h1>Essay {n}</h1><div class="tags">{tags}{more}</div><ol class="comments">{notes}</ol></main>'

    store(tmp_path / "state", {f"https://a.test/p/{n}": page(n) for n in range(1, 9)})
    (tmp_path / "rrspider.toml").write_text(
        '["a.test/*"]\ntopics = {css = "a.tag", many = true}\n'
        'notes = {css = "ol li", records = true}\n"notes.who" = {css = "b"}\n'
    )
    user, _ = review(tmp_path / "state")
    tab = user.tab
    tab.get_by_role("link", name="a.test").click()
    tab.locator(".tabs a").first.click()
    user.cells("topics").first.click()
    user.press("e")
    tab.get_by_label("Not this one").check()
    user.page.get_by_text("All 11 topics").click()
    expect(user.message).to_contain_text("Taught topics")
    assert ["All" in text for text in user.cells("topics").all_inner_texts()] == [False] * 8
    expect(user.cells("topics").first).to_contain_text("Topic 12")

    tab.get_by_role("link", name="notes").click()
    user.cells("notes.who").nth(2).click()
    expect(user.source.locator("..")).to_contain_text("Note 12")


def test_downloads_names_in_use_and_outside_edits(review, crawl, tmp_path):
    user, _ = review(shutil.copytree(crawl, tmp_path / "state"))
    tab, file = user.tab, tmp_path / "rrspider.toml"
    tab.get_by_role("link", name="shop.test").click()
    for label, has_others in [("This site", False), ("All sites", True), ("This site", False)]:
        tab.get_by_text("Download", exact=True).click()
        with tab.expect_download() as download:
            tab.get_by_role("link", name=f"{label} as CSV").click()
        assert ("terse" in " ".join(zipfile.ZipFile(download.value.path()).namelist())) == has_others

    user.page.get_by_text(Shop(products=12).products[0].sku).first.click()
    user.type("price")
    expect(user.message).to_contain_text("There is a column price already")
    user.press("Escape")
    for name in ("sku", "material"):
        user.heading(name).click()
        user.press("F2")
        user.type("code")
    expect(user.message).to_contain_text("already has a field code")

    user.press("Control+s")
    file.write_text(file.read_text().replace('{rename = "code"}', '{css = "h1"}') + "# Ours.\n")
    user.press("Control+z", "Control+s")
    assert 'css = "h1"' in file.read_text() and "# Ours." in file.read_text()


def test_a_doubted_site_comes_first_with_its_reason_and_a_running_one_has_not_failed(review, tmp_path):
    def register(n):
        rows = "".join(f"<li><i>{k * 7 + n}</i> <u>{k}-{n}x</u> <s>q{k}{n}</s></li>" for k in range(12))
        return f"<main><ul>{rows}</ul></main>"

    unclear = {f"https://z.test/r/{n}": register(n) for n in range(4)}
    store(tmp_path / "state", shop_pages(Shop(products=12)) | unclear)
    with State(tmp_path / "state", write=True) as state:
        state.notes.set("latest", {"spider": "site", "started_at": 1_700_000_000, "finished_at": None})
        state.site_stats["slow.test"].skip("not found (HTTP 404)", "https://slow.test/a")
    user, _ = review(tmp_path / "state")
    expect(user.tab.locator("[data-incomplete]")).to_have_count(0)
    rows = user.tab.locator(".overview tbody tr")
    expect(rows).to_contain_text(["z.test", "shop.test"])
    expect(rows.filter(has_text="z.test")).to_contain_text(re.compile("Check.*columns have no name", re.S))
    expect(rows.filter(has_text="slow.test")).to_contain_text(re.compile("Check.*has not finished", re.S))
