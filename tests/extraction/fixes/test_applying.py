import copy

import pytest

from rrspider.errors import ArgumentError
from rrspider.extraction.fixes import Fixes
from rrspider.extraction.fixes.editing import Editor
from rrspider.extraction.fixes.rule import Change, Rule, read_rules, write_changes
from rrspider.extraction.ungrouped import loose_template
from rrspider.parsing.documents import parse
from rrspider.wrapper import Field

T = "a.example/product"
FIELDS = [Field("title"), Field("text_2"), Field("reviews", is_list=True, children=[Field("who"), Field("junk")])]
DATA = {"title": "Jug", "text_2": "Ref 12", "reviews": [{"who": "Ann", "junk": "x"}]}


def applied(rules, html="", data=DATA):
    return Fixes({T: rules}).apply(T, parse(html, "http://a.example/p/1"), data)


def write_rule(file, *change):
    write_changes(file, [Change(*change)])


def test_fields_and_data_change_alike_and_the_input_stays():
    rules = {
        "text_2": Rule(rename="sku", pattern=r"\d+"),
        "reviews": Rule(rename="opinions"),
        "reviews.junk": Rule(drop=True),
        "name": Rule(copy="title"),
        "tags": Rule(css="i", many=True),
    }
    before = copy.deepcopy(DATA)
    data = applied(rules, "<i>a</i><i>b</i>")
    assert data == {"title": "Jug", "sku": "12", "opinions": [{"who": "Ann"}], "name": "Jug", "tags": ["a", "b"]}
    assert [field.name for field in Fixes({T: rules}).fields(T, FIELDS)] == list(data)
    assert before == DATA


def test_a_name_that_a_fix_gave_is_not_taken_by_a_later_wrapper():
    assert applied({"text": Rule(rename="sku")}, data={"sku": "?", "text": "12"}) == {"sku_found": "?", "sku": "12"}


@pytest.mark.parametrize(
    "rule, value",
    [
        (Rule(css="td"), "One two\nThree"),
        (Rule(css="table > tr b::text"), "two"),
        (Rule(css="table > tbody > tr b"), "two"),
        (Rule(css="a::attr(href)"), "http://a.example/p/2"),
        (Rule(css="img"), "http://a.example/j.png"),
        (Rule(xpath="count(//a)"), "1"),
        (Rule(xpath="//script", pattern=r"id=(\d+)"), "7"),
        (Rule(css="h1"), None),
    ],
)
def test_selectors(rule, value):
    html = "<table><tr><td>One <!-- c --><b>two</b><script>id=7</script><p>Three</table><a href=2><img src=/j.png></a>"
    assert applied({"f": rule}, html, {})["f"] == value


@pytest.mark.parametrize(
    "record",
    [
        "<div><h2>{}</h2>{}</div>",
        "<dt>{}</dt><dd>{}</dd>",
        "<dt>{1}</dt><dd>{0}</dd>",
        "<table><tr><td>{}</td></tr><tr><td>{}</td></tr></table>",
        "<h3>{}</h3><p>{}</p><hr>",
    ],
)
def test_a_selector_s_match_goes_to_its_own_record(record):
    prices = {"Jug": "£1", "Pot": None, "Lid": "£3", "Cup": None}
    cards = "".join(record.format(name, f"<i>{price}</i>" if price else "") for name, price in prices.items())
    html = f"<header><i>£0</i></header><section>{cards}</section><footer><i>£9</i></footer>"
    records = [{"title": name} for name in prices]
    fixes = Fixes({T: {"rows.price": Rule(css="i")}})
    fixed = fixes.apply_records(T, parse(html), records, "rows")
    assert {one["title"]: one["price"] for one in fixed} == prices
    assert fixes.apply(T, parse(html), {"rows": records}) == {"rows": fixed}


def test_writing_keeps_what_the_user_wrote(tmp_path):
    file = tmp_path / "rrspider.toml"
    file.write_text(f'# ours\n["{T}"]\n# why\nprice = {{css = ".a"}}  # mine\nreviews.who = {{rename = "by"}}\n')
    tricky = Rule(xpath='//b[.="it\'s"]', pattern=r"(\d+)", otherwise=(Rule(copy="cost"),), examples=(("u", "£5"),))
    write_rule(file, T, "price", tricky)
    write_rule(file, T, "reviews.who", Rule(drop=True))
    write_rule(file, T, "reviews.when", Rule(css="time"))
    assert read_rules(file) == {T: {"price": tricky, "reviews.who": Rule(drop=True), "reviews.when": Rule(css="time")}}
    assert all(comment in file.read_text() for comment in ("# ours", "# why", "# mine"))
    write_rule(file, T, "reviews.when", Rule())
    assert "when" not in file.read_text()


def test_an_entry_may_be_a_table_of_its_own(tmp_path):
    file = tmp_path / "rrspider.toml"
    file.write_text(f'["{T}".price]\n# why\ncss = ".a"\n')
    write_rule(file, T, "price", Rule(xpath="//b"))
    write_rule(file, T, "sku", Rule(css="i"))
    assert read_rules(file) == {T: {"price": Rule(xpath="//b"), "sku": Rule(css="i")}}
    assert "# why" in file.read_text()


@pytest.mark.parametrize(
    "text, message",
    [
        ("[oops", "is not valid TOML"),
        ("version = 4", "from a newer rrspider"),
        ("verison = 1", r"nearest: version"),
        ("[product]", "write one in quotes"),
        (f'["{T}"]\nprice = ".a"', "field price: expected an entry"),
        (f'["{T}"]\nprice = {{xpth = "a"}}', r"unknown key 'xpth' \(nearest: xpath\)"),
        (f'["{T}"]\nprice = {{drop = "yes"}}', "drop must be true or false"),
        (f'["{T}"]\nprice = {{css = "a["}}', "bad CSS selector"),
        (f'["{T}"]\nprice = {{xpath = "nope(1)"}}', "bad XPath"),
        (f'["{T}"]\nprice = {{pattern = "("}}', "bad pattern"),
        (f'["{T}"]\nprice = {{css = "a", xpath = "//a"}}', "only one of"),
        (f'["{T}"]\nprice = {{rename = "a.b"}}', "can't be a field's name"),
    ],
)
def test_a_bad_file_is_refused_in_one_line(tmp_path, text, message):
    (tmp_path / "f.toml").write_text(text)
    with pytest.raises(ArgumentError, match=message) as caught:
        Fixes.load(tmp_path / "f.toml")
    assert "f.toml" in str(caught.value) and "\n" not in str(caught.value)


def test_entries_that_do_nothing_are_named_unless_their_site_was_not_crawled():
    rules = {T: {"titel": Rule(drop=True), "new": Rule(css="b")}, "a.example/produkt": {}, "b.example/job": {}}
    assert Fixes(rules, "f").strays({T: FIELDS}) == [
        f"f: {T} has no field titel (nearest: title)",
        f"f: there is no template a.example/produkt (nearest: {T})",
    ]


def template_with(fields, main_list):
    template = loose_template(T, 0)
    template.fields, template.model.main_list = fields, main_list
    return template


def test_the_user_s_names_lead_to_the_wrapper_s():
    fixes = Fixes({T: {"reviews": Rule(rename="opinions"), "title": Rule(rename="heading")}})
    editor = Editor(fixes, template_with(FIELDS, "reviews"))
    assert editor.existing("opinions.who").path == editor.existing("who").path == "reviews.who"
    assert editor.to_supply("stars", in_records=True).path == "reviews.stars"
    assert editor.renamed(editor.existing("heading"), "title") == Rule()
    new = editor.to_supply("title", in_records=False)
    assert (new.path, new.rule.rename) == ("title_2", "title")
    with pytest.raises(ArgumentError, match="already has a field heading"):
        editor.renamed(editor.existing("text_2"), "heading")
