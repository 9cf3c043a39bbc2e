"""`rrspider fix` without its command line: whole templates, wildcards and new lists."""

import pytest

from rrspider.demo import Shop
from rrspider.errors import ArgumentError
from rrspider.export.exporter import Export, StoredPages
from rrspider.extraction import Options, StoredCrawl, items_of
from rrspider.extraction.fixes import Fixes
from rrspider.extraction.fixes.fixing import fix
from rrspider.extraction.fixes.proposals import Lesson, Request, propose
from rrspider.extraction.fixes.rule_induction import ExamplePage
from rrspider.extraction.ungrouped import loose_template
from rrspider.parsing.documents import Reader, parse
from rrspider.state import State
from tests.harness.stored import shop_pages, store

PRODUCT, CATEGORY = "shop.test/product", "shop.test/category"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("state")
    store(folder, shop_pages(Shop(products=12)))
    return folder


class User:
    def __init__(self, state, file):
        self.state, self.file = state, file

    def fix(self, *names, examples=(), rejected=(), **options):
        return fix(Request(*names, lesson=Lesson(examples, rejected), **options), [self.state], self.file, Reader())

    def items(self, template):
        pages = StoredCrawl(self.state, Options(fixes=self.file)).pages(template)
        return [item["data"] for _, page in pages for item in items_of(page, 0, records=False)]

    def names(self):
        """The fields of a product, and those of a card in a list."""
        cards = next(value for value in self.items(CATEGORY)[0].values() if isinstance(value, list))
        return set(self.items(PRODUCT)[0]), set(cards[0])


@pytest.fixture
def user(folder, tmp_path):
    with State(folder, write=False) as state:
        yield User(state, tmp_path / "rrspider.toml")


def test_a_dropped_template_gives_no_items_and_no_tables_until_it_is_kept(user):
    user.fix(PRODUCT, "sku", rename="code")
    user.file.write_text(user.file.read_text().replace("version = 3", "version = 1"))
    user.fix("*/category", drop=True)
    assert "version = 3" in user.file.read_text()
    assert user.items(CATEGORY) == [] and len(user.items(PRODUCT)) == 12
    tables = Export(StoredPages([user.state]), Options(fixes=user.file)).run(lambda tables: None)
    assert tables and not [table.title for table in tables if CATEGORY in table.title]
    user.fix(CATEGORY, keep=True)
    assert user.items(CATEGORY)


def test_a_wildcard_reaches_each_template_and_a_later_fix_for_one_beats_it(user):
    user.fix(PRODUCT, "price", css="h1")
    user.fix("shop.test/*", "price", rename="cost")
    assert all("cost" in names and "price" not in names for names in user.names())
    user.fix("shop.test/*", "cost", drop=True)
    assert not any({"cost", "price"} & names for names in user.names())
    user.fix("shop.test/*", "sku", drop=True)
    assert Fixes.load(user.file).path("shop.test/found_later", "sku") is None
    assert Fixes.load(user.file).path("other.test/product", "sku") == "sku"
    user.fix(PRODUCT, "sku", keep=True)
    assert user.items(PRODUCT)[0]["sku"] == Shop().products[0].sku
    assert Fixes.load(user.file).strays({PRODUCT: StoredCrawl(user.state).fields(PRODUCT)}) == []


@pytest.mark.parametrize(
    "names, options, message",
    [
        (["shop.test/*", "prize"], {"drop": True}, r"no template shop.test/\* has a field prize \(nearest: price\)"),
        (["shop.example/*"], {"drop": True}, "there is no template"),
        (["shop.test/*", "price"], {"css": "b"}, "name one template"),
        (["shop.test/*", "price"], {"rename": "title"}, "already has a field"),
        ([PRODUCT], {"css": "h1"}, "name a field"),
        ([PRODUCT], {"keep": True}, "is not dropped"),
        ([PRODUCT, "price"], {"keep": True}, "has the field price already"),
        ([PRODUCT, "sizes.name"], {"css": "b"}, "first field with --example"),
        ([PRODUCT, "price.net"], {"css": "b"}, "price is not a list of records"),
    ],
)
def test_a_request_that_cannot_be_met_writes_nothing(user, names, options, message):
    with pytest.raises(ArgumentError, match=message):
        user.fix(*names, **options)
    assert not user.file.exists()


RECORDS = {
    "cards": ("<div>{}</div>", '<div class="c"><div class="head"><b>{}</b><i>{}</i></div></div>'),
    "rows": ("<table><tr><th>Who</th><th>What</th></tr>{}</table>", "<tr><td>{}</td><td>{}</td></tr>"),
    "terms": ("<dl>{}</dl>", "<dt>{}</dt><dd>{}</dd>"),
    "headings": ('<div class="talk">{}</div>', "<h4>{}</h4><p>{}</p><hr>"),
    "labels": ("<ol>{}</ol>", "<li><p><b>By:</b> <span>{}</span></p><p><b>Says:</b> <span>{}</span></p></li>"),
    "value last": ("<ol>{}</ol>", "<li><q>{1}</q> <cite>{0}</cite> <u>{0}'s page</u></li>"),
    "parts": ("<ol>{}</ol>", '<li class="c"><footer><cite>{}</cite> says:</footer><div><p>{}</p></div></li>'),
}
TALKS = [
    [("Ann", "Very good")],
    [("Bo", "Too small"), ("Cy", "As shown"), ("Di", "Came late")],
    [],
    [("Ed", "A fine gift"), ("Flo", "It leaks")],
]


@pytest.mark.parametrize("layout", RECORDS)
def test_an_example_teaches_a_list_that_is_not_known(layout):
    frame, record = RECORDS[layout]
    menu = "<ul><li><a>Home</a> <b>new</b></li><li><a>About</a> <b>us</b></li></ul>"
    bodies = [frame.format("".join(record.format(*pair) for pair in talk)) for talk in TALKS]
    documents = [
        parse(f"{menu}<main><h1>Post</h1>{body}</main>", f"http://a.test/{n}") for n, body in enumerate(bodies)
    ]
    fixes, template = Fixes(), loose_template("a.test/post", 1)

    def changed(field, value=None):
        pages = [ExamplePage(one, {}) for one in documents]
        request = Request(template.name, field, Lesson([(documents[0].url, value)] if value else ()), drop=not value)
        return fixes.changed(propose(request, fixes, {template.name: template}, lambda *_: pages).changes)

    fixes = changed("talk.who", "Ann")
    fixes = changed("talk.text", "Very good")
    found = [fixes.apply(template.name, document, {})["talk"] for document in documents]
    assert found == [[{"who": who, "text": text} for who, text in talk] for talk in TALKS]
    assert [child.name for child in fixes.fields(template.name, [])[0].children] == ["who", "text"]
    assert fixes.strays({template.name: []}) == []
    assert changed("talk").rules(template.name) == {}
