"""What a .blend scene looks like: modifiers, texts, armatures, shape keys, cameras, and the scenes of a game."""

import json
import math

import blend_stage
import figures
import khronos
import numpy as np
from blend_stage import CUBE, SQUARE, Stage
from gltf_scene import Gltf
from test_bricks import BricksCase


class StageCase(BricksCase):
    def shown(self, path, *flags):
        self.simbake("convert", path, "still.glb", *(flags or ("--at", 0)))
        return Gltf(self.folder / "still.glb").soup()

    def corners(self, path, *flags):
        """Those of the triangles that are shown, in Blender's axes."""
        points = np.concatenate([batch["positions"].reshape(-1, 3) for batch in self.shown(path, *flags)])
        return points[:, [0, 2, 1]] * [1, -1, 1]

    def assert_bounds(self, points, low, high, tolerance=1e-4):
        np.testing.assert_allclose([points.min(0), points.max(0)], [low, high], atol=tolerance)

    def every_form(self, content):
        self.write("a.blend", content)
        for path in ("a.sbpk", "a.bricks"):
            self.simbake("convert", "a.blend", path)
        return "a.blend", "a.sbpk", "a.bricks"


class ModifierTest(StageCase):
    def modified(self, w, mesh, *modifiers, others=()):
        return self.write("a.blend", w.file(w.solid("Thing", mesh, *modifiers), *others))

    def test_the_stored_sample_is_the_writers(self):
        self.assertEqual(blend_stage.SAMPLE.read_bytes(), blend_stage.everything())

    def test_a_mirror_keeps_faces_the_right_way_out(self):
        w = Stage()
        shown = figures.of_soup(self.shown(self.modified(w, w.mesh(SQUARE), ("Mirror", {"flag": 8 | 16}))))
        np.testing.assert_allclose([*shown["min"], *shown["max"], *shown["normal"]], [-1, 0, -1, 1, 0, 1, 0, 4, 0])

    def test_a_mirror_may_lie_at_another_object(self):
        w = Stage()
        centre = w.thing("Centre", (3, 0, 0))
        path = self.modified(w, w.mesh(SQUARE), ("Mirror", {"flag": 8, "mirror_ob": centre}), others=[centre])
        self.assert_bounds(self.corners(path), [0, 0, 0], [6, 1, 0])

    def test_an_array_steps_by_the_meshs_size_and_by_an_object(self):
        w = Stage()
        step = w.thing("Step", (0, 0, 1))
        array = "Array", {"scale": [1.5, 0, 0], "offset_ob": step, "offset_type": 6, "count": 3}
        points = self.corners(self.modified(w, w.mesh(CUBE), array, others=[step]))
        self.assertEqual(len(points), 3 * 36)
        self.assert_bounds(points, [-1, -1, -1], [7, 1, 3])

    def test_subdivision_follows_catmull_and_clark(self):
        w = Stage()
        points = self.corners(self.modified(w, w.mesh(CUBE), ("Subsurf", {"levels": 1})))
        kinds = np.unique(np.sort(np.abs(points)).astype(float).round(4), axis=0)
        np.testing.assert_allclose(kinds, [[0, 0, 1], [0, 0.75, 0.75], [5 / 9] * 3], atol=1e-4)

    def test_creased_edges_stay_sharp(self):
        w = Stage()
        edges = [{"v1": a, "v2": a | bit, "crease": 255} for a in range(8) for bit in (1, 2, 4) if not a & bit]
        mesh = w.mesh(CUBE, medge=w.array("MEdge", edges))
        shown = figures.of_soup(self.shown(self.modified(w, mesh, ("Subsurf", {"levels": 2}))))
        self.assertAlmostEqual(shown["area"], 24, places=4)

    def test_joined_seams_do_not_open_when_subdivided(self):
        mirror = "Mirror", {"flag": 8, "tolerance": 0.001}
        array = "Array", {"scale": [1, 0, 0], "offset_type": 2, "count": 2, "flags": 1, "merge_dist": 0.01}
        for modifier, seam in ((mirror, 0), (array, 1)):
            w = Stage()
            points = self.corners(self.modified(w, w.mesh(SQUARE), modifier, ("Subsurf", {"levels": 1})))
            self.assertEqual(sorted(set(points[points[:, 0] == seam, 1].round(5))), [0, 0.5, 1])

    def test_others_are_named_unless_they_are_off(self):
        for mode in (0, 1):
            w = Stage()
            path = self.modified(w, w.mesh(SQUARE), ("Wave", {"mode": mode}))
            self.assertEqual("modifier 'Wave'" in self.simbake("info", path).stderr, bool(mode))


class ColorTest(StageCase):
    def test_colours_are_linear_only_with_colour_management(self):
        for settings, grey in (
            ({}, 0.735),
            ({"managed": False}, 0.5),
            ({"managed": False, "display": "sRGB"}, 0.735),
            ({"display": "None"}, 0.5),
        ):
            w = Stage()
            self.write("a.blend", w.file(w.solid("Wall", w.mesh(SQUARE, [0.5] * 3)), sky=[0.5] * 3, **settings))
            self.simbake("convert", "a.blend", "a.bricks")
            self.assertIn(f'<world color="{grey}', (self.folder / "a.bricks").read_text())
            self.assertAlmostEqual(self.shown("a.blend")[0]["color"][0, 0] / 255, grey, delta=0.005)


class TextTest(StageCase):
    def test_a_text_is_about_as_large_as_in_blender(self):
        w = Stage()
        points = self.corners(self.write("a.blend", w.file(w.text("Hello World\nH", align=1))))
        self.assert_bounds(points, [-2.5, -1, 0], [2.5, 0.69, 0], tolerance=0.25)

    def test_letters_have_their_holes(self):
        w = Stage()
        path = self.write("a.blend", w.file(w.text("O")))
        size = np.ptp(self.corners(path), axis=0)
        area = figures.of_soup(self.shown(path))["area"] / 2  # it has two sides
        self.assertAlmostEqual(area / (size[0] * size[1]), 0.35, delta=0.1)

    def test_a_packed_font_is_used(self):
        w = Stage()
        path = self.write("a.blend", w.file(w.text("OO", w.font(blend_stage.ring_font()))))
        self.assert_bounds(self.corners(path), [0, 0, 0], [2.2, 1, 0])
        hole = 0.5**2 * 5 / 6  # of four parabolas
        self.assertAlmostEqual(figures.of_soup(self.shown(path))["area"] / 2, 2 * (1 - hole), delta=0.02)

    def counter(self, words, kind, value, align=0):
        """A text whose property `Text` is of that kind, and grows by `value` at the key A."""
        w = Stage()
        logic = w.keyed(("a", 6, w.one("bPropertyActuator", type=1, name="Text", value=value)))
        return w.file(w.text(words, align=align, prop=w.chain("bProperty", [{"name": "Text", "type": kind}]), **logic))

    def assert_reads(self, points, words, align):
        w = Stage()
        expected = self.corners(self.write("plain.blend", w.file(w.text(words, align=align))))
        self.assertEqual(len(points), len(expected))
        np.testing.assert_allclose(np.sort(points, axis=0), np.sort(expected, axis=0), atol=2e-3)

    def test_a_number_follows_its_property(self):
        for first, kind, value, last, align in (
            ("98", 1, "7", "105", 0),
            ("0", 1, "-2040", "-2040", 1),
            ("1.500000", 2, "10.25", "11.750000", 2),
        ):
            for path in self.every_form(self.counter(first, kind, value, align)):
                with self.subTest(path=path, last=last):
                    self.assert_reads(self.corners(path), first, align)
                    self.assert_reads(self.corners(path, "--set", "key.a=1", "--at", 1), last, align)

    def test_words_that_would_change_are_reported(self):
        path = self.write("a.blend", self.counter("Go", 3, '"!"'))
        self.assertIn("'Words' keeps its first text", self.simbake("info", path).stderr)

    def test_a_bad_font_is_named_and_replaced(self):
        for data, reason in ((b"no font!", "unreadable"), (b"", "absent")):
            w = Stage()
            self.write("a.blend", w.file(w.text("A", w.font(data))))
            result = self.simbake("info", "a.blend", "--json")
            self.assertIn(f"the font '//odd.ttf' is {reason}", result.stderr)
            self.assertGreater(json.loads(result.stdout)["triangles"], 0)


class DeformTest(StageCase):
    def test_an_action_bends_a_mesh_and_carries_what_hangs_on_a_bone(self):
        w = Stage()
        for path in self.every_form(w.file(*blend_stage.arm(w))):
            with self.subTest(path):
                self.assert_bounds(self.corners(path), [-2, 0, 0], [2, 1, 0])
                self.assert_bounds(self.corners(path, "--set", "key.t=1", "--at", 2), [-2, 0, 0], [1, 1, 0])
                rows = self.trace(path, ["Ring.x", "Ring.z"], "--set", "key.t=1", "--duration", 2, "--every", 2)
                np.testing.assert_allclose(rows, [[1, -2], [-1, 0]], atol=1e-5)

    def test_a_shape_key_passes_through_a_modifier_and_plays(self):
        w = Stage()
        for path in self.every_form(w.file(blend_stage.swelling(w))):
            with self.subTest(path):
                self.assert_bounds(self.corners(path), [0, 0, 0.5], [2, 1, 0.5])
                self.assert_bounds(self.corners(path, "--set", "key.s=1", "--at", 2), [0, 0, 2], [2, 1, 2])

    def test_gltf_gets_the_skin_the_shape_and_their_clips(self):
        self.simbake("convert", self.write("a.blend", blend_stage.everything()), "a.glb")
        problems = khronos.problems([self.folder / "a.glb"])
        self.assertEqual([problem for problem in problems if "SKINNED_MESH_NON_ROOT" not in problem], [])
        document = khronos.document(self.folder / "a.glb")
        self.assertEqual([len(skin["joints"]) for skin in document["skins"]], [2])
        clips = {clip["name"]: {c["target"]["path"] for c in clip["channels"]} for clip in document["animations"]}
        self.assertEqual((clips["Move"], clips["Move_2"]), ({"rotation"}, {"weights"}))


class CameraTest(StageCase):
    def camera(self, size, **lens):
        w = Stage()
        self.simbake("convert", self.write("a.blend", w.file(camera=w.camera(**lens), size=size)), "a.glb")
        return khronos.document(self.folder / "a.glb")["cameras"][0]

    def test_the_sensor_spans_the_side_that_it_is_fitted_to(self):
        for size, fit, half_height in (((2, 1), 0, 0.25), ((1, 2), 0, 0.5), ((1, 2), 1, 1), ((2, 1), 2, 0.125)):
            fov = self.camera(size, sensor_fit=fit, sensor_y=8)["perspective"]["yfov"]
            self.assertAlmostEqual(math.tan(fov / 2), half_height, places=5)

    def test_an_orthographic_camera_keeps_its_size(self):
        camera = self.camera((2, 1), type=1, ortho_scale=20)["orthographic"]
        self.assertEqual((camera["xmag"], camera["ymag"]), (10, 5))

    def test_the_mouse_looks_round_within_its_limits(self):
        self.write(
            "a.bricks",
            """<bricks version="1"><object name="head">
                 <sensors><movement name="moves"/></sensors>
                 <controllers><and sensors="moves" actuators="look"/></controllers>
                 <actuators><look name="look" x-turn="360" x-axes="world" y-turn="360" y-limits="-30 30"/></actuators>
                 <object name="nose" position="0 0 -1"/>
               </object></bricks>""",
        )
        self.write("mouse.csv", "t,mouse.x,mouse.y\n0.1,0.5,0.5\n0.4,0.5,0.5\n0.5,0.75,0.5\n1.4,,0.5\n1.5,,0.9\n")
        flags = "--drive", "mouse.csv", "--duration", 2, "--every", 1
        rows = self.trace("a.bricks", ["nose.x", "nose.y", "nose.z"], *flags)
        np.testing.assert_allclose(rows, [[0, 0, -1], [1, 0, 0], [math.sqrt(0.75), -0.5, 0]], atol=1e-5)


class GameTest(StageCase):
    def pressing(self, keys):
        """The flags for a drive that presses one key in each second, for a single logic frame."""
        names = sorted(set(keys))
        rows = [
            f"{second + offset}," + ",".join(str(int(down and name == key)) for name in names)
            for second, key in enumerate(keys)
            for offset, down in ((0.495, True), (0.51, False))
        ]
        head = "t," + ",".join(f"key.{name}" for name in names)
        self.write("keys.csv", "\n".join([head, "0" + ",0" * len(names), *rows]))
        return "--drive", "keys.csv"

    def play(self, path, keys, watched):
        return self.trace(path, watched, *self.pressing(keys), "--duration", len(keys), "--every", 1)

    def test_scenes_replace_and_overlay_each_other(self):
        for path in self.every_form(blend_stage.game(Stage())):
            with self.subTest(path):
                rows = self.play(path, "onox", ["Start.visible", "Wall.visible", "Badge.visible"])
                self.assertEqual(rows, [[1, 0, 0], [1, 0, 0], [0, 1, 0], [0, 1, 1], [0, 1, 0]])

    def test_a_suspended_scene_stands_still(self):
        rows = self.play(self.write("a.blend", blend_stage.game(Stage())), "nompmum", ["Badge.pose.x"])
        self.assertEqual([x for x, in rows], [0, 0, 0, 1, 1, 1, 1, 2])

    def test_a_restart_is_of_one_scene_and_happens_once_for_a_held_key(self):
        self.write("a.blend", blend_stage.game(Stage()))
        rows = self.play("a.blend", "nowr", ["Eye.pose.x", "Badge.visible"])
        self.assertEqual(rows[-2:], [[31, 1], [30, 1]])
        self.write("held.csv", "t,key.n,key.r\n0,1,0\n0.5,0,0\n0.51,0,1\n")
        events = self.simbake("trace", "a.blend", "--events", "--drive", "held.csv", "--duration", 1).stdout
        self.assertEqual(events.count("restart"), 1)

    def test_a_lone_scene_replaces_itself_only_if_it_has_that_name(self):
        for name, count in (('scene="main"', 0), ("", 1)):
            self.write(
                "a.bricks",
                f"""<bricks version="1" {name}><object name="a"><property name="n" type="int" value="0"/>
                      <sensors><keyboard name="a" key="a"/><keyboard name="b" key="b"/></sensors>
                      <controllers><and sensors="a" actuators="set"/><and sensors="b" actuators="go"/></controllers>
                      <actuators>
                        <property name="set" property="n" value="1"/><scene name="go" do="replace" scene="main"/>
                      </actuators>
                    </object></bricks>""",
            )
            self.assertEqual(self.play("a.bricks", "ab", ["a.n"])[1:], [[1], [count]])

    def test_an_overlay_fills_the_same_part_of_the_picture_as_from_its_own_camera(self):
        points = self.corners(self.write("a.blend", blend_stage.game(Stage())), *self.pressing("now"), "--at", 3)
        seen = points[points[:, 2] > 4] - [31, 0, 5]
        self.assert_bounds(seen / -seen[:, 2:], [0, 0, -1], [0.5, 0.25, -1], tolerance=0.005)

    def test_info_says_how_much_of_the_logic_runs(self):
        self.write(
            "a.bricks",
            """<bricks version="1"><object name="a">
                 <sensors><always name="on"/><inert name="hit" kind="collision"/></sensors>
                 <controllers>
                   <and sensors="on" actuators="go"/><and sensors="hit" actuators="die"/><python sensors="on"/>
                 </controllers>
                 <actuators><motion name="go" move="1 0 0"/><end name="die"/></actuators>
               </object></bricks>""",
        )
        text = self.simbake("info", "a.bricks").stdout
        self.assertIn("Logic: 3 of the game's 7 bricks run (42 %); 1 is Python; 1 is", text)
        logic = json.loads(self.simbake("info", "a.bricks", "--json").stdout)["logic"]
        self.assertEqual(logic, {"in_play": 7, "running": 3, "python": 1, "unsupported": 1})
