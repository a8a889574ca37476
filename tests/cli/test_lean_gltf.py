"""Small glTF files: few primitives, small textures, compressed meshes and instances, written and read."""

import io

import figures
import khronos
import numpy as np
from gltf_draft import Draft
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
        return (self.folder / khronos.document(self.folder / "out.gltf")["images"][0]["uri"]).read_bytes()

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

    def with_a_hole(self):
        texels = np.array(photograph().convert("RGBA"))
        texels[:16, :16, 3] = np.arange(16) * 16
        Image.fromarray(texels).save(self.folder / "a.png")
        return texels

    def test_small_textures_keep_their_alpha_exactly_as_png_or_on_request_as_webp(self):
        texels = self.with_a_hole()
        for webp, kind, share in ("off", "PNG", 0.7), ("on", "WEBP", 0.2):
            with self.subTest(kind):
                small = self.written_image("a.png", "--textures", "small", "--option", f"webp={webp}")
                self.assertLess(len(small), (self.folder / "a.png").stat().st_size * share)
                error = np.array(Image.open(io.BytesIO(small), formats=[kind]).convert("RGBA"), float) - texels
                self.assertFalse(error[..., 3].any())
                self.assertLess((error[texels[..., 3] > 0, :3] ** 2).mean(), 16.4)
                required = khronos.document(self.folder / "out.gltf").get("extensionsRequired")
                self.assertEqual(required, ["EXT_texture_webp"] if webp == "on" else None)

    def test_webp_alone_loses_nothing_and_reads_back(self):
        texels = self.with_a_hole()
        self.assertEqual(self.written_image("a.png", "--option", "webp=on")[8:12], b"WEBP")
        self.simbake("convert", "out.gltf", "back.gltf", "--strict")
        np.testing.assert_array_equal(Image.open(self.folder / "back_images/a.png"), texels)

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


class Instancing(CliTest):
    def both(self, source, *flags):
        """Writes it with and without instancing, and holds each, and the first read back, to the same figures."""
        self.simbake("convert", source, "plain.glb", *flags)
        self.simbake("convert", source, "lean.glb", "--option", "instancing=on", *flags)
        self.simbake("convert", "lean.glb", "back.glb", "--strict", *flags)
        self.assertEqual(khronos.problems([self.folder / "lean.glb"]), [])
        plain, lean, back = (Gltf(self.folder / f"{name}.glb") for name in ("plain", "lean", "back"))
        for at in 0, 1.25:
            for found in lean, back:
                expected = figures.of_soup(plain.soup(at))
                self.assertEqual(figures.differences(expected, figures.of_soup(found.soup(at)), 1e-3), [])
        self.assertNotIn("extensionsRequired", plain.doc)
        return lean.doc

    def counts(self, doc):
        used = [node.get("extensions", {}).get("EXT_mesh_gpu_instancing") for node in doc["nodes"]]
        return sorted(doc["accessors"][each["attributes"]["TRANSLATION"]]["count"] for each in used if each)

    def test_still_copies_are_one_node_below_what_moves_them(self):
        self.write("seat.csv", "CreateMeshBuilder\nCube,0.2,0.3,0.4\n")
        seats = "".join(f"[Include]\nPosition = 0, 0, {i}\nseat.csv\n" for i in range(30))
        self.write("car.animated", seats + "[Object]\nStates = seat.csv\nRotateXFunction = time\n")
        cars = "".join(f"[Include]\nPosition = {4 * i}, 0, 0\ncar.animated\n" for i in range(3))
        doc = self.both(self.write("yard.animated", cars), "--duration", 2)
        self.assertEqual(doc["extensionsRequired"], ["EXT_mesh_gpu_instancing"])
        self.assertEqual(self.counts(doc), [30, 30, 30])
        self.assertLess(len(doc["nodes"]), 30)

    def test_turned_mirrored_sheared_and_far_copies_stay_where_they_are(self):
        draft = Draft()
        copies = [{"translation": [i, 0, 0], "rotation": [0, 0.6, 0, 0.8], "scale": [1, i, 2]} for i in (1, 2, 3)]
        copies += [{"scale": [-1, 1, 1]}, {"translation": [40000, 0, 0]}, {"translation": [40001, 0, 0]}]
        draft.doc["nodes"] = [{"mesh": 0, **copy} for copy in copies]
        draft.doc["nodes"] += [{"scale": [1, 3, 1], "children": [7]}, {"mesh": 0, "rotation": [0, 0, 0.6, 0.8]}]
        draft.doc["scenes"][0]["nodes"] = list(range(7))
        self.assertEqual(self.counts(self.both(self.write("a.gltf", draft.text()))), [2, 3])

    def test_a_route_keeps_its_ride(self):
        self.write("Railway/Object/rail.csv", "CreateMeshBuilder\nCube,1,0.1,12.5\n")
        route = "With Structure\n.Rail(0) rail.csv\nWith Track\n0, .Curve 900\n200, .Sta End\n225, .Stop\n"
        doc = self.both(self.write("Railway/Route/a.csv", route), "--duration", 2, "--set", "position=100")
        self.assertGreater(sum(self.counts(doc)), 20)
        self.assertIn("rider", [node["name"] for node in doc["nodes"]])
