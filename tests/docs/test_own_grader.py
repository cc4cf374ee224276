"""The README's job: a sheet of labels and a grader prompt of one's own. The model is simulated."""

import re
import zlib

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


def test_the_readme_shows_the_demo_and_takes_a_sheet_and_a_prompt_to_a_provisional_judge(sheet, follow, demo):
    said = follow("README.md", {"pip install": str, "judgekit demo": demo})
    assert 'id from "Ticket #"' in said["import sheet.xlsx --human my_label"].out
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
