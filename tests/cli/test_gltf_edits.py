"""What an editor changes in a glTF file of simbake's comes back, and the formulas still work."""

import json
import math

import figures
import numpy as np
from gltf_scene import Gltf
from support import DATA
from test_gltf import BlenderTest

PLATE = "CreateMeshBuilder\nCube,0.5,0.25,0.125\nTranslate,1,0,0\n"
QUARTER_TURN = [0, math.sqrt(0.5), 0, math.sqrt(0.5)]


def node_named(doc, name):
    return next(node for node in doc["nodes"] if node["name"] == name)


def shift(node, offset):
    node["translation"] = np.add(node.get("translation", [0, 0, 0]), offset).tolist()


class EditTest(BlenderTest):
    def thing(self, *lines):
        return self.animated(*lines, mesh=PLATE)

    def train(self, *door_lines):
        self.write("train/body.csv", "CreateMeshBuilder\nCube,1\n")
        self.write("train/door.csv", PLATE)
        door = "\n".join(["[Object]", "States = door.csv", "TranslateZFunction = leftDoors", *door_lines])
        self.write("train/car.animated", f"[Include]\nbody.csv\n{door}\n")
        self.write("train/extensions.cfg", "".join(f"[Car{i}]\nObject = car.animated\n" for i in range(3)))
        self.write("train/train.dat", "OPENBVE\n#CAR\n40\n1\n30\n2\n20\n1\n2.8\n3.6\n")
        return "train"

    def edited(self, source, edit, *arguments):
        doc = self.convert(source, "--duration", 4, *arguments, name="ours.gltf").doc
        edit(doc)
        return self.write("ours.gltf", json.dumps(doc))

    def assert_as_a_viewer_shows(self, path, *arguments, times=(0, 1.5, 3.25)):
        """The file's keys play below and above an edit just as the formulas that are read back do."""
        for at in times:
            self.assert_alike(figures.of_soup(Gltf(path).soup(at)), self.still(path, at, *arguments), 2e-3)

    def heights(self, path, *nodes):
        rows = self.simbake("trace", path, "--duration", 0, "--watch", ",".join(f"{n}.y" for n in nodes)).stdout
        return [round(float(cell), 3) for cell in rows.splitlines()[1].split(",")[1:]]


class Links(EditTest):
    def two_states(self, line=""):
        self.write("part.csv", PLATE)
        self.write("other.csv", "CreateMeshBuilder\nCube,2\n")
        return self.write("a.animated", f"[Object]\nStates = part.csv, other.csv\nStateFunction = time > 1\n{line}")

    def test_each_link_of_a_chain_takes_edits_to_what_is_not_keyed(self):
        source = self.thing("TranslateXFunction = 0.5 + time", "RotateYFunction = 0.3 + time/2",
                            "RotateXFunction = time/3")
        edits = {
            "part_tx": {"rotation": QUARTER_TURN, "scale": [1, 2, 3]},
            "part_ry": {"translation": [1, 2, 3]},
            "part_rx": {"translation": [0, 5, 0], "scale": [2, 1, 1]},
        }
        for names in *([name] for name in edits), edits:
            with self.subTest(list(names)):
                path = self.edited(source, lambda doc, ns=names: [node_named(doc, n).update(edits[n]) for n in ns])
                self.assert_as_a_viewer_shows(path)

    def test_an_edit_to_the_keyed_property_is_added_to_the_motion(self):
        source = self.thing("TranslateXFunction = 0.5 + time")
        path = self.edited(source, lambda doc: shift(node_named(doc, "part_tx"), [0.25, 5, 0]))
        np.testing.assert_allclose(self.still(path, 2)["min"], np.add(self.still(source, 2)["min"], [0.25, 5, 0]), 1e-5)

    def test_states_go_with_an_edited_link(self):
        source = self.two_states("TranslateYFunction = time")
        path = self.edited(source, lambda doc: node_named(doc, "part_states_ty").update(scale=[2, 2, 2]))
        self.assert_as_a_viewer_shows(path)

    def test_a_hidden_part_can_be_moved(self):
        source = self.two_states()
        path = self.edited(source, lambda doc: shift(node_named(doc, "other"), [0, 5, 0]))
        self.assertAlmostEqual(self.still(path, 2)["max"][1], 7, 4)


class Copies(EditTest):
    DOORS = "car0/door", "car1/door", "car2/door"

    def test_an_edit_to_any_one_copy_changes_that_one_alone(self):
        source = self.train()
        for car in range(3):
            for name in f"car{car}/door", f"car{car}/door_tz":
                with self.subTest(name):
                    path = self.edited(source, lambda doc, name=name: shift(node_named(doc, name), [0, 5, 0]))
                    self.assertEqual(self.heights(path, *self.DOORS), [5 * (i == car) for i in range(3)])

    def test_an_edited_copy_keeps_its_formulas_and_its_own_inputs(self):
        settings = "--set", "leftDoors[1]=1"
        path = self.edited(self.train("RotateYFunction = time/2"),
                           lambda doc: shift(node_named(doc, "car1/door"), [0, 5, 0]), *settings)
        self.assert_as_a_viewer_shows(path, *settings)

    def test_a_copy_may_lose_a_part_gain_one_or_get_another_mesh(self):
        def edit(doc):
            body = node_named(doc, "car0/body")["mesh"]
            node_named(doc, "car0/door")["children"].append(len(doc["nodes"]))
            doc["nodes"].append({"name": "lamp", "mesh": body, "translation": [0, 9, 0]})
            node_named(doc, "car1/door_mesh")["mesh"] = body
            del node_named(doc, "car2/door")["children"]

        self.assert_as_a_viewer_shows(self.edited(self.train(), edit), times=[0])

    def test_a_copy_inside_a_copy(self):
        self.thing("TranslateYFunction = time")
        self.write("pair.animated", "[Include]\nthing.animated\n[Include]\nPosition = 3,0,0\nthing.animated\n")
        source = self.write("all.animated", "[Include]\npair.animated\n[Include]\nPosition = 0,0,9\npair.animated\n")
        for index in range(4):
            def edit(doc, index=index):
                shift([node for node in doc["nodes"] if "mesh" in node][index], [0, 5, 0])

            with self.subTest(index):
                self.assert_as_a_viewer_shows(self.edited(source, edit))

    def test_copies_that_are_alike_stay_one_asset(self):
        source = self.train()
        path = self.edited(source, lambda doc: None, "--set", "leftDoors[1]=1")
        nodes = [json.loads(self.simbake("info", name, "--json").stdout)["nodes"] for name in (source, path)]
        self.assertEqual(nodes[0], nodes[1])

    def test_a_file_of_the_first_release_still_has_its_copies(self):
        def strip(doc):
            for node in doc["nodes"]:
                kept = json.loads(node.get("extras", {}).get("simbake", "{}"))
                kept = {"v": 1, "link": True} if "link" in kept else {k: v for k, v in kept.items() if k != "part"}
                is_copy = node["name"][:5] in ("car1/", "car2/") and "placement" not in kept
                node["extras"] = {} if is_copy or not kept else {"simbake": json.dumps(kept)}

        source = self.train("RotateYFunction = 1 + time")
        self.assert_alike(self.still(source, 2), self.still(self.edited(source, strip), 2))


class InBlender(EditTest):
    def test_what_a_click_selects_can_be_moved_and_a_pose_is_no_edit(self):
        source = self.train()
        self.convert(source, "--set", "leftDoors=0.25", name="train.glb")
        wheel = DATA / "openbve" / "animated" / "wheel.animated"
        self.convert(wheel, name="wheel.glb")
        self.blender("""
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath="train.glb")
door = next(thing for thing in bpy.data.objects if thing.type == "MESH" and thing.name.startswith("car1/door"))
door.location.z += 5
bpy.ops.export_scene.gltf(filepath="moved.glb", export_extras=True)
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath="wheel.glb")
bpy.context.scene.frame_set(100)
bpy.ops.export_scene.gltf(filepath="posed.glb", export_extras=True, export_current_frame=True)
bpy.ops.export_scene.gltf(filepath="bare.glb", export_extras=True, export_current_frame=True, export_animations=False)
""")
        opened = [self.still(name, 0, "--set", "leftDoors=1") for name in (source, "moved.glb")]
        self.assertAlmostEqual(opened[0]["centroid"][2], opened[1]["centroid"][2], 3)
        self.assertAlmostEqual(opened[1]["max"][1], 5.25, 3)
        for name in "posed.glb", "bare.glb":
            self.assert_alike(self.still(wheel, 2, "--set", "speed=1"), self.still(name, 2, "--set", "speed=1"))
