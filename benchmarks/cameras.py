#!/usr/bin/python3
"""Measures fctfdetect on live streams: eight cameras at once, and one that is far faster than the analysis."""
import argparse
import itertools
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

SECONDS = 20
CAMERAS = 8
RATE = 15


@dataclass
class Run:
    """For each frame that reached a sink: its delay in ms, whether it was searched, and the memory in use."""
    delays: list[float] = field(default_factory=list)
    fresh: list[bool] = field(default_factory=list)
    megabytes: list[float] = field(default_factory=list)
    seconds: float = 0
    cores: float = 0


def resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def play(chains: list[str]) -> Run:
    Gst.init(None)
    pipeline = Gst.parse_launch(" ".join(f"{chain} ! fakesink signal-handoffs=true" for chain in chains))
    run = Run()

    def arrive(sink: Any, buffer: Any, _pad: Any) -> None:
        run.delays.append((sink.get_current_running_time() - buffer.pts) / Gst.MSECOND)
        meta = buffer.get_custom_meta("FctfPoseMeta") if Gst.meta_get_info("FctfPoseMeta") else None
        run.fresh.append(meta is not None and meta.get_structure().get_value("fresh"))
        run.megabytes.append(resident_megabytes())

    pipeline.iterate_sinks().foreach(lambda sink: sink.connect("handoff", arrive))
    start, cpu = time.monotonic(), time.process_time()
    pipeline.set_state(Gst.State.PLAYING)
    # Popping with a filter also throws away the other messages.
    message = pipeline.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE, Gst.MessageType.EOS | Gst.MessageType.ERROR)
    run.seconds = time.monotonic() - start
    run.cores = (time.process_time() - cpu) / run.seconds
    pipeline.set_state(Gst.State.NULL)
    if message.type == Gst.MessageType.ERROR:
        raise RuntimeError(message.parse_error()[0].message)
    return run


def play_alone(chains: list[str]) -> Run:
    """In a new process, so that one run's memory does not count in the next."""
    with get_context("spawn").Pool(1) as pool:
        return pool.apply(play, (chains,))


def camera_from(clip: Path, raw: Path) -> str:
    """A live source that costs no decoding."""
    subprocess.run(["ffmpeg", "-v", "error", "-stream_loop", "-1", "-i", clip, "-t", str(SECONDS), "-r", str(RATE),
                    "-vf", "scale=1280:720:force_original_aspect_ratio=decrease,pad=1280:720:-1:-1",
                    "-pix_fmt", "yuv420p", "-f", "rawvideo", raw], check=True)
    return (f"filesrc location={raw} blocksize={1280 * 720 * 3 // 2} ! "
            f"rawvideoparse width=1280 height=720 framerate={RATE}/1 ! identity sync=true")


def many_cameras(clips: list[Path]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        sources = [camera_from(clip, Path(folder) / f"{i}.yuv") for i, clip in enumerate(clips[:CAMERAS])]
        cameras = list(itertools.islice(itertools.cycle(sources), CAMERAS))
        bare = play_alone(cameras)
        for element in ("fctfdetect", "fctfdetect motion-gate=false"):
            run = play_alone([f"{camera} ! {element}" for camera in cameras])
            print(f"{CAMERAS} cameras, {element}: {len(run.delays)} of {len(bare.delays)} frames, "
                  f"{statistics.mean(run.fresh):.1%} searched, {run.cores - bare.cores:.2f} cores, "
                  f"{(max(run.megabytes) - max(bare.megabytes)) / CAMERAS:.1f} MB a stream, "
                  f"99% within {statistics.quantiles(run.delays, n=100)[-1]:.0f} ms")


def slow_analysis() -> None:
    """Seeking tiny heads on one thread makes each analysis last many frames."""
    rate = 120
    # Drawing every frame anew would be too slow for this rate, so one is repeated.
    source = "videotestsrc pattern=ball num-buffers=1 ! video/x-raw,format=I420,width=2560,height=1440 ! imagefreeze"
    detect = f"video/x-raw,framerate={rate}/1 ! fctfdetect min-radius=4 motion-gate=false threads=1"
    file = play_alone([f"{source} num-buffers=20 ! {detect}"])
    run = play_alone([f"{source} is-live=true num-buffers={rate * SECONDS} ! {detect}"])
    print(f"analysis {file.seconds / len(file.delays) * rate:.0f} times slower than the source: "
          f"{len(run.delays)} of {rate * SECONDS} frames")
    quarter = len(run.delays) // 4
    for start in range(0, 4 * quarter, quarter):
        delays = run.delays[start:start + quarter]
        print(f"  from {start / rate:2.0f} s: delay {statistics.median(delays):.1f} ms, at most {max(delays):.1f}; "
              f"{max(run.megabytes[start:start + quarter]):.1f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, nargs="+", help="the videos that the cameras show")
    many_cameras(parser.parse_args().clips)
    slow_analysis()


if __name__ == "__main__":
    main()
