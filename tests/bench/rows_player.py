"""The player's first frame of a real train, from starting the program to the saved screenshot."""

import re

from harness import CORPUS, Line, agree, faster, memory_within, row

TRAINS = {"Class 323": "class-323", "Metropolis": "alstom-metropolis"}
CACHES = {"cold": "MESA_SHADER_CACHE_DISABLE=true", "warm": "MESA_SHADER_CACHE_DIR=shaders"}


def screenshot(bench, package, cache):
    """The builds open a train from different sides unless they are told."""
    flags = ["--screenshot", "shot.png", "--yaw", 208, "--stats"]
    return ["env", cache, bench.build / "bin" / "simplay", package, *flags]


def counted(cost, noun):
    return int(re.search(rf"(\d+) {noun}", cost.output)[1])


@row("player", default=False, corpus=True, order=73, own_baseline=True)
def player(bench):
    if not (old := bench.baseline):
        yield "`player` needs release 0.1.0 as `--baseline`."
        return
    for name, folder in TRAINS.items():
        package = bench.folder / f"{folder}.sbpk"
        old.run([old.simbake, "convert", min((CORPUS / "openbve" / folder).rglob("extensions.cfg")), package])
        for state, cache in CACHES.items():
            ours, theirs = bench.race(screenshot(bench, package, cache), screenshot(old, package, cache))
            agree(counted(ours, "triangles") == counted(theirs, "triangles"), "the triangles drawn")
            work = f"The first frame of {name}, with a {state} shader cache"
            yield Line(work, "the baseline", ours, theirs, faster(2), memory_within())
        yield f"{name} takes {counted(ours, 'draw calls')} draw calls, and took {counted(theirs, 'draw calls')}."
