"""A generated shop on loopback, for `rrspider demo` and for tests.

with serve(Shop(seed=1).pages()) as url: ...
"""

from rrspider.demo.catalogue import Product, Review
from rrspider.demo.server import serve
from rrspider.demo.shop import Shop

__all__ = ["Product", "Review", "Shop", "serve"]
