"""Spam in a language that the model has never seen is told by its style, and good pages in that language are kept."""

from random import Random

import pytest

from rrspider.junk import Counts, Judge, features_of
from rrspider.junk.corrections import explain
from rrspider.parsing.documents import parse
from tests.harness.junk import bare, foreign_prose

JUDGE = Judge(Counts.shipped())
KEYWORD = "სესხი სწრაფად"


def doorway(rng):
    paragraphs = (" ".join(f"{KEYWORD} {foreign_prose(rng, 4)}" for _ in range(6)) for _ in range(5))
    return bare(KEYWORD, f"<h1>{KEYWORD}</h1><p>{'<p>'.join(paragraphs)}")


def link_list(rng):
    links = (f'<a href="http://host{n}.example/">{KEYWORD} {foreign_prose(rng, 1)}</a><br>' for n in range(60))
    return bare(KEYWORD, "".join(links))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("make", [doorway, link_list])
def test_spam_is_told_without_a_known_word(make, seed):
    assert JUDGE.judge(parse(make(Random(seed)))).kind == "spam"


@pytest.mark.parametrize("seed", range(20))
def test_plain_articles_repetitive_tables_and_reading_lists_are_kept(seed):
    rng = Random(seed)
    article = "".join(f"<p>{foreign_prose(rng, rng.randint(20, 90))}" for _ in range(rng.randint(1, 9)))
    table = "".join(f"<tr><td>{foreign_prose(rng, 2)}<td>მარაგშია ახლავე<td>{n}" for n in range(80))
    repeated = "<p>" + f"{KEYWORD} {foreign_prose(rng, 9)} " * 9
    reading = "".join(f'<li><a href="http://paper{n}.example/a">{foreign_prose(rng, 4)}</a>' for n in range(50))
    for body in (article, f"<table>{table}</table>", reading, f"<p>{KEYWORD} {foreign_prose(rng, 9)} " * 9, repeated):
        assert not JUDGE.judge(parse(bare(KEYWORD, f"<h1>{KEYWORD}</h1>{body}"))).is_junk


def test_hidden_text_is_measured_but_not_read():
    features = features_of(parse(f"<p>{'Kettles boil water. ' * 9}<div hidden>{'Casino bonus. ' * 40}</div>"))
    assert "at least 40% of the text is hidden" in features["style"]
    assert "casino" not in features["text"]


def test_links_to_ones_own_host_or_under_a_hosts_name_are_no_keywords():
    own = '<a href="https://www.tea.co.uk/a">Green tea leaves</a>' * 9
    named = "".join(f'<a href="https://pot{n}.org/">Visit pot{n}</a>' for n in range(6))
    style = features_of(parse(own + named, "https://tea.co.uk/"))["style"]
    assert {"it links to 5 to 15 other hosts", "under 15% of its links go to other hosts under keywords"} <= style


def test_the_explanation_names_the_style_in_plain_words():
    document = parse(link_list(Random(0)))
    assert "at least 50% of its links go to other hosts under keywords" in "\n".join(
        explain(JUDGE, document, JUDGE.judge(document))
    )
