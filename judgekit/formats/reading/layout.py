"""Where the grades are in a table of labels or verdicts: one to a row (long), or in several columns (wide)."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from judgekit.core.answers import Answer, folded, number
from judgekit.core.errors import InputError, listed, quoted
from judgekit.core.families import is_model
from judgekit.core.remedies import Option
from judgekit.core.rubric import Rubric, name_key
from judgekit.core.scale import Kind
from judgekit.formats.reading.headers import Headers, column_named, no_column
from judgekit.formats.reading.spellings import EITHER_RATER, FIELDS, ORDER_IN_NAME, WORDS, is_quality, words
from judgekit.formats.reading.values import reader_of
from judgekit.formats.tables.table import Table


class Role(NamedTuple):
    """Labels or verdicts, with the names of the fields in which they differ."""

    name: str
    rater: str
    comment: str
    default_rater: str


LABELS = Role("labels", "annotator", "note", "expert")
VERDICTS = Role("verdicts", "judge", "explanation", "judge")

# Columns that sit beside grades and can look like them.
_BOOKKEEPING = re.compile(
    r"\b(confidence|difficulty|time|date|seconds|duration|latency|cost|tokens|version|row|index|unnamed)\b|^(no?)?$"
)
_MIN_PROSE = 15
_LOOK_AT = 20_000
_MADE = re.compile(r"\b(ai|llm|model|machine|auto|automatic|synthetic|generated|judge)\b")
_DIGEST = re.compile(r"[0-9a-f]{16}|earlier( \d+)?")
_COMMENT_KEYS = {*FIELDS["labels"]["note"], *FIELDS["verdicts"]["explanation"]}


@dataclass(frozen=True)
class GradeColumn:
    """A column of grades. A dimension of None is read from that field's column, row by row.

    So is the rater, where there is such a column. A `rater` here then tells this column from the others.
    """

    name: str
    dimension: str | None
    rater: str | None
    comment: str | None
    order: str = ""
    """ab or ba, where a judge has a column for each order of a pair."""


class Layout(NamedTuple):
    """The column of each field, and the columns of grades."""

    fields: dict[str, str]
    grades: list[GradeColumn]

    @property
    def columns(self) -> set[str]:
        """All that are read."""
        return {*self.fields.values(), *(name for grade in self.grades for name in (grade.name, grade.comment) if name)}

    @property
    def is_history(self) -> bool:
        """Whether it is an export of every label ever given, oldest first."""
        return "wording" in self.fields


def find_layout(
    table: Table, role: Role, rubric: Rubric, headers: Headers, named: Sequence[str], renamed: Mapping[str, str] = {}
) -> Layout:
    """Return where a table's grades are.

    `named` are the columns that the user says hold them, and `renamed` gives the dimension of some of those.
    """
    named = list(dict.fromkeys(column_named(table, name) for name in named))
    dimensions = {name_key(dimension.name): dimension.name for dimension in rubric.dimensions}
    long = "dimension" in headers.match(table, role.name, taken=named, only=["dimension"])
    exact = [] if long else [column for column in table.header if name_key(column) in dimensions]
    unfit = [column for column in table.header if _means_something_else(table, column, role, named, rubric)]
    wanted = [field for field in FIELDS[role.name] if field != "value" or not named]
    own = [column for column in unfit if name_key(column) not in map(name_key, headers.own.values())]
    fields = headers.match(
        table, role.name, taken=[*exact, *named, *own], only=wanted, first=[role.comment] * bool(named)
    )
    if "item_id" not in fields:
        raise no_column(table, "item_id")
    if named:
        homes = {name_key(theirs): ours for theirs, ours in renamed.items()}
        columns = [_graded(table, each, role, rubric, fields, homes.get(name_key(each))) for each in named]
        return Layout(fields, _told_apart(_in_two_orders(columns, role, rubric)))

    rater = None if role.rater in fields else role.default_rater
    if "value" in fields and (not exact or name_key(fields["value"]) == "value"):
        if exact or (not long and len(dimensions) > 1):
            raise no_column(table, "dimension")
        only = None if long else rubric.dimensions[0].name
        return Layout(fields, [GradeColumn(fields["value"], only, rater, fields.get(role.comment))])

    grades, guessed = [], []
    spare = [column for column in table.header if column and column not in fields.values()]
    for column in spare:
        dimension, rest = (None, column) if long else split_name(column, rubric)
        if dimension and (not rest or name_key(rest) in FIELDS[role.name]["value"]):
            grades.append(GradeColumn(column, dimension, rater, _comment(table, role, fields, column, dimension)))
        elif rater and (dimension or long or len(dimensions) == 1) and holds_grades(table, column, rest, rubric):
            guessed.append(_graded(table, column, role, rubric, fields))
    if not grades and not guessed:
        wide = f"A wide table has a column for each of: {listed(dimensions.values())}."
        raise no_column(table, "value").amended(after=wide)
    for grade in [] if grades else guessed:
        if role.name == LABELS.name and is_model(grade.name):
            cause = f"the column {quoted(grade.name)} looks like a judge's"
            raise InputError(f"{table.source}: {cause}.", t"Name the experts' columns with {Option('human', '')}.")
    qualities = {word for grade in guessed for word in words(grade.name) if is_quality(word)}
    if not grades and len(rubric.dimensions) == 1 and not long and len(qualities) > 1:
        option = Option("human" if role.name == LABELS.name else "judge", "")
        raise InputError(
            f"{table.source}: the columns are on several dimensions ({listed(sorted(qualities))}).",
            t"Add them to the rubric, or name the columns of one with {option}.",
        )
    return Layout(fields, _in_two_orders(grades or guessed, role, rubric))


def _in_two_orders(columns: list[GradeColumn], role: Role, rubric: Rubric) -> list[GradeColumn]:
    """Make one judge of two columns on a pair whose names differ by an order: `gpt_ab` and `gpt_ba`."""
    pairs = {None, *(each.name for each in rubric.dimensions if each.kind is Kind.PAIRWISE)}
    if role.name != VERDICTS.name or len(pairs) == 1:
        return columns
    marked = {}
    for column in columns:
        own = words(column.rater or column.name)
        spans = ((at, at + size) for size in (2, 1) for at in range(len(own) - size + 1))
        start, end = next((span for span in spans if "".join(own[slice(*span)]) in ORDER_IN_NAME), (0, 0))
        rest = "_".join(word for word in own[:start] + own[end:] if word != "order")
        marked[column] = (column.dimension, rest), str(ORDER_IN_NAME["".join(own[start:end])])
    both = {judge for judge, order in marked.values() if order == "ba" and (judge, "ab") in marked.values()}
    return [
        replace(column, rater=column.rater and (judge[1] or role.default_rater), order=order)
        if judge in both and column.dimension in pairs
        else column
        for column, (judge, order) in marked.items()
    ]


def _told_apart(columns: list[GradeColumn]) -> list[GradeColumn]:
    """Give columns that would be one rater's on one dimension their own names."""
    seats = Counter((each.dimension, each.rater, each.order) for each in columns)
    return [
        replace(each, rater=each.name) if seats[each.dimension, each.rater, each.order] > 1 else each
        for each in columns
    ]


def _means_something_else(table: Table, column: str, role: Role, named: Sequence[str], rubric: Rubric) -> bool:
    """Return whether a column has only the name of an optional field, as a sheet's `order` of goods would.

    Where the user names no column of grades, the table is one of grades throughout, and a bad cell is a slip.
    """
    field = next((field for field, keys in FIELDS[role.name].items() if name_key(column) in keys), None)
    if field is None or table.header.count(column) > 1:
        return False
    if field in ("wording", "item_version"):
        return not any(_DIGEST.fullmatch(text) for text in set(table.text(column)))
    if name_key(column) == "answer":
        return not holds_grades(table, column, "rater 1", rubric)
    if not named and field != "selection":
        return False
    if field == role.rater:
        cells = table.text(column)[table.text(named[0]) != ""]
        graded = not any(map(str.isdigit, cells)) and holds_grades(table, column, "rater 1", rubric, 0.7)
        several = len(named) > len(rubric.dimensions) and (role.name == LABELS.name or len(set(cells)) == 1)
        of_calls = role.name == VERDICTS.name and len(set(cells)) == len(cells) > 10
        return name_key(column) in EITHER_RATER or several or graded or of_calls or not all(cells)
    if field in WORDS:
        words = set(map(folded, set(table.text(column)))) - {""}
        if field == "origin" and any(_MADE.search(word) or is_model(word) for word in words):
            return False
        return not words <= WORDS[field].keys() if field == "selection" else words.isdisjoint(WORDS[field])
    return field == "weight" and not any(map(number, set(table.text(column))))


def _graded(
    table: Table, column: str, role: Role, rubric: Rubric, fields: dict[str, str], home: str | None = None
) -> GradeColumn:
    """Return one rater's column. Its dimension is `home`, or in each row, or the only one, or part of its name."""
    dimension, rater = None, column
    if home:
        dimension = rubric.named(home).name
        rater = split_name(column, rubric)[1] if split_name(column, rubric)[0] == dimension else ""
    elif "dimension" not in fields:
        only = len(rubric.dimensions) == 1
        dimension, rater = (rubric.dimensions[0].name, column) if only else split_name(column, rubric)
        if dimension is None:
            raise InputError(
                f"{table.source}: nothing says which dimension the column {quoted(column)} grades.",
                t"Put one of these in its name: {listed(rubric.by_name)}. "
                t"Or add {Option('rename', 'DIMENSION', column)}.",
            )
    comment = _comment(table, role, fields, column, _without(column, FIELDS[role.name]["value"]))
    return GradeColumn(column, dimension, None if role.rater in fields else rater or role.default_rater, comment)


def is_comment(column: str) -> bool:
    return any(name_key(word) in _COMMENT_KEYS for word in _words(column))


def prose_columns(table: Table) -> dict[str, float]:
    """Return the columns that hold running text other than comments, with the mean length of their cells."""
    names = (name for name in table.header if name and table.header.count(name) == 1 and not is_comment(name))
    sizes = {name: sum(map(len, table.text(name))) / max(len(table), 1) for name in names}
    return {name: size for name, size in sizes.items() if size >= _MIN_PROSE}


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name)


def _without(name: str, keys: Sequence[str]) -> str:
    return "".join(word for word in _words(name) if name_key(word) not in keys)


def split_name(column: str, rubric: Rubric) -> tuple[str | None, str]:
    """Return the dimension whose name is part of a column's name, and the rest: `tone (gpt)`, `gpt_tone`."""
    for dimension in sorted(rubric.dimensions, key=lambda dimension: -len(dimension.name)):
        name = r"[\W_]*".join(map(re.escape, name_key(dimension.name)))
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column)
        for written in (column, spaced):
            if found := re.fullmatch(rf"(?:(.*)[\W_])??{name}(?:[\W_]+(.*))?", written, re.IGNORECASE):
                rests = (part.strip(" _-:./()[]") for part in found.groups(""))
                return dimension.name, "_".join(filter(None, rests))
    return None, column


def _comment(table: Table, role: Role, fields: dict[str, str], *stems: str) -> str | None:
    """Return the comments that go with a column: `gpt_reason` for `gpt_label`; else the table's own."""
    keys = set(map(name_key, stems))
    own = (
        name for name in table.header if is_comment(name) and name_key(_without(name, [*_COMMENT_KEYS])) in keys - {""}
    )
    return next(own, fields.get(role.comment))


def holds_grades(table: Table, column: str, rater: str, rubric: Rubric, share: float = 0) -> bool:
    """Return whether more than this share of its filled cells are values of some dimension."""
    key = name_key(rater)
    bookkeeping = _BOOKKEEPING.search(" ".join(_words(rater.casefold())))
    if bookkeeping or is_comment(column) or any(key in keys for keys in FIELDS["items"].values()):
        return False
    texts = Counter(filter(None, table.only([column]).head(_LOOK_AT if share else len(table)).text(column).tolist()))
    readers = (reader_of(dimension.scale, texts) for dimension in rubric.dimensions)
    fitting = (sum(count for text, count in texts.items() if read(text)[0] is Answer.VALUE) for read in readers)
    return any(count > share * texts.total() for count in fitting)
