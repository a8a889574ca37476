"""The formats that go through Assimp, and what happens when Assimp does not come back."""

import shutil
import itertools
import struct

import figures
from support import BIN, DATA, CliTest

TRIANGLE = "v 0 0 0\nv 2 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl paint\nf 1/1 2/2 3/3\n"
SWING = """[Include]
sign.csv
[Object]
States = sign.csv
Position = 1, 2, 3
TranslateYFunction = time
RotateYFunction = 2.5 * time
[Object]
States = sign.csv
Position = -2, 0, 0
StateFunction = time > 1.5
"""
KEYFRAMED_X = """xof 0303txt 0032
Frame door {
 FrameTransformMatrix { 1.0,0.0,0.0,0.0, 0.0,1.0,0.0,0.0, 0.0,0.0,1.0,0.0, 0.0,0.0,0.0,1.0;; }
 Mesh { 3; 0.0;0.0;0.0;, 0.0;1.0;0.0;, 2.0;0.0;1.0;; 1; 3;0,1,2;; }
}
AnimTicksPerSecond { 10; }
AnimationSet Open { Animation { { door } AnimationKey { 2; 2; 0;3;0.0,0.0,0.0;;, 20;3;4.0,0.0,2.0;;; } } }
"""


class Assimp(CliTest):
    def setUp(self):
        super().setUp()
        for name in ("sign.csv", "quarters.png"):
            shutil.copy(DATA / "openbve/animated/parts" / name, self.folder)
        self.write("swing.animated", SWING)

    def figures_of(self, source, *flags, at=0):
        self.simbake("convert", source, "still.glb", "--at", at, *flags)
        return figures.of_gltf(self.folder / "still.glb")

    def test_stills_come_back_the_same_and_bytes_do_not_vary(self):
        expected = self.figures_of("swing.animated", at=1)
        for extension in ("obj", "fbx", "dae", "stl"):
            with self.subTest(extension):
                output = self.folder / f"out/my sign.{extension}"
                self.simbake("convert", "swing.animated", output, "--at", 1)
                self.assertNotIn(b"<created>2", output.read_bytes())
                wrong = set(figures.differences(expected, self.figures_of(output)))
                self.assertLessEqual(wrong, {"textured", "uv", "uv_moment", "image"} if extension == "stl" else set())

    def test_textures_stay_beside_the_output_when_others_share_theirs(self):
        (self.folder / "signs").mkdir()
        for name in ("sign.csv", "quarters.png"):
            shutil.copy(self.folder / name, self.folder / "signs")
        self.simbake("convert", "signs", "out", "--format", "obj", "--shared-textures", "textures")
        (output,) = (self.folder / "out").glob("*.obj")
        self.assertEqual(list(figures.differences(self.figures_of("sign.csv"), self.figures_of(output))), [])

    def test_fbx_and_collada_keep_the_run(self):
        self.write("aside.csv", "CreateMeshBuilder\nCube, 0.1, 0.2, 0.3\nTranslate, 1, 2, 3")
        self.write("appear.animated", "[Object]\nStates = sign.csv, aside.csv\nStateFunction = time > 1")
        for source, extension in itertools.product(("swing.animated", "appear.animated"), ("fbx", "dae")):
            with self.subTest(source=source, extension=extension):
                result = self.simbake("convert", source, f"run.{extension}", "--duration", 2)
                self.assertIn("not the formulas [approximated]", result.stderr)
                (clip,) = [
                    line.split()[0]
                    for line in self.simbake("info", f"run.{extension}").stdout.splitlines()
                    if line.startswith("  clip.")
                ]
                for at in (0.75, 1.75):
                    played = self.figures_of(f"run.{extension}", "--map", f"{clip}=time/2", at=at)
                    self.assertEqual(figures.differences(self.figures_of(source, at=at), played, 4e-3), [])

    def test_fbx_and_collada_keep_only_the_keys_that_they_need(self):
        self.write("spin.animated", "[Object]\nStates = sign.csv\nRotateYFunction = time\n")
        self.simbake("convert", "spin.animated", "spin.fbx", "--duration", 60)
        curves = (self.folder / "spin.fbx").read_bytes().split(b"KeyTimel")[1:]
        counts = sorted(struct.unpack_from("<I", curve)[0] for curve in curves)
        self.assertEqual(counts[:-1], [1] * 6 + [2] * 2)
        self.assertLess(counts[-1], 50)
        self.simbake("convert", "spin.animated", "spin.dae", "--duration", 60)
        self.assertEqual((self.folder / "spin.dae").read_text().count("LINEAR"), counts[-1])

    def test_side_files_are_found_as_windows_would_and_missed_with_a_warning(self):
        self.write("a.obj", "mtllib Lib\\PAINT.MTL\n" + TRIANGLE)
        self.write("lib/paint.mtl", "newmtl paint\nKd 1 1 1\nmap_Kd C:\\Users\\me\\QUARTERS.png\n")
        self.assertEqual(self.figures_of("a.obj")["textured"], 1)
        self.write("b.obj", "mtllib none.mtl\n" + TRIANGLE)
        self.assertIn("cannot find 'none.mtl' [missing-file]", self.simbake("convert", "b.obj", "b.glb").stderr)

    def test_each_missing_side_file_is_told_once_by_its_own_name(self):
        for names in (["./none.mtl"], ["../lib/data.mtl", "a.mtl"], ["/home/me/none.mtl"], ["C:\\me\\none.mtl"]):
            self.write("a.obj", "".join(f"mtllib {name}\n" for name in names) + TRIANGLE)
            told = self.simbake("convert", "a.obj", "a.glb").stderr.splitlines()
            self.assertEqual(told, [f"a.obj: warning: cannot find '{name}' [missing-file]" for name in names])

    def test_ply_and_3ds_are_read(self):
        header = "ply\nformat ascii 1.0\nelement vertex 3\n" + "".join(f"property float {axis}\n" for axis in "xyz")
        faces = "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
        self.write("a.ply", header + faces + "0 0 0\n2 0 0\n0 1 0\n3 0 1 2\n")
        self.assertEqual(self.figures_of("a.ply")["max"], [2, 1, 0])

        def chunk(tag, body):
            return struct.pack("<HI", tag, len(body) + 6) + body

        mesh = chunk(0x4110, struct.pack("<H9f", 3, 0, 0, 0, 2, 0, 0, 0, 0, 1))
        mesh += chunk(0x4120, struct.pack("<5H", 1, 0, 1, 2, 0))
        self.write("a.3ds", chunk(0x4D4D, chunk(0x3D3D, chunk(0x4000, b"s\xb3up\0" + chunk(0x4100, mesh)))))
        self.assertEqual(self.figures_of("a.3ds")["max"], [2, 1, 0])

    def test_a_keyframed_x_file_plays_in_our_axes(self):
        self.write("door.x", KEYFRAMED_X)
        self.write("plain.x", KEYFRAMED_X.partition("AnimTicks")[0])
        self.assertEqual(figures.differences(self.figures_of("plain.x"), self.figures_of("door.x")), [])
        self.assertEqual(self.figures_of("door.x", "--set", "clip.Open=0.5")["min"], [-4, 0, 1])

    def test_a_bad_file_is_an_ordinary_error(self):
        self.write("a.fbx", b"Kaydara FBX Binary  \0\x1a\0" + bytes(range(200)))
        self.assertIn("a.fbx: error: Assimp says", self.simbake("convert", "a.fbx", "a.glb", status=1).stderr)

    def test_only_a_damaged_file_is_called_so(self):
        old = "; FBX 6.1.0 project file\nFBXHeaderExtension:  {\n FBXHeaderVersion: 1003\n FBXVersion: 6100\n}\n"
        for name, content, words in (
            ("old.fbx", old, r"old format version.*\[unsupported\]"),
            ("text.fbx", b"Kaydara FBX Binary   \x1a " + b" " * 200, r"saved as text.*\[damaged\]"),
            ("old.gltf", '{"asset": {"version": 1}}', r"this is glTF 1.0.*\[unsupported\]"),
        ):
            self.assertRegex(self.simbake("convert", self.write(name, content), "a.glb", status=1).stderr, words)

    def test_a_crash_or_a_hang_is_an_ordinary_error(self):
        self.write("a.obj", TRIANGLE)
        program = shutil.copy(BIN / "simbake", self.folder)
        for script, words in [("kill -SEGV $$", "Assimp crashed"), ("exec sleep 500", "Assimp was stopped after 2 s")]:
            self.write("simbake-assimp", f"#!/bin/sh\n{script}\n").chmod(0o755)
            limit = ["--option", "assimp-timeout=2"] if "sleep" in script else []
            said = self.run_program(program, "convert", "a.obj", "a.glb", *limit, status=1).stderr
            self.assertRegex(said, words + r".*\[cannot-read\]")
            self.assertFalse((self.folder / "a.glb").exists())
