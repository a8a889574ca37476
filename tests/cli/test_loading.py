"""Heavy libraries are loaded only for work that needs them, and one that is missing is named."""

import os
import re
import subprocess
import zipfile

from support import BIN, CliTest

HEAVY = r"lib(?:xml2|archive|meshoptimizer)\.so[.\w]*"


class Loading(CliTest):
    def setUp(self):
        super().setUp()
        self.write("cube.csv", "CreateMeshBuilder\nCube, 1\n")
        self.write("pipeline.xml", '<pipeline version="1" name="none"/>')
        with zipfile.ZipFile(self.folder / "cube.zip", "w") as archive:
            archive.write(self.folder / "cube.csv", "cube.csv")
        (self.folder / "libraries").mkdir()
        self.files = set(re.findall(HEAVY, (BIN / "simbake").read_text("latin-1")))
        self.assertEqual(len(self.files), 3)
        self.environment = {**os.environ, "LD_LIBRARY_PATH": str(self.folder / "libraries")}

    def assert_each_is_named(self, reason):
        for library, command in (
            ("libmeshoptimizer", ["convert", "cube.csv", "coarse.glb", "--lod", "1"]),
            ("libxml2", ["build", "pipeline.xml"]),
            ("libarchive", ["check", "cube.zip"]),
        ):
            result = self.simbake(*command, env=self.environment, status=1)
            expected = rf"{command[1]}: error: this needs the library {library}\.so.*{reason}.* \[missing-library\]"
            self.assertRegex(result.stdout + result.stderr, expected)
        self.assertFalse((self.folder / "coarse.glb").exists())

    def test_a_plain_conversion_needs_none_of_them(self):
        for name in self.files:
            self.write(f"libraries/{name}", "")
        for output in "cube.glb", "cube.sbpk":
            self.simbake("convert", "cube.csv", output, env=self.environment)
        self.assert_each_is_named("file too short")

    def test_a_library_that_lacks_a_function_is_refused(self):
        self.write("other.c", "int other;\n")
        for name in self.files:
            subprocess.run(["cc", "-shared", "other.c", "-o", f"libraries/{name}"], cwd=self.folder, check=True)
        self.assert_each_is_named("undefined symbol")
