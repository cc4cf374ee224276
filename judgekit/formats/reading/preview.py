"""A file's first rows with the likely role of each column, and the options that chosen roles stand for."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from judgekit.core.errors import InputError, listed, quoted, shortened, suggestion
from judgekit.core.rubric import Rubric, name_key
from judgekit.formats.logs import chat
from judgekit.formats.logs.findings import Findings
from judgekit.formats.reading.columns import Columns
from judgekit.formats.reading.headers import Headers
from judgekit.formats.reading.inference import infer_scale
from judgekit.formats.reading.layout import (
    LABELS,
    VERDICTS,
    Role,
    find_layout,
    holds_grades,
    is_comment,
    prose_columns,
    split_name,
)
from judgekit.formats.reading.options import Options
from judgekit.formats.reading.sources import Source, read_parts
from judgekit.formats.reading.spellings import FIELDS, is_machine, is_person, words
from judgekit.formats.tables.table import Table

_ROWS = 5
_GRADES = {"label": LABELS, "verdict": VERDICTS}
_GRADE_WORDS = {*FIELDS["labels"]["value"], "prediction"} - {"answer", "result"}
_USUAL = {
    "": "Not used",
    "id": "The item's id",
    "input": "Input: what was asked",
    "output": "Output: what is graded",
    "messages": "Transcript",
    "output_a": "First output of a pair",
    "output_b": "Second output of a pair",
    "reference": "Reference answer",
    "context": "Context",
    "group": "Group of related items",
    "tags": "Tags",
    "system": "What wrote the output",
    "dimension": "The dimension's name",
    "annotator": "The expert's name",
    "note": "The expert's note",
    "judge": "The judge's name",
    "explanation": "The judge's explanation",
}


@dataclass(frozen=True)
class Preview:
    """The start of a file, as an import would read it."""

    format: str
    """Another tool's log, such as "an Inspect log". Empty for a table."""
    columns: list[str]
    rows: list[list[str]]
    """The first few, with long cells shortened."""
    roles: dict[str, str]
    """The likely role of each column, for a person to confirm. Empty for a log, whose format settles them."""
    choices: dict[str, str]
    """Each role that a column can be given, with its description."""
    scales: dict[str, dict[str, Any]]
    """For each column that could hold labels, the `kind` and the `levels` or `range` that its cells imply."""
    names: dict[str, str]
    """Of a log, the name of each score or label in its first part, with "label" or "verdict"."""


def preview(source: Source, rubric: Rubric) -> Preview:
    """Return a file's first rows and the likely role of each column. Nothing is stored."""
    found, headers = Findings(), Headers()
    table = next(read_parts(source, "items", headers.scorer("", rubric.by_name), found))
    table = table.only([name for name in table.header if name])
    roles = {} if found.format not in ("", chat.FORMAT) else _likely_roles(table, rubric)
    grades = {
        f"{kind}:{name}" if name else kind: f"{whose} {kind}{f' on {name}' * bool(name)}"
        for kind, whose in (("label", "An expert's"), ("verdict", "A judge's"))
        for name in ("", *(rubric.by_name if len(rubric.dimensions) > 1 else ()))
    }
    rare = {role: role.replace("_", " ").capitalize() for role in roles.values() if role not in _USUAL | grades}
    usual = list(_USUAL.items())
    rows = zip(*(table.text(name)[:_ROWS] for name in table.header), strict=True)
    shown = [[shortened(cell, 200) for cell in row] for row in rows]
    choices = dict(usual[:4]) | grades | dict(usual[4:]) | rare
    names = {grade.name: "label" if grade.origin else "verdict" for grade in found.grades}
    return Preview(found.format, table.header, shown, roles, choices, _scales(table.only(roles)), names)


def with_roles(options: Options, roles: Mapping[str, str]) -> Options:
    """Return the options that say what these roles do, by column. A column that is not among them is read as usual."""
    known = {"", *_GRADES, *(field for fields in FIELDS.values() for field in fields)}
    holders: dict[str, list[str]] = {}
    for column, role in roles.items():
        kind = role.partition(":")[0]
        if kind not in known:
            raise InputError(f"{quoted(role)} is not a role of a column.", suggestion(role, sorted(known - {""})))
        if not (kind in (LABELS.comment, VERDICTS.comment) and is_comment(column)):  # it goes with its own grades
            holders.setdefault(kind, []).append(column)
    fixed = {column for columns in holders.values() for column in columns}
    human, judge, _ = (holders.pop(kind, []) for kind in (*_GRADES, ""))
    for field, columns in holders.items():
        if len(columns) > 1 and field != "id":
            raise InputError(f"Only one column can hold the {field}, not all of: {listed(columns)}.")
    for side, columns in ((LABELS, human), (VERDICTS, judge)):
        for field in () if columns else (side.rater, side.comment):
            holders.pop(field, None)
    own = {field: "+".join(columns) for field, columns in holders.items()}
    return replace(
        options,
        what=options.what or ("" if human or judge else "items"),
        headers=Headers({**options.headers.own, **own}, fixed),
        human=[*options.human, *human],
        judge=[*options.judge, *judge],
        renamed={**options.renamed, **{name: role.partition(":")[2] for name, role in roles.items() if ":" in role}},
    )


def _scales(table: Table) -> dict[str, dict[str, Any]]:
    scales = {}
    for name in table.without(prose_columns(table)).header:
        with suppress(InputError):
            scales[name] = infer_scale(Counter(table.text(name).tolist()), {}, "")
    return scales


def _likely_roles(table: Table, rubric: Rubric) -> dict[str, str]:
    roles, long = dict.fromkeys(table.header, ""), "dimension" in Headers().match(table, "labels", only=["dimension"])
    whole = next((role for role in Columns(Options(), (), []).roles(table)), None)
    for column in table.header:
        dimension, rest = split_name(column, rubric)
        said = (_GRADE_WORDS.intersection(words(column)) and not is_comment(column)) or name_key(column) == "human"
        if (said or holds_grades(table, column, rest, rubric, 0.7)) and (side := _side(rest, whole)):
            roles[column] = side + f":{dimension}" * bool(dimension and not long and len(rubric.dimensions) > 1)
    sides = {kind: [name for name, role in roles.items() if role.startswith(kind)] for kind in _GRADES}
    columns = Columns(Options(human=sides["label"], judge=sides["verdict"]), (), [])
    with suppress(InputError):  # what it would ask about is left for the person to choose
        columns.guess(table)
    with suppress(InputError):
        roles |= {name: field for field, name in columns.of_items(table).items()}
    for kind, role in _GRADES.items():
        with suppress(InputError):
            roles |= _beside(table, role, rubric, sides[kind], roles) if sides[kind] else {}
    return roles


def _beside(table: Table, role: Role, rubric: Rubric, named: list[str], roles: dict[str, str]) -> dict[str, str]:
    """Return the role of each column that says more about the grades in the `named` ones."""
    rest = table.without([name for name, taken in roles.items() if taken and name not in named])
    rest = replace(rest, header=["item_id", *rest.header], columns=[table.text(None), *rest.columns])
    rater = next((name for name in rest.header if len(named) == 1 and name_key(name) in ("rater", "grader")), None)
    layout = find_layout(rest, role, rubric, Headers({role.rater: rater} if rater else {}), named)
    comments = {grade.comment: role.comment for grade in layout.grades if grade.comment}
    return {name: field for field, name in layout.fields.items() if field != "item_id"} | comments


def _side(name: str, whole: Role | None) -> str:
    """Return whether a column of grades looks like a person's or a judge's, by its name or else by the table's."""
    if is_machine(name) or name_key(name) in ("verdict", "prediction"):
        return "verdict"
    if whole:
        return "label" if whole is LABELS else "verdict"
    return "label" if not name or is_person(name) or "label" in name_key(name) else ""
