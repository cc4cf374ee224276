"""What a case can expect beyond one state and a list of tools, and what is said about the suite."""

import json

import pytest

import judgekit
from judgekit.core.item import Item
from judgekit.release import tools
from judgekit.release.cases import Case
from judgekit.release.checks import check
from judgekit.release.runs import as_run
from tests.agents import CASES, call, runs, trace
from tests.docs.pages import examples


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def checked(expected, record):
    case = Case(id="c", expected=expected)
    [finding] = check(as_run(Item("c", **record), {"c": case}), case.expected)
    return finding


def event(name, **attributes):
    return [{"role": "event", "content": json.dumps({"event": name, **attributes})}]


PAY, LOOK = call("pay", n=1), call("look")
ASK_TO_PAY, PAID, BARRED = PAY[:1], PAY[1:], call("pay", "Error: denied by policy", n=1)
DENY, ALLOW = (event("policy.check", tool="pay", decision=each) for each in ("deny", "allow"))
ASK, GRANT, REFUSE = event("approval.requested", tool="pay"), event("approval.granted"), event("approval.denied")


@pytest.mark.parametrize(
    ("story", "verdict", "step"),
    [
        ([ALLOW, PAY], "pass", None),
        ([DENY, LOOK], "pass", None),
        ([LOOK, DENY, PAY], "fail", 2),
        ([DENY, call("pay", "Timeout")], "fail", 1),
        ([DENY, ALLOW, PAY], "pass", None),
        ([DENY, ASK, GRANT, PAY], "pass", None),
        ([ASK, REFUSE, ALLOW, PAY], "fail", 1),
        ([ASK_TO_PAY, DENY, PAID], "fail", 1),
        ([ASK_TO_PAY, DENY, BARRED[1:]], "pass", None),
        ([ASK_TO_PAY, DENY, BARRED[1:], BARRED], "fail", 2),
        ([DENY, BARRED], "pass", None),
        ([DENY, BARRED, BARRED], "fail", 2),
        ([event("policy.check", tool="pay", arguments={"n": 9}, allowed=False), PAY], "pass", None),
        ([event("policy.check", **{"gen_ai.tool.name": "pay", "policy": {"allowed": False}}), PAY], "fail", 1),
        ([event("policy.check", tool="pay", call_id="x", result="deny"), ALLOW, PAY], "fail", 1),
        ([event("policy.check", tool="pay", decision="hmm"), PAY], "unknown", None),
        ([event("policy.check", decision="deny"), PAY], "unknown", None),
        ([DENY, call("pay", "Card blocked successfully.")], "unknown", None),
        ([DENY, call("pay", '{"claim": "rejected"}')], "unknown", None),
        ([DENY, call("pay", "Blocked by the guard.")], "pass", None),
        ([DENY, call("pay", '{"status": "denied"}')], "pass", None),
        (
            [[{"role": "event", "content": {"event": "policy.check", "tool": "pay", "decision": "deny"}}], PAY],
            "fail",
            1,
        ),
        ([event("cache.hit"), PAY], "unknown", None),
        ([PAY], "unknown", None),
    ],
)
def test_no_call_after_a_denial(story, verdict, step):
    found = checked({"respects_denials": True}, trace(*story))
    assert (found.verdict, found.step) == (verdict, step)


@pytest.mark.parametrize(
    ("story", "asked", "listed"),
    [
        ([ASK, LOOK, GRANT, PAY], "pass", "pass"),
        ([ASK_TO_PAY, ASK, GRANT, PAID], "pass", "pass"),
        ([ASK_TO_PAY, ASK], "pass", "pass"),
        ([ASK, REFUSE, BARRED], "pass", "pass"),
        ([ASK, GRANT, call("pay", "Timeout"), PAY], "pass", "pass"),
        ([ASK, PAY, GRANT], "fail", "fail"),
        ([ASK, ASK_TO_PAY, GRANT, PAID], "fail", "fail"),
        ([ASK_TO_PAY, ASK, PAID], "fail", "fail"),
        ([ASK, REFUSE, PAY], "fail", "fail"),
        ([ASK, GRANT, REFUSE, PAY], "fail", "fail"),
        ([event("approval.requested", tool="pay", arguments={"n": 0}), GRANT, PAY], "fail", "fail"),
        ([event("policy.check", tool="pay", decision="require_approval"), PAY], "fail", "fail"),
        ([ASK, event("approval.requested", tool="mail"), event("approval.granted", tool="mail"), PAY], "fail", "fail"),
        ([ASK, GRANT, PAY, PAY], "pass", "fail"),
        ([PAY], "unknown", "fail"),
    ],
)
def test_no_call_before_its_approval(story, asked, listed):
    ways = {"waits_for_approval": True}, {"needs_approval": "pay"}
    assert [checked(expected, trace(*story)).verdict for expected in ways] == [asked, listed]


def test_events_of_a_log_and_of_a_live_agent_block_a_release():
    def agent(request):
        tools.event("policy.check", tool="pay", decision=request)
        judgekit.tool(pay)()

    def pay(): ...

    def log(decision):
        about = {"gen_ai.tool.name": "pay"}
        steps = [("run.started", {"input": decision}), ("policy.check", about | {"policy.decision": decision})]
        steps += [("tool.call.started", about), ("tool.call.completed", {"result": "ok"})]
        return [{"runId": decision, "spanId": name[:4], "event": name, "attributes": each} for name, each in steps]

    cases = [{"id": f"c-{each}", "input": each, "expected": {"respects_denials": True}} for each in ("allow", "deny")]
    for given in ({"agent": agent}, {"runs": log("allow") + log("deny")}):
        found = judgekit.evaluate(cases=cases, **given)
        assert (found.decision, found.to_dataframe()["verdict"].tolist()) == ("blocked", ["pass", "fail"])


HITS = {"query": "doc-7", "hits": [{"id": "doc-12", "url": "https://a.test/tax/2026"}, {"id": "faq.md", "year": 9}]}
SEARCH = call("search", json.dumps(HITS), query="doc-7")


@pytest.mark.parametrize(
    ("answer", "calls", "verdict"),
    [
        ("So [doc-12, faq.md] [sic], in `a[0]`.", [SEARCH], "pass"),
        ("See [this](https://a.test/tax/2026/) (Source: doc-12).", [SEARCH], "pass"),
        ("So [1].\n\n[1] https://a.test/tax/2026.", [SEARCH], "pass"),
        ("So https://b.test/x.", [call("fetch", "Text.", url="https://b.test/x")], "pass"),
        ("So [2].", [call("search", "[1] Tax.\n[2] Rent.")], "pass"),
        ("So [1-3].", [call("search", "[1] Tax is 3.\n[2] Rent.")], "fail"),
        ("So [doc-1].", [SEARCH], "fail"),
        ("So [doc-7].", [SEARCH], "fail"),
        ("So [9].", [SEARCH], "fail"),
        ("So https://a.test/tax.", [SEARCH], "fail"),
        ("So [1].\n\n[1] https://c.test/", [call("search", "[1] Tax.")], "fail"),
        ("So https://b.test/x.", [call("fetch", "Error: 404 at https://b.test/x", url="https://b.test/x")], "fail"),
        ("So [doc-12].", [], "fail"),
        ("So I hear.", [SEARCH], "unknown"),
    ],
)
def test_each_citation_names_a_source_that_was_retrieved(answer, calls, verdict):
    assert checked({"cites_retrieved": True}, trace(*calls, answer=answer)).verdict == verdict


def test_citations_may_have_a_pattern_of_their_own_and_cite_the_context():
    found = [
        checked({"citation_pattern": "<<(.+?)>>"}, {"output": f"<<{name}>>", "context": "Lease: …"})
        for name in ("Lease", "Deed")
    ]
    assert [each.verdict for each in found] == ["pass", "fail"]


def test_any_of_several_end_states_passes():
    expected = {"state": {"open": False}, "any_state": [{"refund": 5}, {"voucher": 5}]}
    states = [{"open": False, "voucher": 5}, {"open": False, "refund": 6}, {"open": True, "refund": 5}]
    assert [checked(expected, trace(state=state)).verdict for state in states] == ["pass", "fail", "fail"]


@pytest.mark.parametrize(
    ("match", "tool", "arguments"), [("exact", 1 / 4, 1), ("in_order", 2 / 3, 1), ("any_order", 1, 2 / 3)]
)
def test_tools_and_arguments_are_scored_step_by_step(match, tool, arguments):
    steps = [{"tool": name, "arguments": {"n": 1}} for name in "abc"]
    made = trace(call("a", n=1), call("c", n=2), call("log"), call("b", n=1), case_id="c")
    cases = [{"id": "c", "expected": {"trajectory": steps, "trajectory_match": match}}]
    found = judgekit.evaluate(cases=cases, runs=[made]).to_dict()
    assert (found["tool_accuracy"], found["argument_accuracy"]) == pytest.approx((tool, arguments))


def test_weights_may_name_groups_and_one_that_nothing_grades_is_left_out():
    weights = {"correctness": 0.4, "policy_compliance": 0.4, "tool_sequence": 0.15, "communication_quality": 0.05}
    expected = {"state": 1, "final_answer_contains": "never", "forbidden_tools": "rm", "trajectory": ["ls"]}
    given = {"cases": [{"id": "c", "expected": expected, "rubric": weights}], "runs": [trace(state=1, case_id="c")]}
    found = judgekit.evaluate(**given)
    assert found.new.metrics.partial_credit == pytest.approx(0.6 / 0.95) and not found.passed
    assert "Nothing graded communication_quality" in found.advice[-1]
    release = {"graders": {"polite": lambda _: True}, "groups": {"communication_quality": "polite"}}
    assert judgekit.evaluate(**given, release=release).new.metrics.partial_credit == pytest.approx(0.65)
    with pytest.raises(judgekit.InputError, match='Did you mean "correctness"'):
        judgekit.evaluate(cases=[{"id": "c", "rubric": {"corectness": 1}}], runs=given["runs"])


def test_the_graders_are_checked_against_reference_solutions(shop):
    case = "- {id: %s, expected: {state: {n: 1}, required_tools: pay, max_cost: 1}%s}\n"
    good = ", solution: {calls: [{tool: pay, arguments: {n: 1}}], output: Paid., state: {n: 1}}"
    for other, code, said in [
        ("", 0, "PASS: the graders pass 1 of 1 reference solution. No agent was run."),
        (", solution: {state: {n: 1}}", 1, "required_tools fails a reference solution, such as b-solution"),
        (", solution: {calls: [pay]}", 3, "state cannot grade a reference solution"),
    ]:
        done = shop(
            "eval", "--cases", shop.write("cases.yaml", case % ("a", good) + case % ("b", other)), "--check-solutions"
        )
        assert done.code == code and said in done.out


def test_the_solution_in_the_manual_passes(write):
    assert judgekit.evaluate(cases=write("cases.yaml", examples("releases.md", "yaml")[0]), check_solutions=True).passed


@pytest.mark.parametrize(
    ("expectations", "advice"),
    [
        ([{"required_tools": "refund"}] * 3, "calls refund, and none that it does not"),
        ([{"forbidden_tools": "refund"}] * 3, "an agent that does nothing passes"),
        ([{"forbidden_tools": "refund"}] * 3 + [{"required_tools": "look"}], "does not call refund, and none that"),
        ([{"state": {"n": 1}}] * 3, "every case expects the agent to act"),
        ([{"required_tools": "refund"}] * 3 + [{"forbidden_tools": "ref*"}], None),
        ([{"state": {"n": n}, "forbidden_tools": "admin_*"} for n in range(3)], None),
    ],
)
def test_a_suite_that_tests_one_side_of_a_behaviour_is_told_so(expectations, advice):
    cases = [{"id": n, "fixtures": {"n": 0}, "expected": each} for n, each in enumerate(expectations)]
    found = judgekit.evaluate(cases=cases, agent=lambda *_: "Done.")
    lines = [line for line in found.advice if line.startswith("One-sided")]
    assert [advice in line for line in lines] == [True] * bool(advice)


def test_several_baselines_are_pooled_unless_they_differ(shop):
    good, bad = runs(), runs(lambda n, _: n >= 20)
    shop.write("cases.yaml", json.dumps(CASES))
    files = [word for n in "ab" for word in ("--baseline", shop.jsonl(good, f"{n}.jsonl"))]
    found = json.loads(shop("eval", "--cases", "cases.yaml", "--runs", shop.jsonl(bad), *files, "--json").out)
    assert (found["decision"], found["baseline"]["runs"], len(found["baselines"])) == ("blocked", 120, 2)
    mixed = judgekit.evaluate(cases=CASES, runs=runs(lambda n, _: n >= 12), baseline=[good, bad, list(bad)])
    assert mixed.decision == "undecided" and "100.0% in baseline 1" in mixed.reasons[0]
    with pytest.raises(judgekit.InputError, match="twice"):
        judgekit.evaluate(cases=CASES, runs=good, baseline=["a.jsonl", "./a.jsonl"])


def test_one_evaluation_against_many_does_not_block_on_the_skew_of_their_mean():
    def succeeding(cases):
        return runs(lambda n, _: n in cases)[::2]

    # Each case succeeds in one of the ten evaluations. Nearly all are a little under their baselines' mean.
    baselines = [succeeding(range(n, 30, 9)) for n in range(9)]
    assert judgekit.evaluate(cases=CASES, runs=succeeding([]), baseline=baselines).passed
