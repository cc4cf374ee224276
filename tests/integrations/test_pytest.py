import sys

import pytest

from judgekit import InputError
from judgekit.integrations.pytest import certified
from tests.workshop import CORRECT, TONE, sums, truth


def run(bench, questions, *options):
    bench.shop.write("test_agent.py", bench.examples("pytest")[0])
    return bench.run(sys.executable, "-m", "pytest", "-p", "no:deepeval", *options, questions=questions)


def test_unknown_and_errors_fail_and_are_counted_and_an_uncertified_judge_costs_nothing(bench):
    bench.certify()
    shown = run(bench, [*bench.passes, bench.unknown, bench.error], "-n", "2").stdout
    assert "2 failed, 3 passed" in shown
    assert "luna.correct: mean 1.00 over 3, 1 unknown, 1 error" in shown or "over 3, 1 error, 1 unknown" in shown
    assert "correct: unknown. It shows unknown." in shown

    bench.revoke()
    (bench.shop.folder / "agent.log").unlink()
    done = run(bench, bench.passes)
    assert done.returncode == 2 and "luna is not certified" in done.stdout
    assert bench.nothing_was_spent


def test_one_failed_claim_fails_the_item_and_one_unknown_claim_leaves_it_undecided(shop):
    shop.rubric(CORRECT | {"unit": "claim"})
    shop.write("rules.py", "def grade(item):\n    return {'correct': {'Y': 'pass', 'N': 'fail'}.get(item.output[0])}")
    shop.add("items", [{"id": f"r{n}", "input": "Go", "output": f"Yes {n:02}. Noo {n:02}."} for n in range(40)])
    shop.add("labels", [{"id": f"r{n}#{at}", "correct": at == 1} for n in range(40) for at in (1, 2)])
    shop.judges(j={"function": "rules:grade"})
    shop.ok("calibrate")
    assert_passes = certified("certificates/j.json")
    assert assert_passes({"output": "Yes. Yes."})["correct"].score == 1
    with pytest.raises(AssertionError, match=r'correct: fail\. "Not so\.": fail'):
        assert_passes({"output": "Yes. Not so. Hm."})
    with pytest.raises(AssertionError, match="correct: unknown"):
        assert_passes({"output": "Yes. Hm."})


def test_a_dimension_that_is_not_certified_is_named_and_one_that_cannot_fail_asserts_nothing(shop):
    shop.rubric(CORRECT, TONE)
    shop.write("rules.py", "def grade(item):\n    return {'correct': 'pass', 'tone': 1 + int(item.id[1:]) % 5}")
    shop.add("items", items := sums(80))
    labels = [{"correct": truth(each["input"], each["output"]), "tone": 1 + n % 5} for n, each in enumerate(items)]
    shop.add("labels", [{"id": f"s{n}", **label} for n, label in enumerate(labels)])
    shop.judges(j={"function": "rules:grade"})
    shop.ok("calibrate")
    with pytest.warns(match="not certified on correct"), pytest.raises(InputError, match="Nothing can fail tone"):
        certified("certificates/j.json")
