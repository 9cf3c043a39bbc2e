from random import Random

import pytest

from rrspider.parsing.urls import key_of, resolve, resolver, site_of
from rrspider.parsing.urls.keys import is_public
from rrspider.parsing.urls.scope import Scope

BASE = "http://a.example/b/c/d;p?q"


@pytest.mark.parametrize(
    ("href", "wanted"),
    [  # the first rows are RFC 3986, section 5.4
        ("g", "http://a.example/b/c/g"),
        ("//g.example", "http://g.example/"),
        ("?y", "http://a.example/b/c/d;p?y"),
        ("#s", BASE),
        (";x", "http://a.example/b/c/;x"),
        ("..", "http://a.example/b/"),
        ("../../../g", "http://a.example/g"),
        ("g?y/../x", "http://a.example/b/c/g?y/../x"),
        ("\\x\\y", "http://a.example/x/y"),
        ("/x/%2E%2e/y", "http://a.example/y"),
        ("HTTPS://Ann:pw@B.example:443/x", "https://b.example/x"),
        ("http://[::1]:81", "http://[::1]:81/"),
        ("file://a.example/etc/passwd", None),
        ("java\nscript:go()", None),
        ("http:#x", BASE),
        ("/\\ #", None),
        ("x//y/../z?a//b", "http://a.example/b/c/x//z?a//b"),
        ("/x//../y", "http://a.example/x/y"),
        ("//g.example//x", "http://g.example//x"),
        ("http://[", None),
        ("http://a.example:99999/", None),
    ],
)
def test_links_resolve_as_in_a_browser(href, wanted):
    assert resolve(BASE, href) == resolver(BASE)(href) == wanted


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("/café", "/caf%c3%a9", True),
        ("/?b=1&a=2&gclid=x", "/?a=2&b=1", True),
        ("/?q=a+b", "/?q=a%20b", True),
        ("/a", "/a/", False),
        ("/a", "/A", False),
        ("/a/b", "/a%2Fb", False),
        ("/?x=1&x=2", "/?x=2&x=1", False),
    ],
)
def test_keys_tell_pages_apart(first, second, same):
    assert (key_of(resolve(BASE, first)) == key_of(resolve(BASE, second))) is same


def test_any_link_resolves_to_a_fixed_point_with_or_without_the_cache():
    rng = Random(1)
    pieces = [*"/.?#%:@[]\\;&= \té", "..", "//", "http:", "https://", "b.example", "%2e", "%41", "x", "\ud800"]
    for _ in range(3000):
        href = "".join(rng.choices(pieces, k=rng.randint(0, 8)))
        url = resolve(BASE, href)
        assert resolver(BASE)(href) == url, href
        if url is not None:
            assert url.isascii() and site_of(url) and resolve("", url) == url, href
            assert key_of(url).startswith("http")


def test_plain_links_take_a_short_cut_to_the_same_address():
    rng = Random(2)
    starts = ["/", "//", "http://", "https://b.example", "https://b.example/", "//1.2.3/", "http://B.example:80/"]
    pieces = [*"//..?=&,+@:~_-", "a", "Z", "7", "%2E", "%2F", "%41", "%C3%A9", "%c3", "%"]
    for _ in range(3000):
        href = rng.choice(starts) + "".join(rng.choices(pieces, k=rng.randint(0, 7)))
        assert resolver(BASE)(href) == resolve(BASE, href), href


@pytest.mark.parametrize(
    ("kind", "inside"),
    [("host", []), ("domain", ["blog.shop.co.uk"]), ("any", ["blog.shop.co.uk", "other.co.uk", "shop.co.uk:81"])],
)
def test_scope(kind, inside):
    scope = Scope(kind, [site_of("https://www.shop.co.uk/")])
    sites = ["shop.co.uk", "blog.shop.co.uk", "other.co.uk", "shop.co.uk:81"]
    assert [site for site in sites if scope.has(site)] == ["shop.co.uk", *inside]


def test_which_addresses_are_public():
    private = ["10.0.0.1", "172.16.0.1", "100.64.0.1", "224.0.0.1", "::1", "fe80::1%eth0", "fd00::1", "64:ff9b::a00:1"]
    assert [address for address in [*private, "11.0.0.1", "2a00::1"] if is_public(address)] == ["11.0.0.1", "2a00::1"]


@pytest.mark.parametrize(
    ("href", "wanted"), [("g", "/b//c/g"), ("../g", "/b//g"), ("../../g", "/b/g"), ("?q", "/b//c/d?q")]
)
def test_an_empty_segment_of_the_base_is_kept(href, wanted):
    base = "http://a.example/b//c/d"
    assert resolve(base, href) == resolver(base)(href) == f"http://a.example{wanted}"
