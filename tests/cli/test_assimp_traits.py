"""What exporters really write in Assimp's formats."""

import struct
import zipfile

import figures
import numpy as np
from gltf_scene import Gltf
from PIL import Image
from support import CliTest

BOARD = "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nvt 0 0 1\nvt 1 0 1\nvt 1 1 1\nvt 0 1 1\nusemtl paint\nf 1/1 2/2 3/3 4/4\n"
XYZ = "".join(f"property float {axis}\n" for axis in "xyz")
FACES = "element face 1\nproperty list uchar int vertex_indices\n"


def keyed_fbx(pre, post):
    """A triangle that turns 60 degrees about z, between a pre-rotation about x and a post-rotation about y."""
    return f"""; FBX 7.4.0 project file
FBXHeaderExtension: {{
 FBXVersion: 7400
}}
GlobalSettings: {{
 Properties70: {{
  P: "UnitScaleFactor", "double", "Number", "", 100
  P: "TimeMode", "enum", "", "", 6
 }}
}}
Objects: {{
 Geometry: 1, "Geometry::", "Mesh" {{
  Vertices: *9 {{ a: 1,0,0,0,2,0,0,0,3 }}
  PolygonVertexIndex: *3 {{ a: 0,1,-3 }}
 }}
 Model: 2, "Model::arm", "Mesh" {{
  Properties70: {{
   P: "PreRotation", "Vector3D", "Vector", "", {pre},0,0
   P: "PostRotation", "Vector3D", "Vector", "", 0,{post},0
   P: "Lcl Translation", "Lcl Translation", "", "A", 4,5,6
  }}
 }}
 AnimationStack: 3, "AnimStack::go", "" {{ }}
 AnimationLayer: 4, "AnimLayer::base", "" {{ }}
 AnimationCurveNode: 5, "AnimCurveNode::R", "" {{ }}
 AnimationCurve: 6, "AnimCurve::", "" {{
  KeyTime: *2 {{ a: 0,46186158000 }}
  KeyValueFloat: *2 {{ a: 0,60 }}
 }}
}}
Connections: {{
 C: "OO", 2, 0
 C: "OO", 1, 2
 C: "OO", 4, 3
 C: "OO", 5, 4
 C: "OP", 5, 2, "Lcl Rotation"
 C: "OP", 6, 5, "d|Z"
}}
"""


def collada(effect):
    return f"""<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<library_effects><effect id="e"><profile_COMMON><technique sid="t"><lambert>{effect}</lambert></technique>
</profile_COMMON></effect></library_effects>
<library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>
<library_geometries><geometry id="g"><mesh><source id="p"><float_array id="a" count="9">0 0 0 2 0 0 0 1 0</float_array>
<technique_common><accessor source="#a" count="3" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="1" material="s"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="w"><node id="n"><instance_geometry url="#g"><bind_material><technique_common>
<instance_material symbol="s" target="#m"/></technique_common></bind_material></instance_geometry></node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#w"/></scene></COLLADA>"""


class Traits(CliTest):
    def read(self, name, content, *flags, strict=True):
        flags += ("--strict",) * strict
        self.told = self.simbake("convert", self.write(name, content), "out.gltf", *flags).stderr
        self.gltf = Gltf(self.folder / "out.gltf")
        return figures.of_soup(self.gltf.soup())

    def board(self, statements, library="a.mtl", encoding="utf-8", **options):
        self.write(library, f"newmtl paint\n{statements}\n".encode(encoding))
        return self.read("a.obj", f"mtllib {library}\n{BOARD}".encode(encoding), **options)

    def image(self, name, *texels):
        (self.folder / name).parent.mkdir(exist_ok=True)
        Image.fromarray(np.array([texels], np.uint8)).save(self.folder / name)

    def test_marks_and_utf16_change_nothing(self):
        for encoding in "utf-8-sig", "utf-16":
            self.assertEqual(self.board("Kd 1 0 0", encoding=encoding)["color"], [255, 0, 0])
            text = collada("<diffuse><color>\n 1 0 0 1 </color></diffuse>")
            self.assertEqual(self.read("a.dae", text.encode(encoding))["color"], [255, 0, 0])

    def test_opacity_blends(self):
        self.assertEqual(self.board("Kd 1 1 1\nd 0.25")["alpha"], 63.75)
        self.assertEqual(self.gltf.doc["materials"][0]["alphaMode"], "BLEND")
        for extension in "fbx", "dae":
            self.simbake("convert", "a.obj", f"glass.{extension}")
            glass = self.read(f"glass.{extension}", (self.folder / f"glass.{extension}").read_bytes())
            self.assertEqual(glass["alpha"], 63.75, extension)

    def test_a_collada_file_that_is_all_clear_means_the_opposite(self):
        effect = "<transparent><color>1 1 1 1</color></transparent><transparency><float>0</float></transparency>"
        self.assertEqual(self.read("a.dae", collada(effect))["alpha"], 255)

    def test_an_opacity_map_cuts_the_texture_out(self):
        self.image("wood.png", (200, 100, 0))
        self.image("gaps.png", 0, 255)
        self.board("map_Kd wood.png\nmap_d gaps.png")
        self.assertEqual(self.gltf.doc["materials"][0]["alphaMode"], "MASK")
        with Image.open(self.folder / self.gltf.doc["images"][0]["uri"]) as picture:
            self.assertEqual(list(picture.convert("RGBA").getdata()), [(200, 100, 0, 0), (200, 100, 0, 255)])

    def test_a_texture_lies_beside_its_library_untinted_and_transformed(self):
        self.image("lib/old stone.png", (9, 9, 9))
        found = self.board("map_Kd -s 4 2 -o 0.5 0.25 0 old stone.png", library="lib/a.mtl")
        self.assertEqual((found["textured"], found["color"]), (1, [255, 255, 255]))
        uvs = self.gltf.soup()[0]["uvs"].reshape(-1, 2)
        np.testing.assert_allclose([uvs.min(0), uvs.max(0)], [[0.5, -1.25], [4.5, 0.75]])

    def test_a_texture_whose_folder_is_gone_is_found_beside_the_model_even_in_a_zae(self):
        effect = '<diffuse><texture texture="i" texcoord="uv"/></diffuse>'
        images = '<library_images><image id="i"><init_from>../my%20maps/a.png</init_from></image></library_images>'
        text = collada(effect).replace("<library_effects>", images + "<library_effects>")
        self.read("a.dae", text, strict=False)
        self.assertIn("cannot find the image '../my maps/a.png'", self.told)
        self.image("a.png", (9, 9, 9))
        with zipfile.ZipFile(self.folder / "a.zae", "w") as archive:
            archive.write(self.folder / "a.dae", "a.dae")
            archive.write(self.folder / "a.png", "a.png")
        for source in "a.dae", "a.zae":
            self.assertIn("1 image", self.simbake("convert", source, "a.sbpk", "--strict").stdout)

    def test_maps_are_kept_or_named(self):
        self.image("a.png", (9, 9, 9))
        self.board("norm a.png\nmap_Ke a.png\nmap_Ks a.png", strict=False)
        self.assertLessEqual({"normalTexture", "emissiveTexture"}, self.gltf.doc["materials"][0].keys())
        self.assertIn("material 'paint': its specular map is left out [dropped]", self.told)

    def test_points_need_no_faces(self):
        ply = f"ply\nformat ascii 1.0\nelement vertex 2\n{XYZ}end_header\n0 0 0\n1 2 3\n"
        for name, content in ("a.ply", ply), ("a.obj", "v 0 0 0\nv 1 2 3\nv 4 5 6\n"):
            self.read(name, content)
            self.assertEqual(self.gltf.doc["meshes"][0]["primitives"][0]["mode"], 0)

    def test_binary_ply_may_begin_with_a_line_feed_and_its_colours_are_srgb(self):
        colors = "".join(f"property uchar {channel}\n" for channel in ("red", "green", "blue"))
        header = f"ply\nformat binary_little_endian 1.0\nelement vertex 3\n{colors}{XYZ}{FACES}end_header\n"
        data = b"".join(struct.pack("<3B3f", 10, 128, 255, *at) for at in [(0, 0, 0), (2, 0, 0), (0, 1, 0)])
        found = self.read("a.ply", header.encode() + data + struct.pack("<B3i", 3, 0, 1, 2))
        np.testing.assert_allclose([found["max"], found["color"]], [[2, 1, 0], [10, 128, 255]], atol=0.1)
        self.simbake("convert", "a.ply", "b.obj")
        np.testing.assert_allclose(self.read("b.obj", (self.folder / "b.obj").read_text())["color"], found["color"])

    def test_an_empty_solid_is_passed_over(self):
        facet = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 1 0\nendloop\nendfacet\n"
        self.assertEqual(self.read("a.stl", f"solid a\n{facet}endsolid a\nsolid b\nendsolid b\n")["area"], 1)

    def test_x_has_4800_ticks_a_second_unless_it_says(self):
        lift = """xof 0303txt 0032
Frame lift { Mesh { 3; 0.0;0.0;0.0;, 0.0;1.0;0.0;, 1.0;0.0;0.0;; 1; 3;0,1,2;; } }
AnimationSet go { Animation { { lift } AnimationKey { 2; 2; 0;3;0.0,0.0,0.0;;, 9600;3;0.0,2.0,0.0;;; } } }"""
        self.assertEqual(self.read("a.x", lift, "--at", 0, "--set", "clip.go=0.5")["min"][1], 1)
        self.assertRegex(self.simbake("info", "a.x", "--json").stdout, r'"length": 2\b')

    def test_a_keyed_fbx_node_has_its_pre_and_post_rotation_once(self):
        def about(axis, degrees):
            c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
            return np.roll([[1, 0, 0], [0, c, -s], [0, s, c]], (axis, axis), (0, 1))

        for pre, post in (-90, 0), (0, 30), (40, 70):
            for share in 0, 0.5, 1:
                with self.subTest(pre=pre, post=post, share=share):
                    self.read("a.fbx", keyed_fbx(pre, post), "--at", 0, "--set", f"clip.go={share}")
                    turn = about(0, pre) @ about(2, 60 * share) @ about(1, -post)
                    corners = self.gltf.soup()[0]["positions"][0]
                    np.testing.assert_allclose(corners, np.diag([1, 2, 3]) @ turn.T + [4, 5, 6], atol=1e-3)
