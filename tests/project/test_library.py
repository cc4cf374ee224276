"""`judgekit.Project` does all that the commands do, and each command gives JSON whatever happens."""

import asyncio
import importlib.util
import json
from pathlib import Path
from urllib.request import urlopen

import pandas as pd
import pytest
import yaml

import judgekit
from judgekit.cli import app
from judgekit.formats.config.judge_edit import with_judge
from tests.project.test_evidence import RULE, labels, verdicts
from tests.workshop import CORRECT, fair, sums

COMMANDS = [command.name for command in app.registered_commands]


@pytest.fixture
def project(tmp_path):
    project = judgekit.Project.create(tmp_path / "study", judgekit.Rubric(name="sums", dimensions=[CORRECT]))
    project.import_items(pd.DataFrame(sums(100)))
    project.import_labels(pd.DataFrame(labels(range(80))))
    (project.folder / "checks.py").write_text(RULE)
    return project


def test_from_dataframes_to_a_loaded_judge_inside_a_running_loop(project, server):
    async def notebook():
        project.add_judge("rules", function="checks:grade")
        project.add_judge("luna", **server.judge(samples=3))
        project.import_verdicts(pd.DataFrame(verdicts(right=lambda n: n % 3)))
        assert project.dry_run()["luna"].requests == 200
        assert project.run()["luna"].items == 100
        statuses = {name: each["correct"].status for name, each in project.calibrate().judges.items()}
        assert statuses == {"j": "rejected", "luna": "certified", "rules": "certified"}
        assert project.recheck("luna")["luna"].status == "renewed"
        assert project.estimate("rules").estimates["correct"].value == pytest.approx(0.5)
        assert sum(project.plan().values()) == 100
        assert "j+aligned" in project.align().judges
        return (await project.load("luna").agrade(sums(2)[1]))["correct"]

    server.answer = fair
    assert asyncio.run(notebook()).certified
    assert (project.check("rules").status, bool(project.check("j"))) == ("certified", False)
    assert project.status().judges["rules"].status == "certified"
    assert (len(project.items()), len(project.labels())) == (100, 80)
    assert project.verdicts().groupby("judge").size()[["j", "luna", "rules"]].tolist() == [80, 80, 100]  # fresh ones
    missed = project.disagreements("j")
    assert len(missed) and set(missed["item_id"]) <= set(project.labels().query("split == 'dev'")["item_id"])


def test_progress_is_told_in_the_calling_thread(project):
    told = []
    project.add_judge("rules", function="checks:grade")
    judgekit.Project(project.folder, progress=lambda *said: told.append(said[:3])).run()
    assert told[-1] == ("rules: grading", 100, 100)


def test_a_judge_that_was_edited_is_not_loaded_from_its_project(project):
    project.add_judge("rules", function="checks:grade"), project.calibrate()
    project.add_judge("rules", function="checks:grade", samples=3)
    with pytest.raises(judgekit.NotCertified, match=r'project.calibrate\("rules"\)'):
        project.load("rules")


def test_a_bad_judge_is_not_written(project):
    before = (project.folder / "judgekit.yaml").read_text()
    for settings, cause in [
        ({"function": "missing:grade"}, "no such file"),
        ({"model": "openai:x", "sample": 3}, 'Did you mean "samples"'),
        ({"function": lambda item: {}}, "one of the project's files"),
    ]:
        with pytest.raises(judgekit.InputError, match=cause):
            project.add_judge("j", **settings)
    assert (project.folder / "judgekit.yaml").read_text() == before
    spec = importlib.util.spec_from_file_location("checks", project.folder / "checks.py")
    spec.loader.exec_module(checks := importlib.util.module_from_spec(spec))
    project.add_judge("j", function=checks.grade)
    assert project.status().judges["j"].source == "checks:grade"


@pytest.mark.parametrize(
    "text",
    [
        "rubric: r.yaml  # ours",
        "judges:  # ours\nvalid_days: 9\n",
        "judges: {}  # ours\n",
        "judges: {a: {function: 'm:f'}}  # ours\n",
        "judges:\n    a:\n        function: m:f\n        depends_on:\n        - x  # ours\n# The gate\nvalid_days: 9\n",
        "judges:\n  j:\n    model: openai:x\n\n  # ours\n  a: {function: 'm:f'}\n",
    ],
)
def test_adding_a_judge_changes_no_other_line(text):
    before, settings = yaml.safe_load(text), {"model": "openai:y", "extra": {"stop": ["a: b"]}}
    after = with_judge(text, "j", settings)
    assert yaml.safe_load(after) == before | {"judges": (before.get("judges") or {}) | {"j": settings}}
    assert "# ours" in after


def test_errors_name_arguments_in_python_and_flags_in_a_terminal(shop):
    shop.study(2)
    changed = [sums(1)[0] | {"output": "9"}]
    assert "add --replace," in shop("import", "items", shop.jsonl(changed)).err
    with pytest.raises(judgekit.InputError, match="add replace=True,"):
        judgekit.Project().import_items(pd.DataFrame(changed))


def test_the_app_is_started_from_python(project):
    with project.label(port=0) as running, urlopen(running.link) as page:
        assert page.status == 200
    assert project.invite("Ana").partition("?")[0] == running.link.partition("?")[0]
    assert project.revoke("ana") == 1


@pytest.mark.parametrize("command", COMMANDS)
def test_an_error_is_json_too(shop, command):
    done = shop(command, "--no-such-option", "--json")
    assert (done.code, set(json.loads(done.out)["error"])) == (2, {"kind", "message", "cause", "remedy"})
    assert "--json" in shop.ok(command, "--help")


def test_json_has_one_shape_whatever_the_outcome(shop):
    shop.study(), shop.add("verdicts", verdicts() + verdicts(right=lambda n: n % 2, judge="poor")), shop.ok("calibrate")
    shop.write("certificates/torn.json", "{")
    paths = sorted(Path("certificates").iterdir())
    found = [json.loads(shop("check", *some, "--json").out) for some in [*zip(paths), paths[:2]]]
    assert [each["status"] for each in found] == ["certified", "rejected", "edited", "rejected"]
    assert len({tuple(each) for each in found}) == 1
    assert set(shop.add("items", sums(2))) == set(shop.add("labels", labels([1])))
    assert json.loads(shop("carry-over", "nothing", "--json").out)["error"]["kind"] == "bad_input"
    assert shop.json("carry-over", "correct")["labels"] == 0
    assert shop.json("init", "other")["dimensions"] == ["correct"] and shop.json("rubrics")["rubrics"]


def test_a_rubric_that_is_written_later_is_used_and_a_prompt_is_copied_in(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = judgekit.Project.create("study", "none")
    (tmp_path / "grader.txt").write_text("Grade {output}")
    project.add_judge("mine", model="openai:gpt-6-luna", prompt="grader.txt")
    assert (project.config.prompt_of("mine"), project.status().settling) == ("Grade {output}", None)
    (tmp_path / "study/rubric.yaml").write_text("name: r\ndimensions: [{name: right, kind: binary, question: Right}]")
    assert list(project.rubric.by_name) == ["right"]
    assert repr(project.status()).endswith('Next: project.import_files("FILE")')
