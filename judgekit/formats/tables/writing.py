"""Tables out, in forms that read back unchanged. No cell is ever a formula."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

lazy from xlsxwriter import Workbook

from judgekit.core.drafts import replacing
from judgekit.core.errors import InputError, quoted
from judgekit.core.transcript import as_text
from judgekit.formats.tables.formulas import defused

Records = Iterable[Mapping[str, Any]]

_CELL_CHARACTERS, _SHEET_ROWS = 32_767, 1_048_575


def write_table(path: Path, header: Sequence[str], records: Records) -> int:
    """The form is that of the file's ending. Gives the number of records."""
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".tsv", ".jsonl", ".xlsx"):
        raise InputError(f"{path}: end the name with .csv, .tsv, .jsonl or .xlsx.")
    with replacing(path) as draft:
        if suffix == ".jsonl":
            return _jsonl(draft, records)
        rows = ([_text(record.get(name)) for name in header] for record in records)
        return _workbook(draft, header, rows) if suffix == ".xlsx" else _delimited(draft, header, rows)


def _text(value: Any) -> str:
    return "" if value is None else as_text(value)


def _jsonl(path: Path, records: Records) -> int:
    count = 0
    # Half a surrogate pair has no UTF-8 form, but its escape is valid JSON.
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        for record in records:
            file.write(json.dumps(record, ensure_ascii=False, default=str) + "\n")
            count += 1
    return count


def _delimited(path: Path, header: Sequence[str], rows: Iterable[list[str]]) -> int:
    count, delimiter = 0, "\t" if path.suffix.lower() == ".tsv" else ","
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        plain, in_quotes = (
            csv.writer(file, delimiter=delimiter, lineterminator="\n", quoting=quoting)
            for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
        )
        plain.writerow(map(defused, header))
        for row in rows:
            fragile = any(cell.startswith(" ") or "\r" in cell for cell in row)
            (in_quotes if fragile else plain).writerow(map(defused, row))
            count += 1
    return count


def _workbook(path: Path, header: Sequence[str], rows: Iterable[list[str]]) -> int:
    count = 0
    options = {"constant_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with Workbook(packed := io.BytesIO(), options) as book:
        sheet = book.add_worksheet()
        for column, name in enumerate(header):
            sheet.write_string(0, column, name)
        for row in rows:
            count += 1
            if count > _SHEET_ROWS or max(map(len, row)) > _CELL_CHARACTERS:
                limits = f"{_CELL_CHARACTERS:,} characters in a cell and {_SHEET_ROWS:,} rows"
                raise InputError(f"Item {quoted(row[0])} does not fit: a workbook holds {limits}. Export to .jsonl.")
            for column, cell in enumerate(row):
                if cell:
                    sheet.write_string(count, column, cell.encode(errors="replace").decode())
    path.write_bytes(packed.getbuffer())
    return count
