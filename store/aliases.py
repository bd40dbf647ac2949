"""Which of a snapshot's URLs are names of one page: by redirect, canonical URL, index or copy."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from hubwalk.core.identity import (
    STATIC_INDEXES,
    fingerprint,
    folder_of_index,
    identity,
    is_home_page,
)
from hubwalk.core.records import CAPTURED_STATES, Outcome, State
from hubwalk.core.sites import site_of
from hubwalk.core.sketches import is_brief
from hubwalk.core.urls import host_of
from hubwalk.store.columns import COUNT_URLS, find_urls
from hubwalk.store.schema import TARGET_DTYPE

# So many different texts that name one canonical URL are a site's mistake, and not one page.
MOST_TEXTS_PER_CANONICAL = 5
_MOST_COMPARED = 8  # of the pages with one text on one host, with each further one

TextOf = Callable[[int], int | None]  # a number that duplicates share; None for no page
PartOf = Callable[[str], str | None]

_TEXT = """
SELECT coalesce(original_id, c.id) FROM latest_captures AS c
JOIN links ON links.capture_id = c.id LEFT JOIN duplicates ON duplicates.capture_id = c.id
WHERE url_id = ?
"""
_CANONICALS = """
SELECT url_id, canonical, own.url, named.url FROM latest_captures AS c
CROSS JOIN links ON capture_id = c.id
CROSS JOIN urls AS own ON own.id = url_id CROSS JOIN urls AS named ON named.id = canonical
WHERE canonical IS NOT NULL
"""
# The pages of each text, the originals first. Across hosts, a copy is another site's page.
_COPIES = """
WITH current AS (SELECT original_id, capture_id FROM latest_duplicates)
SELECT original_id, host_id, url_id, targets, url FROM (
    SELECT original_id, capture_id FROM current
    UNION SELECT original_id, original_id FROM current
) AS copies
CROSS JOIN latest_captures AS c ON c.id = copies.capture_id
CROSS JOIN urls ON urls.id = url_id CROSS JOIN links ON links.capture_id = c.id
ORDER BY c.id != original_id, c.id
"""


def final_urls(connection: sqlite3.Connection, part_of: PartOf | None = None) -> NDArray[np.int64]:
    """For each URL id, the one that stands for its page. A loop of redirects stands for none.

    Copies are kept apart if `part_of` puts their URLs in different parts of their host.
    """

    def text_of(url_id: int) -> int | None:
        return next((text for (text,) in connection.execute(_TEXT, [url_id])), None)

    (count,) = connection.execute(COUNT_URLS).fetchone()
    query = "SELECT url_id, redirect_to FROM latest_captures WHERE outcome = ?"
    # The server's word is the strongest, and a hint may not lead back to where it began.
    aliases = _Aliases(count, dict(connection.execute(query, [Outcome.REDIRECT]).fetchall()))
    for pair in *_believed(connection, text_of, aliases.ends()), *_index_pages(connection, text_of):
        aliases.add(*pair)
    for pair in list(_copies(connection, aliases.ends(), part_of)):
        aliases.add(*pair)
    return aliases.ends()


class _Aliases:
    def __init__(self, count: int, redirects: dict[int, int]) -> None:
        self._next = np.arange(count)
        self._sources = list(redirects)
        self._next[self._sources] = list(redirects.values())
        self._shorten()

    def add(self, source: int, target: int) -> None:
        while self._next[target] != target:
            target = self._next[target]
        if self._next[source] == source != target:
            self._next[source] = target
            self._sources.append(source)

    def ends(self) -> NDArray[np.int64]:
        self._shorten()
        return self._next

    def _shorten(self) -> None:
        final, sources = self._next, np.array(self._sources, dtype=np.int64)
        is_alias = np.zeros(len(final), dtype=np.bool_)
        is_alias[sources] = True
        for _ in range(len(sources).bit_length()):  # each round doubles the hops followed
            final[sources] = final[final[sources]]
        is_looping = is_alias[final[sources]]
        final[sources[is_looping]] = sources[is_looping]
        self._sources = sources[~is_looping].tolist()


def _believed(
    connection: sqlite3.Connection, text_of: TextOf, redirected: NDArray[np.int64]
) -> list[tuple[int, int]]:
    """Sites often name their home page, or a dead URL, as every page's canonical one."""
    claims = defaultdict(list)
    for source, target, own, named in connection.execute(_CANONICALS):
        if site_of(host_of(own)) == site_of(host_of(named)):
            claims[int(redirected[target])].append(source)
    believed = []
    for target, sources in claims.items():
        query = "SELECT url, state FROM urls WHERE id = ?"
        url, state = connection.execute(query, [target]).fetchone()
        is_home = is_home_page(url)
        texts, own_text = {source: text_of(source) for source in sources}, text_of(target)
        most_texts = 1 if own_text is None else MOST_TEXTS_PER_CANONICAL
        is_doubtful = is_home or state == State.REQUESTED or len(set(texts.values())) > most_texts
        believed += [
            (source, target) for source in sources if not is_doubtful or texts[source] == own_text
        ]
    return believed


def _index_pages(connection: sqlite3.Connection, text_of: TextOf) -> list[tuple[int, int]]:
    """An index page goes by its folder's URL, unless the server has shown them to differ."""
    query = "SELECT id, url, state FROM urls WHERE url LIKE '%/index.%' OR url LIKE '%/default.%'"
    indexes = [
        (url_id, url, state, fingerprint(folder))
        for url_id, spelled, state in connection.execute(query)
        if (folder := folder_of_index(url := identity(spelled)))
    ]
    folders = find_urls(connection, [key for _, _, _, key in indexes])
    pairs = []
    for url_id, url, state, key in indexes:
        if (folder_id := folders.get(key)) is not None:
            query = "SELECT state FROM urls WHERE id = ?"
            (folder_state,) = connection.execute(query, [folder_id]).fetchone()
            if state in CAPTURED_STATES and folder_state in CAPTURED_STATES:
                is_same = (text := text_of(url_id)) is not None and text == text_of(folder_id)
            else:
                is_same = url.endswith(STATIC_INDEXES) and folder_state != State.REQUESTED
            if is_same:
                pairs.append((url_id, folder_id))
    return pairs


def _copies(
    connection: sqlite3.Connection, final: NDArray[np.int64], part_of: PartOf | None
) -> Iterator[tuple[int, int]]:
    """Duplicates on one host, unless their links tell them apart, as those of a pager do."""

    @lru_cache(1)
    def has_brief_text(capture_id: int) -> bool:
        query = "SELECT substr(text, 1, 5000) FROM contents WHERE capture_id = ?"
        return is_brief(*connection.execute(query, [capture_id]).fetchone())

    texts: defaultdict[tuple[int, int, str | None], list[tuple[int, bytes]]] = defaultdict(list)
    for original, host_id, url_id, packed, url in connection.execute(_COPIES):
        texts[original, host_id, part_of(url) if part_of else None].append((url_id, packed))
    for (original, _, _), rows in texts.items():
        if len(rows) < 2:
            continue
        own = {int(final[url_id]) for url_id, _ in rows}
        kept: list[tuple[int, set[int], set[int]]] = []
        for url_id, packed in rows:
            links = set(final.take(np.frombuffer(packed, TARGET_DTYPE)).tolist())
            onward = links - own
            for other_id, its_links, its_onward in kept:
                is_alike = 2 * len(onward & its_onward) >= min(len(onward), len(its_onward))
                if links == its_links or (is_alike and not has_brief_text(original)):
                    yield url_id, other_id
                    break
            else:
                kept = [*kept[: _MOST_COMPARED - 1], (url_id, links, onward)]
