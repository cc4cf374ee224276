"""Dimensions in the names of columns: `tone_human` beside `accuracy_human` is not two experts."""

from collections.abc import Sequence
from itertools import pairwise

from judgekit.core.errors import InputError, listed, quoted
from judgekit.core.remedies import Option
from judgekit.core.rubric import name_key
from judgekit.formats.reading.guessing.sheet import Sheet
from judgekit.formats.reading.headers import column_named
from judgekit.formats.reading.spellings import FIELDS, is_machine, is_person, is_quality, words

_PLAIN = {*FIELDS["labels"]["value"], *FIELDS["verdicts"]["value"], "labels", "scores", "pred", "preds", "eval", "by"}
_PLAIN |= {"is", "the", "of", "on", "final"}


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
