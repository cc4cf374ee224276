"""Each harness runs in a process of its own, against a loopback server that plays both the agent and the judge."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.loopback import Server
from tests.workshop import CORRECT, TONE, sums, truth

PAGE = (Path(__file__).resolve().parents[2] / "docs/harnesses.md").read_text("utf-8")

AGENT = """
import os
questions = os.environ["QUESTIONS"].split(";")
def answer(question):
    open("agent.log", "a").write(question + "\\n")
    return f"It is {int(question.split()[0]) + 7}."
"""


REVOKED = """
import judgekit, pathlib
judgekit.Project().calibrate(gate={"min_agreement": 0.99})
pathlib.Path("agent.log").unlink()
try:
    exec(EXAMPLE)
except judgekit.NotCertified as refusal:
    found["refusal"] = [str(refusal), pathlib.Path("agent.log").exists()]
"""


class Bench:
    """The judge says unknown to `900 + 7?`, and garbles its reply to `901 + 7?`."""

    passes, unknown, error = ("1 + 7?", "2 + 7?", "3 + 7?"), "900 + 7?", "901 + 7?"

    def __init__(self, shop, server, nowhere):
        self.shop, self.server, self._nowhere = shop, server, nowhere
        server.answer = self._answer
        shop.write("my_agent.py", AGENT)

    def certify(self, *, tone=False, tools=False):
        shop, items = self.shop, sums(80)
        shop.rubric(CORRECT, *([TONE | {"pass_at": 3}] if tone else []))
        labels = [
            {"id": item["id"], "annotator": "e1", "correct": truth(item["input"], item["output"])}
            | ({"tone": 1 + n % 5} if tone else {})
            for n, item in enumerate(items)
        ]
        call = {"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "add", "arguments": "{}"}}]}
        for item in items if tools else ():
            asked, answer = item.pop("input"), item.pop("output")
            item["messages"] = [{"role": "user", "content": asked}, call, {"role": "assistant", "content": answer}]
        shop.add("items", items)
        shop.add("labels", labels)
        shop.judges(luna=self.server.judge())
        assert {each["status"] for each in shop.json("calibrate")["judges"]["luna"].values()} == {"certified"}
        self.server.calls.clear()

    def revoke(self):
        self.shop.ok("calibrate", "--gate", "min_agreement=0.99")
        self.server.calls.clear()

    @property
    def judged(self):
        return [call for call in self.server.calls if "response_format" in call.body]

    @property
    def nothing_was_spent(self):
        return not self.server.calls and not (self.shop.folder / "agent.log").exists()

    def examples(self, heading):
        section = PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0]
        found = re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)
        assert 0 < sum(each.count("\n") for each in found) <= 10
        return found

    def run(self, *command, questions=(), **settings):
        """Telemetry is off, and what a harness would send all the same ends at a server of ours."""
        quiet = ["DEEPEVAL_TELEMETRY_OPT_OUT", "PROMPTFOO_DISABLE_TELEMETRY", "PROMPTFOO_DISABLE_UPDATE"]
        quiet += ["PROMPTFOO_DISABLE_SHARING", "PROMPTFOO_DISABLE_REMOTE_GENERATION"]
        proxies = dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"], self._nowhere.url)
        own = {"HOME": str(self.shop.folder), "QUESTIONS": ";".join(questions), "COLUMNS": "200"}
        own["PYTHONPATH"] = os.pathsep.join(filter(None, [".", os.environ.get("PYTHONPATH")]))
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
        env = inherited | dict.fromkeys(quiet, "1") | proxies | dict.fromkeys(["NO_PROXY", "no_proxy"], "127.0.0.1")
        return subprocess.run(
            command, env=env | own | settings, capture_output=True, text=True, timeout=200, check=False
        )

    def python(self, code, **options):
        """Gives what the code left in `found`, and what it printed."""
        self.shop.write("script.py", f"{code}\nimport json\njson.dump(found, open('found.json', 'w'))")
        done = self.run(sys.executable, "script.py", **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads((self.shop.folder / "found.json").read_text()), done.stdout

    def then_revoked(self, example, more, questions):
        """Runs an example and `more`, and in the same process the example again once the judge is not certified."""
        found, shown = self.python(f"{example}{more}\nEXAMPLE = {example!r}{REVOKED}", questions=questions)
        refusal, agent_ran = found.pop("refusal")
        assert "luna is not certified" in refusal and not agent_ran
        return found, shown

    def _answer(self, call):
        if "response_format" not in call.body:
            return f"It is {int(call.text.split()[0]) + 7}."
        asked, answer = re.search(r"(\d+) \+ 7\?", call.text), re.findall(r"It is \d+", call.text)[-1]
        if asked[0] == self.error:
            return "I cannot say {"
        values = {"correct": truth(asked[0], answer), "tone": 1 + int(asked[1]) % 5}
        return {name: "unknown" if asked[0] == self.unknown else values[name] for name in call.dimensions}


@pytest.fixture
def bench(shop, server):
    with Server() as nowhere:
        yield Bench(shop, server, nowhere)
