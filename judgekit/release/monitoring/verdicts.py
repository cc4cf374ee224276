"""A judge's verdicts on runs, kept as Parquet, so that no run is paid for twice."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import pandas as pd

import judgekit
from judgekit.core.answers import Answer
from judgekit.core.digest import digest
from judgekit.core.drafts import replacing
from judgekit.core.errors import CouldNotFinish, InputError, listed
from judgekit.core.item import Item
from judgekit.core.rendering import version
from judgekit.formats.tables import parquet
from judgekit.judging.verdict import Verdict

VERDICTS_FOLDER = "verdicts"

_OUTAGE = 10
"""Errors on all of so many runs are the judge's and not the runs', so they are not kept."""

COLUMNS = {
    "item_id": "str",
    "dimension": "str",
    "judge": "str",
    "value": "str",
    "passed": "boolean",
    "place": "float64",
    "share": "float64",
    "explanation": "str",
    "fingerprint": "str",
    "text_digest": "str",
}

type Verdicts = dict[str, Verdict]


def verdict_table(judge: judgekit.Judge, items: Sequence[Item], graded: Sequence[Verdicts]) -> pd.DataFrame:
    """Return a row for each verdict, with `COLUMNS`. `place` is the value's place on its scale, from 0 to 1."""
    rows = [
        (
            *(item.id, name, judge.name, each.word, each.passed, each.score, each.share),
            *(_storable(each.error or each.explanation), judge.fingerprint, version(item)),
        )
        for item, verdicts in zip(items, graded, strict=True)
        for name, each in verdicts.items()
    ]
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)


class Memory:
    """The verdicts in a folder, and in other files or folders of the same form. New ones go to the folder."""

    def __init__(self, folder: Path, others: Sequence[Path] = ()) -> None:
        self._folder, self._known = folder, dict[str, Verdicts]()
        self.fingerprints: dict[Path, set[str]] = {}
        """Those of the judges that each place has verdicts of."""
        for place in (folder, *others):
            files = sorted(place.glob("[!.]*.parquet")) if place.is_dir() or place is folder else [place]
            self.fingerprints[place] = {each for file in files for each in self._read(file)}

    def recall(self, judge: judgekit.Judge, item: Item) -> Verdicts | None:
        """Return the judge's verdicts on this text of the item, or None if there are none yet."""
        return self._known.get(digest([judge.fingerprint, item.id, version(item)], 20))

    def keep(self, judge: judgekit.Judge, items: Sequence[Item], graded: Sequence[Verdicts]) -> None:
        """Write new verdicts to the folder."""
        if len(table := verdict_table(judge, items, graded)):
            with replacing(file := self._folder / f"{uuid4().hex}.parquet") as draft:
                table.to_parquet(draft, index=False)
            self._read(file)

    def _read(self, file: Path) -> set[str]:
        fingerprints = set()
        for _, row in parquet.read_parquet(file).numbered:
            if lacking := [name for name in COLUMNS if name not in row]:
                way_out = "Give what judgekit.integrations.dask.grade returned, saved as Parquet."
                raise InputError(f"{file} has no column {listed(lacking)}.", way_out)
            verdicts = self._known.setdefault(digest([row["fingerprint"], row["item_id"], row["text_digest"]], 20), {})
            verdicts[row["dimension"]] = _verdict(row["value"], row["passed"], row["place"], row["share"])
            fingerprints.add(row["fingerprint"])
        return fingerprints


class RememberingJudge:
    """Stands in for a judge. It answers from memory, and asks the judge for the rest only while it is `paying`."""

    def __init__(self, judge: judgekit.Judge, memory: Memory) -> None:
        self.judge, self._memory = judge, memory
        self.paying = False
        self.stopped: CouldNotFinish | None = None
        self.unjudged: set[str] = set()
        """The ids of the runs that the last call left without some verdict."""

    def __getattr__(self, name: str) -> Any:
        return getattr(self.judge, name)

    def grade_many(self, items: Iterable[Item]) -> list[Mapping[str, Verdict]]:
        """Return each item's verdicts. One that has none gets an empty dict."""
        asked = list(items)
        found = [self._memory.recall(self.judge, item) for item in asked]
        if self.paying and not self.stopped and None in found:
            new = [item for item, known in zip(asked, found, strict=True) if known is None]
            graded, self.stopped = self.judge.grade_until_stopped(new)
            verdicts = [verdict for each in graded for verdict in each.values()]
            if len(new) >= _OUTAGE and verdicts and all(each.error for each in verdicts):
                cause = f"{self.judge.name} gave no verdict on {len(new):,} runs: {verdicts[0].error}".rstrip(".")
                self.stopped = self.stopped or CouldNotFinish(f"{cause}.", "Run this again when it works.")
            else:
                self._memory.keep(self.judge, new, graded)
            found = [self._memory.recall(self.judge, item) for item in asked]
        self.unjudged = {item.whole_id for item, known in zip(asked, found, strict=True) if known is None}
        return [known or {} for known in found]


@lru_cache(maxsize=4096)
def _verdict(word: str, passed: bool | None, place: float | None, share: float | None) -> Verdict:
    """Return a verdict without its explanation. Equal ones are one object, which keeps a million of them small."""
    if word == Answer.NOT_APPLICABLE.word:
        return Verdict(not_applicable=True)
    if word in (Answer.UNKNOWN.word, Answer.ERROR.word):
        return Verdict(unknown=True)
    return Verdict(word, passed, share=share, score=place)


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()
