"""Links for other shards, kept in a shard's catalogue until their receiver has committed them."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from hubwalk.store.batch import Statement

SCHEMA = "CREATE TABLE outbox (id INTEGER PRIMARY KEY, receiver INTEGER NOT NULL, links TEXT)"
WAITING = "SELECT id, receiver, links FROM outbox"


class Sent(NamedTuple):
    """Links of one page."""

    source: str
    depth: int  # of their targets
    zones: int
    urls: list[str]
    priorities: list[float]
    nesting: int | None = None  # if they are sitemaps or feeds


def keeping(parcel_id: int, receiver: int, links: Sequence[Sent]) -> Statement:
    return "INSERT INTO outbox VALUES (?, ?, ?)", (parcel_id, receiver, json.dumps(links))


def dropping(parcel_ids: Sequence[int]) -> Statement:
    return "DELETE FROM outbox WHERE id IN (SELECT value FROM json_each(?))", [
        json.dumps(parcel_ids)
    ]


def unpacked(links: str) -> list[Sent]:
    return [Sent(*it) for it in json.loads(links)]
