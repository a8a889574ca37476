"""Names that would break a format's syntax or leave the output folder, and long numbers, through every writer."""

import base64
import io
import json
from xml.etree import ElementTree

import figures
import numpy as np
from gltf_scene import Gltf
from PIL import Image
from support import CliTest

NAMES = ["../../up", "/top/level", "a, b; c // d /* e", 'line\nv 9 9 9\r"<&>{#', "none", "NUL\1", "ż", "Ż", "a" * 2000]
WRITTEN = "animated csv b3d x t3d e3d glb gltf obj fbx dae".split()
WIDTH = float(np.float32(1.00000012))  # which seven digits would round to 1


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def awkward_scene():
    """A triangle for each name, which its node, mesh, material and image all bear. The images all differ."""
    numbers = np.float32([0, 0, 0, WIDTH, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1]).tobytes()
    doc = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": data_uri(numbers), "byteLength": len(numbers)}],
        "bufferViews": [{"buffer": 0, "byteLength": len(numbers)}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
            {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 3, "type": "VEC2"},
        ],
    }
    for i, name in enumerate(NAMES):
        image = io.BytesIO()
        Image.frombytes("RGB", (2, 1), bytes([0, 0, 0, 200, 20 * i, 0])).save(image, "png")
        items = {
            "nodes": {"mesh": i, "translation": [0, 0, i]},
            "meshes": {"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": i}]},
            "materials": {"pbrMetallicRoughness": {"baseColorTexture": {"index": i}}},
            "textures": {"source": i},
            "images": {"uri": data_uri(image.getvalue())},
        }
        for kind, item in items.items():
            doc.setdefault(kind, []).append({"name": name, **item})
    return json.dumps(doc)


class EveryWriter(CliTest):
    def test_awkward_names_do_no_harm_and_no_digit_is_lost(self):
        source = self.write("source.gltf", awkward_scene())
        self.simbake("convert", source, "still.glb", "--at", 0)
        expected = figures.of_gltf(self.folder / "still.glb")
        for extension in WRITTEN:
            with self.subTest(extension):
                before = set(self.folder.rglob("*"))
                output = self.folder / extension / "deep" / "down" / f"a b,c;#ż.{extension}"
                self.simbake("convert", source, output)
                made = [path for path in set(self.folder.rglob("*")) - before if path.is_file()]
                self.assertEqual([path for path in made if output.parent not in path.parents], [])

                self.assertNotIn("warning", self.simbake("convert", output, "still.glb", "--at", 0).stderr)
                self.assertEqual(figures.differences(expected, figures.of_gltf(self.folder / "still.glb")), [])
                soup = Gltf(self.folder / "still.glb").soup()
                self.assertAlmostEqual(max(batch["positions"][..., 0].max() for batch in soup), WIDTH, delta=1e-9)
                self.assertEqual(json.loads(self.simbake("info", output, "--json").stdout)["images"], len(NAMES))

    def test_assimps_text_formats_stay_well_formed(self):
        self.write("source.gltf", awkward_scene())
        for name in ("out.obj", "out.dae"):
            self.simbake("convert", "source.gltf", name)
        ElementTree.parse(self.folder / "out.dae")
        lines = [line.split() for line in (self.folder / "out.obj").read_text(encoding="utf-8").splitlines()]
        self.assertEqual(sum(words[:1] == ["v"] for words in lines), 3 * len(NAMES))
        self.assertEqual({len(words) for words in lines if words[:1] in (["g"], ["usemtl"])}, {2})

    def test_materials_of_one_name_stay_apart(self):
        doc = json.loads(awkward_scene())
        for material in doc["materials"]:
            material["name"] = "paint"
        self.write("source.gltf", json.dumps(doc))
        for extension in ("obj", "dae", "fbx"):
            self.simbake("convert", "source.gltf", f"out.{extension}")
            info = json.loads(self.simbake("info", f"out.{extension}", "--json").stdout)
            self.assertEqual(info["images"], len(NAMES), extension)

    def test_outputs_in_one_folder_share_no_side_file(self):
        self.write("source.gltf", awkward_scene())
        for name in ("a b.obj", "a_b.obj", "a_b.dae", "a_b.x", "a b.x"):
            before = set(self.folder.rglob("*.png"))
            self.simbake("convert", "source.gltf", name)
            self.assertEqual(len(set(self.folder.rglob("*.png")) - before), len(NAMES), name)
