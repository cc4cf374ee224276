"""A project's contents as tables: for a file, or for a DataFrame."""

from collections.abc import Iterator
from dataclasses import asdict, fields
from pathlib import Path

lazy import pandas as pd

from judgekit.core.errors import InputError, quoted, suggestion
from judgekit.core.remedies import Option
from judgekit.formats.config.project import ProjectConfig
from judgekit.formats.tables.writing import write_table
from judgekit.improve.dev import misses
from judgekit.labeling.assignments import AssignmentIndex
from judgekit.labeling.overview import Remark, remarks
from judgekit.store import exporting
from judgekit.store.database import Store
from judgekit.store.exporting import Export, Record
from judgekit.store.judges import chosen_judges, judge_names

_KINDS = ("items", "labels", "verdicts", "notes")


def export(
    config: ProjectConfig, store: Store, what: str, path: Path, *, history: bool, voted: bool, replace: bool
) -> int:
    """Write one of the project's tables to a file, and return the number of its rows."""
    if what not in _KINDS:
        raise InputError(f"There is nothing to export named {quoted(what)}.", suggestion(what, _KINDS))
    if (history and what != "labels") or (voted and what != "verdicts"):
        raise InputError(t"{Option('history')} is for labels, and {Option('voted')} for verdicts.")
    if path.exists() and not replace:
        raise InputError(
            f"{path} is there already.", t"Choose another name, or add {Option('replace')} to overwrite it."
        )
    tables = {
        "items": lambda: exporting.item_table(store, with_columns=path.suffix.lower() != ".jsonl"),
        "labels": lambda: exporting.label_table(config, store, history=history),
        "verdicts": lambda: (exporting.verdict_table if voted else exporting.sample_table)(config, store),
        "notes": lambda: note_table(config, store),
    }
    return write_table(path, *tables[what]())


def as_frame(table: Export) -> pd.DataFrame:
    return pd.DataFrame(list(table.records), columns=table.columns)


def note_table(config: ProjectConfig, store: Store) -> Export:
    """Return the experts' flags and notes."""
    index = AssignmentIndex(config, store)
    index.catch_up(store)
    return Export([field.name for field in fields(Remark)], map(asdict, remarks(index)))


def disagreement_table(config: ProjectConfig, store: Store, only: str | None) -> Export:
    """Return each dev item on which a stored verdict is not the consensus label."""
    chosen_judges(config, store, only)

    def records() -> Iterator[Record]:
        for judge in [only] if only else judge_names(config, store):
            for dimension, found in misses(config, store, judge, list(config.rubric.by_name), None).items():
                for item, each in found:
                    said = (
                        each.reference,
                        each.verdict,
                        each.explanation,
                        "\n".join(each.notes),
                        item.asked,
                        item.answer,
                    )
                    yield dict(zip(columns, (item.id, dimension, judge, *said), strict=True))

    columns = ["item_id", "dimension", "judge", "label", "verdict", "explanation", "notes", "input", "output"]
    return Export(columns, records())
