"""The rules of evidence hold after any sequence of steps. A plain model of the project says what must be so."""

import json
import os
import tempfile
from pathlib import Path

import pandas as pd
import yaml
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

import judgekit
from judgekit.labeling.service import LabelingService
from judgekit.store.database import open_store
from judgekit.store.selection import pick
from tests.tabs import Tab
from tests.workshop import CORRECT

SIZE = 90
# A function stands in for a hosted model, which can change while no file of the project does.
JUDGE = """
import os

def grade(item):
    return {"correct": "MODEL_IS_BROKEN" in os.environ or int(item.input) % 2}
"""
some = st.builds(lambda start, count: range(start, start + count), st.integers(0, SIZE - 6), st.integers(1, 6))


def right(n):
    return ("fail", "pass")[n % 2]


class AnyProject(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.project = judgekit.Project.create(self.folder.name, judgekit.Rubric(name="t", dimensions=[CORRECT]))
        self.texts, self.groups = {n: f"Answer {n:03}, take 0" for n in range(SIZE)}, {}
        self.verdicts = {n: right(n + (n % 29 == 0)) for n in range(SIZE)}
        self.labels, self.given, self.shown, self.rests_on = {}, [], set(), {}
        self.wording, self.name, self.revoked, self.turn = 0, "live", False, 0

    def teardown(self):
        os.environ.pop("MODEL_IS_BROKEN", None)
        self.folder.cleanup()

    def frame(self, numbers, **columns):
        return pd.DataFrame({"id": n, **{name: of(n) for name, of in columns.items()}} for n in numbers)

    def current(self):
        """The labels that were given to today's text, under today's wording."""
        now = self.wording
        return {
            key: value
            for (*key, wording, text), value in self.labels.items()
            for key in [tuple(key)]
            if (wording, text) == (now, self.texts[key[0]])
        }

    def facts(self, judge):
        labelled = {n for n, _ in self.current()}
        about = {(n, self.texts[n], self.groups.get(n)) for n in labelled}
        said = {(n, self.said(n)) for n in labelled if judge == "recorded" and self.said(n)}
        return {*self.current().items(), *about, *said}

    def said(self, n):
        """The recorded verdict, if it was given to today's text under today's wording."""
        return self.verdicts[n] if self.graded[n] == (self.wording, self.texts[n]) else None

    def note(self, numbers, annotator, value):
        for n in numbers:
            self.labels[n, annotator, self.wording, self.texts[n]] = value(n)
            self.given.append((str(n), annotator, value(n)))

    def write_judges(self):
        own = {"judges": {self.name: {"function": "judge:grade"}}}
        (self.project.folder / "judgekit.yaml").write_text(yaml.safe_dump(own))

    @initialize(grouped=st.booleans())
    def start(self, grouped):
        (self.project.folder / "judge.py").write_text(JUDGE), self.write_judges()
        self.import_items_again(False)
        if grouped:
            self.regroup(2)
        self.import_labels(range(SIZE - 6), "ana", False)
        self.replace_verdicts([])
        self.calibrate()

    @rule(replace=st.booleans())
    def import_items_again(self, replace):
        self.project.import_items(self.frame(self.texts, input=str, output=self.texts.get), replace=replace)

    @rule(numbers=some, annotator=st.sampled_from(["ana", "ben"]), wrong=st.booleans())
    def import_labels(self, numbers, annotator, wrong):
        self.project.import_labels(
            self.frame(numbers, correct=lambda n: right(n + wrong)), name=annotator, replace=True
        )
        self.note(numbers, annotator, lambda n: right(n + wrong))

    @rule(numbers=some, then=st.booleans())
    def import_labels_and_undo_it(self, numbers, then):
        before, last = (dict(self.labels), list(self.given)), self.project.last_import()
        self.import_labels(numbers, "ana", True)
        self.a_certificate_stands_just_as_long_as_its_evidence()
        if then:
            self.calibrate()
        if (latest := self.project.last_import()) and (not last or latest.number != last.number):
            self.project.undo_import()
            self.labels, self.given = before
            self.shown &= {str(n) for n, *_ in self.labels}

    @rule(numbers=some)
    def replace_texts(self, numbers):
        self.turn += 1
        self.texts |= {n: f"Answer {n:03}, take {self.turn % 10}{' ' * (self.turn // 10)}" for n in numbers}
        self.project.import_items(self.frame(numbers, output=self.texts.get), replace=True)

    @rule(numbers=some)
    def replace_verdicts(self, numbers):
        self.verdicts |= {n: right(n + (self.verdicts[n] == right(n))) for n in numbers}
        self.graded = {n: (self.wording, text) for n, text in self.texts.items()}
        self.project.import_verdicts(
            self.frame(self.verdicts, correct=self.verdicts.get), name="recorded", replace=True
        )

    @rule(size=st.sampled_from([1, 2, 12]))
    def regroup(self, size):
        self.groups = {n: f"{size}-{n // size}" for n in self.texts}
        self.project.import_items(self.frame(self.groups, group=self.groups.get))

    @rule()
    def rename(self):
        self.rests_on.pop(self.name, None)
        self.name += "x"
        self.write_judges(), self.calibrate()

    @rule(carry=st.booleans())
    def edit(self, carry):
        before, self.wording, self.rests_on = self.current(), self.wording + 1, {}
        rubric = {"name": "t", "dimensions": [CORRECT | {"criteria": [f"Edit {self.wording}."]}]}
        (self.project.folder / "rubric.yaml").write_text(yaml.safe_dump(rubric))
        if carry:
            self.project.carry_over("correct")
            last = {key[:2]: (key[3], value) for key, value in sorted(self.labels.items(), key=lambda each: each[0][2])}
            carried = {key: value for key, (text, value) in last.items() if text == self.texts[key[0]]}
            assert carried.items() >= before.items()
            self.labels |= {(*key, self.wording, self.texts[key[0]]): value for key, value in carried.items()}

    @rule()
    def label_in_the_app(self):
        tab = Tab.at(LabelingService(self.project.folder), self.project.invite("cy"))
        done = tab.label(2, lambda task: right(int(task["item"].input)))
        self.note([int(task["item"].id) for task in done if task["item"].id.isdigit()], "cy", right)

    @rule()
    def pick_by_hand(self):
        self.turn += 1
        with open_store(self.project.config.database) as store:
            pick(store, [judgekit.Item(f"picked{self.turn}", "0", f"Picked {self.turn}")])
        self.project.import_labels(pd.DataFrame([{"id": f"picked{self.turn}", "correct": "fail"}]), name="dee")

    @rule()
    def calibrate(self):
        report, labels = self.project.calibrate(), self.project.labels().query("not stale and selection != 'hand'")
        results = {name: each["correct"] for name, each in report.judges.items()}
        if any(each.disagreements for each in results.values()):
            self.shown |= set(labels.query("split == 'dev'")["item_id"])
        assert not (self.revoked and results[self.name].status == "certified")
        assert all(each.n <= labels["item_id"].nunique() for each in results.values())
        if len({self.groups.get(n, n) for n, _ in self.current()}) < 20:
            assert all(each.status != "certified" for each in results.values())
        self.rests_on = {
            name: self.facts(name) for name in (self.name, "recorded") if results[name].status == "certified"
        }
        self.same_as_a_sheet(results["recorded"])

    def same_as_a_sheet(self, imported):
        if (current := self.current()) and imported.graded and "in the dev split" not in imported.exclusions:
            experts = {name: lambda n, name=name: current.get((n, name)) for _, name in current}
            columns = {"input": str, "output": self.texts.get, "group": self.groups.get, "said": self.said}
            sheet = self.frame(self.texts, **columns, **experts)
            report = judgekit.calibrate(sheet, human=[*experts], judge="said", rubric=self.project.rubric)
            alone = report.judges["said"]["correct"]
            assert (alone.n, alone.kappa.value) == (imported.n, imported.kappa.value)

    @rule(then=st.sampled_from([rename, calibrate, None]))
    def the_model_breaks_and_is_rechecked(self, then):
        if not self.revoked:
            self.calibrate()
        if self.name in self.rests_on and self.project.check(self.name):
            os.environ["MODEL_IS_BROKEN"] = "1"
            assert self.project.recheck(self.name)[self.name].status == "revoked"
            self.revoked = bool(self.rests_on.pop(self.name))
        if then:
            then(self)

    @rule()
    def align(self):
        labels = self.project.labels().query("not stale and split == 'dev'")
        try:
            self.project.align()
        except judgekit.InputError as error:
            assert "Label more" in str(error)
        else:
            self.shown |= set(labels["item_id"])

    @invariant()
    def a_certificate_stands_just_as_long_as_its_evidence(self):
        for name, facts in [*self.rests_on.items()]:
            stored = json.loads(Path(self.project.folder, "certificates", f"{name}.json").read_text())
            holds = facts <= self.facts(name)
            assert stored["dimensions"]["correct"]["status"] == ("certified" if holds else "withdrawn")
            if not holds:
                del self.rests_on[name]

    @invariant()
    def no_label_is_lost_or_counts_for_another_text(self):
        history, now = self.project.labels(history=True), self.project.labels()
        assert set(self.given) <= set(history[["item_id", "annotator", "value"]].itertuples(index=False, name=None))
        current = now[~now["stale"].astype(bool) & (now["selection"] != "hand")]
        assert {(int(row.item_id), row.annotator): row.value for row in current.itertuples()} == self.current()
        assert self.shown <= set(now.query("split == 'dev'")["item_id"])

    @invariant()
    def an_absent_column_erases_nothing(self):
        if self.groups:
            items = self.project.items().dropna(subset="group")
            assert dict(zip(items["id"].astype(int), items["group"], strict=True)) == self.groups


TestAnyProject = AnyProject.TestCase
TestAnyProject.settings = settings(
    max_examples=14, stateful_step_count=12, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
)
