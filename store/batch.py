"""What a crawl has learned since its last commit. One batch is one transaction."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple, Protocol

import numpy as np

from hubwalk.core.records import PAGE_OUTCOMES, UNREACHED, Outcome, State
from hubwalk.store import schema
from hubwalk.store.columns import CAPTURED, COUNT_URLS
from hubwalk.store.views import listed

_ROWS_PER_STATEMENT = 500
Statement = tuple[str, Sequence[Any]]

# id, url, host_id, found_on, depth, zones, state, priority. A plain tuple, as a crawl makes
# dozens for each page.
UrlRow = tuple[int, str, int, int | None, int, int, int, float]


class CaptureRow(NamedTuple):
    id: int
    url_id: int
    run_id: int
    fetched_at: float
    outcome: str
    detail: str
    status: int | None = None
    content_type: str = ""
    bytes: int = 0
    is_page: bool = True
    redirect_to: int | None = None
    canonical: int | None = None
    robots: str = ""
    digest: str | None = None
    warc_id: int | None = None
    warc_offset: int | None = None
    warc_length: int | None = None
    same_as: int | None = None


class Parsed(Protocol):
    title: str
    text: str
    paths: bytes
    anchors: str
    rels: bytes
    bad_links: int


class RobotsRow(NamedTuple):
    origin: str
    fetched_at: float
    rules: str


@dataclass
class Batch:
    hosts: list[tuple[int, str]] = field(default_factory=list)
    urls: dict[int, UrlRow] = field(default_factory=dict)  # new and changed alike
    fingerprints: list[int] = field(default_factory=list)  # of the new, in order of id
    listings: dict[int, int] = field(default_factory=dict)  # their nesting
    trapped: dict[int, tuple[str, str]] = field(default_factory=dict)  # kind, pattern
    barren: list[tuple[int]] = field(default_factory=list)
    shortcuts: dict[int, tuple[int, int | None]] = field(default_factory=dict)  # depth, found_on
    priorities: list[tuple[int, float]] = field(default_factory=list)
    promotions: dict[int, float] = field(default_factory=dict)  # priorities that may only rise
    reopened: dict[int, bool] = field(default_factory=dict)  # False once it is done
    pauses: dict[str, float] = field(default_factory=dict)
    captures: list[CaptureRow] = field(default_factory=list)
    settled: set[int] = field(default_factory=set)  # URLs whose state follows from their captures
    contents: list[tuple[int, str, str, bytes]] = field(default_factory=list)
    links: list[tuple[int, bytes, str, bytes, int]] = field(default_factory=list)
    unflagged: list[tuple[int]] = field(default_factory=list)  # captures named as examples
    sketches: list[tuple[int, bytes]] = field(default_factory=list)
    duplicates: list[tuple[int, int, float]] = field(default_factory=list)
    replaced: list[tuple[int, int]] = field(default_factory=list)  # an original, and the new one
    scores: dict[int, float] = field(default_factory=dict)
    robots: list[RobotsRow] = field(default_factory=list)
    troubles: dict[str, tuple[State, str] | None] = field(default_factory=dict)  # None: it is over
    further: list[Statement] = field(default_factory=list)

    @property
    def is_full(self) -> bool:
        """No more requests should begin before it is committed."""
        return len(self.captures) > 2_000 or len(self.urls) > 50_000

    def add_page(self, capture_id: int, outcome: Outcome, page: Parsed, targets: list[int]) -> None:
        """Its links, and its text if it is a page that may be indexed."""
        packed = np.array(targets, dtype=schema.TARGET_DTYPE).tobytes()
        self.links.append((capture_id, packed, page.anchors, page.rels, page.bad_links))
        if outcome in PAGE_OUTCOMES and outcome is not Outcome.NOINDEX:
            self.contents.append((capture_id, page.title, page.text, page.paths))


def statements(batch: Batch) -> Iterator[Statement]:
    yield from for_rows("INSERT INTO hosts VALUES {}", batch.hosts)
    if batch.fingerprints:  # before the URLs, as it counts the old ones
        packed = np.array(batch.fingerprints, schema.FINGERPRINT_DTYPE).tobytes()
        yield f"INSERT INTO fingerprints VALUES (({COUNT_URLS}), ?)", [packed]
    yield from for_rows(
        "INSERT INTO urls VALUES {} ON CONFLICT (id) DO UPDATE SET url = excluded.url, "
        f"found_on = iif(state IN ({CAPTURED}), found_on, excluded.found_on), "
        "depth = excluded.depth, zones = excluded.zones, "
        "state = excluded.state, priority = excluded.priority",
        list(batch.urls.values()),
    )
    yield from for_rows(
        "UPDATE urls SET depth = column2, found_on = column3 FROM (VALUES {}) "
        "WHERE id = column1 AND column2 < depth",
        [(url_id, *way) for url_id, way in batch.shortcuts.items()],
    )
    yield from for_rows(
        "UPDATE urls SET priority = column2 FROM (VALUES {}) WHERE id = column1", batch.priorities
    )
    yield from for_rows(
        "UPDATE urls SET priority = column2 FROM (VALUES {}) "
        "WHERE id = column1 AND column2 > priority",
        list(batch.promotions.items()),
    )
    for is_open, statement in (
        (True, "INSERT OR IGNORE INTO reopened VALUES {}"),
        (False, "DELETE FROM reopened WHERE url_id IN (VALUES {})"),
    ):
        yield from for_rows(
            statement, [(key,) for key, it in batch.reopened.items() if it is is_open]
        )
    yield from for_rows("INSERT OR REPLACE INTO pauses VALUES {}", list(batch.pauses.items()))
    yield from for_rows("INSERT INTO captures VALUES {}", batch.captures)
    yield from for_rows(
        f"UPDATE captures SET outcome = '{Outcome.OK}' WHERE id IN (VALUES {{}})", batch.unflagged
    )
    yield from _settling([(url_id,) for url_id in sorted(batch.settled)])
    yield from for_rows("INSERT INTO contents VALUES {}", batch.contents)
    yield from for_rows("INSERT INTO links VALUES {}", batch.links)
    yield from for_rows("INSERT OR REPLACE INTO scores VALUES {}", list(batch.scores.items()))
    yield from for_rows("INSERT OR IGNORE INTO barren VALUES {}", batch.barren)
    yield from for_rows("INSERT INTO sketches VALUES {}", batch.sketches)
    yield from for_rows("INSERT INTO duplicates VALUES {}", batch.duplicates)
    for old, new in batch.replaced:
        yield "UPDATE duplicates SET original_id = ? WHERE original_id = ?", (new, old)
        yield "DELETE FROM scores WHERE capture_id = ?", (old,)
    yield from for_rows("INSERT OR REPLACE INTO robots VALUES {}", batch.robots)
    yield from for_rows("INSERT OR REPLACE INTO listings VALUES {}", list(batch.listings.items()))
    yield from for_rows(
        "INSERT OR REPLACE INTO trapped VALUES {}",
        [(url_id, *trap) for url_id, trap in batch.trapped.items()],
    )
    yield from for_rows(
        "INSERT OR REPLACE INTO troubles VALUES {}",
        [(origin, *trouble) for origin, trouble in batch.troubles.items() if trouble],
    )
    yield from for_rows(
        "DELETE FROM troubles WHERE origin IN (VALUES {})",
        [(origin,) for origin, trouble in batch.troubles.items() if not trouble],
    )
    yield from batch.further


def _settling(ids: Sequence[tuple[int]]) -> Iterator[Statement]:
    """The next crawl follows the links of a queued URL that gets its capture from elsewhere."""
    is_new = f"state NOT IN ({CAPTURED})"
    yield from for_rows(
        "INSERT OR IGNORE INTO reopened SELECT id FROM urls WHERE id IN (VALUES {}) "
        f"AND {is_new} AND depth != {UNREACHED}",
        ids,
    )
    yield from for_rows(
        f"UPDATE urls SET found_on = iif({is_new} AND depth = {UNREACHED}, NULL, found_on), "
        f"state = (SELECT CASE WHEN outcome IN {listed(PAGE_OUTCOMES)} THEN {State.LOADED:d} "
        f" WHEN outcome != '{Outcome.REDIRECT}' THEN {State.REQUESTED:d} "
        f" WHEN state = {State.GATE:d} THEN state ELSE {State.REDIRECTED:d} END "
        " FROM latest_captures WHERE url_id = urls.id"
        ") WHERE id IN (VALUES {})",
        ids,
    )


def for_rows(template: str, rows: Sequence[tuple[Any, ...]]) -> Iterator[Statement]:
    """Many rows to a statement. `executemany` would fight the crawl for the GIL at every row."""
    for start in range(0, len(rows), _ROWS_PER_STATEMENT):
        part = rows[start : start + _ROWS_PER_STATEMENT]
        row = f"({','.join('?' * len(part[0]))})"
        yield template.format(",".join([row] * len(part))), tuple(chain.from_iterable(part))
