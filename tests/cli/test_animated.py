"""Animated objects and formulas against what OpenBVE's own code gave for them."""

import json
import math

import figures
from support import DATA, CliTest


def rows(name):
    return [json.loads(line) for line in (DATA / "openbve" / name).read_text(encoding="utf-8").splitlines()]


class ReferenceTest(CliTest):
    def test_each_moment_looks_as_in_the_simulator(self):
        for row in rows("animated.jsonl"):
            with self.subTest(file=row["file"], drive=row["drive"], at=row["at"]):
                run = ["--drive", DATA / row["drive"], "--clock", row["clock"], "--at", row["at"]]
                self.simbake("convert", DATA / row["file"], "still.glb", *run)
                self.assertEqual(figures.differences(row["figures"], figures.of_gltf(self.folder / "still.glb")), [])

    def test_wide_blanks_are_blanks_in_every_encoding(self):
        self.write("a.csv", "CreateMeshBuilder\nCube,1\n")
        text = "[Object]~\n~States~=~a.csv~;a note\nTranslateYFunction~=~min[~speed~+~2~,~5~]~\n"
        blanks = {"utf-8": "\u3000\u00a0", "cp932": "\u3000", "gbk": "\u3000", "big5": "\u3000", "cp1252": "\u00a0"}
        for encoding, blank in blanks.items():
            with self.subTest(encoding):
                self.write("a.animated", text.replace("~", blank).encode(encoding))
                flags = ["--encoding", encoding] * (encoding not in ("utf-8", "cp1252"))
                result = self.simbake("trace", "a.animated", "--strict", "--duration", 0, "--watch", "a.y", *flags)
                self.assertEqual(result.stdout, "t,a.y\n0,2\n")

    def test_a_time_of_day_may_be_the_argument_after_time(self):
        result = self.simbake("eval", "--set", "time=40000", "min[time, 10:30] + greater[time, 11:00]")
        self.assertEqual(result.stdout, "37801\n")
        self.simbake("eval", "min[speed, 10:30]", status=1)

    def test_each_formula_has_the_simulators_value(self):
        for row in rows("formulas.jsonl"):
            with self.subTest(formula=row["formula"]):
                settings = [word for item in row.get("inputs", {}).items() for word in ("--set", "%s=%r" % item)]
                refused = "value" not in row
                result = self.simbake("eval", *settings, "--", row["formula"], status=int(refused))
                if refused:
                    self.assertIn("[bad-formula]", result.stderr)
                else:
                    close = math.isclose(float(result.stdout), row["value"], rel_tol=1e-9, abs_tol=1e-12)
                    self.assertTrue(close, f"{result.stdout.strip()} is not {row['value']}")
