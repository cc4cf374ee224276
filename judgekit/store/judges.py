"""What a project knows about its judges. Each fact is keyed by a fingerprint, so a new name changes none of them."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import astuple

from judgekit.agreement.estimate import Estimate, Figure
from judgekit.core.digest import digest
from judgekit.core.errors import InputError, quoted, suggestion
from judgekit.formats.config.project import SETTINGS, ProjectConfig
from judgekit.judging.live import LiveJudge
from judgekit.judging.spec import Function
from judgekit.store import events, grades
from judgekit.store.current import Labels
from judgekit.store.database import Store
from judgekit.store.modes import drawn_dimensions
from judgekit.store.selection import put_in_dev, read_without_a_rubric

_HISTORY_POINTS = 20


def judge_names(config: ProjectConfig, store: Store) -> list[str]:
    return list(config.judges | grades.editions(store))


def chosen_judges(config: ProjectConfig, store: Store, only: str | None) -> tuple[list[LiveJudge], list[str]]:
    """Return the judges that judgekit runs, and the names of the recorded ones: all of them, or `only` one."""
    recorded = [name for name in grades.editions(store) if name not in config.judges]
    if only and only not in (known := judge_names(config, store)):
        way_out = suggestion(only, known) if known else f"Add it to {SETTINGS}."
        raise InputError(f"The project has no judge {quoted(only)}.", way_out)
    live = [config.judge(name) for name in config.judges if only in (None, name)]
    return live, [name for name in recorded if only in (None, name)]


def fingerprint_of(store: Store, judge: LiveJudge | str) -> str:
    """Return the fingerprint of a live judge, or of the newest edition of a recorded one."""
    if not isinstance(judge, str):
        return judge.spec.fingerprint
    edition = events.EditionUndone(judge, grades.editions(store)[judge])
    undone_at = events.places(store, events.EditionUndone).get(edition)
    return digest([*edition, undone_at] if undone_at else [*edition], 16)


def untuned_on(config: ProjectConfig, store: Store, judge: LiveJudge | str) -> list[str]:
    """Return the dimensions on which a judge was fixed before anyone could have tuned it on dev."""
    written_from_dev = drawn_dimensions(store)
    names = [name for name in config.rubric.by_name if name not in written_from_dev]
    if events.last(store, events.DevDeclared) is not None or read_without_a_rubric(store):
        return []
    if not (shown := events.places(store, events.DisagreementsShown)):
        return names
    early = {event.fingerprint for event in events.places(store, events.Untuned)}
    if isinstance(judge, str):
        whole = fingerprint_of(store, judge)
        return [name for name in names if early & {whole, digest([whole, name], 16)}]
    if any(_edited_since(store, each.spec.function, *shown.values()) for each in judge.called if each.spec.function):
        return []
    return [name for name in names if early & {judge.spec.fingerprint, judge.fingerprint_on(name)}]


def note_judges(config: ProjectConfig, store: Store) -> None:
    """Put on record each judge that exists now, on the dimensions where it is still untuned."""
    found = []
    for name in grades.editions(store):
        if len(untuned_on(config, store, name)) == len(config.rubric.dimensions):
            found.append(fingerprint_of(store, name))
    for name in config.judges:
        with suppress(InputError):  # a half-written judge need not stop the calibration of another
            judge = config.judge(name)
            found += map(judge.fingerprint_on, untuned_on(config, store, judge))
    events.add_once(store, events.Untuned, map(events.Untuned, found))


def note_untuned(store: Store, recorded: str, dimensions: Iterable[str]) -> None:
    """Put on record that a recorded judge's new edition says on these dimensions what the untuned one said."""
    whole = fingerprint_of(store, recorded)
    events.add_once(store, events.Untuned, (events.Untuned(digest([whole, name], 16)) for name in dimensions))


def note_shown(config: ProjectConfig, store: Store, labels: Labels) -> None:
    """Put on record that dev was shown or fitted on. A judge that is new from here on is gated on the holdout."""
    with store.writing():
        note_judges(config, store)
        events.add_once(store, events.DisagreementsShown, [events.DisagreementsShown()])
        dev = {label.item for label in labels.current if labels.split.in_dev(label.item)}
        put_in_dev(store, map(labels.versions.item, sorted(dev)))


def files_read(store: Store, function: Function) -> dict[str, str]:
    """Return each file that a function was seen to read, with the digest that it had last."""
    return {read.path: read.digest for read, _ in sorted(_reads(store, function).items(), key=lambda each: each[1])}


def function_key(function: Function) -> str:
    return digest(function.plain(), 16)


def traffic_changes(config: ProjectConfig, store: Store, judge: LiveJudge | str) -> dict[str, int]:
    """Return, for each dimension where a judge failed on newer items, the place after which those came."""
    keys = {judge} if isinstance(judge, str) else {judge.name, *_keys(judge)}
    return {
        dimension.name: change.after
        for change in events.places(store, events.TrafficChanged)
        for dimension in config.rubric.dimensions
        if change.judge in keys and (change.dimension == dimension.name or change.wording == dimension.version)
    }


def note_agreement(store: Store, judge: str, dimension: str, occasion: str, agreement: Figure) -> None:
    if isinstance(agreement, Estimate):
        events.add(store, [events.AgreementMeasured(judge, dimension, occasion, *astuple(agreement))])


def agreement_history(store: Store, judges: Collection[str]) -> dict[str, dict[str, list[tuple[str, Estimate]]]]:
    """Return the latest measurements by judge and dimension, with their day and occasion. Repeats are left out."""
    found: dict[str, dict[str, list[tuple[str, Estimate]]]] = {}
    for event, at in events.timeline(store, events.AgreementMeasured):
        if event.judge in judges:
            points, estimate = found.setdefault(event.judge, {}).setdefault(event.dimension, []), Estimate(*event[3:])
            if event.occasion != "calibration" or not points or points[-1][1] != estimate:
                points[:] = [*points[1 - _HISTORY_POINTS :], (f"{at[:10]} {event.occasion}", estimate)]
    return found


def _keys(judge: LiveJudge) -> set[str]:
    return {key for each in judge.called for key in (each.source, each.spec.fingerprint)}


def _reads(store: Store, function: Function) -> dict[events.FileRead, int]:
    key = function_key(function)
    return {read: place for read, place in events.places(store, events.FileRead).items() if read.function == key}


def _edited_since(store: Store, function: Function, place: int) -> bool:
    """Return whether a file that the function reads is other than it was at this place in the order."""
    then = {read.path: read.digest for read, at in _reads(store, function).items() if at < place}
    first = {read.path: read.digest for read in reversed(_reads(store, function))}
    return any(now != then.get(path, first[path]) for path, now in files_read(store, function).items())
