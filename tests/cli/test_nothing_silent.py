"""A damaged image, a file of which nothing can be read and a slip in a drive are reported by every command."""

import io
import random

from PIL import Image
from support import CliTest

CUBE = "CreateMeshBuilder\nCube,1\n"
WEB_PAGE = "<!DOCTYPE html>\n<html><head><title>404 Not Found</title></head>\n<body>Not Found</body></html>\n"


def image(kind, **options):
    out = io.BytesIO()
    Image.frombytes("RGB", (64, 64), random.Random(1).randbytes(3 * 64 * 64)).save(out, kind, **options)
    return out.getvalue()


class Images(CliTest):
    def warnings(self, data, *command):
        self.write("src/wall.img", data)
        self.write("src/a.csv", CUBE + "LoadTexture,wall.img\n")
        return self.simbake(*command).stderr.count("[bad-image]")

    def test_every_kind_is_reported_when_it_is_cut_and_only_then(self):
        files = [image(kind) for kind in ("PNG", "JPEG", "BMP", "GIF", "TGA", "DDS", "WEBP")]
        for index, data in enumerate([*files, image("TGA", compression="tga_rle")]):
            with self.subTest(index):
                self.assertEqual(self.warnings(data, "check", "src"), 0)
                self.assertEqual(self.warnings(data[: len(data) * 3 // 4], "check", "src"), 1)

    def test_every_command_says_so_once(self):
        cut = image("PNG")[:6000]
        commands = [("convert", "src/a.csv", f"out/a.{kind}") for kind in ("sbpk", "glb", "animated", "t3d", "x")]
        commands += [("info", "src/a.csv"), ("bake", "src", "-o", "a.sbpk", "--textures", "lossless")]
        for command in commands:
            with self.subTest(command):
                self.assertEqual(self.warnings(cut, *command), 1)

    def test_a_changed_byte_in_a_pngs_texels_is_damage_but_a_missing_end_mark_is_not(self):
        whole = image("PNG")
        self.assertEqual(self.warnings(whole[:6000] + bytes([whole[6000] ^ 1]) + whole[6001:], "check", "src"), 1)
        self.assertEqual(self.warnings(whole[:-12], "check", "src"), 0)


class EmptyFiles(CliTest):
    def test_a_file_of_which_nothing_can_be_read_is_an_error(self):
        for extension in "csv b3d animated x t3d e3d scn inc madstate mad hod obj gltf glb sbpk blend".split():
            blank = () if extension in ("csv", "b3d", "madstate") else (b"",)  # valid in their simulators
            for content in *blank, bytes(4096), WEB_PAGE:
                with self.subTest(extension, content=content[:9]):
                    source = self.write(f"{extension}/a.{extension}", content)
                    self.assertIn("error", self.simbake("convert", source, "a.glb", status=1).stderr)
        self.assertFalse((self.folder / "a.glb").exists())

    def test_an_empty_object_may_stand_for_nothing_but_a_zeroed_one_is_reported(self):
        self.write("src/cube.csv", CUBE)
        self.write("src/nothing.csv", "")
        self.write("src/a.animated", "[Object]\nStates = cube.csv, nothing.csv\nStateFunction = doors\n")
        self.simbake("convert", "src/a.animated", "a.glb", "--strict")
        self.simbake("check", "src", "--strict")
        self.write("src/nothing.csv", bytes(100))
        self.assertIn("warning: this file holds only zero bytes", self.simbake("info", "src/a.animated").stderr)
        self.simbake("check", "src", status=1)


class Drives(CliTest):
    def test_a_misspelt_column_is_reported_and_an_unused_one_is_not(self):
        self.write("cube.csv", CUBE)
        self.write("a.animated", "[Object]\nStates = cube.csv\nTranslateXFunction = leftDoors + pluginState[1] + speed")
        self.write("slip.csv", "t,speed,leftDors\n0,1,0\n1,2,1\n")
        result = self.simbake("convert", "a.animated", "a.glb", "--drive", "slip.csv")
        self.assertIn("did you mean 'leftDoors'", result.stderr)
        self.write("more.csv", "t,speed,rightDoors,pluginState[2]\n0,1,0,0\n1,2,1,1\n")
        self.simbake("convert", "a.animated", "a.glb", "--drive", "more.csv", "--strict")
