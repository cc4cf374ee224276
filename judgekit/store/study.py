"""A project's labels and verdicts as a study."""

import math
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import batched

from judgekit.core.answers import Answer
from judgekit.core.errors import counted, listed
from judgekit.core.item import Item
from judgekit.core.remedies import Advice, Command, Option
from judgekit.core.rubric import Rubric
from judgekit.formats.config.project import ProjectConfig
from judgekit.judging.blending import blended_together
from judgekit.judging.live import LiveJudge, SampleRow
from judgekit.judging.sample_sets import Job, SampleSet
from judgekit.judging.verdict import VOTED_TOGETHER
from judgekit.store import items
from judgekit.store.cache import SampleCache
from judgekit.store.current import Labels, recorded_now, with_claims
from judgekit.store.database import Store
from judgekit.store.grades import RecordedVerdict
from judgekit.store.judges import chosen_judges, traffic_changes, untuned_on
from judgekit.store.modes import with_mode_tags
from judgekit.store.selection import Sampling
lazy from judgekit.calibration.assembly import assemble
lazy from judgekit.calibration.study import LABEL_COLUMNS, VERDICT_COLUMNS, JudgeFacts, Study, table_of


def study_of(
    store: Store,
    rubric: Rubric,
    labels: Labels,
    recorded: Iterable[RecordedVerdict] = (),
    live: Iterable[SampleRow] = (),
    *,
    origin: str = "",
) -> Study:
    """Return the study of a project's labels, or of those of one `origin`, with these verdicts."""

    @cache
    def read(dimension: str, text: str) -> tuple[Answer, float]:
        return rubric.by_name[dimension].scale.read(text)

    given = [each for each in labels.weighted if each.dimension in rubric.by_name and origin in ("", each.origin)]
    recorded, live = list(recorded), list(live)
    ids = {label.item for label in given} | {verdict.item for verdict in recorded} | {row.item_id for row in live}
    versions = labels.versions.of(store, ids)
    in_dev, stale = cache(labels.split.in_dev), labels.versions.stale
    label_rows = [
        (
            *each[:3],
            *read(each.dimension, each.value),
            *(each.note, each.origin, in_dev(each.item), each.adjudicated, stale(each), each.weight or math.nan),
            *(each.selection, each.who == each.annotator),
        )
        for each in given
    ]
    verdict_rows = [(*each[:8], *read(each.dimension, each.value)) for each in recorded if not versions.stale(each)]
    notices: list[str] = []
    if outdated := len(recorded) - len(verdict_rows):
        way_out = t"Grade them again, then: {Command('import verdicts', 'FILE', Option('replace'))}"
        left_out = counted(outdated, "recorded verdict")
        notices.append(Advice(t"Left out {left_out} of an earlier wording or text. {way_out}"))
    if reworded := dict.fromkeys(each.dimension for each in given if each.wording != versions.wording[each.dimension]):
        way_out = t"If they still hold: {Command('carry-over', next(iter(reworded)))}"
        notices.append(Advice(t"Some labels on {listed(reworded)} are stale. {way_out}"))
    tables = table_of(label_rows, LABEL_COLUMNS), table_of([*verdict_rows, *live], VERDICT_COLUMNS)
    return assemble(rubric, with_mode_tags(store, versions.items.values()), *tables, notices, split=True, pooled=True)


def judge_facts(config: ProjectConfig, store: Store, judge: LiveJudge | str) -> JudgeFacts:
    """Return what a project's record says of a live or a recorded judge, and so which labels are evidence for it."""
    changes = traffic_changes(config, store, judge)
    return JudgeFacts(
        untuned_on(config, store, judge),
        None if isinstance(judge, str) else judge.spec.always_drawn,
        recent={dimension: frozenset(items.added_after(store, after)) for dimension, after in changes.items()},
    )


def stored_study(config: ProjectConfig, store: Store, only: str | None) -> Study:
    """Return the study of every stored verdict on the items that could be sampled. Nothing is graded."""
    live, names = chosen_judges(config, store, only)
    live = [judge for judge in live if only or not judge.members]  # it would only repeat its members
    rubric, picked = config.rubric, Sampling(store).picked
    rows = (row for judge in live for each in stored_samples(store, judge) for row in judge.rows(*each))
    study = study_of(
        store,
        rubric,
        Labels(store, rubric),
        (each for each in recorded_now(store, rubric, names) if picked.isdisjoint(_and_parent(each.item))),
        (row for row in rows if picked.isdisjoint(_and_parent(row.item_id))),
    )
    graded = {study.items[at].whole_id for at in study.verdicts["item"].unique()}
    if ungraded := len(items.arrivals(store).keys() - graded - picked):
        way_out = t"To grade them: {Command('run')}"
        study.notices.append(Advice(t"Left out {counted(ungraded, 'item')} with no verdict. {way_out}"))
    return study


def stored_samples(
    store: Store, judge: LiveJudge, only: Iterable[Item] | None = None
) -> Iterator[tuple[Item, list[SampleSet]]]:
    """Yield each item, or each of `only` these, for which all the samples of a verdict are stored."""
    caches = {each.name: SampleCache(store, each) for each in judge.called}
    every = with_claims(judge.spec.rubric, items.every(store)) if only is None else only
    return ((item, drawn) for item, drawn in finished_samples(judge, caches, every) if drawn)


def finished_samples(
    judge: LiveJudge, caches: Mapping[str, SampleCache], every: Iterable[Item]
) -> Iterator[tuple[Item, list[SampleSet]]]:
    """Yield each item with a judge's stored samples, or with none if one that its verdict needs was never drawn."""
    for some in batched(every, VOTED_TOGETHER, strict=False):
        if not judge.members:
            yield from ((item, caches[judge.name].finished(Job(item, judge.spec))) for item in some)
            continue
        whole = {}
        for item in some:
            drawn = {name: caches[name].finished(own) for name, own in Job(item, judge.spec).of_members().items()}
            fitting = (each.name for each in judge.members if any(one.shape == item.shape for one in each.spec.prompts))
            if all(drawn[name] for name in fitting):
                whole[item.id] = item, drawn
        found = dict(zip(whole, blended_together(judge.spec, [*whole.values()]), strict=True))
        yield from ((item, found.get(item.id, [])) for item in some)


def _and_parent(id_: str) -> tuple[str, str]:
    return id_, id_.rpartition("#")[0]
