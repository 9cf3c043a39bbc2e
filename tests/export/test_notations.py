"""Whatever a page shows, in any common notation, comes out as that value or as its text, in exactly one row."""

from datetime import date, timedelta
from decimal import Decimal as D
from random import Random
from typing import NamedTuple

import pytest

from rrspider.export.exporter import Export, StoredPages
from rrspider.extraction import Options
from rrspider.state import State
from tests.harness.pages import name_of
from tests.harness.stored import SITE, store


class Locale(NamedTuple):
    language: str
    group: str
    point: str
    money: str
    day: str

    def number(self, value):
        return f"{value:,}".translate({ord(","): self.group, ord("."): self.point})


LOCALES = [
    Locale("en-GB", ",", ".", "£{}", "%d/%m/%Y"),
    Locale("en-US", ",", ".", "${}", "%m/%d/%Y"),
    Locale("en", ",", ".", "USD {}", "%d %B %Y"),
    Locale("de", ".", ",", "{} €", "%d.%m.%Y"),
    Locale("de-CH", "'", ".", "CHF {}", "%d.%m.%Y"),
    Locale("fr", "\u00a0", ",", "{} €", "%d/%m/%Y"),
    Locale("pt-BR", ".", ",", "R$ {}", "%d/%m/%Y"),
    Locale("sv", " ", ",", "{} kr", "%Y-%m-%d"),
    Locale("", ".", ",", "{} €", "%d.%m.%Y"),
    Locale("", ",", ".", "${}", "%b %d, %Y"),
]


def facts(rng, locale):
    """Returns each label's text, and the value that it stands for. A text that is no number has none."""
    cost, whole, count = D(rng.randint(100, 400_000)).scaleb(-2), rng.randint(1, 300) * 500, rng.randint(1, 9000)
    litres, degrees = D(rng.randint(1, 4000)).scaleb(-3), D(rng.randint(40_000, 59_999)).scaleb(-3)
    day, millions = date(2029, 1, 1) + timedelta(rng.randrange(700)), D(rng.randint(11, 99)).scaleb(-1)
    hour, halves = rng.randint(8, 11), rng.randint(1, 9)
    return {
        "Price": (locale.money.format(locale.number(cost)), cost),
        "Deposit": (locale.money.format(locale.number(whole)), whole),
        "Distance": (f"{locale.number(whole)} km", whole),
        "Volume": (f"{locale.number(litres)} l", litres),
        "Visitors": (locale.number(count), count),
        "Latitude": (str(degrees), degrees),
        "Built": (day.strftime(locale.day), day),
        "Turnover": (f"${millions}M", millions * 10**6),
        "Length": (f"{halves} 1/2", halves + D("0.5")),
        "Firmware": (f"{rng.randint(1, 3)}.{rng.choice([1, 2, 9, 10, 20])}", None),
        "Open": (f"{hour:02}:00-{hour + 2}:00", None),
        "Delivery": (f"Free over {locale.money.format(rng.choice([30, 50]))}", None),
    }


def document(locale, main):
    return f'<!DOCTYPE html><html lang="{locale.language}"><title>Stock</title><main>{main}</main></html>'


def as_list(things, locale):
    head = "".join(f"<th>{label}" for label in ["Name", *next(iter(things.values()))])
    rows = [f"<tr><td>{name}" + "".join(f"<td>{text}" for text, _ in one.values()) for name, one in things.items()]
    return {f"{SITE}/": document(locale, f"<h1>Stock</h1><table><tr>{head}{''.join(rows)}</table>")}


def as_pages(things, locale):
    def page(name, one):
        pairs = "".join(f"<dt>{label}<dd>{text}" for label, (text, _) in one.items())
        return document(locale, f"<h1>{name}</h1><dl>{pairs}</dl>")

    return {f"{SITE}/thing/{number}": page(*thing) for number, thing in enumerate(things.items())}


def exported(folder):
    rows = []

    def keep(tables):
        for table in tables:
            rows.extend(dict(zip((one.name for one in table.columns), row, strict=True)) for row in table.rows())

    with State(folder, write=False) as state:
        Export(StoredPages([state]), Options()).run(keep)
    return rows


@pytest.mark.parametrize("layout", [as_list, as_pages])
@pytest.mark.parametrize("seed", range(20))
def test_a_value_comes_out_as_itself_or_as_its_text_in_one_row(tmp_path, seed, layout):
    rng, locale = Random(seed), LOCALES[seed % len(LOCALES)]
    labels = rng.sample(sorted(facts(rng, locale)), 6)
    things = {name_of(n): facts(rng, locale) for n in range(rng.randint(6, 14))}
    things = {name: {label: one[label] for label in labels} for name, one in things.items()}
    store(tmp_path, layout(things, locale))

    rows = exported(tmp_path)
    for name, shown in things.items():
        [row] = [row for row in rows if name in row.values()]
        for label, (text, value) in shown.items():
            typed, written = row[label.lower()], " ".join(text.split())
            kept = typed if isinstance(typed, str) else row.get(f"{label.lower()}_text")
            assert (value is not None and typed == value) or (typed in (None, kept) and kept == written), (label, text)


def test_a_unit_is_known_on_the_pages_of_every_language(tmp_path):
    things = {name_of(n): {"Strength": (f"{100 + n} IU", None), "Batch": (f"B-{n}", None)} for n in range(3)}
    british, american = (as_pages(things, locale) for locale in LOCALES[:2])
    store(tmp_path, british | {f"{SITE}/thing/2": american[f"{SITE}/thing/2"]})
    assert [row["strength"] for row in exported(tmp_path)] == [100, 101, 102]
