"""The demo shop: its invented products, their pages, and a server for them on loopback."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random
from threading import Thread

from jinja2 import Environment, PackageLoader, StrictUndefined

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

PER_PAGE = 8
JUNK = {"/product/winter-hamper": "missing.html", "/partners": "parked.html", "/offers": "stuffed.html"}

TYPES = {"svg": "image/svg+xml", "txt": "text/plain"}
POLL_SECONDS = 0.02  # how soon the server notices that it should stop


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


class Shop:
    """Change `products` and ask for the pages again to get next week's shop."""

    def __init__(self, seed: int = 1, products: int = 60, name: str = "Tinker & Thyme") -> None:
        self.name = name
        self.products = [product(seed, number) for number in range(1, products + 1)]

    def pages(self) -> dict[str, str]:
        """Return each address's text: the home page, paged lists, products, their pictures, and `JUNK` pages."""
        pages = {"/": self._render("home.html"), "/robots.txt": "User-agent: *\nDisallow: /basket\n"}
        for category in GOODS:
            pages |= self._lists(category, [each for each in self.products if each.category == category])
        for each in self.products:
            pages[each.path] = self._render("product.html", product=each)
            pages[f"/pictures/{each.number}.svg"] = self._render("picture.html", number=each.number)
        return pages | {path: self._render(name) for path, name in JUNK.items()}

    def _lists(self, category: str, products: list[Product]) -> dict[str, str]:
        batches = [products[start : start + PER_PAGE] for start in range(0, len(products) or 1, PER_PAGE)]
        paths = [f"/category/{category.lower()}" + (f"?page={n + 1}" if n else "") for n in range(len(batches))]
        return {
            path: self._render("list.html", category=category, products=batch, paths=paths, here=path)
            for path, batch in zip(paths, batches, strict=True)
        }

    def _render(self, page: str, **values: object) -> str:
        return _environment().get_template(page).render(shop=self.name, categories=GOODS, **values)


@cache
def _environment() -> Environment:
    loader = PackageLoader("rrspider.data", "demo")
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)


@contextmanager
def serve(pages: Mapping[str, str], port: int = 0) -> Iterator[str]:
    """Serve the pages, which may be changed meanwhile, and give the home page's URL. A taken port means any port."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            body = pages.get(self.path, "Not found").encode()
            self.send_response(HTTPStatus.OK if self.path in pages else HTTPStatus.NOT_FOUND)
            self.send_header("Content-Type", TYPES.get(self.path.rpartition(".")[2], "text/html") + "; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *message: object) -> None:
            pass

    try:
        server = _Server(("127.0.0.1", port), Handler)
    except OSError:
        server = _Server(("127.0.0.1", 0), Handler)
    with server:
        Thread(target=server.serve_forever, args=(POLL_SECONDS,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128  # with the usual 5, a crawler's burst of connections waits a second for a retry
