"""A file's first rows with the likely role of each column, and the options that chosen roles stand for."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from judgekit.core.errors import InputError, listed, quoted, shortened, suggestion
from judgekit.core.rubric import Rubric, name_key
from judgekit.core.scale import Kind
from judgekit.formats.logs import chat
from judgekit.formats.logs.findings import EITHER, Findings
from judgekit.formats.reading.columns import Columns
from judgekit.formats.reading.guessing import Sheet, has_grades, understand
from judgekit.formats.reading.guessing.dimensions import dimensions_named
from judgekit.formats.reading.guessing.shapes import reshape
from judgekit.formats.reading.guessing.sides import side_column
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
_GRADE_WORDS = {*FIELDS["labels"]["value"], "labels", "prediction", "pred", "preds"} - {"answer", "result"}
_NOT_GRADES = {"id", "name", "is", "version", "tokens", "cost", "latency", "time", "confidence", "temperature"}
_RATERS = {*FIELDS["labels"]["annotator"], *FIELDS["verdicts"]["judge"]}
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
    "side": "Whether a person or a model graded",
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
    """Of a log, the name of each score or label in its first part, with "label", "verdict", or "" for either."""
    dimensions: dict[str, str]
    """For each column of grades that is named after a dimension which the rubric lacks, that dimension."""
    unknown: dict[str, dict[str, Any]]
    """Each name in the column of dimensions that the rubric lacks, with the scale that its grades imply."""


def preview(source: Source, rubric: Rubric) -> Preview:
    """Return a file's first rows and the likely role of each column. Nothing is stored."""
    found, headers = Findings(), Headers()
    table = next(read_parts(source, "items", headers.scorer("", rubric.by_name), found))
    is_table = found.format in ("", chat.FORMAT)
    sheet = Sheet(table, Options(), None if rubric.is_first_reading else rubric, [])
    with suppress(InputError):  # the import will say it
        reshape(sheet)
    sheet.rubric = rubric
    table = sheet.table.only([name for name in sheet.table.header if name and sheet.table.header.count(name) == 1])
    sheet.table, scales = table, _scales(table) if is_table else {}
    roles, lacking = _likely_roles(sheet, rubric, scales) if is_table else ({}, {})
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
    names |= {grade.name: "" for grade in found.grades if grade.origin == EITHER}
    unknown = _unknown_dimensions(table, roles, rubric)
    return Preview(found.format, table.header, shown, roles, choices, scales, names, lacking, unknown)


def with_roles(options: Options, roles: Mapping[str, str]) -> Options:
    """Return the options that say what these roles do, by column. A column that is not among them is read as usual."""
    known = {"", "side", *_GRADES, *(field for fields in FIELDS.values() for field in fields)}
    holders: dict[str, list[str]] = {}
    for column, role in roles.items():
        kind = role.partition(":")[0]
        if kind not in known:
            raise InputError(f"{quoted(role)} is not a role of a column.", suggestion(role, sorted(known - {""})))
        if not (kind in (LABELS.comment, VERDICTS.comment) and is_comment(column)):  # it goes with its own grades
            holders.setdefault(kind, []).append(column)
    holders.pop("side", None)  # that is found by what it holds
    fixed = {column for columns in holders.values() for column in columns}
    human, judge, _ = (holders.pop(kind, []) for kind in (*_GRADES, ""))
    for field, columns in holders.items():
        if len(columns) > 1 and field not in ("id", LABELS.rater, VERDICTS.rater):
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


def _unknown_dimensions(table: Table, roles: Mapping[str, str], rubric: Rubric) -> dict[str, dict[str, Any]]:
    columns = {role: name for name, role in roles.items()}
    if "dimension" not in columns or not (grades := columns.get("label") or columns.get("verdict")):
        return {}
    known, cells = {"", *map(name_key, rubric.by_name)}, dict[str, Counter[str]]()
    for (name, cell), count in Counter(zip(table.text(columns["dimension"]), table.text(grades), strict=True)).items():
        if name_key(name) not in known:
            cells.setdefault(name, Counter())[cell] = count
    scales: dict[str, dict[str, Any]] = {name: {} for name in cells}
    for name in cells:
        with suppress(InputError):
            scales[name] = infer_scale(cells[name], {}, "")
    return scales


def _grade_roles(sheet: Sheet, scales: Mapping[str, dict[str, Any]]) -> dict[str, str]:
    """Return "label" or "verdict" for each column that looks like one person's or one judge's grades."""
    table, rubric, plain = sheet.table, sheet.rubric, sheet.grade_columns()
    assert rubric

    def is_graded(column: str) -> bool:
        own, scale = set(words(column)), scales.get(column, {"kind": Kind.NOMINAL})
        if (
            is_comment(column)
            or (own & _NOT_GRADES and not split_name(column, rubric)[0])
            or (plain and name_key(column) in _RATERS and scale["kind"] != Kind.BINARY)
        ):
            return False
        worded = scale["kind"] == Kind.NOMINAL or any(isinstance(level, str) for level in scale.get("levels", ()))
        fits = holds_grades(table, column, split_name(column, rubric)[1], rubric, 0.7)
        return bool(own & _GRADE_WORDS) or name_key(column) == "human" or fits or (not worded and bool(_side(column)))

    graded = [*filter(is_graded, table.header)]
    whole = next(iter(Columns(Options(), (), []).roles(table.without(graded))), None)
    mixed = plain if has_grades(sheet, Columns(sheet.options, (), [])) and side_column(sheet) else []
    sides = {name: _side(split_name(name, rubric)[1], whole) for name in graded}
    return {name: side for name, side in sides.items() if side} | dict.fromkeys([*sheet.options.human, *mixed], "label")


def _likely_roles(sheet: Sheet, rubric: Rubric, scales: Mapping[str, Any]) -> tuple[dict[str, str], dict[str, str]]:
    """Return each column's role, and the dimension of each column of grades that the rubric has none for."""
    table, grades = sheet.table, {}
    with suppress(InputError):  # what the import would ask about is left for the person to choose
        grades = _grade_roles(sheet, scales)
    sheet.set(
        **{
            side: [name for name in grades if grades[name] == kind]
            for side, kind in (("human", "label"), ("judge", "verdict"))
        }
    )
    homes = {name: split_name(name, rubric)[0] for name in grades}
    named = dimensions_named(sheet)
    lacking = {name: named[name] for name in grades if named[name] and not homes[name]}
    lacking = lacking if len(set(named.values()) - {""}) > 1 else {}
    several = len(rubric.dimensions) > 1 and not sheet.column("dimension")
    roles = dict.fromkeys(table.header, "") | {
        name: side + f":{homes[name]}" * bool(homes[name] and several)
        for name, side in grades.items()
        if name not in lacking
    }
    columns = Columns(sheet.options, (), [])
    with suppress(InputError):
        understand(sheet, columns)
    columns.options = sheet.options
    with suppress(InputError):
        roles |= {name: field for field, name in columns.of_items(sheet.table).items()}
    for role in _GRADES.values():
        with suppress(InputError):
            roles |= _beside(sheet, role, rubric, roles)
    for field, name in sheet.options.headers.own.items():
        if field != "origin" and roles.get(name) != LABELS.rater:
            roles |= dict.fromkeys([name] if name in table.header else name.split("+"), field.split(".")[-1])
    return {name: roles[name] for name in table.header}, lacking


def _beside(sheet: Sheet, role: Role, rubric: Rubric, roles: dict[str, str]) -> dict[str, str]:
    """Return the role of each column that says more about the labels, or the verdicts."""
    if not (named := sheet.options.columns_of(role)):
        return {}
    rest = sheet.table.without([name for name, taken in roles.items() if taken and name not in named])
    rest = rest.with_column("item_id", rest.text(None))
    rater = next((name for name in rest.header if len(named) == 1 and name_key(name) in ("rater", "grader")), None)
    layout = find_layout(rest, role, rubric, Headers({role.rater: rater} if rater else {}), named)
    comments = {grade.comment: role.comment for grade in layout.grades if grade.comment}
    return {name: field for field, name in layout.fields.items() if field != "item_id"} | comments


def _side(name: str, whole: Role | None = None) -> str:
    """Return whether a column of grades looks like a person's or a judge's, by its name or else by the table's."""
    if is_machine(name) or not {"verdict", "prediction", "pred", "preds"}.isdisjoint(words(name)):
        return "verdict"
    if whole and not is_person(name):
        return "label" if whole is LABELS else "verdict"
    return "label" if not name or is_person(name) or "label" in name_key(name) else ""
