"""What the tests of scan and watch share. They use cartoon cats and the toy model."""
import base64
import contextlib
import http.server
import itertools
import json
import os
import signal
import socket
import subprocess
import threading
import time
from pathlib import Path

from support import InFolder, json_lines, run

TOY_MODEL = Path(os.environ["FCTF_TOY_MODEL"])
CAT, NO_CAT = TOY_MODEL.with_name("toy-cat.png"), TOY_MODEL.with_name("toy-empty.png")
# The cat's feet are in the first, and not in the second.
FLOOR, SHELF = "floor=0,0.3,1,0.3,1,1,0,1", "shelf=0,0,1,0,1,0.2,0,0.2"


def streams_of(video):
    """Each stream's codec and seconds. It fails unless every frame decodes."""
    done = run("ffprobe", "-v", "error", "-count_frames", "-show_streams", "-of", "json", video)
    assert not done.stderr, done.stderr
    return {stream["codec_name"]: float(stream["duration"]) for stream in json.loads(done.stdout)["streams"]}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class WithProcesses(InFolder):
    def setUp(self):
        super().setUp()
        self.out = self.folder / "out"
        self.logs = []

    def visits(self, folder=None):
        log = (folder or self.out) / "visits.jsonl"
        return json_lines(log.read_text()) if log.exists() else []

    def start(self, *command, **options):
        """What it writes is in the files `output` and `errors` of the result."""
        output, errors = (self.folder / f"{len(self.logs)}.{name}" for name in ("output", "errors"))
        with open(output, "w") as stdout, open(errors, "w") as stderr:
            process = subprocess.Popen([str(word) for word in command], stdin=subprocess.PIPE, stdout=stdout,
                                       stderr=stderr, bufsize=0, start_new_session=True, **options)
        process.output, process.errors = output, errors
        self.logs.append(errors)
        self.addCleanup(self.kill, process)
        return process

    def kill(self, process):
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        process.stdin.close()

    def wait_until(self, condition):
        deadline = time.monotonic() + 90
        while not condition():
            if time.monotonic() > deadline:
                self.fail("it never happened:\n" + "\n".join(log.read_text() for log in self.logs))
            time.sleep(0.05)

    def mjpeg_camera(self, *pictures, login=""):
        """Serves four frames a second, and the last one until the viewer goes. Gives its URI."""
        jpegs = {picture: self.folder / f"{picture.stem}.jpg" for picture in pictures}
        for picture, jpeg in jpegs.items():
            run("ffmpeg", "-v", "error", "-i", picture, "-q:v", 2, jpeg)
        frames = [jpegs[picture].read_bytes() for picture in pictures]

        class Camera(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                if login and self.headers["Authorization"] != "Basic " + base64.b64encode(login.encode()).decode():
                    self.wfile.write(b'HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm="a"\r\n\r\n')
                    return
                self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=next\r\n\r\n")
                with contextlib.suppress(ConnectionError):
                    for frame in itertools.chain(frames, itertools.repeat(frames[-1])):
                        head = f"--next\r\nContent-Type: image/jpeg\r\nContent-Length: {len(frame)}\r\n\r\n"
                        self.wfile.write(head.encode() + frame + b"\r\n")
                        time.sleep(0.25)

        server = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Camera))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.shutdown)
        return f"http://{login and login + '@'}127.0.0.1:{server.server_port}/"
