"""Joins and plays MaSzyna sceneries of 10,000 and 100,000 tracks, and prints what each costs.

usage: traffic.py SIMBAKE

The tracks are rings of 100 curves, listed in a shuffled order, with a train of two wagons running round each. Joining
is a conversion to a package; stepping is ten seconds of play, less the loading. Exits 1 if ten times the tracks cost
more than twenty times the processor time.
"""

import math
import random
import shutil
import sys
import tempfile
from pathlib import Path

from scenery import cost

DYNAMIC = Path(__file__).resolve().parents[1] / "data" / "maszyna" / "dynamic"
COUNTS = (10_000, 100_000)
WORST_RATIO = 20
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


def measure(simbake, root, count):
    (root / "scenery" / "a.scn").write_text("\n".join(statements(count)))
    joining, _ = cost([simbake, "convert", "scenery/a.scn", "a.sbpk", "--option", "track-mesh=off"], root)
    trace = [simbake, "trace", "a.sbpk", "--every", "10", "--watch", "w0_0.heading", "--duration"]
    stepping = cost([*trace, "10"], root)[0] - cost([*trace, "0"], root)[0]
    return {"joining": joining, "stepping": stepping}


def main():
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        shutil.copytree(DYNAMIC, root / "dynamic")
        (root / "scenery").mkdir()
        small, large = (measure(str(Path(sys.argv[1]).resolve()), root, count) for count in COUNTS)
    print(f"{'':12}{COUNTS[0]:>10,}{COUNTS[1]:>10,}{'ratio':>8}")
    for label, seconds in small.items():
        print(f"{label:12}{seconds:8.2f} s{large[label]:8.2f} s{large[label] / seconds:8.1f}")
    sys.exit(any(large[label] > WORST_RATIO * seconds for label, seconds in small.items()))


if __name__ == "__main__":
    main()
