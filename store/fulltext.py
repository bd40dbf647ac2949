"""Tables of SQLite's FTS5, asked for one term at a time."""

import json
import math
import sqlite3
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hubwalk.parsing.query import Term
from hubwalk.store.columns import parse_column

# Marks count as letters, or a Hindi word would be cut at each vowel. Co is the BORDER.
TOKENIZER = "porter unicode61 categories 'L* N* M* Co'"
Ids = NDArray[np.int64]


def definition(table: str) -> str:
    """It keeps no copy of the text."""
    return f"CREATE VIRTUAL TABLE {table} USING fts5(words, content='', tokenize=\"{TOKENIZER}\")"


def expression(term: Term) -> str:
    """A term holds only words and spaces, so quotes make it text."""
    return f'"{term.words}"{" *" * term.is_prefix}'


def near(terms: Sequence[Term], most_between: int) -> str:
    return f"NEAR({' '.join(map(expression, terms))}, {most_between})"


class Field:
    """Its rows go by capture id."""

    def __init__(self, database: sqlite3.Connection, table: str, rows: int) -> None:
        self._database, self._table, self._rows = database, table, rows

    def matching(self, match: str) -> Ids:
        query = f"SELECT group_concat(rowid) FROM {self._table}(?)"
        return parse_column(*self._database.execute(query, [match]).fetchone())

    def weights(self, term: Term, matching: Ids, wanted: Ids) -> tuple[Ids, NDArray[np.float64]]:
        """For the wanted ones among its matches: BM25's factor for the term's count, 0 to 2.2."""
        query, values = (
            f"SELECT rowid, bm25({self._table}) FROM {self._table}(?)",
            [expression(term)],
        )
        if len(wanted) < len(matching):
            query += " WHERE +rowid IN (SELECT value FROM json_each(?))"
            values.append(json.dumps(wanted.tolist()))
        rows = np.fromiter(self._database.execute(query, values), "i8, f8")
        # FTS5's IDF is next to nothing for a term in half of the pages, as a topic's words are.
        idf = math.log((self._rows - len(matching) + 0.5) / (len(matching) + 0.5))
        return rows["f0"], rows["f1"] / -(idf if idf > 0 else 1e-6)
