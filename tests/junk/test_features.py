"""What the filter reads of a page, and what it is not fooled by."""

from random import Random

import pytest

from rrspider.junk import features_of
from rrspider.junk.features import words_of
from rrspider.junk.visible_text import MAX_ELEMENTS, MAX_TEXT, Outline
from rrspider.parsing.documents import parse


def text_of(html):
    return {word for word in features_of(parse(html))["text"] if " " not in word}


@pytest.mark.parametrize(
    "disguise", ["vi@gra", "V1AGR4", "v!agra", "vi\u200bag\xadra", "vіаgrа", "ｖｉａｇｒａ", "𝐯𝐢𝐚𝐠𝐫𝐚", "viagr@"]
)
def test_disguised_spelling_is_seen_through(disguise):
    assert words_of(f"Buy {disguise}, now") == ["buy", "viagra", "now"]


def test_other_scripts_keep_their_words():
    assert words_of("Страница не найдена") == ["страница", "не", "найдена"]
    assert words_of("नहीं मिला") == ["नहीं", "मिला"]
    assert words_of("ページ404ไม่พบ") == ["ペー", "ージ", "404", "ไม", "ม่", "่พ", "พบ"]


def test_a_word_split_by_inline_tags_is_one_word():
    assert text_of("<p>vi<b>ag</b>ra</p><p>now</p>") == {"viagra", "now"}


@pytest.mark.parametrize(
    "hiding",
    [
        "hidden",
        'style="DISPLAY: none"',
        'style="visibility:hidden"',
        'style="opacity:0"',
        'style="font-size:1px"',
        'style="position:absolute;left:-5000px"',
        'style="height:0;overflow:hidden"',
        'style="color:#fff;background:#fff"',
        'class="a quiet"',
        'id="aside"',
    ],
)
def test_hidden_text_is_not_read(hiding):
    assert text_of(f"<style>.quiet, #aside {{display:none}}</style><p>seen</p><div {hiding}>unseen</div>") == {"seen"}


@pytest.mark.parametrize("style", ['style="opacity:0.8;font-size:0.9em"', 'style="color:red"', 'class="wide"'])
def test_visible_text_is_read(style):
    assert text_of(f"<style>@media print {{.wide {{display:none}}}}</style><p {style}>seen</p>") == {"seen"}


def test_a_heap_of_words_is_not_read_but_prose_is():
    assert text_of(f"<p>seen</p><p>{'garden ' * 100}</p><p>{'Long prose. ' * 50}</p>") == {"seen", "long", "prose"}


def test_the_lead_starts_at_the_main_heading_and_menus_are_left_out():
    features = features_of(parse("<nav>Menu</nav><p>Hello</p><h2>Side</h2><h1>Gone</h1><a href=/>Home</a>Sorry"))
    assert features["lead"] == {"gone", "sorry", "gone sorry"}
    assert (features["heading"], features["links"]) == ({"gone", "side"}, {"home"})
    assert "menu" not in features["text"]


def test_the_short_lines_leave_out_prose():
    features = features_of(parse(f"<div>Not <b>here</b><p>{'Long prose. ' * 20}</p>Sorry</div>"))
    assert features["lines"] == {"not", "here", "sorry", "not here", "here sorry"} and "prose" in features["text"]


def test_only_the_start_of_a_huge_page_is_read():
    assert len(Outline(parse("<br>" * 9000)).tags) == MAX_ELEMENTS
    assert Outline(parse("<p>Some words.</p>" * 1000)).length < MAX_TEXT + 20


def test_any_text_gives_words_that_fit_a_model_file():
    rng = Random(0)
    letters = "ab1@$.!'#*[]\t\n \u2028\x85\u0301é页ｱ한ไß€İ"
    for _ in range(2000):
        for word in words_of("".join(rng.choices(letters, k=rng.randrange(40)))):
            assert word and not set(word) & set("#*[\t\n "), word
