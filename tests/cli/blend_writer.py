"""Writes a small .blend file, a yard with a gate, in any of the layouts that Blender 2.5 to 2.79 used.

Its catalogue has only the fields that matter here, so it also shows that the reader goes by their names.
Run as a program, it renews the copies in tests/data/bricks.
"""

import gzip
import math
import re
import struct
import zlib
from pathlib import Path

SCALARS = {"char": "B", "short": "h", "int": "i", "float": "f"}
BRICK = "void *next; short type; short flag; char name[32]; void *data"
CATALOGUE = {
    "Link": "void *next",
    "ListBase": "void *first; void *last",
    "ID": "void *lib; char name[24]",
    "Library": "ID id; char name[32]",
    "FileGlobal": "short subversion; void *curscene",
    "RenderData": "short frs_sec; float frs_sec_base",
    "GameData": "short ticrate",
    "Scene": "ID id; ListBase base; int lay; RenderData r; GameData gm",
    "Base": "void *next; int lay; void *object",
    "Object": "ID id; short type; void *parent; void *data; float loc[3]; float rot[3]; float quat[4]; float size[3];"
    "short rotmode; float parentinv[4][4]; int lay; short transflag; void *dup_group; ListBase modifiers;"
    "ListBase prop; ListBase sensors; ListBase controllers; ListBase actuators",
    "ModifierData": "void *next; char name[32]",
    "MirrorModifierData": "ModifierData modifier",
    "Group": "ID id; ListBase gobject; int layer; float dupli_ofs[3]",
    "GroupObject": "void *next; void *ob",
    "Mesh": "ID id; void **mat; void *mvert; void *mface; void *mtface; void *mpoly; void *mloop; void *mloopuv;"
    "int totface; int totpoly; short totcol",
    "MVert": "float co[3]; short no[3]",
    "MFace": "int v1; int v2; int v3; int v4",
    "MTFace": "float uv[4][2]",
    "MPoly": "int loopstart; int totloop",
    "MLoop": "int v",
    "MLoopUV": "float uv[2]",
    "Material": "ID id; float r; float g; float b; void *mtex[18]",
    "MTex": "short texco; short mapto; void *tex; float size[3]",
    "Tex": "ID id; short type; void *ima",
    "Image": "ID id; char name[32]; void *packedfile",
    "PackedFile": "int size; void *data",
    "bAction": "ID id; ListBase curves",
    "FCurve": "void *next; void *bezt; int totvert; int array_index; char *rna_path",
    "BezTriple": "float vec[3][3]; char ipo",
    "bProperty": "void *next; char name[32]; short type; int data",
    "bSensor": BRICK + "; short totlinks; void **links",
    "bController": BRICK + "; short totlinks; void **links",
    "bActuator": BRICK,
    "bKeyboardSensor": "short key",
    "bPythonCont": "char module[32]; int mode",
    "bObjectActuator": "short flag; float dloc[3]; float drot[3]",
    "bActionActuator": "void *act; short type; int sta; int end",
    "bEditObjectActuator": "int time; short type; void *ob",
    "bPropertyActuator": "int type; char name[32]; char value[32]",
}
IDENTITY = [float(i % 5 == 0) for i in range(16)]


class Writer:
    def __init__(self, version, pointer_size, order, structs=CATALOGUE):
        self.structs = structs
        self.version, self.order, self.pointer = version, order, {4: "I", 8: "Q"}[pointer_size]
        self.blocks = []

    def fields_of(self, name):
        return [field.split() for field in self.structs[name].split(";")]

    def pack(self, form, *values):
        return struct.pack(self.order + form, *values)

    def record(self, name, values):
        data = b""
        for kind, declarator in self.fields_of(name):
            value = values.get(re.search(r"\w+", declarator)[0])
            count = math.prod(map(int, re.findall(r"\[(\d+)]", declarator)))
            if kind in self.structs:
                data += self.record(kind, value or {})
            elif isinstance(value, str):
                data += value.encode().ljust(count, b"\0")
            else:
                items = list(value) if isinstance(value, (list, tuple)) else [value or 0]
                form = self.pointer if declarator[0] == "*" else SCALARS[kind]
                data += self.pack(f"{count}{form}", *items, *[0] * (count - len(items)))
        return data

    def raw(self, data, code="DATA", name="Link", count=1):
        """Adds a block, and returns its address."""
        data += b"\0" * (-len(data) % 4)
        address = 0x1000 + 16 * len(self.blocks)
        index = list(self.structs).index(name)
        head = self.pack(f"4si{self.pointer}ii", code.encode(), len(data), address, index, count)
        self.blocks.append(head + data)
        return address

    def array(self, kind, rows):
        return self.raw(b"".join(self.record(kind, row) for row in rows), "DATA", kind, len(rows))

    def one(self, kind, /, **values):
        return self.array(kind, [values])

    def named(self, kind, title, /, **values):
        return self.raw(self.record(kind, {"id": {"name": title}, **values}), title[:2], kind)

    def pointers(self, addresses):
        return self.raw(self.pack(f"{len(addresses)}{self.pointer}", *addresses))

    def chain(self, kind, rows):
        """A ListBase, which also tells each element's address."""
        addresses = []
        for row in reversed(rows):
            addresses.insert(0, self.one(kind, next=addresses[0] if addresses else 0, **row))
        return {"first": addresses[0], "last": addresses[-1], "all": addresses}

    def catalogue(self):
        types = ["void", *SCALARS, *self.structs]
        names = sorted({declarator for name in self.structs for _, declarator in self.fields_of(name)})
        sizes = [0, *map(struct.calcsize, SCALARS.values())] + [len(self.record(name, {})) for name in self.structs]
        layouts = []
        for name in self.structs:
            layouts += [types.index(name), len(self.fields_of(name))]
            layouts += [n for kind, field in self.fields_of(name) for n in (types.index(kind), names.index(field))]
        sections = [
            b"SDNANAME" + self.pack("i", len(names)) + "\0".join(names).encode() + b"\0",
            b"TYPE" + self.pack("i", len(types)) + "\0".join(types).encode() + b"\0",
            b"TLEN" + self.pack(f"{len(sizes)}H", *sizes),
            b"STRC" + self.pack(f"i{len(layouts)}H", len(self.structs), *layouts),
        ]
        return b"".join(section + b"\0" * (-len(section) % 4) for section in sections)

    def finish(self, scene):
        self.raw(self.record("FileGlobal", {"subversion": 1, "curscene": scene}), "GLOB", "FileGlobal")
        self.raw(self.catalogue(), "DNA1")
        self.raw(b"", "ENDB")
        header = f"BLENDER{'_' if self.pointer == 'I' else '-'}{'v' if self.order == '<' else 'V'}{self.version}"
        return header.encode() + b"".join(self.blocks)


def red_texel():
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    texels = b"\x78\x01\x01\x04\x00\xfb\xff\0\xff\0\0" + struct.pack(">I", zlib.adler32(b"\0\xff\0\0"))  # stored
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 8, 2, 0, 0, 0), b"IDAT" + texels, b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks))


def slab(w):
    """An L of 3 square metres with a packed image: one concave polygon, or two quads."""
    packed = w.one("PackedFile", size=len(red_texel()), data=w.raw(red_texel()))
    texture = w.named("Tex", "TEred", type=8, ima=w.named("Image", "IMred", name="//red.png", packedfile=packed))
    material = w.named("Material", "MApaint", mtex=[w.one("MTex", texco=16, mapto=1, tex=texture, size=[1, 1, 1])])
    points = [(2, 1), (1, 1), (1, 2), (0, 2), (0, 0), (2, 0)]
    if w.version >= 263:
        faces = {"totpoly": 1, "mpoly": w.one("MPoly", totloop=6)}
        faces["mloop"] = w.array("MLoop", [{"v": v} for v in range(6)])
        faces["mloopuv"] = w.array("MLoopUV", [{"uv": (x / 2, y / 2)} for x, y in points])
    else:
        quads = [(0, 1, 4, 5), (1, 2, 3, 4)]
        faces = {"totface": 2, "mface": w.array("MFace", [dict(zip(("v1", "v2", "v3", "v4"), q)) for q in quads])}
        faces["mtface"] = w.array("MTFace", [{"uv": [c / 2 for v in q for c in points[v]]} for q in quads])
    vertices = w.array("MVert", [{"co": point} for point in points])
    return w.named("Mesh", "MEslab", mvert=vertices, mat=w.pointers([material]), totcol=1, **faces)


def thing(w, name, **values):
    defaults = {"size": [1, 1, 1], "rotmode": 1, "lay": 1, "parentinv": IDENTITY}
    return w.named("Object", "OB" + name, **{**defaults, **values})


def wired(w, key, actuators):
    """The lists of an object whose key works some actuators, and feeds a script."""
    actuators = w.chain("bActuator", [{"name": f"Act {i}", "type": t, "data": d} for i, (t, d) in enumerate(actuators)])
    gate = {"name": "And", "totlinks": len(actuators["all"]), "links": w.pointers(actuators["all"])}
    script = {"name": "Brain", "type": 3, "data": w.one("bPythonCont", module="ai.think", mode=1)}
    controllers = w.chain("bController", [gate, script])
    sensor = {"name": "Key", "type": 3, "data": w.one("bKeyboardSensor", key=key)}
    sensors = w.chain("bSensor", [{**sensor, "totlinks": 2, "links": w.pointers(controllers["all"])}])
    return {"sensors": sensors, "controllers": controllers, "actuators": actuators}


def yard(version=279, pointer_size=8, order="<"):
    """Home turns Gate, and Flag on it, by 2 degrees a frame. Space lifts Lift by 3 m in 30 frames, counts and adds a
    Crate. Stack is an instance of a group with a Plank, which the key A moves. Another Plank is in the library
    far.blend."""
    w = Writer(version, pointer_size, order)
    mesh = slab(w)
    turn = w.one("bObjectActuator", flag=8, drot=[0, 0, math.radians(2)])
    gate = thing(w, "Gate", type=1, data=mesh, loc=[10, 0, 0], **wired(w, 167, [(0, turn)]))
    mirror = w.chain("MirrorModifierData", [{"modifier": {"name": "Mirror"}}])
    flag = thing(w, "Flag", parent=gate, loc=[11, 0, 2], parentinv=IDENTITY[:12] + [-10, 0, 0, 1], modifiers=mirror)
    crate = thing(w, "Crate", type=1, data=mesh, lay=2)

    keys = w.array("BezTriple", [{"vec": [0, 0, 0, frame, z], "ipo": 1} for frame, z in ((1, 0), (16, 3))])
    curves = [{"bezt": keys, "totvert": 2, "array_index": 2, "rna_path": w.raw(b"location\0")}]
    play = w.one("bActionActuator", act=w.named("bAction", "ACRise", curves=w.chain("FCurve", curves)), sta=1, end=16)
    count = w.one("bPropertyActuator", type=1, name="count", value="count")
    logic = wired(w, 221, [(15, play), (6, count), (10, w.one("bEditObjectActuator", ob=crate))])
    properties = w.chain("bProperty", [{"name": "count", "type": 1, "data": 3}])
    lift = thing(w, "Lift", loc=[0, 5, 0], prop=properties, **logic)

    slide = w.one("bObjectActuator", flag=4, dloc=[1, 0, 0])
    plank = thing(w, "Plank", type=1, data=mesh, loc=[1, 0, 1], **wired(w, ord("a"), [(0, slide)]))
    group = w.named("Group", "GRPile", gobject=w.chain("GroupObject", [{"ob": plank}]), layer=1, dupli_ofs=[0, 0, 1])
    stack = thing(w, "Stack", loc=[-5, 0, 0], rotmode=0, quat=[1, 0, 0, 1], transflag=256, dup_group=group)
    far = w.raw(w.record("ID", {"name": "OBPlank", "lib": w.named("Library", "LIfar", name="//far.blend")}), "ID", "ID")

    bases = w.chain("Base", [{"object": address, "lay": 1} for address in (gate, flag, crate, lift, stack, far)])
    w.named("Scene", "SCEmpty", lay=1)
    timing = {"r": {"frs_sec": 30, "frs_sec_base": 1}, "gm": {"ticrate": 60}}
    return w.finish(w.named("Scene", "SCYard", base=bases, lay=1, **timing))


SAMPLES = {"yard-279.blend": yard(), "yard-256.blend": yard(256, 4)}


def packed(data):
    return gzip.compress(data, mtime=0)


if __name__ == "__main__":
    for sample, content in SAMPLES.items():
        (Path(__file__).resolve().parents[1] / "data" / "bricks" / sample).write_bytes(content)
