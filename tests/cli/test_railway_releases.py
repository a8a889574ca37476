"""The ready-made pipelines, which take a whole download from one simulator to the other."""

import shutil
import zipfile

from pipeline_support import PipelineTest, cube
from railway_strict import Route, Scenery
from support import DATA, ROOT

LINE = "With Structure\n.FreeObj(0) hut.csv\nWith Track\n0, .Sta A, .Stop 0, .FreeObj 0; 0; 5\n500, .Sta B, .Stop 0\n"


class RailwayReleases(PipelineTest):
    def release(self, pipeline, source, *variables, **options):
        flags = [word for each in (f"source={source}", "out=out", "name=town", *variables) for word in ("-D", each)]
        return self.build(*flags, name=ROOT / "pipelines" / f"{pipeline}.xml", **options)

    def install(self, name, folder):
        self.simbake("verify", f"out/{name}")
        zipfile.ZipFile(self.folder / "out" / name).extractall(self.folder / folder)

    def routes(self, *names):
        self.write("in/Railway/Object/hut.csv", cube())
        for name in names:
            self.write(f"in/Railway/Route/{name}", LINE)

    def test_routes_and_trains_become_one_zip_for_maszyna(self):
        self.routes("Main line.csv")
        self.write("in/readme.txt", "Mine.")
        shutil.copytree(DATA / "openbve/train", self.folder / "in/Train/Red Car")
        shutil.make_archive(self.folder / "download", "zip", self.folder / "in")
        self.release("openbve-to-maszyna", "download.zip")
        self.install("town.zip", "game")
        self.assertLessEqual(self.files("out/maszyna").items(), self.files("game").items())
        self.assertLessEqual({"readme.txt", "dynamic/simbake/red_car/red_car.mmd"}, set(self.files("game")))
        self.assertEqual(len(Scenery(self.folder / "game/scenery/main_line.scn").models), 1)
        self.assertFalse((self.folder / "game/models/town").exists())
        self.assertIn("nothing to do", self.release("openbve-to-maszyna", "download.zip").stdout)

    def test_the_train_may_be_a_download_of_its_own(self):
        self.routes("line.csv")
        shutil.make_archive(self.folder / "train", "zip", DATA / "openbve/train")
        self.release("openbve-to-maszyna", "in", "train=train.zip")
        self.assertTrue(Scenery(self.folder / "out/maszyna/scenery/line.scn").start)

    def test_routes_of_one_name_get_titles_of_their_own(self):
        self.routes("Day/0931.csv", "Night/0931.csv", "A/x/1.csv", "B/x/1.csv", "東京.csv", "大阪.csv", "only.csv")
        self.release("openbve-to-maszyna", "in")
        sceneries = list(self.folder.glob("out/maszyna/scenery/*.scn"))
        self.assertEqual([len(Scenery(path).models) for path in sceneries], [1] * 7)
        self.assertLessEqual({"day-0931", "night-0931", "only"}, {path.stem for path in sceneries})

    def test_a_scenery_and_its_vehicles_become_two_zips_for_openbve(self):
        self.release("maszyna-to-openbve", DATA / "railcar")
        self.install("town-route.zip", "game/Railway")
        self.install("town-train.zip", "game/Train")
        self.assertLessEqual(self.files("out/openbve").items(), self.files("game").items())
        self.assertEqual(Route(self.folder / "game/Railway/Route/shuttle.csv").head["Train.Folder"], "shuttle")
        self.assertFalse(list(self.folder.glob("game/Railway/**/train.dat")))
        trains = {path.parent.name for path in self.folder.glob("game/Train/*/train.dat")}
        self.assertEqual(trains, {"motor", "shuttle", "trailer", "tram"})

    def test_models_alone_become_objects_and_no_empty_zip_is_made(self):
        self.release("maszyna-to-openbve", ROOT / "pipelines/demo/content/maszyna/models")
        self.install("town-route.zip", "game/Railway")
        self.assertIn("Object/town/semaphore.animated", self.files("game/Railway"))
        self.assertNotIn("town-train.zip", self.files())
        self.assertNotIn(b"town-train.zip", self.files()["report.html"])

    def test_a_scenery_with_no_track_is_passed_over(self):
        self.release("maszyna-to-openbve", ROOT / "pipelines/demo/content/maszyna")
        self.assertEqual([path.name for path in self.folder.glob("out/openbve/Railway/Route/*")], ["park.csv"])

    def test_a_download_for_the_wrong_simulator_gets_one_warning(self):
        said = self.release("openbve-to-maszyna", DATA / "railcar").stderr
        self.assertRegex(said, r"^.*finds nothing that it takes.*\n$")

    def test_mistakes_in_the_file_are_named(self):
        self.routes("line.csv")
        source, step = '<source id="a" root="in"/>', '<convert id="c" from="a" to="out" format="glb"/>'
        for lines, words in (
            (['<source id="a" root="in" main="csv"/>', step], "or none"),
            ([source, '<pack conversions="c" to="a.zip"/>', step], 'no <convert id="c"> above'),
            ([source, step, '<pack conversions="c" to="a.sbpk"/>'], "for a .zip"),
            ([source, step, '<pack conversions="c" from="a" to="a.zip"/>'], "with no from"),
            ([source, '<pack to="a.zip"/>'], "the id of a source"),
        ):
            self.pipeline(*lines)
            self.assertIn(words, self.build(status=1).stderr)

    def test_a_scenery_with_no_track_is_skipped_with_the_reason(self):
        self.write("in/scenery/line.scn", (DATA / "maszyna/scenery/curve.scn").read_text())
        corners = "0 0 0 0 1 0 0 0 end 1 0 0 0 1 0 0 0 end 0 0 1 0 1 0 0 0"
        self.write("in/scenery/field.scn", f"node -1 0 none triangles none {corners} endtri\n")
        said = self.release("maszyna-to-openbve", "in").stderr
        self.assertRegex(said, r"field.scn: warning: .*has no track.*; it is skipped")
        self.assertTrue((self.folder / "out/openbve/Railway/Route/line.csv").exists())
