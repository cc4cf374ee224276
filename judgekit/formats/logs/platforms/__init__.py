"""Exports of the platforms where teams keep traces and scores. docs/platforms.md says what each becomes."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

from judgekit.formats.logs.findings import Findings, Numbered, Record
from judgekit.formats.logs.gen_ai import Span
from judgekit.formats.logs.platforms import braintrust, langfuse, langsmith, mlflow, phoenix
from judgekit.formats.logs.platforms.steps import with_ends
from judgekit.formats.logs.traces import items_of

_PAGES = ("data", "events", "runs", "items", "traces")


class _Module(Protocol):
    def fits(self, row: Record) -> bool: ...

    def spans(self, row: Record, found: Findings) -> Iterator[Span]:
        """Yield the spans of one row of an export, and add its scores to `found`."""


class Platform(NamedTuple):
    """A platform whose export is rows of spans or of scores, by themselves or in the pages of its API."""

    name: str
    module: _Module

    def fits(self, record: Record) -> bool:
        return any(isinstance(row, dict) and self.module.fits(row) for row in _rows(record)[:1])

    def read(self, records: Numbered, found: Findings) -> Numbered:
        """Yield an item for each trace, and add the scores to `found`."""
        rows = ((number, row) for number, record in records for row in _rows(record))
        spans = ((number, span) for number, row in rows for span in self.module.spans(row, found))
        of_trace = getattr(self.module, "add_scores", lambda *_: None)

        def completed(trace: list[Span]) -> list[Span]:
            of_trace(trace, found)
            return with_ends(trace)

        return items_of(spans, found, completed)


PLATFORMS = (
    Platform("a Langfuse export", langfuse),
    Platform("a LangSmith export", langsmith),
    Platform("a Braintrust export", braintrust),
    Platform("an MLflow export", mlflow),
    Platform("a Phoenix export", phoenix),
)


def _rows(record: Record) -> list[Any]:
    pages = (record[key] for key in _PAGES if isinstance(record.get(key), list) and len(record) < 5)
    return next(pages, [record])
