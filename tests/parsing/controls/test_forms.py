"""A form is sent as a browser sends it."""

import email
from urllib.parse import parse_qsl

import pytest

from rrspider.parsing.controls.forms import LoginForm, parse_html, submission
from rrspider.parsing.documents import parse


def sent(html, **values):
    root = parse_html(html)
    return submission(parse(html, "https://a.example/in"), root.forms[0], values, root.find(".//button"))


def test_the_controls_that_belong_to_the_form_and_are_enabled_are_sent():
    html = """<input form=f name=before value=1><form id=f method=post><input name=off value=1 disabled>
        <fieldset disabled><input name=shut value=1></fieldset><input name=other form=g value=1>
        <input type=button name=b value=1><input type=checkbox name=c checked><textarea name=t>a\nb</textarea>
        <button name=go value=1></button></form><form id=g><input form=f name=after value=1></form>"""
    assert sent(html).body == b"before=1&c=on&t=a%0D%0Ab&after=1&go=1"


@pytest.mark.parametrize(
    ("attributes", "wanted"), [("", "q=K%C3%B6ln"), ('accept-charset="none, ISO-8859-1"', "q=K%F6ln")]
)
def test_accept_charset_holds_for_both_methods(attributes, wanted):
    assert sent(f"<form method=post {attributes}></form>", q="Köln").body == wanted.encode()
    assert sent(f"<form action=/s?old=1 {attributes}></form>", q="Köln").url == f"https://a.example/s?{wanted}"


def test_a_multipart_form():
    form = sent('<form method=post enctype="multipart/form-data"><input name=a value=1></form>', pw="a&b")
    parts = email.message_from_bytes(f"Content-Type: {form.content_type}\n\n".encode() + form.body).get_payload()
    assert [(part.get_param("name", header="content-disposition"), part.get_payload()) for part in parts] == [
        ("a", "1"),
        ("pw", "a&b"),
    ]


def test_a_login_whose_fields_stand_outside_its_form():
    html = "<form id=f method=post></form><input form=f name=user><input form=f type=password name=pw><button form=f>In"
    filled = LoginForm.find(parse(html, "https://a.example/")).filled("ann", "tea")
    assert dict(parse_qsl(filled.body.decode())) == {"user": "ann", "pw": "tea"}
