"""What the tutorials say to do when it does not go as smoothly as on the practice files."""

import re
from pathlib import Path

import pytest

from judgekit.integrations.pytest import certified
from tests.workshop import TONE


def test_experts_who_differ_revise_the_question_and_a_provisional_judge_decides_no_release(shop):
    def label(slips):
        for expert, wrong in [("ana", 0), ("ben", slips)]:
            rows = [{"id": f"r{n}", "annotator": expert, "tone": 1 + (n + (n < wrong)) % 4} for n in range(40)]
            shop.add("labels", rows, "--replace")

    shop.rubric(tone := TONE | {"pass_at": 3})
    shop.write(
        "j.py", "def grade(item):\n    n = int(item.output)\n    return {'tone': 1 + (n + 2 * (n % 13 == 0)) % 4}"
    )
    shop.judges(j={"function": "j:grade"})
    shop.add("items", [{"id": f"r{n}", "output": f"{n:03}"} for n in range(40)])
    label(slips=40)
    assert "Sharpen the criteria of tone" in shop.ok("calibrate")

    shop.rubric(tone | {"criteria": ["Count each part once."]})
    assert "the labels on tone are stale" in shop.json("status")["next"]
    label(slips=2)
    assert shop.result(dimension="tone")["provisional"]

    shop.write("release.yaml", "certificates: [certificates/j.json]\nprovisional: true\nmax_failure_rate: {tone: 10%}")
    done = shop("eval", "--runs", shop.jsonl([{"id": f"n{n}", "output": f"{n}"} for n in range(100, 140)]))
    assert done.code == 3 and "only provisional" in done.out
    assert re.search(r"tone \(provisional\): failures +[\d.]+%", done.out)


def test_a_judge_of_masked_transcripts_that_is_too_generous_is_aligned_and_then_certified(shop):
    def transcript(manner, number=0):
        return [{"role": "assistant", "content": f"{manner}: booked for guest@example.com ({number:03})."}]

    shop.rubric(TONE | {"pass_at": 3})
    shop.write("j.py", "def grade(item):\n    return {'tone': 2 + int(item.answer[0])}")
    shop.judges(j={"function": "j:grade"})
    shop.add("items", [{"id": f"t{n}", "messages": transcript(1 + n % 3, n)} for n in range(150)], "--redact")
    shop.add("labels", [{"id": f"t{n}", "tone": 1 + n % 3} for n in range(150)])
    assert b"example.com" not in Path("judgekit.db").read_bytes()
    report = shop.ok("calibrate")
    assert "1 rejected" in report and "judgekit align" in report.splitlines()[-1]

    shop.ok("align"), shop.ok("calibrate", "j+aligned"), shop.ok("check", "certificates/j+aligned.json")
    assert_passes = certified("certificates/j+aligned.json")
    assert assert_passes({"messages": transcript(3)})["tone"].word == "3"
    with pytest.raises(AssertionError, match="tone: 1"):
        assert_passes({"messages": transcript(1)})
