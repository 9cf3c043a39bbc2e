"""Generated sites of detail pages, in old and new markup, with what each page says."""

import random
import re
import tomllib
from html import escape
from pathlib import Path
from typing import NamedTuple

VERTICALS = tomllib.loads(Path(__file__).with_name("verticals.toml").read_text("utf-8"))
WORDS = VERTICALS.pop("words")
ABSENT = 0.15  # of the facts are not on a site at all, and must be null
GAPS = 0.08  # of the others are missing on a page

ROWS = [  # a block, and a labelled value in it
    ("<table>{}</table>", "<tr><td><b>{label}:</b></td><td{cls}>{value}</td></tr>"),
    ("<table>{}</table>", "<tr><th>{label}</th><td{cls}>{value}</td></tr>"),
    ("<dl>{}</dl>", "<dt>{label}</dt><dd{cls}>{value}</dd>"),
    ("<p>{}</p>", "<b>{label}:</b> {value}<br>"),
    ("<font size=2>{}</font>", "{label}: {value}<br>"),
    ("<ul>{}</ul>", "<li{cls}>{label}: {value}</li>"),
    ("<ul>{}</ul>", "<li><strong>{label}</strong> <span{cls}>{value}</span></li>"),
    ("<div>{}</div>", "<div><span>{label}</span><span{cls}>{value}</span></div>"),
    ("<div>{}</div>", "<div{cls}>{label} <a href='/find?q={slug}'>{value}</a></div>"),
]
ALONE = ["<div{cls}>{value}</div>", "<p{cls}>{value}</p>", "<span{cls}>{value}</span><br>", "<h3{cls}>{value}</h3>"]
HEADINGS = ["<h1{cls}>{value}</h1>"] * 4 + [
    "<h2{cls}>{value}</h2>",
    "<div{cls}><b>{value}</b></div>",
    "<font size=5><b>{value}</b></font><br>",
    "<h1><span{cls}>{value}</span> <small>Overview</small></h1>",
]
TITLES = ["{0} | Acme", "Acme.com: {0}", "{0} - {1} - Acme", "{0}", "Acme", "{0} reviews, facts and more at Acme"]


class Fact(NamedTuple):
    asked: str
    label: str
    cls: str
    form: str


def said(form, rng):
    while True:
        form = re.sub(r"<(\w+)>", lambda word: f"{{{WORDS[word[1]]}}}", form)
        if "<" not in form:
            break
    while found := re.search(r"\{([^{}]*)\}", form):
        span = re.fullmatch(r"(\d+)\.\.(\d+)", found[1])
        chosen = str(rng.randint(int(span[1]), int(span[2]))) if span else rng.choice(found[1].split("|"))
        form = form[: found.start()] + chosen + form[found.end() :]
    return form


class Site:
    def __init__(self, vertical, seed):
        self.name = f"{vertical}-{seed}"
        rng = self._rng = random.Random(self.name)
        facts = [Fact(*(rng.choice(part.split(";")) for part in fact)) for fact in VERTICALS[vertical].values()]
        self.asked = [fact.asked for fact in facts]
        styled = rng.choice([0, 0, 0.5, 1])  # the share of values with a telling class
        self._title, *others = [one if rng.random() < styled else one._replace(cls=self._hash()) for one in facts]
        self._facts = [fact for fact in rng.sample(others, len(others)) if rng.random() > ABSENT]
        self._rows, self._heading, self._head = rng.choice(ROWS), rng.choice(HEADINGS), rng.choice(TITLES)
        self._alone = {fact: rng.choice(ALONE) for fact in others}
        self._joined = rng.choice(["", "", "", " | ", " · "])  # short values without a label may share a line
        self._extras = {
            name for name in ("logo", "today", "trail", "advert", "related", "reviews") if rng.random() < 0.5
        }
        self._frame = rng.choice(
            [
                "<table><tr><td valign=top>{side}</td><td>{main}</td></tr></table>",
                "<div id=content>{main}</div><div id=right>{side}</div>",
                "<main>{main}</main><aside>{side}</aside>",
            ]
        )

    def page(self):
        """Its source, and for each asked name the texts that are right."""
        rng = self._rng
        values = {fact: self._value(fact) for fact in self._facts if rng.random() > GAPS}
        values[self._title] = self._value(self._title)
        shown = {fact: [escape(re.sub(r"[][]", "", text)) for text in texts] for fact, texts in values.items()}
        title = shown[self._title][0]
        head = self._head.format(title, shown.get(self._facts[0], ["Details"])[0][:30])
        main = self._if("trail", f"<div><a href=/>Home</a> &gt; <a href=/c><noun>s</a> &gt; {title}</div>")
        main += self._main(shown) + self._reviews()
        html = f"<title>{head}</title>{self._top()}{self._frame.format(main=main, side=self._side())}"
        html += (
            "<div>Acme Ltd, 12 Mill Road, Reno, NV 89501. Call (800) 555-0100. <a href=http://acme.org>Blog</a></div>"
        )
        truth = {
            fact.asked: [" ".join(re.sub(r"[][]", "", text) for text in texts), *re.findall(r"\[(.*?)]", texts[0])]
            for fact, texts in values.items()
        }
        return html, truth

    def _value(self, fact):
        count = self._rng.randint(3, 8) if fact.form.startswith("*") else 1
        return list(dict.fromkeys(said(fact.form.lstrip("*"), self._rng) for _ in range(count)))

    def _main(self, shown):
        block, row = self._rows
        top, line, rows, sections = [], [], [], []
        for fact in [self._title, *self._facts]:
            if not (texts := shown.get(fact)):
                continue
            cls = f' class="{fact.cls}"' if fact.cls else ""
            parts = {"cls": cls, "label": fact.label, "value": texts[0], "slug": said("<slug>", self._rng)}
            if fact.form.startswith(("*", "<prose>")):
                items = "".join(f"<li>{text}</li>" for text in texts)
                body = f"<ul{cls}>{items}</ul>" if fact.form.startswith("*") else f"<div{cls}><p>{texts[0]}</p></div>"
                sections.append(body if fact.label == "-" else f"<h3>{fact.label}</h3>{body}")
            elif fact.label != "-":
                rows.append(row.format(**parts))
            elif fact is self._title:
                top.append(self._heading.format(**parts))
            elif self._joined:
                line.append(texts[0])
            else:
                top.append(self._alone[fact].format(**parts))
        return f"{''.join(top)}<div>{self._joined.join(line)}</div>{block.format(''.join(rows))}{''.join(sections)}"

    def _top(self):
        logo = "<h1><a href=/>Acme</a></h1>" if "logo" in self._extras else "<a href=/><img src=/logo.gif></a>"
        menu = "".join(f"<li><a href=/{word}>{word}</a></li>" for word in ("Browse", "Deals", "Help", "Sign in"))
        today = self._if("today", "<span>Monday, March {3|4}, 2025</span>")
        return f"<div>{logo}{today}<ul>{menu}</ul><span>Cart: $0.00</span></div>"

    def _side(self):
        others = [fact for fact in self._facts if not fact.form.startswith(("*", "<prose>"))][:2]
        cells = "".join(f'<div class="{fact.cls}">{fact.form}</div>' for fact in others)
        card = f'<li><a class="{self._title.cls}" href=/p/<slug>>{self._title.form}</a>{cells}</li>'
        advert = "<div><h4>Sponsored</h4><a href=http://ads.example/<slug>><firm></a><p>From <usd></p></div>"
        related = f"<h4>You may also like</h4><ul>{card * self._rng.randint(2, 4)}</ul>"
        return self._if("advert", advert) + self._if("related", related)

    def _reviews(self):
        review = "<div><b><person></b> <i><long></i> <span>{1..5} stars</span><p><line></p></div>"
        return self._if("reviews", f"<h3>What people say</h3><div>{review * self._rng.randint(0, 3)}</div>")

    def _if(self, extra, markup):
        if extra not in self._extras:
            return ""
        words = "|".join(WORDS)
        pieces = re.split(rf"(<(?!(?:{words})>)(?:[^<>]|<slug>)*>)", re.sub(r"[][]", "", markup))
        return "".join(
            piece.replace("<slug>", said("<slug>", self._rng)) if place % 2 else said(piece, self._rng)
            for place, piece in enumerate(pieces)
        )

    def _hash(self):
        return self._rng.choice(["", "", "css-" + "".join(self._rng.choices("bcdfgxz", k=6))])
