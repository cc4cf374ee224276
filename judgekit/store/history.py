"""A judge's agreement over time."""

import json
from collections.abc import Collection
from dataclasses import astuple

from judgekit.agreement.estimate import Estimate, Figure
from judgekit.store import events
from judgekit.store.database import Store

_SHOWN = 20


def note(store: Store, judge: str, dimension: str, occasion: str, agreement: Figure) -> None:
    if isinstance(agreement, Estimate):
        events.add(store, events.Event.AGREED, [json.dumps([judge, dimension, occasion, *astuple(agreement)])])


def of(store: Store, judges: Collection[str]) -> dict[str, dict[str, list[tuple[str, Estimate]]]]:
    """By judge and dimension, the latest figures with their day and occasion. A mere repeat is left out."""
    found: dict[str, dict[str, list[tuple[str, Estimate]]]] = {}
    for subject, at in events.timeline(store, events.Event.AGREED):
        judge, dimension, occasion, *figure = json.loads(subject)
        if judge in judges:
            points = found.setdefault(judge, {}).setdefault(dimension, [])
            if occasion != "calibration" or not points or points[-1][1] != Estimate(*figure):
                points[:] = [*points[1 - _SHOWN :], (f"{at[:10]} {occasion}", Estimate(*figure))]
    return found
