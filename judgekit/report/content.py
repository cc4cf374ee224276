"""What the report says, in words and tables that each form lays out in its own way."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from judgekit.agreement.anytime import RISK
from judgekit.agreement.estimate import Estimate, Figure
from judgekit.calibration.checks.decision import Status
from judgekit.calibration.evidence import coefficient_of
from judgekit.calibration.gate import Outcome
from judgekit.calibration.results import B_LONGER, Consistency, Disagreement, JudgeResult, Results
from judgekit.core.errors import counted, listed, quoted, shortened
from judgekit.core.thresholds import CheckName

METHOD = (
    "A check passes when the whole range clears its threshold, and fails when the whole range misses it. "
    "Those ranges hold however often you calibrate: each end has at most a 5% risk of ever being wrong. "
    "Ranges that decide no pass are 90% intervals."
)

_RANKS_WELL = 0.6


class ReportTable(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def status_word(result: JudgeResult) -> str:
    return "not graded" if not result.graded else f"{result.status}{' (provisional)' * result.provisional}"


def graded(results: Results, dimension: str) -> dict[str, JudgeResult]:
    """The judges that grade it."""
    return {judge: row[dimension] for judge, row in results.judges.items() if row[dimension].graded}


def headline(results: Results) -> str:
    counts = Counter(each.status for name in results.dimensions for each in graded(results, name).values())
    what = f"{counted(len(results.judges), 'judge')} × {counted(len(results.dimensions), 'dimension')}"
    return f"{what}: {', '.join(f'{counts[outcome]} {outcome}' for outcome in Outcome)}."


def warnings(results: Results) -> list[str]:
    """What a reader must know before trusting the grid."""
    found = []
    if unsound := [name for name, experts in results.humans.items() if experts.disagree]:
        found.append(
            f"The experts disagree with each other on {listed(unsound)}. "
            "No judge can be certified there until the rubric is clear enough for people to agree."
        )
    if made := [name for name, experts in results.humans.items() if "constructed" in experts.origins]:
        found.append(f"Labels that are true by construction, not experts' work, are used on {listed(made)}.")
    if any(result.provisional for by_dimension in results.judges.values() for result in by_dimension.values()):
        found.append("Provisional: every estimate clears its bar, but there are too few labels to be sure.")
    return found


def method(results: Results) -> str:
    least = min((each.risk for own in results.judges.values() for each in own.values()), default=RISK)
    tried = f" {results.tries} judges were tried." if results.tries > 1 else ""
    shared = (
        f" Variants of one judge share a risk of {2 * RISK:.0%}, so their ranges are wider." if least < RISK else ""
    )
    return METHOD + tried + shared


def next_step(results: Results) -> str:
    """About the dimensions that no judge is certified on yet."""
    if not results.judges:
        return "Add a judge, or its recorded verdicts."
    if results.remedy:
        return f"{results.remedy} Then calibrate again."
    if unsound := [name for name, experts in results.humans.items() if experts.disagree]:
        return f"Sharpen the criteria of {listed(unsound)}, where the experts disagree, and label again."
    by_dimension = {name: graded(results, name) for name in results.dimensions}
    left = {
        name: own
        for name, own in by_dimension.items()
        if Outcome.CERTIFIED not in (each.status for each in own.values())
    }
    every = [(judge, each) for own in left.values() for judge, each in own.items()]
    if not left:
        return "Use each judge where it is certified: judgekit.load in a harness, and judgekit check in CI."
    if opposite := [judge for judge, each in every if isinstance(each.agreement, Estimate) and each.agreement.high < 0]:
        return f"{opposite[0]} says the opposite of the experts. If it answers the other way round, swap its values."
    if any(each.provisional for _, each in every):
        return "Use it with judgekit.load(…, provisional=True). To certify it, add the labels or items asked for above."
    if any(each.status is Outcome.INCONCLUSIVE for _, each in every):
        return "Supply what the inconclusive lines ask for, and calibrate again."
    if not every:
        return f"Add a judge of {listed(left)}, or its recorded verdicts."
    if not any("+" in judge for judge, _ in every) and any(
        (each.rank_correlation.value or 0) > _RANKS_WELL for _, each in every
    ):
        return "judgekit align, which fits a judge that ranks well to your experts' scale. Then calibrate again."
    return "Read the worst disagreements, and improve the judge or the criteria."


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
    """What a short report must still say of a judge: what was left out, and how steady its samples are."""
    lines = []
    if left_out := exclusions(result).rows:
        lines.append(f"{judge}, left out: {'; '.join(f'{reason} ({count})' for reason, count in left_out)}.")
    if result.self_consistency:
        lines.append(f"{judge}, alpha between its own samples: {_steadiness(result.self_consistency)}.")
    return lines


def _steadiness(samples: Consistency) -> str:
    return f"{samples.alpha}; {samples.unanimous:,} of {samples.items:,} unanimous"


def expert_notes(results: Results, dimension: str) -> str:
    panel = results.humans[dimension]
    raw = f" Raw agreement {reading(panel.raw_agreement, percent=True)}." if panel.raw_agreement.value else ""
    left_out = f" Labels left out: {tally(panel.labels_left_out)}." if panel.labels_left_out else ""
    return panel.summary + raw + left_out


def checks(result: JudgeResult) -> ReportTable:
    rows = []
    for name, check in result.checks.items():
        others = [str(measure) for measure in check.measures if str(measure) not in check.summary]
        found = "; ".join([check.summary, *([] if name is CheckName.SLICES else others[:8])])
        remedy = f". {check.remedy}" if check.status is Status.INCONCLUSIVE else ""
        rows.append([name.replace("_", "-"), check.status.replace("_", " "), found + remedy])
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


def confusion(result: JudgeResult) -> ReportTable:
    """Only the levels in use are shown, and of those the twelve commonest."""
    if result.confusion is None:
        return ReportTable("", [], [])
    levels, counts, classes = result.confusion.levels, result.confusion.counts, result.confusion.classes
    used = [sum(counts[index]) + sum(row[index] for row in counts) for index in range(len(levels))]
    shown = sorted(index for index in sorted(range(len(levels)), key=lambda index: -used[index])[:12] if used[index])
    rows = [
        [
            levels[row],
            *(f"{counts[row][column]:,}" for column in shown),
            reading(classes[levels[row]].recall, percent=True),
            reading(classes[levels[row]].precision, percent=True),
        ]
        for row in shown
    ]
    cut = ", for the twelve commonest levels" if len(shown) < sum(map(bool, used)) else ""
    return ReportTable(
        f"Experts (rows) against the judge{cut}", ["", *(levels[i] for i in shown), "Recall", "Precision"], rows
    )


def slices(result: JudgeResult) -> ReportTable:
    measures = sorted(result.checks[CheckName.SLICES].measures, key=lambda measure: measure.figure.value or 0)
    rows = [[measure.name, f"{measure.figure.n:,}", reading(measure.figure)] for measure in measures[:20]]
    return ReportTable(
        "Slices" if len(measures) <= 20 else "The twenty weakest slices", ["Tag", "n", "Agreement"], rows
    )


def exclusions(result: JudgeResult) -> ReportTable:
    rows = [[reason, f"{count:,}"] for reason, count in result.exclusions.items()]
    rows += [[f"samples off the scale: {quoted(text, 40)}", f"{count:,}"] for text, count in result.off_scale.items()]
    rows += [[f"samples in error: {shortened(cause, 200)}", f"{count:,}"] for cause, count in result.errors.items()]
    if result.answered_where_experts_could_not:
        rows.append(
            ["judge gave a value where experts said unknown or n/a", f"{result.answered_where_experts_could_not:,}"]
        )
    return ReportTable("Left out", ["Reason", "Count"], rows)


def details(result: JudgeResult) -> Iterator[ReportTable]:
    return (
        table for make in (checks, figures, confusion, by_length, slices, exclusions) if (table := make(result)).rows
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
    said = [("The judge’s explanation", found.explanation)] if found.explanation else []
    return said + [("An expert’s note", note) for note in found.notes]
