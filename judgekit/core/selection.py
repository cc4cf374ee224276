"""How an item came to be labelled."""

from enum import StrEnum


class Selection(StrEnum):
    """Estimates weight each of these but the last by the chance that the item had of being chosen."""

    RANDOM = "random"
    STRATUM = "stratum"
    RECENT = "recent"
    DOUBTFUL = "doubtful"
    HAND = "hand"
    """Someone picked it knowing its grade. That is no evidence for a rate or a certificate."""
