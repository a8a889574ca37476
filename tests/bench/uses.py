"""The ways to use a source, through the command line, the library and both players; and the least that each needs."""

import dataclasses
import shutil
import zlib
from pathlib import Path

import growing
from harness import Cost

EXTENSIONS = "sbpk glb gltf html csv b3d x animated t3d e3d mmd bricks obj stl fbx dae".split()
OUTPUTS = {kind: f"a.{kind}" for kind in EXTENSIONS}
OUTPUTS |= {"scenery": "scenery/a.scn", "route": "Railway/Route/a.csv", "train": "Train/a/extensions.cfg"}


@dataclasses.dataclass
class Use:
    """A way to use a source. It writes only below `out`."""

    words: list  # with SOURCE where the source goes
    program: str = "simbake"
    takes: str = ""  # the format that the source is converted to beforehand, which is not timed

    def runner(self, bench, source):
        if self.takes:
            converted = bench.folder / "converted" / f"{zlib.crc32(bytes(source))}.{self.takes}"
            bench.run([bench.simbake, "convert", source, converted, "--force"])
            source = converted
        return lambda: self.run(bench, [source if word is SOURCE else word for word in self.words])

    def run(self, bench, words):
        shutil.rmtree(bench.folder / "out", ignore_errors=True)
        if self.program == "page":  # its own clock leaves out the browser's start
            return Cost(float(bench.run(["node", Path(__file__).with_name("page.mjs"), *words]).output))
        path = bench.program("embed") if self.program == "embed" else bench.build / "bin" / self.program
        return bench.run([path, *words])


SOURCE = object()
FOLDER_USES = {
    "check": Use(["check", SOURCE]),
    "bake": Use(["bake", SOURCE, "-o", "out/a.sbpk"]),
    **{kind: Use(["convert", SOURCE, "out", "--format", kind]) for kind in EXTENSIONS if kind not in ("html", "mmd")},
}
FILE_USES = {
    "check": Use(["check", SOURCE]),
    "info": Use(["info", SOURCE]),
    "trace": Use(["trace", SOURCE, "--events", "--duration", 1]),
    "still": Use(["convert", SOURCE, "out/a.glb", "--at", 1]),
    **{kind: Use(["convert", SOURCE, f"out/{path}"]) for kind, path in OUTPUTS.items()},
    "library-export": Use(["export", SOURCE], "embed"),
    "library-model": Use(["model", SOURCE], "embed"),
    "library-world": Use(["world", SOURCE], "embed", "sbpk"),
    # The picture is small, since a software renderer would spend minutes on an input that is all in one place.
    "simplay": Use([SOURCE, "--screenshot", "out/a.png", "--size", "64x36"], "simplay", "sbpk"),
    "page": Use([SOURCE], "page", "html"),
}


def bytes_in(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


class Least:
    """Starting the program, and one bare loop over the numbers in as many bytes as are read and written."""

    def __init__(self, bench):
        text = bench.folder / growing.triangles(bench.folder, 20_000)
        start, loop = bench.race([bench.simbake, "--version"], [bench.program("scan_numbers"), *[text] * 50])
        self.bench, self.starts = bench, {"simbake": start, "embed": start}
        self.seconds_a_byte = loop.seconds / (50 * text.stat().st_size)

    def of(self, use, size):
        if use.program not in self.starts:  # a player's start is its picture of a cube
            cube = self.bench.folder / growing.write(self.bench.folder, "cube/a.csv", growing.CUBE)
            (self.starts[use.program],) = self.bench.race(use.runner(self.bench, cube))
        return Cost(self.starts[use.program].seconds + size * self.seconds_a_byte)


def refusal(case, failure):
    return f"`{case}` is refused: {str(failure).splitlines()[-1][-200:]}"
