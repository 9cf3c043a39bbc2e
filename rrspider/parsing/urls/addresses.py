"""Which hosts and addresses are not on the public internet."""

from __future__ import annotations

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_NAT64 = ip_network("64:ff9b::/96")


def hostname_of(host: str) -> str:
    """
    >>> hostname_of("a.example:8080"), hostname_of("[::1]:8080")
    ('a.example', '::1')
    """
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]


def address_in(name: str) -> IPv4Address | IPv6Address | None:
    """The address, if the name is one."""
    try:
        return ip_address(name)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    name = hostname_of(host)
    address = address_in(name)
    return address.is_loopback if address else name == "localhost" or name.endswith(".localhost")


def is_public(address: str) -> bool:
    """
    >>> [is_public(address) for address in ("192.168.0.1", "169.254.0.1", "::ffff:127.0.0.1", "0.0.0.0")]
    [False, False, False, False]
    """
    parsed = ip_address(address.partition("%")[0])
    if isinstance(parsed, IPv6Address):
        embedded = IPv4Address(int(parsed) & 0xFFFFFFFF) if parsed in _NAT64 else None
        parsed = parsed.ipv4_mapped or parsed.sixtofour or embedded or parsed
    return parsed.is_global and not parsed.is_multicast
