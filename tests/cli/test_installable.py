"""Zips for OpenBVE's package manager: what `init` sets up, their layout, their GUIDs and their versions."""

import io
import shutil
import wave
import zipfile
from xml.etree import ElementTree

from pipeline_support import PipelineTest, cube, picture

ROUTE = "With Structure\n.FreeObj(0) Coast\\hut.csv\nWith Track\n0, .FreeObj 0;0\n50, .Sta End\n60, .Stop 0\n"
LOOSE = {"Package.xml", "Package.png"}


def sound():
    data = io.BytesIO()
    with wave.open(data, "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(800))
    return data.getvalue()


TRAIN = {
    "train.dat": "OPENBVE\n#CAR\n40\n1\n30\n0\n20\n1\n2.8\n3.6\n",
    "extensions.cfg": "[Car0]\nObject = body/car.csv\n",
    "body/car.csv": cube(1, "side.png"),
    "body/side.png": picture(1),
    "sound.cfg": "Version 1.0\n[Run]\n0 = snd\\rolling.wav\n",
    "snd/rolling.wav": sound(),
    "panel2.cfg": "[This]\nDaytimeImage = cab\\panel.png\n",
    "cab/panel.png": picture(2),
    "ats.cfg": "Plugin\\safety.dll",
    "Plugin/safety.dll": "MZ",
    "Plugin/data/beacons.txt": "44",
    "train.png": picture(3),
    "train.txt": "A tram.",
}
UNUSED = {"body/spare.csv": cube(2), "manual/driving.pdf": "%PDF"}
RAILWAY = {
    "Route/Coast/day.csv": ROUTE,
    "Object/Coast/hut.csv": cube(3),
    "Object/Coast/spare.csv": cube(4),
    "Sound/Coast/gull.wav": sound(),
}


def description(kind):
    return f"<openBVE><Package><GUID>mine</GUID><PackageType>{kind}</PackageType></Package></openBVE>"


def below(folder, names):
    return {f"{folder}/{name}" for name in names}


class Installable(PipelineTest):
    def put(self, folder, files):
        for name, data in files.items():
            self.write(f"{folder}/{name}", data)

    def names(self, path):
        """What the zip holds, but for its description and its manifest, which must not lie loose."""
        self.simbake("verify", path)
        with zipfile.ZipFile(self.folder / path) as archive:
            names = set(archive.namelist())
        self.assertIn("Package.xml", names)
        self.assertEqual({name for name in names if "/" not in name} - LOOSE, set())
        return {name for name in names - LOOSE if not name.endswith("/simbake-manifest.json")}

    def field(self, path, name):
        with zipfile.ZipFile(self.folder / path) as archive:
            return ElementTree.fromstring(archive.read("Package.xml")).findtext(f"Package/{name}")

    def release(self, path, name=None):
        self.simbake("init", path)
        self.build(name=name or path)


class Init(Installable):
    def test_a_train_is_released_whole_and_converted_as_one_asset(self):
        self.put("My Tram", {**TRAIN, **UNUSED, "cab/Thumbs.db": "x"})
        self.release("My Tram")
        self.assertEqual(self.names("My Tram/out/My Tram.zip"), below("My Tram", {**TRAIN, **UNUSED}))
        self.assertEqual(self.field("My Tram/out/My Tram.zip", "PackageType"), "Train")
        self.assertEqual(list(self.files("My Tram/out/gltf")), ["train.dat.glb"])
        self.assertIn("nothing to do", self.build(name="My Tram").stdout)

    def test_a_download_with_a_route_and_a_train_gives_a_zip_of_each(self):
        self.put("d/Coast v2/Railway", RAILWAY)
        self.put("d/Coast v2/Train/Tram", {**TRAIN, "readme.txt": "the tram's"})
        self.put("d/Coast v2", {"README.txt": "the whole's", "Package.xml": description("Route")})
        shutil.make_archive(self.folder / "coast", "zip", self.folder / "d")
        self.release("coast.zip", "pipeline.xml")
        self.assertEqual(self.names("out/coast-route.zip"), {*RAILWAY, "Route/Coast/README.txt"})
        self.assertEqual(self.names("out/coast-train.zip"), below("Tram", [*TRAIN, "readme.txt", "README (2).txt"]))
        self.assertEqual(self.field("out/coast-route.zip", "GUID"), "mine")
        self.assertRegex(self.field("out/coast-train.zip", "GUID"), "^[0-9a-f-]{36}$")

    def test_a_train_at_the_top_of_an_archive_is_named_after_it(self):
        self.put("d", TRAIN)
        shutil.make_archive(self.folder / "Tram", "gztar", self.folder / "d")
        self.release("Tram.tar.gz", "pipeline.xml")
        self.assertEqual(self.names("out/Tram.zip"), below("Tram", TRAIN))

    def test_a_folder_in_an_archive_gets_its_pipeline_beside_the_archive(self):
        self.put("d/Tram", TRAIN)
        shutil.make_archive(self.folder / "all", "zip", self.folder / "d")
        self.release("all.zip/Tram", "pipeline.xml")
        self.assertEqual(self.names("out/Tram.zip"), below("Tram", TRAIN))

    def test_the_outputs_of_an_earlier_pipeline_are_not_released(self):
        self.put("Tram", {**TRAIN, "out/mine.txt": "mine"})
        self.release("Tram")
        (self.folder / "Tram/pipeline.xml").unlink()
        self.release("Tram")
        self.assertEqual(self.names("Tram/out2/Tram.zip"), below("Tram", [*TRAIN, "out/mine.txt"]))

    def test_a_part_of_an_add_on_is_granted_nothing_and_is_told_of_the_whole(self):
        self.put("fleet/A", {**TRAIN, "extensions.cfg": "[Car0]\nObject = ..\\common\\car.csv\n"})
        self.write("fleet/common/car.csv", cube())
        self.assertRegex(self.simbake("init", "fleet/A").stdout, r"run `simbake init \S*/fleet` instead")
        self.assertNotIn("..", (self.folder / "fleet/A/pipeline.xml").read_text())

    def test_a_plugin_beside_the_train_is_not_left_out_in_silence(self):
        self.put("fleet/A", {**TRAIN, "ats.cfg": "..\\safety\\ats.dll"})
        self.write("fleet/safety/ats.dll", "MZ")
        self.assertRegex(self.simbake("init", "fleet/A").stdout, r"(?s)safety/ats.dll.*`simbake init \S*/fleet`")
        self.assertRegex(self.build(name="fleet/A").stderr, "warning: .*safety/ats.dll.* is not in the zip")

    def test_a_train_within_a_train_stays_there(self):
        self.put("fleet/Tram", TRAIN)
        self.put("fleet/Tram/as built", TRAIN)
        self.release("fleet")
        self.assertEqual(self.names("fleet/out/fleet.zip"), below("Tram", TRAIN) | below("Tram/as built", TRAIN))

    def test_a_route_that_comes_as_several_archives_is_put_together(self):
        with zipfile.ZipFile(self.folder / "Coast.zip", "w") as download:
            for name, data in RAILWAY.items():
                self.write(f"parts/{name.split('/')[0]}/Railway/{name}", data)
            for part in sorted((self.folder / "parts").iterdir()):
                download.write(shutil.make_archive(part, "zip", part), f"{part.name}.zip")
        for source in ("Coast.zip", "Coast.zip/Route.zip"):
            self.assertNotIn("missing-file", self.simbake("info", source).stderr)
        self.release("Coast.zip", "pipeline.xml")
        self.assertEqual(self.names("out/Coast.zip"), set(RAILWAY))

    def test_a_folder_that_trains_share_stays_beside_them(self):
        for name in ("A", "B"):
            self.put(f"fleet/{name}", {**TRAIN, "extensions.cfg": "[Car0]\nObject = ..\\common\\car.csv\n"})
        self.put("fleet", {"common/car.csv": cube(), "common/spare.csv": cube(2), "shots/1.png": picture(9)})
        self.release("fleet")
        expected = below("A", TRAIN) | below("B", TRAIN) | {"common/car.csv", "common/spare.csv", "A/shots/1.png"}
        self.assertEqual(self.names("fleet/out/fleet.zip"), expected)

    def test_a_release_can_be_unpacked_and_released_again(self):
        self.put("Tram", TRAIN)
        self.release("Tram")
        self.simbake("unpack", "Tram/out/Tram.zip", "again")
        self.release("again")
        self.assertEqual(self.names("again/out/again.zip"), below("Tram", TRAIN))
        self.assertEqual(self.field("again/out/again.zip", "GUID"), self.field("Tram/out/Tram.zip", "GUID"))

    def test_two_add_ons_of_one_name_get_two_guids(self):
        for size, folder in enumerate(("a/addon", "b/addon"), 1):
            self.put(f"{folder}/Tram", {**TRAIN, "body/car.csv": cube(size)})
            self.release(folder)
        self.assertNotEqual(*(self.field(f"{folder}/addon/out/addon.zip", "GUID") for folder in "ab"))


class Packs(Installable):
    def test_a_train_brings_what_it_needs_though_no_line_names_that(self):
        self.put("Tram", {**TRAIN, **UNUSED})
        self.pipeline(
            '<source id="t" root="Tram" include="extensions.cfg"/><pack from="t" to="a.zip" package-type="Train"/>'
        )
        self.build("--strict")
        self.assertEqual(self.names("a.zip"), below("Tram", TRAIN))
        self.write("Tram/Plugin/late.ini", "")
        self.build("--strict")
        self.assertIn("Tram/Plugin/late.ini", self.names("a.zip"))
        (self.folder / "Tram/Plugin/safety.dll").unlink()
        self.assertIn("cannot find the plugin", self.build("--strict", status=1).stderr)

    def test_a_script_and_a_texture_called_package_are_installed_with_their_object(self):
        animated = "[Object]\nStates = box.csv\nRotateXScript = code\\turn.cs?fast=1\n"
        files = {"a.animated": animated, "code/turn.cs": "//", "box.csv": cube(1, "package.png")}
        files["package.png"] = picture(1)
        self.put("parcel", files)
        self.pipeline('<source id="o" root="parcel"/><pack from="o" to="a.zip" package-type="Route"/>')
        self.build()
        self.assertEqual(self.names("a.zip"), below("Object/parcel", files))
        (self.folder / "parcel/code/turn.cs").unlink()
        self.assertIn("a.animated:3:17: warning: cannot find the script", self.simbake("check", "parcel").stderr)

    def test_objects_go_where_routes_find_them(self):
        for root, expected in (("huts", "Object/huts"), ("Railway/Object/Me/Huts", "Object/Me/Huts")):
            self.put(root, {"hut.csv": cube(), "README.md": "huts"})
            self.pipeline(f'<source id="o" root="{root}"/><pack from="o" to="a.zip" package-type="Route"/>')
            self.build("--strict")
            self.assertEqual(self.names("a.zip"), below(expected, ["hut.csv", "README.md"]))

    def test_each_zip_has_a_guid_of_its_own_whatever_their_order(self):
        self.put("a", {"hut.csv": cube()})
        sources = '<source id="a" root="a"/><source id="b" root="a"/>'
        kinds = enumerate((("a", "Route"), ("a", "Train"), ("b", "Train")))
        packs = [f'<pack from="{source}" to="{i}.zip" package-type="{kind}"/>' for i, (source, kind) in kinds]
        guids = []
        for order in (packs, packs[::-1]):
            self.pipeline(sources, *order, '<pack from="b" to="3.zip" package-type="Train"/>')
            self.build()
            guids.append([self.field(f"{i}.zip", "GUID") for i in range(4)])
        self.assertEqual((guids[0], len(set(guids[0]))), (guids[1], 4))
        self.pipeline(sources, '<pack from="a" to="0.zip" package-type="Route" guid="../x"/>')
        self.assertIn("[bad-value]", self.build(status=1).stderr)

    def test_versions_keep_their_order(self):
        self.put("a", {"hut.csv": cube()})
        self.pipeline(
            '<variable name="v"/><manifest version="${v}"/>',
            '<source id="a" root="a"/><pack from="a" to="a.zip" package-type="Other"/>',
        )
        ordered = "0.9.7 1.0-dev 1.0-alpha.9 1.0-alpha.10 1.0beta2 1.0-rc.2 v1.0 1.0.1-rc1 1.0.1+build.7 1.0.1.5 1.10"
        ordered += " 2027-01-02 2027-03-09-rc.1 2027-03-09 20270102 20270102135400 202701021355 20270103000000"
        versions = []
        for text in ordered.split():
            self.build("--strict", "-D", f"v={text}")
            versions.append(tuple(int(n) for n in self.field("a.zip", "PackageVersion").split(".")))
        self.assertEqual(versions, sorted(set(versions)))
        self.assertTrue(all(len(version) == 4 and 0 <= min(version) and max(version) < 2**31 for version in versions))
        for text in ("final", "1.0-2", "1.0b", "1.2.3.4.5", "99999999999", "0.0-rc"):
            self.assertIn("wrong order", self.build("--strict", "-D", f"v={text}", status=1).stderr, text)
