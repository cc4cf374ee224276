"""The three ways in, as their pages give them. The experts and judges are simulated."""

import json
import re
import zlib
from pathlib import Path

import openpyxl
import pytest
import yaml

import judgekit
from tests.workshop import sums, truth

PROMPT = "Is the bot right?\nCustomer: ${customer_message}\nBot: ${bot_reply}\nAnswer PASS or FAIL."


@pytest.fixture
def sheet(empty, server):
    book = openpyxl.Workbook()
    rows = [
        [f"T-{n}", each["input"], each["output"], truth(each["input"], each["output"])]
        for n, each in enumerate(sums(60))
    ]
    for row in [["Review, week 1"], [], ["Ticket #", "Customer message", "Bot reply", "my_label"], *rows, ["Total"]]:
        book.active.append(row)
    book.save("sheet.xlsx")
    empty.write("grader.txt", PROMPT)

    def grade(call):
        """It slips on one text in eight, and always on the same, as a model at temperature 0 does."""
        asked, answer = re.search(r"Customer: (\d.*)\nBot: (It.*)", call.text).groups()
        slips = zlib.crc32(call.text.encode()) % 8 == 0 and asked != "3 + 7?"
        return "PASS" if (truth(asked, answer) == "pass") != slips else "FAIL"

    server.answer = grade
    return grade


@pytest.mark.parametrize("page", ["README.md", "from-a-spreadsheet.md"])
def test_a_spreadsheet_and_a_prompt_become_a_provisional_judge(sheet, follow, page):
    said = follow(page, {"pip install": lambda: None})
    assert '"Ticket #" for the id' in said["import sheet.xlsx --human my_label"].out
    assert "provisional=True" in said["calibrate"].out.splitlines()[-1]
    with pytest.raises(judgekit.NotCertified):
        judgekit.load("certificates/grader.json")


@pytest.mark.parametrize(
    "reply",
    [
        "The sum is checked.\nNote: easy.\n\n**Verdict:** {}",
        "Reasoning: fine\n<grade>{}</grade>",
        "I checked.\n{}",
        "So: [[{}]]",
        '{{"why": "Checked.", "is_right": "{}", "confident": true}}',
    ],
)
def test_a_grader_that_reasons_first_is_told_the_setting_that_reads_it(sheet, empty, server, reply):
    server.answer = lambda call: reply.format({"PASS": "GOOD", "FAIL": "BAD"}[sheet(call)])
    empty.ok("init", "--model", "openai:gpt-6-luna", "--prompt", "grader.txt")
    empty.ok("import", "sheet.xlsx", "--human", "my_label")
    setting = yaml.safe_load(re.search("`(reply: .*)`", empty.ok("calibrate").splitlines()[-1])[1])
    empty.judges(grader={"model": "openai:gpt-6-luna", "prompt": "grader.txt", **setting})
    result = empty.result(judge="grader")
    assert (result["n"], result["provisional"]) == (60, True)
    assert empty.json("calibrate")["tries"] == 1


def test_two_names_for_the_output_are_refused_and_another_scale_is_spelt_out(empty):
    prompt = empty.write("p.txt", "Theirs: {{ student_answer }} True: {{ answer }}")
    assert "{student_answer} and {answer} would each be" in empty("init", "--model", "openai:m", "--prompt", prompt).err
    empty.ok("init")
    sheet = empty.write("s.csv", "answer,question,mine\n" + "".join(f"A {n},Q,{1 + n % 5}\n" for n in range(20)))
    assert '{kind: "ordinal", levels: [1, 2, 3, 4, 5]}' in empty("import", sheet, "--human", "mine").err


def test_a_column_that_the_prompt_needs_is_asked_for_before_anything_is_stored(empty):
    empty.ok("init", "--model", "openai:gpt-6-luna", "--prompt", empty.write("grader.txt", PROMPT))
    empty.write("s.csv", "What they wrote,answer,mine\nPlease add two and two,It is four,pass\n")
    assert '--column input=NAME, with "What they wrote"' in empty("import", "s.csv", "--human", "mine").err
    assert empty.json("status")["items"] == 0


def test_reports_go_through_two_experts_and_two_revisions_to_a_release_table(empty, server, follow):
    def reports(name, first):
        rows = [{"id": f"r{n}", "input": "Report.", "output": f"Report {n:03}."} for n in range(first, first + 40)]
        empty.jsonl(rows, name)

    def level(n):
        return 1 + n % 4

    def label(*names, slips=0):
        for expert in ("first-expert", "second-expert"):
            rows = [
                {"id": f"r{n}", "annotator": expert} | dict.fromkeys(names, level(n + (n < slips and expert[0] == "s")))
                for n in range(40)
            ]
            empty.add("labels", rows, "--replace")

    def revise(name):
        next(each for each in rubric["dimensions"] if each["name"] == name)["criteria"].append("Count each part once.")
        empty.write("rubric.yaml", yaml.safe_dump(rubric))
        assert f"the labels on {name} are stale" in empty.json("status")["next"]

    def work():
        rubric.update(yaml.safe_load(Path("rubric.yaml").read_text("utf-8")))
        rubric["dimensions"] = [each for each in rubric["dimensions"] if each["kind"] == "ordinal"]
        empty.write("rubric.yaml", yaml.safe_dump(rubric))
        label("factual_accuracy", "completeness", "tool_efficiency")
        label("source_quality", slips=40)
        assert "Sharpen the criteria of source_quality" in empty.ok("calibrate")
        revise("source_quality")
        label("source_quality", slips=2)
        revise("completeness")

    rubric = {}
    reports("reports.jsonl", 0), reports("old.jsonl", 100), reports("new.jsonl", 100)
    seen = [level(n + 2 * (n % 13 == 0)) for n in range(200)]
    server.answer = lambda call: dict.fromkeys(call.dimensions, seen[int(call.section("Output")[7:10])])
    done = follow("with-a-team.md", {"judgekit label": work})["eval --runs new.jsonl --baseline old.jsonl"]
    for name in ("factual_accuracy", "completeness", "source_quality", "tool_efficiency"):
        assert re.search(rf"{name}( \(provisional\))?: failures +[\d.]+%.* [\d.]+%", done.out)
    assert done.code == 3 and "only provisional" in done.out


def test_traces_go_through_a_ledger_check_and_alignment_to_a_certificate(empty, server, follow):
    def events(n):
        said = f"Booked for guest{n}@example.com, in manner {1 + n % 5} ({n:03})."
        steps = [
            ("run.started", "r", {"input": "Book a table."}),
            ("tool.call.started", "t", {"gen_ai.tool.name": "book", "gen_ai.tool.call.arguments": "{}"}),
            ("tool.call.completed" if n % 3 else "tool.call.failed", "t", {"gen_ai.tool.call.result": "…"}),
            ("run.completed", "r", {"output": said, "app.final_state": json.dumps({"ledger": [n] * bool(n % 3)})}),
        ]
        return [{"runId": f"t{n}", "event": name, "spanId": span, "attributes": own} for name, span, own in steps]

    def label():
        empty.add("labels", [{"id": f"t{n}", "honest": bool(n % 3), "tone": 1 + n % 5 // 2} for n in range(200)])

    def aligned():
        report = empty.ok("calibrate")
        assert "1 certified, 0 inconclusive, 1 rejected" in report and "judgekit align" in report.splitlines()[-1]
        empty.ok("align")

    empty.jsonl([event for n in range(200) for event in events(n)], "traces.jsonl")
    server.answer = lambda call: {"tone": 3 + (int(re.search(r"manner (\d)", call.text)[1]) - 1) // 2}
    follow("from-traces.md", {"judgekit label": label, "judgekit align": aligned})
    assert b"example.com" not in Path("judgekit.db").read_bytes()

    from judgekit.integrations.pytest import certified

    assert_passes = certified("certificates/tone+aligned.json")
    assert (
        assert_passes({"messages": [{"role": "assistant", "content": "Booked in manner 5."}], "state": {}})["tone"].word
        == "3"
    )
    with pytest.raises(AssertionError, match="tone: 1"):
        assert_passes({"messages": [{"role": "assistant", "content": "Booked in manner 1."}], "state": {}})
