"""Opening a package, and how cost grows with the input."""

import json

from growing import INPUTS
from harness import CORPUS, Cost, Line, agree, faster, memory_within, row, time_within

TRAIN = CORPUS / "openbve" / "alstom-metropolis" / "alstom-metropolis-c751a"

# The smaller size, large enough to hide start-up; and how many of its things `info` shows in the package.
GROWTH = {
    "triangles": (80_000, lambda info: info["triangles"]),
    "objects": (5000, lambda info: len(info["drivers"])),
    "terms": (20_000, lambda info: info["drivers"][0]["formula"].count("sin")),
    "includes": (1000, lambda info: len(info["drivers"])),
    "assets": (1000, lambda info: len(info["assets"])),
}


@row("open", corpus=True, order=70)
def open_package(bench):
    def opening(path):
        def run():
            cost = bench.run([bench.program("open_asset"), path])
            return Cost(json.loads(cost.output)["cpu" if bench.cpu_time else "wall"], cost.peak_mb, cost.output)

        return run

    bench.run([bench.simbake, "convert", TRAIN, "train.sbpk", "--textures", "gpu"])
    costs = bench.race(opening("train.sbpk"), opening(TRAIN), rounds=5)
    ours, theirs = (json.loads(cost.output) for cost in costs)
    for key in "triangles", "texels", "blended":
        agree(ours[key] == theirs[key], f"{ours[key]} {key}, not {theirs[key]}")
    work = "Opening the Alstom train's `gpu` package, ready to draw"
    yield Line(work, "its sources, textures decoded, on one thread", *costs, faster(10))


@row("growth", order=90)
def growth(bench):
    for name, (small, count_in) in GROWTH.items():
        sizes, commands = (10 * small, small), []
        for n in sizes:
            folder = bench.folder / f"{name}{n}"
            folder.mkdir(exist_ok=True)
            commands.append([bench.simbake, "bake", folder / INPUTS[name].write(folder, n), "-o", f"{n}.sbpk"])
        costs = bench.race(*commands)
        for n in sizes:
            count = count_in(json.loads(bench.run([bench.simbake, "info", f"{n}.sbpk", "--json"]).output))
            agree(0.99 * n <= count <= n, f"the package has {count} {name}, not {n}")
        work = f"Packing {sizes[0]:,} {INPUTS[name].things}"
        yield Line(work, f"{small:,}", *costs, time_within(11), memory_within(11))
