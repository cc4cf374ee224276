"""Recorded verdicts into a project."""

from collections.abc import Iterator
from typing import Any

from judgekit.core.errors import InputError, counted, quoted
from judgekit.core.remedies import Option
from judgekit.core.rubric import Rubric
from judgekit.formats.config.project import ProjectConfig
from judgekit.formats.reading.grades import Grades
from judgekit.formats.tables.cells import cell_text
from judgekit.store import grades
from judgekit.store.current import Versions, recorded_now
from judgekit.store.database import Store
from judgekit.store.grades import RecordedVerdict
from judgekit.store.importing.common import Imported, rows_of, spelling, versions_for


def import_verdicts(config: ProjectConfig, store: Store, read: Grades, replace: bool) -> Imported:
    """Store a file's verdicts, and return the counts.

    A changed verdict means a changed judge, whose verdicts must not be mixed with the earlier ones. So with `replace`,
    the file takes the place of all that the judge said on the dimensions that the file holds.
    """
    rubric = config.rubric
    with store.writing():
        versions, editions = versions_for(store, rubric, read), grades.editions(store)
        result, spelt = Imported(notices=read.notices), {name.casefold(): name for name in editions}
        for written, rows in read.rows.groupby("judge", sort=False):
            name = spelt.get(str(written).casefold(), str(written))
            if name in config.judges:
                result.notices.append(f"Left out {name}: judgekit runs a judge of that name itself.")
                continue
            edition = editions.get(name, 1)
            old = {verdict.place: verdict for verdict in recorded_now(store, rubric, [name])}
            given = list(_verdicts(rows, rubric, versions, name, edition))
            changed = [each for each in given if each.place in old and old[each.place].value != each.value]
            new = [each for each in given if each.place not in old]
            if changed and not replace:
                raise InputError(
                    f"{read.table.source}: {name} has {counted(len(changed), 'verdict')} unlike those in the "
                    f"project, such as on item {quoted(changed[0].item)}.",
                    t"Give this judge another name, or add {Option('replace')}.",
                )
            held = set(rows["dimension"])
            others = [each for each in old.values() if each.dimension not in held]
            replaced = [each for each in old.values() if each.dimension in held]
            if (
                replace
                and replaced
                and (new or changed or len(given) < len(replaced) or any(map(versions.stale, replaced)))
            ):
                result.changed += len(given) - len(new)
                grades.add_recorded(store, rubric, (each._replace(edition=edition + 1) for each in others + given))
            else:
                result.unchanged += len(given) - len(new)
                grades.add_recorded(store, rubric, new)
            result.added += len(new)
    return result


def _verdicts(rows: Any, rubric: Rubric, versions: Versions, judge: str, edition: int) -> Iterator[RecordedVerdict]:
    names = ["item_id", "dimension", "text", "answer", "value", "sample", "order", "explanation", "judge_model"]
    for item, name, text, answer, value, sample, order, explanation, model in rows_of(rows, names):
        written = spelling(rubric, name, text, answer, value)
        stamps = edition, versions.wording[name], versions.text(item)
        yield RecordedVerdict(item, name, judge, written, cell_text(sample), order, explanation, model, *stamps)
