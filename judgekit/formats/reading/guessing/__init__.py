"""All that is guessed about a table of grades, before it is read.

Each step either reshapes the table, or adds an option that the user could have given. So the reader has one way to
read, and the line that says how a file was read shows every guess. A step that cannot tell asks.
"""

from judgekit.formats.reading.columns import Columns
from judgekit.formats.reading.guessing.dimensions import name_dimensions
from judgekit.formats.reading.guessing.repeats import explain_repeats
from judgekit.formats.reading.guessing.shapes import is_form, reshape
from judgekit.formats.reading.guessing.sheet import Sheet
from judgekit.formats.reading.guessing.sides import side_column, split_sides
from judgekit.formats.tables.table import without_totals

__all__ = ["Sheet", "has_grades", "understand"]


def has_grades(sheet: Sheet, columns: Columns) -> bool:
    """Return whether a table holds labels or verdicts, going by its first part."""
    options = sheet.options
    if options.what or options.human or options.judge:
        return options.what != "items"
    return bool(columns.roles(sheet.table) or is_form(sheet) or (sheet.grade_columns() and side_column(sheet)))


def understand(sheet: Sheet, columns: Columns) -> None:
    """Bring a table into a plain shape, and settle what its columns hold. One with grades must be whole."""
    if graded := not columns.is_log and has_grades(sheet, columns):
        reshape(sheet)
        split_sides(sheet)
        if sheet.named:
            sheet.table, notices = without_totals(sheet.table, sheet.named)
            sheet.notices += notices
    columns.options = sheet.options
    if not columns.is_log:
        columns.guess(sheet.table)
    if graded:
        explain_repeats(sheet, columns.of_items(sheet.table))
    name_dimensions(sheet)
    columns.options = sheet.options
