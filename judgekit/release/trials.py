"""All the live trials of one command."""

import json
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from judgekit.core.errors import CouldNotFinish, InputError, counted, shortened
from judgekit.judging.source import find_function
from judgekit.release.cases import Case, InjectedFault
from judgekit.release.live import Bench, Trial
from judgekit.release.recordings import Recordings, write_recordings
from judgekit.release.runs import CAP, CRASH


@dataclass(frozen=True)
class Live:
    agent: str
    trials: int
    threads: int
    record: Path | None
    replay: Path | None
    stale: Path | None
    on_miss: str
    faults: tuple[InjectedFault, ...]
    max_steps: int
    timeout: float

    def run(self, cases: Mapping[str, Case], path: Path, progress: Callable[[int, int], None]) -> list[str]:
        """Each run is written as it ends, since it may have cost money. Gives remarks on the recordings."""
        if self.replay and (self.record or self.stale):
            raise InputError("--record and --stale need the live tools, so they do not go with --replay.")
        if self.record and self.record.suffix != ".jsonl":
            raise InputError(f"{self.record}: end the name with .jsonl.")
        function, code = find_function(self.agent.replace(".py:", ":"), Path.cwd())
        replay, compared = (Recordings.read(file) if file else None for file in (self.replay, self.stale))
        kept = Recordings.read(self.record).every() if self.record and self.record.exists() else []
        config = {"agent": self.agent, "code": code, "tools": f"replayed, else {self.on_miss}" if replay else "live"}
        config |= {"faults": ", ".join(f"{fault.tool}={fault.error}" for fault in self.faults)} if self.faults else {}
        bench = Bench(function, config, replay, self.on_miss, self.faults, self.max_steps, self.timeout)
        every = [(case, number) for case in cases.values() for number in range(self.trials)]
        broken: set[str] = set()
        pool = ThreadPoolExecutor(self.threads)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("w", encoding="ascii", buffering=1) as file:
                for done, record in enumerate(pool.map(lambda each: Trial(bench, *each).run(), every), 1):
                    file.write(json.dumps(record) + "\n")
                    broken |= {record["case_id"]} if record["stop_reason"] in (CAP, CRASH) else set()
                    progress(done, len(every))
        except OSError as error:
            raise CouldNotFinish(f"{path}: cannot be written ({error.strerror}).") from None
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        seen = bench.seen.every()
        if self.record:  # a case whose trials broke off keeps what it had
            renewed = {each.case_id for each in seen} - (broken & {each.case_id for each in kept})
            recordings = [
                *(each for each in kept if each.case_id not in renewed),
                *(each for each in seen if each.case_id in renewed),
            ]
            write_recordings(self.record, recordings)
        faults = {*self.faults, *(fault for case in cases.values() for fault in case.faults)}
        notes = {f"A fault for {fault.tool} never fired: no trial made that call." for fault in faults - bench.fired}
        notes |= {f"{each.tool} cannot be replayed: it {each.unfit}." for each in seen if each.unfit and self.record}
        return sorted(notes) + (
            list(_stale(compared, bench.seen, cases)) or ["No recording is stale."] if compared else []
        )


def _stale(recorded: Recordings, live: Recordings, cases: Mapping[str, Case]) -> Iterator[str]:
    """The recordings that the real tools no longer bear out."""
    unused = 0
    for old in recorded.every():
        now = live.find(old)
        unused += now is None and old.case_id in cases
        if now and now.repeat == old.repeat and (now.result, now.error) != (old.result, old.error):
            was, is_ = (shortened(json.dumps(each.error or each.result), 80) for each in (old, now))
            call = f"{old.tool} with {shortened(old.call, 80)}"
            yield f"Stale recording in {old.case_id}: {call} gave {was}, and now gives {is_}."
    if unused:
        yield f"The agent no longer makes {counted(unused, 'recorded call')}."
