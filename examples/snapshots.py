#!/usr/bin/python3
"""Saves the best frame of each visit as a JPEG, when the cat leaves, and prints the file's name."""
import argparse
import itertools
import json
import sys
import threading
from pathlib import Path
from typing import Any

from pipelines import Gst, PipelineError, pipeline_for, reports

# A cat that is seen but never enters has no leave event, so only this many are remembered.
REMEMBERED_CATS = 32


class BestFrames:
    """Keeps each cat's best frame so far, going by the pose meta."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.best: dict[int, tuple[float, bytes]] = {}
        self.improved: dict[int, float] = {}

    def pass_if_better(self, _pad: Any, info: Any) -> Any:
        """Drops most frames before they are encoded."""
        meta = info.get_buffer().get_custom_meta("FctfPoseMeta")
        cats = json.loads(meta.get_structure().get_string("json"))["cats"]
        with self.lock:
            for cat in cats:
                # The cats in view move to the end, so that those seen longest ago are forgotten first.
                self.best[cat["id"]] = self.best.pop(cat["id"], (-1, b""))
            self.improved = {cat["id"]: cat["score"] for cat in cats if cat["score"] > self.best[cat["id"]][0]}
            while len(self.best) > REMEMBERED_CATS:
                del self.best[next(iter(self.best))]
        return Gst.PadProbeReturn.OK if self.improved else Gst.PadProbeReturn.DROP

    def keep(self, _sink: Any, buffer: Any, _pad: Any) -> None:
        jpeg = buffer.extract_dup(0, buffer.get_size())
        with self.lock:
            self.best.update({number: (score, jpeg) for number, score in self.improved.items()})

    def take(self, number: int) -> bytes:
        with self.lock:
            return self.best.pop(number, (0, b""))[1]


def save(jpeg: bytes, folder: Path) -> Path:
    """Under the first number that is free, so that a later run replaces nothing."""
    folder.mkdir(parents=True, exist_ok=True)
    path = next(path for number in itertools.count(1) if not (path := folder / f"visit-{number:04}.jpg").exists())
    path.write_bytes(jpeg)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", help="a video file, or a URI such as rtsp://camera.local/live or v4l2:///dev/video0")
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    frames = BestFrames()
    try:
        pipeline = pipeline_for(args.source, "videoconvert name=converter ! videoflip video-direction=auto ! jpegenc ! "
                                             "fakesink name=sink signal-handoffs=true async=false")
        converter = pipeline.get_by_name("converter")
        converter.get_static_pad("sink").add_probe(Gst.PadProbeType.BUFFER, frames.pass_if_better)
        pipeline.get_by_name("sink").connect("handoff", frames.keep)
        for report in reports(pipeline):
            for event in report["events"]:
                if event["type"] == "leave" and (jpeg := frames.take(event["id"])):
                    print(save(jpeg, args.folder), flush=True)
    except PipelineError as error:
        sys.exit(f"{args.source}: {error}")


if __name__ == "__main__":
    main()
