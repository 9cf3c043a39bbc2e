"""A logged-in crawl only reads, its secrets stay secret, and no command spoils a file of the user's."""

import json
import stat

import openpyxl
import pytest

from rrspider.extraction.items import id_of
from rrspider.parsing.urls import key_of
from tests.harness.earlier import as_stored_before
from tests.harness.pages import listing, name_of, page, product, shop
from tests.harness.site import Reply

KEY = "4f1c9a7be2d04c55a1e0"


def written(shell, *, state):
    shell.run("export", "pages.warc")
    shell.run("export", "tables")
    shell.run("report")
    files = [path for path in shell.folder.rglob("*") if path.is_file() and (state or ".rrspider" not in path.parts)]
    return b"".join(path.read_bytes() for path in files)


def club(number):
    buttons = f'<p><a href="/a/{number}/in">Count me in</a> <a href="/a/{number}/nudge">Nudge</a></p>'
    return product(number, head=f'<script>me = "{KEY}"</script>').replace("</main>", f"{buttons}</main>")


def test_with_a_key_in_a_header_only_records_are_followed_and_the_key_is_stored_nowhere(serve, shell):
    site = serve(shop(4) | {f"/p/{number}": club(number) for number in range(1, 5)})
    settings = {"DEFAULT_REQUEST_HEADERS": json.dumps({"Authorization": f"Bearer {KEY}"})}
    summary = shell.crawl(site.url(), settings=settings).stderr
    assert sorted(site.paths()) == sorted(site.routes) and len(shell.items()) == 5
    assert (
        f"skipped 8: a link that is not known to only read (-a allow=REGEX follows it), such as {site.origin}/a/"
        in summary
    )
    assert KEY.encode() not in written(shell, state=True)

    shell.crawl(site.url(), settings=settings, allow="/p/|/in$")
    assert "/a/1/in" in site.paths() and "/a/1/nudge" not in site.paths()


def test_a_refresh_does_not_repeat_the_actions_of_an_earlier_release(serve, shell):
    site = serve(shop(4) | {f"/p/{number}": club(number) for number in range(1, 5)})
    site.fallback = lambda hit: page(
        "Thanks", f"<h1>Thanks</h1><p>We have noted {hit.path} for you, with pleasure.</p>"
    )
    shell.crawl(site.url(), settings={"RRSPIDER_SPAM_ENABLED": 0})
    as_stored_before(shell)
    for _ in range(2):
        site.log.clear()
        shell.run("crawl", "refresh", "-o", "changes.jsonl", "-s", 'DEFAULT_REQUEST_HEADERS={"Cookie": "a=b"}')
        assert set(site.paths()) == set(site.routes) and not shell.items("changes.jsonl")


def test_a_seeds_key_is_sent_and_is_in_no_output_and_ids_stay(serve, shell):
    first, second = f"/goods?api_key={KEY}", f"/goods?api_key={KEY}&page=2"
    site, price = serve(), [5]

    def goods(numbers, following):
        records = [
            {"id": n, "name": name_of(n), "price": price[0], "doc": site.url(f"/d/{n}?api_key={KEY}")} for n in numbers
        ]
        return lambda hit: Reply(json.dumps({"results": records, "next": following}), type="application/json")

    site.routes |= {first: goods(range(3), second), second: goods(range(3, 6), None)}
    shell.crawl(site.url(first), settings={"LOG_FILE": "log.txt", "LOG_LEVEL": "DEBUG"})
    assert {item["id"] for item in shell.items()} == {id_of(key_of(site.url(path))) for path in (first, second)}
    price[0] = 6
    site.routes[second] = goods(range(3, 6), None)
    shell.run("crawl", "refresh", "-o", "changes.jsonl")
    assert len(shell.items("changes.jsonl")) == 1
    shell.crawl(serve({"/": listing([])}).url(), max_depth=0)  # which replaces the seeds
    shell.run("extract", "-o", "again.jsonl")
    assert KEY.encode() not in written(shell, state=False)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_the_state_is_its_owners_and_a_rewritten_file_keeps_its_mode(serve, shell):
    site, state = serve(shop(3)), shell.folder / ".rrspider"
    for name in ("items.csv", "rrspider.toml"):
        (shell.folder / name).write_text("# mine\n")
        (shell.folder / name).chmod(0o640)
    shell.crawl(site.url(), out="items.csv")
    shell.run("fix", f"{site.host}/product", "weight", "--drop")
    assert [mode(shell.folder / name) for name in ("items.csv", "rrspider.toml", ".rrspider")] == [0o640, 0o640, 0o700]

    for path in (state, *state.iterdir()):
        path.chmod(0o755)
    shell.run("export", "tables")
    assert not any(mode(path) & 0o077 for path in (state, *state.iterdir()))

    shell.folder.chmod(0o755)
    shell.crawl(site.url(), settings={"RRSPIDER_STATE": "."})
    assert [mode(shell.folder), mode(shell.folder / "state.sqlite")] == [0o755, 0o600]


@pytest.mark.parametrize(
    ("command", "name"), [*(("export", f"a.{end}") for end in ("xlsx", "db", "warc", "warc.gz")), ("report", "a.html")]
)
def test_only_what_rrspider_wrote_is_replaced(shell, command, name):
    (shell.folder / "page.htm").write_text(product(1), "utf-8")
    shell.run("extract", "page.htm", "-o", "items.jsonl")
    target = shell.folder / name
    shell.run(command, name)
    shell.run(command, name)
    if name.endswith("xlsx"):
        book = openpyxl.load_workbook(target)
        book.active["A9"] = "my sum"
        book.save(target)
    else:
        target.write_text("my own")
    before = target.read_bytes()
    assert "is not as rrspider wrote it" in shell.run(command, name, status=1).stderr
    assert target.read_bytes() == before


def test_a_page_that_gave_its_data_beside_a_hidden_login_form_needs_no_login(serve, shell):
    form = '<form hidden method="post"><input name="user"><input type="password" name="pw"></form>'
    main = listing(range(5)).partition("<main>")[2].partition("</main>")[0]
    site = serve({"/": f"<title>Our goods</title><body>{form}<noscript>{main}</noscript></body>"})
    assert "login" not in shell.crawl(site.url(), max_depth=0).stderr and shell.items()
