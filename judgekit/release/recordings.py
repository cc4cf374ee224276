"""What an agent's tools answered, kept in a JSONL file."""

import json
from collections.abc import Iterable
from difflib import SequenceMatcher
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from judgekit.core.errors import InputError
from judgekit.formats.tables.writing import write_table
from judgekit.formats.text import open_text


class OnMiss(StrEnum):
    """What a replay does with a call that has no recording."""

    FAIL = "fail"
    NEAREST = "nearest"
    LIVE = "live"


class Recording(NamedTuple):
    """One tool call with what the tool returned or raised."""

    case_id: str
    tool: str
    arguments: dict[str, Any]
    repeat: int
    """How often the trial had made this very call before."""
    result: Any = None
    error: list[str] | None = None
    """The type (MODULE:NAME) and the message of what the tool raised."""
    unfit: str = ""
    """Why a replay could not stand in for this call."""

    @property
    def call(self) -> str:
        return json.dumps(self.arguments, sort_keys=True, ensure_ascii=False)


class Recordings:
    """Recordings, indexed by case, tool and arguments."""

    def __init__(self) -> None:
        self._by_tool: dict[tuple[str, str], dict[str, dict[int, Recording]]] = {}

    @classmethod
    def read(cls, path: Path) -> Recordings:
        found = cls()
        for number, line in enumerate(open_text(path), 1):
            try:
                if line.strip():
                    found.add(Recording(**json.loads(line)))
            except ValueError, TypeError, RecursionError:
                raise InputError(f"{path}, line {number}: not a recording of a tool call.") from None
        return found

    def add(self, recording: Recording) -> None:
        """Add a recording, unless the same call already has one."""
        self._by_tool.setdefault(recording[:2], {}).setdefault(recording.call, {}).setdefault(
            recording.repeat, recording
        )

    def every(self) -> list[Recording]:
        return [each for calls in self._by_tool.values() for repeats in calls.values() for each in repeats.values()]

    def find(self, asked: Recording, *, nearest: bool = False) -> Recording | None:
        """Return the recording of a call, or with `nearest` that of the most similar call.

        A call that is made more often than it was recorded gets the last answer again.
        """
        calls, call = self._by_tool.get(asked[:2], {}), asked.call
        if nearest and calls:
            call = max(calls, key=lambda other: SequenceMatcher(None, asked.call[:2000], other[:2000]).ratio())
        repeats = calls.get(call)
        return repeats.get(asked.repeat, repeats[max(repeats)]) if repeats else None


def write_recordings(path: Path, recordings: Iterable[Recording]) -> None:
    write_table(path, (), (each._asdict() for each in sorted(recordings, key=lambda each: each.case_id)))
