import csv
import json
import os
import subprocess

from PIL import Image
from support import SAMPLE, InFolder, fctf, json_lines, run

PHOTO = SAMPLE.read_bytes()


class Usage(InFolder):
    def test_each_command_has_help(self):
        for command, option in (("detect", "--draw"), ("train", "--recipe"), ("eval", "--criterion"),
                                ("import", "--cat-free"), ("inspect", "--feature")):
            self.assertIn(command, fctf("--help").stdout)
            self.assertIn(option, fctf(command, "--help").stdout)

    def test_mistakes_exit_with_a_message(self):
        self.assertIn("subcommand", fctf(status=2).stderr)
        self.assertIn("--treshold", fctf("detect", SAMPLE, "--treshold", status=2).stderr)
        self.assertIn("from 0 to 1", fctf("detect", SAMPLE, "--threshold", "50", status=1).stderr)
        self.assertIn("gone.fctf: No such file", fctf("detect", SAMPLE, "--model", "gone.fctf", status=1).stderr)


class Detect(InFolder):
    def test_prints_one_line_a_picture(self):
        done = fctf("detect", SAMPLE)
        [line] = json_lines(done.stdout)
        self.assertEqual((line["image"], line["width"], line["height"]), (str(SAMPLE), 451, 300))
        [cat] = line["cats"]
        self.assertAlmostEqual(cat["head"]["x"], 235, delta=40)
        self.assertEqual(done.stderr, "")

    def test_reports_unreadable_pictures_and_does_the_rest(self):
        for name, data in (("a.png", PHOTO), ("b.jpg", b"words"), ("c.png", PHOTO[:5000]), ("d.png", b""),
                           ("sub/E.PNG", PHOTO), ("notes.txt", b""), ("._a.png", b"")):
            self.write(name, data)
        done = fctf("detect", self.folder, "gone.jpg", status=1)
        self.assertEqual([os.path.basename(line["image"]) for line in json_lines(done.stdout)], ["a.png", "E.PNG"])
        errors = [line for line in done.stderr.splitlines() if line.startswith("fctf: ")]
        self.assertEqual([os.path.basename(line.split(": ")[1]) for line in errors],
                         ["b.jpg", "c.png", "d.png", "gone.jpg"])

    def test_drawings_replace_neither_each_other_nor_a_picture(self):
        first, second = self.write("a/cat.png", PHOTO), self.write("b/cat.png", PHOTO)
        fctf("detect", first, second, "--draw", self.folder / "out")
        self.assertEqual(sorted(os.listdir(self.folder / "out")), ["cat-2.png", "cat.png"])
        self.assertIn("would overwrite", fctf("detect", first.parent, "--draw", first.parent, status=1).stderr)
        self.assertEqual(first.read_bytes(), PHOTO)
        self.assertIn("would overwrite", fctf("detect", first, "--model", second, "--draw", second.parent,
                                              status=1).stderr)

    def test_drawings_stay_apart_when_links_join_their_folders(self):
        for folder in "ab":
            self.write(f"in/{folder}/cat.png", PHOTO)
        (self.folder / "out/a").mkdir(parents=True)
        (self.folder / "out/b").symlink_to("a")
        fctf("detect", "in", "--draw", "out", cwd=self.folder)
        self.assertEqual(sorted(os.listdir(self.folder / "out/a")), ["cat-2.png", "cat.png"])

    def test_any_name_gives_valid_json(self):
        picture = self.write(os.fsdecode(b"\"<b>\\'\n\xff.png"), PHOTO)
        fctf("detect", self.write("a" * 251 + ".png", PHOTO), "--draw", self.folder / "long")
        [line] = json_lines(fctf("detect", picture.name, "--draw", "out", cwd=self.folder).stdout)
        self.assertEqual(line["image"], "\"<b>\\'\n\N{REPLACEMENT CHARACTER}.png")
        self.assertEqual(os.listdir(self.folder / "out"), [picture.name])

    def test_earlier_drawings_are_not_searched_again(self):
        self.write("cat.png", PHOTO)
        for _ in range(2):
            self.assertEqual(len(json_lines(fctf("detect", ".", "--draw", "out", cwd=self.folder).stdout)), 1)

    def test_a_full_disk_is_a_failure(self):
        with open("/dev/full", "w") as full:
            done = subprocess.run([os.environ["FCTF_COMMAND"], "detect", SAMPLE], stdout=full, stderr=subprocess.PIPE)
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"No space left", done.stderr)


class Outputs(InFolder):
    def setUp(self):
        super().setUp()
        self.write("new/cat.png", PHOTO)
        Image.open(SAMPLE).save(self.folder / "new/cat.jpg")
        self.write("labels.csv", "image,body_left,body_top,body_right,body_bottom\nnew/cat.png,9,9,60,60\nnew/cat.jpg")

    def test_a_rerun_replaces_its_own(self):
        self.write("curve.csv", "")
        for _ in range(2):
            fctf("detect", "new", "--draw", "out", cwd=self.folder)
            fctf("inspect", "labels.csv", "--draw", "out", "--frames", cwd=self.folder)
            done = fctf("eval", "labels.csv", "--report", "report.html", "--curve", "curve.csv", cwd=self.folder)
        self.assertEqual(sorted(os.listdir(self.folder / "out")), ["cat.jpg", "cat.png"])
        self.assertIn("criterion body", done.stdout)
        self.assertIn("Body size", (self.folder / "report.html").read_text())

    def test_nothing_replaces_what_fctf_did_not_make(self):
        other = self.write("album/cat.png", PHOTO)
        for command in (("detect", "new", "--draw", "album"), ("inspect", "labels.csv", "--draw", "album"),
                        ("eval", "labels.csv", "--report", other), ("eval", "labels.csv", "--curve", other),
                        ("train", "labels.csv", "-o", other)):
            self.assertIn("would overwrite", fctf(*command, cwd=self.folder, status=1).stderr)
            self.assertEqual((os.listdir(other.parent), other.read_bytes()), (["cat.png"], PHOTO))


class Import(InFolder):
    def imported(self, *arguments, status=0):
        """Gives each row's picture and left side, and what the command said."""
        output = self.folder / "labels.csv"
        output.unlink(missing_ok=True)
        done = fctf("import", *arguments, "-o", output, cwd=self.folder, status=status)
        with open(output, newline="") as file:
            return [(row["image"], row["body_left"]) for row in csv.DictReader(file)], done.stderr

    def coco(self, name, category, pictures, boxes):
        self.write(f"annotations/{name}.json", json.dumps({
            "images": [{"id": picture, "file_name": f"{picture}.png"} for picture in pictures],
            "annotations": [{"image_id": key, "category_id": 1, "bbox": box} for key, box in boxes.items()],
            "categories": [{"id": 1, "name": category}]}))

    def test_a_whole_coco_folder_makes_no_cat_background(self):
        for name in ("val/a", "val/b", "val/c", "train/d"):
            self.write(f"{name}.png", PHOTO)
        self.coco("instances_val", "cat", "abc", {"a": [5, 5, 50, 50], "b": [5, 5, 0, 0]})
        self.coco("person_keypoints_val", "person", "abc", {"a": [9, 9, 9, 9]})
        self.write("annotations/captions_val.json", '{"images": [], "annotations": [{"caption": "[a \\" cat"}]}')
        rows, said = self.imported("annotations")
        self.assertEqual(rows, [("val/a.png", "5.00"), ("val/c.png", "")])
        self.assertIn("b.png: left out", said)
        self.coco("person_keypoints_train", "person", "d", {})
        self.write("annotations/instances_train.json", '{"images": [')
        self.assertEqual(self.imported("annotations", status=1)[0], rows)

    def test_a_yolo_set_as_it_comes(self):
        for name, text in (("a", "0 0.5 0.5 1 1\n"), ("b", ""), ("c", "cat 0.5 0.5 1 1\n")):
            self.write(f"set/images/train/{name}.png", PHOTO)
            self.write(f"set/labels/train/{name}.txt", text)
        for name, text in (("data.yaml", "names: [cat]"), ("README.txt", "2 cats"), ("train.txt", "images/train/a.png"),
                           ("notes.txt", ""), ("images/train/unlabelled.png", PHOTO)):
            self.write(f"set/{name}", text)
        rows, said = self.imported("set", status=1)
        self.assertEqual(rows, [("set/images/train/a.png", "0.00"), ("set/images/train/b.png", "")])
        self.assertEqual(said.count("fctf: "), 1)
        self.assertIn('c.txt: line 1: "cat" is not a number', said)

    def test_what_is_imported_can_be_read(self):
        self.write("room/a\\b.png", PHOTO)
        Image.open(SAMPLE).save(self.folder / "whole.jpg")
        self.write("room/cut.jpg", (self.folder / "whole.jpg").read_bytes()[:9000] + b"\xff\xd9")
        rows, said = self.imported("--cat-free", "room", "--sequence", "=cmd()", status=1)
        self.assertEqual(rows, [("room/a\\b.png", "")])
        self.assertIn("cut.jpg: the picture is damaged", said)
        self.assertNotIn(",=", (self.folder / "labels.csv").read_text())
        fctf("inspect", self.folder / "labels.csv")


class Inks(InFolder):
    def test_a_cmyk_jpeg_shows_the_same_cat(self):
        Image.open(SAMPLE).convert("CMYK").save(self.folder / "inks.jpg", quality=95)
        [rgb], [cmyk] = (line["cats"] for line in json_lines(fctf("detect", SAMPLE, self.folder).stdout))
        self.assertAlmostEqual(cmyk["head"]["x"], rgb["head"]["x"], delta=0.1 * rgb["head"]["radius"])


class Linking(InFolder):
    def test_the_library_and_plugin_load_no_opencv(self):
        libraries = run("ldd", os.environ["FCTF_PLUGIN"]).stdout
        self.assertIn("libfctf", libraries)
        self.assertNotIn("opencv", libraries)
