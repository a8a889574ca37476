"""Every reader into every writer, and every command: on each input of growing.py, at two sizes ten times apart.

A case is called "INPUT COMMAND", such as "triangles.e3d glb". The table shows those that are furthest from the least
that their work needs, and those that grow too fast. `--keep` leaves all of them in sweep.csv.
"""

import dataclasses
import shutil

import growing
from harness import Cost, Failure, Line, memory_within, row, time_within

WRITERS = "sbpk glb gltf html csv b3d x animated t3d e3d mmd bricks obj stl fbx dae".split()
MOST_GROWTH, SHOWN = 11, 15


@dataclasses.dataclass
class Case:
    name: str
    things: str
    small: Cost
    large: Cost
    least: Cost  # for the large input

    def gap(self):
        return self.large.seconds / self.least.seconds

    def growth(self):
        return max(self.large.seconds / self.small.seconds, self.large.peak_mb / self.small.peak_mb)


def commands_for(source, is_folder):
    """Each writes only below `out`. `verify` and `unpack` are for what `build` has made."""
    if is_folder:
        converting = {kind: ["convert", source, "out", "--format", kind] for kind in WRITERS if kind != "html"}
        return {"check": ["check", source], "bake": ["bake", source, "-o", "out/a.sbpk"], **converting}
    return {
        "check": ["check", source],
        "info": ["info", source],
        "trace": ["trace", source, "--events", "--duration", 1],
        "still": ["convert", source, "out/a.glb", "--at", 1],
        **{kind: ["convert", source, f"out/a.{kind}"] for kind in WRITERS},
    }


def bytes_in(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


class Least:
    """Starting simbake, and one bare loop over the numbers in as many bytes as are read and written."""

    def __init__(self, bench):
        text = bench.folder / growing.triangles(bench.folder, 20_000)
        self.start, loop = bench.race([bench.simbake, "--version"], [bench.program("scan_numbers"), *[text] * 50])
        self.seconds_a_byte = loop.seconds / (50 * text.stat().st_size)

    def of(self, size):
        return Cost(self.start.seconds + size * self.seconds_a_byte)


def write_source(bench, name, n):
    """Returns the folder with nothing but the input, and the input's main file."""
    kind, _, saved_as = name.partition(".")
    folder = bench.folder / f"{name}-{n}"
    shutil.rmtree(folder, ignore_errors=True)
    written = folder.with_suffix(".first") if saved_as else folder
    written.mkdir(exist_ok=True)
    growing.vary(f"{bench.seed} {kind}")
    source = written / growing.INPUTS[kind].write(written, n)
    if saved_as:
        bench.run([bench.simbake, "convert", source, folder / f"models/a.{saved_as}"])
        shutil.rmtree(written)
    return folder, folder / f"models/a.{saved_as}" if saved_as else source


def afresh(bench, words):
    shutil.rmtree(bench.folder / "out", ignore_errors=True)
    return bench.run([bench.simbake, *words])


def cases_of(bench, name, least):
    """Yields each Case; or a note, if simbake refuses it."""
    grown = growing.INPUTS[name.partition(".")[0]]
    labels = [label for label in commands_for("", False) | commands_for("", True) if bench.wants(f"{name} {label}")]
    if not labels:
        return
    n = round(grown.usual * bench.dice(name).uniform(0.8, 1.2))
    (_, small), (folder, large) = (write_source(bench, name, size) for size in (n, 10 * n))
    commands = [commands_for(source, source.is_dir()) for source in (small, large)]
    for label in (label for label in labels if label in commands[0]):
        try:
            runners = [lambda words=words[label]: afresh(bench, words) for words in commands]
            costs = bench.race(*runners, rounds=1)
            if costs[1].seconds > MOST_GROWTH * costs[0].seconds:  # one slow run may be the machine's doing
                costs = bench.race(*runners, rounds=3)
        except Failure as failure:
            yield f"`{name} {label}` is refused: {str(failure).splitlines()[-1][-200:]}"
            continue
        size = bytes_in(folder) + bytes_in(bench.folder / "out")
        yield Case(f"{name} {label}", f"{10 * n:,} {grown.things}", *costs, least.of(size))


@row("sweep", default=False, order=99)
def sweep(bench):
    least, cases = Least(bench), []
    names = [kind + dot for kind, grown in growing.INPUTS.items() for dot in ("", *("." + e for e in grown.saved_as))]
    with open(bench.folder / "sweep.csv", "w", buffering=1) as table:
        print("case,small s,large s,least s,small MB,large MB", file=table)
        for case in (case for name in names for case in cases_of(bench, name, least)):
            if isinstance(case, str):
                yield case
                continue
            cases.append(case)
            figures = case.small.seconds, case.large.seconds, case.least.seconds, case.small.peak_mb, case.large.peak_mb
            print(case.name, *(f"{figure:.3f}" for figure in figures), sep=",", file=table)
    for case in sorted(cases, key=Case.gap, reverse=True)[:SHOWN]:
        yield Line(f"`{case.name}`: {case.things}", "the least", case.large, case.least, time_within())
    steep = sorted((case for case in cases if case.growth() > MOST_GROWTH), key=Case.growth, reverse=True)
    for case in steep:
        goals = time_within(MOST_GROWTH), memory_within(MOST_GROWTH)
        yield Line(f"`{case.name}`: {case.things}", "a tenth", case.large, case.small, *goals)
    yield f"`sweep`: {len(cases) - len(steep)} of {len(cases)} cases grow by at most {MOST_GROWTH} times."
