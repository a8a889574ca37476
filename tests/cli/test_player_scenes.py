"""A scene's own world, lamps and cameras, as the player draws them."""

import numpy

from player_support import BLACK, PlayerTest, pixel, quad

FROM_THE_FRONT = 'rotation="0 180 0"'


def grey(linear):
    return [255 * min(linear, 1) ** (1 / 2.2)] * 3


class Scenes(PlayerTest):
    def scene(self, *content, world='<world color="0 0 0"/>', attributes=""):
        """A white wall from -2 to 2 that faces -Z, and `content`."""
        self.write("wall.csv", quad(half=2, glowing=None))
        inside = "".join([world, '<object name="wall" asset="wall.csv"/>', *content])
        self.pack("a.bricks", f'<bricks version="1" up="y" {attributes}>{inside}</bricks>')

    def lamp(self, attributes, place=f'position="0 0 -1" {FROM_THE_FRONT}', name="lamp"):
        return f'<object name="{name}" {place}><lamp {attributes}/></object>'

    def test_a_point_lamp_falls_off_with_angle_and_distance(self):
        self.scene(self.lamp('kind="point" falloff="0 1"'))
        picture = self.shoot()
        for x in 0, 1, -1.5:
            square = 1 + x * x
            self.assert_color(pixel(picture, x, 0), grey(square**-0.5 / (1 + square)), tolerance=4)

    def test_a_spot_lights_its_cone_and_the_ambient_light_the_rest(self):
        self.scene(self.lamp('kind="spot" cone="90" energy="0.5" falloff="0 0"'), world='<world ambient="0 0 0.5"/>')
        picture = self.shoot()
        self.assert_color(pixel(picture, 0, 0)[:2], grey(0.5)[:2])
        self.assert_color(pixel(picture, 1.2, 0), (0, 0, 128))

    def test_a_sun_lights_evenly_and_only_what_faces_it(self):
        self.scene(self.lamp('kind="sun"', 'rotation="0 120 0"'))
        self.assert_color(self.shoot()[8:-8, 8:-8, 0], grey(0.5)[0])
        self.scene(self.lamp('kind="sun"', ""))
        self.assert_color(pixel(self.shoot(), 0, 0), BLACK)

    def test_of_very_many_lamps_those_near_the_view_shine(self):
        far = [self.lamp('kind="point" falloff="0 1"', f'position="{500 + i} 0 -1"', f"far{i}") for i in range(100)]
        self.scene(*far, self.lamp('kind="point" falloff="0 1"'))
        self.assert_color(pixel(self.shoot(), 0, 0), grey(0.5))

    def test_the_worlds_colour_lies_behind_and_its_mist_in_front(self):
        self.scene(world='<world color="0 0.4 0" mist="5 15"/>')
        self.simplay("scene.sbpk", "--screenshot", "a.png", "--size", "64x64", "--eye=0,0,-15", "--target=0,0,0")
        self.assert_color(self.load("a.png") - (0, 102, 0), 0)

    def test_an_orthographic_camera_shows_near_and_far_at_one_size(self):
        self.write("chip.csv", quad(half=0.5, glowing=(255, 0, 0)))
        self.scene(
            f'<object name="eye" position="0 0 -50" {FROM_THE_FRONT} height="8"/>',
            '<object name="near" asset="chip.csv" position="-3 0 -45"/>',
            '<object name="far" asset="chip.csv" position="3 0 300"/>',
            attributes='camera="eye"',
        )
        red = (self.shoot(camera=[])[64] == (255, 0, 0)).all(axis=1)
        self.assertEqual(list(numpy.flatnonzero(red)), [*range(8, 24), *range(104, 120)])
        self.shoot("--pick", "112,64", camera=[])
        self.assertRegex(self.printed, "part (near|far)")
