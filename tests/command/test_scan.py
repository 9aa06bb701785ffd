"""fctf scan and fctf merge."""
import json
import os
import re
import shutil
import signal

from PIL import Image

from support import fctf, json_lines, make_video, run
from video_support import CAT, FLOOR, NO_CAT, SHELF, TOY_MODEL, WithProcesses, streams_of


def ffmpeg(*arguments):
    run("ffmpeg", "-v", "error", *arguments)
    return arguments[-1]


def frames_of(video):
    """A checksum of each decoded frame."""
    return re.findall(r"\w{32}$", run("ffmpeg", "-v", "error", "-i", video, "-an", "-vsync", 0, "-f", "framemd5",
                                      "-").stdout, re.MULTILINE)


class Scan(WithProcesses):
    def scan(self, *arguments, out=None, **options):
        return fctf("scan", *arguments, "--model", TOY_MODEL, "--out", out or self.out,
                    env=os.environ | {"TZ": "EET-2"}, **options)

    def video(self, name, *parts, sound=False):
        """With a key frame every second, reordered frames, and no two frames alike."""
        plain = make_video(self.folder / ".plain" / f"{os.urandom(4).hex()}.mp4", *parts, sound=sound)
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return ffmpeg("-i", plain, "-vf", "noise=alls=2:allf=t", "-c:v", "libx264", "-preset", "superfast", "-crf", 15,
                      "-g", 10, "-sc_threshold", 0, self.folder / name)

    def assert_times(self, *expected, folder=None):
        visits = self.visits(folder)
        self.assertEqual(len(visits), len(expected), visits)
        for visit, (start, duration) in zip(visits, expected):
            self.assertAlmostEqual(visit["start"], start, delta=0.3)
            self.assertAlmostEqual(visit["duration"], duration, delta=0.4)

    def files(self):
        return {path: path.read_bytes() for path in self.out.glob("*/*") if path.parent.name != "views"}

    def test_each_visit_has_a_line_a_picture_of_the_cat_and_a_copied_clip_with_sound(self):
        video = self.video("day.mp4", (NO_CAT, 6), (CAT, 2), (NO_CAT, 12), (CAT, 1), sound=True)
        done = self.scan(video, "--zone", FLOOR, "--zone", SHELF)
        self.assert_times((6, 2), (20, 1))
        self.assertEqual(json_lines(done.stdout), self.visits())
        first, second = self.visits()
        self.assertEqual((first["source"], list(first["zones"]), first["time"]), (str(video), ["floor"], None))
        self.assertAlmostEqual(first["zones"]["floor"], 2, delta=0.4)
        shots = fctf("detect", "--model", TOY_MODEL, self.out / first["snapshot"], self.out / second["snapshot"])
        self.assertEqual([len(line["cats"]) for line in json_lines(shots.stdout)], [1, 1])
        streams = streams_of(self.out / first["clip"])
        self.assertEqual(list(streams), ["h264", "aac"])
        for seconds in streams.values():
            self.assertAlmostEqual(seconds, 8.5, delta=1)
        skipped = round(10 * (first["start"] - first["clip_start"]))
        self.assertEqual(frames_of(self.out / first["clip"])[:70], frames_of(video)[skipped:skipped + 70])

    def test_other_containers_and_codecs(self):
        video = self.video("a.mp4", (NO_CAT, 1), (CAT, 2), (NO_CAT, 1), sound=True)
        for name, codec, *options in (("b.mkv", "h264", "-c", "copy"), ("c.ts", "h264", "-c", "copy"),
                                      ("d.avi", "h264", "-c:v", "mjpeg", "-q:v", 2, "-c:a", "pcm_alaw"),
                                      ("e.avi", "h264", "-c:v", "rawvideo"),
                                      ("h.mov", "h264", "-c:v", "copy", "-c:a", "pcm_s16le", "-ac", 6),
                                      ("g.webm", "h264", "-deadline", "realtime"),
                                      ("f.mp4", "hevc", "-c:v", "libx265", "-preset", "ultrafast", "-crf", 15)):
            with self.subTest(name):
                out = self.folder / f"{name}-out"
                self.scan(ffmpeg("-i", video, *options, self.folder / name), out=out)
                self.assert_times((1, 2), folder=out)
                streams = streams_of(out / self.visits(out)[0]["clip"])
                self.assertEqual(list(streams), [codec, "aac"])
                self.assertAlmostEqual(streams[codec], 4, delta=0.4)

    def test_a_phones_video_gives_upright_results(self):
        sideways = ffmpeg("-i", self.video("a.mp4", (CAT, 1)), "-vf", "transpose=cclock", "-crf", 15,
                          self.folder / "b.mp4")
        self.scan(ffmpeg("-i", sideways, "-c", "copy", "-metadata:s:v", "rotate=270", self.folder / "phone.mp4"),
                  "--zone", FLOOR)
        [visit] = self.visits()
        self.assertEqual(list(visit["zones"]), ["floor"])
        left, top, right, bottom = visit["box"]
        self.assertTrue(left < 150 / 320 < right and top < 80 / 240 < bottom, visit)
        frame = ffmpeg("-i", self.out / visit["clip"], "-frames", 1, self.folder / "frame.png")
        for line in json_lines(fctf("detect", "--model", TOY_MODEL, self.out / visit["snapshot"], frame).stdout):
            self.assertAlmostEqual(line["cats"][0]["head"]["y"], 80, delta=10)

    def test_every_cat_of_a_crowd_has_a_picture_and_they_share_a_clip(self):
        crowd = Image.new("RGB", (1280, 720))
        for place in range(12):
            crowd.paste(Image.open(CAT), (place % 4 * 320, place // 4 * 240))
        crowd.save(self.folder / "crowd.png")
        self.scan(make_video(self.folder / "crowd.mp4", (self.folder / "crowd.png", 2)))
        self.assertEqual([len({visit[key] for visit in self.visits()}) for key in ("snapshot", "clip")], [12, 1])

    def test_a_visit_runs_across_a_recorders_files_but_not_across_a_gap_or_to_another_camera(self):
        arrives, leaves = self.video("a.mp4", (NO_CAT, 2), (CAT, 3)), self.video("b.mp4", (CAT, 2), (NO_CAT, 3))
        night = self.folder / "night"
        for video, name in ((arrives, "2027-03-01/door_20270301_235955"), (leaves, "2027-03-02/door_20270302_000000"),
                            (arrives, "yard_2027-03-01T10:00:00"), (leaves, "yard_2027-03-01T10:00:30"),
                            (arrives, "z_20270301120000_cam1"), (leaves, "z_20270301120005_cam2")):
            (night / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(video, night / f"{name}.mp4")
        self.scan(night, "--threads", 1)
        self.assert_times((2, 5), (2, 3), (0, 2), (2, 3), (0, 2))
        self.assertEqual(self.visits()[0]["time"], "2027-03-01T21:59:57.000Z")
        self.assertAlmostEqual(streams_of(self.out / self.visits()[0]["clip"])["h264"], 10, delta=0.4)

    def test_numbered_files_are_joined_only_if_the_picture_goes_on(self):
        self.video("all/rec001.mp4", (CAT, 2))
        second = self.video("all/rec002.mp4", (CAT, 2))
        ffmpeg("-i", second, "-vf", "eq=brightness=0.1", "-crf", 15, self.folder / "all/rec003.mp4")
        self.scan(self.folder / "all")
        self.assert_times((0, 4), (0, 2))

    def test_the_containers_time_is_used(self):
        self.scan(ffmpeg("-i", self.video("a.mp4", (NO_CAT, 1), (CAT, 1)), "-c", "copy", "-metadata",
                         "creation_time=2024-03-01T06:30:00Z", self.folder / "b.mp4"))
        self.assertEqual(self.visits()[0]["time"], "2024-03-01T06:30:01.000Z")

    def test_a_pixel_phones_names_are_in_utc(self):
        self.scan(self.video("PXL_20240301_063000123.mp4", (CAT, 1)))
        self.assertEqual(self.visits()[0]["time"], "2024-03-01T06:30:00.000Z")

    def test_a_bare_stream_is_found_in_a_folder_and_known_again_when_that_has_moved(self):
        self.video("card/video.h264", (CAT, 1))
        self.scan(self.folder / "card")
        self.scan((self.folder / "card").rename(self.folder / "archive"))
        self.assertEqual(len(self.visits()), 1)

    def test_bad_files_are_reported_and_odd_names_stay_text(self):
        video = self.video("a.mp4", (CAT, 1), (NO_CAT, 9))
        names = ["cam-10:30.mp4", "</script><!--\"' $(false) ! #%.mp4", os.fsdecode(b"\xff\n.mp4")]
        for name in names:
            self.write(f"all/{name}", video.read_bytes())
        whole = ffmpeg("-i", video, "-c", "copy", "-movflags", "faststart", self.folder / "b.mp4").read_bytes()
        bad = [self.write("all/words.mp4", "words"), self.write("all/empty.mkv", ""), self.folder / "gone.mp4",
               self.write("all/no-index.mp4", video.read_bytes()[:9000]),
               self.write("all/cut.mp4", whole[:len(whole) // 2]),
               ffmpeg("-f", "lavfi", "-t", 1, "-i", "sine", self.folder / "all/tone.mp4")]
        done = self.scan(self.folder / "all", self.folder / "gone.mp4", status=1)
        for path in bad:
            self.assertEqual(done.stderr.count(f"{path}: "), 1, done.stderr)
        expected = {f"{self.folder}/all/{name}" for name in (*names[:2], "\N{REPLACEMENT CHARACTER}\n.mp4", "cut.mp4")}
        self.assertEqual({visit["source"] for visit in self.visits()}, expected)
        data = re.search(r'type="application/json">([^<]*)</script>', (self.out / "index.html").read_text())[1]
        self.assertEqual(json.loads(data)["visits"], self.visits())
        self.assertTrue(all(visit["clip"] and visit["snapshot"] for visit in self.visits()))

    def test_a_second_run_does_only_what_is_new_and_replaces_nothing(self):
        self.out = self.folder / "all/results"
        self.video("all/monday/cam.mp4", (CAT, 1))
        self.write("all/results/clips/cam_00h00m00s.mp4", self.video("mine.mp4", (NO_CAT, 1)).read_bytes())
        self.scan(self.folder / "all")
        before = self.files()
        self.video("all/tuesday/cam.mp4", (CAT, 2))
        self.assertEqual(len(json_lines(self.scan(self.folder / "all").stdout)), 1)
        self.assert_times((0, 1), (0, 2))
        self.assertLess(before.items(), self.files().items())
        self.assertEqual([visit["clip"] for visit in self.visits()], [f"clips/cam_00h00m00s-{n}.mp4" for n in (2, 3)])
        self.assertIn("other settings", self.scan(self.folder / "all", "--zone", FLOOR, status=1).stderr)
        page = self.write("site/index.html", "precious")
        self.scan(self.folder / "all", out=page.parent, status=1)
        self.assertEqual([path.read_text() for path in page.parent.iterdir()], ["precious"])

    def test_a_run_that_is_stopped_or_killed_goes_on_to_the_same_result(self):
        video = ffmpeg("-stream_loop", 39, "-i", self.video("a.mp4", (NO_CAT, 5), (CAT, 2), (NO_CAT, 8)), "-c", "copy",
                       self.folder / "long.mp4")
        for ending, status in ((signal.SIGINT, 1), (signal.SIGKILL, -signal.SIGKILL)):
            found = len(self.visits())
            scan = self.start(os.environ["FCTF_COMMAND"], "scan", video, "--model", TOY_MODEL, "--out", self.out)
            self.wait_until(lambda: scan.output.stat().st_size > 0)
            scan.send_signal(ending)
            self.assertEqual(scan.wait(60), status)
            self.assertTrue(found < len(self.visits()) < 40)
        self.scan(video)
        self.assert_times(*((5 + 15 * turn, 2) for turn in range(40)))
        self.assertEqual(set(self.files()),
                         {self.out / visit[key] for visit in self.visits() for key in ("clip", "snapshot")})
        self.assertTrue(all(3 <= visit["clip_start"] <= 4 for visit in self.visits()))

    def test_the_annotated_video_and_the_reel(self):
        video = self.video("day.mp4", (CAT, 1), (NO_CAT, 14), (CAT, 1), sound=True)
        self.scan(video, "--annotate", "--reel")
        streams = streams_of(self.out / "annotated/day.mp4")
        self.assertEqual({codec: round(seconds) for codec, seconds in streams.items()}, {"h264": 16, "aac": 16})
        frame = Image.open(ffmpeg("-ss", 0.5, "-i", self.out / "annotated/day.mp4", "-frames", 1,
                                  self.folder / "a.png"))
        self.assertGreater(sum(max(pixel) - min(pixel) > 60 for pixel in frame.getdata()), 200)
        self.assertAlmostEqual(streams_of(self.out / "reels/reel.mp4")["h264"], 6, delta=0.8)

    def test_the_results_of_parallel_runs_merge_into_one_page(self):
        videos = [self.video(name, (CAT, 1)) for name in ("a b.mp4", "c.mp4")]
        run("parallel", "--quote", os.environ["FCTF_COMMAND"], "scan", "{}", "--model", TOY_MODEL, "--out",
            self.folder / "parts/{#}", ":::", *videos)
        for _twice in range(2):
            fctf("merge", *sorted(self.folder.glob("parts/*")), "--out", self.out)
        self.assertEqual([visit["source"] for visit in self.visits()], [str(video) for video in videos])
        for visit in self.visits():
            self.assertIn("h264", streams_of(self.out / visit["clip"]))
            self.assertIn(visit["snapshot"], (self.out / "index.html").read_text())

    def test_each_command_points_to_the_one_that_fits(self):
        self.assertIn("fctf scan", fctf("detect", self.write("clip.mp4", "words"), status=1).stderr)
        self.assertIn("fctf detect", self.scan(CAT, status=1).stderr)
        self.assertRegex(self.scan("rtsp://me:secret@127.0.0.1/", status=1).stderr, "^(?!.*secret).*fctf watch")
