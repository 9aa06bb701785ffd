#!/usr/bin/python3
"""Measures fctf scan and fctf watch against decoding alone, which runs beside them on the same machine."""
import argparse
import contextlib
import itertools
import os
import shutil
import statistics
import subprocess
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

from soak import state_of  # noqa: E402

CAMERAS = 8
RATE = 15


def encode(clip: Path, size: str, rate: int, output: Path, *options: str) -> Path:
    subprocess.run(["ffmpeg", "-v", "error", "-stream_loop", "-1", "-i", clip, "-t", "30", "-an", "-vf",
                    f"scale={size}:force_original_aspect_ratio=decrease,pad={size}:-1:-1,setsar=1,fps={rate}",
                    "-preset", "superfast", "-g", str(2 * rate), *options, output], check=True)
    return output


def start(*command: str | Path) -> subprocess.Popen[bytes]:
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def seconds_of(process: subprocess.Popen[bytes]) -> float:
    """Its processor time so far."""
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def total_seconds_of(process: subprocess.Popen[bytes]) -> float:
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    seconds = seconds_of(process)
    if process.wait() != 0:
        raise RuntimeError(f"{process.args!r} failed")
    return seconds


def scan(clips: list[Path], folder: Path) -> None:
    for number, clip in enumerate(clips):
        video = encode(clip, "1920:1080", 30, folder / f"{number}.mp4", "-b:v", "4M")
        ratios = []
        for _round in range(3):
            shutil.rmtree(folder / "out", ignore_errors=True)
            bare = start("gst-launch-1.0", *f"filesrc location={video} ! decodebin ! fakesink".split())
            ratios.append(total_seconds_of(start("fctf", "scan", video, "--out", folder / "out")) /
                          total_seconds_of(bare))
        print(f"{clip.name}: {statistics.median(ratios):.2f} times the processor time of decoding", flush=True)


def add_timestamps(_factory: Any, media: Any) -> None:
    """A bare H.264 stream has none, which lets it loop for ever."""
    frames = itertools.count()

    def stamp(_pad: Any, info: Any) -> Any:
        info.get_buffer().pts = info.get_buffer().dts = next(frames) * Gst.SECOND // RATE
        return Gst.PadProbeReturn.OK

    media.get_element().get_by_name("pay0").get_static_pad("sink").add_probe(Gst.PadProbeType.BUFFER, stamp)


def serve(clips: list[Path], folder: Path) -> list[str]:
    Gst.init(None)
    videos = [encode(clip, "1280:720", RATE, folder / f"{number}.h264", "-b:v", "1500k", "-bf", "0")
              for number, clip in enumerate(clips[:CAMERAS])]
    server = GstRtspServer.RTSPServer(address="127.0.0.1", service="0")
    for camera in range(CAMERAS):
        media = GstRtspServer.RTSPMediaFactory()
        media.set_launch(f"( multifilesrc location={videos[camera % len(videos)]} loop=true ! h264parse ! "
                         "video/x-h264,alignment=au ! rtph264pay name=pay0 )")
        media.connect("media-configure", add_timestamps)
        server.get_mount_points().add_factory(f"/{camera}", media)
    server.attach(None)
    threading.Thread(target=GLib.MainLoop().run, daemon=True).start()
    return [f"rtsp://127.0.0.1:{server.get_bound_port()}/{camera}" for camera in range(CAMERAS)]


def watch(clips: list[Path], folder: Path, minutes: int) -> None:
    uris = serve(clips, folder)
    with contextlib.ExitStack() as stack:
        watcher = start("fctf", "watch", *uris, "--out", folder / "out", "--max-gb", "0.5")
        bare = start("gst-launch-1.0", *" ".join(
            f"rtspsrc location={uri} protocols=tcp latency=200 ! decodebin ! fakesink sync=true"
            for uri in uris).split())
        for process in (watcher, bare):
            stack.enter_context(process)
            stack.callback(process.terminate)
        time.sleep(10)
        before = seconds_of(watcher), seconds_of(bare)
        time.sleep(60)
        print(f"{CAMERAS} cameras: {(seconds_of(watcher) - before[0]) / 60:.2f} cores; "
              f"decoding alone {(seconds_of(bare) - before[1]) / 60:.2f}")
        bare.terminate()
        for minute in range(1, minutes + 1):
            visits = (folder / "out/visits.jsonl").read_text().count("\n")
            print(f"minute {minute}, {visits} visits: {state_of(watcher.pid)}", flush=True)
            time.sleep(60 if minute < minutes else 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=("scan", "watch"))
    parser.add_argument("clips", type=Path, nargs="+", help="each becomes a 1080p recording, or a 720p camera")
    parser.add_argument("--minutes", type=int, default=60, help="how long to watch")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if args.command == "scan":
            scan(args.clips, Path(folder))
        else:
            watch(args.clips, Path(folder), args.minutes)


if __name__ == "__main__":
    main()
