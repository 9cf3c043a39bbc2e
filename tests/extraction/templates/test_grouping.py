import json

import pytest

from rrspider.extraction.templates import ALIKE, Profile, closest, sketch_of
from rrspider.extraction.templates.profile import SETTLED
from rrspider.parsing.documents import Reader, parse
from tests.harness import store
from tests.harness.store import SITE, details, listings, products


def sketch(html, url=f"{SITE}/x"):
    return sketch_of(parse(html, url))


def profile_of(pages):
    profile = Profile()
    for url, html in pages.items():
        profile.add(sketch(html, url))
    return profile


@pytest.mark.parametrize("count", [1, 2, 10])
def test_a_large_shared_frame_does_not_make_a_list_a_product(count):
    frame = "".join(f'<div class="box-{a}{b}"><p>Offer {a}{b}</p></div>' for a in "abcdefghij" for b in "abcdefghij")
    *goods, new = products(count + 1)
    profile = profile_of({f"{SITE}/{one.name}": store.detail(one) + frame for one in goods})
    assert profile.affinity(sketch(store.detail(new) + frame)) >= ALIKE
    assert profile.affinity(sketch(store.listing("Oak", goods) + frame)) < ALIKE


def test_an_optional_part_and_another_folder_make_no_new_template():
    *goods, new = products(21)
    reviews = '<div class="review"><b class="by">Ann</b><p class="says">Good</p></div>' * 9
    odd = store.detail(new, without=["Price"], extra=reviews)
    assert profile_of(details(goods)).affinity(sketch(odd, f"{SITE}/sale/kitchen/{new.code}")) >= ALIKE


def test_the_sites_own_body_class_tells_similar_pages_apart():
    def page(kind, n):
        return f'<body class="{kind}"><h1>Title {n}</h1><p>Text {n}</p><p class="{kind}-note">Note {n}</p>'

    profile = profile_of({f"{SITE}/guides/{word}": page("guide", word) for word in "abcde"})
    assert profile.affinity(sketch(page("guide", "z"), f"{SITE}/howto/z")) >= ALIKE
    assert profile.affinity(sketch(page("module", "z"), f"{SITE}/modules/z")) < ALIKE


def test_a_category_in_the_address_and_the_body_class_makes_no_new_template():
    def page(topic, n):
        return f'<body class="category-{topic}"><h1>Title {n}</h1><p class="price">{n}.50</p>'

    profile = profile_of({f"{SITE}/kettles/{word}": page("kettles", n) for n, word in enumerate("abcde")})
    assert profile.affinity(sketch(page("lamps", 9), f"{SITE}/lamps/z")) >= ALIKE


def test_a_named_heading_is_the_same_in_any_box():
    plain, sale = (sketch(f'<div class="{box}"><h1 class="name">Lamp</h1></div>') for box in ("plain", "sale"))
    assert plain.headings == sale.headings != sketch('<div class="plain"><h1>Lamp</h1></div>').headings


def test_only_parts_that_every_page_had_are_rules():
    *goods, new = products(11)
    note = '<p class="note">Fragile</p>'
    page = sketch(store.detail(new), new.url)
    assert profile_of(details(goods, extra=note)).evidence(page).broken_rules > 0
    assert profile_of(details(goods[:8], extra=note) | details(goods[8:])).evidence(page).broken_rules == 0


def test_a_splinter_does_not_draw_pages_from_the_main_group():
    *goods, odd, new = products(42)
    note = '<p class="note">{}</p>'.format
    main, splinter = profile_of(details(goods)), profile_of(details([odd], extra=note("Fragile")))
    page = sketch(store.detail(new, extra=note("Heavy")), new.url)
    assert splinter.affinity(page) > main.affinity(page) >= ALIKE
    assert closest([splinter, main], page) == 1
    assert closest([splinter, main], sketch(store.listing("Oak", goods))) is None


def test_emphasis_menus_and_numbered_classes_are_not_in_a_sketch():
    plain = sketch('<div class="post"><p>Some words that go on for long enough to be prose.</p></div>')
    rich = sketch(
        '<nav><a>Home</a></nav><div class="post-17 post"><p>Some <em>other</em> words that go on for long enough to'
        ' be <a class="x">prose</a>.</p></div><div id="sidebar"><p>Latest</p></div>'
    )
    assert rich.paths.keys() == plain.paths.keys() == {"div.post>p"}


def test_shared_regions_give_the_same_sketch():
    reader = Reader()
    for url, html in details(products(4)).items():
        assert sketch_of(reader.read(html, url)) == sketch(html, url)


def test_a_profile_survives_json_and_stops_growing():
    goods = products(SETTLED + 3)
    profile = profile_of(details(goods))
    again = Profile.from_json(json.loads(json.dumps(profile.to_json())))
    assert again.pages == SETTLED
    for url, html in listings(goods[:8]).items():
        assert again.affinity(sketch(html, url)) == pytest.approx(profile.affinity(sketch(html, url)))
