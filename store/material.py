"""What a snapshot holds of its topic, for use outside a crawl."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from hubwalk.config.settings import Settings
from hubwalk.config.values import is_url
from hubwalk.core.errors import PagePastLimit
from hubwalk.core.identity import fingerprint
from hubwalk.core.records import RELEVANT_FROM, TEXT_FOR_TOPIC, Outcome
from hubwalk.parsing.formats import START_BYTES, Format, format_of_file, parse_document
from hubwalk.store.columns import find_urls
from hubwalk.store.reader import Reader
from hubwalk.store.texts import LAST_PAGE, SCORABLE, TEXTS, TEXTS_OF_URLS, Text, texts_after
from hubwalk.store.views import listed

_MOST_REDIRECTS = 30
_SHOWN_CHARACTERS = 600


class Stored(NamedTuple):
    """The page that a URL led to."""

    capture_id: int
    url_id: int
    outcome: str


class Taught(NamedTuple):
    capture_id: int | None  # None for a file
    title: str
    text: str
    relevant: bool | None  # None for a label that was taken back


class Candidate(NamedTuple):
    capture_id: int
    url_id: int
    url: str
    relevance: float | None
    title: str
    text: str


class Material:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader

    def locate(self, urls: Sequence[str], *, originals: bool = True) -> dict[str, Stored]:
        """Those that were requested, past redirects, and from a duplicate to its original."""
        found = {}
        with self._reader.transaction() as connection:
            ids = find_urls(connection, list(map(fingerprint, urls)))
            for url in urls:
                if stored := _destination(connection, ids.get(fingerprint(url)), originals):
                    found[url] = stored
        return found

    def examples(self, settings: Settings) -> list[Taught]:
        named = dict.fromkeys(settings.examples, True)
        named |= dict.fromkeys(settings.counter_examples, False)
        places = self.locate(list(filter(is_url, named)), originals=False)
        verdicts = {self._last_page(it): named[url] for url, it in places.items()}
        taught = [Taught(*text, verdicts[text[0]]) for text in self.texts(list(verdicts))]
        for name, relevant in named.items():
            if body := None if is_url(name) else self._reader.example_file(name):
                try:
                    page = parse_document(
                        format_of_file(body[:START_BYTES], name) or Format.HTML, body
                    )
                except PagePastLimit:  # the crawl has reported it
                    continue
                taught.append(Taught(None, page.title, page.text[:TEXT_FOR_TOPIC], relevant))
        return [example for example in taught if example.title or example.text]

    def _last_page(self, page: Stored) -> int:
        rows = [] if page.outcome == Outcome.OK else self._reader.rows(LAST_PAGE, page.url_id)
        return int(rows[0][0]) if rows else page.capture_id

    def labelled(self, labels: Mapping[int, bool | None]) -> list[Taught]:
        rows = self._reader.rows(TEXTS_OF_URLS, json.dumps(list(labels)))
        return [Taught(key, title, text, labels[url_id]) for key, url_id, title, text in rows]

    def scorable(self) -> list[int]:
        return [key for (key,) in self._reader.rows(SCORABLE)]

    def texts(self, capture_ids: Sequence[int]) -> list[Text]:
        return self._reader.rows(TEXTS, json.dumps(capture_ids))

    def all_texts(self, condition: str = "1") -> Iterator[Text]:
        after = 0
        while rows := self._reader.rows(texts_after(condition), after, 500):
            yield from rows
            after = rows[-1][0]

    def most_uncertain(self, count: int, without_hosts: Sequence[int]) -> list[int]:
        host = "(SELECT host_id FROM urls WHERE urls.id = url_id)"
        allowed = f"WHERE {host} NOT IN {listed(without_hosts)}" if without_hosts else ""
        query = (
            f"SELECT id FROM scores CROSS JOIN latest_captures ON id = capture_id {allowed} "
            "ORDER BY abs(relevance - ?), id LIMIT ?"
        )
        return [key for (key,) in self._reader.rows(query, RELEVANT_FROM, count)]

    def relevant(self) -> dict[int, int]:
        """URL ids by capture id."""
        query = "SELECT id, url_id FROM latest_captures JOIN scores ON capture_id = id"
        return dict(self._reader.rows(f"{query} WHERE relevance >= ?", RELEVANT_FROM))

    def candidates(self, ids: Sequence[int], *, of_urls: bool = False) -> list[Candidate]:
        """Pages to show, in the order of these capture ids, or URL ids."""
        rows = self._reader.rows(
            f"SELECT c.id, url_id, url, relevance, title, substr(text, 1, {_SHOWN_CHARACTERS}) "
            "FROM json_each(?) AS wanted CROSS JOIN latest_captures AS c "
            f"ON c.{'url_id' if of_urls else 'id'} = value JOIN urls ON urls.id = url_id "
            "JOIN contents ON contents.capture_id = c.id "
            "LEFT JOIN scores ON scores.capture_id = c.id ORDER BY wanted.key",
            json.dumps(ids),
        )
        return [Candidate(*row) for row in rows]


def _destination(
    connection: sqlite3.Connection, url_id: int | None, originals: bool
) -> Stored | None:
    for _ in range(_MOST_REDIRECTS):
        row = connection.execute(
            "SELECT id, outcome, redirect_to, (SELECT o.url_id FROM latest_duplicates "
            "CROSS JOIN captures AS o ON o.id = original_id WHERE capture_id = c.id) "
            "FROM latest_captures AS c WHERE url_id = ?",
            [url_id],
        ).fetchone()
        if row is None or url_id is None:
            return None
        capture_id, outcome, target, original = row
        if outcome != Outcome.REDIRECT and (original is None or not originals):
            return Stored(capture_id, url_id, outcome)
        url_id = target if outcome == Outcome.REDIRECT else original
    return None
