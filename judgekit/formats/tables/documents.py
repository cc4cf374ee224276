"""The rows in one JSON document: under a key, as columns, or keyed by item and rater."""

from collections import Counter
from collections.abc import Collection
from typing import Any, NamedTuple

from judgekit.core.errors import InputError, listed, quoted, suggestion
from judgekit.core.rubric import name_key
from judgekit.formats.tables.table import HeaderScore

type Document = dict[str, Any]

_OF_ONE_ITEM = {"output", "response", "answer", "outputa", "messages", "conversation", "transcript"}
_OF_A_MESSAGE = ("role", "type", "content", "parts", "from")
_ITS_LISTS = {"claims", "context", "contexts", "tags", "tools", "content", "state", "metadata"}
_VALUE = {"value", "label", "verdict", "score", "rating", "grade"}


class Rows(NamedTuple):
    records: list[Any]
    shape: str
    """How they were laid out, in words."""


def rows_in(
    document: Document, score: HeaderScore, source: str, key: str = "", role: str = "", *, nested: bool = False
) -> Rows | None:
    """Return the rows of a document, or None if it is itself one row.

    Of several lists, it takes the one under `key`, else the one named `role`, else the one that `score` accepts.
    """
    if key:
        if key not in document:
            raise InputError(f"{source}: there is no key {quoted(key)}. {suggestion(key, document)}")
        return _under(key, document[key], score, source, role)
    if _is_one_item(document):
        return None
    if isinstance(names := document.get("columns"), list) and _all(document.get("data"), list):
        return Rows([dict(zip(map(str, names), row, strict=False)) for row in document["data"]], "columns and data")
    inner: Document = {name: each for name, each in document.items() if isinstance(each, list | dict) and each}
    if lists := {name: each for name, each in inner.items() if _all(each, dict) and name not in _ITS_LISTS}:
        return _one_of(lists, score, source, role)
    if rows := _from_columns({name: each for name, each in inner.items() if isinstance(each, list)}, score):
        return rows
    if score([name for name in document if name not in inner]) and not nested:
        return None
    columns = [name for name, each in inner.items() if name not in _ITS_LISTS and len(each) > 2 and _is_flat(each)]
    if len(columns) > 1:
        lengths = listed(f"{name} has {len(inner[name]):,}" for name in columns)
        raise InputError(f"{source}: its lists differ in length ({lengths}).", "Write null where a value is missing.")
    if len(inner) > 1 and _all([*inner.values()], dict) and _alike(inner.values()):
        return _from_keys(inner, score)
    if not inner:
        pairs = [{"id": name, "value": value} for name, value in document.items()]
        return Rows(pairs, "a value for each id") if len(pairs) > 2 and role in ("labels", "verdicts") else None
    largest = max(inner, key=lambda name: len(str(inner[name])))
    return _under(largest, inner[largest], score, source, role)


def flattened(name: str, value: Any) -> Document:
    """Return the cells of a nested value by dotted name. What it calls its `label` or `score` keeps the name itself."""
    if isinstance(value, list):
        value = {str(place): each for place, each in enumerate(value, 1)}
    if not isinstance(value, dict):
        return {name: value}
    values = [key for key in value if name_key(str(key)) in _VALUE]
    names = {key: name if values == [key] else f"{name}.{key}" for key in value}
    return {column: cell for key, each in value.items() for column, cell in flattened(names[key], each).items()}


def _is_one_item(document: Document) -> bool:
    def is_text(value: Any) -> bool:
        return isinstance(value, str) or (_all(value, dict) and not value[0].keys().isdisjoint(_OF_A_MESSAGE))

    own = [value for name, value in document.items() if name_key(name) in _OF_ONE_ITEM]
    return any(map(is_text, own)) or not document.keys().isdisjoint(("request", "choices"))


def _under(key: str, value: Any, score: HeaderScore, source: str, role: str = "") -> Rows | None:
    rows = rows_in(value, score, source, role=role, nested=True) if isinstance(value, dict) else None
    if rows is None:
        return Rows(value, f"rows under {quoted(key)}") if _all(value, dict) else None
    return rows._replace(shape=f"{rows.shape}, under {quoted(key)}")


def _one_of(lists: dict[str, list[Document]], score: HeaderScore, source: str, role: str) -> Rows | None:
    fitting = [name for name, rows in lists.items() if score([*rows[0]])] or [*lists]
    if len(fitting := [name for name in fitting if name_key(name) == role] or fitting) == 1:
        return _under(fitting[0], lists[fitting[0]], score, source)
    ids = [{str(next(iter(row.values()), "")) for row in lists[name]} for name in fitting]
    same_keys = len({frozenset(lists[name][0]) for name in fitting}) == 1
    if same_keys and len(ids[0]) == len(lists[fitting[0]]) and all(2 * len(each & ids[0]) > len(each) for each in ids):
        return Rows([{"rater": name} | row for name in fitting for row in lists[name]], "rows under each rater")
    way_out = f"Name one: '{source}#{max(fitting, key=lambda name: len(lists[name]))}'."
    raise InputError(f"{source}: several keys could hold the rows ({listed(fitting)}).", way_out)


def _from_columns(lists: dict[str, list[Any]], score: HeaderScore) -> Rows | None:
    """Return the rows of the lists of one length: those that look most like a header, else the longest."""
    by_length: dict[int, list[str]] = {}
    for name, cells in lists.items():
        by_length.setdefault(len(cells), []).append(name)
    tables = [names for size, names in by_length.items() if min(size, len(names)) > 1 and set(names) - _ITS_LISTS]
    if not tables:
        return None
    names = max(tables, key=lambda names: (score(names), len(lists[names[0]])))
    rows = [dict(zip(names, row, strict=True)) for row in zip(*map(lists.__getitem__, names), strict=True)]
    others = [f"{name} has {len(cells):,}" for name, cells in lists.items() if name not in names]
    return Rows(rows, f"columns of {len(rows):,} values" + f"; {listed(others, 4)}" * bool(others))


def _from_keys(table: dict[str, Document], score: HeaderScore) -> Rows:
    """Return a row for each item. The items are the keys that are no known names, or else the more numerous."""
    across = [*dict.fromkeys(key for row in table.values() for key in row)]
    known = [score(["id", *keys]) for keys in (table, across)]
    if (known[0], len(across)) > (known[1], len(table)):
        table = {key: {name: cells[key] for name, cells in table.items() if key in cells} for key in across}
    nested = all(isinstance(cell, dict) for row in table.values() for cell in row.values())
    rows = [
        {column: cell for each in row.items() for column, cell in flattened(*each).items()} if nested else row
        for row in table.values()
    ]
    return Rows([{"id": key} | row for key, row in zip(table, rows, strict=True)], "keyed by item")


def _alike(rows: Collection[Document]) -> bool:
    """Return whether mappings share their keys, as rows do and a table beside its settings does not."""
    counts = Counter(key for row in rows for key in row)
    return all(any(counts[key] > 1 for key in row) for row in rows)


def _is_flat(values: Any) -> bool:
    return isinstance(values, list) and not any(isinstance(each, list | dict) for each in values)


def _all(values: Any, kind: type) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(each, kind) for each in values)
