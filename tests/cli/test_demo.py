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

    def test_saves_a_picture_where_there_is_no_display(self):
        if not (BIN / "simplay").exists():
            self.skipTest("simplay is not built")
        environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
        self.run_program(DEMO / "run.sh", BIN, "out", env=environment)
        made = sorted(path.name for path in (self.folder / "out").iterdir())
        self.assertEqual(
            made, [".simbake", "report.html", "station-openbve.zip", "station.glb", "station.png", "station.sbpk"]
        )
        self.simbake("verify", "out/station.sbpk", "out/station-openbve.zip")
