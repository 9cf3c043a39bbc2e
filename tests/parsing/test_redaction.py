import html
import json
from random import Random
from urllib.parse import quote_plus

import pytest

from rrspider.parsing.redaction import Redactor, Secret, secrets_in

KEY = "4f1c9a7be2d04c55a1"


def without(secret, page):
    return Redactor([secret]).body(page.encode()).decode()


@pytest.mark.parametrize("name", ["sid", ".APPFORMS", "x"])
def test_a_long_cookie_of_any_name_is_taken_out_everywhere(name):
    assert without(Secret.cookie(name, KEY), f"<p>{KEY}</p><a href='/f/{KEY}'>") == "<p></p><a href='/f/'>"


def test_a_plain_word_stays_in_the_text_alone():
    page = '<p>On "lantern" days</p><input name=p value="{0}"><input value={1}>'
    page += "<a href=\"/?pw={0}&a=1\">lantern</a><script>p='{0}'</script>"
    assert without(Secret.password("lantern"), page.format("lantern", "lantern")) == page.format("", '""')
    longer = '<input value="lantern oil"><a href="/lantern?q=lanterns"><script>t="a lantern"</script>'
    assert without(Secret.password("lantern"), longer) == longer


def test_a_setting_goes_only_beside_its_name_and_never_from_a_link_or_the_pages_data():
    page = (
        '<html lang="en"><a href="/en/p?lang=en">Kitchen, en suite</a><input name="lang" value="{0}">'
        '<input name="door" value="en"><script>s = {{"lang": "{0}", "book": "en"}}</script>'
        '<script type="application/ld+json">{{"lang": "en"}}</script>'
    )
    assert without(Secret.cookie("lang", "en"), page.format("en")) == page.format("")


@pytest.mark.parametrize(
    "value", ["copper-kettle-number-12", "ann@example.org", "https://a.example/p/a8f3k2l9x0b7c6d5"]
)
def test_a_long_cookie_that_is_no_token_leaves_the_text_whole(value):
    page = f'<p>{value}</p><a href="/p/{value}">'
    assert without(Secret.cookie("last", value), page) == page


@pytest.mark.parametrize("seed", range(20))
def test_a_password_is_found_in_every_spelling(seed):
    rng = Random(seed)
    password = "Xq7" + "".join(rng.choices("ab/&'\" <é+%9", k=8)) + "Zk"
    encoding = rng.choice(["utf-8", "cp1252"])
    for spelling in (password, html.escape(password), quote_plus(password), json.dumps(password)[1:-1]):
        assert (
            Redactor([Secret.password(password)]).body(f"<p>[{spelling}]</p>".encode(encoding), encoding)
            == b"<p>[]</p>"
        )


def test_a_pdf_keeps_its_length():
    body = f"%PDF-1.4 ({KEY})".encode()
    redacted = Redactor([Secret.password(KEY)]).body(body)
    assert len(redacted) == len(body) and KEY.encode() not in redacted


@pytest.mark.parametrize(
    ("queries", "names"),
    [
        ([f"api_key={KEY}&page=2", "apiKey=demo"], ["api_key", "apiKey"]),
        ([f"z={KEY}"], ["z"]),
        ([f"z={KEY}", f"z={KEY}0"], []),
        ([f"id={KEY}&pageToken={KEY}&sort_key=price&q=copper"], []),
        (["key=PROJ-1", "key=PROJ-2"], []),
    ],
)
def test_a_seeds_keys_are_told_from_its_address(queries, names):
    assert [secret.name for secret in secrets_in(f"https://a.example/?{query}" for query in queries)] == names


def test_a_short_key_of_a_seed_goes_only_from_urls():
    redactor = Redactor(secrets_in(["https://a.example/?key=demo"]))
    item = {"url": "https://a.example/?key=demo&tag=demo", "data": {"tags": ["demo"]}}
    assert redactor.data(item) == {"url": "https://a.example/?key=&tag=demo", "data": {"tags": ["demo"]}}
