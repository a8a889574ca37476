"""The demo station."""

import csv
import os

from support import BIN, ROOT, CliTest

DEMO = ROOT / "pipelines" / "demo"
STATION = DEMO / "content" / "station.animated"


class DemoTest(CliTest):
    def test_converts_without_a_warning(self):
        for output in ("station.glb", "station.sbpk"):
            self.assertNotIn("warning", self.simbake("convert", STATION, output, "--strict").stderr)

    def test_the_crossing_warns_while_the_wagon_is_on_the_road(self):
        watched = "body.x,flash_left.visible,flash_right.visible"
        trace = self.simbake("trace", STATION, "--duration", 30, "--every", 0.25, "--watch", watched).stdout
        on_the_road = [row for row in csv.DictReader(trace.splitlines()) if float(row["body.x"]) < -7]
        self.assertGreater(len(on_the_road), 20)
        for row in on_the_road:
            self.assertEqual(float(row["flash_left.visible"]) + float(row["flash_right.visible"]), 1)

    def test_the_line_is_ridden_to_its_end_over_a_closed_crossing(self):
        flags = "--duration", 90, "--every", 1, "--watch", "ride.position,crossing/flash_left.visible,signal/section"
        result = self.simbake("trace", DEMO / "content" / "line.csv", *flags)
        rows = [[float(cell) for cell in row] for row in csv.reader(result.stdout.splitlines()[1:])]
        self.assertEqual(result.stderr, "")
        self.assertAlmostEqual(rows[-1][1], 718, places=1)
        flashing = [position for _, position, lamp, _ in rows if lamp]
        self.assertTrue(flashing and all(150 <= position <= 380 for position in flashing), flashing)
        self.assertEqual([rows[second][3] for second in (0, 9, 30, 60)], [0, 4, 0, 2])

    def test_saves_a_picture_where_there_is_no_display(self):
        if not (BIN / "simplay").exists():
            self.skipTest("simplay is not built")
        environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
        self.run_program(DEMO / "run.sh", BIN, "out", env=environment)
        made = sorted(path.name for path in (self.folder / "out").iterdir())
        self.assertEqual(
            made,
            [".simbake", "line.sbpk", "report.html", "station-openbve.zip"]
            + ["station.glb", *["station.html"] * (BIN / "../share/simbake/simplay.js").exists()]
            + ["station.png", "station.sbpk"],
        )
        self.simbake("verify", "out/station.sbpk", "out/station-openbve.zip")
