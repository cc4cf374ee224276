"""Grading runs: by their cases' checks, then the suite's graders, then the certified judges."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

import judgekit
from judgekit.agreement.estimate import Estimate
from judgekit.certificates.certificate import Status
from judgekit.certificates.files import read_certificate
from judgekit.core.digest import digest
from judgekit.core.errors import CouldNotFinish, InputError, NotCertified, described, listed, quoted, suggestion
from judgekit.core.item import Item
from judgekit.core.remedies import Command, Option, Text
from judgekit.core.rubric import Dimension
from judgekit.judging.costs import Budget
from judgekit.judging.template import OPTIONAL
from judgekit.judging.verdict import Verdict
from judgekit.release import checks
from judgekit.release.cases import Case
from judgekit.release.checks import FAIL, PASS, UNKNOWN, Claim, Finding, Outcome
from judgekit.release.credit import GROUPS, credit
from judgekit.release.functions import resolve
from judgekit.release.needs import as_judged, judged_parts, missing_fields
from judgekit.release.rules import Release
from judgekit.release.runs import CRASH, UNRECORDED, USER_FAILED, Run


@dataclass
class Result:
    """A run with everything that was found on it."""

    run: Run
    findings: list[Finding]
    verdict: Outcome | None = UNKNOWN
    """Whether the run is a success. None if nothing that counts towards success applies to it."""
    deciding: Finding | None = None
    """The earliest failure; else what leaves the verdict unknown."""
    credit: float | None = None
    missing: dict[str, str] = field(default_factory=dict)
    """The fields that the run lacks, each with a judge that did not grade it for that reason."""
    without: dict[str, str] = field(default_factory=dict)
    """The fields that no run has, each with a judge that was measured with it and graded all the same."""

    @property
    def failures(self) -> list[Finding]:
        """The failed findings, earliest step first."""
        return sorted((each for each in self.findings if each.verdict is FAIL), key=lambda each: each.step or 10**9)


class Graders:
    """The graders and judges that the release settings name. A judge that `judgekit.load` refuses is never called."""

    def __init__(self, release: Release, folder: Path, cases: Iterable[Case], budget: Budget | None = None) -> None:
        self.release, self._budget = release, budget
        self.unavailable: dict[str, Text] = {}
        """By certificate or dimension, why there are no verdicts."""
        self.interrupted = False
        """A judge's key or quota failed."""
        self.lacking: dict[str, str] = {}
        """The fields that runs lack, each with a judge that was measured with it."""
        self.dimensions: dict[str, Dimension] = {}
        """The certified dimensions."""
        self.accuracy: dict[str, tuple[Estimate, Estimate] | None] = {}
        """For each certified dimension, its judge's sensitivity and specificity."""
        self.groups = GROUPS | release.groups
        self.judges: list[judgekit.Judge] = []
        found = {name: resolve(function, folder) for name, function in release.graders.items()}
        self._functions = {name: each.function for name, each in found.items()}
        for name in self._functions.keys() & set(checks.NAMES):
            raise InputError(
                f"In the release file, {quoted(name)} is the name of one of a case's checks.", "Rename the grader."
            )
        uncertified = {name for path in release.certificates for name in self._load(path, folder)}
        self._check_names(uncertified, cases)
        self._fingerprints: dict[str, str] = {}
        self._setup = [
            release.model_dump(exclude={"graders", "simulator", "groups"})
            | {"graders": {name: each.name for name, each in found.items()}},
            [each.code for each in found.values()],
            [each.fingerprint for each in self.judges],
        ]

    def fingerprint(self, config: Any) -> str:
        """Return a digest of a run's configuration together with the graders, judges and rules."""
        if (key := repr(config)) not in self._fingerprints:
            self._fingerprints[key] = digest([config, self._setup], 12)
        return self._fingerprints[key]

    def grade(self, runs: Sequence[Run]) -> list[Result]:
        """Return the result of each run. A judge that cannot go on is entered in `unavailable`."""
        results = [Result(run, list(self._by_code(run))) for run in runs]
        for judge in self.judges:
            try:
                self._by_judge(judge, results)
            except (CouldNotFinish, NotCertified) as error:
                self.unavailable[judge.name] = t"{error.cause} {error.remedy}"
                self.interrupted |= isinstance(error, CouldNotFinish)
        for result in results:
            self._conclude(result)
        return results

    def _load(self, path: str, folder: Path) -> set[str]:
        """Load a certificate's judge, and return the dimensions that it has but is not certified on."""
        try:
            judge = judgekit.load(folder / path, provisional=self.release.provisional)
        except NotCertified as refusal:
            self.unavailable[path] = _why_refused(refusal, folder / path)
            return set()
        self.judges.append(judge.limited(self._budget) if self._budget else judge)
        statuses = judge.certificate.dimensions if judge.certificate else {}
        certified = [name for name in judge.dimensions if not judge.provisional[name]]
        for name in certified:
            if name in self.dimensions or name in self._functions or name in checks.NAMES:
                raise InputError(f"In the release file, {path} grades {quoted(name)}, and so does something else.")
            self.dimensions[name], self.accuracy[name] = judge.rubric.by_name[name], statuses[name].pass_fail
        if not certified:
            self.unavailable[path] = f"{judge.name} is only provisional, so its rates are shown and decide nothing."
        return set(judge.rubric.by_name) - set(certified)

    def _check_names(self, uncertified: set[str], cases: Iterable[Case]) -> None:
        """Refuse a rule or a weight on something that nothing grades: a misspelt rule would guard nothing."""
        known = [*checks.NAMES, *self._functions, *self.dimensions]
        ruled = dict.fromkeys(self.release.ruled, "The release file")
        unloaded = bool(self.unavailable)
        weighed = {name: f"Case {case.id}" for case in cases for name in case.rubric if name not in self.groups}
        grouped = {name: f"The group {group}" for group, names in self.release.groups.items() for name in names}
        for name, place in (weighed | grouped | ruled).items():
            if name not in known and name not in uncertified and not unloaded:
                raise InputError(
                    f"{place}: nothing grades {quoted(name)}.",
                    suggestion(name, [*known, *(self.groups if name in weighed else ())]),
                )
            if name in ruled and name not in known:
                self.unavailable[name] = t"No judge is certified on {name}. See what that takes: {Command('status')}"
            dimension = self.dimensions.get(name)
            if name in ruled and dimension and dimension.pass_mark is None:
                raise InputError(f"In the release file, {name} has no pass_at in its rubric, so no run can fail it.")

    def _by_code(self, run: Run) -> Iterator[Finding]:
        if run.stop_reason == CRASH:
            yield Finding("finished", FAIL, str((run.item.extra or {}).get("error") or "the agent ended in an error"))
        yield from checks.check(run, run.case.expected) if run.case else ()
        for name, function in self._functions.items():
            yield from _by_function(name, function, run)

    def _by_judge(self, judge: judgekit.Judge, results: list[Result]) -> None:
        """Add a judge's findings to the results. An item that lacks a field that the judge needs is not sent."""
        shapes = {judge.rubric.by_name[name].shape for name in judge.dimensions}
        asked = [
            (result, item, missing_fields(judge, item))
            for result in results
            for item in judged_parts(judge, as_judged(result.run.item, self.release))
        ]
        for name in judge.certificate.fields if judge.certificate else ():
            # A claim's passage is its context. So that field may have been the claims' alone, which are not asked here.
            of_claims = name == "context" and any(each.shape == "claim" for each in judge.rubric.dimensions)
            given = (getattr(item, name) for _, item, _ in asked)
            if name in OPTIONAL and all(each is None for each in given) and (not of_claims or "claim" in shapes):
                self.lacking[name] = judge.name
                for result, _, missing in asked:
                    result.without |= {} if missing else {name: judge.name}
        graded = iter(judge.grade_many(item for _, item, missing in asked if not missing))
        for result, item, missing in asked:
            if missing:
                result.missing |= dict.fromkeys(missing, judge.name)
                self.lacking |= result.missing
                verdicts = dict.fromkeys(judge.dimensions, Verdict(error=f"not graded: it has no {listed(missing)}"))
            else:
                verdicts = next(graded)
            result.findings += _findings(judge, result.run.item, item, verdicts)

    def _not_the_agents_doing(self, result: Result) -> str:
        """Return why a run's outcome says nothing about the agent, or nothing if it does."""
        run = result.run
        if run.stop_reason in (UNRECORDED, USER_FAILED):
            return str((run.item.extra or {}).get("error") or "the trial was cut short")
        if run.user_left_early:  # whether it passed or failed, or only failures would drop out of the count
            return f"the simulated user left early, and {' and '.join(run.too_easy)}"
        return ""

    def _counts(self, finding: Finding) -> bool:
        """Return whether a run has to pass this to be a success."""
        return not finding.provisional and (
            finding.name in self.release.counting or finding.name not in self.dimensions
        )

    def _conclude(self, result: Result) -> None:
        """Set the result's verdict and its partial credit, which never makes a success."""
        counting = self.release.counting
        if cause := self._not_the_agents_doing(result):
            # A broken invariant stays broken. Any other failure might have been put right, but is no pass either.
            failed = [
                each
                if each.name in checks.INVARIANTS
                else Finding(each.name, UNKNOWN, "cut short", provisional=each.provisional)
                for each in result.failures
            ]
            result.findings = [Finding("finished", UNKNOWN, cause), *failed]
        result.findings += [Finding(name, UNKNOWN, "no certified judge") for name in counting & self.unavailable.keys()]
        mandatory = list(filter(self._counts, result.findings))
        doubts = [each for each in mandatory if each.verdict is UNKNOWN]
        result.deciding = next((each for each in [*result.failures, *doubts] if each in mandatory), None)
        result.verdict = result.deciding.verdict if result.deciding else PASS if mandatory else None
        result.credit = credit(result.findings, result.run.case.rubric, self.groups) if result.run.case else None


def budget_of(max_cost: float | None) -> Budget:
    """Return the budget that the judges share, or refuse a cap that is no amount."""
    if max_cost is not None and not (isinstance(max_cost, int | float) and max_cost >= 0):
        raise InputError(t"{Option('max_cost', '')} takes an amount in dollars, not {quoted(max_cost)}.")
    return Budget(max_cost)


def _why_refused(refusal: NotCertified, path: Path) -> Text:
    """Return why a judge did not load. Provisional dimensions are admitted by a setting here, not by an argument."""
    if refusal.reason in Status:
        certificate = read_certificate(path)
        if any(each.provisional for each in certificate.dimensions.values()):
            found = " ".join(f"{name}: {each.status}. {each.summary}" for name, each in certificate.dimensions.items())
            until_then = "Until then, provisional: true in the release file shows the dimensions that are provisional."
            return t"{certificate.name} is not certified. {found} Then: {Command('calibrate')}. {until_then}"
    return t"{refusal.cause} {refusal.remedy}"


def _findings(judge: judgekit.Judge, whole: Item, item: Item, verdicts: Mapping[str, Verdict]) -> Iterator[Finding]:
    """Yield a finding for each of the judge's verdicts that applies to the item: the whole run, or a claim of it."""
    for name, verdict in verdicts.items():
        dimension, provisional = judge.rubric.by_name[name], judge.provisional[name]
        if not verdict.not_applicable and dimension.shape == item.shape:
            said, claim = verdict.error or verdict.explanation, None
            if item.shape == "claim":
                passage = "" if verdict.passed else whole.cited_by(item) or item.context or ""
                claim, said = Claim(item.output or "", passage, said), f"{quoted(item.output, 200)} {said}"
            yield Finding(
                f"{name} (provisional)" if provisional else name,
                UNKNOWN if verdict.value is None else {True: PASS, False: FAIL, None: None}[verdict.passed],
                said,
                score=verdict.score if dimension.scale.ordered else None,
                provisional=provisional,
                claim=claim,
                split=verdict.share is not None and verdict.share < 1,
            )


def _by_function(name: str, function: Callable[[Run], Any], run: Run) -> Iterator[Finding]:
    """Yield a Python grader's finding, unless it does not apply. An exception or an odd answer is unknown."""
    try:
        returned = function(run)
    except Exception as error:
        if error is run.no_output:
            raise
        yield Finding(name, UNKNOWN, f"the grader raised {described(error)}")
        return
    answer = returned if isinstance(returned, Mapping) else {"passed": returned}
    if isinstance(answer.get("passed"), bool | np.bool_):
        step = answer.get("step")
        is_a_call = isinstance(step, Integral) and not isinstance(step, bool) and 0 < int(step) <= run.steps
        yield Finding(
            name,
            PASS if answer["passed"] else FAIL,
            str(answer.get("reason", "")),
            int(step) if step and is_a_call else None,
            stage=str(answer.get("stage") or ""),
            mode=str(answer.get("mode") or ""),
        )
    elif returned is not None:
        yield Finding(
            name, UNKNOWN, f'the grader returned {quoted(repr(returned))}, not True, False, None or {{"passed": …}}'
        )
