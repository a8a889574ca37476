"""Stepping: formulas, poses, and what baking saves."""

import json
import math
from collections import Counter

import formula_peers
from harness import CORPUS, Cost, Line, agree, faster, row, time_within

OBJECTS = 100_000
OPENBVE_UPDATES_A_SECOND = 0.35e6  # its own code under Mono, measured once on this work


def self_timed(bench, *command):
    """A runner for a program that prints the seconds of one step, and then its sums."""

    def run():
        cost = bench.run(command)
        seconds, *sums = map(float, cost.output.split())
        return Cost(seconds, cost.peak_mb, sums)

    return run


def agree_on_sums(ours, peer, whose, tolerance=1e-9):
    for a, b in zip(ours.output, peer.output, strict=True):
        agree(math.isclose(a, b, rel_tol=tolerance, abs_tol=tolerance), f"our sum is {a}, and {whose} {b}")


def animated_files():
    return sorted(path for path in CORPUS.rglob("*") if path.suffix.lower() == ".animated")


def corpus_mix(bench):
    """Returns the paths, their formulas, and how many copies of each make the crowd, with its count of objects."""
    paths = animated_files()
    files = formula_peers.parse(bench.run([bench.program("crowd"), "list", 0, 0, *paths]).output)
    objects = sum(len({group for group, _, _ in file.drivers}) for file in files)
    copies = math.ceil(OBJECTS / objects)
    return paths, files, copies, copies * objects


@row("formulas", corpus=True, order=30)
def formulas(bench):
    paths, files, copies, objects = corpus_mix(bench)
    (bench.folder / "peer.lua").write_text("\n".join(formula_peers.Lua().program(files)))
    (bench.folder / "peer.c").write_text("\n".join(formula_peers.C().program(files)))
    bench.run(["cc", "-O2", "-march=native", "-ffp-contract=off", "-fno-math-errno", "peer.c", "-o", "peer", "-lm"])
    ours, lua, c = bench.race(
        self_timed(bench, bench.program("crowd"), "values", copies, 256, *paths),
        self_timed(bench, "lua5.4", "peer.lua", copies, 256),
        self_timed(bench, "./peer", copies, 256),
        rounds=5,
    )
    agree_on_sums(ours, lua, "Lua's")
    agree_on_sums(ours, c, "C's")
    work = f"A step of {objects:,} objects with {copies * sum(len(file.drivers) for file in files):,} formulas"
    yield Line(work, "Lua 5.4", ours, lua, faster(10))
    yield Line("The same", "C, compiled for this processor", ours, c, time_within(3))


@row("poses", corpus=True, order=31, own_baseline=True)
def poses(bench):
    paths, _, copies, objects = corpus_mix(bench)
    ways = [(bench, "poses"), (bench, "apart")] + [(bench.baseline, "poses")] * bool(bench.baseline)
    runners = [self_timed(build, build.program("crowd"), how, copies, 128, *paths) for build, how in ways]
    crowd, apart, *old = bench.race(*runners, rounds=5)
    agree_on_sums(crowd, apart, "that of separate instances")
    openbve = Cost(objects / OPENBVE_UPDATES_A_SECOND)
    yield Line("The same, with dampers, poses and the list to draw", "OpenBVE, stated", crowd, openbve, faster(15))
    if old:
        yield Line("The same", "the baseline", crowd, *old, faster(2))
    yield Line("The same, with an instance for each copy", "OpenBVE, stated", apart, openbve, faster())


PARTS = {
    "clocks": [
        "RotateZFunction = time / 60 * 6.28319",
        "RotateZFunction = floor[mod[time, 3600] / 60] * 0.10472",
        "RotateZFunction = (hour + minute / 60) * 0.523599",
        "RotateYFunction = value + delta * 0.8",
        "TranslateYFunction = if[mod[time, 90] < 40, 0, if[mod[time, 90] <= 45, 1, 2]]",
        "RotateYFunction = power[cos[time + 0.7], 8] * 0.1",
    ],
    "ranges": ["StateFunction = (cameraDistance > 50) + (cameraDistance > 250)"] * 4,
    "scrolls": [
        "TextureShiftXFunction = 0.05 * time",
        "TextureShiftXFunction = value + delta * 0.3",
        "TextureShiftXFunction = 0.125 * floor[mod[time * 4, 8]]",
    ],
}


def write_lineside(path, functions):
    for level in range(3):
        path.with_name(f"level{level}.csv").write_text(f"CreateMeshBuilder\nCylinder, {12 - 4 * level}, 1, 1, 2\n")
    with path.open("w") as file:
        for i, function in enumerate(functions):
            states = "level0.csv, level1.csv, level2.csv" if function.startswith("State") else "level0.csv"
            file.write(f"[Object]\nStates = {states}\nPosition = {i}, {i}, 0\n{function}\n")


@row("baked", order=32)
def baked(bench):
    functions = [function for functions in PARTS.values() for function in functions]
    write_lineside(bench.folder / "lineside.animated", functions)
    bench.run([bench.simbake, "convert", "lineside.animated", "baked.sbpk"])
    bench.run([bench.simbake, "convert", "lineside.animated", "live.sbpk", "--no-bake"])
    copies = OBJECTS // len(functions)
    for work, how, count, steps in [
        (f"A step of {len(functions)} baked clocks, ranges and scrolls", "steps", 1, 500_000),
        (f"The same, in a crowd of {copies:,} copies", "steps", copies, 1024),
        ("The same, with poses and the list to draw", "as-is", copies, 128),
    ]:
        command = [bench.program("crowd"), how, count, steps]
        ours, peer = bench.race(*[self_timed(bench, *command, name) for name in ("baked.sbpk", "live.sbpk")], rounds=7)
        agree_on_sums(ours, peer, "the unbaked one", 1e-4)
        yield Line(work, "`--no-bake`", ours, peer, faster(1 if how == "steps" else None))


@row("classes", default=False, corpus=True, order=33)
def classes(bench):
    """What the drivers of real add-ons are baked into, for docs/baking.md."""
    reports = [json.loads(bench.run([bench.simbake, "info", "--json", path]).output) for path in animated_files()]
    drivers = [driver for report in reports for driver in report["drivers"]]
    counts = ", ".join(f"{count} {kind}" for kind, count in Counter(d["became"] for d in drivers).most_common())
    yield f"{len(reports)} files hold {counts}; the worst error is {max(d['error_m'] for d in drivers):.2g} m."
