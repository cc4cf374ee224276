"""An assertion for pytest."""

from collections.abc import Callable

from judgekit.certificates.judge import Gradable
from judgekit.core.arguments import PathName
from judgekit.integrations import pytest_plugin
from judgekit.integrations.scorer import CaseScorer, Names, Scores, insist_on_a_pass_mark, objections, summary

__all__ = ["certified"]


def certified(
    certificate: PathName, dimensions: Names = None, provisional: bool = False
) -> Callable[[Gradable], Scores]:
    """Return a function that asserts that an item passes. Unknown and an error do not.

    Call this at the top of a test module, so that a judge that is not certified stops it before any test runs.
    """
    scorer = CaseScorer(certificate, dimensions, provisional, items=True)
    insist_on_a_pass_mark(scorer)

    def assert_passes(item: Gradable) -> Scores:
        __tracebackhide__ = True
        marks = scorer.start(item).result()
        for name, mark in marks.items():
            pytest_plugin.note(f"{scorer.judge.name}.{name}", mark.word, mark.score)
        if against := objections(marks):
            raise AssertionError(f"{scorer.judge.name} does not pass it.\n{summary(against)}")
        if all(scorer.dimensions[name].pass_mark is None for name in marks):
            raise AssertionError(f"{scorer.judge.name} has no dimension that can pass an item of this shape.")
        return marks

    return assert_passes
