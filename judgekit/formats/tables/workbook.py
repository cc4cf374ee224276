"""Read spreadsheets: xlsx, and the other formats that calamine supports."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from judgekit.core.errors import InputError, listed, quoted, suggestion
from judgekit.core.rubric import name_key
from judgekit.formats.tables.table import HEADER_ROWS, HeaderScore, Table, find_header, from_grid
from judgekit.formats.text import read_bytes

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MAX_UNPACKED = 1024**3


def read_workbook(path: Path, sheet: str, score: HeaderScore, role: str) -> Table:
    """Read one sheet as a table: `sheet` if given, else the one named `role`, else the one that `score` accepts.

    Raises:
        InputError: The workbook is unreadable or too large, `sheet` is not in it, or several sheets could be meant.
    """
    with _opened(path) as book:
        names = [name for name in book.sheet_names if name_key(name) == name_key(sheet or role)]
        if sheet and not names:
            raise InputError(f"{path}: there is no sheet {quoted(sheet)}. {suggestion(sheet, book.sheet_names)}")
        grids = {name: _grid(book, name, merges=path.suffix.lower() != ".ods") for name in names or book.sheet_names}
    headers = {name: find_header(grid[:HEADER_ROWS], score) for name, grid in grids.items()}
    fitting = [name for name, (quality, _) in headers.items() if quality[0]]
    if len(fitting) > 1:
        raise InputError(f"{path}: several sheets could be meant ({listed(fitting)}). Name one: '{path}#{fitting[0]}'.")
    name = max(headers, key=lambda name: headers[name][0])
    source = f"{path}, sheet {quoted(name)}" if len(book.sheet_names) > 1 else str(path)
    return from_grid(source, iter(grids[name]), headers[name][1])


def sheet_names(path: Path) -> list[str]:
    """Return the names of a workbook's sheets, or none if the file is of another kind."""
    if path.suffix.lower() not in SUFFIXES:
        return []
    with _opened(path) as book:
        return book.sheet_names


@contextmanager
def _opened(path: Path) -> Iterator[CalamineWorkbook]:
    data = io.BytesIO(read_bytes(path))
    try:
        if zipfile.is_zipfile(data) and sum(part.file_size for part in zipfile.ZipFile(data).infolist()) > MAX_UNPACKED:
            raise InputError(f"{path}: it unpacks to more than the limit of 1 GB. Save the sheet as CSV.")
        data.seek(0)
        yield CalamineWorkbook.from_filelike(data)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: this is not a workbook that can be read ({error}).") from None


def _grid(book: CalamineWorkbook, name: str, *, merges: bool) -> list[list[Any]]:
    """Return a sheet's rows. A cell that is merged over several rows, such as an item's id, is put in each."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
    grid: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in (sheet.merged_cell_ranges or []) if merges else []:
        for row in grid[top + 1 : bottom + 1]:
            row[column : column + 1] = grid[top][column : column + 1]
    return grid
