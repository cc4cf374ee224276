"""All the live trials of one evaluation."""

import json
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from judgekit.core.errors import CouldNotFinish, InputError, counted, quoted, shortened, suggestion
from judgekit.core.progress import Progress
from judgekit.core.remedies import Option
from judgekit.release.cases import Case, InjectedFault
from judgekit.release.functions import resolve
from judgekit.release.live import SharedState, Trial
from judgekit.release.recordings import OnMiss, Recordings, write_recordings
from judgekit.release.runs import CAP, CRASH, USER_FAILED
from judgekit.release.simulator import USER, Simulator

_RANGES: dict[str, tuple[Any, int, int]] = {
    "trials": (Integral, 1, 1000),
    "concurrency": (Integral, 1, 256),
    "max_steps": (Integral, 1, 1_000_000_000),
    "timeout": (Real, 0, 86_400),
}


@dataclass(frozen=True)
class Trials:
    """How to run an agent on the cases. `judgekit.evaluate` describes each option."""

    agent: str | Callable[..., Any]
    trials: int
    concurrency: int
    record: Path | None
    replay: Path | None
    stale: Path | None
    on_miss: str
    faults: tuple[InjectedFault, ...]
    max_steps: int
    timeout: float
    simulator: Simulator

    def __post_init__(self) -> None:
        if not (isinstance(self.agent, str) or callable(self.agent)):
            raise InputError(t"{Option('agent', '')} takes a function, or its name as MODULE:FUNCTION.")
        for name, (kind, least, most) in _RANGES.items():
            if not isinstance(value := getattr(self, name), kind) or not least <= value <= most:
                raise InputError(t"{Option(name, '')} takes a number from {least} to {most:,}, not {quoted(value)}.")
        if self.on_miss not in OnMiss:
            raise InputError(t"{Option('on_miss', self.on_miss)} is not known.", suggestion(str(self.on_miss), OnMiss))
        if self.replay and (self.record or self.stale):
            live = Option("record" if self.record else "stale", "")
            raise InputError(t"{live} needs the live tools, so it does not go with {Option('replay', '')}.")
        if self.record and self.record.suffix != ".jsonl":
            raise InputError(f"{self.record}: end the name with .jsonl.")

    def run(
        self, cases: Mapping[str, Case], path: Path | None, notes: list[str], progress: Progress
    ) -> list[dict[str, Any]]:
        """Run every trial, and return their records.

        Args:
            path: Where to write each record as its trial ends, since it may have cost money.
            notes: Receives remarks on the recordings and the injected faults.
        """
        function, name, code = resolve(self.agent, Path.cwd())
        replay, compared = (Recordings.read(file) if file else None for file in (self.replay, self.stale))
        kept = Recordings.read(self.record).every() if self.record and self.record.exists() else []
        config = {"agent": name, "code": code, "tools": f"replayed, else {self.on_miss}" if replay else "live"}
        config |= {"faults": ", ".join(f"{fault.tool}={fault.error}" for fault in self.faults)} if self.faults else {}
        simulated = any(case.user for case in cases.values())
        config |= {"user": self.simulator.config} if simulated else {}
        shared = SharedState(
            function, config, self.simulator, replay, OnMiss(self.on_miss), self.faults, self.max_steps, self.timeout
        )
        every = [(case, number) for case in cases.values() for number in range(self.trials)]
        records, pool = [], ThreadPoolExecutor(self.concurrency)
        try:
            if path:
                path.parent.mkdir(parents=True, exist_ok=True)
            with (
                self.simulator.opened(needed=simulated and (not replay or self.on_miss == OnMiss.LIVE)),
                path.open("w", encoding="ascii", buffering=1) if path else nullcontext() as file,
            ):
                for record in pool.map(lambda each: Trial(shared, *each).run(), every):
                    records.append(record)
                    if file:
                        file.write(json.dumps(record) + "\n")
                    progress("trials", len(records), len(every), None)
        except OSError as error:
            raise CouldNotFinish(f"{path}: cannot be written ({error.strerror}).") from None
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        broken = {record["case_id"] for record in records if record["stop_reason"] in (CAP, CRASH, USER_FAILED)}
        seen = shared.seen.every()
        if self.record:  # a case whose trials broke off keeps what it had
            renewed = {each.case_id for each in seen} - (broken & {each.case_id for each in kept})
            recordings = [
                *(each for each in kept if each.case_id not in renewed),
                *(each for each in seen if each.case_id in renewed),
            ]
            write_recordings(self.record, recordings)
        faults = {*self.faults, *(fault for case in cases.values() for fault in case.faults)}
        remarks = {f"A fault for {each.tool} never fired: no trial made that call." for each in faults - shared.fired}
        remarks |= {f"{each.tool} cannot be replayed: it {each.unfit}." for each in seen if each.unfit and self.record}
        notes += [*sorted(remarks), *self.simulator.remarks()]
        if compared:
            notes += list(_stale(compared, shared.seen, cases)) or ["No recording is stale."]
        return records


def _stale(recorded: Recordings, live: Recordings, cases: Mapping[str, Case]) -> Iterator[str]:
    """Yield a remark on each recording that the real tools now contradict, and a count of the unused ones."""
    unused = 0
    for old in (each for each in recorded.every() if not each.tool.startswith(USER)):
        now = live.find(old)
        unused += now is None and old.case_id in cases
        if now and now.repeat == old.repeat and (now.result, now.error) != (old.result, old.error):
            was, is_ = (shortened(json.dumps(each.error or each.result), 80) for each in (old, now))
            call = f"{old.tool} with {shortened(old.call, 80)}"
            yield f"Stale recording in {old.case_id}: {call} gave {was}, and now gives {is_}."
    if unused:
        yield f"The agent no longer makes {counted(unused, 'recorded call')}."
