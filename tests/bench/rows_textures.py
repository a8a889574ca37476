"""A real train with its textures: to glTF and MaSzyna, and packed with each texture profile.

Each package is converted to glTF, and Pillow compares its images with those of the `keep` package. PSNR is over the
red, green and blue of the texels whose alpha is not 0.
"""

import json
import math
from urllib.parse import unquote

import numpy
from harness import CORPUS, Line, Verdict, agree, faster, row, time_within
from PIL import Image

TRAIN = CORPUS / "openbve" / "alstom-metropolis" / "alstom-metropolis-c751a"
LOSSLESS, LOSSY = ("keep", "lossless"), ("gpu", "small")
TARGETS = [
    ("GLB", "train.glb", [], 3),
    ("a MaSzyna model", "train.t3d", [], 3),
    ("a `small` package", "small.sbpk", ["--textures", "small"], 4),
    ("a `gpu` package", "gpu.sbpk", ["--textures", "gpu"], 3),
]


def bytes_within(ratio, limit):
    return lambda ours, peer: Verdict(f"{ratio:.3f}× the bytes", f"≤ {limit:g}×", ratio <= limit)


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


@row("train", default=False, corpus=True, order=30, own_baseline=True)
def train(bench):
    """Release 0.1.0 read no sounds, so they are left out."""
    for target, name, flags, goal in TARGETS:
        ours = [bench.simbake, "convert", TRAIN, *flags, "--option", "sounds=off"]
        runs = [[*ours, f"all/{name}"], [*ours, f"one/{name}", "-j1"]]
        if bench.baseline:
            runs.append([bench.baseline.simbake, "convert", TRAIN, *flags, f"old/{name}"])
        cost, alone, *old = bench.race(*runs)
        files = [(bench.folder / run / name).read_bytes() for run in ("all", "one", "old")[: len(runs)]]
        agree(files[0] == files[1], "the threads show")
        yield Line(f"The Alstom train to {target}", "`-j1`", cost, alone, faster())
        if old:
            sizes = [bytes_within(len(files[0]) / len(files[2]), 1.05)] if flags else []
            yield Line("The same", "the baseline", cost, *old, faster(goal), *sizes)


@row("textures", default=False, corpus=True, order=31)
def textures(bench):
    table = ["| Profile | Package | PSNR, all images | PSNR, worst image | Greatest alpha error |", "| --- " * 5 + "|"]
    costs, images = {}, {}
    for profile in LOSSLESS + LOSSY:
        package, gltf = bench.folder / f"{profile}.sbpk", bench.folder / f"{profile}.gltf"
        costs[profile] = bench.run([bench.simbake, "convert", TRAIN, package, "--textures", profile])
        bench.run([bench.simbake, "convert", package, gltf])
        images[profile] = image_of_each_material(gltf)
        *ratios, alpha = compare(images["keep"], images[profile])
        agree(profile in LOSSY or (ratios[0] == math.inf and not alpha), f"`{profile}` has changed a texel")
        quality = " | ".join("exact" if ratio == math.inf else f"{ratio:.1f} dB" for ratio in ratios)
        table.append(f"| `{profile}` | {package.stat().st_size / 1e6:.2f} MB | {quality} | {alpha} |")
        if profile == "lossless":
            yield Line("Packing that train as `lossless`", "as `keep`", costs[profile], costs["keep"], time_within())
    yield "\n".join(table)
