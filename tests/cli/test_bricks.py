"""Brick files and .blend files, through the command line."""

import csv
import json
import math
import os
import re
import shutil
import struct

import blend_writer
import figures
import khronos
import numpy as np
from gltf_scene import Gltf
from support import DATA, ROOT, CliTest

LAYOUTS = {
    "polygons": blend_writer.yard(),
    "quads": blend_writer.packed(blend_writer.yard(256, 4)),
    "big-endian": blend_writer.yard(262, 4, ">"),
}
DRIVE = "t,key.home,key.space,key.a\n0,0,0,0\n0.25,1,1,1\n0.3,,,0\n1,0,0,\n"


class BricksCase(CliTest):
    def trace(self, path, watched, *flags):
        text = self.simbake("trace", path, "--watch", ",".join(watched), *flags).stdout
        return [[float(cell) for cell in row[1:]] for row in list(csv.reader(text.splitlines()))[1:]]


class BlendTest(BricksCase):
    def test_the_stored_samples_are_the_writers(self):
        for name, content in blend_writer.SAMPLES.items():
            self.assertEqual((DATA / "bricks" / name).read_bytes(), content)

    def test_every_layout_gives_the_same_picture(self):
        for name, content in LAYOUTS.items():
            with self.subTest(name):
                self.simbake("convert", self.write("yard.blend", content), f"{name}.glb", "--at", 0)
                shown = figures.of_soup(Gltf(self.folder / f"{name}.glb").soup())
                np.testing.assert_allclose([shown["area"], shown["textured"]], [6, 1], atol=1e-5)
                np.testing.assert_allclose([*shown["min"], *shown["max"]], [-7, 0, -3, 12, 0, 0], atol=1e-5)
                np.testing.assert_allclose([*shown["normal"], *shown["uv"]], [0, 6, 0, 5 / 12, 7 / 12], atol=1e-5)

    def test_logic_plays_alike_from_the_file_a_package_and_a_brick_file(self):
        self.write("drive.csv", DRIVE)
        watched = ["Flag.x", "Flag.y", "Flag.z", "Lift.y", "Lift.count", "Crate.visible", "Crate.z", "Stack.Plank.z"]
        expected = [[11, 2, 0, 0, 3, 0, 0, -1], [10, 2, -1, 3, 6, 1, -5, -4]]
        for name, content in LAYOUTS.items():
            self.write("yard.blend", content)
            for path in ("yard.sbpk", "yard.bricks"):
                self.simbake("convert", "yard.blend", path)
            for path in ("yard.blend", "yard.sbpk", "yard.bricks"):
                with self.subTest(name=name, path=path):
                    rows = self.trace(path, watched, "--drive", "drive.csv", "--duration", 2, "--every", 2)
                    np.testing.assert_allclose(rows, expected, atol=1e-5)

    def test_gltf_records_a_run_and_keeps_the_actions(self):
        self.write("drive.csv", DRIVE)
        self.simbake("convert", self.write("yard.blend", LAYOUTS["polygons"]), "yard.glb", "--drive", "drive.csv")
        self.assertEqual(khronos.problems([self.folder / "yard.glb"]), [])
        self.assertIn("Rise", [clip["name"] for clip in khronos.document(self.folder / "yard.glb")["animations"]])
        shown = figures.of_soup(Gltf(self.folder / "yard.glb").soup(at=1))
        np.testing.assert_allclose([shown["area"], shown["max"][0]], [9, 10], atol=1e-3)

    def test_counts_bricks_and_names_what_does_not_run(self):
        result = self.simbake("info", self.write("yard.blend", LAYOUTS["quads"]), "--json")
        info = json.loads(result.stdout)
        self.assertEqual(info["bricks"], {"sensors": 3, "controllers": 6, "actuators": 5})
        self.assertEqual((info["triangles"], info["images"], info["clips"]), (4, 1, [{"name": "Rise", "length": 0.5}]))
        for text in ("'Brain' (ai.think) is not run", "has modifiers", "'//far.blend' is absent", "picks 'Empty'"):
            self.assertIn(text, result.stderr)

    def test_reads_a_library_that_is_there(self):
        self.write("far.blend", LAYOUTS["quads"])
        self.write("yard.blend", LAYOUTS["polygons"])
        rows = self.trace("yard.blend", ["Plank.x"], "--set", "key.a=1", "--duration", 1, "--every", 1)
        self.assertEqual(rows, [[2], [62]])

    def test_an_option_picks_the_scene(self):
        self.write("yard.blend", LAYOUTS["polygons"])
        info = self.simbake("info", "yard.blend", "--json", "--option", "scene=Empty").stdout
        self.assertEqual(json.loads(info)["nodes"], 1)
        self.assertIn("'Empty', 'Yard'", self.simbake("info", "yard.blend", "--option", "scene=Gone", status=1).stderr)

    def test_bad_files_get_their_reasons(self):
        whole, packed = LAYOUTS["polygons"], LAYOUTS["quads"]
        base = list(blend_writer.CATALOGUE).index("Base")
        head = re.search(rb"DATA.{12}" + re.escape(struct.pack("<ii", base, 1)), whole, re.DOTALL)
        ring = whole[: head.end()] + head[0][8:16] + whole[head.end() + 8 :]  # the last base leads to itself
        cases = [
            (blend_writer.yard(280), "export glTF"),
            (b"\x28\xb5\x2f\xfd" + bytes(40), "export glTF"),
            (b"BLENDER17-01v0500" + bytes(40), "export glTF"),
            (b"solid cube\n", "not a .blend file"),
            (b"", "[cut-short]"),
            (whole[:3000], "[cut-short]"),
            (packed[:-9], "[cut-short]"),
            (packed[:-8] + bytes(8), "[damaged]"),
            (whole.replace(b"STRC", b"strc"), "catalogue"),
            (ring, "runs in a ring"),
        ]
        for content, reason in cases:
            with self.subTest(reason):
                result = self.simbake("convert", self.write("bad.blend", content), "bad.glb", status=1)
                self.assertIn(reason, result.stderr)
                self.assertFalse((self.folder / "bad.glb").exists())


class BrickFileTest(BricksCase):
    def test_the_manual_shows_the_tested_button(self):
        self.assertIn((DATA / "bricks" / "button.bricks").read_text(), (ROOT / "docs" / "bricks.md").read_text())

    def test_only_scenes_with_bricks_are_written(self):
        result = self.simbake("convert", DATA / "bricks" / "button.csv", "button.bricks", status=1)
        self.assertIn("no bricks to write", result.stderr)

    def test_a_key_fires_a_maszyna_event(self):
        scenery = ROOT / "pipelines" / "demo" / "content" / "maszyna" / "scenery" / "lineside.scn"
        self.write(
            "yard.bricks",
            f"""<bricks version="1"><object name="yard" asset="{os.path.relpath(scenery, self.folder)}">
                  <sensors><keyboard name="key" key="d"/></sensors>
                  <controllers><and sensors="key" actuators="fire"/></controllers>
                  <actuators><set name="fire" input="event.arm_down" mode="pulse"/></actuators>
                </object></bricks>""",
        )
        self.write("key.csv", "t,key.d\n2,1\n")
        self.write("event.csv", "t,event.arm_down\n2,1\n")
        shown = []
        for path, *flags in (("yard.bricks", "--drive", "key.csv"), (scenery, "--drive", "event.csv"), (scenery,)):
            self.simbake("convert", path, "still.glb", "--at", 5, "--search", scenery.parents[1], *flags)
            shown.append(figures.of_soup(Gltf(self.folder / "still.glb").soup())["centroid"])
        np.testing.assert_allclose(shown[0], shown[1], atol=1e-5)
        self.assertFalse(np.allclose(shown[0], shown[2], atol=1e-4))

    def test_a_key_requests_a_ships_state_and_a_sensor_sees_it_arrive(self):
        shutil.copy(DATA / "madstate" / "01_deploy_fire.madState", self.folder / "tst_skiff.madState")
        shutil.copy(DATA / "madstate" / "tst_skiff.dae", self.folder)
        self.write(
            "dock.bricks",
            """<bricks version="1">
                 <object name="ship" asset="tst_skiff.madState"/>
                 <object name="bridge">
                   <property name="ready" type="bool"/>
                   <sensors>
                     <keyboard name="key" key="r"/><signal name="armed" when="'ship/state.CodeRed'"/>
                   </sensors>
                   <controllers>
                     <and sensors="key" actuators="alarm"/><and sensors="armed" actuators="note"/>
                   </controllers>
                   <actuators>
                     <set name="alarm" input="ship/CodeRed" mode="hold"/>
                     <property name="note" property="ready" mode="level"/>
                   </actuators>
                 </object>
               </bricks>""",
        )
        self.write("key.csv", "t,key.r\n0,0\n0.5,1\n3.5,0\n")
        self.simbake("convert", "dock.bricks", "dock.sbpk", "--strict")
        for path in ("dock.bricks", "dock.sbpk"):
            watched = ["ship/DoorR.rotateZ", "bridge.ready"]
            angles, ready = zip(*self.trace(path, watched, "--drive", "key.csv", "--duration", 4, "--every", 1))
            np.testing.assert_allclose(np.degrees(angles[:4]), [0, 22.5, 67.5, 90], atol=1e-3)
            self.assertEqual(ready, (0, 0, 0, 1, 0))  # the state reads 1 only once the doors are open

    def test_the_manuals_brick_throws_a_switch_under_a_running_train(self):
        self.write("line.pnt", "5\n0 0 0\n20 0 0\n40 0 0\n30 10 0\n40 20 0\n")
        self.write("line.str", "2\n3\n1 2 3\n3\n2 4 5\n")
        self.write("line.arr", "1\n2 1 3 4\n")
        throw = re.search(r'<set name="throw".*?>', (ROOT / "docs" / "bricks.md").read_text())[0]
        self.write(
            "yard.bricks",
            f"""<bricks version="1"><object name="line" asset="line.pnt">
                  <sensors><keyboard name="key" key="s"/></sensors>
                  <controllers><and sensors="key" actuators="throw"/></controllers>
                  <actuators>{throw}</actuators>
                </object></bricks>""",
        )
        self.simbake("convert", "yard.bricks", "yard.sbpk", "--strict")
        for presses, aside in (("0,0", 0), ("0.1,1\n0.2,0", 20), ("0.1,1\n0.2,0\n0.3,1", 0)):
            self.write("keys.csv", f"t,key.s\n{presses}\n")
            for path in ("yard.bricks", "yard.sbpk"):
                with self.subTest(presses=presses, path=path):
                    rows = self.trace(path, ["line/loco.z"], "--drive", "keys.csv", "--duration", 60, "--every", 0.5)
                    self.assertAlmostEqual(np.abs(rows).max(), aside, delta=1)

    def test_a_click_on_the_lever_works_the_demos_crossing(self):
        station = ROOT / "pipelines" / "demo" / "content" / "station.bricks"
        self.write("clicks.csv", "t,hover.crossing-lever,mouse.left\n0,0,1\n0.2,,0\n1,1,1\n1.1,,0\n4,,1\n4.1,,0\n")
        self.simbake("convert", station, "station.sbpk", "--strict")
        flags = ["--drive", "clicks.csv", "--clock", 26]  # by the timetable, the road is open for the next 4 s
        for path in (station, "station.sbpk"):
            lamps = ["station/flash_left.visible", "station/flash_right.visible"]
            rows = self.trace(path, ["station/pluginState[0]", *lamps], *flags, "--duration", 7, "--every", 1)
            self.assertEqual([math.floor(closed + 1e-6) for closed, *_ in rows], [0, 0, 0, 1, 1, 0, 0, 0])
            self.assertEqual([left + right for _, left, right in rows[:4]], [0, 0, 1, 1])
        heights = []
        for at in (0.5, 3.5):
            self.simbake("convert", station, "still.glb", *flags, "--at", at)
            points = np.concatenate([b["positions"].reshape(-1, 3) for b in Gltf(self.folder / "still.glb").soup()])
            heights.append(points[(abs(points[:, 0] + 13.5) < 2) & (abs(points[:, 2] + 3.8) < 0.2), 1].max())
        self.assertGreater(heights[0], 3)
        self.assertLess(heights[1], 1.2)


class NamesTest(BricksCase):
    def test_a_property_does_not_stand_in_for_an_input_of_its_name(self):
        self.write(
            "a.bricks",
            """<bricks version="1"><object name="mouse">
            <property name="left" type="int" value="7"/><property name="clicks" type="int"/>
            <sensors><mouse name="click" button="left"/></sensors>
            <controllers><and sensors="click" actuators="count"/></controllers>
            <actuators><property name="count" property="clicks" mode="add" value="1"/></actuators>
            </object></bricks>""",
        )
        for down in (0, 1):
            flags = ["--set", f"mouse.left={down}", "--duration", 1]
            self.assertEqual(self.trace("a.bricks", ["mouse.clicks", "mouse.left_2"], *flags)[-1], [down, 7])
