"""Grades as people and their tools write them: `1 - Weak`, `4/5`, a pair picked by number, `nan`.

This is for tables alone. A judge's reply is held to the scale's own words.
"""

import re
from collections.abc import Callable, Collection

from judgekit.core.answers import Answer, folded, number
from judgekit.core.scale import Kind, Scale

ABSENT = frozenset({"nan", "<na>", "null", "#n/a"})
"""How numpy, pandas, SQL and spreadsheets write a missing value."""

PICKS: dict[float | None, str] = {1: "a", 2: "b", 0: "tie"}

_WORDS = r"(?P<words>(?!(?:or|to|out|and)\b)[^\W\d]+(?:[ ,/'’-]+[^\W\d]+){0,5})"
_NUMBER = r"(?P<number>[-+]?\d{1,3})"
_WORDED = (
    re.compile(rf"\(?{_NUMBER}(?: ?[-–—:=.)_|] ?| ?\(| ){_WORDS}[).]?"),
    re.compile(rf"{_NUMBER}(?: [-–—=|] |: ){_WORDS}(?:[:;,.(] ?| [-–—(] ?|\s).*", re.DOTALL),  # and its definition
    re.compile(rf"{_WORDS}(?: ?\(| [-–—=] |: ?){_NUMBER}\)?"),
    re.compile(rf"(?P<words>level|score|grade|rating|\[\[) ?{_NUMBER}(?:\]\])?"),
)
_OUT_OF = re.compile(r"([\d.,]+) ?(?:/|out of) ?(5|10|100)")
_NOUN = r"(?:(?:response|output|answer|model|option|assistant|summary|system)[ _]?)"
_WINS = r"(?: is better| better| wins)?"
_SIDES = {
    "a": re.compile(rf"(?:{_NOUN}?(?:a|\(a\)|first|left)|{_NOUN}1|\[\[a\]\]|a ?>+ ?b){_WINS}"),
    "b": re.compile(rf"(?:{_NOUN}?(?:b|\(b\)|second|right)|{_NOUN}2|\[\[b\]\]|b ?>+ ?a){_WINS}"),
    "tie": re.compile(r"(?:tie|tied|same|both|neither|no preference|a ?= ?b)(?:[ _(]+(?:both ?)?(?:good|bad)\)?)?"),
}


def number_and_words(text: str) -> tuple[float | None, str]:
    """Return the number in a grade and the words beside it: `1 - Weak` gives 1 and "weak", and `4/5` gives 4."""
    key = folded(text)
    if found := next(filter(None, (each.fullmatch(key) for each in _WORDED)), None):
        return number(found["number"]), found["words"]
    return number(found[1] if (found := _OUT_OF.fullmatch(key)) else key.removesuffix("%").strip()), ""


def are_picks(texts: Collection[str]) -> bool:
    """Return whether cells pick one of a pair by its number. With only 0 and 1, either could be the first."""
    return any(number(text) == 2 for text in texts)


def reader_of(scale: Scale, texts: Collection[str] = ()) -> Callable[[str], tuple[Answer, float]]:
    """Return `Scale.read`, but for these other ways to write a value too. `texts` are all that it will be given."""
    levels = {part: at for at, level in enumerate(scale.levels) for part in number_and_words(level) if part != ""}
    top = max((part for part in levels if isinstance(part, float)), default=scale.high)
    picks = scale.kind is Kind.PAIRWISE and are_picks(texts)

    def read(text: str) -> tuple[Answer, float]:
        if (answer := scale.read(text))[0] is not Answer.ERROR:
            return answer
        key, (numeric, words) = folded(text), number_and_words(text)
        if scale.kind is Kind.PAIRWISE:
            side = next((side for side, spelt in _SIDES.items() if spelt.fullmatch(words or key)), words)
            return scale.read(side or PICKS.get(numeric if picks else None, ""))
        if (found := _OUT_OF.fullmatch(key)) and int(found[2]) != next((n for n in (5, 10, 100) if top <= n), 0):
            return answer
        if key.endswith("%") or (not words and not found and not scale.levels):
            return answer
        for part in (words or key, *([] if numeric is None else [numeric])):
            if (own := scale.read(str(part)))[0] is not Answer.ERROR:
                return own
            if part in levels:
                return Answer.VALUE, float(levels[part])
        return answer

    return read
