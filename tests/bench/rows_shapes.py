"""Half a million triangles in the shapes and spellings that exporters give them, as CSV and as `.x`, to GLB.

A case is called "SHAPE FORMAT", such as "bare x".
"""

import dataclasses

import numpy as np
from harness import Line, faster, row
from PIL import Image
from rows_meshes import MIRROR_X, gltfpack, race_to_glb, race_with_assimp

TRIANGLES = 500_000


@dataclasses.dataclass
class Shape:
    title: str
    normals: bool = True
    quads: bool = False
    shuffled: bool = False
    pieces: int = 1
    number: str = ""  # otherwise the seed picks from three to seven decimals


SHAPES = {
    "smooth": Shape("with normals"),
    "bare": Shape("without normals", normals=False),
    "quads": Shape("in quads", quads=True),
    "shuffled": Shape("in no order", shuffled=True),
    "pieces": Shape("in 200 meshes", pieces=200),
    "long": Shape("with 17 digits", number="%.17g"),
    "exponents": Shape("with exponents", number="%.6e"),
}


class Spelling:
    def __init__(self, shape, dice):
        self.number = shape.number or f"%.{dice.randint(3, 7)}f"
        self.comma, self.indent = dice.choice([",", ", ", ",\t"]), dice.choice(["", "  ", "\t"])
        self.line_end = dice.choice(["\n", "\r\n"])

    def lines(self, pattern, *columns):
        table = np.column_stack(columns)
        return pattern.replace("%f", self.number) * len(table) % tuple(table.ravel().tolist())


class Pipe:
    """A dented, textured tube in glTF's space."""

    def __init__(self, shape, noise):
        round_it = int(noise.integers(3, 6) * (TRIANGLES / shape.pieces) ** 0.5 / 8)
        along = TRIANGLES // shape.pieces // 2 // round_it
        u, v = (grid.ravel() for grid in np.meshgrid(np.linspace(0, 1, round_it + 1), np.linspace(0, 1, along + 1)))
        self.normals = np.column_stack([np.cos(2 * np.pi * u), np.sin(2 * np.pi * u), 0 * u])
        self.points = self.normals * noise.uniform(9, 9.05, (len(u), 1)) + np.outer(v, [0, 0, 40])
        self.points += noise.uniform(-20, 60, 3)
        self.uvs = np.column_stack([u, v])
        corner = np.arange(len(u)).reshape(along + 1, -1)[:-1, :-1].reshape(-1, 1)
        self.faces = corner + [0, 1, round_it + 2, round_it + 1]
        if shape.quads:
            self.points = self.normals * 9 + np.outer(v, [0, 0, 40])  # so that each is flat, however it is cut
        else:
            self.faces = self.faces[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
        if shape.shuffled:
            order = noise.permutation(len(u))
            self.points, self.normals, self.uvs = self.points[order], self.normals[order], self.uvs[order]
            self.faces = noise.permutation(np.argsort(order)[self.faces])


def as_obj(pipes, shape, spelt):
    yield "mtllib hills.mtl\nusemtl grass\n"
    first, kinds = 1, 3 if shape.normals else 2
    for pipe in pipes:
        yield spelt.lines("v %f %f %f\n", pipe.points)
        yield spelt.lines("vt %f %f\n", pipe.uvs * [1, -1] + [0, 1])
        yield spelt.lines("vn %f %f %f\n", pipe.normals) if shape.normals else ""
        corners = (" " + "/".join(["%d"] * kinds)) * pipe.faces.shape[1]
        yield spelt.lines(f"f{corners}\n", np.repeat(pipe.faces + first, kinds, axis=1))
        first += len(pipe.points)


def as_csv(pipes, shape, spelt):
    def statements(name, first, *columns):
        cells = [name, *first] + ["%f"] * (np.column_stack(columns).shape[1] - len(first))
        return spelt.lines(spelt.indent + spelt.comma.join(cells) + "\n", *columns)

    for pipe in pipes:
        yield "CreateMeshBuilder\n"
        yield statements("AddVertex", [], pipe.points * MIRROR_X, *[pipe.normals * MIRROR_X] * shape.normals)
        yield statements("AddFace", ["%d"] * pipe.faces.shape[1], pipe.faces[:, ::-1])
        yield "LoadTexture, grass.png\n"
        yield statements("SetTextureCoordinates", ["%d"], np.arange(len(pipe.uvs)), pipe.uvs)


def as_x(pipes, shape, spelt):
    def array(pattern, table):
        return f"{len(table)};\n" + spelt.lines(f"{spelt.indent}{pattern};,\n", table)[:-2] + ";\n"

    yield "xof 0303txt 0032\n"
    for pipe in pipes:
        corners = pipe.faces.shape[1]
        faces = array(f"{corners};" + spelt.comma.join(["%d"] * corners), pipe.faces[:, ::-1])
        yield "Mesh {\n" + array("%f;%f;%f", pipe.points * MIRROR_X) + faces
        yield "MeshNormals {\n" + array("%f;%f;%f", pipe.normals * MIRROR_X) + faces + "}\n" if shape.normals else ""
        yield "MeshTextureCoords {\n" + array("%f;%f", pipe.uvs) + "}\n"
        yield f"MeshMaterialList {{\n1;\n{len(pipe.faces)};\n" + ",\n".join("0" * len(pipe.faces)) + ";\n"
        yield 'Material {\n1;1;1;1;;\n0;\n0;0;0;;\n0;0;0;;\nTextureFilename {\n"grass.png";\n}\n}\n}\n}\n'


def write_shape(bench, name, forms):
    shape, dice = SHAPES[name], bench.dice(name)
    spelt, noise = Spelling(shape, dice), np.random.default_rng(dice.getrandbits(32))
    pipes = [Pipe(shape, noise) for _ in range(shape.pieces)]
    for path, form in forms.items():
        (bench.folder / path).write_text("".join(form(pipes, shape, spelt)), newline=spelt.line_end)


@row("shapes", default=False, order=12)
def shapes(bench):
    Image.new("RGB", (64, 64), "green").save(bench.folder / "grass.png")
    (bench.folder / "hills.mtl").write_text("newmtl grass\nKd 1 1 1\nmap_Kd grass.png\n")
    for name, shape in SHAPES.items():
        if bench.wants(f"{name} csv"):
            write_shape(bench, name, {f"{name}.csv": as_csv, f"{name}.obj": as_obj})
            costs = race_to_glb(bench, f"{name}.csv", gltfpack(f"{name}.obj"))
            yield Line(f"CSV {shape.title}", "`gltfpack -noq`, from OBJ", *costs, faster(3))
        if bench.wants(f"{name} x"):
            write_shape(bench, name, {f"{name}.x": as_x})
            yield Line(f"`.x` {shape.title}", "`assimp export`", *race_with_assimp(bench, f"{name}.x"), faster(12))
