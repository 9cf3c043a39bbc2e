"""A shop that shows its prices only to those who have logged in."""

import math
import re
import secrets
import threading
from http.cookies import SimpleCookie
from urllib.parse import parse_qsl

from tests.harness.pages import page, shop
from tests.harness.site import Reply, redirect

MENU = '<a href="/bye">Abmelden</a><a href="/list/1/delete">x</a><a href="/offer">Offer</a><a href="/staff">Staff</a>'
HARMFUL = {"/bye", "/list/1/delete", "/cart/add/1"}


class Members:
    """A fallback for a `Site`. A session lasts for `lasts` pages. With `public`, strangers get pages without prices."""

    def __init__(self, password, *, lasts=math.inf, public=False, action="/enter"):
        self.password, self.lasts, self.public, self.action = password, lasts, public, action
        self.pages = shop(8)
        self.sessions = {}  # the pages that each has left
        self._lock = threading.Lock()

    def admit(self):
        self.sessions[key := f"7{secrets.token_hex(12)}"] = self.lasts
        return key

    def __call__(self, hit):
        cookies = {name: one.value for name, one in SimpleCookie(hit.headers.get("Cookie", "")).items()}
        with self._lock:
            if hit.path.startswith("/enter"):
                return self._enter(hit, cookies)
            if hit.path not in self.pages:
                return {"/offer": redirect("/cart/add/1"), "/staff": redirect("/enter?next=/staff")}.get(
                    hit.path, Reply("Not found", 404)
                )
            if self.sessions.get(key := cookies.get("sid"), 0) > 0:
                self.sessions[key] -= 1
                echo = f'<script>var me = ["{key}", "{self.password}"]</script>'
                return self.pages[hit.path].replace("</nav>", f"{MENU}</nav>{echo}")
            if self.public:
                return re.sub(r"£[\d.]+", "", self.pages[hit.path]).replace(
                    "</nav>", '<a href="/enter">Log in</a></nav>'
                )
            return redirect(f"/enter?next={hit.path}", **{"Set-Cookie": "sid=; Path=/"})

    def _enter(self, hit, cookies):
        form = dict(parse_qsl(hit.body.decode()))
        if form == {"token": cookies.get("token"), "who": "ann", "pw": self.password}:
            return redirect("/", **{"Set-Cookie": f"sid={self.admit()}; Path=/; HttpOnly"})
        token = secrets.token_hex(4)
        fields = (
            f'<input type="hidden" name="token" value="{token}"><input name="who"><input type="password" name="pw">'
        )
        error = '<p class="error">Wrong password.</p>' if form else ""
        main = f'<h1>Sign in</h1>{error}<form method="post" action="{self.action}">{fields}</form>'
        return Reply(page("Sign in", main), headers={"Set-Cookie": f"token={token}"})
