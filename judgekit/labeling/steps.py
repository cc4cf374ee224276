"""The steps from an empty project to a report, and which of them the lead has come to."""

from dataclasses import dataclass
from enum import StrEnum

from judgekit.core.errors import counted, listed
from judgekit.labeling import access
from judgekit.labeling.assignments import AssignmentIndex
from judgekit.labeling.freshness import LastReport
from judgekit.store import items
from judgekit.store.database import Store
from judgekit.store.judges import judge_names

# With fewer labelled items the gate decides nothing, whatever they say.
ENOUGH_TO_BEGIN = 20


class Action(StrEnum):
    """What a step asks the lead to do."""

    IMPORT = "import"
    WRITE_RUBRIC = "write a rubric"
    GROUP_NOTES = "group notes"
    INVITE = "invite"
    WATCH = "watch"
    ADD_JUDGE = "add a judge"
    CALIBRATE = "calibrate"
    READ_REPORT = "read the report"
    REVISE = "revise"


@dataclass(frozen=True)
class Step:
    title: str
    done: bool
    state: str
    """Where it stands, in a sentence or two."""
    action: Action


def steps(board: AssignmentIndex, store: Store, report: LastReport | None) -> list[Step]:
    """Return the steps in order. The first that is not done is the one to take."""
    count, judges = items.count(store), judge_names(board.config, store)
    have_items = f"{counted(count, 'item')}." if count else "A sheet, a log, or a file of transcripts."
    have_judges = f"{listed(judges)}." if judges else "The model, or the recorded verdicts, that you hope can grade."
    labelled = len(set().union(*(board.touched[person] for person in board.names)))
    invited = any(link.role == access.EXPERT for link in access.people(store).values())
    rubric, labels = _rubric(board, reading=invited or labelled > 0), _labels(board, labelled, invited=invited)
    return [
        Step("Bring in what is to be graded", count > 0, have_items, Action.IMPORT),
        *((labels, rubric) if rubric.action is Action.GROUP_NOTES else (rubric, labels)),
        Step("Add a judge", bool(judges), have_judges, Action.ADD_JUDGE),
        *_measuring(report),
    ]


def _rubric(board: AssignmentIndex, *, reading: bool) -> Step:
    title, rubric = "Say what to grade it on", board.config.rubric
    if not rubric.is_first_reading:
        state = f"{counted(len(rubric.dimensions), 'question')}: {listed(rubric.by_name)}."
        return Step(title, True, state, Action.WRITE_RUBRIC)
    if reading:
        return Step(title, False, "Group the experts’ notes, and turn each group into a question.", Action.GROUP_NOTES)
    state = "Write your questions. Or let experts read the items first, and make the questions from their notes."
    return Step(title, False, state, Action.WRITE_RUBRIC)


def _labels(board: AssignmentIndex, labelled: int, *, invited: bool) -> Step:
    enough = labelled >= ENOUGH_TO_BEGIN or 0 < labelled == len(board.entries)
    state = f"{labelled:,} of {counted(len(board.entries), 'item')} labelled."
    state += f" It takes {ENOUGH_TO_BEGIN} to begin with." * (not enough)
    if not labelled and not invited:
        state = "Send each expert a link, or label them yourself."
    return Step("Have experts label", enough, state, Action.WATCH if invited or labelled else Action.INVITE)


def _measuring(report: LastReport | None) -> list[Step]:
    measure, decide = "Measure the judge against the experts", "Get a certified judge for each question"
    if report is None or report.outdated or not report.statuses:
        state = "The report is out of date." if report and report.outdated else "Calibrating gives a report."
        return [
            Step(measure, False, state, Action.CALIBRATE),
            Step(decide, False, "The report says whether it may stand in for the experts.", Action.READ_REPORT),
        ]
    found: dict[str, set[str]] = {}
    for own in report.statuses.values():
        for dimension, status in own.items():
            found.setdefault(dimension, set()).add(status)
    left = {dimension: own for dimension, own in found.items() if "certified" not in own}
    if rejected := [dimension for dimension, own in left.items() if own == {"rejected"}]:
        last = Step(decide, False, f"Rejected on {listed(rejected)}. See where it goes wrong.", Action.REVISE)
    elif left:
        last = Step(decide, False, f"Not settled on {listed(left)}. The report says what it takes.", Action.READ_REPORT)
    else:
        last = Step(decide, True, f"Certified on {listed(found)}.", Action.READ_REPORT)
    return [Step(measure, True, "The report is up to date.", Action.READ_REPORT), last]
