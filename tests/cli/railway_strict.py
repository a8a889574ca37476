"""Reads a written scenery or route as strictly as its simulator does, with no help from simbake."""

import math
import re
from collections import defaultdict
from types import SimpleNamespace

import numpy as np
from maszyna_strict import T3d, read_e3d

NUMBER = r"-?\d+(?:\.\d+)?(?:e-?\d+)?"
LOWER_PATH = r"[a-z0-9_-]+(?:/[a-z0-9_-]+)*"


def unit(vector):
    return vector / np.linalg.norm(vector)


class Path:
    """One way through a track, as a train runs on it."""

    def __init__(self, track, numbers):
        self.track, self.rolls = track, (numbers[3], numbers[13])
        self.ends = [np.array(numbers[0:3]), np.array(numbers[10:13])]
        for end, roll in zip(self.ends, self.rolls):
            end[1] += 0.18 + 0.75 * abs(math.sin(math.radians(roll)))
        first, last = np.array(numbers[4:7]), np.array(numbers[7:10])
        third = (self.ends[1] - self.ends[0]) / 3
        if min(np.linalg.norm(third - first), np.linalg.norm(2 * third - first)) < 0.02 or not first.any():
            first, last = third, -third  # the simulator makes it straight
        self.inwards = [unit(first), unit(last)]
        t = np.linspace(0, 1, 65)[:, None]
        a, b, c, d = self.ends[0], self.ends[0] + first, self.ends[1] + last, self.ends[1]
        self.points = (1 - t) ** 3 * a + 3 * t * (1 - t) ** 2 * b + 3 * t * t * (1 - t) * c + t**3 * d
        self.length = np.linalg.norm(np.diff(self.points, axis=0), axis=1).sum()
        self.joined = [None, None]  # each a path and its end


class Scenery:
    """`line` has the paths that a train runs along from the start, and `models` each model's file and place."""

    def __init__(self, path):
        assert path.parent.name == "scenery" and re.fullmatch(LOWER_PATH, path.stem)
        self.root, self.tracks, self.paths, self.events, self.cells = path.parent.parent, {}, [], {}, {}
        self.models, self.named_models, self.parts = [], {}, {}
        world, self.trainset = self.words_of(path).split(" FirstInit")
        assert re.match(r"time \d\d:\d\d endtime", world)
        self.read(re.sub(r"include (\S+) (.*?) end(?= |$)", self.include, world).split()[3:])
        self.check_events()
        self.join()
        self.line = self.follow(self.tracks["line1"].paths[0]) if self.tracks else []
        self.check_train()

    @staticmethod
    def words_of(path):
        text = re.sub(r"//.*", "", path.read_bytes().decode("cp1250"))
        assert not re.search(r'[;"]|/\*', text), "syntax in a name"
        return " ".join(text.split())

    def include(self, found):
        assert re.fullmatch(LOWER_PATH + r"\.inc", found[1])
        given = found[2].split()
        return re.sub(r"\(p(\d)\)", lambda p: given[int(p[1]) - 1], self.words_of(self.root / "scenery" / found[1]))

    def read(self, words):
        at = 0
        while at < len(words):
            kind = "event" if words[at] == "event" else words[at + 4]
            end = words.index(f"end{kind}", at)
            if kind == "event":
                self.add(self.events, words[at + 1], words[at + 2 : end])
            else:
                assert words[at] == "node" and all(re.fullmatch(NUMBER, word) for word in words[at + 1 : at + 3])
                getattr(self, f"read_{kind}")(words[at + 3], " ".join(words[at + 5 : end]))
            at = end + 1

    @staticmethod
    def add(table, name, value):
        assert re.fullmatch(r"[a-z0-9_:+-]+", name) and name not in table and not name.startswith("none"), name
        table[name] = value

    def read_track(self, name, text):
        form = rf"(normal|switch) \S+ (\S+) 0.25 25 20 0 flat unvis((?: {NUMBER})+)"
        form += r"((?: (?:velocity|isolated|event2) \S+)*)"
        kind, gauge, numbers, options = re.fullmatch(form, text).groups()
        numbers, options = [float(word) for word in numbers.split()], options.split()
        track = SimpleNamespace(name=name, is_switch=kind == "switch", gauge=float(gauge), options=defaultdict(list))
        assert len(numbers) == 15 * (1 + track.is_switch)
        track.paths = [Path(track, numbers[i : i + 15]) for i in range(0, len(numbers), 15)]
        for key, value in zip(options[::2], options[1::2]):
            track.options[key].append(value)
        assert all(0 < path.length <= 500 and abs(path.points[:, ::2]).max() < 250e3 for path in track.paths)
        self.add(self.tracks, name, track)
        self.paths += track.paths

    def read_memcell(self, name, text):
        assert re.fullmatch(rf"({NUMBER} ){{3}}\w+ 0 0 none", text)
        self.add(self.cells, name, text.split())

    def read_model(self, name, text):
        form = rf"((?:{NUMBER} ){{4}})({LOWER_PATH}\.[te]3d) none( angles( {NUMBER}){{3}})?( lights( {NUMBER}){{1,8}})?"
        place, file = re.fullmatch(form + "( notransition)?", text).groups()[:2]
        if file not in self.parts:
            self.parts[file] = self.read_parts(self.root / "models" / file)
        self.models.append((file, [float(word) for word in place.split()]))
        if name != "none":
            self.add(self.named_models, name, file)

    def read_parts(self, path):
        if path.suffix == ".e3d":
            return set(read_e3d(path)[1])
        parts = T3d(path).parts
        for stem in {part.get("Map", "none").split(":")[0] for part in parts.values()} - {"none"}:
            assert re.fullmatch(LOWER_PATH, stem), stem
            assert any((self.root / "textures" / f"{stem}.{kind}").exists() for kind in ("png", "jpg", "dds")), stem
        return set(map(str.lower, parts))

    def check_events(self):
        circuits = {name for track in self.tracks.values() for name in track.options["isolated"]}
        assert not circuits & set(self.cells), "the simulator writes to the cell of a section's name"
        targets = {"lights": self.named_models, "animation": self.named_models, "switch": self.tracks}
        for name, (kind, delay, target, *rest) in self.events.items():
            assert float(delay) >= 0 and (":" not in name or name.split(":")[0] in circuits)
            assert target == "none" or all(each in targets.get(kind, self.cells) for each in target.split("|")), name
            if kind == "multiple":
                queued, _, condition = " ".join(rest).partition(" condition ")
                assert set(queued.split()) - {"else"} <= set(self.events), name
                assert bool(condition) == (target != "none")
            elif kind == "animation":
                assert rest[1].lower() in self.parts[self.named_models[target]] and len(rest) == 6
            else:
                counts = {"lights": range(1, 9), "updatevalues": [3], "getvalues": [0], "putvalues": [6], "switch": [1]}
                assert len(rest) in counts[kind], name
        assert all(event in self.events for track in self.tracks.values() for event in track.options["event2"])

    # The simulator joins an end to the first within 2 cm in its own square of 250 m, so there must be only one.
    def join(self):
        ends = [(path, end) for path in self.paths for end in (0, 1) if end or path is path.track.paths[0]]
        points = np.array([path.ends[end] for path, end in ends])
        for (path, end), point in zip(ends, points):
            near = [ends[i] for i in np.flatnonzero(abs(points - point).max(1) <= 0.021) if ends[i] != (path, end)]
            assert len(near) <= 1, f"{path.track.name} has several tracks to join"
            for other, its_end in near:
                assert (other.ends[its_end][::2] == point[::2]).all(), "ends join by the same digits"
                assert not (path.track.is_switch and other.track.is_switch), "switches join only through plain track"
                assert abs(path.rolls[end] - other.rolls[its_end] * (1 if end != its_end else -1)) < 1.4
                path.joined[end] = other, its_end

    @staticmethod
    def follow(path):
        line, end = [path], 0
        while path.joined[1 - end] and path.joined[1 - end][0] not in line:
            leaving = -path.inwards[1 - end]
            path, end = path.joined[1 - end]
            kink = np.cross(unit(leaving * (1, 0, 1)), unit(path.inwards[end] * (1, 0, 1)))[1]
            assert abs(kink) < 0.01, f"the kink before {path.track.name} derails a train"
            line.append(path)
        return line

    def check_train(self):
        found = re.fullmatch(r" trainset none (\S+) (\S+) 0.1 (.*) endtrainset|", self.trainset)
        self.start = None
        if not found[1]:
            return
        index = self.line.index(self.tracks[found[1]].paths[0])
        assert 0 <= float(found[2]) <= self.line[index].length + 0.1
        self.start = sum(path.length for path in self.line[:index]) + float(found[2])
        physics = [
            (self.root / "dynamic" / folder / f"{kind}.fiz").read_text()
            for folder, kind in re.findall(r" dynamic (\S+) none (\S+)", found[3])
        ]
        assert sum(float(re.search(r" L=(\S+)", text)[1]) for text in physics) < self.start, "a car is off the track"
        assert {float(re.search(r" Tw=(\S+)", text)[1]) for text in physics} == {self.line[0].track.gauge}


def frame(direction):
    z = unit(direction)
    x = unit(np.array([z[2], 0, -z[0]]))
    return np.array([x, np.cross(z, x), z])


class Route:
    """`track` has each command as its position, its name and its arguments. Space is OpenBVE's."""

    TEXT, TIME, FILE = r"[^,;()$@]*", r"\d+\.\d{4}", r"[^,;()$@/]+"
    COLOR = r"\d+; \d+; \d+"
    POSE = rf"{NUMBER}(?:; {NUMBER}){{1,4}}"
    HEAD = {
        r"Options\.(ObjectVisibility|CantBehavior|FogBehavior)": "1",
        r"Options\.EnableBveTsHacks": "0",
        r"Options\.BlockLength|Route\.Gauge|Route\.Signal\(\d+\)|Texture\.Background\(\d+\)\.(X|Aspect)": r"[\d.]+",
        r"Options\.StartingDirection|Route\.LightDirection": f"{NUMBER}; {NUMBER}",
        r"Route\.(Ambient|Directional)Light": COLOR,
        r"Route\.Comment|Train\.Folder": TEXT,
        r"Route\.StartTime": TIME,
        r"Structure\.FreeObj\(\d+\)\.Load": FILE + r"\.(csv|animated)",
        r"Signal\(\d+\)\.Load": FILE + r"\.animated",
        r"Texture\.Background\(\d+\)\.Load": FILE,
    }
    TRACK = {
        "Curve|LightDirection": f"{NUMBER}; {NUMBER}",
        "Pitch|Turn": NUMBER,
        "Limit|Back": r"[\d.]+",
        "FreeObj": rf"0; \d+; {POSE}",
        "SigF": rf"\d+; -?\d+; {NUMBER}; [^-]\S*(?:; {NUMBER}){{0,3}}",
        "Sta": rf"{TEXT}; (P|{TIME})?; (T|T:{TIME}|{TIME})?; 0; [BLRN]; [01]; 0; ; [\d.]+",
        "Stop": r"0; 5; 5; \d+",
        "SectionS?": r"\d+(; \d+)*",
        "Fog": f"{NUMBER}; {NUMBER}; {COLOR}",
        "(Ambient|Directional)Light": COLOR,
        "Buffer": "",
    }

    def __init__(self, path):
        assert path.read_bytes().startswith(b"\xef\xbb\xbf")
        head, track = path.read_text("utf-8-sig").split("\nWith Track\n")
        assert not re.search("meshbuilder|comment.*hmmsim", "".join(head.splitlines()[:30]), re.I)
        (self.railway,) = [folder.parent for folder in path.parents if folder.match("Railway/Route")]
        self.head = dict(self.statement(self.HEAD, line) for line in head.splitlines())
        assert len(self.head) == len(head.splitlines())
        self.track = []
        for line in track.splitlines():
            position, command = re.fullmatch(r"(\d+(?:\.\d+)?), \.(.*)", line).groups()
            name, arguments = self.statement(self.TRACK, command)
            self.track.append((float(position), name, arguments.split("; ")))
        assert self.track == sorted(self.track, key=lambda command: command[0])
        self.block = float(self.head["Options.BlockLength"])
        self.check_files()
        self.check_working()
        self.lay_blocks()

    @staticmethod
    def statement(forms, text):
        name, _, arguments = text.partition(" ")
        (form,) = [form for names, form in forms.items() if re.fullmatch(names, name)]
        assert re.fullmatch(form, arguments), text
        return name, arguments

    def commands(self, wanted):
        return [(position, arguments) for position, name, arguments in self.track if re.fullmatch(wanted, name)]

    def check_files(self):
        assert "Structure.FreeObj(0).Load" in self.head, "OpenBVE lists only a route that has an object"
        for name, file in self.head.items():
            assert not name.endswith(".Load") or (self.railway / "Object" / file.replace("\\", "/")).is_file(), file
        uses = ("FreeObj", "Structure.FreeObj", 1), ("SigF", "Signal", 0), ("Back", "Texture.Background", 0)
        for name, table, index in uses:
            assert all(f"{table}({arguments[index]}).Load" in self.head for _, arguments in self.commands(name))
        train = self.head.get("Train.Folder")
        homes = (self.railway, self.railway.parent)
        assert not train or any((home / "Train" / train / "train.dat").is_file() for home in homes)

    def check_working(self):
        self.stops, sections, station = [], 0, None
        blocks = [self.block_of(position) for position, _ in self.commands("Sta")]
        assert len(set(blocks)) == len(blocks), "a block holds one station"
        for position, name, arguments in self.track:
            station = arguments[0] if name == "Sta" else station
            sections += name.startswith("Section")
            if name == "Stop":
                assert station is not None
                self.stops.append((station, position))
            assert name != "SigF" or 1 <= sections + int(arguments[1]) <= len(self.commands("SectionS?"))
        assert self.stops, "the player starts at the first stop"
        assert self.commands("Curve")[-1][1] == ["0", "0"], "or else the run-out curls back"

    def block_of(self, position):
        return math.floor(position / self.block + 0.001)

    def lay_blocks(self):
        changes = defaultdict(dict)
        for position, name, arguments in self.track:
            if name in ("Curve", "Pitch", "Turn"):
                changes[self.block_of(position)][name] = float(arguments[0])
        heading = math.atan2(*map(float, self.head.get("Options.StartingDirection", "0; 1").split("; ")))
        point, state, self.blocks = np.zeros(3), {"Curve": 0, "Pitch": 0}, {}
        for index in range(self.block_of(self.track[0][0]), self.block_of(self.track[-1][0]) + 1):
            state |= {"Turn": 0} | changes[index]
            level = self.block / math.hypot(1, state["Pitch"] / 1000)
            half = level / (2 * state["Curve"]) if state["Curve"] else 0
            heading += math.atan(state["Turn"]) + half
            forward, rise = np.array([math.sin(heading), 0, math.cos(heading)]), np.array([0, state["Pitch"] / 1000, 0])
            self.blocks[index] = point, frame(forward + rise)
            point = point + (2 * state["Curve"] * math.sin(half) if half else level) * forward + level * rise
            heading += half

    def point(self, position, x=0, y=0):
        """On the chord, as for an object."""
        index = self.block_of(position)
        origin, axes = self.blocks[index]
        return origin + np.array([x, y, position - index * self.block]) @ axes
