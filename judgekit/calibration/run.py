"""Calibrate every judge of a study on every dimension."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from judgekit.agreement.anytime import RISK
from judgekit.calibration import figures
from judgekit.calibration.attempts import place, recorded_variant
from judgekit.calibration.disagreements import worst_disagreements
from judgekit.calibration.evidence import Evidence, Facts, Probes
from judgekit.calibration.gate import gate
from judgekit.calibration.panel import Panel, nonzero
from judgekit.calibration.ranking import Ranking, agreement
from judgekit.calibration.results import DimensionInfo, Exclusion, JudgeResult, Results
from judgekit.calibration.study import JudgeFacts, Study
from judgekit.core.answers import RESERVED, Answer, folded
from judgekit.core.families import family
from judgekit.core.rendering import sections
from judgekit.core.scale import Kind
from judgekit.core.thresholds import Thresholds
from judgekit.judging.voting import Verdicts, across_orders, vote


def calibrate_study(study: Study, overall: Thresholds) -> Results:
    """Measure and gate each judge on each dimension, under the rubric's thresholds and these `overall` ones."""
    judges = sorted({*study.verdicts["judge"].unique(), *study.judges})
    results = Results(study.rubric.name, {}, {}, {judge: {} for judge in judges}, {}, {}, study.notices, len(judges))
    labels_of, verdicts_of = (
        study.labels.groupby("dimension").indices,
        study.verdicts.groupby(["dimension", "judge"]).indices,
    )
    risks = _risks(study)
    for dimension in study.rubric.dimensions:
        name, ranking = dimension.name, Ranking()
        bars = study.rubric.bars(name, overall)
        labels = study.labels.take(np.asarray(labels_of.get(name, []), int))
        known = {judge: study.judges.get(judge, JudgeFacts()) for judge in judges}
        panels = {
            with_dev: Panel.of(dimension, labels, study.facts, split=study.split, with_dev=with_dev)
            for with_dev in {study.pooled, *(name in each.untuned for each in known.values())}
        }
        panel = panels[study.pooled]
        results.dimensions[name] = DimensionInfo(
            dimension.kind, dimension.question, panel.experts.metric, bars, dimension.definition
        )
        results.humans[name] = panel.result(bars)
        for judge in judges:
            rows = study.verdicts.take(np.asarray(verdicts_of.get((name, judge), []), int))
            panel = panels[name in known[judge].untuned]
            evidence = evidence_of(panel, bars, study.facts, judge, rows, known[judge].probes.get(name))
            evidence = replace(evidence, risk=risks.get((name, judge), RISK))
            worst = worst_disagreements(evidence, panel, rows, study.items)
            results.items.update({found.item_id: sections(study.items[item]) for item, found in worst.items()})
            consistency, orders = figures.order_figures(evidence)
            unrated = panel.unusable[Exclusion.EXPERTS_UNSURE]
            results.judges[judge][name] = JudgeResult(
                **vars(gate(evidence, model_labelled=panel.model_labelled)),
                **figures.agreement_figures(evidence),
                agreement=evidence.agreement,
                agreement_90=agreement(evidence),
                graded=bool(len(rows)),
                order_consistency=consistency,
                self_consistency=figures.self_consistency(evidence, rows, known[judge].always_drawn),
                pass_fail=figures.pass_fail_rates(evidence),
                orders=orders,
                by_length=figures.by_length(evidence),
                exclusions=_exclusions(evidence, panel),
                off_scale=_off_scale(rows),
                errors=_causes(rows),
                answered_where_experts_could_not=int((unrated & evidence.verdicts.answered).sum()),
                disagreements=list(worst.values()),
            )
            ranking.add(judge, evidence)
        results.ranking[name] = ranking.ranks()
    return results


def measurable(study: Study) -> dict[str, dict[str, pd.DataFrame]]:
    """Return, by dimension and judge, the verdicts of each judge that gave a value on a labelled item."""
    labelled = {name: rows.to_numpy() for name, rows in study.labels["item"].groupby(study.labels["dimension"])}
    verdicts = study.verdicts[["item", "answer", "value", "order", "judge_model"]]
    found: dict[str, dict[str, pd.DataFrame]] = {}
    by_judge: dict[Any, Any] = study.verdicts.groupby(["dimension", "judge"]).indices
    for (name, judge), places in by_judge.items():
        rows = verdicts.take(places)
        if np.isin(rows["item"][rows["answer"] == Answer.VALUE], labelled.get(name, [])).any():
            found.setdefault(name, {})[judge] = rows
    return found


def _risks(study: Study) -> dict[tuple[str, str], float]:
    """Return the risk by dimension and judge. Files have no history, so their judges count as tried together."""
    on_record = {judge: facts.risks for judge, facts in study.judges.items() if facts.risks is not None}
    if on_record or study.verdicts["judge"].nunique() < 2:
        return {(name, judge): risk for judge, risks in on_record.items() for name, risk in risks.items()}
    return {
        (name, judge): risk
        for name, verdicts in measurable(study).items()
        for judge, risk in place({judge: recorded_variant(rows) for judge, rows in verdicts.items()})[0].items()
    }


def evidence_of(
    panel: Panel, bars: Thresholds, facts: Facts, judge: str, rows: pd.DataFrame, probes: Probes | None
) -> Evidence:
    def voted(samples: pd.DataFrame) -> Verdicts:
        item, answer, value = (samples[column].to_numpy() for column in ("item", "answer", "value"))
        return vote(panel.dimension, item, answer, value, len(facts.group))

    model = next(filter(None, rows["judge_model"].unique()), judge)
    if panel.dimension.kind is not Kind.PAIRWISE:
        return Evidence(panel.dimension, bars, facts, panel.experts, voted(rows), None, family(model), probes)
    orders = voted(rows[rows["order"] == "ab"]), voted(rows[rows["order"] == "ba"])
    return Evidence(panel.dimension, bars, facts, panel.experts, across_orders(*orders), orders, family(model), probes)


def _exclusions(evidence: Evidence, panel: Panel) -> dict[Exclusion, int]:
    """Count why each item with a label or a verdict is not in `n`. An item has one reason."""
    answer, referenced = evidence.verdicts.answer, evidence.experts.referenced
    flipped = np.zeros_like(referenced)
    if evidence.orders:
        flipped = evidence.orders[0].answered & evidence.orders[1].answered & (answer == Answer.UNKNOWN)
    labelled = np.any([referenced, *panel.unusable.values()], axis=0)
    reasons = {
        Exclusion.NO_LABEL: ~labelled & (answer != Answer.MISSING),
        **panel.unusable,
        Exclusion.NO_VERDICT: referenced & (answer == Answer.MISSING),
        Exclusion.ERROR: referenced & (answer == Answer.ERROR),
        Exclusion.FLIPPED: referenced & flipped,
        Exclusion.UNKNOWN: referenced & (answer == Answer.UNKNOWN) & ~flipped,
        Exclusion.NOT_APPLICABLE: referenced & (answer == Answer.NOT_APPLICABLE),
    }
    return nonzero({reason: int(items.sum()) for reason, items in reasons.items()})


def _off_scale(rows: pd.DataFrame) -> dict[str, int]:
    counts = rows["text"][rows["answer"] == Answer.ERROR].astype(object).value_counts()
    written = [
        (str(text), count) for text, count in counts.items() if RESERVED.get(folded(str(text))) is not Answer.ERROR
    ]
    return dict(sorted(written, key=lambda entry: (-entry[1], entry[0]))[:5])


def _causes(rows: pd.DataFrame) -> dict[str, int]:
    causes = rows["explanation"][(rows["text"] == Answer.ERROR.word) & (rows["explanation"] != "")]
    return dict(Counter(sorted(causes)).most_common(5))
