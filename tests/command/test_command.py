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
