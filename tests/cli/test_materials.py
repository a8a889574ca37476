"""glTF's materials and keyframes: through glTF and packages unchanged, and worked into what a simulator can show."""

import figures
import khronos
import numpy as np
from gltf_draft import Draft
from gltf_scene import Gltf
from PIL import Image
from support import CliTest

BLACK, WHITE, RED, FLAT = (0, 0, 0), (255, 255, 255), (255, 0, 0), (128, 128, 255)
EMISSIVE = "/materials/0/emissiveFactor"


def strength(value):
    return {"KHR_materials_emissive_strength": {"emissiveStrength": value}}


def lamp():
    """A dark base texture, with red light of its own where the map is white."""
    draft = Draft(emissiveFactor=[1, 0, 0])
    draft.material["pbrMetallicRoughness"] = {"baseColorTexture": draft.texture((0, 0, 40))}
    draft.material["emissiveTexture"] = draft.texture(BLACK, WHITE)
    return draft


def with_liveries():
    draft = Draft(pbrMetallicRoughness={"baseColorFactor": [1, 0, 0, 1]})
    draft.add("materials", {"name": "blue", "pbrMetallicRoughness": {"baseColorFactor": [0, 0, 1, 1]}})
    draft.doc["extensions"] = {"KHR_materials_variants": {"variants": [{"name": "1970"}, {"name": "Night"}]}}
    draft.primitive["extensions"] = {"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0, 1]}]}}
    return draft


class MaterialTest(CliTest):
    def convert(self, draft, *flags, to="out.glb"):
        self.told = self.simbake("convert", self.write("in.gltf", draft.text()), to, *flags).stderr
        return Gltf(self.folder / to) if to.endswith(".glb") else None

    def each_way(self, draft):
        """The file as written directly, from a package, and from our own glTF."""
        self.convert(draft, "--strict", to="in.sbpk")
        names = ["direct.glb", "packed.glb", "again.glb"]
        for source, name in zip(["in.gltf", "in.sbpk", "direct.glb"], names):
            self.simbake("convert", source, name, "--strict")
        problems = khronos.problems(self.folder / name for name in names)
        self.assertEqual([line for line in problems if "GENERATED_TANGENT_SPACE" not in line], [])
        return [Gltf(self.folder / name) for name in names]

    def shown(self, draft, *flags):
        gltf = self.convert(draft, "--at", 0, *flags)
        (mesh,) = gltf.doc["meshes"]
        return gltf.doc["materials"][mesh["primitives"][0]["material"]]


class ThroughGltfAndPackages(MaterialTest):
    def test_factors_maps_filters_and_tangents_stay(self):
        draft = lamp()
        draft.attribute("TEXCOORD_1", [[0.25, 0.5]] * 4)
        draft.attribute("TANGENT", [[-1, 0, 0, -1]] * 4)
        pbr = draft.material["pbrMetallicRoughness"]
        pbr.update(metallicFactor=0.75, roughnessFactor=0.1, metallicRoughnessTexture=draft.texture((0, 9, 200)))
        sampler = {"magFilter": 9728, "minFilter": 9984, "wrapS": 33648, "wrapT": 33071}
        draft.material["normalTexture"] = {**draft.texture(FLAT, **sampler), "scale": 2}
        doubled = {"KHR_texture_transform": {"scale": [2, 2]}}
        draft.material["occlusionTexture"] = {**draft.texture(RED), "texCoord": 1, "extensions": doubled}
        extensions = {"KHR_materials_transmission": {"transmissionFactor": 0.5}, "KHR_materials_ior": {"ior": 1.25}}
        draft.material["extensions"] = {**extensions, **strength(4)}
        for gltf in self.each_way(draft):
            (material,) = gltf.doc["materials"]
            pbr, attributes = material["pbrMetallicRoughness"], gltf.doc["meshes"][0]["primitives"][0]["attributes"]
            self.assertEqual((pbr["metallicFactor"], pbr["roughnessFactor"]), (0.75, 0.1))
            self.assertEqual(material["extensions"], draft.material["extensions"])
            self.assertEqual((material["emissiveFactor"], material["normalTexture"]["scale"]), ([1, 0, 0], 2))
            self.assertEqual(len(gltf.doc["images"]), 5)
            normal_map = gltf.doc["textures"][material["normalTexture"]["index"]]
            self.assertEqual(gltf.doc["samplers"][normal_map["sampler"]], sampler)
            self.assertEqual(material["occlusionTexture"]["texCoord"], 1)
            np.testing.assert_array_equal(gltf.accessor(attributes["TEXCOORD_1"]), [[0.5, 1]] * 4)
            np.testing.assert_array_equal(gltf.accessor(attributes["TANGENT"]), [[-1, 0, 0, -1]] * 4)

    def test_variants_and_orthographic_cameras_stay(self):
        draft = with_liveries()
        draft.add("cameras", {"type": "orthographic", "orthographic": {"xmag": 3, "ymag": 2, "znear": 0, "zfar": 9}})
        draft.doc["nodes"][0]["camera"] = 0
        for gltf in self.each_way(draft):
            names = [variant["name"] for variant in gltf.doc["extensions"]["KHR_materials_variants"]["variants"]]
            mappings = gltf.doc["meshes"][0]["primitives"][0]["extensions"]["KHR_materials_variants"]["mappings"]
            chosen = {names[m["variants"][0]]: gltf.doc["materials"][m["material"]]["name"] for m in mappings}
            self.assertEqual(chosen, {"day": "paint", "night": "blue", "1970": "blue"})
            self.assertLessEqual({"xmag": 3, "ymag": 2}.items(), gltf.doc["cameras"][0]["orthographic"].items())

    def test_emission_takes_no_texture_but_its_own(self):
        draft = lamp()
        del draft.material["emissiveTexture"]
        self.assertNotIn("emissiveTexture", self.shown(draft))
        draft = lamp()
        del draft.material["pbrMetallicRoughness"]
        self.assertNotIn("baseColorTexture", self.shown(draft)["pbrMetallicRoughness"])
        draft.material["extensions"] = {"KHR_materials_unlit": {}}
        self.assertNotIn("emissiveFactor", self.shown(draft))

    def test_animated_emission_has_its_hue_and_strength(self):
        draft = Draft(extensions=strength(10))
        draft.clip("aspect", EMISSIVE, [0, 1, 2, 3], [[0.1, 0, 0], [0, 0.5, 0], [0, 0.02, 0], [0, 0, 0]], "STEP")
        for share, expected in (0, [1, 0, 0]), (0.4, [0, 1, 0]), (0.7, [0, 0.2, 0]), (1, [0, 0, 0]):
            shown = self.shown(draft, "--strict", "--set", f"clip.aspect={share}")
            np.testing.assert_allclose(shown.get("emissiveFactor", [0, 0, 0]), expected, atol=1e-3)

    def test_a_fade_between_hues_is_reported(self):
        draft = Draft()
        draft.clip("fade", EMISSIVE, [0, 1], [[1, 0, 0], [0, 1, 0]])
        shown = self.shown(draft, "--set", "clip.fade=0.5")
        np.testing.assert_allclose(shown["emissiveFactor"], [0.5, 0.5, 0], atol=1e-3)
        self.assertIn("in 8 steps [approximated]", self.told)

    def test_instances_become_nodes(self):
        draft = Draft()
        places = {"TRANSLATION": draft.accessor([[0, 0, 0], [9, 0, 0]]), "SCALE": draft.accessor([[1] * 3, [2] * 3])}
        draft.doc["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": places}}
        found = figures.of_soup(self.convert(draft, "--strict").soup())
        self.assertEqual((found["area"], found["max"]), (20, [11, 2, 0]))

    def test_ktx2_takes_its_fallback_or_is_named(self):
        draft = lamp()
        draft.doc["extensionsUsed"] = draft.doc["extensionsRequired"] = ["KHR_texture_basisu"]
        packed = draft.add("images", {"name": "paint.ktx2", "uri": "paint.ktx2"})
        draft.doc["textures"][0]["extensions"] = {"KHR_texture_basisu": {"source": packed}}
        self.assertIn("baseColorTexture", self.shown(draft, "--strict")["pbrMetallicRoughness"])
        del draft.doc["textures"][0]["source"]
        self.convert(draft)
        self.assertIn("the image 'paint.ktx2' is KTX2", self.told)


class ForSimulators(MaterialTest):
    def stripes(self, name):
        with Image.open(next(self.folder.glob(f"**/{name}.png"))) as picture:
            return [picture.convert("RGB").getpixel((x, 0)) for x in (0, 15)]

    def test_an_emissive_map_is_a_night_texture(self):
        self.convert(lamp(), to="out.csv")
        self.assertEqual(self.stripes("paint_day"), [(0, 0, 40), (255, 0, 40)])
        self.assertEqual(self.stripes("paint_night"), [(0, 0, 12), (255, 0, 12)])

    def test_emission_that_changes_is_an_additive_layer(self):
        draft = lamp()
        draft.clip("dim", EMISSIVE, [0, 1], [[1, 0, 0], [0, 0, 0]])
        self.convert(draft, to="out.csv")
        self.assertIn("Additive", (self.folder / "out.csv").read_text())
        self.assertEqual(self.stripes("paint_emission"), [BLACK, RED])
        self.simbake("convert", "out.csv", "back.glb")
        self.assertEqual(figures.of_gltf(self.folder / "back.glb")["area"], 8)

    def test_glass_is_alpha_in_both(self):
        clear = {"KHR_materials_transmission": {"transmissionFactor": 1}}
        draft = Draft(pbrMetallicRoughness={"metallicFactor": 0}, extensions=clear)
        for name in "glass.csv", "models/glass.t3d", "glass.obj":
            self.convert(draft, to=name)
            self.assertIn("glass is blended", self.told)
            self.simbake("convert", name, "back.glb")
            self.assertEqual(Gltf(self.folder / "back.glb").doc["materials"][0]["alphaMode"], "BLEND", name)

    def test_a_livery_can_be_chosen(self):
        self.convert(with_liveries(), to="out.csv")
        self.assertIn("--option livery=1970", self.told)
        shown = self.shown(with_liveries(), "--option", "livery=1970")
        self.assertEqual(shown["pbrMetallicRoughness"]["baseColorFactor"], [0, 0, 1, 1])
        self.convert(with_liveries(), "--option", "livery=1980")
        self.assertIn("there is no livery '1980'; the file has 1970, Night", self.told)


class VectorTracks(MaterialTest):
    def test_tracks_play_alike_in_packages_and_once_split_for_other_writers(self):
        draft = Draft()
        draft.doc["nodes"][0].update(translation=[1, 2, 3], rotation=[0, 0.6, 0, 0.8])
        draft.clip("tumble", "rotation", [0.5, 1, 2], [[0, 0.6, 0, 0.8], [0.8, 0, 0, 0.6], [0, 0, -1, 0]])
        draft.clip("nod", "rotation", [0, 2], [[0, 0, 0, 1], [0.6, 0, 0, 0.8]], "STEP")
        draft.clip("slide", "translation", [0, 2], [[1, 2, 3], [4, 0, 5]])
        swoop = [[0, 0, 0], [1, 2, 3], [0, 9, 0], [5, 0, 0], [0, 0, 1], [0, 0, 0]]
        draft.clip("swoop", "translation", [0, 2], swoop, "CUBICSPLINE")
        source = Gltf(self.write("in.gltf", draft.text()))
        for name in "out.sbpk", "out.glb":
            self.convert(draft, "--strict", to=name)
        self.assertEqual(self.simbake("info", "out.sbpk").stdout.count("keyed "), 2)
        for clip, name in enumerate(["tumble", "nod", "slide", "swoop"]):
            for share in 0.1, 0.4, 0.8, 1:
                expected = figures.of_soup(source.soup(2 * share, clip=clip))
                for file in "out.sbpk", "out.glb":
                    self.simbake("convert", file, "still.glb", "--at", 0, "--set", f"clip.{name}={share}")
                    wrong = figures.differences(expected, figures.of_gltf(self.folder / "still.glb"), 1e-4)
                    self.assertEqual(wrong, [], (name, share, file))
