"""How cost grows with the input."""

import json

from growing import INPUTS
from harness import Line, agree, memory_within, row, time_within

# The smaller size, large enough to hide start-up; and how many of its things `info` shows in the package.
GROWTH = {
    "triangles": (80_000, lambda info: info["triangles"]),
    "objects": (5000, lambda info: len(info["drivers"])),
    "terms": (20_000, lambda info: info["drivers"][0]["formula"].count("sin")),
    "includes": (1000, lambda info: len(info["drivers"])),
    "assets": (1000, lambda info: len(info["assets"])),
}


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
        yield Line(work, f"{small:,}", *costs, time_within(12), memory_within(12))
