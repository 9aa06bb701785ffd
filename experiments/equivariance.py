#!/usr/bin/env python3
"""Prints the SVMs' table of docs/papers.md: each way to judge heads, where equivariance should help most."""
import random
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from common import Lab, Row, print_table, read_rows, write_rows

INVARIANT = "transformations = ['rotation', 'mirror', 'motion']\n"
SVMS = {
    "None": "loss = 'none'",
    "Plain structured": "loss = 'structured'\ntransformations = []",
    "The same on 12 random copies": "loss = 'structured'\ncopies = 12",
    "Invariant binary": INVARIANT + "loss = 'binary'",
    "Invariant rank": INVARIANT + "loss = 'rank'",
    "Equivariant structured": INVARIANT + "loss = 'structured'",
}
RECIPE = "[screen]\nlayers = []\n[network]\nlayers = []\n[svm]\nslots = 4\nfalse_heads = 400\ncost = 400\n"
SEEDS = (1, 2, 3)
FEW_CATS, MORE_CATS, CAT_FREE = 40, 300, 200
# In degrees: the most that a head of the training set is tilted.
UPRIGHT = 10
CLIPS = ("room-approach", "feeder-cam", "chair-jump", "kitchen-day")


def photos(lab: Lab, cats: int, seed: int) -> list[Row]:
    rows = read_rows(lab.data / "train/labels.csv")
    upright = {row["image"] for row in rows if row["tilt"] and row["belly_x"] and abs(float(row["tilt"])) < UPRIGHT}
    empty = {row["image"] for row in rows} - {row["image"] for row in rows if row["head_x"]}
    chance = random.Random(seed)
    chosen = {*chance.sample(sorted(upright), cats), *chance.sample(sorted(empty), CAT_FREE)}
    return [row for row in rows if row["image"] in chosen]


def trial(lab: Lab, svm: str, name: str, rows: list[Row], tests: list[Path]) -> Any:
    """For each test, the per cent of heads found at 0.12 false alarms a picture."""
    def compute() -> list[float]:
        recipe, model = lab.work / "recipe.toml", lab.work / "trial.fctf"
        recipe.write_text(RECIPE + SVMS[svm])
        lab.run("libfctf/fctf", "train", write_rows(lab.work / "trial.csv", rows), "-o", model, "--recipe", recipe,
                "--keep-head", "default", "--keep-belly", "default")
        return [100 * lab.evaluate(test, model, "--criterion", "head")["recall_at_false_alarms"]["0.12"]
                for test in tests]
    return lab.once(f"{svm}, {name}", compute)


def on_unseen_clip(lab: Lab, svm: str, unseen: str) -> Any:
    cat_free = [row for row in read_rows(lab.data / "val/labels.csv") if not row["head_x"]]
    frames = [row for clip in CLIPS if clip != unseen for row in lab.heads_in(clip)]
    test = write_rows(lab.work / "unseen.csv", lab.heads_in(unseen) + cat_free)
    return trial(lab, svm, f"without {unseen}", photos(lab, FEW_CATS, CLIPS.index(unseen)) + frames, [test])


def cells(runs: list[list[float]]) -> list[str]:
    return [f"{statistics.mean(own):.1f} ({min(own):.0f} to {max(own):.0f})" for own in zip(*runs)]


def table(lab: Lab) -> Iterator[list[str]]:
    tests = [lab.data / "val/labels.csv", lab.varied("turned")]
    for svm in SVMS:
        few, more = ([trial(lab, svm, f"{cats} cats, seed {seed}", photos(lab, cats, seed), own) for seed in SEEDS]
                     for cats, own in ((FEW_CATS, tests), (MORE_CATS, tests[1:])))
        yield [svm, *cells(few), *cells(more), *cells([on_unseen_clip(lab, svm, clip) for clip in CLIPS])]


if __name__ == "__main__":
    print_table(["SVM", f"{FEW_CATS} cats: `val`", "`turned`", f"{MORE_CATS} cats: `turned`", "An unseen clip"],
                table(Lab(__doc__)))
