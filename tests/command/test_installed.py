"""An installed copy, the library as a subproject, and the build's options, as another project meets them."""
import json
import os
import re
import shutil
import tempfile
from pathlib import Path

from support import BUILD, ROOT, SAMPLE, InFolder, events_in, install, json_lines, make_video, run

EXAMPLES = ROOT / "examples/embedding"


def exports_of(library):
    return [line.split(maxsplit=2)[2] for line in run("nm", "-DC", "--defined-only", library).stdout.splitlines()]


class Embedding(InFolder):
    def check_raw_frames(self, program, **options):
        run("ffmpeg", "-v", "error", "-loop", 1, "-i", SAMPLE, "-frames", 5, "-pix_fmt", "gray", "-f", "rawvideo",
            self.folder / "frames")
        with open(self.folder / "frames") as frames:
            lines = json_lines(run(program, 451, 300, stdin=frames, **options).stdout)
        self.assertEqual([len(line["cats"]) for line in lines], [1] * 5 + [0])
        self.assertEqual(events_in(lines), ["enter", "leave"])


class Installed(Embedding):
    @classmethod
    def setUpClass(cls):
        cls.root = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.env = install(cls.root)
        cls.programs = cls.root / "examples"
        cls.video = make_video(cls.root / "it's \"mine\" !.mkv", (SAMPLE, 1), size="452x300")
        run("meson", "setup", "--wrap-mode=nofallback", "--werror", cls.programs, EXAMPLES, env=cls.env)
        run("meson", "compile", "-C", cls.programs, env=cls.env)

    def find(self, name):
        [path] = (path for path in self.root.rglob(name) if self.programs not in path.parents)
        return path

    def test_c_alone(self):
        self.check_raw_frames(self.programs / "raw-frames", env=self.env)

    def test_cmake_finds_it_for_c_and_for_cpp_20(self):
        self.write("c/CMakeLists.txt", f"""cmake_minimum_required(VERSION 3.22)
            project(c C)
            find_package(fctf 0.2 REQUIRED)
            add_executable(program {EXAMPLES}/raw_frames.c)
            target_link_libraries(program fctf::fctf)""")
        self.write("cpp/CMakeLists.txt", (self.folder / "c/CMakeLists.txt").read_text().replace(
            "(c C)", "(cpp CXX)").replace(f"{EXAMPLES}/raw_frames.c", "main.cpp"))
        self.write("cpp/main.cpp", "#include <fctf/cat.h>\nstatic_assert(__cplusplus >= 202002);\n"
                                   "int main() { return fctf::crownward(0) == fctf::Point(); }")
        for project in (self.folder / "c", self.folder / "cpp"):
            run("cmake", "-S", project, "-B", project, f"-DCMAKE_PREFIX_PATH={self.find('bin/fctf').parents[1]}")
            run("cmake", "--build", project)
        self.check_raw_frames(self.folder / "c/program")
        run(self.folder / "cpp/program")

    def test_pkg_config_is_enough_for_a_compiler_that_defaults_to_cpp_17(self):
        source = self.write("main.cpp", "".join(f"#include <fctf/{name}.h>\n" for name in ("draw", "json", "stream")) +
                            "int main() { fctf::draw(fctf::Stream().finish().cats, {}); }")
        flags = run("pkg-config", "--cflags", "--libs", "fctf", env=self.env).stdout.split()
        run("c++", "-std=gnu++17", "-Wall", "-Wextra", "-Werror", source, *flags, "-o", self.folder / "program")
        run(self.folder / "program", env=self.env)

    def test_cpp_with_opencv(self):
        lines = json_lines(run(self.programs / "opencv-video", self.video, env=self.env).stdout)
        self.assertEqual([len(line["cats"]) for line in lines], [1] * 10 + [0])
        self.assertAlmostEqual(lines[9]["pts"], 0.9)
        self.assertNotIn("libgst", run("readelf", "-d", self.programs / "opencv-video").stdout)

    def test_c_with_appsink(self):
        lines = run(self.programs / "appsink", self.video, env=self.env).stdout.splitlines()
        self.assertEqual(len(lines), 10)
        self.assertRegex(lines[9], r"^0.90 s: cat 1 has its head at 2\d\d,1?\d\d ")
        for bad in (self.folder / "gone.mp4", self.write("words.mp4", "words")):
            self.assertIn(f"{bad}: ", run(self.programs / "appsink", bad, env=self.env, status=1).stderr)

    def test_scan(self):
        visits = json_lines(run("fctf", "scan", self.video, "--out", self.folder, env=self.env).stdout)
        self.assertEqual([visit["start"] for visit in visits], [0])

    def test_the_plugin_and_the_command_are_the_installed_ones(self):
        self.assertIn(str(self.find("libgstfctf.so")), run("gst-inspect-1.0", "fctfdetect", env=self.env).stdout)
        self.assertNotIn(str(BUILD), run("ldd", self.find("libgstfctf.so"), env=self.env).stdout)
        self.assertEqual(len(json_lines(run("fctf", "detect", SAMPLE, env=self.env).stdout)[0]["cats"]), 1)

    def test_the_library_has_a_version_and_exports_only_what_its_headers_declare(self):
        library = self.find("libfctf.so")
        self.assertIn("[libfctf.so.1]", run("readelf", "-d", library).stdout)
        versions = {(name.startswith("fctf_"), name.split("@@")[1]) for name in exports_of(library) if "@@" in name}
        self.assertEqual(versions, {(True, "FCTF_0"), (False, "FCTF_1")})
        headers = "".join(header.read_text() for header in self.find("fctf.h").parent.iterdir())
        declared = set(re.findall(r"(?<!define )FCTF_API (?:[^(\n{]*[ *])?(\w+)(?:\(| \{| :)", headers))
        exported = {re.match(r"(?:.*? for )?(?:fctf::)?(\w+)", name)[1] for name in exports_of(library)}
        self.assertEqual(exported, declared | {"FCTF_0", "FCTF_1"})
        self.assertEqual([name for name in exports_of(library) if "::State::" in name], [])
        self.assertEqual(sorted(exports_of(self.find("libgstfctf.so"))),
                         ["gst_plugin_fctf_get_desc", "gst_plugin_fctf_register"])

    def built_for_the_first_release(self, compiler, source, symbols):
        """Links with a stand-in for libfctf.so.0, which only has its name and its symbols' version."""
        stand_in = self.write("stand_in.c", "".join(f"void {name}(void) {{}}\n" for name in symbols))
        run("cc", "-shared", "-fPIC", stand_in, "-Wl,-soname,libfctf.so.0", "-o", self.folder / "libfctf.so",
            f"-Wl,--version-script={self.write('exports.map', 'FCTF_0 { global: *; };')}")
        run(compiler, source, f"-L{self.folder}", "-lfctf", "-o", self.folder / "program")
        return self.folder / "program"

    def test_a_c_program_of_the_first_release_runs_as_it_is(self):
        source = ROOT / "tests/command/first_release.c"
        program = self.built_for_the_first_release("cc", source, set(re.findall(r"(fctf_\w+)\(", source.read_text())))
        run("ffmpeg", "-v", "error", "-i", SAMPLE, "-pix_fmt", "gray", "-f", "rawvideo", self.folder / "frame")
        with open(self.folder / "frame") as frame:
            *lines, last = json_lines(run(program, stdin=frame, env=self.env).stdout)
        self.assertEqual(len(lines), 5)
        for numbers, report in lines:
            [cat] = report["cats"]
            named = [*(cat["head"][key] for key in ("x", "y", "radius")), *cat["belly"].values(), cat["score"],
                     cat.get("tilt", 0), cat["id"]]
            for number, expected in zip(numbers, named, strict=True):
                self.assertAlmostEqual(number, expected, delta=0.051)
        self.assertEqual([(report["pts"], report["source"]) for _, report in lines], [(i, "door") for i in range(5)])
        [leave] = last[1]["events"]
        self.assertEqual(last[0], [1, 1, 4, leave["best_pts"]])

    def test_a_cpp_program_of_the_first_release_is_stopped_by_the_loader(self):
        source = self.write("old.cpp", "namespace fctf { void crownward(double); } int main() { fctf::crownward(0); }")
        program = self.built_for_the_first_release("c++", source, ["_ZN4fctf9crownwardEd"])
        self.assertIn("version FCTF_0", run(program, env=self.env, status=127).stderr)

    def test_a_program_that_does_not_draw_reads_no_fonts(self):
        env = self.env | {"FC_DEBUG": "1024"}
        self.check_raw_frames(self.programs / "raw-frames", env=env)
        self.assertIn("config file", run("fctf", "detect", SAMPLE, "--draw", self.folder / "drawn", env=env).stdout)

    def test_the_plugin_loads_no_heavy_codecs(self):
        self.assertNotRegex(run("ldd", self.find("libgstfctf.so"), env=self.env).stdout,
                            r"lib(opencv|vips|avcodec|heif|tiff|webp)")

    def test_all_versions_agree(self):
        version = run("pkg-config", "--modversion", "fctf", env=self.env).stdout.strip()
        self.assertEqual(run("fctf", "--version", env=self.env).stdout, f"fctf {version}\n")
        self.assertTrue((ROOT / "debian/changelog").read_text().startswith(f"fctf ({version})"))

    def test_each_command_has_a_manual_page_with_its_options(self):
        for command in ("", "detect", "eval", "import", "inspect", "train"):
            page = self.find(f"fctf-{command}".strip("-") + ".1").read_text().replace("\\-", "-")
            for option in re.findall(r"--[a-z-]+", run("fctf", *command.split(), "--help", env=self.env).stdout):
                self.assertIn(option, page)


class Subproject(Embedding):
    def test_builds_only_the_library(self):
        project = shutil.copytree(EXAMPLES, self.folder / "project")
        shutil.copytree(ROOT, project / "subprojects/fctf", ignore=shutil.ignore_patterns(".git", "build*", "out"))
        run("meson", "setup", "--force-fallback-for=fctf", "build", cwd=project)
        run("meson", "compile", "-C", "build", "raw-frames", cwd=project)
        self.assertFalse((project / "build/subprojects/fctf/gst-plugin").exists())
        self.check_raw_frames(project / "build/raw-frames")


class Options(InFolder):
    """Only sets builds up, with a pkg-config and a compiler that deny some packages and headers."""
    PARTS = {"cli", "gstreamer", "analytics", "tests", "benchmarks"}
    LIBRARY = {"libhwy", "nlohmann_json", "pangocairo", "tbb", "zlib"}

    def set_up(self, hidden, *options, status=0):
        tools = {"PKG_CONFIG": f"""for word; do grep -qxE '{hidden}' <<<"$word" && exit 1; done; exec pkg-config""",
                 "CXX": f"""for word; do [[ $word == *.cpp ]] && grep -qE '<({hidden})>' "$word" && exit 1; done
                            exec c++"""}
        env = os.environ | {"CMAKE": "/bin/false"}
        for name, script in tools.items():
            env[name] = self.write(name, f'#!/bin/bash\n{script} "$@"\n')
            env[name].chmod(0o755)
        self.build = tempfile.mkdtemp(dir=self.folder)
        return run("meson", "setup", self.build, ROOT, *options, env=env, status=status).stdout

    def parts_without(self, hidden):
        parts = set(re.findall(rf"^ +({'|'.join(self.PARTS)}) *: YES$", self.set_up(hidden), re.MULTILINE))
        targets = json.loads(Path(self.build, "meson-info/intro-targets.json").read_text())
        names = {(target["name"], target["type"]) for target in targets}
        self.assertIn(("fctf", "shared library"), names)
        for part, target in {"cli": ("fctf", "executable"), "gstreamer": ("gstfctf", "shared module"),
                             "tests": ("unit-tests", "executable")}.items():
            self.assertEqual(target in names, part in parts, part)
        return parts - {"analytics"}

    def test_auto_leaves_out_only_what_lacks_a_package(self):
        for hidden, parts in {"linear.h": {"cli", "gstreamer"}, "gstreamer-app-1.0": {"gstreamer"},
                              "benchmark": {"cli", "gstreamer", "tests"}, "eigen3": {"gstreamer"},
                              "gstreamer-video-1.0": set()}.items():
            with self.subTest(hidden):
                self.assertEqual(self.parts_without(hidden), parts)

    def test_the_library_needs_only_its_own_packages(self):
        others = set(run("pkg-config", "--list-package-names").stdout.split()) - self.LIBRARY
        self.assertEqual(self.parts_without("|".join(map(re.escape, others)) + "|csv.h"), set())

    def test_enabled_says_what_is_missing(self):
        for hidden, options, message in (("eigen3", ["-Dcli=enabled"], "eigen3"),
                                         ("linear.h", ["-Dtests=enabled"], "linear.h"),
                                         ("gstreamer-1.0", ["-Dcli=disabled", "-Dgstreamer=enabled"], "gstreamer-1.0"),
                                         ("none", ["-Dcli=disabled", "-Dtests=enabled"], "need the command")):
            with self.subTest(options):
                self.assertRegex(self.set_up(hidden, *options, status=1), f"ERROR: .*{message}")
