"""Reads large CSV and .x objects, and prints the speed, its ratio to Assimp's, and how it changes with the size.

usage: objects.py SIMBAKE [MEGABYTES]

Times are user CPU time of the whole `simbake info`, the best of three. Linear reading gives a growth near 4.
"""

import random
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def numbers(rng, count, separator):
    return separator.join(f"{rng.uniform(-20, 20):.4f}" for _ in range(count))


def csv_quad(rng):
    vertices = "".join(f"AddVertex, {numbers(rng, 3, ', ')}\r\n" for _ in range(4))
    coordinates = "".join(f"SetTextureCoordinates, {i}, {numbers(rng, 2, ', ')}\r\n" for i in range(4))
    return f"CreateMeshBuilder\r\n{vertices}AddFace, 0, 1, 2, 3\r\nSetColor, 200, 200, 200\r\n{coordinates}"


def csv_quad_moving_all(rng):
    return f"{csv_quad(rng)}RotateAll, 0, 1, 0, 1\r\n"


def x_mesh(rng, count=999):
    def items(size):
        return f"{count};\n" + ",\n".join(f" {numbers(rng, size, ';')};" for _ in range(count)) + ";\n"

    faces = f"{count // 3};\n" + ",\n".join(f" 3;{i},{i + 1},{i + 2};" for i in range(0, count, 3)) + ";\n"
    return f"Mesh {{\n{items(3)}{faces}MeshNormals {{\n{items(3)}{faces}}}\nMeshTextureCoords {{\n{items(2)}}}\n}}\n"


def seconds(*command):
    def once():
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        subprocess.run(command, check=True, capture_output=True)
        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before

    return min(once() for _ in range(3))


def main(simbake, megabytes="40"):
    kinds = [
        ("CSV", "csv", "", csv_quad),
        ("CSV, RotateAll after each quad", "csv", "", csv_quad_moving_all),
        (".x text", "x", "xof 0303txt 0032\n", x_mesh),
    ]
    print(f"{'input':32}{'MB/s':>6}  growth for 4 times the size  times Assimp's speed")
    with tempfile.TemporaryDirectory() as folder:
        for title, extension, header, make in kinds:
            rng = random.Random(1)
            block = "".join(make(rng) for _ in range(10)).encode()
            copies = int(float(megabytes) * 1e6 / 4 / len(block))
            small, large = (Path(folder, f"{name}.{extension}") for name in ("small", "large"))
            small.write_bytes(header.encode() + block * copies)
            large.write_bytes(header.encode() + block * copies * 4)
            ours = seconds(simbake, "info", large)
            compared = extension == "x" and shutil.which("assimp")
            ratio = f"{seconds('assimp', 'info', large, '--raw') / ours:22.1f}" if compared else ""
            growth = ours / seconds(simbake, "info", small)
            print(f"{title:32}{large.stat().st_size / 1e6 / ours:6.0f}{growth:29.1f}{ratio}")


if __name__ == "__main__":
    main(*sys.argv[1:])
