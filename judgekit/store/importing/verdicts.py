"""Recorded verdicts into a project."""

from collections.abc import Iterator
from typing import Any

from judgekit.core.errors import InputError, counted, quoted
from judgekit.core.remedies import Option
from judgekit.core.rubric import Rubric
from judgekit.formats.config.project import ProjectConfig
from judgekit.formats.reading.grades import Grades
from judgekit.formats.tables.cells import cell_text
from judgekit.store import events, grades
from judgekit.store.current import Versions, recorded_now
from judgekit.store.database import Store
from judgekit.store.grades import RecordedVerdict
from judgekit.store.importing.common import Imported, rows_of, spelling, versions_for
from judgekit.store.judges import note_untuned, untuned_on


def import_verdicts(config: ProjectConfig, store: Store, read: Grades, replace: bool) -> Imported:
    """Store a file's verdicts, and return the counts.

    A changed verdict means a changed judge, whose verdicts must not be mixed with the earlier ones. So with `replace`,
    the file takes the place of all that the judge said on the dimensions that the file holds. Verdicts that
    come for dev items after those were shown start a new edition too, since the judge may have been tuned meanwhile.
    """
    rubric = config.rubric
    with store.writing():
        versions, editions = versions_for(store, rubric, read), grades.editions(store)
        result, spelt = Imported(notices=read.notices), {name.casefold(): name for name in editions}
        shown = {event.item for event in events.places(store, events.InDev)}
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
            held, untuned = set(rows["dimension"]), set(untuned_on(config, store, name) if old else ())
            said = {(each.place, each.value) for each in given}
            gone = [
                each
                for each in old.values()
                if replace and each.dimension in held and (versions.stale(each) or (each.place, each.value) not in said)
            ]
            late = [each for each in new if each.item in shown and each.dimension in untuned]
            if gone or late:
                kept = old.values() if not gone else [each for each in old.values() if each.dimension not in held]
                edition_now = (each._replace(edition=edition + 1) for each in [*kept, *(given if gone else new)])
                grades.add_recorded(store, rubric, edition_now)
                untouched = untuned.intersection(each.dimension for each in old.values())
                note_untuned(store, name, sorted(untouched - {each.dimension for each in gone + late}))
            else:
                grades.add_recorded(store, rubric, new)
            result.changed += (len(given) - len(new)) * bool(gone)
            result.unchanged += (len(given) - len(new)) * (not gone)
            result.added += len(new)
    return result


def _verdicts(rows: Any, rubric: Rubric, versions: Versions, judge: str, edition: int) -> Iterator[RecordedVerdict]:
    names = ["item_id", "dimension", "text", "answer", "value", "sample", "order", "explanation", "judge_model"]
    for item, name, text, answer, value, sample, order, explanation, model in rows_of(rows, names):
        written = spelling(rubric, name, text, answer, value)
        stamps = edition, versions.wording[name], versions.text(item)
        yield RecordedVerdict(item, name, judge, written, cell_text(sample), order, explanation, model, *stamps)
