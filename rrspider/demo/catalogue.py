"""The demo shop's invented products. The same seed gives the same products."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

GOODS = {
    "Kitchen": ("kettle", "skillet", "pepper mill", "mixing bowl", "colander", "teapot", "bread bin"),
    "Garden": ("watering can", "trowel", "planter", "bird feeder", "lantern", "seed tray", "rain gauge"),
    "Study": ("desk lamp", "letter rack", "bookend", "pen cup", "wall clock", "paperweight", "card box"),
}
MATERIALS = ("copper", "brass", "enamel", "cast iron", "steel", "stoneware", "pewter", "zinc")
RANGES = ("Alder", "Bramble", "Cobble", "Dunlin", "Eddy", "Fallow", "Gorse", "Harbour", "Isle", "Juniper", "Kestrel")
BRANDS = ("Ashgrove", "Marlow & Finch", "Northfold", "Tansy Works", "Wren Foundry")
COLOURS = ("Moss green", "Slate", "Ochre", "Cream", "Ink blue", "Brick red")
PEOPLE = ("Amara", "Bilal", "Chloé", "Dev", "Elin", "Farid", "Greta", "Hiro", "Inés", "Jonas", "Kemi", "Luca")
OPENINGS = (
    "A {material} {kind} made in small batches.",
    "Our plainest {kind}, shaped from {material} and finished by hand.",
    "This {material} {kind} follows a pattern from the maker's first catalogue.",
    "Heavier than it looks: a {kind} in solid {material}.",
)
DETAILS = (
    "The edges are rolled, so nothing snags.",
    "It darkens a little with use and is the better for it.",
    "Every part can be replaced.",
    "Wipe it with a damp cloth and dry it well.",
    "It comes wrapped in paper, with no plastic.",
    "No two have quite the same markings.",
)
OPINIONS = (
    "Sturdy, and it arrived a day early.",
    "Smaller than I pictured, but well made.",
    "I bought a second one for my sister.",
    "In daily use since spring with no complaints.",
    "The finish marks rather easily.",
    "Does its job and looks good on the shelf.",
    "Worth the wait.",
)
FIRST_DAY = date(2025, 1, 6)


@dataclass
class Review:
    author: str
    day: date
    stars: int
    text: str


@dataclass
class Product:
    number: int
    title: str
    category: str
    sku: str
    pence: int
    was_pence: int | None  # the price before a sale
    brand: str | None
    material: str
    colour: str | None
    grams: int
    stock: int
    description: str
    reviews: list[Review]

    @property
    def path(self) -> str:
        return f"/product/{self.title.lower().replace(' ', '-')}-{self.number}"

    @property
    def price(self) -> str:
        return _pounds(self.pence)

    @property
    def was(self) -> str | None:
        return _pounds(self.was_pence) if self.was_pence else None


def product(seed: int, number: int) -> Product:
    random = Random(f"{seed}/{number}")
    category = list(GOODS)[number % len(GOODS)]
    kind, material = random.choice(GOODS[category]), random.choice(MATERIALS)
    pence = random.randrange(800, 14000, 5)
    sentences = [random.choice(OPENINGS).format(kind=kind, material=material), *random.sample(DETAILS, 2)]
    return Product(
        number=number,
        title=f"{random.choice(RANGES)} {material} {kind}",
        category=category,
        sku=f"{category[:2].upper()}-{random.randrange(10, 100)}{number:03}",
        pence=pence,
        was_pence=pence + random.randrange(300, 2500, 50) if random.random() < 0.25 else None,
        brand=random.choice(BRANDS) if random.random() < 0.8 else None,
        material=material.capitalize(),
        colour=random.choice(COLOURS) if random.random() < 0.6 else None,
        grams=random.randrange(120, 3200, 10),
        stock=random.choice([0, *range(2, 9)]) * random.randint(1, 5),
        description=" ".join(sentences),
        reviews=[_review(random) for _ in range(random.choice((0, 1, 2, 2, 3, 4)))],
    )


def _review(random: Random) -> Review:
    author = f"{random.choice(PEOPLE)} {random.choice('BCDHKMPRSW')}."
    day = FIRST_DAY + timedelta(random.randrange(500))
    return Review(author, day, random.choice((3, 4, 4, 5, 5)), random.choice(OPINIONS))


def _pounds(pence: int) -> str:
    return f"£{pence / 100:,.2f}"
