"""Write tables as CSV, TSV, JSONL or xlsx, so that they read back unchanged and no cell is a formula."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from traceback import clear_frames
from typing import Any

lazy from xlsxwriter import Workbook
lazy from xlsxwriter.exceptions import FileCreateError, FileSizeError

from judgekit.core.drafts import replacing
from judgekit.core.errors import InputError, quoted
from judgekit.core.transcript import as_text
from judgekit.formats.tables.formulas import defused

Records = Iterable[Mapping[str, Any]]

_CELL_CHARACTERS, _SHEET_ROWS = 32_767, 1_048_575


def write_table(path: Path, header: Sequence[str], records: Records) -> int:
    """Write records atomically, in the format that the path's suffix names, and return how many were written.

    Args:
        path: The file to create or replace.
        header: The keys to write as columns, in order. JSONL takes every key of each record instead.
        records: One mapping for each row.

    Raises:
        InputError: The suffix is not supported, or the table does not fit in a workbook.
        CouldNotFinish: The file cannot be written, as on a full disk. An older file is left as it was.
    """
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
    count, packed = 0, io.BytesIO()
    # XlsxWriter leaves its scratch files behind when it fails. Beside the target, they also fill no other disk.
    with TemporaryDirectory(prefix=path.name, dir=path.parent, ignore_cleanup_errors=True) as scratch:
        book = Workbook(packed, {"constant_memory": True, "tmpdir": scratch})
        sheet = book.add_worksheet()
        try:
            for count, row in enumerate(chain([header], rows)):
                if count > _SHEET_ROWS or max(map(len, row), default=0) > _CELL_CHARACTERS:
                    limits = f"{_CELL_CHARACTERS:,} characters in a cell and {_SHEET_ROWS:,} rows"
                    raise InputError(
                        f"Item {quoted(row[0])} does not fit: a workbook holds {limits}. Export to .jsonl."
                    )
                for column, cell in enumerate(row):
                    if cell:
                        sheet.write_string(count, column, cell.encode(errors="replace").decode())
            book.close()
        except FileCreateError as error:
            cause: OSError = error.args[0]
            clear_frames(cause.__traceback__)  # closes the half-written zip now, while its buffer is still open
            raise cause from None
        except FileSizeError:
            raise InputError("The table is too large for a workbook. Export to .jsonl.") from None
        finally:
            for file in (sheet.row_data_fh, sheet.fh):
                with suppress(OSError):  # what is left in its buffer may not fit either
                    file.close()
    path.write_bytes(packed.getvalue())
    return count
