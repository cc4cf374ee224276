"""The release decision: rules in layers, never an average."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from judgekit.core.errors import counted, listed
from judgekit.release.checks import FAIL, INVARIANTS, UNKNOWN
from judgekit.release.comparison import SIGNIFICANT, SIGNIFICANT_COST, drops, rise
from judgekit.release.figures import Figures, Rate, trials_of
from judgekit.release.grading import Graders, Result
from judgekit.release.rules import Release
from judgekit.release.runs import CAP, CRASH, UNRECORDED

PASSES, BLOCKED, UNDECIDED = "pass", "blocked", "undecided"

_NO_MATTER = {"cost": 0, "seconds": 0.1}  # smaller rises are the clock's noise, whatever their ratio


class Side(NamedTuple):
    results: list[Result]
    figures: Figures


@dataclass(frozen=True)
class Rule:
    layer: str
    name: str
    status: str
    old: str = ""
    new: str = ""
    limit: str = ""
    why: str = ""
    """For a rule that does not pass."""


def decide(graders: Graders, new: Side, old: Side | None, cases: Collection[str]) -> tuple[str, list[Rule]]:
    release = graders.release
    rules = [
        *_mandatory(release, new, old, graders.unavailable),
        *_comparative(release, new, old),
        *_operating(release, new, old),
        *_evidence(graders, new, old, cases),
    ]
    statuses = {rule.status for rule in rules}
    return next((status for status in (BLOCKED, UNDECIDED) if status in statuses), PASSES), rules


def amount(what: str, value: float | None) -> str:
    return "–" if value is None else {"cost": "${:.4g}", "seconds": "{:.3g} s"}.get(what, "{:.3g}").format(value)


def _mandatory(release: Release, new: Side, old: Side | None, unavailable: Mapping[str, str]) -> Iterator[Rule]:
    def shown(rate: Rate | None) -> str:
        if rate is None or rate.failure_rate.value is None:
            return "–"
        return f"{rate.failed:,} of {rate.failure_rate.n:,}" + (
            f" ({rate.failure_rate.value:.1%})" if rate.failed else ""
        )

    invariants = [name for name in INVARIANTS if name in new.figures.rates]
    for name, limit in (dict(release.max_failure_rate) | dict.fromkeys([*invariants, *release.critical], 0.0)).items():
        rate, status, why = new.figures.rates.get(name), UNDECIDED, ""
        if rate and (rate.failure_rate.value or 0) > limit + 1e-12:
            status, why = BLOCKED, f"{name} failed on {shown(rate)}{_example(new.results, name, FAIL)}"
        elif rate is None or name in unavailable:
            why = unavailable.get(name, f"nothing was graded on {name}").removesuffix(".")
        elif rate.unknown > (release.max_unknown * rate.total if limit else 0):
            why = f"{name} is unknown on {rate.unknown:,} of {rate.total:,}{_example(new.results, name, UNKNOWN)}"
        elif limit and rate.failure_rate.n * limit < 1:
            why = f"{counted(rate.failure_rate.n, 'verdict')} on {name} cannot show a rate under {limit:.1%}"
        else:
            status = PASSES
        before = shown(old.figures.rates.get(name)) if old else ""
        yield Rule(
            "mandatory", f"failures of {name}", status, before, shown(rate), f"{limit:.1%}" if limit else "0", why
        )


def _example(results: list[Result], name: str, verdict: str) -> str:
    for result in results:
        for finding in result.findings if not result.run.hidden else ():
            if (finding.name, finding.verdict) == (name, verdict):
                return f", such as {result.run.item.id}" + (
                    f": {finding.reason.strip().removesuffix('.')}" if finding.reason else ""
                )
    return ", all in the holdout"


def _comparative(release: Release, new: Side, old: Side | None) -> Iterator[Rule]:
    if release.min_success is not None:
        before, after = (side and side.figures.success.value for side in (old, new))
        shown = [f"{value:.1%}" if isinstance(value, float) else "" for value in (before, after)]
        low = isinstance(after, float) and after < release.min_success - 1e-12
        status = BLOCKED if low else PASSES if isinstance(after, float) else UNDECIDED
        why = "" if status == PASSES else f"success is {shown[1] or 'not known'}, and must be {release.min_success:.0%}"
        yield Rule("comparative", "least success", status, shown[0], shown[1], f"{release.min_success:.0%}", why)
    categories = {result.run.case_id: result.run.category for result in new.results}
    for change in drops(trials_of(old.results), trials_of(new.results), categories) if old else ():
        before_, after_, fell = f"{change.old:.1%}", f"{change.new:.1%}", change.chance <= SIGNIFICANT
        why = f"{change.name} fell from {before_} to {after_} on {change.cases:,} cases (p = {change.chance:.2g})"
        gone = change.name.startswith("success") and change.new == 0 and change.old >= 0.75 and change.cases >= 3
        status = BLOCKED if fell else UNDECIDED if gone else PASSES
        why = why if fell else f"{why}, too few to be sure: add cases" * gone
        yield Rule("comparative", change.name, status, before_, after_, "no significant drop", why)


def _operating(release: Release, new: Side, old: Side | None) -> Iterator[Rule]:
    for what, slack in _NO_MATTER.items():
        most, ratio, mean = (
            getattr(release, f"max_{what}"),
            getattr(release, f"max_{what}_ratio"),
            getattr(new.figures, what),
        )
        before = getattr(old.figures, what) if old else None
        row = amount(what, before) if old else "", amount(what, mean)
        compared = old and (before is not None or f"max_{what}_ratio" in release.model_fields_set)
        needed = {"runs": new if most or compared else None, "baseline runs": old if compared else None}
        if lacking := [title for title, side in needed.items() if side and _lack(side, what) > release.max_unknown]:
            yield Rule(
                "operating", f"{what} of a run", UNDECIDED, *row, "", f"the {lacking[0]} do not give their {what}"
            )
            continue
        if most and mean is not None:
            why = f"{what} of a run is {row[1]}, over {amount(what, most)}" * (mean > most)
            yield Rule("operating", f"{what} of a run", BLOCKED if why else PASSES, *row, amount(what, most), why)
        if change := old and rise(what, old.results, new.results):
            row = amount(what, change.old), amount(what, change.new)
            over, sure = (
                change.new > max(ratio * change.old * (1 + 1e-9), change.old + slack),
                change.chance <= SIGNIFICANT_COST,
            )
            why = f"{what} of a run rose from {row[0]} to {row[1]}{'' if sure else ', which may be luck'}" * over
            status = PASSES if not over else BLOCKED if sure else UNDECIDED
            yield Rule("operating", f"{what} against the baseline", status, *row, f"{ratio:g}×", why)


def _lack(side: Side, what: str) -> float:
    return sum(getattr(result.run, what) is None for result in side.results) / len(side.results)


def _evidence(graders: Graders, new: Side, old: Side | None, cases: Collection[str]) -> Iterator[Rule]:
    def lack(name: str, why: str) -> Rule:
        return Rule("evidence", name, UNDECIDED, why=why)

    release, figures = graders.release, new.figures
    yield from (lack(name, why.removesuffix(".")) for name, why in graders.unavailable.items())
    if not figures.rates:
        yield lack(
            "something to grade by", "nothing was graded: give --cases, or graders or certificates in release.yaml"
        )
    if unrun := sorted(set(cases) - {result.run.case_id for result in new.results}):
        yield lack("every case is run", f"there is no run of {counted(len(unrun), 'case')} ({listed(unrun, 5)})")
    # With nothing to hold success to, an agent that cannot even run would otherwise pass.
    stops = Counter(result.run.stop_reason for result in new.results)
    unruled = old is None and release.min_success is None
    if unruled and (stops[CRASH] > release.max_unknown * figures.runs or stops[CRASH] + stops[CAP] == figures.runs):
        example = _example(new.results, "finished", FAIL) if stops[CRASH] else ""
        yield lack("runs finish", f"{stops[CRASH] + stops[CAP]:,} of {figures.runs:,} runs did not finish{example}")
    if missed := [result for result in new.results if result.run.stop_reason == UNRECORDED]:
        why = (
            f"{counted(len(missed), 'run')} stopped at a call with no recording{_example(missed, 'finished', UNKNOWN)}"
        )
        yield lack("every call is recorded", f"{why}. Record again, or choose --on-miss")
    for side, title in [(new, "runs"), *([(old, "baseline runs")] if old else [])]:
        if unknown := [result for result in side.results if result.deciding and result.verdict == UNKNOWN]:
            share, name = len(unknown) / side.figures.runs, unknown[0].deciding.name if unknown[0].deciding else ""
            why = f"{share:.0%} of the {title} could not be graded{_example(unknown, name, UNKNOWN)}" * (
                share > release.max_unknown
            )
            yield Rule(
                "evidence",
                f"unknown {title}",
                UNDECIDED if why else PASSES,
                "",
                f"{share:.1%}",
                f"{release.max_unknown:.0%}",
                why,
            )
    for name in graders.dimensions.keys() - {*release.critical, *release.max_failure_rate}:
        if (rate := figures.rates.get(name)) and rate.unknown > release.max_unknown * rate.total:
            yield lack(
                f"verdicts on {name}",
                f"{name} is unknown on {rate.unknown:,} of {rate.total:,}{_example(new.results, name, UNKNOWN)}",
            )
    trials = trials_of(new.results)
    compared = len(trials.keys() & trials_of(old.results).keys()) if old else len(trials)
    if trials and (old or release.min_success is not None):
        why = f"{counted(compared, 'case')} {'in common with the baseline ' * bool(old)}is too few" * (
            compared < release.min_cases
        )
        yield Rule(
            "evidence", "cases", UNDECIDED if why else PASSES, "", f"{compared:,}", f"{release.min_cases} or more", why
        )
