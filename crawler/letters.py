"""What the shards of a crawl tell each other, and what passes between each and their driver."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple
from zlib import crc32

from hubwalk.core.records import Progress, StopReason
from hubwalk.core.sites import domain_of
from hubwalk.crawler.cookies import Cookies
from hubwalk.store.outbox import Sent


@lru_cache(maxsize=50_000)
def shard_of(host: str, shards: int) -> int:
    """By registered domain, so that one shard keeps the pace on all its hosts."""
    return (crc32(domain_of(host).encode()) * 0x9E3779B1 >> 16 & 0xFFFF) % shards


class Judged(NamedTuple):
    """What steering saw of a page."""

    features: Any
    relevance: float | None
    is_lesson: bool  # to be learned from, and not only for its links
    degree: int  # all its links, of which a letter may hold a few


class Letter(NamedTuple):
    """Only the `links` are kept on disk. They may come twice."""

    links: Sent
    judged: Judged | None = None
    hops: int = 0  # the redirects that led to its one link
    cookies: Cookies | None = None  # that they set


class Lesson(NamedTuple):
    """An example, a label or a stored page, which the driver has shown to its own steering."""

    kind: str  # the method of `Steering`
    page: int | None  # a capture of the driver's
    url: str | None
    features: Any
    relevant: bool | None = None
    letter: Letter | None = None


class Parcel(NamedTuple):
    """Letters for one shard. The driver passes them on unopened."""

    id: int
    sender: int
    receiver: int
    letters: bytes


class Need(NamedTuple):
    """A shard's places at one address."""

    held: int
    wanted: int


@dataclass(kw_only=True)
class Order:
    allowance: int = 0  # the shard's pages in all; it keeps those that it has taken
    is_final: bool = False  # the whole budget is taken
    pages: int = 0  # of the whole crawl
    bar: float = -float("inf")  # a page below it waits for another shard's better ones
    parcels: Sequence[Parcel] = ()
    receipts: Sequence[int] = ()  # its parcels that are safe with their receivers
    places: dict[str, int] = field(default_factory=dict)  # by address
    blocked: Sequence[str] = ()
    stop: StopReason | None = None


@dataclass(kw_only=True)
class Report:
    allowance: int
    taken: int
    wants: int  # further pages, before the next order
    window: int  # the most that slow start allows
    bytes: int
    bar: float
    parcels: list[Parcel]
    receipts: list[int]  # of the parcels that it has committed
    unconfirmed: int  # its own that have no receipt
    needs: dict[str, Need]  # those that have changed
    idle: StopReason | None  # why it would stop, if it were alone
    progress: Progress
