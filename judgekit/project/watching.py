"""Putting the stored verdicts through the gate as labels come in. Nothing is graded, shown or issued."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from judgekit.calibration.parts import DimensionPart, by_dimension, measurable
from judgekit.calibration.study import Study
from judgekit.core.answers import Answer
from judgekit.core.errors import CouldNotFinish, InputError
from judgekit.core.remedies import Advice, Command
from judgekit.core.scale import Kind
from judgekit.formats.config.project import ProjectConfig
from judgekit.judging.live import LiveJudge, SampleRow
from judgekit.labeling.settling import Closeness, Settling
from judgekit.project.attempts import placed, with_risks
from judgekit.project.closeness import closeness, overall_summary
from judgekit.project.stored_verdicts import StoredVerdicts
from judgekit.store import events, grades, samples
from judgekit.store.current import Labels, Versions, recorded_now
from judgekit.store.database import Store, open_store
from judgekit.store.selection import Sampling
from judgekit.store.study import judge_facts, study_of

_GET_LIVE = Advice(t"To get them: {Command('run')}")
_GET_AFRESH = Advice(t"Its samples are out of date. To draw them afresh: {Command('calibrate')}")
_GET_RECORDED = Advice(t"To add them: {Command('import verdicts', 'FILE')}")


class Watch:
    """Says how close each judge is to being settled. It keeps what it has read, so a second look costs less.

    To see a judge's agreement is to try it, so a judge that is measured here counts as an attempt, as in `calibrate`.
    Only one thread may look at a time.
    """

    def __init__(self, folder: Path, who: str = "") -> None:
        self._folder, self._who = folder, who
        self._sources: _Sources | None = None
        self._last: tuple[object, Settling] | None = None

    def __call__(self) -> Settling:
        """Return where the judges stand now."""
        config = ProjectConfig.at(self._folder)
        with open_store(config.database, self._who) as store:
            return self.look(config, store)

    def look(self, config: ProjectConfig, store: Store, labels: Labels | None = None) -> Settling:
        """Return where the judges of an open project stand now. Give its `labels` if they have just been read."""
        live, notices = [], list[str]()
        for name in config.judges:
            try:
                live.append(config.judge(name))
            except InputError as error:
                notices.append(Advice(t"{name} cannot be measured: {error.text}"))
        position = store.position()
        stored = position.items, position.verdicts, samples.last_change(store), events.next_place(store)
        key = *stored, config.rubric, config.settings, [(each.name, each.spec.fingerprint) for each in live]
        if self._sources is None or self._sources.key != key:
            self._sources = _Sources(key, config, store, live)
        outdated = [each.outdated for each in self._sources.live.values()]
        state = key, position.labels, outdated, notices, datetime.now(UTC).date()
        if self._last is None or self._last[0] != state:
            self._last = state, self._sources.settling(store, notices, labels)
        return self._last[1]


class _Sources:
    """All that the gate takes besides the labels, for as long as `key` stays the same."""

    def __init__(self, key: object, config: ProjectConfig, store: Store, live: list[LiveJudge]) -> None:
        self.key, self._config = key, config
        self.live = {judge.name: StoredVerdicts(config, store, judge) for judge in live}
        names = [name for name in grades.editions(store) if name not in config.judges]
        self._recorded = recorded_now(store, config.rubric, names)
        every: dict[str, LiveJudge | str] = {name: name for name in names} | {judge.name: judge for judge in live}
        self._facts = {name: replace(judge_facts(config, store, judge), risks={}) for name, judge in every.items()}
        self._grades = {(each.judge, each.dimension) for each in self._recorded}
        self._grades |= {(judge.name, name) for judge in live for name in judge.spec.rubric.by_name}
        self._sampling = Sampling(store)
        self._groups: dict[str, int] = {}
        self._versions: Versions | None = None

    def settling(self, store: Store, notices: list[str], labels: Labels | None) -> Settling:
        rubric, labels = self._config.rubric, labels or Labels(store, self._config.rubric, self._versions)
        self._versions = labels.versions
        rows = [row for each in self.live.values() for row in each.rows(store, labels.items)]
        study = study_of(store, rubric, labels, self._bearing_on(labels), rows)
        self._count_attempts(store, labels, study, rows)
        found: dict[str, dict[str, Closeness]] = {name: {} for name in sorted(self._facts)}
        for part in by_dimension(replace(study, judges=self._facts), self._config.settings.gate):
            for judge, each in self._on(part).items():
                found[judge][part.dimension.name] = each
        every = [each for by_dimension in found.values() for each in by_dimension.values()]
        settled = bool(every) and all(each.settled for each in every) and not notices
        waiting = self._waiting({item.whole_id for item in labels.items})
        probed = any(each.judge.spec.asks_a_model for each in self.live.values())
        summary = overall_summary(every, settled=settled, waiting=waiting, probed=probed)
        return Settling(found, settled, settled and not waiting, summary, notices)

    def _bearing_on(self, labels: Labels) -> list[grades.RecordedVerdict]:
        """Return the recorded verdicts that can move the gate, so that a large pool of other items costs nothing.

        Those are on the labelled groups, and on any pair, since the order check needs no label.
        """
        group, labelled = self._groups, {label.item for label in labels.standing}
        if not group:
            return self._recorded
        groups = {group[id_] for id_ in labelled if id_ in group}
        pairs = {each.name for each in self._config.rubric.dimensions if each.kind is Kind.PAIRWISE}
        return [
            each
            for each in self._recorded
            if each.dimension in pairs or each.item in labelled or group.get(each.item) in groups
        ]

    def _count_attempts(self, store: Store, labels: Labels, study: Study, rows: list[SampleRow]) -> None:
        """Give each judge that is newly measurable its risk. Verdicts on dev alone do not try a tuned judge."""
        placed_already = {(judge, name) for judge, facts in self._facts.items() for name in facts.risks or ()}
        if self._groups and self._grades <= placed_already:
            return
        if not self._groups:
            self._groups = dict(zip((item.id for item in study.items), study.groups.tolist(), strict=True))
        elif any((judge, name) not in placed_already for name, own in measurable(study).items() for judge in own):
            study = study_of(store, self._config.rubric, labels, self._recorded, rows)
        else:
            return
        verdicts = study.verdicts
        on_dev = verdicts["item"].isin(study.labels["item"][study.labels["dev"]])
        for name in self.live:
            tuned = (verdicts["judge"] == name) & ~verdicts["dimension"].isin(list(self._facts[name].untuned))
            verdicts = verdicts[~(tuned & on_dev[verdicts.index])]
        study, runs = replace(study, verdicts=verdicts, judges=self._facts), [*self.live.values()]
        tried, new = placed(self._config, store, study, runs, fresh=False)
        if new:  # a project that cannot be written still has a status, and can get no certificate either
            with suppress(CouldNotFinish), open_store(self._config.database, store.who) as writable:
                tried = with_risks(self._config, writable, study, runs, fresh=False)
        self._facts = tried.judges

    def _on(self, part: DimensionPart) -> dict[str, Closeness]:
        dimension, found = part.dimension, {}
        fits = np.array([item.gradable and item.shape == dimension.shape for item in part.study.items], bool)
        for judge in (judge for judge in self._facts if (judge, dimension.name) in self._grades):
            judged, ungraded, way_out = part.judged_by(judge), 0, _GET_RECORDED
            if stored := self.live.get(judge):
                labelled = fits & (judged.panel.experts.standard.count > 0)
                ungraded = int((labelled & (judged.evidence.verdicts.answer == Answer.MISSING)).sum())
                way_out = _GET_AFRESH if stored.outdated else _GET_LIVE
            holdout_only = dimension.name not in self._facts[judge].untuned
            found[judge] = closeness(judged, holdout_only=holdout_only, ungraded=ungraded, way_out=way_out)
        return found

    def _waiting(self, labelled: Collection[str]) -> str:
        if self._sampling.queued.difference(labelled):
            return "items from a recheck or an evaluation still wait for labels"
        return "the review of doubtful items goes on" * self._sampling.reviewing
