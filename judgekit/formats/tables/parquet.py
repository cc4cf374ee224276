"""Read Parquet files in batches."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

lazy import pyarrow
lazy from pyarrow.parquet import ParquetFile

from judgekit.core.errors import InputError, quoted
from judgekit.formats.tables.jsonl import Records
from judgekit.formats.text import open_bytes

SUFFIXES = (".parquet", ".pq")

MAX_UNPACKED = 64 * 1024**3
MAX_ROWS = 100_000_000


def read_parquet(path: Path) -> Records:
    """Return the rows of a Parquet file as dicts. Reading them raises `InputError` if it is damaged or too large."""
    read = 0

    def rows() -> Iterator[Any]:
        nonlocal read
        try:
            with open_bytes(path, MAX_UNPACKED) as data:
                file, done = ParquetFile(data, buffer_size=1024**2, pre_buffer=False), 0
                groups = map(file.metadata.row_group, range(file.num_row_groups))
                if file.metadata.num_rows > MAX_ROWS or sum(each.total_byte_size for each in groups) > MAX_UNPACKED:
                    raise InputError(f"{path}: it is over the limit of {MAX_ROWS:,} rows, or 64 GB unpacked.")
                for batch in file.iter_batches(500):
                    done += len(batch)
                    read = path.stat().st_size * done // file.metadata.num_rows
                    yield from batch.to_pylist(maps_as_pydicts="lossy")
        except (pyarrow.ArrowException, OSError, UnicodeDecodeError, OverflowError) as error:
            raise InputError(f"{path}: this is not Parquet that can be read ({quoted(error, 120)}).") from None

    return Records(enumerate(rows(), 1), "row", lambda: read)
