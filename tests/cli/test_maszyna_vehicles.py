"""MaSzyna vehicles, alone, in a scenery and on a route. tests/data/railcar/README.md explains the figures."""

import csv
import math
import shutil

import khronos
from gltf_scene import Gltf
from support import DATA, CliTest

ROOT = DATA / "railcar"
SHUTTLE = ROOT / "scenery" / "shuttle.scn"
MOTOR = ROOT / "dynamic" / "sample" / "railcar" / "motor.mmd"
TRAM = ROOT / "dynamic" / "sample" / "tram" / "tram.mmd"


class VehicleTest(CliTest):
    def trace(self, source, watched, inputs, seconds, *flags):
        """The watched values after each whole second."""
        settings = [word for setting in inputs.split() for word in ("--set", setting)]
        flags = ["--watch", ",".join(watched.split()), "--duration", seconds, "--every", 1, *settings, *flags]
        rows = csv.DictReader(self.simbake("trace", source, *flags).stdout.splitlines())
        return [[float(row[name]) for name in watched.split()] for row in rows]

    def assert_near(self, got, expected, within=0.01):
        self.assertEqual(len(got), len(expected))
        self.assertTrue(all(abs(a - b) <= within for a, b in zip(got, expected)), f"{got} is not {expected}")

    def copy(self):
        shutil.copytree(ROOT, self.folder / "root")
        return self.folder / "root"

    def edit(self, path, old, new):
        self.assertIn(old, path.read_text())
        path.write_text(path.read_text().replace(old, new))

    def add_parts(self, model, *parts):
        """Each part is `PARENT NAME X Y Z`, and has its parent's axes."""
        line = "include models/box.inc {} 1 0 0 0 1 0 0 0 1 0 1 0 1 0 1 0 0 0 none false end\n"
        model.write_text(model.read_text() + "".join(line.format(part) for part in parts))

    def with_tips(self):
        """A copy in which some parts have a child, `NAME_tip`, a metre along one of their own axes."""
        root = self.copy()
        for model, names, place in ("cab", "power brake", "0 0 1"), ("body", "bogie1 bogie2", "0 1 0"):
            path = root / "dynamic/sample/railcar" / f"{model}.t3d"
            tip = "include models/box.inc {0} {0}_tip {1} 1 0 0 0 1 0 0 0 1 0 1 0 1 0 1 0 0 0 none false end\n"
            path.write_text(path.read_text() + "".join(tip.format(name, place) for name in names.split()))
        return root


class Railcar(VehicleTest):
    def test_the_train_as_it_loads(self):
        watched = "car1.z car2.z car1/endsignals2_on.visible car2/endsignals2_on.visible car1/headlamp11_on.visible"
        self.assert_near(self.trace(SHUTTLE, watched, "", 1)[0], [-28, -44, 0, 1, 0])
        watched = " ".join(f"{car}/coupler2_{state}.visible" for car in ("car1", "car2") for state in ("on", "off"))
        self.assertEqual(self.trace(SHUTTLE, watched, "", 1)[0], [1, 0, 0, 1])

    def test_lamps_follow_the_reverser(self):
        watched = "headlamp11_on.visible headlamp11_off.visible endsignals2_on.visible"
        self.assertEqual(self.trace(MOTOR, watched, "headlights=1", 1)[1], [1, 0, 1])
        self.assertEqual(self.trace(MOTOR, watched, "headlights=1 reverserNotch=-1", 1)[1], [0, 1, 0])

    def test_the_left_doors_of_both_cars_slide_a_metre_in_two_seconds(self):
        watched = "car1/door1.z car2/door1.z car1/door2.z car1/doorlamp_on.visible"
        shut = self.trace(SHUTTLE, watched, "speed.car1=0", 3)[3]
        rows = self.trace(SHUTTLE, watched, "speed.car1=0 leftDoorsTarget=1", 3)
        for second, metres in (1, 0.5), (2, 1), (3, 1):
            self.assert_near([abs(a - b) for a, b in zip(rows[second], shut)], [metres, metres, 0, 1], 0.02)

    def test_a_section_needs_no_blank_after_it(self):
        source = self.copy() / MOTOR.relative_to(ROOT)
        self.edit(source.with_suffix(".fiz"), " OpenSpeed=0.5", "")
        self.edit(source.with_suffix(".fiz"), "Doors: ", "Doors:OpenSpeed=0.25 ")
        rows = self.trace(source, "door1.z", "leftDoorsTarget=1", 2)
        self.assertAlmostEqual(rows[2][0] - rows[1][0], 0.25, delta=0.02)

    def test_doors_wait_for_their_delays(self):
        source = self.copy() / MOTOR.relative_to(ROOT)
        self.edit(source.with_suffix(".fiz"), "CloseSpeed=0.5", "CloseSpeed=0.5 DoorOpenDelay=1 DoorCloseDelay=2")
        self.write("drive.csv", "t,leftDoorsTarget\n0,1\n3.99,1\n4,0\n")
        rows = self.trace(source, "door1.z", "", 8, "--drive", "drive.csv")
        self.assert_near([row[0] for row in rows], [0, 0, 0.5, 1, 1, 1, 1, 0.5, 0], 0.03)

    def test_each_vehicle_has_its_own_name_and_skin_as_parameters(self):
        source = self.copy() / SHUTTLE.relative_to(ROOT)
        folder = source.parent.parent / MOTOR.parent.relative_to(ROOT)
        self.edit(folder / "trailer.mmd", "endmodels", "include (p3).inc end\nendmodels")
        shutil.copy(folder / "red.png", folder / "blue.png")
        (folder / "red.inc").write_text("attachments: { low }")
        (folder / "blue.inc").write_text("attachments: { (p1) }")
        for name, height in ("low", 1), ("car3", 3), ("car4", 4):
            (folder / f"{name}.t3d").touch()
            self.add_parts(folder / f"{name}.t3d", f"none sign 0 0 {height}")
        car = "node -1 0 car{} dynamic sample/railcar {} trailer 0 nobody 0 0 enddynamic\n"
        cars = car.format(3, "blue") + car.format(4, "blue") + car.format(5, "red")
        self.edit(source, "start 80", "start 95")
        self.edit(source, "endtrainset", cars + "endtrainset")
        watched = " ".join(f"car{number}/sign.y" for number in (2, 3, 4, 5))
        self.assert_near(self.trace(source, watched, "", 1)[0], [1, 3, 4, 1])

    def test_hoses_lit_buttons_and_lag_are_reported_once(self):
        source = self.copy() / SHUTTLE.relative_to(ROOT)
        folder = source.parent.parent / MOTOR.parent.relative_to(ROOT)
        self.add_parts(folder / "body.t3d", "body cpneumatic1r_on 0 8 1", "body cpass2_on 0 -8 2")
        self.add_parts(folder / "cab.t3d", "none leftswitch_on 0 7 2", "none rightswitch_on 0 7 2")
        lines = [line for line in self.simbake("info", source).stderr.splitlines() if "[dropped]" in line]
        for words in "stay uncoupled", "lit buttons stay dark", "with no lag":
            self.assertEqual(sum(words in line for line in lines), 1, lines)

    def test_a_door_can_be_set_part_way(self):
        self.assert_near(self.trace(MOTOR, "door1.z door2.z", "leftDoors=0.25", 1)[0], [0.25, 0])

    def test_the_pantograph_goes_straight_up(self):
        rows = self.trace(SHUTTLE, "car1/head1.y car1/head1.z", "driving=1 speed.car1=0", 8)
        self.assert_near(rows[0], [3.76, -24.5])
        self.assert_near(rows[3][1:] + rows[8], [-24.5, 4.95, -24.5])

    def test_the_handles_stand_at_their_notches(self):
        source = self.with_tips() / MOTOR.relative_to(ROOT)
        cases = ("power", "powerNotch=4", 57.6), ("brake", "brakeNotch=4", 57.6), ("brake", "emergencyBrake=1", 86.4)
        for name, inputs, degrees in cases:
            x, y, tip_x, tip_y = self.trace(source, f"{name}.x {name}.y {name}_tip.x {name}_tip.y", inputs, 1)[1]
            self.assertAlmostEqual(math.degrees(math.atan2(x - tip_x, tip_y - y)), degrees, delta=0.01)

    def test_it_drives_and_brakes_as_in_the_simulator(self):
        self.write("drive.csv", "t,powerNotch,brakeNotch\n0,4,0\n19.99,4,0\n20,0,4\n")
        watched = "car1.speed car1.odometer car1/brakeCylinder"
        rows = self.trace(SHUTTLE, watched, "driving=1 reverserNotch=1", 40, "--drive", "drive.csv")
        self.assert_near([3.6 * rows[10][0], 3.6 * rows[20][0]], [33, 52], 1)
        self.assert_near([rows[26][2] / 1e5, rows[26][0] - rows[27][0], rows[40][0]], [4.4, 1, 0], 0.05)
        self.assertAlmostEqual(rows[40][1] - rows[20][1], 133, delta=5)

    def test_the_scenerys_speed_holds_until_a_handle_moves(self):
        self.assert_near(self.trace(SHUTTLE, "car1.speed", "driving=1 speed.car1=36", 5)[5], [10])

    def test_the_bogies_swivel_in_the_curve(self):
        source = self.with_tips() / SHUTTLE.relative_to(ROOT)
        watched = " ".join(f"car1/{name}.x car1/{name}.z" for name in ("bogie1", "bogie1_tip", "bogie2", "bogie2_tip"))
        x1, z1, tip_x1, tip_z1, x2, z2, tip_x2, tip_z2 = self.trace(source, watched, "speed.car1=86.4", 20)[20]
        body = math.atan2(x1 - x2, z1 - z2)
        turns = math.atan2(tip_x1 - x1, tip_z1 - z1) - body, math.atan2(tip_x2 - x2, tip_z2 - z2) - body
        self.assert_near([math.degrees(turn) for turn in turns], [0.72, -0.72])

    def test_a_turned_car_opens_the_doors_on_the_same_side_of_the_track(self):
        source = self.copy() / SHUTTLE.relative_to(ROOT)
        source.write_text(source.read_text().replace("trailer 0 nobody", "trailer -1 nobody"))
        row = self.trace(source, "car2/door1.z car2/door2.z", "speed.car1=0 leftDoorsTarget=1", 3)[3]
        self.assert_near([abs(z + 44) for z in row], [0, 1])

    def test_alone_it_has_its_listed_skin_a_seat_and_clips(self):
        self.simbake("convert", MOTOR, "motor.glb", "--strict")
        self.assertEqual(khronos.problems([self.folder / "motor.glb"]), [])
        document = Gltf(self.folder / "motor.glb").doc
        self.assertEqual([camera["name"] for camera in document["cameras"]], ["driver"])
        self.assertEqual(len(document["images"]), 1)
        clips = {clip["name"] for clip in document["animations"]}
        self.assertLessEqual({"leftDoors", "powerNotch", "pantographState"}, clips)

    def test_a_vehicle_is_a_main_asset(self):
        result = self.simbake("info", ROOT / "dynamic" / "sample" / "railcar", "--search", ROOT, status=None)
        self.assertIn("'motor.mmd', 'trailer.mmd'", result.stderr)

    def test_it_rides_a_route(self):
        self.write("Railway/Route/a.csv", "With Route\n.Gauge 1435\nWith Track\n0, .Height 0\n1000, .Height 0\n")
        inputs, train = "autopilot=0 reverserNotch=1 powerNotch=4", ["--option", f"train={MOTOR}", "--search", ROOT]
        alone = self.trace(MOTOR, "speed", f"driving=1 {inputs.split(' ', 1)[1]}", 5)[5]
        self.assertGreater(alone[0], 7)
        self.assert_near(self.trace("Railway/Route/a.csv", "train/speed", inputs, 5, *train)[5], alone, 0.1)


class Tram(VehicleTest):
    def test_the_interior_and_the_first_attachment_are_drawn_with_the_body(self):
        watched = "seats.visible pole.y cab1.visible desk.visible external_only_on.visible spare_on.visible"
        self.assert_near(self.trace(TRAM, watched, "", 1)[0], [1, 3.5, 1, 1, 1, 0])

    def test_the_cab_takes_the_place_of_its_twin_from_the_seat(self):
        watched = "desk.visible cab1.visible external_only_on.visible"
        self.assertEqual(self.trace(TRAM, watched, "cameraYDistance=2.5 cameraZDistance=4.5", 1)[1], [1, 0, 0])
        self.assertEqual(self.trace(TRAM, watched, "cameraYDistance=2.5 cameraZDistance=20", 1)[1], [0, 1, 1])

    def test_the_seat_is_found_however_the_vehicle_is_turned(self):
        self.assertEqual(self.trace(TRAM, "desk.visible", "cameraYDistance=2.6 cameraXDistance=4.1", 1)[1], [1])

    def test_plug_doors_steps_and_wipers(self):
        inputs = "leftDoors=1 rightDoors=1 wiperPosition=100"
        row = self.trace(TRAM, "door1.x door1.y door2.y step1.x blade.x", inputs, 1)
        self.assert_near(row[1], [1.1, 2.7, 2, 1, -0.5])

    def test_doors_that_turn_and_fold(self):
        source = self.copy() / TRAM.relative_to(ROOT)
        self.add_parts(source.with_suffix(".t3d"), "door1 leaf 0 1 0", "leaf edge 0 1 0")
        self.edit(source.parent / "parts/physics.inc", "DoorMaxShiftR=0.8", "DoorMaxShiftR=90")
        watched = "leaf.x leaf.y leaf.z edge.x edge.y edge.z"
        self.edit(source.with_suffix(".fiz"), "Plug", "Rotate")
        self.assert_near(self.trace(source, watched, "leftDoors=1", 1)[1], [1.3, 3, 0, 1.3, 4, 0])
        self.edit(source.with_suffix(".fiz"), "Rotate", "Fold")
        self.assert_near(self.trace(source, watched, "leftDoors=1", 1)[1], [2.3, 2, 0, 1.3, 2, 0])

    def test_the_mirrors_at_the_cabs_end_fold_out(self):
        source = self.copy() / TRAM.relative_to(ROOT)
        parts = "body mirror1 0 6 2", "mirror1 front 0 0 1", "body mirror2 0 -6 2", "mirror2 rear 0 0 1"
        self.add_parts(source.with_suffix(".t3d"), *parts)
        self.edit(source.parent / "parts/physics.inc", "OpenSpeed", "MirrorMaxShift=90 OpenSpeed")
        self.edit(source.parent / "parts/tram.inc", "1 0 1 -1", "1 2 1 -1 animmirrorprefix: mirror")
        for option, expected in ("seat=front", [-1, 0]), ("seat=rear", [0, -1]), ("cab=none", [-1, -1]):
            self.assert_near(self.trace(source, "front.x rear.x", "mirrors=1", 1, "--option", option)[1], expected)

    def test_the_second_cab_is_noted(self):
        self.assertIn("its rear cab is left out", self.simbake("info", TRAM).stderr)

    def test_a_leading_wheel_has_its_own_diameter(self):
        self.assert_near(self.trace(TRAM, "rim1.y rim2.y", f"speed={math.pi / 4}", 1)[1], [0, 0.5], 0.02)

    def test_the_kinds_of_gauge(self):
        inputs = "speed=5 odometer=57000 brakeNotch=1 cab.battery_sw=1"
        row = self.trace(TRAM, "needle.y mark.y brake.y battery.y", inputs, 1)[1]
        self.assert_near(row, [2 + 18 * 0.015, 1.9, 2.2, 2.05], 1e-3)

    def test_the_rear_cab_faces_the_other_way(self):
        watched = "reverser.y left_on.visible headlamp21_on.visible endtab1_on.visible driver_eye.z"
        inputs = "reverserNotch=-1 rightDoors=1 headlights=1"
        self.assert_near(self.trace(TRAM, watched, inputs, 1, "--option", "seat=rear")[1], [2.1, 1, 1, 1, -4.5])

    def test_an_engine_with_tables_pulls_by_its_weight(self):
        force_n, mass_kg = 0.25 * 9.81 * 20000 / 2, 20000 + 2 * 472
        speed = self.trace(TRAM, "speed", "driving=1 reverserNotch=1 powerNotch=3", 5)[5]
        self.assert_near(speed, [5 * force_n / mass_kg], 0.15)

    def test_each_loss_is_reported_once(self):
        warnings = [line for line in self.simbake("info", TRAM).stderr.splitlines() if "warning" in line]
        self.assertEqual(len(warnings), 4, warnings)
        for words in "without loads [dropped]", "without sounds [dropped]", "cab.battery_sw", "[approximated]":
            self.assertEqual(sum(words in line for line in warnings), 1, words)

    def test_two_spellings_of_a_folder_are_no_include_cycle(self):
        source = self.copy() / SHUTTLE.relative_to(ROOT)
        text = source.read_text().replace("sample/railcar red motor", "sample/tram none tram")
        source.write_text(text.replace("sample/railcar red trailer", "sample\\tram none tram"))
        self.assert_near(self.trace(source, "car1/pole.z car2/pole.z", "", 1)[0], [-26, -38])

    def test_a_missing_body_is_an_error_and_any_other_model_a_warning(self):
        folder = self.copy() / TRAM.parent.relative_to(ROOT)
        (folder / "parts/desk.t3d").unlink()
        self.assertIn("'parts/desk.t3d' is missing", self.simbake("convert", folder / "tram.mmd", "a.glb").stderr)
        (folder / "tram.t3d").unlink()
        result = self.simbake("convert", folder / "tram.mmd", "b.glb", status=1)
        self.assertRegex(result.stderr, r"tram.inc:1:1: error: the model 'tram.t3d' is missing")

    def test_an_empty_or_missing_fiz_is_named(self):
        folder = self.copy() / TRAM.parent.relative_to(ROOT)
        (folder / "tram.fiz").write_text("")
        self.assertIn("tram.fiz: warning: no 'Dimensions:' line", self.simbake("info", folder / "tram.mmd").stderr)
        (folder / "tram.fiz").unlink()
        self.assertIn("'tram.fiz' is missing", self.simbake("info", folder / "tram.mmd").stderr)
