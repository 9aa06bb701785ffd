"""The way from annotations to a model, and the tools for looking at both."""
import json
import os
import random
import signal
import subprocess
import time
from html.parser import HTMLParser

from PIL import Image
from support import SAMPLE, InFolder, fctf, json_lines, run

PHOTO = SAMPLE.read_bytes()
HEADER = "image,head_x,head_y,head_radius,belly_x,belly_y\n"
TINY_RECIPE = """
head = {ferns = 24, features = 100, candidates = 20, draws = 200, scenes = 40, views = 20}
screen = {layers = [[4, 4, 16]], steps = 260}
network = {layers = [[4, 4, 16], [2, 1, 16]], steps = 5}
svm = {loss = "structured", slots = 2, false_heads = 20}
belly = {ferns = 24, features = 20, candidates = 20, draws = 200, views = 100}
adaptation = {steps = 5}
"""


class WithLabels(InFolder):
    def setUp(self):
        super().setUp()
        for name in "abc":
            self.write(f"{name}.png", PHOTO)
        Image.effect_mandelbrot((320, 240), (-2, -1, 1, 1), 50).convert("RGB").save(self.folder / "pattern.png")
        rows = "".join(f"{name}.png,250,105,235,230,170\n" for name in "abc")
        self.labels = self.write("labels.csv", HEADER + rows + "pattern.png\n")
        self.recipe = self.write("tiny.toml", TINY_RECIPE)
        self.model = self.folder / "mine.fctf"


class Train(WithLabels):
    def test_a_trained_model_can_be_used(self):
        log = fctf("train", self.labels, "-o", self.model, "--recipe", self.recipe).stderr
        self.assertRegex(log, r"belly: 16 of 24 ferns.*\(\d+% done, about \d+ (s|min) left\)")
        result = json.loads(fctf("eval", self.labels, "--model", self.model, "--json").stdout)
        self.assertEqual((result["pictures"], result["cats"]), (4, 3))
        self.assertIn("recipe tiny, seed 1", fctf("inspect", self.model).stdout)

    def test_killed_again_and_again_it_resumes_to_the_same_model(self):
        arguments = ("train", self.labels, "--recipe", self.recipe, "-o")
        fctf(*arguments, self.folder / "whole.fctf")
        self.model.write_bytes(b"FCTF\r\nprecious")
        chance = random.Random(1)
        for level in ("head", "screen", "belly"):
            with subprocess.Popen([os.environ["FCTF_COMMAND"], *arguments, self.model], stderr=subprocess.PIPE,
                                  text=True) as training:
                next(line for line in training.stderr if f"] {level}: " in line)
                time.sleep(chance.uniform(0, 0.02))
                training.kill()
            self.assertEqual((training.returncode, self.model.read_bytes()), (-signal.SIGKILL, b"FCTF\r\nprecious"))
        self.assertNotIn("going on", fctf(*arguments, self.folder / "other.fctf", "--seed", "2").stderr)
        log = fctf(*arguments, self.model).stderr
        self.assertIn("going on from", log)
        self.assertNotIn("] head: 8 of", log)
        self.assertEqual(self.model.read_bytes(), (self.folder / "whole.fctf").read_bytes())
        self.assertEqual(list(self.folder.glob("*.checkpoint")), [])

    def test_a_bad_row_is_reported_before_training_and_the_output_stays(self):
        self.model.write_bytes(b"FCTF\r\nprecious")
        (self.folder / "b.png").unlink()
        self.assertRegex(fctf("train", self.labels, "-o", self.model, status=1).stderr,
                         "labels.csv: line 3: .*b.png: No such file.*correct its path")
        self.assertIn("leave out 1 of 4", fctf("eval", self.labels, status=1).stderr)
        self.write("labels.csv", HEADER + "a.png,9,9,9\n\na.png,900,9,9\n")
        self.assertIn("line 4: the head lies outside", fctf("train", self.labels, "-o", self.model, status=1).stderr)
        self.assertIn("line 4: the head lies outside", fctf("eval", self.labels, status=1).stderr)
        self.assertEqual(self.model.read_bytes(), b"FCTF\r\nprecious")

    def test_a_bad_output_is_refused_before_training(self):
        self.assertIn("cannot write", fctf("train", self.labels, "-o", self.folder / "no/m.fctf", status=1).stderr)
        self.assertIn("would overwrite", fctf("train", self.labels, "-o", self.labels, status=1).stderr)

    def test_what_is_called_cat_free_is_no_longer_found(self):
        fctf("import", "--cat-free", self.folder / "a.png", "-o", self.folder / "room.csv")
        fctf("train", self.folder / "room.csv", "--from", "default", "-o", self.model)
        self.assertEqual(json_lines(fctf("detect", SAMPLE, "--model", self.model).stdout)[0]["cats"], [])
        self.assertIn("would overwrite",
                      fctf("train", self.labels, "--from", self.model, "-o", self.model, status=1).stderr)
        # A label that says otherwise takes that back.
        again = self.folder / "again.fctf"
        fctf("train", self.labels, "--from", self.model, "-o", again, "--recipe", self.recipe)
        self.assertEqual(len(json_lines(fctf("detect", SAMPLE, "--model", again).stdout)[0]["cats"]), 1)

    def test_a_small_false_alarm_beside_a_large_cat_is_seen_at_its_own_size(self):
        run("ffmpeg", "-v", "error", "-i", SAMPLE, "-filter_complex",
            "[0]split[a][b];[a]scale=1200:-1,pad=1920:1080:0:0:gray[big];"
            "[b]scale=100:-1,hflip,pad=iw+60:ih+60:30:30,fillborders=30:30:30:30:smear[small];"
            "[big][small]overlay=1500:800", self.folder / "room.png")
        found = json_lines(fctf("detect", self.folder / "room.png").stdout)[0]["cats"]
        large = max(found, key=lambda cat: cat["head"]["radius"])
        labels = self.write("room.csv", HEADER + "room.png,{x},{y},{radius}\n".format(**large["head"]))
        log = fctf("train", labels, "--from", "default", "-o", self.model).stderr
        self.assertIn("before, cats found: 1 of 1; false alarms: 1", log)
        self.assertIn("after, cats found: 1 of 1; false alarms: 0", log)


class Import(WithLabels):
    def test_the_detectors_output_becomes_labels_that_it_meets(self):
        self.write("found.jsonl", fctf("detect", ".", cwd=self.folder).stdout)
        self.write("sub/keep", "")
        fctf("import", "found.jsonl", "-o", "sub/labels.csv", cwd=self.folder)
        result = json.loads(fctf("eval", self.folder / "sub/labels.csv", "--json", "--threshold", "0.5").stdout)
        self.assertEqual((result["pictures"], result["all_alarms"]), (4, {"recall": 1, "false_alarms": 0}))
        self.assertIn("exists", fctf("import", "found.jsonl", "-o", "sub/labels.csv", cwd=self.folder, status=1).stderr)
        self.assertIn("given twice",
                      fctf("import", "found.jsonl", "--cat-free", ".", "-o", "x.csv", cwd=self.folder, status=1).stderr)

    def test_nothing_is_taken_for_cat_free_unasked(self):
        output = self.folder / "new.csv"
        self.assertIn("--cat-free", fctf("import", self.folder, "-o", output, status=1).stderr)
        self.write("a.json", '{"imagePath": "a.png", "shapes": [{"label": "Tom", "points": [[9, 9], [90, 90]]}]}')
        self.assertIn('"Tom" (1)', fctf("import", self.folder, "-o", output, status=1).stderr)
        fctf("import", "--cat-free", self.folder / "b.png", self.folder / "a.json", "--head-class", "tom", "-o",
             self.folder / "both.csv")
        self.assertIn("2, of which 1 have no cat", fctf("inspect", self.folder / "both.csv").stdout)
        self.write("broken.xml", "<")
        self.assertIn("broken.xml", fctf("import", "--head-class", "tom", self.folder, "-o", output, status=1).stderr)
        self.assertIn("a.png,49.50,49.50,40.50", output.read_text())


class Inspect(WithLabels):
    def test_describes_a_data_set(self):
        self.assertIn("4, of which 1 have no cat", fctf("inspect", self.labels).stdout)
        self.write("labels.csv", self.labels.read_text() + "Total,750,315,705\n")
        self.assertRegex(fctf("inspect", self.labels, status=1).stderr, "line 6: .*Total: No such file")

    def test_each_figure_differs(self):
        drawings = set()
        for options in ((), ("--edges",), ("--frames",), ("--feature", "head:1"), ("--feature", "belly:3")):
            fctf("inspect", self.labels, "--draw", self.folder / "out", "--limit", "1", *options)
            [drawing] = (self.folder / "out").iterdir()
            drawings.add(drawing.read_bytes())
        self.assertEqual(len(drawings), 5)
        self.assertIn("from 1 to",
                      fctf("inspect", SAMPLE, "--draw", self.folder, "--feature", "belly:0", status=1).stderr)
        self.assertIn("would overwrite", fctf("inspect", self.labels, "--draw", self.folder, status=1).stderr)


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


class Eval(WithLabels):
    def test_finds_the_labelled_cats(self):
        self.assertIn("all alarms: 100.0% of cats", fctf("eval", self.labels).stdout)

    def test_the_report_stands_alone_and_names_stay_text(self):
        name = b"<script>&'\xff.png"
        self.write(os.fsdecode(name), PHOTO)
        self.write("labels.csv", self.labels.read_bytes() + name + b",40,260,20\n")
        report, curve = self.folder / "report.html", self.folder / "curve.csv"
        fctf("eval", self.labels, "--report", report, "--curve", curve)
        page = Page(report.read_text())
        self.assertNotIn("script", page.tags)
        self.assertIn("<script>&'\N{REPLACEMENT CHARACTER}.png", page.text)
        self.assertIn("75.0%", page.text)
        self.assertEqual({source[:23] for source in page.sources}, {"data:image/jpeg;base64,"})
        self.assertEqual(curve.read_text().splitlines()[-1].split(",")[1], "0.75000")
        self.assertIn("would overwrite", fctf("eval", self.labels, "--report", self.labels, status=1).stderr)
        os.link(self.labels, self.folder / "alias")
        self.assertIn("would overwrite", fctf("eval", self.labels, "--report", self.folder / "alias", status=1).stderr)
        self.assertIn("would overwrite",
                      fctf("eval", self.labels, "--report", "new", "--curve", self.folder / "new", cwd=self.folder,
                           status=1).stderr)
