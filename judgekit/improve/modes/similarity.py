"""Finding the notes that are worded alike, with no model and no network."""

import math
import unicodedata
from collections.abc import Iterator, Sequence

lazy import numpy as np
lazy from numpy.typing import NDArray
lazy from sklearn.cluster import AgglomerativeClustering
lazy from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

from judgekit.core.answers import folded

# Groups are joined while their notes are some times as alike as any two notes are: this many, or log10 of the number
# of notes, since among more notes more are alike by chance. Merging two groups is less work than sorting out one.
_CLOSER = 1.2
# Notes this alike belong together, even where all the others are as alike.
_ALIKE = 0.2

_LONGEST = 500

# scikit-learn takes these for filler, but in a complaint they are often the point.
_TELLING = {"again", "already", "amount", "bill", "call", "first", "never", "over", "part", "same", "too", "two"}


def similar_groups(texts: Sequence[str]) -> list[list[int]]:
    """Return groups of two or more texts, by position. Each has its most typical text first.

    They are formed by average linkage on the cosine of TF-IDF vectors. A text that is like no other is in none.
    """
    if len(texts) < 2:
        return []
    alike = _similarities(texts)
    usual = alike[np.triu_indices(len(texts), 1)].mean()
    threshold = min(max(_CLOSER, math.log10(len(texts))) * usual, _ALIKE)
    clustering = AgglomerativeClustering(
        None, metric="precomputed", linkage="average", distance_threshold=1 - threshold
    )
    labels = clustering.fit_predict(1 - alike)
    groups = (np.flatnonzero(labels == label) for label in np.unique(labels))
    return [own[np.argsort(-alike[np.ix_(own, own)].sum(1), stable=True)].tolist() for own in groups if len(own) > 1]


def representatives(texts: Sequence[str], count: int) -> list[int]:
    """Return the positions of up to `count` texts that are typical of all, and unlike each other."""
    alike = _similarities(texts)
    merit, chosen = alike.mean(1), list[int]()
    for at in range(min(count, len(set(map(folded, texts))))):
        chosen.append(int(np.argmax(merit - (alike[chosen].max(0) if at else 0))))
        merit[[folded(text) == folded(texts[chosen[-1]]) for text in texts]] = -np.inf
    return chosen


def _similarities(texts: Sequence[str]) -> NDArray[np.float64]:
    pieces = [[*_pieces(text)] or [folded(text)] for text in texts]
    vectors = TfidfVectorizer(analyzer=list, binary=True).fit_transform(pieces)
    cosines: NDArray[np.float64] = (vectors @ vectors.T).toarray().clip(0, 1)
    return cosines


def _pieces(text: str) -> Iterator[str]:
    """Yield short runs of letters from within each word, which need neither a stemmer nor spaces between words."""
    letters = "".join(sign if unicodedata.category(sign)[0] in "LM" else " " for sign in folded(text[:_LONGEST]))
    for word in letters.split():
        if any(unicodedata.east_asian_width(sign) == "W" for sign in word):  # one such sign says as much as several
            padded, sizes = word, (1, 2)
        elif word in _TELLING or word not in ENGLISH_STOP_WORDS:
            padded, sizes = f" {word} ", (4, 5)
        else:
            continue
        yield from (padded[at : at + size] for size in sizes for at in range(len(padded) - size + 1))
