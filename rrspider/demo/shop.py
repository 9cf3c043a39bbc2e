"""The demo shop's pages."""

from __future__ import annotations

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from rrspider.demo.catalogue import GOODS, Product, product

PER_PAGE = 8
JUNK = {"/product/winter-hamper": "missing.html", "/partners": "parked.html", "/offers": "stuffed.html"}


class Shop:
    """Change `products` and ask for the pages again to get next week's shop."""

    def __init__(self, seed: int = 1, products: int = 60, name: str = "Tinker & Thyme") -> None:
        self.name = name
        self.products = [product(seed, number) for number in range(1, products + 1)]

    def pages(self) -> dict[str, str]:
        """The text of each address: the home page, paged lists, products, their pictures, and the `JUNK` pages."""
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
    loader = PackageLoader("rrspider.demo", "pages")
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
