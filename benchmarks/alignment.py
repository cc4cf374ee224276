"""What `judgekit align` gains on items that it was not fitted on, over random draws of labelled items.

    python -m benchmarks.alignment FOLDER ... [--labels N ...] [--draws N]

Each FOLDER has rubric.yaml, labels.csv, verdicts.csv and items.jsonl. Agreement is scikit-learn's kappa against single
raters, quadratic on ordered scales, with scores rounded; it is averaged over dimensions, judges and draws. The gain
that align states is in the gate's metric, so it is set beside that metric on the other items.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import cohen_kappa_score

from judgekit.core.thresholds import Thresholds
from judgekit.formats.config.rubric import read_rubric
from judgekit.formats.reading.options import Options
from judgekit.formats.reading.study import read_study
from judgekit.improve.fits import together
from judgekit.improve.gains import gains
from judgekit.improve.problems import problems_of
from judgekit.improve.recommend import JURY, SUFFIX, align_study

HEADER = [
    "Study, labels",
    "Raw",
    "Aligned",
    "Best raw judge",
    "Jury",
    "Raw judge picked on the labels",
    "Recommended",
    "Draws with a change",
    "Their gain: stated, held out",
]


def kappa(study, labels, fitted):
    """The mean over dimensions."""
    found = []
    for name, each in fitted.items():
        scale, said = study.rubric.by_name[name].scale, together(each.orders).value
        rows = labels[(labels["dimension"] == name) & labels["value"].notna() & ~np.isnan(said[labels["item"]])]
        pair = (np.round(values).astype(int) for values in (rows["value"], said[rows["item"]]))
        levels = range(int(scale.low), int(scale.high) + 1)
        found.append(cohen_kappa_score(*pair, labels=levels, weights="quadratic" if scale.ordered else None))
    return np.mean(found)


def row(study, count, draws, seed):
    rng, seen = np.random.default_rng(seed), defaultdict(list)
    for _ in range(draws):
        fitting = study.labels["item"].isin(rng.choice(study.labels["item"].unique(), count, replace=False))
        found, rest = align_study(replace(study, labels=study.labels[fitting]), Thresholds()), study.labels[~fitting]
        for name, each in found.judges.items():
            seen[name].append(kappa(study, rest, each.fitted))
            if name.endswith(SUFFIX):
                seen[name.removesuffix(SUFFIX)].append(kappa(study, rest, each.raw))
        best = found.recommendation
        seen["picked"].append(seen[best.baseline][-1])
        seen["recommended"].append(kappa(study, rest, best.aligned.fitted))
        if best.aligned.helps:
            sides = found.judges[best.baseline + SUFFIX].raw, best.aligned.fitted
            orders = ({name: each.orders for name, each in side.items()} for side in sides)
            held_out = gains(problems_of(replace(study, labels=rest), Thresholds()), *orders)[1]
            seen["gains"].append((best.gain.value, held_out.value))
    judges = sorted(study.verdicts["judge"].unique())
    raw, aligned = ([np.mean(seen[name + suffix]) for name in judges] for suffix in ("", SUFFIX))
    means = [f"{np.mean(each):.3f}" if len(each) else "–" for each in (raw, aligned, [max(raw)], seen[JURY])]
    means += [f"{np.mean(seen[name]):.3f}" for name in ("picked", "recommended")]
    stated = ", ".join(f"{each:+.3f}" for each in np.mean(seen["gains"], 0)) if seen["gains"] else "–"
    return [*means, f"{len(seen['gains'])} of {draws}", stated]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--labels", type=int, nargs="+", default=[15, 100], help="15 is dev's share of 50 in all")
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print(f"| {' | '.join(HEADER)} |\n{'|---' * len(HEADER)}|")
    for folder in options.folders:
        files = (folder / name for name in ("labels.csv", "verdicts.csv", "items.jsonl"))
        study = read_study(read_rubric(folder / "rubric.yaml"), *files, Options())
        for count in options.labels:
            print(
                f"| {folder.name}, {count} | {' | '.join(row(study, count, options.draws, options.seed))} |", flush=True
            )


if __name__ == "__main__":
    main()
