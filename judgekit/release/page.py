"""The release report as one page. It has no script: a count is a label that selects its runs."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, NamedTuple

from markupsafe import Markup

from judgekit.core.errors import counted, listed, shortened
from judgekit.core.remedies import Command, Option, in_terminal
from judgekit.core.transcript import as_text
from judgekit.release.checks import FAIL, PASS, UNKNOWN, Finding, expected_of
from judgekit.release.evaluation import Evaluation
from judgekit.release.failures import NO_MODE, Failure, totals
from judgekit.release.grading import Result
from judgekit.release.ruling import BLOCKED, PASSES, UNDECIDED
from judgekit.release.summary import tally
from judgekit.release.tables import metric_tables, particulars, rules_table, ungraded_table
from judgekit.report.html import ENVIRONMENT
from judgekit.report.item_view import ITEM_CSS, item_html

LISTED, TRANSCRIPTS, TRANSCRIPT_BYTES = 1000, 200, 8_000_000
"""What keeps the page quick to open. The runs are taken in turn from each count, so that each has some."""

_ROWS = 20
_TONES = {PASSES: "pass", BLOCKED: "fail", UNDECIDED: "inconclusive", FAIL: "fail", UNKNOWN: "inconclusive"}
_TOTALS = {"by_check": "Check", "by_stage": "Stage", "by_mode": "Failure mode", "by_category": "Category"}

Key = tuple[str, str]
FAILED, UNGRADED, EASY, BROKE, MENDED = (
    ("", each) for each in ("With a failure", "Not graded", "Too easy", "Passed before", "No longer fails")
)


@dataclass
class Entry:
    """A run in the page's list."""

    result: Result
    title: str
    failure: Failure | None = None
    old: Result | None = None
    """The baseline's run of the same case."""
    selections: list[str] = field(default_factory=list)
    transcripts: list[Markup] = field(default_factory=list)
    """Its own, and that of `old`. Empty if there is no room for them."""


class Selection(NamedTuple):
    """The runs behind one count."""

    id: str
    entries: list[Entry]


def to_html(found: Evaluation) -> str:
    """Return the report as one page, in which each count of failures leads to its runs."""
    counts = totals(found.failures)
    entries, selections = _entries(found, counts)
    shown = _in_turn(selections)
    _add_transcripts(shown)
    kept = set(map(id, shown))
    return ENVIRONMENT.get_template("release.html").render(
        found=found,
        tone="inconclusive" if found.qualified else _TONES[found.decision],
        tones=_TONES,
        tally=tally(found.new.results),
        particulars=particulars(found),
        rules=rules_table(found),
        tables=metric_tables(found),
        ungraded=ungraded_table(found, _ROWS),
        not_graded=found.not_graded(),
        counts=counts,
        totals={title: counts[name] for name, title in _TOTALS.items() if counts[name].keys() - {NO_MODE}},
        promote=in_terminal(Command("promote", str(found.folder or "DIR"), Option("all"))),
        review=in_terminal(Command("review", str(found.folder or "DIR"))),
        most_rows=_ROWS,
        selections=selections,
        entries=sorted((each for each in entries if id(each) in kept), key=lambda each: not each.transcripts),
        listed=lambda selection: sum(id(entry) in kept for entry in selection.entries),
        counted=counted,
        asked=_asked,
        expectations=_expectations,
        claims=lambda result: [each for each in result.findings if each.claim and each.verdict in (FAIL, UNKNOWN)],
        item_css=Markup(ITEM_CSS),
    )


def _entries(found: Evaluation, counts: Mapping[str, Any]) -> tuple[list[Entry], dict[Key, Selection]]:
    """Return the runs that are worth reading, and which of them stand behind each count."""
    tops = [(title, name) for total, title in _TOTALS.items() for name in list(counts[total])[:_ROWS]]
    selections = {key: Selection(f"s{n}", []) for n, key in enumerate([FAILED, BROKE, UNGRADED, EASY, MENDED, *tops])}
    entries: dict[int, Entry] = {}
    before: dict[str, list[Result]] = {}
    for result in found.old.results if found.old else ():
        before.setdefault(result.run.case_id, []).append(result)

    def enter(result: Result, title: str, keys: list[Key], failure: Failure | None = None) -> None:
        # The old run that differs most from the new one shows what changed.
        unlike = (each for each in before.get(result.run.case_id, ()) if _clean(each) != _clean(result))
        old = next(unlike, next(iter(before.get(result.run.case_id, ())), None))
        entry = entries.setdefault(id(result), Entry(result, title, failure, old))
        for selection in (selections[key] for key in dict.fromkeys(keys) if key in selections):
            selection.entries.append(entry)
            entry.selections.append(selection.id)

    def broke(failure: Failure) -> bool:
        return failure.result.run.case_id in before and all(map(_clean, before[failure.result.run.case_id]))

    for failure in sorted(found.failed, key=lambda each: (not each.blocks, not broke(each))):
        run = failure.result.run
        keys = [FAILED, ("Stage", failure.stage), ("Category", run.category)]
        keys += [("Check", each.name) for each in failure.findings]
        keys += [("Failure mode", mode) for mode in failure.modes or [NO_MODE]]
        enter(failure.result, failure.title, keys + [BROKE] * broke(failure), failure)
    for result, why in found.ungraded:
        if not result.run.hidden:
            enter(result, why, [UNGRADED])
    for result in found.new.results:
        if result.run.too_easy and not result.run.hidden:
            enter(result, f"the simulated user {' and '.join(result.run.too_easy)}", [EASY])
    flawed = {result.run.case_id for result in found.new.results if not _clean(result)}
    for case, result in {result.run.case_id: result for result in reversed(found.new.results)}.items():
        names = dict.fromkeys(each.name for old in before.get(case, ()) for each in old.failures)
        if names and case not in flawed and not result.run.hidden:
            enter(result, f"no longer fails {listed(names)}", [MENDED])
    return list(entries.values()), {key: each for key, each in selections.items() if each.entries}


def _clean(result: Result) -> bool:
    return bool(result.findings) and all(each.verdict in (PASS, None) for each in result.findings)


def _in_turn(selections: Mapping[Key, Selection]) -> list[Entry]:
    """Return the first entry of each selection, then the second of each, and so on, as far as the page has room."""
    mended = selections[MENDED].entries if MENDED in selections else []  # most of these can wait for the failures
    rounds = zip_longest(*(each.entries[: _ROWS // 2 if key == MENDED else LISTED] for key, each in selections.items()))
    return list({id(entry): entry for entries in (*rounds, mended) for entry in entries if entry}.values())[:LISTED]


def _add_transcripts(entries: list[Entry]) -> None:
    room = TRANSCRIPT_BYTES
    for entry in entries[:TRANSCRIPTS]:
        items = [result.run.item for result in (entry.result, entry.old) if result]
        if sum(len(as_text(item.record())) for item in items) <= room:
            marks = [entry.failure.first_wrong_step[0] if entry.failure else "", ""]
            entry.transcripts = [
                Markup(item_html(item, mark, raw=False)) for item, mark in zip(items, marks, strict=False)
            ]
            room -= sum(map(len, entry.transcripts))


def _asked(result: Result) -> Iterator[tuple[str, str]]:
    """Yield what the case gave the agent, each part with its label."""
    run, case = result.run, result.run.case
    parts = {"Input": case.input if case and case.input is not None else run.item.asked}
    if case and case.user:
        parts = {"Input": case.input, "The user's goal": case.user.goal, "Persona": case.user.persona or None}
        parts |= {"Behaviours": ", ".join(case.user.behaviours) or None, "The user knows": case.user.details or None}
        parts |= {"Too easy": ", ".join(run.too_easy) or None}
    parts |= {"Fixtures": case.fixtures} if case else {}
    return ((label, shortened(as_text(value), 1500)) for label, value in parts.items() if value is not None)


def _expectations(result: Result) -> Iterator[tuple[Finding, str]]:
    """Yield each finding on the run as a whole, failures first, with what its case expects of that check."""
    case = result.run.case
    for finding in sorted(result.findings, key=lambda each: (each.verdict is not FAIL, each.verdict is not UNKNOWN)):
        if finding.claim is None:
            value = expected_of(finding.name, case.expected) if case and finding.name != "trajectory" else None
            yield (
                finding,
                ""
                if value is None or value is True
                else shortened(json.dumps(value, ensure_ascii=False, default=str), 600),
            )
