"""Add-ons as people download them: archives, the asset that is meant, names in code pages, and what may be read."""

import io
import json
import os
import struct
import tarfile
import unicodedata
import zipfile
import zlib

from pipeline_support import PipelineTest, cube, picture

TRAIN_DAT = "OPENBVE\n#CAR\n40\n1\n30\n1\n20\n1\n2.8\n3.6\n"
CARS = "[Car0]\nObject = car.csv\n[Car1]\nObject = car.csv\n"


def train(folder):
    return {f"{folder}/train.dat": TRAIN_DAT, f"{folder}/extensions.cfg": CARS, f"{folder}/car.csv": cube()}


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def zip_of(members, flags=0, method=0):
    """Stored as they are, so that names keep their bytes and any flag or method can be claimed."""
    body, directory = b"", b""
    for name, data in ((as_bytes(name), as_bytes(data)) for name, data in members.items()):
        fields = struct.pack("<5H3I2H", 20, flags, method, 0, 33, zlib.crc32(data), len(data), len(data), len(name), 0)
        directory += b"PK\1\2\x14\0" + fields + struct.pack("<3H2I", 0, 0, 0, 0, len(body)) + name
        body += b"PK\3\4" + fields + name + data
    count = len(members)
    return body + directory + b"PK\5\6" + struct.pack("<4H2IH", 0, 0, count, count, len(directory), len(body), 0)


def rar_of(members):
    def block(kind, flags, body):
        head = struct.pack("<BHH", kind, flags, 7 + len(body)) + body
        return struct.pack("<H", zlib.crc32(head) & 0xFFFF) + head

    out = b"Rar!\x1a\7\0" + block(0x73, 0, bytes(6))
    for name, data in ((as_bytes(name), as_bytes(data)) for name, data in members.items()):
        fields = struct.pack("<IIBIIBBHI", len(data), len(data), 2, zlib.crc32(data), 33 << 16, 20, 48, len(name), 32)
        out += block(0x74, 0x8000, fields + name.replace(b"/", b"\\")) + data
    return out + block(0x7B, 0x4000, b"")


def tar_of(members, links=()):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(as_bytes(content))
            archive.addfile(member, io.BytesIO(as_bytes(content)))
        for name, kind, target in links:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = kind, target
            archive.addfile(member)
    return data.getvalue()


class AddOnTest(PipelineTest):
    def write_all(self, folder, members):
        for name, content in members.items():
            self.write(f"{folder}/{name}", content)

    def info(self, *arguments, **options):
        return json.loads(self.simbake("info", *arguments, "--json", **options).stdout)


class Opening(AddOnTest):
    def test_a_train_is_found_in_every_kind_of_download(self):
        members = {"readme.txt": "Hello", **train("Tram v2/Train/Tram 5")}
        self.write_all("folder", members)
        self.simbake("convert", "folder/Tram v2/Train/Tram 5", "expected.glb")
        downloads = {"a.zip": zip_of(members), "a.rar": rar_of(members), "a.tar.gz": tar_of(members)}
        downloads["nested.zip"] = zip_of({"readme.txt": "Hi", "parts/inner.rar": rar_of(members)})
        downloads["unpacked/inner.zip"] = zip_of(members)
        self.write_all(".", downloads)
        for source in ("folder", *downloads, "unpacked", "./a.zip/", "a.zip/Tram v2/Train/Tram 5"):
            with self.subTest(source):
                self.simbake("convert", source, "out.glb")
                self.assertEqual((self.folder / "out.glb").read_bytes(), (self.folder / "expected.glb").read_bytes())

    def test_every_command_takes_an_archive(self):
        animated = "[Object]\nStates = hand.csv\nTranslateYFunction = time\n"
        self.write("a.zip", zip_of({"x/hand.csv": cube(), "x/a.animated": animated}))
        self.assertEqual(len(self.info("a.zip")["drivers"]), 1)
        self.assertIn("\n1,1\n", self.simbake("trace", "a.zip", "--duration", 1, "--watch", "hand.y").stdout)
        self.simbake("bake", "a.zip", "-o", "a.sbpk")
        self.assertEqual(self.info("a.sbpk")["assets"], ["x/a.animated", "x/hand.csv"])
        self.assertIn("checked 2 assets", self.simbake("check", "a.zip").stdout)
        self.assertIn("give it to `simbake init`", self.simbake("build", "a.zip", status=2).stderr)
        self.simbake("convert", "a.zip", "a.glb", "--depfile", "a.d")
        self.assertEqual((self.folder / "a.d").read_text(), "a.glb: \\\n  a.zip\na.zip:\n")

    def test_among_several_the_message_lists_them_and_asset_picks(self):
        self.write("a.zip", zip_of({**train("Train/Red"), **train("Train/Dark Red"), "Object/sign.csv": cube()}))
        self.assertIn("--asset: 'Train/Dark Red', 'Train/Red'", self.simbake("info", "a.zip", status=1).stderr)
        self.assertGreater(self.info("a.zip", "--asset", "red")["nodes"], 2)
        self.assertEqual(self.info("a.zip", "--asset", "object\\Sign.csv")["nodes"], 1)
        self.assertIn("no asset 'Blue' here, only", self.simbake("info", "a.zip", "--asset", "Blue", status=1).stderr)
        self.write("b.zip", zip_of({"readme.txt": "Hello"}))
        self.assertIn("[not-an-asset]", self.simbake("info", "b.zip", status=1).stderr)

    def test_links_between_members_are_copies(self):
        members = {"art/wall.png": picture(1), "a.csv": cube(1, "hard.png") + cube(2, "art/soft.png")}
        links = [("hard.png", tarfile.LNKTYPE, "art/wall.png"), ("art/soft.png", tarfile.SYMTYPE, "wall.png")]
        self.assertEqual(self.simbake("info", self.write("a.tgz", tar_of(members, links)), "--strict").stderr, "")

    def test_what_cannot_be_unpacked_is_named(self):
        for cause, options in ("password", {"flags": 1}), ("Deflate64", {"method": 9}):
            self.write("a.zip", zip_of({"a.csv": cube()}, **options))
            self.assertIn(cause, self.simbake("info", "a.zip", status=1).stderr)
            self.write("b.zip", zip_of({"a.csv": cube(), "more.zip": (self.folder / "a.zip").read_bytes()}))
            self.assertRegex(self.simbake("info", "b.zip").stderr, f"b.zip/more.zip: warning: .*{cause}")

    def test_a_blank_bitmap_is_no_bomb(self):
        with zipfile.ZipFile(self.folder / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("a.csv", cube())
            archive.writestr("sky.bmp", bytes(20 << 20))
        self.assertEqual(self.info("a.zip")["triangles"], 12)


class TrainOfARoute(AddOnTest):
    ROUTE = "Railway/Route/a/b/line.csv"
    FILES = {ROUTE: "Route.Gauge 1435\nWith Track\n0, .Height 0\n500, .Height 0\n", **train("Train/Unit")}

    def test_it_is_named_as_it_lies_in_the_installation_or_the_download(self):
        self.write_all("sim", self.FILES)
        self.write("both.zip", zip_of(self.FILES))
        for source in ([f"sim/{self.ROUTE}"], ["sim/Railway/Route/a"], ["both.zip", "--asset", "line.csv"]):
            for name in ("unit", "Train/Unit", "sim/Train/Unit", "sim", "both.zip"):
                with self.subTest(source=source, name=name):
                    self.assertEqual(self.info(*source, "--option", f"train={name}")["triangles"], 12)

    def test_naming_it_opens_no_other_folder_of_the_installation(self):
        route = "Structure.Rail(0) ../../private/a.csv\n" + self.FILES[self.ROUTE]
        self.write_all("sim", {**self.FILES, self.ROUTE: route, "Railway/Object/a.txt": "", "private/a.csv": cube()})
        result = self.simbake("info", f"sim/{self.ROUTE}", "--option", "train=Unit", "--json")
        self.assertEqual(json.loads(result.stdout)["triangles"], 12)
        self.assertIn("[outside-roots]", result.stderr)


class Names(AddOnTest):
    # A name, and its code pages in a zip's directory and in a text file. Two end in the byte of a backslash.
    SAVED = [
        ("Tür", "cp850", "cp1252"),
        ("señal", "cp850", "cp1252"),
        ("łącznik", "cp852", "cp1250"),
        ("вагон", "cp866", "cp1251"),
        ("车体", "gbk", "gbk"),
        ("成功", "cp950", "cp950"),
        ("신호기", "cp949", "cp949"),
        ("時刻表", "cp932", "cp932"),
    ]

    def test_they_find_their_files_in_a_zip_and_once_it_is_unpacked(self):
        for number, (name, in_zip, in_text) in enumerate(self.SAVED):
            for text_page in (in_text, "utf-8"):
                with self.subTest(name=name, text=text_page):
                    text = cube(1, f"art\\{name}.png").encode(text_page)
                    self.write("a.zip", zip_of({"a.csv": text, f"art/{name}.png".encode(in_zip): picture(1)}))
                    self.assertEqual(self.info("a.zip", "--strict")["images"], 1)
                    for stored in ("utf-8", in_zip) if os.name == "posix" else ("utf-8",):
                        folder = f"{number}-{text_page}-{stored}"
                        self.write(f"{folder}/a.csv", text)
                        self.write(os.fsdecode(f"{folder}/art/{name}.png".encode(stored)), picture(1))
                        self.assertEqual(self.info(f"{folder}/a.csv", "--strict")["images"], 1)

    def test_references_settle_a_zips_page_and_the_flag_does_where_none_can(self):
        for name, in_zip, in_text in self.SAVED[:4]:
            animated = f"[Object]\nStates = {name}.csv\n".encode(in_text)
            self.write("a.zip", zip_of({f"{name}.csv".encode(in_zip): cube(), "a.animated": animated}))
            self.simbake("bake", "a.zip", "-o", "a.sbpk", "--strict")
            self.assertIn(f"{name}.csv", self.info("a.sbpk")["assets"])
        self.write("a.zip", zip_of({"신호기.csv".encode("cp949"): cube()}))
        self.assertIn("give --encoding", self.simbake("bake", "a.zip", "-o", "a.sbpk").stderr)
        self.simbake("bake", "a.zip", "-o", "a.sbpk", "--encoding", "euc-kr")
        self.assertEqual(self.info("a.sbpk")["assets"], ["신호기.csv"])

    def test_unpack_takes_the_flag_and_init_hands_it_on(self):
        self.write("a.zip", zip_of({"신호기.csv".encode("cp949"): cube()}))
        self.simbake("unpack", "a.zip", "out", "--encoding", "CP949")
        self.assertEqual(list(self.files()), ["신호기.csv"])
        said = self.simbake("init", "a.zip", "--encoding", "CP949").stdout
        self.assertIn("Next: simbake build pipeline.xml --encoding CP949\n", said)

    def test_accents_may_be_composed_or_not(self):
        for number, (in_text, on_disk) in enumerate([("NFC", "NFD"), ("NFD", "NFC")]):
            self.write(f"{number}/a.csv", cube(1, unicodedata.normalize(in_text, "ŻÓŁTY ドア.png")))
            self.write(f"{number}/" + unicodedata.normalize(on_disk, "żółty ドア.png"), picture(1))
            self.assertEqual(self.info(f"{number}/a.csv", "--strict")["images"], 1)

    def test_text_in_another_encoding_is_read_once_that_is_named(self):
        for encoding, text in ("UTF-16LE", cube()), ("Shift_JIS", cube().replace("Cube", "\u3000Cube")):
            self.write("a.csv", text.encode(encoding))
            self.assertIn("--encoding", self.simbake("info", "a.csv", "--strict", status=1).stderr)
            self.assertEqual(self.info("a.csv", "--strict", "--encoding", encoding)["triangles"], 12)
        self.simbake("info", "a.csv", "--encoding", "Klingon", status=2)

    def test_xml_that_declares_a_strict_set_means_the_windows_page(self):
        self.write_all("t", {"train.dat": TRAIN_DAT, "obj/車.csv": cube()})
        cars = "<Car><Length>20</Length><Object>obj\\車.csv</Object></Car>" * 2
        for declared, page, odd in ("Shift_JIS", "cp932", "①"), ("gb2312", "gbk", "體"):
            text = f'<?xml version="1.0" encoding="{declared}"?><!--{odd}--><openBVE><Train>{cars}</Train></openBVE>'
            self.write("t/train.xml", text.encode(page))
            self.assertEqual(self.simbake("info", "t/train.xml", "--strict").stderr, "")


class Confinement(AddOnTest):
    def setUp(self):
        super().setUp()
        self.secret = picture(99)
        self.home = {"env": {**os.environ, "HOME": str(self.folder / "home"), "USERPROFILE": str(self.folder / "home")}}

    def reaches(self, source, name, *flags):
        """Whether an object at `source` gets the image that it calls `name`."""
        self.write(source, cube(1, name))
        self.write(os.path.normpath(os.path.join(os.path.dirname(source), name)), self.secret)
        result = self.simbake("info", source, "--json", *flags, **self.home)
        found = json.loads(result.stdout)["images"] == 1
        self.assertEqual("add --search" in result.stderr, not found, result.stderr)
        return found

    def test_the_root_is_the_folder_above_or_the_add_ons_own(self):
        self.assertTrue(self.reaches("a/pack/obj/a.csv", "../Textures/a.png"))
        self.assertFalse(self.reaches("a/pack/obj/a.csv", "../../private/a.png"))
        self.assertTrue(self.reaches("a/pack/obj/a.csv", "../../private/a.png", "--search", "a/private"))
        self.assertTrue(self.reaches("b/railway/object/x/y/z/a.csv", "../../../common/a.png"))
        self.write("c/tram/TRAIN.DAT", TRAIN_DAT)
        self.assertTrue(self.reaches("c/tram/cab/parts/more/a.csv", "../../../a.png"))
        self.assertFalse(self.reaches("c/tram/cab/parts/more/a.csv", "../../../../a.png"))
        self.simbake("info", "a/pack/obj/a.csv", "--search", "nowhere", status=1)

    def test_the_root_is_never_a_folder_of_the_users_other_files(self):
        self.write("home/.config/user-dirs.dirs", 'XDG_DOWNLOAD_DIR="$HOME/Pobrane"\n')
        self.write("home/Train/note.txt", "This would make an add-on of the home folder.")
        for folder in ("home", "home/Downloads", "home/Pobrane", "home/OneDrive/Desktop"):
            with self.subTest(folder):
                self.assertTrue(self.reaches(f"{folder}/pack/a.csv", "art/a.png"))
                self.assertFalse(self.reaches(f"{folder}/pack/a.csv", "../photo.png"))
                self.assertTrue(self.reaches(f"{folder}/loose.csv", "wall.png"))
                self.assertTrue(self.reaches(f"{folder}/loose.csv", "loose_csv/wall.png"))
                self.assertFalse(self.reaches(f"{folder}/loose.csv", "holiday/photo.png"))
                self.assertFalse(self.reaches(f"{folder}/loose.csv", ".hidden.png"))

    def test_no_reader_and_no_command_gets_further(self):
        self.write("private/a.png", self.secret)
        self.write("private/a.csv", cube(7))
        self.write("private/a.mtl", "newmtl m\nKd 1 0 0\n")
        self.write("private/a.inc", "node -1 0 a model 0 0 0 0 a.t3d none endmodel\n")
        up, face = "../../private/a", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n"
        gltf = {"asset": {"version": "2.0"}, "buffers": [{"uri": f"{up}.png", "byteLength": 36}]}
        gltf["bufferViews"] = [{"buffer": 0, "byteLength": 36}]
        gltf["accessors"] = [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}]
        gltf.update(meshes=[{"primitives": [{"attributes": {"POSITION": 0}}]}], nodes=[{"mesh": 0}])
        spies = {
            "dots.csv": cube(1, f"{up}.png"),
            "link.csv": cube(1, "link.png"),
            "pointer.csv": cube(1, "pointer.png"),
            "part.animated": f"[Object]\nStates = dots.csv, {up}.csv\n",
            "buffer.gltf": json.dumps(gltf),
            "library.obj": f"mtllib {up}.mtl\n{face}",
            "texture.obj": f"mtllib own.mtl\n{face}",
            "include.scn": f"include {up}.inc end\n",
        }
        self.write_all("in/pack", {**spies, "pointer.png": f"{up}.png", "own.mtl": f"newmtl m\nmap_Kd {up}.png\n"})
        (self.folder / "in/pack/link.png").symlink_to(f"{up}.png")
        findings = json.loads(self.simbake("check", "in/pack", "--json", status=None).stdout)["diagnostics"]
        self.assertGreaterEqual(sum(finding["code"] == "outside-roots" for finding in findings), 4)
        for name in spies:
            with self.subTest(name):
                result = self.simbake("convert", f"in/pack/{name}", "out/a.glb", status=None)
                self.assertIn("add --search 'private'", result.stderr)
                self.assertFalse(any(self.secret[-200:] in data for data in self.files().values()))
        self.simbake("bake", "in/pack/dots.csv", "in/pack/link.csv", "-o", "out/a.sbpk")
        self.assertEqual(self.info("out/a.sbpk")["images"], 0)

    def test_an_archive_cannot_read_beside_itself(self):
        self.write("in/photo.png", self.secret)
        self.write("in/a.zip", zip_of({"a.csv": cube(1, "../photo.png")}))
        self.assertEqual(self.info("in/a.zip")["images"], 0)

    def assert_nothing_leaked(self, folder):
        made = self.files(folder)
        self.assertTrue(any(name.endswith(".glb") for name in made))
        self.assertFalse(any(self.secret[-200:] in data for data in made.values()))

    def test_init_does_not_let_an_archive_read_beside_itself(self):
        self.write("in/photo.png", self.secret)
        self.write("in/a.zip", zip_of({"a.csv": cube(1, "../photo.png")}))
        self.simbake("init", "in/a.zip")
        self.assertIn("[outside-roots]", self.build(name="in").stderr)
        self.assert_nothing_leaked("in/out")

    def test_a_pipeline_among_the_users_files_reads_only_what_it_names(self):
        self.write_all("home", {"Pictures/me.png": self.secret, ".keys/a.csv": cube(), "run.csv": "t\n0\n"})
        self.write("home/pack/a.csv", cube(1, "../Pictures/me.png"))
        convert = '<convert from="a" to="out" format="glb"><override match="*" drive="run.csv"/></convert>'
        self.pipeline('<source id="a" root="pack"/>', convert, name="home/p.xml")
        self.assertIn("[outside-roots]", self.build(name="home/p.xml", **self.home).stderr)
        self.assert_nothing_leaked("home/out")
        for root in (".", "Pictures", ".keys"):
            self.pipeline(f'<source id="a" root="{root}"/>', convert, name="home/p.xml")
            said = self.build(name="home/p.xml", status=1, **self.home).stderr
            self.assertIn(f"'{root}' holds other files of yours; to allow it, add --search 'home", said)
        self.build("--search", "home/.keys", name="home/p.xml", **self.home)

    def test_a_folder_given_for_the_outputs_does_not_become_readable(self):
        self.write_all("mine", {"photo.png": self.secret, "a.zip": zip_of({"a.csv": cube(1, "../photo.png")})})
        variables = [f'<variable name="{name}" type="path"/>' for name in ("source", "out")]
        variables.append('<variable name="gltf" default="${out}/gltf"/>')
        steps = '<source id="a" root="${source}"/><convert from="a" to="${gltf}" format="glb"/>'
        self.pipeline(*variables, steps, name="tools/p.xml")
        said = self.build("-D", "source=mine/a.zip", "-D", "out=mine", name="tools/p.xml").stderr
        self.assertIn("[outside-roots]", said)
        self.assert_nothing_leaked("mine/gltf")

    def test_a_report_does_not_tell_where_a_link_leads(self):
        self.write("pack/a.csv", cube(1, "a.png"))
        (self.folder / "pack/a.png").symlink_to(self.write("tax returns/a.png", self.secret))
        steps = '<source id="a" root="."/><convert from="a" to="out" format="glb"/><report to="out/r.json"/>'
        self.pipeline(steps, name="pack/p.xml")
        self.assertIn("tax returns", self.build(name="pack/p.xml").stderr)
        report = (self.folder / "pack/out/r.json").read_text()
        self.assertIn("lies outside the add-on", report)
        self.assertNotIn("tax returns", report)
