"""What the items behind a certificate were like, in a few numbers that hold none of their text."""

import math
import re
from collections.abc import Iterable
from itertools import islice
from statistics import fmean, quantiles
from zlib import crc32

from judgekit.core.item import Item
from judgekit.judging.spec import Record

MOST_ITEMS = 1000
FEWEST_ITEMS = 20

_BUCKETS = 128

# Short words are the same on every topic. Where words are not spaced, two characters stand for one.
_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]{2}|[^\W\d_]{4,}")

# A tenth of the same traffic lies outside its own usual lengths, and its wording has a likeness near 1.
_OUTSIDE, _UNLIKE, _NEW_TAGS = 0.4, 0.5, 0.25


class Traffic(Record):
    """A sketch of some items, to tell whether later ones are of the same kind."""

    items: int
    lengths: dict[str, tuple[float, float]]
    """The 5th and 95th percentiles of the characters in the "requests" and in the "answers"."""
    tags: tuple[int, ...]
    """A checksum of each tag."""
    wording: tuple[float, ...]
    """The mean of the requests' hashed bags of words, each of length 1."""

    @classmethod
    def of(cls, items: Iterable[Item]) -> Traffic | None:
        """Return the sketch of the first 1,000 whole items, or None if there are too few."""
        some = list(islice((item for item in items if item.shape != "claim"), MOST_ITEMS))
        if len(some) < FEWEST_ITEMS:
            return None
        cuts = {name: quantiles(sizes, n=20, method="inclusive") for name, sizes in _lengths(some).items()}
        tags = sorted({_checksum(tag) for item in some for tag in item.tags})
        wording = tuple(round(each, 3) for each in _wording(some))
        lengths = {name: (own[0], own[-1]) for name, own in cuts.items()}
        return cls(items=len(some), lengths=lengths, tags=tuple(tags), wording=wording)

    def departures(self, items: list[Item]) -> list[str]:
        """Return a phrase for each way in which these items are clearly of another kind. Too few give none."""
        if len(items) < FEWEST_ITEMS:
            return []
        found = []
        for name, sizes in _lengths(items).items():
            low, high = self.lengths[name]
            longer, shorter = fmean(size > 1.2 * high for size in sizes), fmean(size < low / 1.2 for size in sizes)
            if high and longer + shorter > _OUTSIDE:
                way = "longer" if longer > shorter else "shorter"
                usual = f"the usual {low:,.0f} to {high:,.0f} characters"
                found.append(f"{max(longer, shorter):.0%} of the {name} are {way} than {usual}")
        new = fmean(bool(item.tags) and _checksum(item.tags[0]) not in self.tags for item in items)
        if self.tags and new > _NEW_TAGS:
            found.append(f"{new:.0%} of the runs are of a category that it never had")
        now = _wording(items)
        shared = _shared(self.wording, self.items) * _shared(now, len(items))
        if shared and math.sumprod(self.wording, now) < _UNLIKE * math.sqrt(shared):
            found.append("the requests use other words")
        return found


def _checksum(text: str) -> int:
    return crc32(text.casefold().encode(errors="replace"))


def _lengths(items: list[Item]) -> dict[str, list[int]]:
    return {
        "requests": [len(item.asked or "") for item in items],
        "answers": [len(item.answer or "") for item in items],
    }


def _wording(items: list[Item]) -> list[float]:
    total = [0.0] * _BUCKETS
    for item in items:
        codes = {_checksum(word) % (2 * _BUCKETS) for word in _WORD.findall((item.asked or "")[:2000])}
        for code in codes:
            total[code // 2] += (-1) ** code / math.sqrt(len(codes)) / len(items)
    return total


def _shared(mean: tuple[float, ...] | list[float], items: int) -> float:
    """Return the mean likeness of two of the items, or 0 where they have too little in common to go by."""
    likeness = math.sumprod(mean, mean) - 1 / items
    return likeness if likeness > 1 / items else 0
