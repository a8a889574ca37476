"""A small add-on and a pipeline over it, for the tests of builds."""

import io
import os
import random
import re
import subprocess

from PIL import Image
from support import BIN, CliTest

SOURCE = '<source id="all" root="content" include="**/*.csv **/*.animated"/>'
CONVERT = '<convert from="all" to="out/gltf" format="glb"/>'
PACK = '<pack from="all" to="out/all.sbpk" textures="lossless"/>'

os.environ.pop("SIMBAKE_CACHE", None)


def picture(seed, side=16, kind="PNG"):
    data = io.BytesIO()
    Image.frombytes("RGB", (side, side), random.Random(seed).randbytes(3 * side * side)).save(data, kind)
    return data.getvalue()


def cube(size=1, texture=None):
    mapping = f"LoadTexture, {texture}\nSetTextureCoordinates, 1, 1, 1\n" if texture else ""
    return f"CreateMeshBuilder\nCube, {size}\n{mapping}"


class PipelineTest(CliTest):
    def add_on(self, extra=0):
        self.write("content/wall.bmp", picture(1, 96, "BMP"))
        self.write("content/house.csv", cube(2, "wall.bmp"))
        self.write("content/parts/hand.csv", cube(1))
        self.write("content/clock.animated", "[Object]\nStates = parts/hand.csv\nRotateZFunction = time\n")
        for i in range(extra):
            self.write(f"content/many/{i}.png", picture(i, 48))
            self.write(f"content/many/{i}.csv", cube(i + 1, f"{i}.png"))

    def pipeline(self, *lines, name="p.xml"):
        return self.write(name, "\n".join(['<pipeline version="1" name="test">', *lines, "</pipeline>\n"]))

    def build(self, *flags, name="p.xml", **options):
        return self.simbake("build", name, *flags, **options)

    def made(self, *flags, **options):
        """What a build lists, without the numbers."""
        return sorted(re.findall(r"^\[\d+/\d+\] (.*)$", self.build(*flags, **options).stdout, re.M))

    def start(self, *flags):
        command = [BIN / "simbake", "build", "p.xml", *flags]
        process = subprocess.Popen(
            command, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def files(self, folder="out"):
        root = self.folder / folder
        paths = [path for path in root.rglob("*") if path.is_file() and ".simbake" not in path.relative_to(root).parts]
        return {str(path.relative_to(root)): path.read_bytes() for path in paths}
