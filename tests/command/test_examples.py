"""Runs the examples on cartoon cats, with the toy model."""
import contextlib
import http.server
import itertools
import json
import os
import select
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

from support import ROOT, SAMPLE, InFolder, events_in, json_lines, launch, make_video, run

EXAMPLES = ROOT / "examples"
TOY_MODEL = Path(os.environ["FCTF_TOY_MODEL"])
CAT, NO_CAT = TOY_MODEL.with_name("toy-cat.png"), TOY_MODEL.with_name("toy-empty.png")
os.environ["FCTF_OPTIONS"] = f"model={TOY_MODEL}"


def streams_of(video):
    streams = json.loads(run("ffprobe", "-v", "error", "-show_streams", "-of", "json", video).stdout)["streams"]
    return {stream["codec_type"]: float(stream["duration"]) for stream in streams}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Example(InFolder):
    def start(self, *command):
        process = subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                                   bufsize=0, start_new_session=True)
        self.addCleanup(self.kill, process)
        return process

    def kill(self, process):
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.communicate()

    def next_line(self, process):
        self.assertTrue(select.select([process.stdout], [], [], 60)[0], "no output")
        return process.stdout.readline().decode()

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)

    def webcam_lines(self):
        camera = (f"videotestsrc is-live=true num-buffers=20 ! video/x-raw,width=320,height=240 ! "
                  f"gdkpixbufoverlay location={CAT}")
        return run(EXAMPLES / "webcam.sh", env=os.environ | {"CAMERA": camera, "SCREEN": "fakevideosink"}).stdout


class Cameras(Example):
    def test_webcam(self):
        lines = json_lines(self.webcam_lines())
        self.assertEqual(events_in(lines), ["enter", "leave"])
        self.assertRegex(lines[0]["time"], r"^\d{4}-\d\d-\d\dT[\d:.]+Z$")

    def test_rtsp_survives_a_reboot(self):
        port = free_port()
        camera = (sys.executable, Path(__file__).with_name("rtsp_camera.py"), port, CAT)
        watcher = self.start(EXAMPLES / "rtsp-events.sh", f"rtsp://127.0.0.1:{port}/cat")
        for _boot in range(2):
            server = self.start(*camera)
            while "enter" not in (events := events_in(json_lines(self.next_line(watcher)))):
                self.assertEqual(events, ["leave"])
            self.kill(server)

    def mjpeg_camera(self, *pictures):
        """Serves four frames a second, and the last one until the viewer goes."""
        for picture in set(pictures):
            run("ffmpeg", "-v", "error", "-i", picture, "-q:v", 2, self.folder / f"{picture.stem}.jpg")
        frames = [(self.folder / f"{picture.stem}.jpg").read_bytes() for picture in pictures]

        class Camera(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=next\r\n\r\n")
                with contextlib.suppress(ConnectionError):
                    for frame in itertools.chain(frames, itertools.repeat(frames[-1])):
                        head = f"--next\r\nContent-Type: image/jpeg\r\nContent-Length: {len(frame)}\r\n\r\n"
                        self.wfile.write(head.encode() + frame + b"\r\n")
                        time.sleep(0.25)

        server = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Camera))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}/"

    def test_an_mjpeg_cameras_log_keeps_its_past_and_its_visits_through_ctrl_c(self):
        url = self.mjpeg_camera(CAT, CAT, *[NO_CAT] * 8, CAT)
        log = self.write("log.jsonl", '{"events": [{"type": "earlier"}]}\n')
        viewer = self.start("env", "-u", "http_proxy", *f"gst-launch-1.0 souphttpsrc location={url} ! multipartdemux ! "
                            f"jpegdec ! fctfdetect model={TOY_MODEL} leave-after=0.5 ! "
                            f"fctflog mode=events location={log} ! fakesink".split())
        self.wait_until(lambda: log.read_text().count('"enter"') == 2)
        viewer.send_signal(signal.SIGINT)
        viewer.communicate(timeout=60)
        self.assertEqual(events_in(json_lines(log.read_text())), ["earlier", "enter", "leave", "enter", "leave"])

    def test_a_command_runs_once_for_each_cat_that_enters(self):
        done = run(EXAMPLES / "on-enter.sh", "cat", input="Setting pipeline to PAUSED\n" + self.webcam_lines())
        self.assertEqual(events_in(json_lines(done.stdout)), ["enter"])

    def test_mqtt(self):
        port = free_port()
        self.start("/usr/sbin/mosquitto", "-c", self.write("broker.conf", f"listener {port} 127.0.0.1\n"
                                                                          "allow_anonymous true\n"))
        broker = ("-h", "127.0.0.1", "-p", port, "-t", "cats/enter")
        for _attempt in range(100):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        run(EXAMPLES / "on-enter.sh", "mosquitto_pub", *broker, "-l", "--retain", input=self.webcam_lines())
        self.assertEqual(events_in(json_lines(run("mosquitto_sub", *broker, "-C", 1, "-W", 30).stdout)), ["enter"])


class Files(Example):
    def two_visits(self, name):
        return make_video(self.folder / name, (NO_CAT, 2), (CAT, 1), (NO_CAT, 11), (CAT, 2))

    def test_an_annotated_video_keeps_its_sound(self):
        for sound in (True, False):
            video = make_video(self.folder / f"it's \"mine\" ! ({sound}).mp4", (CAT, 6), sound=sound)
            run(EXAMPLES / "annotate.sh", video, self.folder / "out")
            streams = streams_of(self.folder / "out" / f"{video.stem}-cats.mp4")
            self.assertEqual(sorted(streams), ["audio", "video"] if sound else ["video"])
            for seconds in streams.values():
                self.assertAlmostEqual(seconds, 6, delta=0.3)

    def test_phone_videos_and_photos_are_annotated_upright(self):
        sideways = self.folder / "sideways.jpg"
        run("ffmpeg", "-v", "error", "-i", CAT, "-vf", "transpose=cclock", "-q:v", 2, sideways)
        run("ffmpeg", "-v", "error", "-i", make_video(self.folder / "plain.mp4", (sideways, 1)), "-c", "copy",
            "-metadata:s:v", "rotate=270", self.folder / "video.mp4")
        exif = bytes.fromhex("ffe10022 457869660000 4d4d002a00000008 0001 011200030000000100060000 00000000")
        self.write("photo.jpg", b"\xff\xd8" + exif + sideways.read_bytes()[2:])
        for name in ("video.mp4", "photo.jpg"):
            run(EXAMPLES / "annotate.sh", self.folder / name, self.folder)
            output = self.folder / f"{Path(name).stem}-cats.mp4"
            first = json_lines(output.with_suffix(".jsonl").read_text())[0]
            self.assertEqual((first["width"], len(first["cats"])), (320, 1), name)
            self.assertNotIn("rotation", run("ffprobe", "-v", "error", "-show_streams", output).stdout)

    def test_a_failed_annotation_keeps_the_earlier_one(self):
        earlier = self.write("toy-cat-cats.mp4", "precious")
        run(EXAMPLES / "annotate.sh", CAT, self.folder, status=1, env=os.environ | {"FCTF_OPTIONS": "treshold=1"})
        self.assertEqual([(path, path.read_text()) for path in self.folder.iterdir()], [(earlier, "precious")])

    def annotate(self, source):
        """Gives the name of the video that it made."""
        return Path(run(EXAMPLES / "annotate.sh", source, self.folder / "out").stdout.splitlines()[0]).name

    def test_an_annotation_replaces_only_its_own_earlier_result(self):
        monday, tuesday = (make_video(self.folder / day / "cam.mp4", (CAT, 0.3)) for day in ("mon", "tue"))
        self.assertEqual([self.annotate(video) for video in (monday, tuesday, monday, tuesday)],
                         ["cam-cats.mp4", "cam-cats-2.mp4"] * 2)
        mine = [self.write(name, "precious") for name in ("out/cam-cats.mp4", "out/cam-cats-3.jsonl")]
        self.assertEqual(self.annotate(monday), "cam-cats-4.mp4")
        self.assertEqual([path.read_text() for path in mine], ["precious"] * 2)

    def test_an_interrupted_annotation_fails_and_leaves_nothing(self):
        video = make_video(self.folder / "long.mp4", (CAT, 0.3))
        run("ffmpeg", "-v", "error", "-stream_loop", 9999, "-i", video, "-c", "copy", self.folder / "longer.mp4")
        out = self.folder / "out"
        for whom in ("group", "script", "launcher"):
            script = self.start(EXAMPLES / "annotate.sh", self.folder / "longer.mp4", out)
            self.wait_until(lambda: any(path.stat().st_size for path in out.glob(".*/*.jsonl")))
            launcher = int(Path(f"/proc/{script.pid}/task/{script.pid}/children").read_text())
            os.kill({"group": -script.pid, "script": script.pid, "launcher": launcher}[whom], signal.SIGINT)
            self.assertEqual(script.communicate(timeout=60)[0], b"")
            self.assertNotEqual(script.returncode, 0, whom)
            self.assertEqual(list(out.iterdir()), [], whom)

    def test_annotating_what_is_no_video_says_so(self):
        done = run(EXAMPLES / "annotate.sh", self.write("notes.mp4", "words"), self.folder, status=1)
        self.assertIn("notes.mp4: not a video", done.stderr)

    def test_a_folder_gives_visits_and_clips(self):
        self.two_visits("videos/monday.mp4")
        make_video(self.folder / "videos/tuesday.mp4", (NO_CAT, 1), sound=True)
        self.write("videos/broken.mp4", "words")
        done = run(EXAMPLES / "visits.py", self.folder / "videos", self.folder / "videos/clips", status=1)
        self.assertIn("broken.mp4: ", done.stderr)
        self.assertNotIn("tuesday", done.stderr)
        visits = json_lines(done.stdout)
        self.assertEqual([(visit["start"], visit["end"]) for visit in visits], [(2, 2.9), (14, 15.9)])
        self.assertAlmostEqual(streams_of(visits[0]["clip"])["video"], 2.9, delta=0.2)

    def test_each_visit_gives_a_snapshot_of_the_cat(self):
        earlier = self.write("shots/visit-0001.jpg", "from an earlier run")
        shots = run(EXAMPLES / "snapshots.py", self.two_visits("monday.mp4"), earlier.parent).stdout.splitlines()
        self.assertEqual([Path(shot).name for shot in shots], ["visit-0002.jpg", "visit-0003.jpg"])
        lines = json_lines(run(os.environ["FCTF_COMMAND"], "detect", "--model", TOY_MODEL, *shots).stdout)
        self.assertEqual([len(line["cats"]) for line in lines], [1, 1])


class Demo(InFolder):
    def test_leaves_an_annotated_video_of_the_sample_or_of_the_users_file(self):
        video = self.folder / "it's mine! (1).avi"
        launch(f"filesrc location={SAMPLE} ! pngdec ! imagefreeze num-buffers=7 ! videoconvert ! jpegenc ! avimux ! "
               f"filesink location={self.folder}/clip.avi")
        (self.folder / "clip.avi").rename(video)
        for source, name, frames in ((SAMPLE, "chelsea", 90), (video, video.stem, 7)):
            done = run(EXAMPLES / "annotate.sh", source, self.folder / "out", env=os.environ | {"FCTF_OPTIONS": ""})
            self.assertIn(str(self.folder / "out" / f"{name}-cats.mp4"), done.stdout)
            self.assertGreater((self.folder / "out" / f"{name}-cats.mp4").stat().st_size, 5000)
            lines = json_lines((self.folder / "out" / f"{name}-cats.jsonl").read_text())
            self.assertEqual([len(line["cats"]) for line in lines], [1] * frames + [0])
