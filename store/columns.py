"""A column of whole numbers from SQLite into an array, without a Python object for each row."""

import numpy as np
from numpy.typing import NDArray

ROWS_AT_ONCE = 1_000_000
COUNT_URLS = "SELECT coalesce(max(id) + 1, 0) FROM urls"


def column_query(expression: str) -> str:
    """Takes the first URL id of a slice. A scan by id joins the values in id order."""
    return (
        f"SELECT group_concat({expression}) FROM urls WHERE id >= ?1 AND id < ?1 + {ROWS_AT_ONCE}"
    )


def parse_column(joined: str | None) -> NDArray[np.int64]:
    return np.fromstring(joined or "", dtype=np.int64, sep=",")
