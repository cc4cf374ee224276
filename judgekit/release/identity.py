"""Which agent a set of runs came from, as far as the runs say."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from judgekit.core.errors import counted, listed
from judgekit.release.runs import Run


@dataclass(frozen=True)
class Agent:
    """The agent behind one evaluation's runs. What the runs do not record is None."""

    name: str | None
    version: str | None
    source: str | None
    """The file or folder that the runs were read from."""
    runs: int

    def __str__(self) -> str:
        runs = counted(self.runs, "run") + (f" from {self.source}" if self.source else "")
        known = ", ".join(filter(None, [self.name, self.version and f"version {self.version}"]))
        return f"{known} ({runs})" if known else runs


def agents_of(runs: Iterable[Run]) -> list[Agent]:
    """Return the agent of each evaluation that the runs are from."""
    parts: dict[int, list[Run]] = {}
    for run in runs:
        parts.setdefault(run.evaluation, []).append(run)
    return list(map(_agent, parts.values()))


def _agent(runs: Sequence[Run]) -> Agent:
    def distinct(values: Iterable[object]) -> str | None:
        return listed(dict.fromkeys(str(value) for value in values if value), 3) or None

    configs = [config if isinstance(config := run.config and run.config[1], dict) else {} for run in runs]
    pairs = list(zip(runs, configs, strict=True))
    return Agent(
        name=distinct(run.item.system or config.get("agent") for run, config in pairs),
        version=distinct(
            run.version or config.get("version") or str(config.get("code", ""))[:8] for run, config in pairs
        ),
        source=runs[0].source or None,
        runs=len(runs),
    )
