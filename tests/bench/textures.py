"""Packs one source with each texture profile, and prints the size, the time and how faithful the textures are.

usage: textures.py SIMBAKE SOURCE

Each package is converted to glTF, and Pillow compares its images with those of the `keep` package. PSNR is over the
red, green and blue of the texels whose alpha is not 0.
"""
import json
import math
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import unquote

import numpy
from PIL import Image


def convert(simbake, *arguments):
    """Returns the seconds of user CPU time."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    subprocess.run([simbake, "convert", *map(str, arguments)], check=True, capture_output=True)
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


def image_of_each_material(path):
    gltf = json.loads(path.read_text())
    textures = [m.get("pbrMetallicRoughness", {}).get("baseColorTexture") for m in gltf["materials"]]
    return [path.parent / unquote(gltf["images"][gltf["textures"][t["index"]]["source"]]["uri"]) for t in textures if t]


def psnr(error, count):
    return 10 * math.log10(255**2 * count / error) if error else math.inf


def compare(originals, copies):
    """Returns the PSNR of all the images together, that of the worst, and the greatest error in alpha."""
    sums, alpha_error = [], 0
    for pair in dict(zip(originals, copies, strict=True)).items():
        original, copy = (numpy.asarray(Image.open(path).convert("RGBA"), numpy.int64) for path in pair)
        difference = original - copy
        visible = difference[original[..., 3] > 0][:, :3]
        sums.append(((visible**2).sum(), visible.size))
        alpha_error = max(alpha_error, abs(difference[..., 3]).max())
    return psnr(*map(sum, zip(*sums))), min(psnr(*one) for one in sums), alpha_error


def main(simbake, source):
    print("profile        bytes   CPU s   PSNR dB   worst dB   alpha error")
    with tempfile.TemporaryDirectory() as folder:
        images = {}
        for profile in ("keep", "lossless", "gpu", "small"):
            package, gltf = Path(folder, f"{profile}.sbpk"), Path(folder, f"{profile}.gltf")
            seconds = convert(simbake, source, package, "--textures", profile)
            convert(simbake, package, gltf)
            images[profile] = image_of_each_material(gltf)
            together, worst, alpha = compare(images["keep"], images[profile])
            print(f"{profile:8}{package.stat().st_size:12,}{seconds:8.1f}{together:10.1f}{worst:11.1f}{alpha:14}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
