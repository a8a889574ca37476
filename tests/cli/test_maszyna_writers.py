"""What is written for MaSzyna, held to the simulator's rules by maszyna_strict.py and played through its scenery."""

import csv
import json
import math
import re
import struct

import figures
import numpy as np
from maszyna_strict import T3d, read_e3d
from PIL import Image
from support import DATA, CliTest

MODELS = DATA / "maszyna" / "models"
ROWS = [json.loads(line) for line in (DATA / "maszyna" / "figures.jsonl").read_text().splitlines()]
# It points up, and is seen from -Z.
HAND = "CreateMeshBuilder\nAddVertex,-0.1,0,0\nAddVertex,0,1,0\nAddVertex,0.1,0,0\nAddFace,0,1,2\n"
MAPPED = "SetTextureCoordinates,0,0,1\nSetTextureCoordinates,1,0.5,0\nSetTextureCoordinates,2,1,1\n"
CROSSING = """
[Object]
States = Boom.csv
Position = 2, 1, 0
RotateXFunction = (abs[trackDistance] < 150) * 1.4
RotateXDamping = 1, 2
[Object]
States = dark.csv, left.csv, right.csv
StateFunction = if[abs[trackDistance] < 150, 1 + mod[floor[time * 2], 2], 0]
"""


class WriterTest(CliTest):
    def convert(self, source, *flags, output="out/model.t3d"):
        """Leaves what was lost in `self.losses`."""
        self.simbake("convert", source, output, "--report", "report.json", *flags)
        report = json.loads((self.folder / "report.json").read_text())
        self.losses = {(entry["node"], entry["feature"]) for entry in report["diagnostics"] if entry.get("feature")}
        return T3d(self.folder / output) if output.endswith(".t3d") else None

    def animated(self, text, *flags, **options):
        for name in re.findall(r"\w+\.csv", text):
            self.write(name, HAND)
        return self.convert(self.write("source.animated", text), *flags, **options)

    def include(self):
        return (self.folder / "out/scenery/model_t3d.inc").read_text()

    def trace(self, source, watch, duration, every, *flags):
        result = self.simbake("trace", source, "--duration", duration, "--every", every, "--watch", watch, *flags)
        return np.array(list(csv.reader(result.stdout.splitlines()))[1:], float)[:, 1:].T

    def still(self, source, *flags):
        self.simbake("convert", source, "still.glb", *(flags or ("--at", 0)))
        return figures.of_gltf(self.folder / "still.glb")

    def after_event(self, event, at):
        self.write("out/scenery/alone.scn", "include model_t3d.inc it 0 0 0 0 end")
        return self.still("out/scenery/alone.scn", "--set", f"event.it_{event}=1", "--at", at)

    def assert_alike(self, expected, actual):
        self.assertEqual(figures.differences(expected, actual), [])


class RoundTripTest(WriterTest):
    def test_models_show_what_the_simulator_shows(self):
        for row in (row for row in ROWS if "/models/" in row["file"]):
            flags = [
                "--at",
                row["at"],
                "--clock",
                row["clock"],
                "--set",
                f"cameraDistance={row['set']['cameraDistance']}",
            ]
            for output in ("text/model.t3d", "binary/model.e3d"):
                with self.subTest(file=row["file"], output=output, flags=flags):
                    self.convert(DATA / row["file"], "--strict", output=output)
                    self.assert_alike(row["figures"], self.still(output, *flags))

    def test_records_are_those_of_the_simulators_own_writer(self):
        for name in ("axes", "clock_smooth", "lod", "signal"):
            with self.subTest(name):
                self.convert(MODELS / f"{name}.t3d", output="out/model.e3d")
                tags, records = read_e3d(self.folder / "out/model.e3d")
                self.assertEqual(tags, ["SUB0", "TRA0", "IDX2", "VNT2", "TEX0", "NAM0"])
                self.assertEqual(records, read_e3d(MODELS / "binary" / f"{name}.e3d")[1])

    def test_words_lights_and_thresholds_come_back(self):
        heaven, stars = self.convert(MODELS / "sky.t3d", "--strict").parts.values()
        self.assertEqual((heaven["Anim"], stars["Type"], stars["SelfIllum"]), ("sky", "Stars", "0.25"))
        for name, wanted in {
            "clock_hours_jump": {"hours_jump", "hours24_jump"},
            "clock_digital": {"digiclk"},
            "billboard": {"billboard"},
            "semaphore": {"true"},
        }.items():
            self.assertLessEqual(wanted, {part["Anim"] for part in self.convert(MODELS / f"{name}.t3d").parts.values()})
        self.convert(self.write("pane.csv", HAND), output="pane.t3d")
        pane = self.write("pane.t3d", (self.folder / "pane.t3d").read_text().replace("Illum: false", "Illum: 0.35"))
        self.assertEqual(self.convert(pane, "--strict").parts["pane"]["SelfIllum"], "0.35")
        self.assertIn("Light_On00", self.convert(MODELS / "signal_old_names.t3d").parts)

    def test_a_lit_lamp_in_a_still_is_not_hidden_by_its_name(self):
        flags = ("--set", "light[0]=1", "--at", 1)
        self.convert(MODELS / "signal.t3d", *flags)
        self.assert_alike(self.still(MODELS / "signal.t3d", *flags), self.still("out/model.t3d"))

    def test_placements_are_written_out(self):
        source = DATA / "maszyna/scenery/placement.scn"
        self.convert(source)
        self.assert_alike(self.still(source), self.still("out/model.t3d"))


class ClockTest(WriterTest):
    def hand(self, formula, more=""):
        model = self.animated(
            f"[Object]\nStates = hand.csv\nRotateZDirection = 0,0,-1\nRotateZFunction = {formula}\n{more}"
        )
        return model, model.parts["hand"]["Anim"]

    def assert_points_at(self, model, time, degrees):
        """Seen from -Z, the right is -X."""
        tip = model.points("hand", time)[np.linalg.norm(model.points("hand", time), axis=1).argmax()]
        np.testing.assert_allclose(
            tip, [-math.sin(math.radians(degrees)), math.cos(math.radians(degrees)), 0], atol=1e-6
        )

    def test_damped_hands_tell_the_time(self):
        time = 15 * 3600 + 40 * 60 + 7.5
        for formula, word, degrees in (
            ("floor[time] * 0.10471975511966", "seconds_jump", 42),
            ("floor[time / 60] * 0.10471975511966", "minutes_jump", 240),
            ("floor[time / 3600] * 0.523598775598298", "hours", time / 120),
            ("mod[time, 3600] * 0.00174532925199", "minutes", 240.75),
            ("1.5707963268 - time * 0.0000727220521664", "hours24", 90 - time / 240),
        ):
            with self.subTest(formula):
                model, written = self.hand(formula, "RotateZDamping = 20, 0.4")
                self.assertEqual(written, word)
                self.assert_points_at(model, time, degrees)
                self.assertIn(("hand", "damper"), self.losses)
                self.assertEqual(("hand", "clock") in self.losses, word == "hours")

    def test_a_rate_that_is_nearly_right_is_snapped(self):
        for formula in ("time / 60 * 6.28", "value + delta * 0.105"):
            model, word = self.hand(formula)
            self.assertEqual((word, self.losses), ("seconds", {("hand", "clock")}))
            self.assert_points_at(model, 80000, 80000 * 6)

    def test_a_hand_on_a_slanted_axis_inside_a_scale(self):
        self.animated(
            "[Object]\nStates = hand.csv\nPosition = 1,2,3\nRotateYDirection = 1,2,2\n"
            "RotateYFunction = time * 0.10471975512\n"
            "RotateZFunction = 0.5\nScaleXFunction = -2\nScaleYFunction = 3\n",
            "--strict",
        )
        flags = ("--clock", 1000, "--at", 7)
        self.assert_alike(self.still("source.animated", *flags), self.still("out/model.t3d", *flags))

    def test_any_other_steady_rate_is_an_endless_event(self):
        _, word = self.hand("value - 2 * delta")
        self.assertEqual((word, self.losses), ("true", {("hand", "spin")}))
        self.assertRegex(self.include(), r"onstart animation 0 \(p1\) rotate hand 0 720 0 114\.59155\d endevent")
        flags = ("--at", 5)
        self.assert_alike(self.still("source.animated", *flags), self.still("out/scenery/model_t3d.scn", *flags))

    def test_a_swing_stands_still_and_is_reported(self):
        self.assertEqual((self.hand("sin[time]")[1], self.losses), ("false", {("hand", "motion")}))


class EventTest(WriterTest):
    def test_a_barrier_falls_and_lamps_take_turns(self):
        model = self.animated(CROSSING, "--set", "trackDistance=300")
        self.assertEqual(model.parts["boom"]["Anim"], "true")
        lights = [model.parts[name]["Parent"] for name in ("dark", "left", "right")]
        self.assertEqual(lights, ["Light_Off00", "Light_On01", "Light_On02"])
        self.assertLessEqual({("Boom", "motion"), ("left", "state")}, self.losses)
        self.assertIn("lights 0 0 0 notransition endmodel", self.include())
        self.assertEqual(re.findall(r"lights 0 \(p1\) (.*) endevent", self.include()), ["1 2 -2", "0 0 0"])

        # The sample lowers it and then raises it, each in about the ten seconds that the damper takes.
        watch = "sample.boom.angleY,sample/left.visible,sample/right.visible"
        angle, left, right = self.trace("out/scenery/model_t3d.scn", watch, 30, 0.25)
        self.assertAlmostEqual(abs(angle[20]), 36, delta=6)
        self.assertAlmostEqual(abs(angle[52]), math.degrees(1.4), places=4)
        self.assertAlmostEqual(abs(angle[-1]), 0.001)
        self.assertEqual(list(left[5:13]), [1, 1, 0, 0] * 2)
        self.assertEqual(list(right[5:13]), [0, 0, 1, 1] * 2)
        self.assertEqual(left[-8:].sum() + right[-8:].sum(), 0)

        down = re.search(r"\(p1\)_(trackdistance_\S+) multiple", self.include())[1]
        self.assert_alike(self.still("source.animated", "--at", 60.25), self.after_event(down, 60.25))

    def test_each_aspect_of_a_signal_is_an_event(self):
        self.animated(
            "[Object]\nStates = red.csv, amber.csv, green.csv\nStateFunction = min[section, 2]\n"
            "[Object]\nStates = arm.csv\nRotateZFunction = min[section, 2] * 0.4\nTranslateXFunction = section > 0\n"
        )
        self.assertEqual(re.findall(r"lights 0 \(p1\) (.*) endevent", self.include()), ["1 1 0", "1 0 1", "0 0 0"])
        for aspect in range(3):
            source = self.still("source.animated", "--set", f"section={aspect}", "--at", 1)
            self.assert_alike(source, self.after_event(f"section_{aspect}", 2))

    def test_a_flashing_aspect_may_list_a_state_twice(self):
        model = self.animated(
            "[Object]\nStates = red.csv, dark.csv, amber.csv, dark.csv\n"
            "StateFunction = if[section, 1 + floor[mod[time * 2, 3]], 0]\n"
        )
        self.assertEqual(sum(len(part["corners"]) > 0 for part in model.parts.values()), 3)
        self.assertEqual(re.findall(r"lights 0 \(p1\) (.*) endevent", self.include()), ["1 2 -2", "0 0 0"])
        self.assertIn(("amber", "blink"), self.losses)

    def test_parts_that_keep_a_timetable_still_follow_their_input(self):
        self.animated(
            "[Object]\nStates = arm.csv\nRotateZFunction = max[mod[time, 12] > 6, section > 0]\n"
            "[Object]\nStates = red.csv, green.csv\nStateFunction = max[mod[time, 30] > 9, section > 0]\n"
        )
        self.assertLessEqual({("arm", "timetable"), ("green", "timetable")}, self.losses)
        for aspect in range(2):
            source = self.still("source.animated", "--set", f"section={aspect}", "--at", 1)
            self.assert_alike(source, self.after_event(f"section_{aspect}", 10))

    def test_a_limited_speed_is_kept_each_way(self):
        self.animated(
            "[Object]\nStates = gate.csv\n"
            "TranslateXFunction = if[leftDoorsTarget, min[value + delta / 2, 3], max[value - delta, 0]]\n"
        )
        moves = re.findall(r"translate gate 0 (\S+) 0 (\S+)", self.include())
        np.testing.assert_allclose(np.array(moves, float), [[3, 0.5], [0, 1]], atol=1e-3)

    def test_one_value_or_a_narrow_band_of_an_input_gets_its_event(self):
        for formula, event in (
            ("pluginState[5] == 100", "pluginstate_5_100"),
            ("if[speed > 10.1 & speed < 10.3, 1, 0]", "speed_10_2"),
            ("abs[speed * 3.6 - 50] < 0.01 & mod[time, 1] < 2", "speed_13_89"),
        ):
            model = self.animated(f"[Object]\nStates = c.csv, d.csv\nStateFunction = {formula}\n")
            self.assertEqual([model.parts[name]["Parent"] for name in "cd"], ["Light_Off00", "Light_On00"])
            self.assertIn(f"event (p1)_{event}_lights lights 0 (p1) 1 endevent", self.include())

    def test_a_state_late_in_a_long_range_is_not_crowded_out_by_poses(self):
        model = self.animated(
            "[Object]\nStates = arm.csv\nRotateZFunction = floor[speed] * 0.1\n"
            "[Object]\nStates = c.csv, d.csv\nStateFunction = speed > 30.2 & speed < 30.4\n"
        )
        self.assertEqual(model.parts["d"]["Parent"], "Light_On00")

    def test_a_slow_door_that_rests_away_from_zero_has_both_its_events(self):
        self.animated(
            "[Object]\nStates = gate.csv\n"
            "TranslateXFunction = if[leftDoorsTarget, min[value + delta / 20, 3], max[value - delta, -1]]\n"
        )
        moves = re.findall(r"translate gate 0 (\S+) 0 (\S+)", self.include())
        np.testing.assert_allclose(np.array(moves, float), [[3, 0.05], [-1, 1]], atol=1e-6)
        self.assertEqual(self.losses, {("gate", "motion")})

    def test_a_keyframed_door_takes_as_long_as_its_clip(self):
        self.animated("[Object]\nStates = door.csv\n", output="door.gltf")
        door = json.loads((self.folder / "door.gltf").read_text())
        self.write("keys.bin", struct.pack("<10f", 0, 4, 0, 0, 0, 1, 0.6 * 0.6, 0.6 * 0.8, 0, 0.8))
        door["buffers"].append({"uri": "keys.bin", "byteLength": 40})
        door["bufferViews"].append({"buffer": len(door["buffers"]) - 1, "byteLength": 40})
        keys = {"bufferView": len(door["bufferViews"]) - 1, "componentType": 5126, "count": 2}
        door["accessors"] += [keys | {"type": "SCALAR"}, keys | {"type": "VEC4", "byteOffset": 8}]
        sampler = {"input": len(door["accessors"]) - 2, "output": len(door["accessors"]) - 1}
        channel = {"sampler": 0, "target": {"node": 0, "path": "rotation"}}
        door["animations"] = [{"name": "Open", "samplers": [sampler], "channels": [channel]}]
        door["nodes"] = [{"name": "door", "mesh": 0}]
        door["scenes"] = [{"nodes": [0]}]
        door.pop("extras", None)
        self.convert(self.write("door.gltf", json.dumps(door)), "--map", "clip.Open=leftDoors")
        angle, speed = map(float, re.search(r"rotate door 0 (\S+) 0 (\S+)", self.include()).groups())
        self.assertAlmostEqual(angle, math.degrees(2 * math.acos(0.8)), places=3)
        self.assertAlmostEqual(angle / speed, 4, places=3)
        self.assert_alike(
            self.still("door.gltf", "--set", "clip.Open=1", "--at", 0), self.after_event("leftdoors_1", 5)
        )

    def test_blinkers_keep_their_period(self):
        for formula, mode in (
            ("mod[time, 0.5] < 0.25", 0.5),
            ("mod[time, 4] < 2", 2.25),
            ("mod[time, 1] < 0.25", 1.25),
        ):
            model = self.animated(f"[Object]\nStates = off.csv, on.csv\nStateFunction = {formula}\n")
            self.assertEqual([model.parts[name]["Parent"] for name in ("off", "on")], ["Light_Off00", "Light_On00"])
            self.assertIn(f"lights {mode} ", self.include())
            self.assertNotIn(("off", "blink"), self.losses)
        self.animated("[Object]\nStates = off.csv, on.csv\nStateFunction = mod[time, 4] < 1\n")
        self.assertIn(("off", "blink"), self.losses)

    def test_a_map_picks_the_light_or_the_threshold(self):
        lamp = "[Object]\nStates = off.csv, on.csv\nStateFunction = section > 0\n"
        self.assertEqual(self.animated(lamp, "--map", "section=light[3]").parts["on"]["Parent"], "Light_On03")
        self.assertEqual(self.animated(lamp, "--map", "section=darkness>0.6").parts["on"]["Parent"], "Light_On00")
        self.assertIn("lights 3.4 ", self.include())

    def test_what_lights_cannot_do_stays_and_is_reported(self):
        frames = "[Object]\nStates = a.csv, b.csv, c.csv\nStateFunction = mod[floor[time * 4], 3]\n"
        self.assertEqual({"a", "b", "c"} & set(self.animated(frames).parts), {"a"})
        self.assertEqual(self.losses, {(name, "state") for name in "abc"})
        many = "".join(f"[Object]\nStates = lamp{i}.csv\nStateFunction = pluginState[{i}] - 1\n" for i in range(9))
        self.assertEqual(sum(name.startswith("Light_On") for name in self.animated(many).parts), 8)
        self.assertIn(("lamp8", "state"), self.losses)
        self.assertEqual(
            len(re.findall(r"pluginstate_\d_[01] multiple", self.include())), self.include().count("multiple")
        )

    def test_levels_of_detail_are_ranges(self):
        for refresh in (0, 1):
            levels = "[Object]\nStates = near.csv, far.csv\nStateFunction = cameraDistance >= 80\n"
            parts = self.animated(f"{levels}RefreshRate = {refresh}", "--strict").parts
            ranges = [(parts[name]["MinDistance"], parts[name]["MaxDistance"]) for name in ("near", "far")]
            self.assertEqual(ranges, [("0", "80"), ("80", "15000")])

    def test_a_billboard_of_openbve(self):
        self.simbake("convert", MODELS / "billboard.t3d", "tree.animated")
        holder, part = self.convert("tree.animated", "--strict").parts.values()
        self.assertEqual((holder["Anim"], part["Transform"]), ("billboard", "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1"))
        np.testing.assert_allclose(part["corners"][:, 3:6], [[0, 0, -1]] * len(part["corners"]), atol=1e-6)


class SurfaceTest(WriterTest):
    def textured(self, commands, texels):
        Image.fromarray(np.array([texels], np.uint8)).save(self.folder / "My Skin.bmp")
        source = self.write("face.csv", f"{HAND}{MAPPED}LoadTexture,My Skin.bmp\n{commands}")
        (part,) = self.convert(source).parts.values()
        self.assertEqual(part["Map"], "model_t3d/my_skin:st")
        with Image.open(self.folder / "out/textures/model_t3d/my_skin.png") as image:
            return part, np.array(image.convert("RGBA"))[0].tolist()

    def test_a_colour_key_is_cut_out(self):
        part, texels = self.textured("SetDecalTransparentColor,0,0,255", [[0, 0, 255], [9, 8, 7]])
        self.assertEqual((part["Opacity"], texels[0][3], texels[1], self.losses), ("100", 0, [9, 8, 7, 255], set()))

    def test_alpha_goes_into_the_texture(self):
        part, texels = self.textured("SetColor,10,20,30,51", [[9, 8, 7]])
        self.assertEqual((part["Opacity"], part["Diffuse"], texels), ("0", "30 30 30", [[3, 5, 7, 51]]))

    def test_a_glow_is_blended_and_self_lit(self):
        glow = "SetColor,0,0,0\nSetEmissiveColor,255,200,0\nSetBlendMode,Additive"
        part, texels = self.textured(glow, [[0, 0, 0], [100, 20, 0]])
        self.assertEqual((part["Opacity"], part["SelfIllum"], part["Diffuse"]), ("0", "true", "255 255 255"))
        self.assertEqual((texels[0][3], texels[1]), (0, [255, 41, 0, 100]))
        self.assertEqual(self.losses, {("face", "emission"), ("face", "additive blending")})

    def test_an_e3d_keeps_the_strength_of_a_glow(self):
        self.convert(self.write("dim.csv", f"{HAND}SetEmissiveColor,51,51,51"), "--strict", output="out/dim.e3d")
        self.assertAlmostEqual(struct.unpack_from("<f", (self.folder / "out/dim.e3d").read_bytes(), 16 + 108)[0], 0.2)

    def test_two_sides_and_long_edges(self):
        source = self.write("plain.csv", HAND.replace("AddFace", "AddFace2") + "Scale,1,5000,1")
        corners = self.convert(source, "--strict").parts["plain"]["corners"]
        self.assertEqual(sorted(corners[:, 4]), [-1] * 3 + [1] * 3)
        self.assert_alike(self.still(source), self.still("out/model.t3d"))

    def test_many_vertices_get_wide_indices(self):
        source = self.write("pipe.csv", "CreateMeshBuilder\nCylinder,33000,100,100,1\n")
        self.convert(source, output="out/pipe.e3d")
        self.assertIn("IDX4", read_e3d(self.folder / "out/pipe.e3d")[0])
        self.assert_alike(self.still(source), self.still("out/pipe.e3d"))


class NameTest(WriterTest):
    def test_names_cannot_break_the_syntax(self):
        self.convert(self.write("hand.csv", HAND), output="hand.gltf")
        scene = json.loads((self.folder / "hand.gltf").read_text())
        names = [
            "none",
            "Include",
            "a b;c",
            "x//y/*z",
            '"(p1)',
            "Light_On00",
            "light on01",
            "../../up",
            "",
            "Żuraw",
            "A",
            "a",
        ]
        scene["nodes"] = [{"name": name, "mesh": 0, "children": [i + 1]} for i, name in enumerate(names)] + [{}]
        scene["scenes"] = [{"nodes": [0]}]
        scene.pop("extras", None)
        source = self.write("hand.gltf", json.dumps(scene))
        parts = self.convert(source).parts
        self.assertEqual(sum(len(part["corners"]) for part in parts.values()), 3 * len(names))
        self.assertIn("Żuraw", parts)
        self.assert_alike(self.still(source), self.still("out/model.t3d"))

    def test_side_files_go_where_the_simulator_looks(self):
        for output, root, title in (
            ("a/post.t3d", "a", "post_t3d"),
            ("b/models/post.e3d", "b", "post_e3d"),
            ("c/Models/town/post.t3d", "c", "town-post_t3d"),
            ("d/my post;1.t3d", "d", "my_post_1_*_t3d"),
        ):
            with self.subTest(output):
                self.convert(MODELS / "textures.t3d", output=output)
                self.assertTrue(list((self.folder / root / "textures").glob(f"{title}/*.png")))
                self.assert_alike(self.still(MODELS / "textures.t3d"), self.still(output))
                self.convert(MODELS / "clock_smooth.t3d", output=output)
                (scenery,) = (self.folder / root / "scenery").glob(f"{title}.scn")
                flags = ("--clock", 5000, "--at", 0)
                self.assert_alike(self.still(MODELS / "clock_smooth.t3d", *flags), self.still(scenery, *flags))

    def test_an_empty_scene_has_a_submodel(self):
        self.convert(self.write("nothing.csv", "CreateMeshBuilder\n"), output="out/nothing.e3d")
        self.assertEqual(len(read_e3d(self.folder / "out/nothing.e3d")[1]), 1)
