"""MaSzyna models and sceneries through the command line, against what the simulator's own code shows."""

import json
import os
import shutil

import figures
import khronos
from support import DATA, ROOT, CliTest

CASES = DATA / "maszyna"
LINESIDE = ROOT / "pipelines" / "demo" / "content" / "maszyna" / "scenery" / "lineside.scn"
ROWS = [json.loads(line) for line in (CASES / "figures.jsonl").read_text().splitlines()]


def inputs(row):
    return ["--clock", row["clock"], "--set", f"cameraDistance={row['set']['cameraDistance']}"]


class ReferenceTest(CliTest):
    def check_rows(self, shown, tolerance):
        for row in ROWS:
            with self.subTest(file=row["file"], at=row["at"], clock=row["clock"], set=row["set"]):
                self.assertEqual(figures.differences(row["figures"], shown(DATA / row["file"], row), tolerance), [])

    def still(self, source, row):
        self.simbake("convert", source, "out.glb", "--at", row["at"], *inputs(row))
        return figures.of_gltf(self.folder / "out.glb")

    def test_stills(self):
        self.check_rows(self.still, 1e-3)

    def test_packages(self):
        def packed(source, row):
            self.simbake("convert", source, "out.sbpk")
            return self.still("out.sbpk", row)

        self.check_rows(packed, 2e-3)

    def test_the_first_clip(self):
        def played(source, row):
            self.simbake("convert", source, "out.glb", "--duration", row["at"] + 1, *inputs(row))
            return figures.of_gltf(self.folder / "out.glb", row["at"])

        self.check_rows(played, 4e-3)


class GltfTest(CliTest):
    def test_every_case_is_valid_gltf(self):
        sources = [path for pattern in ("*.t3d", "*.e3d", "*.scn") for path in CASES.rglob(pattern)] + [LINESIDE]
        for source in sources:
            self.simbake("convert", source, source.name + ".glb")
        self.assertEqual(khronos.problems(self.folder.glob("*.glb")), [])

    def clips(self, source):
        """The index and length of each clip, by name."""
        self.simbake("convert", source, "out.glb")
        document = khronos.document(self.folder / "out.glb")
        return {
            clip["name"]: (index, max(document["accessors"][s["input"]]["max"][0] for s in clip["samplers"]))
            for index, clip in enumerate(document["animations"])
        }

    def top(self, clip, at):
        return figures.of_soup(figures.Gltf(self.folder / "out.glb").soup(at, clip=clip))["max"][1]

    def test_each_event_that_moves_something_is_a_clip(self):
        clips = self.clips(CASES / "scenery" / "events.scn")
        self.assertLessEqual({"raise", "open", "later_onstart", "lower", "shut"}, set(clips))
        self.assertNotIn("hide", clips)

    def test_a_clip_shows_its_own_event_only_and_a_return_starts_away_from_rest(self):
        shutil.copytree(CASES / "models", self.folder / "models")
        events = "event up animation -15 s rotate arm 0 -90 0 45 endevent event down animation 0 s rotate arm 0 0 0 90"
        clips = self.clips(self.write("a.scn", f"node -1 0 s model 0 0 0 0 semaphore none endmodel {events} endevent"))
        (up, up_s), (down, down_s) = clips["up"], clips["down"]
        self.assertAlmostEqual(up_s, 17, delta=0.2)
        for clip, at, top in ((up, 14, 6), (up, up_s, 7), (down, 0, 7), (down, down_s, 6)):
            self.assertAlmostEqual(self.top(clip, at), top, places=2)


class FilesTest(CliTest):
    def test_an_e3d_wins_over_its_t3d_and_is_reported_when_older(self):
        self.write("models/m.t3d", (CASES / "models" / "wind.t3d").read_bytes())
        binary = self.write("models/m.e3d", (CASES / "models" / "binary" / "semaphore_old.e3d").read_bytes())
        scenery = self.write("scenery/a.scn", "node -1 0 s model 0 0 0 0 m.t3d none endmodel")
        self.assertEqual(self.simbake("trace", scenery, "--duration", 0, "--watch", "s/arm.y").stderr, "")
        os.utime(binary, (0, 0))
        for source in (scenery, binary):
            self.assertRegex(self.simbake("convert", source, "out.sbpk").stderr, r"m\.e3d: warning: .*\[stale-file\]")

    def test_textures_are_found_from_any_working_folder(self):
        self.write("models/town/hall/axes.t3d", (CASES / "models/axes.t3d").read_bytes())
        self.write("textures/town/hall/corners.png", (CASES / "textures/corners.png").read_bytes())
        model = self.folder / "models/town/hall/axes.t3d"
        for self.folder in model.parents[:4]:
            self.assertIn(" 1 image,", self.simbake("info", model.relative_to(self.folder)).stdout)

    def test_the_demo_signals_follow_the_semaphore(self):
        watched = "semaphore.arm.angleY,signal/Light_On00.visible,signal/Light_On01.visible"
        lines = self.simbake("trace", LINESIDE, "--duration", 40, "--every", 10, "--watch", watched).stdout.split()
        self.assertEqual(lines[1:], ["0,0,0,1", "10,-45,1,0", "20,0,0,1", "30,0,0,1", "40,-45,1,0"])
