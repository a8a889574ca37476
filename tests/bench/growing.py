"""Inputs that grow in one way each. A function writes n of its things into a folder, and returns the main file.

`vary()` seeds where the things stand, and how their numbers are spelt.
"""

import dataclasses
import io
import itertools
import math
import random
import shutil
import struct

import blend_writer
import bombs
import rows_routes
from harness import DATA
from PIL import Image

CUBE = "CreateMeshBuilder\nCube, 0.5\n"
IDENTITY = "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1"
TRIANGLE = "NumVerts: 3 0 0 0 0 0 0 1 0 0 1 0 0 1 0 0 1"
INPUTS = {}
DICE = random.Random(0)


@dataclasses.dataclass
class Input:
    write: object
    usual: int
    things: str
    saved_as: tuple  # the formats that it also stands for, once simbake has converted it


def vary(seed):
    DICE.seed(seed)


def grows(usual, things, saved_as=""):
    def register(function):
        INPUTS[function.__name__] = Input(function, usual, things, tuple(saved_as.split()))
        return function

    return register


def write(folder, name, *parts):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text("".join(itertools.chain(*([p] if isinstance(p, str) else p for p in parts))))
    return name


def place(i, separator=", "):
    return separator.join(f"{x + DICE.random():.{DICE.randint(2, 7)}f}" for x in (i % 100 * 3, 0, i // 100 * 3))


def colour(i):
    return i % 256, i // 256 % 256, 99


def write_images(folder, n):
    for i in range(n):
        file = io.BytesIO()
        Image.new("RGB", (4, 4), colour(i)).save(file, "BMP")
        (folder / f"Image{i}.bmp").write_bytes(file.getvalue())


def moving(folder, formulas, key="RotateYFunction"):
    write(folder, "cube.csv", CUBE)
    objects = (f"[Object]\nPosition = {place(i)}\nStates = cube.csv\n{key} = {f}\n" for i, f in enumerate(formulas))
    return write(folder, "a.animated", objects)


# ---- OpenBVE and DirectX


@grows(30_000, "triangles", saved_as="b3d x t3d e3d glb sbpk obj stl fbx dae")
def triangles(folder, n):
    side = math.isqrt(n // 2)
    points = itertools.product(range(side + 1), repeat=2)
    corners = (row * (side + 1) + column for row in range(side) for column in range(side))
    wave, decimals = DICE.uniform(3, 9), DICE.randint(3, 7)
    vertices = (f"AddVertex, {x}, {math.sin(x / wave) * math.cos(z / 5):.{decimals}f}, {z}\n" for x, z in points)
    faces = (f"AddFace, {c}, {c + 1}, {c + side + 2}\nAddFace, {c}, {c + side + 2}, {c + side + 1}\n" for c in corners)
    return write(folder, "a.csv", "CreateMeshBuilder\n", vertices, faces)


@grows(2000, "mesh builders, each of which moves all before it")
def builders(folder, n):
    return write(folder, "a.csv", (CUBE + "TranslateAll, 1, 0, 0\nSetColorAll, 9, 9, 9\n") * n)


@grows(2000, "transforms of one mesh builder that goes on growing")
def transforms(folder, n):
    return write(folder, "a.csv", CUBE, "Cube, 1\nTranslate, 3, 0, 0\nSetColor, 9, 9, 9\n" * n)


@grows(2000, "materials")
def materials(folder, n):
    parts = (f"{CUBE}Translate, {place(i)}\nSetColor, {str(colour(i))[1:-1]}\n" for i in range(n))
    return write(folder, "a.csv", parts)


@grows(500, "images, each named in the wrong case")
def images(folder, n):
    write_images(folder, n)
    return write(folder, "a.csv", (f"{CUBE}Translate, {place(i)}\nLoadTexture, image{i}.BMP\n" for i in range(n)))


@grows(2000, "missing images and unknown commands")
def diagnostics(folder, n):
    write_images(folder, n // 10)
    return write(folder, "a.csv", (f"{CUBE}LoadTexture, lost{i}.png\nCommand{i}\n" for i in range(n)))


@grows(1000, "objects that move", saved_as="t3d e3d glb sbpk")
def objects(folder, n):
    kinds = "time * {}", "leftDoors * {}", "value + delta * speed / {}", "floor[mod[time, 60]] * 0.1047 + {}"
    return moving(folder, (kinds[i % 4].format(1 + i % 40) for i in range(n)))


@grows(200, "clocks, each with a period of its own")
def periods(folder, n):
    return moving(folder, (f"sin[time / {1 + i / 100}]" for i in range(n)))


@grows(200, "inputs")
def inputs(folder, n):
    return moving(folder, (f"leftDoors[{i}]" for i in range(n)))


@grows(2000, "terms of one formula")
def terms(folder, n):
    return moving(folder, ["+".join(f"sin[speed * {i} + time]" for i in range(n))])


@grows(2000, "terms of a formula of time alone")
def clock_terms(folder, n):
    return moving(folder, ["+".join(f"(mod[time, 60] > {i * 60 / n:.6f})" for i in range(n))])


@grows(2000, "states of one object")
def states(folder, n):
    names = [write(folder, f"s{i}.csv", CUBE, f"Translate, {place(i)}\n") for i in range(n)]
    return write(folder, "a.animated", f"[Object]\nStates = {', '.join(names)}\nStateFunction = mod[floor[time], {n}]")


@grows(1000, "included files")
def includes(folder, n):
    for i in range(n):
        write(folder, f"parts/{i}.csv", CUBE, f"Translate, {place(i)}\n")
        write(folder, f"parts/{i}.animated", f"[Object]\nStates = {i}.csv\nRotateYFunction = time\n")
    return write(folder, "a.animated", "[Include]\n", (f"parts/{i}.animated\n" for i in range(n)))


@grows(10_000, "nodes, in includes that nest")
def nested(folder, n):
    write(folder, "cube.csv", CUBE)
    write(folder, "0.animated", (f"[Object]\nPosition = {place(i)}\nStates = cube.csv\n" for i in range(n // 1000)))
    for level in range(1, 4):
        parts = (f"[Include]\n{level - 1}.animated\nPosition = {place(i * 10**level)}\n" for i in range(10))
        write(folder, f"{level}.animated", parts)
    return "3.animated"


@grows(200, "blocks of a route")
def route(folder, n):
    shutil.copytree(DATA / "openbve" / "routes", folder, dirs_exist_ok=True)
    return write(folder, "Railway/Route/a.csv", (line + "\n" for line in rows_routes.commands(n // 40)))


@grows(10, "cars of a train")
def cars(folder, n):
    shutil.copytree(DATA / "openbve" / "animated", folder, dirs_exist_ok=True)
    sections = (f"[Car{i}]\nObject = include.animated\nLength = {DICE.uniform(15, 25):.1f}\n" for i in range(n))
    write(folder, "train.dat", f"BVE2000000\n#CAR\n40\n{n}\n30\n0\n20\n1\n")
    return write(folder, "extensions.cfg", sections)


@grows(1000, "assets in one folder")
def assets(folder, n):
    write_images(folder, 10)
    for i in range(n):
        write(folder, f"{i}.csv", CUBE, f"Translate, {place(i)}\nLoadTexture, image{i % 10}.BMP\n")
    return "."


@grows(2000, "frames of a `.x` file, one inside another")
def frames(folder, n):
    mesh = "Mesh { 3; 0;0;0;, 1;0;0;, 0;1;0;; 1; 3;0,1,2;; }"
    return write(folder, "a.x", "xof 0303txt 0032\n", f"Frame same {{ {mesh}\n" * n, "}" * n)


@grows(2000, "corners of one concave face")
def corners(folder, n):
    reach = ((10 + i % 2, 2 * math.pi * i / n) for i in range(n))
    vertices = (f"AddVertex, {r * math.cos(a):.6f}, 0, {r * math.sin(a):.6f}\n" for r, a in reach)
    return write(folder, "a.csv", "CreateMeshBuilder\n", vertices, f"AddFace, {', '.join(map(str, range(n)))}\n")


@grows(2000, "members of one input, and formulas that choose among them")
def members(folder, n):
    return moving(folder, (f"pluginState[{i}] + pluginState[speed]" for i in range(n)))


@grows(2000, "sounds")
def sounds(folder, n):
    shutil.copy(DATA / "openbve/animated/parts/click.wav", folder)
    heard = "section > 0\n[StateChangeSound]\nFileName = click.wav\n[Sound]\nFileName = click.wav"
    return moving(folder, [heard] * n, "StateFunction")


# ---- MaSzyna and networks


def submodel(name, parent="none", anim="false"):
    return f"Parent: {parent} Type: Mesh Name: {name} Anim: {anim} Map: none Transform: {IDENTITY} {TRIANGLE}\n"


def scenery(folder, statements):
    for name in "models", "dynamic":
        shutil.copytree(DATA / "maszyna" / name, folder / name)
    return write(folder, "scenery/a.scn", (statement + "\n" for statement in statements))


def model(i, file, name=None):
    return f"node -1 0 {name or f'm{i}'} model {place(i, ' ')} {i * 7 % 360} {file}.t3d none endmodel"


@grows(2000, "submodels of one name")
def equal_names(folder, n):
    return write(folder, "a.t3d", submodel("same"), submodel("same", "same", "seconds") * n)


@grows(2000, "submodels, one below another")
def chain(folder, n):
    return write(folder, "a.t3d", (submodel(f"s{i}", f"s{i - 1}" if i else "none") for i in range(n)))


@grows(2000, "smooth triangles round one point")
def fan(folder, n):
    faces = (f"{1 << i % 30} 0 1 0 0 0 {i} 0 1 0 0 {i + 1} 0 {i % 3} 0 0\n" for i in range(n))
    return write(folder, "a.t3d", submodel("fan").replace(TRIANGLE, f"NumVerts: {3 * n}"), faces)


@grows(2000, "patches of terrain")
def terrain(folder, n):
    patch = "node {1} 0 none triangles t{2} {0} 0 1 0 0 0 end 1 0 0 0 1 0 0 0 end 0 0 1 0 1 0 0 0 endtri"
    return scenery(folder, (patch.format(place(i, " "), 100 + i % 7, i // 10) for i in range(n)))


@grows(2000, "tracks that all meet at one point")
def star(folder, n):
    track = "node -1 0 t{0} track normal 0 1.435 0 0 0 0 flat unvis 0 0 0 0 0 0 0 0 0 0 {0} 0 50 0 0 endtrack"
    return scenery(folder, map(track.format, range(n)))


@grows(1000, "switches in a row, each with an event")
def switches(folder, n):
    def statements(i):
        look, (a, b, c) = "0 1.435 0 0 0 0 flat unvis", (f"0 0 {40 * i + z} 0" for z in (0, 20, 40))
        yield f"node -1 0 s{i} track switch {look} {a} 0 0 0 0 0 0 {b} 0 {a} 0 0 0 0 0 0 3{b[1:]} 0 endtrack"
        yield f"node -1 0 t{i} track normal {look} {b} 0 0 0 0 0 0 {c} 0 event2 e{i} endtrack"
        yield f"event e{i} switch 0 s{i} 1 endevent"

    return scenery(folder, itertools.chain.from_iterable(map(statements, range(n))))


@grows(5000, "placed models")
def placements(folder, n):
    return scenery(folder, (model(i, "clock_jump" if i % 50 == 0 else "lod", "same") for i in range(n)))


@grows(500, "different models")
def models(folder, n):
    for i in range(n):
        write(folder, f"models/own{i}.t3d", submodel(f"s{i}", anim="seconds"))
    return write(folder, "scenery/a.scn", (model(i, f"own{i}") + "\n" for i in range(n)))


@grows(200, "semaphores and signals with events")
def events(folder, n):
    def statements(i):
        yield model(2 * i, "semaphore")
        yield model(2 * i + 1, "signal")
        yield f"event up{i} animation 0 m{2 * i} rotate arm 0 -45 0 30 endevent"
        yield f"event go{i} lights 0 m{2 * i + 1} 0 1 endevent"
        yield f"node -1 0 c{i} memcell 0 0 0 stop 0 0 none endmemcell"
        yield f"event all{i} multiple 1 c{i} up{i} go{i} all{i + 1} condition memcompare stop * * endevent"

    return scenery(folder, itertools.chain.from_iterable(map(statements, range(n))))


@grows(1000, "events that move one part")
def rivals(folder, n):
    turns = (f"event e{i} animation 0 m0 rotate arm 0 {-i / n * 45} 0 90 endevent" for i in range(n))
    return scenery(folder, [model(0, "semaphore"), *turns])


@grows(2000, "tracks with rails, and a train on every hundredth")
def tracks(folder, n):
    curves, radius = 100, 300
    control = radius * 4 / 3 * math.tan(math.pi / curves / 2)

    def statements(i):
        ring, curve = divmod(i, curves)
        ends, controls = [], []
        for step, sign in (curve, 1), (curve + 1, -1):
            sine, cosine = math.sin(2 * math.pi * step / curves), math.cos(2 * math.pi * step / curves)
            ends.append(f"{ring % 32 * 700 + radius * sine:.3f} 0 {ring // 32 * 700 + radius * cosine:.3f} 0")
            controls.append(f"{sign * control * cosine:.3f} 0 {-sign * control * sine:.3f}")
        path = f"{ends[0]} {' '.join(controls)} {ends[1]} 0"
        yield f"node -1 0 t{i} track normal 0 1.435 0 0 0 0 flat vis none 4 none 0.2 0.5 1 {path} endtrack"
        if not curve:
            wagon = f"node -1 0 w{ring} dynamic demo/wagon paint wagon 0 nobody 3 0 enddynamic"
            yield f"trainset none t{i} 10 60 {wagon} endtrainset"

    return scenery(folder, itertools.chain.from_iterable(map(statements, range(n))))


@grows(2000, "points of a path network, with a siding at every tenth")
def points(folder, n):
    forks = range(5, n - 5, 10)
    write(folder, "a.pnt", (f"{3 * i} 0 0\n" for i in range(n)), (f"{3 * i + 3} 2 0\n" for i in forks))
    sidings = [f"2\n{at + 1} {n + 1 + i}\n" for i, at in enumerate(forks)]
    write(folder, "a.str", f"{1 + len(forks)}\n{n}\n", (f"{i + 1} " for i in range(n)), "\n", sidings)
    write(folder, "a.arr", f"{len(forks)}\n", (f"{at} {at + 1} 2 {at + 2} {n + 1 + i}\n" for i, at in enumerate(forks)))
    return "a.pnt"


# ---- Bricks, Homeworld and glTF


@grows(300, "objects with bricks")
def bricks(folder, n):
    write(folder, "cube.csv", CUBE)
    logic = (
        '<object name="o{0}" asset="cube.csv" position="{1}"><sensors><delay name="due" delay="{2}" repeat="true"/>'
        '<message name="told" subject="s{0}"/></sensors><controllers><or sensors="due told" actuators="go tell"/>'
        '</controllers><actuators><motion name="go" turn="0 1 0"/><message name="tell" subject="s{3}"/></actuators>'
        "</object>"
    )
    things = (logic.format(i, place(i, " "), 30 + i % 30, i + 1) for i in range(n))
    return write(folder, "a.bricks", '<bricks version="1">', things, "</bricks>")


@grows(500, "bricks and properties of one object")
def logic(folder, n):
    lists = {
        "sensors": '<property name="s{0}" property="p{0}" test="less" value="9"/>',
        "controllers": '<and sensors="s{0}" actuators="a{0}"/>',
        "actuators": '<property name="a{0}" property="p{0}" mode="add" value="1"/>',
    }
    inside = [f'<property name="p{i}" type="int" value="0"/>' for i in range(n)]
    inside += [f"<{tag}>{''.join(map(brick.format, range(n)))}</{tag}>" for tag, brick in lists.items()]
    return write(folder, "a.bricks", '<bricks version="1"><object name="a">', inside, "</object></bricks>")


@grows(1000, "inputs of one placed asset, each bound and watched")
def bindings(folder, n):
    inputs(folder, n)
    bound = (f'<input name="leftDoors[{i}]" value="\'a/leftDoors[{(i + 1) % n}]\' + speed"/>' for i in range(n))
    start = '<bricks version="1"><object name="a" asset="a.animated">'
    return write(folder, "a.bricks", start, bound, "</object></bricks>")


@grows(300, "objects of a `.blend` file")
def blend(folder, n):
    w = blend_writer.Writer(279, 8, "<")
    mesh, turn = blend_writer.slab(w), w.one("bObjectActuator", flag=8, drot=[0, 0, 0.03])
    looks = ({"data": mesh, "loc": [3 * i, 0, 0], **blend_writer.wired(w, 167, [(0, turn)])} for i in range(n))
    bases = [{"object": blend_writer.thing(w, "Same", type=1, **look), "lay": 1} for look in looks]
    (folder / "a.blend").write_bytes(w.finish(w.named("Scene", "SCYard", base=w.chain("Base", bases), lay=1)))
    return "a.blend"


@grows(300, "joints of a ship, each with a curve")
def joints(folder, n):
    keys = '<source id="s"><float_array>0 1 2</float_array></source>'
    keys += '<sampler id="p"><input semantic="INPUT" source="#s"/><input semantic="OUTPUT" source="#s"/></sampler>'
    channels = (f'<channel source="#p" target="j{i}/translate.X"/>' for i in range(n))
    nodes = (f'<node id="j{i}" name="JNT[j{i}]"/>' for i in range(n))
    scene = '<library_visual_scenes><visual_scene><node name="ANIM[Open]_ST[0]_EN[2]"/><node name="ROOT_LOD[0]">'
    end = "</node></visual_scene></library_visual_scenes></COLLADA>"
    write(folder, "a.madState", 'function A_Open_OnSet(ship) startAnim(ship, "Open") end')
    animations = "<library_animations>", keys, channels, "</library_animations>"
    return write(folder, "a.dae", "<COLLADA>", *animations, scene, nodes, end)


@grows(100, "states of a ship's script")
def handlers(folder, n):
    handler = 'function A_S{0}_OnSet(ship) startAnim(ship, "c{0:04}") end\n'
    (folder / "a.mad").write_bytes(bombs.mad(clips=n))
    return write(folder, "a.madState", map(handler.format, range(n)))


def gltf(folder, nodes, **parts):
    floats = struct.pack("<9f", 0, 1, 2, 1, 0, 0, 0, 1, 0)
    accessors = [{"bufferView": 0, "componentType": 5126, "type": kind, "count": 3} for kind in ("VEC3", "SCALAR")]
    meshes = [{"primitives": [{"attributes": {"POSITION": 0}}]}]
    return write(folder, "a.gltf", bombs.gltf(floats, accessors=accessors, meshes=meshes, nodes=nodes, **parts))


def slide(*nodes):
    channels = [{"sampler": 0, "target": {"node": node, "path": "translation"}} for node in nodes]
    return {"samplers": [{"input": 1, "output": 0}], "channels": channels}


@grows(5000, "nodes of a glTF file")
def nodes(folder, n):
    return gltf(folder, [{"name": "same", "mesh": 0, "translation": [i % 100, 0, i // 100]} for i in range(n)])


@grows(100, "clips of a glTF file, each for its own node")
def clips(folder, n):
    return gltf(folder, [{"mesh": 0}] * n, animations=[slide(i) for i in range(n)])


@grows(100, "clips of a glTF file, all for one node")
def takes(folder, n):
    return gltf(folder, [{"mesh": 0}], animations=[slide(0)] * n)
