"""A project for a test to work in, through the command line, and a small study with known answers."""

import csv
import json
import re
from typing import NamedTuple

import pytest
import yaml

import judgekit
from judgekit.cli import main

KEY = "sk-test-0123456789abcdef"
CORRECT = {"name": "correct", "kind": "binary", "question": "Is it right?"}
TONE = {"name": "tone", "kind": "ordinal", "question": "How polite?", "levels": [1, 2, 3, 4, 5]}
BETTER = {"name": "better", "kind": "pairwise", "question": "Which is right?"}


class Done(NamedTuple):
    code: int
    out: str
    err: str


def sums(count, wrong_every=2):
    """Items that add two numbers, rightly or not."""
    return [
        {"id": f"s{n}", "input": f"{n} + 7?", "output": f"It is {n + 7 + (n % wrong_every == 0)}.{' Yes.' * (n % 3)}"}
        for n in range(count)
    ]


def truth(question, answer):
    return "pass" if int(question.split()[0]) + 7 == int(re.search(r"\d+", answer)[0]) else "fail"


def fair(call):
    return {"correct": truth(call.section("Input"), call.section("Output"))}


def number(call):
    return int(call.section("Input").split()[0])


class Workshop:
    def __init__(self, folder, monkeypatch, capsys):
        self.folder, self._monkeypatch, self._capsys = folder, monkeypatch, capsys
        self.ok("init")
        self.rubric(CORRECT)

    def __call__(self, *arguments):
        self._monkeypatch.setattr("sys.argv", ["judgekit", *map(str, arguments)])
        self._capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main()
        return Done(ended.value.code, *self._capsys.readouterr())

    def ok(self, *arguments):
        done = self(*arguments)
        assert done.code == 0, done
        return done.out

    def json(self, *arguments):
        return json.loads(self.ok(*arguments, "--json"))

    def write(self, name, text):
        (self.folder / name).write_text(text, "utf-8")
        return name

    def rubric(self, *dimensions):
        self.write("rubric.yaml", yaml.safe_dump({"name": "test", "dimensions": list(dimensions)}, sort_keys=False))

    def judges(self, settings=None, **judges):
        self.write("judgekit.yaml", yaml.safe_dump({"judges": judges, **(settings or {})}, sort_keys=False))

    def jsonl(self, records, name="in.jsonl"):
        return self.write(name, "".join(json.dumps(record) + "\n" for record in records))

    def add(self, what, records, *options):
        return self.json("import", what, self.jsonl(records), *options)

    def study(self, count=80, labelled=None, **options):
        items = sums(count, **options)
        self.add("items", items)
        labels = [
            {"id": item["id"], "annotator": "e1", "correct": truth(item["input"], item["output"])} for item in items
        ]
        self.add("labels", labels[:labelled])
        return items

    def exported(self, what, *options):
        self.ok("export", what, "out.csv", "--replace", *options)
        with (self.folder / "out.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    def result(self, *options, judge="j", dimension="correct"):
        return self.json("calibrate", *options)["judges"][judge][dimension]

    def uncertified(self, **settings):
        self.judges(j=settings)
        return judgekit.load_uncertified(self.folder, "j")
