"""The pages of a small shop, before and after a redesign."""

import random
from dataclasses import dataclass

SITE = "https://shop.example"
_WORDS = (  # noqa: SIM905
    "amber brass cedar clay copper cork elm flax glass hemp iron jute linen maple oak pewter pine reed silk slate "
    "steel stone teak tin wicker willow wool zinc"
).split()
_THINGS = "basket bowl brush clock jug kettle ladle lamp mirror mug pan rug stool tray vase".split()  # noqa: SIM905
_MENU = "".join(f'<li><a href="/{word}">All things {word}</a></li>' for word in _WORDS)


@dataclass
class Product:
    url: str
    name: str
    price: str
    code: str
    brand: str
    colour: str
    weight: str
    text: str


def prose(rng, words=25):
    return " ".join(rng.choices(_WORDS + _THINGS, k=words)).capitalize() + "."


def products(count, seed=0, site=SITE):
    rng = random.Random(seed)
    names = rng.sample([f"{a} {b} {thing}" for a in _WORDS for b in _WORDS for thing in _THINGS], count)
    return [
        Product(
            url=f"{site}/products/{name.replace(' ', '-')}",
            name=name.capitalize(),
            price=f"£{rng.randint(10, 499)}.{rng.randint(10, 99)}",
            code=f"SK-{rng.randint(10000, 99999)}",
            brand=rng.choice(["Alder & Sons", "Birchwood", "Corvina", "Dunmore Works", "Eskdale", "Fenwick"]),
            colour=rng.choice(["Crimson", "Olive", "Navy", "Ivory", "Charcoal"]),
            weight=f"{rng.randint(100, 2000)} g",
            text=prose(rng),
        )
        for name in names
    ]


def page(title, main):
    return (
        f'<!DOCTYPE html><html><head><meta charset="utf-8"><title>{title} | Home Goods</title></head><body>'
        f'<div class="top"><a href="/">Home Goods</a><ul class="aisles">{_MENU}</ul></div><main>{main}</main>'
        '<div class="bottom"><p>Home Goods, Mill Lane. Open Monday to Saturday.</p></div></body></html>'
    )


def detail(product, *, without=(), extra=""):
    facts = {"Code": product.code, "Brand": product.brand, "Colour": product.colour, "Weight": product.weight}
    rows = "".join(f"<tr><th>{name}</th><td>{value}</td></tr>" for name, value in facts.items() if name not in without)
    price = "" if "Price" in without else f'<p class="price">{product.price}</p>'
    main = (
        f'<div class="product"><h1>{product.name}</h1>{price}<p class="description">{product.text}</p>'
        f'<table class="facts">{rows}</table>{extra}</div>'
    )
    return page(product.name, main)


def redesigned(product, *, without=("Weight",)):
    """Other classes, tags and labels, in another order, and with a row more."""
    facts = {
        "Dispatch": f"{len(product.name) % 5 + 1} working days",
        "Maker": product.brand,
        "Weight": product.weight,
        "Shade": product.colour,
        "Article no.": product.code,
    }
    rows = "".join(f"<dt>{name}</dt><dd>{value}</dd>" for name, value in facts.items() if name not in without)
    price = "" if "Price" in without else f'<div class="buy"><span class="x-amount">{product.price}</span></div>'
    main = (
        f'<section class="pdp"><h2 class="x-head">{product.name}</h2><dl class="x-specs">{rows}</dl>{price}'
        f'<div class="x-copy">{product.text}</div></section>'
    )
    return page(product.name, main)


def listing(title, template_store, *, links=True):
    names = [f'<a href="{one.url}">{one.name}</a>' if links else one.name for one in template_store]
    cards = "".join(
        f'<li class="card"><h3>{name}</h3><span class="price">{one.price}</span><i class="brand">{one.brand}</i></li>'
        for name, one in zip(names, template_store, strict=True)
    )
    return page(title, f'<h1>{title}</h1><ul class="grid">{cards}</ul>')


def details(goods, design=detail, **options):
    return {product.url: design(product, **options) for product in goods}


def listings(goods, size=8, site=SITE, **options):
    shelves = [goods[start : start + size] for start in range(0, len(goods), size)]
    return {
        f"{site}/category/{word}": listing(f"Made of {word}", template_store, **options)
        for word, template_store in zip(_WORDS, shelves, strict=False)
    }


def oddity(number):
    """A page that shares its template with no other."""
    rng = random.Random(number)
    names = ["".join(rng.choices("abcdefghijklmnop", k=7)) for _ in range(6)]
    parts = "".join(f'<div class="{name}"><p class="{name}-text">{prose(rng, 8)}</p></div>' for name in names[1:])
    return page(names[0], f'<div class="{names[0]}"><h1>Odd {names[0]}</h1>{parts}</div>')
