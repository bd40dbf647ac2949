"""Taking what was parsed out of the catalogue, to parse it again."""

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from hubwalk.core.records import PAGE_OUTCOMES, Outcome
from hubwalk.store import schema
from hubwalk.store.editor import Editor
from hubwalk.store.views import listed

# A whole response came, which another parser may make more of.
_PARSED = (
    *PAGE_OUTCOMES,
    *(Outcome.NOT_HTML, Outcome.TOO_NESTED, Outcome.TOO_MANY_LINKS),
    *(Outcome.DECODE_ERROR, Outcome.PARSE_ERROR),
)


class Past(NamedTuple):
    id: int
    url_id: int
    url: str
    outcome: str
    canonical: int | None
    warc_id: int
    warc_offset: int


class OldPage(NamedTuple):
    content: tuple[str, str] | None  # title and text
    targets: list[int]


class Rewrite:
    """Pages are replaced one by one, and all duplicates are found anew."""

    def __init__(self, editor: Editor) -> None:
        self._editor, self._database = editor, editor.database
        self._database.execute("DELETE FROM duplicates")

    def captures(self) -> Iterator[Past]:
        """The earlier ones of a page too, or a diff would show the parser's changes."""
        for rows in self._editor.in_slices(
            "SELECT c.id, url_id, url, outcome, canonical, warc_id, warc_offset "
            "FROM captures AS c JOIN urls ON urls.id = url_id WHERE c.id > ? AND is_page "
            f"AND outcome IN {listed(_PARSED)} AND warc_id IS NOT NULL ORDER BY c.id"
        ):
            yield from map(Past._make, rows)

    def take_sketch(self, capture_id: int) -> bytes:
        query = "DELETE FROM sketches WHERE capture_id = ? RETURNING sketch"
        return b"".join(it for (it,) in self._database.execute(query, [capture_id]))

    def take_page(
        self, past: Past, outcome: str, detail: str, canonical: int | None, robots: Iterable[str]
    ) -> OldPage:
        """Set a capture's outcome, and take out what was parsed of it."""
        run = self._database.execute
        run(
            "UPDATE captures SET detail = iif(outcome IN (SELECT value FROM json_each(?)), "
            "detail, ?), outcome = ?, canonical = ?, robots = ? WHERE id = ?",
            (
                json.dumps(PAGE_OUTCOMES),
                detail,
                outcome,
                canonical,
                " ".join(sorted(robots)),
                past.id,
            ),
        )
        self.take_sketch(past.id)
        contents = run("DELETE FROM contents WHERE capture_id = ? RETURNING title, text", [past.id])
        content = next(iter(contents.fetchall()), None)
        links = run("DELETE FROM links WHERE capture_id = ? RETURNING targets", [past.id])
        packed = b"".join(it for (it,) in links)
        return OldPage(content, np.frombuffer(packed, schema.TARGET_DTYPE).tolist())
