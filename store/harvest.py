"""The harvest curve: what a crawl had found after each stretch of its requests."""

from typing import NamedTuple

import numpy as np

from hubwalk.core.errors import UsageError
from hubwalk.core.records import RELEVANT_FROM, Outcome
from hubwalk.store.columns import number_columns
from hubwalk.store.reader import Reader
from hubwalk.store.views import listed

_RECENT_SHARE, _LEAST_RECENT = 0.05, 25


class HarvestPoint(NamedTuple):
    pages: int  # requested so far
    ok: int
    relevant: int | None  # None without a topic
    recent: float | None  # the share of the last requests, a twentieth of all, that was relevant


def harvest_curve(reader: Reader, points: int) -> list[HarvestPoint]:
    """A page stands where it was first requested, with the relevance that it has now."""
    if points < 1:
        raise UsageError(f"A curve cannot have {points} points. Give 1 or more.")
    with reader.transaction() as connection:
        times, *facts = number_columns(
            connection.execute(
                "SELECT (SELECT min(fetched_at) FROM captures WHERE url_id = c.url_id), "
                "outcome = ?, relevance >= ? IS TRUE FROM latest_pages AS c "
                f"LEFT JOIN scores ON capture_id = c.id WHERE outcome IN {listed(Outcome)}",
                (Outcome.OK, RELEVANT_FROM),
            )
        )
    if not (count := len(times)):
        return []
    order = times.argsort(kind="stable")
    ok, found = (np.append(0, it[order].cumsum()).astype(int) for it in facts)
    ends = np.unique(np.linspace(0, count, points + 1).round().astype(int).clip(1)[1:])
    starts = (ends - max(_LEAST_RECENT, int(_RECENT_SHARE * count))).clip(0)
    recent = (found[ends] - found[starts]) / (ends - starts)
    has_topic = reader.settings().has_topic
    return [
        HarvestPoint(end, int(ok[end]), *((int(found[end]), share) if has_topic else (None, None)))
        for end, share in zip(ends.tolist(), recent.tolist(), strict=True)
    ]
