"""Running Python functions that are given as objects, and so belong to no project."""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import wraps
from itertools import count
from pathlib import Path
from typing import Any

from judgekit.core.errors import InputError
from judgekit.core.item import Item
from judgekit.core.progress import Progress
from judgekit.core.remedies import Option
from judgekit.core.rubric import Rubric
from judgekit.judging import background
from judgekit.judging.build import build_spec_of
from judgekit.judging.live import LiveJudge, SampleRow
from judgekit.judging.providers.function import FunctionProvider
from judgekit.judging.runner import Caller, Runner
from judgekit.judging.sample_sets import Job
from judgekit.judging.settings import RunSettings


def rows_from(
    functions: Sequence[Callable[[Item], Any]],
    rubric: Rubric,
    items: list[Item],
    taken: Collection[str],
    progress: Progress,
) -> list[SampleRow]:
    """Return what each function says of each item. It is named as in Python, with a number if that name is `taken`."""
    if not (items := [item for item in items if item.gradable]):
        way_out = t"Give {Option('items', '')}, or name the column of the text with {Option('text', '')}."
        raise InputError("A function needs the text of the labelled items, and none has any.", way_out)
    rows, names = list[SampleRow](), set(taken)
    for function in functions:
        own = getattr(function, "__name__", type(function).__name__).strip("<>")
        names.add(name := next(each for n in count(1) if (each := own if n == 1 else f"{own}-{n}") not in names))
        judge = LiveJudge(name, build_spec_of(name, rubric), RunSettings())
        caller = Caller(judge, Path(), FunctionProvider(_by_dimension(function, rubric), 1))
        try:
            drawn = Runner(judge, {name: caller}, progress).grade([Job(item, judge.spec) for item in items], "grading")
        finally:
            background.run(caller.close())
        rows += [row for each in zip(items, drawn, strict=True) for row in judge.rows(*each)]
    return rows


def _by_dimension(function: Callable[[Item], Any], rubric: Rubric) -> Callable[[Item], Any]:
    """Return the function, with a bare value taken as its answer on the rubric's only dimension."""

    def named(answer: Any) -> Any:
        return (
            answer if isinstance(answer, Mapping) or len(rubric.dimensions) > 1 else {rubric.dimensions[0].name: answer}
        )

    async def awaited(answer: Any) -> Any:
        return named(await answer)

    @wraps(function)
    def call(item: Item) -> Any:
        return awaited(answer) if inspect.isawaitable(answer := function(item)) else named(answer)

    return call
