"""cmake --install: staged with DESTDIR, and then moved to a folder with a space in its name."""

import os
import shutil

from installation import BUILD, ROOT, Installed, Workshop, run


class Tree(Installed, Workshop):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.first_prefix, cls.prefix = cls.home / "never-made", cls.home / "moved here"
        run("cmake", "--install", BUILD, "--prefix", cls.first_prefix, DESTDIR=cls.home / "stage")
        os.rename(f"{cls.home}/stage{cls.first_prefix}", cls.prefix)

    def test_no_file_for_builds_knows_where_it_was_made(self):
        self.assertFalse(self.first_prefix.exists())
        files = [*self.prefix.rglob("*.cmake"), *self.prefix.rglob("*.pc")]
        self.assertGreater(len(files), 4)
        for path in files:
            for place in ROOT, BUILD, self.first_prefix:
                self.assertNotIn(str(place), path.read_text(), path.name)

    def test_the_schemas_and_ready_made_pipelines_are_there(self):
        pipelines = self.prefix / "share/simbake/pipelines"
        for schema in "pipeline.rng", "bricks.rng":
            self.assertEqual((pipelines / schema).read_bytes(), (ROOT / "pipelines" / schema).read_bytes())
        out = self.home / "gltf"
        self.program("simbake", "build", pipelines / "to-gltf.xml", "-D", f"source={self.folder}", "-D", f"out={out}")
        self.assertTrue((out / "car.animated.glb").exists())

    def test_the_player_builds_from_the_installation_alone(self):
        sources, built = shutil.copytree(ROOT / "tools/simplay", self.folder / "copy/simplay"), self.folder / "built"
        strict = "-DCMAKE_C_FLAGS=-Werror=implicit-function-declaration"
        run("cmake", "-G", "Ninja", "-S", sources, "-B", built, f"-DCMAKE_PREFIX_PATH={self.prefix}", strict)
        self.assertNotIn(str(ROOT), (built / "build.ninja").read_text())
        run("cmake", "--build", built, "--parallel", os.cpu_count())
        self.program("simbake", "convert", "car.animated", "car.sbpk")
        self.program("simplay", "car.sbpk", "--size", "64x64", "--screenshot", "installed.png")
        run(built / "bin/simplay", "car.sbpk", "--size", "64x64", "--screenshot", "copied.png", cwd=self.folder)
        self.assertEqual((self.folder / "copied.png").read_bytes(), (self.folder / "installed.png").read_bytes())
