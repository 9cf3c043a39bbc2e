"""Pages of a small shop. The same number always gives the same product."""

from random import Random

MATERIALS = ["Copper", "Oak", "Linen", "Slate", "Brass", "Willow", "Stoneware"]
THINGS = ["kettle", "stool", "lantern", "basket", "ladle", "bench", "jug", "tray"]
USES = ["for the kitchen", "for the porch", "for a small room", "for daily use", "to give away", "to last for years"]


def name_of(number):
    rng = Random(number)
    return f"{rng.choice(MATERIALS)} {rng.choice(THINGS)} no. {number}"


def page(title, main, head=""):
    return (
        f"<!DOCTYPE html><html><head><title>{title} | Mill Goods</title>{head}</head><body>"
        f'<header><nav><a href="/">Mill Goods</a></nav></header><main>{main}</main>'
        "<footer><p>Mill Goods, open Monday to Saturday.</p></footer></body></html>"
    )


def links(hrefs):
    return "".join(f'<a href="{href}">See more</a> ' for href in hrefs)


def product(number, hrefs=(), head=""):
    rng, name = Random(-number), name_of(number)
    text = " ".join(f"This {rng.choice(THINGS)} is made by hand {use}." for use in rng.sample(USES, 4))
    facts = {"Item number": f"MG-{1000 + number}", "Weight": f"{rng.randint(100, 990)} g"}
    rows = "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in facts.items())
    main = (
        f'<div class="product"><h1>{name}</h1><p class="price">£{10 + number}.50</p>'
        f'<p class="description">{text}</p><table>{rows}</table></div>'
    )
    return page(name, main + (f"<aside>{links(hrefs)}</aside>" if hrefs else ""), head)


def listing(numbers, hrefs=(), title="All our goods"):
    cards = "".join(
        f'<li class="card"><h2><a href="/p/{n}">{name_of(n)}</a></h2><span class="price">£{10 + n}.50</span></li>'
        for n in numbers
    )
    intro = "Everything here is made in our own workshop, and we send it out within a week of your order."
    return page(title, f'<h1>{title}</h1><p>{intro}</p><ul class="grid">{cards}</ul><p>{links(hrefs)}</p>')


def shop(products, hrefs=()):
    """The routes of a home page, with these further links, and of its products."""
    numbers = range(1, products + 1)
    return {"/": listing(numbers, hrefs), **{f"/p/{number}": product(number) for number in numbers}}
