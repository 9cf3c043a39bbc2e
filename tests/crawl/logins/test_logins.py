"""Cookie files, the arguments and the seeds file's columns."""

import json

import pytest
from scrapy import Request

from rrspider.crawl.logins.arguments import with_logins
from rrspider.crawl.logins.cookie_files import read_cookie_file
from rrspider.crawl.logins.login import Login
from rrspider.crawl.seeds import read_seeds
from rrspider.errors import ArgumentError
from rrspider.middlewares.logins.session import LoginFailed, LoginSession

LATER = 4102444800
NETSCAPE = f"# Netscape HTTP Cookie File\r\n\r\n#HttpOnly_.shop.example\tTRUE\t/\tTRUE\t{LATER}\tsid\ta=b c\r\n"
COOKIE = {"name": "sid", "value": "a=b c", "domain": ".shop.example", "path": "/", "secure": True, "httpOnly": True}


@pytest.mark.parametrize(
    "content",
    [
        NETSCAPE.encode(),
        NETSCAPE.encode("utf-16"),
        NETSCAPE.partition("\n")[2].replace("\t", "    ").replace("    a=", " a=").encode("utf-8-sig"),
        json.dumps([COOKIE | {"expirationDate": LATER + 0.0, "hostOnly": False, "session": False}]).encode(),
        json.dumps([COOKIE | {"expiry": LATER * 1000}]).encode(),
        json.dumps([COOKIE | {"expires": "2100-01-01T00:00:00.000Z"}]).encode(),
        json.dumps({"cookies": [COOKIE | {"expires": LATER}], "origins": []}).encode(),
    ],
)
def test_every_format_gives_the_same_cookie(tmp_path, content):
    (tmp_path / "c").write_bytes(content)
    assert read_cookie_file(tmp_path / "c").cookies == [("shop.example", True, "/", True, LATER, "sid", "a=b c", True)]


def test_a_cookie_file_is_split_at_its_tabs(tmp_path):
    (tmp_path / "c").write_text(
        "a.example\tFALSE\t/my files\tFALSE\t\tmy name\t1 2\na.example\tFALSE\t/\tFALSE\t0\te\t"
    )
    cookies = read_cookie_file(tmp_path / "c").cookies
    assert [(one.path, one.name, one.value) for one in cookies] == [("/my files", "my name", "1 2"), ("/", "e", "")]


@pytest.mark.parametrize("text", ["sid=hunter2", '[{"name": "sid", "value": "hunter2"}]', '{"sid": "hunter2"', "[7]"])
def test_another_format_is_refused_and_not_quoted(tmp_path, text):
    (tmp_path / "c").write_text(text)
    with pytest.raises(ArgumentError, match="is not a Netscape") as refusal:
        read_cookie_file(tmp_path / "c")
    assert "hunter2" not in str(refusal.value)


def test_a_cookie_goes_only_where_a_browser_would_send_it(tmp_path):
    rows = [
        ".shop.example TRUE / FALSE 0 all 1",
        "shop.example FALSE / FALSE 0 host 1",
        "shop.example FALSE /a TRUE 0 secure 1",
        "shop.example FALSE / FALSE 7 expired 1",
        ".other.example TRUE / FALSE 0 other 1",
        "localhost FALSE / TRUE 0 local 1",
        "old.example FALSE / FALSE 7 expired 1",
    ]
    (tmp_path / "c").write_text("\n".join(rows))

    def names(site, url):
        request = Request(url)
        LoginSession(Login(cookies=str(tmp_path / "c")), [site], "", "").new_jar().add_cookie_header(request)
        return set((request.headers.get("Cookie") or b"").decode().replace("=1", "").replace(";", "").split())

    assert names("shop.example", "https://shop.example/a/b") == {"all", "host", "secure"}
    assert names("shop.example", "http://shop.example/a/b") == {"all", "host"}
    assert names("shop.example", "https://cdn.shop.example/") == {"all"}
    assert names("shop.example", "https://other.example/") == set()
    assert names("localhost:8000", "http://localhost:8000/") == {"local"}
    with pytest.raises(LoginFailed, match="have expired"):
        names("old.example", "https://old.example/")


def test_the_arguments_go_to_the_seeds_of_their_domain(tmp_path):
    (tmp_path / "c").write_text(NETSCAPE)
    seeds = read_seeds("shop.example,mill.example,inn.example")
    given = with_logins(seeds, "id.mill.example/in", str(tmp_path / "c"), lambda name: "set")
    assert [seed.login for seed in given] == [
        Login(cookies=str(tmp_path / "c")),
        Login("https://id.mill.example/in"),
        None,
    ]
    for login, cookies, secret, cause in [
        ("/in", "", "set", "which seed"),
        ("https://mill.example/in", "", "", "RRSPIDER_LOGIN_USER and RRSPIDER_LOGIN_PASSWORD"),
        ("https://ann:pw@mill.example/in", "", "set", "must hold no password"),
        ("", str(tmp_path / "c"), "", "no cookie of mill.example"),
    ]:
        with pytest.raises(ArgumentError, match=cause):
            with_logins(seeds[1:], login, cookies, lambda name, secret=secret: secret)


def test_columns_name_variables_and_a_password_in_their_place_is_not_repeated(tmp_path, monkeypatch):
    monkeypatch.setenv("MILL_USER", "ann")
    monkeypatch.setenv("MILL_PW", "hunter2")
    text = (
        "Login URL;URL;User (env);Password variable;Cookies\n/in;mill.example;MILL_USER;{};\nno;inn.example;;;inn.txt\n"
    )
    (tmp_path / "s.csv").write_text(text.format("$MILL_PW"))
    assert [seed.login for seed in read_seeds(str(tmp_path / "s.csv"))] == [
        Login("https://mill.example/in", "MILL_USER", "MILL_PW"),
        Login(cookies=str(tmp_path / "inn.txt")),
    ]
    (tmp_path / "s.csv").write_text(text.format("hunter2"))
    with pytest.raises(ArgumentError, match="line 2: its column password must name an environment variable") as refusal:
        read_seeds(str(tmp_path / "s.csv"))
    assert "hunter2" not in str(refusal.value)
