"""The command-line contract: outputs, exit statuses and messages."""

import json
import resource
import signal
import subprocess

from support import BIN, CliTest

CUBE = "CreateMeshBuilder\nCube, 1\n"
DOOR = "[Object]\nStates = leaf.csv\nTranslateZFunction = 2 * leftDoors + speed[1]\n"


class Commands(CliTest):
    def setUp(self):
        super().setUp()
        self.write("leaf.csv", CUBE)
        self.write("door.animated", DOOR)

    def names(self):
        return sorted(path.name for path in self.folder.iterdir())

    def z_with(self, source, *flags):
        return float(self.simbake("trace", source, "--watch", "leaf.z", *flags).stdout.split(",")[-1])

    def inputs(self, *arguments):
        return [each["name"] for each in json.loads(self.simbake("info", "--json", *arguments).stdout)["inputs"]]

    def test_every_command_has_help(self):
        listing = self.simbake("--help").stdout
        commands = [line.split()[0] for line in listing.splitlines() if line.startswith("  ")]
        self.assertLessEqual({"convert", "bake", "info", "trace", "eval", "formats"}, set(commands))
        for command in commands:
            self.assertIn(f"usage: simbake {command}", self.simbake(command, "--help").stdout)

    def test_wrong_usage_is_status_2(self):
        for arguments, words in [
            (["convrt"], "did you mean convert?"),
            (["convert", "door.animated"], "expected IN OUT"),
            (["convert", "door.animated", "a.glb", "--durtion", "1"], "did you mean --duration?"),
            (["convert", "door.animated", "a.glb", "--set", "speed=1,5"], "NAME=NUMBER"),
            (["convert", "door.animated", "a.glb", "--option", "timetabel=a"], "did you mean 'timetable'?"),
            (["convert", "door.animated", "a.docx"], "'.docx'"),
            (["convert", ".", "out", "--format", "docx"], "a format that can be written"),
            (["unpack", "a.sbpk", "here", "-o", "there"], "name the folder once"),
            (["trace", "door.animated", "--watch", "nothing.x"], "no signal or node for 'nothing.x'"),
        ]:
            self.assertIn(words, self.simbake(*arguments, status=2).stderr)

    def test_a_failure_leaves_the_old_output_and_no_other_file(self):
        self.write("out.glb", "old")
        self.write("loop.animated", "[Include]\nloop.animated\n")
        before = self.names()
        self.assertIn("[cannot-read]", self.simbake("convert", "none.csv", "out.glb", status=1).stderr)
        self.assertIn("[include-cycle]", self.simbake("convert", "loop.animated", "out.glb", status=1).stderr)

        def full_disk():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        result = self.simbake("convert", "door.animated", "out.glb", status=1, preexec_fn=full_disk)
        self.assertIn("[cannot-write]", result.stderr)
        self.assertEqual((self.names(), (self.folder / "out.glb").read_text()), (before, "old"))

    def test_an_output_never_replaces_a_source(self):
        self.simbake("convert", "door.animated", "a.sbpk")
        self.assertIn("[would-overwrite]", self.simbake("convert", "a.sbpk", "./a.sbpk", status=1).stderr)

    def test_nor_does_a_report(self):
        result = self.simbake("convert", "door.animated", "a.glb", "--report", "leaf.csv", status=1)
        self.assertIn("[would-overwrite]", result.stderr)
        self.assertEqual((self.folder / "leaf.csv").read_text(), CUBE)

    def test_unpack_takes_a_format_with_its_dot(self):
        self.simbake("convert", "leaf.csv", "a.sbpk")
        self.simbake("unpack", "a.sbpk", "parts", "--format", ".B3D")
        self.assertEqual([path.name for path in (self.folder / "parts").glob("[!.]*")], ["leaf.csv.b3d"])

    def test_strict_turns_a_warning_into_failure_and_the_report_says_why(self):
        arguments = ["convert", "door.animated", "a.glb", "--set", "leftDoor=1", "--report", "report.json"]
        self.assertIn("did you mean 'leftDoors'?", self.simbake(*arguments, "--strict", status=1).stderr)
        self.assertNotIn("a.glb", self.names())
        report = json.loads((self.folder / "report.json").read_text())
        self.assertFalse(report["done"])
        self.assertEqual([each["code"] for each in report["diagnostics"]], ["unused-input", "strict"])
        self.simbake(*arguments)

    def test_trace_prints_a_row_for_each_moment(self):
        self.write("drive.csv", "t,leftDoors\n0.5,0.25\n1,1\n")
        result = self.simbake(
            "trace",
            "door.animated",
            "--drive",
            "drive.csv",
            "--every",
            "0.5",
            "--watch",
            "LEFTDOORS,leaf.z,leaf.visible",
        )
        self.assertEqual(result.stdout, "t,LEFTDOORS,leaf.z,leaf.visible\n0,0,0,1\n0.5,0.25,0.5,1\n1,1,2,1\n")

    def test_eval_prints_17_digits(self):
        self.assertEqual(self.simbake("eval", "--set", "time=1", "--", "-time/3").stdout, "-0.33333333333333331\n")
        self.assertIn("formula:1:3: error", self.simbake("eval", "1+spede", status=1).stderr)

    def test_settings_become_a_packages_defaults(self):
        self.simbake("convert", "door.animated", "a.sbpk", "--set", "speed[1]=3")
        self.assertEqual(self.z_with("a.sbpk"), 3)
        self.assertEqual(self.z_with("a.sbpk", "--set", "speed[1]=4"), 4)

    def test_a_package_has_no_use_for_a_duration(self):
        self.assertIn("--duration is ignored", self.simbake("convert", "leaf.csv", "a.sbpk", "--duration", 2).stderr)

    def test_the_summary_comes_below_the_warnings(self):
        self.write("leaf.csv", CUBE + "AddVertx\n")
        for words, summary in [
            (["convert", "leaf.csv", "a.glb"], "a.glb: "),
            (["bake", "door.animated", "-o", "a.sbpk"], "a.sbpk: "),
            (["unpack", "a.sbpk", "stills", "--format", "csv"], "stills: "),
        ]:
            both = subprocess.check_output([BIN / "simbake", *words], cwd=self.folder, stderr=subprocess.STDOUT)
            self.assertRegex(both.decode(), f"^(.*: warning: .*\n)+{summary}")

    def test_bake_packs_folders_and_passes_over_tables(self):
        self.write("drive.csv", "t,speed\n0,1\n")
        self.write("more/Cube.B3D", "[MeshBuilder]\nCube 1\n")
        for _ in range(2):
            self.assertIn("3 assets packed; passed over 1 file", self.simbake("bake", ".", "-o", "all.sbpk").stdout)
        info = json.loads(self.simbake("info", "all.sbpk", "--json").stdout)
        self.assertEqual(info["assets"], ["door.animated", "leaf.csv", "more/Cube.B3D"])
        self.assertEqual(self.z_with("all.sbpk", "--asset", "DOOR.animated", "--set", "leftDoors=1"), 2)
        self.assertIn("no asset 'x'", self.simbake("info", "all.sbpk", "--asset", "x", status=1).stderr)

    def test_asset_is_for_packages(self):
        self.assertIn("--asset is ignored", self.simbake("info", "door.animated", "--asset", "x").stderr)

    def test_a_map_replaces_inputs(self):
        self.write("map.txt", "# from the signal\r\nleftDoors = section > 1\r\n\r\nspeed = 10 * speed ; swapped in\r\n")
        self.assertEqual(self.inputs("door.animated", "--map-file", "map.txt"), ["section", "speed"])
        self.simbake("convert", "door.animated", "a.sbpk", "--map-file", "map.txt")
        self.assertEqual(self.z_with("a.sbpk", "--set", "section=2", "--set", "speed=3"), 32)
        self.assertEqual(self.z_with("a.sbpk", "--map", "section=minute", "--clock", "0:02"), 2)

    def test_a_bad_map_is_located(self):
        self.write("map.txt", "leftDoors = 1 +\nspeed = value\nleftDors = 1\n")
        errors = self.simbake("info", "door.animated", "--map-file", "map.txt", status=1).stderr
        self.assertIn("map.txt:1:16: error: the formula ends", errors)
        self.assertIn("map.txt:2:8: error: a map has no memory", errors)
        self.assertIn("map.txt:3:1: warning: the scene has no input or clip 'leftDors'; did you mean", errors)
