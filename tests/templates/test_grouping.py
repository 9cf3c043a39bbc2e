import json

import pytest

from rrspider.documents import Reader, parse
from rrspider.templates import ALIKE, Profile, sketch_of
from rrspider.templates.profile import SETTLED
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
