"""Writing pages and sites, with a stand-in for the web player. tests/web plays them in a browser."""

import base64
import json
import shutil
from html.parser import HTMLParser

from PIL import Image
from support import BIN, ROOT, CliTest

PLAYER = "/* the player */\n"
FACE = "CreateMeshBuilder\nAddVertex,0,0,0\nAddVertex,0,1,0\nAddVertex,1,0,0\nAddFace,0,1,2\n"
SIGNAL = ROOT / "pipelines/demo/content/signal/signal.animated"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.elements = []
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.elements.append({"tag": tag, "text": "", **dict(attributes)})

    def handle_data(self, data):
        if self.elements:
            self.elements[-1]["text"] += data.strip()

    def all(self, tag):
        return [element for element in self.elements if element["tag"] == tag]

    def package(self):
        return b"".join(base64.b64decode(script["text"]) for script in self.all("script") if "type" in script)


class PagesTest(CliTest):
    def setUp(self):
        super().setUp()
        self.player = self.write("installed/share/simbake/simplay.js", PLAYER)
        (self.folder / "installed/bin").mkdir()
        self.program = shutil.copy(BIN / "simbake", self.folder / "installed/bin")

    def simbake(self, *arguments, **options):
        return self.run_program(self.program, *arguments, **options)

    def page(self, source, *flags):
        self.simbake("convert", source, "page.html", *flags)
        return Page(self.folder / "page.html")

    def package(self, source, *flags):
        self.simbake("convert", source, "alone.sbpk", *flags)
        return (self.folder / "alone.sbpk").read_bytes()

    def test_a_build_without_the_player_says_how_to_get_it(self):
        self.player.unlink()
        self.assertIn("./run web", self.simbake("convert", SIGNAL, "page.html", status=1).stderr)
        self.assertFalse((self.folder / "page.html").exists())

    def test_a_page_holds_the_player_and_a_package_with_small_textures_unless_told(self):
        Image.radial_gradient("L").convert("RGB").save(self.folder / "a.bmp")
        source = self.write("a.csv", FACE + "LoadTexture,a.bmp\n")
        page = self.page(source)
        self.assertEqual(page.all("script")[-1]["text"], PLAYER.strip())
        self.assertEqual([element for element in page.elements if "src" in element], [])
        self.assertEqual(page.package(), self.package(source, "--textures", "small"))
        self.assertNotEqual(page.package(), self.package(source))
        self.assertEqual(self.page(source, "--textures", "keep").package(), self.package(source))

    def test_the_flags_of_playing_become_attributes(self):
        drive = self.write("drive.csv", "t,section,doors\n0,1,\n2.5,,1\n")
        flags = "--set", "section=2", "--drive", drive, "--clock", "1:00", "--rate", 10
        (element,) = self.page(SIGNAL, *flags, "--option", 'attributes=Yaw=20; shadows;view="><b>').all("sim-play")
        self.assertEqual(json.loads(element["drive"]), [{"t": 0, "section": 1}, {"t": 2.5, "doors": 1}])
        given = [element[name] for name in ("set", "clock", "rate", "yaw", "shadows", "view")]
        self.assertEqual(given, ["section=2", "3600", "10", "20", "", '"><b>'])
        self.assertIn("unused-input", self.simbake("convert", SIGNAL, "page.html", "--set", "sectoin=1").stderr)

    def test_no_other_attribute_passes(self):
        result = self.simbake("convert", SIGNAL, "page.html", "--option", "attributes=onfocus=a()", status=1)
        self.assertIn("'onfocus'", result.stderr)

    def test_a_page_can_refer_to_its_package_and_the_player(self):
        self.simbake("convert", SIGNAL, "www/a b.html", "--option", "embed=off")
        page = Page(self.folder / "www/a b.html")
        self.assertEqual([each["src"] for each in page.elements if "src" in each], ["a%20b.sbpk", "simplay.js"])
        self.assertEqual((self.folder / "www/simplay.js").read_text(), PLAYER)
        self.simbake("verify", "www/a b.sbpk")

    def test_a_site_follows_its_sources_and_its_player(self):
        self.write("content/a&<b>.csv", FACE)
        second = self.write("content/deep/c.csv", FACE)
        self.write("site.xml", '<pipeline version="1" name="&lt;i>"><source id="a" root="content"/>'
                   '<site from="a" to="site"/></pipeline>')
        self.simbake("build", "site.xml")
        gallery = Page(self.folder / "site/index.html")
        self.assertEqual([link["href"] for link in gallery.all("a")], ["a%26%3Cb%3E.csv.html", "deep/c.csv.html"])
        self.assertEqual([each["text"] for each in gallery.all("b") + gallery.all("h1")],
                         ["a&<b>.csv", "deep/c.csv", "<i>"])
        self.assertEqual(Page(self.folder / "site/deep/c.csv.html").all("script")[0]["src"], "../simplay.js")

        second.unlink()
        self.player.write_text("/* a later one */")
        self.simbake("build", "site.xml")
        made = sorted(path.name for path in (self.folder / "site").iterdir())
        self.assertEqual(made, ["a&<b>.csv.html", "a&<b>.csv.sbpk", "index.html", "simplay.js"])
        self.assertEqual((self.folder / "site/simplay.js").read_text(), "/* a later one */")
        self.assertEqual(len(Page(self.folder / "site/index.html").all("a")), 1)
