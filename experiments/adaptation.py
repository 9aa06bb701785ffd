#!/usr/bin/env python3
"""Prints the tables of docs/adapting.md: what `fctf train --from default` does for a camera, and for names."""
import itertools
import json
import random
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

from common import Lab, Row, print_table, read_rows, write_rows

# So low that the built-in model raises false alarms in the cat-free clips.
LOW_THRESHOLD = "0.005"
FEW_PHOTOS, DRAWS = 8, 5
BUILT_IN = Path("default")


def taught(lab: Lab, name: str, labels: Path | list[Row]) -> Path:
    model = lab.work / f"{name}.fctf"
    if not model.exists():
        lab.run("libfctf/fctf", "train", labels if isinstance(labels, Path) else
                write_rows(lab.work / f"{name}.csv", labels), "--from", "default", "-o", model)
    return model


def errors(lab: Lab, rows: list[Row], model: Path) -> tuple[int, int]:
    """The misses and the false alarms, at the default threshold."""
    result = lab.evaluate(write_rows(lab.work / "test.csv", rows), model, "--criterion", "body", "--threshold", "0.5")
    return (round(result["cats"] * (1 - result["all_alarms"]["recall"])),
            round(result["pictures"] * result["all_alarms"]["false_alarms"]))


def elsewhere(lab: Lab, model: Path) -> str:
    result = lab.evaluate(lab.data / "val-wild/labels.csv", model, "--criterion", "body")
    return f"{100 * result['recall_at_false_alarms']['0.12']:.1f}"


def feeder(lab: Lab) -> list[str]:
    model, later = taught(lab, "feeder", lab.data / "feeder/early.csv"), read_rows(lab.data / "feeder/later.csv")
    return ["`feeder/early.csv`", "`later.csv`", *(f"{misses}, {alarms}" for misses, alarms in
                                                   (errors(lab, later, one) for one in (BUILT_IN, model))),
            elsewhere(lab, model)]


def cameras(lab: Lab) -> list[str]:
    rows = [row for row in read_rows(lab.data / "val-cameras/labels.csv") if "/../" not in row["image"]]
    before, after, worst = [], [], []
    for folder, group in itertools.groupby(rows, lambda row: Path(row["image"]).parent.name):
        own = list(group)
        pictures = sorted({row["image"] for row in own})
        first = pictures[:len(pictures) // 3]
        model = taught(lab, folder, [row for row in own if row["image"] in first]) if first else BUILT_IN
        rest = [row for row in own if row["image"] not in first]
        before.append(errors(lab, rest, BUILT_IN))
        after.append(errors(lab, rest, model))
        worst.append(elsewhere(lab, model))
    return ["A third of each camera of `val-cameras`", "The rest",
            *(", ".join(str(sum(counts)) for counts in zip(*side)) for side in (before, after)),
            f"{min(worst, key=float)} at worst"]


def cat_free(lab: Lab, clip: str) -> list[str]:
    frames = sorted(lab.frames_of(clip).iterdir(), key=lambda file: int(file.stem))
    half, labels = lab.work / f"{clip}-first.mp4", lab.work / f"{clip}-first.csv"
    if not labels.exists():
        subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", lab.data / f"videos/{clip}.mp4", "-c", "copy", "-frames:v",
                        str(len(frames) // 2), half], check=True)
        lab.run("libfctf/fctf", "import", "--cat-free", half, "-o", labels)
    model = taught(lab, clip, labels)

    def alarms(model: Path) -> str:
        found = lab.run("libfctf/fctf", "detect", "--model", model, "--threshold", LOW_THRESHOLD,
                        *frames[len(frames) // 2:])
        return f"0, {sum(len(json.loads(line)['cats']) for line in found.stdout.splitlines())}"
    return [f"The first half of `{clip}`", f"The second, at {LOW_THRESHOLD}", alarms(BUILT_IN), alarms(model),
            elsewhere(lab, model)]


def names(lab: Lab) -> Iterator[list[str]]:
    early = read_rows(lab.data / "val-wild/names-early.csv")
    streets = [row for row in read_rows(lab.data / "val-wild/labels.csv") if "/streets/" in row["image"]]
    test = write_rows(lab.work / "names-test.csv", read_rows(lab.data / "val-wild/names-later.csv") + streets)

    def few(seed: int) -> list[Row]:
        return [row for name in sorted({row["name"] for row in early})
                for row in random.Random(seed).sample([row for row in early if row["name"] == name], FEW_PHOTOS)]
    for title, sets in ((f"All {len(early)}", [early]), (f"{FEW_PHOTOS} of each", list(map(few, range(DRAWS))))):
        results = [lab.evaluate(test, taught(lab, f"names-{len(rows)}-{seed}", rows), "--threshold", "0.5")["names"]
                   for seed, rows in enumerate(sets)]
        yield [title, *(f"{100 * statistics.mean(result[part] for result in results):.1f}"
                        for part in ("right", "wrong", "strangers_named"))]


def main() -> None:
    lab = Lab(__doc__)
    print_table(["Taught", "Tested on", "Misses and false alarms before", "After", "`val-wild` at 0.12"],
                [["Nothing", "", "", "", elsewhere(lab, BUILT_IN)], feeder(lab), cameras(lab),
                 cat_free(lab, "people-room"), cat_free(lab, "dog-meadow")])
    print_table(["Photos", "Named rightly, %", "Wrongly", "`streets`' cats that get a name"], names(lab))


if __name__ == "__main__":
    main()
