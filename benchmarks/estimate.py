"""What 100 labels are worth with `judgekit estimate`, on a study whose items are all labelled.

    python -m benchmarks.estimate FOLDER [--draws N]

FOLDER has rubric.yaml, labels.csv, verdicts.csv and items.jsonl, with a binary first dimension. ppi-python is
measured beside it if it is installed.
"""

import argparse
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from judgekit.calibration.estimation import estimate_study
from judgekit.calibration.panel import Panel
from judgekit.formats.config.rubric import read_rubric
from judgekit.formats.reading.options import Options
from judgekit.formats.reading.study import read_study

LABELS = 100


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--draws", type=int, default=2000)
    folder, draws = vars(parser.parse_args()).values()
    study = read_study(
        read_rubric(folder / "rubric.yaml"),
        *(folder / name for name in ("labels.csv", "verdicts.csv", "items.jsonl")),
        Options(),
    )
    dimension, judges = study.rubric.dimensions[0], list(study.verdicts["judge"].unique())
    truth = Panel.of(dimension, study.labels, study.facts, split=False, with_dev=True).experts.standard.mean()
    rng, known = np.random.default_rng(0), np.flatnonzero(~np.isnan(truth))
    chosen = [rng.choice(known, LABELS, replace=False) for _ in range(draws)]
    plain = np.mean([(truth[items].mean() - truth[known].mean()) ** 2 for items in chosen])

    def ours(names, items, **options):
        labels, verdicts = (
            study.labels[study.labels["item"].isin(items)],
            study.verdicts[study.verdicts["judge"].isin(names)],
        )
        drawn = replace(study, labels=labels, verdicts=verdicts)
        vars(drawn)["facts"] = study.facts
        found = estimate_study(drawn, **options).estimates[dimension.name]
        return found.value, found.low, found.high

    def theirs(items):
        from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

        rows = study.verdicts[study.verdicts["judge"] == judges[0]].dropna(subset="value")
        said = np.full(len(truth), rows["value"].mean())
        said[rows["item"]] = rows["value"]
        data = truth[items], said[items], np.delete(said, items)
        return np.ravel([ppi_mean_pointestimate(*data), *ppi_mean_ci(*data, alpha=0.05)])

    methods = {
        judges[0]: lambda items: ours(judges[:1], items),
        f"all {len(judges)} judges": lambda items: ours(judges, items),
        f"{judges[0]}, `--other-items`": lambda items: ours(judges[:1], items, other_items=True),
        **({f"ppi-python, {judges[0]}": theirs} if find_spec("ppi_py") else {}),
    }
    print("| Method | Worth, in plain labels | Intervals that cover | Mean width |\n|---|---|---|---|")
    for title, method in methods.items():
        value, low, high = np.array([method(items) for items in chosen]).T - truth[known].mean()
        worth, covered = LABELS * plain / np.mean(value**2), np.mean((low <= 0) & (high >= 0))
        print(f"| {title} | {worth:.0f} | {covered:.1%} | {np.mean(high - low):.3f} |")


if __name__ == "__main__":
    main()
