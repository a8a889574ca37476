"""What the OpenBVE writers make looks, when read again, as the source does in the simulator."""

import json
import struct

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
        self.assertIn("[would-overwrite]", self.simbake("convert", "in.animated", "out.animated").stderr)
        self.assertEqual((self.folder / "out_animated" / "box.csv").read_text(), box)
        self.assertIn("out_2_animated", (self.folder / "out.animated").read_text())


class MappedClips(CliTest):
    def test_a_shut_door_is_at_the_start_of_the_mapped_clip_and_not_of_the_files_first(self):
        numbers = struct.pack("<20f", 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 0, 0, 2, 0, 1)
        arrays = ((0, 3, "VEC3"), (9, 2, "VEC3"), (12, 2, "VEC3"), (18, 2, "SCALAR"))
        channels = [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]
        door = {
            "asset": {"version": "2.0"},
            "buffers": [{"uri": "door.bin", "byteLength": len(numbers)}],
            "bufferViews": [{"buffer": 0, "byteLength": len(numbers)}],
            "accessors": [
                {"bufferView": 0, "byteOffset": 4 * first, "componentType": 5126, "count": count, "type": kind}
                for first, count, kind in arrays
            ],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "nodes": [{"name": "door", "mesh": 0}],
            "animations": [
                {"name": name, "channels": channels, "samplers": [{"input": 3, "output": output}]}
                for name, output in (("Close", 1), ("Open", 2))
            ],
        }
        self.write("door.bin", numbers)
        self.write("door.gltf", json.dumps(door))
        self.simbake("convert", "door.gltf", "door.animated", "--map", "clip.Open=leftDoors")
        for share in (0, 0.25, 1):
            self.simbake("convert", "door.animated", "still.glb", "--at", 0, "--set", f"leftDoors={share}")
            self.assertAlmostEqual(figures.of_gltf(self.folder / "still.glb")["max"][2], 2 * share, delta=1e-5)
