"""Dimensions in the names of columns: `tone_human` beside `accuracy_human` is not two experts."""

import math
from collections.abc import Sequence
from itertools import combinations, pairwise

import numpy as np
import pandas as pd

from judgekit.core.errors import InputError, listed, quoted
from judgekit.core.remedies import Option
from judgekit.core.rubric import name_key
from judgekit.formats.reading.guessing.sheet import Sheet
from judgekit.formats.reading.headers import column_named
from judgekit.formats.reading.spellings import FIELDS, is_machine, is_person, is_quality, words
from judgekit.formats.tables.table import Cells

_PLAIN = {*FIELDS["labels"]["value"], *FIELDS["verdicts"]["value"], "labels", "scores", "pred", "preds", "eval", "by"}
_PLAIN |= {"is", "the", "of", "on", "final"}
_LOOK_AT, _MIN_ROWS, _MAX_LEVELS, _CLEARLY = 2000, 20, 12, 0.35


def name_dimensions(sheet: Sheet) -> None:
    """Give each named column the dimension that its name holds, if the names hold more than one."""
    options, table, rubric = sheet.options, sheet.table, sheet.rubric
    if (
        (rubric and (options.renamed or len(rubric.dimensions) > 1))
        or len(sheet.named) < 2
        or sheet.column("dimension")
    ):
        return
    found = dimensions_named(sheet)
    if len(options.human) == 1 and not found[sheet.named[0]]:  # one column of labels is on one dimension
        found = {}
    found |= {column_named(table, name): ours for name, ours in options.renamed.items()}
    if len(names := [*dict.fromkeys(filter(None, found.values()))]) < 2 and not options.renamed:
        _refuse_crossed(sheet)
        return
    several = f"{table.source}: the columns are on several dimensions ({listed(names)})"
    if not rubric and (unknown := [name for name in sheet.named if not found.get(name)]):
        way_out = t"Put it in the column's name, or add {Option('rename', 'DIMENSION', unknown[0])}."
        raise InputError(f"{several}, and nothing says which {quoted(unknown[0])} is on.", way_out)
    if rubric:
        raise InputError(
            f"{several}, and the rubric has only {rubric.dimensions[0].name}.",
            t"Add them to the rubric, or name the columns of one. If they are all on {rubric.dimensions[0].name}, add "
            t"{Option('rename', rubric.dimensions[0].name, sheet.named[0])}.",
        )
    sheet.set(renamed=found)


def _refuse_crossed(sheet: Sheet) -> None:
    """Ask about two columns of labels whose names, or whose ties to the judges' columns, suggest two dimensions."""
    table, options = sheet.table.head(_LOOK_AT), sheet.options
    human, judge = ([column_named(table, name) for name in side] for side in (options.human, options.judge))
    if options.rows or len(human) < 2:
        return
    if not judge and all(words(name)[-1:] == ["human"] and _telling(name) for name in human):
        raise _maybe_dimensions(sheet, human[0], human[1], 'each have a word before "human"')
    ties = np.array([[_association(table.text(one), table.text(other)) for other in judge] for one in human])
    for (one, first), (other, second) in combinations(zip(human, ties, strict=True), 2):
        if (first - second > _CLEARLY).any() and (second - first > _CLEARLY).any():
            raise _maybe_dimensions(sheet, one, other, "each go with another judge's column")


def _maybe_dimensions(sheet: Sheet, one: str, other: str, sign: str) -> InputError:
    return InputError(
        f"{sheet.table.source}: {quoted(one)} and {quoted(other)} {sign}, so they may be two dimensions and not two "
        "experts.",
        t"Give each column its dimension, even if all have the same: {Option('rename', 'DIMENSION', one)}.",
    )


def _association(one: Cells, other: Cells) -> float:
    """Return Cramér's V of two columns, from 0 to 1 however each spells its grades; NaN if it cannot be told."""
    both = (one != "") & (other != "")
    counts = pd.crosstab(one[both], other[both]).to_numpy()
    if counts.sum() < _MIN_ROWS or not 1 < min(counts.shape) <= max(counts.shape) <= _MAX_LEVELS:
        return math.nan
    return math.sqrt(max((counts**2 / np.outer(counts.sum(1), counts.sum(0))).sum() - 1, 0) / (min(counts.shape) - 1))


def dimensions_named(sheet: Sheet) -> dict[str, str]:
    """Return the dimension that each named column's name suggests, or an empty string."""
    sides = sheet.options.human, sheet.options.judge
    human, judge = ([column_named(sheet.table, name) for name in side] for side in sides)
    others = [name for name in sheet.spare() if is_machine(name) or is_person(name)]
    return _dimensions_in(human, judge or others) | _dimensions_in(judge, human or others)


def _dimensions_in(columns: Sequence[str], across: Sequence[str]) -> dict[str, str]:
    """Return the words of each name that a column of the other side has too, or else those that name a quality."""
    shared = {word for name in across for word in _telling(name)}
    found = {}
    for name in columns:
        own = [word for word in _telling(name) if word in shared]
        own = own if any(not word.isdigit() for word in own) else []
        found[name] = "_".join(own or [word for word in _telling(name) if is_quality(word)])
    return found


def _telling(name: str) -> list[str]:
    """Return a name's words, less those for a grade or a rater. A letter is part of `rule_a`, and not of `rater_a`."""
    kept = [word for word in words(name) if not (name_key(word) in _PLAIN or is_person(word) or is_machine(word))]
    after = {word for before, word in pairwise(words(name)) if before in kept}
    return [word for word in kept if word not in ("a", "b") or word in after]
