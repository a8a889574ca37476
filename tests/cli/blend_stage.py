"""Writes small .blend files with what a scene's look depends on: cameras, lamps, texts, modifiers and armatures.

Run as a program, it renews the sample in tests/data/bricks that has all of them.
"""

import math
import struct
from pathlib import Path

from blend_writer import CATALOGUE, IDENTITY, Writer

HEAD = "ModifierData modifier; "
MORE = {
    "RenderData": "short xsch; short ysch; int color_mgt_flag",
    "Scene": "void *camera; void *world; ColorManagedDisplaySettings display_settings",
    "Object": "float obmat[4][4]; float col[4]; short partype; char parsubstr[32]; ListBase defbase; void *pose",
    "ModifierData": "int mode",
    "MirrorModifierData": "short flag; float tolerance; void *mirror_ob",
    "Mesh": "void *key; void *dvert; void *medge",
    "MPoly": "char flag",
    "Material": "int mode",
    "bProperty": "char *poin",
}
NEW = {
    "ColorManagedDisplaySettings": "char display_device[32]",
    "ArrayModifierData": HEAD + "void *offset_ob; float scale[3]; float merge_dist; int offset_type; int flags;"
    "int count",
    "SubsurfModifierData": HEAD + "short subdivType; short levels",
    "ArmatureModifierData": HEAD + "short deformflag; void *object",
    "WaveModifierData": HEAD + "short flag",
    "MEdge": "int v1; int v2; char crease",
    "Camera": "ID id; char type; char sensor_fit; float lens; float ortho_scale; float sensor_x; float sensor_y",
    "Lamp": "ID id; short type; short falloff_type; float r; float g; float b; float energy; float dist",
    "World": "ID id; float horr; float horg; float horb",
    "Curve": "ID id; char *str; void *vfont; short spacemode; float fsize; float spacing; float wordspace;"
    "float linedist",
    "VFont": "ID id; char name[32]; void *packedfile",
    "Key": "ID id; short type; ListBase block",
    "KeyBlock": "void *next; char name[32]; float curval; void *data",
    "bDeformGroup": "void *next; char name[32]",
    "MDeformVert": "void *dw; int totweight",
    "MDeformWeight": "int def_nr; float weight",
    "bArmature": "ID id; ListBase bonebase",
    "Bone": "void *next; char name[32]; ListBase childbase; float arm_mat[4][4]; float length",
    "bSceneActuator": "short type; void *scene",
    "bMouseActuator": "short type; short flag; int object_axis[2]; float sensitivity[2]; float limit_x[2];"
    "float limit_y[2]",
}
STRUCTS = {name: f"{fields}; {MORE[name]}" if name in MORE else fields for name, fields in CATALOGUE.items()} | NEW
SQUARE = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], [(0, 1, 2, 3)]
CUBE = (
    [(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)],
    [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)],
)


def moved(x, y, z):
    return IDENTITY[:12] + [x, y, z, 1]


def ring_font():
    """A TrueType font whose one letter, O, is a square of side 1 with a round hole, and is followed by a gap of 0.2."""
    points = [(0, 0), (0, 1000), (1000, 1000), (1000, 0), (250, 250), (750, 250), (750, 750), (250, 750)]
    steps = [b[axis] - a[axis] for axis in (0, 1) for a, b in zip([(0, 0), *points], points)]
    glyph = struct.pack(">5h3H8B16h", 2, 0, 0, 1000, 1000, 3, 7, 0, 1, 1, 1, 1, 0, 0, 0, 0, *steps)
    tables = {
        b"cmap": struct.pack(">4HI6H", 0, 1, 3, 1, 12, 6, 12, 0, ord("O"), 1, 1),
        b"glyf": glyph,
        b"head": struct.pack(">I8xI2H16x4h10x", 0x10000, 0x5F0F3CF5, 0, 1000, 0, 0, 1000, 1000),
        b"hhea": struct.pack(">Ih28xH", 0x10000, 1000, 2),
        b"hmtx": struct.pack(">4H", 500, 0, 1200, 0),
        b"loca": struct.pack(">3H", 0, 0, len(glyph) // 2),
        b"maxp": struct.pack(">I3H22x", 0x10000, 2, len(points), 2),
    }
    directory, data = struct.pack(">IH6x", 0x10000, len(tables)), b""
    for tag, table in tables.items():
        directory += struct.pack(">4s4x2I", tag, 12 + 16 * len(tables) + len(data), len(table))
        data += table + bytes(-len(table) % 4)
    return directory + data


class Stage(Writer):
    def __init__(self):
        super().__init__(279, 8, "<", STRUCTS)

    def thing(self, name, loc=(0, 0, 0), **values):
        defaults = {"size": [1, 1, 1], "rotmode": 1, "lay": 1, "parentinv": IDENTITY, "col": [1, 1, 1, 1]}
        return self.named("Object", "OB" + name, **{**defaults, "loc": loc, "obmat": moved(*loc), **values})

    def mesh(self, shape, color=None, shadeless=False, **values):
        points, faces = shape
        polygons = [{"loopstart": 4 * i, "totloop": 4} for i in range(len(faces))]
        if color:
            paint = self.named("Material", "MApaint", **dict(zip("rgb", color)), mode=4 * shadeless)
            values |= {"mat": self.pointers([paint]), "totcol": 1}
        values["mvert"] = self.array("MVert", [{"co": point} for point in points])
        values["mloop"] = self.array("MLoop", [{"v": v} for face in faces for v in face])
        return self.named("Mesh", "MEshape", mpoly=self.array("MPoly", polygons), totpoly=len(faces), **values)

    def solid(self, name, mesh, *modifiers, **values):
        """Each modifier is the start of its struct's name, and its fields."""
        first = 0
        for kind, fields in reversed(modifiers):
            head = {"next": first, "name": kind, "mode": fields.get("mode", 1)}
            first = self.one(kind + "ModifierData", modifier=head, **fields)
        return self.thing(name, type=1, data=mesh, modifiers={"first": first}, **values)

    def camera(self, name="Camera", loc=(0, 0, 10), logic=(), **lens):
        data = self.named("Camera", "CAlens", **{"lens": 32, "sensor_x": 32, **lens})
        return self.thing(name, loc, type=11, data=data, **dict(logic))

    def lamp(self, kind, color, loc=(0, 0, 2)):
        data = self.named("Lamp", "LAlamp", type=kind, **dict(zip("rgb", color)), energy=1, dist=2, falloff_type=1)
        return self.thing("Lamp", loc, type=10, data=data)

    def text(self, words, font=0, align=0, **values):
        layout = {"fsize": 1, "spacing": 1, "wordspace": 1, "linedist": 1, "spacemode": align}
        data = self.named("Curve", "CUwords", str=self.raw(words.encode() + b"\0"), vfont=font, **layout)
        return self.thing("Words", type=4, data=data, **values)

    def font(self, data):
        file = self.one("PackedFile", size=len(data), data=self.raw(data)) if data else 0
        return self.named("VFont", "VFodd", name="//odd.ttf", packedfile=file)

    def keyed(self, *pairs):
        """The bricks by which each key works an actuator, given by its type and data."""
        actuators = self.chain("bActuator", [{"name": key, "type": kind, "data": data} for key, kind, data in pairs])
        gates = [{"name": "And", "totlinks": 1, "links": self.pointers([address])} for address in actuators["all"]]
        controllers = self.chain("bController", gates)
        sensors = [
            {"name": key, "type": 3, "data": self.one("bKeyboardSensor", key=ord(key)), "totlinks": 1}
            | {"links": self.pointers([gate])}
            for (key, *_), gate in zip(pairs, controllers["all"])
        ]
        return {"sensors": self.chain("bSensor", sensors), "controllers": controllers, "actuators": actuators}

    def playing(self, key, *curves):
        """The bricks by which a key plays, over one second, curves with a path, an index, and two values."""
        rows = []
        for path, index, *values in curves:
            keys = [{"vec": [0, 0, 0, frame, value], "ipo": 1} for frame, value in zip((1, 25), values)]
            row = {"bezt": self.array("BezTriple", keys), "totvert": 2, "array_index": index}
            rows.append(row | {"rna_path": self.raw(path.encode() + b"\0")})
        action = self.named("bAction", "ACMove", curves=self.chain("FCurve", rows))
        return self.keyed((key, 15, self.one("bActionActuator", act=action, sta=1, end=25)))

    def scene(self, name, objects, camera=0, sky=(0, 0, 1), size=(200, 100), managed=True, display=""):
        world = self.named("World", "WOsky", horr=sky[0], horg=sky[1], horb=sky[2])
        bases = self.chain("Base", [{"object": address, "lay": 1} for address in [*objects, camera] if address])
        frame = {"xsch": size[0], "ysch": size[1], "color_mgt_flag": int(managed)}
        picture = {"camera": camera, "world": world, "r": frame, "display_settings": {"display_device": display}}
        return self.named("Scene", "SC" + name, base=bases, lay=1, **picture)

    def file(self, *objects, **values):
        return self.finish(self.scene("Stage", objects, **values))


def arm(w):
    """A square at x 1 to 2 on the bone `hand.L`, mirrored onto `hand.R`. The key T turns the first bone a quarter turn
    about Z round its head at (1, 0, 0), and with it Ring, which hangs on its tail."""
    hands = [{"name": f"hand.{side}", "arm_mat": moved(x, 0, 0), "length": 2} for side, x in (("L", 1), ("R", -1))]
    root = {"name": "root", "arm_mat": IDENTITY, "childbase": w.chain("Bone", hands)}
    path, half = 'pose.bones["hand.L"].rotation_quaternion', math.sqrt(0.5)
    logic = w.playing("t", (path, 0, 1, half), (path, 3, 0, half))
    rig = w.thing("Rig", type=25, data=w.named("bArmature", "ARrig", bonebase=w.chain("Bone", [root])), **logic)
    weights = w.array("MDeformVert", [{"dw": w.one("MDeformWeight", def_nr=1, weight=0.5), "totweight": 1}] * 4)
    mesh = w.mesh(([(x + 1, y, z) for x, y, z in SQUARE[0]], SQUARE[1]), dvert=weights)
    groups = w.chain("bDeformGroup", [{"name": name} for name in ("other", "hand.L", "hand.R")])
    modifiers = ("Mirror", {"flag": 8 | 64}), ("Armature", {"deformflag": 1, "object": rig})
    ring = w.thing("Ring", parent=rig, partype=7, parsubstr="hand.L")
    return [rig, w.solid("Hands", mesh, *modifiers, defbase=groups, parent=rig), ring]


def swelling(w):
    """Two squares, by an array, whose shape key `Tall` lifts them by 2 m. It stands at 0.25, and the key S takes it
    to 1."""
    blocks = [
        {"name": name, "curval": value, "data": w.raw(w.pack("12f", *[c for x, y, _ in SQUARE[0] for c in (x, y, z)]))}
        for name, value, z in (("Basis", 0, 0), ("Tall", 0.25, 2))
    ]
    mesh = w.mesh(SQUARE, key=w.named("Key", "KEkey", type=1, block=w.chain("KeyBlock", blocks)))
    array = "Array", {"scale": [1, 0, 0], "offset_type": 2, "count": 2}
    return w.solid("Sheet", mesh, array, **w.playing("s", ('key_blocks["Tall"].value', 0, 0, 1)))


def game(w, *more):
    """A menu, whose key N starts a level with a green sky. There O lays a red square over the top right quarter of
    the picture, X takes it off, P and U suspend and resume it, and R restarts the level. M moves that square."""
    slide = w.keyed(("m", 0, w.one("bObjectActuator", dloc=[1, 0, 0])))
    badge = w.solid("Badge", w.mesh(SQUARE, (1, 0, 0)), size=[2, 1, 1], **slide)
    hud = w.scene("Hud", [badge], w.camera("Flat", type=1, ortho_scale=4))
    orders = [(key, 11, w.one("bSceneActuator", type=kind, scene=hud)) for key, kind in zip("oxpur", (3, 5, 6, 7, 0))]
    eye = w.camera("Eye", (30, 0, 5), w.keyed(*orders, ("w", 0, w.one("bObjectActuator", dloc=[1, 0, 0]))))
    wall = w.solid("Wall", w.mesh(CUBE, (1, 1, 0), shadeless=True), loc=(31, 1, 2))
    level = w.scene("Level", [wall], eye, sky=(0, 1, 0))
    start = w.thing("Start", **w.keyed(("n", 11, w.one("bSceneActuator", type=1, scene=level))))
    return w.file(start, *more, camera=w.camera())


def everything():
    w = Stage()
    creased = w.mesh(CUBE, medge=w.array("MEdge", [{"v1": 0, "v2": 1, "crease": 100}]))
    row = {"scale": [0, 1, 0], "offset_type": 2, "count": 2, "flags": 1, "merge_dist": 0.01}
    ball = w.solid("Ball", creased, ("Subsurf", {"levels": 1}), ("Array", row))
    look = w.one("bMouseActuator", type=1, flag=6, object_axis=[2, 0], sensitivity=[2, 2])
    number = w.chain("bProperty", [{"name": "Text", "type": 1}])
    count = w.one("bPropertyActuator", type=1, name="Text", value="1")
    score = w.text("0", w.font(ring_font()), prop=number, **w.keyed(("l", 25, look), ("c", 6, count)))
    title = w.text("O\nO O", w.font(ring_font()), 1)
    return game(w, *arm(w), swelling(w), ball, score, title, w.lamp(0, (1, 1, 1)))


SAMPLE = Path(__file__).resolve().parents[1] / "data" / "bricks" / "stage-279.blend"

if __name__ == "__main__":
    SAMPLE.write_bytes(everything())
