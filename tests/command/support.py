"""What the tests of whole programs share. Meson gives the programs' places in the environment."""
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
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


class InFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, data):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path
