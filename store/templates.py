"""The templates of a snapshot's hosts, each found when it is first needed."""

import json
from collections.abc import Callable
from heapq import nsmallest
from typing import Any

from hubwalk.core.identity import fingerprint
from hubwalk.core.records import Outcome
from hubwalk.parsing.templates import FEWEST_PAGES, NO_TEMPLATE, Template, lines_of, template_of
from hubwalk.store.columns import AMONG

# Of a larger host. Their URLs choose them, and not the order of the crawl.
COMPARED_PAGES = 200


class Templates:
    def __init__(self, rows: Callable[..., list[Any]]) -> None:
        """`rows` runs a query."""
        self._rows = rows
        self._pages: dict[int, str] | None = None  # by host, a JSON list of capture ids
        self._found: dict[int, Template] = {}

    def of_host(self, host_id: int) -> Template:
        if self._pages is None:
            query = (
                "SELECT host_id, json_group_array(c.id) FROM latest_captures AS c "
                "CROSS JOIN urls ON urls.id = url_id WHERE outcome = ? "
                "GROUP BY host_id HAVING count(*) >= ?"
            )
            self._pages = dict(self._rows(query, Outcome.OK, FEWEST_PAGES))
        if ids := self._pages.pop(host_id, None):
            self._found[host_id] = self._compare(ids)
        return self._found.get(host_id, NO_TEMPLATE)

    def _compare(self, ids: str) -> Template:
        if ids.count(",") >= COMPARED_PAGES:
            query = (
                f"SELECT c.id, url FROM captures c, urls WHERE urls.id = url_id AND c.id {AMONG}"
            )
            chosen = nsmallest(
                COMPARED_PAGES, self._rows(query, ids), lambda it: fingerprint(it[1])
            )
            ids = json.dumps([capture_id for capture_id, _ in chosen])
        rows = self._rows(f"SELECT title, text, paths FROM contents WHERE capture_id {AMONG}", ids)
        return template_of((title, lines_of(text, paths)) for title, text, paths in rows)
