"""How each requested page of a snapshot stands, for comparing it with another time."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from hubwalk.core.identity import fingerprint
from hubwalk.core.records import CAPTURED_STATES, Outcome, State
from hubwalk.parsing.changes import Version
from hubwalk.store.columns import AMONG, find_urls
from hubwalk.store.reader import Reader
from hubwalk.store.templates import Templates
from hubwalk.store.views import LAST_SEEN, TELLS, listed
from hubwalk.store.warc import WITHHELD

_OF_URL = "FROM captures AS look WHERE look.url_id = c.url_id"
_WAS_ALIVE = (
    "(SELECT outcome FROM captures WHERE id = coalesce(look.same_as, look.id)) "
    f"IN {listed((Outcome.OK, Outcome.NOINDEX))}"
)
_LAST_ALIVE = f"(SELECT max(fetched_at) {_OF_URL} AND {_WAS_ALIVE})"
_QUERY = f"""
SELECT c.id, url, name, host_id, c.outcome, c.status,
    (SELECT url FROM urls WHERE id = c.redirect_to), c.digest,
    {LAST_SEEN}, last.fetched_at, last.outcome, last.status,
    (SELECT min(fetched_at) {_OF_URL} AND {_WAS_ALIVE}), {_LAST_ALIVE},
    (SELECT min(fetched_at) {_OF_URL} AND {TELLS} AND fetched_at > coalesce({_LAST_ALIVE}, -1e18))
FROM latest_pages AS c CROSS JOIN urls ON urls.id = c.url_id CROSS JOIN hosts ON hosts.id = host_id
CROSS JOIN captures AS last
    ON last.id = (SELECT id {_OF_URL} ORDER BY fetched_at DESC, id DESC LIMIT 1)
WHERE c.id > ? AND {{}} ORDER BY c.id
"""


class Standing(NamedTuple):
    capture_id: int
    url: str
    host: str
    host_id: int
    outcome: str
    status: int | None
    redirect_to: str | None
    digest: str | None
    seen_at: float  # when that capture last held
    # The last try, which may have failed since.
    tried_at: float
    tried_outcome: str
    tried_status: int | None
    first_alive: float | None
    last_alive: float | None
    left_at: float | None  # the first look after that which found something else


class Side:
    """A snapshot as of a date."""

    def __init__(self, reader: Reader) -> None:
        self.reader, self._templates = reader, Templates(reader.rows)
        self.pages = {
            fingerprint(row[1]): Standing._make(row)
            for rows in reader.in_slices(_QUERY.format(reader.chosen))
            for row in rows
        }

    def versions(self, pages: Sequence[Standing]) -> list[Version | None]:
        """None for a capture without text."""
        rows = self.reader.rows(
            "SELECT id, title, text, paths FROM captures JOIN contents ON capture_id = id "
            f"WHERE id {AMONG} AND detail != ?",
            *(json.dumps([it.capture_id for it in pages]), WITHHELD),
        )
        found = {key: rest for key, *rest in rows}
        return [
            Version._make([*found[it.capture_id], self._templates.of_host(it.host_id)])
            if it.capture_id in found
            else None
            for it in pages
        ]

    def place(self, page: Standing) -> tuple[int, int]:
        """Its record's WARC file and offset."""
        query = "SELECT warc_id, warc_offset FROM captures WHERE id = ?"
        [(warc_id, offset)] = self.reader.rows(query, page.capture_id)
        return warc_id, offset

    def sketches(self, pages: Sequence[Standing]) -> dict[int, bytes]:
        """By capture id."""
        query = f"SELECT capture_id, sketch FROM sketches WHERE capture_id {AMONG}"
        return dict(self.reader.rows(query, json.dumps([it.capture_id for it in pages])))

    def unasked(self, keys: Sequence[int]) -> dict[int, str]:
        """By fingerprint, why URLs that are known here were not requested."""
        with self.reader.transaction() as connection:
            ids = find_urls(connection, keys)
            query = f"SELECT id, state FROM urls WHERE id {AMONG}"
            states = dict(connection.execute(query, [json.dumps(list(ids.values()))]).fetchall())
        found = {key: State(states[url_id]) for key, url_id in ids.items()}
        return {key: it.label for key, it in found.items() if it not in CAPTURED_STATES}
