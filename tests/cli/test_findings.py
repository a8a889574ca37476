"""Findings as a person reads them: ranked, folded and counted, at the terminal and in reports."""

import json
import re
import zipfile

from pipeline_support import PipelineTest, cube, picture


class Findings(PipelineTest):
    def noisy_add_on(self):
        self.write("c/Wall.png", picture(1))
        for i in range(20):
            self.write(f"c/a{i:02}.csv", cube(i + 1, ".\\wall.PNG"))
            self.write(f"c/spare{i}.png", picture(2 + i))
        self.write("c/script.animated", "[Object]\nStates = a00.csv\nRotateXScript = turn.cs\n")
        self.write("c/turn.cs", "")
        self.write("c/y.csv", cube(1, "lost.png"))
        self.write("c/z.animated", "[Include]\nz.animated\n")

    def test_what_breaks_comes_first_and_a_count_by_code_last(self):
        self.noisy_add_on()
        result = self.simbake("check", "c", status=1)
        codes = ["include-cycle", "missing-texture", "unsupported", "windows-path", "unused-file"]
        self.assertEqual(re.findall(r"\[([a-z-]+)\]$", result.stderr, re.M), codes)
        self.assertIn("ignores letter case, here and in 19 more", result.stderr)
        self.assertIn("(and 19 more files like it) [unused-file]", result.stderr)
        rows = [line.split() for line in result.stdout.splitlines()[1:]]
        expected = "1 error include-cycle, 1 warning missing-texture, 1 warning unsupported, 20 note unused-file"
        self.assertEqual(rows, [row.split() for row in f"{expected}, 1 note windows-path".split(", ")])
        codes = json.loads(self.simbake("check", "c", "--json", status=1).stdout)["codes"]
        self.assertEqual([[str(row["count"]), row["severity"], row["code"]] for row in codes], rows)
        self.assertEqual(self.simbake("check", "c", "--all", status=1).stderr.count("\n"), 43)

    def test_each_missing_file_has_its_line_and_its_repeats_share_it(self):
        for i in range(10):
            self.write(f"c/{i}.csv", cube(i + 1, "common.png") + cube(1, f"own{i}.png"))
        lines = self.simbake("check", "c").stderr.splitlines()
        self.assertEqual([sum(name in line for line in lines) for name in ("'common", "'own")], [1, 10])

    def test_losses_are_folded_at_the_terminal_and_each_is_in_the_report(self):
        self.write("cube.csv", cube())
        self.write("a.animated", "[Object]\nStates = cube.csv\nRotateYFunction = time\n" * 300)
        errors = self.simbake("convert", "a.animated", "a.b3d", "--report", "r.json").stderr
        self.assertRegex(errors, r"^.*\(and 299 more like it\) \[dropped\]\n$")
        self.assertEqual(len({d["node"] for d in json.loads((self.folder / "r.json").read_text())["diagnostics"]}), 300)

    def test_a_conversion_says_all_on_one_screen(self):
        self.write("a.csv", "".join(cube(1, f"lost{i}.png") for i in range(30)) + "Cubee, 1\n")
        lines = self.simbake("convert", "a.csv", "a.glb", "--report", "r.json").stderr.splitlines()
        self.assertEqual([line.split()[-1] for line in lines], ["[missing-texture]", "[unknown-command]", "[usage]"])
        self.assertIn("(and 29 more like it)", lines[0])
        self.assertIn("31 findings; r.json lists each", lines[-1])
        self.assertEqual(len(json.loads((self.folder / "r.json").read_text())["diagnostics"]), 31)

    def test_letter_case_is_a_warning_where_other_programs_mind_it(self):
        self.write("Wall.png", picture(1))
        self.write("a.csv", cube(1, "Wall.png"))
        self.simbake("convert", "a.csv", "c/a.gltf")
        buffer = next((self.folder / "c").glob("*.bin"))
        buffer.rename(buffer.with_name(buffer.name.upper()))
        self.assertRegex(self.simbake("check", "c").stderr, r"a.gltf:.*warning: .*only Windows ignores letter case")

    def test_a_report_opens_with_the_summary(self):
        self.noisy_add_on()
        self.pipeline(
            '<source id="all" root="c"/><convert from="all" to="out/a" format="glb"/>',
            '<convert from="all" to="out/b" format="glb"/><report to="out/r.html" thumbnails="off"/>',
        )
        self.build("-k", status=1)
        summary = self.files()["r.html"].decode().split("<article>")[0]
        rows = re.findall(r">(\d+)</td><td>(\w+)</td><td>([a-z-]+)<", summary)
        self.assertEqual(rows[:2], [("1", "error", "include-cycle"), ("1", "warning", "missing-texture")])
        self.assertEqual(re.findall(r"<li>c/(\w+)", summary)[:2], ["z", "y"])

    def test_nothing_that_is_published_holds_a_folder_of_the_builders(self):
        self.add_on()
        self.write("content/lost.csv", cube(1, "lost.png") + cube(1, f"{self.folder}/elsewhere/it's.png"))
        self.write("content/loop.animated", "[Include]\nloop.animated\n")
        self.write("content/table.csv", "t,speed\n0,1\n")
        self.pipeline(
            '<variable name="in" type="path"/><variable name="out" type="path"/>',
            '<source id="all" root="${in}"/><source id="good" root="${in}" include="clock.animated house.csv"/>',
            '<convert from="all" to="${out}/b3d" format="b3d"/><convert from="good" to="${out}/gltf" format="gltf"/>',
            '<pack from="good" to="${out}/a.sbpk"/><pack from="good" to="${out}/a.zip" package-type="Route"/>',
            '<report to="${out}/reports/r.html" thumbnails="off"/>',
            '<report to="${out}/reports/r.json" thumbnails="off"/>',
            name="tools/p.xml",
        )
        self.build("-k", "-D", "in=content", "-D", f"out={self.folder}/out", name="tools/p.xml", status=1)
        published = self.files()
        with zipfile.ZipFile(self.folder / "out/a.zip") as archive:
            published.update({name: archive.read(name) for name in archive.namelist()})
        self.assertEqual([name for name, data in published.items() if self.folder.name.encode() in data], [])
        self.assertIn(b"<li>lost.csv:3:14: warning", published["reports/r.html"])
