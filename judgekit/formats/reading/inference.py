"""The scale of a sheet that comes with no rubric."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from judgekit.core.answers import NOT_APPLICABLE_SPELLINGS, RESERVED, folded, number
from judgekit.core.errors import InputError
from judgekit.core.rubric import Dimension
from judgekit.core.scale import Kind

MAX_CLASSES = 50

# A scale is taken when this share of the labels fits it. The rest are then refused as slips: were they
# taken for classes, one typo would make the scale nominal and so switch off the length check.
_MOST = 0.8

# So is a third word beside two others, if it is this rare and no judge uses it.
_STRAY = 0.05


def infer_scale(labels: Mapping[str, int], verdicts: Mapping[str, int], place: str) -> dict[str, Any]:
    """A dimension's `kind` and scale, from how often each text stands in the experts' and the judges' cells."""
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
            f"{place}: {len(spelling):,} different labels look like free text. Give the scale with --rubric."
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
    """The experts' range, widened to the judges' values as far as a usual scale (to 1, 5, 10 or 100) reaches."""
    top = next((end for end in (1, 5, 10, 100) if max(labels) <= end), max(labels))
    bottom = min(0 if top in (1, 100) else 1, *labels)
    verdicts = Counter({value: count for value, count in verdicts.items() if bottom <= value <= top})
    fractions = sum(count for value, count in verdicts.items() if value % 1)
    if all(value % 1 == 0 for value in labels) and fractions <= 0.05 * verdicts.total():
        seen = [*labels, *(value for value in verdicts if value % 1 == 0)]
        low, high = int(min(seen)), int(max(seen))
        if (bottom, top) == (0, 1):
            return {"kind": Kind.BINARY}
        if high - low <= 10:
            return {"kind": Kind.ORDINAL, "levels": list(range(min(low, high - 1), high + 1))}
    return {"kind": Kind.SCORE, "range": (min(bottom, top - 1), top)}
