"""Converts generated MaSzyna sceneries of 10,000 and 100,000 placed models, and prints what each costs.

usage: scenery.py SIMBAKE

Of every hundred models, one is a signal and one a semaphore, each with two events; two are clocks, and the rest stand
still. Half of all are placed through an include with parameters. Exits 1 if ten times the models cost more than
fifteen times the processor time or the memory.
"""
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

MODELS = Path(__file__).resolve().parents[1] / "data" / "maszyna" / "models"
COUNTS = (10_000, 100_000)
WORST_RATIO = 15
OUTPUTS = {
    "package": ["out.sbpk"],
    "glTF still": ["out.glb", "--at", "1"],
    "glTF with clips": ["out.glb"],
}
INCLUDE = "origin (p2) 0 (p3) rotate 0 (p4) 0 node 800 0 (p1) model 0 0 0 0 (p5) none endmodel rotate 0 0 0 endorigin"


def statements(count):
    for i in range(count):
        kind = {0: "signal", 1: "semaphore", 2: "clock_smooth", 3: "clock_jump"}.get(i % 100, ("lod", "axes")[i % 2])
        x, z, heading = i % 400 * 50, i // 400 * 50, i * 7 % 360
        if i // 2 % 2:
            yield f"include place.inc m{i} {x} {z} {heading} {kind}.t3d end"
        else:
            yield f"node -1 0 m{i} model {x} 0 {z} {heading} {kind}.t3d none endmodel"
        if kind == "signal":
            yield f"event m{i}_stop lights -0.25 m{i} 1 0 endevent"
            yield f"event m{i}_go lights 0 m{i} 0 2 endevent"
        elif kind == "semaphore":
            yield f"event m{i}_raise animation -0.5 m{i} rotate arm 0 -45 0 30 endevent"
            yield f"event m{i}_lower animation 0 m{i} rotate arm 0 0 0 60 endevent"


def cost(command, folder):
    """Returns the seconds of processor time and the peak megabytes."""
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"failed: {' '.join(command)}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def main():
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    simbake, worst = str(Path(sys.argv[1]).resolve()), 0
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        shutil.copytree(MODELS, root / "models")
        (root / "scenery").mkdir()
        (root / "scenery" / "place.inc").write_text(INCLUDE)
        for count in COUNTS:
            (root / "scenery" / f"{count}.scn").write_text("\n".join(statements(count)))
        print(f"{'':16}{COUNTS[0]:>19,}{COUNTS[1]:>19,}{'ratios':>14}")
        for label, output in OUTPUTS.items():
            small, large = (cost([simbake, "convert", f"scenery/{n}.scn", *output], root) for n in COUNTS)
            ratios = [b / a for a, b in zip(small, large)]
            worst = max(worst, *ratios)
            cells = "".join(f"{seconds:9.2f} s{megabytes:5.0f} MB" for seconds, megabytes in (small, large))
            print(f"{label:16}{cells}{ratios[0]:8.1f}{ratios[1]:6.1f}", flush=True)
    sys.exit(worst > WORST_RATIO)


if __name__ == "__main__":
    main()
