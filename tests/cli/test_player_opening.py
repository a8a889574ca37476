"""What a user with no terminal does in the real window: dropping files on it, searching the panel, and exporting."""

import json
import os
import shutil
import subprocess
import time
import zipfile

import numpy

from player_support import BLACK, BLUE, GREEN, RED, WHITE, pixel, quad
from support import BIN, ROOT
from window_support import FIRST_SLIDER, PANEL, SIDE, SLIDER_RIGHT, SLIDING, WindowTest

DROP_HERE, DROP_HERE_COLOR = (24, SIDE // 2), (44, 104, 176)
WARNING_INK, ERROR_INK = (240, 196, 96), (255, 140, 120)
LIT, RED_BUTTON, GREEN_BUTTON = (44, 104, 176), 201, 229
SEARCH_BOX = (140, 138)
TARGETS = {name: (334 + 73 * i, SIDE - 36) for i, name in enumerate(("openbve", "maszyna", "gltf", "package"))}
FOREIGN = "駅 Łódź"
TRAIN = {
    "train.dat": "BVE2000000\n#ACCELERATION\n36,36,100,100,1\n#CAR\n40\n1\n0\n0\n20\n",
    "extensions.cfg": "[Exterior]\n0 = car.animated\n",
    "car.animated": SLIDING,
    "door.csv": quad(half=0.25),
}


class OpeningTest(WindowTest):
    def setUp(self):
        super().setUp()
        (self.folder / "tmp").mkdir()
        self.home = {"TMPDIR": str(self.folder / "tmp"), "HOME": str(self.folder / "home")}

    def start_empty(self):
        self.start(command=("simplay",), env=self.home, until="")
        self.wait_for(self.invites, "where to drop a file")

    def invites(self):
        return tuple(self.screen()[DROP_HERE[::-1]]) == DROP_HERE_COLOR

    def shows_ink(self, ink):
        return (abs(self.screen() - ink).max(axis=2) < 40).any()

    def player_beside(self, script):
        """A copy of simplay whose simbake is that script."""
        self.write("bin/simbake", f"#!/bin/sh\n{script}\n").chmod(0o755)
        return shutil.copy(BIN / "simplay", self.folder / "bin")

    def zip(self, name, members):
        with zipfile.ZipFile(self.folder / name, "w") as archive:
            for member, content in members.items():
                archive.writestr(member, content)


class Dropping(OpeningTest):
    def test_an_archive_a_package_and_a_source_are_dropped_in_turn(self):
        self.zip(f"{FOREIGN}.zip", {"readme.txt": "hello", "objects/red.csv": quad(glowing=RED)})
        self.write("green.csv", quad(glowing=GREEN))
        self.start_empty()
        self.drop(f"{FOREIGN}.zip")
        self.wait_for_color(0, 0, RED)
        self.drop("scene.sbpk")
        self.wait_for_text("opened a.animated")
        self.drop("green.csv")
        self.wait_for_text("opened green.csv")
        self.assertIn(b"green.csv", self.xdotool("search", "--onlyvisible", "--name", "simplay", "getwindowname"))
        self.wait_for(lambda: (abs(self.screen() - GREEN).max(axis=2) < 3).sum() > 10000, "a green square")
        self.quit()
        self.assertEqual(os.listdir(self.folder / "tmp"), [])

    def test_of_several_files_the_first_is_opened(self):
        self.write("red.csv", quad(glowing=RED))
        self.image("paint.png", [[BLUE]])
        self.start_empty()
        self.drop("red.csv", "paint.png")
        self.wait_for_color(0, 0, RED)
        self.assertIn("paint.png does not", self.log())
        self.quit()

    def test_findings_are_listed_until_they_are_closed(self):
        self.write("bare.csv", quad("LoadTexture,absent.png", half=0.25))
        self.start_empty()
        self.drop("bare.csv")
        self.wait_for(lambda: self.shows_ink(WARNING_INK), "the list of findings")
        self.assertIn("[missing-texture]", self.log())
        self.xdotool("key", "Escape")
        self.wait_for(lambda: not self.shows_ink(WARNING_INK), "the list's end")
        self.xdotool("key", "F4")
        self.wait_for(lambda: self.shows_ink(WARNING_INK), "the list again")
        self.quit()

    def test_what_cannot_be_opened_is_explained_and_the_rest_plays_on(self):
        self.write("notes.doc", "hello")
        self.start(env=self.home)
        self.drop("notes.doc")
        self.wait_for(lambda: self.shows_ink(ERROR_INK), "the error")
        self.assertIn("[unknown-format]", self.log())
        self.xdotool("key", "Escape", "mousemove", SLIDER_RIGHT, FIRST_SLIDER, "click", 1)
        self.wait_for_color(1, 0, WHITE)
        self.quit()

    def test_one_of_several_assets_is_chosen_by_a_search(self):
        for name, color in ("apple", RED), ("lime", GREEN), ("plum", BLUE):
            self.write(f"fruit/{name}.csv", quad(glowing=color))
        self.start(command=("simplay", "fruit"), env=self.home, until="choose one of 3 assets")
        self.xdotool("key", "F3", "type", "LIM")
        self.xdotool("mousemove", 200, SIDE // 2 + 10, "click", 1)
        self.wait_for_color(0, 0, GREEN)
        self.xdotool("key", "Next")
        self.wait_for_text("opened plum.csv")
        self.quit()

    def test_a_slow_bake_shows_its_progress_and_can_be_cancelled(self):
        player = self.player_beside(r"printf 'progress\tpacking\t1\t2\ta.png\n'; exec sleep 600")
        self.start(command=(player, "door.csv"), env=self.home, until="")

        def bar_width():
            return (self.screen() == (84, 164, 255)).all(axis=2).sum(axis=1).max()

        self.wait_for(lambda: abs(bar_width() - (PANEL + SIDE - 48) / 2) < 3, "half a bar")
        self.xdotool("key", "Escape")
        self.wait_for(self.invites, "where to drop a file")
        self.assertEqual(os.listdir(self.folder / "tmp"), [])
        self.quit()

    def test_its_own_temporary_folder_beside_a_source_is_no_edit(self):
        self.write("tmp/bare.csv", quad("LoadTexture,absent.png", glowing=RED))
        player = self.player_beside(f'echo >>bakes; exec "{BIN}/simbake" "$@"')
        self.start(command=(player, "tmp/bare.csv"), env=self.home)
        self.drop("tmp/bare.csv")
        self.wait_for_text("opened bare.csv")
        time.sleep(2)  # ten rounds of the watcher, in which nothing should happen
        self.quit()
        self.assertEqual((self.folder / "bakes").read_text(), "\n\n")

    def test_what_is_dropped_on_a_paused_player_plays(self):
        self.start(env=self.home)
        self.xdotool("key", "space")
        self.wait_for_text("paused at")
        self.drop("door.csv")
        self.wait_for_text("opened door.csv")
        self.xdotool("key", "space")
        self.wait_for_text("paused at", times=2)
        self.quit()

    def test_the_window_fits_a_small_screen(self):
        self.player = subprocess.Popen([BIN / "simplay"], env=self.display)
        self.addCleanup(self.player.wait)
        self.addCleanup(self.player.terminate)
        found = self.xdotool("search", "--sync", "--onlyvisible", "--name", "simplay", "getwindowgeometry")
        self.assertIn(b"Geometry: 612x344", found)

    def test_a_named_source_that_fails_ends_the_player(self):
        self.write("notes.doc", "hello")
        result = self.simplay("notes.doc", status=1, env=self.display)
        self.assertIn("[unknown-format]", result.stderr)


class Searching(OpeningTest):
    def test_a_search_finds_an_input_that_is_folded_away(self):
        others = "+".join(f"pluginState[{i}]" for i in range(1, 30))
        self.pack("a.animated", SLIDING.replace("doors", "leftDoors[3]") + f"TranslateYFunction={others}")
        self.start()
        self.xdotool("mousemove", *SEARCH_BOX, "click", 1, "type", "car 3 left")
        self.xdotool("mousemove", SLIDER_RIGHT, FIRST_SLIDER, "click", 1)
        self.wait_for_color(1, 0, WHITE)
        self.assertNotIn("paused", self.log())

        found = self.screen()[240:, :PANEL]
        self.assertEqual(len(numpy.unique(found.reshape(-1, 3), axis=0)), 1)
        self.xdotool("key", "ctrl+f", "Escape")
        self.wait_for(lambda: (self.screen()[240:, :PANEL] != found).any(), "the other inputs")
        self.quit()


class Ships(OpeningTest):
    def test_the_button_of_the_state_that_is_set_is_lit(self):
        shutil.copy(ROOT / "tests/data/madstate/tst_skiff.dae", self.folder)
        shutil.copy(ROOT / "tests/data/madstate/01_deploy_fire.madState", self.folder / "tst_skiff.madState")
        self.start(command=("simplay", "tst_skiff.madState"), env=self.home)

        def lit():
            return [tuple(self.screen()[y, 30]) == LIT for y in (RED_BUTTON, GREEN_BUTTON)]

        self.wait_for(lambda: lit() == [False, True], "CodeGreen alone")
        self.xdotool("mousemove", 30, RED_BUTTON, "click", 1)
        self.wait_for(lambda: lit() == [True, False] and "CodeRed" in self.log(), "CodeRed alone")
        self.quit()


class Exporting(OpeningTest):
    def export(self, target):
        """Returns the main file. A new card has no result in it, and so its buttons are at the foot."""
        self.xdotool("key", "F2", "mousemove", *TARGETS[target], "click", 1)
        self.wait_for_text("exported ")
        return self.log().split("exported ")[1].strip()

    def test_a_train_becomes_a_train_of_each_simulator(self):
        self.zip("Tram.zip", {f"Train/Tram/{name}": content for name, content in TRAIN.items()})
        wanted = {"openbve": "Train/Tram/extensions.cfg", "maszyna": "dynamic/simbake/tram/tram.mmd"}
        for target, path in wanted.items():
            with self.subTest(target):
                self.start(command=("simplay", "Tram.zip"), env=self.home)
                written = self.export(target)
                self.quit()
                self.assertEqual(written, str(self.folder / f"home/simbake/Tram-{target}" / path))
                self.assertIn("leftDoors", self.simbake("info", written).stdout)

    def test_a_route_becomes_a_line_of_each_simulator(self):
        route = "With Structure\n.Rail(0) rail.csv\nWith Track\n0,.Sta Here\n10,.Stop\n200,.Sta There\n210,.Stop\n"
        self.zip("Line.zip", {"Railway/Route/line.csv": route, "Railway/Object/rail.csv": quad()})
        for target, path in ("openbve", "Railway/Route/Line.csv"), ("maszyna", "scenery/line.scn"):
            with self.subTest(target):
                self.start(command=("simplay", "Line.zip"), env=self.home)
                written = self.export(target)
                self.quit()
                self.assertEqual(written, str(self.folder / f"home/simbake/Line-{target}" / path))
                self.assertGreater(json.loads(self.simbake("info", written, "--json").stdout)["triangles"], 0)

    def test_what_was_lost_is_shown_and_nothing_is_replaced(self):
        self.pack("a.animated", SLIDING + "TextureShiftXFunction=time\n")
        earlier = self.write("home/Documents/simbake/scene-maszyna/models/scene.t3d", "mine")
        self.start(env=self.home)
        written = self.export("maszyna")
        self.wait_for(lambda: self.shows_ink(WARNING_INK), "the losses")
        self.assertIn("[dropped]", self.log())
        self.assertTrue(written.endswith("Documents/simbake/scene-maszyna-2/models/scene.t3d"), written)
        self.assertEqual(earlier.read_text(), "mine")
        self.quit()

    def test_the_open_asset_of_a_package_is_exported(self):
        self.write("set/a.csv", quad(glowing=RED))
        self.write("set/b.csv", quad(glowing=GREEN))
        self.simbake("bake", "set", "-o", "scene.sbpk")
        self.start(command=("simplay", "scene.sbpk", "b.csv"), env=self.home)
        written = self.export("package")
        self.quit()
        shutil.copy(written, self.folder / "scene.sbpk")
        picture = self.shoot()
        self.assert_color(pixel(picture, 0, 0), GREEN)
        self.assert_color(pixel(picture, 1.5, 0), BLACK)

    def test_what_was_found_on_opening_is_not_listed_again(self):
        self.write("bare.csv", quad("LoadTexture,absent.png", half=0.25))
        self.start(command=("simplay", "bare.csv"), env=self.home)
        self.export("gltf")
        self.quit()
        self.assertEqual(self.log().count("[missing-texture]"), 1)

    def test_a_cancelled_export_leaves_nothing(self):
        player = self.player_beside('for last; do :; done; echo >"$last.half"; exec sleep 600')
        self.start(command=(player, "scene.sbpk"), env=self.home)
        self.xdotool("key", "F2", "mousemove", *TARGETS["gltf"], "click", 1)
        self.wait_for((self.folder / "home/simbake/scene-gltf/scene.glb.half").exists, "the unfinished file")
        self.xdotool("mousemove", PANEL + SIDE - 60, SIDE - 132, "click", 1)
        self.wait_for(lambda: not os.listdir(self.folder / "home/simbake"), "its removal")
        self.quit()

    def test_a_place_that_cannot_be_written_is_named(self):
        self.write("home/simbake", "a file")
        self.start(env=self.home)
        self.xdotool("key", "F2", "mousemove", *TARGETS["gltf"], "click", 1)
        self.wait_for(lambda: self.shows_ink(ERROR_INK), "the error")
        self.assertRegex(self.log(), r"cannot make .*home/simbake/scene-gltf: .* \[cannot-write\]")
        self.quit()
