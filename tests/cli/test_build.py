"""`simbake build`: the pipeline file, what is done again and when, and confinement."""

import io
import json
import os
import pty
import re
import shutil
import struct
import subprocess
import tarfile
import zipfile

from pipeline_support import CONVERT, PACK, SOURCE, PipelineTest, cube, picture
from support import BIN


def gltf_of(data):
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])


class PipelineFile(PipelineTest):
    def test_the_smallest_pipeline_makes_what_the_single_commands_make(self):
        self.add_on()
        self.pipeline(SOURCE, CONVERT, PACK)
        self.build()
        names = ["clock.animated", "house.csv", "parts/hand.csv"]
        self.assertEqual(sorted(self.files()), ["all.sbpk"] + [f"gltf/{name}.glb" for name in names])
        self.assertEqual(json.loads(self.simbake("info", "out/all.sbpk", "--json").stdout)["assets"], names)
        self.simbake("bake", "content", "-o", "baked.sbpk", "--textures", "lossless")
        for name in names:
            self.simbake("convert", f"content/{name}", f"alone/{name}.glb")
            self.assertEqual(self.files("alone")[f"{name}.glb"], self.files()[f"gltf/{name}.glb"])
            for package, folder in (("baked.sbpk", "baked"), ("out/all.sbpk", "linked")):
                self.simbake("convert", package, f"{folder}/{name}.glb", "--asset", name)
        self.assertEqual(self.files("linked"), self.files("baked"))

    def test_each_fault_has_its_line_and_what_was_expected(self):
        self.add_on()
        for line, expected in {
            '<convret from="all"/>': "did you mean 'convert'?); expected variable, manifest",
            '<convert from="all" format="glb"/>': "expected the attribute 'to'",
            '<pack from="all" to="a.sbpk" texture="gpu"/>': "did you mean 'textures'?",
            '<pack from="all" to="a.sbpk" textures="tiny"/>': "expected keep, lossless, small or gpu",
            '<pack from="all" to="a.pak"/>': "expected a .sbpk or .zip",
            '<pack from="al" to="a.zip"/>': "expected all",
            '<pack from="all" to="${where}.zip"/>': 'no <variable name="where">',
            '<pack from="all" to="a.zip" profile="web"/>': "no profile 'web'",
            '<pack from="all" to="a.zip"><option name="clip" value="run"/></pack>': "did you mean 'clips'?",
            '<convert from="all" to="o" format="gbl"/>': "expected one of sbpk glb",
            '<convert from="all" to="o" format="glb" rename="../{stem}"/>': "expected a name inside the output",
            '<convert from="all" to="content" format="glb"/>': "is a source",
            '<search root="nowhere"/>' + CONVERT: "no file, folder or archive 'nowhere'",
            CONVERT + CONVERT: "would be made twice",
            "<convert></pack>": "mismatch",
        }.items():
            with self.subTest(line):
                self.pipeline(SOURCE, line)
                self.assertRegex(self.build(status=1).stderr, rf"(?m)^p\.xml:3:\d+: error: .*{re.escape(expected)}")
        self.assertEqual(self.files(), {})

    def test_patterns_ignore_case_and_what_is_no_asset_is_counted(self):
        for name in ("A.CSV", "Old/b.csv", "My Things/c.csv", "deep/er/d.csv", "deep/e.b3d"):
            self.write(f"content/{name}", cube())
        self.write("content/drive.csv", "t,speed\n0,1\n")
        self.pipeline(
            """<source id="all" root="content" include="*.csv 'my things' **/ER/?.csv old" exclude="OLD"/>""", CONVERT
        )
        self.assertIn("3 built, 1 skipped as no asset", self.build().stdout)
        self.assertEqual(sorted(self.files("out/gltf")), ["A.CSV.glb", "My Things/c.csv.glb", "deep/er/d.csv.glb"])

    def test_profiles_overrides_and_variables_apply_in_order(self):
        self.add_on()
        self.write("content/drive.txt", "t,open\n0,0\n3,1\n")
        self.write("content/door.animated", "[Object]\nStates = parts/hand.csv\nTranslateXFunction = doors\n")
        self.pipeline(
            '<variable name="seconds" default="2"/>',
            SOURCE,
            '<profile id="short" duration="${seconds}" textures="gpu"/>',
            '<profile id="web" profile="short" clock="1:00"/>',
            '<convert from="all" to="out" format="glb" profile="web">',
            '<override match="door.*" drive="content/drive.txt"><map input="doors" formula="open"/></override>',
            "</convert>",
        )
        self.assertEqual(self.build("--var", "seconds=5").stderr, "")
        flags = ["--duration", 5, "--clock", "1:00"]
        self.simbake("convert", "content/clock.animated", "alone/clock.animated.glb", *flags)
        flags += ["--drive", "content/drive.txt", "--map", "doors=open"]
        self.simbake("convert", "content/door.animated", "alone/door.animated.glb", *flags)
        self.assertLessEqual(self.files("alone").items(), self.files().items())
        self.assertIn("no variable 'second'", self.build("--var", "second=5", status=2).stderr)

    def test_a_shared_folder_has_each_image_once_under_a_stable_name(self):
        for folder, name, seed in (("a", "t.png", 1), ("b/c", "u.png", 1), ("d", "t.png", 2)):
            self.write(f"content/{folder}/{name}", picture(seed))
            self.write(f"content/{folder}/o.csv", cube(1, name))
        for kind in ("glb", "gltf", "csv", "x", "animated", "t3d"):
            with self.subTest(kind):
                rename = 'rename="models/{flat}"' * (kind == "t3d")
                self.pipeline(
                    SOURCE, f'<convert from="all" to="{kind}" format="{kind}" shared-textures="textures/all" {rename}/>'
                )
                self.build()
                images = [name for name in self.files(kind) if name.endswith(".png")]
                self.assertEqual([os.path.dirname(name) for name in images], ["textures/all"] * 2)
                main = "models/b-c-o.csv" if rename else "b/c/o.csv"
                info = self.simbake("info", f"{kind}/{main}.{kind}", "--json", "--strict", "--search", kind)
                self.assertEqual(json.loads(info.stdout)["images"], 1)
        self.pipeline(SOURCE, '<convert from="all" to="glb" format="glb" shared-textures="textures/all"/>')
        before = self.files("glb")
        shutil.rmtree(self.folder / "content/a")
        self.build()
        self.assertEqual(self.files("glb"), {name: data for name, data in before.items() if name != "a/o.csv.glb"})

    def test_archives_build_as_their_folders_do(self):
        self.add_on()
        self.write("content/駅.csv", cube(3, "WALL.BMP"))
        self.pipeline(SOURCE, CONVERT, PACK)
        self.build()
        expected = self.files()
        for kind in ("zip", "gztar"):
            shutil.make_archive(self.folder / "download", kind, self.folder, "content")
        subprocess.run(
            "cmake -E tar cf download.7z --format=7zip content".split(),
            cwd=self.folder,
            check=True,
            env={**os.environ, "LC_ALL": "C.UTF-8"},
        )
        shutil.rmtree(self.folder / "content")
        for archive in ("download.zip", "download.7z", "download.tar.gz"):
            shutil.rmtree(self.folder / "out")
            self.pipeline(SOURCE.replace("content", f"{archive}/content"), CONVERT, PACK)
            self.assertEqual(self.build().stderr, "")
            self.assertEqual(self.files(), expected, archive)
        self.write("download.tar.gz", (self.folder / "download.tar.gz").read_bytes()[:999])
        self.assertIn("cannot unpack this archive", self.build(status=1).stderr)
        self.assertEqual(self.files(), expected)

    def test_a_damaged_header_inside_a_tar_is_an_error(self):
        with tarfile.open(self.folder / "a.tar", "w", format=tarfile.GNU_FORMAT) as archive:
            for name in ("first.csv", "other.csv"):
                archive.add(self.write(name, cube()), name)
        self.write("a.tar", (self.folder / "a.tar").read_bytes().replace(b"other.csv", b"OTHER.csv"))
        self.pipeline(SOURCE.replace("content", "a.tar"), CONVERT)
        self.assertIn("cannot unpack this archive", self.build(status=1).stderr)


class Increments(PipelineTest):
    def setUp(self):
        super().setUp()
        self.add_on()
        self.pipeline(SOURCE, CONVERT, PACK)
        self.build()

    def assert_as_from_scratch(self):
        built = self.files()
        for folder in ("out", ".simbake"):
            shutil.rmtree(self.folder / folder)
        self.build()
        self.assertEqual(built, self.files())

    def test_nothing_is_done_for_a_touch_a_comment_or_a_new_neighbour(self):
        self.write("content/lost.csv", cube(1, "lost.png"))
        self.build()
        os.utime(self.folder / "content/house.csv")
        self.write("content/unrelated.png", picture(3))
        self.pipeline("<!-- the same -->", SOURCE, CONVERT, PACK)
        for _ in range(3):
            self.assertEqual(self.build().stdout, "test: nothing to do; 9 up to date, 1 warning\n")

    def test_an_edit_that_keeps_size_and_time_is_seen(self):
        path = self.folder / "content/parts/hand.csv"
        for size in (2, 3, 4):
            self.build()
            before = path.stat()
            path.write_text(cube(size))
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
            made = self.made("--explain")
            self.assertEqual(len(made), 5)
            self.assertIn("out/gltf/clock.animated.glb, because 'content/parts/hand.csv' has changed", made)
        self.assert_as_from_scratch()

    def test_a_file_that_was_missed_appears_in_another_case(self):
        self.write("content/lost.csv", cube(1, "art/lost.png"))
        self.assertIn("missing-texture", self.build().stderr)
        self.write("content/Art/LOST.png", picture(3))
        self.assertIn("out/gltf/lost.csv.glb, because 'content/art' has appeared", self.made("--explain"))
        self.assertEqual(len(gltf_of(self.files()["gltf/lost.csv.glb"])["images"]), 1)

    def test_other_settings_or_another_program_redo_their_jobs(self):
        self.pipeline(SOURCE, CONVERT, PACK, '<override match="house.csv" tolerance="0.01"/>')
        # The part comes out the same, so the package need not be linked again.
        self.assertEqual(self.made(), ["out/all.sbpk: house.csv", "out/gltf/house.csv.glb"])
        other = self.write("bin/simbake", (BIN / "simbake").read_bytes() + b"later")
        other.chmod(0o755)
        self.assertIn("test: 7 built", self.run_program(other, "build", "p.xml").stdout)

    def test_an_edited_mesh_encodes_no_texture_again(self):
        # A memo's entry is a checksum, a note and a digest. Encoding again would replace it with a new file.
        def memos():
            entries = (self.folder / ".simbake/cache").glob("*/*")
            return {path: path.stat().st_ino for path in entries if path.stat().st_size == 16 + 8 + 16}

        before = memos()
        self.assertEqual(len(before), 2, "the encoded texture, and its chunk")
        self.write("content/house.csv", cube(5, "wall.bmp"))
        self.assertIn("out/all.sbpk: house.csv", self.made())
        self.assertEqual(memos(), before)
        self.assert_as_from_scratch()

    def test_lost_outputs_and_undone_edits_come_from_the_cache(self):
        expected = self.files()
        self.write("content/parts/hand.csv", cube(7))
        self.build()
        self.write("content/parts/hand.csv", cube(1))
        self.write("out/gltf/house.csv.glb", "scribble")
        self.assertIn("1 built, 5 from the cache", self.build("--force").stdout)
        self.assertEqual(self.files(), expected)

    def test_progress_counts_the_packs_and_reports_from_the_start(self):
        def numbers():
            return sorted(re.findall(r"^\[(\d+/\d+)\]", self.build().stdout, re.M))

        self.pipeline(SOURCE, CONVERT, PACK, '<report to="out/report.json"/>')
        self.assertEqual(numbers(), ["1/1"])
        self.write("content/README.txt", "New.")
        self.assertEqual(numbers(), ["1/2", "2/2"])
        for name in ("gltf/house.csv.glb", "all.sbpk", "report.json"):
            (self.folder / "out" / name).unlink()
        self.assertEqual(numbers(), ["1/3", "2/3", "3/3"])

    def test_checkouts_share_a_cache_and_threads_change_no_byte(self):
        self.add_on(extra=12)
        for name in ("one", "far/away"):
            shutil.copytree(self.folder / "content", self.folder / name / "content")
            self.pipeline(SOURCE, CONVERT, PACK, '<pack from="all" to="out/all.zip"/>', name=f"{name}/p.xml")
        self.build("-j1", "--cache", "shared", name="one/p.xml")
        self.assertIn("2 built, 45 from the cache", self.build("--cache", "shared", name="far/away/p.xml").stdout)
        self.assertEqual(self.files("far/away/out"), self.files("one/out"))
        for folder in ("out", ".simbake"):
            shutil.rmtree(self.folder / "far/away" / folder)
        self.build("-j7", name=self.folder / "far/away/p.xml", env={**os.environ, "TZ": "Asia/Tokyo"})
        self.assertEqual(self.files("far/away/out"), self.files("one/out"))

    def test_only_outputs_whose_source_is_gone_are_removed(self):
        self.write("out/gltf/mine.glb", "mine")
        self.write("out/gltf/house.csv.glb", "edited by hand")
        for name in ("house.csv", "clock.animated", "parts/hand.csv"):
            (self.folder / "content" / name).rename(self.folder / "content" / f"{name}.old")
        self.write("content/new.csv", cube())
        self.assertIn("2 removed", self.build().stdout)
        self.assertEqual(sorted(os.listdir(self.folder / "out/gltf")), ["house.csv.glb", "mine.glb", "new.csv.glb"])
        self.pipeline(SOURCE, CONVERT.replace("gltf", "elsewhere"))
        self.build()
        self.assertLessEqual({"all.sbpk", "gltf/new.csv.glb"}, set(self.files()))

    def test_a_failure_keeps_earlier_outputs_and_holds_back_the_pack(self):
        before = self.files()
        self.write("content/clock.animated", "[Include]\nclock.animated\n")
        self.write("content/house.csv", cube(9))
        self.assertIn("1 failed, 4 not done", self.build("-j1", status=1).stdout)
        self.assertEqual(self.files(), before)
        self.assertIn("include-cycle", self.build("--keep-going", status=1).stderr)
        self.assertEqual([name for name, data in self.files().items() if data != before[name]], ["gltf/house.csv.glb"])

    def test_strict_fails_on_an_old_warning_too(self):
        self.write("content/lost.csv", cube(1, "lost.png"))
        self.build()
        self.assertIn("missing-texture", self.build("--strict", status=1).stderr)

    def test_a_dry_run_changes_nothing(self):
        self.write("content/parts/hand.csv", cube(2))
        (self.folder / "content/house.csv").unlink()
        before = {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}
        listed = self.build("--dry-run").stdout
        self.assertIn("would make out/all.sbpk\n", listed)
        self.assertIn("would remove out/gltf/house.csv.glb\ntest: 5 to do, 1 to remove", listed)
        self.assertEqual({path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}, before)

    def test_pruning_removes_only_entries(self):
        self.write(".simbake/cache/ab/notes.txt", "mine")
        self.build("--prune", "10k")
        self.assertLessEqual(sum(path.stat().st_size for path in (self.folder / ".simbake/cache").glob("*/*")), 10004)
        self.build("--prune", "0")
        self.assertEqual([path.name for path in (self.folder / ".simbake/cache").glob("*/*")], ["notes.txt"])
        self.write("content/parts/hand.csv", cube(2))
        self.build()
        self.assert_as_from_scratch()

    def test_watching_builds_after_each_change(self):
        process = self.start("--watch")
        for name in ("content/new.csv", "content/house.csv"):
            self.assertIn("watching for changes\n", iter(process.stdout.readline, ""))
            self.write("staged", cube(4)).rename(self.folder / name)
            self.assertTrue(any(f"{os.path.basename(name)}.glb" in line for line in process.stdout))

    def test_a_terminal_gets_one_line_that_is_rewritten(self):
        shutil.rmtree(self.folder / "out")
        ours, theirs = pty.openpty()
        command = [BIN / "simbake", "build", "p.xml"]
        subprocess.run(command, cwd=self.folder, stdout=theirs, env={**os.environ, "TERM": "xterm"}, check=True)
        shown = b""
        while b"up to date" not in shown or not shown.endswith(b"\n"):
            shown += os.read(ours, 4096)
        os.close(ours)
        os.close(theirs)
        self.assertEqual((shown.count(b"\r\x1b[K["), shown.count(b"\n")), (4, 1))


class Confinement(PipelineTest):
    """The pipeline lies in a download, with the user's own folder beside that."""

    def setUp(self):
        super().setUp()
        self.secret = self.write("private/secret.png", picture(99))
        self.folder /= "download"
        self.add_on()

    def assert_refused(self, *lines, status=0):
        self.pipeline(SOURCE, *lines)
        said = self.build("-k", status=status).stderr
        self.assertIn("add --search '../private' [outside-roots]", said)
        written = [path.read_bytes() for path in self.folder.rglob("*") if path.is_file() and not path.is_symlink()]
        self.assertFalse(any(self.secret.read_bytes()[-200:] in data for data in written))
        return said

    def test_dots_are_refused_until_the_command_line_names_the_folder(self):
        self.write("content/spy.csv", cube(1, "..\\..\\private\\secret.png"))
        self.assertIn("content/spy.csv:3:", self.assert_refused(CONVERT, PACK, '<pack from="all" to="out/all.zip"/>'))
        self.assert_refused(CONVERT, '<search root="../private"/>', status=1)
        self.build("--search", "../private", "--strict")
        self.assertIn("images", gltf_of(self.files()["gltf/spy.csv.glb"]))
        self.pipeline(SOURCE, CONVERT)
        self.build()
        self.assertNotIn("images", gltf_of(self.files()["gltf/spy.csv.glb"]))

    def test_all_of_its_own_folder_may_be_read(self):
        self.write("art/brick.png", picture(3))
        self.write("content/shed.csv", cube(1, "../art/brick.png"))
        self.pipeline(SOURCE, CONVERT)
        self.build("--strict")

    def test_links_are_refused(self):
        self.write("content/spy.csv", cube(1, "link.png"))
        (self.folder / "content/link.png").symlink_to(self.secret)
        self.assert_refused(CONVERT)
        (self.folder / "content/link.png").unlink()
        (self.folder / "content/README").symlink_to(self.secret)
        self.assert_refused(PACK, status=1)

    def test_links_to_folders_lead_neither_out_nor_round(self):
        self.write("../private/model.csv", cube())
        for name, target in (("away", "../../private"), ("loop", "."), ("again", "parts")):
            (self.folder / "content" / name).symlink_to(target)
        self.assertIn("content/away: warning: this link leads out", self.assert_refused(CONVERT))
        self.assertEqual(len(self.files()), 3)

    def test_drives_maps_and_options_are_refused(self):
        self.write("content/board.animated", "[Object]\nStates = house.csv\nTextureOverride = Timetable\n")
        for setting, status in (
            ('drive="../private/secret.png">', 1),
            ('map-file="content/../../private/secret.png">', 1),
            ('><option name="timetable" value="../private/secret.png"/>', 0),
        ):
            self.assert_refused(f'<convert from="all" to="out" format="glb" {setting}</convert>', status=status)

    def test_the_file_cannot_name_an_output_elsewhere(self):
        (self.folder / "away").symlink_to(self.secret.parent)
        for to in ("../private", "away/new", self.secret.parent):
            self.pipeline(SOURCE, f'<convert from="all" to="{to}" format="glb"/>')
            self.assertRegex(self.build(status=1).stderr, "p.xml:3:1: error: .* add --write-to")
            self.build("--search", "../private", status=1)
        self.assertEqual(os.listdir(self.secret.parent), ["secret.png"])
        self.build("--write-to", "../private")
        self.assertIn("house.csv.glb", os.listdir(self.secret.parent))

    def test_a_variable_grants_only_a_path_that_the_user_gives(self):
        (self.folder / "1.0").symlink_to(self.secret.parent)
        variables = '<variable name="version"/><variable name="out" type="path" default="../made"/>'
        self.pipeline(variables, SOURCE, '<convert from="all" to="${out}" format="glb"/>')
        self.build("-D", "version=1.0", status=1)
        self.build("-D", "version=1.0", "-D", "out=../made")
        self.pipeline(variables, SOURCE, '<search root="${version}"/>', CONVERT)
        self.assertIn("outside-roots", self.build("-D", "version=1.0", status=1).stderr)

    def test_an_absolute_path_finds_nothing(self):
        self.write("content/spy.csv", cube(1, self.secret))
        self.pipeline(SOURCE, CONVERT)
        self.assertIn("missing-texture", self.build().stderr)

    def test_members_that_lead_out_of_an_archive_are_left_out(self):
        with zipfile.ZipFile(self.folder / "bad.zip", "w") as archive:
            for name in ("good.csv", "../../up.csv", f"{self.folder}/top.csv", "a\\..\\..\\back.csv", "C:\\drive.csv"):
                archive.writestr(name, cube())
        with tarfile.open(self.folder / "bad.tar", "w") as archive:
            link, spy = tarfile.TarInfo("link.png"), tarfile.TarInfo("spy.csv")
            link.type, link.linkname, spy.size = tarfile.SYMTYPE, str(self.secret), len(cube(1, "link.png"))
            archive.addfile(link)
            archive.addfile(spy, io.BytesIO(cube(1, "link.png").encode()))
        self.pipeline('<source id="a" root="bad.zip"/><source id="b" root="bad.tar"/>', CONVERT.replace("all", "a b"))
        self.assertEqual(self.build().stderr.count("is left out [bad-path]"), 5)
        self.assertEqual(sorted(path.name for path in self.folder.rglob("*.glb")), ["good.csv.glb", "spy.csv.glb"])
        self.assertNotIn("images", gltf_of(self.files()["gltf/spy.csv.glb"]))

    def test_nothing_is_written_through_a_link_in_the_output(self):
        (self.folder / "out/gltf").mkdir(parents=True)
        (self.folder / "out/gltf/parts").symlink_to(self.secret.parent)
        (self.folder / "out/gltf/house.csv.glb").symlink_to(self.secret)
        self.pipeline(SOURCE, CONVERT)
        self.assertIn("a link leads out of the output folder", self.build("-k", status=1).stderr)
        self.assertEqual(self.files("../private"), {"secret.png": picture(99)})
