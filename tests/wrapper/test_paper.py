"""The examples of "Handling Irregularities in RoadRunner", rebuilt from its text."""

import json

import pytest

from rrspider import Wrapper
from rrspider.errors import UserError
from tests.wrapper.pages import leaves

SMITH = "He studied in <b>Rome</b> and then moved to the north, where he wrote for <i>Data Weekly</i> until he retired."
JONES = (
    "Known for <i>many</i> short books.<br>He lives by the sea with <u>two dogs</u> and teaches <b>scripting</b> there."
)


def author(name, books, email="", biography=""):
    items = "".join(f"<li><img src='book.png'><i>{title}</i></li>" for title in books)
    email = f"<tt>{email}</tt>" if email else ""
    biography = f"<hr><small>{biography}</small>" if biography else ""
    return f"<html><img src='logo.png'><b>{name}</b><a href='#mail'>{email}</a><ul>{items}</ul>{biography}</html>"


AUTHORS = [
    author("John Smith", ["Database Primer"], "smith@dot.com", SMITH),
    author("Paul Jones", ["HTML and Scripts", "XML at Work"], biography=JONES),
]


def test_figure_6_has_pcdata_a_hook_a_plus_and_a_subtree():
    assert str(Wrapper.learn(AUTHORS)) == (
        "<body><img/><b>#PCDATA</b><a>( <tt>#PCDATA</tt> )?</a>"
        "<ul>( <li><img/><i>#PCDATA</i></li> )+</ul><hr/><small>Δ</small></body>"
    )


def test_a_third_author_is_read_with_the_wrapper_of_two():
    data = Wrapper.learn(AUTHORS).extract(author("Ann Lee", ["A", "B", "C"], "lee@dot.com", "Born <em>here</em>."))
    assert data["email"] == "lee@dot.com"
    assert ["A", "B", "C"] in data.values()
    assert {"Ann Lee", "Born here."} <= set(leaves(data))


def test_the_optional_email_is_null_where_it_is_absent():
    assert Wrapper.learn(AUTHORS).extract(AUTHORS[1])["email"] is None


def test_without_subtrees_the_biography_falls_into_pieces():
    wrapper = Wrapper.learn(AUTHORS, subtrees=False)
    assert "<small>Δ</small>" not in str(wrapper)
    assert "Rome" in leaves(wrapper.extract(AUTHORS[0]))


def template_store(name, books):
    items = "".join(
        f"<li><i>{title}</i><p>{''.join(f'<b>{edition}</b><br>' for edition in editions)}</p></li>"
        for title, editions in books.items()
    )
    return f"<html><h1>{name}</h1><ul>{items}</ul></html>"


def test_editions_are_a_list_within_the_list_of_books():
    wrapper = Wrapper.learn(
        [
            template_store("John Smith", {"Database Primer": ["First", "Second"], "Computer Systems": ["Pocket"]}),
            template_store(
                "Paul Jones", {"XML at Work": ["Draft", "Revised", "Final"], "Scripts": ["Student"], "Perl": ["Old"]}
            ),
        ]
    )
    assert "<ul>( <li><i>#PCDATA</i><p>( <b>#PCDATA</b><br/> )+</p></li> )+</ul>" in str(wrapper)
    _, books = wrapper.extract(template_store("Ann Lee", {"One": ["a", "b", "c", "d"], "Two": ["e"]})).values()
    assert [list(book.values()) for book in books] == [["One", ["a", "b", "c", "d"]], ["Two", ["e"]]]


def test_pages_may_be_bytes_and_links_become_absolute():
    html = "".join(f"<li><a href='{n}.html'>Größe {name}</a></li>" for n, name in enumerate(["eins", "zwei", "drei"]))
    page = f"<meta charset=latin-1><ul>{html}</ul>".encode("latin-1")
    first = Wrapper.learn([page]).records(page, url="https://a.example/x/")[0]
    assert first == {"title": "Größe eins", "url": "https://a.example/x/0.html"}


def test_no_samples_and_a_bare_page_are_refused():
    with pytest.raises(ValueError, match="at least one"):
        Wrapper.learn([])
    with pytest.raises(TypeError, match="list of pages"):
        Wrapper.learn(AUTHORS[0])


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"format": 1, "wrapper": 3}'])
def test_what_is_no_wrapper_is_refused(text):
    with pytest.raises(UserError, match="not a stored wrapper"):
        Wrapper.loads(text)


def test_a_newer_format_is_refused():
    stored = json.loads(Wrapper.learn(AUTHORS).dumps()) | {"format": 99}
    with pytest.raises(UserError, match="format 99"):
        Wrapper.loads(json.dumps(stored))
