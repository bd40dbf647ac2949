"""A snapshot's links as a Graph."""

import sqlite3

import numpy as np
from numpy.typing import NDArray

from hubwalk.core.graph import Graph
from hubwalk.core.records import RELEVANT_FROM, Outcome
from hubwalk.core.sites import Level, host_grouping
from hubwalk.store.columns import COUNT_URLS, ROWS_AT_ONCE, column_query, parse_column
from hubwalk.store.reader import Reader
from hubwalk.store.schema import TARGET_DTYPE

Ids = NDArray[np.int64]


def snapshot_graph(reader: Reader, level: Level, *, self_loops: bool) -> Graph:
    """Every known URL is in a node, fetched or not, and a redirect is folded into its target.

    An edge's weight is the number of page links behind it. The attributes count each node's
    fetched pages and, in a crawl with a topic, its relevant ones.
    """
    grouping = None if level == "page" else host_grouping(level)
    with reader.transaction() as connection:
        (count,) = connection.execute(COUNT_URLS).fetchone()
        final = _redirect_ends(connection, count)
        if grouping is None:
            labels = [url for (url,) in connection.execute("SELECT url FROM urls ORDER BY id")]
            label_of = final
        else:
            hosts = connection.execute("SELECT name FROM hosts ORDER BY id")
            numbers: dict[str, int] = {}
            groups = [numbers.setdefault(grouping(host), len(numbers)) for (host,) in hosts]
            labels = list(numbers)
            label_of = np.array(groups, dtype=np.int64)[_host_ids(connection, count)[final]]
        rows = connection.execute(
            "SELECT url_id, targets, relevance FROM latest_captures AS c "
            "JOIN links ON links.capture_id = c.id LEFT JOIN scores ON scores.capture_id = c.id"
        ).fetchall()

    is_used = np.bincount(label_of, minlength=len(labels)) > 0
    node_of = (np.cumsum(is_used, dtype=np.int32) - 1)[label_of]
    names = [label for label, used in zip(labels, is_used.tolist(), strict=True) if used]
    pages = node_of[[url_id for url_id, _, _ in rows]]
    attributes = {"pages": np.bincount(pages, minlength=len(names))}
    if any(relevance is not None for _, _, relevance in rows):
        is_relevant = [(relevance or 0) >= RELEVANT_FROM for _, _, relevance in rows]
        attributes["relevant_pages"] = np.bincount(pages[is_relevant], minlength=len(names))
    targets = np.frombuffer(b"".join(packed for _, packed, _ in rows), TARGET_DTYPE)
    sources = np.repeat(pages, [len(packed) // targets.itemsize for _, packed, _ in rows])
    return Graph.from_edges(
        sources, node_of[targets], names=names, attributes=attributes, self_loops=self_loops
    )


def _host_ids(connection: sqlite3.Connection, count: int) -> Ids:
    query = column_query("host_id")
    starts = range(0, max(count, 1), ROWS_AT_ONCE)
    return np.concatenate(
        [parse_column(*connection.execute(query, [at]).fetchone()) for at in starts]
    )


def _redirect_ends(connection: sqlite3.Connection, count: int) -> Ids:
    """For each URL, where its redirects end. One that ends in a loop stands for itself."""
    query = "SELECT url_id, redirect_to FROM latest_captures WHERE outcome = ?"
    redirects = connection.execute(query, [Outcome.REDIRECT]).fetchall()
    sources, targets = np.array(redirects, dtype=np.int64).reshape(-1, 2).T
    final = np.arange(count)
    final[sources] = targets
    for _ in range(len(sources).bit_length()):  # each round doubles the hops followed
        final[sources] = final[final[sources]]
    looping = sources[np.isin(final[sources], sources)]
    final[looping] = looping
    return final
