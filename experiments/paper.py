#!/usr/bin/python3
"""Prints the tables of docs/paper.md, and draws its figure into the work folder: Fleuret and Geman's experiments."""
import csv
import json
import random
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from common import Lab, print_table, read_rows, write_rows

SEEDS = (1, 2, 3)
# 2,330 in all, as in the paper, and with about as many cats.
PICTURES_WITH_CATS, PICTURES_WITHOUT = 1930, 400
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


def train(lab: Lab, recipe: str, seed: int, *options: object) -> tuple[Path, float]:
    model = lab.work / f"{recipe}-{seed}.fctf"

    def compute() -> float:
        labels, start = training_set(lab, seed), time.monotonic()
        lab.run("libfctf/fctf", "train", labels, "-o", model, "--recipe", recipe, "--seed", seed, *options)
        return time.monotonic() - start
    return model, lab.once(model.stem, compute)


def curve_of(lab: Lab, model: Path, criterion: str) -> Curve:
    def compute() -> Curve:
        table = lab.work / "curve.csv"
        lab.evaluate(lab.data / "val/labels.csv", model, "--criterion", criterion, "--min-radius", "25", "--max-radius",
                     "200", "--curve", str(table))
        with open(table, newline="") as file:
            points = [(100 * float(row["recall"]), float(row["false_alarms"])) for row in csv.DictReader(file)]
        return [next((rate for found, rate in points if found >= wanted), None) for wanted in PER_CENTS]
    return list(lab.once(f"{model.stem}-{criterion}", compute))


def detectors(lab: Lab) -> dict[str, list[Path]]:
    joint, parts = [], []
    for seed in SEEDS:
        model, seconds = train(lab, "paper-hb", seed)
        print(f"paper-hb with seed {seed} trained in {seconds / 60:.1f} minutes", flush=True)
        joint.append(model)
        # The two differ only in their second level.
        parts.append(train(lab, "paper-h+b", seed, "--keep-head", model)[0])
    shipped = lab.work / "shipped.fctf"
    keep = [word for level in ("head", "screen", "network", "belly") for word in (f"--keep-{level}", "default")]
    lab.once("shipped", lambda: lab.run("libfctf/fctf", "train", lab.data / "train/labels.csv", "-o", shipped,
                                        *keep).stderr)
    return {"H+B": parts, "HB": joint, "Shipped": [shipped]}


def rates_at(curves: list[Curve], per_cent: int) -> list[float]:
    rates = [rate for curve in curves if (rate := curve[PER_CENTS.index(per_cent)]) is not None]
    return rates if len(rates) == len(curves) else []


def table_2(curves: dict[str, list[Curve]]) -> Iterator[list[str]]:
    def cell(rates: list[float]) -> str:
        spread = f" ({min(rates):.2g} to {max(rates):.2g})" if len(rates) > 1 else ""
        return f"{statistics.mean(rates):.3f}{spread}" if rates else "not reached"
    for per_cent, (their_parts, their_joint) in PUBLISHED.items():
        parts, joint, shipped = (rates_at(own, per_cent) for own in curves.values())
        ratio = f"{sum(joint) / sum(parts):.2f}" if joint and sum(parts) else ""
        yield [f"{per_cent}%", f"{their_parts:.2f}", f"{their_joint:.2f}", f"{their_joint / their_parts:.2f}",
               cell(parts), cell(joint), ratio, cell(shipped)]


def draw_figure_2(curves: dict[str, dict[str, list[Curve]]], file: Path) -> None:
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    for axes, criterion in zip(figure.subplots(1, 2, sharey=True), CRITERIA):
        for index, (name, own) in enumerate(curves[criterion].items()):
            found = [per_cent for per_cent in PER_CENTS if rates_at(own, per_cent)]
            axes.plot([statistics.mean(rates_at(own, per_cent)) for per_cent in found], found, f"C{index}", label=name)
            if index < 2:
                axes.plot([pair[index] for pair in PUBLISHED.values()], list(PUBLISHED), f"C{index}o:", markersize=4,
                          label=f"{name}, published, on other photos")
        axes.set(xscale="log", xlim=(0.003, 20), ylim=(0, 100), title=CRITERIA[criterion],
                 xlabel="false alarms a picture", ylabel="poses found, %")
        axes.grid(alpha=0.3)
    axes.legend(loc="lower right", fontsize=8)
    figure.savefig(file, dpi=100)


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
    curves = {criterion: {name: [curve_of(lab, model, criterion) for model in own] for name, own in models.items()}
              for criterion in CRITERIA}
    for criterion, title in CRITERIA.items():
        print(f"\n{title}:\n")
        print_table(["Found", "Published H+B", "HB", "HB over H+B", "Our H+B", "HB", "HB over H+B", "Shipped"],
                    table_2(curves[criterion]))
    draw_figure_2(curves, lab.work / "paper-curves.png")
    print_table(["Pose", "Training, cells", "Full cost, at 90%", "80%", "70%", "Equal cost, at 90%", "80%", "70%"],
                appendix_a(lab))


if __name__ == "__main__":
    main()
