"""Working switches and controls by clicks, in the real window."""

import json

import window_support


class Clicks(window_support.WindowTest):
    def test_a_click_throws_a_switch_or_changes_a_semaphore(self):
        self.write("a.pnt", "-5 0 0\n0 0 0\n1 0 0\n5 -3 0")
        self.write("a.str", "2\n2 1 2\n2 2 3")
        self.write("a.arr", "1\n2 1 3 4")
        self.simbake("convert", "a.pnt", "scene.sbpk", "--option", "gauge=0.3")
        for place, said in ((0, -0.04), "switch[1] = 2"), ((-0.816, 0.04), "semaphore[3] = 1"):
            self.start("--paused")  # anew, since the card of a clicked part covers so small a picture
            self.xdotool(*self.point(*place), "click", 1)
            self.wait_for_text(said)
            self.quit()

    def test_an_area_holds_its_input_while_the_button_is_down(self):
        self.write("a.animated", "[Object]\nStates = door.csv\nTranslateXFunction = klaxon / 2\n")
        self.simbake("convert", "a.animated", "a.gltf")
        document = json.loads((self.folder / "a.gltf").read_text())
        action = {"input": 0, "value": "2", "momentary": True}
        node = next(node for node in document["nodes"] if "drivers" in node.get("extras", {}).get("simbake", ""))
        clicks = [{"area": [-1.5, 0.5, 0, -0.5, 1.5, 0], "actions": [action]}]  # up, and to the picture's right
        node["extras"]["simbake"] = json.dumps({**json.loads(node["extras"]["simbake"]), "clicks": clicks})
        self.simbake("convert", self.write("b.gltf", json.dumps(document)), "scene.sbpk")

        self.start()
        self.xdotool(*self.point(1, 1), "mousedown", 1)
        self.wait_for_text("klaxon = 2")
        self.wait_for_color(0, 0, (0, 0, 0))  # the door has left for x = 1
        self.xdotool("mouseup", 1)
        self.wait_for_color(1, 0, (0, 0, 0))
        self.quit()
