"""MaSzyna sceneries of 10,000 and 100,000 placed models.

Of every hundred models, one is a signal and one a semaphore, each with two events; two are clocks, and the rest stand
still. Half of all are placed through an include with parameters.
"""

import json
import shutil

from harness import DATA, Line, agree, memory_within, row, time_within

COUNTS = (10_000, 100_000)
OUTPUTS = {"a package": ["sbpk"], "a glTF still": ["glb", "--at", "1"], "glTF with clips": ["glb"]}
INCLUDE = "origin (p2) 0 (p3) rotate 0 (p4) 0 node 800 0 (p1) model 0 0 0 0 (p5) none endmodel rotate 0 0 0 endorigin"


def statements(count):
    for i in range(count):
        kind = {0: "signal", 1: "semaphore", 2: "clock_smooth", 3: "clock_jump"}.get(i % 100, ("lod", "axes")[i % 2])
        x, z, heading = i % 400 * 50, i // 400 * 50, i * 7 % 360
        if i // 2 % 2:
            yield f"include place.inc m{i} {x} {z} {heading} {kind}.t3d end"
        else:
            yield f"node -1 0 m{i} model {x} 0 {z} {heading} {kind}.t3d none endmodel"
        if kind == "signal":
            yield f"event m{i}_stop lights -0.25 m{i} 1 0 endevent"
            yield f"event m{i}_go lights 0 m{i} 0 2 endevent"
        elif kind == "semaphore":
            yield f"event m{i}_raise animation -0.5 m{i} rotate arm 0 -45 0 30 endevent"
            yield f"event m{i}_lower animation 0 m{i} rotate arm 0 0 0 60 endevent"


def nodes(bench, path):
    return json.loads(bench.run([bench.simbake, "info", "--json", path]).output)["nodes"]


@row("scenery", default=False, order=95)
def scenery(bench):
    shutil.copytree(DATA / "maszyna" / "models", bench.folder / "models", dirs_exist_ok=True)
    (bench.folder / "scenery").mkdir(exist_ok=True)
    (bench.folder / "scenery" / "place.inc").write_text(INCLUDE)
    for count in COUNTS:
        (bench.folder / "scenery" / f"{count}.scn").write_text("\n".join(statements(count)))
    for title, (extension, *flags) in OUTPUTS.items():
        commands = ([bench.simbake, "convert", f"scenery/{n}.scn", f"{n}.{extension}", *flags] for n in COUNTS)
        small, large = bench.race(*commands, rounds=2)
        work = f"A scenery of {COUNTS[1]:,} models to {title}"
        yield Line(work, f"one of {COUNTS[0]:,}", large, small, time_within(11), memory_within(11))
    few, many = (nodes(bench, f"{count}.sbpk") for count in COUNTS)
    agree(few and many == 10 * few, f"the packages have {few} and {many} nodes")
