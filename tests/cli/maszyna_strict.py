"""Reads T3D and E3D as strictly as the simulator does, and poses a model at its rates, with no help from simbake."""

import math
import struct

import numpy as np

Z_UP_TO_Y_UP = np.array([[-1, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 1]], float)
MESH_KEYS = {
    "Ambient": 3,
    "Diffuse": 3,
    "Specular": 3,
    "SelfIllum": 1,
    "Wire": 1,
    "WireSize": 1,
    "Opacity": 1,
    "Map": 1,
}
SPOT_KEYS = "NearAttenStart NearAttenEnd UseNearAtten FarAttenDecayType FarDecayRadius FalloffAngle HotspotAngle"
PLAIN_KEYS = {"Diffuse": 3, "SelfIllum": 1}
KEYS = {"Mesh": MESH_KEYS, "Point": MESH_KEYS, "FreeSpotLight": PLAIN_KEYS | dict.fromkeys(SPOT_KEYS.split(), 1)}
DEGREES = {
    "seconds_jump": lambda t: 6 * (t % 60 // 1),
    "minutes_jump": lambda t: 6 * (t % 3600 // 60),
    "hours_jump": lambda t: 15 * (t // 3600),
    "hours24_jump": lambda t: 3.75 * (t // 3600),
    "seconds": lambda t: 6 * t,
    "minutes": lambda t: t / 10,
    "hours": lambda t: t / 120,
    "hours24": lambda t: t / 240,
}


class T3d:
    """`parts` maps each name to its keys, with `corners`: for each vertex, its position, normal and uv."""

    def __init__(self, path):
        text = path.read_text()
        assert not any(mark in text for mark in ("//", "/*", '"', ";", "(p")), "syntax in a name"
        self.tokens = text.split()[::-1]
        assert "include" not in map(str.lower, self.tokens)
        self.parts = {}
        while self.tokens:
            self.read_part()

    def take(self, count):
        return [self.tokens.pop() for _ in range(count)]

    def key(self, label, count=1):
        assert self.tokens.pop() == f"{label}:", label
        return " ".join(self.take(count))

    def read_part(self):
        part = {label: self.key(label) for label in ("Parent", "Type", "Name", "Anim")}
        assert part["Parent"] == "none" or part["Parent"] in self.parts
        assert part["Name"].lower() not in {"none", *map(str.lower, self.parts)}
        keys = KEYS.get(part["Type"], PLAIN_KEYS) | {"MaxDistance": 1, "MinDistance": 1, "Transform": 16}
        part |= {label: self.key(label, count) for label, count in keys.items()}
        part["corners"] = np.array(self.read_corners(part["Type"]), float).reshape(-1, 8)
        self.parts[part["Name"]] = part

    def read_corners(self, kind):
        if kind == "Stars":
            count = int(self.key("NumVerts"))
            self.take(5 * count + math.ceil(count / 3))
        if kind not in ("Mesh", "Point"):
            return []
        if self.tokens[-1] == "NumIndices:":
            indices = self.take(int(self.key("NumIndices")))
            vertices = [self.take(12)[:8] for _ in range(int(self.key("NumVerts")))]
            return [vertices[int(index)] for index in indices]
        corners = []
        for _ in range(int(self.key("NumVerts")) // 3):
            assert self.take(1) == ["-1"]
            corners.append(np.array(self.take(24), float).reshape(3, 8))
            assert np.linalg.norm(corners[-1][:, :3] - np.roll(corners[-1][:, :3], 1, 0), axis=1).max() <= 1000
        return corners

    def world(self, name, time):
        part = self.parts[name]
        angle = math.radians(DEGREES.get(part["Anim"], lambda _: 0)(time))
        cos, sin = math.cos(angle), math.sin(angle)
        turn = np.array([[cos, 0, sin, 0], [0, 1, 0, 0], [-sin, 0, cos, 0], [0, 0, 0, 1]])
        above = Z_UP_TO_Y_UP if part["Parent"] == "none" else self.world(part["Parent"], time)
        return above @ np.array(part["Transform"].split(), float).reshape(4, 4).T @ turn

    def points(self, name, time=0):
        """The corners of one submodel in the scenery's space."""
        matrix = self.world(name, time)
        return self.parts[name]["corners"][:, :3] @ matrix[:3, :3].T + matrix[:3, 3]


def read_e3d(path):
    """The tags in their order, and by name each record's fields that do not depend on how the file is laid out."""
    data, chunks, at = path.read_bytes(), {}, 8
    assert struct.unpack_from("<4sI", data) == (b"E3D0", len(data))
    while at < len(data):
        tag, size = struct.unpack_from("<4sI", data, at)
        chunks[tag.decode()], at = data[at + 8 : at + size], at + size
    names = chunks["NAM0"].decode().lower().split("\0")
    rows = list(struct.iter_unpack("<5iI4i76x2f32x2i92x", chunks["SUB0"]))
    records = {}
    for number, (sibling, child, kind, name, anim, flags, _, vertices, first, _, far, near, _, _) in enumerate(rows):
        assert all(link == -1 or link > number for link in (sibling, child))
        links = [names[rows[link][3]] if link > 0 else None for link in (sibling, child)]
        records[names[name]] = (*links, kind, anim, flags & 0x3F3FC03F, far, near)
        if kind == 4 and "VNT2" in chunks:
            floats = np.frombuffer(chunks["VNT2"], "<f4").reshape(-1, 12)[first : first + vertices]
            assert len(floats) == vertices and (abs(floats[:, 11]) == 1).all()
    return list(chunks), records
