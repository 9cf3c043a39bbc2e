"""Crawls and refreshes behind logins."""

import gzip

from tests.harness.commands import crawl_words
from tests.harness.members import HARMFUL, Members
from tests.harness.site import redirect


def prices(shell, site):
    items = [item for item in shell.items() if item["url"].startswith(site.url("/p/"))]
    return sorted(item["data"].get("price") or "" for item in items)


def test_each_site_has_its_own_login_which_is_renewed_kept_secret_and_used_by_refresh(serve, shell):
    shell = shell
    elsewhere = serve()
    shops = {
        "LAPSING": Members("first-Secret-1", lasts=6),
        "PUBLIC": Members("second-Secret-2", lasts=6, public=True),
        "WRONG": Members("another"),
        "FOREIGN": Members("third-Secret-3", action=elsewhere.url("/collect")),
        "MOVING": Members("fourth-Secret-4", action="/moved"),
    }
    sites, rows = {}, ["url,login,user,password"]
    for name, members in shops.items():
        sites[name] = site = serve({"/moved": redirect(elsewhere.url("/collect"), 307)})
        site.fallback = members
        shell.env |= {"WHO": "ann", name: "fifth-Secret-5" if name == "WRONG" else members.password}
        rows.append(f"{site.url()},{site.url('/enter')},WHO,{name}")
    (shell.folder / "sites.csv").write_text("\n".join(rows))
    words = crawl_words("sites.csv", settings={"COOKIES_DEBUG": 1, "LOG_FILE": "log.txt", "CONCURRENT_REQUESTS": 8})
    shell.run(*words, "-L", "DEBUG")

    for name in ("LAPSING", "PUBLIC"):
        assert prices(shell, sites[name]) == [f"£{10 + number}.50" for number in range(1, 9)]
        assert not HARMFUL & set(sites[name].paths())
    assert len(shell.items()) == 18 and not elsewhere.log
    assert sum(hit.method == "POST" for hit in sites["WRONG"].log) == 1
    assert not any(key in str(hit.headers) for key in shops["LAPSING"].sessions for hit in sites["PUBLIC"].log)

    shell.run("export", "pages.warc.gz")
    files = [path for path in shell.folder.rglob("*") if path.is_file()]
    written = b"".join(gzip.decompress(one.read_bytes()) if one.suffix == ".gz" else one.read_bytes() for one in files)
    keys = [key for members in shops.values() for key in members.sessions]
    assert [secret for secret in ("-Secret-", *keys) if secret.encode() in written] == []

    shops["LAPSING"].pages["/p/2"] = shops["LAPSING"].pages["/p/2"].replace("£12.50", "£9.00")
    del shell.env["PUBLIC"]
    summary = shell.run("crawl", "refresh", "-o", "changes.jsonl").stderr
    assert [change["diff"] for change in shell.items("changes.jsonl")] == [{"price": ["£12.50", "£9.00"]}]
    for reason in ('the site says "Wrong password."', "would send the password to", "redirects to another site"):
        assert reason in summary
    assert "set the environment variables WHO and PUBLIC" in summary


def test_cookies_outlast_a_closed_page_and_their_end_stops_the_site_without_a_wrong_item(serve, shell):
    shell = shell
    site = serve()
    site.fallback = members = Members("unused", public=True)
    (shell.folder / "cookies.txt").write_text(f"127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t{members.admit()}\n")
    summary = shell.crawl(site.url(), cookies="cookies.txt").stderr
    assert all(prices(shell, site)) and len(shell.items()) == 9
    assert "skipped 1: needs a login with more rights" in summary and "given up" not in summary

    members.sessions.clear()
    error = shell.run("crawl", "refresh", "-o", "changes.jsonl", status=1).stderr
    assert "needs a login: the session of the cookies has ended" in error and not shell.items("changes.jsonl")
