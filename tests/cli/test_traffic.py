"""Tracks and path networks through the command line."""

import csv
import json

import figures
import khronos
from support import DATA, ROOT, CliTest

ISLAND = DATA / "paths" / "island.pnt"
STATION = ROOT / "pipelines" / "demo" / "content" / "station.bricks"
ROWS = [json.loads(line) for line in (DATA / "maszyna" / "traffic.jsonl").read_text().splitlines()]


class TrafficTest(CliTest):
    def trace(self, source, watched, *flags):
        rows = csv.DictReader(self.simbake("trace", source, "--watch", ",".join(watched), *flags).stdout.splitlines())
        return [tuple(float(row[name]) for name in watched) for row in rows]

    def test_vehicles_and_turntables_stand_where_the_simulator_puts_them(self):
        for row in ROWS:
            source, bare = DATA / row["file"], ["--option", "track-mesh=off"]
            self.simbake("convert", source, "out.sbpk", *bare)
            for played in source, "out.sbpk":
                with self.subTest(file=row["file"], at=row["at"], played=played):
                    self.simbake("convert", played, "out.glb", "--at", row["at"], *bare)
                    shown = figures.of_gltf(self.folder / "out.glb")
                    self.assertEqual(figures.differences(row["figures"], shown, 2e-3), [])

    def test_a_drive_works_the_switches_of_a_package(self):
        self.simbake("convert", ISLAND, "a.sbpk", "--option", "closed-switch=stop", "--option", "step=0.5")
        self.write("drive.csv", "t,switch[1],switch[4]\n0,2,\n3,,2\n")
        places = self.trace("a.sbpk", ["loco.x"], "--drive", "drive.csv", "--duration", 4, "--every", 0.5)
        self.assertEqual([x for (x,) in places], [0, 4, 8, 12, 12, 12, 12, 16, 19])

    def test_the_first_clip_is_the_run(self):
        flags = ["--set", "switch[1]=2", "--option", "track-mesh=off"]
        self.simbake("convert", ISLAND, "run.glb", "--duration", 6, *flags)
        for t in 0.5, 2.25, 5.5:
            self.simbake("convert", ISLAND, "still.glb", "--at", t, *flags)
            still, played = figures.of_gltf(self.folder / "still.glb"), figures.of_gltf(self.folder / "run.glb", t)
            for got, expected in zip(played["centroid"], still["centroid"]):
                self.assertAlmostEqual(got, expected, delta=2e-3)

    def test_generated_track_is_valid_gltf(self):
        sources = [ISLAND, STATION.parent / "maszyna" / "scenery" / "park.scn"]
        for source in sources:
            self.simbake("convert", source, f"{source.stem}.glb", "--strict")
        self.assertEqual(khronos.problems(self.folder / f"{source.stem}.glb" for source in sources), [])

    def test_info_gives_the_totals(self):
        info = json.loads(self.simbake("info", DATA / "maszyna" / "scenery" / "switch.scn", "--json").stdout)
        self.assertEqual({**info["tracks"], "metres": 0}, {"normal": 4, "switch": 1, "metres": 0, "free_ends": 5})
        self.assertAlmostEqual(info["tracks"]["metres"], 50 + 30 + 30.013 + 49.985 + 50.065 + 19.97, delta=0.002)

    def test_check_names_a_near_miss(self):
        result = self.simbake("check", DATA / "maszyna" / "scenery" / "switch.scn")
        self.assertRegex(result.stdout + result.stderr, r"switch.scn:\d+:1: warning: .* 0.03 m .*\[near-miss\]")

    def test_the_demo_train_takes_the_siding_once_the_lever_is_pulled(self):
        self.write("drive.csv", "t,key.p\n0,0\n30,1\n30.5,0\n")
        watched = ["park/main.occupied", "park/halt.occupied", "park/engine.derailed"]
        rows = self.trace(STATION, watched, "--drive", "drive.csv", "--duration", 60, "--every", 0.5)
        laps = [rows[start : start + 30] for start in range(0, 120, 30)]  # one takes 15 s
        used = [tuple(map(max, zip(*lap))) for lap in laps]
        self.assertEqual(used, [(1, 0, 0), (1, 0, 0), (0, 1, 0), (0, 1, 0)])
