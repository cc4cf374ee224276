"""Which columns of a sheet hold its items, when the user has not said what the file is."""

from contextlib import suppress

from judgekit.core.errors import InputError, listed, quoted
from judgekit.core.naming import likely_field
from judgekit.formats.items import id_column
from judgekit.formats.layout import prose_columns
from judgekit.formats.table import Table
from judgekit.judging.template import placeholders
from judgekit.project.folder import Project


def guessed_columns(table: Table, known: dict[str, str]) -> dict[str, str]:
    """For the fields that `known` lacks: the one column whose name means it, and one that looks like ids."""
    spare = table.without([*known.values()])
    meant: dict[str | None, list[str]] = {}
    for name in spare.header:
        meant.setdefault(likely_field(name), []).append(name)
    whole = known.keys() & {"messages", "output_a"}
    found = {
        field: names[0]
        for field, names in meant.items()
        if field and field not in known and len(names) == 1 and not (whole and field != "reference")
    }
    own_ids = None if "id" in known else id_column(spare.without([*found.values()]))
    return found | ({"id": own_ids} if own_ids else {})


def insist_on_the_text(project: Project, table: Table, columns: dict[str, str]) -> None:
    """Items cannot be taken out of a project, so a column that was plainly overlooked is asked about first."""
    if columns.keys() & {"messages", "output_a", "state", "length"}:
        return
    needed = {"output"}
    for name in project.settings.judges:
        with suppress(InputError):
            needed |= {field for each in project.judge(name).spec.prompts for field in placeholders(each.user, "")}
    lacking = [field for field in ("input", "output") if field in needed and field not in columns]
    if lacking and (prose := list(prose_columns(table.without([*columns.values()])))):
        options = " ".join(f"--column '{field}=NAME'" for field in lacking)
        raise InputError(
            f"{table.source}: nothing says which column holds the {' and the '.join(lacking)}. "
            f"Add {options}, with {quoted(prose[0]) if len(prose) == 1 else f'one of: {listed(prose)}'}."
        )
