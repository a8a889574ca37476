"""Thousands of real objects, read as a route's loader would read them."""

from harness import CORPUS, Line, agree, row, time_within


@row("objects", corpus=True, order=20)
def objects(bench):
    read, scan = bench.program("read_objects"), bench.program("scan_numbers")
    found = sorted(path for path in (CORPUS / "openbve").rglob("*") if path.suffix.lower() in (".csv", ".b3d", ".x"))
    found = [path for path in found if "Route" not in path.parts]
    listed = [line.split(" ", 1) for line in bench.run([read, "list", *found]).output.splitlines()]
    files, textures = ([path for kind, path in listed if kind == wanted] for wanted in ("object", "texture"))

    commands = [read, "objects", *files], [scan, *files], [read, "all", *files], [scan, *files, "--", *textures]
    ours, bare, ours_textured, bare_textured = costs = bench.race(*commands, rounds=15)
    counts = {cost.output.split()[0] for cost in costs}
    agree(counts == {str(len(files))} and len(files) > 0.99 * len(found), f"of {len(found)} files, {counts} were read")
    agree(ours.output == ours_textured.output, f"{ours.output!r} and {ours_textured.output!r}")

    work = f"Reading {len(files):,} CSV, B3D and `.x` objects on one thread, and finding their textures"
    yield Line(work, "a bare loop over their numbers", ours, bare, time_within(3))
    work = f"The same, and reading the {len(textures):,} texture files"
    yield Line(work, "that loop, reading those too", ours_textured, bare_textured, time_within(3))
    yield Line("The same", "the loop without them", ours_textured, bare, time_within(3))
