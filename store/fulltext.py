"""Tables of SQLite's FTS5, asked for one term at a time."""

import json
import math
import sqlite3
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from hubwalk.parsing.query import Term
from hubwalk.store.columns import parse_column

# Marks count as letters, or a Hindi word would be cut at each vowel. Co is the BORDER.
TOKENIZER = "porter unicode61 categories 'L* N* M* Co'"
Ids = NDArray[np.int64]
_OFTEN, _MOST_REMEMBERED = 0.1, 1_000
_STEMMING = threading.Lock()
_K1, _B = 1.2, 0.75  # as in FTS5
# Listing a word's places is several times quicker than FTS5's bm25 for each row, unless few of the
# rows are wanted, or it is one of the words that every page is full of.
_LEAST_WANTED, _MOST_COMMON = 0.08, 0.85


def definition(table: str) -> str:
    """It keeps no copy of the text."""
    return f"CREATE VIRTUAL TABLE {table} USING fts5(words, content='', tokenize=\"{TOKENIZER}\")"


def expression(term: Term) -> str:
    """A term holds only words and spaces, so quotes make it text."""
    return f'"{term.words}"{" *" * term.is_prefix}'


def near(terms: Sequence[Term], most_between: int) -> str:
    return f"NEAR({' '.join(map(expression, terms))}, {most_between})"


@lru_cache(10_000)
def _stem_of(words: str) -> str | None:
    """As FTS5 has it. None unless that makes one word of it."""
    if " " in words:
        return None
    with _STEMMING:
        database = _stemmer()
        database.execute("INSERT OR REPLACE INTO typed (rowid, a) VALUES (1, ?)", [words])
        stems = database.execute("SELECT term FROM stems").fetchall()
    return stems[0][0] if len(stems) == 1 else None


@cache
def _stemmer() -> sqlite3.Connection:
    database = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    database.execute(f'CREATE VIRTUAL TABLE typed USING fts5(a, tokenize="{TOKENIZER}")')
    database.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(typed, instance)")
    return database


def row_lengths(database: sqlite3.Connection, table: str, size: int) -> NDArray[np.int32]:
    """In words, by rowid. FTS5 keeps them as varints."""
    lengths = [0] * size
    for key, varint in database.execute(f"SELECT id, sz FROM {table}_docsize WHERE id < ?", [size]):
        for byte in varint:
            lengths[key] = lengths[key] << 7 | byte & 127
    return np.array(lengths, np.int32)


@dataclass(frozen=True, eq=False)
class Field:
    """Its rows go by capture id."""

    database: sqlite3.Connection
    table: str
    rows: int
    # The commonest words come in query after query. Their rows are kept here, as bits.
    remembered: dict[tuple[str, int, str], NDArray[np.uint8]]
    lengths: NDArray[np.int32]

    @cached_property
    def _words(self) -> int:
        return int(self.lengths.sum())

    def matching(self, match: str) -> Ids:
        key = self.table, self.rows, match
        if (bits := self.remembered.get(key)) is not None:
            return np.flatnonzero(np.unpackbits(bits).view(np.bool_))
        query = f"SELECT group_concat(rowid) FROM {self.table}(?)"
        ids = parse_column(*self.database.execute(query, [match]).fetchone())
        if len(ids) > _OFTEN * self.rows and len(self.remembered) < _MOST_REMEMBERED:
            self.remembered[key] = np.packbits(np.bincount(ids))
        return ids

    def weights(self, term: Term, matching: Ids, wanted: Ids) -> tuple[Ids, NDArray[np.float64]]:
        """For the wanted ones among its matches: BM25's factor for the term's count, 0 to 2.2."""
        is_worth_it = _LEAST_WANTED * len(matching) <= len(wanted)
        is_worth_it &= len(matching) < _MOST_COMMON * self.rows
        if is_worth_it and (weights := self.counted_weights(term, wanted)) is not None:
            return wanted, weights
        query, values = (
            f"SELECT rowid, bm25({self.table}) FROM {self.table}(?)",
            [expression(term)],
        )
        if len(wanted) < len(matching):
            query += " WHERE +rowid IN (SELECT value FROM json_each(?))"
            values.append(json.dumps(wanted.tolist()))
        rows = np.fromiter(self.database.execute(query, values), "i8, f8")
        # FTS5's IDF is next to nothing for a term in half of the pages, as a topic's words are.
        idf = math.log((self.rows - len(matching) + 0.5) / (len(matching) + 0.5))
        return rows["f0"], rows["f1"] / -(idf if idf > 0 else 1e-6)

    def counted_weights(self, term: Term, wanted: Ids) -> NDArray[np.float64] | None:
        """The same, from the places of a single word. None for any other term."""
        if term.is_prefix or (stem := _stem_of(term.words)) is None:
            return None
        run, table = self.database.execute, f"{self.table}_places"
        run(
            f"CREATE VIRTUAL TABLE IF NOT EXISTS temp.{table} "
            f"USING fts5vocab(main, {self.table}, instance)"
        )
        places = run(f"SELECT group_concat(doc) FROM {table} WHERE term = ?", [stem])
        counts = np.bincount(parse_column(*places.fetchone()))[wanted]
        relative = self.lengths[wanted] * (self.rows / self._words)
        weights: NDArray[np.float64] = (
            counts * (_K1 + 1) / (counts + _K1 * (1 - _B + _B * relative))
        )
        return weights
