"""Records that are no siblings are gathered into one list."""

from rrspider.fields.field import Origin
from rrspider.parsing.documents import parse
from rrspider.wrapper import Model
from rrspider.wrapper.record_groups import Locator, gathered, groups_in
from tests.wrapper.pages import Words, document, learn, records


def gathered_texts(html, locator):
    rest, found = gathered(parse(html), locator).body.children
    return rest.text(), [record.text() for record in found.children]


def post(words, replies="", more=""):
    head = f"<div><a class=author href='/u/{(who := words.word())}'>{who}</a> <time>{len(who)} May 2024</time></div>"
    return f"<div class=post>{head}<div class=body><p>{words.sentence(20)}</p>{more}</div>{replies}</div>"


def test_each_locator_finds_the_group_that_it_was_made_for():
    body = parse("<ul class=a><li class='x y'><b>1</b><li class=x><b>2</b></ul><p><i class=x><b>3</b></i></p>").body
    for locator, nodes in groups_in(body).items():
        assert [trail[-1] for trail in locator.find(body)] == nodes


def test_a_record_inside_another_comes_after_it_and_leaves_it():
    html = "<h1>Top</h1><div class=r><b>one</b><div class=r><b>two</b></div></div><div class=r><b>three</b></div>"
    assert gathered_texts(html, Locator((), "div", "r")) == ("Top", ["one", "two", "three"])


def test_a_record_gets_the_heading_of_its_section():
    section = "<section><h2>{}</h2><ul><li><b>{}</b></li></ul></section>"
    html = section.format("North", "Ada") + section.format("South", "Bo")
    assert gathered_texts(html, Locator(("section", "ul", "li"), "li"))[1] == ["Ada North", "Bo South"]


def test_the_pages_own_tree_is_not_changed():
    page = parse("<div class=r><b>one</b></div><div class=r><b>two</b></div>")
    gathered(page, Locator((), "div", "r"))
    assert page.body.text() == "one two"


def test_a_nested_thread_gives_a_row_for_each_post_with_its_quote_and_bullets():
    words, more = Words(1), "<blockquote>Quoted words</blockquote><ul><li>First point<li>Second point</ul>"
    thread = post(words, post(words, post(words)) + post(words, more=more)) + post(words) + post(words, post(words))
    found = records([f"<h1>A question</h1>{thread}"])
    assert len(found) == 7 and found[3]["text"].endswith("Quoted words\n\nFirst point\nSecond point")


def test_a_thread_of_one_post_gives_its_row_and_a_stored_wrapper_the_same():
    words = Words(2)
    model = learn([f"<h1>{words.name()}</h1>" + "".join(post(words) for _ in range(3 + n)) for n in range(5)])
    page = document(f"<h1>{words.name()}</h1>{post(words)}")
    assert len(model.read(page).records) == 1
    assert Model.from_json(model.to_json()).read(page) == model.read(page)


def test_a_traced_value_has_its_own_records_element_its_origin_and_its_language():
    words = Words(3)
    cards = "".join(f"<li><h3><a href=/{n}>{words.name()}</a></h3><p class=price>£5.00</p></li>" for n in range(6))
    page = parse(f"<html lang=de><title>Kettles</title><ul>{cards.replace('£5', '£6', 1)}</ul>", "https://a.example/")
    model = Model.learn([page])
    data = model.trace(page)
    assert data == model.read(page).data
    third = data[model.main_list][2]
    assert third["price"].node is [node for node in page.body.elements() if node.tag == "p"][2]
    assert (third["price"].origin, third["url"].origin, third["price"].language) == (
        Origin.SHOWN,
        Origin.ATTRIBUTE,
        "de",
    )
