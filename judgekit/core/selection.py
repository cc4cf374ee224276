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
