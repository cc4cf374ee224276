"""Which format a file of records is in."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from judgekit.core.errors import InputError, quoted, shortened
from judgekit.formats.logs import chat, events, inspect_ai, label_studio, promptfoo, spans
from judgekit.formats.logs.findings import Findings, Numbered, Record
from judgekit.formats.logs.platforms import PLATFORMS, argilla
from judgekit.formats.tables import jsonl, parquet
from judgekit.formats.tables.documents import Rows
from judgekit.formats.tables.jsonl import Records

SUFFIXES = (*jsonl.SUFFIXES, *parquet.SUFFIXES, inspect_ai.SUFFIX)

_LOOK_AT = 5  # a log may begin with a line or two about itself

type Unpack = Callable[[Record], Rows | None]


class Format(NamedTuple):
    name: str
    fits: Callable[[Record], bool]
    read: Callable[[Numbered, Findings], Numbered]


_OF_PLATFORMS = (
    *(Format(each.name, each.fits, each.read) for each in PLATFORMS),
    Format("an Argilla export", argilla.fits, argilla.read),
)
_FORMATS = (
    Format("an Inspect log", inspect_ai.fits, inspect_ai.read),
    Format("promptfoo results", promptfoo.fits, promptfoo.read),
    Format("a Label Studio export", label_studio.fits, label_studio.read),
    *_OF_PLATFORMS,
    Format("agent events", events.fits, events.read),
    Format("OpenTelemetry traces", spans.fits, spans.read),
    Format("a list of messages", chat.is_message, chat.read_messages),
)


def records_in(path: Path, found: Findings, *, items: bool, unpack: Unpack | None = None) -> Records:
    """Return a log's items, or the file's own records if it is in no known format.

    With `items`, those may also be requests and replies of a chat API. `unpack` finds the rows in a file that is one
    JSON document.
    """
    suffix = path.suffix.lower()
    read = {inspect_ai.SUFFIX: inspect_ai.read_archive, **dict.fromkeys(parquet.SUFFIXES, parquet.read_parquet)}
    records = read.get(suffix, jsonl.read_json)(path)
    if unpack and suffix == ".json":
        first = list(islice(records.numbered, 2))
        records = records._replace(numbered=chain(first, records.numbered))
        alone = first[0][1] if len(first) == 1 and records.unit == "line" else None
        if isinstance(alone, dict) and not any(each.fits(alone) for each in _FORMATS) and (rows := unpack(alone)):
            records = Records(enumerate(rows.records, 1), "entry", shape=rows.shape)
    return recognised(str(path), records, found, items=items, look_at=1 if suffix == inspect_ai.SUFFIX else _LOOK_AT)


def is_export(columns: list[str]) -> bool:
    """Return whether a table with these columns is a platform's export, such as the DataFrame that its SDK returns."""
    row: Record = {name: {} for name in columns}
    return any(each.fits(row) for each in _OF_PLATFORMS)


def recognised(source: str, records: Records, found: Findings, *, items: bool, look_at: int = _LOOK_AT) -> Records:
    """Return the records as items, read in the format that the first of them show. `source` names them in errors."""
    first = list(islice(records.numbered, look_at))
    records = records._replace(numbered=chain(first, records.numbered))
    for each in _FORMATS:
        if any(isinstance(record, dict) and each.fits(record) for _, record in first):
            found.format = each.name
            return records._replace(numbered=_checked(source, records, each.read, found))
    return records._replace(numbered=_checked(source, records, chat.read, found)) if items else records


def _checked(
    source: str, records: Records, read: Callable[[Numbered, Findings], Numbered], found: Findings
) -> Iterator[tuple[int, Any]]:
    """Yield what `read` gives, and name the place where a log is not as its tool writes it."""
    number, empty = 1, True

    def watched() -> Numbered:
        nonlocal number
        for numbered in records.numbered:
            number = numbered[0]
            yield numbered

    try:
        for numbered in read(watched(), found):
            empty = False
            yield numbered
    except InputError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError) as error:
        cause = f"it has no {quoted(error.args[0])}" if isinstance(error, KeyError) else shortened(error, 120)
        what = found.format or "a transcript"
        raise InputError(f"{source}, {records.unit} {number}: this cannot be read as {what}: {cause}.") from None
    if empty and found.format and not found.grades:
        raise InputError(" ".join([f"{source}: read as {found.format}, it has nothing to grade.", *found.notices]))
