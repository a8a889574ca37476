"""The zip for Windows, unpacked and run under Wine with nothing else on the path. run.sh makes it and starts Wine."""

import os
import subprocess
import tempfile
import zipfile
from pathlib import Path

import numpy

import figures
from player_support import WHITE, quad
from support import ROOT
from test_player_opening import DROP_HERE, DROP_HERE_COLOR, FOREIGN, TARGETS, TRAIN
from window_support import PANEL, SIDE, WindowTest

ALONE = {name: value for name, value in os.environ.items() if name != "WINEPATH"}


def set_dots_per_inch(value):
    command = ["wine", "reg", "add", r"HKCU\Control Panel\Desktop", "/v", "LogPixels", "/t", "REG_DWORD", "/f", "/d"]
    subprocess.run([*command, str(value)], check=True, capture_output=True)
    subprocess.run(["wineserver", "--kill", "--wait"], check=False)


class Zip(WindowTest):
    @classmethod
    def setUpClass(cls):
        subprocess.run(["wineserver", "--kill", "--wait"], check=False)  # whose desktop has no display
        super().setUpClass()
        cls.addClassCleanup(subprocess.run, ["wineserver", "--kill", "--wait"], check=False)
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        newest = max((ROOT / "build").glob("simbake-*-win64.zip"), key=os.path.getmtime)
        with zipfile.ZipFile(newest) as archive:
            archive.extractall(Path(folder.name) / FOREIGN)
        cls.top = Path(folder.name) / FOREIGN / newest.stem
        cls.display = {**ALONE, "DISPLAY": cls.display["DISPLAY"], "SDL_AUDIODRIVER": "dummy"}
        for name in "simbake", "simplay":
            (cls.top / name).write_text('#!/bin/sh\nexec wine "$0.exe" "$@"\n')
            (cls.top / name).chmod(0o755)

    def simbake(self, *arguments, **options):
        return self.run_program(self.top / "simbake", *arguments, env=self.display, **options)

    def close(self):
        self.xdotool("key", "Escape", "Escape")
        self.finish()

    def test_every_library_has_its_licence(self):
        licences = " ".join(path.name.lower() for path in (self.top / "licences").iterdir())
        for name in "assimp libsdl2 freetype libarchive libsndfile libiconv zstd lua vc14 dejavu".split():
            self.assertIn(name, licences)

    def test_fbx_is_written_and_read(self):
        self.simbake("convert", "door.csv", f"{FOREIGN}.fbx")
        self.simbake("convert", f"{FOREIGN}.fbx", "back.glb")
        self.simbake("convert", "door.csv", "direct.glb")
        back, direct = (figures.of_gltf(self.folder / name) for name in ("back.glb", "direct.glb"))
        self.assertAlmostEqual(back["area"], direct["area"], places=5)

    def test_a_page_is_written(self):
        self.simbake("convert", "door.csv", "door.html")
        self.assertIn("<sim-play", (self.folder / "door.html").read_text())

    def test_a_trains_zip_is_opened_photographed_and_exported(self):
        with zipfile.ZipFile(self.folder / f"{FOREIGN}.zip", "w") as archive:
            for name, content in {**TRAIN, "door.csv": quad(z=10)}.items():
                archive.writestr(f"Train/Tram/{name}", content)
        self.start(command=(self.top / "simplay", f"{FOREIGN}.zip"))
        self.wait_for_color(0, 0, WHITE)
        self.xdotool("key", "F12")
        self.wait_for_text("saved screenshot-1.png")
        self.assert_color(self.load("screenshot-1.png")[SIDE // 2, SIDE // 2], WHITE)
        self.assertGreater(len(numpy.unique(self.screen()[8:36, :200])), 20, "the title's letters")

        self.xdotool("key", "F2", "mousemove", 500, SIDE - 66, "click", 1, "key", "ctrl+BackSpace", "type", "out")
        self.xdotool("mousemove", *TARGETS["gltf"], "click", 1)
        self.wait_for_text("exported out/")
        self.assertGreater(figures.of_gltf(next(self.folder.glob("out/*/*.glb")))["area"], 3.9)
        self.close()

    def test_a_dropped_file_is_opened(self):
        self.start(command=(self.top / "simplay",), until="")
        self.wait_for(lambda: tuple(self.screen()[DROP_HERE[::-1]]) == DROP_HERE_COLOR, "where to drop a file")
        self.drop("a.animated")
        self.wait_for_color(0, 0, WHITE)
        self.close()

    def test_a_dense_screen_gets_all_its_pixels(self):
        set_dots_per_inch(192)
        self.addCleanup(set_dots_per_inch, 96)
        self.start("--size", f"{(PANEL + SIDE) // 2}x{SIDE // 2}", command=(self.top / "simplay", "scene.sbpk"))
        self.xdotool("key", "Tab", "F12")
        self.wait_for_text("saved screenshot-1.png")
        self.assertEqual(self.load("screenshot-1.png").shape[0], SIDE)
        self.close()
