"""Open a user's file as bytes or as text, within a size limit and in the encoding that it was saved in."""

import io
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

lazy import chardet

from judgekit.core.errors import InputError

MAX_BYTES = 2 * 1024**3
MAX_LINE = 512 * 1024**2

_BLOCK = 16 * 1024**2

# Other 8-bit encodings are left out, since a short file cannot be told apart from Windows-1252 in them.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


class Stream(NamedTuple):
    """A text file that is read line by line.

    Attributes:
        lines: The lines, each with its line break.
        position: Returns how many bytes have been read.
    """

    lines: Iterator[str]
    position: Callable[[], int]


def open_bytes(path: Path, limit: int = MAX_BYTES) -> io.BufferedReader:
    """Open a file for binary reading. Raise `InputError` if it cannot be read or is over `limit` bytes."""
    try:
        if (size := path.stat().st_size) > limit:
            raise InputError(f"{path}: {size / 1024**2:,.0f} MB is over the limit of {limit / 1024**2:,.0f} MB.")
        return path.open("rb")
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from None


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    """Return a file's content. Raise `InputError` if it cannot be read or is over `limit` bytes."""
    with open_bytes(path, limit) as file:
        return file.read()


def open_text(path: Path, limit: int = MAX_BYTES) -> io.TextIOWrapper[io.BytesIO]:
    """Read a file into memory and return it as text, without its byte order mark.

    Raises:
        InputError: The file is unreadable, over `limit` bytes, damaged, or not text in a supported encoding.
    """
    data = read_bytes(path, limit)
    encoding = _encoding(data, path)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise _undecodable(path, error.start) from None
    if (damage := text.find("\0")) >= 0:
        raise _has_nul(path, text.count("\n", 0, damage) + 1)
    return io.TextIOWrapper(io.BytesIO(data), encoding)


def stream_text(path: Path, limit: int, *, newline: str | None = None) -> Stream:
    """Return the lines of a file that may not fit in memory. Reading them raises the errors of `open_text`."""
    with open_bytes(path, limit) as file:
        encoding = _encoding(_sample(file), path)
    file = open_bytes(path, limit)
    text = io.TextIOWrapper(file, encoding, newline=newline)

    def lines() -> Iterator[str]:
        with text:
            try:
                for number, line in enumerate(iter(lambda: text.readline(MAX_LINE), ""), 1):
                    if len(line) == MAX_LINE:
                        raise InputError(f"{path}: a line is over the limit of {MAX_LINE // 1024**2} MB.")
                    if "\0" in line:
                        raise _has_nul(path, number)
                    yield line
            except UnicodeDecodeError:
                raise _undecodable(path, file.tell()) from None

    return Stream(lines(), lambda: path.stat().st_size if file.closed else file.tell())


def _sample(file: io.BufferedReader) -> bytes:
    """Return the bytes that stand for a large file: its first block, and its first block that is not ASCII."""
    sample, later = file.read(_BLOCK), iter(lambda: file.read(_BLOCK), b"")
    if sample.isascii():
        sample += next((block for block in later if not block.isascii()), b"")
    return sample + file.read(4)  # the block may end inside its only character that is not ASCII


def _encoding(data: bytes, path: Path) -> str:
    """Return the name of the codec that chardet finds for the data."""
    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, no_match_encoding=None, compat_names=False
    )
    if found["encoding"] is None:
        raise InputError(f"{path}: this is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return found["encoding"]


def _undecodable(path: Path, position: int) -> InputError:
    return InputError(f"{path}: it is cut short, or its encoding changes, near byte {position:,}. Save it as UTF-8.")


def _has_nul(path: Path, line: int) -> InputError:
    return InputError(f"{path}, line {line}: a NUL byte, so the file is damaged or is not text.")
