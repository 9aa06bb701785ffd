"""The shipped model on real photos and video. The limits are a little under the documented figures."""
import csv
import itertools
import json
import math
import os
import statistics

from support import SHARED, InFolder, fctf, json_lines, launch, needs_photos, run

DATA = SHARED / "data"


def evaluate(labels, *options):
    return json.loads(fctf("eval", labels, "--json", *options).stdout)


def recall(labels, false_alarms="0.12"):
    return evaluate(labels, "--criterion", "head")["recall_at_false_alarms"][false_alarms]


@needs_photos
class Photos(InFolder):
    def varied(self, change):
        run(os.environ["FCTF_VARY"], change, DATA / "val/labels.csv", self.folder / change)
        return self.folder / change / "labels.csv"

    def test_whole_cats_on_cameras_and_in_the_wild(self):
        for name, strict, lenient in (("val-cameras", 0.82, 0.91), ("val-wild", 0.64, 0.79)):
            result = evaluate(DATA / name / "labels.csv", "--criterion", "body")
            self.assertGreaterEqual(result["recall_at_false_alarms"]["0.03"], strict, name)
            self.assertGreaterEqual(result["recall_at_false_alarms"]["0.12"], lenient, name)
        self.assertLessEqual(result["median_error"]["belly_of_body"], 0.08)

    def test_the_default_threshold_finds_cats_and_spares_dogs(self):
        usual = evaluate(DATA / "val-cameras/labels.csv", "--criterion", "body", "--threshold", "0.5")["all_alarms"]
        self.assertGreaterEqual(usual["recall"], 0.8)
        self.assertLessEqual(usual["false_alarms"], 0.05)
        dogs = json_lines(fctf("detect", *DATA.glob("val/*-dogs")).stdout)
        self.assertEqual(len(dogs), 55)
        self.assertLessEqual(sum(bool(line["cats"]) for line in dogs), 2)

    def test_heads_poses_and_bellies_on_val(self):
        labels = DATA / "val/labels.csv"
        self.assertGreaterEqual(recall(labels, "0.03"), 0.95)
        result = evaluate(labels)
        self.assertGreaterEqual(result["recall_at_false_alarms"]["0.12"], 0.97)
        self.assertLessEqual(result["median_error"]["belly"], 0.2)
        self.assertLessEqual(result["median_error"]["far_belly"], 0.35)
        usual = evaluate(labels, "--criterion", "head", "--threshold", "0.5")["all_alarms"]
        self.assertGreaterEqual(usual["recall"], 0.96)
        self.assertLessEqual(usual["false_alarms"], 0.04)

    def test_hard_small_dim_and_turned_heads(self):
        self.assertGreaterEqual(recall(DATA / "val-hard/labels.csv"), 0.9)
        for change, least in (("small", 0.937), ("dim", 0.946), ("turned", 0.926)):
            self.assertGreaterEqual(recall(self.varied(change)), least, change)

    def test_dark_photos_and_clips(self):
        usual = evaluate(self.varied("dark"), "--criterion", "head", "--threshold", "0.5")["all_alarms"]
        self.assertGreaterEqual(usual["recall"], 0.85)
        self.assertLessEqual(usual["false_alarms"], 0.04)
        # The noise is of about 1.5 levels. The two programs pad rows alike only at some widths.
        night = "format=yuv420p,crop=trunc(iw/8)*8:ih:0:0,lutyuv=y=16.5+(val-16)/20:u=128:v=128,noise=c0s=3:c0f=t"
        for clip, visits in (("feeder-cam", 1), ("kitchen-day", 1), ("dog-meadow", 0)):
            lines = json_lines(run("sh", "-c", f"ffmpeg -v error -i {DATA}/videos/{clip}.mp4 -vf '{night}' "
                                   "-c:v rawvideo -vsync passthrough -f matroska - | gst-launch-1.0 -q fdsrc ! "
                                   "matroskademux ! fctfdetect ! fctflog ! fakesink").stdout)
            self.assertGreater(len(lines), 200)
            self.assertEqual([event["type"] for line in lines for event in line["events"]],
                             ["enter", "leave"] * visits, clip)

    def test_tilts_where_people_labelled_the_eyes(self):
        for labels, most in ((DATA / "val/labels.csv", 3.5), (self.varied("turned"), 5)):
            header, *rows = labels.read_text().splitlines(keepends=True)
            zhang = "".join(f"{labels.parent}/{row}" for row in rows if row.startswith("zhang"))
            self.assertLessEqual(evaluate(self.write("zhang.csv", header + zhang))["median_error"]["tilt"], most)

    def test_bellies_without_the_framing(self):
        for change in ("pasted", "faded"):
            self.assertLessEqual(evaluate(self.varied(change))["median_error"]["belly"], 0.45)

    def test_the_score_is_a_probability(self):
        result = evaluate(DATA / "val/labels.csv", "--criterion", "head", "--threshold", "0.3")
        found = result["all_alarms"]["recall"] * result["cats"]
        lines = json_lines(fctf("detect", DATA / "val", "--threshold", "0.3").stdout)
        self.assertAlmostEqual(sum(cat["score"] for line in lines for cat in line["cats"]) / found, 1, delta=0.07)

    def test_eval_agrees_with_the_independent_scorer(self):
        for name, criteria in (("val", ("pose", "pose-loose", "head")), ("val-wild", ("body", "presence"))):
            with open(DATA / name / "labels.csv") as file:
                pictures = {DATA / name / row["image"] for row in csv.DictReader(file)}
            alarms = self.write("alarms.jsonl", fctf("detect", *pictures, "--threshold", "0").stdout)
            for criterion in criteria:
                options = (DATA / name / "labels.csv", "--criterion", criterion)
                theirs = json.loads(run(SHARED / "tools/score", *options, alarms, "--json").stdout)
                ours = evaluate(*options)
                errors, their_errors = ours.pop("median_error"), theirs.pop("median_error")
                self.assertEqual(errors.keys(), their_errors.keys())
                for part, error in their_errors.items():
                    self.assertAlmostEqual(errors[part], error, delta=0.06 if part == "tilt" else 0.0011)
                self.assertEqual(ours, theirs)


@needs_photos
class Teaching(InFolder):
    def taught(self, labels):
        fctf("train", labels, "--from", "default", "-o", self.folder / "mine.fctf")
        return "--model", self.folder / "mine.fctf", "--threshold", "0.5"

    def test_the_cat_on_the_food_bag_is_unlearnt_and_other_cats_are_kept(self):
        options = self.taught(DATA / "feeder/early.csv")
        result = evaluate(DATA / "feeder/later.csv", "--criterion", "presence", *options)["all_alarms"]
        self.assertLessEqual(result["false_alarms"], 0.03, "two cats get a second box; the bag gave 0.3")
        self.assertGreaterEqual(result["recall"], 0.92)
        before, after = (evaluate(DATA / "val-wild/labels.csv", *own)["all_alarms"] for own in (options[2:], options))
        self.assertGreaterEqual(after["recall"], before["recall"] - 0.01)

    def test_names(self):
        options = self.taught(DATA / "val-wild/names-early.csv")
        names = evaluate(DATA / "val-wild/names-later.csv", *options)["names"]
        self.assertGreaterEqual(names["right"], 0.8)
        self.assertLessEqual(names["wrong"], 0.04)
        lines = json_lines(fctf("detect", DATA / "val-wild/streets", *options).stdout)
        self.assertLessEqual(statistics.mean("name" in cat for line in lines for cat in line["cats"]), 0.12)
        for clip in ("people-room", "dog-meadow"):
            visits = fctf("scan", DATA / f"videos/{clip}.mp4", "--out", self.folder / clip, *options).stdout
            self.assertEqual(visits, "", "teaching names must not make cats of people or dogs")


def is_found(row, lines):
    x, y, radius = (float(row[f"head_{part}"]) for part in ("x", "y", "radius"))
    return any(math.dist((x, y), (head["x"], head["y"])) < radius / 2 and 2 / 3 < head["radius"] / radius < 1.5
               for head in (cat["head"] for cat in lines[int(row["frame"])]["cats"]))


@needs_photos
class Video(InFolder):
    def test_the_head_is_followed_through_each_clip(self):
        for clip, least in (("room-approach", 0.97), ("feeder-cam", 0.95), ("kitchen-day", 0.95), ("chair-jump", 0.85)):
            lines = json_lines(launch(f"filesrc location={DATA}/videos/{clip}.mp4 ! decodebin ! fctfdetect ! "
                                      "fctflog ! fctfoverlay ! videoconvert ! fakesink").stdout)
            with open(DATA / "videos/heads.csv") as file:
                heads = [row for row in csv.DictReader(file) if row["video"] == f"{clip}.mp4"]
            self.assertGreaterEqual(statistics.mean(is_found(row, lines) for row in heads), least, clip)

    def test_a_cat_that_has_gone_leaves_at_any_frame_rate(self):
        for interval in (1, 30):
            lines = json_lines(launch(f"filesrc location={DATA}/videos/kitchen-day.mp4 ! decodebin ! "
                                      f"fctfdetect interval={interval} ! fctflog ! fakesink").stdout)
            self.assertEqual([event["type"] for line in lines for event in line["events"]], ["enter", "leave"])
            leave = next(event for line in lines for event in line["events"] if event["type"] == "leave")
            self.assertAlmostEqual(leave["duration"], 4.4, delta=0.7, msg="it jumps down after 4.5 s")

    def test_each_cat_enters_once_and_is_followed_and_nothing_else_is(self):
        # The share of each clip that shows its cat. A second one lies at the edge of 13 frames of room-approach.
        clips = {"room-approach": 1, "feeder-cam": 1, "chair-jump": 1, "kitchen-day": 0.3, "kitchen-night-ir": 0.5,
                 "street-night-ir": 1, "people-room": 0, "dog-meadow": 0}
        changes = ("identity", "videorate ! video/x-raw,framerate=2/1", "videoflip video-direction=90r",
                   "videoflip video-direction=180")
        for (clip, share), change in itertools.product(clips.items(), changes):
            # The model's card lists what is worse on a camera's side.
            sideways = change.endswith("90r")
            with self.subTest(clip=clip, change=change):
                lines = json_lines(launch(f"filesrc location={DATA}/videos/{clip}.mp4 ! decodebin ! {change} ! "
                                          "fctfdetect ! fctflog ! fakesink").stdout)
                events = [event["type"] for line in lines for event in line["events"]]
                self.assertEqual(events.count("enter"), events.count("leave"))
                visits = {"room-approach": (1, 2), "people-room": (0, 1) if sideways else (0,)}
                self.assertIn(events.count("enter"), visits.get(clip, (int(share > 0),)))
                if share:
                    showing = lines[:int(share * (len(lines) - 1))]
                    self.assertGreaterEqual(statistics.mean(bool(line["cats"]) for line in showing),
                                            0.85 if sideways else 0.89)
