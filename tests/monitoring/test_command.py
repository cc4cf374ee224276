import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import judgekit
from benchmarks.monitoring import START, records, traffic
from judgekit.certificates.traffic import Traffic
from tests.docs.pages import ROOT
from tests.workshop import fair, sums

RULES = {"graders": {"done": lambda run: "done" in run.answer}}


def logged(**how):
    return list(records(traffic(np.random.default_rng(1), **{"days": 6, "a_day": 150} | how)))


def monitored(shop, *options):
    done = shop("monitor", *options, "--json")
    return done.code, json.loads(done.out)


@pytest.fixture
def graded(shop):
    shop.write("done.py", "def done(run):\n    return 'done' in run.answer\n")
    shop.write("release.yaml", "graders: {done: 'done:done'}\n")


def test_a_decline_is_an_alert_whose_runs_go_to_the_experts(shop, graded, browser):
    runs = [run | {"category": run["category"].replace("refunds", "<b>مرحبا")} for run in logged(onset=4, fall=0.7)]
    code, found = monitored(shop, "--runs", shop.jsonl(runs))
    assert (code, found["alerts"][0]["category"], found["alerts"][0]["since"]) == (1, "<b>مرحبا", "2027-01-19")
    last, own = found["windows"][-1], [run for run in runs if run["timestamp"] == runs[-1]["timestamp"]]
    successes = sum("done" in run["messages"][-1]["content"] for run in own)
    assert (last["success"]["value"], last["steps_per_success"], last["tools"]["look_up_search"]) == pytest.approx(
        (successes / 150, sum(run["steps"] for run in own) / successes, 0.2)
    )
    assert shop.json("review", "reports/monitor")["added"] >= 25
    assert all("I am lost." in str(each) for each in judgekit.Project().items()["messages"])
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.goto((shop.folder / "reports/monitor/monitor.html").as_uri())
    assert found["alerts"][0]["summary"] in page.inner_text(".warning.fail")
    assert page.locator("details[open] .mark.fail").count() >= 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert monitored(shop, "--runs", "in.jsonl", "--since", "2027-01-19")[0] == 0


def test_times_are_read_as_they_are_written_and_overlapping_logs_count_once(shop, graded):
    runs = logged(days=2, a_day=30)
    expected = judgekit.monitor(runs, release=RULES).to_dict()["windows"]
    for spelt in (
        lambda time: time * 1000,
        lambda time: str(int(time * 1e9)),
        lambda time: pd.Timestamp(time, unit="s", tz="Asia/Tokyo").isoformat(),
        lambda time: pd.Timestamp(time, unit="s"),
        lambda time: f"{pd.Timestamp(time, unit='s'):%Y%m%d%H%M%S}",
        lambda time: f"{pd.Timestamp(time, unit='s'):%a, %d %b %Y %H:%M:%S GMT}",
    ):
        frame = pd.DataFrame(runs)
        frame["Sent"] = frame.pop("timestamp").map(spelt)
        assert judgekit.monitor(frame, release=RULES, columns={"timestamp": "Sent"}).to_dict()["windows"] == expected
    Path("logs/2027/01").mkdir(parents=True)
    shop.jsonl(runs[50:], "logs/2027/01/a.jsonl"), shop.jsonl(runs[20:50], "logs/b.jsonl")
    shop.jsonl(runs[:40], "logs/runs.jsonl")
    code, found = monitored(shop, "--runs", "logs")
    assert (code, [each["runs"] for each in found["windows"]]) == (0, [30, 30])
    by_file = monitored(shop, "--runs", "logs", "--every", "evaluation")[1]["windows"]
    assert sorted(each["runs"] for each in by_file) == [10, 30, 40]


def test_a_category_is_read_beside_tags_from_metadata_and_under_its_own_name():
    runs = pd.DataFrame(logged(days=2, a_day=30))
    expected, bare = judgekit.monitor(runs, release=RULES).to_dict(), runs.drop(columns="category")
    assert len(expected["windows"][0]["by_category"]) == 5
    for frame, columns in (
        (runs.assign(tags="production"), {}),
        (bare.assign(metadata=[{"category": each} for each in runs["category"]]), {}),
        (runs.rename(columns={"category": "Intent", "cost": "Spend"}), {"category": "Intent", "cost": "Spend"}),
    ):
        assert judgekit.monitor(frame, release=RULES, columns=columns).to_dict() == expected
    with pytest.raises(judgekit.InputError, match='no run has a column "Intnet"'):
        judgekit.monitor(runs, release=RULES, columns={"category": "Intnet"})


@pytest.mark.parametrize("command", [judgekit.monitor, judgekit.evaluate])
def test_answers_in_an_unknown_column_are_not_graded_as_empty(command):
    runs = [{"id": n, "timestamp": START + 86400 * (n % 2), "Bot said": "damn"} for n in range(60)]
    with pytest.raises(judgekit.InputError, match="If it is in Bot said"):
        command(runs=runs, release={"graders": {"polite": lambda run: "damn" not in run.answer}})


@pytest.mark.parametrize(
    ("time", "cause"), [("03/04/2027", "is not a time"), (None, "no timestamp"), (7, "not a time")]
)
def test_a_run_with_no_clear_time_is_refused_by_name(shop, graded, time, cause):
    done = shop("monitor", "--runs", shop.jsonl([{"id": "r1", "output": "done", "timestamp": time}]))
    assert (done.code, '"r1"' in done.err, cause in done.err) == (2, True, True)


def test_it_is_not_called_steady_on_too_little():
    def status(runs, release=RULES):
        return judgekit.monitor(runs, release=release).status

    def failing_on_the_last_day(run):
        return True if run.extra["timestamp"] < START + 86400 or int(run.id[1:]) % 6 else 1 / 0

    assert status(logged(days=2, a_day=30)) == "steady"
    assert status(logged(days=1)) == status(logged(days=3, a_day=5)) == status(logged(days=2), {}) == "undecided"
    assert status(logged(days=2, a_day=30), {"graders": {"done": failing_on_the_last_day}}) == "undecided"
    assert status(logged(days=2), RULES | {"certificates": "missing.json"}) == "undecided"
    assert status([run | {"category": str(run["timestamp"])} for run in logged(days=2)]) == "undecided"
    assert status(logged(days=2), {"graders": {"never": lambda _: False}}) == "undecided"
    halved = {"graders": {"done": lambda run: run.extra["timestamp"] < START + 86400 or int(run.id[1:]) % 2 > 0}}
    assert status(logged(days=2, a_day=20), halved) == "undecided"


def test_the_judge_grades_a_sample_under_the_cap_and_no_run_twice(shop, server):
    server.answer = fair
    shop.study(70)
    shop.judges(
        {"gate": {"waive": ["injection", "order", "length"]}},
        j=server.judge(max_tokens=100, price={"input": 0, "output": 10}),
    )
    shop.ok("calibrate")
    shop.write("release.yaml", "certificates: certificates/j.json\nrequired: correct\n")
    runs = [item | {"timestamp": START + 86400 * (n % 2)} for n, item in enumerate(sums(200, wrong_every=5))]
    options = "--runs", shop.jsonl(runs), "--sample", 40
    server.answer = lambda _: "Down for maintenance."
    code, found = monitored(shop, *options[:-1], 5)
    assert code == 3 and "gave no verdict on 10 runs" in found["undecided"][-1]
    server.answer = fair
    server.calls.clear()
    _, found = monitored(shop, *options, "--max-cost", 0.005)
    first = len(server.calls)
    assert 0 < first < 80 and found["cost"] <= 0.005 and "stopped at the cap" in found["notes"][-1]
    assert sum(each["judged"] for each in found["windows"]) == first
    code, found = monitored(shop, *options)
    assert (code, len(server.calls), found["traffic_moved"]) == (0, 80, {})
    for window in found["windows"]:
        corrected, (low, high) = window["dimensions"]["correct"]["corrected"], window["success_corrected"]
        assert (window["judged"], window["success"]["n"]) == (40, 40)
        assert corrected["low"] < 0.2 < corrected["high"] and low < 0.8 < high
    assert (monitored(shop, *options)[1]["windows"], len(server.calls)) == (found["windows"], 80)
    long = [run | {"output": run["output"] + " Indeed." * 20} for run in runs]
    moved = monitored(shop, "--runs", shop.jsonl(long), "--sample", 1)[1]["traffic_moved"]
    assert "answers are longer" in moved["j"][0]

    shop.write("release.yaml", "certificates: certificates/j.json\nredact: ['Indeed']\n")
    crash = {"stop_reason": "error", "output": "Indeed, ask ann@example.org"}
    server.calls.clear()
    found = monitored(shop, "--runs", shop.jsonl([run | crash if n % 4 == 1 else run for n, run in enumerate(runs)]))[1]
    assert "unfinished" in [each["metric"] for each in found["alerts"]] and found["windows"][1]["success"] is None
    sent = " ".join(call.text for call in server.calls)
    assert "[redacted 1], ask [email 1]" in sent and "ann@" not in sent


def test_other_words_are_other_traffic():
    def asked(words, seed):
        rng = np.random.default_rng(seed)
        return [judgekit.Item("", input=" ".join(rng.choice(words.split(), 6)), output="Yes") for _ in range(60)]

    refunds = "refund order parcel return money damaged please cancel invoice shipping"
    certified = Traffic.of(asked(refunds, 0))
    assert certified.departures(asked(refunds, 1)) == []
    assert certified.departures(asked("python thread import crash stack compile please memory kernel", 1)) == [
        "the requests use other words"
    ]
    assert "refund" not in certified.model_dump_json()


def test_a_suites_history_outlasts_its_reports_and_has_a_noise_floor(shop):
    cases = [{"id": n, "input": n, "expected": {"final_answer_contains": "done"}} for n in range(30)]

    def evaluate(name, failing):
        runs = [{"id": n, "case_id": n, "output": "lost" if n in failing else "done"} for n in range(30)]
        judgekit.evaluate(cases=cases, runs=runs, out=f"reports/{name}")

    for name, failing in {"c": [0], "a": [0, 1], "b": [0, 1, 2]}.items():
        evaluate(name, failing)
    code, found = monitored(shop, "--runs", "reports")
    assert (code, [each["name"] for each in found["windows"]]) == (0, ["c", "a", "b"])
    assert found["noise_floor"] == {"standard_deviation": pytest.approx(1 / 30), "evaluations": 3}
    for name in "abc":
        shutil.rmtree(f"reports/{name}")
    evaluate("d", range(15))
    code, found = monitored(shop, "--runs", "reports")
    assert (code, found["alerts"][0]["since"], len(found["windows"])) == (1, "d", 4)
    assert found["noise_floor"]["evaluations"] == 3
    assert len(Path("reports/history.jsonl").read_text().splitlines()) == 4


@pytest.mark.parametrize(("command", "passing"), [("eval", {0, 1, 3}), ("monitor", {0, 3})])
def test_the_scheduled_workflow_fails_on_an_alert_or_an_error(command, passing):
    steps = yaml.safe_load((ROOT / "docs/canary.yml").read_text())["jobs"]["canary"]["steps"]
    [line] = (step["run"] for step in steps if step.get("run", "").startswith(f"judgekit {command}"))
    ended = {code: subprocess.call(["bash", "-ec", f"judgekit() {{ return {code}; }}; {line}"]) for code in range(5)}
    assert {code for code, step in ended.items() if step == 0} == passing


def test_nothing_of_a_holdout_case_is_shown(shop):
    cases = [{"id": "hush", "holdout": True, "expected": {"final_answer_contains": "done"}}]
    runs = [run | {"case_id": "hush"} for run in logged(days=2, onset=1, fall=0.9)]
    judgekit.monitor(runs, cases=cases, out="out")
    assert not any(word in file.read_text() for file in Path("out").iterdir() for word in ("hush", "look_up", "lost"))
