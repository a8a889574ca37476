"""MaSzyna sceneries of 10,000 and 100,000 tracks: rings of 100 curves in a shuffled order, with a train on each."""

import math
import random
import shutil

from harness import DATA, Cost, Line, agree, memory_within, row, time_within

COUNTS = (10_000, 100_000)
CURVES, RADIUS = 100, 300
CONTROL = RADIUS * 4 / 3 * math.tan(math.pi / CURVES / 2)


def track(ring, curve):
    ends, controls = [], []
    for step, sign in (curve, 1), (curve + 1, -1):
        sine, cosine = math.sin(2 * math.pi * step / CURVES), math.cos(2 * math.pi * step / CURVES)
        ends.append(f"{ring % 32 * 700 + RADIUS * sine:.3f} 0 {ring // 32 * 700 + RADIUS * cosine:.3f} 0")
        controls.append(f"{sign * CONTROL * cosine:.3f} 0 {-sign * CONTROL * sine:.3f}")
    name = "none" if curve else f"ring{ring}"
    path = f"{ends[0]} {' '.join(controls)} {ends[1]} 0"
    return f"node -1 0 {name} track normal 0 1.435 0 0 0 0 flat vis none 4 none 0.2 0.5 1 {path} endtrack"


def statements(count):
    tracks = [track(*divmod(i, CURVES)) for i in range(count)]
    random.Random(1).shuffle(tracks)
    yield from tracks
    for ring in range(count // CURVES):
        wagons = (f"node -1 0 w{ring}_{i} dynamic demo/wagon paint wagon 0 nobody 3 0 enddynamic" for i in range(2))
        yield f"trainset none ring{ring} 10 60 {' '.join(wagons)} endtrainset"


def stepping(bench, count):
    """Ten seconds of play, less the loading."""
    trace = [bench.simbake, "trace", f"{count}.sbpk", "--every", "10", "--watch", "w0_0.heading", "--duration"]
    played, loaded = bench.race([*trace, "10"], [*trace, "0"])
    return Cost(played.seconds - loaded.seconds, played.peak_mb, played.output)


@row("traffic", default=False, order=95)
def traffic(bench):
    shutil.copytree(DATA / "maszyna" / "dynamic", bench.folder / "dynamic", dirs_exist_ok=True)
    (bench.folder / "scenery").mkdir(exist_ok=True)
    for count in COUNTS:
        (bench.folder / "scenery" / f"{count}.scn").write_text("\n".join(statements(count)))
    joins = ([bench.simbake, "convert", f"scenery/{n}.scn", f"{n}.sbpk", "--option", "track-mesh=off"] for n in COUNTS)
    small, large = bench.race(*joins)
    beside, goals = f"{COUNTS[0]:,} tracks", (time_within(12), memory_within(12))
    yield Line(f"Joining and packing {COUNTS[1]:,} tracks, without rails", beside, large, small, *goals)
    small, large = (stepping(bench, count) for count in COUNTS)
    agree(small.output == large.output, f"the first train runs {small.output!r} and {large.output!r}")
    yield Line("640 steps of their 1,000 trains", beside, large, small, *goals)
