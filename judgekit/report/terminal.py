"""The report in a terminal. Every string goes through `Text`, so nothing in it is read as markup."""

import io
from collections.abc import Iterator
from dataclasses import replace

from rich import box
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from judgekit.calibration.checks.decision import Check
from judgekit.calibration.gate import FAULTS, Outcome
from judgekit.calibration.results import JudgeResult, Results
from judgekit.core.errors import printable
from judgekit.report import answer, content
from judgekit.report.plots import Plot, Row, agreement_plot

_COLOURS = {Outcome.CERTIFIED: "green", Outcome.INCONCLUSIVE: "yellow", Outcome.REJECTED: "red"}
_PLOT_WIDTH = 24


def console() -> Console:
    """Return the console to print on. In a log or a pipe it is wider than rich would make it."""
    usual = Console()
    return usual if usual.is_terminal else Console(width=max(usual.width, 120))


def show(results: Results, console: Console, *, details: bool = False) -> None:
    """Print the grid, what is not certified and why, and the judges to use; with `details`, all that was found."""
    for part in _parts(results, console, details):
        console.print(part, soft_wrap=isinstance(part, Text) and not console.is_terminal)


def to_text(results: Results) -> str:
    """Return the short report as plain text."""
    text = io.StringIO()
    show(results, Console(file=text, width=120, color_system=None, force_jupyter=False))
    return text.getvalue()


def _parts(results: Results, console: Console, details: bool) -> Iterator[RenderableType]:
    yield plain_text(f"{results.rubric}: {content.headline(results)}", "bold")
    yield from map(plain_text, results.notices)
    for warning in content.warnings(results):
        yield plain_text(warning, "yellow")
    if results.judges:
        yield from _grid(results, console.width)
    if details:
        yield from _everything(results, console)
    else:
        yield from _in_brief(results)
    if usable := [choice for choice in answer.choices(results).values() if choice.certified]:
        yield Text()
        yield from (plain_text(answer.recommendation(results, choice), "green") for choice in usable)


def _in_brief(results: Results) -> Iterator[Text]:
    """Yield a line for each judge that is not certified. Where none is, the closest one's reason is given in full."""
    choices, lines = answer.choices(results), []
    for dimension in results.dimensions:
        choice, unsound = choices.get(dimension), results.humans[dimension].disagree
        if not choice or unsound:
            lines.append(f"{dimension}: {content.expert_notes(results, dimension)}")
        for judge, result in content.graded(results, dimension).items():
            if unsound and result.status is Outcome.INCONCLUSIVE:
                continue  # the experts' line says why
            if choice and choice.judge == judge and not choice.certified:
                lines.append(f"{judge} on {dimension}: {result.summary}")
                lines += (f"  {line}" for line in content.asides(judge, result))
            elif result.cause:
                lines.append(f"{judge} on {dimension}: {_obstacle(result.checks[result.cause], result)}")
    yield from map(plain_text, ["", *lines] if lines else [])


def _obstacle(check: Check, result: JudgeResult) -> str:
    """Return the metric that decides, without the forecast."""
    metric = next((each for each in check.measures if check.summary.startswith(str(each))), None)
    if metric is None:
        return check.summary
    outcome = "not sure yet" if result.status is Outcome.INCONCLUSIVE else result.status.value
    return f"{replace(metric, range_within=None)}; {outcome}"


def _everything(results: Results, console: Console) -> Iterator[RenderableType]:
    yield from (plain_text(line, "yellow") for line in content.provisional(results))
    width = max(map(len, results.judges), default=0)
    for dimension in results.dimensions:
        yield plain_text(f"\n{dimension}", "bold underline")
        graded = content.graded(results, dimension)
        for judge, result in graded.items():
            line = Text.assemble(plain_text(f"{judge:{width}}  "), _status(result), "  ")
            if console.is_terminal:
                hanging = Table.grid()
                hanging.add_row(line, plain_text(result.summary))
                yield hanging
            else:
                yield line + plain_text(result.summary)
        yield plain_text(content.expert_notes(results, dimension), "dim")
        if results.ranking[dimension]:
            yield _ranking(results, dimension, console)
        for judge, result in graded.items():
            yield from (plain_text(line, "dim") for line in content.asides(judge, result))
        for judge, result in graded.items():
            yield from _details(results, f"{judge} on {dimension}", result)
        if (experts := content.experts(results, dimension)).rows:
            yield rich_table(experts)
    yield plain_text(f"\n{content.method(results)}", "dim")


def _grid(results: Results, width: int) -> Iterator[RenderableType]:
    """Judges down, dimensions across; in several blocks where the terminal is too narrow for one."""
    first = max(map(len, results.judges))
    blocks: list[list[str]] = []
    room = 0
    for dimension in results.dimensions:
        need = 2 + max(len(dimension), *(len(content.status_word(row[dimension])) for row in results.judges.values()))
        if need > room:
            blocks.append([])
            room = width - first
        blocks[-1].append(dimension)
        room -= need
    for block in blocks:
        table = Table(box=None, pad_edge=False)
        for name in ["", *block]:
            table.add_column(plain_text(name), overflow="fold")
        for judge, by_dimension in results.judges.items():
            table.add_row(plain_text(judge), *(_status(by_dimension[dimension]) for dimension in block))
        yield Text()
        yield table


def _ranking(results: Results, dimension: str, console: Console) -> Table:
    ranking, plot = content.ranking(results, dimension), agreement_plot(results, dimension)
    header, rows = ranking.header, ranking.rows
    if len(plot.rows) > len(rows):
        rows.append(["(experts)", f"{plot.rows[-1].figure.n:,}", str(plot.rows[-1].figure), ""])
    if console.width >= 100 and not console.options.ascii_only:
        header = [*header, f"{plot.ends[0]:g} to 1; ┊ is the threshold"]
        rows = [[*cells, _whisker(plot, row)] for cells, row in zip(rows, plot.rows, strict=True)]
    return rich_table(content.ReportTable("", header, rows))


def _whisker(plot: Plot, row: Row) -> str:
    low, value, high, bar = (
        round(plot.at(point) * (_PLOT_WIDTH - 1))
        for point in (row.figure.low, row.figure.value, row.figure.high, plot.good[0])
    )
    marks = dict.fromkeys(range(low, high + 1), "─") | {bar: "┼" if low <= bar <= high else "┊"} | {value: "●"}
    return "".join(marks.get(column, "·") for column in range(_PLOT_WIDTH))


def _details(results: Results, title: str, result: JudgeResult) -> Iterator[RenderableType]:
    yield plain_text(f"\n{', '.join([title, *answer.cost(result)])}", "bold")
    yield from map(rich_table, content.details(result))
    for check, examples in result.examples.items():
        for example in examples:
            yield plain_text(f"{FAULTS[check]}, as on {example.item_id}. {example.finding}")
    for found in result.disagreements[:5]:
        yield plain_text(content.disagreement(found), "bold")
        for name, text in content.excerpt(results, found):
            yield Padding.indent(plain_text(f"{name}: {text}"), 2)


def rich_table(source: content.ReportTable) -> Table:
    title = plain_text(source.title)
    table = Table(title=title or None, title_justify="left", box=box.SIMPLE_HEAD, min_width=min(len(title), 60))
    for name in source.header:
        table.add_column(plain_text(name), overflow="fold")
    for row in source.rows:
        table.add_row(*map(plain_text, row))
    return table


def _status(result: JudgeResult) -> Text:
    word = content.status_word(result)
    return Text(word.upper(), f"bold {_COLOURS[result.status]}") if result.graded else Text(word, "dim")


def plain_text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)
