"""simbake.exe, under Wine, does what the Linux program does. run.sh sets SIMBAKE_BIN to its folder."""

import io
import json
import shutil
import subprocess
import tarfile
import zipfile

import figures
from pipeline_support import CONVERT, PipelineTest, cube, picture
from support import BIN, DATA, ROOT

FOREIGN = "駅 Łódź Вокзал"
DEMO = ROOT / "pipelines/demo"


class Same(PipelineTest):
    def raw(self, programs, *arguments):
        command = [programs / "simbake", *arguments]
        return subprocess.run(command, cwd=self.folder, capture_output=True, check=True, timeout=600)

    def linux(self, *arguments):
        return self.raw(ROOT / "build/bin", *arguments)

    def convert_on_both(self, extension):
        """Returns the two main files."""
        shutil.copytree(DEMO / "content", self.folder / FOREIGN, dirs_exist_ok=True)
        source, name = f"{FOREIGN}/station.bricks", f"{extension}/{FOREIGN}.{extension}"
        self.linux("convert", source, f"linux/{name}", "--clock", "10:08:30")
        self.simbake("convert", source.replace("/", "\\"), f"windows\\{name}", "--clock", "10:08:30")
        self.assertEqual(self.files(f"windows/{extension}").keys(), self.files(f"linux/{extension}").keys())
        return [self.folder / system / name for system in ("linux", "windows")]

    def test_the_demo_converts_to_the_same_text(self):
        for extension in ("t3d", "animated", "csv"):
            with self.subTest(extension):
                theirs, ours = (self.files(main.parent) for main in self.convert_on_both(extension))
                self.assertEqual([path for path in ours if ours[path] != theirs[path]], [])

    def test_the_demo_converts_to_the_same_figures(self):
        """These keep every bit of a float, and the two C libraries' sines differ in the last ones."""
        for extension in ("sbpk", "e3d"):
            with self.subTest(extension):
                stills = []
                for main in self.convert_on_both(extension):
                    self.linux("convert", main, "still.glb", "--at", "3")
                    stills.append(figures.of_gltf(self.folder / "still.glb"))
                self.assertEqual(figures.differences(*stills), [])

    def test_the_demo_builds_and_each_system_reads_the_others_release(self):
        release = "Z:" + str(DEMO / "release.xml").replace("/", "\\")
        self.simbake("build", release, "--var", f"out={FOREIGN}")
        self.assertIn("up to date", self.simbake("build", release, "--var", f"out={FOREIGN}").stdout)
        self.linux("build", DEMO / "release.xml", "--var", "out=linux")
        for name in ("station.sbpk", "station-openbve.zip"):
            self.linux("verify", f"{FOREIGN}/{name}")
            self.simbake("verify", f"linux/{name}")
        stills = [figures.of_gltf(self.folder / folder / "station.glb") for folder in ("linux", FOREIGN)]
        self.assertEqual(figures.differences(*stills), [])

    def test_messages_and_tables_are_the_same_bytes(self):
        self.write(f"{FOREIGN}/Tile.PNG", picture(1))
        self.write(f"{FOREIGN}/a.csv", cube(1, "tile.png") + "Cubbe, 1\n")
        for command in (["check", FOREIGN], ["info", f"{FOREIGN}/a.csv", "--json"], ["eval", "1 / 3"]):
            with self.subTest(command):
                ours, theirs = self.raw(BIN, *command), self.linux(*command)
                self.assertEqual((ours.stdout, ours.stderr), (theirs.stdout, theirs.stderr))

    def test_names_in_archives_keep_their_letters(self):
        with zipfile.ZipFile(self.folder / "marked.zip", "w") as archive:
            archive.writestr(f"{FOREIGN}/é.csv", cube())
        unmarked = io.BytesIO()
        with zipfile.ZipFile(unmarked, "w") as archive:
            archive.writestr("QQQQ.csv", cube())
        self.write("unmarked.zip", unmarked.getvalue().replace(b"QQQQ", "駅表".encode("cp932")))
        with tarfile.open(self.folder / "plain.tar", "w", format=tarfile.GNU_FORMAT) as archive:
            archive.add(self.write("cube.csv", cube()), f"{FOREIGN}.csv")

        names = {"marked.zip": f"{FOREIGN}/é.csv", "unmarked.zip": "駅表.csv", "plain.tar": f"{FOREIGN}.csv"}
        for root, name in names.items():
            with self.subTest(root):
                self.pipeline(f'<source id="all" root="{root}"/>', CONVERT, '<pack from="all" to="out/all.zip"/>')
                shutil.rmtree(self.folder / "out", ignore_errors=True)
                self.build()
                self.assertEqual(list(self.files("out/gltf")), [f"{name}.glb"])
                with zipfile.ZipFile(self.folder / "out/all.zip") as archive:
                    self.assertTrue(any(member.endswith(name) for member in archive.namelist()), archive.namelist())

    def test_a_path_may_be_longer_than_260_characters(self):
        folder = "/".join(["a folder with a rather long name"] * 10)
        self.write(f"{folder}/a.csv", cube())
        self.simbake("convert", f"{folder}/a.csv", f"{folder}/out/a.gltf")
        self.assertIn("meshes", json.loads((self.folder / folder / "out/a.gltf").read_text()))

    def test_a_device_is_never_written(self):
        result = self.simbake("convert", DATA / "packages/version-1.sbpk", "nul.glb", status=1)
        self.assertIn("cannot-write", result.stderr)
