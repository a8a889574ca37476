"""One large mesh, in each format, to GLB."""

import functools
import struct

import figures
import numpy as np
from gltf_scene import Gltf
from harness import Line, agree, faster, memory_within, row
from PIL import Image

SIDE = 708  # squares, each of two triangles
MIRROR_X = [-1, 1, 1]
HALF_TURN = [-1, 1, -1]


class Hills:
    """A textured height field in glTF's space, with a normal and a texture coordinate at each point."""

    def __init__(self):
        u, v = (grid.ravel() for grid in np.meshgrid(*[np.linspace(0, 1, SIDE + 1)] * 2))
        x, z = 200 * u - 50, 150 * v - 100
        self.points = np.column_stack([x, 3 * np.sin(x / 7) * np.cos(z / 5) + x / 20, z])
        slopes = 3 / 7 * np.cos(x / 7) * np.cos(z / 5) + 1 / 20, -3 / 5 * np.sin(x / 7) * np.sin(z / 5)
        normals = np.column_stack([-slopes[0], np.ones_like(x), -slopes[1]])
        self.normals = normals / np.linalg.norm(normals, axis=1, keepdims=True)
        self.uvs = np.column_stack([u, v])
        self.uvs_from_below = np.column_stack([u, 1 - v])
        corner = np.arange(len(u)).reshape(SIDE + 1, -1)[:-1, :-1].reshape(-1, 1)
        self.faces = (corner + [0, SIDE + 1, 1, 1, SIDE + 1, SIDE + 2]).reshape(-1, 3)


def lines(pattern, *columns):
    table = np.column_stack(columns)
    return pattern.replace("%f", "%.6f") * len(table) % tuple(table.ravel().tolist())


def as_obj(mesh):
    yield "mtllib hills.mtl\nusemtl grass\n"
    yield lines("v %f %f %f\n", mesh.points)
    yield lines("vt %f %f\n", mesh.uvs_from_below)
    yield lines("vn %f %f %f\n", mesh.normals)
    yield lines("f %d/%d/%d %d/%d/%d %d/%d/%d\n", np.repeat(mesh.faces + 1, 3, axis=1))


def as_csv(mesh):
    yield "CreateMeshBuilder\n"
    yield lines("AddVertex, %f, %f, %f, %f, %f, %f\n", mesh.points * MIRROR_X, mesh.normals * MIRROR_X)
    yield lines("AddFace, %d, %d, %d\n", mesh.faces[:, ::-1])
    yield "LoadTexture, grass.png\n"
    yield lines("SetTextureCoordinates, %d, %f, %f\n", np.arange(len(mesh.uvs)), mesh.uvs)


def as_b3d(mesh):
    names = {"CreateMeshBuilder": "[MeshBuilder]", "AddVertex,": "Vertex", "AddFace,": "Face", "LoadTexture,": "Load"}
    for text in as_csv(mesh):
        for csv_name, b3d_name in (names | {"SetTextureCoordinates,": "Coordinates"}).items():
            text = text.replace(csv_name, b3d_name)
        yield text


def as_t3d(mesh):
    yield (
        "Parent: none\nType: Mesh\nName: hills\nAnim: false\nAmbient: 255 255 255\nDiffuse: 255 255 255\n"
        "Specular: 0 0 0\nSelfIllum: false\nWire: false\nWireSize: 1\nOpacity: 100\nMap: grass\nMaxDistance: -1\n"
        f"MinDistance: 0\nTransform:\n-1 0 0 0\n0 0 1 0\n0 1 0 0\n0 0 0 1\nNumVerts: {mesh.faces.size}\n"
    )
    corners = np.array(lines("%f %f %f %f %f\n", mesh.points, mesh.uvs_from_below).splitlines(True), object)
    yield lines("0\n%s%s%s", corners[mesh.faces])


def as_x(mesh):
    def array(pattern, table):
        return f"{len(table)};\n" + lines(f"{pattern};,\n", table)[:-2] + ";\n"

    faces = array("3;%d,%d,%d", mesh.faces[:, ::-1])
    yield "xof 0303txt 0032\nMesh {\n" + array("%f;%f;%f", mesh.points * MIRROR_X) + faces
    yield "MeshNormals {\n" + array("%f;%f;%f", mesh.normals * MIRROR_X) + faces + "}\n"
    yield "MeshTextureCoords {\n" + array("%f;%f", mesh.uvs) + "}\n"
    yield f"MeshMaterialList {{\n1;\n{len(mesh.faces)};\n" + ",\n".join("0" * len(mesh.faces)) + ";\n"
    yield 'Material {\n1;1;1;1;;\n0;\n0;0;0;;\n0;0;0;;\nTextureFilename {\n"grass.png";\n}\n}\n}\n}\n'


def as_binary_x(mesh):
    def counted(code, data, count):
        return struct.pack("<HI", code, count) + data

    def block(name, *content):
        return counted(1, name, len(name)) + b"\x0a\0" + b"".join(content) + b"\x0b\0"

    def integers(*values):
        values = np.concatenate([np.ravel(value) for value in values])
        return counted(6, values.astype("<u4").tobytes(), len(values))

    def floats(values):
        return counted(7, np.asarray(values, "<f4").tobytes(), np.size(values))

    def array(table):
        return integers(len(table)) + floats(table)

    faces = integers(len(mesh.faces), np.insert(mesh.faces[:, ::-1], 0, 3, axis=1))
    texture = block(b"TextureFilename", counted(2, b"grass.png\x14\0", len("grass.png")))
    material = block(b"Material", floats([1] * 4 + [0] * 7), texture)
    yield b"xof 0303bin 0032" + block(
        b"Mesh",
        array(mesh.points * MIRROR_X) + faces,
        block(b"MeshNormals", array(mesh.normals * MIRROR_X), faces),
        block(b"MeshTextureCoords", array(mesh.uvs)),
        block(b"MeshMaterialList", integers(1, len(mesh.faces), np.zeros(len(mesh.faces))), material),
    )


FORMS = {"obj": as_obj, "csv": as_csv, "b3d": as_b3d, "t3d": as_t3d, "x": as_x, "binary.x": as_binary_x}


def write_hills(folder, *extensions):
    Image.new("RGB", (64, 64), "green").save(folder / "grass.png")
    (folder / "hills.mtl").write_text("newmtl grass\nKd 1 1 1\nmap_Kd grass.png\n")
    for extension in extensions:
        path = folder / f"hills.{extension}"
        if not path.exists():
            parts = FORMS[extension](Hills())
            path.write_bytes(b"".join(part.encode() if isinstance(part, str) else part for part in parts))


def figures_of(path, turn=1):
    return figures.of_soup([batch | {"positions": batch["positions"] * turn} for batch in Gltf(path).soup()])


def afresh(bench, output, command):
    """Replacing a large file costs more than writing one, and a different amount for each way of doing it."""
    (bench.folder / output).unlink(missing_ok=True)
    return bench.run(command)


def race_to_glb(bench, source, peer, turn=1):
    commands = {"ours.glb": [bench.simbake, "convert", source, "ours.glb"], "peer.glb": peer}
    costs = bench.race(*(functools.partial(afresh, bench, *item) for item in commands.items()), rounds=5)
    ours, theirs = figures_of(bench.folder / "ours.glb"), figures_of(bench.folder / "peer.glb", turn)
    differences = figures.differences(theirs, ours, tolerance=1e-5)
    agree(not differences, "; ".join(f"{key} is {ours.get(key)}, not {theirs[key]}" for key in differences))
    return costs


def gltfpack(source):
    return ["gltfpack", "-noq", "-i", source, "-o", "peer.glb"]


def race_with_assimp(bench, source):
    assimp = ["assimp", "export", source, "peer.glb", "-fglb2"]
    return race_to_glb(bench, source, assimp, turn=HALF_TURN)  # it mirrors z where we mirror x


@row("csv", order=10)
def csv(bench):
    write_hills(bench.folder, "obj", "csv")
    costs = race_to_glb(bench, "hills.csv", gltfpack("hills.obj"))
    yield Line("A million triangles, CSV to GLB", "`gltfpack -noq`, from OBJ", *costs, faster(3))


@row("t3d", order=10)
def t3d(bench):
    write_hills(bench.folder, "obj", "t3d")
    costs = race_to_glb(bench, "hills.t3d", gltfpack("hills.obj"))
    yield Line("The same, from T3D in list form with mask 0", "`gltfpack -noq`, from OBJ", *costs, faster(1))


@row("x", order=10)
def x(bench):
    write_hills(bench.folder, "x")
    costs = race_with_assimp(bench, "hills.x")
    yield Line("The same, from text `.x`", "`assimp export`", *costs, faster(12), memory_within(0.25))


@row("forms", default=False, order=11)
def forms(bench):
    write_hills(bench.folder, "obj", "csv", "b3d", "binary.x")
    bench.run([bench.simbake, "convert", "hills.csv", "models/hills.e3d"])
    for title, source in ("B3D", "hills.b3d"), ("E3D", "models/hills.e3d"):
        costs = race_to_glb(bench, source, gltfpack("hills.obj"))
        yield Line(f"The million triangles from {title}", "`gltfpack -noq`, from OBJ", *costs, faster())
    costs = race_with_assimp(bench, "hills.binary.x")
    yield Line("The same, from binary `.x`", "`assimp export`", *costs, faster(), memory_within())
