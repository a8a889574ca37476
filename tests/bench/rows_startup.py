"""A conversion so small that its cost is that of starting."""

import json

from harness import Line, agree, row, time_more

SIGN = "CreateMeshBuilder\nCylinder, 8, 0.05, 0.05, 2\nSetColor, 90, 90, 90\nCreateMeshBuilder\nCube, 0.4, 0.3, 0.02\n"
TRIANGLES = 2 * 8 + 2 * 6 + 12  # the post's side and caps, and the board


@row("start-up", order=80)
def start_up(bench):
    (bench.folder / "sign.csv").write_text(SIGN)
    for kind, output in ("GLB", "sign.glb"), ("a package", "sign.sbpk"):
        ours, peer = bench.race([bench.simbake, "convert", "sign.csv", output], [bench.program("empty")], rounds=50)
        found = json.loads(bench.run([bench.simbake, "info", output, "--json"]).output)["triangles"]
        agree(found == TRIANGLES, f"{output} has {found} triangles, not {TRIANGLES}")
        yield Line(f"One small untextured object to {kind}", "an empty C program", ours, peer, time_more)
