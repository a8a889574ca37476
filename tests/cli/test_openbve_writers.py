"""What the OpenBVE writers make looks, when read again, as the source does in the simulator."""

import json

import figures
from support import DATA, CliTest


def rows(name):
    return [json.loads(line) for line in (DATA / "openbve" / name).read_text(encoding="utf-8").splitlines()]


class RoundTripTest(CliTest):
    def assert_figures(self, path, row, *flags):
        self.simbake("convert", path, "still.glb", *flags)
        self.assertEqual(figures.differences(row["figures"], figures.of_gltf(self.folder / "still.glb")), [])

    def test_static_objects(self):
        for row in rows("objects.jsonl"):
            for name in ("out.csv", "out.b3d", "out.x"):
                with self.subTest(file=row["file"], via=name):
                    self.simbake("convert", DATA / row["file"], name)
                    self.assert_figures(name, row)

    def test_animated_objects(self):
        written = None
        for row in rows("animated.jsonl"):
            with self.subTest(file=row["file"], drive=row["drive"], at=row["at"]):
                if written != row["file"]:
                    written = row["file"]
                    messages = self.simbake("convert", DATA / written, "out.animated").stderr
                    self.assertNotRegex(messages, r"\[(dropped|approximated)\]")
                run = ["--drive", DATA / row["drive"], "--clock", row["clock"], "--at", row["at"]]
                self.assert_figures("out.animated", row, *run)

    def test_a_source_is_never_replaced(self):
        box = "CreateMeshBuilder\nCube,1\n"
        self.write("out_animated/box.csv", box)
        self.write("in.animated", "[Object]\nStates = out_animated/box.csv\nTranslateXFunction = doors\n")
        self.assertIn("[would-overwrite]", self.simbake("convert", "in.animated", "out.animated", status=1).stderr)
        self.assertEqual((self.folder / "out_animated" / "box.csv").read_text(), box)
        self.assertFalse((self.folder / "out.animated").exists())
