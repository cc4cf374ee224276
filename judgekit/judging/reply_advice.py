"""For a user's own prompt whose replies cannot be read: the `reply` setting that would read them.

It is only ever suggested. Which text is the verdict is the user's to say, since a reply may quote the item.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from judgekit.core.answers import Answer, folded
from judgekit.core.rubric import Dimension, Rubric, name_key
from judgekit.core.scale import Kind

_VALUE = r"(\w+(?:\.\d+)?)"
_LABELLED = re.compile(r"^\W*([A-Za-z][A-Za-z _]{1,24}?)\W*[:=]", re.MULTILINE)
_TAGGED = re.compile(r"<(\w{1,24})>")
_USUAL = dict.fromkeys(["correct", "c", "good", "accept", "acceptable", "a", "valid", "ok"], "pass")
_USUAL |= dict.fromkeys(["incorrect", "i", "bad", "reject", "unacceptable", "wrong", "invalid"], "fail")
_MOST = 0.6


def suggested_rule(rubric: Rubric, replies: Sequence[str]) -> dict[str, Any] | None:
    patterns: dict[str, str] = {}
    values: dict[str, str] = {}
    for dimension in rubric.dimensions:
        named = [each for each in _candidates(replies) if name_key(dimension.name) in name_key(each)]
        candidates = named if len(rubric.dimensions) > 1 else list(_candidates(replies))
        read = {pattern: _words(pattern, replies) for pattern in candidates}
        few = max(len(dimension.scale.levels) + 3, 0 if dimension.scale.levels else len(replies))
        fitting = [each for each, words in read.items() if words.total() > _MOST * len(replies) and len(words) <= few]
        if not fitting:
            return None
        patterns[dimension.name] = best = max(
            fitting, key=lambda each: (_known(dimension, read[each]), read[each].total())
        )
        guesses = _USUAL if dimension.kind is Kind.BINARY else {}
        values |= {word: guesses.get(word, "?") for word in read[best] if dimension.scale.read(word)[0] is Answer.ERROR}
    pattern = patterns if len(patterns) > 1 else best
    return {"pattern": pattern} | ({"values": values} if values else {})


def _candidates(replies: Sequence[str]) -> Iterator[str]:
    def common(sign: re.Pattern[str]) -> list[str]:
        counts = Counter(name.lower() for reply in replies for name in set(sign.findall(reply[-2000:])))
        return [name for name, _ in counts.most_common(12)]

    yield from (rf"^\W*{label}\W*{_VALUE}" for label in common(_LABELLED))
    yield from (rf"<{tag}>\s*{_VALUE}\s*</{tag}>" for tag in common(_TAGGED))
    yield from (rf"\[\[{_VALUE}\]\]", rf"^\W*{_VALUE}\W*\Z", rf"\A\W*{_VALUE}", rf"\b{_VALUE}\W*\Z")


def _words(pattern: str, replies: Sequence[str]) -> Counter[str]:
    """How often each word is a reply's only match."""
    matches = (set(map(folded, re.findall(pattern, reply, re.MULTILINE | re.IGNORECASE))) for reply in replies)
    return Counter(each.pop() for each in matches if len(each) == 1)


def _known(dimension: Dimension, words: Counter[str]) -> int:
    return sum(
        count for word, count in words.items() if word in _USUAL or dimension.scale.read(word)[0] is Answer.VALUE
    )
