"""How much of a judge's work experts must review to reach kappa 0.8, doubtful items first and in random order.

    python -m benchmarks.review FOLDER ...

Each FOLDER has rubric.yaml, labels.csv, verdicts.csv and items.jsonl. The shares are those of the report's own curve,
as the median over the judges and dimensions that need any review.
"""

import argparse
from pathlib import Path
from statistics import median

import judgekit


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    print("| Study | Judges × dimensions | Random order | Doubtful first | Times less review: median (least to most) |")
    print("|---|---|---|---|---|")
    for folder in parser.parse_args().folders:
        files = {"labels": "labels.csv", "verdicts": "verdicts.csv", "items": "items.jsonl", "rubric": "rubric.yaml"}
        report = judgekit.calibrate(**{what: folder / name for what, name in files.items()})
        results = (result for by_dimension in report.judges.values() for result in by_dimension.values())
        curves = [result.review for result in results if result.review and result.review.share_needed]
        cuts = [each.share_needed_at_random / each.share_needed for each in curves]
        at_random = median(each.share_needed_at_random for each in curves)
        first = median(each.share_needed for each in curves)
        cut = f"{median(cuts):.2f} ({min(cuts):.2f} to {max(cuts):.2f})"
        print(f"| {folder.name} | {len(curves)} | {at_random:.0%} | {first:.0%} | {cut} |", flush=True)


if __name__ == "__main__":
    main()
