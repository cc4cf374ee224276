import asyncio
import json
import multiprocessing
import shutil
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pandas as pd
import pytest

import judgekit
from judgekit.testing import ScriptedProvider
from tests.workshop import BETTER, CORRECT, TONE, fair, number, sums, truth

PATH = "certificates/j.json"
RIGHT = {"input": "1 + 7?", "output": "8"}
CHECKS = """\
from helpers.sums import right

def grade(item):
    assert item.system is None and not item.tags
    return {"correct": right(item.input, item.output)}
"""
HELPER = "import re\ndef right(q, a):\n    return int(q.split()[0]) + 7 == int(re.search(r'\\d+', a)[0])\n"


@pytest.fixture
def certified(shop, server):
    """Certified on correct, and rejected on tone."""
    shop.rubric(CORRECT, TONE)
    shop.study()
    shop.add("labels", [{"id": f"s{n}", "tone": 1 + n % 5} for n in range(80)])
    server.answer = lambda call: fair(call) | {"tone": 5 - number(call) % 5}
    shop.judges(j=server.judge())
    shop.ok("calibrate", "--waive", "length", "--waive", "injection", "--waive", "order")


@pytest.fixture
def function(shop):
    (shop.folder / "helpers").mkdir()
    for name, text in {"checks.py": CHECKS, "helpers/sums.py": HELPER, "words.txt": "a\n"}.items():
        shop.write(name, text)
    shop.study()
    shop.judges(j={"function": "checks:grade", "depends_on": ["words.txt"]})
    shop.ok("calibrate")


def refused(path=PATH, **options):
    with pytest.raises(judgekit.NotCertified) as raised:
        judgekit.load(path, **options)
    return raised.value


def test_only_certified_dimensions_are_exposed(certified, shop):
    assert list(judgekit.load(PATH).grade(RIGHT)) == ["correct"]
    refusal = refused(dimensions=["correct", "tone"], provisional=True)
    assert refusal.reason == "rejected"
    assert 'project.calibrate("j")' in str(refusal)
    assert refused(dimensions=["style"]).reason == refused("gone.json").reason == "missing"
    assert [shop("check", PATH, *more).code for more in ([], ["--dimension", "correct"])] == [1, 0]
    verdict = judgekit.load_uncertified(PATH).grade(RIGHT)["tone"]
    assert (verdict.value, verdict.certified) == (4, False)


@pytest.mark.parametrize(
    ("old", "new"),
    [('"rejected"', '"certified"'), ("Is it right?", "Is it ok?"), ('"expires": "2', '"expires": "3'), ("{", "")],
)
def test_an_edited_certificate_is_refused(certified, shop, old, new):
    text = (shop.folder / PATH).read_text()
    shop.write(PATH, json.dumps(json.loads(text)))
    assert judgekit.load(PATH)  # its layout may change
    shop.write(PATH, text.replace(old, new))
    assert (refused().reason, shop("check", PATH).code) == ("edited", 1)


def test_a_newer_certificate_is_refused(shop):
    assert refused(shop.write("j.json", '{"format": 3, "seal": ""}')).reason == "newer"


def test_an_expired_certificate_is_refused_even_by_a_judge_that_is_already_loaded(function, shop):
    shop.judges({"valid_days": 2.5 / 86400}, j={"function": "checks:grade"})
    shop.ok("calibrate")
    judge = judgekit.load(PATH)
    time.sleep(2.5)
    assert (refused().reason, shop("check", PATH).code) == ("expired", 1)
    with pytest.raises(judgekit.NotCertified, match="expired"):
        judge.grade(RIGHT)


def test_check_fails_when_the_project_has_moved_on(certified, shop, server):
    options = ["check", PATH, "--dimension", "correct"]
    shop.judges(j=server.judge(concurrency=3))
    assert shop(*options).code == 0
    shop.judges(j=server.judge(temperature=1))
    assert shop(*options).code == 1
    shop.judges({"gate": {"min_agreement": 0.99}}, j=server.judge())
    assert "thresholds changed" in shop(*options).out
    shop.judges(j=server.judge())
    shop.rubric(CORRECT | {"criteria": ["New."]}, TONE)
    assert "correct changed" in shop(*options).out


def test_a_loaded_judge_sends_what_was_certified_whatever_judgekit_now_says(certified, shop, server, monkeypatch):
    calibrated = [call.body for call in server.calls]
    monkeypatch.setattr("judgekit.judging.prompt._TASK", "Another release's words.")
    judgekit.load(PATH).grade(sums(1)[0])
    assert server.calls[-1].body in calibrated
    assert shop("check", PATH, "--dimension", "correct").code == 0


def test_the_certificate_alone_is_enough_and_nothing_heavy_is_imported(certified, shop, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("harness")
    shutil.copy(PATH, elsewhere)
    code = f"""import sys, judgekit
def heavy(): return sorted({{"pandas", "streamlit", "sqlite_utils", "openai", "anthropic"}} & set(sys.modules))
judge = judgekit.load("j.json")
print(heavy(), judge.grade({RIGHT})["correct"].value, heavy())"""
    done = subprocess.run([sys.executable, "-c", code], cwd=elsewhere, capture_output=True, text=True, check=False)
    assert (done.stdout, done.stderr) == ("[] pass ['openai']\n", "")
    assert [path.name for path in elsewhere.iterdir()] == ["j.json"]


def test_grading_works_in_threads_and_inside_running_loops(certified):
    judge = judgekit.load(PATH)

    async def notebook_cell():
        return [judge.grade(RIGHT), await judge.agrade(RIGHT), *await judge.agrade_many([RIGHT])]

    with ThreadPoolExecutor(4) as threads:
        results = [*asyncio.run(notebook_cell()), *asyncio.run(notebook_cell()), *threads.map(judge.grade, [RIGHT] * 8)]
    assert [each["correct"].passed for each in results] == [True] * 14


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("start", ["spawn", "fork"])
@pytest.mark.parametrize("kind", ["certified", "function"])
def test_a_used_judge_pickles_into_worker_processes(request, kind, start):
    request.getfixturevalue(kind)
    judge = judgekit.load(PATH)
    judge.grade(RIGHT)
    with ProcessPoolExecutor(1, multiprocessing.get_context(start)) as pool:
        assert [each["correct"].value for each in pool.map(judge.grade, sums(4), timeout=60)] == ["fail", "pass"] * 2


def test_items_are_read_as_an_import_reads_them_and_a_bad_one_spares_the_rest(certified):
    judge = judgekit.load(PATH)
    assert judge.grade({"Question": "1 + 7?", "response": 8, "trial": 3})["correct"].passed
    bad = [{"input": "?"}, RIGHT | {"contxt": "…"}, {"output_a": "1", "output_b": "2"}, {"messages": [1]}, "text"]
    for item in bad:
        with pytest.raises(judgekit.InputError):
            judge.grade(item)
    assert [bool(each["correct"].error) for each in judge.grade_many([*bad, RIGHT])] == [True] * 5 + [False]
    assert judge.grade_many([]) == []
    assert [each["correct"].value for each in judge.grade_many(pd.DataFrame(sums(2)))] == ["fail", "pass"]


@pytest.mark.parametrize("name", ["checks.py", "helpers/sums.py", "words.txt"])
def test_a_function_judge_whose_files_changed_is_refused(function, shop, name):
    path = shop.folder / name
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert judgekit.load(PATH).grade(RIGHT | {"system": "gpt", "tags": ["x"]})["correct"].passed
    path.write_text(path.read_text() + "# more\n")
    assert (refused().reason, shop("check", PATH).code) == ("changed", 1)
    assert name in str(refused())


def test_an_edited_function_is_measured_anew_not_from_memory(function, shop):
    shop.write("helpers/sums.py", HELPER.replace("==", "!=").replace("return", "print('debug'); return"))
    assert shop.result()["status"] == "rejected"


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        ("def grade(item): return {'correct': None}", "unknown"),
        ("async def grade(item): return {'Correct': {'value': 'no', 'evidence': 'x'}}", "fail"),
        ("import numpy\ndef grade(item): return {'correct': numpy.True_}", "pass"),
        ("import asyncio\ndef grade(item): return asyncio.run(asyncio.sleep(0, {'correct': 1}))", "pass"),
        ("def grade(item): return True", "returned bool"),
        ("def grade(item): return {}", "no answer"),
        ("def grade(item): return {'corect': 1}", "its keys: corect"),
        ("def grade(item): return next(iter([]))", "StopIteration"),
        ("import os\ndef grade(item): raise ValueError(os.environ['OPENAI_API_KEY'])", 'ValueError: "[key]"'),
    ],
)
def test_what_a_function_returns_or_raises(shop, server, body, outcome):
    shop.write("checks.py", body)
    verdict = shop.uncertified(function="checks:grade").grade(RIGHT)["correct"]
    assert outcome in (verdict.error or verdict.value or ("unknown" if verdict.unknown else ""))


def test_a_scripted_provider_needs_no_key_and_no_server(certified, shop, server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    server.calls.clear()
    with ScriptedProvider(lambda item: {"correct": item.output}) as provider:
        judge = judgekit.load(PATH)
        assert refused(dimensions="tone").reason == "rejected"
    yes, unknown, error = (
        each["correct"] for each in judge.grade_many({"output": text} for text in ("pass", "unknown", "error"))
    )
    assert (yes.passed, unknown.unknown, bool(error.error)) == (True, True, True)
    assert (len(provider.items), server.calls) == (3, [])
    shop.rubric(BETTER)
    with ScriptedProvider({"better": "b"}):
        assert shop.uncertified(model="openai:m").grade({"output_a": "x", "output_b": "y"})["better"].value == "b"


@pytest.mark.parametrize(("with_one", "refused"), [(80, True), (40, False)])
def test_a_judge_that_always_had_a_reference_grades_nothing_without(shop, server, with_one, refused):
    items = sums(80)
    shop.add("items", [item | {"reference": "The sum." * (n < with_one)} for n, item in enumerate(items)])
    shop.add("labels", [{"id": each["id"], "correct": truth(each["input"], each["output"])} for each in items])
    shop.judges(j=server.judge())
    server.answer = fair
    shop.ok("calibrate")
    judge, asked = judgekit.load(shop.folder / "certificates/j.json"), len(server.calls)
    bare, whole = judge.grade_many([items[0], items[0] | {"reference": "The sum."}])
    assert whole["correct"].value and len(server.calls) - asked == 2 - refused
    assert ("each item's reference" in (bare["correct"].error or "")) == refused
