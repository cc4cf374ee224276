"""How good the offline suggestions of failure modes are, and how long the Modes page takes to get its data.

    python -m benchmarks.modes [--items N]

The notes in benchmarks/notes/ are model-written, each under the mode that it was written for. The method was chosen on
support-en, support-ar and support-zh; the other files were not looked at for that. The row of 500 is simulated: notes
are drawn from both English files with repeats, and each loses a word and gains a topic. Real notes vary more.
"""

import argparse
import random
import time
from collections import Counter
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import pandas as pd
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score

import judgekit
from judgekit.improve.modes.similarity import similar_groups

NOTES = Path(__file__).with_name("notes")
TOPICS = "hotel flight invoice parcel laptop clinic mortgage insurance pension election climate vaccine".split()  # noqa: SIM905
DRAWS = 20

type Known = list[tuple[str, str]]


def known(name: str) -> Known:
    """Return a file's notes, each with its mode."""
    blocks = (block.splitlines() for block in f"\n{(NOTES / f'{name}.txt').read_text('utf-8')}".split("\n# ")[1:])
    return [(note, mode) for mode, *notes in blocks for note in notes]


def some(notes: Known, modes: int, count: int, rng: random.Random) -> Known:
    chosen = rng.sample(sorted({mode for _, mode in notes}), modes)
    return rng.sample([each for each in notes if each[1] in chosen], count)


def varied(notes: Known, count: int, rng: random.Random) -> Known:
    def vary(words: list[str]) -> str:
        if len(words) > 3:
            del words[rng.randrange(len(words))]
        return f"{' '.join(words)} ({rng.choice(TOPICS)})"

    return [(vary(note.split()), mode) for note, mode in rng.choices(notes, k=count)]


def scores(notes: Known) -> list[float]:
    """Return the share in a group, the share of those in their group's commonest mode, and the other columns."""
    texts, truth = map(list, zip(*notes, strict=True))
    groups, modes = similar_groups(texts), len(set(truth))
    commonest = [Counter(truth[at] for at in group).most_common(1)[0] for group in groups]
    found = {at: -1 - number for number, group in enumerate(groups) for at in group}
    usual = KMeans(modes, n_init=5, random_state=0).fit_predict(TfidfVectorizer().fit_transform(texts))
    return [
        len(found) / len(notes),
        sum(count for _, count in commonest) / len(found),
        len({mode for mode, _ in commonest}) / modes,
        len(groups) / modes,
        adjusted_rand_score(truth, [found.get(at, at) for at in range(len(notes))]),
        adjusted_rand_score(truth, usual),
    ]


def quality() -> None:
    rng, research = random.Random(0), known("research-en")
    studies = {
        "research-en, 15 in 3 modes": [some(research, 3, 15, rng) for _ in range(DRAWS)],
        "research-en, 30 in 5 modes": [some(research, 5, 30, rng) for _ in range(DRAWS)],
        **{f"{path.stem}, {len(notes := known(path.stem))}": [notes] for path in sorted(NOTES.glob("*.txt"))},
        "simulated, 500 in 14 modes": [varied(research + known("support-en"), 500, rng)],
    }
    print("| Notes | In a group | Rightly so | Modes found | Groups for each mode | Adjusted Rand | k-means, given k |")
    print("|---" * 7 + "|")
    for name, draws in studies.items():
        row = [fmean(column) for column in zip(*map(scores, draws), strict=True)]
        print(f"| {name} | " + "{:.0%} | {:.0%} | {:.0%} | {:.1f} | {:.2f} | {:.2f} |".format(*row))


def speed(count: int) -> None:
    rng = random.Random(0)
    texts = [note for note, _ in varied(known("support-en"), count, rng)]
    ids = [f"item-{number}" for number in range(count)]
    items = pd.DataFrame({"id": ids, "input": [f"Question {id_}?" for id_ in ids], "output": "An answer. " * 50})
    notes = [text if number % 3 == 0 else "" for number, text in enumerate(texts)]
    print(f"\n{count:,} items, all labelled, a third with notes. Seconds of processor time:")
    for rubric, dimension, values in [("none", "overall", ("good", "bad")), (None, "correct", ("pass", "fail"))]:
        with TemporaryDirectory() as folder:
            project = judgekit.Project(judgekit.Project.create(folder, rubric).folder, progress=lambda *_: None)
            project.import_items(items)
            labels = {"id": ids, dimension: [values[bool(note)] for note in notes], "note": notes}
            project.import_labels(pd.DataFrame(labels), name="ana")
            modes, taken = project.modes(), {}
            for title, step in {
                "first overview": modes.overview,
                "suggest and accept": lambda modes=modes: modes.accept(modes.suggest()),
                "overview": modes.overview,
            }.items():
                began = time.process_time()
                step()
                taken[title] = time.process_time() - began
        print(f"{'no rubric' if rubric else 'a rubric'}: {', '.join(f'{k} {v:.2f}' for k, v in taken.items())}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=10_000)
    quality()
    speed(parser.parse_args().items)
