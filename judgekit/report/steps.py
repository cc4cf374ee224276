"""The one thing to do after a calibration. Its commands are data, which each front end words for itself."""

from collections import Counter
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from judgekit.agreement.estimate import Estimate
from judgekit.calibration.gate import Outcome
from judgekit.calibration.results import Results
from judgekit.certificates.files import certificate_path
from judgekit.core.errors import listed
from judgekit.core.remedies import Advice, Command, Option, Text, joined
from judgekit.core.thresholds import CheckName
from judgekit.report.answer import Choice, choices, has_only_dev, looks_poor

_RANKS_WELL = 0.6


def next_step(results: Results) -> Advice:
    """Return what would bring a dimension its first certified judge; or, if all have one, how to use it."""
    return Advice(_next_step(results))


def align_command(sheet: object, **options: object) -> str:
    """Return the command that aligns on what `calibrate` was given, or "" if that has a DataFrame or a function."""
    if not isinstance(sheet, str | PathLike | None):
        return ""
    steps: list[Command | Option] = [Command("align", str(sheet or ""))]
    for name, given in options.items():
        if isinstance(given, Mapping):
            steps += (Option(name, value, key) for key, value in given.items())
            continue
        for value in given if isinstance(given, list | tuple) else [given]:
            if not isinstance(value, str | PathLike | None):
                return ""
            steps += [Option(name, str(value))] if value else []
    return Advice(joined(" ", steps))


def _next_step(results: Results) -> Text:
    if results.revoked:
        stop = f"Stop using {listed(results.judges)} on {listed(results.revoked)}."
        return t"{stop} Improve it or label newer items, and then: {Command('calibrate')}"
    if results.remedy:
        return t"{results.remedy} Then calibrate again."
    if unsound := [name for name, experts in results.humans.items() if experts.disagree]:
        return f"Sharpen the criteria of {listed(unsound)}, where the experts disagree, and label again."
    chosen = choices(results)
    if left := [each for each in chosen.values() if not each.certified]:
        return _towards_a_certificate(results, min(left, key=_effort))
    if ungraded := [name for name in results.dimensions if name not in chosen]:
        how = t": {Command('import verdicts', 'FILE')}" if results.in_project else "."
        return t"Add a judge of {listed(ungraded)}, or its recorded verdicts{how}"
    [(judge, _)] = Counter(each.judge for each in chosen.values()).most_common(1)
    return _use(results, next(each for each in chosen.values() if each.judge == judge))


def _effort(choice: Choice) -> tuple[bool, bool, bool]:
    result = choice.result
    return not (result.score or _is_inverted(choice)), not result.provisional, looks_poor(result)


def _is_inverted(choice: Choice) -> bool:
    return isinstance(choice.result.agreement, Estimate) and choice.result.agreement.high < 0


def _towards_a_certificate(results: Results, choice: Choice) -> Text:
    name, judge, result, _ = choice
    on = f" on {name}" if len(results.dimensions) > 1 else ""
    named = results.in_project or results.align_command
    align = t"{'' if named else ', with the same input'}: {results.align_command or Command('align')}"
    if result.score and results.humans[name].items:
        return t"Fit a threshold to the scores of {judge}{on}{align}"
    if _is_inverted(choice):
        return f"{judge} says the opposite of the experts{on}. If it answers the other way round, swap its values."
    if not looks_poor(result):
        return _more_evidence(results, choice, on)
    fits = judge in results.live or (result.rank_correlation.value or 0) > _RANKS_WELL
    if result.cause is CheckName.AGREEMENT and fits and not any("+" in each for each in results.judges):
        return t"Fit {judge} to your experts’ labels{on}{align}"
    if result.cause and result.examples.get(result.cause):
        return f"Read the examples of the {result.cause} check that {judge} fails{on}, and change its prompt or model."
    if result.cause is CheckName.COVERAGE:
        return f"Read why {judge} leaves items unanswered{on}, under “Left out”, and change its prompt or model."
    return f"Read where {judge} disagrees with the experts{on}, and improve the judge or the criteria."


def _more_evidence(results: Results, choice: Choice, on: str) -> Text:
    _, judge, result, _ = choice
    step = t"{judge} is still undecided{on}. {result.remedy}"
    if has_only_dev(result) and results.in_project:
        return t"{step} To import them: {Command('import', 'FILE')}"
    if result.more_labels:
        step += t" To label them: {Command('label')}" if results.in_project else t" Then calibrate again."
    own = (each for each in results.judges[judge].values() if each.graded)
    if judge in results.live and all(each.provisional or each.status is Outcome.CERTIFIED for each in own):
        load = Command("load", _certificate(results, judge), Option("provisional"))
        return t"{step}{'.' * bool(result.more_labels)} Until then you can use it as provisional: {load}"
    return step


def _use(results: Results, choice: Choice) -> Text:
    name, judge, *_ = choice
    if results.home is None:
        return t"Keep using {judge}. For a certificate that CI can check, calibrate with: {Option('out', 'DIR')}"
    everywhere = all(each.status is Outcome.CERTIFIED for each in results.judges[judge].values() if each.graded)
    path, only = _certificate(results, judge), None if everywhere else Option("dimensions", name)
    if judge in results.live:
        return t"Put {judge} to work: {Command('load', path, only)}"
    return (
        t"Keep using {judge} as you run it now, and have CI check that it still holds: {Command('check', path, only)}"
    )


def _certificate(results: Results, judge: str) -> str:
    return certificate_path(results.home or Path(), judge).as_posix()
