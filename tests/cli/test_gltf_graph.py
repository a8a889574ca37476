"""KHR_interactivity graphs, as Babylon.js plays them, against simbake's own evaluator."""

import json
import re

import babylon
import figures
import khronos
import numpy as np
from babylon import Job
from gltf_scene import Gltf
from support import DATA, ROOT
from test_gltf import MASZYNA, GltfTest

KEYS = "t,key.a,key.b\n0,0,0\n0.5,1,\n0.9,0,1\n1.3,1,0\n1.4,0,\n2,1,1\n3.5,0,0\n"
KEY_TIMES = [0.25, 0.75, 1.125, 1.375, 1.75, 2.5, 3.25, 4]
SLIDE = """<action name="slide"><curve channel="position.y"><key frame="1" value="0"/><key frame="13" value="2"/>
</curve>
<curve channel="rotation.x"><key frame="1" value="0" then="bezier"/><key frame="13" value="5"/></curve></action>"""


def bricks(sensors, controllers, actuators, more=""):
    return f"""<bricks version="1">{SLIDE}<object name="thing" asset="thing.animated">{more}
        <sensors>{sensors}</sensors><controllers>{controllers}</controllers><actuators>{actuators}</actuators>
        </object></bricks>"""


def on_key(actuator, attributes=""):
    return bricks(f'<keyboard name="a" key="a" {attributes}/>', '<and sensors="a" actuators="act"/>', actuator)


class GraphTest(GltfTest):
    def graph(self, source, *arguments):
        path = self.folder / f"{len(list(self.folder.glob('*.graph.glb')))}.graph.glb"
        self.messages = self.simbake("convert", source, path, "--option", "graph=on", *arguments).stderr
        return path

    def assert_follows(self, runs):
        """Each run is a source, a drive's path or text, some times, and further flags."""
        runs = [
            (s, self.write(f"{i}.csv", d) if isinstance(d, str) else d, *rest) for i, (s, d, *rest) in enumerate(runs)
        ]
        jobs = [
            Job(self.graph(source, *flags), times, babylon.acts_of_drive(drive))
            for source, drive, times, *flags in runs
        ]
        self.assertEqual(khronos.problems([job.path for job in jobs]), [])
        for (source, drive, times, *flags), posed in zip(runs, babylon.play(jobs)):
            stills = [self.still(source, at, "--drive", drive, *flags) for at in times]
            self.assertTrue(any(still != stills[0] for still in stills), f"nothing moves in {source}")
            for at, still, model in zip(times, stills, posed):
                with self.subTest(source.name, at=at):
                    self.assert_alike(still, figures.of_soup(model.soup()))


class Formulas(GraphTest):
    def test_every_animated_case_follows_its_drive(self):
        runs = {}
        for case in map(json.loads, (DATA / "openbve" / "animated.jsonl").read_text().splitlines()):
            runs.setdefault((case["file"], case.get("drive"), case.get("clock", 0)), []).append(case)
        jobs = [
            Job(
                self.graph(DATA / file, "--clock", clock), [c["at"] for c in cases], babylon.acts_of_drive(DATA / drive)
            )
            for (file, drive, clock), cases in runs.items()
        ]
        self.assertGreater(len(jobs), 30)
        self.assertEqual(khronos.problems([job.path for job in jobs]), [])
        for cases, posed in zip(runs.values(), babylon.play(jobs)):
            for case, model in zip(cases, posed):
                with self.subTest(case["file"], at=case["at"]):
                    self.assert_alike(case["figures"], figures.of_soup(model.soup()))

    def test_every_operation(self):
        formulas = [
            "a/b",
            "quotient[a, b]",
            "mod[a, b]",
            "power[a, b]",
            "min[a, b] - max[a, 2*b]",
            "round[a] + ceiling[b]",
            "sign[a] * sqrt[b]",
            "log[a] + exp[b]",
            "tan[a * pi] + arctan[b]",
            "sin[a] - cos[b]",
            "random[a, b, 1]",
            "(a < b) + 2*(a <= b) + 4*(a != b) - (a ^ b) + 8*(!a | b > 0 & a >= 1)",
            "pluginState[a + 3] - pluginState[3]",
        ]
        self.animated()
        runs = []
        drive = "t,speed,acceleration,pluginState[3]\n0,2.5,0,7\n1,-3.5,2,\n2,0,-1,\n3,1.5,1.5,\n4,-2,0.5,\n"
        for i, formula in enumerate(formulas):
            text = re.sub(r"\bb\b", "acceleration", re.sub(r"\ba\b", "speed", formula))
            source = self.write(f"{i}.animated", f"[Object]\nStates = part.csv\nTranslateXFunction = {text}")
            runs.append((source, drive, [0, 1, 2, 3, 4]))
        self.assert_follows(runs)

    def test_lamps_keyframes_and_ranges(self):
        models = MASZYNA / "models"
        self.assert_follows(
            [
                (models / "clock_digital.t3d", "t,darkness\n0,0\n", [0.5, 1.5, 12], "--clock", "10:09:55"),
                (models / "signal.t3d", "t,light[0],light[1]\n0,0,1\n1,1,0\n2,2,2\n", [0.5, 1.5, 2.25, 2.75]),
                (models / "lod.t3d", "t,cameraDistance\n0,1\n1,120\n2,700\n", [0.5, 1.5, 2.5]),
                (DATA / "blender" / "tram.glb", self.clip_drive(), [0.5, 1.5, 2.5]),
            ]
        )

    def clip_drive(self):
        info = json.loads(self.simbake("info", DATA / "blender" / "tram.glb", "--json").stdout)
        names = [item["name"] for item in info["inputs"]]
        return "\n".join(
            ["t," + ",".join(names), *(",".join([str(t), *[str(t * 0.37)] * len(names)]) for t in range(3))]
        )


class Viewer(GraphTest):
    def test_it_shows_off_until_the_first_input(self):
        source = self.animated(
            "TranslateYFunction = 2 * leftDoors",
            "TranslateXFunction = rightDoors + 1",
            "RotateZFunction = 1",
            "RotateZDamping = 2, 0.5",
        )
        path = self.graph(source)
        length = Gltf(path).accessor(Gltf(path).doc["animations"][0]["samplers"][0]["input"]).max()
        times = [0, 2.5, 9]
        show, stopped = babylon.play([Job(path, [*times, length + 2.5]), Job(path, [3], [(2.5, "leftDoors", 0.25)])])
        for at, model in zip([*times, 2.5], show):
            self.assert_alike(figures.of_soup(Gltf(path).soup(at)), figures.of_soup(model.soup()))
        self.assert_alike(self.still(source, 30, "--set", "leftDoors=0.25"), figures.of_soup(stopped[0].soup()))

    def test_ranges_and_billboards_follow_the_camera(self):
        ranged, facing = MASZYNA / "models" / "lod.t3d", MASZYNA / "models" / "billboard.t3d"
        places = [(0, 0, 1), (72, 0, -96), (0, 700, 0)]
        moves = [(t, "<camera>", place) for t, place in enumerate(places)]
        levels, turns = babylon.play(
            [Job(self.graph(ranged), [0.5, 1.5, 2.5], moves), Job(self.graph(facing), [1.5], moves)]
        )
        for place, model in zip(places, levels):
            self.assert_alike(
                self.still(ranged, 0, "--set", f"cameraDistance={np.linalg.norm(place)}"), figures.of_soup(model.soup())
            )
        face = figures.of_soup(turns[0].soup())
        towards = np.subtract(places[1], face["centroid"]) * [1, 0, 1]
        self.assertGreater(
            np.dot(face["normal"], towards) / np.linalg.norm(face["normal"]) / np.linalg.norm(towards), 0.999
        )

    def test_a_file_with_a_graph_reads_back_as_one_without(self):
        source = DATA / "cabs" / "panel2.cfg"
        plain = self.simbake("info", self.convert(source) and "out.glb").stdout
        self.simbake("convert", source, "out.glb", "--option", "graph=on")
        self.assertEqual(self.simbake("info", "out.glb").stdout, plain)
        self.simbake("convert", "out.glb", "out.sbpk", "--strict")

    def test_what_never_changes_has_no_graph(self):
        self.assertEqual(babylon.graph_of(self.graph(self.animated())), {})


class Machines(GraphTest):
    def test_events_and_driving(self):
        handles = "t,driving,reverserNotch,powerNotch,brakeNotch,leftDoorsTarget\n0,1,1,3,0,0\n4,,,0,2,\n6,,-1,2,0,1\n"
        self.assert_follows(
            [
                (MASZYNA / "scenery" / "events.scn", "t,event.shut\n0,0\n5,1\n", [1.5, 2.5, 4, 5.625, 6.25, 8]),
                (MASZYNA / "scenery" / "lights_fade.scn", "t,darkness\n0,0\n", [0.25, 1.125, 2.5, 3.75]),
                (DATA / "cabs" / "panel2.cfg", "t,speedometer,powerNotch\n0,0,0\n1,12,2\n2,25,4\n", [0.5, 1.5, 3]),
                (DATA / "cabs" / "train.dat", handles, [1, 3.5, 5, 9]),
            ]
        )

    def test_bricks(self):
        self.animated("TranslateZFunction = leftDoors")
        count = '<property name="n" type="int" value="0"/><input name="leftDoors" value="\'thing.n\' / 8"/>'
        add = '<property name="act" property="n" mode="add" value="(n + 7) / 3 % 4 + 1"/>'
        hide = '<visibility name="hide" visible="false"/><visibility name="show" visible="true"/>'
        keys = '<keyboard name="a" key="a"/><keyboard name="b" key="b"/>'
        files = [
            *(
                on_key(f'<play name="act" action="slide" mode="{mode}"/>')
                for mode in ("once", "flipper", "loop-stop", "loop-end", "ping-pong")
            ),
            *(on_key(f'<set name="act" input="thing/leftDoors" mode="{mode}"/>') for mode in ("hold", "toggle")),
            on_key('<motion name="act" move="0.02 0 0.01" turn="0 2 1" move-axes="own"/>'),
            on_key(
                '<motion name="act" move="0.02 0 0" turn="3 0 1" move-axes="world" turn-axes="world"/>', 'invert="true"'
            ),
            *(
                bricks(f'<keyboard name="a" key="a" {mode}/>', '<or sensors="a" actuators="act"/>', add, count)
                for mode in ('true-pulse="true" skip="7"', 'tap="true"', 'level="true" invert="true" true-pulse="true"')
            ),
            bricks(
                '<delay name="d" delay="20" duration="9" repeat="true"/>',
                '<nand sensors="d" actuators="act"/>',
                add,
                count,
            ),
            bricks(
                keys + '<message name="m" subject="go"/><property name="big" property="n" test="greater" value="3"/>',
                '<xor sensors="a b" actuators="send"/><and sensors="m" actuators="act"/>'
                '<and sensors="big" actuators="hide"/>'
                '<expression value="b and n > 5" sensors="b" actuators="show"/>',
                f'<message name="send" subject="go"/>{add}{hide}',
                count,
            ),
            bricks(
                keys + '<always name="on"/>',
                '<and sensors="a" actuators="go"/><and sensors="on" actuators="act" states="2"/>'
                '<and sensors="b" actuators="back" states="2"/>',
                '<state name="go" states="2"/><state name="back" states="1"/><motion name="act" move="0.02 0 0"/>',
            ),
        ]
        self.assert_follows([(self.write(f"{i}.bricks", text), KEYS, KEY_TIMES) for i, text in enumerate(files)])

    def test_bones_and_scenes_are_beyond_it(self):
        self.animated("")
        plain = on_key('<play name="act" action="slide"/>')
        boned = plain.replace("<curve ", '<curve bone="b" ')
        boned = boned.replace("<sensors>", '<object name="b" bone="b"/><sensors>')
        for text, reason in ((boned, "bones"), (plain.replace("</bricks>", '<scene name="b"/></bricks>'), "scenes")):
            self.graph(self.write("a.bricks", text))
            self.assertRegex(self.messages, f"the graph cannot say .*{reason}")

    def test_a_click_reaches_bricks(self):
        self.animated("TranslateZFunction = leftDoors")
        sensors = '<hover name="over"/><mouse name="click" button="left"/>'
        toggle = '<set name="act" input="thing/leftDoors" mode="toggle"/>'
        path = self.graph(
            self.write("a.bricks", bricks(sensors, '<and sensors="over click" actuators="act"/>', toggle))
        )
        drawn = next(node["name"] for node in Gltf(path).doc["nodes"] if "mesh" in node)
        [posed] = babylon.play(
            [Job(path, [0.5, 1.5, 2.5], [(0, "mouse.left", 0), (1, "<click>", drawn), (2, "<click>", drawn)])]
        )
        self.assertEqual([figures.of_soup(model.soup())["min"][2] for model in posed], [0, 1, 0])

    def test_what_it_cannot_say_is_reported_and_replays_the_first_clip(self):
        path = self.graph(ROOT / "pipelines" / "demo" / "content" / "station.bricks")
        self.assertIn("the graph cannot say the traffic machine", self.messages)
        self.assertEqual(self.messages.count("the graph cannot say"), 1)
        doc, graph = khronos.document(path), babylon.graph_of(path)
        [start] = (
            node for node in graph["nodes"] if graph["declarations"][node["declaration"]]["op"] == "animation/start"
        )
        replay = doc["animations"][int(start["values"]["animation"]["value"][0].split("/")[-1])]
        replayed = {doc["nodes"][c["target"]["node"]]["name"] for c in replay["channels"] if "node" in c["target"]}
        self.assertTrue(replayed and all("park" in name for name in replayed), replayed)
        self.assertEqual(len(babylon.play([Job(path, [0.1])])[0]), 1)
        self.assertEqual(khronos.problems([path]), [])
