"""`-a render` in the Chromium on PATH, on pages that we serve on loopback."""

import json
import shutil
import socket
from pathlib import Path

import pytest

from rrspider.middlewares.browser.launch import PROGRAMS
from tests.harness.commands import crawl_words
from tests.harness.pages import links, listing, name_of, page, product
from tests.harness.resolver import PUBLIC
from tests.harness.site import Reply, redirect

pytest.importorskip("playwright")
pytestmark = pytest.mark.skipif(not any(map(shutil.which, PROGRAMS)), reason="needs Chromium")

STAND_IN = {"TWISTED_DNS_RESOLVER": "tests.harness.resolver.StandInResolver"}
APP = """
document.cookie = "theme=dark; path=/";
fetch("/api" + location.pathname, {method: "POST", body: "{}"}).then(answer => answer.json()).then(answer => {
    document.querySelector("main").innerHTML = answer.html;
});
"""
EMPTY = page("Loading", "", '<link rel="stylesheet" href="/app.css"><script defer src="/old.js"></script>')


def script(code):
    return Reply(code, type="text/javascript")


def data(html):
    return Reply(json.dumps({"html": html.partition("<main>")[2].partition("</main>")[0]}), type="application/json")


def running(code, number=1):
    return product(number).replace("</body>", f"<script>{code}</script></body>")


def listening_ports(pid):
    """Those of the process and of all that it has started."""
    family = [Path(f"/proc/{pid}")]
    sockets = set()
    for member in family:
        try:
            children = (path.read_text().split() for path in member.glob("task/*/children"))
            family += [Path(f"/proc/{child}") for some in children for child in some]
            sockets |= {path.readlink().name for path in (member / "fd").iterdir()}
        except OSError:  # it has ended, or is in Chromium's sandbox
            continue
    rows = [row.split() for table in Path("/proc/net").glob("tcp*") for row in table.read_text().splitlines()[1:]]
    return [row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in sockets]


def test_auto_draws_the_empty_shells_alone_and_a_refresh_sees_their_data_change(serve, shell):
    ports = []

    def first_product(hit):
        ports.append(listening_ports(process.pid))
        return data(product(1, ["/p/3"]))

    shells = {f"/p/{number}": Reply(EMPTY, headers={"ETag": '"same"'}) for number in (1, 2, 3)}
    home = listing([1, 2]).replace("</body>", "<script src='/never.js'></script></body>")
    site = serve({"/": Reply(home, headers={"Set-Cookie": "visitor=7"}), **shells})
    site.routes |= {"/old.js": redirect("/app.js"), "/app.js": script(APP), "/api/p/1": first_product}
    site.routes |= {f"/api/p/{number}": data(product(number)) for number in (2, 3)}
    process = shell.start(*crawl_words(site.url(), render="auto", settings={"CONCURRENT_REQUESTS": 1}))
    shell.finish(process)
    items = {item["url"]: item["data"] for item in shell.items()}
    assert len(items) == 4 and items[site.url("/p/3")]["price"] == "£13.50"
    assert name_of(2) in items[site.url("/p/2")].values()
    assert len(site.paths()) == len(set(site.paths())) and not {"/never.js", "/app.css"} & set(site.paths())
    asked = next(hit.headers for hit in site.log if hit.path == "/api/p/2")
    assert asked["User-Agent"].startswith("rrspider/")
    assert set(asked["Cookie"].split("; ")) == {"visitor=7", "theme=dark"}
    assert ports == [[]]

    site.routes["/api/p/2"] = data(product(2).replace("£12.50", "£9.00"))
    process = shell.start("crawl", "refresh", "-o", "changes.jsonl")
    shell.finish(process)
    assert [change["diff"] for change in shell.items("changes.jsonl")] == [{"price": ["£12.50", "£9.00"]}]


@pytest.mark.slow
def test_scope_robots_txt_and_the_guard_hold_for_all_that_a_page_does(serve, shell):
    inside, elsewhere, site = serve(), serve(address=PUBLIC), serve(address=PUBLIC)
    peer = socket.socket(type=socket.SOCK_DGRAM)
    peer.bind(("127.0.0.1", 0))
    peer.setblocking(False)
    secret = inside.url("/secret")
    prying = f"""
        for (const url of ["{secret}", "http://inside.test:{inside.port}/", "http://rebinding.test:{inside.port}/",
                           "/to-inside", "/closed/data", "/to-closed"]) fetch(url).catch(() => 0);
        fetch("/p/1", {{method: "DELETE"}}).catch(() => 0);
        new Image().src = "{secret}"; new WebSocket("ws://{inside.host}/"); new EventSource("{secret}");
        navigator.sendBeacon("{secret}"); window.open("{secret}");
        new Worker(URL.createObjectURL(new Blob(['fetch("{secret}"); new WebSocket("ws://{inside.host}/")'])));
        new SharedWorker(URL.createObjectURL(new Blob(['fetch("{secret}")'])));
        document.body.insertAdjacentHTML("beforeend", `<iframe src="{secret}"></iframe><object data="{secret}"></object>
            <link rel="prefetch" href="{secret}"><link rel="preconnect" href="{secret}">`);
        const Peer = window.RTCPeerConnection || document.querySelector("iframe").contentWindow.RTCPeerConnection;
        if (Peer) {{
            const call = new Peer({{iceServers: [{{urls: "stun:127.0.0.1:{peer.getsockname()[1]}"}}]}});
            call.createDataChannel(""); call.setLocalDescription();
        }}
        document.querySelector("h1").textContent = "All tried";
    """
    drawing = (
        f'document.querySelector("h1").textContent = "Drawn"; import("http://public.test:{elsewhere.port}/lib.js")'
    )
    targets = {"inside": secret, "closed": "/closed/page", "away": elsewhere.url("/page"), "fine": "/p/1"}
    site.routes |= {f"/leaves/{name}": running(f'location.href = "{url}"') for name, url in targets.items()}
    site.routes |= {f"/to-{name}": redirect(url) for name, url in targets.items()}
    site.routes |= {"/prying": running(prying, 2), "/p/1": running(drawing), "/stuck": running("for (;;);", 3)}
    site.routes["/"] = page("Home", product(9) + links(list(site.routes)))
    site.routes["/robots.txt"] = Reply("User-agent: *\nDisallow: /closed", type="text/plain")
    settings = {**STAND_IN, "RRSPIDER_RENDER_SECONDS": 10, "RRSPIDER_SPAM_ENABLED": 0, "DOWNLOAD_DELAY": 0}
    summary = shell.crawl(f"http://public.test:{site.port}/", render="always", settings=settings).stderr

    assert not inside.log and elsewhere.paths() == ["/lib.js"]
    assert not [hit for hit in site.log if hit.path.startswith("/closed") or hit.method == "DELETE"]
    with peer, pytest.raises(BlockingIOError):
        peer.recv(1)
    items = {item["url"].split("/", 3)[3]: json.dumps(item["data"]) for item in shell.items()}
    assert sorted(items) == ["", "p/1", "prying", "stuck"] and "Drawn" in items["p/1"] and name_of(3) in items["stuck"]
    assert "All tried" in items["prying"]
    assert "a script's request: a private address" in summary and "read as plain HTML" in summary


def test_a_plain_crawl_imports_nothing_of_playwright_and_advises_to_render(serve, shell):
    shell.env["PYTHONPROFILEIMPORTTIME"] = "1"
    log = shell.crawl(serve({"/": EMPTY}).url()).stderr
    assert "rrspider.middlewares.browser.launch" in log and "playwright" not in log and "render=auto" in log


def test_a_browser_that_does_not_start_is_one_line_and_loses_no_page(serve, shell):
    site = serve({"/": running("")})
    error = shell.crawl(site.url(), render="always", settings={"RRSPIDER_BROWSER": "false"}, status=1).stderr
    assert error.startswith("error: the browser cannot be started") and error.count("\n") == 1
    assert not shell.items()


CARDS = """
const card = (n) => `<li style="height:100px"><h3>Pot number ${n}</h3><span class="price">£${n}.50</span></li>`;
const cards = (from, to) => Array.from({length: to - from}, (_, n) => card(from + n)).join("");
const list = document.querySelector("ul");
"""
SIGN_IN = """
document.querySelector("main").innerHTML =
    '<h1>Sign in</h1><input id="u"><input id="p" type="password"><button>Go</button>';
document.querySelector("button").onclick = async () => {
    const answer = await fetch("/session", {method: "POST", body: u.value + ":" + p.value});
    if (answer.ok) location.href = "/";
};
"""


def drawing(main, code):
    return page("Pots", f"<ul></ul>{main}<script>{CARDS}{code}</script>")


@pytest.mark.slow
def test_buttons_scrolls_shadow_roots_and_frames_give_each_record_once_behind_a_scripted_login(serve, shell):
    pages = {
        "/more": drawing(
            '<button id="m">Show more</button><button onclick="fetch(`/agreed`)">Accept all</button>',
            """let n = 0; m.onclick = async () => {
                await fetch("/cart/add/1").catch(() => 0);
                list.innerHTML = cards(0, n += 4);
                if (n == 12) m.remove();
            }; m.click();""",
        ),
        "/next": drawing(
            '<div class="pagination"><button id="m" aria-label="Next">›</button></div>',
            "let n = 100; m.onclick = () => { list.innerHTML = cards(n, n += 4); m.disabled = n == 112 }; m.click();",
        ),
        "/recycled": drawing(
            "",
            """list.style.cssText = "height:2000px;box-sizing:border-box";
            (onscroll = () => {
                const top = Math.min(Math.floor(scrollY / 100), 11);
                list.style.paddingTop = top * 100 + "px";
                list.innerHTML = cards(200 + top, 209 + top);
            })();""",
        ),
        "/framed": drawing('<iframe src="/frames/inner"></iframe>', "list.remove()"),
        "/frames/inner": drawing(
            "<div></div>",
            'document.querySelector("div").attachShadow({mode: "open"}).innerHTML = `<ol>${cards(300, 304)}</ol>`',
        ),
    }
    site = serve({"/login": page("Mill", f"<script>{SIGN_IN}</script>")})
    site.routes["/session"] = lambda hit: (
        Reply(status=401) if hit.body != b"ann:pw" else Reply(headers={"Set-Cookie": "in=1"})
    )
    site.fallback = lambda hit: (
        pages.get(hit.path, Reply(status=404)) if "in=1" in hit.headers.get("Cookie", "") else redirect("/login")
    )
    shell.env |= {"RRSPIDER_LOGIN_USER": "ann", "RRSPIDER_LOGIN_PASSWORD": "pw"}
    seeds = ",".join(site.url(path) for path in list(pages)[:4])
    summary = shell.crawl(seeds, render="auto", items="records", login="/login", max_depth=0).stderr
    numbers = [*range(12), *range(100, 112), *range(200, 220), *range(300, 304)]
    assert sorted(item["data"].get("price", "") for item in shell.items()) == sorted(f"£{n}.50" for n in numbers), (
        summary
    )
    assert not {"/agreed", "/cart/add/1"} & set(site.paths()) and "the rest of a list" not in summary


@pytest.mark.slow
def test_workers_of_a_shared_crawl_and_refresh_draw_pages_too(serve, shell, redis):
    site = serve({"/": listing([1, 2, 3]), "/old.js": script(APP)})
    for number in (1, 2, 3):
        site.routes |= {f"/p/{number}": EMPTY, f"/api/p/{number}": data(product(number))}
    shell.env["RRSPIDER_REDIS_URL"] = redis.url
    shell.crawl(site.url(), render="auto")
    assert sorted(item["data"].get("price", "") for item in shell.items()) == ["", "£11.50", "£12.50", "£13.50"]
    site.routes["/api/p/2"] = data(product(2).replace("£12.50", "£2.00"))
    shell.run("crawl", "refresh", "-O", "changes.jsonl")
    assert [item["diff"] for item in shell.items("changes.jsonl")] == [{"price": ["£12.50", "£2.00"]}]


@pytest.mark.slow
def test_while_logged_in_the_browser_presses_no_wizards_button_and_follows_no_drawn_action(serve, shell):
    wizard = (
        '<h1>Leave us</h1><div class="pagination"><label><input type="checkbox" checked> Wipe my data</label>'
        """Page 1 of 3 <button onclick="fetch('/step', {method: 'POST'})">Next</button></div><p id="drawn"></p>"""
        """<script>drawn.innerHTML = '<a href="/nudge">Nudge</a>'</script>"""
    )
    site = serve(
        {f"/p/{n}": product(n) for n in range(4)} | {"/": listing(range(4)).replace("</main>", f"{wizard}</main>")}
    )
    shell.crawl(site.url(), render="always", settings={"DEFAULT_REQUEST_HEADERS": '{"Cookie": "sid=1"}'})
    assert sorted(site.paths()) == sorted(site.routes)
