"""Nothing of the user's is replaced, and no temporary file outlives an interrupt."""

import os
import shutil
import signal
import struct
import subprocess
import time
import unittest
import zipfile
import zlib

from support import BIN, CliTest

CUBE = "CreateMeshBuilder\nCube,1\n"
PIPELINE = '<pipeline version="1" name="x"><source id="o" root="src"/>{}</pipeline>'
posix_only = unittest.skipIf(os.name == "nt", "needs links or signals")


def png(mark):
    """One texel, with a text that shows where the image has got to."""

    def chunk(tag, data):
        return struct.pack(">I", len(data)) + tag + data + struct.pack(">I", zlib.crc32(tag + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 2, 0, 0, 0))
    texel = chunk(b"IDAT", zlib.compress(b"\0" + mark[:3]))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"tEXt", b"Comment\0" + mark) + texel + chunk(b"IEND", b"")


class ReplacingTest(CliTest):
    def textured(self, folder="src", image="wall.png", mark=b"RED", size=1):
        self.write(f"{folder}/{image}", png(mark))
        coordinates = "".join(f"SetTextureCoordinates,{i},{i % 2},{i // 2 % 2}\n" for i in range(8))
        self.write(f"{folder}/a.csv", f"CreateMeshBuilder\nCube,{size}\nLoadTexture,{image}\n{coordinates}")
        return f"{folder}/a.csv"

    def read(self, name):
        return (self.folder / name).read_bytes()

    def files(self, folder):
        top = self.folder / folder
        paths = [path for path in top.rglob("*") if path.is_file() and ".simbake" not in path.parts]
        return sorted(path.relative_to(top).as_posix() for path in paths)

    def refused(self, kept, *arguments, program="simbake"):
        """The command keeps the file and names --force, with which it replaces it."""
        before = self.read(kept)
        self.assertRegex(self.run_program(program, *arguments, status=1).stderr, r"--force.*\[would-overwrite\]")
        self.assertEqual(self.read(kept), before)
        self.run_program(program, *arguments, "--force")
        self.assertNotEqual(self.read(kept), before)

    def image_of(self, model):
        self.simbake("convert", model, "look.glb")
        return [mark for mark in (b"RED", b"BLUE") if b"Comment\0" + mark in self.read("look.glb")]


class SideFiles(ReplacingTest):
    def test_converting_again_replaces_and_tidies_only_what_it_wrote(self):
        for extension in "gltf", "csv", "animated", "x", "t3d", "obj":
            with self.subTest(extension):
                out, fresh = f"{extension}/door.{extension}", f"fresh-{extension}"
                self.simbake("convert", self.textured(), out)
                source = self.textured(image="brick.png", mark=b"BLUE", size=2)
                self.assertNotIn("would-overwrite", self.simbake("convert", source, out).stderr)
                self.simbake("convert", source, f"{fresh}/door.{extension}")
                self.assertEqual(self.files(extension), self.files(fresh))
                for name in self.files(fresh):
                    self.assertEqual(self.read(f"{extension}/{name}"), self.read(f"{fresh}/{name}"))

    def test_they_take_a_free_name(self):
        for out, mine in ("door.gltf", "door.bin"), ("door.obj", "door.mtl"), ("door.csv", "door_csv/wall.png"):
            with self.subTest(out):
                self.write(mine, "MINE")
                self.simbake("convert", self.textured(), out, "--strict")
                self.assertEqual(self.read(mine), b"MINE")
                self.simbake("convert", out, "look.glb", "--strict")
                self.assertIn(b"PNG", self.read("look.glb"))

    def test_folders_that_are_left_empty_go(self):
        self.simbake("convert", self.textured(), "game/models/door.t3d")
        self.simbake("convert", self.write("cube.csv", CUBE), "game/models/door.t3d")
        self.assertEqual([p.name for p in (self.folder / "game").rglob("*")], ["models", "door.t3d"])

    def test_an_edited_side_file_stays(self):
        self.simbake("convert", self.textured(), "out/door.csv")
        self.write("out/door_csv/wall.png", png(b"BLUE"))
        for _ in range(2):
            self.assertIn("named after 'door_2.csv'", self.simbake("convert", "src/a.csv", "out/door.csv").stderr)
            self.assertEqual(self.files("out"), ["door.csv", "door_2_csv/wall.png", "door_csv/wall.png"])
        self.assertEqual(self.read("out/door_csv/wall.png"), png(b"BLUE"))
        self.assertEqual(self.image_of("out/door.csv"), [b"RED"])
        self.simbake("convert", "src/a.csv", "out/door.csv", "--force")
        self.assertEqual(self.files("out"), ["door.csv", "door_csv/wall.png"])

    def test_a_side_file_that_was_read_stays_even_with_force(self):
        self.simbake("convert", self.textured(), "out/door.csv")
        self.write("out/mine.csv", self.read("out/door.csv"))
        self.simbake("convert", "out/mine.csv", "out/door.csv", "--force")
        self.assertEqual(self.image_of("out/mine.csv"), [b"RED"])
        self.assertIn("door_2_csv/wall.png", self.files("out"))

    def test_equal_side_files_are_taken_over_when_the_list_is_lost(self):
        self.simbake("convert", self.textured(), "out/door.csv")
        (self.folder / "out/.simbake/door.csv.files").unlink()
        self.simbake("convert", "src/a.csv", "out/door.csv")
        self.simbake("convert", self.textured(mark=b"BLUE"), "out/door.csv")
        self.assertEqual(self.files("out"), ["door.csv", "door_csv/wall.png"])

    @posix_only
    def test_a_list_from_a_download_removes_nothing_outside_its_folder(self):
        self.simbake("convert", self.textured(), "out/door.csv")
        digest = self.read("out/.simbake/door.csv.files").split()[0].decode()
        self.write("mine/wall.png", png(b"RED"))
        (self.folder / "out/mine").symlink_to("../mine")
        names = "../mine/wall.png", "mine/wall.png", self.folder / "mine/wall.png"
        self.write("out/.simbake/door.csv.files", "".join(f"{digest}  {name}\n" for name in names))
        self.simbake("convert", self.write("cube.csv", CUBE), "out/door.csv")
        self.assertEqual(self.files("mine"), ["wall.png"])


class MaSzyna(ReplacingTest):
    def test_one_model_never_changes_anothers_texture(self):
        first, second = "game/models/town-hall.t3d", "game/models/town/hall.t3d"
        self.simbake("convert", self.textured(), first)
        self.simbake("convert", self.textured(), second)
        self.simbake("convert", self.textured(mark=b"BLUE"), first)
        self.assertEqual((self.image_of(first), self.image_of(second)), ([b"BLUE"], [b"RED"]))

    def test_a_folder_of_other_textures_is_not_shared(self):
        self.write("game/textures/door_t3d/wall.dds", "MINE")
        self.simbake("convert", self.textured(), "game/models/door.t3d")
        self.assertEqual(self.files("game/textures"), ["door_2_t3d/wall.png", "door_t3d/wall.dds"])

    def test_textures_go_where_the_simulator_looks(self):
        source = self.folder / self.textured()
        for name in "game/scenery/a.scn", "game/models/town/north/a.txt", "mine/models/work/a.txt":
            self.write(name, "")
        for folder, root in ("game/models", "game"), ("game/models/town/north", "game"), ("mine/models/work",) * 2:
            subprocess.run([BIN / "simbake", "convert", source, "x.t3d"], cwd=self.folder / folder, check=True,
                           capture_output=True)
            self.assertTrue(self.files(f"{root}/textures"))
            self.assertEqual(self.image_of(f"{folder}/x.t3d"), [b"RED"])
        self.assertEqual(len(self.files("game/textures")), 2)

    def test_an_e3d_that_hides_the_new_model_is_reported(self):
        self.simbake("convert", self.textured(), "game/models/door.e3d")
        result = self.simbake("convert", "src/a.csv", "game/models/door.t3d")
        self.assertIn("door.e3d: warning: the simulator will load this file instead", result.stderr)


class NamedOutputs(ReplacingTest):
    def test_one_that_was_read_needs_force(self):
        self.refused("src/a.csv", "convert", self.textured(), "src/a.csv")
        self.refused("src/a.csv", "convert", self.textured(), "new/../src/a.csv")
        self.refused("src/wall.png", "convert", self.textured(), "a.glb", "--report", "src/wall.png")
        self.refused("src/wall.png", "convert", self.textured(), "a.glb", "--depfile", "src/wall.png")
        self.simbake("convert", self.textured(), "a.sbpk")
        self.refused("a.sbpk", "bake", "a.sbpk", "-o", "a.sbpk")

    def test_a_report_or_a_depfile_replaces_no_other_output(self):
        for flag in "--report", "--depfile":
            for name in "./out/a.gltf", "out/a.bin":
                result = self.simbake("convert", self.textured(), "out/a.gltf", flag, name, status=1)
                self.assertIn("would replace another output", result.stderr)
        self.assertEqual(self.image_of("out/a.gltf"), [b"RED"])

    def test_init_keeps_a_pipeline_file(self):
        self.textured()
        self.write("src/pipeline.xml", "MINE")
        self.refused("src/pipeline.xml", "init", "src")

    def test_a_screenshot_or_a_recording_keeps_what_was_read(self):
        result = self.simbake("play", self.textured(), "--screenshot", "src/wall.png", status=1)
        self.assertIn("--force", result.stderr)
        self.assertEqual(self.read("src/wall.png"), png(b"RED"))
        result = self.simbake("play", "src/a.csv", "--screenshot", "a.png", "--record", "src/a.csv", status=1)
        self.assertIn("src/a.csv: error: this output would replace one of its own sources", result.stderr)


class ManyFiles(ReplacingTest):
    def test_a_folders_conversion_keeps_foreign_and_edited_files(self):
        self.textured()
        arguments = "convert", "src", "out", "--format", "glb"
        self.write("out/a.csv.glb", "MINE")
        self.refused("out/a.csv.glb", *arguments)
        self.textured(size=2)
        self.simbake(*arguments)
        self.write("out/a.csv.glb", "EDITED")
        self.refused("out/a.csv.glb", *arguments)

    def test_a_build_keeps_what_it_never_made(self):
        self.textured()
        for step, kept in ('<pack from="o" to="x.zip"/>', "x.zip"), ('<report to="index.html"/>', "index.html"):
            self.write("pipeline.xml", PIPELINE.format('<convert from="o" to="out" format="glb"/>' + step))
            self.write(kept, "MINE")
            self.refused(kept, "build")

    def test_unpack_replaces_only_what_it_unpacked(self):
        for version in "1", "2":
            self.textured(size=version)
            self.write("src/README.txt", version)
            steps = f'<pack from="o" to="{version}.zip"/><pack from="o" to="{version}.sbpk"/>'
            self.write("pipeline.xml", PIPELINE.format(steps))
            self.simbake("build")
        for kind in "zip", "sbpk":
            self.write(f"{kind}/README.txt", "MINE")
            self.refused(f"{kind}/README.txt", "unpack", f"1.{kind}", kind)
            self.simbake("unpack", f"2.{kind}", kind)
            self.assertEqual(self.read(f"{kind}/README.txt"), b"2")
        with zipfile.ZipFile(self.folder / "2.zip") as release:
            self.assertEqual(self.files("zip"), sorted(release.namelist()))


@posix_only
class Interrupts(ReplacingTest):
    def interrupt(self, number, arguments, pattern, **options):
        """Sends the signal while a file that matches the pattern exists."""
        for _ in range(20):
            with subprocess.Popen([BIN / "simbake", *arguments], cwd=self.folder, stdout=subprocess.DEVNULL,
                                  stderr=subprocess.DEVNULL, **options) as process:
                while process.poll() is None and not any(self.folder.glob(pattern)):
                    time.sleep(0.0005)
                process.send_signal(number)
            if process.returncode:
                self.assertEqual(process.returncode, -number)
                return self.assertEqual(list(self.folder.glob(pattern)), [])
            shutil.rmtree(self.folder / "out")
        return self.fail("the command always ended before the signal")

    def many(self):
        for i in range(400):
            self.write(f"src/m{i}.csv", f"CreateMeshBuilder\nCube,{i + 1}\n")
        self.write("a.animated", "".join(f"[Object]\nStates=src/m{i}.csv\nRotateYFunction=time\n" for i in range(400)))

    def test_a_conversion_leaves_no_part(self):
        self.many()
        for number in signal.SIGINT, signal.SIGTERM:
            self.interrupt(number, ["convert", "a.animated", "out/a.animated"], "out/*.part")

    def test_a_build_leaves_no_part_on_any_thread(self):
        self.many()
        self.interrupt(signal.SIGTERM, ["convert", "src", "out", "--format", "gltf", "-j", "4"], "out/*.part")

    def test_the_helpers_folder_goes(self):
        self.many()
        (self.folder / "tmp").mkdir()
        environment = {**os.environ, "TMPDIR": str(self.folder / "tmp")}
        self.interrupt(signal.SIGTERM, ["convert", "a.animated", "out/a.fbx"], "tmp/*", env=environment)


if __name__ == "__main__":
    unittest.main()
