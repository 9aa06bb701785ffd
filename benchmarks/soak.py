#!/usr/bin/python3
"""Plays a clip again and again through all three elements, and prints the pipeline's memory as it goes."""
import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

WIDTH, HEIGHT = 320, 240


def state_of(process: int) -> str:
    status = dict(line.split(":", 1) for line in Path(f"/proc/{process}/status").read_text().splitlines())
    files = os.listdir(f"/proc/{process}/fd")
    return f"{status['VmRSS'].strip()}, {status['Threads'].strip()} threads, {len(files)} files"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path, help="a video in which a cat comes and goes")
    parser.add_argument("--frames", type=int, default=1_000_000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["ffmpeg", "-v", "error", "-i", args.clip.absolute(), "-s", f"{WIDTH}x{HEIGHT}", "-pix_fmt",
                        "yuv420p", "-c:v", "rawvideo", "-f", "image2", "-start_number", "0", f"{folder}/%d"],
                       check=True)
        # The pipeline is still there to be measured when its last frame's line is read.
        pipeline = (f"multifilesrc location={folder}/%d loop=true ! rawvideoparse width={WIDTH} height={HEIGHT} ! "
                    "fctfdetect ! queue ! fctflog ! fctfoverlay ! fakesink")
        visits = 0
        with subprocess.Popen(["gst-launch-1.0", "-q", *pipeline.split()], stdout=subprocess.PIPE,
                              env=os.environ | {"G_DEBUG": "fatal-warnings"}) as process:
            for frames, line in enumerate(process.stdout or (), 1):
                visits += sum(event["type"] == "enter" for event in json.loads(line)["events"])
                if frames % (args.frames // 10) == 0 or frames in (args.frames // 100, args.frames):
                    print(f"{frames} frames, {visits} visits: {state_of(process.pid)}", flush=True)
                if frames == args.frames:
                    process.terminate()
                    return 0
    print("the pipeline stopped early", file=sys.stderr)
    return 1


if __name__ == "__main__":
    sys.exit(main())
