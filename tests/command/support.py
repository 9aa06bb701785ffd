"""What the tests of whole programs share. Meson gives the programs' places in the environment."""
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["FCTF_BUILD"])
SAMPLE = ROOT / "examples" / "chelsea.png"
SHARED = ROOT.parent / "shared"
needs_photos = unittest.skipUnless((SHARED / "data").is_dir(), "the labelled photos are not beside the project")


def run(*command, status=0, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == status, f"{command} exited with {done.returncode}:\n{done.stdout}{done.stderr}"
    return done


def fctf(*arguments, **options):
    return run(os.environ["FCTF_COMMAND"], *arguments, **options)


def launch(pipeline):
    return run("gst-launch-1.0", "-q", *pipeline.split())


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def events_in(lines):
    return [event["type"] for line in lines for event in line["events"]]


def make_video(path, *parts, sound=False, size=None):
    """Each part is a picture and the seconds that it lasts."""
    inputs = [word for picture, seconds in parts for word in ("-loop", 1, "-r", 10, "-t", seconds, "-i", picture)]
    tone = ("-f", "lavfi", "-t", sum(seconds for _, seconds in parts), "-i", "sine") if sound else ()
    path.parent.mkdir(exist_ok=True)
    run("ffmpeg", "-v", "error", *inputs, *tone, "-filter_complex", f"concat=n={len(parts)}", "-pix_fmt", "yuv420p",
        *(("-s", size) if size else ()), "-preset", "ultrafast", path)
    return path


def install(folder):
    """Installs the build under the folder, and gives an environment in which only that copy is found."""
    run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", folder)
    for file in folder.rglob("*.pc"):
        file.write_text(file.read_text().replace("prefix=", f"prefix={folder}", 1))
    places = {variable: str(next(folder.rglob(name)).parent) for variable, name in (
        ("PATH", "bin/fctf"), ("PKG_CONFIG_PATH", "fctf.pc"), ("LD_LIBRARY_PATH", "libfctf.so"),
        ("GST_PLUGIN_PATH", "libgstfctf.so"))}
    return os.environ | places | {"PATH": f"{places['PATH']}:{os.environ['PATH']}",
                                  "GST_REGISTRY": str(folder / "registry")}


class InFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, data):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path
