"""The demo shop's products in other shops' clothes, as routes for a `Site`."""

import re
from html import escape


def german(products, *, redesigned=False):
    """After the redesign it has other tags and classes, one more row, and no article number."""

    def main(p):
        price = f"{p.pence / 100:.2f} €".replace(".", ",")
        if redesigned:
            return (
                f'<section class="x1"><h1 class="x2">{p.title}</h1><p class="x3">{p.description}</p><table class="x4">'
                f"<tr><th>Lieferzeit</th><td>{p.number % 5 + 2} Tage</td></tr><tr><th>Preis</th><td>{price}</td></tr>"
                f"<tr><th>Gewicht</th><td>{p.grams} g</td></tr></table></section>"
            )
        return (
            f'<div class="artikel"><h1>{p.title}</h1><div class="preis">{price}</div><dl><dt>Artikelnummer</dt>'
            f'<dd>{p.sku}</dd><dt>Gewicht</dt><dd>{p.grams} g</dd></dl><div class="text">{p.description}</div></div>'
        )

    return _routes("Kessel & Co", "de", "artikel", products, main)


def terse(products):
    """Its SKU has no label, and stands in a sentence."""

    def main(p):
        return (
            f"<div><h1>{p.title}</h1><p><b>${p.pence / 100:.2f}</b></p><p>{p.description}</p>"
            f"<p>Ask for {p.sku} at the {p.material.lower()} counter on floor {p.number % 4 + 1}.</p></div>"
        )

    return _routes("Oddments", "en-US", "item", products, main)


def with_other_classes(pages):
    return {path: re.sub(r'class="([\w-]+)"', lambda m: f'class="c{m[1][::-1]}"', html) for path, html in pages.items()}


def _routes(shop, language, folder, products, main):
    def page(title, content):
        return (
            f'<!doctype html><html lang="{language}"><head><meta charset="utf-8">'
            f"<title>{title} - {escape(shop)}</title>"
            f'</head><body><header><a href="/">{escape(shop)}</a></header><main>{content}</main></body></html>'
        )

    links = "".join(f'<li><a href="/{folder}/{p.number}">{p.title}</a></li>' for p in products)
    pages = {f"/{folder}/{p.number}": page(p.title, main(p)) for p in products}
    return {"/": page("Start", f"<ul>{links}</ul>"), **pages}
