"""A stand-in for DNS. A public address is only ever answered where nothing connects to it: behind our own proxy,
or to the guard's first look."""

from collections import Counter

from scrapy.resolver import CachingThreadedResolver
from twisted.internet import defer, error

PUBLIC = "192.0.0.9"  # counts as global, but is reserved for a protocol and is no one's server
LOOPBACK = "127.0.0.1"


class StandInResolver(CachingThreadedResolver):
    asked = Counter()

    def getHostByName(self, name, timeout=()):
        self.asked[name] += 1
        if name == "public.test" or (name == "rebinding.test" and self.asked[name] == 1):
            return defer.succeed(PUBLIC)
        if name in ("inside.test", "rebinding.test", LOOPBACK):
            return defer.succeed(LOOPBACK)
        return defer.fail(error.DNSLookupError(name))
