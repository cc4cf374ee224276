"""An assertion for pytest."""

from collections.abc import Callable

from judgekit.certificates.judge import Gradable
from judgekit.certificates.load import PathName
from judgekit.integrations import pytest_plugin
from judgekit.integrations.scorer import CaseScorer, Marks, Names, insist_on_a_pass_mark, objections, summary

__all__ = ["certified"]


def certified(
    certificate: PathName, dimensions: Names = None, provisional: bool = False
) -> Callable[[Gradable], Marks]:
    """Gives a function that asserts that an item passes. Unknown and an error do not.

    Call this at the top of a test module, so that a judge that is not certified stops it before any test runs.
    """
    marker = CaseScorer(certificate, dimensions, provisional, pairs=True)
    insist_on_a_pass_mark(marker)

    def assert_passes(item: Gradable) -> Marks:
        __tracebackhide__ = True
        marks = marker.start(item).result()
        for name, mark in marks.items():
            pytest_plugin.note(f"{marker.judge.name}.{name}", mark.word, mark.score)
        if against := objections(marks):
            raise AssertionError(f"{marker.judge.name} does not pass it.\n{summary(against)}")
        if all(marker.dimensions[name].pass_mark is None for name in marks):
            raise AssertionError(f"{marker.judge.name} has no dimension that can pass an item of this shape.")
        return marks

    return assert_passes
