"""Whole trains, written for MaSzyna and for OpenBVE. What is written must show and move as its source does."""

import csv
import json
import shutil

import numpy as np
from gltf_scene import Gltf
from PIL import Image
from support import DATA, CliTest
from train_strict import BveTrain, Trainset

RAILCAR = DATA / "railcar"
TRAM = DATA / "blender" / "tram.glb"
MMD = "game/dynamic/maker/unit/unit.mmd"

TRAIN_DAT = """OPENBVE
#ACCELERATION
1.8,1.8,36,36,1
3.6,3.6,36,36,1
#PERFORMANCE
4.32
#HANDLE
0
2
4
#CAB
500
2500
-1000
0
#CAR
40 ; über
1
30
2
10
1
#DEVICE
-1
0
1
#MOTOR_P1
0,100,128
"""
EXTENSIONS = """[Car0]
Object = car.animated
Axles = -3, 3
LoadingSway = True
[Car1]
Object = car.animated
Axles = -3, 3
[Car2]
Object = car.animated
Axles = -3, 3
Reversed = True
"""
SLIDING = {
    "1.3, 2, 1": "TranslateZFunction = 0.8 * rightDoors",
    "-1.3, 2, -1": "TranslateZFunction = -0.5 * leftDoors",
}


def box(x, y, z, at="0, 0, 0"):
    return f"CreateMeshBuilder\nCube, {x}, {y}, {z}\nTranslate, {at}\n"


def objects(mesh, functions):
    return "".join(f"[Object]\nStates = {mesh}.csv\nPosition = {at}\n{text}\n" for at, text in functions.items())


class TrainTest(CliTest):
    def make_train(self, parts=None, body="", cab=None):
        """Three cars of one kind, each 10 m long and 0.3 m from the next."""
        self.write("Train/unit/train.dat", TRAIN_DAT)
        self.write("Train/unit/extensions.cfg", EXTENSIONS)
        self.write("Train/unit/body.csv", box(1.2, 1, 4.9, "0, 2, 0.1") + body)
        self.write("Train/unit/part.csv", box(0.03, 0.9, 0.4, "0, 0.1, 0.2"))
        self.write("Train/unit/car.animated", "[Include]\nbody.csv\n" + objects("part", parts or SLIDING))
        if cab:
            self.write("Train/unit/panel.animated", objects("part", cab))
        return "Train/unit"

    def points(self, source, inputs="", *flags):
        """The corners of all that is drawn."""
        settings = [word for setting in inputs.split() for word in ("--set", setting)]
        self.simbake("convert", source, "still.glb", "--at", 4, *settings, *flags)
        return np.concatenate([batch["positions"].reshape(-1, 3) for batch in Gltf(self.folder / "still.glb").soup()])

    def assert_same(self, got, expected, within=0.002):
        got, expected = (np.unique(points.round(5), axis=0) for points in (got, expected))
        distances = np.linalg.norm(got[:, None] - expected[None], axis=2)
        self.assertLess(max(distances.min(0).max(), distances.min(1).max()), within)

    def to_maszyna(self, source, *flags):
        self.said = self.simbake("convert", source, MMD, *flags).stderr
        return Trainset(self.folder / "game/scenery/unit.scn")

    def to_openbve(self, source, *flags):
        self.said = self.simbake("convert", source, "out/extensions.cfg", *flags).stderr
        return BveTrain(self.folder / "out")

    @staticmethod
    def train_points(train, nose=0.15, rolled=0, left=0, right=0, lit=()):
        """The simulator gives a turned car the doors of its own sides, and rolls its wheels backwards."""
        points = []
        for car, turned in train.cars:
            way, length = -1 if turned else 1, car.number("Dimensions:", "L")
            own = car.body_points(way * rolled, *(left, right)[::way], lit)
            points.append(own * (way, 1, way) + (0, 0, nose - length / 2))
            nose -= length
        return np.concatenate(points)


class ToMaszynaTest(TrainTest):
    def assert_doors(self, doors, method, shares=(1,)):
        source = self.make_train(doors)
        train = self.to_maszyna(source)
        self.assertEqual(train.driven.fiz["Doors:"]["DoorOpenMethod"], method)
        self.assertNotIn("warning", self.said)
        # A reversed car's `leftDoors` is still the train's left, whichever side of the car the formula moves.
        for left, right in [(0, 0), *((share, 0) for share in shares), (0, 1)]:
            self.assert_same(
                self.train_points(train, left=left, right=right),
                self.points(source, f"leftDoors={left} rightDoors={right}"),
            )

    def test_doors_that_slide_unequally_far(self):
        self.assert_doors(SLIDING, "Shift", (0.4, 1))

    def test_doors_that_remember(self):
        approach = "TranslateZFunction = if[leftDoorsTarget, min[value + delta / 2, 0.7], max[value - delta / 2, 0]]"
        self.assert_doors({"-1.3, 2, 1": approach}, "Shift")

    def test_hinged_doors(self):
        doors = {"1.3, 2, 1": "RotateYFunction = 1.2 * rightDoors", "-1.3, 2, 1": "RotateYFunction = -1.2 * leftDoors"}
        self.assert_doors(doors, "Rotate", (0.5, 1))

    def test_plug_doors(self):
        plug = "TranslateXFunction = -min[2 * leftDoors, 0.2]\nTranslateZFunction = max[leftDoors - 0.1, 0]"
        self.assert_doors({"-1.3, 2, 1": plug}, "Plug", (0.05, 1))

    def test_wheels_turn_however_their_formula_is_spelt(self):
        wheels = {
            "0, 0.5, 3": "RotateXFunction = value + delta * speed / 0.5",
            "0, 0.5, -3": "RotateXFunction = 2 * odometer",
        }
        source = self.make_train(wheels)
        train = self.to_maszyna(source)
        self.assertAlmostEqual(train.driven.number("Wheels:", "D"), 1, 2)
        self.assert_same(self.train_points(train, rolled=1), self.points(source, "speed=0.25 odometer=1"), 0.01)

    def test_the_round_pieces_of_a_static_body_become_wheels(self):
        disc = "CreateMeshBuilder\nCylinder, 12, {0}, {0}, 0.1\nRotate, 0, 0, 1, 90\nTranslate, {1}\n".format
        wheels = "".join(disc(0.4, f"{x}, 0.4, {z}") for x in (-0.75, 0.75) for z in (-3, 3))
        others = disc(0.3, "0, 0.8, 0") + box(0.1, 0.4, 0.4, "0.9, 0.4, 3")  # an air tank and an axle box
        car = self.to_maszyna(self.make_train(body=wheels + others)).driven
        self.assertEqual(car.fiz["Wheels:"]["D"], "0.8")
        rest, rolled = car.body_points(), car.body_points(rolled=0.1)
        moved = rest[np.linalg.norm(rolled - rest, axis=1) > 1e-6]
        self.assertEqual(len(np.unique(moved.round(4), axis=0)), 4 * 24)
        self.assertTrue(np.allclose(np.hypot(moved[:, 1] - 0.4, abs(moved[:, 2]) - 3), 0.4, atol=1e-4))

    def test_lamps(self):
        lamps = {
            "0, 3, 5": "StateFunction = if[headlights & reverserNotch > 0, 0, -1]",
            "0.8, 2, 5": "StateFunction = if[reverserNotch < 0, 0, -1]",
        }
        source = self.make_train(lamps)
        self.write("Train/unit/extensions.cfg", EXTENSIONS.replace("Reversed = True", ""))
        train = self.to_maszyna(source)
        lit_by = {"": "", "reverserNotch=1 headlights=1": "headlamp11", "reverserNotch=-1": "endsignals1"}
        for inputs, lit in lit_by.items():
            self.assert_same(self.train_points(train, lit=[lit]), self.points(source, inputs))

    def test_the_cab(self):
        cab = {
            "0, 2, 4": "RotateXFunction = if[powerNotch, -0.2 * powerNotch, 0.1 * brakeNotchLinear]",
            "0.2, 2, 4": "RotateZFunction = 0.22 * abs[speedometer] - 2",
            "0.4, 2, 4": "TranslateYFunction = brakeCylinder / 4000000",
            "0.6, 2, 4": "RotateYFunction = 0.5 * reverserNotch",
            "0.8, 2, 4": "StateFunction = if[doors, 0, -1]",
            "1.0, 2, 4": "RotateZFunction = time * pi / 1800",
        }
        car = self.to_maszyna(self.make_train(cab=cab)).driven
        self.assertEqual(car.eye, [-0.5, 2.5, 4])
        self.assertNotIn("warning", self.said)
        for inputs, values in (
            ("powerNotch=2 speedometer=18 reverserNotch=-1", dict(mainctrl=2, tachometern=64.8, dirkey=-1)),
            ("brakeNotchLinear=3 brakeCylinder=250000 doors=1", dict(brakectrl=3, brakepress=0.25, i_doors=1)),
        ):
            source = self.points("Train/unit/panel.animated", inputs, "--clock", 996)
            self.assert_same(car.cab_points(time=1000, **values), source)

    def assert_pictures(self, functions, cases):
        """Each function picks one of 11 pictures. The others must be well below the cab."""
        source = self.make_train()
        for i in range(11):
            self.write(f"{source}/p{i}.csv", box(0.01, 0.01 + i / 100, 0.01))
        states = ".csv, ".join(f"p{i}" for i in range(11))
        places = {f"{i / 10}, 2.3, 4.8": f"StateFunction = {function}" for i, function in enumerate(functions)}
        self.write(f"{source}/panel.animated", objects(states, places))
        car = self.to_maszyna(source).driven
        self.assertNotIn("warning", self.said)
        for inputs, values in cases:
            points = car.cab_points(**values)
            self.assert_same(points[points[:, 1] > 1.5], self.points(f"{source}/panel.animated", inputs))

    def test_handles_that_change_their_picture(self):
        cases = (
            ("reverserNotch=-1", dict(dirkey=-1, brakectrl=-2)),
            ("powerNotch=2 reverserNotch=1", dict(mainctrl=2, dirkey=1)),
            ("brakeNotchLinear=3 brakeCylinder=250000", dict(brakectrl=2.8, brakepress=0.25)),
            ("brakeNotchLinear=5", dict(brakectrl=6)),
        )
        others = ["reverserNotch + 1", "brakeCylinder / 50000"]
        self.assert_pictures(["powerNotch", "brakeNotchLinear", *others], cases)
        self.assert_pictures(["if[powerNotch, powerNotch + 5, brakeNotchLinear]", *others], cases)

    def test_a_speed_in_figures(self):
        for per_m_s in 3.6, 2.236936:
            speed = f"abs[speedometer] * {per_m_s}"
            digits = [f"if[{speed} < {n} & {n} > 1, 10, mod[floor[{speed} / {n}], 10]]" for n in (100, 10, 1)]
            self.assert_pictures(digits, [(f"speedometer={v}", dict(tachometerd=3.6 * v)) for v in (7, 29.3, 46)])

    def test_it_pulls_and_brakes_as_train_dat_says(self):
        train = self.to_maszyna(self.make_train())
        self.assertEqual(["Engine:" in car.fiz for car, _ in train.cars], [True, False, False])
        for got, expected in (train.acceleration(5), 1), (train.acceleration(25), 0.4), (train.deceleration(), 1.2):
            self.assertAlmostEqual(got, expected, 2)
        flags = "--set driving=1 --set reverserNotch=1 --set powerNotch=2 --duration 8 --every 8 --watch".split()
        *_, last = csv.reader(self.simbake("trace", "game/scenery/unit.scn", *flags, "unit-car3.speed").stdout.split())
        self.assertAlmostEqual(float(last[1]), -7.8, delta=0.2)

    def test_the_strongest_notch_gives_the_force(self):
        source = self.make_train()
        self.write(f"{source}/train.dat", TRAIN_DAT.replace("3.6,3.6,36,36", "0.5,0.5,10,10"))
        train = self.to_maszyna(source)
        self.assertTrue(np.allclose([train.acceleration(5), train.acceleration(25)], [0.5, 0.2], atol=0.005))

    def test_it_pulls_no_harder_than_its_wheels_grip(self):
        source = self.make_train()
        self.write(f"{source}/train.dat", TRAIN_DAT.replace("3.6,3.6,36,36", "150,120,90,300"))
        self.assertGreater(self.to_maszyna(source).acceleration(5), 0.9)
        self.assertIn("off its own curve", self.said)

    def test_sounds(self):
        source = self.make_train()
        cfg = "[Run]\n1 = Run 1.wav\n[Horn]\nPrimary = horn.ogg\nPrimaryEnd = end.wav\n[Door]\nOpen Right = cut.wav\n"
        self.write(f"{source}/sound.cfg", f"Version 1.0\n{cfg}[Others]\nHalt = halt.wav\n")
        wav = (DATA / "sounds/tone.wav").read_bytes()
        for i, name in enumerate(("Run 1", "end", "halt", "cut")):
            self.write(f"{source}/{name}.wav", wav[: len(wav) - 100 * i])
        self.write(f"{source}/horn.ogg", (DATA / "sounds/tone.ogg").read_bytes())
        (car, _), (trailer, _), _ = self.to_maszyna(source).cars
        self.assertEqual(car.sounds["horn1"], {"soundmain": "unit-horn.flac", "soundend": "unit-end.flac"})
        self.assertEqual(list(trailer.sounds), ["horn1", "dooropen", "outernoise"])
        factor = float(car.sounds["runningnoise"]["frequencyfactor"])
        self.assertAlmostEqual(factor * 90 / (1 + car.number("Param.", "Vmax")), 1, 2)
        self.assertEqual(self.said.count("this sound is left out"), 1)
        self.assertIn("halt: this sound is left out", self.said)
        self.assertEqual(list(self.to_openbve("game/scenery/unit.scn").sounds), ["Door", "Horn", "Run"])

    def test_textures_lie_beside_the_models(self):
        source = self.make_train(body=box(1, 1, 1) + "LoadTexture, Side Wall.bmp\n")
        Image.new("RGB", (4, 4), "red").save(self.folder / source / "Side Wall.bmp")
        for car, _ in self.to_maszyna(source).cars:
            (stem,) = {part.get("Map", "none").split(":")[0] for part in car.body.parts.values()} - {"none"}
            with Image.open(self.folder / MMD.replace("unit.mmd", f"{stem}.png")) as image:
                self.assertEqual(image.convert("RGB").getpixel((0, 0)), (255, 0, 0))

    def test_like_cars_share_their_files(self):
        source = self.make_train({"0, 2, 0": "RotateXFunction = 1"})
        self.write("Train/unit/extensions.cfg", EXTENSIONS.replace("Reversed = True", ""))
        train = self.to_maszyna(source)
        self.assertEqual(train.types, ["unit", "unit-car2", "unit-car2"])
        self.assertEqual({car.model_name for car, _ in train.cars}, {"unit-car1.t3d"})

    def test_losses_are_folded_and_each_is_in_the_report(self):
        parts = {f"0, 2, {i}": f"RotateXFunction = pluginState[{i}]" for i in range(30)}
        self.to_maszyna(self.make_train(parts), "--report", "report.json")
        self.assertEqual(len(self.said.splitlines()), 3, self.said)
        self.assertIn("no wheels or doors that could move", self.said)
        losses = json.loads((self.folder / "report.json").read_text())["diagnostics"]
        self.assertEqual(sum(loss.get("feature") == "motion" for loss in losses), 30)

    def test_a_keyframed_tram(self):
        car = self.to_maszyna(TRAM).driven
        source = self.points(TRAM, "clip.DoorOpen=1 clip.PantoUp=1 clip.Wheels=0.125")
        self.assert_same(car.body_points(rolled=0.4 * np.pi / 4, left=1) + (0, 0, 0.015), source, 0.005)
        self.assertIn("--map 'clip.Blind=", self.said)

    def test_names_that_the_simulator_cannot_use(self):
        source = self.make_train()
        self.assertIn("use only a to z", self.simbake("convert", source, "dynamic/a/b c/d.mmd", status=1).stderr)
        self.assertFalse((self.folder / "dynamic").exists())
        self.assertIn("lower case", self.simbake("convert", source, "dynamic/a/b/Unit.mmd").stderr)
        self.assertIn("'dynamic/simbake/unit'", self.simbake("convert", source, "loose/unit.mmd").stderr)

    def test_two_trains_share_a_folder(self):
        self.to_maszyna(self.make_train())
        self.simbake("convert", TRAM, MMD.replace("unit.mmd", "tram.mmd"))
        self.assertEqual([len(Trainset(path).cars) for path in sorted(self.folder.glob("game/scenery/*"))], [1, 3])

    def test_what_is_no_train_is_refused(self):
        text = (RAILCAR / "scenery/shuttle.scn").read_text()
        empty = self.write("scenery/empty.scn", text[: text.index("trainset")])
        self.assertIn("[not-an-asset]", self.simbake("convert", empty, "a/extensions.cfg", status=1).stderr)
        self.write("centimetres.csv", box(120, 150, 500))
        self.assertIn("model in metres", self.simbake("convert", "centimetres.csv", MMD, status=1).stderr)


class ToOpenbveTest(TrainTest):
    MOTIONS = ("", "leftDoors=0.6 speed=0.25 odometer=1", "rightDoors=1 reverserNotch=1 powerNotch=2 headlights=1")

    def assert_moves_alike(self, source, shift=0, extra=""):
        for inputs in self.MOTIONS:
            self.assert_same(self.points("out", inputs) + (0, 0, shift), self.points(source, f"{inputs} {extra}"))

    def test_its_own_train_keeps_what_is_not_interpreted(self):
        source = self.make_train(cab={"0, 2, 4": "RotateXFunction = powerNotch"})
        for name in "ats.cfg", "plugin/safety.dll", "train.txt":
            self.write(f"{source}/{name}", "plugin/safety.dll")
        self.write(f"{source}/sound.cfg", "Version 1.0\n[Flange]\n0 = sounds/tone.wav\n")
        self.write(f"{source}/sounds/tone.wav", (DATA / "sounds/tone.wav").read_bytes())
        train = self.to_openbve(source)
        self.assertEqual((self.folder / "out/train.dat").read_text("utf-8-sig"), TRAIN_DAT)
        self.assertEqual(train.cfg["Car0"]["LoadingSway"], "True")
        self.assertEqual(train.cfg["Car0"]["Object"], train.cfg["Car1"]["Object"])
        self.assertEqual(list(train.sounds), ["Flange"])
        self.assertTrue(all((self.folder / "out" / name).exists() for name in ("plugin/safety.dll", "train.txt")))
        self.assert_moves_alike(source)

    def test_through_a_package_and_through_gltf(self):
        source = self.make_train(cab={"0, 2, 4": "RotateXFunction = powerNotch"})
        self.write(f"{source}/sound.cfg", "Version 1.0\n[Door]\nOpen Left = tone.wav\n[Motor]\n0 = tone.wav\n")
        shutil.copy(DATA / "sounds/tone.wav", self.folder / source)
        for between, sounds in ("train.sbpk", {"Door": ["Open Left"], "Motor": ["0"]}), ("train.glb", {}):
            self.simbake("convert", source, between)
            train = self.to_openbve(between)
            self.assertEqual((self.folder / "out/train.dat").read_text("utf-8-sig"), TRAIN_DAT)
            self.assertEqual({name: list(keys) for name, keys in train.sounds.items()}, sounds)
            self.assert_moves_alike(source)

    def test_gltf_that_lost_its_extras(self):
        source = self.make_train(cab={"0, 2, 4": "RotateXFunction = powerNotch"})
        self.write("Train/unit/extensions.cfg", EXTENSIONS.replace("Reversed = True", ""))
        self.simbake("convert", source, "train.glb")
        train = self.to_openbve("train.glb", "--option", "extras=off")
        self.assertEqual(train.cars, 3)
        self.assertTrue((self.folder / "out/panel.animated").exists())
        for inputs in "", "leftDoors=1", "rightDoors=0.5":
            self.assert_same(self.points("out", inputs), self.points(source, inputs))

    def test_cars_that_overlap_keep_their_order_and_their_places(self):
        source = self.make_train(cab={"0, 2, 4": "RotateXFunction = powerNotch"})
        for middle, gaps in ("10", (0, 2)), ("0.5", (14, -12)), ("2", (-7, 4)):
            cfg = EXTENSIONS.replace("[Car1]", f"[Car1]\nLength = {middle}")
            cfg += "".join(f"[Coupler{i}]\nDistances = {gap}, {gap}\n" for i, gap in enumerate(gaps))
            self.write(f"{source}/extensions.cfg", cfg)
            self.assertEqual(self.to_openbve(source).cfg["Car1"]["Length"], middle)
            self.assert_moves_alike(source)
            train, nose = self.to_maszyna(source), max(gaps[0], 0) / 2
            self.assert_same(self.train_points(train, nose), self.points(source, "", "--option", "cab=none"))
            self.assertAlmostEqual(train.driven.number("Dimensions:", "L") / 2 - train.driven.eye[2], 1 + nose, 3)

    def test_an_empty_stands_for_the_driver_s_camera(self):
        self.simbake("convert", RAILCAR / "dynamic/sample/railcar/motor.mmd", "motor.gltf")
        model = json.loads((self.folder / "motor.gltf").read_text())
        for node in model["nodes"]:
            node.pop("camera", None)
        self.write("motor.gltf", json.dumps(model))
        self.assertEqual(self.to_openbve("motor.gltf", "--option", "extras=off").dat["#CAB"][1], [2600])
        self.assertTrue((self.folder / "out/panel.animated").exists())

    def test_there_and_back(self):
        source = self.make_train(cab={"0, 2, 4": "RotateXFunction = powerNotch"})
        self.to_maszyna(source)
        train = self.to_openbve("game/scenery/unit.scn")
        self.assertTrue(np.allclose(train.dat["#ACCELERATION"][1], [3.6, 3.6, 36, 36, 1], rtol=0.01))
        self.assertAlmostEqual(train.dat["#PERFORMANCE"][0][0], 4.32, 2)
        self.assert_moves_alike(source, 0.15)

    def test_a_maszyna_vehicle(self):
        source = RAILCAR / "dynamic/sample/railcar/motor.mmd"
        train = self.to_openbve(source)
        self.assertEqual(train.cfg["Car0"]["Axles"], "-5, 5")
        self.assertEqual([row[0] for row in train.dat["#CAB"]], [0, 2600, -1500, 0])
        self.assertEqual(train.dat["#DEVICE"], [[-1]])
        self.assertIn("Object", train.cfg["Bogie1"])
        self.assert_moves_alike(source, 8, "pantographState=1")

    def test_a_maszyna_driver_sees_the_body_and_the_train(self):
        train = self.to_openbve(RAILCAR / "scenery/shuttle.scn")
        self.assertEqual([train.cfg[car].get("VisibleFromInterior") for car in ("Car0", "Car1")], [None, "True"])
        self.assertLess(self.points("out/panel.animated")[:, 2].min(), -7)
        self.to_maszyna(self.make_train(cab={"0, 2, 4": "RotateXFunction = powerNotch"}))
        self.to_openbve("game/scenery/unit.scn")
        self.assertGreater(self.points("out/panel.animated")[:, 2].min(), 3)

    def test_a_strong_engine_grips(self):
        shutil.copytree(RAILCAR, self.folder / "game")
        fiz = self.folder / "game/dynamic/sample/railcar/motor.fiz"
        fiz.write_text(fiz.read_text().replace("Ftmax=70000", "Ftmax=200000"))
        dat = self.to_openbve(fiz.with_suffix(".mmd")).dat
        self.assertTrue(0.35 < dat["#ACCELERATION"][-1][0] / 3.6 / 9.81 < dat["#PERFORMANCE"][1][0])

    def test_a_rear_cab_leads(self):
        source = RAILCAR / "dynamic/sample/tram/tram.mmd"
        length = float(self.to_openbve(source, "--option", "seat=rear").cfg["Car0"]["Length"])
        turned = self.points(source, "rightDoors=1 pantographState=1", "--option", "seat=rear") * (-1, 1, -1)
        self.assert_same(self.points("out", "leftDoors=1") + (0, 0, length / 2), turned)

    def test_the_sounds_of_a_maszyna_vehicle(self):
        shutil.copytree(RAILCAR, self.folder / "game")
        for name in "sounds/start.wav", "sounds/hoot.wav", "dynamic/sample/railcar/door.ogg":
            self.write(f"game/{name}", (DATA / f"sounds/tone.{name[-3:]}").read_bytes())
        mmd = self.folder / "game/dynamic/sample/railcar/motor.mmd"
        sounds = "horn1: start.wav,hoot.wav, hoot.wav 300\ndooropen: { range: 9 soundmain: door.wav }"
        sounds += "\nhorn2: { soundset: [ start.wav|hoot.wav|start.wav, a|b|c ] }"
        sounds += "\nouternoise: { sound0: start.wav pitch0: 1 sound80: hoot.wav sound200: start.wav }"
        sounds += "\ntractionmotor: hoot.wav 200 0.5 0.5 0.06 0.1\nengine: { sound600: start.wav sound900: hoot.wav }"
        mmd.write_text(mmd.read_text().replace("endmodels", f"endmodels\nsounds:\n{sounds}\nendsounds"))
        train = self.to_openbve(mmd)
        self.assertNotIn("sounds", self.said)
        horns = "PrimaryLoop PrimaryStart SecondaryEnd SecondaryLoop SecondaryStart"
        self.assertEqual(list(train.sounds["Horn"]), horns.split())
        self.assertEqual(train.sounds["Run"], {"0": train.sounds["Horn"]["SecondaryLoop"]})
        self.assertEqual((train.sounds["Motor"], list(train.sounds["Others"])), (train.sounds["Run"], ["Noise"]))
        self.assertEqual(train.dat["#MOTOR_P1"][5 * 90 - 1], [0, 100, 128])
        self.assertEqual(set(train.sounds["Door"].values()), {"objects/sounds/door.ogg"})
        self.assertNotIn("Sound", (self.folder / "out/objects/car0.animated").read_text())

    def test_a_keyframed_tram(self):
        self.assertEqual(self.to_openbve(TRAM).cars, 1)
        source = self.points(TRAM, "clip.DoorOpen=0.5 clip.PantoUp=1 clip.Wheels=0.125")
        self.assert_same(self.points("out", f"leftDoors=0.5 odometer={0.1 * np.pi}") + (0, 0, 4.03), source, 0.005)
