"""Draws small sites in plain markup, each with its key.

The labelled sites are large and commercial. From those alone the models would know nothing of a club's or an office's
pages, which have few elements, few classes and no embedded data.
"""

import json
import re
from pathlib import Path
from random import Random

import corpus

from rrspider import data
from rrspider.fields.vocabulary import vocabulary
from rrspider.parsing.values.kinds import essence

NOUNS = [word for word in (Path(data.__file__).parent / "nouns.txt").read_text().split("\n") if word.isalpha()]
GIVEN_NAMES = sorted(vocabulary().given_names)
MONTHS = ("January", "March", "April", "June", "August", "October", "December")
CLASSES = {
    "title": ("title", "name", "headline"),
    "price": ("price", "amount", "cost"),
    "author": ("author", "user", "byline", "name"),
    "date": ("date", "posted", "time"),
    "text": ("text", "body", "content", "message"),
    "description": ("description", "summary", "intro", "excerpt"),
    "rating": ("rating", "stars"),
    "brand": ("brand", "manufacturer", "maker"),
    "sku": ("sku",),
}
OTHER_FACTS = ("city", "venue", "colour", "material", "team", "owner", "company", "status", "category", "region")
CODES = ("barcode", "ean", "isbn", "gtin", "part number", "licence")  # none of them is the shop's own
RANGES = ("salary", "fees", "budget", "estimate")
FIGURES = ("weight", "height", "capacity", "founded", "pages", "seats")
# What stands beside a role and is easily taken for it: the role of each value, or "", and their markup.
RIVALS = {
    "price": (
        ("old_price", "<p>Was: {rival}</p><p>Now: {own}</p>"),
        ("old_price", "<span>RRP {rival}</span> <b>{own}</b>"),
        ("old_price", "<p class=price>{rival}</p><p class=special-price>{own}</p>"),
        ("old_price", "<span class=sale>{own}</span> <span class=regular>{rival}</span>"),
        ("old_price", "<span class=amount>{own}</span> <span class=compare-at>{rival}</span>"),
        ("", "<b>{own}</b> <small>{rival} delivery</small>"),
        ("", "<p class=price>{own}</p><p>Shipping: {rival}</p>"),
        ("", "<p>{own}</p><p>{rival}</p>"),
        ("", "<p>{rival}</p><p>{own}</p>"),
        ("", "<b>{own}</b> <span>Save {rival}</span>"),
        ("", "<span>{own}</span> <span class=member-price>{rival} for members</span>"),
        ("", "<span>{own}</span> <span>or {rival} / month</span>"),
    ),
    "date": (
        ("", "<div class=profile>Joined: {rival}</div><span>{own}</span>"),
        ("", "<span>{own}</span><div>Last edited: {rival}</div>"),
        ("", "<span class=started>{own}</span> <span class=latest>{rival}</span>"),
    ),
}
ROWS = (
    ("<table>{}</table>", "<tr><th>{}</th><td>{}</td></tr>"),
    ("<table>{}</table>", "<tr><td>{}:</td><td>{}</td></tr>"),
    ("<dl>{}</dl>", "<dt>{}</dt><dd>{}</dd>"),
    ("<ul>{}</ul>", "<li><strong>{}:</strong> {}</li>"),
    ("{}", "<p><b>{}:</b> {}</p>"),
    ("<ul>{}</ul>", "<li><strong>{}</strong> <span>{}</span></li>"),
    ("<div>{}</div>", "<div class=row><div class=left>{}</div><div class=right>{}</div></div>"),
    ("<div>{}</div>", "<div><span class=label>{}</span><span>{}</span></div>"),
    ("<div>{}</div>", "<div><div>{}:</div><div>{}</div></div>"),
)
LOOSE = (
    ("dl", "<dt>{}</dt><dd>{}</dd>"),
    ("div", "<h3>{}</h3><div>{}</div>"),
    ("div", "<div>{}</div><div>{}</div><hr>"),
)


def plain_sites(count):
    return [PlainSite(seed).site() for seed in range(count)]


class PlainSite:
    """`said` has each value's role, whether it is a record's, and whether it is a fact of the subject."""

    def __init__(self, seed):
        self.seed, self.said, self.values = seed, {}, Random(seed)
        self.kind = (
            "thing",
            "cards",
            "thing",
            "article",
            "cards",
            "thing",
            "table",
            "thread",
            "table",
            "thing",
            "cards",
        )[seed % 11]

    def site(self):
        pages, truth = {}, {}
        for number in range(self.values.choice((1, 1, 2, 4, 8, 12))):
            self.style, self.rows = Random(self.seed), []  # each page draws the same markup
            self.has_classes = self.style.random() < 0.6
            pages[f"{number}.html"], truth[f"{number}.html"] = self._page(number).encode(), self.rows
        kind = "detail" if self.kind in ("thing", "article") else "records"
        site = corpus.Site(f"plain-{self.seed}", kind, pages, truth, False, False, "http://127.0.0.1:8000")
        site.set, site.facts, site.said = "plain", None, self.said
        return site

    def _page(self, number):
        may = self._may
        title = self.title = self._value("title")
        menu = "".join(f"<a href='/{word}'>{word.title()}</a> " for word in self.style.sample(NOUNS, 4))
        top = f"<header><a href='/'>Home</a><nav>{menu}</nav></header>" * may(0.7)
        top += f"<nav><a href='/basket?visit={self._words(1)}'>Basket</a></nav>" * may(0.1)
        foot = f"<footer>Made: {self._clock()}</footer>" if may(0.2) else "<footer>All rights kept</footer>" * may(0.6)
        head = f"<title>{self.style.choice(('', title, f'{title} | Our site'))}</title>"
        tag, frame = self.style.choice(("h1", "h1", "h1", "h2")), self.style.choice(("main", "div", "article"))
        heading = f"<{tag}>{title}</{tag}>" * (self.kind in ("thing", "article") or may(0.6))
        if heading and may(0.12):
            heading = f"<p>{title}</p><{tag}>{title} {self.style.choice(NOUNS).title()}</{tag}>"
        pager = f"<p>Page {number + 1} of 20 <a href='?page={number + 2}'>Next</a></p>" * may(0.4)
        body = getattr(self, f"_{self.kind}")() + pager * bool(self.rows)
        news = "".join(f"<p>{self._words(3).capitalize()}</p>" for _ in range(self.style.randint(1, 6)))
        foot = f"<div class=box><h3>{self.style.choice(NOUNS).title()}</h3>{news}</div>" * may(0.12) + foot
        return f"<!DOCTYPE html><head>{head}</head><body>{top}<{frame}>{heading}{body}</{frame}>{foot}</body>"

    def _thing(self):
        if self._may(0.25):  # little but its price says that it is no list of what stands beside it
            return self._part(self._markup("price"), "price") + self._asides(2)
        chances = {"price": 0.6, "description": 0.6, "image": 0.3, "brand": 0.15, "rating": 0.15, "sku": 0.1}
        parts = [self._part(self._markup(role), role) for role, chance in chances.items() if self._may(chance)]
        parts += [self._part(self._markup("", name), name) for name in self._others(2)]
        parts += [self._facts()] if self._may(0.6) else []
        self.style.shuffle(parts)
        if self._may(0.25):
            entries = (self._keep(self._words(self.values.randint(1, 6))) for _ in range(self.values.randint(2, 7)))
            lines = list(entries)
            stated = json.dumps({"@type": "Recipe", "name": self.title, "recipeIngredient": lines})
            parts.append("<ul>" + "".join(f"<li>{one}</li>" for one in lines) + "</ul>")
            parts.append(f"<script type='application/ld+json'>{stated}</script>" * self._may(0.4))
        parts.append(f"<p>{self.style.choice(NOUNS).title()} and more like {self.title}</p>" * self._may(0.15))
        parts.append(f"<a class=button href='/buy/{self._words(1)}'>Add to cart</a>" * self._may(0.3))
        return "".join(parts) + self._asides()

    def _article(self):
        parts = [self._part(self._markup(role), role) for role in ("author", "date") if self._may(0.6)]
        text, box = (
            self._value("text"),
            self.style.choice(("", "", "<section>{}</section>", "<div><div>{}</div></div>")),
        )
        boxes = "".join(box.format(f"<p>{part}</p>") for part in text.split("\n\n"))
        return (
            "".join(parts)
            + (f"<div>{boxes}</div>" if box else self._filled(self._markup("text"), "text", text))
            + self._asides()
        )

    def _asides(self, often=1):
        opinions, related = self._may(0.35 * often), self._may(0.4 * often)
        word = self.style.choice(("review", "comment"))
        said = ["author", "text", *(role for role in ("date", "title", "rating") if self._may(0.4))]
        self.style.shuffle(said)
        own = f"<h2>{word.title()}s</h2>" * self._may(0.5) + self._list(said, word, 1, 6)
        heading = self.style.choice(("", "Related", "See also", "You may also like", "Similar items", "More"))
        roles = ["title", "url", *(role for role in ("price", "image") if self._may(0.6))]
        others = f"<h2>{heading}</h2>" * bool(heading) + self._list(roles, "related", 2, 7, is_fact=False)
        praise = f"<div class={word}s><h3>{word.title()}s</h3>{self._list(said, word, 1, 1, outer='div')}</div>"
        self.rows = []
        own = praise if self._may(0.25) else f"<section>{own}</section>"
        return own * opinions + f"<div>{others}</div>" * related + self._advert() * self._may(0.2)

    def _advert(self):
        heading, tag = (
            self.style.choice(("Sponsored", "Advertisement", "Promoted")),
            self.style.choice(("div", "aside")),
        )
        name, price = (self._value(role, True, False) for role in ("title", "price"))
        link = f"<a href='http://{self._words(1)}.example/'>{name}</a>"
        return f"<{tag}><h4>{heading}</h4>{link}<p>{self.style.choice(('', 'Only ', 'From '))}{price}</p></{tag}>"

    def _cards(self):
        chances = {
            "url": 0.8,
            "tags": 0.2,
            "price": 0.5,
            "image": 0.3,
            "description": 0.4,
            "date": 0.25,
            "author": 0.15,
        }
        roles = ["title", *(role for role, chance in chances.items() if self._may(chance)), *self._others(2)]
        word = self.style.choice(("item", "card", "result", "product"))
        if self._may(0.8):
            return self._list(roles, word, 3, 16)
        frame, state, sections, rows = self.style.choice(("{}", "<section>{}</section>")), self.style.getstate(), [], []
        for _ in range(self.values.randint(2, 5)):
            self.style.setstate(state)
            sections.append(
                frame.format(f"<h2>{self._keep(self._words(2).title())}</h2>{self._list(roles, word, 2, 6)}")
            )
            rows += self.rows
        self.rows = rows
        return "".join(sections)

    def _thread(self):
        return self._list(["author", *["date"] * self._may(0.8), "text"], "post", 2, 9)

    def _table(self):
        names = ["title", *(role for role in ("price", "date") if self._may(0.5)), *self._others(3, least=1)]
        head = "".join(f"<th>{name.replace('title', 'name').title()}</th>" for name in names) * self._may(0.8)
        self.rows = [
            {name: self._value(name, True) for name in names} for _ in range(self.values.randint(3, 5 + self.seed % 20))
        ]
        rows = ("".join(f"<td>{text}</td>" for text in row.values()) for row in self.rows)
        return "<table>" + "".join(f"<tr>{row}</tr>" for row in (head, *rows) if row) + "</table>"

    def _facts(self):
        outer, inner = self.style.choice(ROWS)
        names = [*self._others(6, least=2), *(role for role in ("brand", "sku") if self._may(0.25))]
        names += [self.style.choice(CODES)] * self._may(0.3) + [self.style.choice(RANGES)] * self._may(0.3)
        shown = [name for name in names if self.values.random() < 0.85]
        if self._may(0.3):
            self.values.shuffle(shown)
        return outer.format("".join(inner.format(name.title(), self._value(name)) for name in shown))

    def _list(self, roles, word, least, most, is_fact=True, outer=""):
        outer = outer or self.style.choice(("ul", "ol", "div", "div"))
        tag = self.style.choice(("div", "article")) if outer == "div" else "li"
        markups = {role: self._markup(role, in_record=True) for role in roles if role != "url"}
        is_loose = word in ("item", "result") and roles[0] == "title" and self._may(0.35)  # no element holds a record
        name = f" class={word}" * (self.has_classes or word in ("review", "comment"))
        records, self.rows = [], []
        for _ in range(self.values.randint(least, most)):
            self.rows.append(row := {role: self._value(role, True, is_fact) for role in roles})
            shown = row | ({"title": f"<a href='{row['url']}'>{row['title']}</a>"} if "url" in row else {})
            shown["tags"] = "".join(f"<li>{self._keep(word)}</li>" for word in row.get("tags", "").split())
            parts = (self._filled(markup, role, shown[role], True, is_fact) for role, markup in markups.items())
            first, *rest = parts
            loose = LOOSE[self.seed % len(LOOSE)][1].format(first, " ".join(rest))
            records.append(loose if is_loose else f"<{tag}{name}>{' '.join([first, *rest])}</{tag}>")
        outer = LOOSE[self.seed % len(LOOSE)][0] if is_loose else outer
        return f"<{outer}>{''.join(records)}</{outer}>"

    def _markup(self, role, name="", in_record=False):
        """Return an element with a gap for a value. What the page alone could not tell has a class or a word."""
        if role in RIVALS and self._may(0.4):
            return self.style.choice(RIVALS[role])
        if role == "tags":
            return "<ul>{}</ul>"
        if role == "rating" and in_record and self._may(0.5):
            return "<span class='stars stars-{}'></span>"
        if role == "image":
            return "<img src='{}'>"
        tags = {"title": ("h2", "h3", "h4", "b", "span"), "date": ("time", "span", "small"), "text": ("div",)}
        tag = self.style.choice(tags.get(role, ("p", "div") if role == "description" else ("p", "span", "b", "i")))
        word = self.style.choice(CLASSES.get(role, (name or role,)))
        is_named = self.has_classes or role in ("brand", "sku") or (role == "author" and not in_record)
        lead = self.style.choice(("", "", "By ", "Posted by ")) if role == "author" else ""
        return f"{lead}<{tag}{f' class={word}' * is_named}>{{}}</{tag}>"

    def _part(self, markup, role):
        return self._filled(markup, role, self._value(role))

    def _filled(self, markup, role, text, in_record=False, is_fact=True):
        if isinstance(markup, tuple):
            rival = self._text(role)
            if markup[0] or (role == "price" and self.values.random() < 0.9):  # a former price is more, a fee less
                rival = re.sub(
                    r"\d+",
                    lambda found: str(int(found[0]) + 9 if markup[0] else int(found[0]) // (2 + self.seed % 9)),
                    text,
                    count=1,
                )
            return markup[1].format(own=text, rival=self._keep(rival, markup[0], in_record, is_fact))
        is_text = markup.startswith("<div") and text.endswith(".")
        parts = text.split("\n\n")
        if self.seed % 3 == 0:  # a link in each paragraph
            parts = [re.sub(r"(?<= )\w+(?= \w+\.$)", r"<a href='/\g<0>'>\g<0></a>", part) for part in parts]
        return markup.format("".join(f"<p>{part}</p>" for part in parts) if is_text else text)

    def _others(self, most, least=0):
        return self.style.sample(OTHER_FACTS + FIGURES, self.style.randint(least, most))

    def _value(self, role, in_record=False, is_fact=True):
        return self._keep(self._text(role, in_record), role, in_record, is_fact)

    def _text(self, role, in_record=False):
        draw = self.values
        texts = {
            "title": lambda: (str.title, str.capitalize)[self.seed % 5 < 2](
                self._words(draw.randint(1 + self.seed % 2, 2 + self.seed % 7))
            ),
            "tags": lambda: self._words(draw.randint(1, 4)),
            "url": lambda: f"/{self._words(1)}/{draw.randrange(10**5)}",
            "image": lambda: f"/media/{draw.randrange(10**6)}.jpg",
            "price": lambda: ("£{}.{}", "${}.{}", "{},{} €")[self.seed % 3].format(*draw.sample(range(10, 99), 2)),
            "author": lambda: " ".join([draw.choice(GIVEN_NAMES), *[self._words(1)] * (self.seed % 3 > 0)]).title(),
            "date": lambda: f"{draw.randint(1, 28)} {draw.choice(MONTHS)} {draw.randint(2015, 2026)}",
            "text": lambda: "\n\n".join(
                self._sentences() for _ in range(draw.randint(1, 1 + self.seed % 3) + 2 * (not in_record))
            ),
            "description": self._sentences,
            "rating": lambda: f"{draw.randint(1, 5)}" if in_record else f"{draw.randint(10, 50) / 10} out of 5",
            "sku": lambda: f"{self._words(1)[:3].upper()}-{draw.randrange(10**4)}",
        }
        if role in RANGES:
            return " - ".join(self._keep(f"${end},{draw.randrange(10)}00") for end in sorted(draw.sample(range(99), 2)))
        if role in CODES:
            return (
                f"{draw.randrange(10**12, 10**13)}"
                if self.seed % 2
                else f"{draw.randrange(10**4)}K{draw.randrange(99)}"
            )
        if role == "text" and in_record and self.seed % 4 == 0:  # what people say is often short
            return f"{self._words(draw.randint(2, 7)).capitalize()}."
        plain = f"{draw.randint(100, 999)}" if role in FIGURES else self._words(1 + self.seed % 2).title()
        return texts[role]() if role in texts else plain

    def _keep(self, text, role="", in_record=True, is_fact=True):
        self.said[essence(text)] = role, in_record, is_fact
        return text

    def _sentences(self):
        count = self.values.randint(1, 1 + self.seed % 2)
        return " ".join(f"{self._words(self.values.randint(8, 20)).capitalize()}." for _ in range(count))

    def _words(self, count):
        return " ".join(self.values.sample(NOUNS, count))

    def _clock(self):
        return f"2026-03-04 {self.values.randint(10, 23)}:{self.values.randint(10, 59)}:00"

    def _may(self, chance):
        return self.style.random() < chance
