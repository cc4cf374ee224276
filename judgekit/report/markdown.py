"""The report as Markdown, for a pull request."""

import re
from collections.abc import Iterator

from judgekit.calibration.gate import FAULTS, Outcome
from judgekit.calibration.results import JudgeResult, Results
from judgekit.core.errors import printable
from judgekit.report import answer, content
from judgekit.report.steps import next_step

# GitHub refuses a comment of more than 65,536 characters.
MAX_LENGTH = 64_000

MARKS = {Outcome.CERTIFIED: "✅", Outcome.INCONCLUSIVE: "❔", Outcome.REJECTED: "❌"}


def to_markdown(results: Results) -> str:
    """Return the report as Markdown: every decision, then as many details as fit in a GitHub comment."""
    text = "\n\n".join(_summary(results))
    for dimension in results.dimensions:
        for judge, result in content.graded(results, dimension).items():
            part = "\n\n".join(_details(results, f"{judge} on {dimension}", result))
            if len(text) + len(part) > MAX_LENGTH:
                return f"{text}\n\nThe other details are in report.html.\n"
            text += f"\n\n{part}"
    return f"{text}\n"


def _summary(results: Results) -> Iterator[str]:
    yield f"## Calibration: {escaped(results.rubric)}"
    yield f"**{escaped(answer.in_a_sentence(results))}** {content.headline(results)}"
    if usable := [choice for choice in answer.choices(results).values() if choice.certified]:
        yield "\n".join(f"- {escaped(answer.recommendation(results, choice))}" for choice in usable)
    yield f"**Next:** {escaped(next_step(results))}"
    grid = [
        [
            judge,
            *(
                f"{MARKS[result.status] * result.graded} {content.status_word(result)}"
                for result in by_dimension.values()
            ),
        ]
        for judge, by_dimension in results.judges.items()
    ]
    yield from table_lines(content.ReportTable("", ["Judge", *results.dimensions], grid))
    yield from (f"> {escaped(warning)}" for warning in content.warnings(results) + content.provisional(results))
    for dimension in results.dimensions:
        yield f"### {escaped(dimension)}"
        yield "\n".join(
            f"- **{escaped(judge)}**, {content.status_word(result)}. {escaped(result.summary)}"
            for judge, result in content.graded(results, dimension).items()
        )
        yield escaped(content.expert_notes(results, dimension))
        yield from table_lines(content.ranking(results, dimension))
        yield from table_lines(content.experts(results, dimension))
    yield "### Notes"
    yield "\n".join(f"- {escaped(note)}" for note in [*results.notices, content.method(results)])


def _details(results: Results, title: str, result: JudgeResult) -> Iterator[str]:
    yield f"<details><summary>\n\n**{escaped(title)}**\n\n</summary>"
    for table in content.details(result):
        yield from table_lines(table)
    for check, examples in result.examples.items():
        yield from (escaped(f"{FAULTS[check]}, as on {each.item_id}. {each.finding}") for each in examples)
    for found in result.disagreements[:3]:
        yield f"Disagreement on {escaped(content.disagreement(found))}"
        # An indented block is code, and nothing inside it can end it.
        yield "\n".join(f"    {' '.join(name.split())}: {text}" for name, text in content.excerpt(results, found))
    yield "</details>"


def table_lines(table: content.ReportTable) -> Iterator[str]:
    """Yield a table's title and its rows as Markdown blocks, or nothing if it has no rows."""
    if table.rows:
        if table.title:
            yield f"**{table.title}**"
        rows = [map(escaped, table.header), ["---"] * len(table.header), *(map(escaped, row) for row in table.rows)]
        yield "\n".join(f"| {' | '.join(row)} |" for row in rows)


def escaped(text: str) -> str:
    """Return text on one line with its Markdown escaped.

    A zero-width space stops what GitHub would link: mentions, issues and addresses.
    """
    text = re.sub(r"[\\`*\[\]<>|~$&#!]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(printable(text).split()))
    return re.sub(r"[@#]|:(?=\S)|(?i:www)(?=\.)", "\\g<0>\u200b", text)
