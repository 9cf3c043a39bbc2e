"""The shipped model's verdicts, and what company and marks do to them."""

from math import log, sqrt

import pytest

from rrspider.junk import Counts, Judge, JunkKind, Mark, Neighbours, features_of
from rrspider.parsing.documents import parse
from tests.harness import junk, pages

COUNTS = Counts.shipped()
JUDGE = Judge(COUNTS)
JUNK = {
    "parked": [junk.parked(), junk.bare("Domain kaufen", "<h1>Diese Domain steht zum Verkauf</h1>")],
    "error": [junk.SOFT_404, junk.bare("404", "<p>抱歉，页面不存在</p>"), junk.bare("Erreur", "Page introuvable")],
    "blocked": [junk.challenge(), junk.bare("Access denied", "Your IP address has been blocked.")],
    "placeholder": [junk.PLACEHOLDER, junk.bare("Welcome to nginx on Debian!", "Further configuration is required.")],
    "spam": [junk.PILLS, junk.REPLICAS, junk.FARM],
}
CASES = [(kind, html) for kind, htmls in JUNK.items() for html in htmls]
PROSE = (
    "The council met on Tuesday to discuss the new library, which opens in spring. Parents asked for longer hours, "
    "and the chair thanked the volunteers for their work. Our recipe this week is a lentil soup with garlic. "
)


@pytest.mark.parametrize(("kind", "html"), CASES, ids=[kind for kind, _ in CASES])
def test_junk_is_told_with_its_kind(kind, html):
    assert JUDGE.judge(parse(html)).kind == kind


@pytest.mark.parametrize(
    "html",
    [
        pages.product(404),
        pages.listing(range(5)),
        pages.page("May 2040", "<h1>May 2040</h1><p>Nothing is on this month.</p>"),
        pages.page("Search", "<h1>Search</h1><p>No results were found.</p>"),
        pages.page("Log in", "<form>Please sign in.<input type=password></form>"),
        junk.medicine(1, "Sildenafil 25 mg"),
        junk.bare("Qwzx", "Vbnm"),
        junk.bare("", ""),
        junk.bare("Shop", "<div id=root></div><noscript>Please enable JavaScript.</noscript>"),
    ],
    ids=range(9),
)
def test_short_and_empty_pages_are_kept(html):
    assert not JUDGE.judge(parse(html)).is_junk


@pytest.mark.parametrize("html", [junk.parked(), junk.SOFT_404, junk.challenge(), junk.PILLS], ids=range(4))
@pytest.mark.parametrize("padding", [f"<p hidden>{PROSE * 9}</p>", f"<p>{PROSE * 9}</p>"], ids=["hidden", "visible"])
def test_padding_does_not_save_junk(html, padding):
    assert JUDGE.judge(parse(html.replace("</body>", f"{padding}</body>"))).is_junk


def test_documents_are_not_judged_but_a_bare_notice_is():
    notice = "404 Not Found. The requested page was not found on this server.\n\n"
    assert JUDGE.judge(parse(notice.encode())).is_junk
    assert not JUDGE.judge(parse(notice.encode() * 20)).is_junk
    assert not JUDGE.judge(parse(f"<?xml version='1.0'?><note>{notice}</note>".encode())).is_junk


def test_good_company_raises_the_threshold():
    document = parse(junk.spammy_medicine(1))
    assert JUDGE.judge(document, lambda _: Neighbours(site=50)).is_junk
    assert not JUDGE.judge(document, lambda _: Neighbours(site=50, template=50)).is_junk
    assert not Judge(COUNTS, threshold=100).judge(document).is_junk


def test_a_junk_mark_takes_pages_like_it_and_spares_the_rest_of_the_site():
    shop = [parse(pages.product(number)) for number in range(8)]
    marked = features_of(parse(junk.retired("oak bench")))
    judge = Judge(COUNTS, marks={"http://a.example/1": Mark.of(JunkKind.ERROR, marked, list(map(features_of, shop)))})
    assert judge.judge(parse(pages.product(9), "http://a.example/1")).is_junk
    assert judge.judge(parse(junk.retired("slate tray")), lambda _: Neighbours(99, 99)).mark == "http://a.example/1"
    assert all(judge.judge(page).score < JUDGE.judge(page).score + 0.5 for page in shop)


def test_an_ok_mark_changes_the_counts_for_other_pages():
    mark = Mark.of(JunkKind.OK, features_of(parse(junk.spammy_medicine(1))), [])
    judge = Judge(COUNTS, marks={"http://a.example/1": Mark.from_json(mark.to_json())})
    other = parse(junk.medicine(2, "Generic Viagra 50 mg", "Buy cheap pills online from a registered chemist."))
    assert JUDGE.judge(other).is_junk
    assert not judge.judge(other).is_junk and judge.judge(other).mark is None


def test_verdicts_teach_nothing():
    before = JUDGE.judge(parse(junk.PILLS))
    for _, html in CASES:
        JUDGE.judge(parse(html))
    assert JUDGE.judge(parse(junk.PILLS)) == before == Judge(COUNTS).judge(parse(junk.PILLS))


@pytest.mark.parametrize(("kind", "html"), CASES, ids=[kind for kind, _ in CASES])
def test_appended_paragraphs_hardly_lower_a_score(kind, html):
    padded = html.replace("</body>", f"<p>{PROSE * 2}</p>" * 5 + "</body>")
    assert JUDGE.judge(parse(padded)).score > JUDGE.judge(parse(html)).score * 0.6 - 1


def test_a_products_name_in_the_title_does_not_condemn_its_manual():
    for product in ("Apache HTTP Server", "nginx", "Apache Tomcat", "WordPress", "Cloudflare"):
        assert not JUDGE.judge(parse(junk.bare(f"Logging - {product}", f"<h1>Logging</h1><p>{PROSE}</p>"))).is_junk


def test_a_model_of_the_first_release_keeps_its_weights():
    rows = {"gone": (0, 0, 0, 30, 0, 0), "kettle": (30, 0, 0, 0, 0, 0)}
    old = Counts.loads(Counts.of(dict.fromkeys(("title", "heading", "lead", "text", "links", "shape"), rows)).dumps())
    judgement = Judge(old).judge(parse("<title>Gone</title><p>Gone"))
    points = (2.5 + 0.9 + 0.85) * (log(30.4 / 0.4) - 1) / sqrt(6)
    assert judgement[:2] == ("error", pytest.approx(0.15 + points))


def test_a_help_article_about_an_error_is_no_error_page():
    steps = (
        "<h2>Why it happens</h2><p>The error 404, page not found, means that the requested URL was not found on this "
        "server. The page may have been moved or deleted, or the address may be mistyped. Sorry pages of this kind are "
        "also shown when access is denied.</p><h2>What to do</h2><p>Check the URL and try again, or go back to the "
        "home page. If the page you are looking for still does not exist, ask the owner of the site to restore it, or "
        "to add a redirect from the old address.</p>"
    )
    assert JUDGE.judge(parse(pages.page("404 Not Found", f"<h1>404 Not Found</h1>{steps}"))).kind == JunkKind.OK
