import pytest

from rrspider.extraction.templates import Role, name_for
from rrspider.parsing.documents import parse

JOB = '<script type="application/ld+json">{"@type": "JobPosting", "title": "Cook"}</script><h1>Cook</h1>'


@pytest.mark.parametrize(
    ("paths", "html", "options", "name"),
    [
        (["a/1", "b/2"], JOB, {}, "job_posting"),
        (["en-gb/recipes/soup/", "en-gb/recipes/pie/"], "", {}, "recipe"),
        (["p/1", "p/2"], "", {"fields": ["sale_price"]}, "product"),
        (["a-members.html", "b-members.html"], "", {}, "members"),
        (["lamps", "rugs"], '<body id="manual-page">', {}, "manual"),
        (["categories/a", "categories/b"], "", {"role": Role.LIST}, "category"),
        (["books/page-1", "books/page-2"], "", {"role": Role.LIST}, "book_list"),
        (["catalogue/a", "catalogue/b"], "", {"fields": ["price"]}, "product"),
        (["cars/a", "cars/b"], "", {"fields": ["price"]}, "car"),
        (["1", "2"], "", {"role": Role.LIST, "fields": ["cards.price"], "main_list": "cards"}, "product_list"),
        (["1", "2"], "", {"role": Role.LIST, "main_list": "posts"}, "post_list"),
        (["p/1/reviews/add", "p/2/reviews/add"], "<form><textarea>", {"role": Role.UTILITY}, "review_form"),
        (["accounts/login/"], "<form><input type=password>", {"role": Role.UTILITY}, "login"),
        ([""], "", {}, "home"),
        (["about-us.html"], "", {}, "about_us"),
        (["%D1%82%D0%BE%D0%B2%D0%B0%D1%80/1", "товар/2"], "", {}, "товар"),
        (["1", "2"], "", {}, "page"),
        (["1", "2"], "", {"role": Role.LIST, "taken": {"list", "list_2"}}, "list_3"),
        (["..%2F..%2Fetc%1B/1", "..%2F..%2Fetc%1B/2"], "", {}, "etc"),
    ],
)
def test_name(paths, html, options, name):
    documents = [parse(html or "<p>", f"https://a.example/{path}") for path in paths]
    assert name_for(documents, **{"role": Role.THING} | options) == name
