"""What the experiments share: the programs that they run, and results that are kept so that none is run twice."""
import argparse
import csv
import json
import subprocess
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
COLUMNS = ["image", "head_x", "head_y", "head_radius", "belly_x", "belly_y", "tilt", "ignore", "sequence",
           "body_left", "body_top", "body_right", "body_bottom", "name"]
Row = dict[str, str]


class Lab:
    def __init__(self, description: str | None) -> None:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("data", type=Path, help="the folder that holds train, val and videos")
        parser.add_argument("work", type=Path, help="a folder for the runs; those that it holds are not run again")
        parser.add_argument("--build", type=Path, default=ROOT / "build", help="Meson's build folder")
        arguments = parser.parse_args()
        self.data: Path = arguments.data.resolve()
        self.work: Path = arguments.work.resolve()
        self.build: Path = arguments.build.resolve()
        self.work.mkdir(parents=True, exist_ok=True)

    def run(self, program: str, *arguments: object) -> "subprocess.CompletedProcess[str]":
        done = subprocess.run([self.build / program, *map(str, arguments)], capture_output=True, text=True)
        if done.returncode != 0:
            raise SystemExit(done.stderr)
        return done

    def once(self, name: str, compute: Callable[[], Any]) -> Any:
        result = self.work / f"{name}.json"
        if not result.exists():
            draft = result.with_suffix(".part")
            draft.write_text(json.dumps(compute()))
            draft.rename(result)
        return json.loads(result.read_text())

    def evaluate(self, labels: Path, model: Path, *options: str) -> Any:
        return json.loads(self.run("libfctf/fctf", "eval", labels, "--model", model, "--json", *options).stdout)

    def varied(self, change: str) -> Path:
        labels = self.work / change / "labels.csv"
        if not labels.exists():
            self.run("experiments/vary-set", change, self.data / "val/labels.csv", labels.parent)
        return labels

    def frames_of(self, clip: str) -> Path:
        folder = self.work / clip

        def extract() -> None:
            folder.mkdir(exist_ok=True)
            subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", self.data / f"videos/{clip}.mp4", "-vsync",
                            "passthrough", "-q:v", "2", "-start_number", "0", folder / "%d.jpg"], check=True)
        self.once(f"frames-{clip}", extract)
        return folder

    def heads_in(self, clip: str) -> list[Row]:
        folder = self.frames_of(clip)
        with open(self.data / "videos/heads.csv", newline="") as file:
            return [row | {"image": str(folder / f"{row['frame']}.jpg"), "sequence": clip}
                    for row in csv.DictReader(file) if row["video"] == f"{clip}.mp4"]


def read_rows(labels: Path) -> list[Row]:
    with open(labels, newline="") as file:
        return [row | {"image": str(labels.parent / row["image"])} for row in csv.DictReader(file)]


def write_rows(labels: Path, rows: Iterable[Row]) -> Path:
    with open(labels, "w", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return labels


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        print("| " + " | ".join(row) + " |", flush=True)
    print()
