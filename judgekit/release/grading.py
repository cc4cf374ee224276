"""Runs into results: the cases' checks, then the suite's graders, then the certified judges."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

import judgekit
from judgekit.agreement.estimate import Estimate
from judgekit.certificates.check import PROVISIONAL_HINT
from judgekit.core.digest import digest
from judgekit.core.errors import CouldNotFinish, InputError, NotCertified, described, quoted, suggestion
from judgekit.core.rubric import Dimension
from judgekit.judging.source import find_function
from judgekit.judging.template import OPTIONAL
from judgekit.release import checks
from judgekit.release.cases import Case
from judgekit.release.checks import FAIL, PASS, UNKNOWN, Finding
from judgekit.release.rules import Release
from judgekit.release.runs import CRASH, UNRECORDED, Run

_PROVISIONAL = " (provisional)"
_PROVISIONAL_HINT = "provisional: true in the release file shows"


@dataclass
class Result:
    run: Run
    findings: list[Finding]
    verdict: str = UNKNOWN
    deciding: Finding | None = None
    """The earliest failure; else what leaves the verdict unknown."""
    credit: float | None = None

    @property
    def failures(self) -> list[Finding]:
        return sorted((each for each in self.findings if each.verdict == FAIL), key=lambda each: each.step or 10**9)


class Graders:
    """All that release.yaml names. A judge that `judgekit.load` refuses is never called."""

    def __init__(self, release: Release, folder: Path, cases: Iterable[Case]) -> None:
        self.release = release
        self.unavailable: dict[str, str] = {}
        """By certificate or dimension, why there are no verdicts."""
        self.stopped = False
        self.lacking: dict[str, str] = {}
        """The fields that no run has, each with a judge that was measured with it."""
        self.dimensions: dict[str, Dimension] = {}
        self.pass_fail: dict[str, tuple[Estimate, Estimate] | None] = {}
        self.judges: list[judgekit.Judge] = []
        found = {name: find_function(function, folder) for name, function in release.graders.items()}
        self._functions = {name: function for name, (function, _) in found.items()}
        for name in self._functions.keys() & set(checks.NAMES):
            raise InputError(
                f"In the release file, {quoted(name)} is the name of one of a case's checks. Rename the grader."
            )
        uncertified = {name for path in release.certificates for name in self._load(path, folder)}
        self._check_names(uncertified, cases)
        self._setup = [
            release.model_dump(),
            [code for _, code in found.values()],
            [each.fingerprint for each in self.judges],
        ]

    def fingerprint(self, config: Any) -> str:
        return digest([config, self._setup], 12)

    def grade(self, runs: Sequence[Run]) -> list[Result]:
        results = [Result(run, list(self._by_code(run))) for run in runs]
        for judge in self.judges:
            self.lacking |= {
                field: judge.name
                for field in (judge.certificate.fields if judge.certificate else ())
                if field in OPTIONAL and all(getattr(run.item, field) is None for run in runs)
            }
            try:
                self._by_judge(judge, results)
            except (CouldNotFinish, NotCertified) as error:
                self.unavailable[judge.name], self.stopped = str(error), isinstance(error, CouldNotFinish)
        for result in results:
            self._conclude(result)
        return results

    def _load(self, path: str, folder: Path) -> set[str]:
        """Gives the dimensions that the judge has but is not certified on."""
        try:
            judge = judgekit.load(folder / path, provisional=self.release.provisional)
        except NotCertified as refusal:
            self.unavailable[path] = str(refusal).replace(PROVISIONAL_HINT, _PROVISIONAL_HINT)
            return set()
        self.judges.append(judge)
        standings = judge.certificate.dimensions if judge.certificate else {}
        certified = [name for name in judge.dimensions if not judge.provisional[name]]
        for name in certified:
            if name in self.dimensions or name in self._functions or name in checks.NAMES:
                raise InputError(f"In the release file, {path} grades {quoted(name)}, and so does something else.")
            self.dimensions[name], self.pass_fail[name] = judge.rubric.by_name[name], standings[name].pass_fail
        if not certified:
            self.unavailable[path] = f"{judge.name} is only provisional, so its rates are shown and decide nothing."
        return set(judge.rubric.by_name) - set(certified)

    def _check_names(self, uncertified: set[str], cases: Iterable[Case]) -> None:
        """A misspelt rule would otherwise guard nothing."""
        known = [*checks.NAMES, *self._functions, *self.dimensions]
        ruled = dict.fromkeys(self.release.ruled, "The release file")
        unloaded = bool(self.unavailable)
        for name, place in ({name: f"Case {case.id}" for case in cases for name in case.rubric} | ruled).items():
            if name not in known and name not in uncertified and not unloaded:
                raise InputError(f"{place}: nothing grades {quoted(name)}. {suggestion(name, known)}")
            if name in ruled and name not in known:
                self.unavailable[name] = f"No judge is certified on {name}. See what that takes with: judgekit status"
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
        dimensions = judge.rubric.by_name
        shapes = {dimensions[name].shape for name in judge.dimensions}
        asked = [
            (result, item)
            for result in results
            for item in [result.run.item, *(result.run.item.claim_items() if "claim" in shapes else ())]
            if item.shape in shapes
        ]
        for (result, item), verdicts in zip(asked, judge.grade_many(item for _, item in asked), strict=True):
            for name, verdict in verdicts.items():
                if not verdict.not_applicable and dimensions[name].shape == item.shape:
                    word = UNKNOWN if verdict.value is None else {True: PASS, False: FAIL, None: ""}[verdict.passed]
                    claim = f"{quoted(item.output, 200)} " if item.claim_of else ""
                    score = verdict.score if dimensions[name].scale.ordered else None
                    title = name + _PROVISIONAL * judge.provisional[name]
                    result.findings.append(
                        Finding(title, word, claim + (verdict.error or verdict.explanation), None, score)
                    )

    def _conclude(self, result: Result) -> None:
        """Partial credit never makes a success."""
        counting = {*self.release.required, *self.release.critical}
        if result.run.stop_reason == UNRECORDED:  # only the route up to there is the agent's own doing
            result.findings = [
                each for each in result.findings if each.name in checks.INVARIANTS and each.verdict == FAIL
            ]
            result.findings.append(Finding("finished", UNKNOWN, str((result.run.item.extra or {}).get("error", ""))))
        result.findings += [Finding(name, UNKNOWN, "no certified judge") for name in counting & self.unavailable.keys()]
        binding = [each for each in result.findings if not each.name.endswith(_PROVISIONAL)]
        mandatory = [each for each in binding if each.name in counting or each.name not in self.dimensions]
        doubts = [each for each in mandatory if each.verdict == UNKNOWN]
        result.deciding = next((each for each in [*result.failures, *doubts] if each in mandatory), None)
        result.verdict = result.deciding.verdict if result.deciding else PASS if mandatory else ""
        earned = []
        for name, weight in result.run.case.rubric.items() if result.run.case else ():
            marks = [
                each.verdict == PASS if each.score is None else each.score
                for each in result.findings
                if each.name == name and (each.verdict in (PASS, FAIL) or each.score is not None)
            ]
            earned += [(fmean(marks), weight)] if marks and weight else []
        result.credit = fmean(*zip(*earned, strict=True)) if earned else None


def _by_function(name: str, function: Callable[[Run], Any], run: Run) -> Iterator[Finding]:
    try:
        said = function(run)
    except Exception as error:
        yield Finding(name, UNKNOWN, f"the grader raised {described(error)}")
        return
    answer = said if isinstance(said, Mapping) else {"passed": said}
    if isinstance(answer.get("passed"), bool | np.bool_):
        step = answer.get("step")
        yield Finding(
            name,
            PASS if answer["passed"] else FAIL,
            str(answer.get("reason", "")),
            step if isinstance(step, int) else None,
        )
    elif said is not None:
        yield Finding(
            name, UNKNOWN, f'the grader returned {quoted(repr(said))}, not True, False, None or {{"passed": …}}'
        )
