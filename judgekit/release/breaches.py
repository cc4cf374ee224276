"""What a check of a case gives: the ways in which a run breaks it, or that the run does not say."""

from typing import NamedTuple


class Breach(NamedTuple):
    """One way in which a run breaks a check."""

    reason: str
    step: int | None = None
    """The tool call that breaks it, if one does."""
    stage: str = ""


class Unknowable(Exception):
    """The run does not record what a check needs."""
