"""Runs simbake beside its peers, checks that their outputs agree, and prints the table of docs/speed.md.

The exit status is 1 if a command fails or outputs differ. A missed goal only shows in the table.
"""

import argparse
import contextlib
import importlib
import os
import platform
import re
import sys
import tempfile
from pathlib import Path

from harness import CORPUS, ROOT, ROWS, Bench, Failure, Line, duration, figure, memory_within, time_within

HEADINGS = ["Row", "Work", "Beside", "Time, ours / peer", "Peak MB", "Result", "Goal", "Holds"]
BASELINE_GOALS = time_within(1.1), memory_within()


def load_topics():
    sys.path.append(str(ROOT / "tests" / "cli"))  # for its independent readers
    for path in sorted(Path(__file__).parent.glob("rows_*.py")):
        importlib.import_module(path.stem)
    return dict(sorted(ROWS.items(), key=lambda item: item[1].order))


def parse_arguments(rows):
    def names(default):
        return " ".join(name for name, row in rows.items() if row.default == default) or "none"

    listing = f"Rows by default: {names(True)}. Only by name, or with `all`: {names(False)}."
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__, epilog=listing)
    parser.add_argument("rows", nargs="*", metavar="ROW")
    parser.add_argument("--cpu", action="store_true", help="compare CPU time, not wall time: for a busy machine")
    parser.add_argument("--rounds", type=int, metavar="N", help="run each command N times")
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="varies the inputs of `sweep` and `shapes`")
    parser.add_argument("--only", default="", metavar="REGEX", help="picks among their cases, and those of `add-ons`")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave inputs and outputs there, for a profiler")
    parser.add_argument("--build", type=Path, metavar="FOLDER", default=ROOT / "build", help="the programs to measure")
    baseline_help = "another checkout's build, with its target `bench`: each row runs on it too, and is shown beside it"
    parser.add_argument("--baseline", type=Path, metavar="FOLDER", help=baseline_help)
    arguments = parser.parse_args()
    for name in set(arguments.rows) - {"all", *rows}:
        parser.error(f"there is no row '{name}'. {listing}")
    if "all" in arguments.rows or not arguments.rows:
        arguments.rows = [name for name, row in rows.items() if row.default or arguments.rows]
    return arguments


def machine():
    processor = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.M)
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    return f"{processor[1] if processor else platform.machine()}, {len(os.sched_getaffinity(0))} cores, {system}"


def print_cells(cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def cells_of(name, line):
    judged = [verdict for verdict in line.verdicts if verdict.goal]
    return [
        f"`{name}`",
        line.work,
        line.beside,
        " / ".join(duration(cost.seconds) for cost in line.costs),
        " / ".join(figure(cost.peak_mb) if cost.peak_mb else "–" for cost in line.costs),
        ", ".join(verdict.measured for verdict in line.verdicts),
        ", ".join(verdict.goal for verdict in judged),
        "" if not judged else "yes" if all(verdict.holds for verdict in judged) else "**no**",
    ]


def beside_baseline(results, baseline_results):
    """Follows each line with one that compares it with the baseline's. The two builds take turns, line by line."""
    baseline_lines = (result for result in baseline_results if isinstance(result, Line))
    for result in results:
        yield result
        try:
            if isinstance(result, Line) and (baseline := next(baseline_lines, None)):
                yield Line("The same", "the baseline", result.costs[0], baseline.costs[0], *BASELINE_GOALS)
        except Failure as failure:
            yield f"The baseline cannot do \"{result.work}\", or the rest of its row: {failure}"


def measure(name, row, bench, baseline):
    """Prints the row's lines, and returns what it has to say below the table."""
    if row.corpus and not CORPUS.is_dir():
        return [f"`{name}` is skipped: it needs the add-ons of ../shared/corpus."]
    if row.own_baseline:
        bench.baseline, baseline = baseline, None
    notes, results = [], row.measure(bench)
    for result in beside_baseline(results, row.measure(baseline)) if baseline else results:
        if isinstance(result, Line):
            print_cells(cells_of(name, result))
        else:
            notes.append(result)
    return notes


def main():
    rows = load_topics()
    arguments = parse_arguments(rows)
    clock = "CPU time" if arguments.cpu else "Wall time"
    notes, failed = [f"{clock} on {machine()}; load average {os.getloadavg()[0]:.1f} at the start."], False
    print_cells(HEADINGS)
    print_cells(["---"] * len(HEADINGS))
    with contextlib.nullcontext(arguments.keep) if arguments.keep else tempfile.TemporaryDirectory() as scratch:
        for name in arguments.rows:
            folder = Path(scratch, rows[name].measure.__module__.removeprefix("rows_")).resolve()
            settings = arguments.cpu, arguments.rounds, arguments.seed, arguments.only
            bench = Bench(arguments.build.resolve(), folder, *settings)
            baseline = arguments.baseline and Bench(arguments.baseline.resolve(), Path(f"{folder}-baseline"), *settings)
            try:
                notes += measure(name, rows[name], bench, baseline)
            except Failure as failure:
                notes.append(f"`{name}` FAILED: {failure}")
                failed = True
    print("".join(f"\n{note}\n" for note in notes), end="")
    return failed


if __name__ == "__main__":
    sys.exit(main())
