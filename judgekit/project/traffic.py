"""Telling recent items from those that a judge was certified on."""

import json
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from judgekit.agreement.estimate import Bools
from judgekit.calibration.study import Study
from judgekit.store import events, items
from judgekit.store.database import Store


def among(study: Study, ids: Collection[str]) -> Bools:
    """Which of the study's labels are on these items, or on their claims."""
    chosen = np.array([item.whole_id in ids for item in study.items], bool)
    result: Bools = chosen[study.labels["item"].to_numpy()]
    return result


def note_change(store: Store, judge: str, dimension: str, since: int) -> None:
    events.add(store, events.Event.TRAFFIC, [json.dumps([judge, dimension, since])])


def since_the_change(store: Store, study: Study, judge: str) -> Study:
    """Once the traffic has changed on a judge, its good record on the old items must not certify it again."""
    for subject in events.latest(store, events.Event.TRAFFIC):
        name, dimension, since = json.loads(subject)
        if name == judge:
            keep = among(study, set(items.added_after(store, since))) | (study.labels["dimension"] != dimension)
            study = replace(study, labels=study.labels[keep])
    return study
