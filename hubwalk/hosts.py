"""How far a crawl is with each host, and what holds it up there."""

import time
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hubwalk.core.records import (
    GONE_STATUSES,
    MEANINGS,
    RELEVANT_FROM,
    SERVER_STATES,
    Outcome,
    State,
)
from hubwalk.core.sites import SiteSet
from hubwalk.core.times import utc
from hubwalk.core.urls import host_of
from hubwalk.crawler.robots import rules_of
from hubwalk.store.batch import RobotsRow
from hubwalk.store.columns import column_slices
from hubwalk.store.labels import Labels
from hubwalk.store.reader import Reader
from hubwalk.store.views import listed

_ERRORS = listed(it for it in Outcome if it.is_error)
_WAITING = listed(map(int, (State.QUEUED, State.SHELVED, State.RETRY, *SERVER_STATES)))
_SLOW_FROM_S = 10  # a Crawl-delay that is worth a word


class Host(NamedTuple):
    name: str
    pages: int  # requested
    ok: int
    relevant: int
    errors: int
    waiting: int  # URLs
    last_request: datetime | None
    is_blocked: bool
    stuck: str | None  # why it gives no pages, or few


def hosts_of(reader: Reader) -> list[Host]:
    asked = {
        host_id: facts
        for host_id, *facts in reader.rows(
            f"SELECT host_id, count(*), sum(outcome = '{Outcome.OK}'), "
            f"sum(relevance >= {RELEVANT_FROM} IS TRUE), sum(outcome IN {_ERRORS}), "
            # With max(), SQLite takes the plain columns from the same row.
            "max(fetched_at), outcome, status FROM latest_pages AS c CROSS JOIN urls ON urls.id = "
            "url_id LEFT JOIN scores ON capture_id = c.id GROUP BY host_id"
        )
    }
    waiting, denied = _url_counts(reader)
    settings, names = reader.settings(), reader.host_names()
    blocked = SiteSet((*settings.block_sites, *Labels(reader.folder).blocked()))
    failing = {host_of(f"{it.server}/"): it for it in reader.troubles()}
    pauses = dict(reader.rows("SELECT host, until FROM pauses WHERE until > ?", time.time()))
    delays = _crawl_delays(reader)
    hosts = []
    for host_id, name in enumerate(names[: len(waiting)]):
        pages, ok, relevant, errors, when, outcome, status = asked.get(host_id) or [0] * 7
        last = f"HTTP {status}" if outcome == Outcome.HTTP_ERROR else MEANINGS.get(outcome)
        stuck = None
        if trouble := failing.get(name):
            stuck = f"{MEANINGS[trouble.outcome]} ({trouble.detail})"
        elif until := pauses.get(name):
            cause = f", after {last}" if errors and Outcome(outcome).is_error else ""
            stuck = f"left alone until {utc(until):%H:%M:%S}Z, as it is slow or failing{cause}"
        elif denied[host_id] and not (ok or waiting[host_id]):
            stuck = MEANINGS[State.ROBOTS_DENIED.label]
        elif pages and errors == pages and status not in GONE_STATUSES:
            stuck = f"every request failed, the last with: {last}"
        elif waiting[host_id] and delays.get(name, 0) >= max(_SLOW_FROM_S, 2 * settings.delay):
            stuck = f"its robots.txt asks for {delays[name]:g} s between requests"
        if pages or stuck:
            is_blocked = name in blocked
            counts = pages, ok, relevant, errors, 0 if is_blocked else int(waiting[host_id])
            when = utc(when) if pages else None
            hosts.append(Host(name, *counts, when, is_blocked, None if is_blocked else stuck))
    return sorted(hosts, key=lambda it: (-it.pages, -it.waiting, it.name))


def _url_counts(reader: Reader) -> NDArray[np.intp]:
    """By host id: the URLs that wait, and those that robots.txt forbids."""
    kind = f"iif(state IN {_WAITING}, 0, 1 + (state != {State.ROBOTS_DENIED:d}))"
    with reader.transaction() as connection:
        (size,) = connection.execute("SELECT count(*) FROM hosts").fetchone()
        counts = np.zeros(3 * size, np.intp)
        for part in column_slices(connection, f"3 * host_id + {kind}"):
            counts += np.bincount(part, minlength=3 * size)
    return counts.reshape(size, 3).T[:2]


def _crawl_delays(reader: Reader) -> dict[str, float]:
    files = reader.rows("SELECT * FROM robots WHERE rules LIKE '%delay%'")
    return {host_of(f"{it[0]}/"): rules_of(RobotsRow(*it)).crawl_delay_s for it in files}
