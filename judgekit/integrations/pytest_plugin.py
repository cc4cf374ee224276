"""Sums up each dimension at the end of a pytest run. It loads into every run, so it imports nothing of judgekit."""

from collections import Counter
from collections.abc import Generator
from statistics import fmean
from typing import Any

import pytest

_PREFIX = "judgekit "

_running: list[pytest.Item] = []


def note(dimension: str, word: str, score: float | None) -> None:
    """Record a verdict as a property of the running test, which reaches JUnit's XML and xdist's summary."""
    for test in _running[-1:]:
        test.user_properties.append((_PREFIX + dimension, word if score is None else score))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, Any, Any]:
    _running.append(item)
    try:
        return (yield)
    finally:
        _running.pop()


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    noted: dict[str, list[Any]] = {}
    for report in (report for reports in terminalreporter.stats.values() for report in reports):
        for name, value in report.user_properties if getattr(report, "when", "") == "call" else ():
            if str(name).startswith(_PREFIX):
                noted.setdefault(name.removeprefix(_PREFIX), []).append(value)
    if noted:
        terminalreporter.section("judgekit")
    for name, values in sorted(noted.items()):
        scores, words = [each for each in values if not isinstance(each, str)], Counter(filter(_is_word, values))
        parts = [f"mean {fmean(scores):.2f} over {len(scores):,}"] if scores else []
        terminalreporter.line(f"{name}: {', '.join(parts + [f'{count:,} {word}' for word, count in words.items()])}")


def _is_word(value: object) -> bool:
    return isinstance(value, str)
