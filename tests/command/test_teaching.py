"""Teaching names and rooms, from photos and clips."""
import json

from PIL import Image
from support import ROOT, SAMPLE, InFolder, fctf, json_lines, launch, make_video


class Teach(InFolder):
    def setUp(self):
        super().setUp()
        self.model = self.folder / "mine.fctf"
        self.kitten = self.folder / "tom/a.png"
        self.kitten.parent.mkdir()
        Image.open(ROOT / "examples/kitten.jpg").resize((400, 300)).save(self.kitten)
        Image.new("RGB", (400, 300), "grey").save(self.folder / "tom/wall.png")

    def names_in(self, *pictures):
        lines = json_lines(fctf("detect", *pictures, "--model", self.model).stdout)
        return [cat.get("name") for line in lines for cat in line["cats"]]

    def test_names_from_photos_and_a_clip_reach_pictures_events_and_eval(self):
        name = '=Zoë, "the tabby"'
        clip = make_video(self.folder / "zoe/clip.mp4", (SAMPLE, 1), size="452x300")
        self.assertRegex(fctf("import", "--name", "Tom", "tom", "-o", "tom.csv", cwd=self.folder).stderr,
                         "wall.png: left out, as no cat")
        fctf("import", "--name", name, "zoe", "-o", "zoe.csv", cwd=self.folder)
        fctf("train", "tom.csv", "zoe.csv", "--from", "default", "-o", self.model, cwd=self.folder)
        self.assertEqual(self.names_in(ROOT / "examples/kitten.jpg") + self.names_in(SAMPLE), ["Tom", name])
        lines = json_lines(launch(f"filesrc location={clip} ! decodebin ! fctfdetect model={self.model} ! "
                                  "fctflog ! fakesink").stdout)
        self.assertEqual([(event["type"], event["name"]) for line in lines for event in line["events"]],
                         [("enter", name), ("leave", name)])
        result = json.loads(fctf("eval", self.folder / "zoe.csv", "--model", self.model, "--json").stdout)["names"]
        self.assertEqual((result["right"], result["wrong"]), (1, 0))

    def test_one_name_means_my_cat_or_another_and_a_first_release_model_can_learn_it(self):
        fctf("import", "--name", "Tom", self.kitten, "-o", self.folder / "tom.csv")
        fctf("train", self.folder / "tom.csv", "--from", "default", "-o", self.model)
        self.assertEqual(self.names_in(self.kitten) + self.names_in(SAMPLE), ["Tom", None])
        fctf("train", self.folder / "tom.csv", "--from", ROOT / "tests/stored/format-1.fctf", "-o", self.model)
        self.assertRegex(fctf("inspect", self.model).stdout, r"decoys .*\n(.*\n)*names +Tom")

    def test_frames_of_a_clip_never_replace_others_and_a_bad_clip_leaves_nothing(self):
        clip = make_video(self.folder / "room.mp4", (self.folder / "tom/wall.png", 1))
        labels, frames = self.folder / "room.csv", self.folder / "room-frames"
        for count in (10, 20):
            labels.unlink(missing_ok=True)
            fctf("import", "--cat-free", clip, "-o", labels)
            self.assertEqual(len(list(frames.glob("*/*.jpg"))), count)
        self.assertIn("10 have no cat; 1 sequences", fctf("inspect", labels).stdout)
        log = fctf("import", "--name", "Tom", clip, self.write("bad.mp4", "no video"), "-o", self.folder / "no.csv",
                   status=1).stderr
        self.assertRegex(log, "(?s)bad.mp4: .*room.mp4: left out, as no cat")
        self.assertEqual(list(self.folder.glob("no*")), [])
