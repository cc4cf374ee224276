"""Opening a user's file."""

import io
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from charset_normalizer import from_bytes

from judgekit.core.errors import InputError

MAX_BYTES = 2 * 1024**3
MAX_LINE = 512 * 1024**2

_HEAD = 16 * 1024**2

# Left open, the choice falls on a wrong 8-bit encoding for most Western text, and now and then on UTF-16 for UTF-8.
_NARROW = ["utf_8", "cp1252"]
_ANY = [*_NARROW, "utf_16", "utf_16_le", "utf_16_be", "utf_32"]


class Stream(NamedTuple):
    lines: Iterator[str]
    position: Callable[[], int]
    """How many bytes have been read."""


def open_bytes(path: Path, limit: int = MAX_BYTES) -> io.BufferedReader:
    try:
        if (size := path.stat().st_size) > limit:
            raise InputError(f"{path}: {size / 1024**2:,.0f} MB is over the limit of {limit / 1024**2:,.0f} MB.")
        return path.open("rb")
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from None


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    with open_bytes(path, limit) as file:
        return file.read()


def open_text(path: Path, limit: int = MAX_BYTES) -> io.TextIOWrapper[io.BytesIO]:
    data = read_bytes(path, limit)
    return io.TextIOWrapper(io.BytesIO(data), _encoding(data, path))


def stream_text(path: Path, limit: int) -> Stream:
    """For a file that may not fit in memory. Its encoding is that of its beginning."""
    file = open_bytes(path, limit)
    head = file.read(_HEAD)
    if len(head) == _HEAD and b"\0" not in head:
        head = head.rstrip(bytes(range(128, 256)))  # it may end inside a character
    file.seek(0)
    text = io.TextIOWrapper(file, _encoding(head, path))

    def lines() -> Iterator[str]:
        with text:
            try:
                while line := text.readline(MAX_LINE):
                    if len(line) == MAX_LINE:
                        raise InputError(f"{path}: a line is over the limit of {MAX_LINE // 1024**2} MB.")
                    yield line
            except UnicodeDecodeError:
                raise InputError(f"{path}: its encoding changes near byte {file.tell():,}. Save it as UTF-8.") from None

    return Stream(lines(), lambda: path.stat().st_size if file.closed else file.tell())


def _encoding(data: bytes, path: Path) -> str:
    match = from_bytes(
        data, cp_isolation=_ANY if b"\0" in data else _NARROW, threshold=10, preemptive_behaviour=False
    ).best()
    if match is None:
        raise InputError(f"{path}: this is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    if (damage := str(match).find("\0")) >= 0:
        line = str(match).count("\n", 0, damage) + 1
        raise InputError(f"{path}, line {line}: a NUL byte, so the file is damaged or is not text.")
    return match.encoding.replace("utf_8", "utf_8_sig")
