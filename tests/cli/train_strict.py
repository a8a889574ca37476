"""Reads a written train as strictly as its simulator does, and poses MaSzyna's, with no help from simbake."""

import math
import re

import numpy as np
from maszyna_strict import Z_UP_TO_Y_UP, T3d

PLAIN_NAME = r"[a-z0-9_-]+"
NEEDED = {
    "Param.": "Category M Vmax",
    "Dimensions:": "L H W Cx",
    "Wheels:": "D Tw Axle Ad Bd",
    "Brake:": "BrakeValve MaxBP BCN BCR BCD BCM BM BVV",
    "BuffCoupl.": "CType AllowedFlag",
    "Cntrl.": "BrakeSystem BrakeDelays",
    "Light:": "Light LMaxVoltage",
}
NEEDED_TO_DRIVE = {"Brake:": "Vv MinCP MaxCP CompressorSpeed CompressorPower", "Cntrl.": "BCPN BrakeHandle MCPN"}
KEYED_SWITCHES = "door_left_sw door_right_sw hornlow_bt hornhigh_bt whistle_bt"
OUTSIDE_SOUNDS = "horn1 horn2 horn3 compressor battery dooropen doorclose emergencybrake unbrake outernoise"
CAB_SOUNDS = "ctrl reverserkey runningnoise"
SWITCHED = r"(headlamp[12][123]|endsignals[12])_(on|off)|external_only_on"


def turn(axis, radians):
    matrix, (a, b) = np.eye(4), ((axis + 1) % 3, (axis + 2) % 3)
    matrix[[a, a, b, b], [a, b, a, b]] = math.cos(radians), -math.sin(radians), math.sin(radians), math.cos(radians)
    return matrix


def slide(x, y, z):
    matrix = np.eye(4)
    matrix[:3, 3] = x, y, z
    return matrix


class Model(T3d):
    """A vehicle's model, whose textures lie beside it."""

    def __init__(self, path):
        assert re.fullmatch(PLAIN_NAME + r"\.t3d", path.name)
        super().__init__(path)
        assert sum(part["Parent"] == "none" for part in self.parts.values()) == 1, "the shake moves only one root"
        for part in self.parts.values():
            axes = self.matrix(part)[:3, :3]
            assert np.allclose(axes.T @ axes, np.eye(3), atol=1e-6) and np.linalg.det(axes) > 0
            stem = part.get("Map", "none").split(":")[0]
            assert re.fullmatch(PLAIN_NAME, stem)
            assert stem == "none" or any(path.with_name(f"{stem}.{kind}").exists() for kind in ("png", "jpg", "dds"))

    @staticmethod
    def matrix(part):
        return np.array(part["Transform"].split(), float).reshape(4, 4).T

    def posed(self, motions, lit):
        """The corners that are drawn. `motions` has a matrix by name, and `lit` the lamps that are on."""
        worlds, points = {"none": Z_UP_TO_Y_UP}, [np.zeros((0, 3))]
        for name, part in self.parts.items():
            lamp, _, half = name.rpartition("_")
            if part["Parent"] not in worlds or (half in ("on", "off") and (lamp in lit) != (half == "on")):
                continue
            assert name not in motions or part["Anim"] == "true"
            world = worlds[name] = worlds[part["Parent"]] @ self.matrix(part) @ motions.get(name, np.eye(4))
            points.append(part["corners"][:, :3] @ world[:3, :3].T + world[:3, 3])
        return np.concatenate(points)


class Vehicle:
    def __init__(self, folder, kind):
        self.fiz = {}
        for line in (folder / f"{kind}.fiz").read_text("ascii").splitlines():
            section, *pairs = line.split()
            self.fiz[section] = dict(pair.split("=") for pair in pairs)
        self.require(NEEDED)
        if "Engine:" in self.fiz:
            self.require(NEEDED_TO_DRIVE | {"Param.": "PWR", "Engine:": "EngineType Ftmax"})
        assert self.number("Brake:", "MaxBP") <= 4.4, "the auxiliary reservoir cannot fill the cylinders further"
        self.controls, self.lamps, self.sounds, self.cab = {}, {}, {}, None
        models, _, rest = (folder / f"{kind}.mmd").read_text("ascii").partition("endmodels")
        self.read_models(folder, models)
        form = r"\s*(?:locations:\s+doors: \S+ both end\s+endlocations\s+sounds:(.*)endsounds)?"
        form += r"\s*(?:internaldata:(.*)(cab1definition:.*))?"
        outside, inside, cab = re.fullmatch(form, rest, re.S).groups("")
        self.read_sounds(folder, outside, OUTSIDE_SOUNDS)
        self.read_sounds(folder, inside, CAB_SOUNDS)
        if cab:
            self.read_cab(folder, cab)

    def require(self, sections):
        for section, keys in sections.items():
            assert set(keys.split()) <= set(self.fiz[section]), section

    def number(self, section, key):
        return float(self.fiz.get(section, {}).get(key, 0))

    def read_models(self, folder, text):
        form = r"models: (\S+) animations: (\d+) (\d+) -1 animwheelprefix: wheel( animdoorprefix: door)?"
        model, wheels, doors, has_prefix = re.fullmatch(form, " ".join(text.split())).groups()
        self.body, self.model_name = Model(folder / model), model
        assert int(wheels) + int(doors) > 0 and bool(has_prefix) == (int(doors) > 0)
        for name in self.body.parts:
            numbered = re.fullmatch(r"(wheel|door)(\d+)", name)
            assert not numbered or int(numbered[2]) <= int(wheels if numbered[1] == "wheel" else doors)
            assert not name.endswith(("_on", "_off")) or re.fullmatch(SWITCHED, name), name
        assert ("bogie1" in self.body.parts) == ("bogie2" in self.body.parts)

    def read_sounds(self, folder, text, allowed):
        for line in text.strip().splitlines():
            key, *words = re.fullmatch(r"(\w+): \{ (.*) \}", line).expand(r"\1 \2").split()
            assert key in allowed.split() and key not in self.sounds
            self.sounds[key] = dict(zip((word[:-1] for word in words[::2]), words[1::2]))
            assert "soundmain" in self.sounds[key]
            for file in (value for name, value in self.sounds[key].items() if name.startswith("sound")):
                assert re.fullmatch(PLAIN_NAME + r"\.flac", file) and (folder / file).read_bytes()[:4] == b"fLaC"

    def read_cab(self, folder, text):
        lines = [line.split() for line in text.strip().splitlines()]
        head = [("cab1definition:", 7), ("driver1pos:", 4), ("driver1sitpos:", 4)]
        assert [(line[0], len(line)) for line in lines[:4]] == [*head, ("cab1model:", 2)]
        self.require(NEEDED_TO_DRIVE)
        self.eye, self.cab = [float(word) for word in lines[2][1:]], Model(folder / lines[3][1])
        for key, name, *rest in lines[4:]:
            assert key[:-1] not in self.controls | self.lamps
            if key.startswith("i-"):
                assert {f"{name}_on", f"{name}_off"} & set(self.cab.parts)
                self.lamps[key[:-1]] = name
            elif key != "clock:":
                assert name in self.cab.parts and rest[0] in ("rot", "mov", "dgt") and len(rest) == 4
                assert rest[0] != "dgt" or self.drums_of(name), "the simulator reads its first child unasked"
                self.controls[key[:-1]] = name, rest[0], float(rest[1]), float(rest[2])
        assert set(KEYED_SWITCHES.split()) <= set(self.controls), "or else their keys do nothing"

    def drums_of(self, control):
        return [name for name, part in self.cab.parts.items() if part["Parent"] == control and name[0].isdigit()]

    def door(self, share):
        position = share * self.number("Doors:", "DoorMaxShiftR")
        out = self.number("Doors:", "DoorMaxShiftPlug")
        return {
            "Shift": slide(0, 0, position),
            "Rotate": turn(0, math.radians(position)),
            "Plug": slide(min(2 * position, out), 0, max(position - out / 2, 0)),
        }[self.fiz["Doors:"]["DoorOpenMethod"]]

    def body_points(self, rolled=0, left=0, right=0, lit=()):
        motions = {}
        for name in self.body.parts:
            if re.fullmatch(r"wheel\d+", name):
                motions[name] = turn(0, 2 * rolled / self.number("Wheels:", "D"))
            elif re.fullmatch(r"door\d+", name):
                motions[name] = self.door(left if int(name[4:]) % 2 else right)
        return self.body.posed(motions, {"external_only", *lit})

    def cab_points(self, time=0, **values):
        hands = {"clockshand": 60, "clockmhand": 3600, "clockhhand": 43200}
        motions = {name: turn(1, 2 * math.pi * time / period) for name, period in hands.items()}
        for key, (name, kind, scale, offset) in self.controls.items():
            amount = values.get(key, 0) * scale + offset
            if kind == "dgt":
                assert amount >= 0
                for drum in self.drums_of(name):
                    motions[drum] = turn(1, math.radians(-36 * (int(amount) // 10 ** int(drum[0]) % 10)))
            else:
                motions[name] = turn(1, 2 * math.pi * amount) if kind == "rot" else slide(0, 0, amount)
        return self.cab.posed(motions, {name for key, name in self.lamps.items() if values.get(key.replace("-", "_"))})

    def check_grip(self):
        force = self.number("Engine:", "Ftmax")
        speed = 1000 * self.number("Param.", "PWR") / max(force, 1)
        assert force < 0.25 * (28 + speed) / (14 + speed) * 9.81 * self.inertia_kg(), "its wheels would spin"

    def inertia_kg(self):
        axles = sum(int(c) if c.isdigit() else ord(c) - 64 for c in self.fiz["Wheels:"]["Axle"] if c.isalnum())
        return self.number("Param.", "M") + 472 * self.number("Wheels:", "D") ** 2 * axles


class Trainset:
    """The one trainset of a scenery. `cars` has each vehicle with whether it is turned round."""

    def __init__(self, scenery):
        text = re.sub(r"//.*", "", scenery.read_text("ascii"))
        tracks, trainset = text.split("FirstInit")
        whole = r"\s*trainset none (\S+) (\S+) (\S+)(.*)endtrainset\s*"
        track, offset, speed, body = re.fullmatch(whole, trainset, re.S).groups()
        assert float(speed) == 0.1, "a train that stands is cold and braked"
        form = r"node -1 0 (\S+) dynamic (\S+) none (\S+) (0|-1) (headdriver|nobody) (\d+) 0 enddynamic"
        rows = re.findall(form, body)
        assert len({row[0] for row in rows}) == len(rows) == body.count("enddynamic")
        assert [row[5] for row in rows] == ["39"] * (len(rows) - 1) + ["0"]
        self.types = [row[2] for row in rows]
        root = scenery.parent.parent / "dynamic"
        self.cars = [(Vehicle(root / row[1], row[2]), row[3] == "-1") for row in rows]
        (self.driven,) = [car for (car, _), row in zip(self.cars, rows) if row[4] == "headdriver"]
        assert self.driven.cab
        for car, _ in self.cars:
            car.check_grip()
        self.check_tracks(tracks, track, float(offset))

    def check_tracks(self, text, start, offset):
        tracks = {name: rest.split() for name, rest in re.findall(r"(\S+) track normal (.*?)endtrack", text, re.S)}
        ends = [(words[8:12], words[18:22]) for words in tracks.values()]
        assert all(first[1] == second[0] for first, second in zip(ends, ends[1:])), "ends join by the same digits"
        assert {float(words[1]) for words in tracks.values()} == {car.number("Wheels:", "Tw") for car, _ in self.cars}
        behind = float(tracks[start][10]) + offset - float(ends[0][0][2])
        assert behind > sum(car.number("Dimensions:", "L") for car, _ in self.cars), "a car off the track derails"

    def acceleration(self, speed):
        """In the last notch, before resistance."""
        forces = [min(c.number("Engine:", "Ftmax"), 1000 * c.number("Param.", "PWR") / speed) for c, _ in self.cars]
        return sum(forces) / sum(car.inertia_kg() for car, _ in self.cars)

    def deceleration(self):
        def force(car):
            cylinders, radius, leverage, bar = (car.number("Brake:", key) for key in ("BCN", "BCR", "BCM", "MaxBP"))
            return 0.27 * cylinders * leverage * math.pi * radius**2 * bar * 1e5

        return sum(force(car) for car, _ in self.cars) / sum(car.inertia_kg() for car, _ in self.cars)


def read_sections(path):
    sections = {}
    for line in filter(None, (line.split(";")[0].strip() for line in path.read_text("ascii").splitlines())):
        if line.startswith("["):
            assert line[1:-1] not in sections
            section = sections[line[1:-1]] = {}
        elif sections:
            key, value = line.split(" = ")
            assert key not in section
            section[key] = value
    return sections


class BveTrain:
    """`dat` has the rows of each heading of train.dat, and `cfg` the sections of extensions.cfg."""

    KEYS = {
        "Car": {"Object", "Length", "Axles", "LoadingSway", "VisibleFromInterior"},
        "Bogie": {"Object", "Axles"},
        "Coupler": {"Object", "Distances"},
    }

    def __init__(self, folder):
        lines = [line.split(";")[0].strip() for line in (folder / "train.dat").read_text("utf-8-sig").splitlines()]
        assert re.fullmatch(r"OPENBVE\d*|BVE\d+", lines[0])
        self.dat = {}
        for line in lines[1:]:
            if line.startswith("#"):
                rows, place = self.dat.setdefault(line, []), 0
            else:
                rows[place : place + 1], place = [[float(cell) for cell in line.split(",")]], place + 1
        (motor_mass,), (motors,), (trailer_mass,), (trailers,) = self.dat["#CAR"][:4]
        self.cars = int(motors + trailers)
        assert motors >= 1 and motor_mass > 0 and trailer_mass > 0 and self.dat["#CAB"][3][0] < self.cars
        assert len(self.dat["#ACCELERATION"]) == self.dat["#HANDLE"][1][0]
        assert all(min(row) > 0 and row[2] <= row[3] for row in self.dat["#ACCELERATION"])
        self.cfg = read_sections(folder / "extensions.cfg")
        assert {f"Car{i}" for i in range(self.cars)} <= set(self.cfg)
        for name, section in self.cfg.items():
            self.check_section(folder, *re.fullmatch(r"(\D+)(\d+)", name).groups(), section)
        self.sounds = read_sections(folder / "sound.cfg") if (folder / "sound.cfg").exists() else {}
        assert all((folder / file).exists() for section in self.sounds.values() for file in section.values())

    def check_section(self, folder, kind, number, section):
        assert set(section) <= self.KEYS[kind]
        assert int(number) < {"Car": self.cars, "Bogie": 2 * self.cars, "Coupler": self.cars - 1}[kind]
        assert "Object" not in section or (folder / section["Object"]).exists()
        low, high = map(float, section["Distances" if kind == "Coupler" else "Axles"].split(","))
        assert low < high or (kind == "Coupler" and low == high)
