"""What `judgekit align` gains on items that it was not fitted on, over random draws of 100 labelled items.

    python -m benchmarks.alignment FOLDER ... [--draws N]

Each FOLDER has rubric.yaml, labels.csv, verdicts.csv and items.jsonl. Agreement is scikit-learn's kappa against single
raters, quadratic on ordered scales, with scores rounded; it is averaged over dimensions, judges and draws.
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
from judgekit.improve.search import JURY, SUFFIX, align_study

LABELS = 100


def kappas(study, labels, judges):
    """By judge, the mean over dimensions."""
    found = defaultdict(list)
    for judge, aligned in judges.items():
        for name, fitted in aligned.fitted.items():
            scale, said = study.rubric.by_name[name].scale, together(fitted.orders).value
            rows = labels[(labels["dimension"] == name) & labels["value"].notna() & ~np.isnan(said[labels["item"]])]
            pair = (np.round(values).astype(int) for values in (rows["value"], said[rows["item"]]))
            levels = range(int(scale.low), int(scale.high) + 1)
            found[judge].append(cohen_kappa_score(*pair, labels=levels, weights="quadratic" if scale.ordered else None))
    return {judge: np.mean(each) for judge, each in found.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("| Study | Raw | Aligned | Worst change for a judge | Best raw judge | Jury |\n|---|---|---|---|---|---|")
    for folder in options.folders:
        files = (folder / name for name in ("labels.csv", "verdicts.csv", "items.jsonl"))
        study, rng, raw, new = (
            read_study(read_rubric(folder / "rubric.yaml"), *files, Options()),
            np.random.default_rng(options.seed),
            [],
            [],
        )
        for _ in range(options.draws):
            fitting = study.labels["item"].isin(rng.choice(study.labels["item"].unique(), LABELS, replace=False))
            judges = align_study(replace(study, labels=study.labels[fitting]), Thresholds(), {}).judges
            plain = {name: replace(each, fitted=each.raw) for name, each in judges.items() if name.endswith(SUFFIX)}
            raw.append(kappas(study, study.labels[~fitting], plain))
            new.append(kappas(study, study.labels[~fitting], judges))
        before, after = (np.array([np.mean([draw[name] for draw in side]) for name in raw[0]]) for side in (raw, new))
        jury = f"{np.mean([draw[JURY] for draw in new]):.3f}" if JURY in new[0] else "–"
        cells = f"{before.mean():.3f} | {after.mean():.3f} | {(after - before).min():+.3f} | {before.max():.3f}"
        print(f"| {folder.name} | {cells} | {jury} |")


if __name__ == "__main__":
    main()
