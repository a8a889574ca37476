"""cmake --install: staged with DESTDIR, and then moved to a folder with a space in its name."""

import os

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
