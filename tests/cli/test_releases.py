"""Packs and their manifests, `verify` and `unpack`, reports, and the ready-made pipelines."""

import html.parser
import json
import os
import shutil
import subprocess
import unittest
import zipfile
from xml.etree import ElementTree

import xxhash
from pipeline_support import CONVERT, PACK, SOURCE, PipelineTest, cube, picture
from support import BIN, ROOT

MANIFEST = '<manifest name="Clock &amp; house" version="v2.1" author="A. Author" licence="CC0-1.0"/>'
ZIP = '<pack from="all" to="out/all.zip" package-type="Route"><files include="Route"/></pack>'
HOME = "Route/Clock & house"
HOSTILE = """<img src=x onerror=document.title='run'>&amp;"'.csv"""
CRASHING_PLAYER = """#!/bin/sh
for word; do
    case $word in */2.sbpk) kill -KILL $$ ;; *.sbpk) echo picture >"$word.png" ;; esac
done
"""


class Packs(PipelineTest):
    def setUp(self):
        super().setUp()
        self.add_on()
        for name in ("README.txt", "parts/Licence.md", "drafts/LICENSE", "notes.txt", "unused.png", "Route/a.rw"):
            self.write(f"content/{name}", name)
        self.pipeline(MANIFEST, SOURCE, PACK, ZIP)
        self.build()

    def members(self):
        with zipfile.ZipFile(self.folder / "out/all.zip") as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    def test_a_zip_holds_what_is_used_with_its_documents_and_a_true_manifest(self):
        members = self.members()
        manifest = json.loads(members.pop(f"{HOME}/simbake-manifest.json"))
        used = ["clock.animated", "house.csv", "parts/Licence.md", "parts/hand.csv", "wall.bmp"]
        self.assertEqual(list(members), ["Package.xml", f"{HOME}/README.txt", "Route/a.rw", *used])
        self.assertEqual(
            [manifest[key] for key in ("name", "version", "licence")], ["Clock & house", "v2.1", "CC0-1.0"]
        )
        sums = {name: xxhash.xxh3_128_hexdigest(data) for name, data in members.items()}
        self.assertEqual({entry["path"]: entry["xxh128"] for entry in manifest["files"]}, sums)

    def test_a_zip_holds_the_pictures_and_sounds_that_its_routes_name(self):
        self.write("content/Route/a.rw", "[Object]\n@Background(0) = Sky\\Day.png\n[Railway]\n0\n@Announce(hi.ogg)\n")
        self.write("content/sky/day.png", picture(5))
        self.build()
        self.assertLessEqual({"sky/day.png"}, set(self.members()))
        self.write("content/hi.ogg", "hello")
        self.build()
        self.assertEqual(set(self.members()) & {"hi.ogg", "unused.png"}, {"hi.ogg"})

    def test_a_signal_takes_the_numbered_textures_beside_its_object(self):
        self.write("content/Route/a.rw", "[Signal]\n@Signal(1) = sig\\home4; other\n")
        self.write("content/sig/home4.csv", cube())
        for seed, name in enumerate(("home40", "home412", "home5", "other1")):
            self.write(f"content/sig/{name}.png", picture(10 + seed))
        self.build()
        packed = [name for name in self.members() if name.startswith("sig/")]
        self.assertEqual(packed, ["sig/home4.csv", "sig/home40.png", "sig/home412.png"])
        told = self.simbake("check", "content").stderr
        self.assertEqual([name in told for name in ("home40", "home412", "home5", "other1")], [0, 0, 1, 1])

    def test_an_earlier_version_of_a_pack_does_not_go_into_the_next(self):
        for version in (1, 2):
            self.pipeline('<source id="all" root="content"/>', f'<pack from="all" to="content/v{version}.sbpk"/>')
            self.build()
        self.assertIn("3 assets", self.simbake("verify", "content/v2.sbpk").stdout)

    def test_openbve_gets_a_lasting_package_xml_or_the_authors_own(self):
        def field(name):
            return ElementTree.fromstring(self.members()["Package.xml"]).findtext(f"Package/{name}")

        self.assertEqual(
            [field(name) for name in ("Name", "PackageType", "PackageVersion")], ["Clock & house", "Route", "2.1.0.0"]
        )
        guid = field("GUID")
        self.pipeline(MANIFEST.replace("2.1", "3"), SOURCE, ZIP)
        self.build()
        self.assertEqual((field("GUID"), field("PackageVersion")), (guid, "3.0.0.0"))
        self.write("content/Package.xml", "<openBVE><Package><GUID>mine</GUID></Package></openBVE>")
        self.build()
        self.assertEqual(field("GUID"), "mine")

    def test_an_edited_readme_makes_the_packs_again(self):
        self.write("content/README.txt", "news")
        self.assertEqual(self.made(), ["out/all.sbpk", "out/all.zip"])
        self.assertEqual(self.members()[f"{HOME}/README.txt"], b"news")

    def test_verify_finds_changed_missing_and_added_files(self):
        self.assertIn(
            "all.sbpk: whole; 3 assets, 2 files", self.simbake("verify", "out/all.sbpk", "out/all.zip").stdout
        )
        members = {**self.members(), "house.csv": b"changed", "extra.exe": b""}
        del members["wall.bmp"]
        with zipfile.ZipFile(self.folder / "bad.zip", "w") as archive:
            for name, data in members.items():
                archive.writestr(name, data)
        package = self.files()["all.sbpk"]
        self.write("bad.sbpk", package[:-9] + bytes([package[-9] ^ 1]) + package[-8:])
        errors = self.simbake("verify", "bad.zip", "bad.sbpk", status=1).stderr
        for fault in (
            "'house.csv' does not match",
            "'wall.bmp' is in the manifest",
            "'extra.exe' is not",
            "fails its checksum",
        ):
            self.assertIn(fault, errors)
        self.simbake("unpack", "bad.zip", "bad", status=1)
        self.assertFalse((self.folder / "bad").exists())

    def test_unpack_gives_the_files_of_a_zip_and_the_assets_of_a_package(self):
        self.simbake("unpack", "out/all.zip", "zip")
        self.assertEqual(self.files("zip"), self.members())
        self.simbake("unpack", "out/all.sbpk", "package")
        self.assertEqual(self.files("package")["parts/Licence.md"], b"parts/Licence.md")
        self.assertEqual(json.loads(self.simbake("info", "package/house.csv.glb", "--json").stdout)["images"], 1)

    def test_unpack_writes_nothing_outside_its_folder(self):
        with zipfile.ZipFile(self.folder / "bad.zip", "w") as archive:
            archive.writestr("../escaped.txt", "x")
            archive.writestr("kept.txt", "x")
        self.assertIn("leads out of the archive", self.simbake("unpack", "bad.zip", "here").stderr)
        self.assertEqual((list(self.files("here")), list(self.folder.rglob("escaped.txt"))), (["kept.txt"], []))


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append((self.tags[-1][0] if self.tags else None, data))


class Reports(PipelineTest):
    def setUp(self):
        super().setUp()
        self.add_on()
        self.write(f"content/{HOSTILE}", cube(1, "lost.png"))

    def test_json_has_sizes_baking_losses_and_failures(self):
        self.write("content/loop.animated", "[Include]\nloop.animated\n")
        self.pipeline(SOURCE, CONVERT, '<convert from="all" to="out/bve" format="b3d"/>', '<report to="out/r.json"/>')
        self.build("-k", status=1)
        assets = {asset["name"]: asset["outputs"] for asset in json.loads(self.files()["r.json"])["assets"]}
        house, sources = assets["house.csv"][0], self.files("content")
        self.assertEqual(house["bytes_before"], len(sources["house.csv"]) + len(sources["wall.bmp"]))
        self.assertEqual(house["bytes_after"], len(self.files()["gltf/house.csv.glb"]))
        self.assertEqual(assets["clock.animated"][0]["baked"]["clock"], 1)
        self.assertEqual([loss["feature"] for loss in assets["clock.animated"][1]["lost"]], ["animation"])
        self.assertEqual([entry["code"] for entry in assets[HOSTILE][0]["diagnostics"]], ["missing-texture"])
        self.assertEqual(assets["loop.animated"][0]["status"], "failed")

    @unittest.skipUnless(os.name == "posix" and not (BIN / "simbake.exe").exists(), "the player here is a script")
    def test_a_player_that_crashes_costs_only_one_thumbnail(self):
        player = self.write("bin/simplay", CRASHING_PLAYER)
        player.chmod(0o755)
        shutil.copy(BIN / "simbake", player.parent)
        for i in range(5):
            self.write(f"cubes/{i}.csv", f"CreateMeshBuilder\nCube,{i + 1}")
        source = '<source id="all" root="cubes"/><convert from="all" to="out/a" format="glb"/>'
        self.write("cubes.xml", f'<pipeline version="1" name="a">{source}<report to="out/r.html"/></pipeline>')
        self.run_program(player.with_name("simbake"), "build", "cubes.xml", "-j1")
        self.assertEqual((self.folder / "out/r.html").read_text().count("data:image/png"), 4)

    def test_chromium_shows_the_thumbnails_and_names_as_text(self):
        chromium = shutil.which("chromium")
        if not chromium or not (BIN / "simplay").exists():
            self.skipTest("this needs Chromium and simplay")
        self.pipeline(SOURCE, PACK, '<report to="out/r.html"/>')
        self.build()
        # The page allows no script, so the probe goes into a copy that does; a name that became markup would run too.
        lines = [line for line in self.files()["r.html"].decode().splitlines() if "Content-Security-Policy" not in line]
        probe = "onload = () => document.body.dataset.widths = [...document.images].map(i => i.naturalWidth)"
        page = self.write("probe.html", "\n".join(lines) + f"<script>{probe}</script>")
        flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
        flags += " --disable-component-update --disable-sync" + " --no-sandbox" * (
            hasattr(os, "geteuid") and os.geteuid() == 0
        )
        command = [chromium, *flags.split(), f"--user-data-dir={self.folder / 'profile'}", "--dump-dom", page.as_uri()]
        shown = Page(subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, check=True).stdout)
        self.assertEqual(dict(shown.tags)["body"]["data-widths"], "160,160,160,160")
        self.assertIn(("title", "test"), shown.texts)
        self.assertIn(("h2", HOSTILE), shown.texts)
        addresses = [attributes[key] for _, attributes in shown.tags for key in ("src", "href") if key in attributes]
        self.assertTrue(all(address.startswith("data:image/png;") for address in addresses))


class Starting(PipelineTest):
    def test_init_grants_nothing_and_excludes_what_cannot_be_read(self):
        self.add_on()
        self.write("common/art/brick.png", picture(4))
        self.write("content/shed.b3d", "[MeshBuilder]\nCube 1\nLoad ../common/art/brick.png\nCoordinates 1, 1, 1\n")
        self.write("content/my loop.animated", "[Include]\nmy loop.animated\n")
        self.simbake("init", "content")
        self.assertIn("would-overwrite", self.simbake("init", "content", status=1).stderr)
        self.assertIn("add --search '../common/art'", self.build("--strict", name="content", status=1).stderr)
        self.build("--strict", "--search", "common", name="content")
        self.assertIn("nothing to do", self.build("--search", "common", name="content/pipeline.xml").stdout)
        self.assertEqual(len(self.files("content/out/gltf")), 4)

    def test_a_state_folder_that_came_with_an_add_on_leads_nowhere_else(self):
        self.add_on()
        self.write("elsewhere/mine", "mine")
        self.simbake("init", "content")
        for name in (".simbake", ".simbake/pipeline.xml.state", ".simbake/cache", ".simbake/cache/3c"):
            link = self.folder / "content" / name
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(self.folder / "elsewhere")
            self.assertRegex(self.build(name="content", status=1).stderr, f"{name}(: error|' lies outside)")
            self.assertEqual(os.listdir(self.folder / "elsewhere"), ["mine"])
            link.unlink()

    def test_init_takes_an_archive(self):
        self.add_on()
        shutil.make_archive(self.folder / "Add On", "zip", self.folder / "content")
        self.simbake("init", "Add On.zip")
        self.simbake("build")
        self.assertIn("3 assets", self.simbake("verify", "out/Add On.sbpk").stdout)

    def test_convert_takes_a_folder(self):
        self.add_on()
        self.write("far/other/shed.csv", cube(1, "../../content/wall.bmp"))
        self.simbake("convert", "content", "out", "--format", "glb")
        self.assertIn("nothing to do", self.simbake("convert", "content", "out", "--format", "glb").stdout)
        self.assertIn("add --search 'content'", self.simbake("convert", "far/other", "out", "--format", "glb").stderr)
        self.simbake("convert", "far/other", "out", "--format", "glb", "--search", "content", "--strict")
        self.assertEqual(
            sorted(self.files()), ["clock.animated.glb", "house.csv.glb", "parts/hand.csv.glb", "shed.csv.glb"]
        )

    def test_folders_of_one_name_do_not_remove_each_others_outputs(self):
        for name in ("a", "b"):
            self.write(f"{name}/{name}.csv", cube())
            command = [BIN / "simbake", "convert", ".", "../out", "--format", "glb"]
            subprocess.run(command, cwd=self.folder / name, capture_output=True, check=True)
        self.assertEqual(sorted(self.files()), ["a.csv.glb", "b.csv.glb"])

    def test_no_output_lands_in_a_source_inside_the_output_folder(self):
        self.write("content/house.csv", cube(1))
        self.write("content/content/house.csv", cube(2))
        before = self.files("content")
        self.pipeline(SOURCE, '<convert from="all" to="." format="csv" rename="{folder}/{stem}"/>')
        self.assertRegex(self.build(status=1).stderr, r"p.xml:3:.* 'content/house.csv' .*would-overwrite")
        self.assertEqual(self.files("content"), before)

    def test_a_zip_of_sources_says_what_it_leaves_out(self):
        self.write("common/brick.png", picture(1))
        self.write("content/a.csv", cube(1, "../common/brick.png"))
        self.pipeline(SOURCE, '<search root="common"/><pack from="all" to="a.zip"/>')
        self.assertIn("a.zip: warning: 'a.csv' uses 'common/brick.png', which lies outside", self.build().stderr)

    def test_ninja_follows_a_depfile(self):
        def ninja_works():
            return "no work" not in subprocess.check_output(["ninja"], cwd=self.folder, text=True)

        def change(name, data):
            later = (self.folder / "out/a.glb").stat().st_mtime_ns + 1
            for path in (self.write(name, data), (self.folder / name).parent):
                os.utime(path, ns=(later, later))

        self.write("my art/a #1 $.png", picture(1))
        self.write("a.csv", cube(1, "my art/a #1 $.png") + cube(2, "my art/late.png"))
        rule = f"rule c\n  command = '{BIN / 'simbake'}' convert $in $out --depfile $out.d\n  depfile = $out.d\n"
        self.write("build.ninja", rule + "build out/a.glb: c a.csv\n")
        self.assertEqual((ninja_works(), ninja_works()), (True, False))
        for name in ("my art/a #1 $.png", "my art/late.png"):
            change(name, picture(2))
            self.assertEqual((ninja_works(), ninja_works()), (True, False), name)

    def test_everything_to_gltf(self):
        self.build(
            "-D", f"source={ROOT}/pipelines/demo/content/maszyna", "-D", "out=out", name=ROOT / "pipelines/to-gltf.xml"
        )
        self.assertLessEqual({"models/semaphore.t3d.glb", "scenery/lineside.scn.glb", "report.html"}, set(self.files()))

    def test_openbve_to_maszyna(self):
        self.add_on()
        self.build(
            "-D", "source=content", "-D", "out=out", "-D", "name=town", name=ROOT / "pipelines/openbve-to-maszyna.xml"
        )
        self.simbake("unpack", "out/town.zip", "installed")
        self.assertLessEqual(self.files("out/maszyna").items(), self.files("installed").items())
        info = self.simbake("info", "installed/models/town/house.csv.t3d", "--json", "--strict")
        self.assertEqual([json.loads(info.stdout)[key] for key in ("triangles", "images")], [12, 1])
