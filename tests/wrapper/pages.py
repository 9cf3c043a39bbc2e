"""Seeded words for small pages, and ways to learn from them."""

from random import Random

from rrspider.parsing.documents import parse
from rrspider.wrapper import Model


class Words:
    def __init__(self, seed=0):
        self.rng = Random(seed)
        self._used = set()

    def word(self):
        """A made-up word that was not given before."""
        word = ""
        while len(word) < 6 or word in self._used:
            word += self.rng.choice("bdfgklmnprstvz") + self.rng.choice("aeiou")
        self._used.add(word)
        return word

    def name(self):
        return f"{self.word()} {self.word()}".title()

    def price(self):
        return f"£{self.rng.randint(3, 400)}.{self.rng.randint(10, 99)}"

    def sentence(self, words=14):
        return " ".join(self.word() for _ in range(words)).capitalize() + "."

    def some(self, make, least=2, most=6):
        return [make() for _ in range(self.rng.randint(least, most))]


def page(body, title=""):
    return (
        f"<!DOCTYPE html><html><head><title>{title}</title></head><body>"
        '<header><a class="logo" href="/">Tinker Goods</a>'
        '<nav><a href="/a">Shop</a><a href="/b">About</a></nav></header>'
        f"<main>{body}</main><footer><p>Tinker Goods, Mill Lane</p></footer></body></html>"
    )


def document(body):
    return parse(page(body), "https://shop.example/p/")


def learn(bodies, **options):
    return Model.learn([document(body) for body in bodies], **options)


def read_all(bodies):
    """The data of each page, through the wrapper that was learnt from them all."""
    model = learn(bodies)
    return [model.read(document(body)).data for body in bodies]


def records(bodies):
    """The records of the first page."""
    return learn(bodies).read(document(bodies[0])).records


def leaves(value):
    if isinstance(value, dict | list):
        return [leaf for inner in (value.values() if isinstance(value, dict) else value) for leaf in leaves(inner)]
    return [] if value is None else [value]
