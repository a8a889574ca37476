"""How builds scale, as ratios in one run: pipeline.py SIMBAKE [ASSETS]

Makes an add-on (by default of 2,000 textured objects, one in ten animated, that share 200 textures), and a pipeline
that converts each to glTF and packs them all. Ninja gets the same graph: an edge for each conversion, with a depfile,
and one for the pack. Times are wall-clock, so the machine should be quiet.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

PIPELINE = """<pipeline version="1" name="bench">
  <source id="all" root="content" include="**/*.csv **/*.animated"/>
  <convert from="all" to="out/gltf" format="glb"/>
  <pack from="all" to="out/all.sbpk" textures="lossless"/>
</pipeline>
"""
OBJECTS_A_TEXTURE, OBJECTS_A_FOLDER = 10, 100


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


def seconds(*command, says=""):
    start = time.perf_counter()
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    taken = time.perf_counter() - start
    assert says in result.stdout, result.stdout
    return taken


def from_scratch(build, jobs):
    for folder in ("out", ".simbake"):
        shutil.rmtree(folder, ignore_errors=True)
    return seconds(*build, f"-j{jobs}")


def after_an_edit(build, assets, size):
    write_object(assets[len(assets) // 20 * 10], len(assets) // 20 * 10, size)
    return seconds(*build, "-j2", says="3 built")


def measure(simbake, count):
    assets = write_add_on(count)
    Path("pipeline.xml").write_text(PIPELINE)
    write_ninja(simbake, assets)
    build = (simbake, "build", "pipeline.xml")
    seconds("ninja")
    one, two = map(min, zip(*[(from_scratch(build, 1), from_scratch(build, 2)) for _ in range(2)]))
    pairs = [(seconds(*build, says="nothing to do"), seconds("ninja", says="no work")) for _ in range(21)]
    idle, ninja = map(statistics.median, zip(*pairs))
    edit = statistics.median(after_an_edit(build, assets, size) for size in range(2, 7))
    print(f"{count} assets; load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    print(f"nothing to do  {idle * 1000:7.1f} ms, ninja {ninja * 1000:.1f} ms: {idle / ninja:.2f} of ninja (at most 2)")
    print(f"one mesh       {edit * 1000:7.1f} ms, all {two:.2f} s: 1/{two / edit:.0f} of a full build (under 1/20)")
    print(f"-j2            {two:7.2f} s,  -j1 {one:.2f} s: {one / two:.2f} times as fast (at least 1.7)")


def main():
    simbake, count = Path(sys.argv[1]).resolve(), int(sys.argv[2]) if len(sys.argv) > 2 else 2000
    os.environ.pop("SIMBAKE_CACHE", None)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        measure(simbake, count)


if __name__ == "__main__":
    main()
