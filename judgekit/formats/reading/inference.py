"""The scale of a sheet that comes with no rubric."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from judgekit.agreement.estimate import Bools
from judgekit.core.answers import NOT_APPLICABLE_SPELLINGS, RESERVED, Answer, folded, number
from judgekit.core.errors import InputError, listed, quoted
from judgekit.core.remedies import Advice, Option
from judgekit.core.rubric import Dimension, Rubric, name_key
from judgekit.core.scale import RAW_SCORE, Kind
from judgekit.formats.config.reader import validated
from judgekit.formats.tables.table import Table, mapped

MAX_CLASSES = 50

# A scale is taken when this share of the labels fits it. The rest are then refused as slips: were they
# taken for classes, one typo would make the scale nominal and so switch off the length check.
_MOST = 0.8

# So is a third word beside two others, if it is this rare and no judge uses it.
_STRAY = 0.05


def infer_rubric(
    sheet: Table, human: Sequence[str], judge: Sequence[str], by: str | None, levels: Sequence[str]
) -> Rubric:
    """Return a rubric with one dimension, or one for each name in the column `by`. `levels` give its scale."""

    def cells(columns: Sequence[str], rows: Bools) -> Counter[str]:
        return Counter(text for column in columns for text in sheet.text(column)[rows].tolist())

    names, dimensions = sheet.text(by), {}
    for name in dict.fromkeys(names.tolist()) if by else [""]:
        if (name or not by) and name_key(name) not in dimensions:
            rows = mapped(names, name_key) == name_key(name)
            given = {"kind": Kind.ORDINAL, "levels": levels}
            scale = given if levels else infer_scale(cells(human, rows), cells(judge, rows), sheet.source)
            question = f"What do the experts put in {listed(human)}?"
            dimensions[name_key(name)] = {"name": name or "label", "question": question, "allow_na": True, **scale}
    return validated(Rubric, {"name": "sheet", "dimensions": [*dimensions.values()]}, lambda _: sheet.source)


def describe_scale(dimension: Dimension) -> str:
    """Return a notice of the scale that was taken."""
    scale = dimension.scale
    what = f"{scale.kind} ({listed(scale.levels) if scale.levels else f'{scale.low:g} to {scale.high:g}'})"
    hint = t" With no order, length bias cannot be checked: if there is one, give {Option('levels', '')}."
    return Advice(t"Scale of {dimension.name}: {what}.{hint if scale.kind is Kind.NOMINAL else ''}")


def refuse_other_words(verdicts: pd.DataFrame, rubric: Rubric, place: str) -> None:
    """Refuse a judge with no value on an inferred scale. It more likely uses other words than fails every item."""
    for column, rows in verdicts.groupby("column"):
        words = [text for text in rows["text"].unique() if folded(text) not in RESERVED]
        scores = any(text.startswith(RAW_SCORE) for text in words)
        if words and not scores and not (rows["answer"] == Answer.VALUE).any():
            scale = rubric.by_name[rows["dimension"].iloc[0]].scale.choices()
            cause = f"the column {quoted(column)} has {listed(words, 4)}, but the experts use {scale}"
            raise InputError(f"{place}: {cause}.", "Use the same words in both.")


def infer_scale(labels: Mapping[str, int], verdicts: Mapping[str, int], place: str) -> dict[str, Any]:
    """Return a dimension's `kind` and scale, from how often each text stands in the experts' and the judges' cells."""
    given = Counter({text: count for text, count in labels.items() if text and folded(text) not in RESERVED})
    values = Counter({text: count for text, count in given.items() if folded(text) not in NOT_APPLICABLE_SPELLINGS})
    if not values:
        raise InputError(f"{place}: the experts' columns hold no labels.")
    numbers, judged = _numbers(values), _numbers(verdicts)

    def fits(kind: Kind) -> bool:
        scale = Dimension(name="-", kind=kind, question="-").scale
        return sum(count for text, count in values.items() if scale.read(text)[0] == 0) >= _MOST * values.total()

    if numbers.total() >= _MOST * values.total():
        return _numeric(numbers, judged)
    for kind in (Kind.BINARY, Kind.PAIRWISE):
        if fits(kind) and not (kind is Kind.PAIRWISE and "c" in map(folded, values)):
            return {"kind": kind}
    spelling = {folded(text): text for text, _ in reversed(given.most_common())}
    if len(spelling) > MAX_CLASSES:
        raise InputError(
            f"{place}: {len(spelling):,} different labels look like free text.",
            t"Give the scale with {Option('rubric', '')}.",
        )
    said, counts = set(map(folded, verdicts)), Counter(map(folded, given.elements()))
    usual = {word for word, count in counts.items() if word in said or count > _STRAY * counts.total()}
    if len(usual) == 2:
        spelling = {word: spelling[word] for word in usual}
    if len(spelling) == 1:
        others = (
            text for text, _ in Counter(verdicts).most_common() if text and folded(text) not in {*spelling, *RESERVED}
        )
        spelling["other"] = next(others, f"not {next(iter(given))}")
    # Two classes have an order one way or the other, and the checks for bias hold for both.
    return {
        "kind": Kind.ORDINAL if len(spelling) == 2 else Kind.NOMINAL,
        "levels": sorted(spelling.values(), key=folded),
    }


def _numbers(texts: Mapping[str, int]) -> Counter[float]:
    numbers: Counter[float] = Counter()
    for text, count in texts.items():
        if (value := number(folded(text).removesuffix("%").strip())) is not None:
            numbers[value] += count
    return numbers


def _numeric(labels: Counter[float], verdicts: Counter[float]) -> dict[str, Any]:
    """Return the experts' range, widened to the judges' values as far as a usual scale (to 1, 5, 10 or 100) reaches."""
    top = next((end for end in (1, 5, 10, 100) if max(labels) <= end), max(labels))
    bottom = min(0 if top in (1, 100) else 1, *labels)
    if labels.keys() <= {0, 1}:
        return {"kind": Kind.BINARY}
    verdicts = Counter({value: count for value, count in verdicts.items() if bottom <= value <= top})
    fractions = sum(count for value, count in verdicts.items() if value % 1)
    if all(value % 1 == 0 for value in labels) and fractions <= 0.05 * verdicts.total():
        seen = [*labels, *(value for value in verdicts if value % 1 == 0)]
        low, high = int(min(seen)), int(max(seen))
        if high - low <= 10:
            return {"kind": Kind.ORDINAL, "levels": list(range(min(low, high - 1), high + 1))}
    return {"kind": Kind.SCORE, "range": (min(bottom, top - 1), top)}
