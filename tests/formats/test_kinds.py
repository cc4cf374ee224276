"""Each way that people keep the same grades gives the same figures, or a question whose way out works."""

import json
import random

import numpy as np
import pandas as pd
import pytest

import judgekit
from judgekit import InputError, Project, Rubric
from judgekit.formats.reading.headers import Headers
from judgekit.formats.reading.options import Options
from judgekit.formats.reading.study import StudyBuilder
from tests.workshop import BETTER, CORRECT

N = 24
LUCK = random.Random(0)
IDS = [f"q{n}" for n in range(N)]
TEXT = {"question": [f"Where is lamp {n}?" for n in range(N)], "answer": [f"It is in room {n}." for n in range(N)]}
ANA, BEN, GPT, MINI = ([LUCK.choice(["pass", "fail"]) for _ in range(N)] for _ in range(4))
ONE = Rubric(name="r", dimensions=[CORRECT])
TWO = Rubric(name="r", dimensions=[CORRECT, {"name": "tone", "kind": "binary", "question": "Is the tone right?"}])


def frame(**columns):
    return pd.DataFrame({"id": IDS, **TEXT, **columns})


def stacked(*parts):
    return pd.concat([frame(**part) for part in parts], ignore_index=True)


def read(sheet=None, human=(), judge=(), rubric=None, columns=None, files=None, **options):
    builder = StudyBuilder(rubric)
    human, judge = ([each] if isinstance(each, str) else each for each in (human, judge))
    options = Options(headers=Headers(columns or {}), human=human, judge=judge, **options)
    if files:
        builder.read_files(*(files.get(name) for name in ("labels", "verdicts", "items")), options)
    else:
        builder.read(sheet, options)
    return builder.study()


def said(study, side="labels"):
    """What each rater said, in the order of the items; by dimension too if there are several."""
    rows = getattr(study, side).sort_values("item", kind="stable")
    rater, found = "annotator" if side == "labels" else "judge", {}
    for (name, who), own in rows.groupby(["dimension", rater]):
        scale = study.rubric.by_name[name].scale
        key = who if len(study.rubric.dimensions) == 1 else f"{name}/{who}"
        found[key] = [scale.name(value) if value == value else "?" for value in own["value"]]
    return found


def verdicts(study):
    return said(study, "verdicts")


@pytest.mark.parametrize("text", [True, False])
@pytest.mark.parametrize("name", ["judge_model", "Grader", "model", "LLM", "prompt_version", "engine", "Judge Name"])
def test_a_column_of_judges_names_keeps_them_apart(name, text):
    sheet = stacked({name: "m1", "human": ANA, "verdict": GPT}, {name: "m2", "human": ANA, "verdict": MINI})
    study = read(sheet.drop(columns=[] if text else [*TEXT]), "human", "verdict")
    assert (said(study), verdicts(study)) == ({"human": ANA}, {"m1": GPT, "m2": MINI})
    assert f'judge from "{name}"' in " ".join(study.notices)


def test_judges_are_kept_apart_on_different_items_and_in_two_columns():
    study = read(frame(evaluator_model=["a", "b"] * 12, human=ANA, verdict=GPT), "human", "verdict")
    assert verdicts(study) == {"a": GPT[::2], "b": GPT[1::2]}
    grid = {("m1", "v1"): GPT, ("m1", "v2"): MINI, ("m2", "v1"): BEN, ("m2", "v2"): ANA}
    sheet = stacked(*({"judge_model": m, "version": v, "human": ANA, "out": x} for (m, v), x in grid.items()))
    assert verdicts(read(sheet, "human", "out")) == {"/".join(key): each for key, each in grid.items()}
    files = {"labels": frame(label=ANA), "verdicts": sheet[["id", "judge_model", "version"]].assign(value=sheet["out"])}
    assert len(verdicts(read(rubric=ONE, files=files))) == 4


@pytest.mark.parametrize("name", ["grader", "scorer", "graded_by", "judge_prompt"])
def test_a_column_of_models_that_graded_different_items_keeps_them_apart(name):
    study = read(frame(**{name: ["gpt-4o", "claude-3"] * 12}, human=ANA, verdict=GPT), "human", "verdict")
    assert verdicts(study) == {"gpt-4o": GPT[::2], "claude-3": GPT[1::2]}


@pytest.mark.parametrize(
    "name", ["eval_type", "eval_id", "judge_error_type", "llm_judge", "evaluated_model", "judge_id"]
)
def test_a_column_about_the_judging_names_no_judge(name):
    cells = IDS if name == "judge_id" else MINI
    assert verdicts(read(frame(**{name: cells}, human=ANA, verdict=GPT), "human", "verdict")) == {"verdict": GPT}


@pytest.mark.parametrize("ids", [{"id": range(2 * N)}, {"Ticket #": IDS * 2}], ids=["rows", "tickets"])
def test_judges_are_kept_apart_whatever_the_ids(ids):
    sheet = stacked({"llm": "m1", "human": ANA, "verdict": GPT}, {"llm": "m2", "human": ANA, "verdict": MINI})
    sheet = sheet.drop(columns=["id", *[*TEXT] * ("id" not in ids)]).assign(**ids)
    assert verdicts(read(sheet, "human", "verdict")) == {"m1": GPT, "m2": MINI}


def test_systems_that_give_some_answers_alike_are_no_judges():
    alike = [text + "!" * (n % 2) for n, text in enumerate(TEXT["answer"])]
    sheet = stacked(
        {"model": "gpt-4", "human": ANA, "verdict": GPT},
        {"model": "llama-3", "answer": alike, "human": ANA, "verdict": MINI},
    )
    assert [*verdicts(read(sheet, "human", "verdict"))] == ["verdict"]


def test_a_column_named_criterion_is_the_dimension_unless_each_item_has_its_own():
    sheet = stacked({"criterion": "policy", "h": ANA, "j": GPT}, {"criterion": "facts", "h": BEN, "j": MINI})
    assert said(read(sheet, "h", "j")) == {"policy/h": ANA, "facts/h": BEN}
    own = read(frame(criterion=[f"Names room {n}" for n in range(N)], h=ANA, j=GPT), "h", "j")
    assert (said(own), own.items[0].reference) == ({"h": ANA}, "Names room 0")


def test_one_raters_grades_are_never_both_labels_and_verdicts_of_a_project(shop):
    sheet, project = stacked({"annotator": "ana", "label": ANA}, {"annotator": "gpt-4o", "label": GPT}), Project()
    project.import_files(sheet, what="labels")
    with pytest.raises(InputError, match="ana would be both labels and verdicts"):
        project.import_files(sheet, what="verdicts")
    assert project.import_files(sheet, human="ana", judge="gpt-4o").counts["verdicts"]["added"] == N


def test_the_model_that_wrote_the_answer_is_no_judge():
    sheet = stacked({"model": "gpt-4", "human": ANA, "j": GPT}, {"model": "llama-3", "human": BEN, "j": MINI})
    study = read(sheet.drop(columns=[*TEXT]), "human", "j")
    assert (verdicts(study), len(set(study.groups))) == ({"j": GPT + MINI}, N)


@pytest.mark.parametrize("name", ["rater", "Who", "labelled_by", "Name", "user", "worker"])
def test_a_column_of_experts_names_keeps_them_apart(name):
    study = read(stacked({name: "ana", "mine": ANA, "gpt": GPT}, {name: "ben", "mine": BEN, "gpt": GPT}), "mine", "gpt")
    assert (said(study), verdicts(study)) == ({"ana": ANA, "ben": BEN}, {"gpt": GPT})


@pytest.mark.parametrize(("name", "values"), [("criteria", "xy"), ("check", "xy"), ("kind", ["tone", "accuracy"])])
def test_a_column_of_dimensions_keeps_them_apart(name, values):
    sheet = stacked({name: values[0], "h": ANA, "j": GPT}, {name: values[1], "h": BEN, "j": MINI})
    assert said(read(sheet, "h", "j")) == {f"{values[0]}/h": ANA, f"{values[1]}/h": BEN}


def test_repeated_runs_are_samples_of_one_judge():
    study = read(stacked(*({"run": n, "h": ANA, "j": each} for n, each in enumerate([GPT, MINI, BEN]))), "h", "j")
    assert (len(study.items), study.verdicts.groupby(["judge", "sample"]).size().tolist()) == (N, [N] * 3)


def test_a_column_that_could_be_anything_is_asked_about():
    sheet = stacked({"foo": "x", "h": ANA, "j": GPT}, {"foo": "y", "h": BEN, "j": MINI})
    with pytest.raises(InputError, match=r'a row for each "foo".*"dimension": "foo".*"id": "id\+foo"'):
        read(sheet, "h", "j")
    assert len(read(sheet, "h", "j", columns={"dimension": "foo"}).rubric.dimensions) == 2
    assert len(read(sheet, "h", "j", columns={"id": "id+foo"}).items) == 2 * N


def test_another_graders_column_is_no_list_of_names():
    study = read(frame(ana=ANA, expert=BEN, gpt=GPT, judge=MINI), "ana", "gpt")
    assert (said(study), verdicts(study)) == ({"ana": ANA}, {"gpt": GPT})


MIXED = [
    {"source": ["human", "human", "llm"], "rater": ["ana", "ben", "m"]},
    {"Annotator Type": ["Expert", "Crowd", "AI"], "annotator": ["ana", "ben", "m"]},
    {"is_human": [True, True, False], "rater_id": ["ana", "ben", "m"]},
    {"is_llm": [0, 0, 1], "judge": ["ana", "ben", "m"]},
    {"annotator": ["ana", "ben", "gpt-4o"]},
    {"rater": ["ana", "ben", "claude-3-opus"]},
]


def mixed(columns):
    return stacked(*({k: v[n] for k, v in columns.items()} | {"label": x} for n, x in enumerate([ANA, BEN, GPT])))


@pytest.mark.parametrize("columns", MIXED, ids=" ".join)
def test_a_models_rows_are_never_an_experts(columns):
    sheet = mixed(columns)
    for study in (
        read(rubric=ONE, files={"labels": sheet, "verdicts": sheet}),
        read(sheet, rubric=ONE),
        read(sheet, "label"),
    ):
        assert (said(study), [*verdicts(study).values()]) == ({"ana": ANA, "ben": BEN}, [GPT])
    alone = read(rubric=ONE, files={"labels": sheet})
    assert (said(alone), "Left out 24 rows" in " ".join(alone.notices)) == ({"ana": ANA, "ben": BEN}, True)


def test_the_sides_can_be_named_by_their_values():
    study = read(mixed({"who": ["ana", "ben", "v2"]}), ["ana", "Ben"], "v2")
    assert (said(study), verdicts(study)) == ({"ana": ANA, "ben": BEN}, {"v2": GPT})


@pytest.mark.parametrize("name", ["label_source", "annotator", "labelled_by"])
def test_labels_that_a_model_gave_in_a_sheet_are_a_models(name):
    study = read(frame(**{name: ["human", "gpt-4"] * 12}, label=ANA, j=GPT), "label", "j")
    assert study.labels.sort_values("item")["origin"].tolist() == ["human", "model"] * 12


def test_a_source_that_may_be_the_labels_or_the_outputs_is_asked_about():
    sheet = frame(source=["human", "LLM"] * 12, label=ANA, j=GPT)
    with pytest.raises(InputError, match=r'"origin": "source".*"system": "source"'):
        read(sheet, "label", "j")
    assert set(read(sheet, "label", "j", columns={"origin": "source"}).labels["origin"]) == {"human", "model"}
    assert set(read(sheet, "label", "j", columns={"system": "source"}).labels["origin"]) == {"human"}
    assert set(read(sheet.rename(columns={"source": "model"}), "label", "j").labels["origin"]) == {"human"}


@pytest.mark.parametrize(
    "names",
    [
        "x_human y_human x_judge y_judge",
        "human_brevity human_depth gpt4_brevity gpt4_depth",
        "Brevity Depth llmBrevityScore llmDepthScore",
        "Q1_(Ana) Q2_(Ana) Q1_(bot) Q2_(bot)",
        "human_criterion_1 human_criterion_2 llm_criterion_1 llm_criterion_2",
        "test_x_label test_y_label test_x_pred test_y_pred",
    ],
)
def test_dimensions_in_the_names_of_columns_are_kept_apart(names):
    names = names.split()
    study = read(frame(**dict(zip(names, [ANA, BEN, GPT, MINI], strict=True))), names[:2], names[:1:-1])
    assert ([*said(study).values()], [*verdicts(study).values()]) == ([ANA, BEN], [GPT, MINI])
    assert [len(each) for each in (study.rubric.dimensions, {*study.verdicts["judge"]})] == [2, 1]


@pytest.mark.parametrize(
    "names", ["human_1 human_2 judge_1 judge_2", "tone_ana tone_ben tone_gpt tone_mini", "a b c d"]
)
def test_two_experts_and_two_judges_stay_on_one_dimension(names):
    names = names.split()
    study = read(frame(**dict(zip(names, [ANA, BEN, GPT, MINI], strict=True))), names[:2], names[2:])
    assert (len(study.rubric.dimensions), [*said(study).values()]) == (1, [ANA, BEN])


def test_labels_that_each_go_with_their_own_judge_are_asked_about():
    sheet = frame(human_cites=ANA, human_refuses=BEN, judge_citation=ANA, judge_refusal=BEN)
    columns = [*sheet.columns[3:]]
    with pytest.raises(InputError, match="may be two dimensions"):
        read(sheet, columns[:2], columns[2:])
    for homes, experts in (("abab", 1), ("aaaa", 2)):
        study = read(sheet, columns[:2], columns[2:], renamed=dict(zip(columns, homes, strict=True)))
        assert (len(study.rubric.dimensions), study.labels["annotator"].nunique()) == (len({*homes}), experts)


def test_two_qualities_are_never_two_experts():
    sheet = frame(tone_human=ANA, accuracy_human=BEN, gpt=GPT)
    assert len(read(sheet, ["tone_human", "accuracy_human"]).rubric.dimensions) == 2
    with pytest.raises(InputError, match='nothing says which "gpt" is on'):
        read(sheet, ["tone_human", "accuracy_human"], "gpt")
    assert verdicts(read(sheet, ["tone_human", "accuracy_human"], "gpt", renamed={"gpt": "tone"})) == {
        "tone/judge": GPT
    }
    with pytest.raises(InputError, match="several dimensions"):
        read(sheet, ["tone_human", "accuracy_human"], rubric=ONE)
    with pytest.raises(InputError, match="several dimensions"):
        read(rubric=ONE, files={"labels": sheet[["id", "tone_human", "accuracy_human"]]})


PICKS = ["a", "b", "a", "tie", "b", "a"] * 4
OTHER = [{"a": "b", "b": "a"}.get(each, each) for each in PICKS]


def pairs(first="response_1", second="response_2", **columns):
    outputs = {first: TEXT["answer"], second: [f"Try the hall, by door {n}." for n in range(N)]}
    return pd.DataFrame({"id": IDS, "question": TEXT["question"], **outputs, **columns})


@pytest.mark.parametrize("swapped", [PICKS, OTHER], ids=["own", "slot"])
@pytest.mark.parametrize(
    "names",
    [
        ("gpt_ab", "gpt_ba"),
        ("gpt", "gpt (swapped)"),
        ("order_1_gpt", "order_2_gpt"),
        ("gpt_12", "gpt_21"),
        ("g1_gpt", "g2_gpt"),
    ],
)
def test_one_judge_in_two_orders_is_one_judge(names, swapped):
    study = read(pairs(human=PICKS, **dict(zip(names, [PICKS, swapped], strict=True))), "human", names)
    rows = study.verdicts.groupby(["judge", "order"])["value"].apply(list).to_dict()
    assert rows == {("gpt", order): study.labels["value"].tolist() for order in ("ab", "ba")}


@pytest.mark.parametrize("swapped", [PICKS, OTHER], ids=["own", "slot"])
@pytest.mark.parametrize(("name", "orders"), [("order", ["AB", "BA"]), ("is_swapped", [False, True])])
def test_one_judge_in_two_orders_may_have_a_row_for_each(name, orders, swapped):
    parts = (
        pairs(human=PICKS, gpt=picks, **{name: order}) for order, picks in zip(orders, [PICKS, swapped], strict=True)
    )
    study = read(pd.concat(parts), "human", "gpt")
    rows = study.verdicts.groupby("order")["value"].apply(list).to_dict()
    assert rows == {order: study.labels["value"].tolist() for order in ("ab", "ba")}


@pytest.mark.parametrize(
    ("first", "second"), [(["a"] * N, ["b"] * N), (["b"] * 20 + ["a"] * 4,) * 2], ids=["slot", "worse"]
)
def test_a_judge_that_prefers_a_slot_or_the_worse_output_is_taken_at_its_word(first, second):
    study = read(pairs(human=["a"] * 20 + ["b"] * 4, gpt_ab=first, gpt_ba=second), "human", ["gpt_ab", "gpt_ba"])
    assert study.verdicts.query("order == 'ba'")["value"].tolist() == [float(each == "b") for each in second]


@pytest.mark.parametrize("codes", [(0, 1), (1, 2)])
def test_the_labels_say_what_a_judges_bare_numbers_mean(codes):
    code = dict(zip(["pass", "fail"], codes, strict=True))
    study = read(frame(h=[f"{code[each]} - {each}" for each in ANA], j=[code[each] for each in GPT]), "h", "j")
    assert (said(study), verdicts(study)) == ({"h": ANA}, {"j": GPT})


def test_json_columns_of_different_lengths_are_refused(write):
    with pytest.raises(InputError, match="h has 24, j has 23"):
        read(write("r.json", json.dumps({"h": ANA, "j": GPT[1:]})), "h", "j")


@pytest.mark.parametrize(
    "spelt",
    [(1, 2, 0), (1.0, 2.0, 0.0), ("Response 1", "Response 2", "Same"), ("left", "right", "tie (bothbad)")],
    ids=str,
)
@pytest.mark.parametrize("columns", [(), ("summary1", "summary2"), ("Left text", "Right text")], ids=str)
def test_pairs_picked_by_number_or_side_are_pairs(spelt, columns):
    cells = [dict(zip(("a", "b", "tie"), spelt, strict=True))[each] for each in PICKS]
    for rubric in (None, Rubric(name="r", dimensions=[BETTER])):
        study = read(pairs(*columns, h=cells, j=cells), "h", "j", rubric)
        assert (said(study), verdicts(study), study.items[0].is_pair) == ({"h": PICKS}, {"j": PICKS}, True)


def test_numbers_that_could_pick_either_are_asked_about():
    sheet = pairs(h=[0, 1] * 12, j=[0, 1] * 12)
    with pytest.raises(InputError, match="a=0,b=1"):
        read(sheet, "h", "j")
    assert said(read(sheet, "h", "j", levels=["a=0", "b=1"])) == {"h": ["a", "b"] * 12}
    assert read(frame(h=[0, 1, 2] * 8, j=[0, 1, 2] * 8), "h", "j").rubric.dimensions[0].kind == "ordinal"
    assert read(frame(winner=[0, 1, 2] * 8, j=[0, 1, 2] * 8), "winner", "j").rubric.dimensions[0].kind == "pairwise"


@pytest.mark.parametrize(
    "form",
    [
        "{n} - {w}",
        "{n}: {w}",
        "{n}. {w}",
        "{n} ({w})",
        "{w} ({n})",
        "{n} = {w}",
        "{n}/5",
        "({n}) {w}",
        "{n} - {w}: it has 0 errors, as asked",
        "Level {n}",
    ],
)
def test_a_level_with_its_words_is_that_level(form):
    numbers, words = [1, 2, 3] * 8, ["Very weak", "Fair", "Good"] * 8
    worded = [form.format(n=n, w=w) for n, w in zip(numbers, words, strict=True)]
    for mine, theirs in [(worded, numbers), (numbers, worded), (worded, worded), *[(worded, words)] * ("w" in form)]:
        study = read(frame(h=mine, j=theirs), "h", "j")
        assert study.rubric.dimensions[0].kind == "ordinal"
        assert study.labels["value"].tolist() == study.verdicts["value"].tolist() == [0, 1, 2] * 8


def test_what_only_looks_like_a_level_stays_an_error():
    study = read(frame(h=[1, 2, 3, 4, 5, 5] * 4, j=["1", "2 or 3", "3-4", "4/10", "5 or so", "9 - Wow"] * 4), "h", "j")
    assert verdicts(study) == {"j": ["1", *"?????"] * 4}
    assert said(read(frame(h=["1 - Yes", "2 - No"] * 12, j=GPT), "h", "j")) == {"h": ["pass", "fail"] * 12}


@pytest.mark.parametrize("values", [[0, 1], [1, 2, 3], [0.5, 0.75]])
def test_nan_as_numpy_writes_it_is_a_blank(tmp_path, values):
    cells = np.tile(np.resize(values, N)[:, None], 2).astype(float)
    cells[:7, 0], cells[20:, 1] = np.nan, np.nan
    np.savetxt(tmp_path / "s.csv", cells, delimiter=",", header="human,judge")
    study = read(tmp_path / "s.csv", "human", "judge")
    assert (len(study.labels), len(study.verdicts), set(study.verdicts["answer"])) == (17, 20, {0})


ROWS = [{"id": i, "ana": a, "gpt": g} for i, a, g in zip(IDS, ANA, GPT, strict=True)]
DOCUMENTS = {
    "columns": {"model": "m", "ana": ANA, "gpt": GPT, "train": [1, 2], "seen": [3, 4]},
    "nested columns": {"config": {"seed": 1}, "results": {"ana": ANA, "gpt": GPT}},
    "under a key": {"prompt": "Grade it.", "meta": {"n": N}, "results": ROWS, "errors": [{"code": 1}]},
    "two levels down": {"data": {"rows": ROWS, "next": None}},
    "by rater": {"ana": dict(zip(IDS, ANA, strict=True)), "gpt": dict(zip(IDS, GPT, strict=True))},
    "by item": {row["id"]: {"ana": row["ana"], "gpt": row["gpt"]} for row in ROWS},
    "by rater, with notes": {who: {r["id"]: {"label": r[who], "note": "?"} for r in ROWS} for who in ("ana", "gpt")},
    "rows under raters": {who: [{"id": r["id"], "label": r[who]} for r in ROWS] for who in ("ana", "gpt")},
    "nested cells": [{"id": r["id"], "ana": {"label": r["ana"]}, "gpt": {"score": r["gpt"], "why": "?"}} for r in ROWS],
    **{
        f"pandas {orient}": json.loads(pd.DataFrame(ROWS).to_json(orient=orient))
        for orient in ("columns", "index", "split", "table")
    },
}


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("shape", DOCUMENTS)
def test_json_of_any_shape_gives_its_rows(write, shape, indent):
    study = read(write("r.json", json.dumps(DOCUMENTS[shape], indent=indent)), "ana", "gpt")
    assert (said(study), verdicts(study)) == ({"ana": ANA}, {"gpt": GPT})


def test_json_files_of_one_side_need_no_names(write):
    labels = {
        who: {i: {"correct": x, "tone": x} for i, x in zip(IDS, own, strict=True)}
        for who, own in {"ana": ANA, "ben": BEN}.items()
    }
    study = read(rubric=TWO, files={"labels": write("l.json", json.dumps(labels))})
    assert said(study) == {"correct/ana": ANA, "correct/ben": BEN, "tone/ana": ANA, "tone/ben": BEN}
    flat = write("v.json", json.dumps(dict(zip(IDS, GPT, strict=True))))
    assert verdicts(read(rubric=ONE, files={"verdicts": flat})) == {"judge": GPT}


def test_one_of_several_lists_of_rows_is_named(write):
    path = write("r.json", json.dumps({"train": ROWS[:10], "test": ROWS[10:]}))
    with pytest.raises(InputError, match=r"several keys.*r\.json#test"):
        read(path, "ana", "gpt")
    assert said(read(f"{path}#test", "ana", "gpt")) == {"ana": ANA[10:]}


def test_a_list_in_a_cell_is_several_experts():
    study = read(frame(votes=[*map(list, zip(ANA, BEN, strict=True))], j=GPT), "votes", "j")
    assert said(study) == {"votes.1": ANA, "votes.2": BEN}


@pytest.mark.parametrize(
    ("front", "heading"),
    [
        ({"Timestamp": ["1 May", "2 May"], "Email Address": ["ana", "ben"]}, "On a scale of 0-1, is it right? [{}]"),
        ({"ID": [1, 2], "Start time": ["9:00", "9:30"], "Name": ["ana", "ben"]}, "Is the answer correct?.{}"),
        ({"rater": ["ana", "ben"], "Any comments?": ["", "Long day."]}, "{}"),
        ({"Your name": ["ana", "ben"], "Are you an expert?": ["yes", "no"]}, "{}: is this reply right?"),
    ],
)
def test_a_forms_export_has_a_row_for_each_rater(front, heading):
    form = pd.DataFrame(front | {heading.format(i): both for i, *both in zip(IDS, ANA, BEN, strict=True)})
    for study in (read(rubric=ONE, files={"labels": form}), read(form, rubric=ONE)):
        assert (said(study), [item.id for item in study.items]) == ({"ana": ANA, "ben": BEN}, IDS)


@pytest.mark.parametrize(
    "front", [{"ID": [1, 2], "Start time": "9:00", "Email": "anonymous"}, None], ids=["forms", "qualtrics"]
)
def test_a_form_may_be_anonymous(front):
    form = pd.DataFrame((front or {"StartDate": "9:00"}) | {i: both for i, *both in zip(IDS, ANA, BEN, strict=True)})
    headings = pd.DataFrame(
        [[text] * form.shape[1] for text in ("Is it right?", '{"ImportId":"Q"}')], columns=form.columns
    )
    study = read(rubric=ONE, files={"labels": form if front else pd.concat([headings, form])})
    assert said(study) == {"respondent 1": ANA, "respondent 2": BEN}


@pytest.mark.parametrize("headings", [("Is it right? [{}]", "Is the tone right? [{}]"), ("{} [Correct]", "{} [Tone]")])
def test_a_form_may_ask_several_questions(headings):
    def form(headings):
        both = zip(headings, [ANA, GPT], [BEN, MINI], strict=True)
        cells = {name.format(i): pair for name, *two in both for i, *pair in zip(IDS, *two, strict=True)}
        return {"labels": pd.DataFrame({"Name": ["ana", "ben"], **cells})}

    wanted = {"correct/ana": ANA, "correct/ben": BEN, "tone/ana": GPT, "tone/ben": MINI}
    assert said(read(rubric=TWO, files=form(headings))) == wanted
    with pytest.raises(InputError, match="which dimension each question"):
        read(rubric=TWO, files=form(["Good? [{}]", "Nice? [{}]"]))
    renamed = {"Good?": "correct", "Nice?": "tone"}
    assert said(read(rubric=TWO, files=form(["Good? [{}]", "Nice? [{}]"]), renamed=renamed)) == wanted


def test_a_matrix_of_raters_by_items_takes_the_sides_by_name():
    matrix = pd.DataFrame([["ana", *ANA], ["v2", *GPT]], columns=["rater", *IDS])
    study = read(matrix, "ana", "v2")
    assert (said(study), verdicts(study)) == ({"ana": ANA}, {"v2": GPT})


@pytest.mark.parametrize("second", ["model", "turn", "system_id"])
def test_an_id_may_be_in_two_columns(second):
    ids = {"question_id": [n // 2 for n in range(N)], second: ["1", "2"] * 12}
    labels, judged = pd.DataFrame({**ids, "label": ANA}), pd.DataFrame({**ids, "verdict": GPT})[::-1]
    with pytest.raises(InputError, match=rf'"id": "question_id\+{second}"'):
        read(rubric=ONE, files={"labels": labels, "verdicts": judged})
    study = read(rubric=ONE, files={"labels": labels, "verdicts": judged}, columns={"id": f"question_id+{second}"})
    assert (said(study), verdicts(study)) == ({"expert": ANA}, {"judge": GPT})
    long = pd.concat([labels.assign(annotator="ana", j=GPT), labels.assign(annotator="ben", label=BEN, j=GPT)[::-1]])
    study = read(long, "label", "j")
    assert (said(study), verdicts(study), len(set(study.groups))) == ({"ana": ANA, "ben": BEN}, {"j": GPT}, 12)


def test_files_with_no_ids_are_matched_by_their_text():
    labels = pd.DataFrame({**TEXT, "label": ANA})
    judged = pd.DataFrame({"Bot reply": [f" {text}\n" for text in TEXT["answer"]], "verdict": GPT})[::-1]
    for items in (None, frame()):
        study = read(rubric=ONE, files={"labels": labels, "verdicts": judged, "items": items})
        assert (said(study), verdicts(study), len(study.items)) == ({"expert": ANA}, {"judge": GPT}, N)
    files = {"labels": frame(label=ANA), "verdicts": judged}
    with pytest.raises(InputError, match="give one that has both as items="):
        read(rubric=ONE, files=files)
    assert verdicts(read(rubric=ONE, files=files | {"items": files["labels"]})) == {"judge": GPT}
    with pytest.raises(InputError, match="its text does not tell it from another item"):
        read(
            rubric=ONE,
            files={
                "labels": labels.assign(answer="Yes."),
                "verdicts": judged.assign(**{"Bot reply": ["Yes.", "No."] * 12}),
            },
        )


def test_labels_with_no_ids_find_a_projects_items(shop):
    Project().import_items(frame())
    Project().import_labels(pd.DataFrame({**TEXT, "label": ANA})[::-1])
    assert Project().labels().set_index("item_id")["value"][IDS].tolist() == ANA


@pytest.mark.parametrize("columns", [["id", "answer"], []])
@pytest.mark.parametrize("values", [{}, {"pass": 1, "fail": 0}])
def test_a_file_with_no_header_loses_no_row(tmp_path, columns, values):
    path, first = tmp_path / "s.csv", len(columns) + 1
    frame(h=ANA, j=GPT)[[*columns, "h", "j"]].replace(values).to_csv(path, header=False, index=False)
    for human in ("human", "pass"):
        with pytest.raises(InputError, match=r"\(no header\): there is no column.*column 1, column 2"):
            read(path, human, "fail")
    assert [*said(read(path, f"column {first}", f"column{first + 1}")).values()] == [ANA]


def test_raters_named_like_grades_are_still_a_header(write):
    lines = "".join(f"q{n},{n % 3 + 1},{n % 2 + 1}\n" for n in range(N))
    assert len(read(write("s.csv", "essay,1,2\n" + lines), "1", "2").labels) == N


def test_a_sheets_other_columns_stay_with_its_items(shop):
    Project().import_files(frame(floor_plan=IDS, human=ANA, note="hm"), human="human")
    items = Project().items()
    assert (items["floor_plan"].tolist(), "note" in items) == (IDS, False)


def test_a_judge_of_any_name_stays_a_judge():
    names = ["gpt-4o", "rules", "my_own_prompt_v12", "expert_prompt"]
    judged = stacked(*({"judge": name, "value": GPT} for name in [*names, "human"]))
    assert verdicts(read(rubric=ONE, files={"verdicts": judged})).keys() == {*names}


@pytest.mark.parametrize("names", [("Jean-Claude", "Gemma"), ("ana@label.ai", "ben@b.org"), ("judge1", "Judge B")])
def test_a_person_of_any_name_stays_an_expert(names):
    study = read(
        rubric=ONE,
        files={"labels": stacked(*({"annotator": name, "value": ANA[n:] + ANA[:n]} for n, name in enumerate(names)))},
    )
    assert (said(study).keys(), set(study.labels["origin"])) == ({*names}, {"human"})


def test_experts_alone_are_asked_about_where_their_columns_may_name_dimensions():
    sheet, names = frame(policy_human=ANA, grounding_human=BEN), ["policy_human", "grounding_human"]
    with pytest.raises(InputError, match="two dimensions and not two experts"):
        judgekit.calibrate(sheet, human=names)
    assert len(judgekit.calibrate(sheet, human=names, rename=dict.fromkeys(names, "ok")).humans) == 1
    assert len(judgekit.calibrate(frame(human_ana=ANA, human_ben=BEN), human=["human_ana", "human_ben"]).humans) == 1


def test_one_judges_name_over_two_models_is_asked_about():
    verdicts = pd.DataFrame({"id": IDS, "judge": "gpt", "value": GPT, "judge_model": ["m1", "m2"] * (N // 2)})
    files = {"rubric": ONE, "labels": pd.DataFrame({"id": IDS, "value": ANA}), "verdicts": verdicts}
    with pytest.raises(InputError, match='"gpt" has the verdicts of several models'):
        judgekit.calibrate(**files)
    assert len(judgekit.calibrate(**files, columns={"judge": "judge+judge_model"}).judges) == 2
    assert list(judgekit.calibrate(**files, columns={"judge": "judge"}).judges) == ["gpt"]
