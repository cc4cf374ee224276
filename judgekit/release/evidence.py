"""The rules that leave a release undecided because too little was run or graded."""

from collections import Counter
from collections.abc import Collection, Iterator

from judgekit.core.errors import counted, listed
from judgekit.core.remedies import Option, Text
from judgekit.release.checks import FAIL, UNKNOWN
from judgekit.release.comparison import drops, evaluations
from judgekit.release.grading import Graders
from judgekit.release.metrics import trials_of
from judgekit.release.rules import APART_RISK, Release
from judgekit.release.ruling import PASSES, UNDECIDED, Layer, Rule, Side, example
from judgekit.release.runs import CAP, CRASH, UNRECORDED, USER_FAILED
from judgekit.release.summary import WORTH_SAYING
from judgekit.release.wording import percent, stated


def evidence_rules(graders: Graders, new: Side, old: Side | None, cases: Collection[str]) -> Iterator[Rule]:
    """Yield a rule for each gap in the evidence. None of them blocks."""
    yield from (_gap(name, why) for name, why in graders.unavailable.items())
    yield from () if graders.unavailable else _something_decides(graders, new, old)
    if unrun := sorted(set(cases) - {result.run.case_id for result in new.results}):
        yield _gap("every case is run", f"there is no run of {counted(len(unrun), 'case')} ({listed(unrun, 5)})")
    yield from _runs_finish(graders.release, new, old)
    for side, title in [(new, "runs"), *([(old, "baseline runs")] if old else [])]:
        yield from _needed_fields(side, title)
        yield from _unknown_runs(graders.release, side, title)
        yield from _unknown_verdicts(graders, side, baseline=side is old)
    yield from _enough_cases(graders, new, old)
    yield from _baselines_agree(graders, old) if old else ()


def _gap(name: str, why: Text) -> Rule:
    return Rule(Layer.EVIDENCE, name, UNDECIDED, why=why)


def _something_decides(graders: Graders, new: Side, old: Side | None) -> Iterator[Rule]:
    """Object where nothing was graded, or where a judged dimension fails and no rule could act on that."""
    release, rates = graders.release, new.metrics.rates
    if not rates:
        remedy = t"give {Option('cases', '')}, or graders or certificates in release.yaml"
        yield _gap("something to grade by", t"nothing was graded: {remedy}")
    elif not (old or release.ruled or release.min_success is not None or any(each.verdict for each in new.results)):
        judged = {name: rate for name, rate in rates.items() if name in graders.dimensions}
        if any(rate.failed for rate in judged.values()) or not any(rate.failure_rate.n for rate in judged.values()):
            remedy = t"Give {Option('baseline', '')}, or set required or max_failure_rate"
            yield _gap("a rule to decide by", t"no rule applies to {listed(rates)}. {remedy}")
    elif old is None and release.min_success != 0:
        for name in sorted(graders.dimensions.keys() & rates.keys() - set(release.ruled)):
            if ((rates[name].corrected or rates[name].failure_rate).low or 0) > WORTH_SAYING:
                cause = (
                    f"{name} surely fails over {WORTH_SAYING:.0%} of the time, and no rule says how much is too much"
                )
                yield _gap(f"a rule for {name}", t"{cause}. Give {Option('baseline', '')}, or set max_failure_rate")


def _runs_finish(release: Release, new: Side, old: Side | None) -> Iterator[Rule]:
    # With nothing to hold success to, an agent that cannot even run would otherwise pass.
    stops, runs = Counter(each.run.stop_reason for each in new.results if not each.run.out_of_turns), new.metrics.runs
    unfinished = stops[CRASH] + stops[CAP]
    if old is None and not release.min_success and (stops[CRASH] > release.max_unknown * runs or unfinished == runs):
        such_as = example(new.results, "finished", FAIL) if stops[CRASH] else ""
        yield _gap("runs finish", f"{unfinished:,} of {runs:,} runs did not finish{such_as}")
    if missed := [result for result in new.results if result.run.stop_reason == UNRECORDED]:
        why = f"{counted(len(missed), 'run')} stopped at a call with no recording{example(missed, 'finished', UNKNOWN)}"
        yield _gap("every call is recorded", t"{why}. Record again, or choose {Option('on_miss', '')}")
    cut_short = [each for each in new.results if each.run.stop_reason == USER_FAILED or each.run.user_left_early]
    decided = trials_of(new.results)
    if lost := [each for each in cut_short if each.run.case_id not in decided and each.verdict is UNKNOWN]:
        cases = counted(len({each.run.case_id for each in lost}), "case")
        why = f"no conversation of {cases} could be graded{example(lost, 'finished', UNKNOWN)}"
        yield _gap("every conversation is played", f"{why}. Run more trials, or choose another simulator")


def _needed_fields(side: Side, title: str) -> Iterator[Rule]:
    """Object to any run that a judge could not grade for want of a field. A crashed run has failed regardless."""
    finished = [result for result in side.results if result.run.stop_reason != CRASH]
    for (field, judge), count in Counter(pair for result in finished for pair in result.missing.items()).items():
        cause = f"{judge} was measured with each item's {field}, and did not grade {count:,} of {side.metrics.runs:,} "
        cause += f"{title} that lack it"
        remedy = t"Record it in each run, or name its column: {Option('columns', 'NAME', key=field)}"
        yield Rule(Layer.EVIDENCE, f"{field} of the {title}", UNDECIDED, why=t"{cause}. {remedy}")


def _unknown_runs(release: Release, side: Side, title: str) -> Iterator[Rule]:
    unknown = [result for result in side.results if result.verdict is UNKNOWN]
    if unknown and (first := unknown[0].deciding):
        share = len(unknown) / side.metrics.runs
        why = f"{percent(share)} of the {title} could not be graded{example(unknown, first.name, UNKNOWN)}"
        status, why = (UNDECIDED, why) if share > release.max_unknown else (PASSES, "")
        yield Rule(
            Layer.EVIDENCE,
            f"unknown {title}",
            status,
            "",
            percent(share, release.max_unknown),
            stated(release.max_unknown),
            why,
        )


def _unknown_verdicts(graders: Graders, side: Side, *, baseline: bool) -> Iterator[Rule]:
    """Object to a dimension or a limited check with too many unknown verdicts: they could hide a drop."""
    release, where = graders.release, " in the baseline" * baseline
    for name in dict.fromkeys([*graders.dimensions, *(() if baseline else release.max_failure_rate)]):
        if (rate := side.metrics.rates.get(name)) and rate.unknown > release.max_unknown * rate.total:
            why = f"{name} is unknown on {rate.unknown:,} of {rate.total:,}{where}"
            yield _gap(f"verdicts on {name}{where}", why + example(side.results, name, UNKNOWN))


def _enough_cases(graders: Graders, new: Side, old: Side | None) -> Iterator[Rule]:
    """Hold a comparison, or `min_success`, to `min_cases`. Where no run has a verdict, judged cases are counted."""
    release, by_success = graders.release, bool(trials_of(new.results))

    def cases(side: Side) -> set[str]:
        if by_success:
            return set(trials_of(side.results))
        return {each.run.case_id for each in side.results if any(f.name in graders.dimensions for f in each.findings)}

    if cases(new) and (old or release.min_success):
        count = len(cases(new) & cases(old) if old else cases(new))
        why = f"{counted(count, 'case')} {'in common with the baseline ' * bool(old)}is too few"
        status, why = (UNDECIDED, why) if count < release.min_cases else (PASSES, "")
        yield Rule(Layer.EVIDENCE, "cases", status, "", f"{count:,}", f"{release.min_cases} or more", why)


def _baselines_agree(graders: Graders, old: Side) -> Iterator[Rule]:
    """Object to baselines that differ from each other: the mean of a good and a bad version would hide a drop."""
    if len(parts := evaluations(old.results)) < 2:
        return
    changes = [
        (change, part[0].run)
        for part in parts
        for rest in [[result for other in parts if other is not part for result in other]]
        for change in drops(rest, part, graders.dimensions, or_rises=True)
    ]
    apart = [(change, run) for change, run in changes if change.chance <= APART_RISK / len(parts)]
    why = ""
    if apart:
        change, run = max(apart, key=lambda each: abs(each[0].old - each[0].new))
        why = f"the baselines differ: {change.name} is {change.shown(change.new)} in "
        why += f"{run.source or f'baseline {run.evaluation + 1}'}, and {change.shown(change.old)} in the rest. "
        why += "Give only evaluations of the version to compare with"
    yield Rule(
        Layer.EVIDENCE, "baselines agree", UNDECIDED if apart else PASSES, "", f"{len(parts)} baselines", "", why
    )
