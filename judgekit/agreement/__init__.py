"""Agreement statistics on plain arrays and DataFrames, each with its n and an interval.

docs/coefficients.md is the manual.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from judgekit.agreement.classes import ClassRates
from judgekit.agreement.estimate import Estimate, Figure, Undefined

if TYPE_CHECKING:
    from judgekit.agreement.coefficients import (
        Confusion,
        cohen_kappa,
        confusion_table,
        each_against_the_rest,
        fleiss_kappa,
        gwet_ac1,
        krippendorff_alpha,
        rank_correlation,
        raw_agreement,
    )

__all__ = [
    "ClassRates",
    "Confusion",
    "Estimate",
    "Figure",
    "Undefined",
    "cohen_kappa",
    "confusion_table",
    "each_against_the_rest",
    "fleiss_kappa",
    "gwet_ac1",
    "krippendorff_alpha",
    "rank_correlation",
    "raw_agreement",
]


def __getattr__(name: str) -> Any:
    """The coefficients need pandas, which a loaded judge must not import, so they load on first use."""
    if name in __all__:
        return getattr(import_module("judgekit.agreement.coefficients"), name)
    raise AttributeError(f"module 'judgekit.agreement' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
