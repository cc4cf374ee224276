from tests.workshop import BETTER, CORRECT, TONE


def choice(name, *values, **more):
    return {"from_name": name, "type": "choices", "value": {"choices": list(values)}, **more}


def by(who, *results, **more):
    return {"completed_by": who, "result": list(results), **more}


TASK = {
    "id": 4,
    "data": {"question": "2 + 2?", "answer": "4"},
    "annotations": [
        by({"id": 1, "email": "e1@example.com"}, choice("Correct", "No"), updated_at="2026-01-02"),
        by({"id": 1, "email": "e1@example.com"}, choice("Correct", "Yes"), updated_at="2026-01-01"),
        by(
            2,
            {"from_name": "tone", "type": "rating", "value": {"rating": 4}},
            {"type": "textarea", "value": {"text": ["Hm"]}},
        ),
        by(3, choice("correct", "Yes"), was_cancelled=True),
        by(4, choice("correct", "Yes", origin="prediction")),
        by(5, choice("correct", "Yes", "No"), choice("mood", "Glad")),
    ],
    "predictions": [{"model_version": "v1", "result": [choice("correct", "Yes")]}],
}


def test_annotations_are_labels_and_no_prediction_is_a_persons(shop):
    shop.rubric(CORRECT, TONE)
    said = shop.ok("import", shop.jsonl([[TASK]], "export.json"))
    labels = [
        [row[key] for key in ("annotator", "dimension", "value", "origin", "note")] for row in shop.exported("labels")
    ]
    assert sorted(labels) == [
        ["e1@example.com", "correct", "fail", "human", ""],
        ["user 2", "tone", "4", "human", "Hm"],
        ["user 4", "correct", "pass", "model", ""],
    ]
    assert [(row["judge"], row["value"]) for row in shop.exported("verdicts")] == [("v1", "pass")]
    for skipped in ("annotator cancelled", "later replaced", "several choices", "--map mood=DIMENSION"):
        assert skipped in said


def test_labels_are_never_guessed_onto_a_dimension_nor_put_on_another_item(shop):
    file = shop.jsonl([TASK | {"annotations": [by(1, choice("toxic", "Yes"))], "predictions": []}])
    assert "it has no labels on this rubric" in shop("import", "labels", file).err
    assert 'Did you mean "toxic"' in shop("import", file, "--map", "toxik=correct").err
    shop.ok("import", shop.jsonl([{"id": "4", "input": "Other", "output": "Else"}], "items.jsonl"))
    assert "another text under 1 id" in shop("import", "labels", file, "--map", "toxic=correct").err
    assert shop.exported("labels") == []


def test_a_pair_keeps_the_id_that_its_data_came_with(shop):
    shop.rubric(BETTER)
    picked = {"from_name": "better", "type": "pairwise", "value": {"selected": "right"}}
    task = {
        "id": 9,
        "data": {"ID": "p1", "answer_a": "A", "answer_b": "B"},
        "annotations": [by(1, picked, ground_truth=True)],
    }
    shop.ok("import", "labels", shop.jsonl([task]))
    assert [(row["item_id"], row["value"], row["adjudicated"]) for row in shop.exported("labels")] == [
        ("p1", "b", "true")
    ]


def test_what_was_said_while_labeling_is_part_of_the_item(shown):
    reply = {"type": "chatmessage", "value": {"chatmessage": {"role": "assistant", "content": "4"}}}
    task = {"id": 1, "data": {"chat": [{"role": "user", "content": "2 + 2?"}]}}
    annotations = [by(1, reply, choice("correct", "Yes")), by(2) | {"result": None}]
    assert shown([task | {"annotations": annotations}]) == [[("User", "2 + 2?"), ("Assistant", "4")]]


def test_a_prediction_that_was_submitted_as_it_stood_is_a_models_though_it_has_no_origin(shop):
    offered = {"result": [choice("correct", "Yes")]}
    annotations = [by(n, choice("correct", said), prediction=offered) for n, said in enumerate(["Yes", "No"], 1)]
    shop.ok("import", shop.jsonl([TASK | {"annotations": annotations}]))
    assert [row["origin"] for row in shop.exported("labels")] == ["model", "human"]
