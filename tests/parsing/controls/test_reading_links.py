"""The links of these pages that are known to only read are marked `ok`."""

import json

import pytest

from rrspider.parsing.controls.reading_links import reading_links
from rrspider.parsing.documents import Reader, links_of, parse
from tests.harness.pages import name_of

NAMES = ["Chess", "Hill walking", "Choir", "Allotments", "Film night", "Rowing", "Pottery", "Quiz team"]


def rows(row, count=3):
    return "".join(
        row.format(n=n + 10, name=name, slug=name.lower().replace(" ", "-")) for n, name in enumerate(NAMES[:count])
    )


PAGES = {
    "cards": rows('<div class="card"><h3><a ok href="/g/{n}">{name}</a></h3><a href="/g/{n}/in">Count me in</a></div>'),
    "table": "<table>"
    + rows('<tr><td>{n}</td><td><a ok href="/g?id={n}">{name}</a></td><td><a href="/x?id={n}">Bump</a></td></tr>')
    + "</table>",
    "two records": rows('<li><a ok href="/g/{slug}">{name}</a> 12 members <a href="/g/{slug}/out">Out</a></li>', 2),
    "a name after a date": rows('<li>Mon 3 May <a ok href="/e/{slug}">{name}</a> in the big hall, from seven</li>', 6),
    "numbers": rows('<div>Paid <a ok href="/order/{n}">#{n}</a> <a href="/again/{n}">Once more</a></div>'),
    "only a view link": rows('<li>{name} <a ok href="/g/{n}">Details</a> <a href="/g/{n}/q">Quit group</a></li>'),
    "only an action": rows('<li>{name}, 12 members <a href="/r/{n}">RSVP</a></li>', 8),
    "an action with the name": rows('<li><b>{name}</b> <a href="/q/{n}">Quit {name}</a></li>', 8),
    "counters": rows('<li>{name} <a href="/up/x{n}y">{n}7</a> <a href="/l/{n}">Cheer ({n})</a></li>', 8),
    "toggles": '<li>Chess, Mondays <a href="/t/1">Freeze</a></li><li>Choir, Fridays <a href="/t/2">Thaw</a></li>',
    "pictures": rows(
        '<div><a ok href="/g/{n}"><img src="/{n}.jpg"></a><a href="/h/{n}"><img src="/heart.png"></a></div>'
    ),
    "an index": rows('<li><a ok href="/wiki/{slug}">{name}</a></li>', 8),
    "a row of buttons": '<ul><li><a href="/me/freeze">Freeze</a></li><li><a href="/me/fresh-key">New key</a></li></ul>',
    "buttons of this thing": rows('<a href="/do/7/{slug}">{name}</a> ', 8),
    "menus": '<header><a ok href="/orders">Orders</a></header><div id="sidebar"><a ok href="/c/tea">Tea</a></div>',
    "a menu of this thing": '<nav><a ok href="/clubs">Clubs</a><a href="/clubs/7/quit">Quit</a></nav>',
    "a menu in each record": "<table>"
    + rows('<tr><td>{name}</td><td><ul class="dropdown-menu"><li><a href="/s/{n}">Sold</a></li></ul></td></tr>')
    + "</table>",
    "an article's header": '<main><header><h1>Chess</h1><a href="/attend">Attend</a></header></main>',
    "pagers": '<a ok href="?page=2">2</a> <a ok href="/older/x">Next</a> <p class="pager"><a ok href="/l_3">3</a></p>',
    "stars": "".join(f'<a href="?rate={n}">{n}</a>' for n in range(1, 6)),
    "upward and files": '<p><a ok href="/clubs/">Back</a> <a ok href="/a.pdf">Rules</a> <a href="/ping">Ping</a></p>',
}


@pytest.mark.parametrize("name", PAGES)
def test_only_these_links_are_known_to_read(name):
    document = parse(PAGES[name].replace("<a ok ", '<a title="" lang="ok" '), "https://club.example/clubs/7")
    links = links_of(document)
    known = reading_links(document, links)
    assert known.records | known.others == {link.url for link in links if link.node.attrs.get("lang") == "ok"}


def test_of_a_json_record_only_its_own_address_is_known_to_read():
    base = "https://club.example"
    records = [
        {
            "name": name_of(n),
            "url": f"{base}/a/{n}",
            "quit_url": f"{base}/b/{n}",
            "links": {"self": f"{base}/c/{n}", "x": base},
        }
        for n in range(2)
    ]
    document = Reader().read(json.dumps(records).encode(), f"{base}/api", "application/json")
    known = reading_links(document, links_of(document))
    assert known.records | known.others == {f"{base}/{step}/{n}" for step in "ac" for n in range(2)}
