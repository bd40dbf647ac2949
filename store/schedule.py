"""What a recrawl asks for, and what is known of how often each page changes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hubwalk.core.records import LISTING_OUTCOMES, PAGE_OUTCOMES, Outcome, State, StopReason
from hubwalk.store.columns import number_columns
from hubwalk.store.reader import Reader
from hubwalk.store.views import TELLS, listed

_UNFINISHED = (None, StopReason.INTERRUPTED, StopReason.NO_NETWORK)
_GOES_ON_WITHIN_S = 7 * 86_400
_WAS_READ = f"""EXISTS (
    SELECT 1 FROM captures AS once WHERE once.url_id = c.url_id
    AND once.outcome IN {listed((*PAGE_OUTCOMES, *LISTING_OUTCOMES))}
)"""
# Pages of one run count as seen together, so that their order within it decides nothing.
_SEEN_AT = "iif(command IN ('crawl', 'recrawl'), updated_at, fetched_at)"
_LOOKS = f"""
SELECT url_id, {_SEEN_AT}, coalesce(same_as, c.id) FROM captures AS c JOIN runs ON runs.id = run_id
WHERE {TELLS} ORDER BY url_id, fetched_at, c.id
"""
_STATE = """(
    SELECT json_array(outcome, redirect_to, title, text) FROM captures
    LEFT JOIN contents ON capture_id = id WHERE id = {}
)"""


class Candidates(NamedTuple):
    """Arrays with a value for each URL, in order of id."""

    url_ids: NDArray[np.int64]
    hosts: NDArray[np.int64]
    is_listing: NDArray[np.bool_]
    link_share: NDArray[np.float64]  # how much of its text and anchors the anchors are
    last_asked: NDArray[np.float64]


class Observed(NamedTuple):
    intervals: NDArray[np.float64]  # between two looks that told something
    changes: NDArray[np.float64]  # intervals after which the text or the outcome was another
    watched_s: NDArray[np.float64]


class LastRound(NamedTuple):
    first_run: int
    started_at: float
    is_unfinished: bool


def last_round(reader: Reader, now: float) -> LastRound | None:
    """A recrawl that was cut off and taken up again is one round."""
    found, is_open, ended_at = None, False, 0.0
    for key, started_at, updated_at, stop_reason in reader.rows(
        "SELECT id, started_at, updated_at, stop_reason FROM runs WHERE command = 'recrawl' "
        "AND started_at <= coalesce(?, started_at) ORDER BY started_at",
        reader.as_of,
    ):
        if not (found and is_open and started_at - ended_at < _GOES_ON_WITHIN_S):
            found = key, started_at
        is_open, ended_at = stop_reason in _UNFINISHED, updated_at
    return found and LastRound(*found, is_open and now - ended_at < _GOES_ON_WITHIN_S)


def candidates(reader: Reader, *, with_sizes: bool) -> Candidates:
    """The selected pages, whatever came of them, and the sitemaps and feeds that were read."""
    share = (
        "(SELECT length(anchors) / (1.0 + length(anchors) + length(text)) FROM links "
        "JOIN contents USING (capture_id) WHERE capture_id = c.id)"
    )
    rows = reader.rows(
        f"SELECT url_id, host_id, NOT is_page, coalesce({share if with_sizes else 0}, 0), ("
        f" SELECT {_SEEN_AT} FROM captures AS last JOIN runs ON runs.id = last.run_id"
        " WHERE last.url_id = c.url_id ORDER BY fetched_at DESC LIMIT 1"
        f") FROM latest_captures AS c JOIN urls ON urls.id = url_id WHERE {reader.chosen} AND "
        f"((is_page AND outcome != '{Outcome.NOT_HTML}') OR {_WAS_READ}) ORDER BY url_id"
    )
    ids, hosts, is_listing, shares, last_asked = np.array(rows, float).reshape(-1, 5).T
    return Candidates(
        ids.astype(np.int64), hosts.astype(np.int64), is_listing > 0, shares, last_asked
    )


def asked_since(reader: Reader, first_run: int) -> list[int]:
    """URLs that a recrawl has settled from that run on. A failure gets another try, as does a
    redirect whose target still waits.
    """
    rows = reader.rows(
        "SELECT DISTINCT url_id FROM captures JOIN runs ON runs.id = run_id "
        f"WHERE run_id >= ? AND command = 'recrawl' AND {TELLS} AND NOT EXISTS ("
        f" SELECT 1 FROM urls WHERE urls.id = redirect_to AND state <= {State.SHELVED:d})",
        first_run,
    )
    return [url_id for (url_id,) in rows]


def observed(reader: Reader, url_ids: NDArray[np.int64]) -> Observed:
    """For these sorted ids."""
    with reader.transaction() as connection:
        urls, times, versions = number_columns(connection.execute(_LOOKS))
        later = 1 + np.flatnonzero((urls[1:] == urls[:-1]) & np.isin(urls[1:], url_ids))
        has_changed = versions[later] != versions[later - 1]
        query = f"SELECT {_STATE.format('?1')} != {_STATE.format('?2')}"
        for at in np.flatnonzero(has_changed):  # new bytes may hold the same text
            pair = versions[later[at] - 1 : later[at] + 1].astype(int).tolist()
            (has_changed[at],) = connection.execute(query, pair).fetchone()
    owners, lengths = url_ids.searchsorted(urls[later]), times[later] - times[later - 1]
    return Observed(
        *(
            np.bincount(owners, weights, len(url_ids)).astype(float)
            for weights in (None, has_changed, lengths.clip(0))
        )
    )
