"""`simbake check`."""

import json
import shutil

from pipeline_support import PipelineTest, cube, picture
from support import DATA


class Check(PipelineTest):
    def findings(self, *arguments, status=0):
        report = json.loads(self.simbake("check", *arguments, "--json", status=status).stdout)
        return [(d["file"], d.get("line"), d["severity"], d["code"]) for d in report["diagnostics"]]

    def test_a_clean_add_on_has_no_finding_and_nothing_is_written(self):
        self.add_on()
        self.write("content/sky.png", picture(2))
        self.write("content/route.csv", "With Texture\n.Background(0) sky.png\nWith Track\n0, .Rail 1;4;0\n")
        self.write("content/drive.csv", "t,speed\n0,1\n")
        before = sorted(self.folder.rglob("*"))
        result = self.simbake("check", "content", "--strict")
        self.assertEqual(
            result.stdout, "checked 4 assets (1 more skipped as no asset): 0 errors, 0 warnings, 0 notes\n"
        )
        self.assertEqual((result.stderr, sorted(self.folder.rglob("*"))), ("", before))

    def test_a_route_shows_what_it_lacks_and_what_it_leaves_unused(self):
        objects = ".FreeObj(0) used.csv\n.FreeObj(1) gone.csv\n"
        self.write("Railway/Route/a.csv", f"With Structure\n{objects}$Include(track.txt)\n$Include(gone.txt)\n")
        self.write("Railway/Route/track.txt", "With Track\n0, .FreeObj 0; 0\n5, .Announce gone.wav\n")
        self.write("Railway/Object/used.csv", cube(1))
        self.write("Railway/Object/spare.csv", cube(2))
        expected = [
            ("Railway/Route/a.csv", 3, "warning", "missing-file"),
            ("Railway/Route/a.csv", 5, "warning", "missing-file"),
            ("Railway/Route/track.txt", 3, "warning", "missing-file"),
            ("Railway/Object/spare.csv", None, "note", "unused-file"),
        ]
        self.assertCountEqual(self.findings("Railway"), expected)

    def test_each_kind_of_fault_is_found_once_with_its_line(self):
        self.write("c/Art/Wall.png", picture(1))
        self.write("c/copy.png", picture(1))
        self.write("c/roof.png", picture(2))
        self.write(
            "c/a.csv", cube(1, "art\\Wall.png") + "Cueb, 1\n" + cube(1, "lost.png") + cube(1, "C:\\me\\roof.png")
        )
        self.write("c/b.animated", "[Object]\nStates = A.csv\nRotateXFunction = 1 +\n")
        self.write("c/loop.animated", "[Include]\nloop.animated\n")
        expected = [
            ("c/loop.animated", 2, "error", "include-cycle"),
            ("c/a.csv", 5, "warning", "unknown-command"),
            ("c/a.csv", 8, "warning", "missing-texture"),
            ("c/a.csv", 12, "warning", "windows-path"),
            ("c/b.animated", 3, "warning", "bad-formula"),
            ("c/a.csv", 3, "note", "windows-path"),
            ("c/copy.png", None, "note", "unused-file"),
            ("c/copy.png", None, "note", "duplicate"),
        ]
        self.assertEqual(self.findings("c", status=1), expected)
        shutil.make_archive(self.folder / "c", "zip", self.folder / "c")
        self.assertEqual(self.findings("c.zip", status=1), [(f"c.zip{file[1:]}", *rest) for file, *rest in expected])

    def test_what_the_folders_own_pipeline_made_is_passed_over(self):
        self.add_on()
        before = self.simbake("check", "content", "--json").stdout
        self.simbake("init", "content")
        self.build(name="content")
        self.assertEqual(self.simbake("check", "content", "--json").stdout, before)

    def test_warnings_fail_only_when_strict_and_not_ignored(self):
        self.add_on()
        self.write("content/spare.png", picture(2))
        self.simbake("check", "content", "--strict")
        self.write("content/shed.csv", cube(3, "lost.png"))
        self.simbake("check", "content")
        self.simbake("check", "content", "--strict", status=1)
        self.simbake("check", "content", "--strict", "--ignore", "missing-texture")
        self.simbake("check", "content", "--ignore", "unused", status=2)

    def test_a_bad_path_is_an_error_and_the_others_are_still_checked(self):
        self.write("a.csv", cube(1, "lost.png"))
        self.write("notes.txt", "words")
        errors = self.simbake("check", "nowhere", "notes.txt", "a.csv", status=1).stderr
        for code in ("missing-file", "unknown-format", "missing-texture"):
            self.assertIn(f"[{code}]", errors)

    def test_a_trains_plugin_is_looked_for_and_its_files_count_as_used(self):
        self.write("Tram/train.dat", "OPENBVE\n#CAR\n40\n1\n30\n0\n20\n")
        self.write("Tram/extensions.cfg", "[Car0]\nObject = car.csv\n")
        self.write("Tram/car.csv", cube())
        self.write("Tram/ats.cfg", "\r\nplugin\\ATS.dll ; the safety systems\r\n")
        self.write("Tram/train.png", picture(1))
        self.write("Tram/Plugin/art/lamp.png", picture(2))
        not_run = ("Tram/ats.cfg", None, "note", "dropped")
        unused = ("Tram/Plugin/art/lamp.png", None, "note", "unused-file")
        self.assertEqual(self.findings("Tram"), [("Tram/ats.cfg", 2, "warning", "missing-file"), unused, not_run])
        self.write("Tram/Plugin/ats.dll", "MZ")
        self.assertEqual(self.findings("Tram", "--strict"), [not_run])

    def test_a_trains_sounds_and_panel_are_followed(self):
        self.write("Tram/train.dat", "OPENBVE\n#CAR\n40\n1\n30\n0\n20\n")
        self.write("Tram/sound.cfg", "Version 1.0\n[Run]\n0 = gone.wav\n")
        self.write("Tram/panel2.cfg", "[This]\nDaytimeImage = gone.png\n")
        missing = [(file, line) for file, line, _, code in self.findings("Tram") if code.startswith("missing") and line]
        self.assertEqual(missing, [("Tram/panel2.cfg", 2), ("Tram/sound.cfg", 3)])

    def test_a_ship_is_one_asset(self):
        for extension in ("hod", "dae", "mad"):
            self.write(f"ship/skiff.{extension}", (DATA / f"madstate/tst_skiff.{extension}").read_bytes())
        self.assertIn("checked 1 asset:", self.simbake("check", "ship").stdout)
        self.assertIn(": 1 asset\n", self.simbake("init", "ship").stdout)
