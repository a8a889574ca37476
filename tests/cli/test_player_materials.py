"""How the player shades glTF's materials, and that it draws deformed meshes."""

from gltf_draft import Draft
from player_support import PlayerTest, pixel

MATT = {"metallicFactor": 0}


class Shading(PlayerTest):
    def halves(self, draft, *flags):
        """The colours of the square's left and right halves."""
        self.pack("in.gltf", draft.text())
        picture = self.shoot(*flags)
        return pixel(picture, -0.5, 0), pixel(picture, 0.5, 0)

    def test_emission_adds_to_a_black_texture(self):
        draft = Draft(emissiveFactor=[1, 0, 0])
        draft.material["pbrMetallicRoughness"] = {"baseColorTexture": draft.texture((0, 0, 0)), **MATT}
        draft.material["emissiveTexture"] = draft.texture((0, 0, 0), (255, 255, 255))
        self.assert_color(self.halves(draft), [(0, 0, 0), (255, 0, 0)])

    def test_a_normal_map_that_faces_up_gets_more_light(self):
        draft = Draft(pbrMetallicRoughness=MATT)
        draft.material["normalTexture"] = draft.texture((128, 230, 200), (128, 25, 200))
        up, down = self.halves(draft)
        self.assertGreater(up[0], down[0] + 20)

    def test_occlusion_darkens_by_its_own_coordinates(self):
        draft = Draft(pbrMetallicRoughness=MATT)
        draft.attribute("TEXCOORD_1", [[1, 0], [1, 1], [0, 0], [0, 1]])
        draft.material["pbrMetallicRoughness"] = {"baseColorTexture": draft.texture((255, 255, 255)), **MATT}
        draft.material["occlusionTexture"] = {**draft.texture((0, 0, 0), (255, 255, 255)), "texCoord": 1}
        left, right = self.halves(draft)
        self.assert_color(right, (0, 0, 0))
        self.assertGreater(left[0], 140)

    def test_glass_shows_what_is_behind_it(self):
        solid, _ = self.halves(Draft(pbrMetallicRoughness=MATT))
        clear = {"KHR_materials_transmission": {"transmissionFactor": 1}}
        self.assert_color(self.halves(Draft(pbrMetallicRoughness=MATT, extensions=clear))[0], solid / 4)

    def test_a_variant_takes_the_materials_place(self):
        draft = Draft(emissiveFactor=[1, 0, 0], pbrMetallicRoughness={"baseColorFactor": [0, 0, 0, 1]})
        draft.add("materials", {**draft.material, "name": "blue", "emissiveFactor": [0, 0, 1]})
        draft.doc["extensions"] = {"KHR_materials_variants": {"variants": [{"name": "Ocean"}]}}
        draft.primitive["extensions"] = {"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}}
        self.assert_color(self.halves(draft)[0], (255, 0, 0))
        self.assert_color(self.halves(draft, "--variant", "ocean")[0], (0, 0, 255))
        refused = self.simplay("scene.sbpk", "--screenshot", "a.png", "--variant", "sea", status=1)
        self.assertIn("there is no variant 'sea'; the asset has 'Ocean'", refused.stderr)

    def test_a_morph_target_moves_the_faces(self):
        draft = Draft(emissiveFactor=[1, 1, 1])
        draft.primitive["targets"] = [{"POSITION": draft.accessor([[-1, 0, 0], [-1, 0, 0], [0, 0, 0], [0, 0, 0]])}]
        draft.clip("fold", "weights", [0, 1], [0, 1])
        self.assert_color(self.halves(draft), [(255,) * 3] * 2)
        self.assert_color(self.halves(draft, "--set", "clip.fold=1"), [(0,) * 3, (255,) * 3])


class Paint(PlayerTest):
    SHIP = """<COLLADA><library_visual_scenes><visual_scene><node name="ROOT_LOD[0]"><node name="MULT[hull]">
        <instance_geometry url="#g"/></node></node></visual_scene></library_visual_scenes>
        <image id="i"><init_from>hull_DIFF.png</init_from></image><effect id="e"><profile_COMMON><technique><phong>
        <diffuse><texture texture="i"/></diffuse></phong></technique></profile_COMMON></effect>
        <material id="m" name="MAT[hull]_SHD[ship]"><instance_effect url="#e"/></material><geometry id="g"><mesh>
        <source id="p"><float_array>1 -1 0 -1 -1 0 -1 1 0 1 1 0</float_array></source>
        <source id="t"><float_array>0 0 1 0 1 1 0 1</float_array></source><polygons material="m">
        <input semantic="POSITION" source="#p"/><input semantic="TEXCOORD" source="#t"/><p>0 1 2 3</p></polygons>
        </mesh></geometry></COLLADA>"""

    def test_a_ship_takes_its_colours_as_it_plays_and_looks_the_same_through_gltf(self):
        self.image("hull_DIFF.png", [[(90, 128, 200)]])
        self.image("hull_TEAM.png", [[(0, 0, 0, 255), (0, 0, 0, 0)]])
        self.image("hull_STRP.png", [[(0, 0, 0, 0), (0, 0, 0, 255)]])
        colors = ["--set", "team.red=1", "--set", "team.green=0", "--set", "stripe.red=0"]
        self.pack("a.dae", self.SHIP)
        live = self.shoot(*colors)
        self.assert_color((pixel(live, -0.5, 0)[1], pixel(live, 0.5, 0)[0]), (0, 0))
        self.assertGreater(pixel(live, -0.5, 0)[0], 80)
        self.simbake("convert", "scene.sbpk", "a.glb", *colors)
        self.simbake("convert", "a.glb", "scene.sbpk")
        fixed = self.shoot()
        self.assert_color([pixel(fixed, x, 0) for x in (-0.5, 0.5)], [pixel(live, x, 0) for x in (-0.5, 0.5)])
