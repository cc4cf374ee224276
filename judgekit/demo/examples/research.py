"""The research example: generated reports on made-up towns, whose faults are known by construction."""

import inspect
from random import Random
from typing import Any

from judgekit.demo.examples import research_judges
from judgekit.demo.files import as_csv, as_jsonl

CREDIT = "The reports are generated, the judge is rule-based code, and its labels are true by construction."

COMMANDS = [f"eval --runs {name}.jsonl --baseline plain.jsonl --out reports/{name}" for name in ("fluent", "careful")]

# Each version's share of well-written reports, and of claims that their passage does not support.
_VERSIONS = {"plain": (0.3, 0.005), "fluent": (0.95, 0.08), "careful": (0.95, 0.005)}
_REPORTS = 500  # it takes hundreds of reports to show that under 2% of claims are unsupported
_THINGS = ["schools", "bridges", "clinics", "libraries", "bus lines", "parks"]
_FILES = {
    "judgekit.yaml": 'judges:\n  rules: {function: "judges:grade"}\n',
    "rubric.yaml": """\
name: research
dimensions:
  - name: well_written
    kind: binary
    question: Does the report lead from point to point, and end with a summary?
  - name: supported
    kind: binary
    unit: claim
    question: Does the cited passage support this claim?
""",
    "release.yaml": "certificates: [certificates/rules.json]\nmax_failure_rate: {supported: 2%}\n",
}


def files() -> dict[str, str]:
    """Return the example's files by name."""
    luck = Random(0)
    studied = [_report(number, 0.5, 0.3, luck) for number in range(80)]
    labels = [
        (id_, name, "generator", value, "constructed") for _, truth in studied for (id_, name), value in truth.items()
    ]
    runs = {
        f"{name}.jsonl": as_jsonl(
            _report(number, *shares, luck)[0] | {"system": name} for number in range(100, 100 + _REPORTS)
        )
        for name, shares in _VERSIONS.items()
    }
    return {
        **_FILES,
        **runs,
        "judges.py": inspect.getsource(research_judges),
        "items.jsonl": as_jsonl(item for item, _ in studied),
        "labels.csv": as_csv("item_id,dimension,annotator,value,origin", labels),
    }


def _report(
    number: int, well: float, unsupported: float, luck: Random
) -> tuple[dict[str, Any], dict[tuple[str, str], str]]:
    """Return a generated report, and its true labels by item and dimension."""
    id_, town, fluent = f"town-{number}", f"Town {number}", luck.random() < well
    truth, claims = {(id_, "well_written"): "pass" if fluent else "fail"}, []
    for place, things in enumerate(luck.sample(_THINGS, luck.randrange(3, 7)), 1):
        count, wrong = luck.randrange(3, 60), luck.random() < unsupported
        passage = f"The survey of {town} counted {count} {things}."
        claims.append({"text": f"{town} has {count + 7 * wrong} {things}.", "passage": passage})
        truth[f"{id_}#{place}", "supported"] = "fail" if wrong else "pass"
    text = (" Next, " if fluent else " Also. ").join(claim["text"] for claim in claims)
    ending = " In short, it is well served." if fluent else " And so on, and other things."
    return {"id": id_, "input": f"Report on the services of {town}.", "output": text + ending, "claims": claims}, truth
