"""Login pages, consent gates and login forms."""

from urllib.parse import parse_qsl

import pytest

from rrspider.parsing.controls.gates import Gate, gate_of
from rrspider.parsing.controls.login_forms import LoginForm
from rrspider.parsing.documents import parse
from tests.harness.pages import page

FORM = '<form method="post"><input name="who"><input type="password" name="pw"><button>OK</button></form>'
NOTICE = "<p>We and our 843 partners use cookies to show adverts.</p><button>Accept all</button>"
KETTLE = '<h1>Copper kettle</h1><p class="price">£12.50</p>'


def document(main, path="/p/1", title="Mill"):
    return parse(page(title, main), f"https://shop.example{path}")


@pytest.mark.parametrize(
    ("main", "gate"),
    [
        (FORM, Gate.LOGIN),
        (f"<h1>Anmelden</h1><p>{'Als Kunde sehen Sie Ihre Preise. ' * 30}</p>{FORM}", Gate.LOGIN),
        (f"{KETTLE}<div>{FORM}</div>", None),
        (f"<h1>Our story</h1><aside>{FORM}</aside>", None),
        (f"<h1>One moment</h1>{NOTICE}", Gate.CONSENT),
        ("<p>Wir brauchen Ihre Einwilligung.</p><a href='/ok'>Alle akzeptieren</a>", Gate.CONSENT),
        (f"{KETTLE}<div>{NOTICE}</div>", None),
        (f"<h1>Our story</h1><p>It began in a shed.</p><div id='cookie-bar'>{NOTICE}</div>", None),
        ("<h1>Oat cookies</h1><p>The best cookies.</p><button>Add to basket</button>", None),
    ],
)
def test_a_gate_is_a_page_that_does_nothing_else(main, gate):
    assert gate_of(document(main)) == gate


def sent(main):
    form = LoginForm.find(document(main, "/account"))
    filled = form and form.filled("ann", "pä ss&")
    return filled and (filled.url.removeprefix("https://shop.example"), dict(parse_qsl(filled.body.decode(), True)))


def test_the_login_form_is_told_from_search_and_registration():
    main = """
        <form action="/search"><input name="q"></form>
        <form method="post" action="/new"><input name="mail"><input type="password" name="p">
        <button>Register</button></form>
        <form method="post" action="/in"><input type="hidden" name="token" value="t1">
        <input type="email" name="mail"><input name="website" style="display:none"><input type="password" name="p">
        <button name="lost">Forgot it?</button><button name="go">Sign in</button></form>"""
    assert sent(main) == ("/in", {"token": "t1", "website": "", "mail": "ann", "p": "pä ss&", "go": ""})


def test_a_webforms_page_is_one_form_with_a_link_for_a_button():
    main = """<form method="post"><input name="q"><input type="submit" name="find" value="Find">
        <input name="txtUser"><input type="password" name="txtPw">
        <a href="javascript:__doPostBack('lnkIn','')">Log in</a></form>"""
    assert sent(main) == (
        "/account",
        {"q": "", "txtUser": "ann", "txtPw": "pä ss&", "__EVENTTARGET": "lnkIn", "__EVENTARGUMENT": ""},
    )


def test_a_first_step_gets_the_name_alone_and_a_password_never_goes_into_a_url():
    step = '<form method="post" action="/{}"><input type="email" name="mail"><button>Continue</button></form>'
    assert sent(step.format("login")) == ("/login", {"mail": "ann"})
    assert sent(step.format("newsletter")) is None
    assert sent(FORM.replace(' method="post"', "")) is None


def test_a_login_box_before_a_thing_is_no_gate_whatever_the_thing_is_called():
    assert gate_of(document(f'<div>{FORM}</div><h1>Sign in book, oak</h1><p class="price">£12.50</p>')) is None
