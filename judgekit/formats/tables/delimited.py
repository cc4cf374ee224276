"""Read CSV and TSV files."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from judgekit.core.errors import InputError
from judgekit.formats.tables.formulas import restored
from judgekit.formats.tables.table import HEADER_ROWS, HeaderScore, Table, find_header, from_grid
from judgekit.formats.text import MAX_BYTES, stream_text

MAX_CELL = 20_000_000

# Until a line has this, no cell has been defused, and none needs restoring.
_MAYBE_DEFUSED = re.compile(r"'\s*[=+\-@\t\r\n]")


def read_delimited(path: Path, score: HeaderScore) -> Table:
    """Read a delimited file as a table, with the separator and header row that `score` rates highest."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
    top = [line[:100_000] for line in islice(stream_text(path, MAX_BYTES, newline="").lines, 4 * HEADER_ROWS)]
    (_, header_at), separator = max(
        (find_header(list(islice(csv.reader(top, delimiter=sign, skipinitialspace=True), HEADER_ROWS)), score), sign)
        for sign in ",;\t|"
    )
    # Where rows end without a carriage return, one in a cell is part of the text.
    newline = "" if top and not top[0].endswith(("\r", "\r\n")) else None
    defused = False

    def lines() -> Iterator[str]:
        nonlocal defused
        for line in stream_text(path, MAX_BYTES, newline=newline).lines:
            if "'" in line and _MAYBE_DEFUSED.search(line):
                defused = True
            yield line

    rows = csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return from_grid(str(path), ([*map(restored, row)] if defused else row for row in rows), header_at)
    except csv.Error as error:
        if "field limit" in str(error):
            raise InputError(
                f"{path}, line {rows.line_num}: a cell is over the limit of {MAX_CELL:,} characters."
            ) from None
    # Many programs write tabs and quote nothing. Then every line has as many of them as the header.
    if (
        separator == "\t"
        and len({line.count("\t") for line in islice(lines(), max(header_at, 0), None) if line.strip()}) == 1
    ):
        return from_grid(str(path), csv.reader(lines(), delimiter="\t", quoting=csv.QUOTE_NONE), header_at)
    # A quote that is never closed is noticed only at the end, so read again to find where its row began.
    rows, line = csv.reader(lines(), rows.dialect), 0
    with suppress(csv.Error):
        for _ in rows:
            line = rows.line_num
    cause = 'a quote is not closed, or text follows it. Inside a quoted cell, write " as ""'
    raise InputError(f"{path}, line {line + 1}: {cause}.")
