"""Putting the stored verdicts through the gate as labels come in. Nothing is graded, shown or issued."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from judgekit.calibration.panel import Panel
from judgekit.calibration.run import evidence_of, measurable
from judgekit.calibration.study import JudgeFacts, Study
from judgekit.core.answers import Answer
from judgekit.core.errors import CouldNotFinish, InputError
from judgekit.core.remedies import in_terminal
from judgekit.core.rubric import Dimension
from judgekit.core.scale import Kind
from judgekit.formats.config.project import ProjectConfig
from judgekit.judging.live import LiveJudge, SampleRow
from judgekit.labeling.settling import Closeness, Settling
from judgekit.project.attempts import placed, with_risks
from judgekit.project.closeness import closeness, overall_summary
from judgekit.project.stored_verdicts import StoredVerdicts
from judgekit.store import events, grades, items, judges, samples
from judgekit.store.current import Labels, Versions, recorded_now
from judgekit.store.database import Store, open_store
from judgekit.store.selection import Sampling
from judgekit.store.study import study_of

_GET_LIVE = "To get them: judgekit run"
_GET_AFRESH = "Its samples are out of date. To draw them afresh: judgekit calibrate"
_GET_RECORDED = "To add them: judgekit import verdicts FILE"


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

    def look(self, config: ProjectConfig, store: Store) -> Settling:
        """Return where the judges of an open project stand now."""
        live, notices = [], []
        for name in config.judges:
            try:
                live.append(config.judge(name))
            except InputError as error:
                notices.append(f"{name} cannot be measured: {error.message(in_terminal)}")
        position = store.position()
        stored = position.items, position.verdicts, samples.last_change(store), events.next_place(store)
        key = *stored, config.rubric, config.settings, [(each.name, each.spec.fingerprint) for each in live]
        if self._sources is None or self._sources.key != key:
            self._sources = _Sources(key, config, store, live)
        outdated = [each.outdated for each in self._sources.live.values()]
        state = key, position.labels, outdated, notices, datetime.now(UTC).date()
        if self._last is None or self._last[0] != state:
            self._last = state, self._sources.settling(store, notices)
        return self._last[1]


class _Sources:
    """All that the gate takes besides the labels, for as long as `key` stays the same."""

    def __init__(self, key: object, config: ProjectConfig, store: Store, live: list[LiveJudge]) -> None:
        self.key, self._config = key, config
        self.live = {judge.name: StoredVerdicts(config, store, judge) for judge in live}
        names = [name for name in grades.editions(store) if name not in config.judges]
        self._recorded = recorded_now(store, config.rubric, names)
        every: dict[str, LiveJudge | str] = {name: name for name in names} | {judge.name: judge for judge in live}
        self._facts = {name: JudgeFacts(judges.untuned_on(config, store, judge)) for name, judge in every.items()}
        self._since = {
            (name, dimension): items.added_after(store, after)
            for name, judge in every.items()
            for dimension, after in judges.traffic_changes(config, store, judge).items()
        }
        self._grades = {(each.judge, each.dimension) for each in self._recorded}
        self._grades |= {(judge.name, name) for judge in live for name in judge.spec.rubric.by_name}
        self._sampling = Sampling(store)
        self._risks: dict[tuple[str, str], float] = {}
        self._groups: dict[str, int] = {}
        self._versions: Versions | None = None

    def settling(self, store: Store, notices: list[str]) -> Settling:
        rubric, labels = self._config.rubric, Labels(store, self._config.rubric, self._versions)
        self._versions = labels.versions
        rows = [row for each in self.live.values() for row in each.rows(store, labels.items)]
        study = study_of(store, rubric, labels, self._bearing_on(labels), rows)
        self._count_attempts(store, labels, study, rows)
        found: dict[str, dict[str, Closeness]] = {name: {} for name in sorted(self._facts)}
        for dimension in rubric.dimensions:
            for judge, each in self._on(dimension, study).items():
                found[judge][dimension.name] = each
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
        if self._groups and self._grades <= self._risks.keys():
            return
        if not self._groups:
            self._groups = dict(zip((item.id for item in study.items), study.groups.tolist(), strict=True))
        elif any((judge, name) not in self._risks for name, own in measurable(study).items() for judge in own):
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
        self._risks = {
            (judge, name): risk for judge, facts in tried.judges.items() for name, risk in (facts.risks or {}).items()
        }

    def _on(self, dimension: Dimension, study: Study) -> dict[str, Closeness]:
        name, found, panels = dimension.name, {}, dict[object, Panel]()
        labels, verdicts = (table[table["dimension"] == name] for table in (study.labels, study.verdicts))
        thresholds = study.rubric.bars(name, self._config.settings.gate)
        fits = np.array([item.gradable and item.shape == dimension.shape for item in study.items], bool)
        for judge in (judge for judge in self._facts if (judge, name) in self._grades):
            with_dev, since = name in self._facts[judge].untuned, self._since.get((judge, name))
            if (kind := with_dev if since is None else judge) not in panels:
                own = labels if since is None else labels[study.labels_on(since)[labels.index]]
                panels[kind] = Panel.of(dimension, own, study.facts, split=True, with_dev=with_dev)
            panel = panels[kind]
            evidence = evidence_of(panel, thresholds, study.facts, judge, verdicts[verdicts["judge"] == judge], None)
            evidence = replace(evidence, risk=self._risks.get((judge, name), evidence.risk))
            ungraded, way_out = 0, _GET_RECORDED
            if stored := self.live.get(judge):
                lacking = fits & (panel.experts.standard.count > 0) & (evidence.verdicts.answer == Answer.MISSING)
                ungraded, way_out = int(lacking.sum()), _GET_AFRESH if stored.outdated else _GET_LIVE
            found[judge] = closeness(
                evidence,
                model_labelled=panel.model_labelled,
                holdout_only=not with_dev,
                ungraded=ungraded,
                way_out=way_out,
            )
        return found

    def _waiting(self, labelled: Collection[str]) -> str:
        if self._sampling.queued.difference(labelled):
            return "items from a recheck or an evaluation still wait for labels"
        return "the review of doubtful items goes on" * self._sampling.reviewing
