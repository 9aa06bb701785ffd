"""fctf watch, with real cameras and brokers on the loopback address."""
import getpass
import json
import os
import re
import signal
import sys
from pathlib import Path

from support import events_in, fctf, json_lines, make_video, run
from video_support import CAT, FLOOR, NO_CAT, SHELF, TOY_MODEL, WithProcesses, free_port, is_listening, streams_of

PASSWORD = "s3cr/#@%"
LOCAL = os.environ | {"no_proxy": "127.0.0.1"}


class Watching(WithProcesses):
    def camera(self, port, picture, *login):
        camera = self.start(sys.executable, Path(__file__).with_name("rtsp_camera.py"), port, picture, *login)
        self.wait_until(lambda: is_listening(port))
        return camera

    def watch(self, *arguments, env=LOCAL):
        return self.start(os.environ["FCTF_COMMAND"], "watch", *arguments, "--out", self.out, env=env)

    def wait_for(self, watcher, event, count):
        self.wait_until(lambda: watcher.output.read_text().count(f'"type":"{event}"') >= count)

    def stop(self, watcher, ending=signal.SIGTERM):
        watcher.send_signal(ending)
        self.assertEqual(watcher.wait(60), 0, watcher.errors.read_text())
        return events_in(json_lines(watcher.output.read_text()))

    def wait_for_clip(self, count):
        """Until that many clips have two fragments."""
        self.wait_until(lambda: sum(clip.read_bytes().count(b"moof") > 3 for clip in self.out.glob("clips/*")) >= count)


class Cameras(Watching):
    def test_a_camera_that_is_late_dies_and_freezes_loses_no_visit_and_shows_no_password(self):
        port = free_port()
        watcher = self.watch(f"rtsp://me:{PASSWORD}@127.0.0.1:{port}/cat", "--model", TOY_MODEL)
        self.wait_until(lambda: "trying again" in watcher.errors.read_text())
        camera = self.camera(port, CAT, "me", PASSWORD)
        self.wait_for_clip(1)
        self.kill(camera)
        self.wait_until(lambda: len(self.visits()) == 1)
        camera = self.camera(port, CAT, "me", PASSWORD)
        self.wait_for_clip(2)
        camera.send_signal(signal.SIGSTOP)
        self.wait_until(lambda: len(self.visits()) == 2)
        camera.send_signal(signal.SIGCONT)
        self.wait_for_clip(3)
        self.assertEqual(self.stop(watcher, signal.SIGINT), ["enter", "leave"] * 3)
        self.assertEqual([visit["source"] for visit in self.visits()], [f"127.0.0.1:{port}/cat"] * 3)
        for visit in self.visits():
            self.assertEqual(list(streams_of(self.out / visit["clip"])), ["h264", "aac"])
            self.assertIn(visit["snapshot"], (self.out / "index.html").read_text())
        for path in self.folder.rglob("*"):
            self.assertNotIn(b"s3cr", bytes(path) + (path.read_bytes() if path.is_file() else b""))

    def test_a_bad_setting_stops_it_with_the_cause(self):
        port = free_port()
        self.camera(port, CAT, "me", "right")
        good = f"rtsp://me:right@127.0.0.1:{port}/cat"
        for cause, *arguments in (("Unauthorized", good, f"rtsp://me:s3cr@127.0.0.1:{port}/cat"),
                                  ("Not found", f"rtsp://me:right@127.0.0.1:{port}/user=me&password=s3cr"),
                                  ("%40", "rtsp://me:s3cr@t/s3cr@127.0.0.1/"),
                                  ("Not found", good + "s?password=a@s3cr"),
                                  ("no source", "rstp://me:s3cr@127.0.0.1/cat"),
                                  ("no such device", "me:s3cr@127.0.0.1"),
                                  ("corner", good, "--zone", "a=0,0,640,0,640,480"),
                                  ("threshold", good, "--threshold", 7), ("no such program", good, "--run", "/gone"),
                                  ("zone-enter:floor", good, "--zone", FLOOR, "--run", "true",
                                   "--on", "zone-enter:flor"),
                                  ("no shell", good, "--run", "echo {event} >> log"),
                                  ("HOST:PORT", good, "--mqtt", "me:s3cr@127.0.0.1")):
            with self.subTest(cause):
                done = fctf("watch", *arguments, "--out", self.out, status=1, env=LOCAL)
                self.assertIn(cause, done.stderr)
                self.assertNotIn("s3cr", done.stderr)
        for cause, text in (('line 3: there is no setting "treshold"', f'[[camera]]\nsource = "{good}"\ntreshold = 1'),
                            ("line 1: this camera has no source", "[[camera]]"), ("it has no [[camera]]", "")):
            done = fctf("watch", "--config", self.write("a.toml", text), "--out", self.out, status=1)
            self.assertIn(f"a.toml: {cause}", done.stderr)

    def test_a_clip_plays_after_a_power_cut(self):
        port = free_port()
        self.camera(port, CAT)
        watcher = self.watch(f"rtsp://127.0.0.1:{port}/cat", "--model", TOY_MODEL)
        self.wait_for_clip(1)
        self.kill(watcher)
        [clip] = self.out.glob("clips/*")
        frames = run("ffprobe", "-v", "quiet", "-select_streams", "v", "-show_entries", "frame=pts", "-of", "csv", clip)
        self.assertGreaterEqual(frames.stdout.count("frame"), 10)

    def test_mjpeg_cameras_from_a_file_run_a_command_with_values_as_data(self):
        name = "$(touch hacked); {zone} 'a\""
        script = self.write("tell", '#!/bin/sh\ncd "$(dirname "$0")"; cat >line; cp "$1" alert.jpg\n'
                                    'printf "%s\\n" "$2" "$FCTF_ZONE" >>told\n')
        script.chmod(0o755)
        config = self.write("cameras.toml", f"""model = "{TOY_MODEL}"
            run = "./tell {{picture}} from:{{source}}"
            zones = ["{SHELF}", "{FLOOR}"]
            [[camera]]
            name = {json.dumps(name)}
            source = "{self.mjpeg_camera(CAT, login='me:right')}"
            [[camera]]
            name = "empty"
            source = "{self.mjpeg_camera(NO_CAT)}"
            """)
        watcher = self.watch("--config", config)
        self.wait_until(lambda: len(list(self.out.glob("views/*"))) == 2 and (self.folder / "told").exists())
        self.wait_until(lambda: any(b"moof" in clip.read_bytes() for clip in self.out.glob("clips/*")))
        self.assertEqual(self.stop(watcher), ["enter", "zone-enter", "zone-leave", "leave"])
        self.assertEqual((self.folder / "told").read_text(), f"from:{name}\nfloor\n")
        self.assertEqual(events_in(json_lines((self.folder / "line").read_text())), ["zone-enter"])
        self.assertEqual((self.folder / "alert.jpg").read_bytes()[:2], b"\xff\xd8")
        [visit] = self.visits()
        self.assertAlmostEqual(streams_of(self.out / visit["clip"])["h264"], visit["duration"], delta=2)

    def test_a_command_at_leave_gets_the_visits_picture(self):
        fctf("watch", make_video(self.folder / "cat.mp4", (CAT, 1)), "--model", TOY_MODEL, "--out", self.out,
             "--on", "leave", "--run", "cp {picture} left.jpg", cwd=self.folder)
        self.assertEqual((self.folder / "left.jpg").read_bytes()[:2], b"\xff\xd8")


class Disk(Watching):
    def play(self, name, *options):
        video = self.folder / "cat.mp4"
        video = video if video.exists() else make_video(video, (CAT, 1))
        return fctf("watch", f"{name}={video}", "--model", TOY_MODEL, "--out", self.out, *options)

    def test_the_cap_removes_only_its_own_oldest_clips(self):
        mine = self.write("out/clips/a_2001-01-01_00-00-00.mp4", "precious" * 100000)
        self.play("a")
        self.play("b")
        cap = 2.5 * (self.out / self.visits()[0]["clip"]).stat().st_size / 1e9
        done = self.play("c", "--max-gb", cap)
        self.assertIn(f"removed {self.out / self.visits()[0]['clip']}", done.stderr)
        self.assertEqual(set(self.out.glob("clips/*")),
                         {mine, *(self.out / visit["clip"] for visit in self.visits()[1:])})
        self.assertEqual(len(list(self.out.glob("snapshots/*"))), 3)

    def test_alerts_go_on_when_nothing_can_be_written(self):
        self.out.mkdir()
        (self.out / "visits.jsonl").symlink_to("/dev/null")
        for name in ("clips", "snapshots", "views"):
            self.write(f"out/{name}", "in the way")
        done = self.play("a", "--run", "echo told of {event}")
        self.assertEqual(events_in(json_lines(done.stdout)), ["enter", "leave"])
        self.assertIn("told of enter", done.stderr)
        self.assertIn("cannot write", done.stderr)


class Mqtt(Watching):
    def broker(self, port, settings="allow_anonymous true"):
        config = self.write("broker.conf", f"user {getpass.getuser()}\nlistener {port} 127.0.0.1\n{settings}\n")
        broker = self.start("/usr/sbin/mosquitto", "-c", config)
        self.wait_until(lambda: is_listening(port))
        return broker

    def listen(self, port, *options):
        """Gives a function that gives each topic's payloads so far."""
        listener = self.start("mosquitto_sub", "-h", "127.0.0.1", "-p", port, "-t", "#", "-F", "%t %x", *options)

        def heard():
            topics = {}
            for topic, payload in re.findall(r"(\S+) (\w*)\n", listener.output.read_text()):
                topics.setdefault(topic, []).append(bytes.fromhex(payload))
            return topics
        return heard

    def wait_for_state(self, heard, topic, payload):
        self.wait_until(lambda: heard().get(topic, [])[-1:] == [payload])

    def test_home_assistant_finds_each_zone_and_a_broker_that_fails_loses_no_final_state(self):
        port, camera_port = free_port(), free_port()
        camera = self.camera(camera_port, NO_CAT)
        broker = self.broker(port)
        heard = self.listen(port)
        watcher = self.watch(f"door=rtsp://127.0.0.1:{camera_port}/cat", "--model", TOY_MODEL, "--leave-after", 0.5,
                             "--zone", FLOOR, "--zone", SHELF.replace("shelf", "top #+/é"),
                             "--mqtt", f"127.0.0.1:{port}")
        self.wait_for_state(heard, "fctf/door/availability", b"online")
        configs = {topic: json.loads(payloads[-1]) for topic, payloads in heard().items() if topic.endswith("/config")}
        for topic in configs:
            self.assertRegex(topic, r"^homeassistant/(binary_sensor|image)/[a-zA-Z0-9_-]+/[a-zA-Z0-9_-]+/config$")
        self.assertEqual(len({config["unique_id"] for config in configs.values()}), 4)
        sensors = {config["name"]: config for config in configs.values() if config.get("device_class") == "occupancy"}
        anywhere, floor, shelf = (sensors[name]["state_topic"] for name in ("Cat", "Cat in floor", "Cat in top #+/é"))
        status = sensors["Cat"]["availability"][0]["topic"]

        def show(picture, event, count):
            camera.stdin.write(f"{picture}\n".encode())
            self.wait_for(watcher, event, count)

        show(CAT, "zone-enter", 1)
        self.wait_for_state(heard, floor, b"ON")
        self.assertEqual([heard()[topic][-1] for topic in (anywhere, shelf, status)], [b"ON", b"OFF", b"online"])
        self.assertEqual(heard()["fctf/door/picture"][0][:2], b"\xff\xd8")
        broker.send_signal(signal.SIGSTOP)
        show(NO_CAT, "leave", 1)
        broker.send_signal(signal.SIGCONT)
        self.wait_for_state(heard, anywhere, b"OFF")
        self.assertEqual(events_in(map(json.loads, heard()["fctf/door/events"])),
                         ["enter", "zone-enter", "zone-leave", "leave"])

        show(CAT, "zone-enter", 2)
        self.kill(broker)
        show(NO_CAT, "leave", 2)
        self.broker(port)
        heard = self.listen(port)
        self.wait_for_state(heard, status, b"online")
        self.wait_until(lambda: {anywhere, floor, *configs} <= heard().keys())
        self.assertEqual([heard()[topic][-1] for topic in (anywhere, floor)], [b"OFF", b"OFF"])
        self.kill(watcher)
        self.wait_for_state(heard, status, b"offline")

    def test_login_and_tls(self):
        port, key, certificate, passwords = free_port(), *(self.folder / name for name in ("key", "pem", "passwords"))
        run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
            "-subj", "/CN=a", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate)
        run("mosquitto_passwd", "-c", "-b", passwords, "me", PASSWORD)
        self.broker(port, f"certfile {certificate}\nkeyfile {key}\npassword_file {passwords}")
        silent = f"door=rtsp://127.0.0.1:{free_port()}/"
        login = ("--mqtt", f"127.0.0.1:{port}", "--mqtt-user", "me", "--model", TOY_MODEL, "--out", self.out)
        for cause, *options in (("not authorised", "--mqtt-ca", certificate), ("not trusted", "--mqtt-tls")):
            self.assertIn(cause, fctf("watch", silent, *login, *options, status=1).stderr)
        fctf("watch", f"door={make_video(self.folder / 'cat.mp4', (CAT, 1))}", *login, "--mqtt-ca", certificate,
             env=LOCAL | {"FCTF_MQTT_PASSWORD": PASSWORD})
        heard = self.listen(port, "--cafile", certificate, "-u", "me", "-P", PASSWORD)
        self.wait_for_state(heard, "fctf/door/occupancy", b"OFF")
        self.wait_for_state(heard, "fctf/door/availability", b"offline")
        self.wait_until(lambda: "fctf/door/picture" in heard())
