"""2D panels as the driver sees them. The view takes in the panel's height, so its pixels can be told in advance."""

import shutil

from player_support import BLACK, BLUE, GREEN, RED, WHITE, PlayerTest, pixel
from support import DATA

GREY, YELLOW = (128, 128, 128), (255, 255, 0)


class CabTest(PlayerTest):
    def take_seat(self, cab, width, height, zoom):
        self.simbake("convert", DATA / "cabs", "scene.sbpk", "--option", f"cab={cab}", "--strict")
        self.size, self.zoom = f"{width * zoom}x{height * zoom}", zoom

    def assert_shows(self, inputs, *points, flags=()):
        settings = [word for setting in inputs.split() for word in ("--set", setting)]
        picture = self.shoot(*settings, *flags, camera=[], size=self.size)
        for x, y, color in points:
            with self.subTest(inputs=inputs, x=x, y=y):
                self.assert_color(picture[y * self.zoom, x * self.zoom], color, tolerance=6)


class Panel2(CabTest):
    def setUp(self):
        super().setUp()
        self.take_seat("panel2.cfg", 100, 80, 4)

    def test_at_rest(self):
        window, needle, blank_digit = (50, 20, BLACK), (10, 60, RED), (64, 48, GREY)
        lamps = (42, 48, GREEN), (46, 48, GREEN), (50, 48, YELLOW)
        gauges = (74, 66, BLACK), (86, 66, BLACK), (80, 75, GREY), (42, 72, WHITE), (54, 72, BLACK)
        self.assert_shows("", window, needle, blank_digit, *lamps, *gauges)

    def test_the_instruments_follow_their_subjects(self):
        needle, digit = ((20, 50, RED), (10, 60, GREY)), (64, 48, (100, 0, 0))
        lamps = (42, 48, GREY), (46, 48, YELLOW)
        gauges = (74, 66, GREY), (86, 66, BLACK), (42, 72, BLACK), (54, 72, WHITE)
        inputs = "speed=13.9 leftDoors=1 brakeCylinder=290000 pluginState[7]=4"
        self.assert_shows(inputs, *needle, digit, *lamps, *gauges)

    def test_a_needle_stays_at_its_backstop(self):
        self.assert_shows("speed=50", (30, 60, RED))

    def test_night_brings_the_other_image_and_dims_the_rest(self):
        self.assert_shows("darkness=1", (5, 45, (0, 0, 64)), (42, 48, (0, 77, 0)))

    def test_it_comes_back_from_gltf(self):
        self.simbake("convert", "scene.sbpk", "cab.glb")
        self.simbake("convert", "cab.glb", "scene.sbpk")
        flags = ["--view", "driver", "--at", "10"]
        self.assert_shows("driving=1 reverserNotch=1 powerNotch=2", (64, 48, (60, 0, 0)), flags=flags)


class OtherPanels(CabTest):
    def test_bve_2s_panel_stands_at_the_foot_of_the_screen(self):
        self.take_seat("panel.cfg", 480, 440, 1)
        top = 440 - 120
        at_rest = [(40, 75, RED), (145, 65, BLACK), (224, 54, GREY), (264, 54, GREEN), (284, 54, (0, 40, 0))]
        at_rest += [(444, 14, BLACK), (360, 55, WHITE), (380, 75, WHITE)]
        self.assert_shows("", *((x, top + y, color) for x, y, color in at_rest), flags=["--clock", "3:00"])
        moving = [(60, 55, RED), (145, 65, GREY), (175, 65, BLACK), (232, 54, (100, 0, 0)), (264, 54, YELLOW)]
        moving += [(284, 54, (0, 140, 0))]
        inputs = "speed=13.9 brakeCylinder=196133 rightDoors=1 emergencyBrake=1"
        self.assert_shows(inputs, *((x, top + y, color) for x, y, color in moving))

    def test_a_panel_in_xml_has_screens(self):
        self.take_seat("panel.xml", 100, 80, 2)
        self.assert_shows("", (14, 54, GREY))
        self.assert_shows("powerNotch=1", (14, 54, GREEN))
        self.assert_shows("powerNotch=1 panelScreen=1", (14, 54, YELLOW))

    def test_no_other_car_gets_between_the_driver_and_a_panel(self):
        shutil.copytree(DATA / "cabs", self.folder / "tram")
        self.write("tram/wall.csv", "CreateMeshBuilder\nCube, 5, 5, 0.1\nTranslate, 0, 0, 40\n")
        self.write("tram/extensions.cfg", "[Exterior]\n0 = wall.csv\n1 = wall.csv\n")
        self.size, self.zoom = "100x80", 1
        self.simbake("convert", "tram", "scene.sbpk")
        self.assert_shows("", (50, 35, BLACK), (50, 60, GREY), flags=["--view", "driver"])
        self.write("tram/extensions.cfg", "[Car1]\nObject = wall.csv\nVisibleFromInterior = true\n")
        self.simbake("convert", "tram", "scene.sbpk")
        self.assertTrue(self.shoot("--view", "driver", camera=[], size=self.size)[35, 50].any())


class AnimatedImages(PlayerTest):
    def test_a_gif_plays_in_a_loop(self):
        self.simbake("convert", DATA / "cabs/flasher.csv", "scene.sbpk", "--strict")
        for time, corner, rest in (0.25, RED, RED), (0.6, GREEN, RED), (0.9, BLUE, BLUE), (1.25, RED, RED):
            picture = self.shoot("--at", time)
            self.assert_color(pixel(picture, -0.7, 0.7), corner)
            self.assert_color(pixel(picture, 0.7, -0.7), rest)
            self.assertTrue(pixel(picture, 0, 1.5).any())
