"""Convert public studies from their authors' files to judgekit's formats."""

import csv
import io
import json
from collections.abc import Callable

from judgekit.demo.files import as_csv, as_jsonl

Files = dict[str, str]


def nq301(upstream: Files) -> Files:
    """Return NQ301's items, its annotators' labels and GPT-4's verdicts, as text by file name."""

    def answers(path: str) -> dict[tuple[str, str], dict[str, str]]:
        rows = csv.DictReader(io.StringIO(upstream[path], newline=""), delimiter="\t")
        return {(row["id"], row["Model answer"]): row for row in rows}  # one answer is listed twice

    graded = answers("data/NQ301_gpt-4.tsv")
    items, labels, verdicts = [], [], []
    for number, (key, row) in enumerate(answers("data/NQ301_human.tsv").items(), 1):
        id_ = f"a{number:04}"
        items.append({"id": id_, "group": f"q{row['id']}", "input": row["Question"], "output": row["Model answer"]})
        labels += [
            (id_, "correct", name, row[name]) for name in ("annotator1", "annotator2", "annotator3") if row[name]
        ]
        if key in graded:
            verdicts.append((id_, "correct", "gpt-4", graded[key]["Acceptable?"] or "error", graded[key]["gpt-4"]))
    return {
        "items.jsonl": as_jsonl(items),
        "labels.csv": as_csv("item_id,dimension,annotator,value", labels),
        "verdicts.csv": as_csv("item_id,dimension,judge,value,explanation", verdicts),
    }


def llmbar(upstream: Files) -> Files:
    """Return LLMBar Natural's pairs, its gold labels and the verdicts in both orders, as text by file name."""
    sides = {"1": "a", "2": "b"}  # in both orders, `winner` names the data set's own output
    pairs = json.loads(upstream["Dataset/LLMBar/Natural/dataset.json"])
    ids = [f"natural-{number:03}" for number in range(len(pairs))]
    verdicts = [
        (
            id_,
            "better",
            f"{path.split('/')[-3].lower()}-vanilla",
            sides.get(graded["results"][-1][swap]["winner"], "error"),
            order,
        )
        for path, text in upstream.items()
        if path.endswith("result.json")
        for id_, graded in zip(ids, json.loads(text), strict=True)
        for swap, order in (("swap = False", "ab"), ("swap = True", "ba"))
    ]
    numbered = list(zip(ids, pairs, strict=True))
    items = [
        {"id": id_, "input": pair["input"], "output_a": pair["output_1"], "output_b": pair["output_2"]}
        for id_, pair in numbered
    ]
    labels = [(id_, "better", "gold", sides[str(pair["label"])]) for id_, pair in numbered]
    return {
        "items.jsonl": as_jsonl(items),
        "labels.csv": as_csv("item_id,dimension,annotator,value", labels),
        "verdicts.csv": as_csv("item_id,dimension,judge,value,order", verdicts),
    }


CONVERTERS: dict[str, Callable[[Files], Files]] = {"nq301": nq301, "llmbar": llmbar}
