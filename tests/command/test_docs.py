"""Runs the manual's commands and code against an installed copy, on stand-ins for the reader's files."""
import json
import os
import re
import shutil
import tempfile
from pathlib import Path

from support import ROOT, SAMPLE, InFolder, install, launch, make_video, run
from video_support import free_port

PAGES = [ROOT / "README.md", ROOT / "models/README.md", *sorted((ROOT / "docs").glob("*.md"))]

# These build or install the project, or learn from thousands of photos. docs/testing.md says what covers them.
TOO_LONG = re.compile(r"^(scripts/|sudo |meson setup build$|git clone |experiments/|"
                      r"models/body/|fctf train (train|bodies)/)")

# No screen or camera, and one head for every recipe to learn.
STAND_INS = {"autovideosink": "fakevideosink", "rtsp://me:secret@camera.local/live": "cats.mp4",
             "curl -sT {picture} https://ntfy.sh/my-cats": "cp {picture} alert.jpg",
             "--recipe quick": "--recipe tiny.toml"}
TINY_RECIPE = """base = "quick"
head = {ferns = 8, features = 50, candidates = 20, draws = 200, scenes = 20, views = 20}
screen = {steps = 2}
network = {steps = 2}
belly = {ferns = 8, features = 20, candidates = 20, draws = 200, views = 50}
"""


def blocks_in(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def blocks(language):
    found = [block for page in PAGES for block in blocks_in(page, language)]
    assert found, f"no page has a block of {language}"
    return found


class Manual(InFolder):
    @classmethod
    def setUpClass(cls):
        root = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.env = install(root) | {"CAMERA": "videotestsrc num-buffers=3", "SCREEN": "fakevideosink"}
        cls.files = root / "files"
        shutil.copytree(ROOT / "examples", cls.files / "examples")
        for folder in ("empty-room", "photos", "annotations", "out", "videos", "tom", "felix"):
            (cls.files / folder).mkdir()
        launch(f"videotestsrc num-buffers=1 ! pngenc ! filesink location={cls.files}/empty-room/bars.png")
        for name in ("photos/a.png", "photos/b.png", "photos/c.png", "felix/a.png"):
            shutil.copy(SAMPLE, cls.files / name)
        shutil.copy(ROOT / "examples/kitten.jpg", cls.files / "tom")
        make_video(cls.files / "empty-room.mp4", (cls.files / "empty-room/bars.png", 1))
        (cls.files / "photos/labels.csv").write_text("image,head_x,head_y,head_radius,belly_x,belly_y\n" + "".join(
            f"{name}.png,250,105,235,230,170\n" for name in "abc") + "../empty-room/bars.png\n")
        (cls.files / "annotations/a.json").write_text(json.dumps({"imagePath": "../photos/a.png", "shapes": [
            {"label": "head", "shape_type": "circle", "points": [[250, 105], [250, 300]]}]}))
        (cls.files / "tiny.toml").write_text(TINY_RECIPE)
        shutil.copy(ROOT / "models/cat.fctf", cls.files / "mine.fctf")
        make_video(cls.files / "cats.mp4", (SAMPLE, 1), size="452x300")
        for name in ("out/sample.mp4", "videos/monday.mp4"):
            shutil.copy(cls.files / "cats.mp4", cls.files / name)

    def fresh_files(self):
        return shutil.copytree(self.files, tempfile.mkdtemp(dir=self.folder), dirs_exist_ok=True)

    def test_commands(self):
        for page in PAGES:
            for block in blocks_in(page, "sh"):
                folder = self.fresh_files()
                for language in ("c", "cpp"):
                    for code in blocks_in(page, language):
                        Path(folder, f"picture.{language}").write_text(code)
                script = "".join(line for line in block.splitlines(True) if not TOO_LONG.match(line))
                for shown, used in STAND_INS.items():
                    script = script.replace(shown, used)
                with self.subTest(page=page.name, script=script):
                    run("bash", "-euo", "pipefail", "-c", script, cwd=folder, env=self.env)

    def test_the_scripts_that_are_named_can_be_run(self):
        for page in PAGES:
            for script in re.findall(r"\b(?:[a-z]+/)+[\w-]+\.(?:sh|py)\b", page.read_text().replace(".ci/", "")):
                self.assertTrue(os.access(ROOT / script, os.X_OK), script)

    def test_recipes_and_labels(self):
        for recipe in (block for block in blocks("toml") if "[[camera]]" not in block):
            done = run("fctf", "train", "gone.csv", "-o", "a", "--recipe", self.write("a.toml", recipe), env=self.env,
                       status=1)
            self.assertIn("gone.csv: No such file", done.stderr)
        for labels in blocks("csv"):
            for row in labels.splitlines()[1:]:
                self.write(row.split(",")[0], SAMPLE.read_bytes())
            run("fctf", "inspect", self.write("labels.csv", labels), env=self.env)

    def test_cameras(self):
        for config in (*(block for block in blocks("toml") if "[[camera]]" in block),
                       re.sub(r"(?m)^#(?! )", "", (ROOT / "debian/watch.toml.example").read_text())):
            config = re.sub(r'(?m)^source = ".*"', f'source = "{self.files}/cats.mp4"', config)
            config = re.sub(r'(?m)^host = ".*"', f'host = "127.0.0.1:{free_port()}"', config)
            done = run("fctf", "watch", "--config", self.write("watch.toml", config), "--out", self.folder,
                       env=self.env)
            self.assertIn('"enter"', done.stdout)

    def test_python(self):
        for code in blocks("python"):
            self.assertIn("head", run("/usr/bin/python3", "-c", code, cwd=self.files, env=self.env).stdout)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
                target = page.parent / file if file else page
                self.assertTrue(target.exists(), f"{page.name}: {file}")
                if heading:
                    headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                    self.assertIn(heading, [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings], page)
