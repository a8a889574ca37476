"""Passes every limit of docs/limits.md with the real programs, under caps on memory and processor time.

The caps are far above what a refusal takes, and far below what doing as the file asks would.
"""

import io
import json
import re
import resource
import struct
import unittest
import zipfile

import blend_stage
import bombs
from bombs import BILLION, GIB, MIB
from player_support import NO_DISPLAY
from support import BIN, DATA, ROOT, CliTest

MILLION = 10**6
# A sanitizer reserves terabytes of addresses, so there only the time has a cap.
SANITIZED = re.search(rb"__[at]san_init", (BIN / "simbake").read_bytes())
CAP_BYTES, CAP_SECONDS = 768 * MIB, 300 if SANITIZED else 30
REACHED = set()  # the limits that the programs have reported
CUBE = "CreateMeshBuilder\nCube, 1\n"
SUBMODEL = "Parent: none Type: Mesh Name: a Map: none Transform: 1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1 NumVerts: {} "


def set_caps():
    resource.setrlimit(resource.RLIMIT_CPU, (CAP_SECONDS, CAP_SECONDS))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))


def bricks(*objects):
    return f'<bricks version="1">{"".join(objects)}</bricks>'


def nested(before, middle, after, depth=MILLION):
    return before * depth + middle + after * depth


class CappedTest(CliTest):
    def run_program(self, program, *arguments, **options):
        result = super().run_program(program, *arguments, preexec_fn=set_caps, **options)
        self.assertNotRegex(result.stderr, r"\[(out-of-memory|internal)]")
        REACHED.update(re.findall(r"SB_LIMIT_\w+", result.stdout + result.stderr))
        return result

    def assert_says(self, words, *arguments, status=1):
        """A status of 0 is for a part that is refused while the rest loads."""
        with self.subTest(words=words, arguments=[str(argument)[:40] for argument in arguments]):
            self.assertIn(words, self.simbake(*arguments, status=status).stderr[-4000:])
            self.assertFalse(status and list(self.folder.glob("out.*")))

    def assert_refused(self, words, name, content, *flags, status=1):
        self.write(name, content)
        self.assert_says(words, "convert", name, "out.sbpk", *flags, status=status)
        (self.folder / "out.sbpk").unlink(missing_ok=True)


class Coverage(CliTest):
    def test_every_limit_has_been_reached(self):
        self.assertEqual(REACHED, set(re.findall(r"SB_LIMIT_\w+", (ROOT / "docs/limits.md").read_text())))


def load_tests(loader, suites, pattern):
    """Coverage judges what the other tests have seen, so it runs last."""
    return loader.suiteClass(sorted(suites, key=lambda suite: any(isinstance(test, Coverage) for test in suite)))


class Includes(CappedTest):
    # How a file of each format names another.
    FORMS = {
        "animated": lambda names: "[Include]\n" + "\n".join(names),
        "scn": lambda names: "".join(f"include {name} end\n" for name in names),
        "t3d": lambda names: "".join(f"include {name} end\n" for name in names),
        "bricks": lambda names: bricks(*(f'<object name="o{i}" asset="{name}"/>' for i, name in enumerate(names))),
        "x": lambda names: "".join(names[:1]),
    }

    def write_chain(self, extension, depth, fan=1, last=()):
        for level in range(depth + 1):
            names = [f"{level + 1}.{extension}"] * fan if level < depth else last
            self.write(f"{level}.{extension}", self.FORMS[extension](names))
        return f"0.{extension}"

    def test_depth(self):
        for extension in self.FORMS:
            self.assert_says("SB_LIMIT_INCLUDE_DEPTH", "convert", self.write_chain(extension, 100), "out.sbpk")
        self.assert_refused("SB_LIMIT_INCLUDE_DEPTH", "a.gltf", bombs.gltf_of_placements(100, 1))
        self.assert_refused("SB_LIMIT_INCLUDE_DEPTH", "a.sbpk", bombs.package(bombs.scene_of_placements(100, 1)))

    def test_depth_that_comes_from_files_read_before(self):
        self.write_chain("bricks", 100)
        self.assert_refused("SB_LIMIT_INCLUDE_DEPTH", "a.bricks", self.FORMS["bricks"](["50.bricks", "0.bricks"]))

    def test_cycles(self):
        for extension in self.FORMS:
            first = self.write_chain(extension, 3, fan=4, last=[f"1.{extension}"])
            self.assert_says("[include-cycle]", "convert", first, "out.sbpk")
        self.write("0.bricks", self.FORMS["bricks"](["0.animated"]))
        self.assert_refused("[include-cycle]", "0.animated", self.FORMS["animated"](["0.bricks"]))

    def test_fan_out(self):
        self.write("0.gltf", bombs.gltf_of_placements(40, 2))
        self.write("0.sbpk", bombs.package(bombs.scene_of_placements(40, 2)))
        sources = [self.write_chain(extension, 40, fan=2) for extension in self.FORMS if extension != "x"]
        for source in [*sources, "0.gltf", "0.sbpk"]:
            for output in "out.sbpk", "out.glb", "out.animated", "out.t3d", "out.csv":
                self.assert_says("SB_LIMIT_NODES", "convert", source, output)
            self.assert_says("SB_LIMIT_NODES", "info", source)
            self.assert_says("SB_LIMIT_NODES", "check", source)
            self.assert_says("SB_LIMIT_NODES", "bake", source, "-o", "out.sbpk")
            self.assert_says("SB_LIMIT_NODES", "trace", source, "--events")
        self.assert_refused("SB_LIMIT_BRICK_OBJECTS", "a.blend", bombs.blend_of_groups(12, 10))

    def test_links_that_lead_back_into_their_folder(self):
        self.write("in/parts/cube.csv", CUBE)
        self.write("elsewhere/other.csv", CUBE)
        for name, target in ("a", "."), ("b", "."), ("c", "parts"), ("linked", "../elsewhere"), ("parts/up", ".."):
            (self.folder / "in" / name).symlink_to(target)
        self.simbake("bake", "in", "-o", "out.sbpk")
        assets = json.loads(self.simbake("info", "out.sbpk", "--json").stdout)["assets"]
        self.assertEqual(assets, ["linked/other.csv", "parts/cube.csv"])
        self.assertIn("checked 2 assets", self.simbake("check", "in").stdout)

    def test_many_copies_of_a_large_model(self):
        self.write("models/large.t3d", SUBMODEL.format(0) * 5000)
        placed = "node -1 0 none model 0 0 0 0 large.t3d none endmodel\n"
        self.assert_refused("SB_LIMIT_NODES", "scenery/a.scn", placed * 5000)

    def test_many_copies_of_a_long_text(self):
        self.write("long.inc", f"// {'x' * MIB}\n")
        self.assert_refused("SB_LIMIT_FILE_BYTES", "a.scn", "include long.inc end\n" * 100_000)

    def test_values_that_double(self):
        for level in range(60):
            self.write(f"{level}.inc", f"include {level + 1}.inc (p1)(p1) end")
        self.assert_refused("SB_LIMIT_PARAMETER_BYTES", "a.scn", "include 0.inc x end")
        doubled = "".join(f'<variable name="v{i + 1}" default="${{v{i}}}${{v{i}}}"/>' for i in range(60))
        doubled += '<source id="all" root="${v60}"/><convert from="all" to="out" format="glb"/>'
        self.write("a.xml", f'<pipeline version="1" name="a"><variable name="v0" default="x"/>{doubled}</pipeline>')
        self.assert_says("SB_LIMIT_PARAMETER_BYTES", "build", "a.xml")
        entities = "".join(f'<!ENTITY e{i + 1} "&e{i};&e{i};">' for i in range(60))
        laughs = f'<!DOCTYPE bricks [<!ENTITY e0 "x">{entities}]>' + bricks('<object name="&e60;"/>')
        self.assert_refused("declares the entity", "a.bricks", laughs)

    def test_state_of_many_scripts(self):
        self.write("ship.madState", "function SHIP_Open_OnSet(ship) kept = {} end")
        ships = self.FORMS["bricks"](["ship.madState"] * 1000)
        self.assert_says("SB_LIMIT_INSTANCE_BYTES", "trace", self.write("fleet.bricks", ships), "--events")

    def test_the_frames_of_a_panel(self):
        header = struct.pack("<3B9x2H2B", 0, 0, 3, 1, 16384, 8, 0)
        self.write("strip.tga", header + bytes(16384))
        counter = "[DigitalNumber]\nSubject = kmph\nDaytimeImage = strip.tga\nInterval = 1\n"
        self.assert_refused("SB_LIMIT_PANEL_SHAPES", "panel2.cfg", "[This]\n" + counter * 10000)

    def test_the_frames_of_an_animated_image(self):
        still = (DATA / "images/plain.gif").read_bytes()
        frame = bytes.fromhex("2c 0000 0000 0100 0100 00 02 02 4401 00")
        self.write("a.gif", still[:-1] + frame * MILLION + still[-1:])
        self.assert_refused("SB_LIMIT_ANIMATION_TEXELS", "a.csv", CUBE + "LoadTexture, a.gif", status=0)

    def test_the_frames_of_a_sound(self):
        flac = (DATA / "sounds/tone.flac").read_bytes()
        self.write("a.flac", flac[:22] + struct.pack(">I", BILLION) + flac[26:])
        self.write("a.csv", CUBE)
        humming = "[Include]\na.csv\n[Sound]\nFileName = a.flac"
        self.assert_refused("SB_LIMIT_SOUND_FRAMES", "a.animated", humming, status=0)

    def test_cars(self):
        self.write("car.csv", CUBE)
        self.write("train.xml", f"<openBVE><Train>{'<Car><Object>car.csv</Object></Car>' * 5000}</Train></openBVE>")
        self.assert_says("SB_LIMIT_CARS", "info", "train.xml", status=0)
        self.write("other/extensions.cfg", f"[Car0]\nObject = ../car.csv\n[Car{BILLION}]\nObject = ../car.csv\n")
        self.assert_says("SB_LIMIT_CARS", "info", "other/extensions.cfg", status=0)
        cars = (f'<object name="car{i + 1}" asset="car.csv" position="0 0 {3 * i}"/>' for i in range(5000))
        self.assert_says("SB_LIMIT_CARS", "convert", self.write("a.bricks", bricks(*cars)), "long/extensions.cfg")


class Routes(CappedTest):
    def assert_route_refused(self, words, text):
        self.assert_refused(words, "Railway/Route/a.csv", f"With Track\n0, .Curve 0\n{text}")

    def test_text_that_doubles(self):
        self.assert_route_refused("SB_LIMIT_ROUTE_TEXT_BYTES", "$Sub(0) = x\n" + "$Sub(0) = $Sub(0)$Sub(0)\n" * 60)
        for level in range(40):
            self.write(f"Railway/Route/{level}.txt", f"$Include({level + 1}.txt)\n" * 2)
        self.write("Railway/Route/40.txt", ".Curve 0\n" * 100)
        self.assert_route_refused("SB_LIMIT_ROUTE_TEXT_BYTES", "$Include(0.txt)")
        self.write("Railway/Route/40.txt", "")
        self.assert_route_refused("SB_LIMIT_ROUTE_INCLUDES", "$Include(0.txt)")

    def test_a_line_that_is_too_long_or_too_wide(self):
        self.assert_route_refused("SB_LIMIT_ROUTE_BLOCKS", "90000000, .Curve 0")
        rails = "".join(f".Rail {number}; 4\n" for number in range(1, 1000))
        self.assert_route_refused("SB_LIMIT_ROUTE_OBJECTS", f"{rails}9000000, .Curve 0")

    def test_a_way_that_is_too_long_to_write(self):
        self.write("line.pnt", "0 0 0\n0 0 1\n" + "9e4 0 0\n-9e4 1 0\n0 9e4 0\n" * 100)
        self.write("line.str", "1 302 " + " ".join(map(str, range(1, 303))))
        for output in ("scenery/out.scn", "Railway/Route/out.csv"):
            self.assert_says("SB_LIMIT_TRACK_PIECES", "convert", "line.pnt", output, "--option", "track-mesh=off")

    def test_a_large_crack_of_many_widths(self):
        corners = "".join(f"AddVertex, {x}, 0, {z}\n" for x, z in ((2, 0), (2, 25), (1, 25), (1, 0)))
        self.write("Railway/Object/a.csv", f"CreateMeshBuilder\n{corners}" + "AddFace, 0, 1, 2\n" * 10000)
        cracks = "".join(f"{25 * block}, .Rail 1; {4 + block}, .Crack 0; 1\n" for block in range(600))
        self.assert_route_refused("SB_LIMIT_STRETCHED_TRIANGLES",
                                  f"Structure.CrackL(0) a.csv, Structure.CrackR(0) a.csv\n{cracks}")


class Claims(CappedTest):
    def test_a_billion_vertices_that_are_not_there(self):
        ply = f"ply\nformat binary_little_endian 1.0\nelement vertex {BILLION}\nproperty float x\nend_header\n"
        for name, content, words, status in (
            ("a.e3d", bombs.e3d(BILLION), f"wants {BILLION} vertices", 1),
            ("a.t3d", SUBMODEL.format(BILLION - 1) + "0 1 2 3 4 5", "[cut-short]", 1),
            ("text.x", f"xof 0303txt 0032 Mesh {{ {BILLION}; 0;0;0;", "[cut-short]", 1),
            ("count.x", bombs.x_binary(BILLION, 9), "[cut-short]", 1),
            ("list.x", bombs.x_binary(BILLION, 3 * BILLION), "[cut-short]", 1),
            ("a.hod", bombs.hod(BILLION), "'BMSH' is damaged", 0),
            ("keys.mad", bombs.mad(curves=1, keys=BILLION), "counts do not agree", 1),
            ("curves.mad", bombs.mad(curves=BILLION), "counts do not agree", 1),
            ("a.blend", bombs.blend_of_faces(BILLION), "[damaged]", 1),
            ("a.sbpk", bombs.package(bombs.scene_of_nodes(BILLION, 3)), "[damaged]", 1),
            ("a.stl", bytes(80) + struct.pack("<I", BILLION) + bytes(50), "Assimp", 1),
            ("a.ply", ply.encode() + bytes(12), "Assimp", 1),
        ):
            self.assert_refused(words, name, content, status=status)

    def test_a_ship_whose_materials_combine_every_texture_with_every_other(self):
        self.assert_refused("SB_LIMIT_SHIP_TEXELS", "a.hod", bombs.hod_of_materials(2048, 16))

    def test_gltf_accessors(self):
        points = {"componentType": 5126, "type": "VEC3", "count": BILLION}
        parts = {"nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}]}
        stored = bombs.gltf(bytes(36), accessors=[{**points, "bufferView": 0}], **parts)
        self.assert_refused("does not lie in its buffer view", "a.glb", bombs.glb(stored), status=0)
        self.assert_refused("SB_LIMIT_GENERATED_TRIANGLES", "a.glb", bombs.glb(bombs.gltf(accessors=[points], **parts)))

    def test_nodes_that_pack_into_nothing(self):
        scene = bombs.scene_of_nodes(50 * MILLION, 50 * MILLION)
        self.assert_refused("SB_LIMIT_INSTANCE_BYTES", "a.sbpk", bombs.package(scene))

    def test_worlds_that_pack_into_nothing(self):
        self.assert_refused("SB_LIMIT_INSTANCE_BYTES", "a.sbpk", bombs.world_of_cells(10_000, MIB, 1))
        self.assert_refused("SB_LIMIT_NODES", "a.sbpk", bombs.world_of_cells(1, 1, 100 * MILLION))

    @unittest.skipUnless((BIN / "simplay").exists(), "this build has no player")
    def test_a_cell_that_would_draw_too_much(self):
        self.write("a.sbpk", bombs.world_of_one_cell(128, 80_000))
        result = self.run_program("simplay", "a.sbpk", "--screenshot", "a.png", env=NO_DISPLAY, status=1)
        self.assertIn("nodes in one cell (SB_LIMIT_NODES)", result.stderr)

    def test_a_pool_that_is_not_there(self):
        pool = bombs.iff(b"POOL", struct.pack("<3I", 3518, 8, 4 * BILLION) + bytes(24))
        self.assert_refused("'POOL' is damaged", "a.hod", bombs.hod_of(pool))

    def test_generated_triangles(self):
        self.assert_refused("SB_LIMIT_GENERATED_TRIANGLES", "a.csv", f"CreateMeshBuilder\nCylinder, {BILLION}, 1, 1, 1")
        self.assert_refused("SB_LIMIT_GENERATED_TRIANGLES", "a.b3d", "[MeshBuilder]\nCylinder 100000, 1, 1, 1\n" * 1000)
        curve = "node -1 0 none track normal 0 1.435 0 0 0 0 flat vis rails 4 ballast 0.2 0.5 1 "
        curve += "{0} 0 0 0 0 0 200 0 0 200 {0} 9 9 0 0 endtrack"
        self.assert_refused("SB_LIMIT_GENERATED_TRIANGLES", "a.scn", "\n".join(map(curve.format, range(50_000))))

    def test_triangles_that_a_writer_would_copy(self):
        self.write("large.csv", "CreateMeshBuilder\nCylinder, 10000, 1, 1, 1\n")
        self.write("a.animated", "[Include]\n" + "large.csv\n" * 10_000)
        for extension in "csv", "x", "animated", "t3d", "e3d", "obj":
            self.assert_says("SB_LIMIT_GENERATED_TRIANGLES", "convert", "a.animated", f"out.{extension}")

    def test_keyframes(self):
        keys, nodes = 100_000, 1000
        accessors = [{"bufferView": 0, "componentType": 5126, "type": "SCALAR", "count": keys}]
        accessors.append({"componentType": 5126, "type": "VEC3", "count": keys})
        channels = [{"sampler": 0, "target": {"node": i, "path": "translation"}} for i in range(nodes)]
        clip = {"samplers": [{"input": 0, "output": 1}], "channels": channels}
        times = struct.pack(f"<{keys}f", *range(keys))
        document = bombs.gltf(times, accessors=accessors, nodes=[{}] * nodes, animations=[clip])
        self.assert_refused("SB_LIMIT_KEYFRAMES", "a.gltf", document)

        source = f'<source id="s"><float_array>{" ".join(map(str, range(keys)))}</float_array></source>'
        source += '<sampler id="p"><input semantic="INPUT" source="#s"/><input semantic="OUTPUT" source="#s"/>'
        channels = '<channel source="#p" target="j/translate.X"/>' * nodes
        joints = '<visual_scene><node name="ROOT_LOD[0]"><node id="j" name="JNT[j]"/></node></visual_scene>'
        libraries = f"<library_animations>{source}</sampler>{channels}</library_animations>"
        libraries += f"<library_visual_scenes>{joints}</library_visual_scenes>"
        self.assert_refused("SB_LIMIT_KEYFRAMES", "a.dae", f"<COLLADA>{libraries}</COLLADA>")

    def test_steps(self):
        self.write("a.csv", CUBE)
        self.write("a.animated", "[Object]\nStates = a.csv\nRotateXFunction = time\n")
        self.write("drive.csv", "t,speed\n0,0\n1e12,1\n")
        for flags in ("--at", 1e12), ("--duration", 1e12), ("--drive", "drive.csv"):
            self.assert_says("SB_LIMIT_RUN_STEPS", "convert", "a.animated", "out.glb", *flags)
        for flags in ("--duration", 1e12), ("--duration", 1, "--every", 1e-12):
            self.assert_says("SB_LIMIT_RUN_STEPS", "trace", "a.animated", "--watch", "a.x", *flags)


class Sizes(CappedTest):
    def write_sparse(self, name):
        with self.write(name, "").open("wb") as file:
            file.truncate(2 * GIB + 1)
        return name

    def test_a_file_over_the_limit(self):
        for extension in "csv x animated t3d e3d scn hod dae madState pnt bricks blend glb sbpk obj".split():
            self.assert_says("SB_LIMIT_FILE_BYTES", "convert", self.write_sparse(f"{extension}.{extension}"), "out.glb")
        self.assert_says("SB_LIMIT_FILE_BYTES", "check", self.write_sparse("a.zip"))
        self.assert_says("SB_LIMIT_FILE_BYTES", "build", self.write_sparse("a.xml"))
        textured = CUBE + f"LoadTexture, {self.write_sparse('a.png')}\n"
        self.assert_refused("SB_LIMIT_FILE_BYTES", "a.csv", textured, status=0)
        self.assert_refused("SB_LIMIT_FILE_BYTES", "a.csv", CUBE, "--drive", "csv.csv")

    def test_archives(self):
        for name, archive_of in ("a.zip", bombs.zip_of), ("a.7z", bombs.seven_zip_of), ("a.tar.zst", bombs.tar_zst_of):
            self.assert_says("SB_LIMIT_FILE_BYTES", "check", self.write(name, archive_of(3 * GIB)))
            self.assert_says("SB_LIMIT_ARCHIVE_GROWTH", "check", self.write(name, archive_of(*[GIB // 8] * 9)))
        padded = bombs.seven_zip_of(*[2 * GIB] * 5) + bytes(GIB // 20)
        self.assert_says("SB_LIMIT_ARCHIVE_BYTES", "check", self.write("a.7z", padded))

    def test_archives_inside_archives(self):
        def wrapped(*members):
            data = io.BytesIO()
            with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
                for number, member in enumerate(members):
                    archive.writestr(f"{number}.zip", member)
            return data.getvalue()

        many = wrapped(*[bombs.zip_of(GIB // 32)] * 100)
        self.assert_says("SB_LIMIT_ARCHIVE_GROWTH", "check", self.write("a.zip", many))
        deep = wrapped()
        for _ in range(10):
            deep = wrapped(deep)
        self.assert_says("SB_LIMIT_ARCHIVE_DEPTH", "check", self.write("a.zip", deep))

    def test_archives_of_nothing_but_names(self):
        many = bombs.tar_zst_of_empty(["a/b/c/d.csv"] * 1000, repeats=10_000)
        deep = bombs.tar_zst_of_empty(f"{number}/{'a/' * 500}a.csv" for number in range(2000))
        for archive in many, deep:
            self.assert_says("SB_LIMIT_ARCHIVE_PATH_BYTES", "check", self.write("a.tar.zst", archive))

    def test_a_member_that_is_larger_than_it_says(self):
        self.assert_says("[damaged]", "check", self.write("a.zip", bombs.zip_of(3 * GIB, claimed=1000)))

    def test_packed_models(self):
        self.assert_refused("SB_LIMIT_FILE_BYTES", "a.x", bombs.x_packed(3 * GIB))
        self.assert_refused("SB_LIMIT_FILE_BYTES", "a.blend", bombs.blend_packed(3 * GIB))

    def test_package_chunks(self):
        self.assert_refused("SB_LIMIT_FILE_BYTES", "a.sbpk", bombs.package(bombs.scene_of_meshes(1), 3 * GIB))
        self.assert_refused("SB_LIMIT_ARCHIVE_BYTES", "a.sbpk", bombs.package(bombs.scene_of_meshes(9), *[GIB] * 9))

    def test_images(self):
        for side, words in (60_000, "SB_LIMIT_IMAGE_SIDE"), (16_384, "far more texels than its file could hold"):
            for extension, image in bombs.images(side).items():
                self.write(f"a.{extension}", image)
                textured = CUBE + f"LoadTexture, a.{extension}\n"
                self.assert_refused(words, f"{extension}.csv", textured, "--textures", "gpu", status=0)


class Nesting(CappedTest):
    INFIX = [
        ("(", "1", ")"),
        ("sin[", "1", "]"),
        ("if[1,2,", "3", "]"),
        ("plus[1,", "1", "]"),
        ("random[0,", "1", "]"),
        ("speed[", "0", "]"),
        ("!", "1", ""),
        ("1+!", "1", ""),
        ("time/", "1", ""),
        ("time*", "1", ""),
    ]

    def test_formulas_of_animated_objects(self):
        self.write("a.csv", CUBE)
        start = "[Object]\nStates = a.csv\nRotateXFunction"
        for formula in [nested(*form) for form in self.INFIX] + [f"power[{'time,' * MILLION}1]"]:
            self.assert_refused("SB_LIMIT_FORMULA_NESTING", "a.animated", f"{start} = {formula}")
        for formula in nested("", "time", " sin"), nested("time ", "1", " /"):
            self.assert_refused("SB_LIMIT_FORMULA_NESTING", "a.animated", f"{start}RPN = {formula}", status=0)
        self.assert_refused("SB_LIMIT_POSTFIX_GROWTH", "a.animated", f"{start}RPN = time{' ~ *' * 100}", status=0)

    def test_formulas_elsewhere(self):
        self.write("a.csv", CUBE)
        self.write("a.animated", "[Object]\nStates = a.csv\nRotateXFunction = speed\n")
        self.assert_says("SB_LIMIT_FORMULA_NESTING", "eval", nested("(", "1", ")", 50_000))  # as long as a word may be
        for form in ("-", "1", ""), ("+", "1", ""), ("(", "1", ")"):
            formula = nested(*form)
            self.write("map.txt", f"speed = {formula}")
            self.assert_says("SB_LIMIT_FORMULA_NESTING", "convert", "a.animated", "out.glb", "--map-file", "map.txt")
            sensor = f'<object name="a"><sensors><signal name="s" when="{formula}"/></sensors></object>'
            self.assert_refused("SB_LIMIT_FORMULA_NESTING", "a.bricks", bricks(sensor))
            ours = json.dumps({"v": 1, "asset": {"signals": [{"name": "a", "follows": formula}]}})
            self.assert_refused("SB_LIMIT_FORMULA_NESTING", "a.gltf", bombs.gltf(nodes=[{"extras": {"simbake": ours}}]))

    def test_expressions_of_bricks(self):
        controller = '<object name="a"><controllers><expression value="{}"/></controllers></object>'
        for limit, forms in (
            ("SB_LIMIT_BRICKS_NESTING", [("(", "1", ")"), ("-", "1", ""), ("not ", "true", ""), ("if(", "1", ",1)")]),
            ("SB_LIMIT_BRICKS_OPERANDS", [("1+(", "1", ")"), ("if(true,1,", "1", ")")]),
        ):
            for form in forms:
                self.assert_refused(limit, "a.bricks", bricks(controller.format(nested(*form))), status=0)

    def test_scripts(self):
        for start, form in (
            ("x = ", ("(", "1", ")")),
            ("x = ", ("{", "", "}")),
            ("x = ", ("- ", "1", "")),
            ("x = ", ("1^", "1", "")),
            ("", ("do ", "", "end ")),
            ("x = ", ("function() x = ", "1", " end")),
        ):
            depth = (MIB - 8) // len(form[0] + form[2]) // 2
            self.assert_refused("SB_LIMIT_SCRIPT_NESTING", "a.madState", start + nested(*form, depth))

    def test_xml(self):
        deep = nested("<a>", "ROOT_LOD[0]", "</a>")
        for name in "a.bricks", "a.dae", "train.xml":
            self.assert_refused("SB_LIMIT_XML_DEPTH", name, deep)
        self.assert_says("SB_LIMIT_XML_DEPTH", "build", self.write("a.xml", deep))

    def test_json(self):
        for deep in nested("[", "", "]"), nested('{"a":', "1", "}"):
            self.assert_refused("SB_LIMIT_JSON_DEPTH", "a.gltf", deep)
            self.assert_refused("SB_LIMIT_JSON_DEPTH", "a.glb", bombs.glb(deep))


class Bricks(CappedTest):
    ADDER = '<object name="adder"><actuators><add name="add" object="copied"/></actuators></object>'

    def test_copies(self):
        template = '<object name="copied" template="true" copies="{}"><sensors>{}</sensors></object>'
        near, always = '<near name="near" distance="1"/>', "".join(f'<always name="s{i}"/>' for i in range(1000))
        gate = '</sensors><controllers><and sensors="near"/></controllers>'
        searching = template.format(10_000, near).replace("</sensors>", gate)
        self.assert_refused("SB_LIMIT_BRICK_OBJECTS", "a.bricks", bricks(self.ADDER, template.format(MILLION, "")))
        self.assert_refused("SB_LIMIT_BRICKS", "a.bricks", bricks(self.ADDER, template.format(100_000, always)))
        self.assert_refused("SB_LIMIT_BRICKS_SEARCH", "a.bricks", bricks(self.ADDER, searching))

    def test_depth(self):
        deep = nested('<object name="a">', "", "</object>", 99)
        self.assert_refused("SB_LIMIT_BRICKS_DEPTH", "a.bricks", bricks(deep))

    def test_scenes(self):
        scenes = [f'<scene name="s{n}"/>' for n in range(256)]
        self.assert_refused("SB_LIMIT_BRICKS_SCENES", "a.bricks", bricks(*scenes))

    def test_curves_for_bones_and_shapes(self):
        def many(form):
            return "".join(map(form.format, range(10_000)))

        action = '<action name="all">{}</action>'.format
        key, play = '<key frame="0" value="0"/></curve>', '<play name="p{0}" action="all"/>'
        weights = action(many('<curve channel="weight" shape="s{0}">' + key))
        players = many('<object name="o{0}"><shape name="s{0}"/><actuators>' + play + "</actuators></object>")
        self.assert_refused("(SB_LIMIT_BRICKS)", "a.bricks", bricks(weights, players))
        moves = action(many('<curve channel="position.x" bone="b{0}">' + key))
        bones = many('<object name="b{0}" bone="b{0}"/>')
        logic = '<sensors><always name="s"/></sensors><controllers><and sensors="s" actuators="p0"/></controllers>'
        rig = f'<object name="rig">{logic}<actuators>{many(play)}</actuators>{bones}</object>'
        self.assert_refused("SB_LIMIT_BRICKS_SEARCH", "a.bricks", bricks(moves, rig))

    def test_what_a_text_adds(self):
        w = blend_stage.Stage()
        text = w.text("O" * MILLION, w.font(blend_stage.ring_font()))
        self.assert_says("SB_LIMIT_BLEND_NUMBERS", "info", self.write("a.blend", w.file(text)), status=0)

    def test_what_modifiers_add(self):
        w = blend_stage.Stage()
        row = w.solid("Row", w.mesh(blend_stage.CUBE), ("Subsurf", {"levels": 2}), ("Array", {"count": BILLION}))
        self.assert_says("SB_LIMIT_BLEND_NUMBERS", "info", self.write("a.blend", w.file(row)), status=0)


class Scripts(CappedTest):
    def assert_faults(self, limit, script, *flags):
        self.assert_says(limit, "trace", self.write("ship.madState", script), "--events", *flags, status=0)

    def test_budgets_of_one_call(self):
        for limit, body in (
            ("SB_LIMIT_SCRIPT_INSTRUCTIONS", "while 1 do end"),
            ("SB_LIMIT_SCRIPT_INSTRUCTIONS", "strfind(strrep('a', 40), strrep('a*', 30) .. 'b')"),
            ("SB_LIMIT_SCRIPT_MEMORY", "s = strrep('x', 60000) t = {} for i = 1, 1e9 do t[i] = s .. i end"),
            ("SB_LIMIT_SCRIPT_MEMORY", "function f() return 1 + f() end f()"),
            ("SB_LIMIT_SCRIPT_STRING", "s = 'x' while 1 do s = s .. s end"),
        ):
            self.assert_faults(limit, f"function SHIP_Open_OnSet(ship) {body} end", "--set", "Open=1")
            self.assert_faults(limit, f"function SHIP_Open_OnSet(ship) end {body}")

    def test_budget_of_one_step(self):
        script = "".join(f"function SHIP_S{i}_OnSet(ship) while 1 do end end\n" for i in range(20))
        self.assert_faults("SB_LIMIT_SCRIPT_STEP", script, *(word for i in range(20) for word in ("--set", f"S{i}=1")))

    def test_sizes(self):
        self.assert_refused("SB_LIMIT_SCRIPT_BYTES", "a.madState", "x = 1\n" * MILLION)
        states = "".join(f"function SHIP_S{i}_OnSet(ship) end\n" for i in range(10_000))
        self.assert_refused("SB_LIMIT_SCRIPT_STATES", "ship.madState", states)
        self.assert_refused("SB_LIMIT_SCRIPT_CLIPS", "clips.mad", bombs.mad(clips=9000))


class Storms(CappedTest):
    """These are played, not refused: the work of a step is bounded, and so is its list of events."""

    def busiest_step(self, name, content, *flags):
        rows = self.simbake("trace", self.write(name, content), "--events", "--duration", 1, *flags).stdout.split("\n")
        last = [row.split(",") for row in rows if ",overflow," in row][-1]
        self.assertEqual(sum(row.startswith(last[0] + ",") for row in rows), 256)
        self.assertIn("SB_LIMIT_STEP_EVENTS", last[2])
        return 255 + int(last[-1])

    def test_events_that_each_queue_all_the_others(self):
        names = [f"e{i}_onstart" for i in range(300)]
        scenery = "".join(f"event {name} multiple 0 none {' '.join(names)} endevent\n" for name in names)
        self.assertIn(self.busiest_step("a.scn", scenery), range(256, 301))

    def test_messages_that_each_prompt_many_more(self):
        names = [f"a{i}" for i in range(10)]
        senders = "".join(f'<message name="{name}" subject="storm"/>' for name in names) + '<sound name="s" sound="s"/>'
        logic = '<sensors><always name="start"/><message name="heard" true-pulse="true"/></sensors>'
        logic += f'<controllers><or sensors="start heard" actuators="s {" ".join(names)}"/></controllers>'
        storm = bricks(*(f'<object name="o{i}">{logic}<actuators>{senders}</actuators></object>' for i in range(1000)))
        self.assertIn(self.busiest_step("a.bricks", storm), range(1000, 22_001))

    def test_effects_without_end(self):
        script = "function SHIP_Open_OnSet(ship) while 1 do startEffect(ship, 'spark') end end"
        self.assertLess(self.busiest_step("ship.madState", script, "--set", "Open=1"), MILLION)

    def test_states_that_set_each_other(self):
        handler = "function SHIP_{0}_OnSet(ship) setState(ship, '{0}', 0) setState(ship, '{1}', 1) end\n"
        self.write("ship.madState", handler.format("A", "B") + handler.format("B", "A"))
        events = self.simbake("trace", "ship.madState", "--events", "--duration", 1, "--set", "A=1").stdout
        self.assertIn(events.count("\n"), range(2, 256))

    def test_a_train_at_any_speed(self):
        page = (ROOT / "docs/limits.md").read_text()
        trail = int(re.search(r"SB_LIMIT_TRAIL` \| ([\d,]+)", page)[1].replace(",", ""))
        self.write("line.pnt", "".join(f"{x} 0 0\n" for x in range(3 * trail)))
        self.write("line.str", "".join(f"{n}\n" for n in (1, 3 * trail, *range(1, 3 * trail + 1))))
        flags = "--set", "pace=1e300", "--rate", 1, "--duration", 1, "--watch", "loco.x"
        place = self.simbake("trace", "line.pnt", *flags).stdout.split(",")[-1]
        self.assertAlmostEqual(abs(float(place)), trail, delta=2)
        REACHED.add("SB_LIMIT_TRAIL")  # which holds the train back, with no message
