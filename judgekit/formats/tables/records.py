"""Turn a stream of records into tables of bounded size."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from judgekit.core.errors import InputError
from judgekit.formats.tables.jsonl import Records
from judgekit.formats.tables.table import CHUNK_ROWS, MAX_COLUMNS, Table, shared

_PART_BYTES = 8 * 1024**2


def tables_of(source: str, records: Records) -> Iterator[Table]:
    """Yield the records as consecutive tables. Each has the columns of those before it, too."""
    keys: dict[str, Any] = {}
    for part in _parts(records):
        for number, record in part:
            if not isinstance(record, dict):
                cause = 'this should be an object, such as {"id": "a1", …}'
                raise InputError(f"{source}, {records.unit} {number}: {cause}.")
            keys |= record
        if len(keys) > MAX_COLUMNS:
            raise InputError(f"{source}: there are more distinct keys than the limit of {MAX_COLUMNS:,}.")
        columns = [shared([record.get(key) for _, record in part]) for key in keys]
        yield Table(source, list(keys), columns, np.array([number for number, _ in part]), records.unit)
    if not keys:
        raise InputError(f"{source}: the file is empty.")


def joined(parts: Iterable[Table]) -> Table:
    """Concatenate one or more tables from `tables_of`, with None where an earlier one lacks a column."""
    *earlier, last = parts
    if not earlier:
        return last
    columns = [
        np.concatenate(
            [each.cells(name) if name in each.header else np.full(len(each), None) for each in (*earlier, last)]
        )
        for name in last.header
    ]
    return replace(last, columns=columns, numbers=np.concatenate([each.numbers for each in (*earlier, last)]))


def _parts(records: Records) -> Iterator[list[tuple[int, Any]]]:
    part, end = [], _PART_BYTES
    for numbered in records.numbered:
        part.append(numbered)
        if len(part) == CHUNK_ROWS or (len(part) % 16 == 0 and records.position() >= end):
            yield part
            part, end = [], records.position() + _PART_BYTES
    if part:
        yield part
