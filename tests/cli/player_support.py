"""Tiny scenes for the player's tests, and a camera under which their pixels are easy to predict."""

import os
import unittest

import numpy
from PIL import Image

from support import BIN, CliTest

RED, GREEN, BLUE, WHITE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0)
NO_DISPLAY = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "WAYLAND_DISPLAY")}


def quad(*commands, x=0, y=0, z=0, half=1, glowing=WHITE, repeats=1):
    """A square of an OpenBVE object that faces -Z. While it is `glowing`, no lighting changes its colour."""
    corners = [(-1, 1), (1, 1), (1, -1), (-1, -1)]
    lines = ["CreateMeshBuilder"]
    lines += [f"AddVertex,{x + across * half},{y + up * half},{z}" for across, up in corners]
    lines += ["AddFace,0,1,2,3"]
    lines += [
        f"SetTextureCoordinates,{i},{(1 + across) / 2 * repeats},{(1 - up) / 2 * repeats}"
        for i, (across, up) in enumerate(corners)
    ]
    if glowing:
        lines += ["SetColor,0,0,0", "SetEmissiveColor,{},{},{}".format(*glowing)]
    return "\n".join([*lines, *commands, ""])


def facing(distance=2):
    """A camera that shows the plane z = 0 from -2 to 2, with OpenBVE's x to the right."""
    fov = numpy.degrees(2 * numpy.arctan(2 / distance))
    return ["--eye", f"0,0,{-distance}", "--target", "0,0,0", "--fov", fov]


def pixel(picture, x, y):
    """The colour at a point of that plane."""
    height, width = picture.shape[:2]
    return picture[int(height / 2 - y * height / 4), int(width / 2 + x * height / 4)]


@unittest.skipUnless((BIN / "simplay").exists(), "this build has no player")
class PlayerTest(CliTest):
    def image(self, name, rows, scale=8):
        texels = numpy.array(rows, numpy.uint8).repeat(scale, 0).repeat(scale, 1)
        Image.fromarray(texels).save(self.folder / name)

    def pack(self, name, content, *flags):
        self.simbake("convert", self.write(name, content), "scene.sbpk", *flags)

    def simplay(self, *arguments, env=None, **options):
        return self.run_program("simplay", *arguments, env={**NO_DISPLAY, **(env or {})}, **options)

    def load(self, name):
        with Image.open(self.folder / name) as picture:
            return numpy.array(picture.convert("RGB"), int)

    def shoot(self, *flags, camera=None, size="128x128"):
        """Renders scene.sbpk on black. What the player printed is left in `self.printed`."""
        camera = facing() if camera is None else camera
        picture = ["--screenshot", "shot.png", "--size", size, "--background", "000000"]
        self.printed = self.simplay("scene.sbpk", *picture, *camera, *flags).stdout
        return self.load("shot.png")

    def assert_color(self, actual, expected, tolerance=2):
        numpy.testing.assert_allclose(actual, expected, atol=tolerance)
