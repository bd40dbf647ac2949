"""A snapshot's links as a Graph."""

import numpy as np

from hubwalk.core.graph import Graph
from hubwalk.core.records import RELEVANT_FROM, Region
from hubwalk.core.sites import Level, host_grouping
from hubwalk.store.aliases import final_urls
from hubwalk.store.columns import column_slices
from hubwalk.store.reader import IS_HTML, Reader
from hubwalk.store.schema import REGION_SHIFT, TARGET_DTYPE


def snapshot_graph(
    reader: Reader, level: Level, *, self_loops: bool, content_links: bool = False
) -> Graph:
    """Every known URL is in a node, fetched or not, and the names of one page share theirs.

    An edge's weight is the number of page links behind it. The attributes count each node's
    fetched pages and, in a crawl with a topic, its relevant ones. Sitemaps and feeds are left out.
    With `content_links`, the nodes are the same, and other links make no edge.
    """
    grouping = None if level == "page" else host_grouping(level)
    with reader.transaction() as connection:
        final = final_urls(connection)
        if grouping is None:
            labels = [url for (url,) in connection.execute("SELECT url FROM urls ORDER BY id")]
            label_of = final
        else:
            hosts = connection.execute("SELECT name FROM hosts ORDER BY id")
            numbers: dict[str, int] = {}
            groups = [numbers.setdefault(grouping(host), len(numbers)) for (host,) in hosts]
            labels = list(numbers)
            host_ids = np.concatenate(list(column_slices(connection, "host_id")))
            label_of = np.array(groups, dtype=np.int64)[host_ids[final]]
        rows = connection.execute(
            "SELECT url_id, targets, relevance, iif(?, rels, x'') FROM latest_captures AS c "
            "JOIN links ON links.capture_id = c.id LEFT JOIN scores ON scores.capture_id = c.id "
            f"WHERE {IS_HTML}",
            [content_links],
        ).fetchall()
        listings = [url_id for (url_id,) in connection.execute("SELECT url_id FROM listings")]

    fetched = final[[url_id for url_id, *_ in rows]]
    links: dict[int, bytes] = {}
    is_shown = np.ones(len(final), dtype=np.bool_)
    is_shown[listings] = False
    for page, (_, packed, _, rels) in zip(fetched.tolist(), rows, strict=True):
        if rels:
            linked = np.frombuffer(packed, TARGET_DTYPE)
            is_shown[linked] = True
            is_content = np.frombuffer(rels, np.uint8) >> REGION_SHIFT == Region.CONTENT
            packed = linked[is_content].tobytes()
        if page in links:  # fetched under two names, it still links to each target once
            both = np.frombuffer(links[page] + packed, TARGET_DTYPE)
            packed = np.unique(final[both]).astype(TARGET_DTYPE).tobytes()
        links[page] = packed
    targets = np.frombuffer(b"".join(links.values()), TARGET_DTYPE)

    is_shown[targets] = is_shown[fetched] = True
    is_used = np.bincount(label_of[is_shown], minlength=len(labels)) > 0
    node_of = (np.cumsum(is_used, dtype=np.int32) - 1)[label_of]
    names = [label for label, used in zip(labels, is_used.tolist(), strict=True) if used]
    pages = node_of[list(links)]
    attributes = {"pages": np.bincount(pages, minlength=len(names))}
    if any(relevance is not None for _, _, relevance, _ in rows):
        is_relevant = [(relevance or 0) >= RELEVANT_FROM for _, _, relevance, _ in rows]
        relevant = node_of[np.unique(fetched[is_relevant])]
        attributes["relevant_pages"] = np.bincount(relevant, minlength=len(names))
    sources = np.repeat(pages, [len(packed) // targets.itemsize for packed in links.values()])
    return Graph.from_edges(
        sources, node_of[targets], names=names, attributes=attributes, self_loops=self_loops
    )
