"""What simplay draws, feature by feature, checked against the arithmetic of docs/simplay.md."""

import numpy

from player_support import BLACK, BLUE, GREEN, RED, WHITE, PlayerTest, facing, pixel, quad

IDENTITY = "1 0 0 0  0 1 0 0  0 0 1 0  0 0 0 1"


def t3d_square(name, color, anim="false", near=0, far=-1, upright=((1, 0, 0), (0, 0, 1))):
    """A self-lit square. MaSzyna's files have Z up, and their -Y is the scene's -Z."""
    corners = [(-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)]
    points = ["{} {} {} 0 0".format(*(numpy.array(corner) @ upright)) for corner in corners]
    return f"""Parent: none Type: Mesh Name: {name} Anim: {anim}
        Ambient: 0 0 0 Diffuse: {" ".join(map(str, color))} Specular: 0 0 0 SelfIllum: true Wire: false WireSize: 1
        Opacity: 100 Map: none MaxDistance: {far} MinDistance: {near} Transform: {IDENTITY}
        NumVerts: 6 0 {" ".join(points[:3])} 0 {" ".join(points[3:])}
    """


def lit_width(picture):
    return int(picture[len(picture) // 2].any(axis=1).sum())


class Surfaces(PlayerTest):
    def test_a_texture_is_the_right_way_round_on_both_kinds_of_opengl(self):
        self.image("a.png", [[RED, GREEN], [BLUE, WHITE]])
        self.pack("a.csv", quad("LoadTexture,a.png"))
        for flags in [], ["--desktop-gl"]:
            picture = self.shoot(*flags)
            for x, y, color in (-0.5, 0.5, RED), (0.5, 0.5, GREEN), (-0.5, -0.5, BLUE), (0.5, -0.5, WHITE):
                self.assert_color(pixel(picture, x, y), color)
            self.assert_color(pixel(picture, 1.1, 0), BLACK)

    def test_a_colour_key_cuts_holes_and_leaves_no_fringe(self):
        self.image("a.bmp", [[RED, BLUE]], scale=4)
        wall = quad(z=1, half=2, glowing=GREEN)
        self.pack("a.csv", quad("LoadTexture,a.bmp", "SetDecalTransparentColor,0,0,255") + wall)
        picture = self.shoot()
        self.assert_color(pixel(picture, -0.5, 0), RED)
        self.assert_color(pixel(picture, 0.5, 0), GREEN)
        self.assertLess(picture[..., 2].max(), 3)

    def test_back_faces_are_hidden_unless_the_face_has_two_sides(self):
        two_sided = quad(x=1, half=0.5).replace("AddFace", "AddFace2")
        self.pack("a.csv", quad(x=-1, half=0.5) + two_sided + "RotateAll,0,1,0,180")
        picture = self.shoot()
        self.assert_color(pixel(picture, -1, 0), WHITE)
        self.assert_color(pixel(picture, 1, 0), BLACK)

    def test_a_mirrored_part_keeps_its_front(self):
        self.write("a.csv", quad(x=1, half=0.5))
        self.pack("a.bricks", '<bricks version="1" up="y"><object name="a" asset="a.csv" scale="-1 1 1"/></bricks>')
        self.assert_color(pixel(self.shoot(), -1, 0), WHITE)

    def test_of_two_coplanar_materials_the_earlier_shows_as_in_openbve(self):
        self.pack("a.csv", quad(glowing=RED) + quad(glowing=GREEN))
        self.assert_color(pixel(self.shoot(), 0.3, 0.1), RED)

    def test_of_two_coplanar_objects_the_later_shows_baked_or_not(self):
        self.write("red.csv", quad(glowing=RED))
        self.write("green.csv", quad(glowing=GREEN))
        self.write("more.csv", quad(glowing=RED) + quad(x=5))
        for names, color in (("red", "green"), GREEN), (("red", "green", "more"), RED):
            for flags in [], ["--no-bake"]:
                self.pack("a.animated", "".join(f"[Object]\nStates={name}.csv\n" for name in names), *flags)
                self.assert_color(pixel(self.shoot(), 0.3, 0.1), color)

    def test_a_keyed_face_lies_over_an_opaque_one_in_its_plane(self):
        self.image("a.bmp", [[RED, BLUE]])
        decal, wall = quad("LoadTexture,a.bmp", "SetDecalTransparentColor,0,0,255"), quad(glowing=GREEN)
        for content in decal + wall, wall + decal:
            self.pack("a.csv", content)
            picture = self.shoot()
            self.assert_color([pixel(picture, x, 0) for x in (-0.5, 0.5)], [RED, GREEN])

    def test_both_sides_of_a_face_are_lit_by_its_normal_in_openbves_light(self):
        def leaf(x, side, normal_y):
            corners = [(-side, 1), (side, 1), (side, -1), (-side, -1)]
            lines = [f"AddVertex,{x + across / 4},{up},0,0,{normal_y},0" for across, up in corners]
            return "\n".join(["CreateMeshBuilder", *lines, "AddFace2,0,1,2,3", "SetColor,200,200,200", ""])

        self.pack("a.csv", leaf(-1.5, 1, 1) + leaf(-0.5, -1, 1) + leaf(0.5, 1, -1) + leaf(1.5, -1, -1))
        picture = self.shoot()
        shade = 200 * 160 / 255
        sun = shade * (1 + numpy.sin(numpy.radians(42)))
        self.assert_color([pixel(picture, x, 0)[0] for x in (-1.5, -0.5, 0.5, 1.5)], [sun, sun, shade, shade])

    def test_emission_is_multiplied_by_the_texture_and_outlasts_the_day(self):
        self.image("a.png", [[(200, 200, 100)]])
        lamp = quad("LoadTexture,a.png", x=-1, half=0.5, glowing=(255, 128, 0))
        self.pack("a.csv", lamp + quad("LoadTexture,a.png", x=1, half=0.5, glowing=None))
        day, dusk, night = (self.shoot("--set", f"darkness={darkness}") for darkness in (0, 0.5, 1))
        for picture in day, night:
            self.assert_color(pixel(picture, -1, 0), (200, 100, 0))
        self.assertTrue(130 < pixel(day, 1, 0)[0] <= 200)
        self.assert_color(pixel(dusk, 1, 0), pixel(day, 1, 0) * 0.65)
        self.assert_color(pixel(night, 1, 0), pixel(day, 1, 0) * 0.3)

    def test_the_night_texture_is_laid_over_the_day_one(self):
        self.image("day.png", [[RED]])
        self.image("night.png", [[(0, 0, 255, 255), (0, 0, 255, 0)]])
        textures = "LoadTexture,day.png,night.png"
        self.pack("a.csv", quad(textures, y=1) + quad(textures, "EnableCrossfading,true", y=-1))
        self.assert_color(pixel(self.shoot(), -0.5, 1), RED)
        picture = self.shoot("--set", "darkness=0.25")
        self.assert_color(pixel(picture, -0.5, 1), (191, 0, 64))
        self.assert_color(pixel(picture, 0.5, 1), RED)
        self.assert_color(pixel(picture, 0.5, -1), (191, 0, 0))

    def test_a_texture_shifts(self):
        self.image("a.png", [[RED, GREEN, BLUE, WHITE]])
        self.write("a.csv", quad("LoadTexture,a.png"))
        self.pack("a.animated", "[Object]\nStates=a.csv\nTextureShiftXFunction=0.25*time")
        for at, left, right in (0, RED, WHITE), (1, GREEN, RED):
            picture = self.shoot("--at", at)
            self.assert_color(pixel(picture, -0.75, 0), left)
            self.assert_color(pixel(picture, 0.75, 0), right)


class Blending(PlayerTest):
    def test_panes_blend_from_back_to_front_whatever_their_order_and_size(self):
        near = quad("SetColor,0,0,0,128", x=0.7, half=0.2, glowing=RED)
        far = quad("SetColor,0,0,0,128", z=0.01, glowing=BLUE)
        for content in near + far, far + near:
            self.pack("a.csv", content)
            self.assert_color(pixel(self.shoot(), 0.7, 0), (128, 0, 64))

    def test_the_faces_of_one_part_are_sorted_too(self):
        self.image("a.png", [[(255, 0, 0, 128), (0, 0, 255, 128)]])
        corners = [(-1, 1), (1, 1), (1, -1), (-1, -1)]
        lines = ["CreateMeshBuilder", *(f"AddVertex,{x},{y},{z}" for z in (0, 0.2) for x, y in corners)]
        lines += ["AddFace2,0,1,2,3", "AddFace2,4,5,6,7", "LoadTexture,a.png", "SetEmissiveColor,255,255,255"]
        self.pack("a.csv", "\n".join(lines + [f"SetTextureCoordinates,{i},{0.25 + i // 4 / 2},0.5" for i in range(8)]))
        self.assert_color(pixel(self.shoot(), 0, 0), (128, 0, 64))
        self.assert_color(pixel(self.shoot(camera=["--yaw", 0]), 0, 0), (64, 0, 128))

    def test_a_glow_adds_and_fades_as_one_comes_closer(self):
        wall = quad(z=0.1, half=2, glowing=(0, 0, 100))
        glows = [
            quad(f"SetBlendMode,Additive,20,DivideExponent{n}", x=x, half=0.5, glowing=(200, 0, 100))
            for n, x in ((2, -0.6), (4, 0.6))
        ]
        self.pack("a.csv", "".join(glows) + wall)
        for distance in 10, 20, 40:
            picture = self.shoot(camera=facing(distance))
            for n, x in (2, -0.6), (4, 0.6):
                share = distance**n / (distance**n + 20**n)
                self.assert_color(pixel(picture, x, 0), (200 * share, 0, 100 + 100 * share))


class Maszyna(PlayerTest):
    def test_a_billboard_faces_the_camera(self):
        self.pack("a.t3d", t3d_square("tree", GREEN, anim="billboard", upright=((-1, 0, 0), (0, 1, 0))))
        for yaw in 0, 90, 200:
            camera = ["--target", "0,0,0", "--distance", 2, "--fov", 90, "--pitch", 0, "--yaw", yaw]
            self.assertEqual(lit_width(self.shoot(camera=camera)), 64)

    def test_distance_picks_the_level_and_the_overlay_tells_which(self):
        self.pack("a.t3d", t3d_square("near", RED, far=10) + t3d_square("far", WHITE, near=10, far=50))
        for distance, color in (9, RED), (11, WHITE), (51, BLACK):
            self.assert_color(pixel(self.shoot(camera=facing(distance)), 0, 0), color)
        self.assert_color(pixel(self.shoot("--set", "cameraDistance=20"), 0, 0), WHITE)
        self.assertEqual(pixel(self.shoot("--levels", camera=facing(9)), 0, 0).argmax(), 1)
        self.assertEqual(pixel(self.shoot("--levels", camera=facing(11)), 0, 0).argmax(), 2)

    def test_the_camera_opens_far_enough_back_for_a_part_to_show(self):
        self.pack("a.t3d", t3d_square("far", RED, near=20, far=100))
        self.assert_color(self.shoot(camera=[])[64, 64], RED)

    def test_a_point_of_light_shows_within_its_cone_and_glares_by_night(self):
        self.pack(
            "a.t3d",
            """Parent: none Type: FreeSpotLight Name: lamp Anim: false Diffuse: 255 0 0 SelfIllum: true
            NearAttenStart: 0 NearAttenEnd: 40 UseNearAtten: false FarAttenDecayType: 0 FarDecayRadius: 100
            FalloffAngle: 120 HotspotAngle: 20 MaxDistance: -1 MinDistance: 0
            Transform: 1 0 0 0  0 0 -1 0  0 1 0 0  0 0 0 1""",
        )

        def seen(degrees, *flags):
            return self.shoot(*flags, camera=["--target", "0,0,0", "--pitch", 0, "--yaw", 180 + degrees])

        outer, inner, between = numpy.cos(numpy.radians([60, 10, 40]))
        self.assert_color(pixel(seen(0), 0, 0), RED)
        self.assert_color(pixel(seen(40), 0, 0), (255 * (between - outer) / (inner - outer), 0, 0))
        self.assertFalse(seen(70).any())
        self.assertGreater(seen(0, "--set", "darkness=1").sum(), 1.3 * seen(0).sum())

    def test_stars_come_out_at_night_in_their_own_colours(self):
        self.pack(
            "a.t3d",
            f"""Parent: none Type: Stars Name: stars Anim: false Diffuse: 255 255 255 SelfIllum: 0.25
            MaxDistance: -1 MinDistance: 0 Transform: {IDENTITY}
            NumVerts: 3 0  -1 0 0 255 0  0 0 0 65280 0  1 0 0 16711680 0""",
        )
        self.assertFalse(self.shoot().any())
        picture = self.shoot("--set", "darkness=1")
        for channel, x in enumerate((-1, 0, 1)):
            self.assertGreater(pixel(picture, x, 0)[channel], 150)
            self.assertEqual(pixel(picture, x, 0).sum(), pixel(picture, x, 0)[channel])


class Quality(PlayerTest):
    def test_mipmaps_turn_a_fine_pattern_grey(self):
        self.image("a.png", [[BLACK, WHITE], [WHITE, BLACK]], scale=1)
        self.pack("a.csv", quad("LoadTexture,a.png", repeats=101))
        self.assert_color(self.shoot()[40:88, 40:88], 128)

    def test_edges_are_smoothed(self):
        self.pack("a.csv", quad("Rotate,0,0,1,10"))
        red = self.shoot()[..., 0]
        self.assertGreater(((red > 30) & (red < 225)).sum(), 100)

    def test_a_far_fence_thins_out_and_does_not_vanish(self):
        self.image("a.bmp", [[WHITE] * 7 + [BLUE] * 25], scale=1)
        self.pack("a.csv", quad("LoadTexture,a.bmp", "SetDecalTransparentColor,0,0,255", repeats=101))
        self.assert_color(self.shoot()[40:88, 40:88].mean(), 255 * 7 / 32, tolerance=16)

    def test_a_place_far_from_the_origin_is_drawn_as_steadily(self):
        self.write("a.csv", quad("Rotate,0,0,1,10", "ScaleAll,0.01,0.01,0.01"))
        self.pack("a.animated", "[Object]\nStates=a.csv\nTranslateYFunction=20000*doors")
        near = self.shoot(camera=["--eye", "0,0.001,-0.05", "--target", "0,0,0"])
        far = self.shoot("--set", "doors=1", camera=["--eye", "0,20000.001,-0.05", "--target", "0,20000,0"])
        self.assertTrue(near.any())
        self.assertLess((near != far).any(axis=2).sum(), 4)

    def test_equal_meshes_share_a_draw_call_and_those_out_of_view_are_culled(self):
        self.write("a.csv", quad(half=0.1))
        places = [f"{x / 2},0,0" for x in range(-3, 4)] + ["30,0,0", "0,-30,0", "0,0,-30"]
        objects = [f"[Object]\nStates=a.csv\nPosition={place}\nTranslateYFunction=doors\n" for place in places]
        self.pack("a.animated", "".join(objects))
        picture = self.shoot("--stats")
        self.assertIn("14 triangles, 7 meshes, 3 culled, 1 draw calls", self.printed)
        for x in range(-3, 4):
            self.assert_color(pixel(picture, x / 2, 0), WHITE)

    def test_parts_that_move_apart_and_differ_in_colour_share_a_draw_call(self):
        colors = {-1: RED, 0: GREEN, 1: BLUE}
        for x, color in colors.items():
            self.write(f"{x}.csv", quad(x=x, half=0.3 + x / 10, glowing=color))
        self.pack("a.animated", "".join(f"[Object]\nStates={x}.csv\nTranslateYFunction={x}*doors\n" for x in colors))
        picture = self.shoot("--stats", "--set", "doors=1")
        self.assertIn("3 meshes, 0 culled, 1 draw calls", self.printed)
        self.assert_color([pixel(picture, x, x) for x in colors], list(colors.values()))

    def test_equal_images_are_one_texture(self):
        self.image("a.png", [[RED]])
        self.image("b.png", [[RED]])
        self.pack("a.csv", quad("LoadTexture,a.png", x=-1) + quad("LoadTexture,b.png", x=1), "--no-bake")
        self.assert_color(pixel(self.shoot("--stats"), 1, 0), RED)
        self.assertIn("1 draw calls, 1 textures", self.printed)

    def test_compressed_blocks_go_to_the_gpu_or_are_decoded_alike(self):
        self.image("a.png", [[RED, GREEN], [BLUE, WHITE]], scale=64)
        self.pack("a.csv", quad("LoadTexture,a.png"), "--textures", "gpu")
        direct = self.shoot("--stats")
        self.assertIn("1 textures, 1 compressed", self.printed)
        decoded = self.shoot("--stats", "--decode-textures")
        self.assertIn("1 textures, 0 compressed", self.printed)
        self.assert_color(pixel(direct, -0.5, -0.5), BLUE)
        self.assert_color(direct, decoded)

    def test_shadows_fall_only_where_something_is_in_the_way(self):
        self.pack("a.csv", quad(half=2, glowing=None) + quad(x=-1, y=1, z=-0.5, half=0.25))
        for flags in [], ["--desktop-gl"]:
            darkened = (self.shoot() - self.shoot("--shadows", *flags))[..., 0]
            self.assertGreater(pixel(darkened, -0.4, 0.3), 40)
            self.assertAlmostEqual((darkened > 20).mean(), 0.5**2 / 4**2, delta=0.003)

    def test_the_wireframe_shows_each_triangle(self):
        self.pack("a.csv", quad())
        darkened = (self.shoot() - self.shoot("--wireframe"))[40:88, 40:88, 0] > 30
        self.assertTrue(darkened.any(axis=1).all())
        self.assertLess(darkened.mean(), 0.1)
