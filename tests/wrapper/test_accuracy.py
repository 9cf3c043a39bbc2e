"""A floor under the accuracy on real pages."""

from statistics import mean, median

import pytest

from tests.wrapper import labelled

pytestmark = pytest.mark.skipif(not labelled.TOOLS.exists(), reason="the labelled pages are not here")

FLOORS = {
    "wien": {"f1": 0.9},
    "exalg": {"f1": 0.98, "whole": 0.98},
    "tbdw": {"f1": 0.87},
    "toscrape": {"f1": 0.99, "whole": 0.99, "named": 0.9},
    "swde": {"f1": 0.93, "named": 0.87, "lead": 0.85},
    "recipes": {"f1": 0.9, "named": 0.88},
}
MAX_PAGE = 250_000  # bytes on average: sites of larger pages would take most of the time


@pytest.mark.parametrize("name", FLOORS)
def test_the_floor_holds(name):
    small = [
        site
        for site in labelled.sites(name)
        if mean(map(len, site.pages.values())) < MAX_PAGE * (1 + (name == "recipes"))
    ]
    scores = [labelled.score(site, samples=10) for site in small]
    for measure, floor in FLOORS[name].items():
        assert mean(value for one in scores if (value := getattr(one, measure)) is not None) >= floor, measure
    assert median(one.columns for one in scores) <= 50
