"""simplay without a window: the camera, time, picking, failures, and its size; and `simbake play`."""

import re
import subprocess

import numpy

from player_support import BLACK, GREEN, NO_DISPLAY, RED, WHITE, PlayerTest, facing, pixel, quad
from support import BIN

SLIDING = "[Object]\nStates=a.csv\nTranslateXFunction=doors\n"


def lit_bounds(picture):
    """Left, top, right and bottom, as shares of the picture."""
    rows, columns = numpy.nonzero(picture.any(axis=2))
    height, width = picture.shape[:2]
    return columns.min() / width, rows.min() / height, (columns.max() + 1) / width, (rows.max() + 1) / height


class Camera(PlayerTest):
    def test_an_asset_of_any_size_anywhere_fills_the_picture(self):
        for half, x in (0.01, 0), (500, 9000):
            self.pack("a.csv", f"CreateMeshBuilder\nCube,{half},{half},{half}\nTranslate,{x},0,0")
            left, top, right, bottom = lit_bounds(self.shoot(camera=[], size="200x100"))
            self.assert_color((top, bottom, left + right), (0.05, 0.95, 1), tolerance=0.05)

    def test_something_with_one_side_is_seen_from_that_side(self):
        for degrees in 0, 90, 180, 270:
            self.pack("a.csv", quad(f"Rotate,0,1,0,{degrees}"))
            self.assert_color(pixel(self.shoot(camera=[]), 0, 0), WHITE)

    def test_a_scenery_opens_where_most_is_to_be_seen(self):
        lone = quad(x=-5000, glowing=RED)
        village = [quad(x=5000 + i % 8, y=i // 8, half=0.6, glowing=GREEN) for i in range(64)]
        self.pack("a.csv", lone + "".join(village))
        picture = self.shoot(camera=[])
        self.assert_color(pixel(picture, 0, 0), GREEN)
        self.assertTrue(0.1 < picture.any(axis=2).mean() < 0.8)

    def test_a_cab_opens_from_the_seat(self):
        self.write("a.csv", quad(z=10, half=50, glowing=GREEN) + quad("Rotate,0,1,0,180", z=10, half=50, glowing=RED))
        self.write("train.dat", "BVE2000000\n#CAR\n40\n1\n0\n0\n20\n#CAB\n0\n2000\n-9000\n")
        self.pack("panel.animated", "[Object]\nStates=a.csv")
        self.assert_color(self.shoot(camera=[]), numpy.full((128, 128, 3), GREEN))
        self.assert_color(pixel(self.shoot(camera=["--yaw", 180]), 0, 0), RED)
        self.assert_color(self.shoot(camera=["--view", "outside"])[0, 0], BLACK)

    def test_the_camera_travels_with_the_part_in_focus(self):
        self.write("a.csv", quad())
        self.pack("a.animated", "[Object]\nStates=a.csv\nTranslateXFunction=64*time")
        self.simplay("scene.sbpk", "--focus", "a", "--frames", 2, "--size", "64x64", "--screenshot", "f.png")
        self.assert_color(pixel(self.load("f-0002.png"), 0, 0), WHITE)
        self.assert_color(self.load("f-0001.png"), self.load("f-0002.png"), tolerance=0)

    def test_formulas_know_where_the_camera_is(self):
        self.write("red.csv", quad(glowing=RED))
        self.write("green.csv", quad(glowing=GREEN))
        self.pack("a.animated", "[Object]\nStates=red.csv,green.csv\nStateFunction=cameraDistance>10", "--no-bake")
        self.assert_color(pixel(self.shoot(camera=facing(9)), 0, 0), RED)
        self.assert_color(pixel(self.shoot(camera=facing(11)), 0, 0), GREEN)


class Time(PlayerTest):
    def setUp(self):
        super().setUp()
        self.write("a.csv", quad(half=0.25))

    def assert_at(self, picture, x):
        left, _, right, _ = lit_bounds(picture)
        self.assertAlmostEqual((left + right) * 2 - 2, x, delta=0.04)

    def test_dampers_start_settled(self):
        self.pack("a.animated", "[Object]\nStates=a.csv\nRotateZFunction=doors\nRotateZDamping=0.5,1")
        damped = self.shoot("--set", "doors=0.7")
        self.pack("a.animated", "[Object]\nStates=a.csv\nRotateZFunction=doors")
        self.assertTrue((damped == self.shoot("--set", "doors=0.7")).all())
        self.assertFalse((damped == self.shoot()).all())

    def test_a_drive_plays_and_may_bring_the_night(self):
        self.pack("a.animated", SLIDING)
        self.write("drive.csv", "t,doors,darkness\n0,0,0\n1,1,1\n")
        self.assert_at(self.shoot("--drive", "drive.csv", "--at", 0.99), 0)
        self.assert_at(self.shoot("--drive", "drive.csv", "--at", 1), 1)
        result = self.simplay("scene.sbpk", "--drive", "drive.csv", "--at", 1, "--size=32x32", "--screenshot=n.png")
        self.assertEqual(result.stderr, "")
        self.assertLess(self.load("n.png")[0, 0].max(), 60)

    def test_the_showcase_moves_what_is_not_set(self):
        self.pack("a.animated", SLIDING)
        self.assert_at(self.shoot("--showcase", "--at", 7), 1)
        self.assert_at(self.shoot("--showcase", "--at", 7, "--set", "doors=0.5"), 0.5)

    def test_frames_replace_only_earlier_frames(self):
        self.pack("a.animated", "[Object]\nStates=a.csv")
        flags = ["scene.sbpk", "--frames", 2, "--screenshot", "f.png", "--size"]
        self.simplay(*flags, "16x16")
        self.simplay(*flags, "32x32")
        mine = self.write("f-0002.png", "MINE")
        self.assertIn("--force", self.simplay(*flags, "16x16", status=1).stderr)
        self.assertEqual(mine.read_text(), "MINE")
        self.simplay(*flags, "16x16", "--force")

    def test_many_files_get_the_pictures_that_each_gets_alone(self):
        self.image("holes.png", [[(*RED, 255), (0, 0, 0, 0)], [(*GREEN, 128), (*WHITE, 255)]])
        looks = {"plain": quad(glowing=GREEN), "lit": quad(glowing=None), "holes": quad("LoadTexture,holes.png")}
        for name, text in looks.items():
            self.simbake("convert", self.write(f"{name}.csv", text), f"{name}.sbpk")
        self.write("broken.sbpk", "SBPK")
        flags = ["--size", "48x32", "--shadows"]
        result = self.simplay("--screenshots", "holes.sbpk", "broken.sbpk", "lit.sbpk", "plain.sbpk", *flags, status=1)
        self.assertRegex(result.stderr, r"\Abroken.sbpk.*: error: .*\n\Z")
        self.assertFalse((self.folder / "broken.sbpk.png").exists())
        for name in looks:
            self.simplay(f"{name}.sbpk", "--screenshot", "alone.png", *flags)
            numpy.testing.assert_array_equal(self.load(f"{name}.sbpk.png"), self.load("alone.png"))
        self.simplay("--screenshots", "lit.sbpk", "--size", "16x16")
        mine = self.write("lit.sbpk.png", "MINE")
        self.assertIn("--force", self.simplay("--screenshots", "lit.sbpk", status=1).stderr)
        self.assertEqual(mine.read_text(), "MINE")
        self.assertIn("unexpected 'c'", self.simplay("a", "b", "c", status=2).stderr)

    def test_frames_are_numbered_and_the_same_on_every_run(self):
        self.pack("a.animated", "[Object]\nStates=a.csv\nTranslateXFunction=time-60\nRotateZFunction=Random[0,1]")
        flags = ["--clock", "0:01", "--frames", 3, "--fps", 2, "--size", "128x128", "--background", "000000", *facing()]
        for folder in "one", "two":
            self.simplay("scene.sbpk", *flags, "--screenshot", f"{folder}/f.png")
        names = sorted(path.name for path in (self.folder / "one").glob("[!.]*"))
        self.assertEqual(names, ["f-0001.png", "f-0002.png", "f-0003.png"])
        for number, name in enumerate(names):
            self.assert_at(self.load(f"one/{name}"), number / 2)
            self.assertEqual((self.folder / "one" / name).read_bytes(), (self.folder / "two" / name).read_bytes())


class Parts(PlayerTest):
    def test_picking_names_the_part_with_its_formula_and_sees_through_holes(self):
        self.image("a.bmp", [[RED, BLACK]])
        self.write("door.csv", quad("LoadTexture,a.bmp", "SetDecalTransparentColor,0,0,0"))
        self.write("wall.csv", quad(z=1, half=1.5))
        self.pack("a.animated", "[Object]\nStates=door.csv\nTranslateYFunction=doors / 4\n[Object]\nStates=wall.csv")
        self.shoot("--set", "doors=0.5", "--pick", "48,64")
        self.assertRegex(self.printed, r"(?s)^part door.*= 0\.125\n +doors / 4\n")
        self.shoot("--pick", "80,64")
        self.assertRegex(self.printed, "^part wall")
        self.shoot("--pick", "2,2")
        self.assertEqual(self.printed, "nothing is there\n")

    def test_picking_one_of_several_joined_parts_names_them(self):
        names = ["wall", "roof", "porch", "step", "bench"]
        for i, name in enumerate(names):
            self.write(f"{name}.csv", quad(x=i - 2, half=0.4))
        self.pack("a.animated", "".join(f"[Object]\nStates={name}.csv\n" for name in names))
        self.shoot("--pick", "64,64")
        self.assertRegex(self.printed, r"(?s)^part wall.*joined with roof.*, porch.*, step.* and 1 more")

    def test_the_panel_has_a_glyph_for_each_letter_of_polish_russian_and_japanese(self):
        titles = set()
        letters = "łżжщ駅線の\U0010fffd"  # no font has the last, so a missing glyph would look like it
        for letter in letters:
            self.pack(f"{letter}.csv", quad())
            titles.add(self.shoot("--panel", size="320x40")[:, :200].tobytes())
        self.assertEqual(len(titles), len(letters))


class Failures(PlayerTest):
    def setUp(self):
        super().setUp()
        self.pack("a.csv", quad())

    def assert_refused(self, *arguments, saying, status=1, **options):
        result = self.simplay(*arguments, status=status, **options)
        self.assertIn(saying, result.stderr)
        self.assertFalse((self.folder / "shot.png").exists())

    def test_a_damaged_package(self):
        whole = (self.folder / "scene.sbpk").read_bytes()
        flipped = whole[:-5] + bytes([whole[-5] ^ 1]) + whole[-4:]
        for content in b"", whole[:20], whole[:-1], flipped:
            self.write("bad.sbpk", content)
            self.assert_refused("bad.sbpk", "--screenshot", "shot.png", saying="bad.sbpk")
        self.assert_refused("absent.sbpk", saying="no such file")
        self.assert_refused("absent.csv", saying="no such file")

    def test_no_display(self):
        self.assert_refused("scene.sbpk", saying="no display", env={"XDG_RUNTIME_DIR": str(self.folder)})

    def test_no_opengl(self):
        no_drivers = {"__EGL_VENDOR_LIBRARY_DIRS": str(self.folder), "XDG_RUNTIME_DIR": str(self.folder)}
        self.assert_refused("scene.sbpk", "--screenshot", "shot.png", saying="OpenGL", env=no_drivers)

    def test_names_that_are_not_there(self):
        shot = ["--screenshot", "shot.png"]
        self.assert_refused("scene.sbpk", "b.csv", *shot, saying="no asset 'b.csv'")
        self.assert_refused("scene.sbpk", "--focus", "wheel", *shot, saying="no part 'wheel'")
        self.assert_refused("scene.sbpk", "--view", "roof", *shot, saying="no view 'roof'")
        self.assert_refused("scene.sbpk", "--at", "1e12", *shot, saying="SB_LIMIT_RUN_STEPS")

    def test_wrong_usage(self):
        for flags in ["--size", "0x5"], ["--eye", "1,2"], ["--frames", 2], ["--screenshot", "scene.sbpk"]:
            self.assert_refused("scene.sbpk", *flags, saying=flags[0].strip("-"), status=2)


class Play(PlayerTest):
    def test_a_source_is_baked_and_shown_in_one_step_and_nothing_is_left(self):
        self.write("a.csv", quad(half=0.25))
        self.write("a.animated", SLIDING)
        (self.folder / "tmp").mkdir()
        flags = ["--set=doors=1", "--textures", "lossless", "--size", "128x128", "--screenshot", "shot.png", *facing()]
        self.simbake("play", *flags, "a.animated", env={**NO_DISPLAY, "TMPDIR": str(self.folder / "tmp")})
        self.assert_color(pixel(self.load("shot.png"), 1, 0), WHITE)
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])

    def test_a_map_applies_to_a_package(self):
        self.write("a.csv", quad(half=0.25))
        self.pack("a.animated", SLIDING)
        flags = ["--map", "doors=speed/2", "--set", "speed=2", "--size", "128x128", "--screenshot", "shot.png"]
        self.simbake("play", "scene.sbpk", *flags, *facing(), env=NO_DISPLAY)
        self.assert_color(pixel(self.load("shot.png"), 1, 0), WHITE)

    def test_failures_pass_through(self):
        self.write("a.csv", quad())
        self.assertIn("'clips'", self.simbake("play", "a.csv", "--option", "clip=run", status=2).stderr)
        self.assertIn("absent.csv", self.simbake("play", "absent.csv", status=1).stderr)
        result = self.simbake("play", "a.csv", "--focus", "wheel", "--screenshot", "shot.png", status=1, env=NO_DISPLAY)
        self.assertIn("no part 'wheel'", result.stderr)


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


MINIMAL_HOST = BIN.parent / "tests/listing_0"  # the first listing of docs/embedding.md


class Size(PlayerTest):
    def setUp(self):
        super().setUp()
        if "CMAKE_BUILD_TYPE:STRING=Release" not in (BIN.parent / "CMakeCache.txt").read_text():
            self.skipTest("the limits are for optimised builds")

    def stripped_size(self, program):
        output_of("strip", program, "-o", self.folder / "stripped")
        return (self.folder / "stripped").stat().st_size

    def test_the_stripped_player_is_at_most_700_kb(self):
        self.assertLessEqual(self.stripped_size(BIN / "simplay"), 700_000)

    def test_a_minimal_host_is_at_most_300_kb(self):
        self.assertLessEqual(self.stripped_size(MINIMAL_HOST), 300_000)

    def test_a_minimal_host_needs_only_the_runtimes_libraries(self):
        needed = set(re.findall(r"NEEDED.*\[lib([a-z]+)", output_of("readelf", "--dynamic", MINIMAL_HOST)))
        self.assertEqual(needed - {"lua"}, {"c", "m", "xxhash", "zstd"})

    def test_the_player_links_no_reader(self):
        self.assertNotRegex(output_of("readelf", "--dynamic", BIN / "simplay"), "assimp|xml|archive|meshopt")
        self.assertNotRegex(output_of("nm", BIN / "simplay"), r"sb_import|sb_format_|sb_builder_|sb_bake\b")
