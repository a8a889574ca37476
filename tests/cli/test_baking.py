"""What `simbake info` says about baking, and that packages play like their sources."""

import json

from support import CliTest

PLATE = "CreateMeshBuilder\nAddVertex,0,0,0\nAddVertex,1,0,0\nAddVertex,0,1,0\nAddFace,0,1,2\n"
ONE_OF_EACH = """
[Object]
States = near.csv, far.csv
StateFunction = cameraDistance > 100
TranslateXFunction = 1 + 1
RotateZFunction = value + 0.5 * delta
TextureShiftXFunction = time / 8
[Object]
States = door.csv
TranslateZFunction = min[doors * 2, 1]
RotateXFunction = value + delta * speed
RotateYFunction = value * value + speed
TranslateYFunction = if[doors, min[value + delta, 1], max[value - delta, 0]]
"""
COUNTS = dict.fromkeys(["live", "constant", "clock", "lod", "texture_shift", "response", "accumulator", "approach"], 1)


class BakingTest(CliTest):
    def setUp(self):
        super().setUp()
        for name in ("near", "far", "door"):
            self.write(f"{name}.csv", PLATE)
        self.write("a.animated", ONE_OF_EACH)

    def info(self, *arguments):
        return json.loads(self.simbake("info", "--json", *arguments).stdout)

    def test_removed_drivers_are_still_counted_after_packing_twice(self):
        self.simbake("convert", "a.animated", "once.sbpk")
        self.simbake("convert", "once.sbpk", "twice.sbpk")
        for name in ("a.animated", "once.sbpk", "twice.sbpk"):
            info = self.info(name)
            self.assertEqual(info["baked"], COUNTS)
            self.assertEqual({d["became"] for d in info["drivers"] if not d["runs"]}, {"constant", "lod"})
            self.assertLess(info["worst_error_m"], 1e-4)

    def test_no_bake_leaves_every_driver_live(self):
        self.assertEqual(self.info("a.animated", "--no-bake")["baked"], {**dict.fromkeys(COUNTS, 0), "live": 8})

    def test_info_says_what_baking_saved(self):
        self.write("pair.animated", "[Object]\nStates = near.csv\nRotateXFunction = 3\n[Object]\nStates = far.csv\n")
        source = self.info("pair.animated")
        self.assertEqual([source[when]["draws"] for when in ("costs_before", "costs_after")], [2, 1])
        self.assertGreater(source["costs_before"]["steps"], 0)
        self.assertEqual(source["costs_after"]["steps"], 0)
        self.simbake("convert", "pair.animated", "pair.sbpk")
        for when in "costs_before", "costs_after":
            self.assertEqual(self.info("pair.sbpk")[when], source[when])
        self.assertEqual(self.info("pair.animated", "--no-bake")["costs_after"], source["costs_before"])
        self.assertRegex(self.simbake("info", "pair.sbpk").stdout, r"draws, with all shown +2 +1\n")

    def test_each_driver_is_explained(self):
        text = self.simbake("info", "a.animated").stdout
        self.assertIn("lod: it switches at 100 m from the camera, and is now a range of distance", text)
        self.assertIn("texture_shift: it scrolls steadily, by 0.125 each second", text)
        self.assertIn("live: it depends on speed and on its own past", text)
        self.assertIn("accumulator: it builds up at a rate set by speed", text)
        self.assertIn("approach: it moves towards a target set by doors", text)

    def test_explanations_read_well_at_the_edges(self):
        for formula, words in {
            "time - floor[time]": "a table of 2 keys, and repeats every 1 second ",
            "ceiling[time] - floor[time]": "it stands still, but for single instants",
            "cameraDistance == 100": "it switches at 100 m from the camera",
            "cameraDistance > 0": "it switches at 0 m from the camera",
        }.items():
            self.write("b.animated", f"[Object]\nStates = near.csv, far.csv\nStateFunction = {formula}\n")
            self.assertIn(words, self.simbake("info", "b.animated").stdout)

    def test_a_package_switches_at_the_very_distance_that_its_source_does(self):
        self.write("walk.csv", "t,cameraDistance\n0,99\n1,100\n2,100.0000001\n")
        self.simbake("convert", "a.animated", "a.sbpk")
        rows = self.simbake(
            "trace", "a.sbpk", "--drive", "walk.csv", "--duration", 2, "--every", 1, "--watch", "far.visible"
        ).stdout.split()
        self.assertEqual([row.split(",")[1] for row in rows[1:]], ["0", "0", "1"])
