"""Routes written as sceneries, and sceneries and other worlds as routes, held to what the simulators accept."""

import csv
import io
import json
import math
import re

import numpy as np
from figures import differences, of_soup
from gltf_scene import Gltf
from PIL import Image
from railway_strict import Route, Scenery
from support import DATA, ROOT, CliTest

ROUTES = DATA / "openbve/routes/Railway/Route"
DEMO = ROOT / "pipelines/demo/content"
RAILCAR = DATA / "railcar/dynamic/sample/railcar/motor.mmd"
SCENERY, ROUTE = "mz/scenery/out.scn", "bve/Railway/Route/out.csv"


def track(name, start, end, options="", controls="0 0 0 0 0 0"):
    head = f"node -1 0 {name} track normal 0 1.435 0.25 25 20 0 flat vis none 4 none 0.2 0.5 1.1"
    return f"{head} {start} 0 {controls} {end} 0 0 {options} endtrack\n"


# From `west`, the switch is set for `stub`. Its other way leads to `east`, past a signal and a stop.
JUNCTION = (
    track("west", "0 0 0", "0 0 300", "velocity 60")
    + "node -1 0 points track switch 0 1.435 0.25 25 20 0 flat vis none 4 none 0.2 0.5 1.1\n"
    + "0 0 300 0 0 0 0 0 0 0 0 0 340 0 0  0 0 300 0 0 0 13.4 -1.33 0 -13.3 2 0 340 0 0 endtrack\n"
    + track("stub", "0 0 340", "0 0 400")
    + track("link", "2 0 340", "32 0 640", "velocity 40 event2 home_info")
    + track("east", "32 0 640", "102 0 1340", "event2 halt")
    + """node -1 0 home model 29 0 640 180 signal.t3d none lights 1 0 endmodel
node -1 0 home_cell memcell 29 0 640 SetVelocity 0 0 none endmemcell
event home_info getvalues 0 home_cell endevent
event home_0 updatevalues 0 home_cell SetVelocity 0 0 endevent
event home_100 updatevalues 0 home_cell SetVelocity 100 100 endevent
event home_red lights 0 home 1 0 endevent
event home_green lights 0 home 0 1 endevent
event home_stop multiple 0 none home_0 home_red endevent
event home_go multiple 0 none home_100 home_green endevent
event halt putvalues 0 none 68 0 1000 PassengerStopPoint:Nowy_Targ#2 0 0 endevent
FirstInit
trainset none west 250 0.1
node -1 0 car dynamic sample/railcar none motor 0 headdriver 0 0 enddynamic
endtrainset
"""
)


def lamp(name, height):
    keys = "Anim: false Ambient: 0 0 0 Diffuse: 255 255 255 Specular: 0 0 0 SelfIllum: true Wire: false WireSize: 1"
    return (
        f"Parent: none Type: Mesh Name: {name} {keys} Opacity: 100 Map: none MaxDistance: 1000 MinDistance: 0\n"
        f"Transform: 1 0 0 0 0 1 0 0 0 0 1 0 0 0 {height} 1 NumVerts: 3 1  0 0 0 0 0  1 0 0 0 0  0 0 1 0 0\n"
    )


class RailwayTest(CliTest):
    def scenery(self, source, *flags):
        self.said = self.simbake("convert", source, SCENERY, *flags).stderr
        return Scenery(self.folder / SCENERY)

    def route(self, source, *flags):
        self.said = self.simbake("convert", source, ROUTE, *flags).stderr
        return Route(self.folder / ROUTE)

    def figures(self, source, *flags):
        self.simbake("convert", source, "still.glb", "--at", 0, "--clock", 0, "--force", *flags)
        return of_soup(Gltf(self.folder / "still.glb").soup(None))

    def trace(self, source, names, seconds, *flags):
        out = self.simbake("trace", source, "--watch", names, "--duration", seconds, "--every", 1, *flags).stdout
        return np.array(list(csv.reader(io.StringIO(out)))[1:], float)[:, 1:]

    def junction(self):
        self.write("in/models/signal.t3d", lamp("Light_On00", 4) + lamp("Light_On01", 5))
        for file in RAILCAR.parent.iterdir():
            self.write(f"in/dynamic/sample/railcar/{file.name}", file.read_bytes())
        return self.write("in/scenery/junction.scn", JUNCTION)


class ToScenery(RailwayTest):
    def test_every_sample_route_is_accepted_and_stands_where_it_stood(self):
        for source in sorted(ROUTES.glob("*.*")):
            with self.subTest(source.name):
                self.assertTrue(self.scenery(source).line)
                wrong = differences(self.figures(source), self.figures(SCENERY, "--set", "section=0"), 1e-3)
                self.assertTrue(set(wrong) <= {"color"} or re.search(r"\[(approximated|dropped)]", self.said), wrong)

    def test_each_object_is_written_once(self):
        scenery = self.scenery(DEMO / "line.csv")
        self.assertGreater(len(scenery.models), 300)
        self.assertEqual(len(list(self.folder.glob("mz/models/out/*"))), 9)

    def test_a_curve_is_a_true_arc_with_its_cant(self):
        source = self.write("a.rw", "[Railway]\n0 @Curve(0)\n100 @Curve(-400, 100)\n400 @Curve(0)\n500 @Curve(0)")
        points = np.concatenate([path.points for path in self.scenery(source).line])
        arc = points[(points[:, 2] > 100) & (points[:, 0] < 400 - 400 * math.cos(0.75))]
        np.testing.assert_allclose(np.hypot(arc[:, 0] - 400, arc[:, 2] - 100), 400, atol=0.003)
        np.testing.assert_allclose(arc[:, 1], 0, atol=0.001)
        rolls = [roll for path in Scenery(self.folder / SCENERY).line for roll in path.rolls]
        self.assertAlmostEqual(min(rolls), -math.degrees(math.atan(100 / 1435)), 4)

    def test_side_rails_are_tracks_and_switches_join_them(self):
        scenery = self.scenery(ROUTES / "switches.csv")
        switches = [track for track in scenery.tracks.values() if track.is_switch]
        self.assertEqual(len(switches), 2)
        self.assertTrue(all(path.joined[1] for track in switches for path in track.paths))
        self.assertAlmostEqual(min(path.points[:, 0].min() for path in scenery.paths), -4, delta=0.5)

    def test_limits_hold_from_their_places_and_the_last_track_stops_a_driver(self):
        source = self.write("a.rw", "[Railway]\n0 @Limit(50)\n300 @Limit(0)\n600 @Limit(80)\n900 @Curve(0)")
        limits = {round(path.ends[0][2]): path.track.options["velocity"] for path in self.scenery(source).line}
        self.assertEqual([limits[0], limits[300], limits[600], limits[max(limits)]], [["50"], [], ["80"], ["0"]])

    def test_the_train_stands_at_the_first_stop(self):
        scenery = self.scenery(DEMO / "line.csv", "--option", f"train={DATA / 'openbve/train'}")
        self.assertAlmostEqual(scenery.line[0].ends[0][2] + scenery.start, 38, 2)
        self.assertIn("--option train=", self.simbake("convert", DEMO / "line.csv", SCENERY).stderr)

    def test_signals_and_the_crossing_follow_the_train(self):
        scenery = self.scenery(DEMO / "line.csv", "--option", f"train={RAILCAR}")
        (crossing,) = [name for name in scenery.named_models if "crossing" in name]
        signal = next(name for name in scenery.named_models if "signal" in name)
        arm = next(event[4] for event in scenery.events.values() if event[:1] + event[2:3] == ["animation", crossing])
        names = f"section1.value1,section2.value1,{signal}/Light_On01.visible,{crossing}.{arm}.angleY"
        rows = self.trace(SCENERY, names, 55, "--set", "speed.out-car1=36")  # from 38 m, at 10 m/s
        # The sections begin at 90, 430 and 770 m.
        self.assertEqual(rows[[3, 10, 55], :2].tolist(), [[-1, -1], [0, -1], [55, 0]])
        self.assertEqual([abs(angle) > 45 for angle in rows[[3, 28, 55], 3]], [False, True, False])
        self.assertNotEqual(rows[3, 2], rows[55, 2])

    def test_clocks_tell_the_time(self):
        self.scenery(DEMO / "line.csv")
        self.assertIn("time 10:08 endtime", (self.folder / SCENERY).read_text())
        self.assertIn("Anim: hours", (self.folder / "mz/models/out/clock.t3d").read_text())

    def test_other_worlds_are_accepted(self):
        for source in (DEMO / "maszyna/scenery/park.scn", DATA / "paths/island.pnt", self.junction()):
            with self.subTest(source.name):
                self.assertGreater(len(self.scenery(source).line), 2)

    def test_a_place_where_the_simulator_does_not_look_gets_a_warning(self):
        self.assertIn("only as 'scenery/line.scn'", self.simbake("convert", DEMO / "line.csv", "Line.scn").stderr)


class ToRoute(RailwayTest):
    def test_every_sample_route_comes_back_the_same(self):
        for source in sorted(ROUTES.glob("*.*")):
            with self.subTest(source.name):
                self.route(source)
                flags = ("--set", "section=0")
                wrong = differences(self.figures(source, *flags), self.figures(ROUTE, *flags), 1e-3)
                # A stand-in's lamp is unlit, which OpenBVE spells as black with an emission.
                self.assertLessEqual(set(wrong), {"color"} if "stand-ins" in self.said else set())

    def test_stations_keep_their_times_doors_and_stops(self):
        self.route(ROUTES / "stations.csv")
        before, after = (
            json.loads(self.simbake("info", file, "--json").stdout)["stations"]
            for file in (ROUTES / "stations.csv", ROUTE)
        )
        self.assertEqual(after, before)

    def test_an_aspects_own_limit_takes_the_place_of_the_usual_one(self):
        source = self.write("in/Route/a.csv", "Route.Signal(2) 45\nWith Track\n0, .Section 0; 2\n99, .Curve 0")
        head = self.route(source).head
        self.assertEqual([head["Route.Signal(1)"], head["Route.Signal(2)"]], ["25", "45"])

    def test_the_way_ahead_of_the_first_train_is_taken_and_a_longer_one_is_named(self):
        route = self.route(self.junction())
        self.assertEqual(route.stops, [("Start", 250), ("End", 390)])
        self.assertEqual(route.head["Train.Folder"], "out")
        self.assertIn("--option 'path=west,east'", self.said)

    def test_the_longer_way_that_is_named_may_begin_elsewhere_and_can_be_taken(self):
        spur = JUNCTION.replace("trainset none west 250", "trainset none stub 30").replace(" east track", " west track")
        self.junction()
        self.route(self.write("in/scenery/spur.scn", spur))
        route = self.route("in/scenery/spur.scn", "--option", re.search("'(path=.*)'", self.said)[1])
        self.assertGreater(route.stops[-1][1] - route.stops[0][1], 1300)

    def test_a_ring_is_not_taken_for_a_short_way(self):
        self.route(DEMO / "maszyna/scenery/park.scn")
        self.assertNotIn("path=", self.said)

    def test_a_named_way_keeps_to_the_main_line_though_a_loop_has_fewer_tracks(self):
        head = "node -1 0 none track switch 0 1.435 0.25 25 20 0 flat unvis"
        text = track("a", "0 0 0", "0 0 100") + track("loop", "2 0 140", "2 0 440", "velocity 20")
        text += "".join(track("none", f"0 0 {z}", f"0 0 {z + 100}") for z in (140, 240, 340))
        for toe, heel in ((100, 140), (480, 440)):
            text += head + "".join(f" 0 0 {toe} 0 0 0 0 0 0 0 {x} 0 {heel} 0 0" for x in (0, 2)) + " endtrack\n"
        source = self.write("in/scenery/loop.scn", text + track("b", "0 0 480", "0 0 600"))
        self.assertEqual(self.route(source, "--option", "path=a,b").commands("Limit"), [])
        self.assertEqual(self.route(source, "--option", "path=a,loop,b").commands("Limit")[0][1], ["20"])

    def test_a_named_way_has_its_limits_stops_and_signals(self):
        route = self.route(self.junction(), "--option", "path=west,east")
        self.assertEqual([name for name, _ in route.stops], ["Start", "Nowy Targ", "End"])
        origin = route.point(route.stops[0][1])
        np.testing.assert_allclose(route.point(route.stops[1][1]) - origin, (-68, 0, 1000), atol=0.05)
        self.assertEqual([arguments for _, arguments in route.commands("Limit")], [["60"], ["40"], ["0"]])
        ((position, (_, _, x, y, *_)),) = route.commands("SigF")
        np.testing.assert_allclose(route.point(position, float(x), float(y)) - origin, (-29, 0, 640), atol=0.001)
        signal = "bve/Railway/Object/" + route.head["Signal(0).Load"].replace("\\", "/")
        heights = [self.figures(signal, "--set", f"section={aspect}")["centroid"][1] for aspect in (0, 4)]
        np.testing.assert_allclose(heights, np.array([4, 5]) + 1 / 3 - 0.18, atol=0.001)

    def test_a_platforms_stops_make_one_station_and_the_end_lies_before_a_buffers_track(self):
        text = track("a", "0 0 0", "0 0 1500", "event2 short event2 long")
        text += track("b", "0 0 1500", "0 0 1520", "velocity 1")
        for name, z in (("short", 700), ("long", 800)):
            text += f"event {name} putvalues 0 none 2 0 {z} PassengerStopPoint:Halt#{name} 0 0 endevent\n"
        route = self.route(self.write("in/scenery/halt.scn", text), "--option", "path=a,b")
        self.assertEqual(route.stops, [("Start", 200), ("Halt", 1000), ("End", 1690)])

    def test_the_player_rides_it_to_the_end(self):
        route = self.route(self.junction(), "--option", "path=west,east")
        self.assertAlmostEqual(self.trace(ROUTE, "ride.position", 300)[-1, 0], route.stops[-1][1], delta=0.5)

    def test_a_way_may_run_backwards_and_be_named_by_its_ends(self):
        route = self.route(self.junction(), "--option", "path=102 1340,0 0")
        way = route.point(route.stops[-1][1]) - route.point(route.stops[0][1])
        np.testing.assert_allclose(way, (102, 0, -1330), atol=0.1)
        self.assertEqual(route.commands("SigF"), [])

    def test_a_way_that_there_is_not_is_refused(self):
        for source, path, words in (
            (self.junction(), "west,easst", "did you mean 'east'?"),
            (self.junction(), "stub,east", "without reversing"),
            (DEMO / "clock/clock.animated", "", "no track or line"),
        ):
            self.assertIn(words, self.simbake("convert", source, ROUTE, "--option", f"path={path}", status=1).stderr)
        self.assertFalse((self.folder / "bve").exists())

    def test_the_rail_keeps_to_a_sharp_curve_on_a_slope(self):
        reach = 4 / 3 * 85 * math.tan(math.pi / 8)
        text = track("a", "0 0 0", "0 0 200") + track("b", "0 0 200", "85 3 285", controls=f"0 0 {reach} {-reach} 0 0")
        route = self.route(self.write("in/scenery/bend.scn", text + track("c", "85 3 285", "200 3 285")))
        origin = route.point(route.stops[0][1])
        points = np.array([start for start, _ in route.blocks.values()]) - origin
        arc = points[(points[:, 2] > 200) & (points[:, 0] > -85)]
        np.testing.assert_allclose(np.hypot(arc[:, 0] + 85, arc[:, 2] - 200), 85, atol=0.05)
        np.testing.assert_allclose(points[-2, 1:], (3, 285), atol=0.01)

    def test_generated_track_and_models_become_objects(self):
        self.junction()
        source = self.write("in/scenery/empty.scn", JUNCTION.split("FirstInit")[0])
        self.route(source)
        before, after = self.figures(source), self.figures(ROUTE)
        self.assertAlmostEqual(after["area"] / before["area"], 1, 3)

    def test_a_texture_that_an_earlier_object_only_hid_keeps_its_name(self):
        for name in "red", "blue":
            self.write(f"in/Object/{name}.csv", f"CreateMeshBuilder\nCube, 1\nLoadTexture, {name}.png")
            Image.new("RGB", (2, 2), name).save(self.folder / f"in/Object/{name}.png")
        self.write("in/Object/both.animated", "[Object]\nStates = red.csv, blue.csv\nStateFunction = 0")
        objects = "With Structure\n.FreeObj(0) both.animated\n.FreeObj(1) blue.csv\n"
        places = "With Track\n0, .FreeObj 0;0\n30, .FreeObj 0;1\n99, .Curve 0"
        self.route(self.write("in/Route/a.csv", objects + places))
        self.assertEqual(sorted(path.name for path in self.folder.glob("bve/**/*.png")), ["blue.png", "red.png"])

    def test_a_path_network_and_a_drawn_line_are_ridden_too(self):
        hut = "o hut\nv 5 0 9\nv 9 0 9\nv 5 3 9\nf 4 5 6\n"
        self.write("line.obj", f"o rails\nv 0 0 0\nv 0 0 300\nv 40 0 600\nl 1 2 3\n{hut}")
        self.simbake("convert", "line.obj", "line.glb")
        for source, least_m in ((DATA / "paths/island.pnt", 10), ("line.glb", 590)):
            route = self.route(source)
            positions = self.trace(ROUTE, "ride.position", 150)[:, 0]
            self.assertAlmostEqual(positions[-1], route.stops[-1][1], delta=0.5)
            self.assertGreater(positions[-1] - positions[0], least_m)
            self.assertGreater(len(route.commands("FreeObj")), 1)

    def test_names_stay_text(self):
        source = self.write("in/Route/a (1), b.csv", "With Track\n0, .Sta A$Chr(44) b @Żółw, .Stop 0\n99, .Curve 0")
        self.simbake("convert", source, "Railway/Route/My lines/a (1), b.csv")
        self.assertEqual(Route(self.folder / "Railway/Route/My lines/a (1), b.csv").stops[0][0][-4:], "Żółw")
        self.scenery(source)
