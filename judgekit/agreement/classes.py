"""The confusion matrix, and recall and precision for each class."""

from dataclasses import dataclass

import numpy as np

from judgekit.agreement.bootstrap import Bootstrap
from judgekit.agreement.estimate import CONFIDENCE, Figure, Ints, Undefined


@dataclass(frozen=True)
class ClassRates:
    """The recall and precision of one class, each from 0 to 1."""

    recall: Figure
    """Of the items truly in the class, the proportion judged so."""
    precision: Figure
    """Of the items judged to be in the class, the proportion truly in it."""


def confusion_counts(reference: Ints, judged: Ints, classes: int, bootstrap: Bootstrap) -> Ints:
    """Return the unweighted confusion matrix, with true classes in rows and judged classes in columns."""
    counts = np.bincount(reference * classes + judged, bootstrap.copies, classes * classes)
    return counts.astype(np.int64).reshape(classes, classes)


def class_rates(
    reference: Ints, judged: Ints, classes: int, bootstrap: Bootstrap, confidence: float = CONFIDENCE
) -> list[ClassRates]:
    """Return each class's recall, TP / (TP + FN), and precision, TP / (TP + FP), with intervals."""
    recalls, precisions = (
        bootstrap.shares(side, reference == judged, classes, confidence) for side in (reference, judged)
    )
    return [
        ClassRates(
            recall if recall.n else Undefined("no item truly has this value"),
            precision if precision.n else Undefined("no item was judged to have this value"),
        )
        for recall, precision in zip(recalls, precisions, strict=True)
    ]
