import random

import pytest

from rrspider.state import Verdict
from tests.harness import store
from tests.harness.store import products

FORUM = "https://forum.example"
WORDS = "amber birch cedar delta ember fjord grove heath inlet jetty knoll ledge marsh north olive".split()  # noqa: SIM905


def words(rng, count):
    return " ".join(rng.choices(WORDS, k=count)).capitalize()


def framed(number, title, body):
    """The frame has a box of news that differs from page to page, so it looks like shared content."""
    rng = random.Random(number)
    news = "".join(f"<p class=news-{word}>{words(rng, 3)}</p>" for word in WORDS[:6])
    boxes = "<h3>Who is online</h3><h3>Statistics</h3><h3>Birthdays</h3>"
    return (
        f"<title>{title} - Board</title><div class=wrap><h1>{title}</h1>{body}</div><div class=box>{boxes}{news}</div>"
    )


def topic(number):
    rng = random.Random(number)
    posts = "".join(
        f"<div class=post><b class=author>{words(rng, 1)}</b><span class=date>{day} May 2026</span>"
        f"<span class=rank>{words(rng, 1)}</span><div class=content>{words(rng, 25)}.</div></div>"
        for day in range(1, rng.randint(3, 7))
    )
    return f"{FORUM}/viewtopic.php?id={number}", framed(number, words(rng, 4), posts)


def board(number):
    rng = random.Random(-number)
    rows = "".join(
        f"<li class=row><a class=subject href='viewtopic.php?id={number}{n}'>{words(rng, 4)}</a>"
        f"<i class=replies>{rng.randrange(90)}</i><i class=views>{rng.randrange(900)}</i>"
        f"<i class=last>{words(rng, 1)}</i></li>"
        for n in range(8)
    )
    return f"{FORUM}/viewforum.php?id={number}", framed(100 + number, words(rng, 2), f"<ul>{rows}</ul>")


def member(number):
    rng = random.Random(1000 + number)
    facts = "".join(f"<p class={name}>{words(rng, 2)}</p>" for name in ("place", "hobby", "motto", "trade"))
    return f"{FORUM}/profile.php?id={number}", framed(200 + number, words(rng, 2), facts)


def stored_groups(bench):
    groups = {}
    for row in bench.state.pages.rows(Verdict.KEPT):
        groups.setdefault(row.template, set()).add(row.url)
        assert {item["template"] for item in bench.state.pages.items(row.id)} == {row.template}
    assert groups.keys() == {one.name for one in bench.stored_crawl().templates()}
    return groups


def kinds(groups):
    return sorted(sorted({url.partition("?")[0].rpartition("/")[2] for url in urls}) for urls in groups.values())


@pytest.mark.parametrize("seed", range(5))
def test_a_forums_topics_lists_and_profiles_are_three_templates_in_any_order(bench, seed):
    pages = [*map(topic, range(30)), *map(board, range(8)), *map(member, range(6))]
    random.Random(seed).shuffle(pages)
    bench.crawl(dict(pages))
    assert kinds(stored_groups(bench)) == [["profile.php"], ["viewforum.php"], ["viewtopic.php"]]


def test_a_kind_that_comes_after_its_likes_wrapper_gets_a_template_of_its_own(bench):
    bench.crawl(dict([*map(topic, range(25)), *map(board, range(4))]))
    assert kinds(stored_groups(bench)) == [["viewforum.php"], ["viewtopic.php"]]


def test_later_pages_split_a_trial_runs_template_and_the_larger_part_keeps_its_name(bench):
    (name,) = {one.template for one in bench.crawl(dict([board(1), topic(1), topic(2)])).values()}
    found = bench.crawl(dict([*map(topic, range(3, 12)), board(2), board(3)]))
    groups = stored_groups(bench)
    assert kinds(groups) == [["viewforum.php"], ["viewtopic.php"]]
    assert groups[name] == {topic(number)[0] for number in range(1, 12)}
    assert {"author", "date"} <= found[topic(5)[0]].records[0].keys() and not bench.lost


def test_stored_pages_stay_where_they_may_not_move(bench):
    first = bench.crawl(dict([board(1), topic(1), topic(2)]))
    bench.crawl(dict(map(topic, range(3, 12))), moves_pages=False)
    assert first.keys() <= stored_groups(bench)[first[topic(1)[0]].template]


def with_parts(goods, words, folder):
    parts = "".join(f"<p class=part-{word}>{{0}} {word}</p><h3>{word}</h3>" for word in words)
    return {f"{store.SITE}/{folder}{one.code}": store.detail(one, extra=parts.format(one.code)) for one in goods}


def splintered(bench):
    """Return the names of two templates, and pages that show that the parts of both are optional."""
    goods = products(30)
    (large,) = {one.template for one in bench.crawl(with_parts(goods[:8], WORDS[:8], "a/b/new-")).values()}
    (small,) = {one.template for one in bench.crawl(with_parts(goods[8:10], WORDS[8:], "old?id=")).values()}
    assert small != large
    later = with_parts(goods[10:15], WORDS, "a/b/new-") | with_parts(goods[15:], WORDS[5:], "a/b/new-")
    return large, small, later


def test_a_splinter_joins_the_larger_template_that_has_grown_like_it(bench):
    large, _, later = splintered(bench)
    bench.crawl(later)
    assert {name: len(urls) for name, urls in stored_groups(bench).items()} == {large: 30}


def test_a_template_with_fixes_is_not_joined(bench):
    _, small, later = splintered(bench)
    bench.fixes.write_text(f'["{small}"]\ntitle = {{rename = "name"}}\n')
    bench.crawl(later)
    assert len(stored_groups(bench)[small]) == 2
