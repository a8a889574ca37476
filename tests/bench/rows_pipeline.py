"""Builds of an add-on of 2,000 textured objects, one in ten animated, that share 200 textures.

The pipeline converts each to glTF and packs them all. Ninja gets the same graph: an edge for each conversion, with a
depfile, and one for the pack.
"""

import contextlib
import itertools
import os
import shutil
from pathlib import Path

import numpy as np
from harness import Line, agree, faster, row, time_within
from PIL import Image

PIPELINE = """<pipeline version="1" name="bench">
  <source id="all" root="content" include="**/*.csv **/*.animated"/>
  <convert from="all" to="out/gltf" format="glb"/>
  <pack from="all" to="out/all.sbpk" textures="lossless"/>
</pipeline>
"""
ASSETS, OBJECTS_A_TEXTURE, OBJECTS_A_FOLDER = 2000, 10, 100


def write_object(path, number, size):
    lines = []
    for part in range(4):
        lines += ["CreateMeshBuilder", f"Cylinder, {12 + number % 9}, {size}, {1 + part}, {2 + number / 1000}"]
        lines += [f"Translate, {part}, 0, 0", f"LoadTexture, {number // OBJECTS_A_TEXTURE}.bmp"]
        lines += [f"SetTextureCoordinates, {i}, {i // 2 / 12}, {i % 2}" for i in range(24)]
    path.write_text("\n".join(lines) + "\n")


def write_texture(path, seed):
    chance = np.random.default_rng(seed)
    coarse = Image.fromarray(chance.integers(0, 240, (8, 8, 3), np.uint8)).resize((128, 128), Image.BILINEAR)
    Image.fromarray(np.asarray(coarse) + chance.integers(0, 8, (128, 128, 1), np.uint8)).save(path)


def write_add_on(count):
    assets = []
    for number in range(count):
        folder = Path("content") / str(number // OBJECTS_A_FOLDER)
        folder.mkdir(parents=True, exist_ok=True)
        if number % OBJECTS_A_TEXTURE == 0:
            write_texture(folder / f"{number // OBJECTS_A_TEXTURE}.bmp", number)
        if number % 10 == 9:
            assets.append(folder / f"{number}.animated")
            assets[-1].write_text(f"[Object]\nStates = {number - 1}.csv\nRotateYFunction = time * {1 + number % 5}\n")
        else:
            assets.append(folder / f"{number}.csv")
            write_object(assets[-1], number, 1)
    return assets


def write_ninja(simbake, assets):
    lines = ["rule convert", f"  command = '{simbake}' convert $in $out --depfile $out.d", "  depfile = $out.d"]
    lines += ["  deps = gcc", "rule pack", f"  command = '{simbake}' bake content -o $out --textures lossless"]
    lines += [f"build by-ninja/{asset}.glb: convert {asset}" for asset in assets]
    lines += ["build by-ninja/all.sbpk: pack " + " ".join(map(str, assets + sorted(Path("content").rglob("*.bmp"))))]
    Path("build.ninja").write_text("\n".join(lines) + "\n")


def saying(words, cost):
    agree(words in cost.output, f"expected {words!r} in {cost.output[-200:]!r}")
    return cost


@row("pipeline", default=False, order=96)
def pipeline(bench):
    os.environ.pop("SIMBAKE_CACHE", None)
    with contextlib.chdir(bench.folder):
        assets = write_add_on(ASSETS)
        write_ninja(bench.simbake, assets)
    (bench.folder / "pipeline.xml").write_text(PIPELINE)
    build, sizes = [bench.simbake, "build", "pipeline.xml"], itertools.count(2)

    def from_scratch(jobs):
        for folder in ("out", ".simbake"):
            shutil.rmtree(bench.folder / folder, ignore_errors=True)
        return bench.run([*build, f"-j{jobs}"])

    def after_an_edit():
        write_object(bench.folder / assets[ASSETS // 2], ASSETS // 2, next(sizes))
        return saying("3 built", bench.run([*build, "-j2"]))

    one, two = bench.race(lambda: from_scratch(1), lambda: from_scratch(2), rounds=2)
    yield Line(f"Building {ASSETS:,} assets with `-j2`", "`-j1`", two, one, faster(1.7))
    bench.run(["ninja"])
    idle, ninja = bench.race(build, ["ninja"], rounds=21)
    costs = saying("nothing to do", idle), saying("no work", ninja)
    yield Line("The same with nothing to do", "ninja, on the same graph", *costs, time_within(2))
    (edit,) = bench.race(after_an_edit, rounds=5)
    yield Line("The same after editing one mesh", "the full build", edit, two, faster(20))
