"""Small glTF files: few primitives, small textures and compressed meshes, written and read."""

import io

import figures
import khronos
import numpy as np
from gltf_scene import Gltf
from PIL import Image
from support import DATA, CliTest

POSTER = "CreateMeshBuilder\nCube,1,1,1\nLoadTexture,{}\n"
SQUARE = "CreateMeshBuilder\nAddVertex,0,0,0\nAddVertex,1,0,0\nAddVertex,0,1,0\nAddFace,0,1,2\nSetColor,{},0,0\n"


def photograph():
    y, x = np.mgrid[:128, :128]
    noise = np.random.default_rng(1).integers(0, 4, (128, 128, 3))
    return Image.fromarray((np.dstack([x, y, x + y]) * 0.9 + noise).astype(np.uint8))


class Lean(CliTest):
    def primitives(self, content):
        self.simbake("convert", self.write("a.csv", content), "a.glb")
        return len(Gltf(self.folder / "a.glb").doc["meshes"][0]["primitives"])

    def written_image(self, name, *flags):
        self.simbake("convert", self.write("a.csv", POSTER.format(name)), "out.gltf", "--strict", *flags)
        self.assertEqual(khronos.problems([self.folder / "out.gltf"]), [])
        return (self.folder / Gltf(self.folder / "out.gltf").doc["images"][0]["uri"]).read_bytes()

    def test_a_material_is_one_primitive_unless_its_faces_are_layered(self):
        row = [SQUARE.format(i % 2 * 255) + f"Translate,{i},0,0\n" for i in range(20)]
        self.assertEqual(self.primitives("".join(row)), 2)
        self.assertEqual(self.primitives(SQUARE.format(0) + SQUARE.format(255) + SQUARE.format(0)), 3)

    def test_small_textures_are_faithful_jpeg(self):
        photograph().save(self.folder / "a.png")
        small = self.written_image("a.png", "--textures", "small")
        self.assertLess(len(small), (self.folder / "a.png").stat().st_size / 4)
        error = np.array(Image.open(io.BytesIO(small), formats=["JPEG"]), float) - np.array(photograph())
        self.assertLess((error**2).mean(), 16.4)

    def test_a_jpeg_is_plain_jfif(self):
        turned = Image.Exif()
        turned[0x0112] = 6
        photograph().save(self.folder / "turned.jpg", exif=turned)
        written = self.written_image("turned.jpg")
        self.assertNotIn(b"Exif", written)
        self.assertEqual(Image.open(io.BytesIO(written)).tobytes(), Image.open(self.folder / "turned.jpg").tobytes())
        photograph().convert("CMYK").save(self.folder / "inks.jpg")
        self.assertEqual(self.written_image("inks.jpg")[1:4], b"PNG")

    def test_openbve_gets_a_jpeg_that_it_recognises(self):
        photograph().save(self.folder / "a.jpg")
        self.write("a.jpg", b"\xff\xd8" + (self.folder / "a.jpg").read_bytes()[20:])
        self.simbake("convert", self.write("a.csv", POSTER.format("a.jpg")), "out/a.b3d")
        self.assertEqual(next(self.folder.glob("out/**/*.jpg")).read_bytes()[:4], b"\xff\xd8\xff\xe0")

    def test_meshopt_compression_is_smaller_and_reads_back(self):
        self.write("drum.csv", "CreateMeshBuilder\nCylinder,500,1,2,3\n")
        self.write("a.animated", "[Object]\nStates = drum.csv\nRotateXFunction = time\n")
        self.simbake("convert", "a.animated", "plain.glb")
        self.simbake("convert", "a.animated", "packed.glb", "--option", "compress=meshopt")
        self.assertNotIn("extensionsRequired", khronos.document(self.folder / "plain.glb"))
        self.assertEqual(khronos.problems([self.folder / "packed.glb"]), [])
        self.assertLess((self.folder / "packed.glb").stat().st_size, (self.folder / "plain.glb").stat().st_size / 2)
        self.simbake("convert", "packed.glb", "back.glb", "--strict", "--option", "extras=off", "--at", 0)
        expected, found = (figures.of_gltf(self.folder / name) for name in ("plain.glb", "back.glb"))
        self.assertEqual(figures.differences(expected, found, 1e-3), [])

    def test_draco_is_decoded_or_called_damaged(self):
        source = DATA / "gltf" / "box-draco.glb"
        self.simbake("convert", source, "box.glb", "--strict")
        found = figures.of_gltf(self.folder / "box.glb")
        np.testing.assert_allclose([found["area"], *found["max"]], [22, 0.5, 1.5, 1], atol=0.01)
        damaged = self.write("bad.glb", source.read_bytes().replace(b"DRACO", b"DRAKE"))
        self.assertIn("does not decode", self.simbake("convert", damaged, "bad.sbpk", status=1).stderr)
