from random import Random

import pytest

from rrspider.parsing.documents import Limits, Node, Reader, Unreadable, links_of, parse
from rrspider.parsing.documents.builder import MAX_DEPTH
from rrspider.parsing.documents.empty_pages import is_login, is_shell

URL = "http://a.example/x/"


def depth_of(node):
    return 1 + max((depth_of(child) for child in node.children if isinstance(child, Node)), default=0)


def shape_of(node):
    return node if isinstance(node, str) else (node.tag, node.attrs, [shape_of(child) for child in node.children])


def test_scripts_and_comments_leave_the_tree_and_text_joins_across_them():
    document = parse("<p>Cop<!-- x -->per<script>go()</script> <b>ket</b>tle</p><p>£5</p><style>p{}</style>")
    assert document.body.text() == "Copper kettle £5"
    assert ([script.text for script in document.scripts], document.styles) == (["go()"], ["p{}"])


def test_a_deep_page_keeps_its_text_and_links_in_a_shallow_tree():
    document = parse("<div>" * 3000 + '<a href="end">The end</a>', URL)
    assert depth_of(document.body) <= MAX_DEPTH + 2
    assert (document.body.text(), [link.url for link in links_of(document)]) == ("The end", [f"{URL}end"])


@pytest.mark.parametrize(
    "html", ["<div>" * 60, "<span><div></span>" * 60, "<div></p>" * 60, "<table><td>" * 60, "<li><dd>" * 60]
)
def test_too_deep_a_page_is_refused_with_the_setting(html):
    with pytest.raises(Unreadable, match="RRSPIDER_MAX_NESTING"):
        Reader(Limits(nesting=50)).read(html)


@pytest.mark.parametrize(
    ("start", "repeated"),
    [
        ("<table>", "<tr><td><span>x"),
        ("<ul>", "<li><span>x"),
        ("<svg>", "<path/>"),
        ("<script>", "'<div>'"),
        ("<!--", "<div>"),
    ],
)
def test_sloppy_but_flat_markup_is_not_deep(start, repeated):
    assert Reader(Limits(nesting=50)).read(f"<p>Kept</p>{start}{repeated * 200}").body.text().startswith("Kept")


@pytest.mark.parametrize("html", ["<p>a" * 7000, "<p>" + "".join(f"<b id={n}>" for n in range(99)) + "<p>a" * 3000])
def test_a_small_page_with_a_huge_tree_is_refused(html):
    with pytest.raises(Unreadable, match="too many elements"):
        Reader(Limits(html_bytes=100_000)).read(html)


def test_a_repeated_region_is_shared_and_its_links_follow_each_pages_base():
    menu = "<nav>" + "".join(f'<a href="m{number}">Menu</a>' for number in range(30)) + "</nav>"
    reader = Reader()
    documents = [reader.read(f"<body>{menu}<p>{n}</p>", f"http://a.example/{n}/") for n in range(3)]
    assert documents[1].body.children[0] is documents[2].body.children[0]
    assert [links_of(one)[0].url for one in documents] == [f"http://a.example/{n}/m0" for n in range(3)]


def test_tag_soup_gives_the_same_tree_with_shared_regions_as_without():
    rng, reader = Random(1), Reader()
    tags = ["div", "p", "table", "td", "pre", "svg", "a href=x", "b", "select", "template", "frameset", "script"]
    pieces = (
        [f"<{tag}>" for tag in tags] + [f"</{tag.split()[0]}>" for tag in tags] + ["word " * 40, "\0", "\n ", "<!--"]
    )
    for _ in range(200):
        html = "<html>" + "".join(rng.choices(pieces, k=40))
        for _ in range(3):
            assert shape_of(reader.read(html, URL).body) == shape_of(parse(html, URL).body)


def test_shells_and_login_pages_are_told_from_short_pages():
    shell = parse('<div id="app"></div><noscript>Please turn JavaScript on.</noscript><script src="app.js"></script>')
    login = parse('<h1>Sign in</h1><form><input name="user"><input type="password"></form>')
    short = parse('<header><input type="password"></header><h1>Oak stool</h1><p>£20</p>')
    assert [is_shell(one) for one in (shell, login, short)] == [True, False, False]
    assert [is_login(one) for one in (shell, login, short)] == [False, True, False]


@pytest.mark.parametrize("stray", ["<noscript><img src=pixel></noscript>", "<div></div>", "text"])
def test_metadata_counts_after_the_head_was_closed_early(stray):
    metadata = '<title>Kettle</title><base href="/b/"><meta name=robots content=nofollow><link rel=next href=2>'
    body = "<svg><title>Icon</title></svg><meta name=author content=Reviewer>"
    document = parse(f"<head><meta name=author content=Ann>{stray}{metadata}</head><body>{body}", URL)
    assert (document.title, document.meta("robots"), document.meta("author")) == ("Kettle", ["nofollow"], ["Ann"])
    assert [link.url for link in links_of(document)] == ["http://a.example/b/2"]
    assert parse(f"<body>{body}").title == ""


@pytest.mark.parametrize(
    ("encoding", "query"), [("windows-1251", "%F7%26%23233%3B"), ("utf-8", "%D1%87%C3%A9"), ("utf-16", "%D1%87%C3%A9")]
)
def test_a_query_is_in_the_pages_encoding_and_a_path_in_utf_8(encoding, query):
    body = '<a href="/ч?q=ч&eacute;&amp;r=%FF">x</a>'.encode(encoding)
    (link,) = links_of(parse(body, URL, f"text/html; charset={encoding}"))
    assert link.url == f"http://a.example/%D1%87?q={query}&r=%FF"


def test_too_many_attributes_are_refused_however_they_are_written():
    def tag(count, value=""):
        return "<p " + " ".join(f"a{n}{value}" for n in range(count)) + ">"

    for html in (tag(10_001), tag(40_000, '=">"'), tag(5000) * 5, "".join(f"<body a{n}>" for n in range(30_000))):
        with pytest.raises(Unreadable, match="too many attributes"):
            parse(html)
    unread = f"<script>{tag(20_000)}</script><!--{tag(20_000)}--><i title='{tag(20_000)}'>"
    assert parse(f"{unread}{tag(1000)}x").body.text() == "x"
