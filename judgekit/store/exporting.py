"""A project's items, labels and verdicts, as the tables that they can be imported from."""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from itertools import batched, chain
from typing import Any, NamedTuple

from judgekit.core.item import Item
from judgekit.core.rendering import version
from judgekit.core.rubric import Rubric
from judgekit.core.scale import Kind
from judgekit.formats.config.project import ProjectConfig
from judgekit.judging.live import LiveJudge
from judgekit.judging.replies import Reading
from judgekit.store import items
from judgekit.store.current import Labels, Versions, items_named, recorded_now
from judgekit.store.database import Store
from judgekit.store.grades import RecordedVerdict
from judgekit.store.judges import chosen_judges
from judgekit.store.selection import Sampling, tagged
lazy from judgekit.judging.verdict import VOTED_TOGETHER, Verdict, verdicts_from, verdicts_on
lazy from judgekit.store.study import stored_samples

_LABEL = ["item_id", "dimension", "annotator", "value", "note", "origin", "split", "adjudicated", "weight", "stale"]
_SAMPLE = ["item_id", "dimension", "judge", "value", "sample", "order", "explanation", "judge_model"]
_VERDICT = ["item_id", "dimension", "judge", "value", "passed", "share", "spread", "explanation"]
_CLAIM = "claim_text"

type Record = dict[str, Any]


class Export(NamedTuple):
    """A table whose rows are made as they are read."""

    columns: list[str]
    records: Iterable[Record]


def item_table(store: Store, *, with_columns: bool = True) -> Export:
    """Return the items. Finding their columns takes a pass of its own, which JSONL can do without."""
    picked = Sampling(store).picked

    def records() -> Iterator[Record]:
        return ((tagged(item) if item.id in picked else item).row() for item in items.every(store))

    used = {name: None for record in records() for name in record} if with_columns else {}
    own = [field.name for field in fields(Item) if field.name in used]
    return Export(list(dict.fromkeys(["id", *own, *used])), records())


def label_table(config: ProjectConfig, store: Store, *, history: bool = False) -> Export:
    """Return each expert's latest labels. With `history`, also those that were revised, and who stored each when."""
    labels = Labels(store, config.rubric)
    more = ["selection", "item_version", *["wording", "shown", "who", "at"] * history]
    claims = _claim_texts(store, {label.item for label in labels.history}) if config.rubric.has_claims else None

    def records() -> Iterator[Record]:
        for label in labels.history if history else labels.weighted:
            half = "dev" if labels.split.in_dev(label.item) else "holdout"
            values = (*label[:6], half, bool(label.adjudicated), label.weight, labels.versions.stale(label))
            record = dict(zip(_LABEL, values, strict=True)) | {name: getattr(label, name) for name in more}
            yield record if claims is None else record | {_CLAIM: claims.get((label.item, label.item_version), "")}

    return Export([*_LABEL, *more, *[_CLAIM] * config.rubric.has_claims], records())


def sample_table(config: ProjectConfig, store: Store) -> Export:
    """Return a row for each sample of each judge, less the stale ones."""
    live, recorded = chosen_judges(config, store, None)

    def records() -> Iterator[Record]:
        yield from (dict(zip(_SAMPLE, each, strict=False)) for each in current_recorded(config, store, recorded))
        for judge in live:
            for row in (row for each in stored_samples(store, judge) for row in judge.rows(*each)):
                pairwise = judge.spec.rubric.by_name[row.dimension].kind is Kind.PAIRWISE
                yield dict(zip(_SAMPLE, row, strict=False)) | {"order": row.order * pairwise}

    return _with_claims(config.rubric, store, Export(_SAMPLE, records()))


def verdict_table(config: ProjectConfig, store: Store) -> Export:
    """Return a row for each voted verdict of each judge."""
    live, recorded = chosen_judges(config, store, None)
    own = (row for judge in live for row in _voted(store, judge))
    records = chain(_voted_recorded(config.rubric, current_recorded(config, store, recorded)), own)
    return _with_claims(config.rubric, store, Export(_VERDICT, records))


def current_recorded(config: ProjectConfig, store: Store, judges: list[str]) -> list[RecordedVerdict]:
    """Return those of these judges' recorded verdicts that answer today's rubric and items."""
    recorded = recorded_now(store, config.rubric, judges)
    versions = Versions(config.rubric, items_named(store, config.rubric, {each.item for each in recorded}))
    return [each for each in recorded if not versions.stale(each)]


def _claim_texts(store: Store, ids: Iterable[str]) -> dict[tuple[str, str], str | None]:
    """Return the text of these claims by id and version, so that a stale label has the text that its author saw."""
    stored = items.every_version(store, {id_.rpartition("#")[0] for id_ in ids})
    return {(claim.id, version(claim)): claim.output for item in stored for claim in item.claim_items()}


def _with_claims(rubric: Rubric, store: Store, table: Export) -> Export:
    """Return a table of current verdicts with the text of each claim, if the rubric asks about claims."""

    def records() -> Iterator[Record]:
        for some in batched(table.records, 2000, strict=False):
            known = items_named(store, rubric, {record["item_id"] for record in some})
            texts = {id_: item.output for id_, item in known.items() if item.shape == "claim"}
            yield from (record | {_CLAIM: texts.get(record["item_id"], "")} for record in some)

    return Export([*table.columns, _CLAIM], records()) if rubric.has_claims else table


def _voted(store: Store, judge: LiveJudge) -> Iterator[Record]:
    rubric = judge.spec.rubric
    for some in batched(stored_samples(store, judge), VOTED_TOGETHER, strict=False):
        voted = verdicts_on(rubric, dict.fromkeys(rubric.by_name, False), [each[1] for each in some], certified=False)
        for (item, _), verdicts in zip(some, voted, strict=True):
            yield from (_record(item.id, name, judge.name, verdict) for name, verdict in verdicts.items())


def _voted_recorded(rubric: Rubric, recorded: list[RecordedVerdict]) -> Iterator[Record]:
    said: dict[tuple[str, str], dict[str, dict[str, list[Reading]]]] = {}
    for each in recorded:
        reading = Reading(*rubric.by_name[each.dimension].scale.read(each.value), each.explanation)
        orders = said.setdefault((each.judge, each.dimension), {}).setdefault(each.item, {})
        orders.setdefault(each.shown or "ab", []).append(reading)
    for (judge, name), by_item in said.items():
        verdicts = verdicts_from(rubric.by_name[name], [*by_item.values()])
        yield from (_record(item, name, judge, verdict) for item, verdict in zip(by_item, verdicts, strict=True))


def _record(item: str, dimension: str, judge: str, verdict: Verdict) -> Record:
    value, why = verdict.word if verdict.value is None else verdict.value, verdict.error or verdict.explanation
    values = item, dimension, judge, value, verdict.passed, verdict.share, verdict.spread, why
    return dict(zip(_VERDICT, values, strict=True))
