"""Every text format, in the forms that people really save: each gives what the clean file does, or names the cause."""

import os
import re
import shutil
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor

from samples import FILES, USES
from support import BIN, CliTest


def replacing(pattern, replacement):
    """Changes what an author types: neither a file's fixed first words nor its version."""

    def change(text):
        fixed = re.match(r'<\?xml.*?\?>|xof .{12}|{"asset.*|', text)[0]
        return fixed + re.sub(pattern, replacement, text[len(fixed) :])

    return change


decimal_commas = replacing(r"(?<=\d)\.(?=\d)", ",")
XML = ("train.xml", "pipeline.xml", ".bricks", ".dae")
CASED = (*XML, ".gltf", ".madState", ".ship")  # languages in which another case is another word

# A form's name, how it is made, and the ends of the files that may differ with the message that they must then give.
# None leaves a file out.
FORMS = [
    ("UTF-8 with a mark", lambda text: text.encode("utf-8-sig"), {}),
    ("two marks", lambda text: "\ufeff\ufeff" + text, {}),
    ("UTF-16", lambda text: text.encode("utf-16"), {}),
    ("UTF-16, big end first", lambda text: ("\ufeff" + text).encode("utf-16-be"), {}),
    ("UTF-16 with no mark", lambda text: text.encode("utf-16-le"), {"": "--encoding UTF-16LE"}),
    ("UTF-32", lambda text: text.encode("utf-32"), {}),
    ("a code page", lambda text: text.encode("cp1252"), {(*XML, ".gltf"): "not UTF-8"}),
    ("a declaration that is out of date", lambda text: re.sub('(?i)"utf-8"', '"utf-16"', text), {}),
    ("CR LF", lambda text: text.replace("\n", "\r\n"), {}),
    ("CR", lambda text: text.replace("\n", "\r"), {}),
    ("CR CR LF", lambda text: text.replace("\n", "\r\r\n"), {}),
    ("no last line end", str.rstrip, {}),
    ("DOS's end of file", lambda text: text + "\x1a", {}),
    ("an empty first row", lambda text: "\n" + text, {XML: "declaration allowed only at the start"}),
    ("empty rows", replacing("\n", "\n\n"), {"train.dat": "a line with no value still takes"}),
    ("padding", replacing("\n", " \t\n\t "), {}),
    ("tabs for spaces", replacing(" ", "\t"), {}),
    ("capitals", str.upper, {CASED: None, ".scn": "only 'end' ends", ".fiz": "letter case counts"}),
    ("small letters", str.lower, {CASED: None, ".fiz": "letter case counts"}),
    (
        "decimal commas",
        decimal_commas,
        {".map": "not ',5", ".gltf": "not 3 numbers", "pipeline.xml": '"1,5": expected', "": "decimal (mark|comma)"},
    ),
    (
        "semicolons",
        lambda text: decimal_commas(text.replace(",", ";")),
        {"wall.csv": "separated by semicolons", "drive.csv": "^$", "": None},
    ),
    ("tabs for commas", replacing(", ?", "\t"), {"wall.csv": "not a tab", "drive.csv": "^$", "": None}),
    ("a title", lambda text: "sep=,\nRun 4, Monday\n,,\n" + text, {"drive.csv": "^$", "": None}),
    ("no-break spaces", replacing(" ", "\xa0"), {"": r"U\+00A0"}),
    ("one after each line", replacing("\n", "\xa0\n"), {"": r"U\+00A0"}),
    ("ideographic indents", replacing("\n", "\n\u3000"), {"": r"U\+3000"}),
    ("files joined, each with its mark", replacing(r"\n(?=.*\n\Z)", "\n\ufeff"), {"": r"U\+FEFF"}),
    ("typographic minus signs", replacing(r"-(?= ?\d)", "\u2212"), {"": r"U\+2212"}),
    ("typographic quotes", replacing('"(.*?)"', "\u201c\\1\u201d"), {".x": "not in quotes", "": r"U\+201C"}),
    ("full-width points", replacing(r"(?<=\d)\.(?=\d)", "\uff0e"), {"": r"U\+FF0E"}),
]


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


class Samples(CliTest):
    def copy_samples(self, folder):
        for name, content in FILES.items():
            self.write(folder / name, content)

    def convert(self, folder, name):
        """What the use of this file makes, less its comments and names; and the messages that are no mere notes."""
        shutil.rmtree(folder / "out", ignore_errors=True)
        use = ["convert", *USES[name].split(), "out/still.b3d", "--at", "1.25"] if name in USES else ["build", name]
        result = subprocess.run([BIN / "simbake", *use], cwd=folder, capture_output=True, text=True, check=False)
        self.assertIn(result.returncode, (0, 1))
        self.assertNotIn("Sanitizer", result.stderr)
        still = folder / "out/still.b3d"
        lines = still.read_text().lower().splitlines() if still.exists() else []
        return [line for line in lines if not line.startswith(";")], re.sub(r".* note: .*\n", "", result.stderr)


class Forms(Samples):
    def faults_of(self, name):
        folder = self.folder / name.replace("/", "-")
        self.copy_samples(folder)
        clean = self.convert(folder, name)
        faults = [] if clean[0] else [f"{name} does not convert: {clean[1]}"]
        for form, change, causes in FORMS:
            cause = next((cause for ends, cause in causes.items() if name.endswith(ends)), "^$")
            changed = as_bytes(change(FILES[name]))
            if cause is None or changed == FILES[name].encode():
                continue
            (folder / name).write_bytes(changed)
            result = self.convert(folder, name)
            if result != clean and (cause == "^$" or not re.search(cause, result[1])):
                faults.append(f"{name}, {form}: {result[1][:300] or 'misread in silence'}")
        return faults

    def test_each_gives_the_same_or_names_the_cause(self):
        with ThreadPoolExecutor(2) as pool:
            faults = sum(pool.map(self.faults_of, [*USES, "pipeline.xml"]), [])
        self.assertFalse(faults, "\n" + "\n".join(faults))

    def test_a_drive_has_one_decimal_mark(self):
        self.copy_samples(self.folder)
        self.write("drive.csv", "t;speed\n0,5;1.200\n")
        result = self.simbake("trace", "door.animated", "--drive", "drive.csv", "--watch", "speed", status=1)
        self.assertIn("drive.csv:2:5: error: '1.200' follows a number with ','", result.stderr)

    def test_a_fault_in_a_brick_file_has_its_line_and_what_was_expected(self):
        self.copy_samples(self.folder)
        for right, wrong, message in [
            ("move=", "mvoe=", "5:1: error: <motion> has no attribute 'mvoe' (did you mean 'move'?)"),
            ("0.25 0 0", "0.25 0", '5:1: error: move="0.25 0": expected 3 numbers'),
            ("move=", 'move-axes="up" move=', '5:1: error: move-axes="up": expected own or world'),
            ('name="ever"', 'name="ever" tap="yes"', '3:1: error: tap="yes": expected true or false'),
            ('name="slide"', 'name="a b"', '5:1: error: name="a b": expected a name with no blank'),
            ("<and ", '<and states="1 31" ', '4:1: error: states="1 31": expected at most 30'),
        ]:
            self.write("a.bricks", FILES["lever.bricks"].replace(right, wrong))
            self.assertIn(f"a.bricks:{message}", self.simbake("info", "a.bricks", status=1).stderr)


class Folders(Samples):
    AWKWARD = "Мои файлы/駅 (1) & Łódź's 100%"

    def test_inputs_and_outputs_may_lie_anywhere(self):
        self.copy_samples(self.folder / "plain")
        self.copy_samples(self.folder / self.AWKWARD)
        for use in sorted({use for use in USES.values() if "--drive" not in use and "--map" not in use}):
            source, *flags = use.split()
            for folder in ("plain", self.AWKWARD):
                self.simbake("convert", f"{folder}/{source}", f"{folder}/out/a.glb", "--at", 1, *flags)
            made = [(self.folder / folder / "out/a.glb").read_bytes() for folder in ("plain", self.AWKWARD)]
            self.assertEqual(made[0], made[1], use)

    def test_so_may_archives_releases_and_the_cache(self):
        (self.folder / self.AWKWARD).mkdir(parents=True)
        with zipfile.ZipFile(self.folder / self.AWKWARD / "配布 1.zip", "w") as archive:
            for name in ("wall.csv", "façade.png"):
                archive.writestr(f"стена 1/{name}", FILES[name])
        self.write(
            f"{self.AWKWARD}/сборка 1.xml",
            '<pipeline version="1"><source id="all" root="配布 1.zip"/>'
            '<pack from="all" to="出力 1/выпуск.zip"/></pipeline>',
        )
        out, cache = self.folder / self.AWKWARD / "出力 1", self.folder / self.AWKWARD / "кэш 1"
        ascii_only = {**os.environ, "LC_ALL": "C"}
        result = self.simbake("build", f"{self.AWKWARD}/сборка 1.xml", "--cache", cache, env=ascii_only)
        self.assertEqual(result.stderr, "")
        self.simbake("unpack", out / "выпуск.zip", out, env=ascii_only)
        self.assertEqual((out / "стена 1/façade.png").read_bytes(), FILES["façade.png"])
        self.assertTrue(any(cache.iterdir()))
