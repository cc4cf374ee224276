import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import yaml

from judgekit.core.item import Item
from judgekit.core.rendering import version
from judgekit.formats.config.project import ProjectConfig
from tests.workshop import CORRECT

TEXT = "Dr. Li came. He left."


def test_graded_claims_keep_their_text_and_labels_and_others_are_split_afresh(shop):
    shutil.copytree(Path(__file__).with_name("0.1.0"), shop.folder, dirs_exist_ok=True)
    rubric = yaml.safe_load(Path("rubric.yaml").read_text())
    shop.rubric(*rubric["dimensions"], CORRECT | {"name": "true", "unit": "claim"})
    wording = ProjectConfig.at(shop.folder).rubric.by_name["true"].version
    with closing(sqlite3.connect("judgekit.db")) as db, db:
        for id_ in ("graded", "not"):
            row = id_, version(Item(id_, output=TEXT)), json.dumps({"id": id_, "output": TEXT})
            db.execute("INSERT INTO items VALUES (NULL, ?, ?, 'single', ?, '', '')", row)
        db.execute(
            "INSERT INTO labels VALUES (NULL, 'graded#2', 'true', 'e', 'pass', '', 'human', 0, NULL, ?, ?, '', '', '')",
            [wording, version(Item("", output="Li came."))],
        )
    shop.add("items", [{"id": "graded", "output": TEXT}])
    shop.add("labels", [{"id": "not#2", "annotator": "e", "true": "fail"}])
    found = [(row["claim_text"], row["stale"].lower()) for row in shop.exported("labels") if row["dimension"] == "true"]
    assert found == [("Li came.", "false"), ("He left.", "false")]
