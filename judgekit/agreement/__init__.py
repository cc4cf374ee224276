"""Agreement statistics on plain arrays and DataFrames, each with its n and an interval.

docs/coefficients.md is the manual.
"""

from judgekit.agreement.classes import ClassRates
from judgekit.agreement.estimate import Estimate, Figure, Undefined
lazy from judgekit.agreement.coefficients import (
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
