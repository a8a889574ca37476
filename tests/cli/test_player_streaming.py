"""The player loads what its camera needs, within a budget, and a screenshot waits for it."""

import re

import numpy
from PIL import Image

from player_support import BLACK, BLUE, GREEN, RED, WHITE, PlayerTest, pixel, quad
from window_support import FIRST_SLIDER, SLIDER_RIGHT, WindowTest

STRETCHES, STRETCH_M = 12, 2000
FROM_THE_CAB = ["--view", "driver", "--fov", 90]


def color_of(stretch):
    return 20 * stretch, 255 - 20 * stretch, 128


def write_route(test):
    """Each stretch has a wall across the line every 10 m, with an image of its own that takes 1.3 MB."""
    lines = ["With Structure"]
    for stretch in range(STRETCHES):
        test.write(f"Railway/Object/{stretch}.csv", quad(f"LoadTexture,{stretch}.png", half=20))
        test.image(f"Railway/Object/{stretch}.png", [[color_of(stretch)]], scale=512)
        lines.append(f".FreeObj({stretch}) {stretch}.csv")
    lines.append("With Track")
    lines += [f"{at},.FreeObj 0;{at // STRETCH_M}" for at in range(5, STRETCHES * STRETCH_M, 10)]
    test.pack("Railway/Route/a.csv", "\n".join(lines))


def write_ride(test, stretches):
    """A drive that is in the middle of another stretch each second."""
    rows = [f"{t},{(stretch + 0.5) * STRETCH_M}\n" for t, stretch in enumerate(stretches)]
    return test.write("ride.csv", "t,position\n" + "".join(rows))


class Screenshots(PlayerTest):
    def counted(self, noun):
        return [int(number) for number in re.findall(rf"(\d+) {noun}", self.printed)]

    def ride(self, stretches, *flags):
        frames = ["--drive", write_ride(self, stretches), "--frames", len(stretches), "--fps", 1, "--stats"]
        picture = ["--screenshot", "f.png", "--size", "32x32", "--force"]
        self.printed = self.simplay("scene.sbpk", *picture, *FROM_THE_CAB, *frames, *flags).stdout
        for frame, stretch in enumerate(stretches):
            self.assert_color(pixel(self.load(f"f-{frame + 1:04}.png"), 0, 0), color_of(stretch))

    def test_each_frame_of_a_jumping_ride_is_whole_and_old_textures_make_room(self):
        write_route(self)
        stretches = [*range(STRETCHES), 0, 7]
        self.ride(stretches)
        self.assertEqual(self.counted("textures"), [*range(1, STRETCHES + 1), STRETCHES, STRETCHES])
        self.ride(stretches, "--memory", 6)
        self.assertLessEqual(max(self.counted("MB")), 6)
        self.assertLessEqual(max(self.counted("textures")), 4)

    def test_a_view_that_passes_the_budget_gets_coarser_images(self):
        colors = {-1.5: RED, -0.5: GREEN, 0.5: BLUE, 1.5: WHITE}
        for x, color in colors.items():
            self.image(f"{x}.png", [[color]], scale=1024)
        self.pack("a.csv", "".join(quad(f"LoadTexture,{x}.png", x=x, half=0.4) for x in colors))
        self.shoot("--stats")
        self.assertEqual(self.counted("MB"), [21])
        self.assert_color([pixel(self.shoot("--stats", "--memory", 8), x, 0) for x in colors], list(colors.values()))
        self.assertEqual(self.counted("MB"), [5])
        self.assertIn("coarser", self.simplay("scene.sbpk", "--screenshot", "a.png", "--memory", 8).stderr)

    def test_meshes_that_pass_the_budget_are_drawn_with_a_warning(self):
        self.pack("a.csv", "CreateMeshBuilder\nCylinder,9000,1,1,1\nSetEmissiveColor,255,255,255\n")
        self.assertIn("meshes take more", self.simplay("scene.sbpk", "--screenshot", "a.png", "--memory", 1).stderr)
        self.assert_color(pixel(self.shoot("--memory", 1), 0, 0), WHITE)

    def test_a_damaged_piece_is_an_error_only_once_it_is_seen(self):
        noise = numpy.random.default_rng(1).integers(0, 256, (256, 256, 3), numpy.uint8)
        Image.fromarray(noise).save(self.folder / "noise.png")
        self.write("plain.csv", quad(glowing=RED))
        self.write("noisy.csv", quad("LoadTexture,noise.png"))
        self.pack("a.animated", "[Object]\nStates=plain.csv,noisy.csv\nStateFunction=doors\n")
        package = bytearray((self.folder / "scene.sbpk").read_bytes())
        package[len(package) // 2] ^= 1
        self.write("scene.sbpk", bytes(package))
        self.assert_color(pixel(self.shoot(), 0, 0), RED)
        refused = self.simplay("scene.sbpk", "--screenshot", "no.png", "--set", "doors=1", status=1)
        self.assertIn("[damaged]", refused.stderr)
        self.assertFalse((self.folder / "no.png").exists())

    def test_a_world_in_cells_is_framed_and_drawn_like_one_that_is_not_baked(self):
        self.write("tile.csv", quad(half=0.4))
        places = [f"[Object]\nStates=tile.csv\nPosition={i % 40},{i // 40},{i % 7}\n" for i in range(1200)]
        pictures = []
        for flags in [], ["--no-bake"]:
            self.pack("a.animated", "".join(places), *flags)
            pictures.append(self.shoot(camera=[]))
        self.assertGreater(pictures[0].mean(), 30)
        self.assertLess(abs(pictures[0] - pictures[1]).mean(), 0.5)


class Window(WindowTest):
    def test_what_a_moving_camera_comes_to_is_loaded_behind_the_frames(self):
        write_route(self)
        ride = write_ride(self, [0, 3, 9])
        self.start(*FROM_THE_CAB, "--drive", ride, "--memory", 6)
        self.wait_for_color(0, 0, color_of(9))
        self.quit()

    def test_a_paused_window_draws_what_comes_later(self):
        self.image("a.png", [[GREEN]])
        self.write("green.csv", quad("LoadTexture,a.png"))
        self.pack("a.animated", "[Object]\nStates=door.csv,green.csv\nStateFunction=doors\n")
        self.start("--paused")
        self.wait_for_color(0.8, 0, BLACK)
        self.xdotool("mousemove", SLIDER_RIGHT, FIRST_SLIDER, "click", 1)
        self.wait_for_color(0.8, 0, GREEN)
        self.quit()
