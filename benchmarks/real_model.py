"""What each method of `judgekit align` gains with a real model on nq301: fitted on 50 items, measured on 150 others.

    python -m benchmarks.real_model NQ301 PROJECT [--model openai:NAME] [--base-url URL] [--methods NAME ...]

It is written for llama.cpp's server. PROJECT is made if it is not there, and kept: samples that are stored in it are
reused, so a run that was stopped goes on. Each variant takes 50 requests on dev and 150 on the holdout. Errors and
kappa are against the annotators' majority. The last row is what `align` recommends, from dev alone.
"""

import argparse
import random
from dataclasses import replace
from pathlib import Path

import pandas as pd
from sklearn.metrics import cohen_kappa_score

import judgekit
from judgekit.core.errors import CouldNotFinish
from judgekit.formats.config.aligned import Alignments
from judgekit.improve import methods
from judgekit.improve.problems import problems_of
from judgekit.improve.recommend import align_study
from judgekit.improve.spending import Spending
from judgekit.improve.trials import Trials
from judgekit.report.progress import shown_progress
from judgekit.store.current import Labels
from judgekit.store.database import open_store

ITEMS, DEV, JUDGE = 200, 50, "plain"
ONE_WORD = {"grammar": 'root ::= "Yes" | "No"'}  # a small model would go on to explain itself
PROMPT = """\
Question: {input}
Correct answer: {reference}
Candidate answer: {output}
Is the candidate answer correct? Answer yes or no."""

METHODS = {
    "probabilities": methods.try_probabilities,
    "examples": methods.try_examples,
    "rewriting": lambda trials, name: methods.try_rewriting(trials, name, None),
}


def started(study, folder, model, base_url):
    """Return the project, with one answer to each of 200 questions on which the annotators have a majority."""
    if (folder / "judgekit.db").exists():
        return judgekit.Project(folder)
    items, labels = pd.read_json(study / "items.jsonl", lines=True, dtype=False), pd.read_csv(study / "labels.csv")
    passing = labels["value"].eq("pass").groupby(labels["item_id"]).mean()
    rng, decided = random.Random(0), items[items["id"].map(passing).fillna(0.5) != 0.5]
    chosen = rng.sample([rng.choice([*own["id"]]) for _, own in decided.groupby("group")], ITEMS)
    labels = labels[labels["item_id"].isin(chosen)]
    project = judgekit.Project.create(folder, study / "rubric.yaml")
    project.import_items(items[items["id"].isin(chosen)])
    split = labels["item_id"].isin(chosen[:DEV]).map({True: "dev", False: "holdout"})
    project.import_labels(labels.assign(split=split))
    (folder / "prompt.txt").write_text(PROMPT)
    settings = {"temperature": 0, "max_tokens": 8, "concurrency": 1, "timeout": 900, "extra": ONE_WORD}
    project.add_judge(JUDGE, model=model, base_url=base_url, prompt="prompt.txt", **settings)
    return project


def tried(config, store, progress, names):
    """Try these methods on dev as `align` does. Return the study of every variant on all items, and the variants."""
    config = replace(config, alignments=Alignments(wordings={"correct": config.rubric.dimensions[0].version}))
    labels = Labels(store, config.rubric)
    trials = Trials(config, store, labels, [], Spending(None, config.settings.judges), progress)
    methods.try_as_it_is(trials, config.judge(JUDGE))
    for name in names:
        try:
            METHODS[name](trials, JUDGE)
        except CouldNotFinish as error:
            print(f"{name}: {error}")
    holdout = [item for item in labels.items if not labels.split.in_dev(item.id)]
    for name in trials.sources:
        trials.graded[name] = [*trials.graded[name], *trials.grade(JUDGE, trials.judges[name], holdout)]
    return trials.study(), [*trials.sources.values()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path)
    parser.add_argument("project", type=Path)
    parser.add_argument("--model", default="openai:smollm2")
    parser.add_argument("--base-url", default="http://127.0.0.1:8089/v1")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=["probabilities", "examples"])
    options = parser.parse_args()
    project = started(options.study, options.project, options.model, options.base_url)
    with open_store(project.config.database, "") as store, shown_progress() as progress:
        study, sources = tried(project.config, store, progress, options.methods)
    labels = study.labels[~study.labels["dev"]]
    truth = labels.groupby("item")["value"].mean().round()

    def show(title, fitted):
        said = pd.Series(fitted.orders[0].value[truth.index], truth.index).fillna(-1)
        print(f"| {title} | {(said != truth).mean():.1%} | {cohen_kappa_score(truth, said):.2f} |")

    gate = project.config.settings.gate
    problem, found = problems_of(study, gate)["correct"], align_study(study, gate, sources)
    print(f"{found!r}\n\n| On {len(truth)} held-out items | Errors | Kappa |\n|---|---|---|")
    for source in sources:
        title, raw = ", ".join(source.changes) or "as it is", problem.raw([source.name])
        show(title, raw)
        if "token probabilities" in source.changes:
            formula = problem.mapping([source.name], problem.labelled)
            show(f"{title}, threshold", raw._replace(orders=problem.verdicts(formula)))
    show("recommended", found.recommendation.aligned.fitted["correct"])


if __name__ == "__main__":
    main()
