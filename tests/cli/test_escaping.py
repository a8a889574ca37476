"""Text from a file stays text: on the terminal, and in JSON, CSV, HTML, XML, depfiles and other simulators' files."""

import csv
import json
import os
import re
import zipfile
from html.parser import HTMLParser
from xml.etree import ElementTree

from pipeline_support import PipelineTest, cube
from player_support import PlayerTest

# A colour, a window title, an 8-bit control, two changes of direction, a line separator, and markup.
LOUD = "=1+1\x1b[31m\x1b]0;x\x07\x9b\u202e\u2066\u2028\uffff<blink>&"
ACTS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")
STRAY_BYTE = os.fsdecode(b"\xff")


def gltf(name):
    """A triangle whose node, mesh, material and clip bear the name. The clip makes an input of it."""
    numbers = "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"
    channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    return json.dumps(
        {
            "asset": {"version": "2.0"},
            "extensionsUsed": [name],
            "nodes": [{"name": name, "mesh": 0}],
            "meshes": [{"name": name, "primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
            "materials": [{"name": name, "doubleSided": True}],
            "animations": [{"name": name, "channels": [channel], "samplers": [{"input": 1, "output": 2}]}],
            "accessors": [
                {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
                {"bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR", "byteOffset": 8},
                {"bufferView": 0, "componentType": 5126, "count": 2, "type": "VEC3"},
            ],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "buffers": [{"byteLength": 36, "uri": f"data:;base64,{numbers}"}],
        }
    )


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.seen = set()
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.seen.add(tag)


class Escaping(PipelineTest, PlayerTest):
    def setUp(self):
        super().setUp()
        self.source = self.write(f"content/{LOUD}{STRAY_BYTE}.gltf", gltf(LOUD))
        self.write("content/faulty.csv", cube(1, LOUD).encode() + b"\xff" + LOUD.encode())

    def run_program(self, *arguments, **options):
        """Also fails on output that is not UTF-8, which it cannot decode."""
        result = super().run_program(*arguments, **options)
        self.assertNotRegex(result.stdout + result.stderr, ACTS)
        return result

    def test_every_command(self):
        self.assertIn("Drivers of =1+1?[31m", self.simbake("info", self.source).stdout)
        self.simbake("convert", self.source, f"{LOUD}.glb")
        self.simbake("convert", "content", LOUD, "--format", "glb")
        self.simbake("bake", "content", "-o", f"{LOUD}.sbpk")
        self.simbake("info", f"{LOUD}.sbpk")
        self.simbake("info", f"{LOUD}.sbpk", "--asset", LOUD, status=1)
        self.simbake("verify", f"{LOUD}.sbpk")
        self.simbake("unpack", f"{LOUD}.sbpk", f"{LOUD}2")
        self.assertIn("unknown command", self.simbake("check", "content").stderr)
        self.simbake("eval", LOUD, status=1)
        self.simbake(LOUD, status=2)
        self.simbake("info", f"--{LOUD}", status=2)

    def test_json_gives_the_text_back(self):
        self.assertEqual(json.loads(self.simbake("info", self.source, "--json").stdout)["drivers"][0]["node"], LOUD)
        findings = json.loads(self.simbake("check", "content", "--json").stdout)["diagnostics"]
        self.assertTrue(any(LOUD in finding["message"] for finding in findings))

    def test_a_trace_holds_no_formula(self):
        self.write("s.madState", 'S_Normal_OnSet = function(ship) print("=1+1") print(" @a") print("a\\",\\27;=1") end')
        rows = list(csv.DictReader(self.simbake("trace", "s.madState", "--events").stdout.splitlines()))
        self.assertEqual([row["name"] for row in rows if row["kind"] == "print"], ["'=1+1", "' @a", 'a",?;=1'])

    def test_a_release_and_its_report(self):
        self.pipeline(
            '<variable name="who"/><manifest author="${who}" description="${who}" version="${who}"/>',
            '<source id="all" root="content"/><pack from="all" to="out/a.zip" package-type="Other"/>',
            '<report to="out/report.html" thumbnails="off"/><report to="out/report.json"/>',
        )
        self.build("--explain", "--var", f"who={LOUD}")
        self.assertIn("author   =1+1?[31m", self.simbake("verify", "out/a.zip").stdout)
        with zipfile.ZipFile(self.folder / "out/a.zip") as archive:
            author = ElementTree.fromstring(archive.read("Package.xml")).findtext("*/Author")
        self.assertRegex(author, r"^=1\+1\?\[31m.*<blink>&$")
        page = (self.folder / "out/report.html").read_text()
        self.assertNotRegex(page, ACTS)
        self.assertIn("&lt;blink&gt;&amp;", page)
        self.assertEqual(Tags(page).seen & {"blink", "script"}, set())
        self.assertEqual(len(json.loads((self.folder / "out/report.json").read_text())["assets"]), 2)

    def test_a_starter_pipeline_builds(self):
        self.write(f"odd ${{x}} \"&<'>/{LOUD}.x", "xof 0303txt 0032 Mesh {")
        self.write("odd ${x} \"&<'>/a.csv", cube())
        self.simbake("init", "odd ${x} \"&<'>")
        self.simbake("build", "odd ${x} \"&<'>")

    def test_other_simulators_files(self):
        self.write("a.gltf", gltf(f"{LOUD}\n[Object]\ninclude x end"))
        for output in ("a.animated", "a.csv", "a.x", "a.t3d", "a.obj", "a.dae"):
            self.simbake("convert", "a.gltf", f"out/{output}")
        ElementTree.parse(self.folder / "out/a.dae")
        for name, content in self.files().items():
            self.assertNotRegex(content.decode().replace("\r\n", "\n").replace("\t", " "), ACTS, name)
            self.assertNotRegex(content.decode(), "(?m)^include x|(^|,)=", name)

    def test_a_depfile_holds_no_command(self):
        self.write("a;touch ran;.gltf", gltf("a"))
        self.write("b\n\ttouch ran\nc=d|e.gltf", gltf("a"))
        for source in self.folder.glob("*.gltf"):
            self.simbake("convert", source.name, "out.glb", "--depfile", "out.d")
            rules = (self.folder / "out.d").read_text()
            self.assertNotRegex(rules, "[;=|\t]")
            self.assertEqual(len(rules.splitlines()), 3)

    def test_the_player(self):
        self.simbake("bake", "content", "-o", "scene.sbpk")
        self.simplay("scene.sbpk", LOUD, "--screenshot", "a.png", status=1)
        self.simbake("convert", self.source, "scene.sbpk")
        self.shoot("--panel", "--set", f"{LOUD[1:]}=1")
        self.shoot("--pick", "56,56")
        self.assertIn("part =1+1?[31m", self.printed)
