"""Describes each column by numbers, from which the fitted model tells how likely a person is to want it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TypeAlias

from rrspider.fields.asked.vocabulary import vocabulary
from rrspider.fields.asked.words import words_of
from rrspider.fields.blocks import Blocks, roles_of
from rrspider.fields.candidates import HEADINGS, Column, Name, Place, Table
from rrspider.fields.words import COMMON, concept_of, is_real_name

Features: TypeAlias = dict[str, float]

SAMPLE = 20  # values


def describe(root: Table, blocks: Blocks, heaviest: list[Table]) -> Iterator[tuple[Table, Column, Features]]:
    """Yield every live column with its table and its features."""
    page = {
        "samples": len(root.rows),
        "page_columns": blocks.size,
        "page_facts": sum(column.fill for column in root.live if column.is_labelled or column.is_embedded),
        "page_list_share": blocks.share_of(heaviest[-1]) if heaviest else 0,
    }
    main_text = next(
        (one.place.steps[-1].number for one in root.live if one.place.is_main_text and one.place.steps), -1
    )
    members: list[Column | Table] = [*root.live, *root.live_tables]
    stated = {concept_of(one.names[0].text) for one in members if one.place.embedded} - {None}
    waiting: list[tuple[Table, Features]] = [(root, page)]
    for table, shared in waiting:
        names: Counter[str] = Counter()
        kinds: Counter[str] = Counter()
        value = table.value
        for column in sorted(table.live, key=lambda one: _precedence(one, blocks)):
            place = min(column.places, key=lambda one: (not one.steps, abs(blocks.from_title(one))))
            name = table.names[0] if column is value else column.names[0]
            features = shared | _of_values(column, table, blocks) | _of_name(column, name) | _of_place(place, blocks)
            features["namesakes_before"], features["same_kind_before"] = names[name.text], kinds[column.kind]
            features["in_main_text"] = any(step.number == main_text for step in place.steps[:-1])
            if column is value:  # such a list is one fact, and is judged like one
                features |= {"value": 1.0, "depth": shared["depth"] - 1, "fill": shared["list_fill"], "title": 0.0}
                features |= {"label_none": 0.0, "label_strong": 1.0} if table.label else {}
            features["beside_value"] = bool(value) and column is not value
            features["stated_name"] = not column.is_embedded and concept_of(name.text) in stated
            if column.place.is_main_text and column.place.steps:
                inner = column.place.steps[-1].number
                features |= {"inner_labelled": blocks.labelled[inner], "inner_stated": blocks.stated[inner]}
                features["inner_linked"] = blocks.linked[inner]
            names[name.text] += 1
            kinds[column.kind] += 1
            yield table, column, features
        for below in table.live_tables:
            own = _of_list(below, table) | {"heaviest": below in heaviest, "depth": shared.get("depth", 0) + 1}
            waiting.append((below, page | own | {"in_heaviest": table in heaviest}))


def _precedence(column: Column, blocks: Blocks) -> tuple[float, ...]:
    sure = 2 * column.is_title + column.is_embedded + column.is_labelled
    away = blocks.from_title(column.place)
    return -sure, -round(2 * column.fill), bool(column.whole), max(away, -3 * away)


def _of_values(column: Column, table: Table, blocks: Blocks) -> Features:
    texts = column.present[:SAMPLE]
    joined = " ".join(text[:80] for text in texts)
    on_pages = len({(page, text) for page, text in zip(table.pages, column.values, strict=True) if text})
    features = {
        f"kind_{column.kind}": 1.0,
        f"attribute_{column.place.attribute or 'none'}": 1.0,
        "fill": column.fill,
        "count": min(len(column.present), SAMPLE),
        "variety": (column.distinct - 1) / (len(column.present) - 1) if len(column.present) > 1 else 0.5,
        "pages_per_value": on_pages / column.distinct / len(set(table.pages)) if table.paths else 0,
        "constant": column.is_constant,
        "length": column.length,
        "digits": sum(map(str.isdigit, joined)) / len(joined),
        "fragment": sum(text[0] in "(,.;:|-" or text[-1] in "(,;:|-" for text in texts) / len(texts),
        "lower_case": sum(text[0].islower() for text in texts) / len(texts),
        "words": joined.count(" ") / len(texts),
        "role": bool(column.role),
        "many": column.many,
        "part": column.part,
        "title": column.is_title,
        "main_text": column.place.is_main_text,
        "usual_text": column.place.is_label,
        "places": sum(bool(place.steps) for place in column.places),
        "embedded": column.is_embedded,
    }
    if column.kind == "url":
        features["hosts"] = len({text.split("/")[2] for text in texts if "//" in text}) / len(texts)
        features["query"] = sum("?" in text for text in texts) / len(texts)
    if blocks.title and not column.is_title:
        titles = [blocks.title.essences[page] for page in table.pages[:SAMPLE]]
        pairs = [(mine, title) for mine, title in zip(column.essences, titles, strict=False) if mine and title]
        features["has_title"] = sum(title in mine for mine, title in pairs) / max(len(pairs), 1)
        features["in_title"] = sum(mine in title for mine, title in pairs) / max(len(pairs), 1)
    return features


def _of_name(column: Column, name: Name) -> Features:
    words = words_of(name.text)
    return {
        f"name_from_{name.source}": 1.0,
        f"label_{column.label_strength or 'none'}": 1.0,
        "under_label": bool(column.section),
        "name_words": len(words),
        "name_length": len(name.text),
        "name_is_concept": bool(concept_of(name.text)),
        "name_has_concept": any(map(concept_of, words)),
        "name_is_real": is_real_name(name.text),
        "name_is_common": not COMMON.isdisjoint(words),
        "name_known_words": sum(map(vocabulary().knows, words)) / max(len(words), 1),
        "name_agreement": sum(other.text == name.text for other in column.names),
    }


def _of_place(place: Place, blocks: Blocks) -> Features:
    if not place.steps:
        return {"not_shown": 1.0, "embedded_position": place.position, "meta": place.embedded.startswith("meta_")}
    block = blocks.block_of(place)
    size = blocks.texts[block] or blocks.size or 1
    away = blocks.from_title(place)
    return {f"in_{role}": 1.0 for role in blocks.roles(place)} | {
        "near_furniture": any(
            not roles_of(step).isdisjoint({"menu", "footer", "related"}) for step in place.steps[-4:]
        ),
        "is_control": any(not roles_of(step).isdisjoint({"control", "hidden"}) for step in place.steps[-2:]),
        "in_link": "a" in place.tags,
        "in_heading": not place.tags.isdisjoint(HEADINGS),
        "in_cell": any(step.tag in ("td", "dd") for step in place.steps[-2:]),
        "in_bullet": any(step.tag == "li" for step in place.steps[-2:]),
        "bare_text": place.steps[-1].tag == "#text",
        "order": place.steps[-1].order,
        "siblings": blocks.texts[place.steps[-2].number] if len(place.steps) > 1 else 0,
        "after_title": away,
        "after_title_share": away / (blocks.size or 1),
        "shared_with_title": blocks.shared_with_title(place),
        "shared_with_title_share": blocks.shared_with_title(place) / (blocks.size or 1),
        "block_columns": size,
        "block_labelled": blocks.labelled[block] / size,
        "block_linked": blocks.linked[block] / size,
        "block_stated": blocks.stated[block],
    }


def _of_list(table: Table, above: Table) -> Features:
    owners = len(set(table.owners))
    return {
        f"list_name_from_{table.names[0].source}": 1.0,
        "list_name_is_concept": bool(concept_of(table.names[0].text)),
        "list_fill": owners / len(above.rows),
        "list_records": len(table.rows) / max(owners, 1),
        "list_texts": sum(column.fill for column in table.texts),
        "list_links": max((column.fill for column in table.live if column.kind == "url"), default=0.0),
        "list_images": max((column.fill for column in table.live if column.kind == "image"), default=0.0),
        "list_opinions": bool(table.opinions),
    }
