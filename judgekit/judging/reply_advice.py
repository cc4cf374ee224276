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
from judgekit.core.transcript import as_text, structure, unfenced

WordCounts = dict[str, Counter[str]]
"""For each key or pattern, how often it gives each word."""

_VALUE = r"(\w+(?:\.\d+)?)"
_LABELLED = re.compile(r"^\W*([A-Za-z][A-Za-z _]{1,24}?)\W*[:=]", re.MULTILINE)
_TAGGED = re.compile(r"<(\w{1,24})>")
_UNLABELLED = (rf"\[\[{_VALUE}\]\]", rf"^\W*{_VALUE}\W*\Z", rf"\A\W*{_VALUE}")
_A_VERDICT = re.compile("verdict|grade|score|rating|label|result|decision|final|overall", re.IGNORECASE)
_NO_VERDICT = re.compile("confiden|certain|probab", re.IGNORECASE)
_COMMON_VERDICTS = dict.fromkeys(["c", "good", "accept", "acceptable", "valid", "ok"], "pass")
_COMMON_VERDICTS |= dict.fromkeys(["i", "bad", "reject", "unacceptable", "wrong", "invalid"], "fail")
_MAJORITY = 0.6


def suggested_rule(rubric: Rubric, replies: Sequence[str]) -> dict[str, Any] | None:
    """Return a `reply` setting that reads these replies, or None unless each dimension has one plainly best place."""
    objects = [each for reply in replies if isinstance(each := structure(unfenced(reply)), dict)]
    in_json = len(objects) > _MAJORITY * len(replies)
    found = _by_key(objects) if in_json else {each: _matches(each, replies) for each in _patterns(replies)}
    places: dict[str, str] = {}
    values: dict[str, str] = {}
    for dimension in rubric.dimensions:
        if not (place := _best(dimension, found, len(replies), alone=len(rubric.dimensions) == 1)):
            return None
        places[dimension.name], guesses = place, _COMMON_VERDICTS if dimension.kind is Kind.BINARY else {}
        values |= {word: guesses.get(word, "?") for word in found[place] if not _on_scale(dimension, word)}
    rule = {"keys": places} if in_json else {"pattern": places if len(places) > 1 else place}
    return rule | ({"values": values} if values else {})


def _best(dimension: Dimension, found: WordCounts, replies: int, *, alone: bool) -> str | None:
    """Return the key or pattern that most likely holds a dimension's verdict, or None if there is none or a tie."""
    few = len(dimension.scale.levels) + 3 if dimension.scale.levels else replies
    ranks = {}
    for place, words in found.items():
        named = name_key(dimension.name) in name_key(place)
        if (
            words.total() > _MAJORITY * replies
            and len(words) <= few
            and (alone or named)
            and not _NO_VERDICT.search(place)
        ):
            known = sum(
                count for word, count in words.items() if word in _COMMON_VERDICTS or _on_scale(dimension, word)
            )
            labelled = named, bool(_A_VERDICT.search(place)), place not in _UNLABELLED
            ranks[place] = known > _MAJORITY * replies, *labelled, len(words) > 1
    best = [place for place, rank in ranks.items() if rank == max(ranks.values())]
    return best[0] if best and all(found[place] == found[best[0]] for place in best) else None


def _by_key(objects: Sequence[dict[str, Any]]) -> WordCounts:
    found: WordCounts = {}
    for key, value in (pair for each in objects for pair in each.items()):
        found.setdefault(key, Counter())[folded(as_text(value))] += 1
    return found


def _patterns(replies: Sequence[str]) -> Iterator[str]:
    """Yield candidate patterns: the replies' most common labels and tags, then the usual unlabelled forms."""

    def common(sign: re.Pattern[str]) -> list[str]:
        counts = Counter(name.lower() for reply in replies for name in set(sign.findall(reply[-2000:])))
        return [name for name, _ in counts.most_common(12)]

    yield from (rf"^\W*{label}\W*{_VALUE}" for label in common(_LABELLED))
    yield from (rf"<{tag}>\s*{_VALUE}\s*</{tag}>" for tag in common(_TAGGED))
    yield from _UNLABELLED


def _matches(pattern: str, replies: Sequence[str]) -> Counter[str]:
    """Return how often each word is a reply's only match."""
    matches = (set(map(folded, re.findall(pattern, reply, re.MULTILINE | re.IGNORECASE))) for reply in replies)
    return Counter(each.pop() for each in matches if len(each) == 1)


def _on_scale(dimension: Dimension, word: str) -> bool:
    return dimension.scale.read(word)[0] is not Answer.ERROR
