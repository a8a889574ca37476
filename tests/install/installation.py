"""What the tests of installing share: every way of getting simbake must pass the same checks."""

import os
import re
import shlex
import shutil
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = Path(os.environ.get("SIMBAKE_BUILD", ROOT / "build")).resolve()
EVERY_MACHINE = ROOT / "tests/data/packages/version-1.sbpk"
CAR = {
    "car.csv": "CreateMeshBuilder\nCube, 1\n",
    "car.animated": "[Object]\nStates = car.csv\nTranslateZFunction = value + speed * delta\n",
}
HIDDEN = {"DISPLAY", "WAYLAND_DISPLAY", "LD_LIBRARY_PATH", "DESTDIR", "SIMBAKE_CACHE"}


def run(*command, cwd=None, stdin=subprocess.DEVNULL, status=0, **variables):
    """Returns all that the command prints. `variables` are added to its environment."""
    words = [str(word) for word in command]
    environment = {name: str(value) for name, value in os.environ.items() if name not in HIDDEN}
    environment.update({name: str(value) for name, value in variables.items()})
    result = subprocess.run(
        words, cwd=cwd, env=environment, stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert result.returncode == status, f"{shlex.join(words)} ended with {result.returncode}:\n{result.stdout[-6000:]}"
    return result.stdout


def exported(library):
    return {line.split()[-1] for line in run("nm", "--dynamic", "--defined-only", library).splitlines()}


def needed(binary):
    return set(re.findall(r"NEEDED +(\S+)", run("objdump", "-p", binary)))


class Workshop(unittest.TestCase):
    """A class has a folder outside the checkout, and each of its tests one below that, with a small asset in it."""

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.home = Path(folder.name)

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(dir=self.home))
        for name, text in CAR.items():
            (self.folder / name).write_text(text)

    def consumer(self):
        """A project with the listings of the manual, and a program that uses both libraries."""
        project = shutil.copytree(HERE / "consumer", self.folder / "consumer")
        listings = re.findall(r"```c\n(.*?)```", (ROOT / "docs/embedding.md").read_text(), re.S)
        for name, listing in zip(("play.c", "convert.c"), listings):
            (project / name).write_text(listing)
        return project

    def build_consumer(self, *definitions, **variables):
        programs = self.folder / "programs"
        run("cmake", "-G", "Ninja", "-S", self.consumer(), "-B", programs, *definitions, **variables)
        run("cmake", "--build", programs, "--parallel", os.cpu_count())
        return programs

    def assert_plays(self, play, **variables):
        with open(self.folder / "car.sbpk", "rb") as package:
            self.assertEqual(run(play, stdin=package, **variables), "36 indices at z = 10.00\n")

    def assert_draws(self, programs, form, **variables):
        shutil.copy(ROOT / "tests/data/openbve/animated/parts/quarters.png", self.folder)
        shutil.copy(HERE / "consumer/sign.csv", self.folder)
        run(programs / f"convert{form}", "sign.csv", "sign.sbpk", cwd=self.folder, **variables)
        with open(self.folder / "sign.sbpk", "rb") as package:
            colors = run(programs / f"draw{form}", stdin=package, **variables).split()
        self.assertEqual(colors, ["ffffff", "00ff00", "0000ff", "ffffff"])
        self.assertNotRegex(" ".join(needed(programs / f"draw{form}")), "simbake[.]|xml|archive")

    def assert_programs_work(self, programs, form, **variables):
        self.assert_draws(programs, form, **variables)
        run(programs / f"convert{form}", "car.animated", "car.sbpk", cwd=self.folder, **variables)
        self.assert_plays(programs / f"play{form}", **variables)
        assets, draws, texels = map(int, run(programs / f"both{form}", EVERY_MACHINE, **variables).split())
        self.assertTrue(1 < assets < draws < texels, (assets, draws, texels))
        shared = {name for name in needed(programs / f"both{form}") if "simbake" in name}
        self.assertEqual(shared, set() if form else {"libsimbake.so.0", "libsimbake-runtime.so.0"})


class Installed:
    """The checks of a Workshop that has put an installation at `prefix`."""

    def libraries(self):
        return next(self.prefix.rglob("libsimbake.so")).parent

    def program(self, name, *arguments):
        return run(self.prefix / "bin" / name, *arguments, cwd=self.folder, PATH=self.folder)

    def test_it_converts_packs_and_plays(self):
        demo = self.prefix / "share/simbake/pipelines/demo"
        self.program("simbake", "convert", demo / "content/clock/clock.animated", "clock.glb", "--lod", 1)
        self.assertEqual((self.folder / "clock.glb").read_bytes()[:4], b"glTF")
        self.program("simbake", "build", demo / "release.xml", "-D", f"out={self.folder}/out")
        self.program("simbake", "verify", "out/station.sbpk", "out/station-openbve.zip")
        self.program("simplay", "out/station.sbpk", "--size", "320x200", "--screenshot", "station.png")
        picture = (self.folder / "station.png").read_bytes()
        self.assertEqual(struct.unpack_from(">II", picture, 16), (320, 200))
        self.assertGreater(len(picture), 10_000, "so plain a picture shows no station")

    def test_the_programs_find_each_other(self):
        self.program("simbake", "convert", "car.csv", "car.obj")
        self.assertIn("\nf ", (self.folder / "car.obj").read_text())
        self.program("simbake", "play", "car.obj", "--size", "32x32", "--screenshot", "car.png")
        self.assertTrue((self.folder / "car.png").exists())

    def test_a_project_finds_it_with_cmake(self):
        programs = self.build_consumer(f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.assertTrue((programs / "cube.glb").exists())
        for form in "", "_static":
            self.assert_programs_work(programs, form)
        run(programs / "convert", "car.csv", "car.stl", cwd=self.folder, PATH=self.prefix / "bin")

    def test_a_project_finds_it_with_pkg_config(self):
        project, found = self.consumer(), {"PKG_CONFIG_PATH": self.libraries() / "pkgconfig"}
        for compiler, source, module in (
            (["cc", "-std=c99"], "play.c", "simbake-runtime"),
            (["cc", "-std=c99"], "draw.c", "simbake-media"),
            (["cc", "-std=c99"], "convert.c", "simbake"),
            (["c++", "-std=c++11"], "both.cpp", "simbake"),
        ):
            strict = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
            includes = shlex.split(run("pkg-config", "--cflags", module, **found))
            run(*compiler, *strict, *includes, "-c", source, cwd=project)
            name = Path(source).stem
            shared = run("pkg-config", "--libs", module, **found)
            static = re.sub(r"-l(simbake\S*)", r"-l:lib\1.a", run("pkg-config", "--libs", "--static", module, **found))
            for form, flags in ("", shared), ("_static", static):
                run(compiler[0], f"{name}.o", "-o", name + form, *shlex.split(flags), cwd=project)
        self.assert_programs_work(project, "", LD_LIBRARY_PATH=self.libraries())
        self.assert_programs_work(project, "_static")
