"""OpenBVE's static objects: against the simulator's own loader, the cases' table, and Assimp."""

import json
import random
import re
import struct
import subprocess
import zlib

import figures
import numpy as np
from gltf_scene import Gltf
from support import DATA, CliTest

CASES = DATA / "openbve" / "objects"
ROW = re.compile(r"\| `([^`]+)` \|[^|]*\| (.*?) \|.*\|")
SHAPE = re.compile(r"(\d+) tri, area ([\d.]+), \((.*?)\) to \((.*?)\)")
IMAGE = re.compile(r", `([^`]+\.(?:png|bmp))`", re.IGNORECASE)


def triangles_of(path):
    batches = Gltf(path).soup()
    return np.concatenate([batch["positions"] for batch in batches]) if batches else np.zeros((0, 3, 3))


def areas_of(triangles):
    return np.linalg.norm(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]), axis=1) / 2


class CaseTest(CliTest):
    def test_each_case_looks_as_in_the_simulator(self):
        for line in (DATA / "openbve" / "objects.jsonl").read_text(encoding="utf-8").splitlines():
            row = json.loads(line)
            with self.subTest(file=row["file"]):
                self.simbake("convert", DATA / row["file"], "out.glb")
                self.assertEqual(figures.differences(row["figures"], figures.of_gltf(self.folder / "out.glb")), [])

    def test_each_row_of_the_table_holds(self):
        rows = dict(ROW.findall((CASES / "README.md").read_text(encoding="utf-8")))
        self.assertEqual(set(rows), {path.name for path in CASES.iterdir() if path.suffix in (".csv", ".b3d", ".x")})
        for name, result in rows.items():
            with self.subTest(file=name):
                messages = self.simbake("convert", CASES / name, f"{name}.glb").stderr
                if result == "Read as a route":
                    self.assertIn("the route has no free object 0", messages)
                    continue
                self.check_shape(self.folder / f"{name}.glb", result)
                self.check_warnings(name, messages, result)

    def check_shape(self, path, result):
        triangles, shape = triangles_of(path), SHAPE.match(result)
        if not shape:
            self.assertTrue(result.startswith("no geometry"))
            self.assertEqual(len(triangles), 0)
            return
        self.assertEqual(len(triangles), int(shape[1]) - 2 * ("two of the triangles have no area" in result))
        self.assertAlmostEqual(areas_of(triangles).sum(), float(shape[2]), places=3)
        np.testing.assert_allclose(triangles.min((0, 1)), json.loads(f"[{shape[3]}]"), atol=1e-3)
        np.testing.assert_allclose(triangles.max((0, 1)), json.loads(f"[{shape[4]}]"), atol=1e-3)
        image, materials = IMAGE.search(result.partition(";")[0]), Gltf(path).doc["materials"]
        self.assertEqual(["baseColorTexture" in m["pbrMetallicRoughness"] for m in materials][0], bool(image))
        self.assertEqual(materials[0].get("doubleSided", False), "two-sided" in result)
        if image:
            self.assertIn(image[1].rpartition(".")[0], materials[0]["name"])

    def check_warnings(self, name, messages, result):
        warnings = [line for line in messages.splitlines() if ": warning: " in line]
        if "no warning" in result:
            self.assertEqual(warnings, [])
        elif "warning" in result:
            self.assertTrue(warnings)
            for lines in re.findall(r"lines? (\d+(?: and \d+)?)", result):
                for line in lines.split(" and "):
                    self.assertTrue(any(f"{name}:{line}:" in warning for warning in warnings), messages)


# ---- A model in each form of .x, from one description: a list of (type, content), where content is a list of
# integers, floats, strings and blocks.


def random_model(rng):
    def mesh():
        count = rng.randrange(300, 400)
        faces = [rng.sample(range(count), 3) for _ in range(200)]
        materials = [("Material", [rng.random(), rng.random(), rng.random(), 1.0, 5.0, *[0.0] * 6]) for _ in range(3)]
        indices = [rng.randrange(3) for _ in faces]
        return "Mesh", [
            count,
            *(rng.uniform(-5, 5) for _ in range(count * 3)),
            len(faces),
            *(number for face in faces for number in (3, *face)),
            ("MeshMaterialList", [3, len(faces), *indices, *materials]),
        ]

    def frame(*content):
        turn = np.linalg.qr(np.array([[rng.random() for _ in range(3)] for _ in range(3)]))[0]
        matrix = np.eye(4)
        matrix[:3, :3] = turn * np.linalg.det(turn) * rng.uniform(0.5, 2)
        matrix[3, :3] = [rng.uniform(-9, 9) for _ in range(3)]
        return "Frame", [("FrameTransformMatrix", [float(number) for number in matrix.ravel()]), *content]

    return [frame(frame(mesh()), frame(mesh(), frame(mesh())))]


def as_text(content, kind=None):
    numbers = [item for item in content if not isinstance(item, tuple)]
    words = [f"{number:.6f}" if isinstance(number, float) else str(number) for number in numbers]
    if kind == "Mesh":
        faces_at = 1 + numbers[0] * 3
        points = ",\n".join(";".join(words[i : i + 3]) + ";" for i in range(1, faces_at, 3))
        faces = ",\n".join("3;" + ",".join(words[i + 1 : i + 4]) + ";" for i in range(faces_at + 1, len(words), 4))
        text = f"{words[0]};\n{points};\n{words[faces_at]};\n{faces};\n"
    elif kind == "Material":
        text = "{};{};{};{};;{};{};{};{};;{};{};{};;\n".format(*words)
    elif kind == "MeshMaterialList":
        text = f"{words[0]};{words[1]};\n{','.join(words[2:])};;\n"
    else:
        text = ", ".join(words) + ";;\n" if words else ""
    blocks = [item for item in content if isinstance(item, tuple)]
    return text + "".join(f"{name} {{\n{as_text(inner, name)}}}\n" for name, inner in blocks)


def as_binary(content, float_format):
    data = b""
    for item in content:
        if isinstance(item, tuple):
            name = struct.pack("<HI", 1, len(item[0])) + item[0].encode()
            data += name + struct.pack("<H", 10) + as_binary(item[1], float_format) + struct.pack("<H", 11)
        elif isinstance(item, float):
            data += struct.pack(f"<HI{float_format}", 7, 1, item)
        else:
            data += struct.pack("<HII", 6, 1, item)
    return data


def compressed(data):
    packed = struct.pack("<I", len(data) + 16)
    for start in range(0, len(data), 32768):
        packer = zlib.compressobj(wbits=-15, zdict=data[max(0, start - 32768) : start])
        block = data[start : start + 32768]
        body = b"CK" + packer.compress(block) + packer.flush()
        packed += struct.pack("<HH", len(block), len(body)) + body
    return packed


class AssimpTest(CliTest):
    def assert_read_as_by_assimp(self, path):
        self.simbake("convert", path, "ours.glb")
        command = ["assimp", "export", str(path), "theirs.stl", "-fstlb"]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True, timeout=600)
        records = np.frombuffer((self.folder / "theirs.stl").read_bytes()[84:], np.dtype("(3,)<f4, (3,3)<f4, <u2"))
        theirs = records["f1"] * [-1, 1, -1]  # Assimp negates z where we negate x
        ours = triangles_of(self.folder / "ours.glb")
        self.assertEqual(len(ours), len(theirs))
        expected, actual = (figures.of_soup([{"positions": triangles}]) for triangles in (theirs, ours))
        self.assertEqual(figures.differences(expected, actual, 1e-4), [])

    def test_the_cases(self):
        for name in ("x-text.x", "x-binary.x", "x-compressed.x", "x-nested-frames.x"):
            with self.subTest(file=name):
                self.assert_read_as_by_assimp(CASES / name)

    def test_nested_frames_in_every_form(self):
        model = random_model(random.Random(1))
        text = ("\n" + as_text(model)).encode()
        self.assertGreater(len(text), 32768, "the compressed forms must have several blocks")
        forms = {
            "txt 0032": text,
            "tzip0032": compressed(text),
            "bin 0032": as_binary(model, "f"),
            "bin 0064": as_binary(model, "d"),
            "bzip0032": compressed(as_binary(model, "f")),
        }
        for form, body in forms.items():
            with self.subTest(form=form):
                self.assert_read_as_by_assimp(self.write("model.x", f"xof 0303{form}".encode() + body))

    def test_what_we_write(self):
        for name in ("cylinder.csv", "face2.csv", "transform-all.csv", "wrap-automatic.csv"):
            with self.subTest(file=name):
                self.simbake("convert", CASES / name, "written.x")
                self.assert_read_as_by_assimp(self.folder / "written.x")
