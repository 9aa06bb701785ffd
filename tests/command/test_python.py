"""The Python package, as the build leaves it."""
import dataclasses
import json
import os
import pickle
import sys
import threading
import tomllib
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from PIL import Image

import fctf
import support
from support import BUILD, ROOT, SAMPLE, InFolder, json_lines, launch, run

RGB = np.asarray(Image.open(SAMPLE).convert("RGB"))
BGR = RGB[..., ::-1].copy()
GREY = RGB[..., 1].copy()


class Package(InFolder):
    def assert_says(self, found, line):
        """Each of the JSON's fields is an attribute."""
        if isinstance(line, dict):
            for name, value in line.items():
                self.assert_says(getattr(found, name), value)
        elif isinstance(line, list):
            for item, value in zip(found, line, strict=True):
                self.assert_says(item, value)
        else:
            self.assertAlmostEqual(found, line, delta=0.051)

    def test_a_detector_finds_what_the_command_does(self):
        Image.fromarray(GREY).save(self.folder / "grey.png")
        toy = os.environ["FCTF_TOY_MODEL"]
        for model, picture in ((None, self.folder / "grey.png"), (toy, toy.replace("toy.fctf", "toy-cat.png"))):
            [line] = json_lines(support.fctf("detect", picture, *(("--model", model) if model else ())).stdout)
            cats = fctf.Detector(model).detect(Image.open(picture), order="rgb")
            self.assertEqual(len(cats), 1)
            self.assert_says(cats, line["cats"])
            self.assertEqual(pickle.loads(pickle.dumps(cats)), cats)

    def test_a_stream_reports_what_the_element_does(self):
        frame = GREY[:, :448]
        self.write("frames", frame.tobytes() * 4)
        lines = json_lines(launch(
            f"filesrc location={self.folder}/frames ! rawvideoparse format=gray8 width=448 height=300 framerate=10/1 ! "
            "fctfdetect source=door interval=2 zones=floor=0,0.5,1,0.5,1,1,0,1 ! fctflog ! fakesink").stdout)
        self.assertEqual(support.events_in(lines), ["enter", "zone-enter", "zone-leave", "leave"])
        for zones in ("floor=0,0.5,1,0.5,1,1,0,1", {"floor": [(0, 0.5), (1, 0.5), (1, 1), (0, 1)]}):
            stream = fctf.Stream(source="door", interval=2, zones=zones)
            reports = [stream.process(frame, i / 10, duration=0.1) for i in range(4)] + [stream.finish()]
            self.assert_says(reports, lines)
        self.assertEqual(json.loads(json.dumps(dataclasses.asdict(reports[0])))["cats"][0]["zones"], ["floor"])

    def test_regions_masks_and_restarts(self):
        for options, count in (({"region": (100, 0, 300, 300)}, 1), ({"region": (0, 0, 60, 300)}, 0),
                               ({"mask": np.array([[False, True, False]])}, 1),
                               ({"mask": np.array([[255, 9], [0, 9], [255, 9]], np.uint8).T[:1]}, 0)):
            self.assertEqual(len(fctf.Stream(**options).process(GREY).cats), count, options)
        stream = fctf.Stream()
        stream.process(GREY)
        stream.restart()
        self.assertEqual([(event.type, event.id) for event in stream.process(GREY).events],
                         [("leave", 1), ("enter", 2)])

    def test_every_layout_gives_the_same_cats(self):
        detect = fctf.Detector().detect
        cats = detect(BGR)
        self.assertEqual(len(cats), 1)
        self.assertEqual(detect(RGB, order="rgb"), cats)
        self.assertNotEqual(detect(RGB), cats)
        views = [RGB[..., ::-1], np.dstack([BGR, GREY]), BGR.repeat(2, 0).repeat(2, 1)[::2, ::2],
                 np.pad(BGR, ((5, 5), (7, 7), (0, 0)))[5:-5, 7:-7], BGR[::-1].copy()[::-1], BGR.astype(np.uint16) * 257,
                 BGR.transpose(2, 0, 1).copy().transpose(1, 2, 0)]
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        for view in views:
            self.assertEqual(detect(view), cats, view.strides)
        self.assertLess(tracemalloc.get_traced_memory()[1], GREY.size / 2, "an array was copied")
        for view in (BGR[:, ::-1].copy()[:, ::-1], np.asfortranarray(BGR)):
            self.assertEqual(detect(view), cats, view.strides)
        self.assertEqual(detect(GREY[..., None]), detect(GREY))

    def test_drawing_paints_the_array_itself(self):
        report = fctf.Stream(zones="left=0,0,0.1,0,0.1,1,0,1").process(BGR)
        belly = report.cats[0].belly
        for order, found, zone in (("bgr", report, [0, 0, 255]), ("rgb", report.cats, [0, 0, 0])):
            image = np.zeros_like(BGR)
            fctf.draw(image, found, order=order, colour=(255, 0, 0))
            self.assertEqual(list(image[int(belly.y), int(belly.x)]), [0, 0, 255] if order == "bgr" else [255, 0, 0])
            self.assertEqual(list(image[200, 45]), zone)

    def test_mistakes_are_named(self):
        detect = fctf.Detector().detect
        for kind, words, call in (
                (fctf.Error, "gone.*: No such file", lambda: fctf.Detector(self.folder / os.fsdecode(b"gone\xff"))),
                (fctf.Error, "threshold", lambda: fctf.Detector(threshold=2)),
                (fctf.Error, '"door" needs', lambda: fctf.Stream(zones={"door": [(0, 0)]})),
                (fctf.Error, "empty", lambda: detect(GREY[:0])),
                (fctf.Error, "limits", lambda: detect(np.broadcast_to(np.uint8(0), (10**6, 10**6)))),
                (fctf.Error, "'bgr' or 'rgb'", lambda: detect(BGR, order="yuv")),
                (fctf.Error, "reversed", lambda: fctf.draw(BGR[:, ::-1], [])),
                (ValueError, "read-only", lambda: fctf.draw(RGB, [])),
                (TypeError, "mask", lambda: fctf.Stream(mask=BGR)),
                (TypeError, "float64", lambda: detect(BGR / 255)),
                (TypeError, r"\(3, 300, 451\)", lambda: detect(BGR.transpose(2, 0, 1))),
                (TypeError, "uint8", lambda: detect(None)),
                (TypeError, "uint8", lambda: detect("cat.jpg"))):
            self.assertRaisesRegex(kind, words, call)

    def test_other_threads_run_during_a_search(self):
        # No thread is now made to give way, so the other can only run if the search lets it.
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        detector, begun, ran = fctf.Detector(), threading.Event(), []
        threading.Thread(target=lambda: ran.append(begun.wait())).start()
        begun.set()
        self.assertTrue(any(detector.detect(BGR) and ran for _ in range(2000)))

    def test_threads_may_share_a_detector(self):
        detect = fctf.Detector().detect
        images = [BGR[:, 10 * i:] for i in range(8)] * 4
        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(detect, images)), list(map(detect, images)))

    def test_pip_would_install_the_whole_package_and_nothing_else(self):
        arguments = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["meson-python"]["args"]
        run("meson", "setup", self.folder, ROOT, *arguments["setup"])
        plan = json.loads((self.folder / "meson-info/intro-install_plan.json").read_text())
        files = {file["destination"] for group in plan.values() for file in group.values()
                 if f"--tags={file['tag']}" in arguments["install"]}
        self.assertEqual(files, {f"{{py_platlib}}/fctf/{file.name}" for file in (BUILD / "python/fctf").iterdir()
                                 if file.is_file()})
        self.assertNotIn("libfctf", run("readelf", "-d", fctf._native.__file__).stdout)
