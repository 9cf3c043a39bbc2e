import re
from random import Random

from selectolax.lexbor import LexborHTMLParser

from rrspider.export.report.snapshot import inert_css, snapshot
from rrspider.parsing.documents import parse


def shot(html, size=50_000):
    document = parse(html, "https://a.test/")
    return snapshot(document, {"title": [document.body.find("h1")]}, {"title": 10}, size)


def test_a_field_is_marked_and_a_menu_is_folded():
    tree = LexborHTMLParser(shot("<nav>" + "<a href=/x>Section</a>" * 20 + "</nav><h1>Kettle</h1><p>Plain</p>"))
    assert [(node.text(), node.attributes["data-label"]) for node in tree.css("[data-field]")] == [("Kettle", "title")]
    assert tree.css_first("details") and not tree.css("a")
    assert tree.css_first("p").text() == "Plain"


def test_a_huge_page_is_cut_and_keeps_its_field():
    markup = shot("<p>Some words before it.</p>" * 5000 + "<div><h1>Kettle</h1></div>", size=10_000)
    assert len(markup) < 12_000
    assert "Kettle" in markup


def test_no_markup_leaves_anything_that_runs_or_loads():
    random = Random(1)
    parts = [
        *("<script>x()</script>", "<img src=//r.test/a onerror=x() srcset=//r.test/b>", "<a href=javascript:x()>"),
        *("<svg><image href=//r.test/c>", "<iframe src=//r.test/d></iframe>", "<form action=//r.test/e>", "<table>"),
        *("<p class='\"><script>' style='background:url(//r.test/f)'>", "&lt;script&gt;", "<math><mtext>", "<xmp>"),
        *("<style>p{background:url(//r.test/g)}</style>", "<meta http-equiv=refresh content='0;//r.test/h'>"),
        *("<base href=//r.test/>", "<link rel=stylesheet href=//r.test/i>", "<noscript>", "<textarea>", "</style>"),
    ]
    for _ in range(300):
        tree = LexborHTMLParser(shot("<h1>Kettle</h1>" + "".join(random.choices(parts, k=8))))
        assert not tree.css("script, link, base, form, iframe, svg, body meta, [href], [srcset], [onerror]")
        assert all(node.attributes["src"].startswith("data:image/gif") for node in tree.css("[src]"))
        assert not any("r.test" in node.text() for node in tree.css("style"))


def test_no_spelling_of_css_loads_a_file():
    for css in ("@IMPORT'a';", r"p{x:\75rl(a)}", "p{x:-webkit-image-set('a' 1x)}", "p{x:ururl(a)l(b)}", "</style>"):
        assert not re.search(r"(?i)@import|url\(|image-set\(|[\\<]", inert_css(css))


def test_a_long_preamble_is_folded_and_icons_are_left_out():
    tree = LexborHTMLParser(
        shot("<div>" + "<p>Offer</p>" * 30 + "<div><button><img></button><h1>Kettle</h1></div></div>")
    )
    assert len(tree.css("details p")) == 30
    assert tree.css("h1") and not tree.css("details h1, button, img")
