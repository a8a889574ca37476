"""Every reader into every writer, every command, the library and both players: on each input of growing.py, at two
sizes ten times apart.

A case is called "INPUT COMMAND", such as "triangles.e3d glb". The table shows those that are furthest from the least
that their work needs, and those that grow too fast. `--keep` leaves all of them in sweep.csv.
"""

import dataclasses
import shutil

import growing
from harness import Cost, Failure, Line, memory_within, row, time_within
from uses import FILE_USES, FOLDER_USES, Least, bytes_in, refusal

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
        memory = self.large.peak_mb / self.small.peak_mb if self.small.peak_mb else 0
        return max(self.large.seconds / self.small.seconds, memory)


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


def cases_of(bench, name, least):
    """Yields each Case; or a note, if simbake refuses it."""
    kind, _, saved_as = name.partition(".")
    grown = growing.INPUTS[kind]
    if not any(bench.wants(f"{name} {label}") for label in FILE_USES | FOLDER_USES):
        return
    n = round(grown.usual * bench.dice(name).uniform(0.8, 1.2))
    (_, small), (folder, large) = (write_source(bench, name, size) for size in (n, 10 * n))
    for label, use in (FOLDER_USES if large.is_dir() else FILE_USES).items():
        if not bench.wants(f"{name} {label}") or (saved_as and use.takes):  # a player is not told the source's format
            continue
        try:
            runners = [use.runner(bench, source) for source in (small, large)]
            costs = bench.race(*runners, rounds=1)
            if costs[1].seconds > MOST_GROWTH * costs[0].seconds:  # one slow run may be the machine's doing
                costs = bench.race(*runners, rounds=3)
        except Failure as failure:
            yield refusal(f"{name} {label}", failure)
            continue
        size = bytes_in(folder) + bytes_in(bench.folder / "out")
        yield Case(f"{name} {label}", f"{10 * n:,} {grown.things}", *costs, least.of(use, size))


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
            print(case.name, *(f"{figure or 0:.3f}" for figure in figures), sep=",", file=table)
    for case in sorted(cases, key=Case.gap, reverse=True)[:SHOWN]:
        yield Line(f"`{case.name}`: {case.things}", "the least", case.large, case.least, time_within())
    steep = sorted((case for case in cases if case.growth() > MOST_GROWTH), key=Case.growth, reverse=True)
    for case in steep:
        goals = time_within(MOST_GROWTH), *[memory_within(MOST_GROWTH)] * bool(case.large.peak_mb)
        yield Line(f"`{case.name}`: {case.things}", "a tenth", case.large, case.small, *goals)
    yield f"`sweep`: {len(cases) - len(steep)} of {len(cases)} cases grow by at most {MOST_GROWTH} times."
