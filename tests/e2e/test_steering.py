"""Best-first and traps in a real crawl."""

import re
from random import Random

from tests.harness import pages

ONE_AT_A_TIME = {"CONCURRENT_REQUESTS": 1}


def article(title, hrefs=()):
    links = "".join(f'<li><a href="{href}">{href.split("/")[-1]}</a></li>' for href in hrefs)
    text = f"All that we know about {title} is set down here, as our readers have asked us to do. " * 3
    return pages.page(title, f"<article><h1>{title}</h1><p>{text}</p></article><ul>{links}</ul>")


def test_a_topic_is_followed_to_another_host_and_across_an_interruption(serve, shell):
    owls = [f"/a/owl-{number}" for number in range(30)]
    good = serve({"/owls": article("owls", owls), **{path: article(path[3:]) for path in owls}}, address="127.0.0.2")
    dull = [f"/a/tax-{number}" for number in range(30)]
    seed = serve({"/": article("news", [*dull, good.url("/owls")]), **{path: article(path[3:]) for path in dull}})
    arguments = {"topic": "owls", "scope": "any", "max_pages": 25}
    shell.crawl(seed.url(), settings=ONE_AT_A_TIME | {"CLOSESPIDER_PAGECOUNT": 12}, **arguments)
    assert len(good.paths()) < 15
    shell.crawl(seed.url(), settings=ONE_AT_A_TIME, **arguments)
    assert len(good.paths()) >= 22
    assert len(shell.items()) == 25


def test_without_a_topic_the_budget_goes_to_rich_pages(serve, shell):
    notes = [f"/note/{number}" for number in range(150)]
    routes = {"/": article("home", [*notes, "/shop/all"]), **{path: article(path[1:]) for path in notes}}
    routes["/shop/all"] = article("shop", [f"/shelf/{template_store}" for template_store in range(5)])
    routes |= {
        f"/shelf/{template_store}": pages.listing(range(template_store * 10, template_store * 10 + 10))
        for template_store in range(5)
    }
    site = serve(routes | {f"/p/{number}": pages.product(number) for number in range(50)})
    shell.crawl(site.url(), strategy="best", max_pages=50, settings=ONE_AT_A_TIME)
    assert sum(path.startswith("/p/") for path in site.paths()) >= 30


def test_the_summary_names_a_trap_and_the_setting_that_lifts_it(serve, shell):
    site = serve(pages.shop(3, ["/rooms/2031/1"]))
    text = "<p>Both of our meeting rooms are free all week. Ask at the counter if you would like to book one.</p>"

    def week(hit):
        number = int(hit.path.rpartition("/")[2])
        return pages.page("Rooms", f"<h1>Week {number}</h1>{text}{pages.links([number + 1])}")

    site.routes |= {f"/rooms/2031/{number}": week for number in range(60)}
    summary = shell.crawl(site.url(), settings={"RRSPIDER_TRAP_PATIENCE": 10}).stderr
    assert len(site.paths()) < 25
    assert "skipped 1: a trap: nothing new in /rooms/**" in summary
    assert "RRSPIDER_TRAP_EXEMPT" in summary
    shell.crawl(site.url(), settings={"RRSPIDER_TRAP_PATIENCE": 10, "RRSPIDER_TRAP_EXEMPT": "/rooms/"})
    assert "/rooms/2031/59" in site.paths()
    assert "regular expression" in shell.crawl(site.url(), settings={"RRSPIDER_TRAP_EXEMPT": "("}, status=2).stderr


def test_session_tokens_give_each_page_once_and_no_change_in_a_refresh(serve, shell):
    routes, rng = pages.shop(15), Random(1)
    site = serve({"/robots.txt": "", "/sitemap.xml": ""})
    site.fallback = lambda hit: re.sub(
        r'href="([^"]*)"', rf'href="\1?zork={rng.getrandbits(128):032x}"', routes[hit.path.partition("?")[0]]
    )
    shell.crawl(site.url())
    assert sorted(url.partition("?")[0] for url in shell.urls()) == sorted(map(site.url, routes))
    shell.run("crawl", "refresh", "-o", "changes.jsonl")
    assert shell.items("changes.jsonl") == []
