"""Calibrate every judge of a study on every dimension."""

from collections import Counter
from itertools import chain

import numpy as np
import pandas as pd

from judgekit.calibration import figures
from judgekit.calibration.dev_slices import dev_slices
from judgekit.calibration.disagreements import Misses
from judgekit.calibration.evidence import Evidence
from judgekit.calibration.examples import failure_examples
from judgekit.calibration.gate import gate
from judgekit.calibration.panel import Panel, nonzero
from judgekit.calibration.parts import by_dimension
from judgekit.calibration.parts import evidence_of as evidence_of
from judgekit.calibration.ranking import Ranking, agreement
from judgekit.calibration.results import DimensionInfo, Exclusion, JudgeResult, Results
from judgekit.calibration.review import doubt_of, review_curve
from judgekit.calibration.study import JudgeFacts, Study
from judgekit.core.answers import RESERVED, Answer, folded
from judgekit.core.rendering import sections
from judgekit.core.thresholds import Thresholds


def calibrate_study(study: Study, overall: Thresholds) -> Results:
    """Measure and gate each judge on each dimension, under the rubric's thresholds and these `overall` ones."""
    judges = sorted({*study.verdicts["judge"].unique(), *study.scores["judge"].unique(), *study.judges})
    results = Results(study.rubric.name, {}, {}, {judge: {} for judge in judges}, {}, {}, study.notices, len(judges))
    doubt = doubt_of(study)
    for part in by_dimension(study, overall):
        dimension, name, bars, ranking = part.dimension, part.dimension.name, part.bars, Ranking()
        panel = part.panel(with_dev=study.pooled)
        results.dimensions[name] = DimensionInfo(
            dimension.kind, dimension.question, panel.experts.metric, bars, dimension.definition
        )
        results.humans[name] = panel.result(bars)
        for judge in judges:
            panel, rows, evidence, score = part.judged_by(judge)
            on_dev = dev_slices(evidence, panel.shown)
            decision = gate(evidence, model_labelled=panel.model_labelled, score=score, on_dev=on_dev)
            misses = Misses.of(evidence, panel, rows, study.items)
            worst = misses.worst()
            examples = failure_examples(decision.checks, evidence, panel, misses, rows, study.items)
            results.items.update(
                {study.items[at].id: sections(study.items[at]) for at in chain(worst, *examples.values())}
            )
            consistency, orders = figures.order_figures(evidence)
            unrated = panel.unusable[Exclusion.EXPERTS_UNSURE]
            results.judges[judge][name] = JudgeResult(
                **vars(decision),
                **figures.agreement_figures(evidence),
                agreement=evidence.agreement,
                agreement_90=agreement(evidence),
                graded=bool(len(rows) or score),
                score=score,
                dev_slices=on_dev,
                order_consistency=consistency,
                self_consistency=figures.self_consistency(
                    evidence, rows, study.judges.get(judge, JudgeFacts()).always_drawn
                ),
                pass_fail=figures.pass_fail_rates(evidence),
                orders=orders,
                by_length=figures.by_length(evidence),
                exclusions=_exclusions(evidence, panel),
                off_scale=_off_scale(rows),
                errors=_causes(rows),
                answered_where_experts_could_not=int((unrated & evidence.verdicts.answered).sum()),
                disagreements=list(worst.values()),
                misses=misses,
                examples={check: list(found.values()) for check, found in examples.items()},
                review=None if panel.model_labelled else review_curve(evidence, doubt),
            )
            ranking.add(judge, evidence)
        results.ranking[name] = ranking.ranks()
    return results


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
