"""The scale of a sheet that comes with no rubric."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import pandas as pd

from judgekit.core.answers import NOT_APPLICABLE_SPELLINGS, RESERVED, Answer, folded
from judgekit.core.errors import InputError, listed, quoted
from judgekit.core.remedies import Advice, Option
from judgekit.core.rubric import Dimension, Rubric, name_key
from judgekit.core.scale import RAW_SCORE, Kind
from judgekit.formats.config.reader import validated
from judgekit.formats.reading.headers import column_named
from judgekit.formats.reading.layout import LABELS, VERDICTS, Role
from judgekit.formats.reading.options import Options
from judgekit.formats.reading.values import ABSENT, PICKS, number_and_words, reader_of
from judgekit.formats.tables.table import Table

MAX_CLASSES = 50

_PICKED = re.compile(r"winner|prefer|pref\b|choice|chosen|pick|better")

# A scale is taken when this share of the labels fits it. The rest are then refused as slips: were they
# taken for classes, one typo would make the scale nominal and so switch off the length check.
_MOST = 0.8

# So is a third word beside two others, if it is this rare and no judge uses it.
_STRAY = 0.05


def infer_rubric(sheet: Table, options: Options, *, pairs: bool) -> Rubric:
    """Return a rubric with one dimension, or one for each that a column or `options.renamed` names.

    With `pairs`, the sheet's items are pairs of outputs.
    """
    named = [column_named(sheet, name) for name in (*options.human, *options.judge)]
    by = options.headers.match(sheet, "labels", taken=named, only=["dimension"]).get("dimension")
    homes = {name_key(theirs): ours for theirs, ours in options.renamed.items()}
    names, said = dict[str, str](), dict[tuple[str, Role], Counter[str]]()
    for role in (LABELS, VERDICTS):
        table = options.side(role, sheet)
        for column in (column_named(table, name) for name in options.columns_of(role)):
            for (name, text), count in Counter(zip(table.text(by), table.text(column), strict=True)).items():
                if name := homes.get(name_key(column), name if by else "label"):
                    said.setdefault((names.setdefault(name_key(name), name), role), Counter())[text] += count
    picked = any(_PICKED.search(name.casefold()) for name in named)
    dimensions = []
    for name in names.values():
        labels, verdicts = (said.get((name, role), Counter()) for role in (LABELS, VERDICTS))
        given = {"kind": Kind.ORDINAL, "levels": options.levels} if options.levels else None
        scale = given or _picks(labels, sheet.source, pairs=pairs, picked=picked)
        columns = [each for each in options.human if homes.get(name_key(each), name) == name]
        asked = {"name": name, "question": f"What do the experts put in {listed(columns)}?", "allow_na": True}
        dimensions.append(asked | (scale or infer_scale(labels, verdicts, sheet.source)))
    return validated(Rubric, {"name": "sheet", "dimensions": dimensions}, lambda _: sheet.source)


def _picks(labels: Mapping[str, int], place: str, *, pairs: bool, picked: bool) -> dict[str, Any] | None:
    """Return the pairwise kind if numbers pick one of a pair. `picked` says that a column's name suggests so."""
    numbers = _numbers(labels).keys() if all(not number_and_words(text)[1] for text in labels) else set()
    if (pairs or picked) and {1, 2} <= numbers <= PICKS.keys():
        return {"kind": Kind.PAIRWISE}
    if pairs and 0 < len(numbers) <= 3:
        found = [f"{value:g}" for value in sorted(numbers)]
        sides = ("a", "tie", "b") if len(found) == 3 and min(numbers) < 1 else ("a", "b", "tie")
        example = ",".join(map("=".join, zip(sides, found, strict=False)))
        raise InputError(
            f"{place}: the items are pairs, and nothing says which output each of {listed(found)} picks.",
            t"Say so, as in {Option('levels', example)}. If it is a scale: {Option('levels', ','.join(found))}.",
        )
    return None


def describe_scale(dimension: Dimension) -> str:
    """Return a notice of the scale that was taken."""
    scale = dimension.scale
    what = f"{scale.kind} ({listed(scale.levels) if scale.levels else f'{scale.low:g} to {scale.high:g}'})"
    hint = t" With no order, length bias cannot be checked: if there is one, give {Option('levels', '')}."
    picks = t" If 1 and 2 pick one of a pair, give {Option('levels', 'a=1,b=2,tie=0')}."
    more = hint if scale.kind is Kind.NOMINAL else picks if [*scale.levels] == ["0", "1", "2"] else ""
    return Advice(t"Scale of {dimension.name}: {what}.{more}")


def refuse_other_words(verdicts: pd.DataFrame, rubric: Rubric, place: str) -> None:
    """Refuse a judge with no value on an inferred scale. It more likely uses other words than fails every item."""
    for column, rows in verdicts.groupby("column"):
        words = [text for text in rows["text"].unique() if folded(text) not in RESERVED]
        scores = any(text.startswith(RAW_SCORE) for text in words)
        if words and not scores and not (rows["answer"] == Answer.VALUE).any():
            scale = rubric.by_name[rows["dimension"].iloc[0]].scale.choices()
            cause = f"the column {quoted(column)} has {listed(words, 4)}, but the experts use {scale}"
            raise InputError(
                f"{place}: {cause}.",
                t"Use the same words in both, or say what each means: {Option('levels', 'fail=bad,pass=good')}.",
            )


def infer_scale(labels: Mapping[str, int], verdicts: Mapping[str, int], place: str) -> dict[str, Any]:
    """Return a dimension's `kind` and scale, from how often each text stands in the experts' and the judges' cells."""
    given = Counter(
        {text: count for text, count in labels.items() if text and folded(text) not in {*RESERVED, *ABSENT}}
    )
    verdicts = {text: count for text, count in verdicts.items() if folded(text) not in ABSENT}
    values = Counter({text: count for text, count in given.items() if folded(text) not in NOT_APPLICABLE_SPELLINGS})
    if not values:
        raise InputError(f"{place}: the experts' columns hold no labels.")
    numbers, judged = _numbers(values), _numbers(verdicts)

    def fits(kind: Kind) -> bool:
        read = reader_of(Dimension(name="-", kind=kind, question="-").scale)
        return sum(count for text, count in values.items() if read(text)[0] == 0) >= _MOST * values.total()

    worded = {found: text for text in values if (found := number_and_words(text))[1] and found[0] is not None}
    if {words for _, words in worded} & set(map(folded, verdicts)) and not fits(Kind.BINARY):
        return {"kind": Kind.ORDINAL, "levels": [worded[each] for each in sorted(worded)]}
    if numbers.total() >= _MOST * values.total() and not worded:
        return _numeric(numbers, judged)
    for kind in (Kind.BINARY, Kind.PAIRWISE):
        if fits(kind) and not (kind is Kind.PAIRWISE and "c" in map(folded, values)):
            return {"kind": kind}
    if numbers.total() >= _MOST * values.total():
        return _numeric(numbers, judged)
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
        if (value := number_and_words(text)[0]) is not None:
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
