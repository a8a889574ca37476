"""The glTF that simbake writes, as the Khronos validator and an independent player see it; and reading it back."""

import json
import struct
import subprocess
import zlib

import figures
import khronos
import numpy as np
from gltf_scene import Gltf
from support import DATA, ROOT, CliTest

ANIMATED = DATA / "openbve" / "animated"
OBJECTS = DATA / "openbve" / "objects"
MASZYNA = DATA / "maszyna"
JOURNEY = ["--drive", DATA / "drives" / "openbve-journey.csv", "--clock", "10:09:05"]
SQUARE = """CreateMeshBuilder
AddVertex,0,0,0\nAddVertex,1,0,0\nAddVertex,1,1,0\nAddFace,0,1,2
SetTextureCoordinates,1,1,0\nSetTextureCoordinates,2,1,1
"""


def png(texels, *chunks):
    """One row of RGBA texels."""
    header = struct.pack(">IIBBBBB", len(texels), 1, 8, 6, 0, 0, 0)
    row = zlib.compress(b"\0" + bytes(channel for texel in texels for channel in texel))
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + tag + data + struct.pack(">I", zlib.crc32(tag + data))
        for tag, data in [(b"IHDR", header), *chunks, (b"IDAT", row), (b"IEND", b"")]
    )


def extras(item):
    return json.loads(item["extras"]["simbake"])


class GltfTest(CliTest):
    def convert(self, source, *arguments, name="out.glb"):
        self.simbake("convert", source, name, *arguments)
        return Gltf(self.folder / name)

    def animated(self, *lines, mesh=SQUARE):
        self.write("part.csv", mesh)
        return self.write("thing.animated", "\n".join(["[Object]", "States = part.csv", *lines]))

    def still(self, source, at, *arguments):
        return figures.of_soup(self.convert(source, "--at", at, *arguments, name="still.glb").soup())

    def assert_alike(self, expected, actual, tolerance=1e-3):
        self.assertEqual(figures.differences(expected, actual, tolerance), [])


class Writing(GltfTest):
    def test_the_validator_finds_nothing_in_any_case(self):
        sources = [
            *ANIMATED.glob("*.animated"),
            *(path for path in OBJECTS.iterdir() if path.suffix in (".csv", ".b3d") and "route" not in path.name),
            *(MASZYNA / "models").glob("*.t3d"),
            *(MASZYNA / "scenery").glob("*.scn"),
            ROOT / "pipelines" / "demo" / "content" / "station.animated",
        ]
        written = [self.folder / f"{source.name}.{'gltf' if i % 4 == 0 else 'glb'}" for i, source in enumerate(sources)]
        for source, path in zip(sources, written):
            self.simbake("convert", source, path)
        self.assertGreater(len(written), 100)
        self.assertEqual(khronos.problems(written), [])

    def test_the_validator_does_find_faults(self):
        bad = self.write("bad.gltf", '{"asset":{"version":"2.0"},"nodes":[{"rotation":[0,0,0.7,0.7]}]}')
        self.assertIn("ROTATION_NON_UNIT", khronos.problems([bad])[0])

    def test_the_first_clip_records_the_run(self):
        for name in ("clock", "damping-under", "scale", "signal", "texture-shift", "wheel"):
            source = ANIMATED / f"{name}.animated"
            model = self.convert(source, *JOURNEY)
            for at in (3.25, 17.75):
                with self.subTest(name, at=at):
                    self.assert_alike(self.still(source, at, *JOURNEY), figures.of_soup(model.soup(at)), 4e-3)

    def test_a_run_in_which_nothing_changes_is_still_the_first_clip(self):
        source = ANIMATED / "texture-shift.animated"
        model = self.convert(source, "--duration", 3)
        self.assertEqual([animation["name"] for animation in model.doc["animations"]][:2], ["drive", "speed"])
        self.assert_alike(self.still(source, 2), figures.of_soup(model.soup(2)))

    def test_with_no_flags_doors_open_and_close(self):
        model = self.convert(self.animated("TranslateYFunction = 2 * leftDoors"))
        heights = [figures.of_soup(model.soup(at))["min"][1] for at in np.arange(0, 16.5, 0.5)]
        self.assertEqual((heights[0], max(heights), heights[-1]), (0, 2, 0))

    def test_an_input_has_a_clip_to_seek_in(self):
        source = self.animated("TranslateYFunction = leftDoors * leftDoors", "RotateXFunction = time")
        model = self.convert(source)
        clips = [extras(animation) for animation in model.doc["animations"]]
        self.assertEqual([clip["kind"] for clip in clips], ["run", "input", "cycle"])
        self.assertEqual([clips[1][key] for key in ("name", "min", "max", "loop")], ["leftDoors", 0, 1, False])
        self.assertEqual(extras(model.doc["nodes"][0])["animations"][2]["period_s"], clips[2]["period_s"])
        self.assert_alike(self.still(source, 0, "--set", "leftDoors=0.3"), figures.of_soup(model.soup(0.3, clip=1)))
        self.assertEqual(len(self.convert(source, "--option", "clips=run").doc["animations"]), 1)
        self.assertNotIn("animations", self.convert(source, "--option", "clips=none").doc)

    def test_a_member_that_moves_just_what_its_family_does_has_no_clip_of_its_own(self):
        def sweeps(*lines):
            return [animation["name"] for animation in self.convert(self.animated(*lines)).doc["animations"]][1:]

        self.assertEqual(sweeps("TranslateYFunction = speed[0]"), ["speed"])
        both = sweeps("TranslateYFunction = speed[0]", "TranslateXFunction = speed[1]")
        self.assertEqual(sorted(both), ["speed", "speed[0]", "speed[1]"])

    def test_keys_of_a_fast_wheel_are_at_most_fifteen_degrees_apart(self):
        model = self.convert(self.animated("RotateXFunction = value + delta * 100"), "--duration", 1)
        keys = model.accessor(model.doc["animations"][0]["samplers"][0]["output"])
        turns = np.degrees(2 * np.arccos((keys[1:] * keys[:-1]).sum(1)))
        self.assertLess(turns.max(), 15.01)
        self.assertAlmostEqual(turns.sum(), np.degrees(100), delta=1)

    def test_a_wheel_at_300_km_h_turns_forwards_at_any_rate(self):
        source = self.animated("RotateXFunction = value + delta * speed / 0.25")
        for rate in (2, 30, 64):
            model = self.convert(source, "--set", "speed=83.3", "--duration", 1, "--rate", rate)
            keys = model.accessor(model.doc["animations"][0]["samplers"][0]["output"])
            steps = (np.diff(2 * np.arctan2(keys[:, 0], keys[:, 3])) + np.pi) % (2 * np.pi) - np.pi
            self.assertAlmostEqual(steps.sum(), 83.3 / 0.25, delta=0.01)

    def test_a_door_that_moves_towards_a_target_has_its_own_clip(self):
        door = "if[leftDoorsTarget == 0, max[value - delta * 0.4, 0], min[value + delta * 0.4, 0.8]]"
        model = self.convert(self.animated(f"TranslateZFunction = {door}"))
        clip = model.doc["animations"][1]
        self.assertEqual(clip["name"], "leftDoorsTarget_to_1")
        described = [extras(clip)[key] for key in ("kind", "input", "value")]
        self.assertEqual(described, ["transition", "leftDoorsTarget", 1])
        self.assertAlmostEqual(model.accessor(clip["samplers"][0]["input"]).max(), 2, delta=0.02)
        self.assertAlmostEqual(abs(model.accessor(clip["samplers"][0]["output"])).max(), 0.8, places=6)

    def test_digits_are_switched_meshes_and_a_scroll_is_a_pointer(self):
        self.write("t.png", png([(1, 2, 3, 255)]))
        for formula, meshes, scrolls in (("floor[time] / 10", 10, False), ("time / 10", 1, True)):
            source = self.animated(f"TextureShiftXFunction = {formula}", mesh=SQUARE + "LoadTexture,t.png")
            model = self.convert(source, "--duration", 20)
            self.assertEqual((len(model.doc["meshes"]), b"transform/offset" in model.text), (meshes, scrolls))
            self.assertEqual(model.doc["nodes"][0].keys(), {"name", "extras"})
            self.assert_alike(self.still(source, 13.5), figures.of_soup(model.soup(13.5)))

    def test_without_pointers_scale_still_switches_states(self):
        source = ANIMATED / "signal.animated"
        model = self.convert(source, *JOURNEY, "--option", "pointers=off")
        self.assertFalse({"KHR_animation_pointer", "KHR_node_visibility"} & set(model.doc.get("extensionsUsed", [])))
        self.assert_alike(self.still(source, 17.75, *JOURNEY), figures.of_soup(model.soup(17.75)))

    def test_a_png_keeps_its_bytes_but_for_hints_that_gltf_forbids(self):
        texels = [(9, 8, 7, 255), (0, 0, 255, 255)]
        self.write("a #1.png", png(texels, (b"gAMA", struct.pack(">I", 30000))))
        source = self.write("part.csv", SQUARE + "LoadTexture,a #1.png\nSetDecalTransparentColor,1,2,3")
        doc = self.convert(source, name="my part.gltf").doc
        self.assertEqual(doc["images"][0]["uri"], "my%20part_images/a%20%231.png")
        self.assertEqual((self.folder / "my part_images" / "a #1.png").read_bytes(), png(texels))
        self.assertNotIn("alphaMode", doc["materials"][0])

    def test_alpha_is_masked_or_blended_only_where_it_must_be(self):
        for alpha, lines, mode in (
            (255, "SetDecalTransparentColor,0,0,255", "MASK"),
            (128, "", "BLEND"),
            (255, "SetColor,255,255,255,100", "BLEND"),
            (255, "SetBlendMode,Additive", "BLEND"),
        ):
            self.write("t.png", png([(9, 8, 7, alpha), (0, 0, 255, 255)]))
            material = self.convert(self.write("part.csv", f"{SQUARE}LoadTexture,t.png\n{lines}")).doc["materials"][0]
            self.assertEqual(material["alphaMode"], mode)
            self.assertEqual("extensions" in material, "Additive" in lines)

    def test_night_is_a_variant_and_can_be_the_default(self):
        source = OBJECTS / "day-night.csv"
        for index, variant in enumerate(("day", "night")):
            primitive = self.convert(source, "--option", f"variant={variant}").doc["meshes"][0]["primitives"][0]
            mapping = primitive["extensions"]["KHR_materials_variants"]["mappings"][index]
            self.assertEqual((mapping["variants"], mapping["material"]), ([index], primitive["material"]))

    def test_only_a_real_loss_is_a_warning(self):
        self.simbake("convert", OBJECTS / "blend-additive-glow.csv", "out.glb", "--strict")
        self.assertIn("glTF has no sounds", self.simbake("convert", ANIMATED / "sounds.animated", "out.glb").stderr)


class ReadingBack(GltfTest):
    def edited(self, source, edit):
        doc = self.convert(source, name="ours.gltf").doc
        edit(doc, next(node for node in doc["nodes"] if "drivers" in node.get("extras", {}).get("simbake", "")))
        return self.write("ours.gltf", json.dumps(doc))

    def test_formulas_and_machines_survive(self):
        for source, arguments in (
            (ANIMATED / "include-nested.animated", JOURNEY),
            (ANIMATED / "damping-refresh.animated", JOURNEY),
            (MASZYNA / "models" / "lod.t3d", ["--set", "cameraDistance=200"]),
            (MASZYNA / "scenery" / "events.scn", []),
            (MASZYNA / "scenery" / "placement.scn", []),
        ):
            with self.subTest(source.name):
                self.convert(source, "--duration", 1)
                self.assert_alike(self.still(source, 17.75, *arguments), self.still("out.glb", 17.75, *arguments))

    def test_a_part_that_was_moved_and_duplicated_still_works(self):
        def duplicate(doc, node):
            link = doc["nodes"][node["children"][0]]
            state = doc["nodes"][link["children"][0]] if "children" in link else None
            count = len(doc["nodes"])
            doc["nodes"] += [{**node, "translation": [0, 10, 0], "children": [count + 1]}, dict(link)]
            if state:
                doc["nodes"][-1]["children"] = [count + 2]
                doc["nodes"].append(state)
            doc["scenes"][0]["nodes"].append(count)

        source = self.animated("TranslateYFunction = value + delta", "RefreshRate = 0.5")
        alone, both = self.still(source, 3), self.still(self.edited(source, duplicate), 3)
        self.assertAlmostEqual(both["max"][1], alone["max"][1] + 10, 5)
        self.assertEqual(both["min"], alone["min"])

    def test_wrong_extras_are_refused_and_can_be_ignored(self):
        def spoil(doc, node):
            node["extras"]["simbake"] = node["extras"]["simbake"].replace('"move"', '"wobble"')

        source = self.edited(self.animated("TranslateYFunction = speed"), spoil)
        self.assertIn("in 'channel'", self.simbake("convert", source, "out.sbpk", status=1).stderr)
        self.simbake("convert", source, "out.sbpk", "--option", "extras=off")


# Debian 12's Blender is older than its numpy.
BLENDER_START = "import bpy, numpy; numpy.bool = bool"
BLENDER_TRIP = """
for name in {names!r}:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=name)
    poses = []
    for frame in (0, 100):
        bpy.context.scene.frame_set(frame)
        poses.append([thing.matrix_world.copy() for thing in bpy.data.objects])
    print("MOVES", poses[0] != poses[1])
    bpy.context.scene.frame_set(0)
    bpy.ops.export_scene.gltf(filepath="back_" + name, export_extras=True)
"""
# A plug door: it steps out, and slides and swings as it eases through its keys. Its handle turns on it.
BLENDER_DOOR = """
import json
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.mesh.primitive_cube_add(size=1)
door = bpy.context.object
for vertex in door.data.vertices:
    vertex.co = (vertex.co.x * 0.05, (vertex.co.y + 0.5) * 0.8, (vertex.co.z + 0.5) * 2)
bpy.ops.mesh.primitive_cone_add(vertices=3, radius1=0.05, depth=0.2, location=(0.1, 0.7, 1))
handle = bpy.context.object
handle.parent = door
for frame, place, swing, turn in ((0, (1.4, 0, 1), 0, 0), (12, (1.5, 0, 1), 0, 1), (48, (1.5, 0.7, 1), 1.2, 0)):
    door.location, door.rotation_euler.z, handle.rotation_euler.x = place, swing, turn
    for thing, path in ((door, "location"), (door, "rotation_euler"), (handle, "rotation_euler")):
        thing.keyframe_insert(path, frame=frame)
for thing in (door, handle):
    track = thing.animation_data.nla_tracks.new()
    track.name = "DoorOpen"
    track.strips.new("DoorOpen", 0, thing.animation_data.action)
    thing.animation_data.action = None
corners = {}
for frame in (48, 30, 12, 6, 0):
    bpy.context.scene.frame_set(frame)
    points = [thing.matrix_world @ vertex.co for thing in (door, handle) for vertex in thing.data.vertices]
    corners[frame / 48] = [(point.x, point.z, -point.y) for point in points]
bpy.ops.export_scene.gltf(filepath="door.glb")
json.dump(corners, open("corners.json", "w"))
"""


class BlenderTest(GltfTest):
    def blender(self, script):
        command = ["blender", "--background", "--python-exit-code", "1", "--python-expr", BLENDER_START + script]
        result = subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8", check=False)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout


class ThroughBlender(BlenderTest):
    def test_a_door_keyframed_there_arrives_in_openbve_driven_by_left_doors(self):
        self.blender(BLENDER_DOOR)
        self.simbake("convert", "door.glb", "door.animated", "--map", "clip.DoorOpen=leftDoors", "--strict")
        inputs = json.loads(self.simbake("info", "door.animated", "--json").stdout)["inputs"]
        self.assertEqual([item["name"].lower() for item in inputs], ["leftdoors"])
        poses = json.loads((self.folder / "corners.json").read_text())
        self.assertGreater(np.abs(np.subtract(poses["1.0"], poses["0.0"])).max(), 0.5)
        for share, corners in poses.items():
            with self.subTest(leftDoors=share):
                still = self.convert("door.animated", "--at", 0, "--set", f"leftDoors={share}")
                points = np.concatenate([batch["positions"].reshape(-1, 3) for batch in still.soup()])
                gaps = np.linalg.norm(points[:, None] - np.array(corners), axis=2)
                self.assertLess(max(gaps.min(axis=0).max(), gaps.min(axis=1).max()), 5e-4)

    def test_parts_move_there_and_keep_their_formulas(self):
        names = ("wheel", "signal", "include-nested", "texture-shift", "scale")
        sources = [ANIMATED / f"{name}.animated" for name in names] + [MASZYNA / "scenery" / "events.scn"]
        for source in sources:
            self.convert(source, name=f"{source.stem}.glb")
        said = self.blender(BLENDER_TRIP.format(names=[f"{source.stem}.glb" for source in sources]))
        self.assertEqual([line for line in said.splitlines() if "MOVES" in line][:2], ["MOVES True"] * 2)
        for source in sources:
            for at in (3.25, 27.5):
                with self.subTest(source.name, at=at):
                    back = self.still(f"back_{source.stem}.glb", at, *JOURNEY)
                    self.assert_alike(self.still(source, at, *JOURNEY), back)
