#!/usr/bin/python3
"""Lists the visits in a folder of videos as JSON Lines, and cuts each out as a clip with ffmpeg."""
import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from pipelines import PipelineError, pipeline_for, reports

MARGIN_SECONDS = 1.0
VIDEO_SUFFIXES = {".3gp", ".avi", ".flv", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".ogv",
                  ".ts", ".webm", ".wmv"}


def visits_in(video: Path) -> Iterator[tuple[int, float, float]]:
    """Each visit's id, start and end."""
    first_seen: dict[int, float] = {}
    for report in reports(pipeline_for(str(video), "fakesink")):
        for cat in report["cats"]:
            first_seen.setdefault(cat["id"], report["pts"] or 0)
        for event in report["events"]:
            if event["type"] == "leave":
                start = first_seen.pop(event["id"])
                yield event["id"], start, round(start + event["duration"], 3)


def cut(video: Path, start: float, end: float, clip: Path) -> None:
    clip.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-y", "-ss", f"{max(0, start - MARGIN_SECONDS):.3f}",
                    "-to", f"{end + MARGIN_SECONDS:.3f}", "-i", video.absolute(), "-preset", "veryfast",
                    clip.absolute()], check=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, help="the folder to search, with its subfolders")
    parser.add_argument("clips", type=Path, help="the folder for the clips")
    args = parser.parse_args()
    videos = [path for path in sorted(args.videos.rglob("*"))
              if path.suffix.lower() in VIDEO_SUFFIXES and not path.name.startswith(".")
              and args.clips.resolve() not in path.resolve().parents]
    if not videos:
        parser.error(f"{args.videos} holds no videos outside {args.clips}")
    status = 0
    for video in videos:
        try:
            # The search ends before the cutting starts, as fctfdetect skips poses for a reader that falls behind.
            for number, start, end in list(visits_in(video)):
                clip = args.clips / f"{video.relative_to(args.videos)}-visit-{number}.mp4"
                cut(video, start, end, clip)
                print(json.dumps({"video": str(video), "start": start, "end": end, "clip": str(clip)}), flush=True)
        except (PipelineError, subprocess.CalledProcessError) as error:
            print(f"{video}: {error}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
