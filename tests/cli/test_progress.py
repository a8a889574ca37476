"""How a long command shows how far it has come, and how it lists the assets to pick from."""

import os
import pty
import subprocess

from pipeline_support import cube, picture
from support import BIN, CliTest


class Progress(CliTest):
    def setUp(self):
        super().setUp()
        for number, name in enumerate("abc"):
            self.write(f"yard/{name}.png", picture(number))
            self.write(f"yard/{name}.csv", cube(1, f"{name}.png"))
        self.write("yard/all.animated", "[Include]\na.csv\nb.csv\n")

    def fields(self, kind, *arguments):
        lines = [line.split("\t") for line in self.simbake("convert", *arguments, "--progress").stdout.splitlines()]
        return [line[1:] for line in lines if line[0] == kind]

    def test_a_program_hears_of_each_stage(self):
        reports = self.fields("progress", "yard/all.animated", "all.sbpk", "--textures", "lossless", "-j", "1")
        first_of_stage = {report[0]: report[1:] for report in reversed(reports)}
        stages = list(dict.fromkeys(report[0] for report in reports))
        self.assertEqual(stages, ["reading", "baking", "packing", "writing"])
        self.assertEqual(first_of_stage["packing"][:2], ["0", "2"])
        self.assertEqual(first_of_stage["reading"], ["0", "0", "yard/all.animated"])

    def test_a_program_hears_what_the_result_depends_on(self):
        sources = {fields[0] for fields in self.fields("source", "yard/all.animated", "all.sbpk")}
        self.assertLessEqual({"yard/all.animated", "yard/a.csv", "yard/b.png"}, sources)
        self.assertNotIn("yard/c.csv", sources)

    def test_the_folders_above_are_no_sources(self):
        sources = {fields[0] for fields in self.fields("source", self.folder / "yard/all.animated", "all.sbpk")}
        self.assertFalse(sources & {str(folder) for folder in (self.folder / "yard").parents})

    def test_a_pipe_gets_only_the_summary(self):
        self.assertEqual(len(self.simbake("convert", "yard/all.animated", "all.sbpk").stdout.splitlines()), 1)

    def test_a_terminal_gets_a_line_that_is_gone_at_the_end(self):
        """The helper beside this copy of simbake takes its time, and then fails."""
        self.write("simbake", (BIN / "simbake").read_bytes()).chmod(0o755)
        self.write("simbake-assimp", "#!/bin/sh\nsleep 0.5\nexit 1\n").chmod(0o755)
        self.write("yard/slow.stl", "solid slow\nendsolid slow\n")
        self.write("yard/late.animated", "[Include]\nslow.stl\na.csv\n")
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        command = ["./simbake", "convert", "yard/late.animated", "late.glb"]
        subprocess.run(command, cwd=self.folder, stdout=theirs, stderr=subprocess.DEVNULL, check=True,
                       env={**os.environ, "TERM": "xterm"})
        shown = b""
        while not shown.endswith(b"\n"):
            shown += os.read(ours, 4096)
        lines = shown.decode().split("\r\x1b[K")
        self.assertIn("[1] reading yard/a.csv", lines)
        self.assertRegex(lines[-1], r"^late\.glb: [^\n]*\n$")

    def test_the_assets_of_a_folder_and_of_a_package_are_listed(self):
        self.assertEqual(self.simbake("info", "yard", "--assets").stdout, "all.animated\nc.csv\n")
        self.simbake("bake", "yard/a.csv", "yard/c.csv", "-o", "two.sbpk")
        self.assertEqual(self.simbake("info", "two.sbpk", "--assets").stdout, "a.csv\nc.csv\n")
        self.assertIn("not-an-asset", self.simbake("info", "yard/a.csv", "--assets", status=1).stderr)
