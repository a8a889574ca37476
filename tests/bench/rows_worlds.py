"""Worlds: that a frame, and the first one above all, costs what is in view."""

import itertools
import json
import math
import shutil
import tempfile

from harness import DATA, Cost, Line, agree, faster, memory_within, row, time_within
from rows_routes import CROSS_CITY, commands
from rows_stepping import agree_on_sums, self_timed

FRAMES = 128
SPACING_M, RANGE_M = 100, 1448  # 659 objects are in range, on average
CLOCK = """Parent: none Type: Mesh Name: hand Anim: seconds Ambient: 32 32 32 Diffuse: 32 32 32 Specular: 0 0 0
SelfIllum: false Wire: false WireSize: 1 Opacity: 100 Map: none MaxDistance: {} MinDistance: 0
Transform: 1 0 0 0  0 1 0 0  0 0 1 0  0 0 3 1
NumVerts: 3  0  -0.1 0 0 0 0  0.1 0 0 1 0  0 0 1 1 1
"""


def frames(bench, *arguments):
    return self_timed(bench, bench.program("frames"), *arguments)


def pack_square(bench, count):
    """A scenery of clocks in a square round the camera's way, laid out as `frames crowd` lays out its copies."""
    for folder in "models", "scenery":
        (bench.folder / folder).mkdir(exist_ok=True)
    (bench.folder / "models/clock.t3d").write_text(CLOCK.format(RANGE_M))
    side = math.ceil(math.sqrt(count))
    places = ((SPACING_M * (i % side - side // 2), SPACING_M * (i // side - side // 2 + 2)) for i in range(count))
    with (bench.folder / "scenery/square.scn").open("w") as file:
        file.writelines(f"node -1 0 none model {x} 0 {z} 0 clock.t3d none endmodel\n" for x, z in places)
    bench.run([bench.simbake, "convert", "scenery/square.scn", f"{count}.sbpk", "--clock", "0"])
    return f"{count}.sbpk"


@row("in-range", default=False, order=34, own_baseline=True)
def in_range(bench):
    work = "A frame with 659 clocks in range, among a million"
    few, more, most = (frames(bench, "pass", pack_square(bench, n), FRAMES) for n in (1000, 100_000, 1_000_000))
    small, large = bench.race(few, most, rounds=9)
    agree_on_sums(large, small, "that among a thousand")
    yield Line(f"{work} in a world", "among a thousand", large, small, time_within(1.5), memory_within())

    bench.run([bench.simbake, "convert", "models/clock.t3d", "clock.sbpk"])
    few_copies, copies = bench.race(*(frames(bench, "crowd", "clock.sbpk", FRAMES, n) for n in (1000, 1_000_000)))
    agree_on_sums(copies, few_copies, "that among a thousand")
    yield Line(f"{work} in a crowd", "among a thousand", copies, few_copies, time_within(1.5), memory_within())

    if not (old := bench.baseline):
        yield "`in-range` compares itself with release 0.1.0 if that is given as `--baseline`."
        return
    old_frames = self_timed(old, old.program("crowd"), "as-is", 1, FRAMES, pack_square(old, 100_000))
    ours, theirs = bench.race(more, old_frames)
    agree_on_sums(ours, theirs, "the baseline's", 1e-6)
    yield Line("The same among 100,000 in a world", "the baseline", ours, theirs, faster(50))


@row("first-frame", default=False, order=71)
def first_frame(bench):
    shutil.copytree(DATA / "openbve" / "routes", bench.folder, dirs_exist_ok=True)
    for km in 10, 1000:
        (bench.folder / f"Railway/Route/{km}.csv").write_text("\n".join(commands(km)))
        bench.run([bench.simbake, "convert", f"Railway/Route/{km}.csv", f"{km}km.sbpk"])
    goals = time_within(1.5), memory_within(1.5)
    play = [bench.simbake.with_name("simplay"), "--stats", "--screenshot", "first.png"]
    short, long = bench.race([*play, "10km.sbpk"], [*play, "1000km.sbpk"], rounds=9)
    agree(short.output == long.output, f"{short.output!r}, {long.output!r}")
    yield Line("The first frame of a route of 1,000 km, in simplay", "one of 10", long, short, *goals)
    short, long = bench.race(frames(bench, "first", "10km.sbpk"), frames(bench, "first", "1000km.sbpk"), rounds=9)
    agree_on_sums(long, short, "that of the short route")
    yield Line("The runtime's share of that", "one of 10", long, short, *goals)


@row("edit", default=False, order=71)
def edit(bench):
    shutil.copytree(DATA / "openbve" / "routes", bench.folder, dirs_exist_ok=True)
    source = '<source id="route" root="Railway" include="Route/edited.csv"/>'
    convert = '<convert from="route" to="out" format="sbpk"/>'
    (bench.folder / "edit.xml").write_text(f'<pipeline version="1" name="edit">{source}{convert}</pipeline>')
    heights = itertools.count()

    def build(cache):
        lines = [*commands(100), f"50012, .FreeObj 0; 0; 9; {next(heights)}"]
        (bench.folder / "Railway/Route/edited.csv").write_text("\n".join(lines))
        return bench.run([bench.simbake, "build", "edit.xml", "--cache", cache])

    build(kept := tempfile.mkdtemp(dir=bench.folder))
    again, anew = bench.race(lambda: build(kept), lambda: build(tempfile.mkdtemp(dir=bench.folder)))
    yield Line("Building a route of 100 km after moving one object", "with an empty cache", again, anew, faster())


@row("cab", corpus=True, order=72)
def cab(bench):
    bench.run([bench.simbake, "convert", CROSS_CITY, "baked.sbpk", "--textures", "gpu"])
    bench.run([bench.simbake, "convert", CROSS_CITY, "live.sbpk", "--no-bake"])
    stations = json.loads(bench.run([bench.simbake, "info", "--json", "live.sbpk"]).output)["stations"]
    first, last = stations[0]["position"], stations[-1]["position"]
    places = [first + (last - first) * i / 19 for i in range(20)]
    baked, live = bench.race(*(frames(bench, "ride", name, *places) for name in ("baked.sbpk", "live.sbpk")))
    agree_on_sums(baked, live, "the unbaked one")
    yield Line("A frame of Cross-City South from the cab, at 20 places", "`--no-bake`", baked, live, faster(5))

    def read_sources():
        cost = bench.run([bench.program("open_asset"), CROSS_CITY])
        return Cost(json.loads(cost.output)["cpu"], cost.peak_mb)

    opened, sources = bench.race(frames(bench, "first", "baked.sbpk"), read_sources, rounds=5)
    agree_on_sums(opened, frames(bench, "first", "live.sbpk")(), "the unbaked one")
    work = "Opening its `gpu` package, ready to draw the first frame"
    yield Line(work, "its sources, textures decoded, on one thread", opened, sources, faster(20))
