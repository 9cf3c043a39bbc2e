"""A stand-in for DNS that answers only loopback addresses. One of them plays the public internet."""

from collections import Counter

from scrapy.resolver import CachingThreadedResolver
from twisted.internet import defer, error

from rrspider.middlewares import guard

PUBLIC = "127.0.0.9"
PRIVATE = "127.0.0.1"


class StandInResolver(CachingThreadedResolver):
    asked = Counter()

    def install_on_reactor(self):
        super().install_on_reactor()
        guard.is_public = lambda address: address == PUBLIC

    def getHostByName(self, name, timeout=()):
        self.asked[name] += 1
        if name == "public.test" or (name == "rebinding.test" and self.asked[name] == 1):
            return defer.succeed(PUBLIC)
        if name in ("inside.test", "rebinding.test", PRIVATE):
            return defer.succeed(PRIVATE)
        return defer.fail(error.DNSLookupError(name))
