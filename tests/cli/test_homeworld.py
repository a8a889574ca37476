"""Homeworld ships from the command line. The timelines come from a model of the rules, not from the game."""

import csv
import io
import json
import math
import re
import shutil

import khronos
from support import DATA, CliTest

CASES = DATA / "madstate"
DOORS = CASES / "01_deploy_fire.madState"
JOINTS = ["DoorL", "DoorR", "Mast", "Radar", "Ram", "Rack", "Pod1", "Pod2"]


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def word_for(event):
    """An event as the timelines write it, or None."""
    sign = "+" if event["detail"] == "start" else "-"
    words = {"handler": event["name"], "effect": sign + event["name"], "fault": "ERROR"}
    return f"WARN:{event['name']}" if event["detail"] == "clip" else words.get(event["kind"])


def running_clips(events):
    running = []
    for event in (event for event in events if event["kind"] == "clip" and event["detail"] != "pause"):
        running = [name for name in running if name != event["name"]] + [event["name"]] * (event["detail"] == "start")
    return running


class Timelines(CliTest):
    def check(self, case, source):
        expected = table((CASES / f"{case}.expected.csv").read_text())
        numbers = [name for name in expected[0] if name not in ("t", "clips", "events", "hidden")]
        signals = {name: name if "." in name else f"state.{name}" for name in numbers}
        watch = ",".join([*signals.values(), *(f"{joint}.visible" for joint in JOINTS)])
        play = ("trace", *source, "--drive", CASES / f"{case}.drive.csv", "--duration", expected[-1]["t"])
        rows = table(self.simbake(*play, "--every", 0.25, "--watch", watch).stdout)
        events = table(self.simbake(*play, "--events").stdout)

        self.assertEqual(len(rows), len(expected))
        for row, want in zip(rows, expected):
            t = float(want["t"])
            for name, signal in signals.items():
                value = math.degrees(float(row[signal])) if "rotate" in name else float(row[signal])
                self.assertAlmostEqual(value, float(want[name]), delta=1e-4, msg=f"{name} at {t}")
            self.assertEqual([joint for joint in JOINTS if row[f"{joint}.visible"] == "0"], want["hidden"].split(), t)
            so_far = [event for event in events if float(event["t"]) <= t]
            words = [word_for(event) for event in so_far if float(event["t"]) > t - 0.25]
            self.assertEqual([word for word in words if word], want["events"].split(), t)
            self.assertEqual(running_clips(so_far), re.findall(r"(\w+)=", want["clips"]), t)

    def test_every_timeline_with_either_model_from_sources_and_packages(self):
        scripts = sorted(CASES.glob("*.madState"))
        self.assertEqual(len(scripts), 9)
        for script in scripts:
            for model in ("tst_skiff.dae", "tst_skiff.hod"):
                with self.subTest(case=script.stem, model=model):
                    source = (script, "--option", f"model={CASES / model}")
                    self.check(script.stem, source)
                    self.simbake("convert", *source, "ship.sbpk")
                    self.check(script.stem, ("ship.sbpk",))


class Ships(CliTest):
    def test_any_file_finds_the_others_in_any_letter_case(self):
        copies = {"Tst_Skiff.MADSTATE": DOORS, "tst_skiff.HOD": CASES / "tst_skiff.hod"}
        copies["TST_SKIFF.mad"] = CASES / "tst_skiff.mad"
        for name, source in copies.items():
            shutil.copy(source, self.folder / name)
        for name in copies:
            result = self.simbake("info", name, "--json")
            info = json.loads(result.stdout)
            self.assertEqual((info["triangles"], info["images"], len(info["clips"])), (114, 1, 6))
            self.assertEqual([item["name"] for item in info["inputs"]], ["CodeRed", "CodeGreen", "cameraDistance"])
            self.assertEqual(result.stderr, "")

    def skiff(self, script):
        self.write("ship/Tst_Skiff.madState", script)
        for extension in ("hod", "dae", "mad"):
            shutil.copy(CASES / f"tst_skiff.{extension}", self.folder / "ship")

    def test_a_ship_in_a_folder_is_one_asset(self):
        self.skiff(DOORS.read_text())
        self.write("ship/tst_skiff.csv", "CreateMeshBuilder\nCube, 1\n")
        self.assertIn("2 assets packed", self.simbake("bake", "ship", "-o", "all.sbpk").stdout)
        for first in ("Tst_Skiff.madState", "tst_skiff.hod", "tst_skiff.dae", "tst_skiff.mad"):
            self.simbake("convert", "ship", "out", "--format", "glb")
            made = {path.name for path in self.folder.glob("out/*.glb")}
            self.assertEqual(made, {f"{first}.glb", "tst_skiff.csv.glb"})
            (self.folder / "ship" / first).unlink()

    def test_a_ships_folder_opens_as_the_ship_of_its_name(self):
        self.skiff(DOORS.read_text())
        folder = (self.folder / "ship").rename(self.folder / "TST_skiff")
        shutil.copy(CASES / "tst_skiff.hod", folder / "tst_skiff_old.hod")
        inputs = json.loads(self.simbake("info", folder, "--json").stdout)["inputs"]
        self.assertIn("CodeRed", [item["name"] for item in inputs])
        self.assertNotIn("CodeRed", self.simbake("info", folder, "--asset", "tst_skiff_old.hod").stdout)

    def test_check_finds_each_wrong_name_once(self):
        self.skiff(
            'TST_SKIFF_CodeRed_OnSet = function(ship)\n startAnim(ship, "Opn")\n setJointVisible(ship, "Pod3", 0)\n'
            ' setState(ship, "DockPathClose", 1)\nend\nfunction TST_SKIF_Open_OnSet(ship) end\n'
            "function TST_SKIFF_CodeGren_OnSet(ship) end\nfunction TST_SKIFF_Closed_OnUnset(ship) end\n"
        )
        report = json.loads(self.simbake("check", "ship", "--json").stdout)
        found = [(d["line"], re.search("'(.*?)'", d["message"])[1]) for d in report["diagnostics"]]
        wrong = [(2, "Opn"), (3, "Pod3"), (4, "DockPathClose"), (6, "TST_SKIF"), (7, "CodeGren"), (8, "OnUnset")]
        self.assertEqual(found, wrong)

    def test_gltf_has_each_clip_and_transition(self):
        self.simbake("convert", DOORS, "doors.glb", "--option", "model=tst_skiff.hod")
        self.simbake("convert", CASES / "03_loops.madState", "loops.glb", "--option", "model=tst_skiff.dae")
        self.assertEqual(khronos.problems([self.folder / "doors.glb", self.folder / "loops.glb"]), [])
        clips = {"Open": 2, "Close": 2, "Spin": 2, "Pump": 3, "Launch": 4, "Raise": 2}
        transitions = {"doors.glb": {"CodeRed": 2, "CodeGreen": 2}, "loops.glb": {"Normal": 2, "ResourceDo": 6}}
        for name, wanted in transitions.items():
            doc = khronos.document(self.folder / name)
            lengths = {
                clip["name"]: max(doc["accessors"][sampler["input"]]["max"][0] for sampler in clip["samplers"])
                for clip in doc["animations"]
            }
            self.assertEqual({clip: lengths.get(clip) for clip in clips | wanted}, clips | wanted)

    def test_a_transition_drives_an_openbve_object(self):
        for state, angles in (("CodeRed", (0, 45, 90)), ("CodeGreen", (90, 45, 0))):
            rule = f"clip.{state}=leftDoors"
            self.simbake("convert", DOORS, f"{state}.animated", "--option", "model=tst_skiff.hod", "--map", rule)
            text = (self.folder / f"{state}.animated").read_text()
            formula = re.search(r"; DoorR_LOD0\n.*?RotateZFunction = ([^\n]*)", text, re.S)[1]
            for share, angle in zip((0, 0.5, 1), angles):
                value = float(self.simbake("eval", "--set", f"leftDoors={share}", "--", formula).stdout)
                self.assertAlmostEqual(math.degrees(value), angle, delta=0.01)

    def test_a_transition_drives_a_maszyna_model_and_idle_joints_lose_nothing(self):
        mapped = ("--option", "model=tst_skiff.hod", "--map", "clip.CodeRed=leftDoors")
        self.assertNotIn("Mast", self.simbake("convert", DOORS, "doors.t3d", *mapped).stderr)
        events = (self.folder / "scenery/doors_t3d.inc").read_text()
        turns = re.findall(r"leftdoors_(\d)_\w+ animation 0 \(p1\) rotate (\w+) 0 (\S+) 0 45 ", events)
        wanted = [("1", "doorl", "-90"), ("1", "doorr", "90"), ("0", "doorl", "0.001"), ("0", "doorr", "0.001")]
        self.assertEqual(turns, wanted)

    def test_a_fault_is_listed_once_with_its_place(self):
        script = CASES / "09_runtime_error.madState"
        play = ("--option", "model=tst_skiff.dae", "--set", "CodeRed=1", "--duration", 1, "--events")
        lines = self.simbake("trace", script, *play).stderr.splitlines()
        self.assertEqual(len(lines), 2)
        self.assertRegex(lines[0], r"error.madState:5:1: warning: .*'setPauseTme'.* in TST_SKIFF_CodeRed_OnSet")
        self.assertRegex(lines[1], r"error.madState:3:21: warning: the ship has no clip 'NoSuchClip'")

    def test_tables_are_walked_alike_in_every_process(self):
        self.write("a.madstate", "t = {} for i = 1, 40 do t['k' .. i] = i end\nfor k, v in t do print(k, t) end")
        traces = {self.simbake("trace", "a.madstate", "--duration", 0, "--events").stdout for _ in range(4)}
        self.assertEqual(len(traces), 1)
        printed = [event["name"] for event in table(traces.pop()) if event["kind"] == "print"]
        self.assertEqual(printed, sorted(f"k{i} table" for i in range(1, 41)))
