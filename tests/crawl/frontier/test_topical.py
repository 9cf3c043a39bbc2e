import json

import pytest

from rrspider.crawl.frontier import link_model as evidence
from rrspider.crawl.frontier import link_model as tally
from rrspider.crawl.frontier import topical
from rrspider.crawl.frontier.link_model import EvidenceTable
from rrspider.crawl.frontier.topic import Topic, passage_of
from rrspider.crawl.frontier.topical import TopicalRanker
from rrspider.parsing.documents import links_of, parse
from rrspider.state import State

SITE = "http://a.example/"
ON = "<h1>Birds</h1><p>These birds nest in trees, and each nest holds four eggs. Birds sing. " + "<i>word</i> " * 30
OFF = "<h1>Engines</h1><p>These engines burn coal in boilers. " + "<i>word</i> " * 30
GAP = " filler" * 60


@pytest.fixture
def table(tmp_path):
    with State(tmp_path, write=True) as state:
        yield EvidenceTable(state.db)


@pytest.fixture
def ranker(table):
    return TopicalRanker("birds nest", table)


def passage(html):
    document = parse(html, SITE)
    return passage_of(document, [(link.url, link) for link in links_of(document)])


def see(ranker, name, html):
    return {key.removeprefix(SITE): score for key, score in ranker.rank(SITE + name, passage(html)).items()}


def a(href, text="this"):
    return f'{GAP} <a href="{href}">{text}</a>{GAP}'


def test_a_page_is_rated_by_its_content_and_not_by_its_menu():
    rate = Topic("birds nest").rate
    assert rate(passage(ON).content) > 0.8
    assert rate(passage(f"<nav>Birds, nests, birds</nav>{OFF}").content) < 0.1


def test_anchor_url_and_the_text_around_all_count(ranker):
    links = (
        a("1", "birds") + a("birds") + a("2", '<img alt="A bird">') + f'{GAP} a nest of <a href="3">this</a>' + a("4")
    )
    scores = see(ranker, "", OFF + links)
    assert min(scores["1"], scores["birds"], scores["2"], scores["3"]) > scores["4"]


def test_the_evidence_of_in_links_adds_up(ranker):
    scores = see(ranker, "on-1", ON + a("twice") + a("once") + a("mixed"))
    scores |= see(ranker, "on-2", ON + a("twice") + a("x") + a("y"))
    scores |= see(ranker, "off", OFF + a("mixed") + a("never") + a("z"))
    assert scores["twice"] > scores["once"] > scores["mixed"] > scores["never"]


def test_what_a_word_led_to_moves_the_urls_already_queued(ranker):
    names = [f"{colour}-{kind}" for colour in ("red", "grey", "tiny", "great") for kind in ("warbler", "piston")]
    scores = see(ranker, "", OFF + "".join(a(name, name) for name in names))
    assert scores["great-warbler"] == pytest.approx(scores["great-piston"], abs=0.1)
    for name in names[:6]:
        scores |= see(ranker, name, ON if "warbler" in name else OFF)
    assert scores["great-warbler"] > scores["great-piston"] + 0.5


def test_a_good_page_raises_its_neighbours_in_a_list(ranker):
    see(
        ranker,
        "",
        OFF + '<a href="1">this</a> <a href="2">this</a>' + GAP + '<a href="3">this</a> <a href="4">this</a>',
    )
    scores = see(ranker, "1", ON) | see(ranker, "4", OFF)
    assert scores["2"] > scores["3"]


def test_a_link_from_junk_counts_against_a_url(ranker):
    before = see(ranker, "", ON + a("1") + a("2"))
    assert ranker.distrust(SITE + "spam", [SITE + "1"])[SITE + "1"] < before["1"] - 1


def test_a_sitemaps_urls_are_ranked_by_their_words(ranker):
    scores = ranker.rank_by_url([f"{SITE}birds/owl", f"{SITE}engines/steam"])
    assert scores[f"{SITE}birds/owl"] > scores[f"{SITE}engines/steam"]


def test_what_was_learnt_survives_a_restart(ranker, table):
    see(ranker, "on-1", ON + a("1", "warbler") + a("2", "grey warbler"))
    see(ranker, "1", ON)
    ranker.evidence_cache.save()
    resumed = TopicalRanker("birds nest", table, json.loads(json.dumps(ranker.forecast.to_json())))
    assert see(resumed, "on-2", ON + a("3")) == see(ranker, "on-2", ON + a("3"))


def test_memory_is_bounded_and_no_evidence_is_lost(ranker, monkeypatch):
    monkeypatch.setattr(evidence, "MAX_IN_MEMORY", 100)
    monkeypatch.setattr(topical, "MAX_CONTENDERS", 50)
    monkeypatch.setattr(tally, "MAX_WORDS", 4)
    see(ranker, "", ON + a("early"))
    for page in range(30):
        see(ranker, f"list-{page}", OFF + "".join(f'<a href="{page}-{link}">this</a>' for link in range(20)))
    assert len(ranker.contenders) <= 50
    assert max(map(len, ranker.forecast.to_json()["tallies"])) <= 4
    see(ranker, "last", ON + a("early"))
    assert ranker.evidence_cache.get([SITE + "early"])[SITE + "early"].links == 2
