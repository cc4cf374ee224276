"""Results as plain JSON values."""

import math
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from typing import Any, cast

from pydantic import BaseModel

from judgekit.agreement.estimate import Estimate, Undefined
from judgekit.calibration.results import Results
from judgekit.core.rendering import Section

_FIGURES = ("agreement", "kappa", "weighted_kappa", "alpha", "raw_agreement", "order_consistency")
_PLAIN = {str, int, float, bool, type(None)}


def plain(value: Any) -> Any:
    """Return results as JSON data. An undefined metric becomes null, with its reason under `undefined` beside it."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if isinstance(value, Undefined):
        return None
    if isinstance(value, Section):
        return value._asdict()
    if is_dataclass(value):
        members = {name: getattr(value, name) for name in _shown(cast(Any, type(value)))}
        reasons = {name: member.reason for name, member in members.items() if isinstance(member, Undefined)}
        return plain(members) | ({"undefined": reasons} if reasons else {})
    if isinstance(value, dict):
        return {plain(key): plain(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [plain(member) for member in value]
    return value


@cache
def _shown(kind: Any) -> tuple[str, ...]:
    return tuple(field.name for field in fields(kind) if field.repr)


def rows_of(results: Results) -> Iterator[dict[str, Any]]:
    """Yield one flat row for each judge and dimension."""
    for judge, by_dimension in results.judges.items():
        for dimension, result in by_dimension.items():
            row = {"judge": judge, "dimension": dimension, "status": result.status.value}
            figures = {name: getattr(result, name) for name in _FIGURES} | {
                "experts_alpha": results.humans[dimension].alpha
            }
            yield {
                **row,
                "provisional": result.provisional,
                "n": result.n,
                **{
                    name + suffix: getattr(figure, end) if isinstance(figure, Estimate) else math.nan
                    for name, figure in figures.items()
                    for suffix, end in (("", "value"), ("_low", "low"), ("_high", "high"))
                },
                **{f"check_{name}": check.status.value for name, check in result.checks.items()},
                "more_labels": result.more_labels,
                "more_labels_low": (result.more_labels_range or (None, None))[0],
                "more_labels_high": (result.more_labels_range or (None, None))[1],
                "summary": result.summary,
            }
