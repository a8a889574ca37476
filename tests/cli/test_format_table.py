"""Holds the table in docs/formats.md to what each writer reports for a small source with that one feature."""

import io
import json
import re
import struct
import wave

from PIL import Image
from support import BIN, DATA, ROOT, CliTest

FACE = "CreateMeshBuilder\nAddVertex,0,0,0\nAddVertex,0,1,0\nAddVertex,1,0,0\nAddFace,0,1,2\n"
TEXTURED = FACE + "SetTextureCoordinates,1,0,1\nSetTextureCoordinates,2,1,0\nLoadTexture,day.png"
OBJECT = "[Object]\nStates = a.csv\n"
STATES = "[Object]\nStates = a.csv, b.csv\nStateFunction = "
MASZYNA = DATA / "maszyna"
VERTEX_COLOURS = """xof 0303txt 0032
Mesh { 3; 0;0;0;, 0;1;0;, 1;0;0;; 1; 3;0,1,2;;
 MeshVertexColors { 3; 0;1;0;0;1;;, 1;0;1;0;1;;, 2;0;0;1;1;;; } }
"""
SPOT = """Parent: none Type: FreeSpotLight Name: dot Anim: false Diffuse: 255 0 0 SelfIllum: false NearAttenStart: 0
NearAttenEnd: 0 UseNearAtten: false FarAttenDecayType: 0 FarDecayRadius: 0 FalloffAngle: 40 HotspotAngle: 20
MaxDistance: 0 MinDistance: 0 Transform: 1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1
"""
WINDOW = """Parent: none Type: Mesh Name: pane Anim: false Ambient: 9 9 9 Diffuse: 9 9 9 Specular: 0 0 0 SelfIllum: 0.35
Wire: false WireSize: 1 Opacity: 100 Map: none MaxDistance: 0 MinDistance: 0
Transform: 1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1 NumVerts: 3 0 0 0 0 0 0 1 0 0 0 0 0 0 1 0 0
"""
CAMERA = """{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 1]}], "nodes": [{"camera": 0}, {"mesh": 0}],
"cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 1}}],
"meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
"accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
"bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "face.bin", "byteLength": 36}]}
"""

# By the start of a row: a source or its extension and text, and the features under which writers report the row's.
SAMPLES = {
    "Triangles": ("csv", FACE, ""),
    "Colour and texture": ("csv", TEXTURED + "\nSetColor,9,9,9", "material"),
    "Colour keys": ("csv", TEXTURED + "\nSetDecalTransparentColor,0,0,255", "material"),
    "Alpha of an untextured": ("csv", FACE + "SetColor,9,9,9,99", "material alpha"),
    "Two-sided": ("csv", FACE.replace("AddFace", "AddFace2"), "two-sided"),
    "Vertex colours": ("x", VERTEX_COLOURS, "vertex material"),
    "Emission of another": ("csv", FACE + "SetEmissiveColor,255,0,0", "emission material"),
    "Additive": ("csv", TEXTURED + "\nSetBlendMode,Additive", "additive material"),
    "Glows that fade": ("csv", TEXTURED + "\nSetBlendMode,Additive,100", "glow fading material"),
    "Night textures": ("csv", TEXTURED + ",night.png", "night material"),
    "Points of light": ("t3d", SPOT, "points cones"),
    "Clock hands": ("animated", OBJECT + "RotateZFunction = time * 0.10471975512", "animation formula clock"),
    "Steady spins": ("animated", OBJECT + "RotateZFunction = time", "animation formula spin"),
    "Other motion by the time": ("animated", OBJECT + "RotateZFunction = sin[time]", "animation formula motion"),
    "Motion between poses": ("animated", OBJECT + "RotateZFunction = doors", "animation formula motion"),
    "Motion that builds up": (
        "animated",
        OBJECT + "RotateZFunction = value + speed * delta",
        "animation formula motion",
    ),
    "Changing size": ("animated", OBJECT + "ScaleXFunction = 1 + doors", "animation formula scale"),
    "States that follow": ("animated", STATES + "section > 0", "animation formula state"),
    "Blinking": ("animated", STATES + "mod[time, 1] < 0.5", "animation formula state"),
    "Texture shifts": ("animated", OBJECT + "TextureShiftXFunction = time / 7", "animation shift scrolling"),
    "Distance ranges": (MASZYNA / "models/lod.t3d", None, "range"),
    "Billboards": (MASZYNA / "models/billboard.t3d", None, "billboard"),
    "Glowing after dark": ("t3d", WINDOW, "animation emission input"),
    "Machines": (MASZYNA / "scenery/events.scn", None, "machine formula animation"),
    "Sounds": ("animated", OBJECT + "[Sound]\nFileName = hum.wav", "sound"),
    "Viewpoints": ("gltf", CAMERA, "view"),
}


def read_table():
    lines = [line for line in (ROOT / "docs" / "formats.md").read_text().splitlines() if line.startswith("|")]
    head, _, *rows = [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]
    return [re.findall(r"`\.(\w+)`", cell) for cell in head[1:]], rows


class FormatTableTest(CliTest):
    def setUp(self):
        super().setUp()
        self.write("a.csv", FACE)
        self.write("b.csv", FACE)
        self.write("face.bin", struct.pack("<9f", 0, 0, 0, 0, 1, 0, 1, 0, 0))
        for name, colour in (("day", "blue"), ("night", "black")):
            Image.new("RGB", (2, 2), colour).save(self.folder / f"{name}.png")
        sound = io.BytesIO()
        with wave.open(sound, "wb") as out:
            out.setparams((1, 2, 8000, 0, "NONE", ""))
            out.writeframes(bytes(16))
        self.write("hum.wav", sound.getvalue())

    def reported(self, source, extension, features):
        """The worst that the writer says of these features, as the table's word for it."""
        self.simbake("convert", source, f"out/model.{extension}", "--report", "report.json")
        said = set()
        for entry in json.loads((self.folder / "report.json").read_text())["diagnostics"]:
            in_extras = extension == "glb" and entry["message"].startswith("kept in extras")
            if any(
                word in (entry["message"] if in_extras else entry.get("feature") or "") for word in features.split()
            ):
                said.add("extras" if in_extras else entry["code"])
        return next((word for word in ("dropped", "approximated", "extras") if word in said), "kept")

    def test_every_cell_is_what_the_writer_reports(self):
        columns, rows = read_table()
        self.assertEqual(len(rows), len(SAMPLES))
        for title, *cells in rows:
            ((source, text, features),) = [sample for start, sample in SAMPLES.items() if title.startswith(start)]
            if text:
                source = self.write(f"source.{source}", text)
            for extensions, cell in zip(columns, cells, strict=True):
                for extension in extensions:
                    if extension in ("fbx", "dae", "obj", "stl") and not (BIN / "simbake-assimp").exists():
                        continue
                    with self.subTest(row=title, extension=extension):
                        self.assertEqual(self.reported(source, extension, features), re.match(r"\w+", cell)[0])
