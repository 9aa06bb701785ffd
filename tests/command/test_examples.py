"""Runs the examples, and the elements under gst-launch-1.0."""
import os
import signal

from support import ROOT, events_in, fctf, json_lines, run
from video_support import CAT, NO_CAT, TOY_MODEL, WithProcesses


class Examples(WithProcesses):
    def test_webcam(self):
        camera = (f"videotestsrc is-live=true num-buffers=20 ! video/x-raw,width=320,height=240 ! "
                  f"gdkpixbufoverlay location={CAT}")
        lines = json_lines(run(ROOT / "examples/webcam.sh", env=os.environ | {
            "CAMERA": camera, "SCREEN": "fakevideosink", "FCTF_OPTIONS": f"model={TOY_MODEL}"}).stdout)
        self.assertEqual(events_in(lines), ["enter", "leave"])
        self.assertRegex(lines[0]["time"], r"^\d{4}-\d\d-\d\dT[\d:.]+Z$")

    def test_the_sample_video_has_two_visits(self):
        run(ROOT / "examples/sample-video.sh", self.folder / "sample.mp4")
        fctf("scan", self.folder / "sample.mp4", "--out", self.out)
        self.assertEqual([round(visit["start"]) for visit in self.visits()], [2, 18])

    def test_an_mjpeg_cameras_log_keeps_its_past_and_its_visits_through_ctrl_c(self):
        url = self.mjpeg_camera(CAT, CAT, *[NO_CAT] * 8, CAT)
        log = self.write("log.jsonl", '{"events": [{"type": "earlier"}]}\n')
        viewer = self.start("env", "-u", "http_proxy", *f"gst-launch-1.0 souphttpsrc location={url} ! multipartdemux ! "
                            f"jpegdec ! fctfdetect model={TOY_MODEL} leave-after=0.5 ! "
                            f"fctflog mode=events location={log} ! fakesink".split())
        self.wait_until(lambda: log.read_text().count('"enter"') == 2)
        viewer.send_signal(signal.SIGINT)
        viewer.wait(60)
        self.assertEqual(events_in(json_lines(log.read_text())), ["earlier", "enter", "leave", "enter", "leave"])
