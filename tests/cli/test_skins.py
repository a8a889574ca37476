"""Skins and morph targets, held against an independent glTF player and against Blender."""

import json
import math
import re

import khronos
import numpy as np
from gltf_draft import Draft
from gltf_scene import Gltf
from player_support import PlayerTest, pixel
from test_gltf import BlenderTest, GltfTest

SHARES = (0, 0.3, 0.75, 1)


def turn(axis, angle):
    return [*(np.divide(axis, np.linalg.norm(axis)) * math.sin(angle / 2)), math.cos(angle / 2)]


class Mast(Draft):
    """A ribbon that stands from y = 0 to 3, with a clip `Bend` of 2 s. Each of its faces has vertices of its own."""

    def __init__(self, rows=6):
        super().__init__()
        self.rows = np.repeat(np.arange(rows), 6)
        corners = np.tile([[0, 0], [0, 1], [1, 0], [1, 0], [0, 1], [1, 1]], (rows, 1))
        self.points = np.column_stack([corners[:, 0] * 0.5, (self.rows + corners[:, 1]) * 3 / rows, self.rows * 0])
        self.primitive.update(indices=self.accessor(range(6 * rows), "<u2"), attributes={})
        self.attribute("POSITION", self.points)
        self.attribute("NORMAL", [[0, 0, -1]] * len(self.points))
        self.doc["animations"] = [{"name": "Bend", "channels": [], "samplers": []}]

    def key(self, node, path, values, interpolation="LINEAR"):
        clip = self.doc["animations"][-1]
        output = self.accessor(np.ravel(values) if path == "weights" else values)
        times = self.accessor(np.linspace(0, 2, len(values) // (3 if interpolation == "CUBICSPLINE" else 1)))
        clip["channels"].append({"sampler": len(clip["samplers"]), "target": {"node": node, "path": path}})
        clip["samplers"].append({"input": times, "output": output, "interpolation": interpolation})
        return self

    def skin(self, bones=3, rigid=False, **rig):
        """A chain of bones below the node `rig`, each of which bends about an axis of its own."""
        parent = self.add("nodes", {"name": "rig", **rig})
        self.doc["scenes"][0]["nodes"].append(parent)
        joints, binds, heights = [], [], np.arange(bones) * 3 / bones
        for bone, height in enumerate(heights):
            joints.append(self.add("nodes", {"name": f"bone{bone}", "translation": [0, 3 / bones * (bone > 0), 0]}))
            self.doc["nodes"][parent]["children"] = [joints[-1]]
            parent = joints[-1]
            binds.append([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -height, 0, 1])
            self.key(parent, "rotation", [turn([1, 0, bone], angle / bones) for angle in (0, 0.5, 1.5)])
        self.placed(skin=self.add("skins", {"joints": joints, "inverseBindMatrices": self.accessor(binds)}))
        weights = np.exp(-np.abs(self.points[:, 1:2] - heights - 1.5 / bones) * 2)
        if rigid:
            weights = np.eye(bones)[self.rows * bones // (self.rows.max() + 1)]
        weights = np.pad(weights / weights.sum(1, keepdims=True), ((0, 0), (0, -bones % 4)))
        for n in range(weights.shape[1] // 4):
            own = weights[:, 4 * n : 4 * n + 4]
            self.primitive["attributes"][f"JOINTS_{n}"] = self.accessor((own > 0) * np.arange(4 * n, 4 * n + 4), "<u2")
            self.attribute(f"WEIGHTS_{n}", own)
        return self

    def morph(self, *weights, interpolation="LINEAR", rest=(0, 0)):
        """Two targets: one leans the ribbon, and the other bows it."""
        up = self.points[:, 1:2]
        self.primitive["targets"] = [{"POSITION": self.accessor(up * [0.3, 0, 0])},
                                     {"POSITION": self.accessor(np.sin(up) * [0, 0, 0.5])}]
        self.doc["meshes"][0]["weights"] = list(rest)
        return self.key(0, "weights", weights, interpolation) if weights else self

    def placed(self, **transform):
        self.doc["nodes"][0].update(transform)
        return self

    def copied(self, **node):
        copy = self.add("nodes", {**self.doc["nodes"][0], "name": "copy", **node})
        self.doc["scenes"][0]["nodes"].append(copy)
        return self


def masts():
    rising = [0, 0], [0.25, 1], [1, 0.5]
    return {
        "blended": Mast().skin(),
        "eight_bones": Mast().skin(8),
        "many_vertices": Mast(60).skin(),
        "own_transform": Mast().skin().placed(translation=[5, 0, 0], rotation=turn([0, 1, 0], 1), scale=[2, 1, 1]),
        "moving_node": Mast().skin().key(0, "translation", [[0, 0, 0], [1, 2, 3]]),
        "small_rig": Mast().skin(scale=[0.1] * 3, translation=[1, 2, 3], rotation=turn([1, 0, 0], -math.pi / 2)),
        "mirrored_rig": Mast().skin(scale=[-1, 1, 1]),
        "stretching_bone": Mast().skin().key(3, "scale", [[1, 1, 1], [1, 2, 0.5]]),
        "morphed": Mast().morph(*rising).placed(translation=[1, 0, 0], scale=[2, 2, 2]),
        "stepped": Mast().morph(*rising, interpolation="STEP"),
        "spline": Mast().morph([0, 0], [0, 1], [2, 0], [0, -1], [1, 0], [0, 0], interpolation="CUBICSPLINE"),
        "beyond_0_and_1": Mast().morph([-1, 0], [2, 0]),
        "two_shapes": Mast().morph(*rising, rest=(0.5, 0)).copied(weights=[0, 1], translation=[2, 0, 0]),
        "both": Mast().skin().morph(*rising),
        "fixed_shape": Mast().skin().morph(rest=(0.5, 1)),
    }


def points_of(soup):
    return np.concatenate([batch["positions"].reshape(-1, 3) for batch in soup])


def gap(a, b):
    """How far any point of either set is from the other set."""
    distances = np.linalg.norm(np.array(a)[:, None] - np.array(b), axis=2)
    return max(distances.min(0).max(), distances.min(1).max())


class SkinTest(GltfTest):
    def saved(self, name, mast):
        return self.write(f"{name}.gltf", mast.text())

    def points(self, path, *settings):
        flags = [word for setting in settings for word in ("--set", setting)]
        return points_of(self.convert(path, "--at", 0, *flags, name="still.glb").soup())

    def error(self, source, path, signal="clip.Bend", shares=SHARES):
        viewer = Gltf(source)
        return max(gap(points_of(viewer.soup(2 * share)), self.points(path, f"{signal}={share}")) for share in shares)


class Kept(SkinTest):
    def test_stills_and_packages_agree_with_a_viewer(self):
        for name, mast in masts().items():
            with self.subTest(name):
                source = self.saved(name, mast)
                self.simbake("convert", source, "out.sbpk", "--strict")
                self.assertLess(self.error(source, source), 1e-5)
                self.assertLess(self.error(source, "out.sbpk"), 2e-4)

    def test_written_files_are_valid_and_play_alike_in_a_viewer_and_when_read_back(self):
        for name, mast in masts().items():
            with self.subTest(name):
                source = self.saved(name, mast)
                written = self.convert(source, "--strict", name=f"{name}.glb")
                clip = [each["name"] for each in written.doc["animations"]].index("Bend")
                for at in 0, 0.6, 1.5, 2:
                    self.assertLess(gap(points_of(Gltf(source).soup(at)), points_of(written.soup(at, clip=clip))), 1e-3)
                self.assertLess(self.error(source, f"{name}.glb"), 1e-4)
        self.assertEqual(khronos.problems([self.folder / f"{name}.glb" for name in masts()]), [])

    def test_levels_and_compression_do_not_spoil_them(self):
        source = self.saved("both", Mast(60).skin().morph([0, 0], [1, 1]))
        for name, *flags in ("out.sbpk", "--lod", 2), ("out.glb", "--option", "compress=meshopt"):
            with self.subTest(name):
                self.simbake("convert", source, name, *flags)
                self.assertLess(self.error(source, name), 2e-4)


class InSimulators(SkinTest):
    def to_openbve(self, source):
        said = self.simbake("convert", source, "out.animated", "--map", "clip.Bend=leftDoors").stderr
        return sum(float(metres) for metres in re.findall(r"up to (\S+) m", said))

    def test_faces_that_follow_one_bone_are_exact(self):
        for name, rig in {"plain": {}, "small": {"scale": [0.1] * 3}, "mirrored": {"scale": [-1, 1, 1]}}.items():
            with self.subTest(name):
                source = self.saved(name, Mast().skin(rigid=True, **rig).placed(translation=[5, 0, 0]))
                self.assertEqual(self.to_openbve(source), 0)
                self.assertLess(self.error(source, "out.animated", "leftDoors"), 1e-3)

    def test_the_reported_error_is_true(self):
        for name, mast in masts().items():
            if name == "stretching_bone":  # OpenBVE cannot scale a part, and says so apart
                continue
            with self.subTest(name):
                source = self.saved(name, mast)
                reported = self.to_openbve(source)
                self.assertLess(self.error(source, "out.animated", "leftDoors"), 1.06 * reported + 1e-3)
                self.assertLess(reported, 1)

    def test_maszyna_moves_the_parts_by_events(self):
        source = self.saved("mast", Mast().skin(rigid=True))
        self.simbake("convert", source, "models/mast.t3d")
        self.assertLess(gap(points_of(Gltf(source).soup(0)), self.points("models/mast.t3d")), 1e-4)
        events = (self.folder / "scenery/mast_t3d.inc").read_text()
        self.assertEqual(len(set(re.findall(r"rotate (bone\d)", events))), 3)


class InThePlayer(PlayerTest):
    def test_it_draws_each_pose_even_where_the_mesh_at_rest_is_out_of_sight(self):
        skinned, morphed = Mast().skin(), Mast()
        skinned.doc["animations"][0]["channels"].clear()
        skinned.key(1, "translation", [[-50, 0, 0], [0, -1.5, 0]])
        morphed.primitive["targets"] = [{"POSITION": morphed.accessor([[50, -1.5, 0]] * len(morphed.points))}]
        morphed.key(0, "weights", [[0], [1]])
        for mast in skinned, morphed:
            self.pack("mast.gltf", mast.placed(translation=[-50, 0, 0]).text())
            self.assertEqual(self.shoot("--set", "clip.Bend=0").max(), 0)
            self.assertGreater(pixel(self.shoot("--set", "clip.Bend=1"), -0.25, 0).min(), 40)


# A hose of three bones with blended weights and a shape key. Every key is at a frame from 1 to 49.
BLENDER_HOSE = """
import json
def corners():
    graph = bpy.context.evaluated_depsgraph_get()
    shaped = [thing.evaluated_get(graph) for thing in bpy.data.objects if thing.type == "MESH"]
    points = [thing.matrix_world @ vertex.co for thing in shaped for vertex in thing.data.vertices]
    return [(point.x, point.z, -point.y) for point in points]

def record(name, frames):
    poses = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        poses.append(corners())
    json.dump(poses, open(name, "w"))

def model():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.frame_end = 49
    bpy.ops.object.armature_add(enter_editmode=True, location=(1, 0, 0))
    rig = bpy.context.object
    for height in 1, 2:
        bone = rig.data.edit_bones.new("Bone%d" % height)
        bone.head, bone.tail, bone.parent = (0, 0, height), (0, 0, height + 1), rig.data.edit_bones[height - 1]
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.mesh.primitive_uv_sphere_add(segments=6, ring_count=6, location=(0, 0, 1.5), scale=(0.3, 0.3, 1.5))
    hose = bpy.context.object
    hose.parent = rig
    hose.modifiers.new("rig", "ARMATURE").object = rig
    for number, bone in enumerate(rig.pose.bones):
        group = hose.vertex_groups.new(name=bone.name)
        for vertex in hose.data.vertices:
            group.add([vertex.index], 1 / (1 + 4 * (vertex.co.z + 1 - number) ** 2), "REPLACE")
        bone.rotation_mode = "XYZ"
        for frame, angle in (1, 0), (49, 0.6):
            bone.rotation_euler = angle, 0, angle * number / 2
            bone.keyframe_insert("rotation_euler", frame=frame)
    return hose

def swell(hose):
    hose.shape_key_add(name="Basis")
    key = hose.shape_key_add(name="swollen")
    for point in key.data:
        point.co.x *= 3
    for frame, key.value in (1, 0), (49, 1):
        key.keyframe_insert("value", frame=frame)
"""


class WithBlender(SkinTest, BlenderTest):
    def poses(self, name):
        return json.loads((self.folder / name).read_text())

    def test_what_it_exports_is_posed_as_it_poses_it(self):
        self.blender(BLENDER_HOSE + """
hose = model()
record("skin.json", (1, 13, 37, 49))
bpy.context.scene.frame_set(1)
bpy.ops.export_scene.gltf(filepath="skin.glb")
bpy.ops.export_scene.fbx(filepath="skin.fbx", bake_anim_simplify_factor=0)
swell(hose)
record("both.json", (1, 13, 37, 49))
bpy.context.scene.frame_set(1)
bpy.ops.export_scene.gltf(filepath="both.glb")
bpy.ops.export_scene.fbx(filepath="both.fbx", bake_anim_simplify_factor=0)
""")
        for name in "skin.glb", "skin.fbx", "both.glb", "both.fbx":
            inputs = [each["name"] for each in json.loads(self.simbake("info", name, "--json").stdout)["inputs"]]
            first = int(name.endswith(".fbx"))  # the frame that the exporter puts at 0 s
            for frame, pose in zip((1, 13, 37, 49), self.poses(f"{name[:4]}.json")):
                with self.subTest(name, frame=frame):
                    share = (frame - first) / (49 - first)
                    self.assertLess(gap(pose, self.points(name, *(f"{each}={share}" for each in inputs))), 1e-3)

    def test_it_poses_our_files_as_a_viewer_does_and_hands_them_back(self):
        chosen = {name: masts()[name] for name in ("blended", "own_transform", "small_rig", "morphed", "both")}
        self.write("run.csv", "t,clip.Bend\n0,0\n1,0.25\n2,0.75\n3,1\n4,1\n")
        for name, mast in chosen.items():
            self.convert(self.saved(name, mast), "--drive", "run.csv", name=f"{name}.glb")
        self.blender(BLENDER_HOSE + f"""
for name in {list(chosen)}:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=name + ".glb")
    record(name + ".json", (36, 60, 84, 0))
    bpy.ops.export_scene.gltf(filepath=name + "_back.glb", export_extras=True)
""")
        for name in chosen:
            source = self.folder / f"{name}.gltf"
            with self.subTest(name):
                for at, pose in zip((0.5, 1.5, 2, 0), self.poses(f"{name}.json")):
                    self.assertLess(gap(pose, points_of(Gltf(source).soup(at))), 2e-3)
                self.assertLess(self.error(source, f"{name}_back.glb"), 2e-3)


# A square whose upper corners follow a frame that rises by 1 m.
DIRECTX = """xof 0303txt 0032
AnimTicksPerSecond { 10; }
Frame base { FrameTransformMatrix { %s;; }
  Frame top { FrameTransformMatrix { %s;; } } }
Frame sheet { Mesh { 4; 0;0;0;, 0;1;0;, 0;1;1;, 0;0;1;; 1; 4;0,1,2,3;;
  XSkinMeshHeader { 1; 2; 2; }
  SkinWeights { "base"; 2; 0,3; 1.0,1.0; %s;; }
  SkinWeights { "top"; 2; 1,2; 1.0,1.0; %s;; } } }
""" % tuple(f"1,0,0,0,0,1,0,0,0,0,1,0,0,{up},0,1" for up in (0, 1, 0, -1))
DIRECTX_KEYS = "AnimationSet rise { Animation { { top } AnimationKey { 2; 2; 0;3;0,1,0;;, 10;3;0,2,0;;; } } }\n"


class FromDirectX(SkinTest):
    def test_a_skin_with_keyframes_moves(self):
        self.simbake("convert", self.write("sheet.x", DIRECTX + DIRECTX_KEYS), "sheet.sbpk", "--strict")
        self.assertEqual(sorted(set(self.points("sheet.sbpk", "clip.rise=0.5")[:, 1].round(4))), [0, 1.5])

    def test_one_without_keeps_its_bind_pose_and_says_so(self):
        self.assertIn("bind pose", self.simbake("convert", self.write("sheet.x", DIRECTX), "sheet.sbpk").stderr)


def collada_source(name, kind, values, *params):
    array = "Name_array" if kind == "Name" else "float_array"
    stride = 16 if kind == "float4x4" else len(params)
    fields = "".join(f'<param name="{param}" type="{kind}"/>' for param in params)
    return f"""<source id="{name}"><{array} id="{name}-a" count="{len(values)}"> {" ".join(map(str, values))} </{array}>
<technique_common><accessor source="#{name}-a" count="{len(values) // stride}" stride="{stride}">{fields}</accessor>
</technique_common></source>"""


def raised(z):
    return [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, z, 0, 0, 0, 1]


def collada_flag(bones=6):
    """In centimetres with +Z up, and with blanks before its numbers. The bind shape lifts it by 1 m. Its top corner
    follows all the bones equally, and the last of them rises by 6 m; the others follow the first."""
    names = [f"bone{i}" for i in range(bones)]
    joints = "".join(f'<node id="{name}" sid="{name}" name="{name}" type="JOINT"><matrix sid="m"> '
                     f'{" ".join(map(str, raised(0)))}</matrix></node>' for name in names)
    return f"""<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.01"/><up_axis>Z_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh>{collada_source("p", "float", [0, 0, 0, 100, 0, 0, 0, 0, 100], *"XYZ")}
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p> 0 1 2 </p></triangles></mesh></geometry>
</library_geometries>
<library_controllers><controller id="c"><skin source="#g">
<bind_shape_matrix> {" ".join(map(str, raised(100)))} </bind_shape_matrix>
{collada_source("j", "Name", names, "JOINT")}{collada_source("b", "float4x4", raised(0) * bones, "TRANSFORM")}
{collada_source("w", "float", [1, 1 / bones], "WEIGHT")}
<joints><input semantic="JOINT" source="#j"/><input semantic="INV_BIND_MATRIX" source="#b"/></joints>
<vertex_weights count="3"><input semantic="JOINT" source="#j" offset="0"/>
<input semantic="WEIGHT" source="#w" offset="1"/>
<vcount> 1 1 {bones}</vcount><v> 0 0 0 0 {" ".join(f"{i} 1" for i in range(bones))}</v></vertex_weights>
</skin></controller></library_controllers>
<library_animations><animation id="rise" name="rise">{collada_source("t", "float", [0, 2], "TIME")}
{collada_source("o", "float4x4", raised(0) + raised(600), "TRANSFORM")}
<sampler id="s"><input semantic="INPUT" source="#t"/><input semantic="OUTPUT" source="#o"/></sampler>
<channel source="#s" target="{names[-1]}/m"/></animation></library_animations>
<library_visual_scenes><visual_scene id="scene"><node id="rig">{joints}</node>
<node id="flag"><instance_controller url="#c"><skeleton>#rig</skeleton></instance_controller></node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#scene"/></scene></COLLADA>"""


class FromCollada(SkinTest):
    def test_a_skin_follows_all_its_bones_in_our_units_and_axes(self):
        self.simbake("convert", self.write("flag.dae", collada_flag()), "flag.sbpk", "--strict")
        for share in 0, 0.5, 1:
            expected = [[0, 1, 0], [1, 1, 0], [0, 2 + share, 0]]
            self.assertLess(gap(expected, self.points("flag.sbpk", f"clip.rise={share}")), 1e-3)
