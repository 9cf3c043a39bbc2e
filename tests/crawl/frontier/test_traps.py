"""Each site is a function from a path to HTML. The crawl is breadth-first unless it says otherwise."""

import calendar
import datetime
import json
import re
from collections import deque
from random import Random
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from rrspider.crawl.frontier.traps import Traps
from rrspider.parsing.documents import Reader, links_of
from rrspider.parsing.urls import key_of

SITE = "http://shop.example"


def a(href, text="More"):
    return f'<a href="{href}">{text}</a> '


def prose(seed):
    rng = Random(str(seed))
    return " ".join("".join(rng.choices("aeioubdgklmnprst", k=6)) for _ in range(12))


def card(number):
    return f"<li>{a(f'/product/{number}', prose(number)[:20])}<span>${number}.50</span></li>"


def shop(path, entrance=""):
    """20 products on the home page, and a trail of 20 more behind the last."""
    if path == "/":
        return "".join(map(card, range(20))) + entrance
    if found := re.fullmatch(r"/product/(\d+)", path):
        number = int(found[1])
        return f"<h1>Product</h1><p>{prose(number)}</p>{a('/', 'Home')}" + (
            card(number + 1) if 19 <= number < 39 else ""
        )
    return None


def crawl(site, traps=None, *, limit=1500, depth_first=False):
    """Returns the paths that gave a page which is no copy, the number of requests, and why URLs were cut."""
    traps, reader, cuts = traps or Traps(), Reader(), set()
    queue, seen, kept, requests = deque([f"{SITE}/"]), {f"{SITE}/"}, [], 0
    while queue and requests < limit:
        key = queue.pop() if depth_first else queue.popleft()
        if reason := traps.cut(key):
            cuts.add(reason)
            continue
        requests += 1
        if (html := site(key.removeprefix(SITE))) is not None:
            document = reader.read(html, key)
            links = list(dict.fromkeys(key_of(traps.tidied(link.url)) for link in links_of(document)))
            if not traps.learn(key, document, links):
                kept.append(key.removeprefix(SITE))
            queue += [link for link in links if link not in seen]
            seen.update(links)
    return kept, requests, cuts


def products(paths):
    return sorted(int(found[1]) for path in paths if (found := re.search(r"/product/(\d+)", path)))


def query(path):
    return dict(parse_qsl(urlsplit(path).query))


def months(address, events=(), names=calendar.month_name, days=False):
    def site(path):
        if path.startswith("/day/"):
            return f"<h1>{path[5:]}</h1><p>Nothing is planned for this day.</p>"
        if path.startswith("/event/"):
            return prose(path)
        if not path.startswith("/events"):
            return shop(path, a(address(2025 * 12)))
        index = indexes[path]
        year, month = index // 12, index % 12 + 1
        grid = calendar.HTMLCalendar().formatmonth(year, month).replace(calendar.month_name[month], names[month])
        if days:
            grid = re.sub(r">(\d+)<", lambda day: f">{a(f'/day/{year}-{month}-{day[1]}', day[1])}<", grid)
        event = a(f"/event/{index}", prose(index)[:30]) if index - 2025 * 12 in events else "No events."
        pager = "".join(a(address(index + step)) for step in (-1, 1))
        return f"<h1>{names[month]} {year}</h1>{grid}<p>{event}</p>{pager}<p>Made in 0.{index} seconds</p>"

    indexes = {address(index): index for index in range(1500 * 12, 2500 * 12)}
    return site


def by_path(index):
    return f"/events/{index // 12}/{index % 12 + 1:02}/"


@pytest.mark.parametrize("depth_first", [False, True])
@pytest.mark.parametrize(
    "address",
    [
        by_path,
        lambda index: f"/events?month={index % 12 + 1}&year={index // 12}",
        lambda index: f"/events?offset={index - 2025 * 12}",
        lambda index: f"/events.php?t={index * 2_629_800}",
        lambda index: f"/events-{index // 12}-{index % 12 + 1}.html",
    ],
)
def test_an_empty_calendar_ends(address, depth_first):
    kept, requests, cuts = crawl(months(address), depth_first=depth_first)
    assert products(kept) == list(range(40))
    assert requests < 300
    assert [cut.partition("/")[0] for cut in cuts] == ["a trap: nothing new in "]


def test_a_calendar_in_another_language_ends():
    names = ["", "Jänner", "Feber", "März", "April", "Mai", "Juni", "Juli", "Ernting", "Scheiding", "Okt", "Nov", "Dez"]
    assert crawl(months(by_path, names=names))[1] < 300


def test_the_few_events_of_a_calendar_are_found_across_empty_years():
    events = (-40, -3, 5, 30, 66)
    kept, requests, _ = crawl(months(by_path, events))
    assert {f"/event/{2025 * 12 + month}" for month in events} <= set(kept)
    assert requests < 400


def test_empty_months_that_link_to_empty_days_end():
    assert crawl(months(by_path, days=True))[1] < 600


def diary(entry):
    def site(path):
        if not path.startswith("/diary"):
            return shop(path, a("/diary/2025-01-01"))
        day = datetime.date.fromisoformat(path[7:])
        earlier = a(f"/diary/{day - datetime.timedelta(1)}") if day.year > 2023 else ""
        return f"<h1>{day:%A, %d %B %Y}</h1>{entry(day)}{earlier}"

    return site


def test_a_chain_of_days_is_cut_only_if_they_are_empty():
    def draw(day):
        return "".join(f"<li>{number}</li>" for number in Random(str(day)).sample(range(1, 50), 6))

    assert crawl(diary(lambda day: "<p>The room is free.</p>"))[1] < 200
    assert "/diary/2023-12-31" in crawl(diary(draw))[0]


@pytest.mark.parametrize("depth_first", [False, True])
@pytest.mark.parametrize("folders", [["a"], ["delivery", "returns"], list("abcdef")])
def test_repeating_paths_end(folders, depth_first):
    def site(path):
        trail = " > ".join(path.split("/"))
        here = f"<p>You are here: {trail}</p><p>{prose(0)}</p>" + "".join(a(f"{name}/") for name in folders)
        return here if path.startswith("/help/") else shop(path, a("/help/"))

    kept, requests, _ = crawl(site, depth_first=depth_first)
    assert products(kept) == list(range(40))
    assert requests < 250


def with_tokens(spell, rng, each_link=False, extra=lambda: ""):
    def site(path):
        bare = re.sub(r"/s/\w+|[;?].*", "", path) or "/"
        token = f"{rng.getrandbits(64):016x}"

        def add(found):
            return f'href="{spell(found[1], f"{rng.getrandbits(64):016x}" if each_link else token)}"'

        return re.sub(r'href="([^"]*)"', add, shop(bare)) + extra()

    return site


@pytest.mark.parametrize("each_link", [False, True])
@pytest.mark.parametrize("spell", ["{}?zork={}".format, "{};visit={}".format, "/s/{1}{0}".format])
def test_a_session_token_gives_each_page_once(spell, each_link):
    kept, requests, cuts = crawl(with_tokens(spell, Random(1), each_link))
    assert products(kept) == list(range(40))
    assert requests < 100
    assert any("session token" in cut for cut in cuts)


def test_a_learnt_token_is_left_out_of_the_next_crawl():
    site = with_tokens("{}?zork={}".format, Random(1))
    crawl(site, first := Traps())
    saved = json.loads(json.dumps(first.tokens.meaningless))
    kept, requests, _ = crawl(site, Traps(saved=saved))
    assert requests == 41
    assert not any("zork" in path for path in kept)


def test_session_tokens_end_also_when_no_two_pages_are_the_same():
    rng = Random(2)
    kept, requests, _ = crawl(with_tokens("{}?zork={}".format, rng, extra=lambda: prose(rng.randrange(30))))
    assert set(products(kept)) == set(range(40))
    assert requests < 400


def test_ids_that_look_like_tokens_are_kept_though_some_are_not_found():
    ids = [f"{Random(number).getrandbits(64):016x}" for number in range(300)]

    def site(path):
        if path == "/":
            return "".join(a(f"/view?u={one}") for one in ids)
        return "<p>No such thing.</p>" if ids.index(path[8:]) < 150 else prose(path)

    kept, requests, _ = crawl(site)
    assert requests == 301
    assert {f"/view?u={one}" for one in ids[150:]} <= set(kept)


def test_shells_that_differ_only_in_their_ids_are_no_copies():
    paths = [
        f"/{kind}/{Random(number).getrandbits(64):016x}" for number in range(20) for kind in ("ad", "post", "user")
    ]
    kept, _, _ = crawl(lambda path: "".join(map(a, paths)) if path == "/" else f"Loading {path.split('/')[1]}")
    assert kept == ["/", *paths]


def test_a_chain_of_pages_inside_an_unclosed_menu_is_not_cut():
    def site(path):
        number = int(path[1:] or 0)
        return f"<h1>Blog</h1><nav>{prose(number)}" + a(f"/{number + 1}") * (number < 200)

    assert crawl(site)[1] == 201


@pytest.mark.parametrize("in_path", [False, True])
def test_facets_with_sort_orders_and_pages_end(in_path):
    rng = Random(3)
    options = {kind: [f"{kind}{letter}" for letter in "vwxyz"] for kind in ("colour", "size", "room", "make", "sort")}
    tags = {number: {tag for values in options.values() for tag in rng.sample(values, 3)} for number in range(100, 160)}

    def address(chosen):
        pairs = sorted(chosen.items())
        return "/browse" + ("".join(f"/{k}-{v}" for k, v in pairs) if in_path else f"?{urlencode(pairs)}")

    def site(path):
        if not path.startswith("/browse"):
            return shop(path, a("/browse"))
        chosen = dict(part.split("-") for part in path.split("/")[2:]) if in_path else query(path)
        page = int(chosen.pop("page", 0))
        shown = [number for number in tags if tags[number] >= set(chosen.values())]
        links = [a(address(chosen | {kind: value}), value) for kind in options for value in options[kind]]
        links += [a(address(chosen | {"page": page + 1}))] * (len(shown) > page * 10 + 10)
        return f"<h1>{len(shown)} products</h1>" + "".join([*map(card, shown[page * 10 :][:10]), *links])

    kept, requests, _ = crawl(site)
    assert products(kept) == [*range(40), *tags]
    assert requests < (1000 if in_path else 300)  # of more than 7,776; 102 are needed


def test_long_pagination_is_never_cut_even_when_another_list_has_shown_it_all():
    def site(path):
        if path == "/":
            return a("/list?all=1") + a("/list?page=1")
        if path == "/list?all=1":
            return "".join(map(card, range(100, 1000)))
        if path.startswith("/list"):
            page = int(query(path)["page"])
            return card(100 + 2 * page) + card(101 + 2 * page) + (a(f"/list?page={page + 1}") if page < 300 else "")
        return None

    kept, _, cuts = crawl(site)
    assert "/list?page=300" in kept
    assert not cuts


def test_listed_pages_are_never_cut_however_alike():
    def site(path):
        if path.startswith("/item"):
            return "<p>Sold out.</p>"
        page = int(query(path).get("page", 0))
        items = "".join(a(f"/item.php?id={page * 50 + number}", f"Lot {page * 50 + number}") for number in range(50))
        return items + (a(f"/?page={page + 1}") if page < 19 else "")

    assert crawl(site)[1] == 1020


def test_the_user_can_exempt_urls_or_turn_it_off():
    site = months(by_path)
    assert crawl(site, Traps(exempt="/events/"), limit=400)[1] == 400
    assert crawl(site, Traps(patience=0), limit=400)[1] == 400
    assert crawl(site, Traps(patience=10))[1] < 100


def test_pages_that_differ_only_in_their_figures_are_all_fetched():
    def site(path):
        day = int(query(path).get("day", 0))
        rng = Random(day)
        rows = "".join(f"<tr><th>{name}<td>{rng.randint(1, 30)} mm" for name in ("Rain", "Snow", "Evaporation"))
        return f"<h1>Readings</h1><table>{rows}</table>" + a(f"/readings?day={day + 1}", "Earlier") * (day < 300)

    assert len(crawl(site)[0]) == 301


@pytest.mark.parametrize(("rules", "fetched"), [("noindex,nofollow", 2), ("noindex", 30)])
def test_each_things_side_page_ends_if_the_site_closes_it_to_robots(rules, fetched):
    def site(path):
        if path == "/":
            return "".join(a(f"/topic/stone-{n}") for n in range(30))
        if path.startswith("/changes/"):
            return f'<meta name="robots" content="{rules}"><p>{prose(path)}</p>'
        return f"<p>{prose(path)}</p>" + a(path.replace("topic", "changes"))

    assert crawl(site)[1] == 31 + fetched


def test_things_that_are_closed_to_robots_are_no_side_pages_of_their_list():
    def site(path):
        if path == "/":
            return a("/north") + a("/south")
        if path.count("/") == 1:
            return "".join(a(f"{path}/{n}") for n in range(15))
        return f'<meta name="robots" content="noindex,nofollow"><p>{prose(path)}</p>'

    assert crawl(site)[1] == 33
