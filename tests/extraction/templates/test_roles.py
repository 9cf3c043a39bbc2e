import pytest

from rrspider.extraction.templates import Role
from rrspider.extraction.templates.roles import utility_of
from rrspider.parsing.documents import parse
from tests.harness import store
from tests.harness.store import SITE, details, listings, products

REVIEW_FORM = '<form method="post"><input name="title"><textarea name="body"></textarea></form>'
LOGIN_FORM = '<form><input name="user"><input type="password"></form>'
ARTICLE = f"<h1>About it</h1><p>{'A sentence of the article. ' * 20}</p>"
CARDS = "<ul>" + "".join(f'<li><a href="/p/{n}">Copper kettle {n}</a> £{n}.50</li>' for n in range(9)) + "</ul>"


@pytest.mark.parametrize(
    ("path", "html", "kind"),
    [
        ("/wp-login.php?redirect_to=x", LOGIN_FORM, "login"),
        ("/orders", f"<title>Sign in</title>{LOGIN_FORM}", "login"),
        ("/warenkorb/", "<p>Leer</p>", "basket"),
        ("/search", "<form><input name=q></form>", "search"),
        ("/p/7/write-a-review", ARTICLE + REVIEW_FORM, "form"),
        ("/wiki.php?id=tea&do=edit", REVIEW_FORM, "form"),
        ("/search?q=kettle", CARDS, None),
        ("/category/new", CARDS + REVIEW_FORM, None),
        ("/p/new-kettle", f"<h1>New kettle</h1>{REVIEW_FORM}", None),
        ("/report/7", ARTICLE + REVIEW_FORM, None),
        ("/wiki/Password", f"{ARTICLE}<form><input name=q></form>", None),
        ("/p/7", f"<h1>Kettle</h1>{LOGIN_FORM}", None),
        ("/?cart=1", ARTICLE, None),
    ],
)
def test_a_utility_page_is_told_by_its_address_and_its_content(path, html, kind):
    assert utility_of(parse(html, SITE + path)) == kind


def test_a_form_that_repeats_a_product_is_no_product_and_roles_are_stored(bench):
    goods = products(12)
    forms = {f"{one.url}/reviews/add": store.detail(one, extra=REVIEW_FORM) for one in goods}
    found = bench.crawl(details(goods[:2]) | forms | details(goods[2:]) | listings(goods))
    assert {(found[url].template.rpartition("/")[2], found[url].role) for url in forms} == {("review_form", "utility")}
    assert {found[one.url].role for one in goods} == {Role.THING}
    assert {found[url].role for url in listings(goods)} == {Role.LIST}
    assert {template.role for template in bench.stored_crawl().templates()} == set(Role)
