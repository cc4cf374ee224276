import pandas as pd
import pytest

import judgekit
from judgekit import InputError
from judgekit.formats.tables.delimited import read_delimited
from tests.builders import FIVE, balanced, flipped, rubric


def texts(count):
    return [f"Answer {n:03}." for n in range(count)]


def sheet(mine, gpt, options=None, **columns):
    table = pd.DataFrame({"mine": mine, "gpt": gpt, **columns})
    return judgekit.calibrate(table, human="mine", judge="gpt", **options or {})


@pytest.mark.parametrize(
    ("mine", "gpt", "scale"),
    [
        (["Yes", "no", "NA"], ["PASS", "fail", "pass"], "binary (fail, pass)"),
        ([True, False], [1, 0], "binary (fail, pass)"),
        ([1, 0], [0.9, 0.2], "binary (fail, pass)"),
        ([1, 0.5], [0.9, 0.2], "score (0 to 1)"),
        ([2, 3, 4], [1, 3, 9], "ordinal (1, 2, 3, 4)"),
        ([1.0, 9.0, None], ["2", "10", "x"], "ordinal (1, 2, 3, 4, 5, 6, 7, 8, 9, 10)"),
        (["3,5", "4"], [3, 4], "score (1 to 5)"),
        ([20, 85], [30, 80], "score (0 to 100)"),
        (["A", "B", "tie"], ["a", "a", "b"], "pairwise (a, b, tie)"),
        (["good", "Bad", "Good"], ["good", "bad", "bad"], "ordinal (Bad, good)"),
        (["None", "NA", "007"], ["None", "NA", "NA"], "nominal (007, NA, None)"),
    ],
)
def test_the_scale_that_was_taken_is_stated(mine, gpt, scale):
    assert f"Scale of label: {scale}." in " ".join(sheet(mine, gpt).notices)


def test_a_typo_is_refused_and_does_not_become_a_class():
    with pytest.raises(InputError, match='position 10: "pas" is not a level'):
        sheet([*balanced(10), "pas"], [*balanced(10), "pass"])


def test_words_can_be_given_an_order_and_a_rubric_replaces_the_guess():
    words = ["low", "mid", "high"]
    assert sheet(words, words, {"levels": words}).judges["gpt"]["label"].weighted_kappa.value == 1
    assert sheet([1, 2], [1, 5], {"rubric": rubric(**FIVE)}).judges["gpt"]["good"].n == 2


@pytest.mark.parametrize(
    ("columns", "options", "taken"),
    [
        (["Question", "Response", "Comment"], {}, 'column "Response"'),
        (["prompt", "what the bot wrote", "gpt reasoning"], {}, 'column "what the bot wrote"'),
        (["prompt", "gpt_explanation"], {}, "no column found"),
        (["Response", "draft"], {"text": "Draft"}, 'column "draft"'),
    ],
)
def test_the_text_column_that_was_taken_is_stated(columns, options, taken):
    report = sheet(
        balanced(2),
        balanced(2),
        options,
        **dict.fromkeys(columns, ("Some words that make a sentence.", "And some more.")),
    )
    assert f"Text: {taken}" in " ".join(report.notices)


def test_which_columns_are_human_is_never_guessed():
    table = pd.DataFrame({"human": balanced(40), "judge": balanced(40)})
    with pytest.raises(InputError, match=r"human=.*There are: human, judge"):
        judgekit.calibrate(table, judge="judge")
    with pytest.raises(InputError, match=r'no column "humen"\. Did you mean "human"'):
        judgekit.calibrate(table, human="humen", judge="judge")
    with pytest.raises(InputError, match="both labels and verdicts"):
        judgekit.calibrate(table, human="human", judge="HUMAN")


def test_several_experts_and_judges_each_keep_their_own_explanations():
    labels = balanced(100)
    table = pd.DataFrame(
        {"x": labels, "y": [*labels[1:3], *labels[2:]], "gpt_label": flipped(labels, 25), "rules": labels}
    )
    table["text"] = texts(100)
    report = judgekit.calibrate(table.assign(gpt_reason="because"), human=["x", "y"], judge=["gpt_label", "rules"])
    assert report.humans["label"].alpha.n == 100
    assert report.judges["rules"]["label"].status == "certified"
    assert report.judges["gpt_label"]["label"].disagreements[0].explanation == "because"


def test_rows_that_share_an_id_are_one_group():
    report = sheet(balanced(100), balanced(100), id=[n // 20 for n in range(100)], text=texts(100))
    assert report.judges["gpt"]["label"].n == 100
    assert "and there are 5" in report.judges["gpt"]["label"].summary


def test_a_dimension_column_keeps_dimensions_apart():
    report = sheet(["pass", "fail", 1, 5], ["pass", "fail", 2, 4], dimension=["safe", "Safe", "tone", "tone"])
    assert {name: info.kind for name, info in report.dimensions.items()} == {"safe": "binary", "tone": "ordinal"}


def test_a_title_and_empty_rows_do_not_move_the_figures(write):
    lines = [
        f"{a},{b},{'word ' * (n % 7)}x\n"
        for n, (a, b) in enumerate(zip(balanced(60), flipped(balanced(60), 7), strict=True))
    ]
    clean, titled = "mine,gpt,text\n" + "".join(lines), "My review\n\nMine,GPT,Text\n" + "\n".join(lines)
    one, other = (
        next(iter(judgekit.calibrate(write("s.csv", text), human="mine", judge="gpt").judges.values()))["label"]
        for text in (clean, titled)
    )
    assert (one.kappa, one.checks) == (other.kappa, other.checks)


def test_the_fence_of_a_table_copied_from_a_chat_is_no_row(write):
    table = read_delimited(write("s.csv", "```csv\ninput,output\na,```\nb,c\n```\n"), lambda row: int("output" in row))
    assert [list(column) for column in table.columns] == [["a", "b"], ["```", "c"]]


def test_a_row_of_averages_under_the_data_is_no_item():
    report = sheet([1, 3, 2, 2.1], ["\N{FULLWIDTH DIGIT ONE}", 3, 2, 2.1], answer=["x", "y", "z", "Average:"])
    assert (report.judges["gpt"]["label"].n, report.dimensions["label"].kind) == (3, "ordinal")
    assert report.notices[0] == "Left out as totals: position 3."


def test_one_typo_beside_two_words_does_not_make_the_scale_nominal():
    frame = pd.DataFrame({"mine": ["good", "bad"] * 40 + ["godo"], "gpt": ["good", "bad"] * 40 + ["good"]})
    with pytest.raises(judgekit.InputError, match='position 80: "godo" is not a level'):
        judgekit.calibrate(frame, human="mine", judge="gpt")


def test_a_judge_that_uses_other_words_is_a_fault_of_the_sheet_not_of_the_judge():
    with pytest.raises(judgekit.InputError, match="has pass, fail, but the experts use"):
        judgekit.calibrate(
            pd.DataFrame({"mine": ["✅", "❌"] * 20, "gpt": ["pass", "fail"] * 20}), human="mine", judge="gpt"
        )
