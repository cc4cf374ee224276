"""Read CSV and TSV files."""

import csv
from contextlib import suppress
from itertools import islice
from pathlib import Path

from judgekit.core.errors import InputError
from judgekit.formats.tables.formulas import MAYBE_DEFUSED, restored
from judgekit.formats.tables.table import HEADER_ROWS, HeaderScore, Table, find_header, from_grid
from judgekit.formats.text import open_text

MAX_CELL = 20_000_000


def read_delimited(path: Path, score: HeaderScore) -> Table:
    """Read a delimited file as a table, with the separator and header row that `score` rates highest."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
    text = open_text(path)
    top = [line[:100_000] for line in islice(text, 4 * HEADER_ROWS)]
    (_, header_at), separator = max(
        (find_header(list(islice(csv.reader(top, delimiter=sign, skipinitialspace=True), HEADER_ROWS)), score), sign)
        for sign in ",;\t|"
    )
    text.seek(0)
    data = text.buffer.getvalue()
    if b"\r" not in data[: data.find(b"\n") + 2] and b"\n" in data:
        text.reconfigure(newline="")  # its rows end without a carriage return, so one in a cell is part of the text
    rows = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return from_grid(
            str(path), ([*map(restored, row)] for row in rows) if MAYBE_DEFUSED.search(data) else rows, header_at
        )
    except csv.Error as error:
        if "field limit" in str(error):
            raise InputError(
                f"{path}, line {rows.line_num}: a cell is over the limit of {MAX_CELL:,} characters."
            ) from None
    # A quote that is never closed is noticed only at the end, so read again to find where its row began.
    text.seek(0)
    rows, line = csv.reader(text, rows.dialect), 0
    with suppress(csv.Error):
        for _ in rows:
            line = rows.line_num
    cause = 'a quote is not closed, or text follows it. Inside a quoted cell, write " as ""'
    raise InputError(f"{path}, line {line + 1}: {cause}.")
