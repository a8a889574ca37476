"""A build on many threads. `./run test thread` runs this under ThreadSanitizer."""

import shutil

from pipeline_support import CONVERT, PACK, SOURCE, PipelineTest


class Threads(PipelineTest):
    def test_threads_share_an_archive_a_cache_and_textures(self):
        self.add_on(extra=8)
        self.pipeline(SOURCE, '<pack from="all" to="add-on/all.zip"/>', name="zip.xml")
        self.build("-j4", name="zip.xml")
        source = SOURCE.replace('root="content"', 'root="add-on/all.zip"')
        self.pipeline(source, CONVERT, PACK, '<convert from="all" to="out/e3d" format="e3d"/>')
        self.build("-j1", "--cache", "apart")
        alone = self.files()
        self.assertIn("all.sbpk", " ".join(map(str, alone)))
        for turn in ("built", "from the cache"):
            shutil.rmtree(self.folder / "out")
            self.assertIn(turn, self.build("-j4").stdout)
            self.assertEqual(self.files(), alone)
