"""Rows as a Parquet file, streamed. A column's type follows from its name."""

from collections.abc import Sequence
from itertools import islice
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from hubwalk.store.rows import Rows

_TYPES = {
    **dict.fromkeys("status bytes source_pages pages relevant_pages community".split(), pa.int64()),
    **dict.fromkeys("warc_offset warc_length".split(), pa.int64()),
    **dict.fromkeys("relevance weight links pagerank hub authority".split(), pa.float64()),
    **dict.fromkeys(("fetched_at", "same_as"), pa.timestamp("us", "UTC")),
    "relevant": pa.bool_(),
}
_ROWS_AT_ONCE, _PAGES_AT_ONCE = 10_000, 100
_GROUP_BYTES = 8_000_000


def write_parquet(file: IO[bytes], fields: Sequence[str], rows: Rows) -> int:
    """Returns the number of rows."""
    schema = pa.schema([(name, _TYPES.get(name, pa.string())) for name in fields])
    rows, step = iter(rows), _PAGES_AT_ONCE if "text" in fields else _ROWS_AT_ONCE
    pool, count, size, group = pa.system_memory_pool(), 0, 0, []
    with pq.ParquetWriter(file, schema, compression="zstd", memory_pool=pool) as writer:
        while True:
            if some := list(islice(rows, step)):
                columns = zip(zip(*some, strict=True), schema.types, strict=True)
                arrays = [pa.array(it, kind, memory_pool=pool) for it, kind in columns]
                group.append(pa.record_batch(arrays, schema=schema))
                count, size = count + len(some), size + group[-1].nbytes
            if group and (size >= _GROUP_BYTES or not some):
                writer.write_table(pa.Table.from_batches(group))
                size, group = 0, []
            if not some:
                return count
