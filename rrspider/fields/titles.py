"""Which column is the title of a page, or of a list's record."""

from __future__ import annotations

import re
from collections import Counter
from statistics import mean

from rrspider.fields.blocks import is_furniture
from rrspider.fields.candidates import HEADINGS, PAGE_TITLE, Column, Table
from rrspider.parsing.values.kinds import essence

MAX_LENGTH = 300
MIN_EVIDENCE = 0.9
_PARTS = re.compile(r" [-–—|·:»]+ |: ")
_TITLE_CLASS = re.compile(r"title|headline|(?:article|entry|item|job|page|post|product)[-_]?(?:title|name)", re.I)
_BOLD = frozenset({"b", "strong", "big"})


def find_title(root: Table) -> Column | None:
    """The text that the page's <title> repeats, best if it is a heading. Else the <title>, or a first bold text."""
    page = next((column for column in root.columns if column.sources[0].key == PAGE_TITLE), None)
    stated = [one for one in root.columns if one is page or one.place.embedded in ("title", "name", "headline")]
    shown = [one for one in root.columns if one.place.steps and one.is_text and one.length <= MAX_LENGTH]
    shown = [one for one in shown if (one.distinct > 1 or len(one.present) <= 2) and any(one.essences)]
    evidence = {column: _evidence(column, stated) for column in shown}
    best = max(shown, key=evidence.__getitem__, default=None)
    is_stray = (
        best is not None and len(stated) > 1 and max(_echo(best, one) for one in stated) < 0.3 and len(root.rows) == 1
    )
    if best is None or is_stray or evidence[best] <= MIN_EVIDENCE:
        varied = [one for one in reversed(stated) if one.distinct > 1 or len(root.rows) == 1]
        if len(root.rows) == 1 and stated == [page]:
            varied = [
                one for one in shown if "h2" in one.place.tags and not one.place.tags.isdisjoint({"article", "main"})
            ][:1] * (sum("h2" in one.place.tags for one in shown) == 1) + varied
        best = next(iter(varied + [one for one in shown if _stands_out(one) or evidence[one] > 0.6]), None)
    else:
        _absorb_other_layouts(root, best, [one for one in shown if evidence[one] > MIN_EVIDENCE])
    if best:
        best = next((one for one in shown if _is_core_of(one, best)), best)
        best.is_title, best.junk = True, False
    for column in stated:
        if column is not best and (column is page or (len(root.rows) == 1 and column.place.embedded == "title")):
            column.junk = True
    return best


def _is_core_of(column: Column, title: Column) -> bool:
    """Return whether every title is this text with the same words around it, as "Blue Door Review" is."""
    if column.distinct < 5 or column.whole or len(column.present) < len(title.present):
        return False
    pairs = zip(column.values, title.values, strict=True)
    rests = Counter(theirs.replace(mine, "\0") if mine and mine in theirs else "" for mine, theirs in pairs if theirs)
    rest, count = rests.most_common(1)[0]
    return len(rest) > 3 and count >= 0.8 * rests.total()


def _absorb_other_layouts(root: Table, title: Column, others: list[Column]) -> None:
    for other in others:
        if other is not title and not other.whole and not title.occurs_with(other):
            title.absorb(other)
            root.columns.remove(other)


def _evidence(column: Column, stated: list[Column]) -> float:
    echo = max((_echo(column, other) for other in stated), default=0.0)
    tags = column.place.tags
    level = 1.2 if "h1" in tags else 0.0 if tags.isdisjoint(HEADINGS) else 0.5
    level += (
        0.7
        * any(bool(_TITLE_CLASS.fullmatch(name)) for step in column.place.steps[-2:] for name in step.names)
        * (level < 1)
    )
    doubts = (
        (0.4 if level else 0.8) * ("a" in tags)
        + 0.5 * any(map(is_furniture, column.place.steps[-4:]))
        + 0.3 * bool(column.whole)
    )
    variety = column.distinct / len(column.present)
    return (
        (1.6 * echo + level * (column.fill if echo < 0.3 else 1) - doubts)
        * (0.5 + 0.5 * variety)
        * (0.5 + 0.5 * column.fill)
        * (0.3 if column.place.is_label else 1)
    )


def _echo(column: Column, stated: Column) -> float:
    """How well a column's values make up the start, or a whole part, of the stated title."""
    shares = []
    for mine, theirs, text in zip(column.essences, stated.essences, stated.values, strict=True):
        if not mine:
            continue
        if not text or mine not in theirs:
            shares.append(0.6 * (len(theirs) > 8 and theirs[:20] in mine and len(mine) < 3 * len(theirs)))
        elif mine in (theirs, essence(_PARTS.split(text)[0])):
            shares.append(1.0)
        else:
            shares.append(0.9 * min(1.0, 0.3 + len(mine) / len(theirs) + 0.25 * theirs.startswith(mine)))
    return mean(shares)


def _stands_out(column: Column) -> bool:
    """Bold words without a label, on every page and different on each."""
    bold = any(step.tag in _BOLD | HEADINGS for step in column.place.steps[-2:])
    unique = column.fill >= 0.9 and column.distinct >= max(3, 0.9 * len(column.present))
    return bold and unique and column.kind == "text" and not column.whole and not column.is_labelled


def find_record_title(table: Table) -> None:
    """A record's title is its heading, or else its first link with varied words."""
    texts = [one for one in table.live if one.place.steps and one.is_text and not one.whole and one.fill >= 0.6]
    fit = [
        one
        for one in texts
        if one.kind in ("text", "prose") and one.length < 200 and one.distinct >= min(0.4 * len(one.present), 10)
    ]

    def standing(column: Column) -> float:
        tags = {step.tag for place in column.places for step in place.steps[len(table.place.steps) :]}
        is_declared = any(name.text in ("title", "name") and name.source == "known" for name in column.names)
        linked = ("a" in tags) * (min(1.0, column.length / 12) - 0.3 * ("p" in tags) + is_declared)
        return 2 * (not tags.isdisjoint(HEADINGS)) + linked

    best = max(fit, key=standing, default=None)
    if best and standing(best) > 0:
        best.is_title = True
