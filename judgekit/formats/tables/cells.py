"""Convert a cell to text, whatever kind of table it came from."""

from typing import Any

import numpy as np

from judgekit.core.transcript import as_text

_ABSENT = {"None", "nan", "NaT", "<NA>"}  # as Python, numpy and pandas print their own


def cell_text(cell: Any) -> str:
    """Return a cell as the trimmed text that its writer saw: 7.0 gives "7", and a missing value gives ""."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, list | tuple | dict | np.ndarray):
        return as_text(cell)
    text = str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
    return "" if text in _ABSENT else text


def is_blank(cell: Any) -> bool:
    """Return whether a cell is missing or an empty string. An empty list or mapping is not blank."""
    return not cell if isinstance(cell, str) else not isinstance(cell, list | dict) and not cell_text(cell)


def without_numpy(cell: Any) -> Any:
    """Return a DataFrame's cell with Python's lists and numbers in place of numpy's, at any depth."""
    if isinstance(cell, np.ndarray | np.number | np.bool_):
        cell = cell.tolist()
    if isinstance(cell, dict):
        return {key: without_numpy(inner) for key, inner in cell.items()}
    return list(map(without_numpy, cell)) if isinstance(cell, list) else cell
