"""Makes answer keys for real pages of the junk filter's data set, from the selectors in labels/.

    PYTHONPATH=TOOLS python training/fields/labelled.py FILE [SITE]    # shows what the selectors give

The selectors are model-labelled. A table of a file is one page, under its site's name:

    ["shop.example"]
    page = "its id in the data set"
    rows = "li.card"                     # left out for one thing's own page
    core = "title url price"             # the fields that everybody would expect
    fields.title = "h3"                  # CSS, or XPath if it starts with ./ or / or (
    fields.price = 'span.now ~~ ([$].*)' # after ~~, an expression whose first group is the value
    words.maker = "brand company"        # other fair words for a field's name
"""

import json
import lzma
import re
import sys
import tomllib
from functools import cache
from pathlib import Path

import corpus
from parsel import Selector

LABELS = Path(__file__).with_name("labels")
PAGE = "p1.html"
WORDS = {
    "title": "name headline product",
    "url": "link href permalink",
    "image": "img photo picture thumbnail",
    "price": "sale current amount",
    "old_price": "regular original list was compare",
    "author": "user username name poster member by",
    "date": "time posted published created",
    "text": "body content post message comment",
    "description": "summary excerpt text teaser",
    "rating": "stars score average",
    "review_count": "reviews rating number",
}


@cache
def pages():
    files = (corpus.DATA.parent / "junk" / f"{name}.jsonl.xz" for name in ("train", "dev"))
    return {page["id"]: page for file in files for page in map(json.loads, lzma.open(file))}


def sites_in(file):
    return [_site(name, label) for name, label in tomllib.loads(file.read_text("utf-8")).items()]


def articles():
    """Return some pages that people collected as articles: none of them has a main list."""
    found = [page for page in pages().values() if page["source"] in ("trafilatura", "zyte-articles")][::3]
    return [corpus.Site(page["id"], "detail", {PAGE: page["html"].encode()}, {}, False, False) for page in found]


def _site(name, label):
    html, queries = pages()[label["page"]]["html"], label.get("fields", {})
    page = Selector(html)
    rows = _select(page, label["rows"]) if "rows" in label else [page]
    truth = [{field: texts for field, query in queries.items() if (texts := _texts(row, query))} for row in rows]
    fields = {
        field: {
            "core": field in label["core"].split(),
            "words": f"{field} {WORDS.get(field, '')} {label.get('words', {}).get(field, '')}".split(),
        }
        for field in queries
    }
    kind = "records" if "rows" in label else "detail"
    return corpus.Site(
        name, kind, {PAGE: html.encode()}, {PAGE: list(filter(None, truth))}, False, False, fields=fields
    )


def _select(element, query):
    return element.xpath(query) if query.startswith(("./", "/", "(")) else element.css(query)


def _texts(row, query):
    query, _, pattern = query.partition(" ~~ ")
    hidden = "[not(ancestor::script or ancestor::style)]"
    found = (one.root if isinstance(one.root, str) else " ".join(one.xpath(f".//text(){hidden}").getall())
             for one in _select(row, query))  # fmt: skip
    texts = [re.sub(r"(?<=\d) ?([.,]) (?=\d\d$)| (?=[.,]\d\d$)", r"\1", " ".join(text.split())) for text in found]
    texts = [match[1] for text in texts if (match := re.search(pattern, text))] if pattern else texts
    return list(dict.fromkeys(filter(None, texts)))


SETS = {
    "more_lists": lambda: sites_in(LABELS / "lists.toml"),
    "more_products": lambda: sites_in(LABELS / "products.toml"),
    "articles": articles,
}

if __name__ == "__main__":
    for site in (one for one in sites_in(Path(sys.argv[1])) if sys.argv[2:] in ([], [one.name])):
        key = site.truth[PAGE]
        print(f"{site.name}: {len(key)} rows")
        for name, field in site.fields.items():
            values = [" | ".join(row[name])[:70] for row in key if name in row]
            print(f"  {name}{'*' * field['core']} [{len(values)}]", *map(repr, values[:2] + values[2:][-1:]))
