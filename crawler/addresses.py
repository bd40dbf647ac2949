"""The address rule: a crawl is never led from one network into a more private one."""

import ipaddress
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache


class Zone(IntEnum):
    """Bits. A URL carries the zones of the pages that link to it, and may lie only in those."""

    PUBLIC = 0
    LOOPBACK = 1
    PRIVATE = 2
    FORBIDDEN = 4  # link-local, where clouds keep their credentials; never granted


NAMED_BY_USER = Zone.LOOPBACK | Zone.PRIVATE
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


@lru_cache(maxsize=4_096)
def zone_of(address: str) -> Zone:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    if ip.is_loopback or ip.is_unspecified:  # connecting to 0.0.0.0 reaches this machine
        return Zone.LOOPBACK
    if ip.is_link_local or ip.is_multicast:
        return Zone.FORBIDDEN
    is_site_local = isinstance(ip, ipaddress.IPv6Address) and ip.is_site_local
    return Zone.PUBLIC if ip.is_global and not is_site_local else Zone.PRIVATE


def granted_by(address: str | None) -> int:
    """The zones that a response from this address may lead into."""
    return int(zone_of(address) if address else Zone.PUBLIC)


def permitted(addresses: Sequence[str], zones: int) -> list[str]:
    """Those of a host's addresses that may be used: all from one zone, the most public."""
    allowed = [address for address in addresses if not zone_of(address) & ~zones]
    zone = min(map(zone_of, allowed), default=None)
    return [address for address in allowed if zone_of(address) is zone]
