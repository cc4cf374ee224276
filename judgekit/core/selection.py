"""How an item came to be labelled."""

from enum import StrEnum

PICKED = "picked by hand"
"""The tag of an item that was brought in for its grade. A tag goes with the item into an export."""


class Selection(StrEnum):
    """Estimates weight each of these but the last by the chance that the item had of being chosen."""

    RANDOM = "random"
    STRATUM = "stratum"
    RECENT = "recent"
    DOUBTFUL = "doubtful"
    HAND = "hand"
    """Someone picked it knowing its grade. That is no evidence for a rate or a certificate."""


class Doubt(StrEnum):
    """How far the samples and judges differ on an item. The values are in users' databases, as names of strata."""

    NONE = "all verdicts agree"
    SOME = "a few verdicts differ"
    MUCH = "the verdicts split"


DOUBT_PRIORITY = {Doubt.NONE: 1, Doubt.SOME: 4, Doubt.MUCH: 16}
"""How many times as likely an item is to be served when the doubtful come first. A 0 would bias estimates."""
