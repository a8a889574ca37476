"""What a row of the benchmark works with. A topic is a module `rows_*.py` beside this one:

    @row("name")
    def name(bench):
        (bench.folder / "in.csv").write_text(...)
        ours, peer = bench.race([bench.simbake, "convert", "in.csv", "out.glb"], ["peer", "in.csv"])
        agree(..., "what differs")
        yield Line("The work", "the peer", ours, peer, faster(1.5))

Commands run in `bench.folder`, which the rows of one topic share. Each C file here is `bench.program(NAME)`.
"""

import dataclasses
import random
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
CORPUS = ROOT.parent / "shared" / "corpus"
ROWS = {}


class Failure(Exception):
    """A command failed, or two outputs differ."""


@dataclasses.dataclass
class Row:
    measure: object  # takes a Bench, and yields Lines; or strings, which are printed below the table
    default: bool  # otherwise it runs only when it is named
    corpus: bool
    order: int
    own_baseline: bool  # it finds the baseline in `bench.baseline`, and is not run on it


def row(name, *, default=True, corpus=False, order=50, own_baseline=False):
    def register(measure):
        ROWS[name] = Row(measure, default, corpus, order, own_baseline)
        return measure

    return register


def agree(condition, difference):
    if not condition:
        raise Failure(f"the outputs differ: {difference}")


@dataclasses.dataclass
class Cost:
    seconds: float
    peak_mb: float = None  # None for a figure that is stated, not run
    output: str = ""


class Bench:
    def __init__(self, build, folder, cpu_time, rounds, seed, only):
        self.build, self.folder, self.cpu_time, self.rounds = build, folder, cpu_time, rounds
        self.seed, self.only = seed, only
        folder.mkdir(parents=True, exist_ok=True)
        self.simbake = build / "bin" / "simbake"
        self.baseline = None

    def dice(self, name):
        """What varies a generated input. It does not depend on which others are made."""
        return random.Random(f"{self.seed} {name}")

    def wants(self, case):
        return re.search(self.only, case)

    def program(self, name):
        path = self.build / "bench" / name
        if not path.exists():
            raise Failure(f"there is no {path}: build the target `bench` there")
        return path

    def run(self, command):
        report, command = self.folder / ".cost", [str(word) for word in command]
        measured = [self.program("measure"), report, *command]
        result = subprocess.run(measured, cwd=self.folder, capture_output=True, text=True, errors="replace")
        if result.returncode:
            raise Failure(f"{' '.join(command)[:200]} ended with {result.returncode}: {result.stderr[-1000:].strip()}")
        wall_s, cpu_s, peak_kib = map(float, report.read_text().split())
        return Cost(cpu_s if self.cpu_time else wall_s, peak_kib * 1024 / 1e6, result.stdout)

    def race(self, *runners, rounds=3):
        """Runs each in turn, round after round, and returns the Cost of the quickest run of each.

        A runner is a command, or a function that returns a Cost: for a program that times a part of itself, say.
        """
        laps = [[r() if callable(r) else self.run(r) for r in runners] for _ in range(self.rounds or rounds)]
        return [min(costs, key=lambda cost: cost.seconds) for costs in zip(*laps)]


# ---- Goals. Each is a function of our Cost and the peer's.


@dataclasses.dataclass
class Verdict:
    measured: str
    goal: str = ""
    holds: bool = True


def figure(value):
    return f"{value:,.0f}" if value >= 99.5 else f"{value:.1f}" if value >= 9.995 else f"{value:.2f}"


def duration(seconds):
    unit, size = ("s", 1) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-4 else ("µs", 1e-6)
    return f"{figure(seconds / size)} {unit}"


def faster(times=None):
    def judge(ours, peer):
        ratio = peer.seconds / ours.seconds
        return Verdict(f"{figure(ratio)}× as fast", f"≥ {times:g}×" if times else "", ratio >= (times or 0))

    return judge


def _share(field, noun, limit):
    def judge(ours, peer):
        ratio = getattr(ours, field) / getattr(peer, field)
        return Verdict(f"{figure(ratio)}× the {noun}", f"≤ {limit:g}×" if limit else "", not limit or ratio <= limit)

    return judge


def time_within(times=None):
    return _share("seconds", "time", times)


def memory_within(times=None):
    return _share("peak_mb", "memory", times)


def time_more(ours, peer):
    return Verdict(f"{duration(ours.seconds - peer.seconds)} more")


class Line:
    """A line of the table."""

    def __init__(self, work, beside, ours, peer, *goals):
        self.work, self.beside, self.costs = work, beside, (ours, peer)
        self.verdicts = [goal(ours, peer) for goal in goals]
