"""OpenBVE routes: a real one beside the objects that it names, and made-up ones of 20 and 200 km."""

import shutil

from harness import CORPUS, DATA, Line, agree, memory_within, row, time_within

CROSS_CITY = (CORPUS / "openbve/cross-city-south/Railway/Route/Birmingham_Cross-City_South/Day"
              / "323_Summer_2002_0931_Dry_Clear.csv")
LENGTHS_KM = (20, 200)
HEAD = """With Structure
.Rail(0) rail0.csv, .Ground(0) ground0.csv, .WallL(0) wall-l.csv, .Pole(0; 0) pole.csv, .FreeObj(0) red.csv
.FreeObj(1) vane.animated, .CrackL(0) crack-l.csv, .CrackR(0) crack-r.csv
Signal(0) signal.animated
With Track
0, .Rail 1; 4, .Wall 0; -1; 0, .Pole 0; 0; 1; 50"""


def commands(kilometres: int):
    """Two tracks and two free objects a block; a bend and a signal every 500 m, and a station every 2 km."""
    yield HEAD
    for block in range(kilometres * 40):
        at = block * 25
        yield f"{at}, .FreeObj 0; 0; -6.5; 0.2; {block % 90}, .Crack 0; 1"
        yield f"{at + 12}, .FreeObj 1; {int(block % 50 == 0)}; 5"
        if block % 20 == 0:
            yield f"{at}, .Curve {(-900, 0, 900, 0)[block // 20 % 4]}; 60, .Section 0; 2; 4, .SigF 0; 0; -3; 4"
        if block % 80 == 0:
            yield f"{at}, .Sta Halt {block}, .Stop 0, .Limit 100"


@row("routes", order=25)
def lengths(bench):
    shutil.copytree(DATA / "openbve" / "routes", bench.folder, dirs_exist_ok=True)
    paths = [bench.folder / "Railway" / "Route" / f"{km}.csv" for km in LENGTHS_KM]
    for km, path in zip(LENGTHS_KM, paths):
        path.write_text("\n".join(commands(km)))
    short, long = bench.race(*([bench.program("read_objects"), "all", path] for path in paths), rounds=7)
    agree(short.output == long.output and short.output.startswith("1 files"), f"{short.output!r}, {long.output!r}")
    yield Line(f"Reading a route of {LENGTHS_KM[1]} km", f"one of {LENGTHS_KM[0]}", long, short, time_within(11),
               memory_within(11))


@row("real-route", corpus=True, order=25)
def real_route(bench):
    read = bench.program("read_objects")
    listed = [line.split(" ", 1) for line in bench.run([read, "list", CROSS_CITY]).output.splitlines()]
    objects = [path for kind, path in listed if kind == "part" and path != str(CROSS_CITY)]
    route, parts = bench.race([read, "all", CROSS_CITY], [read, "all", *objects], rounds=15)
    agree(route.output.startswith("1 files") and parts.output.startswith(f"{len(objects)} files"), "some were not read")
    yield Line("Reading Cross-City South", f"the {len(objects)} objects that it names", route, parts, time_within(1.5))
