"""Going to Blender and back: what goes wrong is explained, and a keyframed tram reaches both simulators."""

import re

import numpy as np
from gltf_draft import Draft
from gltf_scene import Gltf
from support import DATA
from test_gltf import SQUARE, BlenderTest, GltfTest, png
from test_skins import gap, points_of

TRAM = DATA / "blender" / "tram.glb"


def sliding(clip, part="part"):
    draft = Draft()
    draft.doc["nodes"][0]["name"] = part
    draft.clip(clip, "translation", [0, 2], [[0, 0, 0], [1, 0, 0]])
    return draft.text()


class Clips(GltfTest):
    def test_a_loop_from_frame_1_does_not_pause_and_other_clips_keep_their_times(self):
        for start_s, end_x, moved in (1 / 24, 0, 0.04), (1 / 60, 0, 0.04), (0.5, 0, 0), (1 / 24, 2, 0):
            with self.subTest(start_s=start_s, end_x=end_x):
                draft = Draft()
                draft.clip("Go", "translation", np.add([0, 0.5, 1], start_s), [[0, 0, 0], [1, 0, 0], [end_x, 0, 0]])
                still = self.still(self.write("a.gltf", draft.text()), 0, "--set", "clip.Go=0.02")
                self.assertAlmostEqual(still["centroid"][0], moved, 5)

    def test_the_hint_for_a_clip_fits_its_name_or_its_part_and_works(self):
        for clip, part, formula in (
            ("DoorOpen", "part", "leftDoors"),
            ("doors.R", "part", "rightDoors"),
            ("Close", "RightDoor", "1-rightDoors"),
            ("PANTO_UP", "part", "pantographState==1"),
            ("Take 001", "wheel.003", "mod[odometer/2.5,1]"),
            ("WiperAction", "door", "wiperPosition/100"),
            ("Throttle", "part", "powerNotch/powerNotches"),
            ("brake handle", "part", "brakeNotchLinear/brakeNotchesLinear"),
            ("Barrier", "part", "abs[trackDistance]<200"),
            ("Outdoor fan", "part", "mod[time/2,1]"),
        ):
            with self.subTest(clip):
                source = self.write("a.gltf", sliding(clip, part=part))
                rules = re.findall(r"--map '(.*)'", self.simbake("convert", source, "a.animated").stderr)
                self.assertEqual(rules, [f"clip.{clip}={formula}"])
                self.simbake("convert", source, "a.animated", "--map", rules[0], "--strict")


class RoundTrip(BlenderTest):
    def two_states(self):
        self.write("day.csv", "CreateMeshBuilder\nCube,1\n")
        self.write("night.csv", "CreateMeshBuilder\nCube,2\n")
        return self.write("sign.animated", "[Object]\nStates = day.csv, night.csv\nStateFunction = time > 1\n")

    def test_an_export_without_custom_properties_gets_one_warning_that_names_them(self):
        self.convert(self.two_states(), name="sign.glb")
        self.convert(self.animated("RotateYFunction = time"), name="fan.glb")
        self.blender("""
for name in "sign", "fan":
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=name + ".glb")
    bpy.ops.export_scene.gltf(filepath=name + "_bare.glb")
    bpy.ops.export_scene.gltf(filepath=name + "_whole.glb", export_extras=True)
""")
        for name in "sign", "fan":
            said = self.simbake("convert", f"{name}_bare.glb", "out.sbpk").stderr
            self.assertEqual(["Include > Custom Properties" in line for line in re.findall("warning.*", said)], [True])
            self.simbake("convert", f"{name}_bare.glb", "out.sbpk", "--option", "extras=off", "--strict")
            self.simbake("convert", f"{name}_whole.glb", "out.sbpk", "--strict")
        self.simbake("convert", TRAM, "out.sbpk", "--strict")
        self.simbake("convert", self.write("own.gltf", sliding("drive")), "out.sbpk", "--strict")

    def test_a_hidden_state_can_be_seen_and_edited_and_is_hidden_again_afterwards(self):
        source = self.two_states()
        self.convert(source, "--option", "hidden=show", name="sign.glb")
        self.blender("""
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath="sign.glb")
night = bpy.data.objects["night"]
assert min(night.dimensions) > 3.9
night.scale = 2, 2, 2
night.location.z = 5
bpy.ops.export_scene.gltf(filepath="back.glb", export_extras=True)
""")
        self.assert_alike(self.still(source, 0), self.still("back.glb", 0))
        edited = self.still("back.glb", 2)
        np.testing.assert_allclose([edited["min"], edited["max"], [edited["area"]] * 3],
                                   [[-4, 1, -4], [4, 9, 4], [384] * 3])

    def test_a_mesh_that_changes_only_in_part_by_night_is_imported(self):
        self.write("day.png", png([(255, 0, 0, 255)]))
        self.write("night.png", png([(0, 0, 255, 255)]))
        plain, lit = f"{SQUARE}Translate,0,0,1\n", f"{SQUARE}LoadTexture,day.png,night.png\n"
        for name, text in ("a", plain + lit), ("b", lit + plain):
            self.convert(self.write(f"{name}.csv", text), name=f"{name}.glb")
            self.assertEqual(len(self.convert(f"{name}.glb").doc["materials"]), 3)
        self.blender("""
for name in "ab":
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=name + ".glb")
    assert len(bpy.data.meshes[0].gltf2_variant_mesh_data) == 3
""")

    def test_many_actions_get_a_note_whose_setting_hands_the_file_back_alive(self):
        self.write("part.csv", SQUARE)
        doors = [f"[Object]\nStates = part.csv\nPosition = 0, 0, {i}\nTranslateXFunction = doors\n" for i in range(60)]
        source = self.write("train.animated", "".join(doors))
        self.assertIn("Always Sample Animations", self.simbake("convert", source, "train.glb", "--strict").stderr)
        self.assertNotIn("Blender", self.simbake("convert", self.two_states(), "sign.glb").stderr)
        self.blender("""
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath="train.glb")
bpy.ops.export_scene.gltf(filepath="back.glb", export_extras=True, export_force_sampling=False)
""")
        self.assert_alike(*(self.still(each, 0, "--set", "doors=0.7") for each in (source, "back.glb")))


class Tram(BlenderTest):
    def test_its_script_makes_the_file_that_the_guide_uses(self):
        self.blender("\n" + TRAM.with_suffix(".py").read_text())
        made, kept = Gltf(self.folder / "tram.glb"), Gltf(TRAM)
        for clip in range(len(kept.doc["animations"])):
            self.assertLess(gap(points_of(made.soup(0.7, clip=clip)), points_of(kept.soup(0.7, clip=clip))), 1e-4)

    def test_each_clip_follows_its_variable_in_openbve(self):
        guide = (DATA / "../../docs/guide-blender.md").read_text()
        rules = self.write("tram.map", re.search(r"```ini\n(.*?)```", guide, re.S)[1])
        self.simbake("convert", TRAM, "tram.animated", "--map-file", rules)
        tram = Gltf(TRAM)
        for clip, setting, frame, within in (
            ("DoorOpen", f"leftDoors={13 / 49}", 13, 5e-4),
            ("Wheels", f"odometer={2.513 * 3.125}", 4, 5e-4),
            ("PantoUp", "pantographState=1", 49, 5e-4),
            ("Blind", "pluginState[0]=1", 25, 5e-4),
        ):
            with self.subTest(clip):
                number = [each["name"] for each in tram.doc["animations"]].index(clip)
                still = self.convert("tram.animated", "--at", 0, "--set", setting)
                self.assertLess(gap(points_of(tram.soup(frame / 24, clip=number)), points_of(still.soup())), within)
