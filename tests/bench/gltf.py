"""What writing and reading glTF cost, against reading the source alone: gltf.py SIMBAKE [FOLDER]

The generated sources are kept in FOLDER, if one is given.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

MODELS = Path(__file__).resolve().parents[1] / "data" / "maszyna" / "models"
PLACEMENTS = 100_000


def write_cylinders(path):
    path.write_text("".join(f"CreateMeshBuilder\nCylinder,5000,-1,-1,2\nTranslate,{3 * i},0,0\n" for i in range(100)))


def write_scenery(path, clock_every):
    with path.open("w") as scenery:
        for i in range(PLACEMENTS):
            model = "clock_jump.t3d" if clock_every and i % clock_every == 0 else "axes.t3d"
            x, z = i % 316 * 7.3, i // 316 * 7.3
            scenery.write(f"node -1 0 m{i} model {x:.1f} 0 {z:.1f} {i % 360} {model} none endmodel\n")


def cpu_seconds(*command):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return usage.ru_utime + usage.ru_stime


def measure(simbake, folder):
    (folder / "models").mkdir(parents=True, exist_ok=True)
    for name in ("axes.t3d", "clock_jump.t3d"):
        (folder / "models" / name).write_bytes((MODELS / name).read_bytes())
    write_cylinders(folder / "million_triangles.csv")
    write_scenery(folder / "placements.scn", 0)
    write_scenery(folder / "placements_with_clocks.scn", 100)

    print(f"{'source':28} {'read':>7} {'to .glb':>8} {'ratio':>6} {'size':>9} {'read .glb':>10}")
    for name in ("million_triangles.csv", "placements.scn", "placements_with_clocks.scn"):
        source, out = folder / name, folder / "out.glb"
        read = cpu_seconds(simbake, "info", "--no-bake", source)
        write = cpu_seconds(simbake, "convert", source, out)
        back = cpu_seconds(simbake, "info", "--no-bake", out)
        size = out.stat().st_size / 1e6
        print(f"{name:28} {read:6.2f}s {write:7.2f}s {write / read:6.1f} {size:6.1f} MB {back:9.2f}s")


def main():
    with tempfile.TemporaryDirectory() as folder:
        measure(sys.argv[1], Path(sys.argv[2] if len(sys.argv) > 2 else folder))


if __name__ == "__main__":
    main()
