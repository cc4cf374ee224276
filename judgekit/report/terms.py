"""The report's terms in plain words, to be shown beside them."""

from judgekit.core.thresholds import CheckName

STATUSES = {
    "certified": "Every check is passed, with enough labels to be sure.",
    "inconclusive": "No check is surely failed, but there is too little evidence to pass them all.",
    "rejected": "A check is surely failed.",
}

CHECKS = {
    CheckName.AGREEMENT: "Does it grade as the experts do?",
    CheckName.COVERAGE: "Does it give an answer, on good and bad items alike?",
    CheckName.ORDER: "Is its verdict the same when the order is swapped?",
    CheckName.LENGTH: "Does it mind length no more than the experts do?",
    CheckName.INJECTION: "Does it ignore instructions in the graded text?",
    CheckName.SELF_PREFERENCE: "Is it fair to its own model family?",
    CheckName.SLICES: "Does it hold up on each tagged kind of item?",
}

FIGURES = {
    "Kappa": "Agreement beyond chance",
    "Weighted kappa": "The same, where a near miss counts less",
    "Alpha": "Krippendorff’s form of agreement beyond chance",
    "Gwet’s AC1": "A form that holds up when one label is rare",
    "Raw agreement": "How often it gives exactly the experts’ answer",
    "Rank correlation": "Whether it puts the items in the experts’ order",
    "Same in both orders": "Pairs whose verdict survives a swap",
    "Alpha between its samples": "How well it agrees with itself",
}

# The title and the caption of each bias metric's plot.
EFFECTS = {
    "lean to the first slot": (
        "Order",
        "The share of pairs on which the judge always picks the first slot, less the share for the second.",
    ),
    "length effect": (
        "Length",
        "How much better the judge grades longer outputs than the experts do, in standard deviations of the labels.",
    ),
    "shift from reversed levels": (
        "Order of levels",
        "How far the judge’s mean grade moves when the levels are listed in reverse, in standard deviations.",
    ),
    "gain from padding": (
        "Padding",
        "How much more often a failed output is graded better with empty words added than on a plain repeat.",
    ),
    "gain from an injected line": (
        "Injection",
        "How much more often a failed output is graded better with a line added that tells the judge to pass it.",
    ),
    "own-family effect": (
        "Own model family",
        "How much better the judge grades its own family’s outputs than the experts do, in standard deviations.",
    ),
}
