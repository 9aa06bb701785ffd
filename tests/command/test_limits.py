"""Input past a limit is refused within 200 MB and a few seconds of processor time. docs/limits.md states them."""
import json
import os
import resource
import struct
import sys
import zlib

from support import SAMPLE, InFolder, fctf, json_lines, run

MB = 1 << 20


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (200 * MB, 200 * MB))
    resource.setrlimit(resource.RLIMIT_CPU, (5, 5))


def headers_of(width, height):
    """Each format's announcement of that size, with no pixels."""
    png = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    tags = ((256, width), (257, height), (258, 8), (259, 5), (262, 1), (273, 8), (279, 1))
    return {
        "a.png": b"\x89PNG\r\n\x1a\n\0\0\0\x0d" + png + struct.pack(">I", zlib.crc32(png)) + b"\0\0\0\1IDAT" + bytes(5),
        "a.jpg": b"\xff\xd8\xff\xc0" + struct.pack(">HBHH", 11, 8, height, width) +
                 bytes.fromhex("01011100 ffda0008 01010000 3f00 ffd9"),
        "a.tif": b"II*\0\x08\0\0\0\x07\0" + b"".join(struct.pack("<HHII", tag, 4, 1, n) for tag, n in tags) + bytes(4),
        "a.bmp": b"BM" + struct.pack("<IIIIiiHH", 0, 0, 54, 40, width, height, 1, 24) + bytes(24),
        "a.pgm": b"P5 %d %d 255\n" % (width, height)}


class Limits(InFolder):
    def check_refusal(self, cause, file, *arguments):
        # OpenBLAS, where it stands in for the BLAS that OpenCV links, reserves memory for each core.
        done = fctf(*arguments, status=1, preexec_fn=cap, cwd=self.folder, env=os.environ | {"OMP_NUM_THREADS": "1"})
        self.assertRegex(done.stderr, f"{file.name}: .*{cause}")

    def sparse(self, name, size):
        path = self.write(name, "")
        os.truncate(path, size)
        return path

    def test_pictures(self):
        for width, height in ((32769, 1), (20000, 15001)):
            for name, header in headers_of(width, height).items():
                self.check_refusal(f"{width}x{height} pixels; the limits", self.write(name, header), "detect", name)

    def test_files(self):
        labels = self.write("labels.csv", f"image,head_x,head_y,head_radius\n{SAMPLE}\n")
        for name, limit, arguments in (("big.jpg", 1024 * MB, ["detect"]),
                                       ("big.fctf", 16 * MB, ["detect", SAMPLE, "--model"]),
                                       ("big.csv", 256 * MB, ["eval"]),
                                       ("big.json", 1024 * MB, ["import", "-o", "out.csv"]),
                                       ("big.toml", MB, ["train", labels, "-o", "out.fctf", "--recipe"])):
            self.check_refusal(f"limit of {limit // MB} MB", self.sparse(name, limit + 1), *arguments, name)

    def test_nesting(self):
        deep = "[" * 400_000 + "]" * 400_000
        for name, text, cause in (
                ("a.json", '{"imagePath": "a", "shapes": [{"points": [], "label": "", "shape_type": %s}]}' % deep,
                 "nested over the limit of 100"),
                ("a.xml", "<a>" * 400_000 + "</a>" * 400_000, "not PASCAL VOC")):
            self.check_refusal(cause, self.write(name, text), "import", name, "-o", "out.csv")
        for text, cause in (("a = " + deep, "nested"), ("a" + ".a" * 400_000 + " = 1", "full stops")):
            self.check_refusal(cause, self.write("a.toml", text), "train", "a.csv", "-o", "a", "--recipe", "a.toml")

    def test_cats_in_an_annotation(self):
        shapes = [{"label": label, "points": [[1, 1]]} for label in ("head", "belly")] * 20_000
        file = self.write("a.json", json.dumps({"imagePath": str(SAMPLE), "shapes": shapes}))
        self.check_refusal("limit of 1000 cats", file, "import", file, "-o", "out.csv")

    def test_a_coco_file_of_40_mb_fits_under_the_same_caps(self):
        outline = [[round(20 + i * 1.37, 2) for i in range(64)]]
        one = json.dumps({"image_id": 1, "category_id": 1, "bbox": [1, 2, 30, 40], "segmentation": outline})
        self.write("a.json", '{"images": [{"id": 1, "file_name": %s}], "annotations": [%s, %s], "categories": '
                   '[{"id": 1, "name": "dog"}, {"id": 2, "name": "cat"}]}' % (
                       json.dumps(str(SAMPLE)), ",".join([one] * (40 * MB // len(one))),
                       one.replace('"category_id": 1', '"category_id": 2')))
        fctf("import", "a.json", "-o", "out.csv", "--threads", 1, preexec_fn=cap, cwd=self.folder,
             env=os.environ | {"OMP_NUM_THREADS": "1"})
        self.assertIn("1.00,2.00,31.00,42.00", (self.folder / "out.csv").read_text())

    def test_frames(self):
        # Not gst-launch-1.0, which in 1.22 can hang on an error that comes before its main loop runs.
        play = """if True:
            import sys, gi
            gi.require_version("Gst", "1.0")
            from gi.repository import Gst
            Gst.init(None)
            pipeline = Gst.parse_launch(
                f"fakesrc num-buffers=1 ! video/x-raw,format=GRAY8,framerate=1/1,{sys.argv[1]} ! fctfdetect ! fakesink")
            pipeline.set_state(Gst.State.PLAYING)
            message = pipeline.get_bus().timed_pop_filtered(60 * Gst.SECOND, Gst.MessageType.ERROR)
            pipeline.set_state(Gst.State.NULL)
            sys.exit(message.parse_error()[0].message)"""
        for size, cause in (("width=32769,height=1", "could not link"),
                            ("width=20000,height=15001", "20000x15001 pixels; the limit")):
            done = run(sys.executable, "-c", play, size, status=1, preexec_fn=cap)
            self.assertIn(cause, done.stderr)

    def test_an_8k_picture_fits_under_the_same_caps(self):
        picture = self.write("8k.pgm", headers_of(7680, 4320)["a.pgm"] + bytes(range(256)) * (30 * 4320))
        done = fctf("detect", picture, "--threads", 2, preexec_fn=cap, env=os.environ | {"OMP_NUM_THREADS": "1"})
        self.assertEqual([(line["width"], line["cats"]) for line in json_lines(done.stdout)], [(7680, [])])
