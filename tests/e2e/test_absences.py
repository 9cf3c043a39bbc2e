"""Pages that answer with something else. Each test refreshes several sites at once, one for each way to do so."""

from itertools import count

from tests.harness import pages
from tests.harness.site import Reply, redirect

PRODUCTS = 12
NOT_FOUND = pages.page("Page not found", "<h1>Page not found</h1><p>Sorry, we could not find that page.</p>")
SOLD = pages.page("Sorry", "<h2>This product is no longer available</h2><p>Have a look at our other goods.</p>")
LOGIN = pages.page("Your account", '<form><input name="user"><input type="password"></form>')
MAINTENANCE = pages.page("Maintenance", "<h1>We'll be back soon!</h1><p>The shop is down for maintenance.</p>")
CHALLENGE = "<title>Just a moment...</title><h1>Checking your browser</h1><p>Verify you are human to continue.</p>"
BROKEN = pages.page("Error", "<h1>Oops, something went wrong</h1><p>Please try again later.</p>")
# In a language that neither the junk filter nor the wording knows.
MISSING_IN_WELSH = pages.page("Wps", "<h1>Wps</h1><p>Ni allwn ddod o hyd i'r dudalen honno yn ein siop.</p>")
SHUT_IN_WELSH = pages.page("Ar gau", "<h1>Ar gau</h1><p>Rydym yn gwella'r siop, dewch yn ôl yfory.</p>")


def crawl(serve, shell, names):
    template_store = pages.listing(range(5, PRODUCTS), title="On the shelf")
    sites = {name: serve(pages.shop(PRODUCTS, ["/shelf"]) | {"/shelf": template_store}) for name in names}
    shell.crawl(",".join(site.url() for site in sites.values()))
    return sites


def refresh(shell, sites, *words):
    """The changes of each site that has some, and the summary."""
    summary = shell.run("crawl", "refresh", "-O", "changes.jsonl", "-s", "RETRY_TIMES=0", *words).stderr
    told = {
        name: sorted(
            f"{item['change']} {item['url'].removeprefix(site.origin)}"
            for item in shell.items("changes.jsonl")
            if item["url"].startswith(site.url())
        )
        for name, site in sites.items()
    }
    return {name: changes for name, changes in told.items() if changes}, summary


def test_a_removed_page_is_gone_however_its_site_says_so(serve, shell):
    hard = Reply("Not found", 404)
    ways = {  # the removed page's answer, and that of a URL which never was
        "soft 404": (NOT_FOUND, NOT_FOUND),
        "unknown words": (MISSING_IN_WELSH, MISSING_IN_WELSH),
        "own notice": (SOLD, hard),
        "home": (redirect("/?from=shop"), hard),
        "home for good": (redirect("/", 301), redirect("/", 301)),
        "list": (redirect("/shelf"), hard),
        "error page": (redirect("/oops"), hard),
        "dead end": (redirect("/nothing"), hard),
        "meta refresh": ('<meta http-equiv="refresh" content="0; url=/shelf">', hard),
    }
    sites = crawl(serve, shell, ways)
    for name, (removed, unknown) in ways.items():
        sites[name].routes |= {"/p/2": removed, "/p/3": removed, "/oops": NOT_FOUND}
        sites[name].fallback = unknown
    assert refresh(shell, sites)[0] == {name: ["gone /p/2", "gone /p/3"] for name in ways}
    for site in sites.values():
        site.routes["/p/3"] = pages.product(3)
    assert refresh(shell, sites)[0] == {name: ["new /p/3"] for name in ways}


def test_a_wall_or_a_site_in_trouble_is_not_gone(serve, shell):
    walls = {  # before two pages, and before every URL that never was
        "login": redirect("/login"),
        "login for good": redirect("/login", 301),
        "login elsewhere": redirect(serve().url("/?back=/p/2")),
        "waiting room": redirect("/?return=/p/2"),
        "challenge": CHALLENGE,
        "maintenance": MAINTENANCE,
        "broken": BROKEN,
    }
    outages = {"all missing": NOT_FOUND, "all home": redirect("/"), "all for good": redirect("/", 301)}
    outages["all shut"] = SHUT_IN_WELSH
    sites = crawl(serve, shell, [*walls, *outages, "flaky", "cut off"])
    for name, reply in (walls | outages).items():
        numbers = [2] if name in walls else range(1, PRODUCTS + 1)
        sites[name].routes |= {f"/p/{number}": reply for number in numbers} | {"/login": LOGIN}
        sites[name].fallback = reply
    tries, asked = count(), count()
    sites["flaky"].routes |= {"/p/2": NOT_FOUND, "/p/3": lambda hit: pages.product(3) if next(tries) else NOT_FOUND}
    good, sites["cut off"].routes = sites["cut off"].routes, {"/robots.txt": "", "/sitemap.xml": ""}
    sites["cut off"].fallback = lambda hit: good[hit.path] if next(asked) < PRODUCTS else NOT_FOUND
    told, summary = refresh(shell, sites)
    assert told == {}
    assert summary.count(f"Kept as before: {PRODUCTS} pages") == len(outages)
    assert len(sites["all missing"].paths()) == 2 * (PRODUCTS + 2)  # none was asked for again


def test_most_of_a_template_goes_only_at_the_second_refresh_and_a_budget_does_not_hinder_it(serve, shell):
    sites = crawl(serve, shell, ["sale", "rewritten"])
    sites["sale"].routes |= {f"/p/{number}": redirect("/") for number in range(1, 9)}
    sites["rewritten"].routes["/p/2"] = pages.page("Our story", "<h1>Our story</h1><p>We began in a barn in 1970.</p>")
    assert refresh(shell, sites)[0] == {}
    told, _ = refresh(shell, sites, "-a", "max_pages=4")
    assert told == {"sale": [f"gone /p/{number}" for number in range(1, 9)], "rewritten": ["changed /p/2"]}


def test_new_pages_that_are_shut_like_the_known_ones_are_asked_for_again(serve, shell):
    sites = crawl(serve, shell, ["shut", "gate"])
    new = {f"/p/{number}": pages.product(number) for number in (PRODUCTS + 1, PRODUCTS + 2)}
    well = {name: site.routes | pages.shop(PRODUCTS + 2, ["/shelf"]) for name, site in sites.items()}
    closed = ["/p/2", "/p/3", *new]
    sites["shut"].routes |= well["shut"] | dict.fromkeys(closed, SHUT_IN_WELSH)
    sites["gate"].routes |= well["gate"] | {path: redirect("/drws") for path in closed} | {"/drws": SHUT_IN_WELSH}
    assert not [line for lines in refresh(shell, sites)[0].values() for line in lines if not line.startswith("changed")]
    for name, site in sites.items():
        site.routes |= well[name]
    assert refresh(shell, sites)[0] == {name: [f"new {path}" for path in new] for name in sites}


def test_a_page_that_moves_while_its_new_address_fails_is_found_by_the_next_refresh(serve, shell):
    sites = crawl(serve, shell, ["shop"])
    sites["shop"].routes["/p/2"] = redirect("/p/2-new", 301)
    refresh(shell, sites)
    sites["shop"].routes["/p/2-new"] = pages.product(2)
    assert "new /p/2-new" in refresh(shell, sites)[0]["shop"]
