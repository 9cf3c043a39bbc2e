"""Front ends that draw their lists from JSON, in the Chromium on PATH."""

import json
import shutil

import pytest

from rrspider.middlewares.browser.launch import PROGRAMS
from rrspider.state import State
from tests.harness.pages import name_of, page
from tests.harness.site import Reply

pytest.importorskip("playwright")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not any(map(shutil.which, PROGRAMS)), reason="needs Chromium")]

GRID = """
const app = document.querySelector("main");
let at = 1, rows = [];
app.innerHTML = `<h1>Parts</h1><div id=box style="height:200px;overflow:auto">
  <div style="height:600px;position:relative">
  <table id=grid style="position:absolute"><thead><tr><th>Part<th>Price<tbody id=body></table></div></div>
  <p id=range></p><button id=next>Next</button>`;
const draw = () => {
  const first = Math.min(12, Math.floor(box.scrollTop / 30));
  grid.style.top = first * 30 + "px";
  body.innerHTML = rows.slice(first, first + 8)
    .map((one) => `<tr style="height:30px"><td>${one.title}<td>$${(one.cents / 100).toFixed(2)}`).join("");
};
const load = async () => {
  rows = (await (await fetch(`/api/parts?page=${at}`, {method: METHOD})).json()).data;
  range.textContent = `${at * 20 - 19}-${at * 20} of 40`;
  next.disabled = at == 2;
  draw();
};
box.onscroll = draw;
next.onclick = () => { at++; load(); };
load();
"""
ROUTER = """
const app = document.querySelector("main"), get = async (path) => (await fetch(path)).json();
const show = async (path) => {
  app.innerHTML = "<i role=progressbar></i>";
  if (path != "/") {
    const one = await get("/api" + path);
    app.innerHTML = `<h1>${one.title}</h1><div><span>${one.family}</span></div><b>$${one.cents / 100}</b>`;
    return;
  }
  const all = (await get("/api/parts?page=1")).data;
  app.innerHTML = "<h1>Parts</h1><div>"
    + all.map((one) => `<div><b>${one.title}</b> <i>${one.family}</i></div>`).join("");
  [...app.lastChild.children].forEach((row, n) => row.addEventListener("click", () => {
    fetch("/api/seen", {method: "POST"}).catch(() => {});
    history.pushState({}, "", `/parts/${all[n].id}`);
    show(`/parts/${all[n].id}`);
  }));
};
onpopstate = () => show(location.pathname);
show(location.pathname);
"""


def part(n):
    family = ("Pumps", "Valves", "Seals")[n % 3]
    return {"id": n, "title": name_of(n), "family": family, "cents": 1011 + 37 * n, "buyer": f"private{n}@a.example"}


def as_json(value):
    return Reply(json.dumps(value), type="application/json")


def app(code):
    return page("Depot", "").replace("</body>", f"<script>{code}</script></body>")


def stored(shell):
    with State(shell.folder / ".rrspider", write=False) as state:
        return b"".join(state.pages.body(row.id) for row in state.pages.rows())


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_a_paged_grid_that_draws_a_few_rows_gives_all_and_nothing_that_it_hides(serve, shell, method):
    pages = {f"/api/parts?page={n + 1}": as_json({"data": list(map(part, range(20 * n, 20 * n + 20)))}) for n in (0, 1)}
    site = serve(pages | {"/": app(GRID.replace("METHOD", repr(method)))})
    assert "40 of the 40 rows" in shell.crawl(site.url(), render="auto", items="records").stderr
    wanted = [{"part": name_of(n), "price": f"${part(n)['cents'] / 100:.2f}"} for n in range(40)]
    assert [item["data"] for item in shell.items()] == wanted
    assert b"private" not in stored(shell)


def test_rows_that_a_router_opens_are_followed_and_the_data_names_their_values(serve, shell):
    routes = {"/": app(ROUTER), "/api/parts?page=1": as_json({"data": list(map(part, range(6)))})}
    for n in range(6):
        routes |= {f"/parts/{n}": app(ROUTER), f"/api/parts/{n}": as_json(part(n))}
    site = serve(routes)
    shell.crawl(site.url(), render="auto")
    families = {item["url"]: item["data"].get("family") for item in shell.items() if "/parts/" in item["url"]}
    assert families == {site.url(f"/parts/{n}"): part(n)["family"] for n in range(6)}
    assert "/api/seen" not in site.paths() and b"private" not in stored(shell)


def test_a_page_is_read_after_its_spinner_and_one_that_never_ends_is_named(serve, shell):
    late = """const app = document.querySelector("main"), n = +location.pathname.slice(-1);
    app.innerHTML = "<i role=progressbar></i>";
    if (n) setTimeout(() => app.innerHTML = `<h1>Part ${n}</h1><p>${"Well made. ".repeat(20)}</p>`, 3500);"""
    site = serve({f"/{n}": app(late) for n in range(3)})
    settings = {"RRSPIDER_RENDER_SECONDS": 8, "RETRY_TIMES": 1}
    said = shell.crawl(",".join(site.url(f"/{n}") for n in range(3)), render="auto", settings=settings).stderr
    assert shell.urls() == [site.url("/1"), site.url("/2")]
    assert "still loading" in said and site.paths().count("/0") == 2


def test_an_example_works_in_the_browser_behind_a_cookie_beside_one_that_is_too_large(serve, shell):
    def private(reply):
        return lambda hit: reply if "sid=a41c9e07d2b8" in hit.headers.get("Cookie", "") else Reply(status=403)

    code = f"if (/sid/.test(document.cookie)) {{ {ROUTER} }}"
    routes = {"/": app(code), "/api/parts?page=1": private(as_json({"data": list(map(part, range(6)))}))}
    for n in range(6):
        routes |= {f"/parts/{n}": app(code), f"/api/parts/{n}": private(as_json(part(n)))}
    site, cookies = serve(routes), {"large": "x" * 4200, "sid": "a41c9e07d2b8"}
    lines = (f"127.0.0.1\tFALSE\t/\tFALSE\t0\t{name}\t{value}\n" for name, value in cookies.items())
    (shell.folder / "cookies.txt").write_text("".join(lines))
    shell.crawl(site.url(), like=site.url("/parts/2"), render="auto", cookies="cookies.txt")
    assert shell.urls() == [site.url(f"/parts/{n}") for n in range(6)]
