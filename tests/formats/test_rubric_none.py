"""A project can start with no rubric, and gain dimensions later."""

import pandas as pd
import pytest

import judgekit
from judgekit import InputError
from judgekit.core.rubric import Dimension
from judgekit.formats.config.rubric import ready_made
from judgekit.formats.config.rubric_edit import add_dimensions
from judgekit.project.start import start_unless_there
from tests.workshop import CORRECT, TONE, sums

POLITE = Dimension(
    name="polite", kind="binary", question="Is it: kind?", criteria=["No 'jokes'.\nEver."], examples=["# ارحل"]
)


def test_items_that_were_read_with_no_rubric_stay_in_dev_with_their_copies(tmp_path):
    project, items = judgekit.Project.create(tmp_path, "none"), sums(60)
    assert project.rubric.is_first_reading and not (tmp_path / "rubric.yaml").exists()
    project.import_items(pd.DataFrame([*items, items[0] | {"id": "copy"}]))
    project.import_labels(pd.DataFrame({"id": each["id"], "overall": "good"} for each in items[:30]), name="ana")
    add_dimensions(project.config, [Dimension(**CORRECT)])
    assert [*project.rubric.by_name] == ["correct"] and not project.rubric.is_first_reading
    ids = [each["id"] for each in items] + ["copy"]
    project.import_labels(pd.DataFrame({"id": ids, "correct": "pass"}), name="ana")
    split = project.labels().query("dimension == 'correct'").set_index("item_id")["split"]
    assert set(split[[*ids[:30], "copy"]]) == {"dev"} and set(split[ids[30:60]]) == {"dev", "holdout"}


@pytest.mark.parametrize(
    "text",
    [
        "name: t  # ours\ndimensions:\n- name: d\n  kind: binary\n  question: Ok?\n# End\ngate: {min_agreement: 0.7}",
        "name: t\r\ndimensions: [{name: d, kind: binary, question: 'Right?'}]\r\n",
        *(path.read_text("utf-8") for path in ready_made().values()),
    ],
    ids=lambda text: str(len(text)),
)
def test_adding_dimensions_keeps_every_line_that_was_there(tmp_path, text):
    (tmp_path / "rubric.yaml").write_bytes(text.encode())
    project = judgekit.Project.create(tmp_path)
    before, added = project.rubric.dimensions, (POLITE, Dimension(**TONE | {"name": "warmth"}))
    config = project.config
    assert config.rubric.by_name  # which it then holds beside its fields
    add_dimensions(config, added)
    assert project.rubric.dimensions == (*before, *added)
    after = iter((tmp_path / "rubric.yaml").read_bytes().decode())
    assert all(letter in after for letter in text)
    with pytest.raises(InputError, match="is there twice"):
        add_dimensions(project.config, [POLITE])


def test_a_ready_made_rubric_is_copied_to_add_to_it_and_no_file_is_replaced(tmp_path):
    (tmp_path / "judgekit.yaml").write_text("rubric: support-agent  # for now\n")
    (tmp_path / "rubric.yaml").write_text("a draft")
    project = judgekit.Project(tmp_path)
    before = project.rubric.dimensions
    with pytest.raises(InputError, match="is there already"):
        add_dimensions(project.config, [POLITE])
    (tmp_path / "rubric.yaml").rename(tmp_path / "draft.yaml")
    add_dimensions(project.config, [POLITE])
    assert project.rubric.dimensions == (*before, POLITE)
    assert (tmp_path / "judgekit.yaml").read_text() == "rubric: rubric.yaml  # for now\n"


def test_a_project_starts_by_itself_only_where_none_is_near(tmp_path):
    (study := tmp_path / "study").mkdir()
    assert start_unless_there(study) and not start_unless_there(study)
    assert judgekit.Project(study).rubric.is_first_reading
    for folder in (tmp_path, study / "reports"):
        with pytest.raises(InputError, match=r"but one in .*study"):
            start_unless_there(folder)
