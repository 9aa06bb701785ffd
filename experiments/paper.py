#!/usr/bin/env python3
"""Prints the tables of docs/papers.md: Fleuret and Geman's experiments."""
import csv
import json
import math
import random
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from common import Lab, Row, print_table, read_rows, write_rows

SEEDS = (1, 2, 3)
# 2,330 in all, as in the paper, and with about as many cats.
PICTURES_WITH_CATS, PICTURES_WITHOUT = 1930, 400
# In head radii.
FAR = 1.5
CRITERIA = {"pose-loose": "The text's tolerance", "pose": "Figure 13's tolerance"}
# Its Table 2: H+B's and HB's false alarms a picture at each true-positive rate.
PUBLISHED = {90: (12.84, 5.85), 80: (3.53, 1.63), 70: (1.35, 0.50), 60: (0.61, 0.23), 50: (0.33, 0.12),
             40: (0.18, 0.06), 30: (0.10, 0.03)}
PER_CENTS = range(1, 100)
# False alarms a picture at each of PER_CENTS; None where the detector never finds so many cats.
Curve = list[float | None]


def training_set(lab: Lab, seed: int) -> Path:
    rows = read_rows(lab.data / "train/labels.csv")
    with_cats = {row["image"] for row in rows if row["head_x"]}
    without = {row["image"] for row in rows} - with_cats
    chance = random.Random(seed)
    chosen = {*chance.sample(sorted(with_cats), PICTURES_WITH_CATS), *chance.sample(sorted(without), PICTURES_WITHOUT)}
    return write_rows(lab.work / f"pictures-{seed}.csv", (row for row in rows if row["image"] in chosen))


def with_far_bellies(lab: Lab, name: str, most_cat_free: int) -> Path:
    """The pictures in which every cat's belly is far from its head, and some without a cat."""
    def is_far(row: Row) -> bool:
        head, belly = ([float(row[f"{part}_{axis}"] or "nan") for axis in "xy"] for part in ("head", "belly"))
        return math.dist(head, belly) > FAR * float(row["head_radius"])
    rows = read_rows(lab.data / name / "labels.csv")
    near = {row["image"] for row in rows if row["head_x"] and not is_far(row)}
    empty = [row for row in rows if not row["head_x"]]
    return write_rows(lab.work / f"far-{name}.csv", [row for row in rows if row["head_x"] and row["image"] not in near]
                      + random.Random(1).sample(empty, min(most_cat_free, len(empty))))


def train(lab: Lab, recipe: str, labels: Path, seed: int, *options: object) -> tuple[Path, float]:
    model = lab.work / f"{recipe}-{labels.stem}.fctf"

    def compute() -> float:
        start = time.monotonic()
        lab.run("libfctf/fctf", "train", labels, "-o", model, "--recipe", recipe, "--seed", seed, *options)
        return time.monotonic() - start
    return model, lab.once(model.stem, compute)


def curve_of(lab: Lab, model: Path, test: Path, criterion: str) -> Curve:
    def compute() -> Curve:
        table = lab.work / "curve.csv"
        lab.evaluate(test, model, "--criterion", criterion, "--min-radius", "25", "--max-radius", "200", "--curve",
                     str(table))
        with open(table, newline="") as file:
            points = [(100 * float(row["recall"]), float(row["false_alarms"])) for row in csv.DictReader(file)]
        return [next((rate for found, rate in points if found >= wanted), None) for wanted in PER_CENTS]
    return list(lab.once(f"{model.stem}-{criterion}", compute))


def detectors(lab: Lab) -> dict[str, list[Path]]:
    joint, parts = [], []
    for seed in SEEDS:
        model, seconds = train(lab, "paper-hb", training_set(lab, seed), seed)
        print(f"paper-hb with seed {seed} trained in {seconds / 60:.1f} minutes", flush=True)
        joint.append(model)
        # The two differ only in their second level.
        parts.append(train(lab, "paper-h+b", training_set(lab, seed), seed, "--keep-head", model)[0])
    return {"H+B": parts, "HB": joint}


def far_curves(lab: Lab) -> dict[str, list[Curve]]:
    labels, test = (with_far_bellies(lab, name, PICTURES_WITHOUT) for name in ("train", "val"))
    joint = train(lab, "paper-hb", labels, 1)[0]
    parts = train(lab, "paper-h+b", labels, 1, "--keep-head", joint)[0]
    return {name: [curve_of(lab, model, test, "pose-loose")] for name, model in (("H+B", parts), ("HB", joint))}


def rates_at(curves: list[Curve], per_cent: int) -> list[float]:
    rates = [rate for curve in curves if (rate := curve[PER_CENTS.index(per_cent)]) is not None]
    return rates if len(rates) == len(curves) else []


def table_2(curves: dict[str, list[Curve]]) -> Iterator[list[str]]:
    def cell(rates: list[float]) -> str:
        spread = f" ({min(rates):.2g} to {max(rates):.2g})" if len(rates) > 1 else ""
        return f"{statistics.mean(rates):.3f}{spread}" if rates else "not reached"
    for per_cent, (their_parts, their_joint) in PUBLISHED.items():
        parts, joint = (rates_at(own, per_cent) for own in curves.values())
        ratio = f"{sum(joint) / sum(parts):.2f}" if joint and sum(parts) else ""
        yield [f"{per_cent}%", f"{their_parts:.2f}", f"{their_joint:.2f}", f"{their_joint / their_parts:.2f}",
               cell(parts), cell(joint), ratio]


def appendix_a(lab: Lab) -> Iterator[list[str]]:
    def compute() -> list[Any]:
        done = lab.run("experiments/fragmentation", lab.data / "train/labels.csv", lab.data / "val/labels.csv")
        return [json.loads(line) for line in done.stdout.splitlines()]
    for run in lab.once("fragmentation", compute):
        yield [run["series"], f"{'aggregated' if run['aggregated'] else 'fragmented'}, {run['cells']}",
               *(f"{100 * run[cost][per_cent]:.2f}" for cost in ("free", "equal") for per_cent in ("90", "80", "70"))]


def main() -> None:
    lab = Lab(__doc__)
    models = detectors(lab)
    curves = {criterion: {name: [curve_of(lab, model, lab.data / "val/labels.csv", criterion) for model in own]
                          for name, own in models.items()}
              for criterion in CRITERIA}
    tables = {title: curves[criterion] for criterion, title in CRITERIA.items()} | {"Far bellies": far_curves(lab)}
    for title, own in tables.items():
        print(f"\n{title}:\n")
        print_table(["Found", "Published H+B", "HB", "HB over H+B", "Our H+B", "HB", "HB over H+B"], table_2(own))
    print_table(["Pose", "Training, cells", "Full cost, at 90%", "80%", "70%", "Equal cost, at 90%", "80%", "70%"],
                appendix_a(lab))


if __name__ == "__main__":
    main()
