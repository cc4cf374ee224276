import json

import pytest
import yaml

from tests.agents import CASES


@pytest.fixture
def decide(shop):
    """Runs `judgekit eval`, and returns its JSON with the exit code and the rules' reasons."""

    def evaluated(new, old=None, cases=CASES, **release):
        shop.write("release.yaml", yaml.safe_dump(release))
        options = ["--cases", shop.write("cases.yaml", yaml.safe_dump(cases))] if cases else []
        options += ["--baseline", shop.jsonl(old, "old.jsonl")] if old else []
        done = shop("eval", "--runs", shop.jsonl(new), *options, "--json", "--out", "out")
        found = json.loads(done.out or "{}") | {"code": done.code, "error": done.err + done.out * (done.code == 2)}
        return found | {"why": " ".join(rule["why"] for rule in found.get("rules", []))}

    return evaluated
