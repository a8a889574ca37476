"""The sweep's uses on real add-ons, and then the commands of a release on each.

A case is called "ADD-ON USE", such as "alstom fbx". The table shows those that are furthest from the least that their
work needs. What a use reads is taken to be as large as the add-on's package.
"""

import shutil

from harness import CORPUS, Failure, Line, row, time_within
from rows_routes import CROSS_CITY
from rows_textures import TRAIN
from uses import FILE_USES, Least, Use, bytes_in, refusal

SHOWN = 25
ASSETS = {
    "alstom": TRAIN,
    "class-323": CORPUS / "openbve/class-323-3dcab/Train/BR_Class_323",
    "cross-city": CROSS_CITY,
    "andrzejki": CORPUS / "maszyna/eu07-editor-2005/scenery/andrzejki.scn",
    "ship": CORPUS / "madstate/blender-toolkit-demo/demo_ship.dae",
    "momo": CORPUS / "bricks/gamekit/Momo.blend",
    "jido": CORPUS / "bricks/morse/jido.blend",
}
FOLDERS = {"signals": CORPUS / "openbve/brsigs-open", "metropolis": TRAIN.parent}


def asset_lines(bench, least, name, source):
    bench.run([bench.simbake, "convert", source, "read.sbpk", "--force"])
    read = (bench.folder / "read.sbpk").stat().st_size
    for label, use in FILE_USES.items():
        try:
            if bench.wants(f"{name} {label}"):
                (cost,) = bench.race(use.runner(bench, source), rounds=1)
                size = read + bytes_in(bench.folder / "out")
                yield Line(f"`{name} {label}`", "the least", cost, least.of(use, size), time_within())
        except Failure as failure:
            yield refusal(f"{name} {label}", failure)


def release_lines(bench, least, name, source):
    if not bench.wants(f"{name} release"):
        return
    shutil.rmtree(bench.folder / name, ignore_errors=True)
    shutil.copytree(source, bench.folder / name)
    package = f"{name}/out/{name}.sbpk"
    for words in ["init", name], ["build", f"{name}/pipeline.xml"], ["verify", package], ["unpack", package, "out"]:
        use = Use(words)
        cost = use.run(bench, words)
        size = bytes_in(bench.folder / name if words[0] == "build" else source) + bytes_in(bench.folder / "out")
        yield Line(f"`{name} {words[0]}`", "the least", cost, least.of(use, size), time_within())


@row("add-ons", default=False, corpus=True, order=98)
def add_ons(bench):
    least = Least(bench)
    results = [result for pair in ASSETS.items() for result in asset_lines(bench, least, *pair)]
    results += [result for pair in FOLDERS.items() for result in release_lines(bench, least, *pair)]
    lines = [result for result in results if isinstance(result, Line)]
    yield from sorted(lines, key=lambda line: line.costs[1].seconds / line.costs[0].seconds)[:SHOWN]
    yield from (result for result in results if isinstance(result, str))
    yield f"`add-ons`: {len(lines)} cases took {sum(line.costs[0].seconds for line in lines):.0f} s in all."
