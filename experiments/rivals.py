#!/usr/bin/python3
"""Prints the tables of docs/performance.md that have rivals in them, and draws its plot into the work folder.

It needs tools/run-peer and tools/score beside the data folder, and a Python that can run them first on PATH.
"""
import json
import os
import re
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from common import Lab, print_table, read_rows

RIVALS = {"FastestDet": "fastestdet", "YOLOX-nano": "yolox-nano"}
# The set, fctf's criterion, and the false alarms a picture. The scorer has 0.23, where a quarter was wanted.
TESTS = [("val-cameras", "body", "0.03"), ("val-cameras", "body", "0.12"), ("val-wild", "body", "0.03"),
         ("val-wild", "body", "0.12"), ("val", "head", "0.03"), ("val", "head", "0.12"), ("val", "pose", "0.12"),
         ("val-hard", "head", "0.12"), ("small", "head", "0.12"), ("small-1080", "head", "0.23"),
         ("dim", "head", "0.12"), ("dark", "head", "0.12"), ("turned", "head", "0.12")]
CLIPS = ("room-approach", "feeder-cam", "chair-jump", "kitchen-day", "kitchen-night-ir", "street-night-ir")
AVX2 = ", held to AVX2"
ROUNDS = 3


def tool(lab: Lab, name: str, *arguments: object, **variables: str) -> "subprocess.CompletedProcess[str]":
    return subprocess.run([lab.data.parent / "tools" / name, *map(str, arguments)], capture_output=True, text=True,
                          check=True, env=os.environ | variables)


def labels_of(lab: Lab, test: str) -> Path:
    return lab.data / test / "labels.csv" if test.startswith("val") else lab.varied(test)


def alarms_of(lab: Lab, detector: str, test: str) -> Path:
    file = lab.work / f"{detector}-{test}.jsonl"
    pictures = sorted({row["image"] for row in read_rows(labels_of(lab, test))})
    if not file.exists():
        file.write_text(tool(lab, "run-peer", RIVALS[detector], *pictures).stdout if detector in RIVALS else
                        lab.run("libfctf/fctf", "detect", "--threshold", "0", *pictures).stdout)
    return file


def score(lab: Lab, detector: str, test: str, criterion: str) -> Any:
    return json.loads(tool(lab, "score", labels_of(lab, test), alarms_of(lab, detector, test), "--json", "--criterion",
                           "box" if detector in RIVALS and criterion != "body" else criterion).stdout)


def accuracy(lab: Lab) -> Iterator[list[str]]:
    for test, criterion, rate in TESTS:
        yield [f"`{test}`", criterion, rate,
               *("" if criterion == "pose" and detector in RIVALS else
                 f"{100 * score(lab, detector, test, criterion)['recall_at_false_alarms'][rate]:.1f}"
                 for detector in ("fctf", *RIVALS))]


def dogs(lab: Lab) -> Iterator[list[str]]:
    for detector in ("fctf", *RIVALS):
        lines = map(json.loads, alarms_of(lab, detector, "val").read_text().splitlines())
        alarmed = [any(cat["score"] >= 0.5 for cat in line["cats"]) for line in lines if "-dogs/" in line["image"]]
        yield [detector, f"{sum(alarmed)} of {len(alarmed)}"]


def frames(lab: Lab) -> Path:
    """Every fifth photo, stretched once so that all read the same pixels."""
    folder = lab.work / "frames"

    def stretch() -> None:
        folder.mkdir(exist_ok=True)
        for photo in sorted(lab.data.glob("val/*/*.jpg"))[::5]:
            subprocess.run(["ffmpeg", "-nostdin", "-y", "-v", "error", "-i", photo, "-s", "640x480", "-pix_fmt",
                            "rgb24", folder / f"{photo.stem}.png"], check=True)
    lab.once("frames", stretch)
    return folder


def one_round(lab: Lab) -> dict[str, float]:
    own = {"fctfdetect": "fctfdetect/640x480/I420", "The library" + AVX2: "library/640x480/1-thread-avx2",
           **{f"A stream of `{clip}`": f"clip/{clip}" for clip in CLIPS}}
    report = lab.run("benchmarks/fctf-benchmark", frames(lab), *(lab.data / f"videos/{clip}.mp4" for clip in CLIPS),
                     "--benchmark_format=json",
                     f"--benchmark_filter=^({'|'.join(own.values())})/real_time")
    measured = {entry["name"]: entry["real_time"] for entry in json.loads(report.stdout)["benchmarks"]}
    times = {name: measured[f"{benchmark}/real_time"] for name, benchmark in own.items()}
    for name in (*RIVALS, "FastestDet" + AVX2):
        limits = dict.fromkeys(("ONEDNN_MAX_CPU_ISA", "OV_CPU_MAX_ISA") if name.endswith(AVX2) else (), "AVX2")
        log = tool(lab, "run-peer", RIVALS[name.removesuffix(AVX2)], *sorted(frames(lab).iterdir()), **limits).stderr
        times[name] = float(re.findall(r"([0-9.]+) ms per picture", log)[0])
    return times


def speed(rounds: list[dict[str, float]]) -> Iterator[list[str]]:
    for name in rounds[0]:
        ratios = [times["FastestDet" + (AVX2 if name.endswith(AVX2) else "")] / times[name] for times in rounds]
        yield [name, f"{statistics.mean(times[name] for times in rounds):.2f}",
               f"{statistics.mean(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"]


def draw(lab: Lab, rounds: list[dict[str, float]]) -> None:
    figure = Figure(figsize=(6.5, 3.6), layout="constrained")
    axes = figure.subplots()
    for detector in ("fctf", *RIVALS):
        time = statistics.mean(times.get(detector, times["fctfdetect"]) for times in rounds)
        for test, rate, marker in (("val-cameras", "0.03", "C0o"), ("val-wild", "0.03", "C1s")):
            missed = 100 - 100 * score(lab, detector, test, "body")["recall_at_false_alarms"][rate]
            axes.plot(time, missed, marker, label=f"{test}, at {rate} false alarms" if detector == "fctf" else None)
        axes.annotate(detector, (time, 68), ha="right" if detector == "fctf" else "left")
        axes.axvline(time, ymax=0.88, color="0.85", zorder=0)
    axes.set(xlim=(0, 1.15 * time), ylim=(0, 75), xlabel="ms for 640x480 on one thread", ylabel="cats missed, %")
    axes.legend(loc="lower center")
    figure.savefig(lab.work / "rivals.png", dpi=100)


def main() -> None:
    lab = Lab(__doc__)
    os.environ["GST_PLUGIN_PATH"] = str(lab.build / "gst-plugin")
    print_table(["Set", "Criterion", "False alarms", "fctf", *RIVALS], accuracy(lab))
    print_table(["Detector", "Photos of dogs with a score of 0.5"], dogs(lab))
    rounds = lab.once("times", lambda: [one_round(lab) for _ in range(ROUNDS)])
    print_table(["Detector", "ms", "Times as fast as FastestDet"], speed(rounds))
    draw(lab, rounds)


if __name__ == "__main__":
    main()
