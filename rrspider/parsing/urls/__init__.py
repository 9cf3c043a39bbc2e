"""Pure functions on URLs: resolving, keys, shapes and scope."""

from rrspider.parsing.urls.keys import host_of, key_of, origin_of, site_of
from rrspider.parsing.urls.resolving import resolve, resolver

__all__ = ["host_of", "key_of", "origin_of", "resolve", "resolver", "site_of"]
