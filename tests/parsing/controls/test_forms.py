"""A form is sent as a browser sends it."""

import email
from urllib.parse import parse_qsl

import pytest

from rrspider.parsing.controls.forms import forms_in
from rrspider.parsing.controls.login_forms import LoginForm
from rrspider.parsing.documents import parse


def sent(html, **values):
    page = parse(html, "https://a.example/in")
    return forms_in(page)[0].submission(values, page.body.find("button"))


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


@pytest.mark.parametrize("markup", ["<table>{0}<tr>{1}</tr></form></table>", "<table><tr>{0}{1}</form></tr></table>"])
def test_a_form_that_starts_between_the_parts_of_a_table_has_the_fields_after_it(markup):
    cells = "<td><input name=user></td><td><input name=word type=password><button>Log in</button></td>"
    html = markup.format("<form method=post><input type=hidden name=token value=7>", cells) + "<input name=q value=1>"
    filled = LoginForm.find(parse(html, "https://a.example/")).filled("ann", "tea")
    assert filled.body == b"token=7&user=ann&word=tea"


def test_two_forms_with_the_same_large_part_both_have_its_fields():
    part = f"<div><input name=size value=9>{'<i>Choose a size.</i>' * 30}</div>"
    forms = forms_in(
        parse(f"<form>{part}</form><form id=b>{part}</form><form id=c>{part}</form>", "https://a.example/")
    )
    assert [form.submission({}).url for form in forms] == ["https://a.example/?size=9"] * 3
