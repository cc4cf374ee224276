"""Shares and amounts as a release report writes them. Rounding never changes what a number means."""

from math import isclose

from judgekit.agreement.estimate import Estimate, Figure

NONE = "–"
_MOST_DIGITS = 8


def percent(share: float | None, beside: float = 0) -> str:
    """Return a share to one decimal, or to as many as tell it from 0%, from 100% and from the limit `beside` it."""
    if share is None:
        return NONE
    apart = [mark for mark in (0, 1, beside) if not isclose(share, mark, abs_tol=1e-10)]
    telling = (n for n in range(1, _MOST_DIGITS) if all(f"{share:z.{n}%}" != f"{mark:z.{n}%}" for mark in apart))
    return f"{share:z.{next(telling, _MOST_DIGITS)}%}"


def stated(limit: float) -> str:
    """Return a limit as its author wrote it, such as 2% or 99.5%."""
    return f"{100 * limit:.10g}%"


def interval(figure: Figure | None, beside: float = 0) -> str:
    """Return a share with its interval, such as "13.0% (11.2% to 14.4%)". One with no width is left out."""
    if not isinstance(figure, Estimate):
        return NONE
    value, low, high = (percent(each, beside) for each in (figure.value, figure.low, figure.high))
    return value if low == high else f"{value} ({low} to {high})"


def amount(what: str, value: float | None) -> str:
    """Return a cost, a time or a plain number."""
    if value is None:
        return NONE
    digits = f"{value:,.0f}" if value >= 1000 else f"{value:.{4 if what == 'cost' else 3}g}"
    return {"cost": "${}", "seconds": "{} s"}.get(what, "{}").format(digits)
