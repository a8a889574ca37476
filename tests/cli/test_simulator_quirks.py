"""What is written keeps clear of the faults and limits of the simulators' own loaders."""

import io
import re
import struct
import zlib

import numpy as np
from gltf_draft import Draft, data_uri
from PIL import Image
from player_support import quad
from support import DATA
from test_skins import SkinTest, gap, turn

BOX = "CreateMeshBuilder\nCube,1\n"


def saved(picture, kind="PNG", **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def interlaced_4_bit_png():
    chunks = [(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 4, 3, 0, 0, 1)), (b"PLTE", b"\x10\x20\x30"),
              (b"IDAT", zlib.compress(b"\0\0")), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + tag + data + struct.pack(">I", zlib.crc32(tag + data)) for tag, data in chunks)


class QuirkTest(SkinTest):
    def text(self, name):
        return (self.folder / name).read_text()

    def only_picture(self, folder):
        (path,) = [path for path in (self.folder / folder).rglob("*") if path.suffix in (".png", ".jpg")]
        return Image.open(io.BytesIO(path.read_bytes()))

    def textured(self, picture, *commands):
        self.write("skin.png", saved(picture))
        return self.write("face.csv", quad("LoadTexture,skin.png", *commands, glowing=None))


class OpenBve(QuirkTest):
    def test_of_merged_objects_the_later_opaque_one_comes_first_and_glass_keeps_its_order(self):
        colors = ["220,0,0", "1,1,1,100", "0,0,220", "2,2,2,100"]
        names = [self.write(f"{i}.csv", quad(f"SetColor,{color}", glowing=None)).name for i, color in enumerate(colors)]
        self.simbake("convert", self.write("all.animated", "\n".join(["[Include]", *names])), "out.animated")
        (merged,) = (self.folder / "out_animated").glob("*.csv")
        self.assertEqual(re.findall("SetColor,(.*)", merged.read_text()), [colors[i] for i in (2, 0, 1, 3)])

    def test_no_less_than_follows_cars_and_no_blank_comes_before_null(self):
        self.write("box.csv", BOX)
        source = self.write("a.animated", "[Object]\nStates = box.csv,,box.csv\nStateFunction = carNumber < 0.5*cars\n")
        self.simbake("convert", source, "out.animated")
        self.assertIn("0.5*cars > carNumber", self.text("out.animated"))
        self.assertIn(".csv,null,", self.text("out.animated"))

    def test_many_sounds_are_spread_over_files(self):
        self.write("hum.wav", (DATA / "sounds/tone.wav").read_bytes())
        sections = "".join(f"[Sound]\nFileName = hum.wav\nPosition = {i + 1},0,0\n" for i in range(20))
        self.simbake("convert", self.write("a.animated", sections), "out/row.animated", "--strict")
        files = [path.read_text() for path in (self.folder / "out").rglob("*.animated")]
        self.assertEqual(sorted(text.count("[Sound]") for text in files), [0, 4, 8, 8])
        self.simbake("convert", "out/row.animated", "again/row.animated", "--strict")
        again = "".join(path.read_text() for path in (self.folder / "again").rglob("*.animated"))
        self.assertEqual(sorted(map(int, re.findall(r"Position = (\d+)", again))), list(range(1, 21)))

    def test_one_file_as_day_and_night_texture_is_named_twice(self):
        self.simbake("convert", self.textured(Image.new("RGB", (4, 4)), "LoadTexture,skin.png,skin.png"), "out.csv")
        self.assertRegex(self.text("out.csv"), r"LoadTexture,(.+),\1\n")
        self.assertNotIn("extensionsUsed", self.convert("face.csv", "--strict").doc)

    def test_images_that_it_cannot_decode_are_written_anew(self):
        for name, data in {
            "one_bit": saved(Image.new("1", (8, 8), 1)),
            "interlaced": interlaced_4_bit_png(),
            "clear_colour": saved(Image.new("RGB", (8, 8), "red"), transparency=(0, 0, 255)),
            "cmyk": saved(Image.new("CMYK", (8, 8), (0, 255, 255, 0)), "JPEG"),
        }.items():
            with self.subTest(name):
                draft = Draft(pbrMetallicRoughness={"baseColorTexture": {"index": 0}}, alphaMode="BLEND")
                draft.add("textures", {"source": draft.add("images", {"uri": data_uri(data)})})
                self.simbake("convert", self.write("in.gltf", draft.text()), f"{name}/out.csv")
                (path,) = (self.folder / name / "out_csv").iterdir()
                self.assertEqual((path.read_bytes()[24], path.read_bytes()[28]), (8, 0))
                self.assertNotIn("transparency", self.only_picture(name).info)
                texels = [each.convert("RGB").getpixel((0, 0))
                          for each in (self.only_picture(name), Image.open(io.BytesIO(data)))]
                np.testing.assert_allclose(*texels, atol=2)

    def test_a_glow_in_an_x_file_is_clear_where_it_is_dark(self):
        glow = Image.fromarray(np.array([[[3, 3, 3], [128, 64, 0]]], np.uint8))
        self.simbake("convert", self.textured(glow, "SetBlendMode,Additive"), "out/glow.x")
        np.testing.assert_allclose(self.only_picture("out").convert("RGBA"),
                                   [[[255, 255, 255, 3], [255, 128, 0, 128]]], atol=1)
        self.simbake("convert", self.write("dim.csv", quad("SetColor,51,0,0", "SetBlendMode,Additive", glowing=None)),
                     "dim.x")
        self.assertAlmostEqual(self.still("dim.x", 0)["alpha"], 51, delta=1)

    def test_a_map_takes_a_name_with_a_number_sign_and_still_has_comments(self):
        draft = Draft()
        draft.clip("door#1", "translation", [0, 1], [[0, 0, 0], [1, 0, 0]])
        rules = self.write("a.map", "#1 the door\nclip.door#1 = doors #2 would be the other\n")
        self.simbake("convert", self.write("a.gltf", draft.text()), "out.animated", "--map-file", rules, "--strict")


class EasedKeys(QuirkTest):
    def test_frames_of_an_eased_motion_become_one_term_and_few_keys_stay_straight(self):
        for frames, step_s, terms in (48, 1 / 24, 1), (7, 1, 7):
            with self.subTest(frames):
                shares = np.linspace(0, 1, frames + 1)
                draft = Draft()
                draft.clip("Go", "translation", shares * frames * step_s,
                           np.outer(shares**2 * (3 - 2 * shares), [0, 1, 0]))
                self.simbake("convert", self.write("a.gltf", draft.text()), "out.animated", "--map", "clip.Go=doors")
                self.assertEqual(len(set(re.findall(r"min\[max\[.*?\].*?\]", self.text("out.animated")))), terms)
                for frame in 1, 3, 6:
                    still = self.still("out.animated", 0, "--set", f"doors={shares[frame]}")
                    self.assertAlmostEqual(still["centroid"][1], shares[frame] ** 2 * (3 - 2 * shares[frame]), 4)

    def arm(self, links):
        """A chain of links, each of which turns about two axes one after the other in the clip `Bend`."""
        draft = Draft()
        draft.doc["nodes"][0]["translation"] = [0, 1, 0]
        clip = {"name": "Bend", "channels": [], "samplers": []}
        for link in range(links):
            node = draft.add("nodes", {"children": [link], "translation": [0, 1, 0]})
            keys = [turn([1, 0, 0], 0), turn([1, link, 2], 0.9), turn([link, 2, -1], 1.2)]
            clip["channels"].append({"sampler": link, "target": {"node": node, "path": "rotation"}})
            clip["samplers"].append({"input": draft.accessor([0, 1, 2]), "output": draft.accessor(keys)})
        draft.doc.update(animations=[clip], scenes=[{"nodes": [links]}])
        return draft

    def test_a_long_chain_in_one_clip_is_exact_and_short(self):
        source = self.saved("arm", self.arm(5))
        self.simbake("convert", source, "out.animated", "--map", "clip.Bend=doors", "--strict")
        self.assertLess(self.error(source, "out.animated", "doors", np.linspace(0, 1, 24)), 1e-3)
        self.assertLess(max(line.count("*") for line in self.text("out.animated").splitlines()), 400)

    def test_a_part_that_rides_on_another_clip_gets_coarser_curves_and_keeps_moving(self):
        draft = self.arm(1)
        draft.clip("B", "translation", [0, 1], [[0, 1, 0], [1, 2, 3]])
        source = self.saved("arm", draft)
        rules = "--map", "clip.Bend=leftDoors", "--map", "clip.B=rightDoors"
        said = self.simbake("convert", source, "out.animated", *rules, "--tolerance", "0.000001").stderr
        self.assertNotIn("[dropped]", said)
        tolerance = float(re.search(r"as with --tolerance (\S+),", said)[1])
        wanted = self.points(source, "clip.Bend=0.3", "clip.B=0.8")
        self.assertLess(gap(wanted, self.points("out.animated", "leftDoors=0.3", "rightDoors=0.8")), 10 * tolerance)


class MaSzyna(QuirkTest):
    def test_a_hue_goes_into_the_texels_and_a_grey_leaves_them_alone(self):
        for color, diffuse, texel in ("128,0,0", 128, (200, 0, 0)), ("128,128,128", 128, (200, 200, 200)):
            with self.subTest(color):
                self.simbake("convert", self.textured(Image.new("RGB", (4, 4), (200,) * 3), f"SetColor,{color}"),
                             "out/a.t3d")
                written = re.search(r"Diffuse: (\S+) (\S+) (\S+)", self.text("out/a.t3d")).groups()
                np.testing.assert_allclose(np.array(written, float), diffuse, atol=0.01)
                self.assertEqual(self.only_picture("out").convert("RGB").getpixel((0, 0)), texel)

    def test_plain_glass_gets_a_texture(self):
        self.simbake("convert", self.write("glass.csv", BOX + "SetColor,100,150,200,60\n"), "out/a.t3d", "--strict")
        self.assertEqual(self.only_picture("out").convert("RGBA").getpixel((0, 0)), (100, 150, 200, 60))

    def test_alpha_is_never_in_a_grey_png(self):
        texels = np.stack(np.mgrid[:32, :32] * 8, 2).astype(np.uint8)
        for picture in Image.fromarray(texels, "LA"), Image.fromarray(texels[:2, :2], "LA"):
            self.simbake("convert", self.textured(picture), "out/a.t3d")
            self.assertIn(self.only_picture("out").mode, ("RGBA", "P"))
            np.testing.assert_array_equal(self.only_picture("out").convert("RGBA"), picture.convert("RGBA"))

    def test_a_turn_back_to_rest_stops_a_hair_short_of_0(self):
        self.simbake("convert", self.animated("RotateXFunction = leftDoors"), "out/a.t3d")
        goals = re.findall(r"rotate \S+ 0 (\S+)", self.text("out/scenery/a_t3d.inc"))
        self.assertEqual(min(abs(float(goal)) for goal in goals), 0.001)

    def test_capitals_in_the_name_are_reported(self):
        self.assertIn("lower case", self.simbake("convert", self.write("box.csv", BOX), "models/Box.t3d").stderr)

    def test_a_folder_that_is_converted_into_models_has_its_textures_beside_that(self):
        self.write("in/skin.png", saved(Image.new("RGB", (4, 4), "red")))
        self.write("in/arm.csv", quad("LoadTexture,skin.png", glowing=None))
        self.simbake("convert", "in", "game/models/town", "--format", "t3d")
        self.assertEqual([path.parts[-3] for path in (self.folder / "game").rglob("*.png")], ["textures"])
        self.assertEqual(list((self.folder / "game/models").rglob("*.png")), [])
        self.assertEqual(self.still("game/models/town/arm.csv.t3d", 0, "--strict")["textured"], 1)

    def flashing_arm(self, folder):
        self.write(f"{folder}/skin.png", saved(Image.new("RGB", (4, 4), "red")))
        self.write(f"{folder}/arm.csv", quad("LoadTexture,skin.png", glowing=None))
        self.write(f"{folder}/Lamp.animated", "[Object]\nStates = arm.csv\nStateFunction = mod[floor[time],2] - 1\n")

    def models_pipeline(self, name, to):
        return self.write(name, f"""<pipeline version="1"><variable name="out" type="path" default=""/>
            <source id="all" root="in"/><convert from="all" to="{to}" format="t3d"/></pipeline>""")

    def test_a_pipeline_into_models_has_its_textures_beside_that(self):
        self.flashing_arm("work/in")
        self.simbake("build", self.models_pipeline("work/own.xml", "game/models/town"))
        self.simbake("build", self.models_pipeline("work/given.xml", "${out}/town"), "-D", "out=game/models")
        for game in "work/game", "game":
            self.assertEqual({path.name for path in (self.folder / game).iterdir()}, {"models", "scenery", "textures"})
            self.assertEqual(self.still(f"{game}/models/town/arm.csv.t3d", 0, "--strict")["textured"], 1)
            self.assertTrue((self.folder / game / "models/town/lamp.animated.t3d").exists())

    def test_a_pipeline_that_lies_in_models_may_not_write_beside_that_unasked(self):
        self.flashing_arm("game/models/in")
        pipeline = self.models_pipeline("game/models/p.xml", "../models/town")
        self.assertIn("--write-to", self.simbake("build", pipeline, status=1).stderr)
        self.assertFalse((self.folder / "game/textures").exists())
        self.simbake("build", pipeline, "--write-to", "game")
        self.assertEqual(self.still("game/models/town/arm.csv.t3d", 0, "--strict")["textured"], 1)

    def test_sources_that_hold_the_installation_do_not_take_in_its_side_files(self):
        for source, game in ("a", "a/game"), ("b", "b"):
            self.flashing_arm(f"{source}/in")
            self.simbake("convert", source, f"{game}/models", "--format", "t3d")
            self.write(f"{source}/in/box.csv", BOX)
            self.simbake("convert", source, f"{game}/models", "--format", "t3d")
            self.assertEqual(sorted(path.name for path in (self.folder / game / "models").rglob("*.*3d")),
                             ["arm.csv.t3d", "box.csv.t3d", "lamp.animated.t3d"])
            self.assertEqual({path.parts[-3] for path in (self.folder / game).rglob("*_t3d/*.png")}, {"textures"})

    def test_a_converted_folder_has_one_textures_and_one_scenery_at_its_top(self):
        self.write("in/signals/skin.png", saved(Image.new("RGB", (4, 4), "red")))
        self.write("in/signals/arm.csv", quad("LoadTexture,skin.png", glowing=None))
        self.write("in/signals/Post.animated", "[Object]\nStates = arm.csv\nRotateZFunction = leftDoors\n")
        self.simbake("convert", "in", "out", "--format", "t3d")
        self.assertEqual({path.name for path in (self.folder / "out/signals").iterdir()},
                         {"arm.csv.t3d", "post.animated.t3d"})
        (sample,) = (self.folder / "out/scenery").glob("*.scn")
        self.assertEqual(self.still(sample, 0, "--strict")["textured"], 1)
