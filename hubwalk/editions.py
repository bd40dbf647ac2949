"""What a search knows of a page from the others: its rank, and the anchors of the links to it."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from hubwalk.analysis.surfer import pagerank
from hubwalk.core.records import Outcome
from hubwalk.store.columns import number_columns
from hubwalk.store.graphs import SnapshotPages
from hubwalk.store.reader import IS_HTML, Reader
from hubwalk.store.schema import TARGET_DTYPE
from hubwalk.store.searchindex import Edition

_MOST_ANCHORS, _LONGEST_ANCHOR = 100, 200  # for one page; BM25 has long stopped counting by then
_HAS_TEXT = f"c.id <= ? AND c.outcome = '{Outcome.OK}'"


def make_edition(reader: Reader, last: int) -> tuple[Edition, Iterator[tuple[int, str]]]:
    with reader.transaction() as connection:

        def columns(query: str) -> NDArray[np.float64]:
            return number_columns(connection.execute(query, [last]))

        ids, *facts = columns(
            "SELECT c.id, url_id, host_id, coalesce(original_id, c.id), "
            "EXISTS (SELECT 1 FROM latest_captures WHERE id = c.id) FROM captures AS c "
            "CROSS JOIN urls ON urls.id = url_id LEFT JOIN duplicates ON capture_id = c.id "
            f"WHERE {_HAS_TEXT}"
        ).astype(np.int32)
        seen, seen_at, seen_in = columns(
            "SELECT c.id, look.fetched_at, look.run_id FROM captures AS look CROSS JOIN captures "
            f"AS c ON c.id = coalesce(look.same_as, look.id) WHERE {_HAS_TEXT} ORDER BY 2"
        )
    url_ids, host_ids, texts, standing = by_capture = np.zeros((4, last + 1), np.int32)
    by_capture[:, ids] = facts
    pages = SnapshotPages(reader)
    nodes = np.full(last + 1, -1)
    nodes[ids] = pages.node_of[url_ids[ids]]
    # A page's rank beside an unlinked one's, on a scale of logarithms.
    scores = pagerank(pages.graph, tolerance=1e-6).scores
    lifts = np.append(np.log(scores / scores.min(initial=1)), 0)[nodes]
    ranks = (lifts / max(lifts.max(), 1.0)).astype(np.float32)
    edition = Edition(
        *(url_ids, host_ids, texts, standing > 0, ranks),
        *(seen.astype(np.int32), seen_at, seen_in.astype(np.int32)),
    )
    return edition, _anchors(reader, pages.node_of, np.where(edition.standing, nodes, -1))


def _anchors(
    reader: Reader, node_of: NDArray[np.int32], nodes: NDArray[np.int64]
) -> Iterator[tuple[int, str]]:
    """By capture. Links to any name of a page count, but not its own."""
    room = np.zeros(node_of.max(initial=0) + 2, np.int16)  # the last is for no node
    room[nodes[nodes >= 0]] = _MOST_ANCHORS
    found: defaultdict[int, list[str]] = defaultdict(list)
    for rows in reader.in_slices(
        "SELECT c.id, url_id, targets, anchors FROM latest_captures AS c CROSS JOIN links ON "
        f"capture_id = c.id WHERE c.id > ? AND c.id < {len(nodes)} AND {IS_HTML} ORDER BY c.id"
    ):
        for _, url_id, packed, lines in rows:
            targets = node_of[np.frombuffer(packed, TARGET_DTYPE)]
            places = np.flatnonzero((room[targets] > 0) & (targets != node_of[url_id]))
            room[targets[places]] -= 1
            anchors = lines.split("\n")
            for at, node in zip(places.tolist(), targets[places].tolist(), strict=True):
                found[node].append(anchors[at][:_LONGEST_ANCHOR])
    for capture_id, node in enumerate(nodes.tolist()):
        if node in found:
            yield capture_id, "\n".join(found[node])
