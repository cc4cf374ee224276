"""Format a study's items, labels and verdicts as the text of their files."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence


def as_csv(header: str, rows: Iterable[Sequence[str]]) -> str:
    """Return rows as CSV text, under a header whose names are separated by commas."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header.split(","), *rows])
    return text.getvalue()


def as_jsonl(records: Iterable[Mapping[str, object]]) -> str:
    """Return records as JSONL text."""
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
