"""The files in cases/, which are made up, by command, by library and with the roles that a preview guesses.

The kappas were computed separately with scikit-learn, and the alphas from their definition.
"""

import csv
import json
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest
from openpyxl import Workbook

import judgekit

CASES, DATASETS = Path(__file__).with_name("cases"), Path(__file__).parents[2] / "datasets"
SHEET = {"sheet": "sheet.csv", "human": ["human"], "judge": ["judge"]}
FILES = {"rubric": "rubric.yaml", "verdicts": ["verdicts.csv"]}


class Case(NamedTuple):
    arguments: dict
    judges: list
    """For each judge and dimension: the status, n and kappa."""
    alpha: float | None = None
    rubric: str = "[{name: correct, kind: binary, question: Is it right}]"


TABLES = {
    "two-label-files": Case(
        FILES | {"labels": ["rater1.csv", "rater2.csv"], "items": ["items.csv"]}, [("inconclusive", 55, 0.89)], 0.1
    ),
    "settings-column": Case(SHEET, [("inconclusive", 100, 0.92)]),
    "judge-model-column": Case(SHEET | {"judge": ["verdict"]}, [("certified", 100, 0.96), ("rejected", 100, 0.4)]),
    "dimension-suffix": Case(
        SHEET | {"human": ["tone_human", "accuracy_human"], "judge": ["tone_judge", "accuracy_judge"]},
        [("certified", 100, 0.94), ("inconclusive", 100, 0.49)],
        rubric="[{name: tone, kind: binary, question: Polite}, {name: accuracy, kind: binary, question: Right}]",
    ),
    "json-columns": Case(
        {"sheet": "results.json", "human": ["test_labels"], "judge": ["test_preds"]}, [("inconclusive", 100, 0.84)]
    ),
    "form-export": Case(FILES | {"labels": ["form.csv"]}, [("inconclusive", 30, 0.8)], 0.78),
    "worded-levels": Case(
        SHEET, [("certified", 90, 0.85)], rubric="[{name: good, kind: ordinal, question: Good, levels: [1, 2, 3]}]"
    ),
    "source-column": Case(
        FILES | {"labels": ["ratings.csv"], "verdicts": ["ratings.csv"], "items": ["items.csv"]},
        [("rejected", 56, 0.29)],
        0.87,
    ),
    "experts-only": Case({"sheet": "sheet.csv", "human": ["rater1", "rater2"]}, [], 0.77),
    "model-origin-sheet": Case(SHEET | {"human": ["label"]}, [("inconclusive", 100, 0.92)]),
    "repeated-rows": Case(SHEET, [("inconclusive", 8, 1)]),
}


def figures(report):
    results = [each for judge in report["judges"].values() for each in judge.values()]
    alphas = [round(each["alpha"]["value"], 2) for each in report["humans"].values() if each["alpha"]]
    judges = [(each["status"], each["n"], round(each["kappa"]["value"], 2)) for each in results]
    return judges, alphas[0] if alphas else None


def as_command(arguments):
    named = {name: [each] if isinstance(each, str) else each for name, each in arguments.items()}
    return [
        *named.pop("sheet", []),
        *(word for name, some in named.items() for each in some for word in (f"--{name}", each)),
    ]


@pytest.mark.parametrize("name", TABLES)
def test_a_case_gives_the_right_figures_by_command_and_by_library(shop, monkeypatch, name):
    monkeypatch.chdir(CASES / name)
    case = TABLES[name]
    by_command = shop.json("calibrate", *as_command(case.arguments))
    assert figures(by_command) == figures(judgekit.calibrate(**case.arguments).to_dict()) == case[1:3]
    assert any(notice.startswith("Read ") for notice in by_command["notices"])


@pytest.mark.parametrize("name", TABLES)
def test_a_case_gives_the_right_figures_with_the_roles_that_a_preview_guesses(shop, name):
    case, project = TABLES[name], judgekit.Project()
    shop.write("rubric.yaml", f"name: r\ndimensions: {case.rubric}")
    files = (path for path in (CASES / name).iterdir() if path.suffix != ".yaml")
    for path in sorted(files, key=lambda path: path.name != "items.csv"):
        project.import_files(path, roles=project.preview(path).roles)
    judges, alpha = figures(shop.json("calibrate"))
    assert ([each[1:] for each in judges], alpha) == ([each[1:] for each in case.judges], case.alpha)


def test_a_persons_thumbs_in_promptfoo_are_labels(shop):
    results = CASES / "promptfoo-thumbs/results.json"
    counts = shop.json("import", results)
    assert (counts["labels"]["added"], counts["verdicts"]["added"]) == (24, 24)
    direct = judgekit.calibrate(rubric="rubric.yaml", labels=results, verdicts=results).to_dict()
    for report in (shop.json("calibrate"), direct):
        assert ([*report["judges"]], figures(report)[0][0][1:]) == (["llm-rubric"], (24, 0.67))


def test_the_rows_of_people_and_of_a_judge_can_be_named():
    ratings = CASES / "source-column/ratings.csv"
    judges, alpha = figures(judgekit.calibrate(ratings, human="human", judge="llm").to_dict())
    assert (judges, alpha) == TABLES["source-column"][1:3]


def saved_again(path, way):
    """Save a table again, as another program or person would have, and return its name."""
    with path.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    if way == "shouted":
        header = [name if "[" in name else name.upper() for name in header]
        rows = [
            [cell.upper() if cell in ("pass", "fail", "Yes", "No", "human", "llm") else cell for cell in row]
            for row in rows
        ]
    rows = [["Review of March"], [], header, *rows[:3], [""] * len(header), *rows[3:], [], []]
    if way == "workbook":
        book = Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path.with_suffix(".xlsx"))
        return path.with_suffix(".xlsx").name
    separator, encoding = {"shouted": (";", "utf-8-sig"), "tabs": ("\t", "utf-16")}[way]
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    return path.name


@pytest.mark.parametrize("name", [name for name in TABLES if name != "json-columns"])
def test_a_case_saved_in_another_way_gives_the_same_figures(tmp_path, monkeypatch, name):
    case = TABLES[name]
    for way in ("shouted", "tabs", "workbook"):
        monkeypatch.chdir(shutil.copytree(CASES / name, tmp_path / way))
        names = {path.name: saved_again(path, way) for path in [*Path().glob("*.csv")]}
        arguments = {
            key: names.get(given, given) if isinstance(given, str) else [names.get(each, each) for each in given]
            for key, given in case.arguments.items()
        }
        assert figures(judgekit.calibrate(**arguments).to_dict()) == case[1:3], way


def test_the_bundled_labels_saved_in_another_way_are_the_same_labels(tmp_path):
    project = judgekit.Project.create(tmp_path / "p", DATASETS / "support/rubric.yaml")
    project.import_files([DATASETS / "support/items.jsonl", DATASETS / "support/labels.csv"])
    for way in ("shouted", "tabs", "workbook"):
        name = saved_again(Path(shutil.copy(DATASETS / "support/labels.csv", tmp_path)), way)
        assert project.import_files(tmp_path / name).counts["labels"] == {"added": 0, "changed": 0, "unchanged": 1040}
    lines = (DATASETS / "support/items.jsonl").read_text("utf-8").splitlines()
    again = (
        json.dumps({key.upper(): cell for key, cell in json.loads(line).items()}, ensure_ascii=False) for line in lines
    )
    (tmp_path / "items.jsonl").write_text("\r\n\r\n".join(again), "utf-16", newline="")
    assert project.import_files(tmp_path / "items.jsonl").counts["items"]["unchanged"] == len(lines)
