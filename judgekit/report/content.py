"""What the report says, in words and tables that each form lays out in its own way."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from judgekit.agreement.anytime import RISK
from judgekit.agreement.estimate import Estimate, Figure
from judgekit.calibration.checks.decision import Check, Status
from judgekit.calibration.evidence import coefficient_of
from judgekit.calibration.examples import EXPLANATION, NOTE
from judgekit.calibration.gate import FAULTS, Outcome
from judgekit.calibration.results import B_LONGER, Consistency, Disagreement, JudgeResult, Results
from judgekit.core.errors import counted, listed, quoted, shortened
from judgekit.core.remedies import Advice
from judgekit.core.thresholds import CheckName

METHOD = (
    "A check passes when the whole range clears its threshold, and fails when the whole range misses it. "
    "Those ranges hold however often you calibrate: each end has at most a 5% risk of ever being wrong. "
    "Ranges that decide no pass are 90% intervals."
)


class ReportTable(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def status_word(result: JudgeResult) -> str:
    return "not graded" if not result.graded else f"{result.status}{' (provisional)' * result.provisional}"


def in_short(result: JudgeResult) -> str:
    """Return a few words on what keeps a judge from its certificate, or nothing if it has one."""
    if result.score:
        return "needs a threshold"
    if result.provisional:
        return "provisional"
    rejected = result.status is Outcome.REJECTED
    status = Status.FAIL if rejected else Status.INCONCLUSIVE
    names = [name for name in FAULTS if result.checks[name].status is status]
    words = ", ".join(name.replace("_", "-") for name in names)
    return words and f"{'fails' if rejected else 'open'}: {words}"


def graded(results: Results, dimension: str) -> dict[str, JudgeResult]:
    """Return the judges that grade a dimension, the one that agrees best first."""
    judges = dict.fromkeys([*(rank.judge for rank in results.ranking[dimension]), *results.judges])
    return {judge: results.judges[judge][dimension] for judge in judges if results.judges[judge][dimension].graded}


def headline(results: Results) -> str:
    """Return how many judges and dimensions there are, and how many pairs of them have each outcome."""
    if not results.judges:
        return f"{counted(len(results.dimensions), 'dimension')}, and no judge yet."
    counts = Counter(each.status for name in results.dimensions for each in graded(results, name).values())
    what = f"{counted(len(results.judges), 'judge')} × {counted(len(results.dimensions), 'dimension')}"
    return f"{what}: {', '.join(f'{counts[outcome]} {outcome}' for outcome in Outcome)}."


def warnings(results: Results) -> list[str]:
    """Return what a reader must know before trusting the grid."""
    found = []
    if unsound := [name for name, experts in results.humans.items() if experts.disagree]:
        found.append(
            f"The experts disagree with each other on {listed(unsound)}. "
            "No judge can be certified there until the rubric is clear enough for people to agree."
        )
    if made := [name for name, experts in results.humans.items() if "constructed" in experts.origins]:
        where = "every dimension" if len(made) == len(results.dimensions) > 1 else listed(made)
        found.append(f"Labels that are true by construction, not experts' work, are used on {where}.")
    return found


def provisional(results: Results) -> list[str]:
    """Return a sentence that names the provisional judges and says what that means, or none."""
    names = [
        f"{judge} on {listed(dimensions)}"
        for judge, own in results.judges.items()
        if (dimensions := [name for name, result in own.items() if result.provisional])
    ]
    meaning = "Every value clears its threshold, but there is too little evidence to be sure."
    more = f"; and {counted(len(names) - 3, 'more judge')}" if len(names) > 3 else ""
    return [f"Provisional: {'; '.join(names[:3])}{more}. {meaning}"] if names else []


def method(results: Results) -> str:
    least = min((each.risk for own in results.judges.values() for each in own.values()), default=RISK)
    tried = f" {results.tries} judges were tried." if results.tries > 1 else ""
    shared = (
        f" Variants of one judge share a risk of {2 * RISK:.0%}, so their ranges are wider." if least < RISK else ""
    )
    return METHOD + tried + shared


def reading(figure: Figure, *, percent: bool = False) -> str:
    return "–" if not isinstance(figure, Estimate) else figure.as_percent() if percent else str(figure)


def tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{name}: {count:,}" for name, count in counts.items()) or "none"


def ranking(results: Results, dimension: str) -> ReportTable:
    header = ["Judge", "n", results.dimensions[dimension].coefficient.capitalize(), "Against the best"]
    rows = []
    for rank in results.ranking[dimension]:
        result = results.judges[rank.judge][dimension]
        figures = [reading(rank.agreement), reading(rank.against_the_best)]
        rows.append([rank.judge, f"{result.n:,}", *figures])
    return ReportTable("Ranking", header, rows)


def experts(results: Results, dimension: str) -> ReportTable:
    header = [
        "Expert",
        "Shared items",
        f"{coefficient_of(results.dimensions[dimension].kind).name.capitalize()} with the others",
    ]
    figures = results.humans[dimension].against_the_rest
    return ReportTable(
        "Each expert against the rest", header, [[name, f"{f.n:,}", reading(f)] for name, f in figures.items()]
    )


def asides(judge: str, result: JudgeResult) -> list[str]:
    """Return what was left out of a judge's measurement, how steady its samples are, and what review would gain."""
    lines = []
    if left_out := exclusions(result).rows:
        lines.append(f"{judge}, left out: {'; '.join(f'{reason} ({count})' for reason, count in left_out)}.")
    if result.self_consistency:
        lines.append(f"{judge}, alpha between its own samples: {_steadiness(result.self_consistency)}.")
    if result.status is Outcome.REJECTED and result.review and result.review.share_needed:
        lines.append(f"{judge}, with review: {result.review.summary}")
    return lines


def _steadiness(samples: Consistency) -> str:
    return f"{samples.alpha}; {samples.unanimous:,} of {samples.items:,} unanimous"


def expert_notes(results: Results, dimension: str) -> str:
    panel = results.humans[dimension]
    raw = f" Raw agreement {reading(panel.raw_agreement, percent=True)}." if panel.raw_agreement.value else ""
    left_out = f" Labels left out: {tally(panel.labels_left_out)}." if panel.labels_left_out else ""
    return panel.summary + raw + left_out


def finding(check: Check) -> Advice:
    """Return what a check found, and what would settle it if it is open."""
    return Advice(t"{check.summary}. {check.remedy}" if check.status is Status.INCONCLUSIVE else check.summary)


def other_metrics(name: CheckName, check: Check) -> list[str]:
    """Return the first few of a check's metrics that its summary leaves out. Slices have a table of their own."""
    others = [str(measure) for measure in check.measures if str(measure) not in check.summary]
    return [] if name is CheckName.SLICES else others[:8]


def checks(result: JudgeResult) -> ReportTable:
    rows = []
    for name, check in result.checks.items():
        others = "; ".join(other_metrics(name, check))
        found = f"{finding(check).removesuffix('.')}. Also {others}" if others else finding(check)
        rows.append([name.replace("_", "-"), check.status.replace("_", " "), found])
    return ReportTable("Checks", ["Check", "Result", "Found"], rows)


def figures(result: JudgeResult) -> ReportTable:
    named = {
        "Kappa": reading(result.kappa),
        "Weighted kappa": reading(result.weighted_kappa),
        "Alpha": reading(result.alpha),
        "Gwet’s AC1": reading(result.ac1),
        "Raw agreement": reading(result.raw_agreement, percent=True),
        "Rank correlation": reading(result.rank_correlation),
        "Same in both orders": reading(result.order_consistency, percent=True),
    }
    if samples := result.self_consistency:
        named["Alpha between its samples"] = _steadiness(samples)
    return ReportTable("Figures", ["Figure", "Value"], [[name, value] for name, value in named.items() if value != "–"])


def by_length(result: JudgeResult) -> ReportTable:
    rows = [[half.name, f"{half.items:,}", f"{half.experts:.0%}", f"{half.judge:.0%}"] for half in result.by_length]
    what = "How often b wins" if any(half.name == B_LONGER for half in result.by_length) else "Mean grade"
    return ReportTable(f"{what}, by length", ["", "n", "Experts", "Judge"], rows)


def levels_in_use(result: JudgeResult, most: int | None = 12) -> list[int]:
    """Return the places in the confusion table of the commonest levels that either side gave, in order."""
    counts = result.confusion.counts if result.confusion else []
    used = [sum(counts[index]) + sum(row[index] for row in counts) for index in range(len(counts))]
    return sorted(index for index in sorted(range(len(used)), key=lambda index: -used[index])[:most] if used[index])


def confusion(result: JudgeResult) -> ReportTable:
    """Return the confusion table for the levels in use, with each one's recall and precision."""
    if result.confusion is None:
        return ReportTable("", [], [])
    levels, counts, classes = result.confusion.levels, result.confusion.counts, result.confusion.classes
    shown = levels_in_use(result)
    rows = [
        [
            levels[row],
            *(f"{counts[row][column]:,}" for column in shown),
            reading(classes[levels[row]].recall, percent=True),
            reading(classes[levels[row]].precision, percent=True),
        ]
        for row in shown
    ]
    cut = ", for the twelve commonest levels" if shown != levels_in_use(result, None) else ""
    return ReportTable(
        f"Experts (rows) against the judge (columns){cut}",
        ["", *(levels[i] for i in shown), "Recall", "Precision"],
        rows,
    )


def slices(result: JudgeResult) -> ReportTable:
    measures = sorted(result.checks[CheckName.SLICES].measures, key=lambda measure: measure.figure.value or 0)
    rows = [[measure.name, f"{measure.figure.n:,}", reading(measure.figure)] for measure in measures[:20]]
    return ReportTable(
        "Slices" if len(measures) <= 20 else "The twenty weakest slices", ["Tag", "n", "Agreement"], rows
    )


def on_dev(result: JudgeResult) -> ReportTable:
    """Return how a judge does on dev and on each failure mode. That guides revising, and certifies nothing."""
    rows = [
        [
            each.mode or "All dev items",
            f"{each.n:,}",
            f"{each.agreed:,}",
            f"{each.failures_caught:,} of {each.experts_failed:,}" if each.experts_failed else "–",
        ]
        for each in result.dev_slices
    ]
    title = "On dev, which guides revising and certifies nothing"
    return ReportTable(title, ["Failure mode", "n", "Judge agrees", "Failures caught"], rows)


def exclusions(result: JudgeResult) -> ReportTable:
    """Return what was left out, and why. A judge's scores are not verdicts yet, but neither are they missing."""
    reasons = {} if result.score else result.exclusions
    rows = [[reason, f"{count:,}"] for reason, count in reasons.items()]
    rows += [[f"samples off the scale: {quoted(text, 40)}", f"{count:,}"] for text, count in result.off_scale.items()]
    rows += [[f"samples in error: {shortened(cause, 200)}", f"{count:,}"] for cause, count in result.errors.items()]
    if result.answered_where_experts_could_not:
        rows.append(
            ["judge gave a value where experts said unknown or n/a", f"{result.answered_where_experts_could_not:,}"]
        )
    return ReportTable("Left out", ["Reason", "Count"], rows)


def details(result: JudgeResult) -> Iterator[ReportTable]:
    return (
        table
        for make in (checks, on_dev, figures, confusion, by_length, slices, exclusions)
        if (table := make(result)).rows
    )


def disagreement(found: Disagreement) -> str:
    each = (
        f" ({', '.join(f'{name}: {label}' for name, label in found.labels.items())})" if len(found.labels) > 1 else ""
    )
    return f"{found.item_id}: experts {found.reference}{each}, judge {found.verdict}"


def excerpt(results: Results, found: Disagreement) -> list[tuple[str, str]]:
    """The ends of an item and the reasons given, each cut short, for the forms that have little room."""
    sections = results.items[found.item_id]
    parts = [*(sections if len(sections) <= 4 else [sections[0], *sections[-3:]]), *reasons(found)]
    return [(title, shortened(text, 240)) for title, text in parts]


def reasons(found: Disagreement) -> list[tuple[str, str]]:
    said = [(EXPLANATION, found.explanation)] if found.explanation else []
    return said + [(NOTE, note) for note in found.notes]
