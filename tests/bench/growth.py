"""Looks for costs that grow faster than their input: runs many commands on each input of growing.py at two sizes.

usage: growth.py BUILD [INPUT...]

Each cell is the processor time at ten times the size, over that at the smaller one; a star marks more than 12.
"""

import sys
import tempfile
from pathlib import Path

from harness import ROOT, Bench

sys.path.append(str(ROOT / "tests" / "cli"))  # for its writers of binary formats
from growing import INPUTS  # noqa: E402

OUTPUTS = "sbpk", "glb", "animated", "t3d"


def commands_for(source):
    if source.is_dir():
        converting = {kind: ["convert", source, "out", "--format", kind] for kind in OUTPUTS}
        return {"check": ["check", source], **converting, "sbpk": ["bake", source, "-o", "out.sbpk"]}
    return {
        "check": ["check", source],
        "info": ["info", source],
        "trace": ["trace", source, "--events", "--duration", 1],
        **{kind: ["convert", source, f"out.{kind}"] for kind in OUTPUTS},
        "from-glb": ["info", "out.glb"],
    }


def seconds_of_each_command(build, write, n):
    with tempfile.TemporaryDirectory() as name:
        bench, sources = Bench(build, Path(name), cpu_time=True, rounds=1), Path(name, "sources")
        sources.mkdir()
        commands = commands_for(sources / write(sources, n))
        return {label: bench.run([bench.simbake, *words]).seconds for label, words in commands.items()}


def main(build, *names):
    for name in names or INPUTS:
        grown = INPUTS[name]
        small, large = (seconds_of_each_command(Path(build).resolve(), grown.write, grown.usual * k) for k in (1, 10))
        ratios = {label: large[label] / small[label] for label in small}
        print(f"{name:12}", *(f"{label} {r:4.1f}{'*' if r > 12 else ' '}" for label, r in ratios.items()), flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(INPUTS):
        sys.exit(f"{__doc__}\nInputs: {' '.join(INPUTS)}")
    main(*sys.argv[1:])
