import math
from random import Random

import pytest

from rrspider.crawl.refresh.visits import DAY, SMALL, Known, Planner, VisitHistory, age, age_saved


def test_a_weekly_page_is_2_575_days_old_after_a_week():
    assert age(1 / 7, 7) == pytest.approx(2.575, abs=0.0005)


@pytest.mark.parametrize("formula", [age, age_saved])
def test_the_series_meets_the_formula(formula):
    assert formula(SMALL * 0.9999, 1) == pytest.approx(formula(SMALL * 1.0001, 1), rel=0.002)
    assert formula(0, 5) == formula(5, 0) == 0


def test_age_saved_is_the_age_now_less_its_mean_since_the_last_visit_times_that_time():
    rate, days, steps = 0.3, 9, 2000
    integral = sum(age(rate, days * (step + 0.5) / steps) for step in range(steps)) * days / steps
    assert age_saved(rate, days) == pytest.approx(days * age(rate, days) - integral, rel=1e-4)


@pytest.mark.parametrize("rate", [0.02, 0.1, 0.4])
def test_the_estimate_allows_for_changes_that_one_visit_hides(rate):
    rng = Random(rate)
    changes = sum(rng.random() > math.exp(-rate * 7) for _ in range(4000))
    assert VisitHistory(4000, changes, 4000 * 7).rate() == pytest.approx(rate, rel=0.1)


def test_any_history_gives_a_finite_positive_rate():
    rng = Random(1)
    for _ in range(2000):
        visits = rng.randrange(50)
        history = VisitHistory(visits, rng.choice([0, visits, rng.randint(0, visits)]), rng.choice([0, 1e-9, 1, 1e5]))
        assert 0 < history.rate(rng.choice([None, 1e-4, 1, 1e6])) < math.inf


def test_a_page_with_little_history_borrows_its_templates_rate():
    news = [Known("news", VisitHistory(10, 9, 70), 0)] * 20
    help_pages = [Known("help", VisitHistory(10, 0, 70), 0)] * 20
    planner = Planner(news + help_pages)
    assert planner.rate(Known("news", VisitHistory(), 0)) > 30 * planner.rate(Known("help", VisitHistory(), 0))
    assert planner.rate(Known("help", VisitHistory(20, 18, 140), 0)) == pytest.approx(planner.rate(news[0]), rel=0.3)


def test_a_refresh_a_minute_after_the_crawl_says_little_about_next_week():
    pages = [Known("a", VisitHistory(1, 0, 60 / DAY), 0)] * 20
    assert 0.7 < Planner(pages).outlook(pages, 7 * DAY).freshness < 0.95


def test_a_page_that_seldom_changes_gets_its_turn_in_the_end():
    busy, quiet = Known("a", VisitHistory(10, 10, 10), 99 * DAY), Known("a", VisitHistory(10, 0, 100), 99 * DAY)
    planner = Planner([busy, quiet])
    assert planner.urgency(busy, 100 * DAY) > planner.urgency(quiet, 100 * DAY)
    assert planner.urgency(busy, 100 * DAY) < planner.urgency(quiet._replace(seen_at=0), 100 * DAY)


def test_lastmod_moves_a_page_but_never_rules_it_out():
    page = Known("a", VisitHistory(), 10 * DAY)
    newer, none, older = (Planner([page]).urgency(page, 17 * DAY, lastmod) for lastmod in (12 * DAY, None, DAY))
    assert newer > none > older > 0


def test_the_outlook_is_the_mean_over_pages():
    pages = [Known("a", VisitHistory(), 0), Known("a", VisitHistory(), 30 * DAY)]
    outlook = Planner(pages).outlook(pages, 30 * DAY)
    assert outlook == pytest.approx(((math.exp(-1) + 1) / 2, age(1 / 30, 30) / 2))
