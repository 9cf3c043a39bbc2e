"""Lists that are short, grouped, or have a record that looks different."""

import pytest

from rrspider import Wrapper

WOODS = "Oak Ash Elm Yew Fir Teak Pine Lime Birch Cedar Larch Alder".split()  # noqa: SIM905


def card(n, tag="div", look="tile", heading="h3"):
    name = f'<{heading} class="name"><a href="/p/{n}">{WOODS[n % 12]} bench {n}</a></{heading}>'
    return f'<{tag} class="{look}"><img src="/{n}.jpg">{name}<span class="price">£{n + 20}</span></{tag}>'


def records(pages):
    wrapper = Wrapper.learn(pages)
    return [list(record.values()) for page in pages for record in wrapper.records(page)]


def test_a_featured_first_record_is_one_of_the_list():
    pages = [
        f"<h1>Page {p}</h1><div>{card(p, 'article', 'lead', 'h2')}{''.join(map(card, range(p + 1, p + 7)))}</div>"
        for p in (0, 10, 20)
    ]
    found = records(pages)
    assert len(found) == 21
    assert found[0].index("£20") == found[1].index("£21")


def test_cards_whose_names_start_alike_on_each_page_are_still_a_list():
    pages = [f"<h1>Page {p}</h1><div>{''.join(card(12 * p + n) for n in range(8))}</div>" for p in range(5)]
    assert len(records(pages)) == 40


def test_a_heading_belongs_to_the_group_below_it():
    def group(g):
        return f"<h2>Room {'ABCDEFGHIJKL'[g]}</h2><ul>{''.join(card(10 * g + n, 'li') for n in range(2 + g % 3))}</ul>"

    found = records([f"<h1>Floor {p}</h1>{''.join(map(group, range(3 * p, 3 * p + 3)))}" for p in range(4)])
    assert ["Room A" in record for record in found[:3]] == [True, True, False]
    assert "Room L" in found[-1]


@pytest.mark.parametrize(
    "entry, words, count",
    [('<a href="/wood/{0}">{0}</a>, ', WOODS, 2), ('<span class="size">{0}</span>', ["XS", "S", "M", "L", "XL"], 3)],
)
def test_a_short_list_of_steady_length_is_one_list(entry, words, count):
    lists = [words[n % (len(words) - count + 1) :][:count] for n in range(12)]
    pages = [
        f'<h1>Bench {n}</h1><p class="options">{"".join(map(entry.format, one)).rstrip(", ")}</p>'
        for n, one in enumerate(lists)
    ]
    [found] = [value for value in Wrapper.learn(pages).extract(pages[1]).values() if isinstance(value, list)]
    assert all(word in str(entry) for word, entry in zip(lists[1], found, strict=True))
